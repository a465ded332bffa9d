"""The record of a metric, and the one way to measure and to compare it under any design."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from reportgen.results import Value
from reportgen.stats import intervals
from reportgen.stats.arrays import Floats
from reportgen.stats.estimators import Estimator, Interval, Mean, Pair, Plain, t_difference
from reportgen.stats.evidence import Evidence
from reportgen.stats.intervals import ROUNDING, TOO_LARGE, NoIntervalError
from reportgen.stats.matrix_estimators import NearDiagonal, OfOutcomes, OfTable, Proportion
from reportgen.stats.methods import METHODS
from reportgen.stats.sample import Sample, kish_size, proportions, rate, without_interval
from reportgen.stats.table import Outcomes

_ROWS_A_DEGREE = 4  # of freedom under sampling weights, where a few heavy rows make most of a variance
_FEW_ROWS = "it rests on too few independent rows"


@dataclass(frozen=True)
class Need[E: Evidence = Any]:
    """A condition without which a metric is undefined, and what to say when it fails."""

    holds: Callable[[E], ArrayLike]
    otherwise: str


@dataclass(frozen=True, eq=False)
class Metric[E: Evidence = Any]:
    """All that is known of a metric. `formula` is LaTeX, and a `share` is shown as a percentage."""

    name: str
    title: str
    meaning: str
    formula: str
    estimator: Estimator[E]
    range: tuple[float, float] = (0.0, 1.0)
    direction: Literal["higher", "lower", "neither"] = "higher"
    needs: tuple[Need[E], ...] = ()
    aliases: tuple[str, ...] = ()
    other_titles: tuple[str, ...] = ()  # as in the middle of a sentence
    share: bool = False
    depends_on_bins: bool = False
    is_optional: bool = False  # pages and the groups of slices have it only where the config gives it a use

    @property
    def undefined(self) -> str:
        """When it is undefined, or nothing if it never is."""
        return ", or ".join(need.otherwise for need in self.needs)

    @property
    def interval(self) -> str:
        """How its interval is made for independent rows, or why it has none."""
        if isinstance(self.estimator, Plain):
            return f"None: {self.estimator.reason}"
        return " or ".join(METHODS[method].title for method in self.estimator.methods)

    def why_undefined(self, evidence: E) -> str | None:
        return next((need.otherwise for need in self.needs if not need.holds(evidence)), None)

    def estimate(self, evidence: E) -> Floats:
        """The metric, or NaN where it is undefined."""
        value = self.estimator.estimate(evidence)
        for need in self.needs:
            value = np.where(need.holds(evidence), value, np.nan)
        return value

    def measure(self, sample: Sample[E]) -> Value:
        """The estimate with its interval, or the reason why either is missing."""
        if reason := self.why_undefined(sample.whole):
            return {"value": None, "reason": reason}
        if isinstance(self.estimator, Proportion):
            return proportions(sample.map(self.estimator.split), self.undefined, self.estimator.transform)[0]
        value = float(self.estimator.estimate(sample.whole))
        if not math.isfinite(value):
            return {"value": None, "reason": TOO_LARGE}
        value = min(max(value, self.range[0]), self.range[1])
        try:
            found = _holding(self._interval(sample, value), value, self.range)
            result: Value = {"value": value, "low": found.low, "high": found.high, "method": found.method}
        except NoIntervalError as reason:
            result = without_interval(value, str(reason))
        if bound := self.estimator.error_bound(sample.whole):
            result["error_bound"] = bound
        return result

    def measure_each(self, sample: Sample[Outcomes]) -> list[Value]:
        """A binary proportion for many matrices at once."""
        assert isinstance(self.estimator, OfOutcomes)
        return proportions(sample.map(self.estimator.parts), self.undefined, self.estimator.transform)

    def compare(self, pair: Pair[E]) -> tuple[Value, float | None]:
        """The second model minus the first on the same rows, and the p-value of no difference."""
        if reason := self.why_undefined(pair.first.whole) or self.why_undefined(pair.second.whole):
            return {"value": None, "reason": reason}, None
        before, after = (float(self.estimator.estimate(sample.whole)) for sample in (pair.first, pair.second))
        if not math.isfinite(after - before):
            return {"value": None, "reason": TOO_LARGE}, None
        # Equal models must tie, though their values were summed in different orders.
        difference = 0.0 if abs(after - before) < self._rounding(before) else after - before
        try:
            if pair.first.is_simple or self.estimator.any_design:
                found = self.estimator.compare(pair, difference)
            else:
                error, freedom, method = self._error(before, pair.first, pair)
                found = t_difference(difference, max(error, self._least_error(pair)), freedom, pair.first.level, method)
            width = self.range[1] - self.range[0]
            found = _holding(found, difference, (-width, width))
        except NoIntervalError as reason:
            return without_interval(difference, str(reason)), None
        return {"value": difference, "low": found.low, "high": found.high, "method": found.method}, found.p_value

    def ratio(self, pair: Pair[E]) -> Value | None:
        """The second model's loss over the first's, by the delta method. None for a metric that is no loss."""
        if not (isinstance(self.estimator, Mean) and self.direction == "lower"):
            return None
        before, after = (self.estimate(sample.whole) for sample in (pair.first, pair.second))
        if not (before > 0 and math.isfinite(value := float(after / before))):
            return {"value": None, "reason": "the baseline's is 0 or undefined"}
        try:
            if pair.first.left_out is not None and pair.second.left_out is not None:
                freedom, method = len(pair.first.left_out.weight) - 1.0, "bucket_jackknife"
                values = self.estimate(pair.second.left_out) / self.estimate(pair.first.left_out) if freedom else None
                variance = math.nan if values is None else float(intervals.bucket_variance(values))
            else:
                n, method = float(kish_size(pair.first.map(lambda evidence: evidence.weight))), "delta"
                freedom = n - 1 if pair.first.is_simple else max((n - 1) / _ROWS_A_DEGREE, 1)
                variance = self.estimator.ratio_variance(pair, value) * n / (n - 1) if n >= 3 else math.nan
            if math.isnan(variance):
                raise NoIntervalError(_FEW_ROWS)
            margin = float(intervals.t_value(pair.first.level, freedom)) * math.sqrt(variance)
            low, high = intervals.around(value, margin, (0, math.inf))
        except NoIntervalError as reason:
            return without_interval(value, str(reason))
        return {"value": value, "low": low, "high": high, "method": method}

    def _interval(self, sample: Sample[E], value: float) -> Interval:
        if sample.is_simple or self.estimator.any_design:
            return self.estimator.interval(sample, value)
        error, freedom, method = self._error(value, sample)
        margin = float(intervals.t_value(sample.level, freedom)) * error
        return Interval(*intervals.around(value, margin, self.range), method)

    def standard_error(self, sample: Sample[E]) -> tuple[float, float]:
        """With its degrees of freedom, for rows with weights or clusters."""
        return self._error(float(self.estimate(sample.whole)), sample)[:2]

    def _error(self, value: float, sample: Sample[E], pair: Pair[E] | None = None) -> tuple[float, float, str]:
        """The standard error of a model or of a `pair`'s difference, its degrees of freedom, and the method."""
        if sample.left_out is None:
            n, method = float(kish_size(sample.map(lambda evidence: evidence.weight))), "linearised"
            if n < 2:
                raise NoIntervalError(_FEW_ROWS)
            variance = (self.estimator.paired_variance(pair) if pair else self.estimator.variance(sample)) * n / (n - 1)
            freedom = max((n - 1) / _ROWS_A_DEGREE, 1)
        else:
            n, method = len(sample.left_out.weight), "bucket_jackknife"
            freedom = n - 1
            values = self.estimate(sample.left_out) if n > 1 else np.array([np.nan])
            if n > 1 and pair and pair.second.left_out is not None:
                values = self.estimate(pair.second.left_out) - values
            if not np.isfinite(values).all():
                raise NoIntervalError(_FEW_ROWS)
            variance = float(intervals.bucket_variance(values))
        error = math.sqrt(variance)
        return 0.0 if error < 100 * self._rounding(value) else error, freedom, method

    def _rounding(self, value: float) -> float:
        """How far rounding can have moved a value. One that can fall from 1 to 0 carries the rounding of 1."""
        return ROUNDING * (max(abs(value), 1.0) if self.range[1] == 1 and self.direction == "higher" else abs(value))

    def _least_error(self, pair: Pair[E]) -> float:
        """That of one row in favour of each model. Matrices that seldom disagree here may do so in other rows."""
        counted: Estimator = NearDiagonal() if isinstance(self.estimator, OfTable) else self.estimator
        if not isinstance(counted, Proportion):
            return 0.0
        return math.sqrt(2) / (float(rate(pair.first.unclustered().map(counted.split)).n) + 2)


def _holding(interval: Interval, value: float, limits: tuple[float, float]) -> Interval:
    """The interval within the metric's limits, widened if need be to hold the estimate."""
    if not math.isfinite(interval.low + interval.high):
        raise NoIntervalError(TOO_LARGE)
    low, high = max(min(interval.low, value), limits[0]), min(max(interval.high, value), limits[1])
    return interval._replace(low=float(low), high=float(high))
