"""All that a build adds to a site: the overview, the reports and the history."""

from reportgen.document.overview import overview
from reportgen.document.standing import Seal
from reportgen.publish.history import history_pages
from reportgen.publish.shelf import Shelf
from reportgen.publish.site import HISTORY, OVERVIEW, Content, SitePage, report_page
from reportgen.render import Renderer
from reportgen.results import Results


def site_content(
    results: Results, reports: dict[str, str], renderer: Renderer, shelf: Shelf, whole: bool, seal: Seal | None
) -> Content:
    """`reports` has the page of each dataset. Reviews on the `shelf` are published only if `whole`."""
    datasets = overview(results, seal)
    pages = {OVERVIEW: SitePage("Overview", renderer.site_page(datasets, ""))}
    pages |= {report_page(name): SitePage(results["datasets"][name]["title"], page) for name, page in reports.items()}
    history, attachments = history_pages(shelf, None if whole else results["datasets"]) or (None, {})
    if history:
        pages[HISTORY] = SitePage(history.title, renderer.site_page(history, ""))
    return Content(
        results["title"], pages, renderer.site_assets(), attachments, lambda: renderer.site_blocks(datasets.blocks)
    )
