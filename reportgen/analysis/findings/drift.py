"""Rules about a dataset beside its reference."""

lazy from scipy.special import chdtrc

from reportgen import words
from reportgen.analysis import drift
from reportgen.analysis.findings.subject import STRONG_EVIDENCE, Findings, Subject, leaves_out, warning
from reportgen.results import Value
from reportgen.stats import significance
from reportgen.stats.arrays import required
from reportgen.stats.catalog.binary import PREVALENCE
from reportgen.stats.catalog.drift import PSI
from reportgen.stats.intervals import z_value
from reportgen.stats.metric import Metric
from reportgen.stats.significance import FALSE_ALARMS

_POINTS_THAT_MATTER, _SHARE_THAT_MATTERS = 0.02, 0.1  # of a metric that ends at 1, and of a loss
_SHIFT = 0.25


def worse_than_reference(subject: Subject) -> Findings:
    study, reference = subject.study, required(subject.study.plan.reference)
    metrics = [metric for metric in study.metrics(subject.model) if metric.name in study.headlines]
    changes = {m: drift.change(study, subject.model, m, subject.view["metrics"][m.name]) for m in metrics}
    changes = {m: each for m, each in changes.items() if m.direction != "neither" and each.get("low") is not None}
    p_values = significance.holm([_p_value(each, study.confidence) for each in changes.values()])
    told = []
    for (metric, change), p_value in zip(changes.items(), p_values, strict=True):
        there = required(reference["models"][subject.model]["metrics"][metric.name]["value"])
        if p_value < min(FALSE_ALARMS, 1 - study.confidence) and _loss(metric, change) >= _least(metric, there):
            values = (words.value_of(metric, value) for value in (there, there + required(change["value"])))
            by = words.estimate_in_words(metric, change, difference=True)
            told.append("{} went from {} to {}, by {}".format(study.in_sentence(metric), *values, by))
    if told:
        yield warning(
            "worse_than_reference",
            f"Against {words.quoted(reference['title'])}, {'; '.join(told)}. Chance is unlikely to explain that."
            + _moved_base_rate(subject),
        )


def _moved_base_rate(subject: Subject) -> str:
    if (here := subject.view["metrics"].get(PREVALENCE.name)) is None:
        return ""
    change = drift.change(subject.study, subject.model, PREVALENCE, here)
    if not leaves_out(change, 0):
        return ""
    now = required(here["value"])
    rates = words.percent(now - required(change["value"])), words.percent(now)
    told = " The base rate also went from {} to {}, which by itself moves precision and accuracy."
    return subject.study.terms(told).format(*rates)


def _p_value(change: Value, level: float) -> float:
    """From the side of the interval that faces 0."""
    value = required(change["value"])
    margin = abs(required(change["low"] if value > 0 else change["high"]) - value)
    return significance.normal(value, margin / z_value(level))


def _loss(metric: Metric, change: Value) -> float:
    return required(change["value"]) * (-1 if metric.direction == "higher" else 1) * (1 + 1e-12)


def _least(metric: Metric, there: float) -> float:
    ends_at_one = metric.range[1] == 1 and metric.direction == "higher"
    return _POINTS_THAT_MATTER if ends_at_one else _SHARE_THAT_MATTERS * abs(there)


def shifted(subject: Subject) -> Findings:
    study, reference = subject.study, required(subject.study.plan.reference)
    index = subject.view["metrics"].get(PSI.name, {"value": None})["value"]
    if index is None or isinstance(found := drift.spreads(study, subject.model), str):
        return

    # With no shift, the index over `scale` is about chi-squared.
    scale = 1 / study.independent_rows + 1 / reference["independent_rows"]
    freedom = max(sum(a + b > 0 for a, b in zip(*(spread["shares"] for spread in found), strict=True)) - 1, 1)
    if index >= max(_SHIFT, 3 * freedom * scale) and chdtrc(freedom, index / scale) < STRONG_EVIDENCE:
        yield warning(
            "shifted",
            f"The {'scores' if 'edges' in found[0] else 'predictions'} spread otherwise than in "
            f"{words.quoted(reference['title'])}: the population stability index is {words.value_of(PSI, index)}, "
            f"where {_SHIFT} or more is a shift. The rows or the model have changed.",
        )


RULES = (worse_than_reference, shifted)
