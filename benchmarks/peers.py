"""reportgen beside its peers, from a CSV file to an HTML report: python -m benchmarks.peers [TEXT]

With TEXT, only the cases that have it in their name. Each peer is installed in an environment of its own.
"""

import compileall
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import reportgen
from benchmarks import data, spots
from benchmarks.timing import WORK, build, median_of, print_header, print_row

PEERS = {
    "Evidently": ("with_evidently.py", ["evidently==0.7.23", "pandas<3.1"]),
    "PyCM": ("with_pycm.py", ["pycm", "pandas"]),
    "SliceLine": ("with_sliceline.py", ["sliceline", "pandas"]),
    "script": ("plain_script.py", ["pandas", "scikit-learn", "matplotlib"]),
    "Polars": ("with_polars.py", ["polars", "numpy", "matplotlib"]),
}
PEER_LIMIT = 120  # seconds


class Case(NamedTuple):
    name: str
    make: data.Maker
    rows: int
    size: int
    peers: tuple[str, ...]  # the ratio is against the first


CASES = [
    Case("Binary scores, 1,000 rows", data.binary, 1000, 1, ("Evidently", "script")),
    Case("Binary scores, 1 million", data.binary, 10**6, 1, ("Evidently", "script")),
    Case("Binary scores, 10 million", data.binary, 10**7, 1, ("Polars", "script")),
    Case("Regression, 10 million, fixed bins", data.regression, 10**7, 1, ("Polars", "script")),
    Case("10 classes, 30 million", data.classes, 3 * 10**7, 10, ("Polars", "PyCM")),
    Case("1,000 classes, 50,000 rows", data.classes, 50_000, 1000, ("script", "PyCM")),
    Case("Weak spots in 12 columns, 100,000 rows", data.explored, 10**5, 1, ("SliceLine",)),
]
TASKS: dict[data.Maker, dict[str, Any]] = {
    data.binary: {"task": "binary", "truth": "truth", "score": "score"},
    data.regression: {"task": "regression", "truth": "truth", "prediction": "prediction", "bins": [*range(0, 101, 10)]},
    data.classes: {"task": "multiclass", "truth": "truth", "prediction": "prediction"},
    data.explored: {"task": "multiclass", "truth": "truth", "prediction": "prediction", "explore": spots.COLUMNS},
}


def peer_command(peer: str) -> list[str | Path]:
    script, packages = PEERS[peer]
    home = WORK / f"env-{peer}"
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", *packages], check=True)
        (home / "ready").touch()
    return [home / "bin/python", Path(__file__).parent / "rivals" / script]


def main(wanted: str = "") -> None:
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)
    print_header("Work", "reportgen", "Memory", "Peers", "Faster than the first by")
    for case in (case for case in CASES if wanted in case.name):
        path, keys = data.file(case.make, case.rows, case.size), TASKS[case.make]
        ours = median_of(build({"path": path, **keys}), repeats=5)
        theirs = [median_of([*peer_command(peer), keys["task"], path], limit=PEER_LIMIT) for peer in case.peers]
        peers = ", ".join(f"{peer} {timing}" for peer, timing in zip(case.peers, theirs, strict=True))
        ratio = f"{theirs[0].seconds / ours.seconds:.1f}×"
        print_row(case.name, ours, f"{ours.megabytes:.0f} MB", peers, ratio)


if __name__ == "__main__":
    main(*sys.argv[1:])
