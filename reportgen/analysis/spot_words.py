"""A spot as the `where` that selects it, and in words."""

from collections.abc import Sequence
from datetime import date

from reportgen import words
from reportgen.analysis.study import Study
from reportgen.results import MISSING_GROUP, Excess, SpotCondition
from reportgen.sources.names import GAPS
from reportgen.spots import NO_VALUE, Span, Spot
from reportgen.stats.arrays import count, required
from reportgen.stats.bins import exact
from reportgen.tasks import METRICS

_BOUNDS = {"numbers": {"above": "over", "max": "at most"}, "days": {"above": "after", "max": "no later than"}}


def condition(study: Study, span: Span) -> SpotCondition:
    levels = span.levels
    if span.first == NO_VALUE:
        gaps = list(study.names.groups[levels.column, GAPS].values()) or [MISSING_GROUP]
        return gaps if len(gaps) > 1 else gaps[0]
    if levels.kind == "groups":
        names = [study.names.groups[levels.column, None][key] for key in levels.groups]
        return names[span.first - 1] if span.first <= len(names) else {"not": [*names, MISSING_GROUP]}
    edges: list[float | str | None] = [
        None,
        *(date.fromordinal(int(edge)).isoformat() if levels.kind == "days" else count(edge) for edge in levels.edges),
        None,
    ]
    lower, upper = edges[span.first - 1], edges[span.last]
    if not levels.are_ranges and isinstance(upper, int):
        return exact(upper)
    ends = {"above": lower, "max": upper} if levels.are_ranges else {"min": upper, "max": upper}
    return {key: end for key, end in ends.items() if end is not None}


def description(study: Study, spot: Spot) -> str:
    return words.series(f"{span.levels.column} is {_in_words(span, condition(study, span))}" for span in spot.spans)


def _in_words(span: Span, where: SpotCondition) -> str:
    if span.first == NO_VALUE or isinstance(where, list):
        return "missing"
    if isinstance(where, str):
        return words.quoted(where) if span.levels.groups else where
    if "not" in where:
        return "one of its rare values"
    ends = {
        key: end if isinstance(end, str) else words.as_given(end)
        for key, end in where.items()
        if not isinstance(end, list)
    }
    if "min" in ends:
        return ends["min"]
    return " but ".join(f"{_BOUNDS[span.levels.kind][key]} {end}" for key, end in ends.items())


def message(study: Study, spot: Spot, size: float, excesses: Sequence[Excess]) -> str:
    rows = f"{words.counted(size, 'row')}, {words.percent(size / study.size())} of all"
    opening = f"Where {description(study, spot)} ({rows}),"
    if baseline := spot.search.baseline:
        changes = (
            f"{study.in_sentence(METRICS[each['metric']])} differs by "
            + words.estimate(METRICS[each["metric"]], each["there"], difference=True)[0]
            + (" and elsewhere by " + words.estimate(METRICS[each["metric"]], each["elsewhere"], difference=True)[0])
            for each in excesses
        )
        return f"{opening} it is worse than {words.quoted(baseline)}: {'; '.join(changes)}."
    told = [_errors_in_words(study, each) for each in excesses]
    shares = words.series(
        f"{words.percent(each['share_of_errors'], 0)} of all {noun}"
        for each, (_, noun) in zip(excesses, told, strict=True)
    )
    return f"{opening} {', and '.join(clause for clause, _ in told)}. These rows hold {shares}."


def _errors_in_words(study: Study, excess: Excess) -> tuple[str, str]:
    """How the errors there compare with those elsewhere, and what such errors are called."""
    metric = METRICS[excess["metric"]]
    values = (required(excess[side]["value"]) for side in ("there", "elsewhere"))
    there, elsewhere = (
        words.value_of(metric, 1 - value if metric.direction == "higher" else value) for value in values
    )
    match metric.name:
        case "recall":
            clause, noun = f"{there} of the {study.quoted(study.labels[0])} rows are missed", "misses"
        case "fpr":
            verb = "are not cleared" if study.plan.abstains else "are wrongly flagged"
            clause, noun = f"{there} of the {study.quoted(study.labels[1])} rows {verb}", "false alarms"
        case "accuracy":
            clause, noun = f"{there} {'are not right' if study.plan.abstains else 'are wrong'}", "errors"
        case "exact_match":
            clause, noun = f"{there} have a wrong label", "such rows"
        case _:
            clause, noun = f"the {words.in_sentence(metric.title)} is {there}", "absolute error"
    return f"{clause}, against {elsewhere} elsewhere", noun
