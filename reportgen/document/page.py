"""One dataset's results, with what every part of its report needs to speak of them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from reportgen import words
from reportgen.about import DEFAULT_CONFIG
from reportgen.document.blocks import Block, Cell, Fold, Link, Section, Tabs
from reportgen.document.naming import with_names
from reportgen.document.pooling import with_pools
from reportgen.document.wording import Wording, shown_threshold, wording_of
from reportgen.facts import group_size, public_message
from reportgen.results import DEFAULT_MIN_ROWS, CheckResult, DatasetResults, Finding, OperatingPoint, Value, View
from reportgen.stats.catalog.classes import ANSWER_RATE
from reportgen.tasks import METRICS, SECTION_KEYS, TASKS, SectionName, Task
from reportgen.terms import Terms

CHANCE = "could be chance"  # the reading of a test that finds no clear difference


@dataclass(frozen=True)
class DatasetPage:
    """A dataset as a page tells of it. Unless `whole`, groups with fewer rows than `min_rows` are withheld."""

    results: DatasetResults
    whole: bool = False
    name: str = ""  # in the config
    config: str = DEFAULT_CONFIG  # the name of its file, for commands to copy
    _names: set[str] = field(default_factory=set)

    @cached_property
    def dataset(self) -> DatasetResults:
        """The results, with each label under its name, and groups pooled as they must be."""
        return with_names(self.results if self.whole else with_pools(self.results))

    @cached_property
    def labels_by_name(self) -> dict[str, str]:
        return {name: label for label, name in self.results.get("names", {}).items()}

    @cached_property
    def views(self) -> dict[str, View]:
        """Each model on all rows."""
        return {name: model["overall"] for name, model in self.dataset["models"].items()}

    @property
    def baseline(self) -> View:
        return next(iter(self.views.values()))

    @property
    def has_several_models(self) -> bool:
        return len(self.views) > 1

    @cached_property
    def deciding_metric(self) -> str:
        """The first headline in which one model can be better than another. Answering more often is no merit."""
        judged = (name for name in self.headlines if METRICS[name].direction != "neither" and name != ANSWER_RATE.name)
        return next(judged, self.task.main_metric)

    @cached_property
    def featured(self) -> str:
        """The model that a page opens on: the best of those that are compared with the baseline, or the only one."""
        baseline, *others = self.views
        sign = 1 if METRICS[self.deciding_metric].direction == "higher" else -1
        values = {model: self.views[model]["metrics"][self.deciding_metric]["value"] for model in others}
        merits = {model: sign * value for model, value in values.items() if value is not None}
        return max(merits, key=merits.__getitem__, default=(others or [baseline])[0])

    @property
    def task(self) -> Task:
        return TASKS[self.dataset["task"]]

    @cached_property
    def wording(self) -> Wording:
        return wording_of(self.dataset)

    @property
    def no_answer(self) -> str | None:
        """The last label of each matrix, if the models may give no answer."""
        return self.dataset.get("no_answer")

    @cached_property
    def headlines(self) -> list[str]:
        return headline_metrics(self.dataset)

    @property
    def slice_metrics(self) -> Sequence[str]:
        usual = [*self.task.slice_metrics, *(["answer_rate"] if self.no_answer else [])]
        return self.dataset.get("headline") or usual

    @property
    def has_sampling_weights(self) -> bool:
        """Whether counts are sums of sampling weights, which are not rows."""
        return self.dataset["design"].get("weight_kind") == "sampling"

    @property
    def count_title(self) -> str:
        return "Weight" if self.has_sampling_weights else "Rows"

    @property
    def level(self) -> str:
        return words.percent_as_given(self.dataset["confidence"])

    @property
    def significance_level(self) -> float:
        return round(1 - self.dataset["confidence"], 12)

    @property
    def min_rows(self) -> int:
        return 0 if self.whole else self.dataset.get("min_rows", DEFAULT_MIN_ROWS)

    @property
    def terms(self) -> Terms:
        return Terms(self.results.get("terms", "standard"))

    def title_of(self, metric: str) -> str:
        return self.terms(METRICS[metric].title)

    def in_sentence(self, metric: str) -> str:
        return self.terms.in_sentence(METRICS[metric].title)

    def metric_link(self, metric: str, text: str = "") -> Link:
        return Link(text or self.title_of(metric), f"metric-{metric}", f"learn/glossary.md#{metric}")

    def shows(self, section: SectionName) -> bool:
        return self.whole or SECTION_KEYS[section] in self.dataset.get("sections", SECTION_KEYS.values())

    def size(self, view: View) -> float:
        return group_size(self.dataset, view)

    def message(self, outcome: Finding | CheckResult) -> str:
        return outcome["message"] if self.whole else public_message(outcome)

    def unique_name(self, *parts: str, model: str = "") -> str:
        """A name for a file or an anchor, which no other block of this report has. It ends in the model's tag."""
        stem = "-".join(filter(None, map(slug, (*parts, self.model_tag(model)))))
        name, number = stem, 1
        while name in self._names:
            number += 1
            name = f"{stem}-{number}"
        self._names.add(name)
        return name

    def model_tag(self, model: str) -> str:
        """The model's name where there are others to tell it from."""
        return model if self.has_several_models else ""

    def caption_suffix(self, model: str, view: View | None = None) -> str:
        """The end of a caption, which names the model and, given a view, its threshold."""
        return (f" for {model}" if self.has_several_models else "") + (at_threshold(view) if view else "")

    def section(self, title: str, blocks: list[Block], *, folded: bool = False) -> list[Block]:
        """A section, or nothing if it would be empty."""
        anchor = title if title.isascii() else f"part {title}"
        return [Section(title, self.unique_name(anchor), blocks, folded)] if blocks else []

    def by_model(self, blocks: dict[str, list[Block]]) -> list[Block]:
        """Each model's blocks, under a switch where there are several."""
        if not self.has_several_models:
            return [block for own in blocks.values() for block in own]
        names = [name for name, own in blocks.items() if own]
        sections = [Section(name, self.unique_name("model", name), blocks[name]) for name in names]
        return [Tabs(sections, names.index(self.featured) if self.featured in names else 0)] if names else []

    def for_each_model(self, *parts: Callable[[Self, str, View], list[Block]]) -> list[Block]:
        """The blocks that each part makes of each model, as `by_model` arranges them."""
        return self.by_model({m: [b for part in parts for b in part(self, m, view)] for m, view in self.views.items()})


