"""All datasets at a glance: the site's first page, and the summary of a build."""

from reportgen import words
from reportgen.document.accounting import row_accounting
from reportgen.document.blocks import Block, Callout, Document, Link, Prose, Section
from reportgen.document.page import DatasetPage
from reportgen.document.review import stamp
from reportgen.document.standing import Seal
from reportgen.document.summary import finding_title, headline_table, subtitle, verdict
from reportgen.facts import check_outcomes, open_findings
from reportgen.results import Results


def overview(results: Results, seal: Seal | None = None, *, linked: bool = True) -> Document:
    """Unless `linked`, it does not point to the site's other pages. A review with no `seal` is a draft."""
    pages = {name: DatasetPage(dataset) for name, dataset in results["datasets"].items()}
    checks = check_outcomes(results)
    warned = sum(bool(warnings(page)) for page in pages.values())
    lead = f"{words.counted(len(pages), 'dataset')}, {f'{warned:,} with' if warned else 'with no'} warnings. "
    lead += f"{sum(checks):,} of {words.counted(len(checks), 'check')} passed." if checks else "No checks were set."
    guide = (
        "Each report shows where a model errs, and how sure each number is. If these matrices are new to you, start "
        "with ",
        Link("how to read them", page="learn/index.md"),
        ".",
    )
    blocks: list[Block] = [Prose(lead, "lead"), *[Prose(guide)] * linked]
    for number, (name, page) in enumerate(pages.items(), start=1):
        link = Link("Open the report.", page=f"reports/{name}.md") if linked else ""
        blocks.append(_dataset(number, page, link))
    return Document("index", results["title"], "", blocks, "" if results["review"] is None else stamp(seal))


def warnings(page: DatasetPage) -> list[str]:
    dataset = page.dataset
    return [finding_title(dataset, finding) for finding in open_findings(dataset) if finding["severity"] == "warning"]


def _dataset(number: int, page: DatasetPage, link: Link | str) -> Section:
    blocks: list[Block] = [
        Prose((link, " " if link else "", f"{subtitle(page)}. {row_accounting(page.dataset)}")),
        headline_table(page, f"headline-{number}"),
        *verdict(page),
    ]
    if titles := warnings(page):
        blocks.append(Callout("warning", words.counted(len(titles), "warning"), "; ".join(titles) + "."))
    return Section(page.dataset["title"], f"dataset-{number}", blocks)
