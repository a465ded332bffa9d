"""Rules about a classifier with any number of classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen import words
from reportgen.analysis.averages import rate_of
from reportgen.analysis.findings.subject import (
    SMALL_DENOMINATOR,
    Findings,
    Subject,
    by_name,
    no_row_is_wrong,
    note,
    warning,
)
from reportgen.results import Value
from reportgen.stats.arrays import required
from reportgen.stats.catalog import binary, classes
from reportgen.stats.metric import Metric
from reportgen.stats.sample import Sample, kish_size
from reportgen.stats.significance import FALSE_ALARMS
from reportgen.stats.table import Outcomes

_ROWS_A_CLASS = 10
CHANCE_CEILING = 0.1
_WEAK, _WELL_BELOW = 0.5, 0.1


def accuracy_paradox(subject: Subject, instead: str = "each class's recall and precision") -> Findings:
    accuracy = rate_of(classes.ACCURACY, subject.sample)
    totals = np.array(subject.view["matrix"]["truth_totals"], dtype=float)
    occurring, largest = np.count_nonzero(totals), totals.max() / totals.sum()
    if occurring > 1 and accuracy.n >= _ROWS_A_CLASS * occurring and accuracy.share <= largest + 1e-12:
        yield warning(
            "accuracy_paradox",
            f"Accuracy is {words.percent(float(accuracy.share))}{subject.at_threshold}, and always answering "
            f"{subject.name(int(totals.argmax()))} would get {words.percent(largest)}. "
            f"Accuracy misleads here, so judge the model by {subject.study.terms(instead)}.",
        )


def no_better_than_chance(subject: Subject) -> Findings:
    return like_guessing(subject, "Kappa", subject.view["metrics"]["kappa"])


def like_guessing(subject: Subject, title: str, skill: Value, advice: str = "") -> Findings:
    """`skill` is a measure on which guessing gets 0."""
    low, high = skill.get("low"), skill.get("high")
    if low is None or high is None or np.count_nonzero(subject.view["matrix"]["truth_totals"]) < 2:
        return
    if low <= 0 and high < CHANCE_CEILING:
        yield warning(
            "no_better_than_chance",
            f"{title} is {words.estimate_in_words(classes.KAPPA, skill)}{subject.at_threshold}, where guessing gets 0 "
            f"and a perfect model gets 1. These predictions {'are worse than' if high < 0 else 'cannot be told from'} "
            f"guesses made without looking at the rows{advice}.",
        )


def too_good(subject: Subject) -> Findings:
    if subject.view["metrics"]["accuracy"]["value"] != 1:
        return iter(())
    first, *others = np.flatnonzero(subject.view["matrix"]["truth_totals"]).tolist()
    lone = f"But every one is truly {subject.name(first)}, so they cannot show that the model finds anything else."
    return no_row_is_wrong(subject, "" if others else lone)


def class_never_predicted(subject: Subject) -> Findings:
    matrix = subject.view["matrix"]
    # Rows count here though they share a cluster: that the model misses them is a fact, and no estimate.
    truth = subject.sample.unclustered().map(lambda evidence: evidence.cells.totals(0, len(matrix["labels"])))
    missed = np.flatnonzero((kish_size(truth) > _ROWS_A_CLASS - 1e-9) & (np.array(matrix["predicted_totals"]) == 0))
    if len(missed):
        names = words.series(map(subject.name, missed.tolist()))
        such = f"all {words.count(truth.whole[missed].sum())} such rows" if truth.is_simple else "every such row"
        yield warning(
            "class_never_predicted", f"The model never predicts {names}{subject.at_threshold}, so it gets {such} wrong."
        )


def small_sample(subject: Subject, headlines: Sequence[Metric] = (classes.ACCURACY,)) -> Findings:
    rates = {metric: rate_of(metric, subject.sample) for metric in headlines}
    small = {metric: float(found.n) for metric, found in rates.items() if found.weight and found.n < SMALL_DENOMINATOR}
    if small:
        worth = "" if subject.sample.is_simple else "the equivalent of "
        sentence = words.series(
            f"{subject.study.in_sentence(m)} rests on {worth}{words.counted(int(n), 'row')}" for m, n in small.items()
        )
        yield note(
            "small_sample",
            f"{sentence[0].upper()}{sentence[1:]}{subject.at_threshold}. One row more or less moves such a number by "
            "several points, so go by its interval.",
        )


def weakest(metric: Metric, outcomes: Sample[Outcomes]) -> tuple[list[int], float]:
    """The classes that are surely below one half and well below the average, the worst first, and that average."""
    occurring = int(np.count_nonzero(outcomes.whole.positives))
    values = metric.measure_each(replace(outcomes, level=1 - FALSE_ALARMS / max(occurring, 1)))
    defined = {index: value for index, value in enumerate(values) if outcomes.whole.positives[index]}
    average = sum(required(value["value"]) for value in defined.values()) / max(occurring, 1)
    highs = {index: high for index, value in defined.items() if (high := value.get("high")) is not None}
    return sorted((i for i in highs if highs[i] < min(_WEAK, average - _WELL_BELOW)), key=highs.__getitem__), average


def weak_class(subject: Subject) -> Findings:
    labels, cells = subject.study.labels, subject.sample.whole.cells
    weak, average = weakest(binary.RECALL, subject.sample.map(lambda e: e.class_outcomes(np.arange(len(labels)))))
    if not weak:
        return
    worst, *others = weak
    row = cells.at(np.full(len(labels), worst), np.arange(len(labels)))
    shares = np.where(np.arange(len(labels)) == worst, 0, row / row.sum()).round(12)
    taken_for = [
        f"{subject.name(i)} ({words.percent(shares[i])})" for i in np.argsort(-shares, kind="stable")[:2] if shares[i]
    ]
    recall = words.estimate_in_words(binary.RECALL, subject.view["classes"][labels[worst]]["recall"])
    yield warning(
        "weak_class",
        f"{subject.study.terms('Recall')} of {subject.name(worst)} is {recall}, against {words.percent(average)} "
        f"for the average class. Its rows are most often taken for {words.series(taken_for)}."
        + (f" Also weak: {words.series(map(subject.name, others))}." if others else ""),
    )


RULES = by_name(accuracy_paradox, no_better_than_chance, too_good, class_never_predicted, small_sample, weak_class)
