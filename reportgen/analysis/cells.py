"""The cells that pages single out, each with its three probabilities and its example rows."""

from functools import partial
from itertools import groupby
from operator import itemgetter

import numpy as np

from reportgen.analysis.study import Study
from reportgen.results import NOT_THE_LABEL, CellDetail, ClassErrors, Example, View
from reportgen.stats.arrays import Ints
from reportgen.stats.cells import Cells
from reportgen.stats.evidence import MatrixEvidence
from reportgen.stats.matrix import Matrix, ViewName
from reportgen.stats.sample import Sample, proportions
from reportgen.stats.table import Split
from reportgen.tally.examples import SHOWN, Examples, top_of_each

_MOST_IN_FULL = 25  # classes or bins; more would not fit a page
_MOST_CONFUSED = 12
_RANKED = 20
_EXAMPLES_A_CLASS = 3


def add_every_cell(view: View, sample: Sample[MatrixEvidence], examples: Examples | None) -> None:
    _add_focus(view, sample, examples, [])


def add_confusions(view: View, sample: Sample[MatrixEvidence], examples: Examples | None) -> None:
    """The errors are ranked by their count, and a matrix that is too large is cut to its most confused classes."""
    cells = sample.whole.cells
    order = _by_count(cells)
    errors = order[cells.axes[0][order] != cells.axes[1][order]]
    _add_focus(view, sample, examples, _most_confused(cells, errors))
    view["ranked"] = _details(sample, view["matrix"]["labels"], errors[:_RANKED], examples)


def add_far_cells(view: View, sample: Sample[MatrixEvidence], examples: Examples | None) -> None:
    """The errors are ranked by their distance from the diagonal."""
    cells = sample.whole.cells
    steps, order = np.abs(cells.axes[0] - cells.axes[1]), _by_count(cells)
    order = order[np.argsort(-steps[order], kind="stable")]
    errors = order[steps[order] >= (2 if steps.max() > 1 else 1)]
    _add_focus(view, sample, examples, [])
    view["ranked"] = _details(sample, view["matrix"]["labels"], errors[:_RANKED], examples)


def _add_focus(view: View, sample: Sample[MatrixEvidence], examples: Examples | None, if_large: list[int]) -> None:
    labels, axes = view["matrix"]["labels"], sample.whole.cells.axes
    focus = list(range(len(labels))) if len(labels) <= _MOST_IN_FULL else if_large
    focus = sorted(focus, key=lambda index: index == sample.whole.silent)  # no answer is the last column
    view["focus"] = [labels[index] for index in focus]
    view["cells"] = _details(sample, labels, np.flatnonzero(np.isin(axes, focus).all(axis=0)), examples)
    if examples and len(focus) < len(labels):
        view["class_errors"] = _of_each_class(examples, sample.whole.cells, labels)


def _of_each_class(examples: Examples, cells: Cells, labels: list[str]) -> list[ClassErrors]:
    """Rows from each class's most frequent errors. No cell gives a second row before each has given one."""
    wrong = np.flatnonzero(examples.columns["truth"] != examples.columns["predicted"])
    truth, predicted, rank = (examples.columns[key][wrong] for key in ("truth", "predicted", "rank"))
    order = np.lexsort((-rank, predicted, truth))
    truth, predicted, flat = truth[order], predicted[order], (truth * len(labels) + predicted)[order]
    turn = np.arange(len(flat)) - np.searchsorted(flat, flat)
    merit = (cells.at(truth, predicted) / cells.counts.sum()).round(12) - turn
    chosen = top_of_each(truth, merit, min(examples.count, _EXAMPLES_A_CLASS))
    rows = zip(truth[chosen].tolist(), wrong[order][chosen].tolist(), strict=True)
    return [
        {"truth": labels[place], "examples": [example(examples, index, labels) for _, index in own]}
        for place, own in groupby(rows, itemgetter(0))
    ]


def _by_count(cells: Cells) -> Ints:
    """The fullest first. Sums of weights that differ only by rounding tie."""
    return np.argsort(-(cells.counts / cells.counts.max()).round(12), kind="stable")


def _most_confused(cells: Cells, errors: Ints) -> list[int]:
    """The classes of the most frequent errors, with the two of each error side by side where they can be."""
    chosen: dict[int, None] = {}
    for cell in errors[: _MOST_CONFUSED**2]:
        more = chosen | dict.fromkeys(int(axis[cell]) for axis in cells.axes)
        if len(more) > _MOST_CONFUSED:
            break
        chosen = more
    return list(chosen)


def _split(view: ViewName, rows: Ints, columns: Ints, matrix: Matrix) -> Split:
    inside = matrix.cells.at(rows, columns)
    return Split(inside, np.maximum(matrix.base(view, rows, columns) - inside, 0))


def _details(
    sample: Sample[MatrixEvidence], labels: list[str], chosen: Ints, examples: Examples | None
) -> list[CellDetail]:
    rows, columns = (axis[chosen] for axis in sample.whole.cells.axes)
    views: tuple[ViewName, ...] = ("joint", "given_truth", "given_predicted")
    matrices = sample.map(lambda evidence: Matrix(evidence.cells, labels, labels))
    shares = [proportions(matrices.map(partial(_split, view, rows, columns)), undefined="") for view in views]
    return [
        {
            "truth": labels[row],
            "predicted": labels[column],
            "joint": joint,
            "given_truth": given_truth,
            "given_predicted": given_predicted,
            "examples": _in_cell(examples, row, column, labels) if examples else [],
        }
        for row, column, joint, given_truth, given_predicted in zip(rows, columns, *shares, strict=True)
    ]


def _in_cell(examples: Examples, row: int, column: int, labels: list[str]) -> list[Example]:
    among = (examples.columns["truth"] == row) & (examples.columns["predicted"] == column)
    return [example(examples, index, labels) for index in examples.best(among)]


def example(examples: Examples, index: int, labels: list[str]) -> Example:
    row = {name: values[index] for name, values in examples.columns.items()}
    numeric = "true_value" in row
    found: Example = {
        "file": row["file"],
        "row": int(row["row"]),
        "truth": float(row["true_value"]) if numeric else labels[row["truth"]],
        "predicted": float(row["predicted_value"]) if numeric else labels[row["predicted"]],
        "shown": {name.removeprefix(SHOWN): text for name, text in row.items() if name.startswith(SHOWN)},
    }
    if "score" in row:
        found["score"] = float(row["score"])
    return found


def picked_examples(study: Study, key: tuple[str, int]) -> list[Example]:
    """Those of one set of a selection. Of two classes, each has its own."""
    if not (examples := study.tally.examples.get(key)):
        return []
    truth, has_two_classes = examples.columns["truth"], study.dataset.task_record.has_two_classes
    best = [
        index
        for among in ([truth == 0, truth == 1] if has_two_classes else [truth >= 0])
        for index in examples.best(among)
    ]
    return [example(examples, index, [*study.labels, NOT_THE_LABEL]) for index in best]
