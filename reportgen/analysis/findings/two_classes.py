"""Rules about a positive class against the rest: a binary task, or each label of a multilabel task."""

import math
from dataclasses import replace
from functools import partial

from reportgen import words
from reportgen.analysis.averages import rate_of
from reportgen.analysis.findings import classes
from reportgen.analysis.findings.calibration import miscalibrated
from reportgen.analysis.findings.subject import (
    SMALL_DENOMINATOR,
    STRONG_EVIDENCE,
    Findings,
    Rule,
    Subject,
    by_name,
    is_far_from_one,
    no_row_is_wrong,
    warning,
)
from reportgen.analysis.study import one_label
from reportgen.results import Value
from reportgen.stats import significance
from reportgen.stats.arrays import required
from reportgen.stats.catalog import binary, scores

_INVERTED_AUC = 0.45


def accuracy_paradox(subject: Subject) -> Findings:
    return classes.accuracy_paradox(subject, "recall and precision")


def small_sample(subject: Subject) -> Findings:
    return classes.small_sample(subject, (binary.RECALL, binary.PRECISION, binary.SPECIFICITY))


def no_better_than_chance(subject: Subject) -> Findings:
    balanced = subject.view["metrics"]["balanced_accuracy"]
    centre, low, high = (
        None if n is None else 2 * n - 1 for n in (balanced["value"], balanced.get("low"), balanced.get("high"))
    )
    # With a rare class, scores that rank well often stay below the default threshold.
    auc: Value = subject.view["metrics"].get("roc_auc", {"value": None})
    advice = (
        f", yet the scores rank rows with a ROC AUC of {words.estimate(scores.ROC_AUC, auc)[0]}: try another threshold"
    )
    ranks = (auc.get("low") or 0) > 0.5 + classes.CHANCE_CEILING / 2
    title = subject.study.terms("Recall + specificity − 1")
    return classes.like_guessing(subject, title, {"value": centre, "low": low, "high": high}, advice if ranks else "")


def inverted_scores(subject: Subject) -> Findings:
    auc = subject.view["metrics"].get("roc_auc", {"value": None})["value"]
    if auc is None or auc > _INVERTED_AUC:
        return
    m, n = (float(rate_of(metric, subject.sample).n) for metric in (binary.RECALL, binary.SPECIFICITY))
    if significance.normal(0.5 - auc, math.sqrt((m + n + 1) / (12 * m * n))) / 2 < STRONG_EVIDENCE:
        positive, negative = subject.name(0), subject.name(1)
        side, key = ("higher", "Remove") if "higher_is" in subject.view else ("lower", "If low scores mean it, add")
        yield warning(
            "inverted_scores",
            f"ROC AUC is {words.value_of(scores.ROC_AUC, auc)}, well below the 0.5 of a coin toss: {positive} rows "
            f"tend to score {side} than {negative} rows. The scores are shown as given, so check that they are for "
            f"{positive}. {key} “higher_is: negative”.",
        )


def weak_class(subject: Subject) -> Findings:
    """A low recall of the positive class, unless another warning already points to it."""
    weak, _ = classes.weakest(binary.RECALL, subject.sample.map(lambda evidence: evidence.table.outcomes))
    if 0 in weak and not any([*accuracy_paradox(subject), *classes.class_never_predicted(subject)]):
        recall = words.estimate_in_words(binary.RECALL, subject.view["metrics"]["recall"])
        yield warning(
            "weak_class",
            f"{subject.study.terms('Recall')} of {subject.name(0)} is {recall}{subject.at_threshold}: "
            f"most such rows are taken for {subject.name(1)}.",
        )


def threshold_tuned(subject: Subject) -> Findings:
    tuned = [f"{words.as_given(p['rounded'])} ({p['rule']})" for p in subject.view.get("thresholds", []) if "rule" in p]
    if tuned:
        which = f"thresholds {words.series(tuned)} were" if tuned[1:] else f"threshold {tuned[0]} was"
        yield warning(
            "threshold_tuned",
            f"The {which} chosen on the very rows that judge the result. Expect worse numbers on new data, "
            "and confirm them there with the threshold fixed.",
        )


