"""The matrix and the metrics at each level of a hierarchy of classes."""

from reportgen import words
from reportgen.document import matrices
from reportgen.document.blocks import Block, Cell, Column, Prose, Table
from reportgen.document.classes import export_metrics
from reportgen.document.page import DatasetPage, count_cell, share_cell, value_cell
from reportgen.results import View

_METRICS = ("accuracy", "balanced_accuracy", "f1_macro")


def hierarchy_section(page: DatasetPage) -> list[Block]:
    if "levels" not in page.baseline:
        return []
    introduction = (
        "At each level, the classes of a group count as one, so a confusion within a group counts as right. "
        "Fewer and larger classes are easier to get right, whatever the model."
    )
    return page.section("Groups of classes", [Prose(introduction), *page.for_each_model(_levels)])


def _levels(page: DatasetPage, model: str, view: View) -> list[Block]:
    suffix, levels = page.caption_suffix(model), dict(enumerate(view["levels"], 1))
    rows = [
        [
            Cell(title),
            count_cell(len(each["classes"])),
            *(value_cell(name, each["metrics"][name]) for name in _METRICS),
            share_cell(each["near_misses"]) if "near_misses" in each else Cell(""),
        ]
        for title, each in [*((f"Level {number}", level) for number, level in levels.items()), ("Classes", view)]
    ]
    columns = [
        Column("Level"),
        Column("Groups", "number"),
        *(Column(page.metric_link(n), "estimate") for n in _METRICS),
    ]
    columns.append(Column("Wrong answers within their group", "estimate"))
    caption = f"Metrics{suffix} at each level, the coarsest first, with {page.level} intervals."
    blocks: list[Block] = [Table(page.unique_name("levels", model=model), caption, columns, rows)]
    for number, level in levels.items():
        name, labels = page.unique_name("matrix", f"level {number}", model=model), level["matrix"]["labels"]
        caption = f"The matrix at level {number}{suffix}. The diagonal holds {matrices.on_diagonal(level['matrix'])}."
        if len(level["focus"]) < len(labels):
            caption += f" It is cut to the most confused of {words.counted(len(labels), 'group')}."
        blocks += [matrices.heatmap(page, level, caption, name, tags={})] if level["focus"] else []
        every = [((label,), metrics) for label, metrics in level["classes"].items()]
        blocks += [
            matrices.export(name, (), [((), level["matrix"])]),
            export_metrics(f"{name}-groups", ["group"], every),
        ]
    return blocks
