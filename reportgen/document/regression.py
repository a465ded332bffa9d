"""A regression: its joint matrix, the rows behind its far cells, and charts of its values and errors."""

from reportgen import words
from reportgen.document import classes, curves, matrices
from reportgen.document.blocks import Axis, Block, Callout, Cell, Chart, Column, Gallery, Grid, Prose, Series, Table
from reportgen.document.examples import example_header, example_row
from reportgen.document.page import DatasetPage, fold, lesson_link, share_cell, value_cell
from reportgen.results import Example, View
from reportgen.stats.catalog.regression import SLOPE
from reportgen.tasks import METRICS

_MOST_FAR_ROWS = 12


def matrix_section(page: DatasetPage) -> list[Block]:
    introduction = (
        "Truth and prediction are cut into the same bins, and ",
        lesson_link("each cell counts the rows with that pair", "joint-probability-matrix.md"),
        ". Good predictions lie along the diagonal. Cells to its right were predicted too high, and cells to its left "
        "too low.",
    )
    blocks = page.for_each_model(_stand_in, classes.matrix_blocks, _far_rows)
    return page.section("Joint probability matrix", [Prose(introduction), *blocks])


def errors_section(page: DatasetPage) -> list[Block]:
    return page.section("Errors", page.for_each_model(_errors))


def _stand_in(page: DatasetPage, model: str, view: View) -> list[Block]:
    level = view["quantiles"]["point_level"] if "quantiles" in view else None
    if level is None or level == 0.5:
        return []
    said = (
        f"No median is given, so the matrix and the errors are those of the {words.percent_as_given(level)} quantile. "
        "That is meant to be off to one side: judge it by its pinball loss and its coverage."
    )
    return [Callout("note", "This is no central prediction", said)]


def quantiles_section(page: DatasetPage) -> list[Block]:
    blocks = {model: _quantiles(page, model, view) for model, view in page.views.items() if "quantiles" in view}
    introduction = (
        "A predicted 90% quantile should have 90% of the true values at or below it. Whole numbers often tie with it, "
        "and the level should then lie between the two shares."
    )
    return page.section("Quantiles", [Prose(introduction), *page.by_model(blocks)] if blocks else [])


def _quantiles(page: DatasetPage, model: str, view: View) -> list[Block]:
    quantiles = view["quantiles"]
    rows = [
        [
            Cell(words.percent_as_given(each["level"]), value=each["level"]),
            share_cell(each["below"]),
            share_cell(each["coverage"]),
            value_cell("pinball_loss", each["pinball_loss"]),
        ]
        for each in quantiles["levels"]
    ]
    columns = [Column("Level", "number"), Column("Truth below", "estimate"), Column("Truth at or below", "estimate")]
    caption = f"Each predicted quantile{page.caption_suffix(model)}, with {page.level} intervals."
    if len(levels := [each["level"] for each in quantiles["levels"]]) > 1:
        covered = words.estimate_in_words(METRICS["interval_coverage"], view["metrics"]["interval_coverage"])
        wanted = words.percent_as_given(round(levels[-1] - levels[0], 12))
        caption += f" The range from the lowest to the highest should hold {wanted} of the truth, and holds {covered}."
    if quantiles["crossed"]:
        caption += f" In {words.counted(quantiles['crossed'], 'row')} a higher quantile lies below a lower one."
    columns.append(Column(page.metric_link("pinball_loss"), "estimate"))
    return [Table(page.unique_name("quantiles", model=model), caption, columns, rows)]


def _rows_table(page: DatasetPage, view: View, examples: list[Example], caption: str, name: str) -> Table:
    header = example_header(page, view, examples[0])
    columns = [Column(title, "number" if 1 <= index <= 3 else "text") for index, title in enumerate(header)]
    rows = []
    for example in examples:
        truth, predicted = float(example["truth"]), float(example["predicted"])
        numbers, texts = {1: truth, 2: predicted, 3: predicted - truth}, example_row(page, view, example)
        rows.append([Cell(text, value=numbers.get(place)) for place, text in enumerate(texts)])
    return Table(name, caption, columns, rows)


def _far_rows(page: DatasetPage, model: str, view: View) -> list[Block]:
    found = [(cell, example) for cell in view["ranked"] for example in cell["examples"]][:_MOST_FAR_ROWS]
    if not found:
        return []
    name, suffix = page.unique_name("far rows", model=model), page.caption_suffix(model)
    caption = f"The worst rows of the furthest cells{suffix}. The command “reportgen rows” lists every row of a cell."
    table = _rows_table(page, view, [example for _, example in found], caption, name)
    rows = [
        [Cell(f"{words.quoted(cell['truth'])} predicted as {words.quoted(cell['predicted'])}"), *row]
        for (cell, _), row in zip(found, table.rows, strict=True)
    ]
    return fold("The worst rows of those cells", [Table(name, caption, [Column("Cell"), *table.columns], rows)])


def _errors(page: DatasetPage, model: str, view: View) -> list[Block]:
    residuals, suffix, column = view["residuals"], page.caption_suffix(model), page.dataset["truth"] or "Value"
    errors = curves.bars(residuals["errors"], [""])
    top = 1.05 * max(errors[0].y)
    blocks: list[Block] = [
        Gallery(
            [
                _against_truth(page, model, view),
                Chart(
                    page.unique_name("distributions", model=model),
                    f"The two can look alike{suffix} while each row is far off.",
                    "Histograms of the true and the predicted values, overlaid.",
                    Axis(column),
                    Axis("Share of rows", percent=True),
                    curves.bars(residuals["values"], ["Truth", "Predicted"]),
                    title="True and predicted values",
                ),
                Chart(
                    page.unique_name("error distribution", model=model),
                    f"To the right of the upright line, the predictions{suffix} are too high.",
                    "A histogram of prediction minus truth.",
                    Axis("Prediction minus truth"),
                    Axis("Share of rows", (0, top), percent=True),
                    [*errors, Series("", (0, 0), (0, top), "guide")],
                    title="The spread of the errors",
                ),
            ]
        )
    ]
    tables = []
    for kind, examples in (("over", residuals["over"]), ("under", residuals["under"])):
        if examples:
            caption = f"The largest {kind}-predictions{suffix}, among all rows."
            tables.append(
                _rows_table(page, view, examples, caption, page.unique_name(kind, "predictions", model=model))
            )
    return blocks + fold("The rows with the largest errors", tables)


def _against_truth(page: DatasetPage, model: str, view: View) -> Chart:
    residuals, grid, series = view["residuals"], None, []
    if "points" in residuals:
        truth, predicted = zip(*residuals["points"], strict=True)
        low, high = min(*truth, *predicted), max(*truth, *predicted)
        margin = (high - low) / 25 or abs(high) / 25 or 1
        limits, series = (low - margin, high + margin), [Series("", truth, predicted, "points")]
    else:
        density = residuals["density"]
        limits, grid = (density["low"], density["high"]), Grid(density["steps"], density["cells"], page.count_title)
    caption = f"On the diagonal, the prediction{page.caption_suffix(model)} equals the truth."
    if residuals["slope"]["value"] is not None:
        slope = words.estimate_in_words(SLOPE, residuals["slope"])
        caption += f" The truth changes by {slope} for each unit of prediction, where a calibrated model has 1."
    return Chart(
        page.unique_name("against truth", model=model),
        caption,
        "Each row's prediction against its true value, with the diagonal.",
        Axis(matrices.axis_titles(page)[0], limits),
        Axis("Predicted", limits),
        [*series, Series("", limits, limits, "guide")],
        grid,
        "Prediction against truth",
    )
