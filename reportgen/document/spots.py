"""The spots that a search found: each in words, with its interval, its matrix and rows from it."""

import json

from reportgen import words
from reportgen.document import matrices
from reportgen.document.blocks import Block, Cell, Column, Facts, Gallery, Prose, Table
from reportgen.document.examples import examples_table, rows_command
from reportgen.document.page import DatasetPage, fold, lesson_link, value_cell
from reportgen.results import View, WeakSpot

_MOST_LABELS = 12  # in a spot's own matrix
_OPEN = 3


def weak_spots_section(page: DatasetPage) -> list[Block]:
    if not (columns := page.dataset.get("explored")):
        return []
    together = ("", " alone and in pairs", " alone, in pairs and in threes")[min(len(columns), 3) - 1]
    introduction = (
        f"The search looked at {words.series(columns, 12)}{together}. ",
        lesson_link("A group that is found by searching looks worse than it is", "pitfalls/searching.md"),
        ", so a spot's test and its interval allow for every group that could have been picked. A spot says where "
        "errors gather, and not why.",
    )
    return page.section("Weak spots", [Prose(introduction), *page.for_each_model(_of_model)])


def _of_model(page: DatasetPage, model: str, view: View) -> list[Block]:
    results, blocks = page.dataset["models"][model], list[Block]()
    if not results["weak_spots"]:
        blocks.append(Prose("No weak spot stands out from chance. A small or a mild one could still have been missed."))
    for number, spot in enumerate(results["weak_spots"], 1):
        blocks += _spot(page, model, spot, f"Spot {number}", f"--spot {number}", folded=number > _OPEN)
    for number, spot in enumerate(results.get("worse_spots", []), 1):
        title = f"Worse than {next(iter(page.views))}, spot {number}"
        blocks += _spot(page, model, spot, title, f"--worse-spot {number}", folded=number > _OPEN)
    return blocks


def _spot(page: DatasetPage, model: str, spot: WeakSpot, title: str, option: str, *, folded: bool) -> list[Block]:
    view, name, is_paired = (
        page.views[model],
        page.unique_name(title, "table", model=model),
        "share_of_errors" not in spot,
    )
    rows = [
        [
            Cell(page.metric_link(each["metric"])),
            *(value_cell(each["metric"], each[side], difference=is_paired) for side in ("there", "elsewhere")),
        ]
        for each in (spot, *spot["also"])
    ]
    what = f"{model} minus {next(iter(page.views))}" if is_paired else f"The metrics{page.caption_suffix(model, view)}"
    caption = f"{what}. The interval in the spot is widened for the search, and the other is at {page.level}."
    columns = [Column("Metric"), Column("In the spot", "estimate"), Column("Elsewhere", "estimate")]
    blocks: list[Block] = [Table(name, caption, columns, rows)]
    if matrix := spot.get("matrix"):
        blocks.append(matrices.export(f"{name}-matrix", (), [((), matrix)]))
        if len(matrix["labels"]) <= _MOST_LABELS:
            caption = f"The matrix where {spot['description']}."
            blocks.append(Gallery([matrices.counts_heatmap(page, matrix, caption, f"{name}-heatmap")]))
    blocks += examples_table(page, view, spot["examples"], "Errors from this spot.", f"{name}-examples")
    facts = [("Its where", json.dumps(spot["where"], ensure_ascii=False))]
    if page.dataset["inputs"]:
        facts.append(("All its rows", f"{rows_command(page, model=page.model_tag(model))} {option}"))
    return page.section(
        f"{title}: {spot['description']}",
        [Prose(spot["message"]), *fold("Its numbers, matrix and rows", [*blocks, Facts(facts)])],
        folded=folded,
    )
