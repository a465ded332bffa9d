"""Names the classes and groups once all rows are read, and refuses what only the whole data can show to be wrong."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from reportgen.config.settings import MAX_CLASSES
from reportgen.errors import DataError, listed
from reportgen.results import MISSING_GROUP, Remarks
from reportgen.sources.batch import SILENT, Spellings
from reportgen.sources.conventions import Assumed, refuse_disagreement
from reportgen.sources.dates import ShortDate, refuse_year_first
from reportgen.sources.labels import LOOKS_MISSING, Classes, binary_order, group_key, is_number, natural, obvious_pair
from reportgen.sources.layout import Layout, Role

_OPPOSITES = {"1": "0", "0": "1", "-1": "1", "true": "false", "false": "true", "yes": "no", "no": "yes"}
HIDDEN_ROWS = "hidden rows"  # the note under which they are counted
GAPS = "gaps"  # in place of a period: the groups that the missing values of an explored column would make


@dataclass(frozen=True)
class Durations:
    """A note of a column of lengths of time."""

    column: str


@dataclass(frozen=True, order=True)
class Ordered:
    """A note of the order in which a column stores its categories."""

    column: str
    texts: tuple[str, ...]


@dataclass(frozen=True)
class Renamed:
    """A note of a label in the truth or in a model's predictions, where the config has `rename`."""

    model: str | None
    read: str
    meant: str


@dataclass(frozen=True)
class Names:
    """What to call each key, in the order to show them."""

    classes: dict[str, str]
    groups: dict[tuple[str, str | None], dict[str, str]]
    remarks: Remarks = dataclasses.field(default_factory=lambda: Remarks())


def class_tag(role: Role, column: str, stored: bool) -> str:
    """What a column of classes is called in `Spellings`. Two models' files may use one name."""
    return f"{'stored' if stored else 'class'}\0{role.model or ''}\0{column}"


def group_tag(column: str, by: str | None) -> str:
    return f"group\0{by or ''}\0{column}"


@dataclass(frozen=True)
class _ClassColumn:
    name: str
    role: Role
    texts: Counter[str]

    def __str__(self) -> str:
        return f"{self.name!r} holds {listed(sorted(self.texts, key=natural))}"


def settle(spellings: Spellings, layout: Layout, place: str) -> Names:
    by_tag: dict[str, Counter[str]] = defaultdict(Counter)
    for note in sorted(note for note in spellings if isinstance(note, tuple)):
        by_tag[note[0]][note[1]] += spellings[note]
    columns = [
        _ClassColumn(column, role, _texts(by_tag, role, column, layout.classes))
        for role in layout.roles
        if role.kind == "label"
        for column in role.own_columns
    ]
    try:
        if layout.clues is None:
            refuse_disagreement(Counter({note: n for note, n in spellings.items() if isinstance(note, Assumed)}))
        refuse_year_first([note for note in spellings if isinstance(note, ShortDate)])
        classes = _classes(columns, layout)
    except DataError as error:
        raise type(error)(f"{place}: {error}") from None
    remarks = Remarks(hidden_rows=spellings[HIDDEN_ROWS]) if spellings[HIDDEN_ROWS] else Remarks()
    if durations := sorted(note.column for note in spellings if isinstance(note, Durations)):
        remarks["durations"] = durations
    remarks |= _renamings([note for note in spellings if isinstance(note, Renamed)], layout)
    orders = {note.column: note.texts for note in sorted(note for note in spellings if isinstance(note, Ordered))}
    groups = {each: in_order(_groups(by_tag[group_tag(*each)]), orders.get(each[0], ())) for each in layout.groups}
    groups |= {(each.column, GAPS): _groups(by_tag[group_tag(each.column, GAPS)]) for each in layout.dataset.explored}
    return Names(classes | _silence(classes, layout, place), groups, remarks)


def in_order(groups: Mapping[str, str], order: Sequence[str]) -> dict[str, str]:
    """Groups by their keys, with those that `order` names first."""
    return {key: groups[key] for key in map(group_key, filter(None, order)) if key in groups} | dict(groups)


def _silence(classes: Mapping[str, str], layout: Layout, place: str) -> dict[str, str]:
    for label in (label for model in layout.outputs for label in classes.values() if layout.is_silence(model, label)):
        raise DataError(
            f"{place}: {label!r} is under `abstain`, but it is a class of the truth or of another model. "
            "If it is an answer that can be right, remove it from `abstain`."
        )
    return {SILENT: layout.dataset.no_answer} if layout.dataset.abstains else {}


