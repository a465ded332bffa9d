"""What changed from one set of results to another. What stayed the same is left out."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from reportgen import words
from reportgen.document.blocks import Block, Cell, Column, Document, Prose, Section, Table
from reportgen.document.likeness import unlikeness
from reportgen.document.page import DatasetPage, at_threshold, value_cell
from reportgen.document.wording import shown_threshold
from reportgen.facts import check_outcomes, public_message
from reportgen.results import CheckResult, DatasetResults, Finding, Results, Value, View
from reportgen.tasks import METRICS

_ABSENT = "none"
_METRIC_TITLES = ("Metric", "Old", "New", "Change")
_BIN_METRICS = [name for name, metric in METRICS.items() if metric.depends_on_bins]
_MOST_ROWS = 40  # of a table that grows with the data

_MetricValues = Mapping[str, Value]


@dataclass(frozen=True)
class Side:
    """`settings` is the config as plain data, which only an archived review has."""

    name: str
    results: Results
    settings: Mapping[str, Any] | None = None


def changes(old: Side, new: Side) -> Document:
    before, after = old.results["datasets"], new.results["datasets"]
    has_configs = old.settings is not None and new.settings is not None
    sections: list[tuple[str, list[Block]]] = []
    for name in after | before:
        if name in before and name in after:
            sections.append((f"Dataset {name}", _dataset(before[name], after[name])))
        else:
            dataset = after.get(name) or before[name]
            note = f"{'Added' if name in after else 'Removed'}, with {words.counted(dataset['rows']['used'], 'row')}."
            sections.append((f"Dataset {name}", [Prose(note), *_verdicts(before.get(name), after.get(name))]))
    stated = [_flat(_settings(side, has_configs)) for side in (old, new)]
    sections.append(("Config", _compared("Settings", "Key", *stated)))
    sections.append(("Software", _compared("Versions", "Library", old.results["versions"], new.results["versions"])))
    shown = [Section(title, f"change-{index}", blocks) for index, (title, blocks) in enumerate(sections) if blocks]
    blocks: list[Block] = [Prose(_lead(new.results, shown), "lead"), *shown]
    if not has_configs:
        blocks.append(
            Prose("A results.json holds no config, so only the settings that it shows were compared.", "aside")
        )
    return Document("changes", f"From {old.name} to {new.name}", "", blocks)


def _lead(results: Results, sections: Sequence[Section]) -> str:
    parts = words.series(words.in_sentence(section.title) for section in sections)
    passed = check_outcomes(results)
    checks = f" Checks now: {passed.count(True):,} passed, {passed.count(False):,} failed." if passed else ""
    return (f"Changed: {parts}." if sections else "Nothing changed.") + checks


def _table(
    caption: str, titles: Sequence[str], rows: Sequence[Sequence[str | Cell]], most: int | None = None
) -> list[Block]:
    if most and len(rows) > most:
        caption += f" (the first {most} of {len(rows):,})"
    cells = [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in rows[:most]]
    return [Table("changes", caption, [Column(title) for title in titles], cells)] if rows else []


def _differing(old: Mapping[str, str], new: Mapping[str, str]) -> list[tuple[str, str, str]]:
    return [
        (key, old.get(key, _ABSENT), new.get(key, _ABSENT)) for key in {**new, **old} if old.get(key) != new.get(key)
    ]


def _compared(caption: str, title: str, old: Mapping[str, str], new: Mapping[str, str]) -> list[Block]:
    return _table(caption, (title, "Old", "New"), _differing(old, new))


def _settings(side: Side, has_configs: bool) -> Mapping[str, Any]:
    if has_configs and side.settings:
        return {**side.settings, "datasets": {dataset["name"]: dataset for dataset in side.settings["datasets"]}}
    datasets = {
        name: {key: each.get(key) for key in ("title", "description", "task", "truth", "confidence")}
        | {key: value for key, value in each["design"].items() if isinstance(value, str)}
        | {"models": {model: results["columns"] for model, results in each["models"].items()}}
        for name, each in side.results["datasets"].items()
    }
    return {"title": side.results["title"], "review": side.results["review"], "datasets": datasets}


def _flat(settings: Mapping[str, Any], above: str = "") -> dict[str, str]:
    """Each setting by its dotted key. A list of mappings, such as `checks`, has a key for each."""
    flat: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
            value = dict(enumerate(value, start=1))
        if isinstance(value, Mapping):
            flat |= _flat(value, f"{above}{key}.")
        elif value is not None:
            flat[f"{above}{key}"] = _listed(map(str, value)) if isinstance(value, list) else str(value)
    return flat


def _listed(items: Iterable[str]) -> str:
    return "[" + ", ".join(words.quoted(item) if "," in item else item for item in items) + "]"


def _dataset(old: DatasetResults, new: DatasetResults) -> list[Block]:
    inputs = _differing(_inputs(old), _inputs(new))
    blocks = [
        *_verdicts(old, new),
        *_table("Inputs, with the start of their SHA-256", ("File", "Old", "New"), inputs, _MOST_ROWS),
        *_compared("Row counts", "Rows", _rows(old), _rows(new)),
        *_metrics(DatasetPage(old), DatasetPage(new)),
    ]
    if not blocks and (old["models"], old["comparisons"]) != (new["models"], new["comparisons"]):
        return [Prose("Only details differ, such as a further threshold, example rows, a curve or the last digits.")]
    return blocks


def _successors(old: DatasetResults, new: DatasetResults) -> dict[str, str]:
    """The model to compare with one that is gone: one with the very same numbers, or the only one on each side."""
    gone, added = (
        [name for name in one["models"] if name not in other["models"]] for one, other in ((old, new), (new, old))
    )
    if len(gone) != 1 or len(added) != 1:
        return {}
    is_renamed = _has_same_numbers(old["models"][gone[0]]["overall"], new["models"][added[0]]["overall"])
    return {gone[0]: added[0]} if is_renamed or len(new["models"]) == 1 else {}


def _has_same_numbers(old: View, new: View) -> bool:
    return not _changed(old["metrics"], new["metrics"], list(METRICS))


def _verdicts(old: DatasetResults | None, new: DatasetResults | None) -> list[Block]:
    successors = _successors(old, new) if old and new else {}
    return [
        *_check_changes(_checks(old, successors), _checks(new, {})),
        *_finding_changes(_findings(old, successors), _findings(new, {})),
    ]


class _CheckOutcome(NamedTuple):
    rule: str
    passed: bool
    text: str


def _checks(dataset: DatasetResults | None, successors: Mapping[str, str]) -> dict[Hashable, _CheckOutcome]:
    """Each check by what it asks of which model. At another threshold it is the same check."""
    if dataset is None:
        return {}
    outcomes: dict[Hashable, _CheckOutcome] = {}
    for check in dataset["checks"]:
        limits = frozenset(item for item in check.get("limits", {}).items() if item[1] is not False)
        at = _at_threshold_of(check, dataset["models"][check["model"]]["overall"])
        text = f"{'Passed' if check['passed'] else 'FAILED'}{at}. {public_message(check)}"
        key = successors.get(check["model"], check["model"]), check["metric"], limits or check["rule"]
        outcomes[key] = _CheckOutcome(check["rule"], check["passed"], text)
    return outcomes


def _at_threshold_of(check: CheckResult, view: View) -> str:
    if (threshold := check.get("threshold")) is None:
        return ""
    points = (point for each in (view, *view.get("labels", {}).values()) for point in each.get("thresholds", []))
    shown = next((shown_threshold(point) for point in points if point["threshold"] == threshold), threshold)
    return f" at threshold {words.as_given(shown)}"


def _check_changes(old: Mapping[Hashable, _CheckOutcome], new: Mapping[Hashable, _CheckOutcome]) -> list[Block]:
    keys = sorted({**new, **old}, key=lambda key: key not in new or new[key].passed)
    rows = [
        ((new.get(key) or old[key]).rule, *(side[key].text if key in side else _ABSENT for side in (old, new)))
        for key in keys
    ]
    return _table("Checks", ("Check", "Old", "New"), [row for row in rows if row[1] != row[2]])


def _findings(dataset: DatasetResults | None, successors: Mapping[str, str]) -> dict[str, list[Finding]]:
    """The findings of each code and model."""
    found: dict[str, list[Finding]] = {}
    for finding in dataset["findings"] if dataset else []:
        model = f" ({successors.get(finding['model'], finding['model'])})" if "model" in finding else ""
        found.setdefault(finding["code"] + model, []).append(finding)
    return found


def _finding_changes(old: Mapping[str, list[Finding]], new: Mapping[str, list[Finding]]) -> list[Block]:
    rows, lasting = [], []
    for name in {**new, **old}:
        sides = old.get(name, []), new.get(name, [])
        was, now = (" ".join(f"{f['severity'].capitalize()}: {public_message(f)}" for f in side) for side in sides)
        if [finding["severity"] for finding in sides[0]] != [finding["severity"] for finding in sides[1]]:
            rows.append((name, was or _ABSENT, now or _ABSENT))
        elif was != now:
            lasting.append(name)
    return [
        *_table("Findings", ("Finding", "Old", "New"), rows),
        *([Prose(f"Still found, with other details: {'; '.join(lasting)}.")] if lasting else []),
    ]


def _rows(dataset: DatasetResults) -> dict[str, str]:
    rows = dataset["rows"]
    counts = {"read": rows["read"], "used": rows["used"]} | {f"excluded: {k}": n for k, n in rows["excluded"].items()}
    return {key: words.count(count) for key, count in counts.items()}


def _inputs(dataset: DatasetResults) -> dict[str, str]:
    return {
        file["path"]: f"{words.counted(file['rows'], 'row')}, {file['bytes']:,} bytes, {file['sha256'][:16]}"
        for file in dataset["inputs"]
    }


def _metrics(old: DatasetPage, new: DatasetPage) -> list[Block]:
    if why := unlikeness(old, new):
        return [Prose(f"{why}, so the metrics cannot be compared.")]
    successors = _successors(old.dataset, new.dataset)
    earlier = {successors.get(name, name): name for name in old.views}
    level = f"{new.level} intervals" if old.level == new.level else f"{old.level} intervals then and {new.level} now"
    headlines = new.headlines
    names = [*headlines, *METRICS]
    blocks: list[Block] = [
        Prose(f"The model {words.quoted(name)} was removed.") for name in earlier if name not in new.views
    ]
    if not old.wording.has_same_bins(new.baseline):
        names = [name for name in names if name not in _BIN_METRICS]
        titles = words.series(words.quoted(METRICS[name].title) for name in _BIN_METRICS)
        why = "Bins move them though no prediction changes, and can turn a check on them."
        blocks.append(Prose(f"The bins differ, so {titles} are not compared. {why}"))
    for name, view in new.views.items():
        was, who = earlier.get(name), name + at_threshold(view)
        if was is None:
            blocks += _table(
                f"{who} was added ({level})", _METRIC_TITLES, _metric_rows(new, {}, view["metrics"], headlines)
            )
            continue
        before = was + at_threshold(old.views[was])
        if was != name and _has_same_numbers(old.views[was], view):
            blocks.append(Prose(f"{before} is gone, and {who} is new, with the same metrics."))
        elif was != name:
            blocks.append(Prose(f"{before} is gone, and {who} is new. As the only models, they are set side by side."))
        elif before != who:
            blocks.append(Prose(f"{before} is now {who}."))
        rows = _metric_rows(new, old.views[was]["metrics"], view["metrics"], names)
        blocks += _table(f"Metrics of {name} ({level})", _METRIC_TITLES, rows)
        blocks += _part_changes(old, was, new, name)
    return blocks


def _part_changes(old: DatasetPage, old_model: str, new: DatasetPage, model: str) -> list[Block]:
    min_rows = max(old.min_rows, new.min_rows)
    (before, small_before), (after, small_after) = _parts(old, old_model, min_rows), _parts(new, model, min_rows)
    names = [*new.headlines[:2], "recall", "precision"]
    changed = {part: _metric_rows(new, before.get(part, {}), after.get(part, {}), names) for part in after | before}
    withheld = {part for part in small_before | small_after if changed[part]}
    rows = [[Cell(part), *row] for part, own in changed.items() if part not in withheld for row in own]
    rows.sort(key=lambda row: -abs(row[-1].value or 0))
    note = f"Not shown: changes in {words.counted(len(withheld), 'group')} of under {min_rows:,} rows."
    return [
        *_table(f"Groups and classes of {model}, largest change first", ("In", *_METRIC_TITLES), rows, _MOST_ROWS),
        *([Prose(note, "aside")] if withheld else []),
    ]


def _parts(page: DatasetPage, model: str, min_rows: int) -> tuple[dict[str, _MetricValues], set[str]]:
    """The metrics of each group of a slice, each label and each class, and which of the groups are small."""
    view, slices = page.views[model], page.dataset["models"][model]["slices"]
    groups = {f"{column}: {name}": group for column, each in slices.items() for name, group in each.items()}
    views = groups | {f"label {name}": label for name, label in view.get("labels", {}).items()}
    metrics: dict[str, _MetricValues] = {name: each["metrics"] for name, each in views.items()}
    metrics |= {f"class {name}": values for name, values in view.get("classes", {}).items()}
    return metrics, {name for name, group in groups.items() if page.size(group) < min_rows}


def _changed(old: _MetricValues, new: _MetricValues, names: Sequence[str]) -> list[str]:
    return [n for n in dict.fromkeys(names) if (n in old) != (n in new) or (n in old and not _is_same(old[n], new[n]))]


def _metric_rows(page: DatasetPage, old: _MetricValues, new: _MetricValues, names: Sequence[str]) -> list[list[Cell]]:
    rows = []
    for name in _changed(old, new, names):
        was, now = (value_cell(name, side[name]) if name in side else Cell(_ABSENT) for side in (old, new))
        rows.append([Cell(page.title_of(name)), was, now, _change(name, was.value, now.value)])
    return rows


def _is_same(old: Value, new: Value) -> bool:
    return all(_is_close(old.get(part), new.get(part)) for part in ("value", "low", "high"))


def _is_close(old: object, new: object) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-15)
    return old == new


def _change(name: str, old: float | None, new: float | None) -> Cell:
    if old is None or new is None:
        return Cell("")
    if _is_close(old, new):
        return Cell("interval only")
    return Cell(words.estimate_in_words(METRICS[name], {"value": new - old}, difference=True), value=new - old)
