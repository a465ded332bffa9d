"""The rows that a model fixed and broke, and how it fares beside the baseline in each group of a slice."""

from collections.abc import Sequence

from reportgen import words
from reportgen.document.blocks import Block, Cell, Column, Export, Prose, Table
from reportgen.document.examples import examples_table
from reportgen.document.page import DatasetPage, count_cell, reading_of, value_cell

_MOST_CLASSES = 20


def fixes_in_words(page: DatasetPage, model: str) -> list[str]:
    results, baseline = page.dataset["models"][model], next(iter(page.views))
    if "fixed" not in results:
        return []
    fixed, broken = words.counted(results["fixed"], "row"), words.count(results["broken"])
    return [f"Moving from {baseline} to {model} fixes {fixed} and breaks {broken}."]


def fixes_blocks(page: DatasetPage, model: str) -> list[Block]:
    results, baseline = page.dataset["models"][model], next(iter(page.views))
    if not (results.get("fixed") or results.get("broken")):
        return []
    fixed, broken = results["fixed_rows"], results["broken_rows"]
    counts = [
        (label, fixed["classes"].get(label, 0), broken["classes"].get(label, 0))
        for label in fixed["classes"] | broken["classes"]
    ]
    counts.sort(key=lambda row: row[1] - row[2])
    by = "the label that was wrong" if page.task.has_label_columns else "their true class"
    what = "The weight of the rows" if page.has_sampling_weights else "The rows"
    caption = f"{what} that {model} fixed and broke, by {by}."
    shown, name = counts, page.unique_name("fixes", model)
    if len(counts) > _MOST_CLASSES:
        shown = counts[: _MOST_CLASSES // 2] + counts[-_MOST_CLASSES // 2 :]
        caption += f" Shown are the largest losses and gains among {len(counts):,}. results.json holds all."
    header = ("Label" if page.task.has_label_columns else "Class", "Fixed", "Broken")
    columns = [Column(header[0]), *(Column(title, "number") for title in header[1:])]
    blocks: list[Block] = [
        *map(Prose, fixes_in_words(page, model)),
        Table(name, caption, columns, [[Cell(label), *map(count_cell, rows)] for label, *rows in shown]),
        Export(f"{name}-all", header, lambda: counts),
    ]
    for verb, erring, rows in (("broke", model, broken), ("fixed", baseline, fixed)):
        caption = f"Rows that {model} {verb}, with the wrong answers of {erring}."
        blocks += examples_table(page, page.views[erring], rows["examples"], caption, f"{name}-{verb}")
    return page.section("Rows fixed and broken", blocks, folded=True)


def paired_tables(page: DatasetPage, name: str, groups: Sequence[str]) -> list[Block]:
    """For the slice of this name."""
    tables, metrics = list[Block](), page.task.disparity_metrics
    for model, results in page.dataset["models"].items():
        if not (differences := results.get("against_baseline", {}).get(name)):
            continue
        rows = [[Cell(group, value=place)] for place, group in enumerate(groups)]
        columns = [Column(name)]
        for metric in metrics:
            columns += [Column(page.metric_link(metric), "estimate"), Column("Reading")]
            for row, value in zip(rows, (differences[group][metric] for group in groups), strict=True):
                row += [value_cell(metric, value, difference=True), Cell(reading_of(metric, value))]
        caption = f"{model} minus {next(iter(page.views))} on the rows of each group, with {page.level} intervals."
        tables.append(Table(page.unique_name("paired", name, model), caption, columns, rows))
    return tables
