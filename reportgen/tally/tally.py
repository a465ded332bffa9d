"""The tally of a dataset. Batches, files, threads and machines all go through `Tally.of` and `combine`."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from reportgen.config.settings import MAX_CLASSES
from reportgen.errors import DataError
from reportgen.plan import ALL_ROWS, GroupKey, Plan, Selection
from reportgen.sources.batch import Batch, Reason, Spellings
from reportgen.stats.arrays import Floats, Ints, required
from reportgen.stats.cells import Cells
from reportgen.stats.evidence import Evidence, Pairing
from reportgen.stats.groups import Groups
from reportgen.stats.histogram import Histogram, bits_to_drop
from reportgen.tally.by_task import output_of
from reportgen.tally.clusters import BUCKETS, Clusters
from reportgen.tally.examples import Examples
from reportgen.tally.grouping import GroupedRows, check_group_count, compacted, groups_of
from reportgen.tally.merging import leaves, pool, transform
from reportgen.tally.outputs import Output
from reportgen.tally.overlaps import Overlap, overlaps_of
from reportgen.tally.repeats import Repeats
from reportgen.tally.scatter import Scatter
from reportgen.tally.selection import Picked, selected

_Pairs = Mapping[tuple[str, str], tuple[Output, Output]]


@dataclass(frozen=True)
class Layer:
    """Each model and each pair of models on some sets of rows, which run along the leading axis."""

    rows: Floats
    models: dict[str, Evidence]
    pairs: dict[tuple[str, str], Pairing]

    @classmethod
    def of(cls, outputs: Mapping[str, Output], rows: GroupedRows, pairs: _Pairs) -> Self:
        models = {name: output.evidence(rows) for name, output in outputs.items()}
        return cls(rows.count, models, {pair: first.pairing(second, rows) for pair, (first, second) in pairs.items()})


@dataclass(frozen=True)
class SliceTally:
    """The groups of a slice. Sampling weights add a layer with each weight squared, and clusters one of buckets."""

    keys: Sequence[GroupKey]
    whole: Layer
    squared: Layer | None = None
    buckets: Layer | None = None
    bucket_numbers: Ints | None = None  # of each set in `buckets`, rising: its group times `BUCKETS`, plus its bucket

    @classmethod
    def of(
        cls,
        plan: Plan,
        name: str,
        grouping: tuple[Groups, list[GroupKey]],
        batch: Batch,
        outputs: Mapping[str, Output],
        buckets: Ints | None,
    ) -> Self:
        groups, keys = grouping
        rows = GroupedRows(name, keys, groups, batch.weights, len(batch), for_variance=False)
        if plan.estimates_only:
            return cls(keys, Layer.of(outputs, rows, {}))
        pairs = _beside_baseline(outputs) if name in plan.dataset.all_slices else {}
        pairs |= {(first, second): (outputs[first], outputs[second]) for first, second in plan.pairs.get(name, ())}
        return cls._with_variances(plan, rows, outputs, pairs, buckets)

    @classmethod
    def of_sets(
        cls,
        plan: Plan,
        selection: Selection,
        sets: Sequence[Picked],
        batch: Batch,
        outputs: Mapping[str, Output],
        buckets: Ints | None,
    ) -> Self:
        """A group's key is a number, whose bits say which sets its rows are in."""
        bits = sum((np.left_shift(each.rows, bit, dtype=np.int16) for bit, each in enumerate(sets)), np.int16(0))
        patterns, codes = compacted(np.asarray(bits))
        keys = [(str(pattern),) for pattern in patterns.tolist()]
        rows = GroupedRows(selection.name, keys, Groups.of(codes, len(keys)), batch.weights, len(batch), False)
        bare = {model: outputs[model].bare for model in (next(iter(outputs)), selection.model)}
        if selection.kind == "changed":
            return cls(keys, Layer.of(bare, rows, {}))
        return cls._with_variances(
            plan, rows, bare, _beside_baseline(bare) if selection.kind == "worse" else {}, buckets
        )

    @classmethod
    def _with_variances(
        cls, plan: Plan, rows: GroupedRows, outputs: Mapping[str, Output], pairs: _Pairs, buckets: Ints | None
    ) -> Self:
        # The jackknife needs only each model's estimates, and takes the place of every other variance.
        pairs, is_linearised = (pairs, True) if buckets is None else ({}, False)
        whole = Layer.of(outputs, replace(rows, for_variance=is_linearised and not plan.has_sampling_weights), pairs)
        tally = cls(rows.keys, whole)
        if plan.has_sampling_weights:
            squared = replace(rows, weights=required(rows.weights) ** 2, for_variance=is_linearised)
            tally = replace(tally, squared=Layer.of(outputs, squared, pairs))
        if buckets is not None:
            numbers, codes = compacted(rows.groups.each_row(np.arange(len(rows.keys))) * BUCKETS + buckets)
            layer = Layer.of(outputs, replace(rows, groups=Groups.of(codes, len(numbers))), {})
            tally = replace(tally, buckets=layer, bucket_numbers=numbers)
        return tally

    def with_layers(self, change: Callable[[Layer], Layer]) -> Self:
        squared, buckets = (layer and change(layer) for layer in (self.squared, self.buckets))
        return replace(self, whole=change(self.whole), squared=squared, buckets=buckets)

    def regrouped(self, places: Ints, keys: Sequence[GroupKey]) -> SliceTally:
        """With group i moved into group `places[i]`."""
        return _pooled([self], [places], keys, [np.arange(BUCKETS)] if self.buckets else [])