def _renamings(notes: Sequence[Renamed], layout: Layout) -> Remarks:
    """A class is merged where one column spells it with two labels, or where it has two columns of probabilities."""
    key = Classes().key
    renamed = {note.read: note.meant for note in notes if note.read != note.meant}
    sources = Counter((model, meant) for model, _, meant in {(n.model, key(n.read), key(n.meant)) for n in notes})
    sources.update((role.noun + str(role.model), key(label)) for role in layout.roles for label in role.labels)
    merged = {meant for (_, meant), count in sources.items() if count > 1}
    if layout.has_label_columns or merged:
        renamed = renamed or dict(layout.dataset.rename)
    if not renamed:
        return Remarks()
    targets = dict.fromkeys(layout.dataset.rename.values())
    return Remarks(renamed=_by_key(renamed), merged=[label for label in targets if key(label) in merged])


def _by_key(pairs: Mapping[str, str]) -> dict[str, str]:
    return {key: pairs[key] for key in sorted(pairs, key=natural)}


def _texts(by_tag: Mapping[str, Counter[str]], role: Role, column: str, classes: Classes) -> Counter[str]:
    """A column's spellings. A number that one file stores takes the spelling that it has in another file's text."""
    texts = by_tag[class_tag(role, column, stored=False)].copy()
    written = {classes.key(text): text for text in texts}
    for text, count in by_tag[class_tag(role, column, stored=True)].items():
        texts[written.get(classes.key(text), text)] += count
    return texts


