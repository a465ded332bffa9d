"""Each group of a slice against its reference group."""

from reportgen import words
from reportgen.document import curves
from reportgen.document.blocks import Axis, Block, Cell, Column, Gallery, IntervalChart, Prose, Series, Table
from reportgen.document.metrics import method_cell
from reportgen.document.page import DatasetPage, lesson_link, ratio_cell, value_cell
from reportgen.results import Value

_MOST_DRAWN = 12  # groups


def ratio_blocks(page: DatasetPage, name: str, shown: list[str], published: list[str]) -> list[Block]:
    """Of the groups that are `shown`. The reference must be among those that may be `published`."""
    if not (reference := page.dataset.get("reference_groups", {}).get(name)):
        return []
    if reference not in published:
        return [Prose("The reference group is not shown by itself, so no ratio is shown.")]
    if not (groups := [group for group in shown if group != reference]):
        return []
    introduction = (
        f"Each group is compared with {words.quoted(reference)}. Where groups differ in how common the outcome is, ",
        lesson_link("not all of these can be equal at once", "pitfalls/fairness.md"),
        ".",
    )
    return [Prose(introduction), *page.by_model({model: _model(page, name, model, groups) for model in page.views})]


def _model(page: DatasetPage, name: str, model: str, groups: list[str]) -> list[Block]:
    results, reference = page.dataset["models"][model], words.quoted(page.dataset["reference_groups"][name])
    ratios, differences = results["ratios"][name], results["differences"][name]
    checked = [c["metric"] for c in page.dataset["checks"] if c.get("limits", {}).get("slice") == name]
    wanted = dict.fromkeys([*page.headlines, *page.task.gap_metrics, *checked])
    metrics = [metric for metric in wanted if metric in differences[groups[0]]]
    rows = [
        [
            Cell(group),
            Cell(page.metric_link(metric)),
            ratio_cell(ratios[group][metric]) if metric in ratios[group] else Cell("n/a", "it can be negative"),
            value_cell(metric, differences[group][metric], difference=True),
            method_cell([differences[group][metric]]),
        ]
        for group in groups
        for metric in metrics
    ]
    whose = page.caption_suffix(model, page.views[model])
    columns = [
        Column(name),
        Column("Metric"),
        Column("Ratio", "estimate"),
        Column("Difference", "estimate"),
        Column("Method"),
    ]
    caption = (
        f"Each group against {reference}{whose}, with {page.level} intervals. A ratio is the group over {reference}."
    )
    table = Table(page.unique_name("ratios", name, model=model), caption, columns, rows)
    drawn = {group: {m: ratios[group][m] for m in metrics if m in ratios[group]} for group in groups[:_MOST_DRAWN]}
    if not drawn[groups[0]]:
        return [table]
    cut = f" Shown are the first {_MOST_DRAWN} groups." * (len(groups) > _MOST_DRAWN)
    caption = f"Each group of {name} over {reference}{whose}, with {page.level} intervals. At 1 they are equal.{cut}"
    return [Gallery([_forest(page, f"{table.name}-chart", caption, reference, drawn)]), table]


def _forest(
    page: DatasetPage, name: str, caption: str, reference: str, ratios: dict[str, dict[str, Value]]
) -> IntervalChart:
    metrics, series = list(next(iter(ratios.values()))), []
    for colour, (group, own) in enumerate(ratios.items()):
        x, low, high = curves.ends([own[metric] for metric in metrics])
        series.append(Series(group, x, range(len(metrics)), "points", colour, low, high))
    return IntervalChart(
        name,
        caption,
        f"For each metric, the ratio of each group to {reference}, with its interval.",
        Axis(f"Ratio to {reference}", log=True),
        [page.title_of(metric) for metric in metrics],
        series,
        [(1.0, 7)],
        f"Ratios to {reference}",
    )