def _beside_baseline(outputs: Mapping[str, Output]) -> dict[tuple[str, str], tuple[Output, Output]]:
    (baseline, first), *others = outputs.items()
    return {(baseline, model): (first.bare, second.bare) for model, second in others}


@dataclass(frozen=True)
class Tally:
    read: Counter[str] = field(default_factory=Counter)
    excluded: Counter[Reason] = field(default_factory=Counter)
    lost_weight: float = 0.0
    spellings: Spellings = field(default_factory=Counter)
    classes: Sequence[str] = ()  # the key of the class at each position
    slices: dict[str, SliceTally] = field(default_factory=dict)  # empty while no row has been used
    examples: dict[tuple[str, int], Examples] = field(default_factory=dict)  # by model and label, or selection and set
    scatters: dict[str, Scatter] = field(default_factory=dict)
    clusters: Clusters | None = None
    repeats: Repeats | None = None
    overlaps: frozenset[Overlap] = frozenset()

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, plan: Plan, batch: Batch) -> Self:
        tally = cls(batch.read, batch.excluded, batch.lost_weight, batch.spellings, tuple(batch.classes))
        if not len(batch):
            return tally
        outputs = {name: output_of(plan, name, batch) for name in plan.models}
        clusters = None if batch.clusters is None or plan.estimates_only else Clusters.of(batch.clusters)
        buckets = clusters.buckets(required(batch.clusters)) if clusters else None
        groupings = {name: groups_of(plan, batch, name) for name in plan.slices}
        slices = {name: SliceTally.of(plan, name, each, batch, outputs, buckets) for name, each in groupings.items()}
        tally = replace(tally, slices=slices)
        if plan.estimates_only:
            return tally
        count = plan.dataset.examples
        matrices = {(name, i): each for name, output in outputs.items() for i, each in enumerate(output.matrices)}
        examples = {key: Examples.of(each.candidates, batch, count) for key, each in matrices.items() if count}
        for selection, sets in selected(plan, batch, outputs):
            if selection.kind != "confident":
                tally.slices[selection.name] = SliceTally.of_sets(plan, selection, sets, batch, outputs, buckets)
            for number, each in enumerate(sets):
                if count and each.erring.any():
                    candidates = outputs[each.model].candidates
                    examples[selection.name, number] = Examples.among(candidates, batch, each.erring, count)
        return replace(
            tally,
            examples=examples,
            scatters={name: scatter for name, output in outputs.items() if (scatter := output.scatter(plan, batch))},
            clusters=clusters,
            repeats=None if batch.ids is None or clusters else Repeats.of(batch.ids),
            overlaps=overlaps_of({name: groupings[name] for name in plan.dataset.all_slices}),
        )

    @property
    def used(self) -> int:
        return int(self.slices[ALL_ROWS].whole.rows[0]) if self.slices else 0

    def renumbered(self, positions: Ints) -> Self:
        """The tally with each class or bin at position i moved to `positions[i]`."""
        if np.array_equal(positions, np.arange(len(positions))):
            return self

        def renumber(layer: Layer) -> Layer:
            return transform(layer, Cells, lambda cells: cells.renumbered(positions))

        return replace(
            self,
            slices={name: groups.with_layers(renumber) for name, groups in self.slices.items()},
            examples={key: examples.renumbered(positions) for key, examples in self.examples.items()},
        )

    def with_classes(self, keys: Sequence[str]) -> Self:
        position = {key: index for index, key in enumerate(keys)}
        # A key may be absent if only excluded rows had it, and then no cell refers to it.
        positions = np.array([position.get(key, 0) for key in self.classes], dtype=np.int64)
        return replace(self.renumbered(positions), classes=tuple(keys))