def base_rate_shift(subject: Subject) -> Findings:
    share, n, _ = map(float, rate_of(binary.PREVALENCE, subject.sample))
    outcomes = subject.sample.whole.outcomes
    shifted = [
        restated
        for restated in subject.view.get("restated", [])
        if is_far_from_one(outcomes.positives / outcomes.negatives * (1 / restated["prevalence"] - 1))
        and significance.binomial(share * n, n, restated["prevalence"]) < STRONG_EVIDENCE
    ]
    if not shifted:
        return
    rates = [words.percent_as_given(restated["prevalence"]) for restated in shifted]
    message = f"{words.percent(share)} of these rows are {subject.name(0)}, "
    message += f"but the declared base rate is {' or '.join(rates)}."
    if (precision := subject.view["metrics"]["precision"]["value"]) is not None:
        there = (
            f"{words.percent(required(r['precision']['value']))} at {n}" for r, n in zip(shifted, rates, strict=True)
        )
        here = f"{words.percent(precision)} here{subject.at_threshold}"
        message += subject.study.terms(t" Precision is {here}, and would be {words.series(there)}.")
    yield warning("base_rate_shift", message)


def _for_each_label(rule: Rule, subject: Subject, in_full: int = 1) -> Findings:
    """One finding for all the labels that raise it: the first few in full, and the others by name."""
    raised = [
        (subject.study.quoted(label), finding)
        for index, (label, view) in enumerate(subject.view["labels"].items())
        for finding in rule(
            replace(subject, sample=one_label(subject.sample, index), view=view, label=label, answers=("yes", "no"))
        )
    ]
    told = [f"Label {label}: {finding['message']}" for label, finding in raised[:in_full]]
    if others := words.series(label for label, _ in raised[in_full:]):
        told.append(f"The same kind of finding, whose details may differ, holds for {others}.")
    if raised:
        yield raised[0][1] | {"message": " ".join(told)}


def _label_is_too_good(subject: Subject) -> Findings:
    """A label that is very rare, or all but always there, is easy to get right."""
    rows = min(float(rate_of(metric, subject.sample).n) for metric in (binary.RECALL, binary.SPECIFICITY))
    return classes.too_good(subject) if rows >= SMALL_DENOMINATOR else iter(())


def _labels_are_too_good(subject: Subject) -> Findings:
    is_perfect = subject.view["metrics"]["exact_match"]["value"] == 1
    return no_row_is_wrong(subject) if is_perfect else _for_each_label(_label_is_too_good, subject)


def _weak_label(subject: Subject) -> Findings:
    weak, average = classes.weakest(binary.F1_SCORE, subject.sample.map(lambda evidence: evidence.outcomes))
    if weak:
        worst, *others = (subject.study.labels[index] for index in weak)
        f1, recall, precision = (
            subject.view["labels"][worst]["metrics"][name] for name in ("f1", "recall", "precision")
        )
        right = (
            "" if precision["value"] is None else f", and {words.percent(precision['value'])} of those it flags have it"
        )
        yield warning(
            "weak_class",
            f"F1 of {subject.study.quoted(worst)} is {words.estimate_in_words(binary.F1_SCORE, f1)}, against "
            f"{words.value_of(binary.F1_SCORE, average)} for the average label. The model finds "
            f"{words.percent(required(recall['value']))} of the rows with that label{right}."
            + (f" Also weak: {words.series(map(subject.study.quoted, others))}." if others else ""),
        )


RULES: dict[str, Rule] = by_name(
    accuracy_paradox,
    no_better_than_chance,
    inverted_scores,
    base_rate_shift,
    miscalibrated,
    threshold_tuned,
    classes.too_good,
    classes.class_never_predicted,
    small_sample,
    weak_class,
)
LABEL_RULES: dict[str, Rule] = {code: partial(_for_each_label, rule) for code, rule in RULES.items()} | {
    "too_good": _labels_are_too_good,
    "miscalibrated": partial(_for_each_label, miscalibrated, in_full=3),  # which has many ways to be wrong
    "weak_class": _weak_label,
}
