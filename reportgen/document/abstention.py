"""A model that may give no answer: its metrics on all rows and on those answered, and what silence buys."""

from reportgen import words
from reportgen.document import matrices
from reportgen.document.blocks import Axis, Block, Cell, Chart, Column, Gallery, Prose, Series, Table
from reportgen.document.page import DatasetPage, lesson_link, value_cell
from reportgen.results import View
from reportgen.tasks import METRICS

_COMPARED = ("accuracy", "recall", "specificity", "precision", "npv", "balanced_accuracy", "f1", "f1_macro", "kappa")


def abstention_section(page: DatasetPage) -> list[Block]:
    if not page.no_answer:
        return []
    introduction = (
        "A row with no answer stays in the matrix and is not right, so ",
        lesson_link("keeping silent", "pitfalls/abstention.md"),
        page.terms(" never raises accuracy, recall or specificity. "),
        "The false positive and false negative rates count it too. "
        "In kappa and in macro averages, no answer is one more class that is never true. "
        "Every other table is of all rows.",
    )
    curves = {model: view for model, view in page.views.items() if "selective" in view}
    charts = [Gallery([_selective_chart(page, curves)])] if curves else []
    return page.section("Rows with no answer", [Prose(introduction), *page.for_each_model(_answered), *charts])


def _answered(page: DatasetPage, model: str, view: View) -> list[Block]:
    if not (answered := view.get("answered")):
        return [Prose("No row got an answer.")]
    rows = [
        [Cell(page.metric_link(name)), *(value_cell(name, each["metrics"][name]) for each in (view, answered))]
        for name in _COMPARED
        if name in answered["metrics"]
    ]
    rate = words.estimate_in_words(METRICS["answer_rate"], view["metrics"]["answer_rate"])
    caption = f"Metrics{page.caption_suffix(model, view)}, with {page.level} intervals. The answer rate is {rate}."
    if band := view.get("band"):
        caption += " Scores from {} to {} get no answer.".format(*map(words.as_given, band))
    columns = [Column("Metric"), Column("All rows", "estimate"), Column("Rows with an answer", "estimate")]
    name = page.unique_name("answered", model=model)
    return [Table(name, caption, columns, rows), matrices.export(f"{name}-matrix", (), [((), answered["matrix"])])]


def _selective_chart(page: DatasetPage, views: dict[str, View]) -> Chart:
    series = []
    for colour, (model, view) in enumerate(views.items()):
        wrong = 1 - (view["answered"]["metrics"]["accuracy"]["value"] or 0)
        series.append(Series(page.model_tag(model), view["selective"]["x"], view["selective"]["y"], "line", colour))
        series.append(Series("", [view["metrics"]["answer_rate"]["value"] or 0], [wrong], "marker", colour))
    top = 1.1 * max(value for one in series for value in one.y)
    return Chart(
        page.unique_name("error by share answered"),
        "The errors that would remain if only the surest rows got an answer. A dot marks the model as it is."
        + " The surest scores are those furthest from the middle of the band."
        * any("band" in v for v in views.values()),
        "The share of answers that are wrong, against the share of rows that are answered.",
        Axis("Rows with an answer", (0, 1), percent=True),
        Axis("Answers that are wrong", (0, top or 1), percent=True),
        series,
        title="Errors by the share answered",
    )
