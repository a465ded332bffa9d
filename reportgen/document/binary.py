"""The matrix of a binary task, its thresholds and its base rates."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR
from functools import cache

import numpy as np

from reportgen import words
from reportgen.document import matrices
from reportgen.document.blocks import Block, Cell, Column, Frame, Heatmap, Prose, Slider, Table
from reportgen.document.page import (
    DatasetPage,
    at_threshold,
    count_cell,
    fold,
    lesson_link,
    stat_texts,
    threshold_cell,
    value_cell,
)
from reportgen.document.wording import shown_threshold
from reportgen.results import OperatingPoint, Restatement, View
from reportgen.stats.matrix import Matrix

_AT_EACH_THRESHOLD = ("recall", "precision", "specificity", "f1")


def outcome_columns(page: DatasetPage) -> list[Column]:
    return [
        Column(title, "number") for title in [*matrices.OUTCOME_TAGS.values(), *["No answer"] * bool(page.no_answer)]
    ]


def matrix_blocks(page: DatasetPage, view: View, caption: str, name: str, **whose: str) -> list[Block]:
    """The matrix, and its errors in words."""
    data, at = view["matrix"], at_threshold(view)
    errors = [cell for cell in view["cells"] if cell["predicted"] not in (cell["truth"], page.no_answer)]
    total = sum(data["truth_totals"])
    flawless = f"Every {'answer' if page.no_answer else 'row'} is on the diagonal"
    readings = [
        f"{'Misses (FN)' if cell['truth'] == data['labels'][0] else 'False alarms (FP)'}{at}: "
        + matrices.reading(page, cell, rows, total)
        for cell, rows in zip(errors, matrices.counts_of(data, errors), strict=True)
    ]
    return [
        matrices.heatmap(page, view, caption, name, matrices.OUTCOME_TAGS, **whose),
        *map(Prose, readings or [f"{flawless}: the model made no error{at}."]),
    ]


def matrix_section(page: DatasetPage) -> list[Block]:
    return page.section("Confusion matrix", page.for_each_model(_matrix))


def _matrix(page: DatasetPage, model: str, view: View) -> list[Block]:
    name, positive = page.unique_name("matrix", model=model), words.quoted(view["matrix"]["labels"][0])
    caption = f"The confusion matrix{page.caption_suffix(model, view)}. {positive} is positive."
    heatmap, *readings = matrix_blocks(page, view, caption, name, model=page.model_tag(model))
    sliders = [_threshold_slider(page, model, view, name)] if _matrix_follows(page, view) else []
    return [heatmap, *sliders, *readings, matrices.export(name, (), [((), view["matrix"])])]


def _matrix_follows(page: DatasetPage, view: View) -> bool:
    """Whether the report's own matrix is one position of the threshold slider."""
    return page.shows("binary_matrix") and "scores" in view and "thresholds" in view and not page.no_answer


def thresholds_section(page: DatasetPage) -> list[Block]:
    blocks = {model: _thresholds(page, model, view) for model, view in page.views.items() if "scores" in view}
    if not blocks:
        return []
    rule = "A row is predicted positive when its score is at or above the threshold. Lowering it"
    if low := [model for model in blocks if "higher_is" in page.views[model]]:
        rule = "A row is predicted positive when its score is at or below the threshold. Raising it"
    if 0 < len(low) < len(blocks):
        rule = (
            "A row is predicted positive when its score is at or above the threshold, but at or below it for "
            f"{words.series(low)}. Moving it to flag more rows"
        )
    introduction = (
        f"{rule} finds more positives and raises more false alarms: that is ",
        lesson_link(page.terms("the trade between recall and precision"), "thresholds.md"),
        ".",
    )
    return page.section("Thresholds", [Prose(introduction), *page.by_model(blocks)])


def _thresholds(page: DatasetPage, model: str, view: View) -> list[Block]:
    suffix, tag = page.caption_suffix(model), page.model_tag(model)
    return [
        *(threshold_table(page, view, suffix, tag) if "thresholds" in view else []),
        *([] if _matrix_follows(page, view) else [_threshold_slider(page, model, view)]),
        *_gains(page, model, view),
    ]