@np.errstate(all="ignore")
def combine(plan: Plan, left: Tally, right: Tally) -> Tally:
    """The tally of the rows of both, within the plan's memory budget."""
    classes = tuple(dict.fromkeys([*left.classes, *right.classes]))
    if len(classes) > MAX_CLASSES:
        raise DataError(
            f"there are at least {len(classes):,} classes, past the limit of {MAX_CLASSES:,}. "
            "If the values are continuous, use `task: regression`."
        )
    right = right.with_classes(classes)
    clusters, slices = _plus(left.clusters, right.clusters), left.slices or right.slices
    if left.slices and right.slices:
        moves = [required(side.clusters).buckets_among(clusters) for side in (left, right) if clusters]
        slices = {name: _combined(name, left.slices[name], right.slices[name], moves) for name in slices}
    return Tally(
        left.read + right.read,
        left.excluded + right.excluded,
        left.lost_weight + right.lost_weight,
        left.spellings + right.spellings,
        classes,
        {name: _within_budget(plan, name, groups) for name, groups in slices.items()},
        left.examples | {key: _plus(left.examples.get(key), more) for key, more in right.examples.items()},
        left.scatters | {key: _plus(left.scatters.get(key), more) for key, more in right.scatters.items()},
        clusters,
        _plus(left.repeats, right.repeats),
        left.overlaps | right.overlaps,
    )


def _plus[Addable: Any](left: Addable | None, right: Addable) -> Addable:
    """None stands for a part that one side never needed."""
    total: Addable = right if left is None else left if right is None else left + right
    return total


def _combined(name: str, left: SliceTally, right: SliceTally, bucket_moves: Sequence[Ints]) -> SliceTally:
    position = {key: index for index, key in enumerate(dict.fromkeys([*left.keys, *right.keys]))}
    check_group_count(name, len(position))
    places = [np.array([position[key] for key in side.keys]) for side in (left, right)]
    return _pooled([left, right], places, list(position), bucket_moves)


def _pooled(
    sides: Sequence[SliceTally], places: Sequence[Ints], keys: Sequence[GroupKey], bucket_moves: Sequence[Ints]
) -> SliceTally:
    whole, squared = pool([(side.whole, side.squared) for side in sides], places, len(keys))
    if not sides[0].buckets:
        return SliceTally(keys, whole, squared)
    old = [np.divmod(required(side.bucket_numbers), BUCKETS) for side in sides]
    each = zip(old, places, bucket_moves, strict=True)
    numbers, moved = compacted(np.concatenate([p[groups] * BUCKETS + to[buckets] for (groups, buckets), p, to in each]))
    buckets = pool([side.buckets for side in sides], np.split(moved, [len(old[0][0])])[: len(sides)], len(numbers))
    return SliceTally(keys, whole, squared, buckets, numbers)


def _within_budget(plan: Plan, name: str, groups: SliceTally) -> SliceTally:
    """Coarsens the histograms of each model together, if they have outgrown their share of memory."""

    def fitted(evidence: Evidence, in_buckets: bool) -> Evidence:
        histograms = leaves(evidence, Histogram)
        budget = plan.exact_values(max(len(histograms) // 2, 1), name, in_buckets=in_buckets)
        bits = bits_to_drop(histograms, budget)
        return transform(evidence, Histogram, lambda histogram: histogram.coarsened(bits)) if bits else evidence

    return groups.with_layers(
        lambda layer: replace(layer, models={m: fitted(e, layer is groups.buckets) for m, e in layer.models.items()})
    )
