"""The glossary page, written from the same records that compute the metrics."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator

from reportgen.results import TaskName
from reportgen.stats.catalog import find
from reportgen.stats.methods import METHODS
from reportgen.stats.metric import Metric
from reportgen.tasks import METRICS, TASKS

# A metric is defined in the first section that has it.
SECTIONS = {
    "Yes or no": TASKS["binary"].metrics_for(["abstain"]),
    "Scores and probabilities": TASKS["binary"].metrics_for(),
    "Many classes": TASKS["multiclass"].metrics_for(),
    "Several labels at once": TASKS["multilabel"].metrics_for(),
    "Quantities": TASKS["regression"].metrics_for(),
}
BETTER = {"higher": "Higher is better", "lower": "Lower is better", "neither": "Neither end is better"}

OPENING = r"""---
search: {boost: 6}
---

<!-- Written by `python -m scripts.learn`. To change a metric's entry, edit its record. -->

# Glossary of metrics

Every metric that a report can show. For the ideas behind them, start with [precision, recall and F1](metrics.md).
Here a *row* is one case in the data, such as one patient. A check in a config may use any of a metric's names.

??? note "The symbols in the formulas"

    | Symbol | Meaning |
    |---|---|
    | TP, FN, FP, TN | The [cells of the confusion matrix](confusion-matrix.md#the-cells) |
    | $n$, $c$ | The number of rows, and of those that were predicted rightly |
    | $K$ | The number of classes or labels |
    | $t_k$, $p_k$ | The rows that truly are class $k$, and those predicted as $k$ |
    | $n_{ij}$ | The rows of class $i$ that were predicted as $j$ |
    | $y_i$ | The truth of row $i$. For a class, 1 is positive and 0 is negative |
    | $\hat{y}_i$, $s_i$ | Its prediction, and its score |
    | $s_{+}$, $s_{-}$ | The scores of a positive and a negative row, picked at random |
    | $\bar{y}$, $\bar{s}$ | An average: over all rows, or over the $n_b$ rows of bin $b$ |
    | $\sum$ | Add up, over the rows, classes or bins |
    | chance | The accuracy that the [margins alone](marginals.md#when-the-margins-say-it-all) would give |
    | var, cov | Variance and covariance |"""

ON_METHODS = """## Interval methods

Each entry above names the method for rows that are independent and count equally. With sampling weights or
[clusters](pitfalls/missing-and-repeated-rows.md#clusters), or to compare models, a report uses another and says which.
[Small samples](pitfalls/small-samples.md#what-an-interval-means) explains how to read an interval.

| Method | What it does |
|---|---|"""


def glossary() -> str:
    methods = [f"| {method.title} | {method.summary} |" for method in METHODS.values()]
    return "\n\n".join([OPENING, *_sections(), "\n".join([ON_METHODS, *methods]), _index()]) + "\n"


def _sections() -> Iterator[str]:
    waiting = dict(METRICS)
    for title, metrics in SECTIONS.items():
        yield f"## {title}"
        yield from (_entry(waiting.pop(metric.name)) for metric in metrics if metric.name in waiting)


def _entry(metric: Metric) -> str:
    by_task = {task: same for task in TASKS for same in TASKS[task].metrics_for() if same.name == metric.name}
    facts = {
        "Range": f"{_fact(by_task, _range)}. {BETTER[metric.direction]}.",
        "Names": ", ".join([metric.title, *metric.other_titles, *map(_config_name, (metric.name, *metric.aliases))]),
        "Given for": ", ".join([*by_task, *_parts(metric)]).capitalize() + ".",
        "Undefined": _fact(by_task, lambda same: f"If {same.undefined}" if same.undefined else "Never") + ".",
        "Interval": _fact(by_task, lambda same: same.interval) + ".",
    }
    listed = "\n".join(f"- **{name}** {fact}" for name, fact in facts.items())
    heading = f"### {metric.title} {{ #{metric.name} }}"
    return "\n\n".join(
        [heading, metric.meaning, f"$${metric.formula}$$", '<div class="rg-glossary" markdown>', listed, "</div>"]
    )


def _config_name(name: str) -> str:
    """Search takes `recall_macro` for a rare form of "recall", and would rank its entry first. The index has it."""
    return f'<code data-search-exclude="true">{name}</code>' if "_" in name else f"`{name}`"


def _index() -> str:
    links = sorted(
        f"[`{name}`](#{metric.name})" for metric in METRICS.values() for name in (metric.name, *metric.aliases)
    )
    return "## Names in a config\n\n" + ", ".join(links)


def _parts(metric: Metric) -> list[str]:
    """Where it is also reported for one class or label against the rest."""
    parts: dict[TaskName, str] = {"multiclass": "each class", "multilabel": "each label"}
    return [part for task, part in parts.items() if find(metric.name, TASKS[task].metrics_for(one_label=True))]


def _fact(by_task: dict[str, Metric], describe: Callable[[Metric], str]) -> str:
    """One fact about a metric, given for each task where tasks differ in it."""
    tasks_of = defaultdict(list)
    for task, metric in by_task.items():
        tasks_of[describe(metric)].append(task)
    return ". ".join(fact + (f" ({', '.join(tasks)})" if len(tasks_of) > 1 else "") for fact, tasks in tasks_of.items())


def _range(metric: Metric) -> str:
    low, high = (f"{end:{'.0%' if metric.share else 'g'}}".replace("-", "−") for end in metric.range)
    has_low, has_high = map(math.isfinite, metric.range)
    if has_low:
        return f"{low} to {high}" if has_high else f"{low} or more"
    return f"{high} or less" if has_high else "Any number"
