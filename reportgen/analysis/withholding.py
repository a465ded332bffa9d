"""Which groups of each slice pages must withhold, so that no small one follows from the others by subtraction."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from reportgen.config.groups import Slice
from reportgen.plan import GroupKey

_Line = frozenset[GroupKey]  # groups whose sum is on the page


def withheld_groups(
    parts: Mapping[str, Sequence[Slice]],
    sizes: Mapping[str, Mapping[GroupKey, float]],
    min_rows: int,
    spared: Mapping[str, GroupKey],
) -> dict[str, set[GroupKey]]:
    """Those under `min_rows`, and enough others to cover them. A slice's `spared` group is the last choice."""
    withheld: dict[str, set[GroupKey]] = {}
    for name in sorted(sizes, key=lambda name: len(parts[name])):
        lines = [frozenset(sizes[name])]
        for coarser, hidden in withheld.items():
            if columns := _places(parts[coarser], parts[name]):
                lines += _lines(sizes[name], columns, hidden)
        withheld[name] = _covered(sizes[name], lines, min_rows, spared.get(name))
    return withheld


def _places(some: Sequence[Slice], among: Sequence[Slice]) -> list[int]:
    """Where each of some columns is in a crossing, or nothing if one is not."""
    ways = [(part.column, part.bins, part.by) for part in among]
    wanted = [(part.column, part.bins, part.by) for part in some]
    return list(map(ways.index, wanted)) if all(way in ways for way in wanted) else []


def _lines(keys: Collection[GroupKey], columns: Sequence[int], hidden: Collection[GroupKey]) -> list[_Line]:
    """The groups within each group of a coarser slice, whose `hidden` groups count as one."""
    within = defaultdict[GroupKey, set[GroupKey]](set)
    for key in keys:
        coarse = tuple(key[place] for place in columns)
        within[() if coarse in hidden else coarse].add(key)
    return [frozenset(within[coarse]) for coarse in sorted(within)]


def _covered(
    sizes: Mapping[GroupKey, float], lines: Sequence[_Line], min_rows: int, spared: GroupKey | None
) -> set[GroupKey]:
    """Each line ends with nothing withheld, or with two groups or more that have `min_rows` rows between them."""
    withheld = {key for key, size in sizes.items() if size < min_rows}
    lines_of = defaultdict[GroupKey, list[_Line]](list)
    for line in lines:
        for key in line:
            lines_of[key].append(line)

    def is_exposed(line: _Line) -> bool:
        hidden = line & withheld
        return 0 < len(hidden) < len(line) and (len(hidden) == 1 or sum(map(sizes.__getitem__, hidden)) < min_rows)

    def cost(key: GroupKey) -> tuple[object, ...]:
        """A group in a line that is still whole would call for one more there."""
        return sum(line.isdisjoint(withheld) for line in lines_of[key]), key == spared, sizes[key], key

    waiting = list(lines)
    while waiting:
        if is_exposed(line := waiting.pop()):
            withheld.add(chosen := min(line - withheld, key=cost))
            waiting += lines_of[chosen]
    return withheld
