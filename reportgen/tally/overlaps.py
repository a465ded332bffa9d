"""Which groups of two slices share rows. A county that is made of whole towns gives away the sum of those towns."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from reportgen.plan import GroupKey
from reportgen.stats.arrays import Ints
from reportgen.stats.groups import Groups

Member = tuple[str, GroupKey]  # a slice and one of its groups
Overlap = tuple[Member, Member]


def overlaps_of(slices: Mapping[str, tuple[Groups, Sequence[GroupKey]]]) -> frozenset[Overlap]:
    """Only enough pairs to connect the groups that are connected, so that few are kept however many rows there are."""
    found = set[Overlap]()
    for (one, (groups, keys)), (other, (others, other_keys)) in combinations(slices.items(), 2):
        codes = groups.each_row(np.arange(len(keys)) * len(other_keys)) + others.each_row(np.arange(len(other_keys)))
        rows, columns = np.divmod(np.flatnonzero(np.bincount(codes)), len(other_keys))
        labels = _components(rows, columns + len(keys), len(keys) + len(other_keys)).tolist()
        own = [(label, (one, key)) for label, key in zip(labels[: len(keys)], keys, strict=True)]
        across = [(label, (other, key)) for label, key in zip(labels[len(keys) :], other_keys, strict=True)]
        own_anchors, their_anchors = dict(own), dict(across)
        found.update((member, their_anchors[label]) for label, member in own)
        found.update((own_anchors[label], member) for label, member in across)
    return frozenset(found)


def parts_of(overlaps: Collection[Overlap], one: str, other: str) -> list[tuple[set[GroupKey], set[GroupKey]]]:
    """The smallest sets of groups of one slice and of the other that hold the very same rows."""
    pairs = [pair for pair in overlaps if {pair[0][0], pair[1][0]} == {one, other}]
    places = {member: place for place, member in enumerate(sorted({member for pair in pairs for member in pair}))}
    rows, columns = np.array([[places[member] for member in pair] for pair in pairs]).T
    parts: dict[int, tuple[set[GroupKey], set[GroupKey]]] = {}
    for (name, key), label in zip(places, _components(rows, columns, len(places)).tolist(), strict=True):
        parts.setdefault(label, (set(), set()))[name == other].add(key)
    return list(parts.values())


def _components(rows: Ints, columns: Ints, size: int) -> Ints:
    graph = coo_array((np.ones(len(rows)), (rows, columns)), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1])
