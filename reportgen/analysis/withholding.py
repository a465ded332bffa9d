"""Which groups of each slice pages must withhold, so that no small one follows from the others by subtraction."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from reportgen.plan import GroupKey
from reportgen.tally.overlaps import Overlap, parts_of

_Line = frozenset[GroupKey]  # groups whose sum is on the page


def withheld_groups(
    sizes: Mapping[str, Mapping[GroupKey, float]],
    overlaps: Collection[Overlap],
    min_rows: int,
    spared: Mapping[str, GroupKey],
) -> dict[str, set[GroupKey]]:
    """Those under `min_rows`, and enough others to cover them. A slice's `spared` group is the last choice."""
    withheld: dict[str, set[GroupKey]] = {}
    for name in sorted(sizes, key=lambda name: len(sizes[name])):
        lines = [frozenset(sizes[name])]
        for other in sizes if min(sizes[name].values()) < min_rows else ():
            if other != name:
                lines += _lines(parts_of(overlaps, name, other), withheld.get(other, set()))
        withheld[name] = _covered(sizes[name], lines, min_rows, spared.get(name))
    return withheld


def _lines(parts: Sequence[tuple[set[GroupKey], set[GroupKey]]], hidden: set[GroupKey]) -> list[_Line]:
    """The sets of groups whose sums another slice gives. Its `hidden` groups count as one."""
    shown = [frozenset(own) for own, theirs in parts if hidden.isdisjoint(theirs)]
    return [frozenset(key for own, theirs in parts if hidden & theirs for key in own), *shown]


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
