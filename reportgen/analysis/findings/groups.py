"""Rules about the groups of slices."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from reportgen import words
from reportgen.analysis.averages import Average, average_of, least_gap, p_of_difference, pooled_average
from reportgen.analysis.findings.subject import STRONG_EVIDENCE, Findings, Subject, note, warning
from reportgen.analysis.study import Group, small_groups
from reportgen.config.groups import slice_name
from reportgen.results import Finding
from reportgen.stats import significance
from reportgen.stats.metric import Metric
from reportgen.stats.screening import ROWS_FOR_A_MEAN
from reportgen.stats.significance import FALSE_ALARMS

_REVERSAL = 0.02


class _Contrast(NamedTuple):
    slice: str
    group: str
    metric: Metric
    own: Average
    rest: Average

    @property
    def size(self) -> float:
        """The gap, in units of the smallest that matters."""
        gap = abs(self.own.mean - self.rest.mean) * (1 + 1e-12)
        return gap / (least_gap(self.metric, self.rest.mean) or 1e-300)

    @property
    def is_worse(self) -> bool:
        return (self.own.mean < self.rest.mean) == (self.metric.direction == "higher")


def _contrasts(subject: Subject, name: str, metric: Metric) -> Iterator[_Contrast]:
    each = subject.study.groups[name].items()
    averages = {
        g: average for g, group in each if (average := average_of(metric, subject.study.sample(subject.model, group)))
    }
    groups, parts = list(averages), list(averages.values())
    if len(parts) < 2:
        return
    # Running pools from each end give every group its rest without pooling them all again.
    before, after = [parts[0]], [parts[-1]]
    for index in range(1, len(parts)):
        before.append(pooled_average([before[-1], parts[index]]))
        after.append(pooled_average([after[-1], parts[-1 - index]]))
    contrasts = [
        _Contrast(name, group, metric, parts[i], pooled_average(before[:i][-1:] + after[: len(parts) - 1 - i][-1:]))
        for i, group in enumerate(groups)
    ]
    # Two groups make one test, which is told from the side of the worse one.
    yield from [max(contrasts, key=lambda contrast: contrast.is_worse)] if len(parts) == 2 else contrasts


def slice_disparity(subject: Subject) -> Findings:
    task = subject.study.dataset.task_record
    metrics = list(map(task.metric, task.disparity_metrics))
    contrasts = [
        c for name in subject.study.independent_slices for metric in metrics for c in _contrasts(subject, name, metric)
    ]
    p_values = significance.holm([p_of_difference(c.metric, c.own, c.rest) for c in contrasts])
    flagged = defaultdict(list)
    for contrast, p_value in zip(contrasts, p_values, strict=True):
        if p_value < FALSE_ALARMS and contrast.size >= 1:
            flagged[contrast.slice].append(contrast)
    for found in flagged.values():
        told = warning("slice_disparity", _disparity_in_words(subject, found, public=False))
        yield _with_public_message(told, _disparity_in_words(subject, found, public=True))


def _with_public_message(finding: Finding, message: str) -> Finding:
    return finding if message == finding["message"] else finding | {"public_message": message}


def _disparity_in_words(subject: Subject, found: list[_Contrast], *, public: bool) -> str:
    study, name = subject.study, found[0].slice
    groups = study.groups[name]

    def is_withheld(contrast: _Contrast) -> bool:
        return public and groups[contrast.group] in study.withheld

    def named(contrast: _Contrast) -> str:
        is_small = public and study.is_too_small_to_show(groups[contrast.group])
        return small_groups(study.min_rows) if is_small else words.quoted(contrast.group)

    worst = max(found, key=lambda contrast: (not is_withheld(contrast), contrast.is_worse, contrast.size))
    title = study.in_sentence(worst.metric)
    if is_withheld(worst):
        verb = "fares worse than" if worst.is_worse else "differs from"
        return f"By {name}, {named(worst)} {verb} the other rows in {title}, by more than chance is likely to explain."
    own, rest = (words.value_of(worst.metric, average.mean) for average in (worst.own, worst.rest))
    others = dict.fromkeys(f"{named(c)} in {study.in_sentence(c.metric)}" for c in found if c is not worst)
    return (
        f"Where {name} is {words.quoted(worst.group)}, {title} is {own} against {rest} in all other rows"
        f"{subject.at_threshold}, a gap that chance is unlikely to explain."
        + (f" Also unlike the rest: {words.series(others, 4)}." if others else "")
    )


class _Reversal(NamedTuple):
    is_significant: bool
    gap: float
    message: str
    names: tuple[str, str]


def simpson_reversal(subject: Subject) -> Findings:
    study = subject.study
    metric = study.dataset.task_record.metric(study.dataset.task_record.main_metric)
    for name, parts in study.plan.slices.items():
        if len(parts) < 2 or name not in study.independent_slices:
            continue
        averages = {
            group: average_of(metric, study.sample(subject.model, group)) for group in study.groups[name].values()
        }
        for place, part in enumerate(parts):
            by_stratum: dict[str, dict[tuple[str, ...], Average]] = defaultdict(dict)
            members: dict[str, list[Group]] = defaultdict(list)
            titles = study.group_names(part)
            for group, average in averages.items():
                if average and average.n >= ROWS_FOR_A_MEAN:
                    keys = list(study.tally.slices[name].keys[group.place])
                    title = titles[keys.pop(place)]
                    by_stratum[title][tuple(keys)] = average
                    members[title].append(group)
            strata = slice_name([other.column for other in parts if other is not part])
            pairs = combinations(by_stratum.items(), 2)
            if found := [reversal for pair in pairs if (reversal := _reversal(metric, part.column, strata, *pair))]:
                strongest = max(found)
                public = strongest.message
                if any(study.withheld.intersection(members[title]) for title in strongest.names):
                    is_small = any(study.is_too_small_to_show(*members[title]) for title in strongest.names)
                    pair = " with ".join(map(words.quoted, strongest.names))
                    whose = f"with {small_groups(study.min_rows)}" if is_small else f"of {pair}"
                    public = f"By {part.column}, a comparison {whose} reverses within {strata}."
                told = (warning if strongest.is_significant else note)("simpson_reversal", strongest.message)
                yield _with_public_message(told, public)


_Strata = tuple[str, dict[tuple[str, ...], Average]]  # a group's name, and its average in each stratum


def _reversal(metric: Metric, column: str, strata: str, first: _Strata, second: _Strata) -> _Reversal | None:
    cells = [(average, second[1][key]) for key, average in first[1].items() if key in second[1]]
    gaps = [one.mean - other.mean for one, other in cells]
    if len(cells) < 2 or not (min(gaps) > 0 or max(gaps) < 0):
        return None
    pooled = [pooled_average(side) for side in zip(*cells, strict=True)]
    gap = pooled[0].mean - pooled[1].mean
    if gap * gaps[0] >= 0:
        return None
    # Mantel and Haenszel's weights, for the gap within strata.
    weights = [one.n * other.n / (one.n + other.n) for one, other in cells]
    within = sum(weight * each for weight, each in zip(weights, gaps, strict=True)) / sum(weights)
    least = _REVERSAL * (1 if metric.share else pooled_average(pooled).mean)
    mixes = [[cell[side].weight / pooled[side].weight * pooled[side].n for cell in cells] for side in (0, 1)]
    if min(abs(gap), abs(within)) < least or significance.same_mix(*mixes) >= STRONG_EVIDENCE:
        return None
    error = math.sqrt(sum(w * pooled_average(cell).variance for w, cell in zip(weights, cells, strict=True))) / sum(
        weights
    )
    is_significant = max(significance.normal(within, error), p_of_difference(metric, *pooled)) < FALSE_ALARMS
    ahead = int((gap > 0) != (metric.direction == "higher"))
    names, values = [words.quoted(first[0]), words.quoted(second[0])], [words.value_of(metric, p.mean) for p in pooled]
    return _Reversal(
        is_significant,
        abs(gap),
        f"By {column}, {words.in_sentence(metric.title)} is better for {names[ahead]} than for {names[1 - ahead]} "
        f"({values[ahead]} against {values[1 - ahead]}), yet worse within each of the {len(cells)} groups of {strata} "
        f"behind those numbers. The two have a different mix of {strata}, so compare them within its groups.",
        (first[0], second[0]),
    )


RULES = (slice_disparity, simpson_reversal)
