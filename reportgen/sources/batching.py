"""From a chunk to a `Batch`: decides which rows can be used, and counts the others under a reason."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.config.settings import MAX_CLASSES, MAX_GROUPS
from reportgen.errors import DataError
from reportgen.sources.arrays import Mask, filtered
from reportgen.sources.batch import BLANK, SILENT, ZERO_WEIGHT, Batch, Coded, Reason, Spellings
from reportgen.sources.conventions import UndecidedError
from reportgen.sources.labels import group_key
from reportgen.sources.layout import Layout, Role
from reportgen.sources.names import GAPS, Ordered, Renamed, class_tag, group_tag, too_many_classes
from reportgen.sources.numbers import FloatColumn
from reportgen.sources.probabilities import in_one_precision, scores_of
from reportgen.sources.roles import RoleValues, lacking, read_role, select
from reportgen.sources.totals import notes_on_totals
from reportgen.sources.values import ChunkValues, Spelled


@dataclass(frozen=True)
class Joined:
    """What other files add to a chunk's rows."""

    outputs: Mapping[str, RoleValues]  # by model
    unmatched: Mapping[Reason, Mask]
    shown: Mapping[str, pa.Array]


def make_batch(chunk: ChunkValues, layout: Layout, joined: Joined | None = None) -> Batch:
    dataset = layout.dataset
    joined = joined or Joined({}, {}, {})
    truth = read_role(chunk, layout.truth, layout)
    outputs = {
        name: joined.outputs[name] if name in joined.outputs else read_role(chunk, role, layout)
        for name, role in layout.outputs.items()
    }
    no_truth = lacking(truth)
    faults = {BLANK: chunk.blank(no_truth), Reason("missing truth"): no_truth, **joined.unmatched}
    for name, role in layout.outputs.items():
        faults[Reason(f"missing {role.noun}", name if len(outputs) > 1 else "")] = lacking(outputs[name])
    weights = clusters = ids = None
    if dataset.weight:
        weights = _weights(chunk, dataset.weight.column, dataset.weight.kind)
        faults |= {Reason("missing weight"): np.isnan(weights), ZERO_WEIGHT: weights == 0}
    if dataset.cluster:
        clusters, faults[Reason("missing cluster")] = chunk.hashes(dataset.cluster_columns, as_cluster=True)
    used, excluded = _exclude(faults)
    lost = excluded.total() if used is None or weights is None else np.nan_to_num(weights[~used], nan=1).sum()

    def kept(values: Any) -> Any:
        if used is None or values is None:
            return values
        return select(values, used) if isinstance(values, list) else values[used]

    if dataset.id:
        hashes, no_id = chunk.hashes(dataset.id)
        ids = kept(hashes)[~kept(no_id)]
    coder = _Coder(layout, chunk.origins.name)
    prediction = next(iter(outputs.values()))[0]
    if layout.truth.kind == "number" and not isinstance(truth[0], Spelled) and not isinstance(prediction, Spelled):
        coder.spellings.update(notes_on_totals(truth[0], prediction, used, chunk.origins))
    outputs = {name: kept(values) for name, values in outputs.items()}
    measures = {column: _measure(chunk, column, layout) for column in layout.measures}
    for each in dataset.explored:
        if each.kind == "numbers":
            coder.note_gaps(chunk, each.column, np.isnan(measures[each.column]))
        elif each.kind == "days":
            coder.note_gaps(chunk, each.column, chunk.periods(each.column, "day").where(lambda day: not day))
    return Batch(
        read=chunk.unfiltered.origins.counts(),
        excluded=excluded,
        lost_weight=float(lost - excluded[BLANK]),
        truth=coder.encode(kept(truth), layout.truth),
        outputs={name: coder.encode(outputs[name], role) for name, role in layout.outputs.items()},
        decisions={
            name: coder.encode(outputs[name][len(role.own_columns) :], role.decisions)
            for name, role in layout.outputs.items()
            if role.decisions
        },
        classes=list(coder.classes),
        groups={
            (column, by): coder.group(kept(_groups(chunk, column, by, most)), column, by)
            for (column, by), most in layout.groups.items()
        },
        measures={column: kept(values) for column, values in measures.items()},
        weights=kept(weights),
        clusters=kept(clusters),
        ids=ids,
        spellings=chunk.notes() + coder.spellings,
        locate=chunk.locator(used, joined.shown),
        silent=coder.silent,
    )


def _exclude(faults: Mapping[Reason, Mask]) -> tuple[Mask | None, Counter[Reason]]:
    """The rows with no fault, or None for all of them, and the others counted under their first fault."""
    used: Mask | None = None
    excluded: Counter[Reason] = Counter()
    for reason, faulty in faults.items():
        if count := int(np.count_nonzero(faulty if used is None else faulty & used)):
            excluded[reason] = count
            used = ~faulty if used is None else used & ~faulty
    return used, excluded


def _weights(chunk: ChunkValues, column: str, kind: str) -> NDArray[np.float64]:
    weights = chunk.numbers(column).astype(np.float64, copy=False)
    chunk.refuse(weights < 0, column, "but a weight cannot be negative.")
    chunk.refuse(weights > 1e15, column, "which is too large for a weight. The limit is 1e15.")
    if kind == "frequency":
        problem = (
            "but a frequency is a whole number of rows. For weights of a survey or a sample, use `kind: sampling`."
        )
        chunk.refuse(weights > np.floor(weights), column, problem, UndecidedError)  # 1.200 may be 1200
    return weights


