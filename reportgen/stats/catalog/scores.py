"""Metrics of scores and probabilities, which no threshold bears on."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.stats import intervals
from reportgen.stats.arrays import Floats, dot, required
from reportgen.stats.catalog.binary import HAS_NEGATIVES, HAS_POSITIVES
from reportgen.stats.estimators import Estimator, Interval, Mean, OfMoments, Pair, Plain, t_difference
from reportgen.stats.evidence import BinaryEvidence, ClassEvidence, Evidence
from reportgen.stats.intervals import NoIntervalError
from reportgen.stats.matrix_estimators import OfRows
from reportgen.stats.metric import Metric, Need
from reportgen.stats.moments import Influence
from reportgen.stats.ranking import Area
from reportgen.stats.sample import Sample

PROMISE = "truth and score"  # a key of moments
CALIBRATION = "calibration"  # a key of sums: the positive rows less the summed scores, in each tenth of 0 to 1
ANSWERED = "answered"  # a key of sums: the weight of the rows behind the calibration of a top label
MACRO_AUC = "roc_auc_macro"
_SMALL_CLASS = 30
_FEWEST_POSITIVES = 10


@dataclass(frozen=True)
class _OfRanking(Estimator[BinaryEvidence]):
    """An area under a curve. A pair's sum under `key` is that of the squared influences in each class."""

    key: str

    def area(self, evidence: BinaryEvidence) -> Area:
        return required(evidence.ranking).areas[self.key]

    def estimate(self, evidence: BinaryEvidence) -> Floats:
        return self.area(evidence).value

    def variance(self, sample: Sample[BinaryEvidence]) -> float:
        steps, squared = (required(evidence.ranking).steps() for evidence in (sample.whole, sample.for_variance))
        positive, negative = steps.influences(self.key)
        return float(dot(squared.positives, positive**2) + dot(squared.negatives, negative**2))

    def paired_variance(self, pair: Pair[BinaryEvidence]) -> float:
        sums = pair.joint.for_variance.sums
        return float(sums[self.key].sum()) if self.key in sums else super().paired_variance(pair)

    def error_bound(self, evidence: BinaryEvidence) -> float:
        return self.area(evidence).error_bound


def _sizes(evidence: BinaryEvidence) -> tuple[float, float]:
    return float(evidence.outcomes.positives), float(evidence.outcomes.negatives)


def _delong_error(spread: tuple[Floats, ...], sizes: tuple[float, float]) -> float:
    return math.sqrt(sum(float(squares) * n / (n - 1) for squares, n in zip(spread, sizes, strict=True) if n > 1))


class _Auc(_OfRanking):
    methods = ("delong",)

    def interval(self, sample: Sample[BinaryEvidence], value: float) -> Interval:
        sizes, level = _sizes(sample.whole), sample.level
        error = _delong_error(self.area(sample.whole).spread, sizes)
        varies = error > intervals.ROUNDING and 0 < value < 1
        ends = list(intervals.around(value, intervals.z_value(level) * error, (0, 1))) if varies else []
        if min(sizes) < _SMALL_CLASS or not varies:
            ends += intervals.newcombe_auc(value, *sizes, level)
        return Interval(min(ends), max(ends), "delong")

    def compare(self, pair: Pair[BinaryEvidence], difference: float) -> Interval:
        sizes = _sizes(pair.first.whole)
        if self.key not in pair.joint.whole.sums:
            return super().compare(pair, difference)
        if min(sizes) < 2:
            raise NoIntervalError("a class has only one row")
        # A few rows tell their own variance poorly, which Student's t allows for.
        freedom = min(sizes) - 1 if min(sizes) < _SMALL_CLASS else math.inf
        error = _delong_error(tuple(pair.joint.whole.sums[self.key]), sizes)
        return t_difference(difference, error, freedom, pair.first.level, "paired_delong")