def _threshold_slider(page: DatasetPage, model: str, view: View, follower: str = "") -> Slider:
    """`follower` names the heatmap that it moves, if it is to have no matrix of its own."""
    points, scores, suffix = view.get("thresholds"), view["scores"], page.caption_suffix(model)
    shown = _shown_thresholds(view, [stop["threshold"] for stop in scores["stops"]])
    # A rounded threshold can land on another stop or pass it. Those between the two flag the same rows.
    stops = {shown[stop["threshold"]]: stop for stop in scores["stops"]}
    positions, labels = sorted(stops), view["matrix"]["labels"][:2]
    approximate = "" if scores["exact"] else " Counts are approximate, except at the configured thresholds."
    which = "at other thresholds" if points else "if thresholds on the scores took the place of its own decisions"
    which += ", at or below which a score is positive" * ("higher_is" in view)
    own = matrices.outcome_counts(view["matrix"])[:4]
    nearest = min(positions, key=lambda at: math.dist(stops[at]["counts"], own))

    def matrix_at(at: float) -> Heatmap:
        matrix = Matrix.from_dense(np.reshape(stops[at]["counts"], (2, 2)), labels, labels)
        caption = f"The confusion matrix{suffix} if the threshold were {words.as_given(at)}."
        return Heatmap(follower, caption, "", "", labels, matrices.unexplained_views(matrix))

    return Slider(
        page.unique_name("threshold slider", model=model),
        f"The matrix{suffix} {which}.{approximate}",
        "Threshold",
        labels,
        [page.metric_link(name) for name in scores["stops"][0]["metrics"]],
        [
            Frame(words.as_given(at), list(map(words.count, stops[at]["counts"])), stat_texts(stops[at]["metrics"]))
            for at in positions
        ],
        positions.index(shown_threshold(points[0]) if points else nearest),
        cache(lambda: list(map(matrix_at, positions))) if follower else None,
    )


def _shown_thresholds(view: View, thresholds: list[float]) -> dict[float, float]:
    """A short form of each. It is rounded so that it still flags the row whose score it is."""
    configured = {point["threshold"]: shown_threshold(point) for point in view.get("thresholds", [])}
    borders, rounding = {*thresholds, *configured}, ROUND_CEILING if "higher_is" in view else ROUND_FLOOR
    return {each: words.shortened(each, borders - {each}, rounding) for each in thresholds} | configured


def threshold_columns(page: DatasetPage, point: OperatingPoint) -> list[Column]:
    metrics = (Column(page.metric_link(name), "estimate") for name in _AT_EACH_THRESHOLD)
    return [
        Column("Threshold", "number"),
        *outcome_columns(page),
        *metrics,
        *[Column("Cost", "number")] * ("cost" in point),
    ]


def threshold_cells(point: OperatingPoint) -> list[Cell]:
    return [
        threshold_cell(point),
        *map(count_cell, matrices.outcome_counts(point["matrix"])),
        *(value_cell(name, point["metrics"][name]) for name in _AT_EACH_THRESHOLD),
        *([count_cell(point["cost"])] if "cost" in point else []),
    ]


def threshold_table(page: DatasetPage, view: View, whose: str, *owner: str) -> list[Block]:
    points = view["thresholds"]
    columns, rows = threshold_columns(page, points[0]), list(map(threshold_cells, points))
    caption = f"Each configured threshold{whose}. The first is the operating point."
    caption += "".join(f" {threshold_cell(p).text} is the one with {p['rule']}." for p in points if "rule" in p)
    each = [((point["threshold"],), point["matrix"]) for point in points]
    return [
        Table(page.unique_name("threshold table", *owner), caption, columns, rows),
        matrices.export(page.unique_name("matrix by threshold", *owner), ["threshold"], each),
    ]


