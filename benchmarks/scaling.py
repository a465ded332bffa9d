"""Each feature at a usual size and at ten times that: python -m benchmarks.scaling [features|ratios|memory] [TEXT]

With TEXT, only the features that have it in their name.
"""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import data
from benchmarks.peers import TASKS
from benchmarks.timing import REPORTGEN, WORK, build, config, median_of, print_header, print_row, run

Command = list[str | Path]
SCORES, CLASSES = TASKS[data.binary], TASKS[data.classes]
_ROWS = 200_000
_TWO_MODELS = {"task": "binary", "truth": "truth", "models": {"a": {"score": "score"}, "b": {"score": "score1"}}}
_API = (
    "import json, sys, pandas, reportgen; frame = pandas.read_parquet(sys.argv[1]);"
    "reportgen.evaluate(frame, **json.loads(sys.argv[2])).save('report.html')"
)


def _scores(rows: int, suffix: str = "csv") -> dict[str, Any]:
    return {"path": data.file(data.binary, rows, 1, suffix), **SCORES}


def _wide(rows: int, groups: int = 10, **keys: Any) -> Command:
    return build({"path": data.file(data.wide, rows, groups), **SCORES, **keys})


def _models(rows: int, count: int) -> Command:
    models = {f"m{number}": {"score": f"score{number or ''}"} for number in range(count)}
    return build({"path": data.file(data.binary, rows, count), "task": "binary", "truth": "truth", "models": models})


def _join(rows: int, where: dict[str, str] | None = None, **keys: Any) -> Command:
    path = data.file(data.wide, rows, 10)
    own = {"path": data.file(data.wide, rows, 10, "parquet"), "score": "score", **keys}
    shared = ({} if keys else {"id": "id"}) | ({"where": where} if where else {})
    return build({"path": path, "task": "binary", "truth": "truth", **shared, "models": {"joined": own}})


def _nested(rows: int) -> dict[str, Any]:
    return _scores(rows, "nested.jsonl") | {"truth": "gold.label", "score": "scores[1]"}


def _groups_of_twenty(classes: int) -> dict[str, list[int]]:
    return {f"group {start}": list(range(start, start + 20)) for start in range(0, classes, 20)}


def _in_python(path: str, **keys: Any) -> Command:
    return [sys.executable, "-c", _API, path, json.dumps(SCORES | keys)]


def _probabilities(rows: int, size: int) -> Command:
    path = data.file(data.probabilities, rows, size, "parquet")
    return build({"path": path, "task": "multiclass", "truth": "truth", "probabilities": "p_{label}"})


def _multilabel(rows: int, size: int) -> Command:
    keys = {"task": "multilabel", "labels": list(range(size)), "truth": "truth_{label}", "score": "score_{label}"}
    return build({"path": data.file(data.multilabel, rows, size), **keys})


def _datasets(count: int) -> list[dict[str, Any]]:
    return [_scores(2000 + number) for number in range(count)]


# Each takes 1 or 10, by which it multiplies what the text between the bars says.
FEATURES: dict[str, Callable[[int], Command]] = {
    **{
        f"{suffix} | 200,000 rows": lambda n, suffix=suffix: build(_scores(n * _ROWS, suffix))
        for suffix in ("csv", "csv.gz", "parquet", "arrow", "jsonl", "npz", "delta")
    },
    "A JSON document | 100,000 rows": lambda n: build(_scores(n * 100_000, "json")),
    "Nested JSON lines, with a list | 200,000 rows": lambda n: build(_nested(n * _ROWS)),
    "Text with spaces and no header | 200,000 rows": lambda n: build(
        _scores(n * _ROWS, "txt") | {"separator": " ", "columns": ["truth", "score"]}
    ),
    "A query on SQLite | 200,000 rows": lambda n: build(_scores(n * _ROWS, "db") | {"query": "select * from scored"}),
    "xlsx | 20,000 rows": lambda n: build(_scores(n * 20_000, "xlsx")),
    "A slice of 200,000 rows | 100 groups": lambda n: _wide(_ROWS, n * 100, slices=["site"]),
    "Ten models | 100,000 rows": lambda n: _models(n * 100_000, 10),
    "Probabilities of 20,000 rows | 100 columns": lambda n: _probabilities(20_000, n * 100),
    "Labels of 500,000 rows | 2,000 classes": lambda n: build(
        {"path": data.file(data.classes, 500_000, n * 2000), **CLASSES}
    ),
    "Multilabel, ten labels | 100,000 rows": lambda n: _multilabel(n * 100_000, 10),
    "Sampling weights | 200,000 rows": lambda n: _wide(n * _ROWS, weight={"column": "weight", "kind": "sampling"}),
    "Clusters | 200,000 rows": lambda n: _wide(n * _ROWS, cluster="patient"),
    "A join | 200,000 rows": lambda n: _join(n * _ROWS),
    "A join by order | 200,000 rows": lambda n: _join(n * _ROWS, join="order"),
    "`where` | 200,000 rows": lambda n: _wide(n * _ROWS, where={"sex": "female", "age": {"min": 40}}),
    "`grades`, `abstain` and `runs` | 200,000 rows": lambda n: _wide(
        n * _ROWS, grades={"bins": 5}, abstain={"min": 0.4, "max": 0.6}, runs="site"
    ),
    "`explore` on three columns, with clusters | 200,000 rows": lambda n: _wide(
        n * _ROWS, explore=["site", "sex", "age"], cluster="patient"
    ),
    "A slice with clusters | 200,000 rows": lambda n: _wide(n * _ROWS, slices=["site"], cluster="patient"),
    "A join with `where` | 200,000 rows": lambda n: _join(n * _ROWS, {"sex": "female"}),
    "Nested JSON with `explore` | 200,000 rows": lambda n: build(_nested(n * _ROWS) | {"explore": ["scores[0]"]}),
    "A `reference` with its thresholds | 200,000 rows": lambda n: build(
        _scores(n * _ROWS), _scores(n * _ROWS, "parquet") | {"reference": "d0", "thresholds": "reference"}
    ),
    "A `hierarchy` over 500,000 rows | 2,000 classes": lambda n: build(
        {"path": data.file(data.classes, 500_000, n * 2000), **CLASSES, "hierarchy": _groups_of_twenty(n * 2000)}
    ),
    "`quantiles` | 200,000 rows": lambda n: build(
        {"path": data.file(data.binary, n * _ROWS, 3), "task": "regression", "truth": "score"}
        | {"quantiles": {0.1: "score1", 0.9: "score2"}}
    ),
    "`rows` of a cell | 200,000 rows": lambda n: [
        *(REPORTGEN, "rows", config(_scores(n * _ROWS))),
        *("d0", "--truth", "1", "--predicted", "0"),
    ],
    "Python API, frame to HTML | 200,000 rows": lambda n: _in_python(_scores(n * _ROWS, "parquet")["path"]),
    "Python API, with `where`, a slice and `explore` | 200,000 rows": lambda n: _in_python(
        data.file(data.wide, n * _ROWS, 10, "parquet"), where={"sex": "female"}, slices=["site"], explore=["age"]
    ),
    "PDF | 1 dataset": lambda n: build(*_datasets(n), formats="pdf"),
    "The site and all default formats | 5 datasets": lambda n: build(
        *_datasets(5 * n), formats="json,csv,html,md,site"
    ),
}


