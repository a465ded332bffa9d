"""The commands. Each imports what it needs when it runs, so that --help is quick."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated
lazy import json

import typer

from reportgen.about import __version__
from reportgen.cli import first_config, reviews
from reportgen.cli.first_config import DEFAULT_CONFIG
from reportgen.cli.terminal import print_document, progress, say
from reportgen.errors import ConfigError
from reportgen.publish.formats import DEFAULT_FORMATS, FORMATS, WHOLE_REVIEW, whole_review_formats
lazy from reportgen import words
lazy from reportgen.cli.outcome import outcome
lazy from reportgen.config import Config, load
lazy from reportgen.facts import check_outcomes
lazy from reportgen.pipeline.build import build as build_reports
lazy from reportgen.pipeline.check import check_config
lazy from reportgen.pipeline.rows import RowQuery, rows_as_csv
lazy from reportgen.pipeline.runner import Runner
lazy from reportgen.pipeline.serve import serve as serve_site
lazy from reportgen.pipeline.summary import append_summary
lazy from reportgen.publish.stored import schemas

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    epilog="Exit status: 0 done; 1 a check or a verification failed; 2 bad config, data or usage; 3 unexpected error.",
)

ConfigFile = Annotated[Path, typer.Argument(help="The config.")]


class Schema(StrEnum):
    CONFIG = "config"
    RESULTS = "results"
    MANIFEST = "manifest"


def _version(wanted: bool) -> None:
    if wanted:
        say(f"reportgen {__version__}")
        raise typer.Exit


@app.callback()
def reportgen(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Reports that show how a model errs. Start with: reportgen init predictions.csv"""


app.command()(first_config.init)


@app.command()
def check(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Validate a config, each file's columns, the templates and your own site, without reading all rows."""

    settings = load(config)
    with Runner() as runner:
        files = check_config(settings, runner)
    say(f"{config} is valid: {words.counted(len(settings.datasets), 'dataset')} in {words.counted(files, 'file')}.")


@app.command()
def build(
    config: ConfigFile = DEFAULT_CONFIG,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The output folder.")] = Path("_reports"),
    format: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help=f"Any of {','.join(FORMATS)}.", show_default=",".join(DEFAULT_FORMATS)),
    ] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache.")] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Cores to use.", show_default="all, up to 8")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Tally on this Dask cluster.")] = None,
    summary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Append a Markdown summary to this file.")
    ] = None,
) -> None:
    """Compute the results, and write the reports and the site."""

    formats = [name.strip() for entry in format or DEFAULT_FORMATS for name in entry.split(",") if name.strip()]
    settings, notices = load(config), list[str]()
    with progress() as report, Runner(jobs, scheduler, report) as runner:
        results = build_reports(settings, out, formats, runner, cache=not no_cache, tell=notices.append)

    try:
        if summary:  # first, since printing may wait for a reader until Ctrl-C
            append_summary(summary, results)
    finally:
        places = [
            str(out / (each.entrance or each.place)) for name, each in reversed(FORMATS.items()) if name in formats
        ]
        places += [str(out / WHOLE_REVIEW[name]) for name in whole_review_formats(results, formats)]
        say("\n  ".join([f"{outcome(results)}\n\nThe reports are in:", *places]))
        if notices:
            say("\n".join(["", *notices]))
    if failed := check_outcomes(results).count(False):
        say(f"\n{failed:,} {'check' if failed == 1 else 'checks'} failed.")
        raise typer.Exit(1)


@app.command()
def serve(
    config: ConfigFile = DEFAULT_CONFIG,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 picks a free one.")] = 8000,
) -> None:
    """Serve the site on this machine, and rebuild it when anything changes."""

    serve_site(config, port, say)


@app.command()
def rows(
    config: Annotated[Path, typer.Argument(help="The config.")],
    dataset: Annotated[str, typer.Argument(help="The dataset's name.")],
    truth: Annotated[str | None, typer.Option(help="The true class, or any number inside the true bin.")] = None,
    predicted: Annotated[str | None, typer.Option(help="The predicted class, or any number inside its bin.")] = None,
    wrong: Annotated[bool, typer.Option("--wrong", help="Rows off the diagonal.")] = False,
    fixed: Annotated[bool, typer.Option("--fixed", help="Rows that only the baseline gets wrong.")] = False,
    broken: Annotated[bool, typer.Option("--broken", help="Rows that only the baseline gets right.")] = False,
    spot: Annotated[int | None, typer.Option(help="The weak spot with this number.")] = None,
    worse_spot: Annotated[int | None, typer.Option(help="The same, where it is worse than the baseline.")] = None,
    model: Annotated[str | None, typer.Option(help="The model.", show_default="the first that fits")] = None,
    threshold: Annotated[float | None, typer.Option(help="The threshold.", show_default="the operating point")] = None,
    label: Annotated[str | None, typer.Option(help="Multilabel: the label whose matrix is meant.")] = None,
) -> None:
    """Print the rows that meet all of the options, with all their columns, as CSV."""
    if wrong + fixed + broken > 1 or (spot is not None and worse_spot is not None):
        raise ConfigError("Give at most one of --wrong, --fixed and --broken, and one of --spot and --worse-spot.")
    query = RowQuery(
        truth,
        predicted,
        model,
        threshold,
        label,
        "wrong" if wrong else "fixed" if fixed else "broken" if broken else None,
        ("weak", spot) if spot is not None else ("worse", worse_spot) if worse_spot is not None else None,
    )
    print_document(rows_as_csv(load(config), dataset, query))


app.command()(reviews.archive)
app.command()(reviews.verify)
app.command()(reviews.diff)


@app.command()
def schema(of: Annotated[Schema, typer.Argument(help="The file to describe.")] = Schema.CONFIG) -> None:
    """Print the JSON Schema of a config, for editors, or that of stored results or a manifest."""

    print_document([json.dumps(Config.model_json_schema() if of is Schema.CONFIG else schemas()[of], indent=2) + "\n"])
