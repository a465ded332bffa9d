"""All datasets at a glance: the site's first page, and the summary of a build."""

from dataclasses import replace

from reportgen import words
from reportgen.document.accounting import row_accounting
from reportgen.document.blocks import Block, Callout, Card, Cell, Document, Link, Prose, Table
from reportgen.document.page import DatasetPage, value_cell
from reportgen.document.pictures import picture
from reportgen.document.review import stamp
from reportgen.document.standing import Seal
from reportgen.document.summary import checks_callout, finding_title, findings_by_kind, headline_table, subtitle
from reportgen.document.verdict import verdict_in_words
from reportgen.facts import check_outcomes, open_findings
from reportgen.results import Results

_DIGITS_ACROSS = 12  # that a card's picture has room for


def overview(results: Results, seal: Seal | None = None, *, linked: bool = True) -> Document:
    """Unless `linked`, it does not point to the site's other pages. A review with no `seal` is a draft."""
    pages = [DatasetPage(dataset, name=name) for name, dataset in results["datasets"].items()]
    checks, failing = check_outcomes(results), list(filter(_has_failed, pages))
    warned = sum(bool(warnings(page)) for page in pages)
    lead = f"{words.counted(len(pages), 'dataset')}, {f'{warned:,} with' if warned else 'with no'} warnings. "
    lead += f"{sum(checks):,} of {words.counted(len(checks), 'check')} passed." if checks else "No checks were set."
    if failing:
        lead += f" The failures are in {words.series(words.quoted(page.dataset['title']) for page in failing)}."
    guide = (
        "In each picture, rows are the truth and columns the prediction. Blue cells are right, and a stronger colour "
        "is more. If these matrices are new to you, start with ",
        Link("how to read them", page="learn/index.md"),
        ".",
    )
    numbered = sorted(enumerate(pages, start=1), key=lambda each: not _has_failed(each[1]))
    blocks: list[Block] = [Prose(lead, "lead"), *[Prose(guide, "aside")] * linked]
    blocks += [_card(number, page, linked) for number, page in numbered]
    return Document("index", results["title"], "", blocks, "" if results["review"] is None else stamp(seal))


def _has_failed(page: DatasetPage) -> bool:
    return not all(check["passed"] for check in page.dataset["checks"])


def warnings(page: DatasetPage) -> list[str]:
    dataset = page.dataset
    return [finding_title(dataset, finding) for finding in open_findings(dataset) if finding["severity"] == "warning"]


def _card(number: int, page: DatasetPage, linked: bool) -> Card:
    report = f"reports/{page.name}.md"
    blocks: list[Block] = [
        Prose(f"{subtitle(page)}. {row_accounting(page.dataset)}", "aside"),
        *([Prose(verdict_in_words(page, briefly=True))] if page.has_several_models else []),
        *checks_callout(page, Link("See the checks.", page=f"{report}#checks") if linked else "", 2),
    ]
    if kinds := [kind for kind in findings_by_kind(page.dataset) if kind[0]["severity"] == "warning"]:
        titles = "; ".join(finding_title(page.dataset, *kind) for kind in kinds)
        blocks.append(Callout("warning", words.counted(sum(map(len, kinds)), "warning"), f"{titles}."))
    title = Link(page.dataset["title"], page=report if linked else None)
    return Card(
        blocks, title, f"dataset-{number}", picture(page, page.featured, _DIGITS_ACROSS), _numbers(number, page)
    )


def _numbers(number: int, page: DatasetPage) -> Table:
    """Each model's headline metrics, and under them their change from the reference."""
    table, rows = headline_table(page, f"headline-{number}"), []
    for row, model in zip(table.rows, page.dataset["models"].values(), strict=True):
        rows.append(row)
        if changes := model.get("change"):
            cells = (value_cell(m, changes[m], difference=True) if m in changes else Cell("") for m in page.headlines)
            rows.append([Cell("Change", f"from {words.quoted(page.dataset['reference']['title'])}"), *cells])
    return replace(table, rows=rows)
