"""A finished tally with names for its classes and groups, as samples to measure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from reportgen import words
from reportgen.analysis.withholding import withheld_groups
from reportgen.config import Dataset
from reportgen.config.groups import Slice, slice_name
from reportgen.errors import ConfigError, listed, suggestion
from reportgen.plan import ALL_ROWS, Plan
from reportgen.results import DEFAULT_MIN_ROWS, MISSING_GROUP
from reportgen.sources.batch import BLANK, ZERO_WEIGHT, Reason
from reportgen.sources.labels import Classes, group_key
from reportgen.sources.names import Names, in_order
from reportgen.stats.arrays import Extent, required
from reportgen.stats.catalog import OF_PROBABILITIES
from reportgen.stats.catalog.drift import PSI
from reportgen.stats.estimators import Pair
from reportgen.stats.evidence import Evidence, Pairing
from reportgen.stats.metric import Metric
from reportgen.stats.ranking import Ranking
from reportgen.stats.sample import Sample, kish_size
from reportgen.tally.clusters import BUCKETS
from reportgen.tally.grouping import NO_BIN
from reportgen.tally.merging import leave_out_each, leaves, take
from reportgen.tally.tally import Layer, Tally
from reportgen.terms import Terms


class Group(NamedTuple):
    """A set of rows, by its place on the leading axis of its slice's tally."""

    slice: str
    place: int


EVERYONE = Group(ALL_ROWS, 0)


