"""The site's history of archived reviews, from their stored results alone."""

from collections.abc import Collection

from reportgen.document.blocks import Document
from reportgen.document.history import PastReview, history
from reportgen.facts import small_groups
from reportgen.publish.formats import RESULTS, WHOLE_REVIEW
from reportgen.publish.review import MANIFEST, ArchivedReview
from reportgen.publish.shelf import Shelf
from reportgen.render import prose
from reportgen.results import Results

FOLDER = "history"


def history_pages(shelf: Shelf, only: Collection[str] | None = None) -> tuple[Document, dict[str, bytes]] | None:
    """The page, and the files that it links to by their path below the site's reportgen folder.

    With `only`, there are no files, and nothing is told of datasets that have other names.
    """
    past: list[PastReview] = []
    files: dict[str, bytes] = {}
    for review in shelf.reviews.values():
        folder = review.folder
        pages = {name: f"{FOLDER}/{folder.name}/{name}" for name in _documents(review)} if only is None else {}
        files |= {page: review.file(name).read_bytes() for name, page in pages.items()}
        if datasets := {name: one for name, one in review.results["datasets"].items() if only is None or name in only}:
            results: Results = {**review.results, "datasets": datasets}
            decision = prose.words_of(prose.parse(str((results["review"] or {}).get("decision", ""))))
            is_partial = len(datasets) < len(review.results["datasets"])
            past.append(PastReview(folder.name, review.manifest["created"], results, pages, decision, is_partial))
    return (history(past, shelf.unusable), files) if past or shelf.unusable else None


def _documents(review: ArchivedReview) -> list[str]:
    """A fixed list of kinds, so that archived input data never reaches a site."""
    found = (file for kind in WHOLE_REVIEW for file in sorted(review.file(kind).glob(f"[!.]*.{kind}")))
    reports = [*WHOLE_REVIEW.values(), *(f"{file.parent.name}/{file.name}" for file in found)]
    has_small_group = any(any(small_groups(each).values()) for each in review.results["datasets"].values())
    records = [MANIFEST] if has_small_group else [RESULTS, MANIFEST]
    return [name for name in (*reports, *records) if review.file(name).exists()]
