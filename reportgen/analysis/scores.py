"""What scores show beyond any one threshold: curves, gains, calibration and net benefit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.study import Study, has_probabilities
from reportgen.results import (
    Bars,
    CalibrationBin,
    Curve,
    DecisionCurve,
    Gain,
    Line,
    Scores,
    Spread,
    Stop,
    TopLabel,
    View,
)
from reportgen.stats import bins
from reportgen.stats.arrays import Floats, Ints, count, required
from reportgen.stats.catalog import binary
from reportgen.stats.evidence import CALIBRATION_EDGES, BinaryEvidence
from reportgen.stats.ranking import Ranking, Steps
from reportgen.stats.sample import Sample, kish_size, proportions
from reportgen.stats.table import Outcomes

_STOP_METRICS = (binary.RECALL, binary.PRECISION, binary.SPECIFICITY, binary.F1_SCORE)
_STOP_SHARES, _LONG_JUMP = np.arange(1, 21) / 20, 0.1 + 1e-9
_CURVE_POINTS = 200
_TOP_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_FEWEST_CALIBRATION_BINS = 4
_ROWS_A_POINT = 20
_TENTHS = np.arange(1, 10) / 10


def scores(sample: Sample[BinaryEvidence], view: View, fewest_rows: int, *, full: bool) -> Scores:
    """Unless `full`, only the curve and the distributions. No step, bar or bin has under `fewest_rows` rows."""
    sign = -1 if "higher_is" in view else 1
    shown = _ShownScores(sample, [sign * point["threshold"] for point in view.get("thresholds", [])], fewest_rows)
    ranking = shown.ranking
    found: Scores = {
        "exact": not ranking.dropped,
        "distribution": shown.bars(view["matrix"]["labels"][:2]),
        "stops": [],
    }
    if ranking.has_both:
        found["curve"] = shown.curve()
    if full:
        found["stops"], found["deciles"] = shown.stops(), shown.deciles(sign)
    if full and ranking.has_both:
        found["gains"] = shown.gains()
        if not fewest_rows:  # it is one row's score
            found["ks_threshold"] = sign * ranking.as_typed(float(ranking.widest_gap[1])) + 0.0
    if full and has_probabilities(sample.whole) and (decision := shown.decision_curve())["threshold"]:
        found["calibration"], found["decision"] = shown.calibration(), decision
        found["certain"] = count(
            sum(float(side.counts[(side.values == 0) | (side.values == 1)].sum()) for side in ranking.sides)
        )
        if fitted := shown.fitted():
            found["fitted"] = fitted
    if sign < 0:
        _negate(found)
    return found


def top_label(sample: Sample[BinaryEvidence], fewest_rows: int) -> TopLabel:
    shown = _ShownScores(sample, [], fewest_rows)
    found: TopLabel = {"calibration": shown.calibration()}
    if fitted := shown.fitted():
        found["fitted"] = fitted
    return found


def selective_curve(study: Study, model: str) -> Line | None:
    """What would come of answering only the surest rows. Under a band, they are the furthest from its middle."""
    evidence, settings = study.sample(model).whole, study.plan.models[model]
    if band := settings.band:
        (positives, negatives), middle = evidence.ranking.sides, settings.score_sign * (band.min + band.max) / 2
        scores, weights = (np.append(getattr(positives, key), getattr(negatives, key)) for key in ("values", "counts"))
        is_right = (scores >= middle) == (np.arange(len(scores)) < len(positives))
        ranking = Ranking.of(is_right, np.abs(scores - middle).round(12), weights)
    elif getattr(evidence, "top_label", None):
        ranking = evidence.top_label.ranking
    else:
        return None
    steps = ranking.steps()
    # A point that rests on a handful of rows would be noise, and would tell of each of them.
    points = max(min(_CURVE_POINTS // 2, int(study.size()) // _ROWS_A_POINT), 1)
    outcomes = steps.outcomes.select(np.unique(_reaching(steps, np.linspace(0, 1, points + 1)[1:])))
    return {"x": (outcomes.flagged / evidence.weight).tolist(), "y": outcomes.precision.opposite.share.tolist()}


def _negate(found: Scores) -> None:
    """Turns scores that were tallied with their sign changed back into those that the user wrote."""
    bars = found["distribution"]
    bars["edges"] = [0.0 - edge for edge in reversed(bars["edges"])]
    bars["series"] = {label: counts[::-1] for label, counts in bars["series"].items()}
    found["stops"].reverse()
    if "curve" in found:
        found["curve"]["threshold"] = [0.0 - score for score in found["curve"]["threshold"]]
    for stop in found["stops"]:
        stop["threshold"] = 0.0 - stop["threshold"]
    for gain in found.get("gains", []):
        gain["threshold"] = 0.0 - gain["threshold"]


def spread_over(ranking: Ranking, edges: list[float], sign: int) -> Spread:
    """Bins are closed on the right of the user's scale, which is the tally's times `sign`."""
    inner = np.sort(sign * np.array(edges))
    rows = np.sum([side.between(inner, "right" if sign > 0 else "left") for side in ranking.sides], axis=0)[::sign]
    return {"edges": edges, "shares": (rows / rows.sum()).tolist()}


def _reaching(steps: Steps, shares: Floats | tuple[float, ...]) -> Ints:
    """The first step that takes in each share of all rows."""
    rows = steps.outcomes.flagged
    return np.asarray(np.searchsorted(rows[:-1], np.asarray(shares) * rows[-1] * (1 - 1e-12)))


def _curve_steps(steps: Steps) -> Ints:
    """Even steps along the ROC curve. The step before each keeps the corners where many scores tie."""
    if len(steps.scores) <= _CURVE_POINTS:
        return np.arange(len(steps.scores))
    (positives, negatives), outcomes = steps.totals, steps.outcomes
    along = outcomes.tp / (positives or 1) + outcomes.fp / (negatives or 1)
    even = np.minimum(np.searchsorted(along, np.linspace(0, 2, _CURVE_POINTS) - 1e-12), len(along) - 1)
    after_jump = even[(even > 0) & (along[even] - along[even - 1] > 2 / _CURVE_POINTS + 1e-12)]
    return np.unique(np.concatenate([even, after_jump - 1, [len(along) - 1]]))


@dataclass(frozen=True)
class _ShownScores:
    sample: Sample[BinaryEvidence]
    configured: list[float]
    fewest_rows: int

    @cached_property
    def rankings(self) -> Sample[Ranking]:
        return self.sample.map(lambda evidence: required(evidence.ranking))

    @property
    def ranking(self) -> Ranking:
        return self.rankings.whole

    @cached_property
    def every_step(self) -> Steps:
        return self.ranking.steps()

    @cached_property
    def spans_probabilities(self) -> bool:
        return has_probabilities(self.sample.whole) and self.ranking.extent.high - self.ranking.extent.low > 0.5

    @cached_property
    def _rows_above(self) -> Floats:
        """The fewest rows that can lie above each step, and then in all."""
        weights = self.rankings.unclustered().map(Ranking.steps).map(lambda steps: steps.positives + steps.negatives)
        return np.append(0, np.cumsum(kish_size(weights))).round(6)

    def _spaced(self, edges: Iterable[float], closed: bins.Closed = "left", fixed: Sequence[float] = ()) -> list[float]:
        """The `fixed` edges, and as many others as leave enough rows on each side of every one. Earlier ones win."""
        if not self.fewest_rows:
            return sorted({*edges, *fixed})
        rising, precision = self.every_step.scores[::-1], np.float32 if self.ranking.positives.single else float

        def rows_above(edge: float) -> float:
            return float(self._rows_above[len(rising) - np.searchsorted(rising, precision(edge), closed)])

        kept, taken = list(fixed), [0, self._rows_above[-1], *map(rows_above, fixed)]
        for edge in edges:
            if np.abs(np.subtract(taken, rows_above(edge))).min() >= self.fewest_rows:
                kept.append(edge)
                taken.append(rows_above(edge))
        return sorted(set(kept))

    def _short(self, step: int) -> float:
        """A threshold that flags the rows down to a step, with the fewest digits if no row may be shown."""
        scores = [self.ranking.as_typed(score) for score in self.every_step.scores[step : step + 2]]
        return bins.rounded_threshold(scores[0], scores[1] if scores[1:] else -np.inf, 1 if self.fewest_rows else 4)

    @cached_property
    def _slider_thresholds(self) -> list[float]:
        steps, extent = self.every_step, self.ranking.extent
        if self.spans_probabilities:
            even = [step / 100 for step in range(101)]
        elif len(steps.scores) <= 100:
            return list(map(self._short, range(len(steps.scores))))
        else:
            digits = 3 - int(np.floor(np.log10(extent.high - extent.low)))
            spread = steps.scores[_reaching(steps, np.linspace(0, 1, 41))].tolist()
            even = [*bins.round_edges(extent.low, extent.high, about=40), *(round(score, digits) for score in spread)]
        return [*even, *map(self._short, self._skipped(even))]

    def _skipped(self, thresholds: list[float]) -> list[int]:
        """Steps within each long jump of recall or of false alarms between thresholds, as a rare outcome has."""
        steps, found = self.every_step, set[int]()
        tp, _, fp, _ = self.ranking.outcomes(sorted(thresholds, reverse=True))
        for stopped, reached in ((tp, steps.outcomes.tp), (fp, steps.outcomes.fp)):
            stops, wanted = np.array([0, *stopped, reached[-1]]), reached[-1] * _STOP_SHARES * (1 - 1e-12)
            jumps = np.diff(stops)[np.maximum(np.searchsorted(stops, wanted) - 1, 0)]
            found.update(np.searchsorted(reached, wanted[jumps > reached[-1] * _LONG_JUMP]).tolist())
        return sorted(found)

    @cached_property
    def steps(self) -> Steps:
        """Each distinct score, or else pools of rows at round thresholds, which tell of no single row."""
        if not self.fewest_rows:
            return self.every_step
        between = map(self._short, _curve_steps(self.every_step).tolist())
        lowest = self._short(len(self.every_step.scores) - 1)
        cuts = self._spaced([*self._slider_thresholds, *between], fixed=[*self.configured, lowest])[::-1]
        tp, _, fp, _ = self.ranking.outcomes(cuts)
        filled = np.diff(tp + fp, prepend=0) > 0
        return Steps(np.array(cuts)[filled], np.diff(tp, prepend=0)[filled], np.diff(fp, prepend=0)[filled])

    def _allowed(self, thresholds: Iterable[float]) -> list[float]:
        return [each for each in thresholds if not self.fewest_rows or each in self.steps.scores]

    def bars(self, labels: list[str]) -> Bars:
        extent = self.ranking.extent
        edges = bins.even_edges(0, 1, 20) if self.spans_probabilities else bins.round_edges(extent.low, extent.high, 20)
        # Closed on the left, as a threshold is, so that no bar straddles one that lies on an edge.
        inner = self._spaced(edges[1:-1])
        sides = (list(map(count, side.between(np.array(inner), "left"))) for side in self.ranking.sides)
        return {"edges": [edges[0], *inner, edges[-1]], "series": dict(zip(labels, sides, strict=True))}

    def curve(self) -> Curve:
        chosen = _curve_steps(self.steps)
        outcomes = self.steps.outcomes.select(chosen)
        return {
            "threshold": [self.ranking.as_typed(score) for score in self.steps.scores[chosen]],
            "recall": outcomes.recall.share.tolist(),
            "fpr": outcomes.specificity.opposite.share.tolist(),
            "precision": outcomes.precision.share.tolist(),
        }

    def stops(self) -> list[Stop]:
        thresholds = sorted({*self._allowed(self._slider_thresholds), *self.configured})

        def outcomes_of(evidence: BinaryEvidence) -> Outcomes:
            outcomes = np.array(required(evidence.ranking).outcomes(thresholds))
            for index, threshold in enumerate(self.configured):  # these are exact, however coarse the ranking
                outcomes[..., thresholds.index(threshold)] = evidence.at_threshold(index).outcomes
            return Outcomes(*outcomes)

        outcomes = self.sample.map(outcomes_of)
        columns = {metric.name: metric.measure_each(outcomes) for metric in _STOP_METRICS}
        return [
            {
                "threshold": threshold,
                "counts": [count(cell[index]) for cell in outcomes.whole],
                "metrics": {name: values[index] for name, values in columns.items()},
            }
            for index, threshold in enumerate(thresholds)
        ]

    def gains(self) -> list[Gain]:
        # Where ties or few rows make several targets reach the same score, the last of them stands for all.
        targets = dict(zip(_reaching(self.steps, _TOP_SHARES).tolist(), _TOP_SHARES, strict=True))
        thresholds = self.steps.scores[list(targets)]
        outcomes = self.rankings.map(lambda ranking: ranking.outcomes(thresholds))
        recalls, precisions = binary.RECALL.measure_each(outcomes), binary.PRECISION.measure_each(outcomes)
        shares = outcomes.whole.flagged / (outcomes.whole.flagged + outcomes.whole.cleared)
        return [
            {
                "target": target,
                "share": float(shares[index]),
                "threshold": self.ranking.as_typed(thresholds[index]),
                "recall": recalls[index],
                "precision": precisions[index],
                "lift": float(outcomes.whole.recall.share[index] / shares[index]),
            }
            for index, target in enumerate(targets.values())
        ]

    def calibration(self) -> list[CalibrationBin]:
        """Ten bins of equal width, or of equal count where scores crowd into a few of those, as for a rare outcome."""
        edges: Floats = CALIBRATION_EDGES
        if np.count_nonzero(np.add(*self.ranking.binned(edges)[0])) < _FEWEST_CALIBRATION_BINS:
            edges = self.steps.scores[_reaching(self.steps, edges)]
        edges = np.array(self._spaced(edges.tolist(), "right"))
        observed = proportions(self.rankings.map(lambda ranking: ranking.binned(edges)[0]), undefined="")
        limits, (split, summed) = [0.0, *map(self.ranking.as_typed, edges.tolist()), 1.0], self.ranking.binned(edges)
        return [
            {
                "low": limits[index],
                "high": limits[index + 1],
                "count": count(rows),
                "mean_score": float(summed[index] / rows),
                "observed": observed[index],
            }
            for index, rows in enumerate(split.hits + split.misses)
            if rows
        ]

    def fitted(self) -> Line | None:
        """The regression behind the calibration slope, over the scores of all but the outermost rows."""
        logits = self.ranking.logits
        if not np.isfinite(logits.slope.value):
            return None
        low, high = np.clip(self.steps.scores[_reaching(self.steps, (0.995, 0.005))], 1e-4, 1 - 1e-4)
        scores = np.linspace(low, high, 60)
        return {"x": scores.tolist(), "y": logits.fitted_chances(np.log(scores / (1 - scores))).tolist()}

    def deciles(self, sign: int) -> Spread:
        """On the user's own scale. Each edge is the lowest score that reaches a tenth of the rows."""
        steps = self.steps
        rising = slice(None, None, -sign)
        scores, rows = sign * steps.scores[rising], np.cumsum((steps.positives + steps.negatives)[rising])
        reaching = scores[np.searchsorted(rows[:-1], _TENTHS * rows[-1] * (1 - 1e-12))]
        return spread_over(self.ranking, sorted({self.ranking.as_typed(edge) + 0.0 for edge in reaching}), sign)

    def decision_curve(self) -> DecisionCurve:
        """Net benefit (Vickers and Elkin, 2006): true positives, less false ones at a threshold's odds."""
        every = np.arange(1, 100) / (100 if self.ranking.extent.high > 0.1 else 1000)
        cuts = np.sort(self.steps.scores)
        thresholds = cuts[(cuts > 0) & (cuts < 1)] if self.fewest_rows else every
        outcomes, odds = self.ranking.outcomes(thresholds), thresholds / (1 - thresholds)
        total = outcomes.positives + outcomes.negatives
        return {
            "threshold": thresholds.tolist(),
            "model": ((outcomes.tp - odds * outcomes.fp) / total).tolist(),
            "treat_all": ((outcomes.positives - odds * outcomes.negatives) / total).tolist(),
        }
