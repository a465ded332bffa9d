"""One document for a review of all datasets: the outcome on its first page, then each dataset in brief."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from reportgen import words
from reportgen.document import reference, report, review, summary
from reportgen.document.blocks import (
    Block,
    Callout,
    Cell,
    Chart,
    Column,
    Definition,
    Document,
    Export,
    Gallery,
    Heatmap,
    IntervalChart,
    Layout,
    Link,
    Prose,
    Section,
    Slider,
    Strong,
    Table,
    Text,
    walk,
)
from reportgen.document.overview import warnings
from reportgen.document.page import DatasetPage, at_threshold, count_cell, value_cell
from reportgen.document.standing import Outcome, Seal, standing_of
from reportgen.document.summary import finding_title
from reportgen.results import Results

_NAME = "review"
_VIEWS_KEPT = ("counts", "given_truth")  # beside the first
_HOW_TO_VERIFY = (
    "The code after “results” at the top of each page is the start of the SHA-256 of results.json, the file in the "
    "archived review that holds every number. “reportgen verify” prints the same code for that review."
)


def whole_review(results: Results, seal: Seal | None = None) -> Document:
    """With no `seal` it is a draft. Groups with fewer rows than `min_rows` are withheld."""
    parts = review.ReviewParts(results["review"] or {}, standing_of(results, seal))
    pages = [DatasetPage(dataset, name=name) for name, dataset in results["datasets"].items()]
    anchors = [f"dataset-{number}" for number in range(1, len(pages) + 1)]
    abridger = _Abridger()
    body: list[Block] = [
        *parts.opening(),
        *_verdicts(pages, parts.standing.outcomes, anchors),
        *(_headlines(pages) if pages[1:] else []),
        parts.statement(),
        *map(abridger.chapter, results["datasets"], pages, anchors, strict=True),
    ]
    if abridger.definitions:
        body.append(Section("Findings explained", "findings", list(abridger.definitions.values())))
    body += reference.definitions_section(pages, body)
    record = [
        *([Prose(_HOW_TO_VERIFY)] if seal else []),
        Prose(f"Made with {reference.in_words(results['versions'])}."),
    ]
    body += [Section("This record", "this-record", record), parts.signatures()]
    subtitle = f"Model review of {words.counted(len(pages), 'dataset')}"
    return Document(_NAME, results["title"], subtitle, body, review.stamp(seal))


def _verdicts(pages: Sequence[DatasetPage], outcomes: Sequence[Outcome], anchors: Sequence[str]) -> list[Block]:
    """Every failed check in full, and every warning by its title."""
    rows, failures = [], []
    for page, outcome, anchor in zip(pages, outcomes, anchors, strict=True):
        name = Cell(Link(page.dataset["title"], anchor))
        verdict = review.checks_in_words(outcome.checks, outcome.failed).capitalize()
        accepted = [f"Accepted: {finding_title(page.dataset, f)}" for f in page.dataset["findings"] if "accepted" in f]
        titles = Counter([*warnings(page), *accepted])
        raised = (title + f" ({times:,} times)" * (times > 1) for title, times in titles.items())
        rows.append(
            [
                name,
                count_cell(page.size(page.baseline)),
                Cell(Strong(verdict) if outcome.failed else verdict),
                Cell(". ".join(raised) or "None"),
            ]
        )
        failed = (check for check in page.dataset["checks"] if not check["passed"])
        failures += [[name, Cell(check["rule"]), Cell(page.message(check))] for check in failed]
    columns = [Column("Dataset"), Column("Rows", "number"), Column("Verdict"), Column("Warnings")]
    tables = [
        Table("verdicts", "Each dataset's verdict. Its own section gives the warnings in full.", columns, rows),
        Table("failed-checks", "Every check that failed.", list(map(Column, ("Dataset", "Check", "Found"))), failures),
    ]
    return [table for table in tables if table.rows]


def _headlines(pages: Sequence[DatasetPage]) -> Iterator[Table]:
    """Datasets with the same headline metrics share a table, so that a reader can compare them."""
    rows: dict[tuple[str, ...], list[list[Cell]]] = {}
    for page in pages:
        metrics = tuple(page.headlines)
        for model, view in page.views.items():
            name = Cell(page.dataset["title"], (page.model_tag(model) + at_threshold(view)).strip())
            rows.setdefault(metrics, []).append([name, *(value_cell(key, view["metrics"][key]) for key in metrics)])
    for number, (metrics, own) in enumerate(rows.items(), start=1):
        columns = [Column("Dataset"), *(Column(pages[0].metric_link(key), "estimate") for key in metrics)]
        yield Table(f"headlines-{number}", f"Headline metrics, with {pages[0].level} intervals.", columns, own)


@dataclass
class _Abridger:
    """Shortens the datasets' reports to chapters. What several would explain is said once, or kept for the end."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    introductions: set[Text] = field(default_factory=set)

    def chapter(self, name: str, page: DatasetPage, anchor: str) -> Section:
        lead, details = report.dataset_blocks(page, as_review=True)
        blocks = [*lead, *details, *reference.inputs_section(page, {}, as_review=True)]
        sections = [block for block in walk(blocks) if isinstance(block, Section)]
        kept = list(self._shortened(blocks, page, anchor, {section.anchor for section in sections}))
        further = dict.fromkeys(words.quoted(section.title) for section in sections if _is_further(section, page))
        pointer = f"The dataset's full report is pdf/{name}.pdf or html/{name}.html."
        pointer += f" Only that has {words.series(further)}." if further else ""
        heading = Prose(f"{summary.subtitle(page)}. {pointer}", "aside")
        return Section(page.dataset["title"], anchor, [heading, *kept])

    def _shortened(self, blocks: Iterable[Block], page: DatasetPage, prefix: str, own: set[str]) -> Iterator[Block]:
        """Names gain the `prefix`, since every dataset has the same ones, and so do links to its `own` sections."""
        for block in (block for block in blocks if _is_kept(block, page)):
            match block:
                case Definition():
                    self.definitions[block.anchor] = block
                case Section():
                    inside = list(self._shortened(block.blocks, page, prefix, own))
                    if inside[1:] and self._was_said(inside[0]):
                        del inside[0]
                    if inside:
                        yield replace(block, anchor=f"{prefix}-{block.anchor}", blocks=inside)
                case Layout():
                    yield from self._shortened(block.blocks, page, prefix, own)
                case Gallery():
                    yield Gallery([_of_dataset(chart, page, prefix) for chart in block.charts])
                case Heatmap():
                    views = [block.views[0], *(view for view in block.views[1:] if view.key in _VIEWS_KEPT)]
                    yield _of_dataset(replace(block, views=views), page, prefix)
                case Table() | Chart() | IntervalChart():
                    yield _of_dataset(block, page, prefix)
                case Callout(text=tuple(spans)) | Prose(text=tuple(spans)):
                    aimed = (
                        replace(span, anchor=f"{prefix}-{span.anchor}")
                        if isinstance(span, Link) and span.anchor in own
                        else span
                        for span in spans
                    )
                    yield replace(block, text=tuple(aimed))
                case _:
                    yield block

    def _was_said(self, block: Block) -> bool:
        """Whether this is an introduction, which links to a lesson, and an earlier chapter had it."""
        if not (isinstance(block, Prose) and isinstance(block.text, tuple)):
            return False
        was_said = block.text in self.introductions
        self.introductions.add(block.text)
        return was_said and any(isinstance(span, Link) and span.page for span in block.text)


def _of_dataset[Captioned: Table | Heatmap | Chart | IntervalChart](
    block: Captioned, page: DatasetPage, prefix: str
) -> Captioned:
    """Every chapter has much the same tables and figures, so each says whose it is."""
    return replace(block, name=f"{prefix}-{block.name}", caption=f"{page.dataset['title']}: {block.caption}")


def _is_kept(block: Block, page: DatasetPage) -> bool:
    if not isinstance(block, Section):
        return not isinstance(block, Slider | Export)
    is_empty = block.anchor == "findings" and not page.dataset["findings"]  # the first screen says so
    return not (is_empty or _is_further(block, page))


def _is_further(section: Section, page: DatasetPage) -> bool:
    """Detail that a report folds away. Later slices are folded too, but they are under review."""
    slices = next(iter(page.dataset["models"].values()))["slices"]
    return section.folded and section.title.removeprefix("By ") not in slices
