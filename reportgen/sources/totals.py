"""Finds a row of totals, which a regression would take for one more case.

Totals make up half of a column's sum, wherever they stand. That is looked for in each file and in all of them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import DataError
from reportgen.sources.arrays import Indices, Mask
from reportgen.sources.numbers import FloatColumn
from reportgen.sources.reader import RowOrigins

_MOST_TOTALS = 256  # in one batch
_MOST_AVERAGED = 10_000  # among more rows, one of averages moves no metric by over 0.01%
_SMALL_COUNT = 20  # whole numbers below this often add up by chance
_CAPTION = re.compile(
    r"all|(.* )?(sub-?)?(total[es]?|totaal|sum|summ[ae]|somme|gesamt\w*|overall|итого|[合总][計计])( ?[:(\d].*)?", re.I
)
_AVERAGE_CAPTION = re.compile(
    r"(overall |grand )?(averages?|avg\.?|means?|moyenne|mittelwert|durchschnitt|promedio|m[eé]dia|среднее|平均):?",
    re.I,
)


@dataclass(frozen=True, eq=False)
class Sums:
    """A note of what a batch's truths and predictions add up to, and of the rows that are large enough to be totals."""

    file: str
    sums: NDArray[np.float64]
    nonzero: int
    large: NDArray[np.float64]  # a truth and a prediction in each row
    places: Sequence[tuple[str, int]]
    largest_other: float
    rows: Indices  # of the large ones, in the batch


@dataclass(frozen=True, eq=False)
class Opening:
    """Where a batch starts in a file, and its rows whose truth is more than all above them in it add up to."""

    place: tuple[str, int]
    size: float  # of all its truths together
    nonzero: int
    outsized: Sequence[tuple[int, float]]


@dataclass(frozen=True, order=True)
class Suspect:
    """A row with the sums or means of others. Unless that is beyond chance, it counts only if a cell says so too."""

    place: tuple[str, int]
    beyond_chance: bool
    is_average: bool = False


class CellText(NamedTuple):
    row: int
    text: str
    is_unique: bool  # in its column, among the rows that were read with it


@np.errstate(over="ignore", invalid="ignore")
def notes_on_totals(
    truth: FloatColumn, prediction: FloatColumn, used: Mask | None, origins: RowOrigins
) -> Iterable[Sums | Suspect | Opening]:
    """The sums of a batch. The small files that it may join are whole, so each is judged at once."""
    if used is not None:
        truth, prediction = np.nan_to_num(truth), np.nan_to_num(prediction)
    sizes = np.abs(truth if used is None else truth * used)

    def sums(start: int, stop: int) -> Sums:
        return _sums(truth[start:stop], prediction[start:stop], sizes[start:stop].copy(), origins, start)

    whole = sums(0, len(truth))
    notes: list[Sums | Suspect | Opening] = [whole]
    large = whole.rows[(np.abs(truth[whole.rows]) >= _SMALL_COUNT) | (truth[whole.rows] % 1 != 0)]
    if len(origins.files) == 1 and len(truth):
        notes.append(_opening(sizes, large, origins))
    files, numbers = origins.locate(_subtotals(truth, prediction, large))
    notes += [Suspect(place, False) for place in zip(files, numbers.tolist(), strict=True)]
    for start, stop in pairwise(origins.bounds):
        notes += suspects_in([sums(start, stop)]) if len(origins.files) > 1 else ()
        if stop - start <= _MOST_AVERAGED:
            rows = np.arange(start, stop) if used is None else start + np.flatnonzero(used[start:stop])
            files, numbers = origins.locate(rows[_averages(np.array([truth[rows], prediction[rows]], np.float64))])
            notes += [Suspect(place, False, True) for place in zip(files, numbers.tolist(), strict=True)]
    return notes


def _subtotals(truth: FloatColumn, prediction: FloatColumn, rows: Indices) -> Indices:
    """Those of the rows that hold the sums of two or more just above them."""
    if not len(rows):
        return rows
    sizes, predicted = (np.append(0, np.cumsum(each, dtype=np.float64)) for each in (np.abs(truth), prediction))
    starts = np.searchsorted(sizes, sizes[rows] - np.abs(truth[rows]) * 1.001)
    is_sum = np.isclose(sizes[rows] - sizes[starts], np.abs(truth[rows]), 0.001, 0) & (rows - starts > 1)
    return np.asarray(rows[is_sum & np.isclose(predicted[rows] - predicted[starts], prediction[rows], 0.01, 0)])


def _opening(sizes: FloatColumn, large: Indices, origins: RowOrigins) -> Opening:
    if len(large):
        large = large[np.cumsum(sizes[: large[-1] + 1], dtype=np.float64)[large] < 1.999 * sizes[large]]
    (file, *_), numbers = origins.locate(np.append(0, large))
    first, *rows = numbers.tolist()
    outsized = list(zip(rows, sizes[large].tolist(), strict=True))
    return Opening((file, first), float(sizes.sum(dtype=np.float64)), int(np.count_nonzero(sizes)), outsized)


