"""A matrix in its four views, with its margins and a reading of each cell."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from reportgen import words
from reportgen.document import selection
from reportgen.document.blocks import Axis, Block, Chart, Export, Grid, Heatmap, HeatmapView
from reportgen.document.examples import example_header, example_note, example_row
from reportgen.document.page import DatasetPage
from reportgen.results import CellDetail, MatrixData, Value, View
from reportgen.stats.arrays import Floats, Ints, count
from reportgen.stats.matrix import VIEWS, Matrix, ViewName

OUTCOME_TAGS = {(0, 0): "TP", (0, 1): "FN", (1, 0): "FP", (1, 1): "TN"}
_OUTCOME_NAMES = {"TP": "True positives", "FN": "False negatives", "FP": "False positives", "TN": "True negatives"}
_IMAGE_STEPS = 250
_MOST_BARE = 50  # labels whose cells can still be read in a figure
_MOST_CHANGED = 12  # labels in the difference of two large matrices
_TITLES: dict[ViewName, tuple[str, str]] = {
    "counts": ("Counts", "How many rows fall in each cell, with the totals in the margins."),
    "joint": ("Joint", "P(truth, predicted): each cell's share of all rows. The margins are their sums."),
    "given_truth": ("Given the truth", "P(predicted | truth): each row adds up to 100%{0.row_diagonal}."),
    "given_predicted": (
        "Given the prediction",
        "P(truth | predicted): each column adds up to 100%{0.column_diagonal}.",
    ),
}
_MATRIX_HEADER = ("truth", "predicted", "count", *VIEWS[1:])


def axis_titles(page: DatasetPage) -> tuple[str, str]:
    column = page.dataset["truth"]
    named = column and not page.task.has_label_columns and column.casefold() != "truth"
    return f"Truth ({column})" if named else "Truth", "Predicted"


def heatmap(
    page: DatasetPage, view: View, caption: str, name: str, tags: Mapping[tuple[int, int], str], **whose: str
) -> Heatmap:
    """The labels in the view's focus. Margins and probabilities are always those of the whole matrix.

    `whose` are the options of `reportgen rows` that choose this matrix.
    """
    matrix, labels = Matrix.from_data(view["matrix"]), by_family(view, view["focus"])
    position = {label: index for index, label in enumerate(view["matrix"]["labels"])}
    chosen = np.array([position[label] for label in labels])
    cells = {(labels.index(cell["truth"]), labels.index(cell["predicted"])): cell for cell in view["cells"]}
    counts = matrix.block("counts", chosen, chosen)
    readings = {
        place: (f"{_OUTCOME_NAMES[tags[place]]}: " if place in tags else "")
        + reading(page, cell, counts[place], matrix.total, intervals=True)
        for place, cell in cells.items()
    }
    examples = {place: cell["examples"] for place, cell in cells.items() if cell["examples"]}
    return Heatmap(
        name,
        caption,
        *axis_titles(page),
        labels,
        [_view(page, matrix, chosen, key) for key in dict.fromkeys((page.wording.first_view, *VIEWS))],
        page.wording.scheme,
        tags=tags,
        readings=readings,
        example_columns=example_header(page, view, next(iter(examples.values()))[0]) if examples else (),
        examples={place: [example_row(page, view, each) for each in own] for place, own in examples.items()},
        example_notes={
            (i, j): example_note(page, len(own), counts[i, j], truth=labels[i], predicted=labels[j], **whose)
            for (i, j), own in examples.items()
        },
    )


def unexplained_views(matrix: Matrix) -> list[HeatmapView]:
    """All four views of a small matrix, in numbers alone."""
    return [_numbers(matrix, np.arange(len(matrix.truth_labels)), key) for key in VIEWS]


def counts_heatmap(page: DatasetPage, data: MatrixData, caption: str, name: str) -> Heatmap:
    """A small matrix in counts alone."""
    view = _view(page, Matrix.from_data(data), np.arange(len(data["labels"])), "counts")
    return Heatmap(name, caption, *axis_titles(page), data["labels"], [view], page.wording.scheme)


def _most_changed(new: Matrix, old: Matrix) -> list[str]:
    """The labels of the cells that changed most for the worse, and of those that changed most for the better."""
    labels = new.truth_labels
    rows, columns = np.unique(np.hstack([new.cells.axes, old.cells.axes]), axis=1)
    change = new.values("counts", rows, columns) - old.values("counts", rows, columns)
    better = np.where(rows == columns, change, -change)
    rankings = []
    for size in (-better, better):
        largest = np.argsort(-size, kind="stable")[: _MOST_CHANGED**2]
        rankings.append([(labels[rows[cell]], labels[columns[cell]]) for cell in largest if size[cell] > 0])
    kept, _ = selection.heads(rankings, _MOST_CHANGED)
    return [label for label in labels if label in kept]


def difference_heatmap(page: DatasetPage, model: str, baseline: str, caption: str) -> list[Block]:
    """One model's counts minus the baseline's. More on the diagonal is better, and more anywhere else is worse."""
    new, old = (Matrix.from_data(page.views[name]["matrix"]) for name in (model, baseline))
    labels = new.truth_labels
    if len(page.baseline["focus"]) < len(labels):
        labels = _most_changed(new, old)
        caption += (
            f" It is cut to {len(labels)} of its {len(new.truth_labels):,} rows and columns, around the largest "
            "changes for the worse and for the better. Margins take in all."
        )
    if not labels:
        return []
    caption += page.wording.difference_caveat()
    chosen = np.array([list(new.truth_labels).index(label) for label in labels])
    before, after = old.block("counts", chosen, chosen), new.block("counts", chosen, chosen)

    def signed(change: float) -> str:
        change = round(change / new.total, 13) * new.total if page.has_sampling_weights else change
        return ("+" if change > 0 else "−" if change < 0 else "") + words.count(abs(change))

    better = (after - before) * (2 * np.eye(len(chosen)) - 1)
    view = HeatmapView(
        "difference",
        "Difference",
        f"The count for {model} minus that for {baseline}. More on the diagonal, or fewer off it, is shaded as better.",
        [list(map(signed, row)) for row in after - before],
        (better / (np.abs(better).max() or 1)).tolist(),
        "Change",
        ["0"] * len(chosen),
        "Change",
        list(map(signed, (new.predicted_totals - old.predicted_totals)[chosen])),
        "0",
        signed(float(np.abs(better).max())).lstrip("+"),
    )
    readings = {
        (int(i), int(j)): f"Truth {words.quoted(labels[i])} and prediction {words.quoted(labels[j])}: "
        f"{words.count(after[i, j])} for {model}, against {words.count(before[i, j])} for {baseline}."
        for i, j in zip(*np.nonzero(after + before), strict=True)
    }
    tags = OUTCOME_TAGS if page.task.has_two_classes else {}
    name = page.unique_name("difference", model)
    return [
        Heatmap(
            name,
            caption,
            *axis_titles(page),
            labels,
            [_without_silent_row(page, new, chosen, view)],
            "difference",
            tags,
            readings,
        )
    ]


def bare_drawing(matrix: Matrix, key: ViewName) -> Heatmap | Chart:
    """A matrix that belongs to no report."""
    labels = matrix.truth_labels
    if len(labels) > _MOST_BARE:
        return _image(matrix, "matrix", "", ("Truth", "Predicted"), "Rows")
    return Heatmap("matrix", "", "Truth", "Predicted", labels, [_numbers(matrix, np.arange(len(labels)), key)])


def _view(page: DatasetPage, matrix: Matrix, chosen: Ints, key: ViewName) -> HeatmapView:
    explanation = page.terms(_TITLES[key][1].format(page.wording))
    if key == "counts" and page.has_sampling_weights:
        explanation = "The summed sampling weight in each cell, with the totals in the margins."
    true_ones = chosen[[matrix.truth_labels[index] != page.no_answer for index in chosen]]
    if np.isnan(matrix.block(key, true_ones, chosen)).any():
        explanation += " It is n/a where there are no rows to take a share of."
    if len(chosen) < len(matrix.truth_labels):
        explanation += " Totals take in the classes that are not shown."
    return _without_silent_row(page, matrix, chosen, replace(_numbers(matrix, chosen, key), explanation=explanation))


def _without_silent_row(page: DatasetPage, matrix: Matrix, chosen: Ints, view: HeatmapView) -> HeatmapView:
    if matrix.truth_labels[chosen[-1]] != page.no_answer:
        return view
    return replace(view, cells=view.cells[:-1], shades=view.shades[:-1], row_margin=view.row_margin[:-1])


def _numbers(matrix: Matrix, chosen: Ints, key: ViewName) -> HeatmapView:
    values, scale = matrix.block(key, chosen, chosen), 1 if key == "counts" else matrix.total
    text, known = words.count if key == "counts" else _share, np.fmax(values, 0)
    return HeatmapView(
        key,
        _TITLES[key][0],
        "",
        [list(map(text, row)) for row in values.tolist()],
        shades(known).tolist(),
        "Total" if key == "counts" else "P(truth)",
        [text(total / scale) for total in matrix.truth_totals[chosen].tolist()],
        "Total" if key == "counts" else "P(predicted)",
        [text(total / scale) for total in matrix.predicted_totals[chosen].tolist()],
        text(matrix.total / scale),
        text(float(known.max())),
    )


@lru_cache(64)  # the views of a matrix share their margins
def _share(value: float) -> str:
    return "n/a" if math.isnan(value) else words.percent(value) if value else "0"


def shades(values: Floats) -> Floats:
    """One scale for all cells. It is that of square roots, and starts at a tint, so that a few errors still show."""
    return np.asarray(np.where(values > 0, 0.05 + 0.95 * np.sqrt(values / (values.max() or 1)), 0.0))


def reading(page: DatasetPage, cell: CellDetail, rows: float, total: float, *, intervals: bool = False) -> str:
    """One cell in plain words."""

    def share(value: Value, lead_in: str = " (", lead_out: str = ")") -> str:
        ends = value.get("low"), value.get("high")
        # Out of under a hundred rows, a decimal would claim more than the count can tell.
        text, low, high = (words.percent(n or 0, int(total >= 100)) for n in (value["value"], *ends))
        return f"{text}{lead_in}{low} to {high}{lead_out}" if intervals and low != high else text

    truth, predicted = words.quoted(cell["truth"]), words.quoted(cell["predicted"])
    joint = share(cell["joint"], f"; {page.level} interval ", "")
    amount = f"{words.count(rows)} of {words.counted(total, 'row')}"
    amount = (
        f"Rows with a weight of {words.count(rows)} out of {words.count(total)}"
        if page.has_sampling_weights
        else amount
    )
    were = "was" if rows == 1 and not page.has_sampling_weights else "were"
    pair, with_truth, with_prediction = page.wording.cell_clauses(truth, predicted, were)
    if cell["predicted"] == page.no_answer:
        pair, with_prediction = f"{were} truly {truth} and got no answer", "with no answer"
    return (
        f"{amount} ({joint}) {pair}. That is {share(cell['given_truth'])} of the rows {with_truth}, and "
        f"{share(cell['given_predicted'])} of those {with_prediction}."
    )


def on_diagonal(data: MatrixData) -> str:
    right = sum(rows for truth, predicted, rows in data["cells"] if truth == predicted)
    return words.percent(right / sum(data["truth_totals"]))


def counts_of(data: MatrixData, cells: Sequence[CellDetail]) -> list[float]:
    counts = {(truth, predicted): rows for truth, predicted, rows in data["cells"]}
    return [counts[cell["truth"], cell["predicted"]] for cell in cells]


def outcome_counts(data: MatrixData) -> list[float]:
    """TP, FN, FP and TN, and then the rows with no answer if the matrix has a column for them."""
    counts = {(truth, predicted): rows for truth, predicted, rows in data["cells"]}
    two, silent = data["labels"][:2], data["predicted_totals"][2:]
    return [*(counts.get((truth, predicted), 0) for truth in two for predicted in two), *silent]


def by_family(view: View, labels: Sequence[str]) -> list[str]:
    """The labels with those of each family side by side, the largest family first."""
    members = [label for family in view.get("families", []) for label in family["labels"]]
    places = {label: place for place, label in enumerate(members)}
    return sorted(labels, key=lambda label: places.get(label, len(places)))


def overview_image(page: DatasetPage, model: str, view: View) -> Chart:
    matrix = Matrix.from_data(view["matrix"] | {"labels": by_family(view, view["matrix"]["labels"])})
    size = len(matrix.truth_labels)
    pooled = size / min(size, _IMAGE_STEPS)
    ends = f"from {words.quoted(matrix.truth_labels[0])} to {words.quoted(matrix.truth_labels[-1])}"
    ends = "of their families, the most confused first" if "families" in view else ends
    caption = (
        f"All {size - bool(page.no_answer):,} {page.wording.categories}{page.caption_suffix(model)}, in order {ends}. "
        "Marks off the diagonal are errors."
    ) + f" Each dot pools about {pooled:.0f} by {pooled:.0f} cells." * (pooled >= 1.5)
    return _image(matrix, page.unique_name("overview", model=model), caption, axis_titles(page), page.count_title)


def _image(matrix: Matrix, name: str, caption: str, titles: tuple[str, str], legend: str) -> Chart:
    """A matrix too large for a table, with neighbouring labels pooled until it fits an image."""
    size = len(matrix.truth_labels)
    steps = min(size, _IMAGE_STEPS)
    pooled = matrix.cells.renumbered(np.arange(size) * steps // size)
    rows, columns = (axis.tolist() for axis in pooled.axes)
    return Chart(
        name,
        caption,
        f"An image of the whole {size:,} by {size:,} matrix.",
        Axis(titles[1], (-0.5, size - 0.5), categories=matrix.truth_labels),
        Axis(titles[0], (size - 0.5, -0.5), categories=matrix.truth_labels),
        [],
        Grid(steps, list(zip(columns, rows, pooled.counts.tolist(), strict=True)), legend),
        "The whole matrix",
    )


def export(name: str, key_header: Sequence[str], matrices: Sequence[tuple[Sequence[str | float], MatrixData]]) -> Block:
    """Each occupied cell of each matrix, in all four views, after the keys that tell the matrices apart."""
    return Export(name, (*key_header, *_MATRIX_HEADER), partial(_export_rows, matrices))


def _export_rows(matrices: Sequence[tuple[Sequence[str | float], MatrixData]]) -> Iterator[Sequence[str | float]]:
    for keys, data in matrices:
        matrix, labels = Matrix.from_data(data), data["labels"]
        columns = [*matrix.cells.axes, *(matrix.values(view, *matrix.cells.axes) for view in VIEWS)]
        for row, column, rows, *shares in zip(*(values.tolist() for values in columns), strict=True):
            yield *keys, labels[row], labels[column], count(rows), *shares
