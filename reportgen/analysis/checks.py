"""Whether each model meets the limits in the config."""

from collections.abc import Collection
from typing import cast

from reportgen import words
from reportgen.analysis import drift
from reportgen.analysis.comparisons import REFERENCE_GROUP, difference
from reportgen.analysis.study import EVERYONE, Group, Study, small_groups
from reportgen.config.check import Check
from reportgen.config.check_rules import checked_models
from reportgen.config.groups import slice_name
from reportgen.errors import ConfigError, suggestion
from reportgen.results import CheckResult, Limits, Value
from reportgen.stats import catalog, combining
from reportgen.stats.arrays import required
from reportgen.stats.catalog.drift import PSI
from reportgen.stats.metric import Metric

_ROUNDING = 1e-12  # so that 0.1 + 0.7, say, still meets a limit of 0.8


def checks(study: Study) -> list[CheckResult]:
    dataset = study.dataset
    return [_run(study, check, model) for check in dataset.checks for model in checked_models(dataset, check)]


def _run(study: Study, check: Check, model: str) -> CheckResult:
    dataset = study.dataset
    if check.label and check.label not in study.answers:
        hint = suggestion(check.label, study.answers)
        raise ConfigError(f"A check of {dataset.name} names the label {check.label!r}. {hint}")
    label = study.labels.index(check.label) if check.label else None
    metric = required(catalog.find(check.metric, dataset.task_record.metrics_for(one_label=label is not None)))
    groups = study.groups[slice_name(check.slice)] if check.slice else {"": EVERYONE}
    values = {name: _value(study, check, metric, model, group, label) for name, group in groups.items()}
    small = {name for name, group in groups.items() if study.is_too_small_to_show(group)}
    withheld = {name for name, group in groups.items() if group in study.withheld}
    if check.is_on_ratios:
        reference = study.reference_groups[slice_name(check.slice)]
        theirs, withheld = values.pop(reference), set(groups) if reference in withheld else withheld
        values = {name: combining.quotient(value, theirs, REFERENCE_GROUP) for name, value in values.items()}
        values = values or {reference: {"value": None, "reason": "there is no other group"}}
    limits, rule = (
        check.model_dump(include=set(Limits.__annotations__), exclude_defaults=True),
        _rule(study, check, metric),
    )
    scale, check = words.RATIO if check.is_on_ratios else metric, _as_plain_limits(check, metric)
    opening = ""
    if study.lost_share > dataset.max_excluded:
        lost, allowed = words.percent(study.lost_share), words.percent_as_given(dataset.max_excluded)
        opening = f"{lost} of the rows were excluded, and max_excluded allows {allowed}. On the rest: "

    def message(small: Collection[str] = (), withheld: Collection[str] = ()) -> str:
        if not check.slice:
            return f"{opening}{'It' if check.max_drop is None else 'The change'} is {_shown(check, scale, values[''])}."
        return opening + _of_groups(check, scale, values, small, withheld, study.min_rows)

    result: CheckResult = {
        "metric": metric.name,
        "model": model,
        "passed": all(_passes(check, value) for value in values.values()) and not opening,
        "rule": ("" if len(study.plan.models) == 1 else f"{model}: ") + rule,
        "message": message(),
        "limits": cast(Limits, limits | ({"slice": slice_name(check.slice)} if check.slice else {})),
    }
    thresholds = study.plan.thresholds.get(model, ())
    if thresholds and catalog.depends_on_threshold(metric) and (label is not None or len(thresholds) == 1):
        result["threshold"] = thresholds[label or 0][0].times(study.plan.models[model].score_sign).shown
        result["rule"] += f", at threshold {words.as_given(result['threshold'])}"
    public = message(small, withheld)
    if public != result["message"]:
        result["public_message"] = public
    return result


def _as_plain_limits(check: Check, metric: Metric) -> Check:
    """The check with its limits as the `min` and `max` of a ratio or a change."""
    if check.is_on_ratios:
        return check.model_copy(update={"min": check.min_ratio, "max": check.max_ratio})
    if check.max_drop is None:
        return check
    return check.model_copy(
        update={"min": -check.max_drop} if metric.direction == "higher" else {"max": check.max_drop}
    )


