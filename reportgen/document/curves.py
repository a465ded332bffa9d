"""Charts of binary scores: curves, distributions, calibration and net benefit."""

import math
from collections.abc import Iterable

from reportgen import words
from reportgen.document.blocks import Axis, Block, Chart, Gallery, Prose, Series
from reportgen.document.page import DatasetPage, fold, lesson_link
from reportgen.document.wording import shown_threshold
from reportgen.results import Bars, Value, View
from reportgen.tasks import METRICS

UNIT = (0.0, 1.0)
_FEW_POINTS = 20
_DIAGONAL = Series("", UNIT, UNIT, "guide")


def or_gap(number: float | None) -> float:
    return math.nan if number is None else number


def ends(values: list[Value]) -> tuple[list[float], list[float], list[float]]:
    """The estimates, and the low and the high ends of their intervals."""
    return (
        [or_gap(value["value"]) for value in values],
        [or_gap(value.get("low")) for value in values],
        [or_gap(value.get("high")) for value in values],
    )


def with_intervals(label: str, x: Iterable[float], values: list[Value], colour: int) -> Series:
    y, low, high = ends(values)
    return Series(label, list(x), y, "joined", colour, low, high)


def bars(data: Bars, labels: Iterable[str]) -> list[Series]:
    """Each series as shares of its own total, so that a rare class shows as well as a common one."""
    each = enumerate(zip(labels, data["series"].values(), strict=True))
    return [
        Series(label, data["edges"], [count / sum(counts) for count in counts], "steps", colour)
        for colour, (label, counts) in each
        if sum(counts)
    ]


def _metric(view: View, name: str) -> str:
    return words.estimate(METRICS[name], {"value": view["metrics"][name]["value"]})[0]


def ranking_charts(page: DatasetPage, views: dict[str, View], owner: str = "") -> list[Chart]:
    """The ROC and precision-recall curves of several models or labels, overlaid."""
    views = {name: view for name, view in views.items() if "curve" in view.get("scores", {})}
    if not views:
        return []
    roc, precision = [_DIAGONAL], []
    for colour, (name, view) in enumerate(views.items()):
        curve, at = view["scores"]["curve"], {key: [or_gap(v["value"])] for key, v in view["metrics"].items()}
        label = name if len(views) > 1 else ""
        roc += [Series(label, [0, *curve["fpr"]], [0, *curve["recall"]], "line", colour)]
        roc += [Series("", at["fpr"], at["recall"], "marker", colour)]
        # Steps, since a straight line between two points of this curve promises a precision that no threshold gives.
        corners = [x for pair in zip([0, *curve["recall"]], curve["recall"], strict=False) for x in pair]
        precision += [Series(label, corners, [y for y in curve["precision"] for _ in range(2)], "line", colour)]
        precision += [Series("", at["recall"], at["precision"], "marker", colour)]
    prevalences = {view["metrics"]["prevalence"]["value"] or 0 for view in views.values()}
    chance = [Series("", UNIT, [*prevalences] * 2, "guide")] if len(prevalences) == 1 else []

    def each(describe: str) -> str:
        return words.series(_metric(v, describe) + (f" for {n}" if len(views) > 1 else "") for n, v in views.items())

    points = [view["thresholds"][0] for view in views.values() if "thresholds" in view]
    at_thresholds = words.series(dict.fromkeys(words.as_given(shown_threshold(point)) for point in points))
    own = "the decisions that were given" if len(points) < len(views) else ""
    dots = " or ".join(filter(None, [f"threshold {at_thresholds}" if points else "", own]))
    is_coarse = any(len(view["scores"]["curve"]["recall"]) < _FEW_POINTS for view in views.values())
    coarse = " The line has few points, so the area under it may differ from that of all scores." if is_coarse else ""
    return [
        Chart(
            page.unique_name("roc", owner),
            f"The area under it is {each('roc_auc')}. Dots mark {dots}, and the diagonal is chance." + coarse,
            page.terms("Recall against the false positive rate, over all thresholds."),
            Axis("False positive rate", UNIT, percent=True),
            Axis(page.title_of("recall"), UNIT, percent=True),
            roc,
            title="ROC curve",
        ),
        Chart(
            page.unique_name("precision-recall", owner),
            f"The average precision is {each('average_precision')}."
            + (" The level line is the prevalence, which chance would give." if chance else "")
            + coarse,
            page.terms("Precision against recall, over all thresholds."),
            Axis(page.title_of("recall"), UNIT, percent=True),
            Axis(page.title_of("precision"), UNIT, percent=True),
            chance + precision,
            title=page.terms("Precision-recall curve"),
        ),
    ]


def _score_charts(page: DatasetPage, model: str, view: View) -> list[Chart]:
    scores, marks = view["scores"], list(map(shown_threshold, view.get("thresholds", [])[:1]))
    thresholds = [stop["threshold"] for stop in scores["stops"]]
    recall, precision = (
        ends([stop["metrics"][name] for stop in scores["stops"]])[0] for name in ("recall", "precision")
    )
    lines = [
        Series(page.title_of("recall"), thresholds, recall),
        Series(page.title_of("precision"), thresholds, precision, "dashed", 1),
    ]
    classes = bars(scores["distribution"], (f"Truly {label}" for label in view["matrix"]["labels"][:2]))
    top = max(max(series.y) for series in classes)
    suffix = page.caption_suffix(model)
    marked = "".join(f" The upright line is threshold {words.as_given(mark)}." for mark in marks)
    return [
        Chart(
            page.unique_name("by threshold", model=model),
            page.terms(t"Recall and precision{suffix} at each threshold.{marked}"),
            page.terms("Recall and precision against the threshold."),
            Axis("Threshold", UNIT if (thresholds[0], thresholds[-1]) == UNIT else None),
            Axis(page.terms("Recall or precision"), UNIT, percent=True),
            [*lines, *(Series("", [mark] * 2, UNIT, "guide") for mark in marks)],
            title="What each threshold gives",
        ),
        Chart(
            page.unique_name("scores by class", model=model),
            f"Where the two overlap{suffix}, no threshold parts them.{marked}",
            "A histogram of the scores of each true class.",
            Axis("Score"),
            Axis("Share of the class", (0, top * 1.05), percent=True),
            [*classes, *(Series("", [mark] * 2, [0, top * 1.05], "guide") for mark in marks)],
            title="Scores by true class",
        ),
    ]


def scores_section(page: DatasetPage) -> list[Block]:
    scored = {model: view for model, view in page.views.items() if "scores" in view}
    if not scored:
        return []
    curves = [Gallery(charts)] if (charts := ranking_charts(page, scored)) else []
    own = page.by_model({model: [Gallery(_score_charts(page, model, view))] for model, view in scored.items()})
    introduction = (
        lesson_link("These curves", "thresholds.md#curves"),
        " show how well the scores part the two classes, wherever the threshold is set.",
    )
    return page.section(
        "Scores",
        [Prose(introduction), *curves, *(fold("Each threshold, and the scores by class", own) if curves else own)],
    )