class _Gini(_Auc):
    def estimate(self, evidence: BinaryEvidence) -> Floats:
        return 2 * super().estimate(evidence) - 1

    def interval(self, sample: Sample[BinaryEvidence], value: float) -> Interval:
        low, high, method, _ = super().interval(sample, (value + 1) / 2)
        return Interval(2 * low - 1, 2 * high - 1, method)

    def variance(self, sample: Sample[BinaryEvidence]) -> float:
        return 4 * super().variance(sample)

    def paired_variance(self, pair: Pair[BinaryEvidence]) -> float:
        return 4 * super().paired_variance(pair)

    def compare(self, pair: Pair[BinaryEvidence], difference: float) -> Interval:
        low, high, method, p_value = super().compare(pair, difference / 2)
        return Interval(2 * low, 2 * high, method, p_value)

    def error_bound(self, evidence: BinaryEvidence) -> float:
        return 2 * super().error_bound(evidence)


class _AveragePrecision(_OfRanking):
    methods = ("wilson_positives",)

    def _positives(self, evidence: BinaryEvidence) -> float:
        if (positives := _sizes(evidence)[0]) < _FEWEST_POSITIVES:
            raise NoIntervalError(f"there are fewer than {_FEWEST_POSITIVES} positive rows")
        return positives

    def interval(self, sample: Sample[BinaryEvidence], value: float) -> Interval:
        low, high = intervals.wilson(value, self._positives(sample.whole), sample.level)
        return Interval(float(low), float(high), "wilson_positives")

    def compare(self, pair: Pair[BinaryEvidence], difference: float) -> Interval:
        self._positives(pair.first.whole)
        return super().compare(pair, difference)


class _MacroAuc(Plain[ClassEvidence]):
    """Under sampling weights, each row's influence on it is tallied."""

    any_design = False

    def variance(self, sample: Sample[ClassEvidence]) -> float:
        return float(sample.for_variance.sums[MACRO_AUC])

    def paired_variance(self, pair: Pair[ClassEvidence]) -> float:
        sums = pair.joint.for_variance.sums
        return float(sums[MACRO_AUC]) if MACRO_AUC in sums else super().paired_variance(pair)

    def error_bound(self, evidence: ClassEvidence) -> float:
        return float(np.mean([area.error_bound for area in _class_areas(evidence)]))


def _class_areas(evidence: ClassEvidence) -> list[Area]:
    return [ranking.areas["roc_auc"] for ranking in evidence.rankings if ranking.has_both]


def _macro_auc(evidence: ClassEvidence) -> Floats:
    areas = np.array([area.value for area in _class_areas(evidence)])
    return np.asarray(np.nansum(areas, axis=0) / np.isfinite(areas).sum(axis=0))


class _ObservedExpected(OfMoments):
    methods = ("delta",)

    def formula(self, evidence: Evidence) -> tuple[Floats, Influence]:
        observed, expected = map(evidence.moments[self.key].mean, (0, 1))
        return observed / expected, {(1, 0): 1 / expected, (0, 1): -observed / expected**2}

    def interval(self, sample: Sample[Evidence], value: float) -> Interval:
        """Wilson's interval for the observed rate, narrowed by what the scores explain of it."""
        observed, expected = map(sample.whole.moments[self.key].mean, (0, 1))
        variance, spread = self.variance(sample) * expected**2, observed * (1 - observed)
        size = spread / variance if variance and spread else sample.whole.weight
        low, high = intervals.wilson(observed, size, sample.level)
        return Interval(float(low / expected), float(high / expected), "delta")


def _calibration_error(evidence: Evidence) -> Floats:
    return np.asarray(np.abs(evidence.sums[CALIBRATION]).sum(axis=-1) / evidence.sums.get(ANSWERED, evidence.weight))


ROC_AUC = Metric(
    "roc_auc",
    "ROC AUC",
    "The chance that a positive row scores above a negative one: 1 is perfect, and 0.5 is a coin toss.",
    r"P(s_{+} > s_{-}) + \frac{1}{2} P(s_{+} = s_{-})",
    _Auc("roc_auc"),
    needs=(HAS_POSITIVES, HAS_NEGATIVES),
    aliases=("auc", "auroc", "c_statistic"),
)
RANKING: list[Metric[BinaryEvidence]] = [
    ROC_AUC,
    Metric(
        "average_precision",
        "Average precision",
        "The mean precision at the score of each positive row. Random scores get about the prevalence.",
        r"\sum_i (\text{recall}_i - \text{recall}_{i-1}) \, \text{precision}_i",
        _AveragePrecision("average_precision"),
        needs=(HAS_POSITIVES,),
        aliases=("ap", "pr_auc", "auprc"),
    ),
]