def _measure(chunk: ChunkValues, column: str, layout: Layout) -> FloatColumn:
    try:
        return chunk.numbers(column)
    except DataError as error:
        if all(each.column != column for each in layout.dataset.explored):
            raise
        raise type(error)(f"{error} To explore its values as groups, write {{column: {column}, as: groups}}.") from None


def _groups(chunk: ChunkValues, column: str, by: str | None, most: int) -> Spelled:
    def check_count(distinct: pa.Array) -> None:
        if len(distinct) > 20 * MAX_GROUPS:  # more than other spellings could explain
            raise _too_many_groups(chunk.origins.name, column, by, len(distinct), most)

    if by:
        return chunk.periods(column, by)
    groups, kind = chunk.labels(column, check_count), chunk.column(column).type
    if pa.types.is_dictionary(kind) and kind.ordered:
        chunk.note({Ordered(column, tuple(groups.texts)): 1})
    return groups


def _too_many_groups(file: str, column: str, by: str | None, count: int, most: int) -> DataError:
    if most > MAX_GROUPS:
        return DataError(
            f"{file}: the column {column!r} under `explore` has {count:,} groups or more. The limit is {most:,}. "
            "Leave out ids and free text."
        )
    advice = (
        "Choose a longer period."
        if by
        else f"Group numbers with {{column: {column}, bins: 5}}, or dates with {{column: {column}, by: month}}."
    )
    return DataError(
        f"{file}: the slice {column!r} has {count:,} groups or more. The limit is {MAX_GROUPS:,}. {advice}"
    )


class _Coder:
    """Turns the used rows' spellings into codes, and notes each spelling that it meets."""

    def __init__(self, layout: Layout, file: str) -> None:
        self._layout, self._file = layout, file
        self.spellings: Spellings = Counter()
        self.silent: dict[str, Mask] = {}
        declared = {} if layout.classes.binary else layout.classes.declared
        self.classes = {key: index for index, key in enumerate(declared)}

    def encode(self, values: RoleValues, role: Role) -> NDArray[Any]:
        own = dict(enumerate(values[: len(role.own_columns)]))
        if numbers := [column for column in own.values() if not isinstance(column, Spelled)]:
            if role.noun == "quantiles":
                return np.stack(in_one_precision(numbers)).T
            is_tags = role.kind == "list" and not role.is_scores
            return numbers[0] == 1 if is_tags else scores_of(numbers, role, self._layout)
        columns = [self._classes(each, role.columns[n], role) for n, each in own.items() if isinstance(each, Spelled)]
        return np.stack(columns).T if role.labels else columns[0]

    def _classes(self, labels: Spelled, column: str, role: Role) -> NDArray[Any]:
        if not (role.model and self._layout.dataset.abstains):
            return self._answers(labels, column, role)
        silent = self.silent[role.model] = labels.where(partial(self._layout.is_silence, role.model))
        answers = self._answers(labels[~silent], column, role)
        code = 0 if self._layout.classes.binary else self.classes.setdefault(SILENT, len(self.classes))
        codes = np.full(len(silent), code, answers.dtype)
        codes[~silent] = answers
        return codes

    def _answers(self, labels: Spelled, column: str, role: Role) -> NDArray[Any]:
        classes, renaming = self._layout.classes, self._layout.renaming
        if renaming and not self._layout.has_label_columns:
            self.spellings.update(Renamed(role.model, text, renaming(text)) for text, _ in labels.found())
            labels = Spelled(labels.codes, list(map(renaming, labels.texts)), labels.stored)
        keys = {text: classes.key(text) for text in self._note(labels, class_tag(role, column, labels.stored))}
        codes = None if classes.binary else _recoded(labels, keys, self.classes)
        count, most = (len(keys), 100) if classes.binary else (len(self.classes), MAX_CLASSES)
        if count > most:  # a few more than two are left for `settle`, which can list them all
            raise too_many_classes(f"{self._file}: the column {column!r}", count, list(keys)[:100], self._layout, role)
        return labels.where(lambda text: keys.get(text) in classes.positive_keys) if codes is None else codes

    def group(self, labels: Spelled, column: str, by: str | None) -> Coded:
        index: dict[str, int] = {}
        codes = _recoded(labels, {text: group_key(text) for text in self._note(labels, group_tag(column, by))}, index)
        if len(index) > (most := self._layout.groups[column, by]):
            raise _too_many_groups(self._file, column, by, len(index), most)
        return Coded(codes, list(index))

    def note_gaps(self, chunk: ChunkValues, column: str, gaps: Mask) -> None:
        """How a column spells its missing numbers or days, for a `where` that is to select them."""
        if gaps.any():
            self._note(chunk.spelled(filtered(chunk.column(column), gaps), lambda _: None), group_tag(column, GAPS))

    def _note(self, labels: Spelled, tag: str) -> list[str]:
        found = list(labels.found())
        for text, count in found:
            self.spellings[tag, text] += count
        return [text for text, _ in found]


def _recoded(labels: Spelled, keys: Mapping[str, str], index: dict[str, int]) -> NDArray[np.int32]:
    """Each row's place in `index`, which gains the keys that it lacks."""
    places = [index.setdefault(keys[text], len(index)) if text in keys else 0 for text in labels.texts]
    if places == list(range(len(places))):
        return labels.codes.astype(np.int32, copy=False)
    return np.array(places, np.int32).take(labels.codes)
