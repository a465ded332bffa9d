"""The command that writes a first config: init."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen import about
from reportgen.cli.terminal import say
from reportgen.results import TASK_CHOICES
lazy from reportgen.init.choices import Choices
lazy from reportgen.init.first_config import init as write_config

DEFAULT_CONFIG = Path(about.DEFAULT_CONFIG)
_MOST_CANDIDATES = 30


def init(
    files: Annotated[list[Path], typer.Argument(help="A file or folder of truth and predictions, or several .npy.")],
    config: Annotated[Path, typer.Option(help="The config to write. It is never overwritten.")] = DEFAULT_CONFIG,
    task: Annotated[str | None, typer.Option(help=f"{TASK_CHOICES}.")] = None,
    truth: Annotated[str | None, typer.Option(help="The column of true values.")] = None,
    prediction: Annotated[str | None, typer.Option(help="The column of predicted labels or numbers.")] = None,
    score: Annotated[str | None, typer.Option(help="The column of scores for the positive class.")] = None,
    probabilities: Annotated[
        str | None, typer.Option(help="The pattern of class columns, such as p_{label}, or a column of lists.")
    ] = None,
    logits: Annotated[str | None, typer.Option(help="As --probabilities, before the softmax.")] = None,
    label_confidence: Annotated[str | None, typer.Option(help="The probability of the predicted label.")] = None,
    positive: Annotated[str | None, typer.Option(help="The positive class.")] = None,
    higher_is: Annotated[str | None, typer.Option(help="What a high score means: positive or negative.")] = None,
    rows_are: Annotated[str | None, typer.Option(help="The rows of a matrix: truth or predicted.")] = None,
    slice: Annotated[list[str] | None, typer.Option(help="A column to group by. May be repeated.")] = None,
    where: Annotated[list[str] | None, typer.Option(help="Keep the rows with COLUMN=VALUE. May be repeated.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of a text file, if not UTF-8.")] = None,
    records: Annotated[str | None, typer.Option(help="The path to the rows in a JSON document.")] = None,
    query: Annotated[str | None, typer.Option(help="The SELECT statement, for a SQLite file.")] = None,
) -> None:
    """Write a config that fits a file's values. Where they allow two readings, ask."""
    flags: dict[str, Any] = locals()

    same_name = {key: value for key, value in flags.items() if key in Choices.__dataclass_fields__}
    chosen = replace(Choices(**same_name), slices=slice or (), where=where or ())
    assumed = write_config(
        files, config, chosen, _ask if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() else None
    )
    argument = "" if config == DEFAULT_CONFIG else f" {config}"
    say("\n  ".join([f"Wrote {config}.", *assumed]) + f"\nCheck these, then run: reportgen build{argument}")


def _ask(doubt: str, candidates: Sequence[str]) -> str:
    numbered = {str(number): each for number, each in enumerate(candidates[:_MOST_CANDIDATES], 1)}
    say("\n  ".join([doubt, *(f"{number}. {each}" for number, each in numbered.items())]))
    while (answer := typer.prompt("Type a number")) not in (*numbered, *candidates):
        say(f"That is none of 1 to {len(numbered)}.")
    return str(numbered.get(answer, answer))
