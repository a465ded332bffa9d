"""Risk grades, each with the rate that was expected and the one that was observed."""

from reportgen import words
from reportgen.document import curves
from reportgen.document.blocks import Axis, Block, Cell, Chart, Column, Gallery, Prose, Series, Table
from reportgen.document.page import CHANCE, DatasetPage, count_cell, lesson_link, share_cell
from reportgen.document.pooling import pooling_note
from reportgen.results import Grade, View


def grades_section(page: DatasetPage) -> list[Block]:
    blocks = {model: _grades(page, model, view) for model, view in page.views.items() if "grades" in view}
    if not blocks:
        return []
    introduction = (
        "A grade's ",
        lesson_link("expected rate", "calibration.md#grades"),
        " is the mean score of its rows. Each p-value is that of an exact binomial test for one grade, and takes the "
        "outcomes to be independent unless the config names clusters. "
        "Among many grades, a few will be small by chance.",
    )
    return page.section("Grades", [Prose(introduction), *page.by_model(blocks)])


def _test_cells(page: DatasetPage, grade: Grade) -> list[Cell]:
    p, expected, level = grade["p_value"], grade["expected"], page.significance_level
    if p is None or expected is None:
        return [Cell(""), Cell("not tested", "too few clusters" if expected else "the scores are no probabilities")]
    side = "more" if (grade["observed"]["value"] or 0) > expected else "fewer"
    return [Cell(words.p_value(p, level), value=p), Cell(CHANCE if p >= level else f"{side} than expected")]


def _grades(page: DatasetPage, model: str, view: View) -> list[Block]:
    grades, suffix = [grade for grade in view["grades"] if grade["rows"] >= page.min_rows], page.caption_suffix(model)
    blocks: list[Block] = []
    if withheld := len(view["grades"]) - len(grades):
        under = f"with under {words.counted(page.min_rows, 'row')} each: {words.counted(withheld, 'grade')}."
        note = f"Not shown, {under}"
        if pool := view.get("grade_pool"):
            grades = [pool["grade"] if grade["label"] == pool["cover"] else grade for grade in grades]
            note = pooling_note(under, [pool["cover"]])
        blocks.append(Prose(note, "aside"))
    if not grades:
        return blocks
    rows = [
        [
            Cell(grade["label"], value=place),
            count_cell(grade["rows"]),
            Cell("n/a" if grade["expected"] is None else words.percent(grade["expected"]), value=grade["expected"]),
            share_cell(grade["observed"]),
            *_test_cells(page, grade),
        ]
        for place, grade in enumerate(grades)
    ]
    columns = [Column("Grade"), Column("Rows", "number"), Column("Expected", "number"), Column("Observed", "estimate")]
    positive, places = words.quoted(view["matrix"]["labels"][0]), range(len(grades))
    caption = f"The share of each grade{suffix} that is {positive}, with {page.level} intervals."
    series = [curves.with_intervals("Observed", places, [grade["observed"] for grade in grades], 0)]
    if grades[0]["expected"] is not None:
        series.append(Series("Expected", places, [curves.or_gap(grade["expected"]) for grade in grades], "dashed", 1))
    top = max(
        max(grade["observed"].get("high") or grade["observed"]["value"] or 0, grade["expected"] or 0)
        for grade in grades
    )
    name = page.unique_name("grades", model=model)
    chart = Chart(
        f"{name}-chart",
        caption,
        "The expected and the observed rate in each grade.",
        Axis("Grade", categories=[grade["label"] for grade in grades]),
        Axis("Truly positive", (0, min(1.05 * top, 1) or 1), percent=True),
        series,
        title="Expected and observed rates",
    )
    return [*blocks, Table(name, caption, [*columns, Column("p", "number"), Column("Reading")], rows), Gallery([chart])]
