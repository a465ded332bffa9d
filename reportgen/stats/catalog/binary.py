"""Metrics of a positive class against the rest."""

import math
from collections.abc import Callable
from dataclasses import replace

from reportgen.stats.arrays import Floats, ratio
from reportgen.stats.catalog import classes
from reportgen.stats.evidence import BinaryEvidence
from reportgen.stats.matrix_estimators import F1, OfOutcomes, OfTable
from reportgen.stats.metric import Metric, Need
from reportgen.stats.table import Outcomes, Split


def _need(count: Callable[[Outcomes], Floats], otherwise: str, *, of_cleared: bool = False) -> Need[BinaryEvidence]:
    return Need(lambda evidence: count(evidence.table.negative if of_cleared else evidence.outcomes) > 0, otherwise)


HAS_POSITIVES = _need(lambda c: c.positives, "no row is truly positive")
HAS_NEGATIVES = _need(lambda c: c.negatives, "no row is truly negative")
_HAS_FLAGGED = _need(lambda c: c.flagged, "no row was predicted positive")
_HAS_CLEARED = _need(lambda c: c.cleared, "no row was predicted negative", of_cleared=True)


PRECISION = Metric(
    "precision",
    "Precision",
    "Of the rows predicted positive, the share that truly are.",
    r"\frac{\mathrm{TP}}{\mathrm{TP} + \mathrm{FP}}",
    OfOutcomes(lambda c: c.precision, same_rows=False),
    needs=(_HAS_FLAGGED,),
    aliases=("ppv", "positive_predictive_value"),
    other_titles=("positive predictive value", "PPV"),
    share=True,
)
RECALL = Metric(
    "recall",
    "Recall",
    "Of the truly positive rows, the share that the model found.",
    r"\frac{\mathrm{TP}}{\mathrm{TP} + \mathrm{FN}}",
    OfOutcomes(lambda c: c.recall),
    needs=(HAS_POSITIVES,),
    aliases=("sensitivity", "tpr", "true_positive_rate"),
    other_titles=("sensitivity", "true positive rate"),
    share=True,
)
SPECIFICITY = Metric(
    "specificity",
    "Specificity",
    "Of the truly negative rows, the share that the model cleared.",
    r"\frac{\mathrm{TN}}{\mathrm{TN} + \mathrm{FP}}",
    OfOutcomes(lambda c: c.specificity, of_cleared=True),
    needs=(HAS_NEGATIVES,),
    aliases=("tnr", "true_negative_rate"),
    other_titles=("true negative rate",),
    share=True,
)
NPV = Metric(
    "npv",
    "Negative predictive value",
    "Of the rows predicted negative, the share that truly are.",
    r"\frac{\mathrm{TN}}{\mathrm{TN} + \mathrm{FN}}",
    OfOutcomes(lambda c: c.npv, same_rows=False, of_cleared=True),
    needs=(_HAS_CLEARED,),
    aliases=("negative_predictive_value",),
    other_titles=("NPV",),
    share=True,
)
FPR = Metric(
    "fpr",
    "False positive rate",
    "Of the truly negative rows, the share that the model wrongly flagged.",
    r"\frac{\mathrm{FP}}{\mathrm{FP} + \mathrm{TN}}",
    OfOutcomes(lambda c: c.specificity.opposite, of_cleared=True),
    direction="lower",
    needs=(HAS_NEGATIVES,),
    aliases=("false_positive_rate", "fall_out"),
    share=True,
)
F1_SCORE = Metric(
    "f1",
    "F1",
    "The harmonic mean of precision and recall. It ignores true negatives.",
    r"\frac{2 \mathrm{TP}}{2 \mathrm{TP} + \mathrm{FP} + \mathrm{FN}}",
    F1(lambda c: c.jaccard, same_rows=False),
    needs=(_need(lambda c: c.positives + c.fp, "no row is positive in truth or prediction"),),
    aliases=("f1_score", "f_measure", "dice"),
)
PREVALENCE = Metric(
    "prevalence",
    "Prevalence",
    "The share of rows that are truly positive. It describes the data, not the model.",
    r"\frac{\mathrm{TP} + \mathrm{FN}}{n}",
    OfOutcomes(lambda c: Split(c.positives, c.negatives)),
    direction="neither",
    aliases=("base_rate",),
    share=True,
)
SELECTION_RATE = Metric(
    "selection_rate",
    "Selection rate",
    "The share of rows that the model predicted positive.",
    r"\frac{\mathrm{TP} + \mathrm{FP}}{n}",
    OfOutcomes(lambda c: Split(c.flagged, c.cleared)),
    direction="neither",
    aliases=("predicted_positive_rate",),
    share=True,
)