def _cut_off(openings: Iterable[Opening]) -> Iterator[tuple[str, int]]:
    """Rows that may hold the sums of rows in earlier batches, since they are over twice their mean."""
    for file, batches in groupby(sorted(openings, key=lambda each: each.place), lambda each: each.place[0]):
        size, nonzero = 0.0, 0
        for batch in batches:
            yield from ((file, row) for row, own in batch.outsized if own * nonzero > 2 * size)
            size, nonzero = size + batch.size, nonzero + batch.nonzero


def _averages(columns: NDArray[np.float64]) -> Mask:
    """Which of the last few rows hold the means of the rows above them, but for rounding."""
    if columns.shape[1] < 4:
        return np.zeros(columns.shape[1], bool)
    gaps = np.abs(columns - columns.cumsum(axis=1) / np.arange(1, columns.shape[1] + 1))
    is_near = (gaps <= 0.05 * columns.std(axis=1, keepdims=True)).all(axis=0)
    return np.asarray(is_near & (np.arange(len(is_near)) >= max(len(is_near) - 3, 3)))


def _sums(truth: FloatColumn, prediction: FloatColumn, sizes: FloatColumn, origins: RowOrigins, start: int) -> Sums:
    bar = np.partition(sizes, -_MOST_TOTALS)[-_MOST_TOTALS] if len(sizes) > _MOST_TOTALS else 0
    rows = np.flatnonzero(sizes > 2 * bar)
    sizes[rows] = 0
    sums = np.array([values.sum(dtype=np.float64) for values in (truth, prediction)])
    large = np.stack([truth[rows], prediction[rows]], axis=1, dtype=np.float64)
    files, numbers = origins.locate(rows + start)
    places = list(zip(files, numbers.tolist(), strict=True))
    return Sums(origins.name, sums, int(np.count_nonzero(truth)), large, places, float(sizes.max(initial=0)), rows)


@np.errstate(over="ignore", invalid="ignore")
def suspects_in(batches: Sequence[Sums]) -> list[Suspect]:
    """The rows that are totals alone, and the largest row if the first few are totals together."""
    whole = np.sum([batch.sums for batch in batches], axis=0)
    places = [place for batch in batches for place in batch.places]
    large = np.concatenate([batch.large for batch in batches])
    order = np.argsort(-np.abs(large[:, 0]), kind="stable")
    large, count = large[order], np.arange(len(order)) + 1
    sizes = np.abs(large[:, 0])

    def is_share(values: NDArray[Any], parts: int, slack: float) -> Mask:
        return np.asarray(np.abs(parts * values - whole) < slack * np.abs(values))

    # Subtotals with a grand total make the sum three times what it should be.
    alone = (is_share(large, 2, 0.01) | is_share(large, 3, 0.01))[:, 0]
    running = large.cumsum(axis=0)
    together = is_share(running, 2, 1e-4).all(axis=1) | is_share(running / 2, 3, 1e-4).all(axis=1) & (count > 2)
    beyond_chance = (
        (sizes > 2 * np.maximum(np.append(sizes[1:], 0), max(batch.largest_other for batch in batches)))
        & (sum(batch.nonzero for batch in batches) >= 4 * count)
        & ((sizes >= _SMALL_COUNT) | (large != np.rint(large)).any(axis=1))
        & ((count == 1) | (sizes < sizes[:1]))
    )
    found = [Suspect(places[order[0]], bool((together & beyond_chance).any()))] if together.any() else []
    return found + [Suspect(places[index], False) for index in order[alone]]


def refuse_totals(notes: Collection[object], cells_of: Callable[[str, list[int]], Iterable[CellText]]) -> None:
    """`cells_of` reads the text of all cells in some rows of a file."""
    batches = [note for note in notes if isinstance(note, Sums)]
    by_file = defaultdict(list)
    for batch in batches:
        by_file[batch.file].append(batch)
    suspects = {note for note in notes if isinstance(note, Suspect)}
    for group in filter(None, [batches, *by_file.values()]):
        suspects.update(suspects_in(group))
    rows = defaultdict(list)
    for suspect in sorted(suspects):
        file, row = suspect.place
        if suspect.beyond_chance:
            raise _total_at(file, row)
        rows[file].append(row)
    cut_off = set(_cut_off(note for note in notes if isinstance(note, Opening))) - {each.place for each in suspects}
    for file, row in sorted(cut_off):
        rows[file].append(row)
    for file in rows:
        for row, text, is_unique in cells_of(file, rows[file]):
            is_sum = Suspect((file, row), False) in suspects or (is_unique and (file, row) in cut_off)
            is_total = is_sum and _CAPTION.fullmatch(text.strip())
            # "Average" may also be a grade that many rows have.
            may_be_average = is_unique and (file, row) not in cut_off
            if is_total or (may_be_average and _AVERAGE_CAPTION.fullmatch(text.strip())):
                raise _total_at(file, row)


def _total_at(file: str, row: int) -> DataError:
    return DataError(
        f"{file}:{row}: this row holds the sums or averages of other rows, so it looks like a row of totals and not "
        "a case. Remove it, and any other totals."
    )
