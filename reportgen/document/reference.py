"""The end of a report: checks, what the findings mean, inputs, and the definitions that links lead to."""

from collections.abc import Iterator, Sequence

from reportgen import words
from reportgen.document.blocks import (
    Block,
    Cell,
    Column,
    Definition,
    Export,
    Facts,
    Link,
    Prose,
    Section,
    Table,
    Text,
    walk,
)
from reportgen.document.page import DatasetPage, count_cell, lesson_link
from reportgen.document.summary import FINDINGS_OF_A_KIND, finding_title, findings_by_kind
from reportgen.lessons import LESSONS
from reportgen.stats.methods import METHODS
from reportgen.stats.metric import Metric
from reportgen.tasks import METRICS

_MOST_INPUTS = 100
# The usual formulas leave out the rows with no answer.
_WITH_SILENCE = {"fpr": r"1 - \text{specificity}", "fnr": r"1 - \text{recall}"}
_OF_ALL_ROWS = {
    "recall": r"\frac{\mathrm{TP}}{\text{positive rows}}",
    "specificity": r"\frac{\mathrm{TN}}{\text{negative rows}}",
}


def checks_section(page: DatasetPage, *, as_review: bool) -> list[Block]:
    checks = page.dataset["checks"]
    if not checks:
        return [Section("Checks", "checks", [Prose("No checks were set.")])] if as_review else []
    rows = [[Cell(c["rule"]), Cell("Passed" if c["passed"] else "Failed"), Cell(page.message(c))] for c in checks]
    columns = [Column("Check"), Column("Outcome"), Column("Found")]
    caption = "Each check and its outcome. An undefined value fails."
    if not page.whole and any("public_message" in check for check in checks):
        caption += " Checks cover every group, and results.json has the values of those that are not shown apart."
    table = Table(page.unique_name("check results"), caption, columns, rows)
    return [Section("Checks", "checks", [table], folded=not as_review and all(check["passed"] for check in checks))]


def findings_section(page: DatasetPage, *, as_review: bool) -> list[Block]:
    findings = page.dataset["findings"]
    if not findings:
        return [Section("Findings", "findings", [Prose("No finding was raised.")])] if as_review else []
    blocks: list[Block] = [
        Definition(f"lesson-{code}", LESSONS[code].title, page.terms(page.wording.lesson(code).summary))
        for code in dict.fromkeys(finding["code"] for finding in findings)
    ]
    header = ("Finding", "Kind", "Found")
    rows = [(finding_title(page.dataset, f), f["severity"].capitalize(), page.message(f)) for f in findings]
    if accepted := [f for f in findings if "accepted" in f]:
        cells = [[Cell(finding_title(page.dataset, f)), Cell(page.message(f)), Cell(f["accepted"])] for f in accepted]
        columns = list(map(Column, ("Finding", "Found", "Why it is accepted")))
        blocks.insert(0, Table("findings-accepted", "The findings that the author accepted.", columns, cells))
    if any(len(kind) > FINDINGS_OF_A_KIND for kind in findings_by_kind(page.dataset)):
        cells = [list(map(Cell, row)) for row in rows]
        blocks.append(Table("findings-raised", "All findings, the gravest first.", list(map(Column, header)), cells))
    else:  # the report has them all elsewhere
        blocks.append(Export("findings-raised", header, lambda: rows))
    return [Section("Findings explained", "findings", blocks, folded=not (as_review or accepted))]


def inputs_section(page: DatasetPage, versions: dict[str, str], *, as_review: bool) -> list[Block]:
    dataset, inputs = page.dataset, page.dataset["inputs"]
    facts: list[tuple[str, Text]] = [("Truth", dataset["truth"] or "A matrix given as counts")]
    facts += [
        (f"Output of {name}" if page.has_several_models else "Output", words.series(model["columns"]))
        for name, model in dataset["models"].items()
        if model["columns"]
    ]
    facts += [("Made with", in_words(versions))] if versions else []
    blocks: list[Block] = [Facts(facts)]
    if inputs:
        shown = inputs if as_review else inputs[:_MOST_INPUTS]
        columns = [Column("File"), Column("Rows", "number"), Column("Bytes", "number"), Column("SHA-256")]
        rows = [[Cell(i["path"]), count_cell(i["rows"]), count_cell(i["bytes"]), Cell(i["sha256"])] for i in shown]
        caption = "The files that were read. An example row is named by its line in a text file, or else by its row."
        caption += f" results.json lists all {len(inputs):,}." if len(shown) < len(inputs) else ""
        blocks.append(Table(page.unique_name("input files"), caption, columns, rows))
    return page.section("Inputs and versions" if versions else "Inputs", blocks, folded=not as_review)


def in_words(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def definitions_section(pages: Sequence[DatasetPage], body: list[Block]) -> list[Block]:
    """A definition for each metric and method that the report links to, so that it explains itself anywhere."""
    page, linked = pages[0], {link.anchor for link in _links(body)}
    has_silence = any(each.no_answer for each in pages)
    introduction = (
        f"A {page.level} interval is ",
        lesson_link("the range of values that these rows leave plausible", "pitfalls/small-samples.md"),
        " for other rows from the same source. It takes these rows for a fair sample, and does not allow for wrong "
        "labels or for data that changes.",
    )
    methods: list[Block] = [
        Definition(f"method-{key}", *method) for key, method in METHODS.items() if f"method-{key}" in linked
    ]
    metrics: list[Block] = [
        Definition(
            f"metric-{name}",
            page.title_of(name),
            _meaning(page, metric, has_silence),
            page.terms(_formula(metric, has_silence)),
        )
        for name, metric in METRICS.items()
        if f"metric-{name}" in linked
    ]
    symbols = [Prose(text, "aside") for text in dict.fromkeys(each.wording.symbols for each in pages)]
    return [
        *page.section("Intervals and their methods", [Prose(introduction), *methods], folded=True),
        *page.section("Definitions", [*metrics, *symbols], folded=True),
    ]


def _formula(metric: Metric, has_silence: bool) -> str:
    return (_WITH_SILENCE | _OF_ALL_ROWS).get(metric.name, metric.formula) if has_silence else metric.formula


def _meaning(page: DatasetPage, metric: Metric, has_silence: bool) -> str:
    """With its other names, by which a reader from another field may know it."""
    names = [words.in_sentence(metric.title), *metric.other_titles]
    others = words.series(name for name in names if name != page.in_sentence(metric.name))
    silence = " A row with no answer counts as such an error too." * bool(has_silence and metric.name in _WITH_SILENCE)
    return page.terms(metric.meaning) + silence + (f" It is also called {others}." if others else "")


def _links(body: list[Block]) -> Iterator[Link]:
    """Every metric and method is in a table or a paragraph, so those are enough to look through."""
    for block in walk(body):
        texts = [block.text] if isinstance(block, Prose) else []
        if isinstance(block, Table):
            texts = [*(column.title for column in block.columns), *(cell.text for row in block.rows for cell in row)]
        for text in texts:
            yield from (span for span in (text if isinstance(text, tuple) else (text,)) if isinstance(span, Link))