ALL: list[Metric[BinaryEvidence]] = [
    classes.ACCURACY,
    replace(
        classes.BALANCED_ACCURACY,
        needs=(
            Need(
                lambda e: (e.table.outcomes.positives[..., :2] > 0).all(axis=-1), "one of the two classes has no rows"
            ),
        ),
    ),
    PRECISION,
    RECALL,
    SPECIFICITY,
    NPV,
    FPR,
    Metric(
        "fnr",
        "False negative rate",
        "Of the truly positive rows, the share that the model missed.",
        r"\frac{\mathrm{FN}}{\mathrm{FN} + \mathrm{TP}}",
        OfOutcomes(lambda c: c.recall.opposite),
        direction="lower",
        needs=(HAS_POSITIVES,),
        aliases=("false_negative_rate", "miss_rate"),
        share=True,
    ),
    Metric(
        "fdr",
        "False discovery rate",
        "Of the rows predicted positive, the share that are false alarms.",
        r"\frac{\mathrm{FP}}{\mathrm{FP} + \mathrm{TP}}",
        OfOutcomes(lambda c: c.precision.opposite, same_rows=False),
        direction="lower",
        needs=(_HAS_FLAGGED,),
        aliases=("false_discovery_rate",),
        share=True,
    ),
    F1_SCORE,
    classes.MCC,
    classes.KAPPA,
    Metric(
        "lr_positive",
        "Positive likelihood ratio",
        "The factor by which a positive prediction multiplies the odds of being truly positive.",
        r"\frac{\text{recall}}{1 - \text{specificity}}",
        OfTable(lambda t: ratio(t.positive.recall.share, t.negative.specificity.opposite.share)),
        range=(0.0, math.inf),
        needs=(
            HAS_POSITIVES,
            HAS_NEGATIVES,
            _need(lambda c: c.fp, "there is no false positive to divide by", of_cleared=True),
        ),
        aliases=("positive_likelihood_ratio",),
    ),
    Metric(
        "lr_negative",
        "Negative likelihood ratio",
        "The factor by which a negative prediction multiplies the odds of being truly positive.",
        r"\frac{1 - \text{recall}}{\text{specificity}}",
        OfTable(lambda t: ratio(t.positive.recall.opposite.share, t.negative.specificity.share)),
        range=(0.0, math.inf),
        direction="lower",
        needs=(
            HAS_POSITIVES,
            HAS_NEGATIVES,
            _need(lambda c: c.tn, "there is no true negative to divide by", of_cleared=True),
        ),
        aliases=("negative_likelihood_ratio",),
    ),
    PREVALENCE,
    SELECTION_RATE,
]


def at_base_rate(outcomes: Outcomes, prevalence: float) -> Outcomes:
    """The matrix as shares of a population with that prevalence, if recall and specificity carry over."""
    positive, negative = ratio(prevalence, outcomes.positives), ratio(1 - prevalence, outcomes.negatives)
    return Outcomes(outcomes.tp * positive, outcomes.fn * positive, outcomes.fp * negative, outcomes.tn * negative)


def restated(metric: Metric[BinaryEvidence], prevalence: float) -> Metric[BinaryEvidence]:
    """Precision or NPV at another base rate."""
    estimator = metric.estimator
    assert isinstance(estimator, OfOutcomes)
    formula = OfTable(lambda table: estimator.parts(at_base_rate(table.positive, prevalence)).share)
    return replace(metric, estimator=formula, needs=(HAS_POSITIVES, HAS_NEGATIVES, *metric.needs))