SEPARATION: list[Metric[BinaryEvidence]] = [
    Metric(
        "gini",
        "Gini coefficient",
        "ROC AUC on a scale where a coin toss is 0 and a perfect model is 1.",
        r"2 \, \text{AUC} - 1",
        _Gini("roc_auc"),
        range=(-1.0, 1.0),
        needs=(HAS_POSITIVES, HAS_NEGATIVES),
        aliases=("accuracy_ratio", "somers_d"),
        is_optional=True,
    ),
    Metric(
        "ks",
        "KS statistic",
        "The largest gap, over all thresholds, between the shares of positive and of negative rows that are flagged.",
        r"\max_t \left| \text{recall}(t) + \text{specificity}(t) - 1 \right|",
        Plain[BinaryEvidence](
            lambda e: required(e.ranking).widest_gap[0], "it is the largest of many gaps, which chance makes too large"
        ),
        needs=(HAS_POSITIVES, HAS_NEGATIVES),
        aliases=("kolmogorov_smirnov",),
        is_optional=True,
    ),
]

_BRIER = Metric(
    "brier",
    "Brier score",
    "The mean squared gap between probability and outcome. With a column for each class it is summed over the "
    "classes, and can reach 2.",
    r"\frac{1}{n} \sum_i (s_i - y_i)^2",
    Mean("brier"),
    direction="lower",
    aliases=("brier_score",),
)
_LOG_LOSS = Metric(
    "log_loss",
    "Log loss",
    "The mean of minus the natural log of the probability given to the true class. It punishes confident errors.",
    r"-\frac{1}{n} \sum_i \ln P_i(\text{true class})",
    Mean("log_loss"),
    range=(0.0, math.inf),
    direction="lower",
    aliases=("cross_entropy", "logloss"),
)
OBSERVED_EXPECTED = Metric(
    "observed_expected",
    "Observed over expected",
    "The positive rows divided by the number that the probabilities promised. Above 1, they run too low.",
    r"\frac{\sum_i y_i}{\sum_i s_i}",
    _ObservedExpected(PROMISE),
    range=(0.0, math.inf),
    direction="neither",
    needs=(Need[Evidence](lambda e: e.moments[PROMISE].mean(1) > 0, "every probability is 0"),),
    aliases=("oe_ratio",),
)
_CALIBRATION_ERROR = Metric(
    "ece",
    "Calibration error",
    "The mean gap between probability and observed rate, over ten bins of equal width weighted by their rows. With "
    "many classes, it sets the probability of the predicted class against how often that is right.",
    r"\sum_b \frac{n_b}{n} \left| \bar{y}_b - \bar{s}_b \right|",
    Plain(_calibration_error, "chance alone makes it positive, so see the calibration plot's intervals"),
    direction="lower",
    aliases=("expected_calibration_error",),
)
PROBABILITY: list[Metric[BinaryEvidence]] = [_BRIER, _LOG_LOSS, _CALIBRATION_ERROR, OBSERVED_EXPECTED]
TOP_LABEL_ERROR = replace(
    _CALIBRATION_ERROR, needs=(Need[Evidence](lambda e: e.sums[ANSWERED] > 0, "no row has an answer"),)
)

MULTICLASS: list[Metric[ClassEvidence]] = [
    _LOG_LOSS,
    replace(_BRIER, range=(0.0, 2.0)),
    Metric(
        "top_5_accuracy",
        "Top-5 accuracy",
        "The share of rows whose true class is among the five most probable. A tie counts by its share of the places.",
        r"\frac{\text{rows with the truth in the top 5}}{\text{all rows}}",
        OfRows("top_5_accuracy"),
        aliases=("top5",),
        share=True,
    ),
    Metric(
        MACRO_AUC,
        "Macro ROC AUC",
        "The plain mean of the areas under each class's curve, over the classes that occur in the truth.",
        r"\frac{1}{K} \sum_k \text{AUC}_k",
        _MacroAuc(_macro_auc, "the classes share their rows, so see each class's own interval"),
        needs=(
            Need[ClassEvidence](
                lambda e: any(ranking.has_both for ranking in e.rankings), "all rows truly belong to one class"
            ),
        ),
        aliases=("macro_auc",),
    ),
]
