"""Example rows, and the command that lists all the rows that they stand for."""

import shlex
from collections.abc import Sequence

from reportgen import words
from reportgen.document.blocks import Block, Cell, Column, Table
from reportgen.document.page import DatasetPage
from reportgen.results import Example, View


def example_header(page: DatasetPage, view: View, example: Example) -> list[str]:
    titles = ("Truth", "Predicted", page.wording.example_number)
    return ["Row", *titles[: len(page.wording.example_values(view, example))], *example["shown"]]


def example_place(page: DatasetPage, example: Example) -> str:
    return f"{example['file']}:{example['row']}" if page.dataset["inputs"] else str(example["row"])


def example_row(page: DatasetPage, view: View, example: Example) -> list[str]:
    return [example_place(page, example), *page.wording.example_values(view, example), *example["shown"].values()]


def examples_table(page: DatasetPage, view: View, examples: Sequence[Example], caption: str, name: str) -> list[Block]:
    if not examples:
        return []
    columns = list(map(Column, example_header(page, view, examples[0])))
    return [Table(name, caption, columns, [list(map(Cell, example_row(page, view, each))) for each in examples])]


def example_note(page: DatasetPage, shown: int, among: float, **options: str | bool) -> tuple[str, str]:
    """How many rows are shown, and the command for all. Under weights, a count is no number of rows."""
    if "weight" in page.dataset["design"]:
        return words.counted(shown, "example row"), rows_command(page, **options)
    return f"{shown:,} of {words.counted(among, 'row')}", rows_command(page, **options) if shown < among else ""


def rows_command(page: DatasetPage, **options: str | bool) -> str:
    """Nothing where the rows were in no file. Labels are given as the pages name them."""
    if not page.dataset["inputs"] or page.dataset["truth"] is None:
        return ""
    for key in options.keys() & {"truth", "predicted", "label"}:
        if key == "label" or not page.task.has_label_columns:
            options[key] = page.labels_by_name.get(str(options[key]), options[key])
    given = (
        f"--{key.replace('_', '-')}" + ("" if value is True else f"={shlex.quote(str(value))}")
        for key, value in options.items()
        if value
    )
    return " ".join(["reportgen rows", shlex.quote(page.config), page.name, *given])