@dataclass(frozen=True)
class Study:
    """`labels` are the classes or bins, in the order of the tally's positions."""

    plan: Plan
    tally: Tally
    names: Names
    labels: list[str]
    confidence: float
    min_rows: int
    columns: Mapping[str, list[str]]  # that held each model's output, unless a matrix was typed in
    _samples: dict[tuple[str, Group], Sample[Any]] = field(default_factory=dict, init=False)
    _metrics: dict[tuple[str, int | None], list[Metric]] = field(default_factory=dict)

    @property
    def dataset(self) -> Dataset:
        return self.plan.dataset

    @property
    def baseline(self) -> str:
        return next(iter(self.plan.models))

    @cached_property
    def label_names(self) -> dict[str, str]:
        """What pages call the labels that the config names. Labels that would share a name keep their own beside it."""
        if not self.dataset.names:
            return {}
        classes = Classes(binary=self.dataset.task_record.has_two_classes)
        given = {classes.key(label): name for label, name in self.dataset.names.items()}
        names = {label: self.dataset.names.get(label) or given.get(classes.key(label), label) for label in self.labels}
        uses = Counter(names.values())
        names = {label: name if uses[name] == 1 else f"{name} ({label})" for label, name in names.items()}
        if not given.keys() & map(classes.key, self.labels):
            raise ConfigError(
                f"`names` of {self.dataset.name} is for {listed(self.dataset.names, 4)}, but the labels are "
                f"{listed(self.labels, 4)}. Map each label to its name."
            )
        return {label: name for label, name in names.items() if name != label}

    @property
    def terms(self) -> Terms:
        return Terms(self.dataset.terms)

    def in_sentence(self, metric: Metric) -> str:
        return self.terms.in_sentence(metric.title)

    def quoted(self, label: str) -> str:
        """A label as a sentence has it."""
        return words.quoted(self.label_names.get(label, label))

    @cached_property
    def groups(self) -> dict[str, dict[str, Group]]:
        """The groups of each slice by their names, in the order to show them."""
        return {name: self.named_groups(name) for name in self.dataset.all_slices}

    @cached_property
    def reference_groups(self) -> dict[str, str]:
        """The name of the group that the others are compared with, for each slice that has one."""
        found = {}
        for name, parts in self.dataset.all_slices.items():
            if wanted := [part.reference for part in parts if part.reference]:
                each = zip(map(self.group_names, parts), wanted, strict=True)
                found[name] = slice_name([names.get(group_key(text), text) for names, text in each])
                if found[name] not in self.groups[name]:
                    hint = suggestion(found[name], self.groups[name])
                    raise ConfigError(f"The slice {name!r} has no group {found[name]!r} to be its `reference`. {hint}")
        return found

    @cached_property
    def headlines(self) -> list[str]:
        each_model = [[metric.name for metric in self.metrics(model)] for model in self.plan.models]
        return self.dataset.task_record.headlines_among(self.dataset.headline_names, each_model)

    @property
    def answers(self) -> list[str]:
        """The labels without that of no answer."""
        return self.labels[:-1] if self.plan.abstains else self.labels

    @cached_property
    def independent_slices(self) -> list[str]:
        """The slices that no model's output defines. Others, such as risk bands, differ by construction."""
        outputs = {column.casefold() for columns in self.columns.values() for column in columns}
        return [
            name
            for name in self.groups
            if not any(
                part.column.casefold() in outputs
                or any(self._are_bands(model, name, place) for model in self.plan.models)
                for place, part in enumerate(self.plan.slices[name])
            )
        ]

    def _are_bands(self, model: str, name: str, place: int) -> bool:
        """Whether the groups of one column of a slice each have their own range of a model's one score."""
        groups, extents = self.tally.slices[name], defaultdict[str, Extent](Extent)
        if len(rankings := leaves(groups.whole.models[model], Ranking)) != 1:
            return False
        for index, key in enumerate(groups.keys):
            extents[key[place]] += take(rankings[0], index).extent
        rising = sorted(extents.values(), key=astuple)
        may_touch = bool(rankings[0].dropped) and rising[0] != rising[-1]  # coarse scores fall together at a border
        return len(rising) > 1 and all(a.high < b.low or (may_touch and a.high == b.low) for a, b in pairwise(rising))

    def group_names(self, part: Slice) -> dict[str, str]:
        """What each key in one column of a slice is called."""
        if part.bins is None:
            return in_order(self.names.groups[part.column, part.by], part.labels)
        return {label: label for label in self.plan.slice_bins[part].labels} | {NO_BIN: MISSING_GROUP}

    def named_groups(self, name: str) -> dict[str, Group]:
        columns = [self.group_names(part) for part in self.plan.slices[name]]
        orders = [{key: place for place, key in enumerate(column)} for column in columns]
        keyed = sorted(
            enumerate(self.tally.slices[name].keys), key=lambda each: list(map(dict.get, orders, each[1], strict=True))
        )
        return {
            slice_name(list(map(dict.__getitem__, columns, keys, strict=True))): Group(name, place)
            for place, keys in keyed
        }

    def rows(self, group: Group = EVERYONE) -> int:
        if isinstance(self.dataset.counts, tuple):
            return sum(map(sum, self.dataset.counts))
        return int(self.tally.slices[group.slice].whole.rows[group.place])

    def size(self, group: Group = EVERYONE) -> float:
        """How many rows there are, each counted as often as a frequency weight says."""
        weights = self.tally.slices[group.slice].whole.models[self.baseline].weight
        return self.rows(group) if self.plan.has_sampling_weights else float(weights[group.place])

    @property
    def independent_rows(self) -> float:
        """At the least, as the rows of a cluster may be all alike."""
        rows = float(kish_size(self.sample(self.baseline).unclustered().map(lambda evidence: evidence.weight)))
        return min(rows, self.tally.clusters.count) if self.tally.clusters else rows

    @cached_property
    def withheld(self) -> set[Group]:
        """The groups whose own numbers no page gives: the small ones, and those that cover them."""
        keys = {name: self.tally.slices[name].keys for name in self.groups}
        sizes = {name: {key: self.size(Group(name, i)) for i, key in enumerate(keys[name])} for name in keys}
        spared = {name: keys[name][self.groups[name][title].place] for name, title in self.reference_groups.items()}
        found = withheld_groups(sizes, self.tally.overlaps, self.min_rows, spared)
        return {Group(name, i) for name in keys for i, key in enumerate(keys[name]) if key in found[name]}

    @cached_property
    def covers(self) -> dict[str, list[str]]:
        """In each slice, the groups that are withheld only so that a small one cannot be worked out."""
        large = {group for group in self.withheld if not self.is_too_small_to_show(group)}
        return {name: [title for title in groups if groups[title] in large] for name, groups in self.groups.items()}

    def is_too_small_to_show(self, *groups: Group) -> bool:
        return sum(map(self.size, groups)) < self.min_rows

    @property
    def fewest_rows_shown(self) -> int:
        """How many rows must stand behind each point of a picture, where the config shows no example rows."""
        return 0 if self.dataset.examples else max(self.min_rows, DEFAULT_MIN_ROWS)

    @property
    def lost_rows(self) -> dict[Reason, int]:
        """The excluded rows that stood for something, which blank rows and those of no weight did not."""
        return {r: rows for r, rows in sorted(self.tally.excluded.items()) if rows and r not in (BLANK, ZERO_WEIGHT)}

    @property
    def lost_share(self) -> float:
        """Under frequency weights a lost row counts as often as it stands for."""
        weight = self.dataset.weight
        lost = self.tally.lost_weight if weight and weight.kind == "frequency" else sum(self.lost_rows.values())
        return lost / (lost + self.size())

    def sample(self, model: str, group: Group = EVERYONE, label: int | None = None) -> Sample[Any]:
        """A model's evidence, of the class that its task has, or that of one label against the rest."""
        if (model, group) not in self._samples:
            sample = self._sample(group, lambda layer: layer.models[model])
            if self.plan.abstains:
                sample = sample.map(lambda evidence: replace(evidence, silent=len(self.answers)))
            self._samples[model, group] = sample
        return one_label(self._samples[model, group], label)

    def pair(self, first: str, second: str, group: Group = EVERYONE, label: int | None = None) -> Pair:
        joint = Sample(Pairing(), self.confidence)
        if not self.plan.has_clusters:  # the jackknife needs only each model's own evidence
            joint = one_label(self._sample(group, lambda layer: layer.pairs[first, second]), label)
        return Pair(self.sample(first, group, label), self.sample(second, group, label), joint)

    def metrics(self, model: str, label: int | None = None) -> list[Metric]:
        """The metrics that a model's evidence gives, for the task or for one of its labels."""
        if (model, label) not in self._metrics:
            settings = self.plan.models[model]
            is_unbounded = self.dataset.is_scored(settings) and not has_probabilities(
                self.sample(model, label=label).whole
            )
            lacking = (PSI, *(OF_PROBABILITIES if is_unbounded else ()))
            offered = self.dataset.metrics_of(settings, one_label=label is not None)
            self._metrics[model, label] = [metric for metric in offered if metric not in lacking]
        return self._metrics[model, label]

    def reported(self, model: str, group: Group, label: int | None = None) -> list[Metric]:
        """A group has an optional metric only if that is a headline."""
        metrics = self.metrics(model, label)
        return metrics if group == EVERYONE else [m for m in metrics if not m.is_optional or m.name in self.headlines]

    def _sample(self, group: Group, part: Callable[[Layer], Any]) -> Sample[Any]:
        groups, clusters, left_out = self.tally.slices[group.slice], self.tally.clusters, None
        if groups.buckets:
            ends = np.searchsorted(required(groups.bucket_numbers), BUCKETS * (group.place + np.arange(2)))
            left_out = leave_out_each(take(part(groups.buckets), slice(*ends.tolist())))
        whole, squared = (layer and take(part(layer), group.place) for layer in (groups.whole, groups.squared))
        return Sample(whole, self.confidence, squared, left_out, self.size() / clusters.count if clusters else 1.0)


def one_label(sample: Sample[Any], index: int | None) -> Sample[Any]:
    return sample if index is None else sample.map(lambda part: part.one_label(index))


def has_probabilities(evidence: Evidence) -> bool:
    """Whether all scores lie within 0 to 1."""
    return not evidence.sums.get("no_probability")


def small_groups(min_rows: int, number: int = 1) -> str:
    """What pages call groups that they may not name."""
    return f"{'a group' if number == 1 else f'{number:,} groups'} of under {words.counted(min_rows, 'row')}"


def with_one_group(study: Study, members: Sequence[Group]) -> Study:
    """As if the rows of some groups of a slice were all in the first of them."""
    name = members[0].slice
    tally = study.tally.slices[name]
    places = np.arange(len(tally.keys))
    places[[group.place for group in members]] = members[0].place
    merged = study.tally.slices | {name: tally.regrouped(places, tally.keys)}
    return replace(study, tally=replace(study.tally, slices=merged))


def pool_title(covers: list[str], members: int, noun: str) -> str:
    return f"{words.series(covers, 3)} + {words.counted(members - len(covers), f'small {noun}')}"
