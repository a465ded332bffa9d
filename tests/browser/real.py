"""A site of real reports, of each kind that strains a page."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import expit

from tests.tools import program

NAMES = [
    f"{kind} {animal} number {n}" for n in range(250) for kind in ("golden", "silver") for animal in ("cat", "dog")
]
LONG = "atrial fibrillation with a rapid ventricular response, "


def thousand_classes(random):
    """Class 207 has 50 rows, of which the new model takes 12 for class 208 and 3 for class 5."""
    truth = np.arange(50_000) % 1000
    old, new = (
        np.where(random.random(50_000) < 0.77, truth, (truth + random.geometric(0.2, 50_000)) % 1000) for _ in "ab"
    )
    new[truth == 207] = [208] * 12 + [5] * 3 + [207] * 35
    return pd.DataFrame({"y": truth, "old": old, "new": new, "photo": [f"photo-{n}.jpg" for n in range(50_000)]})


def built_in(folder):
    random, examples = np.random.default_rng(0), Path(__file__).parents[2] / "config"
    thousand_classes(random).to_csv(folder / "photos.csv", index=False)
    rare = random.random(20_000) < 0.005
    pd.DataFrame(
        {"y": rare * 1, "s": expit(random.normal(4 * rare - 7, 2)), "a": "word " * 12, "b": "more " * 12}
    ).to_csv(folder / "rare.csv")
    demo = yaml.safe_load((examples / "reportgen.yml").read_bytes())["datasets"]
    groups = {
        f"wing {w}": {f"room {w}{r}": list(range(100 * w + 20 * r, 100 * w + 20 * r + 20)) for r in range(5)}
        for w in range(10)
    }
    models = {name: {"prediction": name} for name in ("old", "new")}
    failing = [{"metric": "recall", "min": 0.99}]
    datasets = [
        *(own | {"path": str(examples / own["path"])} for own in demo if "path" in own),
        {
            "name": "photos",
            "path": "photos.csv",
            "task": "multiclass",
            "truth": "y",
            "models": models,
            "names": NAMES,
            "hierarchy": groups,
            "show": ["photo"],
        },
        {
            "name": "rare",
            "path": "rare.csv",
            "task": "binary",
            "truth": "y",
            "score": "s",
            "show": ["a", "b"],
            "checks": failing,
        },
        {
            "name": "long",
            "task": "multiclass",
            "labels": [f"{LONG}{n}" for n in range(20)],
            "counts": random.integers(1, 99, (20, 20)).tolist(),
        },
    ]
    (folder / "reportgen.yml").write_text(yaml.safe_dump({"datasets": datasets}, sort_keys=False))
    done = subprocess.run(
        [program("reportgen"), "build", "--format", "html,site"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 1, done.stderr  # one check fails
    return folder / "_reports"
