"""Errors that are worth a closer look: the most confident ones, and families of classes that share them."""

from reportgen import words
from reportgen.document.blocks import Block, Cell, Column, Prose, Table
from reportgen.document.examples import examples_table
from reportgen.document.page import DatasetPage, count_cell
from reportgen.results import View

_MOST_FAMILIES = 10


def confident_errors_section(page: DatasetPage) -> list[Block]:
    introduction = (
        "These are the errors of which the model was surest, among all rows. Mistakes in the recorded truth tend to "
        "turn up here, so they are worth checking. The model may also simply be wrong."
    )
    blocks = page.for_each_model(_confident)
    return page.section("Confident errors", [Prose(introduction), *blocks] if blocks else [], folded=True)


def _confident(page: DatasetPage, model: str, view: View) -> list[Block]:
    examples = page.dataset["models"][model].get("confident_errors", [])
    caption = f"The most confident errors{page.caption_suffix(model, view)}."
    return examples_table(page, view, examples, caption, page.unique_name("surest errors", model=model))


def families_section(page: DatasetPage) -> list[Block]:
    return page.section("Families of confused classes", page.for_each_model(_families))


def _families(page: DatasetPage, model: str, view: View) -> list[Block]:
    if not (families := view.get("families")):
        return []
    rows = [
        [
            Cell(", ".join(map(words.quoted, family["labels"]))),
            count_cell(family["errors"]),
            Cell(words.percent(family["share"]), value=family["share"]),
        ]
        for family in families[:_MOST_FAMILIES]
    ]
    caption = (
        f"Classes that are taken for each other{page.caption_suffix(model)} far more often than chance would have it. "
        "The counts describe these rows, and were picked for being large, so they have no interval."
    ) + f" Shown are the {_MOST_FAMILIES} with the most errors." * (len(families) > _MOST_FAMILIES)
    columns = [Column("Family"), Column("Errors within it", "number"), Column("Share of all errors", "number")]
    return [Table(page.unique_name("families", model=model), caption, columns, rows)]
