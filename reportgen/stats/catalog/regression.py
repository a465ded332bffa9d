"""Metrics of predicted numbers. In the moments, u is the truth and v the error, each less its mean."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.estimators import Interval, Mean, MedianError, OfMoments, Plain, RatioOfMeans, delta
from reportgen.stats.evidence import Evidence, NumberEvidence
from reportgen.stats.matrix_estimators import NearDiagonal
from reportgen.stats.metric import Metric, Need
from reportgen.stats.moments import Influence
from reportgen.stats.sample import Sample

JOINT, PREDICTED, SIZES = "truth and error", "predicted", "sizes of truth and error"  # keys of moments
_UU, _UV, _VV, _V = (2, 0), (1, 1), (0, 2), (0, 1)
_ANY, _POSITIVE, _UP_TO_ONE = (-math.inf, math.inf), (0.0, math.inf), (-math.inf, 1.0)


class _Spread(NamedTuple):
    """Variances, the covariance of truth and prediction, and the mean error."""

    truth: Floats
    error: Floats
    predicted: Floats
    shared: Floats
    bias: Floats


@dataclass(frozen=True)
class _Smooth(OfMoments):
    """A function of variances."""

    function: Callable[[_Spread], tuple[Floats, Influence]]
    limits: tuple[float, float]
    methods = ("delta",)

    def formula(self, evidence: Evidence) -> tuple[Floats, Influence]:
        joint, predicted = evidence.moments[JOINT], evidence.moments[PREDICTED].moment(2)
        truth = joint.moment(*_UU)
        return self.function(_Spread(truth, joint.moment(*_VV), predicted, truth + joint.moment(*_UV), joint.mean(1)))

    def interval(self, sample: Sample[Evidence], value: float) -> Interval:
        n = float(sample.whole.weight)
        return delta(value, self.variance(sample) * n / max(n - 1, 1), self.limits, n, sample.level)


@dataclass(frozen=True)
class _MeanValue(OfMoments):
    """The mean truth, or with the error added the mean prediction."""

    with_error: bool
    methods = ("delta",)

    def formula(self, evidence: Evidence) -> tuple[Floats, Influence]:
        truth, error = map(evidence.moments[JOINT].mean, (0, 1))
        return truth + self.with_error * error, {(1, 0): 1.0, _V: float(self.with_error)}

    def interval(self, sample: Sample[Evidence], value: float) -> Interval:
        n = float(sample.whole.weight)
        return delta(value, self.variance(sample) * n / max(n - 1, 1), _ANY, n, sample.level)


def _r2(s: _Spread) -> tuple[Floats, Influence]:
    unexplained = (s.error + s.bias**2) / s.truth
    return 1 - unexplained, {_VV: -1 / s.truth, _V: -2 * s.bias / s.truth, _UU: unexplained / s.truth}


def _explained_variance(s: _Spread) -> tuple[Floats, Influence]:
    return _r2(s._replace(bias=np.zeros(())))


def _pearson(s: _Spread) -> tuple[Floats, Influence]:
    scale = 1 / np.sqrt(s.truth) / np.sqrt(s.predicted)
    r = s.shared * scale
    on_truth, on_predicted = r / (2 * s.truth), r / (2 * s.predicted)
    return r, {_UU: scale - on_truth - on_predicted, _UV: scale - 2 * on_predicted, _VV: -on_predicted}


def _slope(s: _Spread) -> tuple[Floats, Influence]:
    slope = s.shared / s.predicted
    return slope, {_UU: (1 - slope) / s.predicted, _UV: (1 - 2 * slope) / s.predicted, _VV: -slope / s.predicted}


_TRUTH_VARIES = Need[Evidence](lambda e: e.moments[JOINT].moment(*_UU) != 0, "every true value is the same")
_PREDICTION_VARIES = Need[Evidence](lambda e: e.moments[PREDICTED].moment(2) != 0, "every prediction is the same")

MAE = Metric(
    "mae",
    "Mean absolute error",
    "How far a prediction is from the truth on average, in the truth's own unit.",
    r"\frac{1}{n} \sum_i \left| \hat{y}_i - y_i \right|",
    Mean("mae"),
    range=_POSITIVE,
    direction="lower",
    aliases=("mean_absolute_error",),
)
# Not in the table of metrics: it is what the finding on calibration rests on.
SLOPE = Metric(
    "slope",
    "Calibration slope",
    "How much the truth rises for each unit that the prediction rises. It is 1 for a calibrated model.",
    r"\frac{\text{cov}(y, \hat{y})}{\text{var}(\hat{y})}",
    _Smooth(JOINT, _slope, _ANY),
    range=_ANY,
    direction="neither",
    needs=(_PREDICTION_VARIES,),
)
# Not in the table either: they are what a period's truth and predictions are drawn by.
MEANS = {
    name: Metric(name, "Mean", "", "", _MeanValue(JOINT, error_counts), range=_ANY, direction="neither")
    for name, error_counts in (("truth", False), ("predicted", True))
}
ALL: list[Metric[NumberEvidence]] = [
    MAE,
    Metric(
        "rmse",
        "Root mean squared error",
        "A typical error in the truth's own unit, in which large errors weigh more.",
        r"\sqrt{\frac{1}{n} \sum_i (\hat{y}_i - y_i)^2}",
        Mean("mse", root=True),
        range=_POSITIVE,
        direction="lower",
        aliases=("root_mean_squared_error",),
    ),
    Metric(
        "mse",
        "Mean squared error",
        "The mean of the squared errors, in the square of the truth's unit.",
        r"\frac{1}{n} \sum_i (\hat{y}_i - y_i)^2",
        Mean("mse"),
        range=_POSITIVE,
        direction="lower",
        aliases=("mean_squared_error",),
    ),
    Metric(
        "median_ae",
        "Median absolute error",
        "Half of the predictions are nearer to the truth than this.",
        r"\text{median}_i \, \left| \hat{y}_i - y_i \right|",
        MedianError(),
        range=_POSITIVE,
        direction="lower",
        aliases=("median_absolute_error",),
    ),
    Metric(
        "max_error",
        "Largest error",
        "The furthest that any prediction is from its truth.",
        r"\max_i \left| \hat{y}_i - y_i \right|",
        Plain[NumberEvidence](lambda e: e.largest_size.values, "a maximum only grows with more rows"),
        range=_POSITIVE,
        direction="lower",
    ),
    Metric(
        "bias",
        "Bias",
        "The mean of prediction minus truth. Above 0, the model predicts too high.",
        r"\frac{1}{n} \sum_i (\hat{y}_i - y_i)",
        Mean("bias"),
        range=_ANY,
        direction="neither",
        aliases=("mean_error",),
    ),
    Metric(
        "r2",
        "R²",
        "How much of the squared error of always guessing the mean is removed: 1 is perfect, and below 0 is worse.",
        r"1 - \frac{\sum_i (\hat{y}_i - y_i)^2}{\sum_i (y_i - \bar{y})^2}",
        _Smooth(JOINT, _r2, _UP_TO_ONE),
        range=_UP_TO_ONE,
        needs=(_TRUTH_VARIES,),
        aliases=("r_squared", "r2_score"),
    ),
    Metric(
        "explained_variance",
        "Explained variance",
        "R² with any constant bias forgiven.",
        r"1 - \frac{\text{var}(\hat{y} - y)}{\text{var}(y)}",
        _Smooth(JOINT, _explained_variance, _UP_TO_ONE),
        range=_UP_TO_ONE,
        needs=(_TRUTH_VARIES,),
    ),
    Metric(
        "pearson",
        "Pearson correlation",
        "How nearly truth and prediction lie on a rising line, which need not be the diagonal.",
        r"\frac{\text{cov}(y, \hat{y})}{\sqrt{\text{var}(y) \, \text{var}(\hat{y})}}",
        _Smooth(JOINT, _pearson, (-1.0, 1.0)),
        range=(-1.0, 1.0),
        needs=(_TRUTH_VARIES, _PREDICTION_VARIES),
        aliases=("correlation", "pearson_r"),
    ),
    Metric(
        "mape",
        "Mean absolute percentage error",
        "The average miss as a share of the true value. True values near 0 make it large.",
        r"\frac{1}{n} \sum_i \frac{\left| \hat{y}_i - y_i \right|}{\left| y_i \right|}",
        Mean("mape"),
        range=_POSITIVE,
        direction="lower",
        needs=(Need[Evidence](lambda e: e.sums["zero_truth"] == 0, "a true value is 0"),),
        aliases=("mean_absolute_percentage_error",),
        share=True,
    ),
    Metric(
        "wape",
        "Weighted absolute percentage error",
        "All absolute errors together, as a share of all true values together. True values of 0 do not spoil it.",
        r"\frac{\sum_i \left| \hat{y}_i - y_i \right|}{\sum_i \left| y_i \right|}",
        RatioOfMeans(SIZES),
        range=_POSITIVE,
        direction="lower",
        needs=(Need[Evidence](lambda e: e.moments[SIZES].mean(0) > 0, "every true value is 0"),),
        aliases=("wmape",),
        share=True,
        is_optional=True,
    ),
    Metric(
        "diagonal_share",
        "In the right bin",
        "The share of rows whose prediction falls in the same bin as their truth. Wider bins raise it.",
        r"\sum_i P(\text{truth in bin } i, \text{predicted in bin } i)",
        NearDiagonal(),
        share=True,
        depends_on_bins=True,
    ),
    Metric(
        "within_one_bin",
        "Within one bin",
        "The share of rows whose prediction falls in the bin of their truth or in a neighbour of it.",
        r"\sum_{\left| i - j \right| \le 1} P(\text{truth in bin } i, \text{predicted in bin } j)",
        NearDiagonal(steps=1),
        share=True,
        depends_on_bins=True,
    ),
]