def _gains(page: DatasetPage, model: str, view: View) -> list[Block]:
    if not (gains := view["scores"].get("gains")):
        return []
    shown = _shown_thresholds(view, [gain["threshold"] for gain in gains])
    columns = [
        Column("Top share of rows", "number"),
        Column("Score at most" if "higher_is" in view else "Score at least", "number"),
        Column(page.metric_link("recall", "Positives found"), "estimate"),
        Column(page.metric_link("precision"), "estimate"),
        Column("Lift", "number"),
    ]
    rows = [
        [
            Cell(words.percent(gain["share"]), value=gain["share"]),
            Cell(words.as_given(shown[gain["threshold"]]), value=gain["threshold"]),
            value_cell("recall", gain["recall"]),
            value_cell("precision", gain["precision"]),
            Cell(f"{gain['lift']:,.2f}×", value=gain["lift"]),
        ]
        for gain in gains
    ]
    caption = (
        f"What acting on only the {'lowest' if 'higher_is' in view else 'highest'} scores{page.caption_suffix(model)} "
        "would find. Rows with equal scores stay together. "
    ) + page.terms("Lift is precision divided by the prevalence.")
    return page.section(
        "Gains", [Table(page.unique_name("gains table", model=model), caption, columns, rows)], folded=True
    )


def base_rates_section(page: DatasetPage) -> list[Block]:
    blocks = {model: _base_rates(page, model, view) for model, view in page.views.items() if "base_rates" in view}
    if not blocks:
        return []
    introduction = (
        page.title_of("precision"),
        " holds only where positives are as common as they are in these rows. These numbers restate it for ",
        lesson_link("other base rates", "pitfalls/base-rates.md"),
        page.terms(", and assume that recall and specificity carry over."),
    )
    return page.section(
        "Base rates", [Prose(introduction), *page.by_model(blocks)], folded=not page.baseline["restated"]
    )


def _frequencies(restated: Restatement, positive: str) -> str:
    tp, fn, fp, _ = restated["counts"]
    return (
        f"{restated['population']:,} cases, {tp + fn:,} are {words.quoted(positive)}. The model flags {tp + fp:,}, "
        f"and {tp:,} of those are {words.quoted(positive)}. It misses {fn:,}."
    )


def _rate(view: View, restated: Restatement) -> str:
    rate = restated["prevalence"]
    is_own = rate == view["metrics"]["prevalence"]["value"]
    return words.percent(rate, 2) if is_own else words.percent_as_given(rate)


def _base_rates(page: DatasetPage, model: str, view: View) -> list[Block]:
    labels, stops, declared = view["matrix"]["labels"], view["base_rates"], view["restated"]
    title = f"The matrix{page.caption_suffix(model, view)}"
    blocks: list[Block] = [
        Prose(f"With a base rate of {_rate(view, r)}{at_threshold(view)}, of {_frequencies(r, labels[0])}")
        for r in declared
    ]
    tables: list[Block] = []
    if declared:
        columns = [Column("Base rate", "number"), Column("Cases", "number"), *outcome_columns(page)]
        columns += [
            Column(page.metric_link("precision"), "estimate"),
            Column(page.metric_link("npv", "NPV"), "estimate"),
        ]
        rows = [
            [
                Cell(_rate(view, r), value=r["prevalence"]),
                *map(count_cell, [r["population"], *r["counts"]]),
                value_cell("precision", r["precision"]),
                value_cell("npv", r["npv"]),
            ]
            for r in declared
        ]
        caption = f"{title}, restated at each declared base rate and rounded to whole cases."
        tables.append(Table(page.unique_name("restated", model=model), caption, columns, rows))
    frames = [
        Frame(
            f"{_rate(view, stop)} of {stop['population']:,}",
            list(map(words.count, stop["counts"])),
            stat_texts({"precision": stop["precision"], "npv": stop["npv"]}),
            f"Of {_frequencies(stop, labels[0])}",
        )
        for stop in stops
    ]
    own = view["metrics"]["prevalence"]["value"]
    start = declared[0]["prevalence"] if declared else own
    slider = Slider(
        page.unique_name("base rate slider", model=model),
        f"{title}, at other base rates. In these rows it is {words.percent(own or 0, 2)}.",
        "Base rate",
        labels,
        [page.metric_link("precision"), page.metric_link("npv")],
        frames,
        next(index for index, stop in enumerate(stops) if stop["prevalence"] == start),
    )
    return [*blocks, *fold("Its matrix, and any other base rate", [*tables, slider])] if declared else [slider]