def _value(study: Study, check: Check, metric: Metric, model: str, group: Group, label: int | None) -> Value:
    if metric is PSI:
        return drift.stability(study, model)
    if any(metric not in study.metrics(name, label) for name in (model, check.versus or model)):
        return {"value": None, "reason": "the scores are not probabilities"}
    if check.versus:
        return difference(study, metric, study.pair(check.versus, model, group, label))[0]
    value = metric.measure(study.sample(model, group, label))
    return value if check.max_drop is None else drift.change(study, model, metric, value)


def _judged(check: Check, value: Value) -> tuple[float | None, float | None]:
    """The numbers that must meet `min` and `max`."""
    return (value.get("low"), value.get("high")) if check.confident else (value["value"], value["value"])


def _passes(check: Check, value: Value) -> bool:
    low, high = _judged(check, value)
    if low is None or high is None:
        return False
    above = check.min is None or low >= check.min - _ROUNDING * abs(check.min)
    return above and (check.max is None or high <= check.max + _ROUNDING * abs(check.max))


def _shown(check: Check, metric: words.MetricScale, value: Value) -> str:
    if value["value"] is None:
        return f"{'no value' if check.slice else words.UNDEFINED}, as {value['reason']}"
    text = words.estimate_in_words(metric, value, difference=bool(check.versus) or check.max_drop is not None)
    if check.confident and value.get("low") is None:
        return f"{text} with no interval, as {value['reason']}"
    for judged, limit in zip(_judged(check, value), (check.min, check.max), strict=True):
        # A number that fails must not be rounded to look like its limit.
        if judged is not None and limit is not None and not _passes(check, value):
            finer = next(
                (n for n in range(9) if words.value_of(metric, judged, n) != words.value_of(metric, limit, n)), 0
            )
            text += f", or {words.value_of(metric, judged, finer)} before rounding" if finer else ""
    return text


def _of_groups(
    check: Check,
    metric: words.MetricScale,
    values: dict[str, Value],
    small: Collection[str],
    withheld: Collection[str],
    min_rows: int,
) -> str:
    """Groups that are `withheld` are told of with no number, and `small` ones with no name either."""

    def told_of(name: str, verb: str) -> str:
        return words.quoted(name) + ("" if name in withheld else f" {verb} {_shown(check, metric, values[name])}")

    if failed := [name for name, value in values.items() if not _passes(check, value)]:
        found = words.series([told_of(name, "has") for name in failed if name not in small], 4)
        if unnamed := sum(name in small for name in failed):
            rest = small_groups(min_rows, unnamed)
            found = f"{found}, and it fails in {rest}" if found else rest
        return f"It fails in {len(failed):,} of {words.counted(len(values), 'group')}: {found}."
    side = 0 if check.min is not None else 1
    nearest = (min, max)[side](values, key=lambda name: required(_judged(check, values[name])[side]))
    told = small_groups(min_rows) if nearest in small else told_of(nearest, "with")
    return f"Every group passes. The nearest is {told}."


def _rule(study: Study, check: Check, metric: Metric) -> str:
    def limit(number: float) -> str:
        text = words.percent_as_given(number) if metric.share else words.as_given(number)
        return text.replace("%", " points") if check.versus or check.max_drop is not None else text

    bounds = [f"{word} {limit(n)}" for word, n in (("at least", check.min), ("at most", check.max)) if n is not None]
    if check.max_drop is not None:
        bounds = [
            f"at most {limit(check.max_drop)} worse than in {words.quoted(required(study.plan.reference)['title'])}"
        ]
    if check.is_on_ratios:
        ends = (("at least", check.min_ratio), ("at most", check.max_ratio))
        times = " and ".join(f"{word} {words.as_given(n)}" for word, n in ends if n is not None)
        reference = study.reference_groups[slice_name(check.slice)]
        is_small = study.is_too_small_to_show(study.groups[slice_name(check.slice)][reference])
        bounds = [f"{times} times that of {REFERENCE_GROUP if is_small else words.quoted(reference)}"]
    parts = [
        study.terms(metric.title),
        f"of {study.quoted(check.label)}" if check.label else "",
        f"minus that of {words.quoted(check.versus)}" if check.versus else "",
        " and ".join(bounds),
        f"in each group of {slice_name(check.slice)}" if check.slice else "",
        "over its whole interval" if check.confident else "",
    ]
    return " ".join(filter(None, parts))
