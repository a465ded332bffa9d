"""Models beside the baseline on the same rows, and groups beside each other."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analysis.study import Group, Study
from reportgen.results import ByGroup, Comparison, Gap, Value, View
from reportgen.stats import combining
from reportgen.stats.arrays import required
from reportgen.stats.catalog.binary import PREVALENCE
from reportgen.stats.estimators import Pair
from reportgen.stats.metric import Metric
from reportgen.stats.sample import without_interval
from reportgen.tasks import METRICS

REFERENCE_GROUP = "the reference group"


def comparisons(study: Study) -> list[Comparison]:
    baseline, *others = study.plan.models
    labels = range(len(study.labels)) if study.dataset.task_record.has_label_columns else ()
    found = []
    for model in others:
        for label in (None, *labels):
            pair, shared = study.pair(baseline, model, label=label), set(study.metrics(baseline, label)) - {PREVALENCE}
            for metric in filter(shared.__contains__, study.metrics(model, label)):
                found.append(_comparison(baseline, model, metric, *difference(study, metric, pair)))
                if ratio := metric.ratio(pair):
                    found[-1]["ratio"] = ratio
                if label is not None:
                    found[-1]["label"] = study.labels[label]
    return found


def difference(study: Study, metric: Metric, pair: Pair) -> tuple[Value, float | None]:
    """With its p-value. Bins that were chosen from the data must not decide between models."""
    value, p_value = metric.compare(pair)
    if metric.depends_on_bins and study.plan.bins_are_chosen and value["value"] is not None:
        return without_interval(value["value"], "other bins could reverse it, so set `bins` to have it tested"), None
    return value, p_value


def _comparison(baseline: str, model: str, metric: Metric, value: Value, p_value: float | None) -> Comparison:
    comparison: Comparison = {
        "baseline": baseline,
        "model": model,
        "metric": metric.name,
        "difference": value["value"],
        "low": value.get("low"),
        "high": value.get("high"),
        "p_value": p_value,
    }
    if "method" in value:
        comparison["method"] = value["method"]
    else:
        comparison["reason"] = value["reason"]
    return comparison


def against_baseline(study: Study, model: str, group: Group) -> dict[str, Value]:
    """The model minus the baseline on the rows of a group, in the metrics that count its errors."""
    task, pair = study.dataset.task_record, study.pair(study.baseline, model, group)
    return {name: task.metric(name).compare(pair)[0] for name in task.disparity_metrics}


def against_group(view: View, reference: View) -> tuple[dict[str, Value], dict[str, Value]]:
    """The ratio of each metric to that of the reference group, and its difference from it."""
    own, theirs = view["metrics"], reference["metrics"]
    ratios = {m: combining.quotient(own[m], theirs[m], REFERENCE_GROUP) for m in own if METRICS[m].range[0] >= 0}
    return ratios, {m: combining.difference(own[m], theirs[m], REFERENCE_GROUP) for m in own}


def against_reference_group(study: Study, slices: dict[str, dict[str, View]]) -> tuple[ByGroup, ByGroup]:
    ratios: ByGroup = {name: {} for name in study.reference_groups}
    differences: ByGroup = {name: {} for name in study.reference_groups}
    for name, reference in study.reference_groups.items():
        for group, view in slices[name].items():
            if group != reference:
                ratios[name][group], differences[name][group] = against_group(view, slices[name][reference])
    return ratios, differences


def gaps(study: Study, model: str, groups: dict[str, Group]) -> list[Gap]:
    """Bonferroni's level holds for all pairs of groups, and so for the one that is picked."""
    task = study.dataset.task_record
    samples = {name: study.sample(model, group) for name, group in groups.items()}
    found = []
    for metric in map(task.metric, task.gap_metrics):
        defined = {name: sample for name, sample in samples.items() if not metric.why_undefined(sample.whole)}
        shown = {name: sample for name, sample in defined.items() if not study.is_too_small_to_show(groups[name])}
        if len(shown) > 1:  # a gap that pages must withhold would hide one that they can show
            defined = shown
        level = 1 - (1 - study.confidence) / max(math.comb(len(defined), 2), 1)
        values = {name: metric.measure(replace(sample, level=level)) for name, sample in defined.items()}
        if len(values := {name: value for name, value in values.items() if value["value"] is not None}) > 1:
            found.append(_surest_gap(metric, values))
    return found


def _surest_gap(metric: Metric, values: dict[str, Value]) -> Gap:
    """The gap that is largest beside its own margin of error."""
    names = [name for name, value in values.items() if value.get("low") is not None]
    if len(names) < 2:
        lowest, *_, highest = sorted(values, key=lambda name: required(values[name]["value"]))
        gap = required(values[highest]["value"]) - required(values[lowest]["value"])
        reason = values[lowest].get("reason") or values[highest].get("reason")
        difference = without_interval(gap, f"in one of the two groups, {reason}")
        return {"metric": metric.name, "highest": highest, "lowest": lowest, "difference": difference}
    centres, lows, highs = np.array(
        [[values[name][part] for name in names] for part in ("value", "low", "high")], float
    )
    differences, down, up = centres[:, None] - centres, centres - lows, highs - centres
    margins = np.hypot(down[:, None], up)  # as in Newcombe's method
    evidence = np.nan_to_num(differences / margins)
    np.fill_diagonal(evidence, -np.inf)
    high, low = divmod(int(evidence.round(8).argmax()), len(names))
    gap = float(differences[high, low])
    ends = gap - float(margins[high, low]), gap + math.hypot(up[high], down[low])
    value: Value = {"value": gap, "low": ends[0], "high": ends[1], "method": "extremes"}
    return {"metric": metric.name, "highest": names[high], "lowest": names[low], "difference": value}