def headline_metrics(dataset: DatasetResults) -> list[str]:
    each_model = [model["overall"]["metrics"] for model in dataset["models"].values()]
    return TASKS[dataset["task"]].headlines_among(dataset.get("headline", ()), each_model)


def fold(title: str, blocks: Sequence[Block]) -> list[Block]:
    """Detail that starts closed, or nothing if there is none."""
    return [Fold(blocks, title)] if blocks else []


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:40].strip("-")


def at_threshold(view: View) -> str:
    """The words that go beside any number that depends on a threshold."""
    if points := view.get("thresholds"):
        return f" at threshold {words.as_given(shown_threshold(points[0]))}"
    if band := view.get("band"):
        return " at thresholds {} and {}".format(*map(words.as_given, band))
    found = {at_threshold(label) for label in view.get("labels", {}).values()}
    return " at each label's own threshold" if len(found) > 1 else "".join(found)


def lesson_link(text: str, page: str) -> Link:
    return Link(text, None, f"learn/{page}")


def value_cell(metric: str, value: Value, *, difference: bool = False) -> Cell:
    text, interval = words.estimate(METRICS[metric], value, difference=difference)
    detail = value["reason"] if value["value"] is None else interval
    return Cell(text, detail, value["value"], value.get("low"), value.get("high"))


def stat_texts(metrics: dict[str, Value]) -> list[tuple[str, str]]:
    """Each value and its interval, or the reason that it has no value."""
    estimates = [(value, words.estimate(METRICS[name], value)) for name, value in metrics.items()]
    return [(text, value["reason"] if value["value"] is None else interval) for value, (text, interval) in estimates]


def ratio_cell(value: Value) -> Cell:
    text, interval = words.estimate(words.RATIO, value)
    detail = value["reason"] if value["value"] is None else interval
    return Cell(text, detail, value["value"], value.get("low"), value.get("high"))


def share_cell(value: Value) -> Cell:
    return value_cell("accuracy", value)


def count_cell(count: float) -> Cell:
    return Cell(words.count(count), value=count)


def threshold_cell(point: OperatingPoint) -> Cell:
    return Cell(words.as_given(shown_threshold(point)), value=point["threshold"])


def reading_of(metric: str, change: Value) -> str:
    """What the interval of a difference says."""
    low, high, direction = change.get("low"), change.get("high"), METRICS[metric].direction
    if low is None or high is None:
        return "not tested"
    if low <= 0 <= high:
        return CHANCE
    if direction == "neither":
        return "higher" if low > 0 else "lower"
    return "better" if (low > 0) == (direction == "higher") else "worse"
