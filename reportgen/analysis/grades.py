"""Risk grades: in each, the rate that the scores expect beside the one that was observed."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
lazy from scipy.stats import binomtest

from reportgen.analysis.study import Study, has_probabilities, pool_title, with_one_group
from reportgen.config.settings import GRADES
from reportgen.planning.bins import slice_bins
from reportgen.planning.survey import Survey
from reportgen.results import Grade, View
from reportgen.stats.arrays import Extent, Floats, count, required
from reportgen.stats.bins import Bins
from reportgen.stats.catalog.scores import PROMISE
from reportgen.stats.evidence import BinaryEvidence
from reportgen.stats.groups import Groups
from reportgen.stats.histogram import Histogram
from reportgen.stats.sample import Sample, kish_size, proportions, rate
from reportgen.stats.table import Split

# Of some grades together: their mean score and their outcomes.
_Measure = Callable[[Sequence[str]], tuple[float, Sample[Split]]]


def add_grades(view: View, study: Study, model: str) -> None:
    sizes, measure = (_of_column if GRADES in study.plan.slices else _of_bins)(study, model)
    are_probabilities = has_probabilities(study.sample(model).whole)

    def grade(title: str, labels: Sequence[str]) -> Grade:
        expected, outcomes = measure(labels)
        rows, observed = count(sum(sizes[label] for label in labels)), proportions(outcomes, undefined="")[0]
        found = Grade(label=title, rows=rows, expected=None, observed=observed, p_value=None)
        share, n, _ = map(float, rate(outcomes))
        if are_probabilities:
            found["expected"] = min(max(expected, 0.0), 1.0)
        if found["expected"] is not None and n >= 0.5:
            found["p_value"] = float(binomtest(round(share * round(n)), round(n), found["expected"]).pvalue)
        return found

    view["grades"] = [grade(label, [label]) for label in sizes]
    small = [place for place, size in enumerate(sizes.values()) if size < study.min_rows]
    labels, large = list(sizes), [place for place in range(len(sizes)) if place not in small]
    if small and large and sum(sizes[labels[place]] for place in small) < study.min_rows:
        # Grades are ranked, so a neighbour covers them with the least change to its own rate.
        cover = labels[min(large, key=lambda place: abs(place - small[0]))]
        members = [cover, *(labels[place] for place in small)]
        view["grade_pool"] = {"cover": cover, "grade": grade(pool_title([cover], len(members), "grade"), members)}


def _of_column(study: Study, model: str) -> tuple[dict[str, float], _Measure]:
    groups = study.named_groups(GRADES)

    def measure(labels: Sequence[str]) -> tuple[float, Sample[Split]]:
        members = [groups[label] for label in labels]
        sample = (with_one_group(study, members) if members[1:] else study).sample(model, members[0])
        outcomes = sample.map(lambda evidence: Split(evidence.outcomes.positives, evidence.outcomes.negatives))
        return float(sample.whole.moments[PROMISE].mean(1)), outcomes

    return {label: study.size(group) for label, group in groups.items()}, measure


def _of_bins(study: Study, model: str) -> tuple[dict[str, float], _Measure]:
    sample, sign = study.sample(model), study.plan.models[model].score_sign
    sides = required(sample.whole.ranking).sides
    scores = np.concatenate([_as_written(side, sign) for side in sides])
    every = Histogram.of(scores, np.concatenate([side.counts for side in sides]), Groups(shape=(1,)))
    survey = Survey(every, len(every), Extent(float(str(scores.min())), float(str(scores.max()))), False, Extent())
    bins = slice_bins(required(study.dataset.grades).bins, study.dataset.closed, survey)
    outcomes = sample.map(partial(_in_bins, bins, sign))
    # Sampling weights hide the number of rows, which is at least their effective number.
    sizes = kish_size(outcomes.unclustered().map(lambda split: split.hits + split.misses)).round()
    summed = np.bincount(bins.assign(every.values.astype(scores.dtype)), every.values * every.counts, bins.size)

    def measure(labels: Sequence[str]) -> tuple[float, Sample[Split]]:
        places = list(map(bins.labels.index, labels))
        own = outcomes.map(partial(_in_some_bins, places))
        return float(summed[places].sum() / np.add(*own.whole)), own

    return {bins.labels[place]: sizes[place] for place in np.flatnonzero(sizes).tolist()}, measure


def _as_written(side: Histogram, sign: int) -> Floats:
    return (sign * side.values).astype(np.float32 if side.single else float)


def _in_bins(bins: Bins, sign: int, evidence: BinaryEvidence) -> Split:
    sides = required(evidence.ranking).sides
    return Split(*(side.groups.table(bins.assign(_as_written(side, sign)), bins.size, side.counts) for side in sides))


def _in_some_bins(places: list[int], split: Split) -> Split:
    return Split(split.hits[..., places].sum(axis=-1), split.misses[..., places].sum(axis=-1))
