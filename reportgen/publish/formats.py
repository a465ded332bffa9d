"""The formats of the output, in one table that a build, an archive and the command line all read."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

# These load on first use, so that --help and an unchanged rebuild are quick.
lazy from reportgen.document.blocks import Document, drawings
lazy from reportgen.document.report import report
lazy from reportgen.document.standing import Seal, Standing
lazy from reportgen.document.whole_review import whole_review
lazy from reportgen.render import Renderer
lazy from reportgen.render.pdf import pdf
lazy from reportgen.render.plots import figure_files
lazy from reportgen.results import Results

Files = dict[str, bytes]  # by path
type MakeReport = Callable[..., Document]  # `report` for one dataset, which takes its options as keywords
type Draw = Callable[[str, MakeReport, Renderer], Files]  # a dataclass would load the renderer to read this

RESULTS = "results.json"
SITE_PROJECT, SITE = "mkdocs", "site"
WHOLE_REVIEW = {"html": "review.html", "pdf": "review.pdf"}  # above the folders, where no dataset can take its name


@dataclass(frozen=True)
class OutputFormat:
    """`draw` gives a dataset's files below `place`. A reader starts at `entrance`, or else at `place`."""

    place: str
    draw: Draw | None = None
    entrance: str | None = None
    by_default: bool = True
    archived: bool = True


def _tables(name: str, report: MakeReport, renderer: Renderer) -> Files:
    return below(name, renderer.tables(report(whole=True)))


def _html(name: str, report: MakeReport, renderer: Renderer) -> Files:
    return {f"{name}.html": renderer.html(report()).encode()}


def _markdown(name: str, report: MakeReport, renderer: Renderer) -> Files:
    return renderer.markdown(report())


def _pdf(name: str, report: MakeReport, renderer: Renderer) -> Files:
    return {f"{name}.pdf": pdf(report(as_review=True), renderer)}


def _figures(name: str, report: MakeReport, renderer: Renderer) -> Files:
    return below(name, figure_files(drawings(report().blocks)))


def _site_page(name: str, report: MakeReport, renderer: Renderer) -> Files:
    """A build takes these pages out again, to make the project and the site of them."""
    return {name: renderer.site_page(report(), "../").encode()}


FORMATS = {
    "json": OutputFormat(RESULTS),
    "csv": OutputFormat("tables", _tables),
    "html": OutputFormat("html", _html),
    "md": OutputFormat("markdown", _markdown),
    "pdf": OutputFormat("pdf", _pdf, by_default=False),
    "figures": OutputFormat("figures", _figures, by_default=False, archived=False),
    "site": OutputFormat(SITE_PROJECT, _site_page, f"{SITE}/index.html", archived=False),
}
DEFAULT_FORMATS = tuple(name for name, format in FORMATS.items() if format.by_default)


def report_files(
    results: Results,
    name: str,
    formats: Collection[str],
    renderer: Renderer,
    standing: Standing | None = None,
    **options: Any,
) -> Files:
    """One dataset's files, by their paths in the output folder. `options` are those of `report`."""
    make_report = cache(partial(report, results, name, standing=standing, **options))
    files: Files = {}
    for format in (FORMATS[key] for key in formats):
        files |= below(format.place, format.draw(name, make_report, renderer)) if format.draw else {}
    return files


def whole_review_formats(results: Results, formats: Collection[str]) -> list[str]:
    """Those in which each dataset's report is a review: a PDF always is, and the others with a `review` block."""
    return [name for name in WHOLE_REVIEW if name in formats and (name == "pdf" or results["review"] is not None)]


def whole_review_files(results: Results, formats: Collection[str], renderer: Renderer, seal: Seal | None) -> Files:
    """The document of all datasets, in those of `WHOLE_REVIEW`'s formats that are given."""
    document = whole_review(results, seal)
    files: Files = {}
    for draw in (FORMATS[key].draw for key in formats):
        files |= draw(document.name, lambda **_: document, renderer) if draw else {}
    return files


def below(folder: str, files: Mapping[str, bytes]) -> Files:
    return {f"{folder}/{name}": data for name, data in files.items()}