def features(wanted: str = "") -> None:
    print_header("Feature", "Usual size", "Time", "At ten times that", "Memory then")
    for name, command in FEATURES.items():
        if wanted in name:
            usual, large = (median_of(command(times)) for times in (1, 10))
            print_row(name, usual, large, f"{large.megabytes:.0f} MB")


def ratios() -> None:
    print_header("Work", "Time", "Against", "Ratio")
    path = data.file(data.wide, 10**6, 10)
    plain = median_of(build({"path": path, **SCORES}))
    slices = ["site", "sex", {"column": "age", "bins": [0, 40, 65, 120]}]
    full = median_of(build({"path": path, **_TWO_MODELS, "slices": slices}))
    ratio = f"{full.seconds / plain.seconds:.2f}"
    print_row("Two models and three slices, 1 million rows", full, f"the plain report, {plain}", ratio)

    for suffix in ("parquet", "csv"):
        dataset = {"path": data.file(data.explored, 10**7, 1, suffix), **TASKS[data.explored]}
        plain, full = (median_of(build(dataset | keys)) for keys in ({"explore": []}, {}))
        work = f"`explore` on 12 columns of {suffix}, 10 million rows, in {full.megabytes:.0f} MB"
        print_row(work, full, f"the plain report, {plain}", f"{full.seconds / plain.seconds:.2f}")

    shutil.rmtree(WORK / ".reportgen-cache", ignore_errors=True)
    command: Command = [REPORTGEN, "build", config(*_datasets(20))]
    first, again = run(command), median_of(command)
    ratio = f"{again.seconds / first.seconds:.2f}"
    print_row("An unchanged rebuild of 20 datasets", again, f"the first build, {first}", ratio)
    command = build(*_datasets(20), formats="json,csv,html,md,site")
    spread, alone = median_of(command), median_of([*command, "--jobs", "1"])
    ratio = f"{spread.seconds / alone.seconds:.2f}"
    print_row("20 datasets on all cores", spread, f"`--jobs 1`, {alone}", ratio)
    many = run(build(*[_scores(2000)] * 300, formats="json,csv,html,md,site"))
    print_row("A site of 300 datasets", many, "", "")
    print_row("`--help`", median_of([REPORTGEN, "--help"], repeats=9), "", "")


def memory() -> None:
    print_header("Rows of distinct scores, in Parquet", "Time", "Memory")
    for rows in (10**7, 10**8):
        timing = median_of(build(_scores(rows, "parquet")))
        print_row(f"{rows:,}", timing, f"{timing.megabytes:.0f} MB")
    links = WORK / "billion"
    shutil.rmtree(links, ignore_errors=True)
    links.mkdir()
    for number in range(10):
        (links / f"{number}.parquet").hardlink_to(WORK / _scores(10**8, "parquet")["path"])
    timing = run(build({"path": links.name, **SCORES}))
    print_row("1,000,000,000, as one file under ten names", timing, f"{timing.megabytes:.0f} MB")


if __name__ == "__main__":
    parts: dict[str, Callable[..., None]] = {"features": features, "ratios": ratios, "memory": memory}
    for part in sys.argv[1:2] or parts:
        parts[part](*sys.argv[2:])
