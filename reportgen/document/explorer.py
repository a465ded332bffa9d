"""Every class of a large matrix, with its metrics, its row, its column and examples of its errors."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from reportgen import words
from reportgen.document import matrices
from reportgen.document.blocks import Block, Entry, Explorer, Level
from reportgen.document.examples import example_header, example_note, example_row
from reportgen.document.page import DatasetPage, stat_texts
from reportgen.results import ClassErrors, Example, View
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.cells import Cells
from reportgen.stats.matrix import Matrix

_METRICS = ("recall", "precision", "f1")
_MOST_CELLS = 60_000  # over all models


def explorer(page: DatasetPage, model: str, view: View, on_paper: Sequence[Block]) -> Explorer:
    examples = [example for each in _errors(view) for example in each["examples"]]
    return Explorer(
        on_paper,
        page.unique_name("explorer", model=model),
        (page.wording.category, page.wording.categories),
        page.count_title,
        [page.metric_link(name) for name in _METRICS if "classes" in view],
        example_header(page, view, examples[0]) if examples else (),
        page.wording.scheme,
        cache(partial(_levels, page, model, view)),
        bool(on_paper) and model == page.featured,
    )


def _errors(view: View) -> list[ClassErrors]:
    """Those of a small matrix are with its cells."""
    wrong = (cell for cell in view["cells"] if cell["truth"] != cell["predicted"])
    return view.get("class_errors") or [ClassErrors(truth=c["truth"], examples=c["examples"][:1]) for c in wrong]


def _levels(page: DatasetPage, model: str, view: View) -> list[Level]:
    """Within each, the members of a group stand side by side."""
    labels, groupings = view["matrix"]["labels"], [level for level in view.get("levels", []) if "positions" in level]
    # For each class, its name at each level.
    paths = [
        [*(level["matrix"]["labels"][level["positions"][place]] for level in groupings), label]
        for place, label in enumerate(labels)
    ]
    order = {label: place for place, label in enumerate(labels if groupings else matrices.by_family(view, labels))}
    levels, above = [], dict[str, int]()
    for depth, own in enumerate([*groupings, view]):
        parents = {path[depth]: above[path[depth - 1]] if depth else None for path in paths}
        names = sorted(
            own["matrix"]["labels"], key=lambda name: (parents[name] or 0, order[name] if own is view else 0)
        )
        title = page.wording.categories.capitalize() if own is view else f"Level {depth + 1}"
        levels.append(_level(page, model, own, title, {name: parents[name] for name in names}))
        above = {name: place for place, name in enumerate(names)}
    return levels


def _level(page: DatasetPage, model: str, view: View, title: str, parents: dict[str, int | None]) -> Level:
    names = list(parents)
    matrix = Matrix.from_data(view["matrix"] | {"labels": names})
    kept = _kept(matrix.cells, _MOST_CELLS // len(page.views))
    (rows, columns), counts = (axis[kept] for axis in matrix.cells.axes), matrix.cells.counts[kept]
    texts = (
        map(cache(words.count), counts.tolist()),
        map(cache(words.percent), matrix.values("given_truth", rows, columns).tolist()),
        map(cache(words.percent), matrix.values("given_predicted", rows, columns).tolist()),
    )
    cells = list(zip(rows.tolist(), columns.tolist(), matrices.shades(counts).tolist(), *texts, strict=True))
    noun = page.wording.categories if view is page.views[model] else "groups"
    caption = f"All {len(set(names) - {page.no_answer}):,} {noun}{page.caption_suffix(model)}"
    caption += f", with {page.level} intervals." if "classes" in view else "."
    if len(kept) < len(matrix.cells):
        caption += (
            f" The page holds {len(kept):,} of the {len(matrix.cells):,} occupied cells: the fullest of each row and "
            "column. results.json holds all."
        )
    wrong = matrix.truth_totals - matrix.values("counts", *[np.arange(len(names))] * 2)
    return Level(
        title,
        caption,
        _entries(page, model, view, matrix, parents, wrong),
        cells,
        words.count(counts[0]),
        int(wrong.argmax()),
    )


def _kept(cells: Cells, most: int) -> Ints:
    """The fullest cells first. Those that give way are far down in both their row and their column."""
    fullest, places = np.argsort(-cells.counts, kind="stable"), []
    for axis in (each[fullest] for each in cells.axes):
        order = np.argsort(axis, kind="stable")
        places.append((np.arange(len(axis)) - np.searchsorted(axis[order], axis[order]))[np.argsort(order)])
    return np.asarray(fullest[np.sort(np.argsort(np.minimum(*places), kind="stable")[:most])])


def _entries(
    page: DatasetPage, model: str, view: View, matrix: Matrix, parents: dict[str, int | None], wrong: Floats
) -> list[Entry]:
    examples = defaultdict[str, list[Example]](list)
    for cell in _errors(view):
        examples[cell["truth"]] += cell["examples"]
    entries = []
    for place, (name, parent) in enumerate(parents.items()):
        metrics, own = view.get("classes", {}).get(name), examples[name]
        entries.append(
            Entry(
                name,
                page.labels_by_name.get(name, name),
                (words.count(matrix.truth_totals[place]), words.count(matrix.predicted_totals[place])),
                stat_texts({key: metrics[key] for key in _METRICS}) if metrics else (),
                parent,
                [example_row(page, view, example) for example in own],
                example_note(page, len(own), wrong[place], truth=name, wrong=True, model=page.model_tag(model))
                if own
                else ("", ""),
            )
        )
    return entries
