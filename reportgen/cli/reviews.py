"""The commands for archived reviews: archive, verify and diff."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.first_config import DEFAULT_CONFIG
from reportgen.cli.terminal import print_document, progress, say
from reportgen.publish.formats import WHOLE_REVIEW
lazy from reportgen.config import load
lazy from reportgen.facts import public_message
lazy from reportgen.pipeline import recompute as recomputing
lazy from reportgen.pipeline.archive import archive_review
lazy from reportgen.pipeline.diff import diff_text
lazy from reportgen.pipeline.runner import Runner
lazy from reportgen.publish import bag
lazy from reportgen.publish.bag import fingerprint
lazy from reportgen.publish.review import open_review, require_review

_MOST_LINES = 20
_MISREAD = "An earlier release misread some files. The changelog, CHANGELOG.md, says which."


class DiffFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "md"


def archive(
    name: Annotated[str, typer.Option(help="The review's folder name, such as 2027-q1. It is never overwritten.")],
    config: Annotated[Path, typer.Argument(help="The config to review.")] = DEFAULT_CONFIG,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder of reviews.", show_default="archive, by the config")
    ] = None,
    include_data: Annotated[
        bool, typer.Option("--include-data", help="Copy the input files into the review, with all their columns.")
    ] = False,
) -> None:
    """Freeze a review: its reports, numbers and config, with checksums."""

    with progress() as report, Runner(progress=report) as runner:
        review = archive_review(load(config), name, runner, to=to, include_data=include_data)
    say(f"Archived {review.folder}\nFingerprint: {fingerprint(review.folder)}")
    say(f"The document to sign is {review.file(WHOLE_REVIEW['pdf'])}, with results {review.seal.digest}.")
    failed = [
        f"  {dataset}: {check['rule']}. {public_message(check)}"
        for dataset, results in review.results["datasets"].items()
        for check in results["checks"]
        if not check["passed"]
    ]
    if failed:
        say("\n".join(["The review is archived, and records that these checks failed:", *failed]))
        raise typer.Exit(1)


def verify(
    folder: Annotated[Path, typer.Argument(help="An archived review, such as archive/2027-q1.")],
    recompute: Annotated[
        bool, typer.Option("--recompute", help="Also find the inputs, check their hashes and redo the numbers.")
    ] = False,
    inputs: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            exists=True,
            help="A file or folder where the inputs are now, under any name. May be repeated. Implies --recompute.",
        ),
    ] = None,
) -> None:
    """Check that an archived review is as it was written."""

    require_review(folder)
    if damage := bag.faults(folder):
        _fail(f"{folder} does not match its checksums:", [str(fault) for fault in damage])
    review = open_review(folder)
    say(f"{folder} matches its checksums. It was archived at {review.manifest['created']}.")
    say(f"Fingerprint: {bag.fingerprint(folder)}")
    say(f"It is the review {review.seal.name}, with results {review.seal.digest}.")
    if litter := bag.litter(folder):
        say(f"Passed over, as a file manager's own files: {', '.join(litter)}")
    if failed := review.manifest["checks"]["failed"]:
        say(f"It records that {failed:,} of its {failed + review.manifest['checks']['passed']:,} checks failed.")
    if not (recompute or inputs):
        return

    found, lost = recomputing.find_inputs(review, inputs or [])
    if lost:
        _fail("The numbers cannot be redone. Say where the original files are with --inputs PATH:", lost)
    with progress() as report, Runner(progress=report) as runner:
        redone = recomputing.recompute(review, found, runner)
    is_current = recomputing.is_of_this_release(review)
    if faults := redone.faults:
        more = [f"and {len(faults) - _MOST_LINES:,} more"] if len(faults) > _MOST_LINES else []
        hints = recomputing.version_changes(review) + ([] if is_current else [_MISREAD])
        _fail("The recomputed results differ:", [*faults[:_MOST_LINES], *more, *hints])
    agreeing = "all other numbers" if is_current else "estimates"
    say(f"Recomputed from the same inputs: counts are equal, and {agreeing} agree to 1e-9.")
    if redone.changes_of_method:
        heading = "Another release made the review. These are changes of method, which the changelog describes:"
        say("\n  ".join([heading, *redone.changes_of_method]))


def diff(
    old: Annotated[Path, typer.Argument(help="A review, a results.json, or the folder that a build wrote.")],
    new: Annotated[Path, typer.Argument(help="The one to compare with it.")],
    format: Annotated[
        DiffFormat, typer.Option(help="Text for a terminal, or Markdown for a pull request.")
    ] = DiffFormat.TEXT,
) -> None:
    """Say what changed between two reviews: inputs, config, metrics, findings and checks."""

    print_document([diff_text(old, new, markdown=format is DiffFormat.MARKDOWN) + "\n"])


def _fail(heading: str, lines: list[str]) -> None:
    say("\n  ".join([heading, *lines]))
    raise typer.Exit(1)