def _groups(texts: Counter[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for text, _ in texts.most_common():
        names.setdefault(group_key(text), text)
    has_missing = names.pop(MISSING_GROUP, None) is not None
    return _sorted(names) | ({MISSING_GROUP: MISSING_GROUP} if has_missing else {})


def _sorted(names: Mapping[str, str]) -> dict[str, str]:
    return dict(sorted(names.items(), key=lambda item: natural(item[1])))


def _classes(columns: Sequence[_ClassColumn], layout: Layout) -> dict[str, str]:
    classes = layout.classes
    if not columns:
        return Classes(layout.meant).declared
    if not classes.declared:
        for column in columns:
            _refuse_missing_among_numbers(column)
    if not classes.binary:
        return classes.declared or _found_classes(columns, layout)
    pair = _binary(columns, classes, layout.dataset.task)
    return Classes(layout.meant).declared if layout.has_label_columns else pair


def _refuse_missing_among_numbers(column: _ClassColumn) -> None:
    words = [text for text in column.texts if not _is_numeric(text)]
    if words and len(words) < len(column.texts) and all(word.lower() in LOOKS_MISSING for word in words):
        raise DataError(
            f"the column {column.name!r} holds {listed(words)} among classes that are numbers. If it means no value, "
            f'add `missing: ["{words[0]}"]`. If it is a class, list all classes in `labels`.'
        )


def _spellings_by_key(columns: Sequence[_ClassColumn], classes: Classes) -> dict[str, list[str]]:
    """Each class's spellings: those of the truth first, and the most frequent first within a column."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for column in columns:
        for text, _ in column.texts.most_common():
            found[classes.key(text)][text] = None
    return {key: list(texts) for key, texts in found.items()}


def _name(texts: Sequence[str], columns: Sequence[_ClassColumn]) -> str:
    """The one spelling of an undeclared class. A number may be spelt in its own way in each column."""
    clashing = texts
    if len(texts) > 1 and all(map(is_number, texts)):
        clashing = max(([text for text in texts if text in column.texts] for column in columns), key=len)
    if len(clashing) > 1:
        where = dict.fromkeys(column.name for column in columns if any(text in column.texts for text in clashing))
        raise DataError(
            f"{listed(clashing)} in {listed(where)} may be one class or several. List the classes in `labels`: "
            "with one of these spellings to merge them, or with each to keep them apart."
        )
    return min(texts, key=len)


def _binary(columns: Sequence[_ClassColumn], classes: Classes, task: str) -> dict[str, str]:
    if classes.declared:
        return {classes.key(label): label for label in binary_order(list(classes.declared.values()), classes.positive)}
    found = _spellings_by_key(columns, classes)
    _refuse_third_label(columns, classes, task)
    for key in sorted(found.keys() & set(LOOKS_MISSING) - classes.positive_keys):
        raise DataError(
            f"{_describe(columns)}, so {found[key][0]!r} would be the negative class. If it means no value, add "
            f'`missing: ["{found[key][0]}"]`. If it is a class, list both classes in `labels`.'
        )
    obvious = obvious_pair(found.keys() | (classes.positive_keys if classes.positive else set()))
    if not classes.positive and not obvious:
        raise DataError(
            f"it is not clear which class is the positive one, as {_describe(columns)}. Name it with `positive`."
        )
    positive = classes.key(classes.positive) if classes.positive else (obvious or "1")[0]
    names = {positive: classes.positive} if classes.positive else {}
    for key, texts in found.items():
        if key not in names:
            names[key] = _usual(texts[0]) if obvious else _name(texts, columns)
    names = names or {"1": "1"}
    if len(names) == 1:
        other = _opposite(*names.values())
        names[classes.key(other)] = other
    return {positive: names[positive]} | names


def _usual(text: str) -> str:
    """1 and true are spelt as each format pleases, so they get one name in all of them."""
    key = Classes().key(text)
    return text if key in ("yes", "no") else key


def _opposite(name: str) -> str:
    """A name for the class that never occurs."""
    other = _OPPOSITES.get(name.lower()) or _OPPOSITES.get(Classes().key(name))
    if other is None:
        return f"not {name}"
    return other.upper() if name.isupper() else other.title() if name.istitle() else other


def _refuse_third_label(columns: Sequence[_ClassColumn], classes: Classes, task: str) -> None:
    keys = {classes.key(text) for column in columns for text in column.texts}
    if len(keys) == 2 and classes.positive and not keys & classes.positive_keys:
        raise DataError(f"`positive` is {classes.positive!r}, but {_describe(columns)}. Name one of these.")
    if len(keys) > 2:
        crowded = [column for column in columns if len(set(map(classes.key, column.texts))) > 2]
        if crowded and crowded[0].role.model and _has_fractions(crowded[0].texts):
            advice = "If these are scores, name the column under `score` and not `prediction`."
        elif crowded:
            advice = "List any label that means no value under `missing`, or use `task: multiclass`."
        else:
            advice = "Write the two classes the same way in every column, or map them with `rename`."
        raise DataError(f"a {task} task has two classes in a column, but {_describe(crowded or columns)}. {advice}")


def _describe(columns: Iterable[_ClassColumn]) -> str:
    """What the first few columns hold, leaving out those that add nothing."""
    distinct: dict[frozenset[str], _ClassColumn] = {}
    for column in columns:
        distinct.setdefault(frozenset(column.texts), column)
    return "the column " + " and ".join(map(str, list(distinct.values())[:4]))


def _found_classes(columns: Sequence[_ClassColumn], layout: Layout) -> dict[str, str]:
    for column in columns:
        distinct = len(column.texts)
        if _has_fractions(column.texts) and distinct >= 10 and 2 * distinct > column.texts.total():
            raise DataError(
                f"the column {column}, which look like measurements and not classes. "
                "Use `task: regression`, or list the classes in `labels`."
            )
    names = {key: _name(texts, columns) for key, texts in _spellings_by_key(columns, layout.classes).items()}
    truth, *predictions = columns
    for prediction in predictions:
        _refuse_mismatch(truth, prediction, layout.classes)
    return _sorted(names)


def _refuse_mismatch(truth: _ClassColumn, prediction: _ClassColumn, classes: Classes) -> None:
    """Refuses a truth and a prediction that do not speak of the same classes in the same way."""
    true, predicted = ({classes.key(text) for text in column.texts} for column in (truth, prediction))
    declare = "or list all classes in `labels` if this is meant."
    if true and predicted and not true & predicted:
        measured = _has_fractions(truth.texts) or _has_fractions(prediction.texts)
        raise DataError(
            f"truth and prediction have no label in common: the column {truth}, and {prediction}. "
            f"{'Use `task: regression`' if measured else 'Map one to the other with `rename`'}, {declare}"
        )
    unpadded = {key.lstrip("0"): key for key in sorted(predicted - true) if key.isdigit()}
    for key in sorted(true - predicted):
        if key.isdigit() and (other := unpadded.get(key.lstrip("0"))):
            raise DataError(
                f"the column {truth.name!r} holds {key!r} where {prediction.name!r} holds {other!r}. "
                f"Write the leading zeros the same way in both, {declare}"
            )
    if classes.key(truth.name) in true - predicted and classes.key(prediction.name) in predicted - true:
        raise DataError(
            f"the header is repeated among the rows, as the columns {truth.name!r} and {prediction.name!r} "
            f"hold their own names. Remove that row, {declare}"
        )


def _is_numeric(text: str) -> bool:
    return is_number(text) or text.isdigit()


def _has_fractions(texts: Iterable[str]) -> bool:
    """Whether these are all numbers, and not all whole."""
    texts = list(texts)
    return all(map(_is_numeric, texts)) and any("." in Classes().key(text) for text in texts)


def too_many_classes(place: str, count: int, sample: Sequence[str], layout: Layout, role: Role) -> DataError:
    binary = layout.classes.binary
    if not all(_is_numeric(text.strip()) for text in sample if text):
        advice = "Check that it is the right column, and not an id."
    elif binary and role.model:
        advice = "If these are scores, name the column under `score` and not `prediction`."
    else:
        advice = "If these are measurements, use `task: regression`."
    limit = 2 if binary else MAX_CLASSES
    return DataError(
        f"{place} has {count:,} different values or more, such as {listed(sample[:3])}. "
        f"The limit is {limit:,} classes. {advice}"
    )
