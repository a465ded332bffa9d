"""Whether probabilities can be taken at face value, and what acting on them would gain."""

import math
from dataclasses import replace

from reportgen import words
from reportgen.document.blocks import Axis, Block, Cell, Chart, Column, Gallery, Prose, Series, Table
from reportgen.document.curves import UNIT, ends
from reportgen.document.metrics import metrics_table
from reportgen.document.page import DatasetPage, count_cell, lesson_link, share_cell
from reportgen.results import CalibrationBin, Line, Scores, TopLabel, View
from reportgen.stats.catalog.calibration import ALL

_ROWS_A_POINT = 10
_LESSON = "calibration.md"


def calibration_section(page: DatasetPage) -> list[Block]:
    views = {model: view for model, view in page.views.items() if view.get("scores", {}).get("calibration")}
    if not views:
        return []
    introduction = (
        "Scores are ",
        lesson_link("calibrated", _LESSON),
        " if they can be read as probabilities: of the rows scored 20%, about 20% are positive.",
    )
    scores: dict[str, Scores | TopLabel] = {model: view["scores"] for model, view in views.items()}
    numbers: list[Block] = [_table(page, model, own["calibration"], "Truly positive") for model, own in scores.items()]
    if names := [metric.name for metric in ALL if all(metric.name in view["metrics"] for view in views.values())]:
        caption = f"Measures of calibration, with {page.level} intervals."
        numbers = [metrics_table(page, "calibration metrics", caption, names), *_left_out(page, views), *numbers]
    return page.section(
        "Calibration and net benefit",
        [
            Prose(introduction),
            Gallery([_chart(page, scores, "Truly positive"), _decision_chart(page, views)]),
            *page.section("Calibration in numbers", numbers, folded=True),
        ],
    )


def _left_out(page: DatasetPage, views: dict[str, View]) -> list[Block]:
    counts = {model: rows for model, view in views.items() if (rows := view["scores"].get("certain"))}
    told = words.series(f"{words.count(rows)}{page.caption_suffix(model)}" for model, rows in counts.items())
    sentence = f"The slope and the intercept leave out the rows whose score is exactly 0 or 1: {told}."
    return [Prose(sentence, "aside")] if counts else []


def top_label_section(page: DatasetPage) -> list[Block]:
    scores: dict[str, Scores | TopLabel] = {
        m: view["top_label"] for m, view in page.views.items() if "top_label" in view
    }
    if not scores:
        return []
    introduction = (
        "A model is ",
        lesson_link("calibrated", f"{_LESSON}#many-classes"),
        " if it is as sure as it should be: of the answers to which it gives 80%, about 80% are right.",
    )
    tables = [_table(page, model, own["calibration"], "Right") for model, own in scores.items()]
    return page.section(
        "Calibration", [Prose(introduction), Gallery([_chart(page, scores, "Right")]), *tables], folded=True
    )


def _points(bins: list[CalibrationBin], colour: int) -> Series:
    """A group of a few rows would be noise, unless there is no other."""
    bins = [each for each in bins if each["count"] >= _ROWS_A_POINT] or bins
    observed, low, high = ends([each["observed"] for each in bins])
    return Series("", [each["mean_score"] for each in bins], observed, "points", colour, low, high)


def _chart(page: DatasetPage, scores: dict[str, Scores | TopLabel], outcome: str) -> Chart:
    series = []
    for colour, (model, own) in enumerate(scores.items()):
        fitted: Line | None = own.get("fitted")
        series += [Series("", fitted["x"], fitted["y"], "line", colour)] if fitted else []
        series.append(replace(_points(own["calibration"], colour), label=page.model_tag(model)))
    top = max(value for one in series for value in (*one.x, *one.y, *(one.high or ())) if not math.isnan(value))
    limits = (0.0, min(1.0, 1.1 * top) or 1.0)
    has_line = any(one.kind == "line" for one in series)
    return Chart(
        page.unique_name("calibration"),
        f"Rows grouped by score, with {page.level} intervals. Below the diagonal, scores run too high. "
        f"Groups of under {_ROWS_A_POINT} rows are only in the table."
        + " The line is the logistic curve that fits all rows best."
        * has_line,
        f"The share of rows that are {outcome.lower()} against their mean score.",
        Axis("Mean score", limits, percent=True),
        Axis(outcome, limits, percent=True),
        [Series("", limits, limits, "guide"), *series],
        title="Calibration",
    )


def _decision_chart(page: DatasetPage, views: dict[str, View]) -> Chart:
    curves = {model: view["scores"]["decision"] for model, view in views.items()}
    widest = max(curves.values(), key=lambda curve: curve["threshold"][-1])
    top = max(*widest["treat_all"], *(max(curve["model"]) for curve in curves.values()), 1e-6)
    series = [
        Series(page.model_tag(model) or "Model", curve["threshold"], curve["model"], "line", colour)
        for colour, (model, curve) in enumerate(curves.items())
    ]
    return Chart(
        page.unique_name("decision curve"),
        "True positives for each row, less the false positives at the odds that a threshold implies. "
        "A model gains something where it lies above both flagging every row and flagging none, which is 0.",
        "Net benefit against the threshold, for the model and for flagging every row.",
        Axis("Threshold", (0, widest["threshold"][-1]), percent=True),
        Axis("Net benefit", (-0.15 * top, 1.1 * top)),
        [
            Series("", UNIT, (0, 0), "guide"),
            *series,
            Series("Flag every row", widest["threshold"], widest["treat_all"], "dashed", len(series)),
        ],
        title="Net benefit",
    )


def _table(page: DatasetPage, model: str, bins: list[CalibrationBin], outcome: str) -> Table:
    columns = [
        Column("Scores"),
        Column(page.count_title, "number"),
        Column("Mean score", "number"),
        Column(outcome, "estimate"),
    ]
    rows = [
        [
            Cell(f"{words.percent(each['low'])} to {words.percent(each['high'])}", value=each["low"]),
            count_cell(each["count"]),
            Cell(words.percent(each["mean_score"]), value=each["mean_score"]),
            share_cell(each["observed"]),
        ]
        for each in bins
    ]
    caption = (
        f"The points of the calibration plot{page.caption_suffix(model)}. A group holds the scores up to its upper end."
    )
    return Table(page.unique_name("calibration table", model=model), caption, columns, rows)
