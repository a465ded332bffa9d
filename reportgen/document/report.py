"""One dataset's report, from its first screen to its definitions."""

from collections.abc import Callable
from dataclasses import replace

from reportgen.about import DEFAULT_CONFIG
from reportgen.document import (
    abstention,
    binary,
    calibration,
    classes,
    curves,
    drift,
    errors,
    grades,
    hierarchy,
    metrics,
    reference,
    regression,
    runs,
    slices,
    spots,
    summary,
)
from reportgen.document.blocks import Block, Document, Markdown, Section, Slider, walk
from reportgen.document.page import DatasetPage
from reportgen.document.review import ReviewParts
from reportgen.document.standing import Standing, standing_of
from reportgen.results import Results
from reportgen.tasks import SectionName

SECTIONS: dict[SectionName, Callable[[DatasetPage], list[Block]]] = {
    "binary_matrix": binary.matrix_section,
    "class_matrix": classes.matrix_section,
    "each_class": classes.classes_section,
    "each_label": classes.labels_section,
    "joint_matrix": regression.matrix_section,
    "errors": regression.errors_section,
    "metrics": metrics.metrics_section,
    "thresholds": binary.thresholds_section,
    "base_rates": binary.base_rates_section,
    "scores": curves.scores_section,
    "calibration": calibration.calibration_section,
    "slices": slices.slices_section,
    "comparison": metrics.comparison_section,
    "reference": drift.reference_section,
    "abstention": abstention.abstention_section,
    "hierarchy": hierarchy.hierarchy_section,
    "top_label": calibration.top_label_section,
    "grades": grades.grades_section,
    "quantiles": regression.quantiles_section,
    "runs": runs.runs_section,
    "weak_spots": spots.weak_spots_section,
    "confident_errors": errors.confident_errors_section,
    "families": errors.families_section,
}
# Those that start closed in a report, unless the config chose them. The document of a whole review has them all.
_CLOSED = ("metrics", "thresholds", "calibration", "hierarchy", "families", "runs")


def report(
    results: Results,
    name: str,
    as_review: bool = False,
    *,
    whole: bool = False,
    standing: Standing | None = None,
    config: str = DEFAULT_CONFIG,
) -> Document:
    """With a `review` in the results, or `as_review`, it is a review: a draft, unless its `standing` has a seal.

    Groups with fewer rows than `min_rows` are withheld, unless it is to be `whole`.
    """
    page = DatasetPage(results["datasets"][name], whole, name, config)
    as_review = as_review or results["review"] is not None
    top, details = dataset_blocks(page, as_review=as_review, folding=True)
    details += reference.inputs_section(page, results["versions"], as_review=as_review)
    details += reference.definitions_section([page], [*top, *details])
    document = Document(name, page.dataset["title"], summary.subtitle(page), [*top, *details])
    if as_review:
        return ReviewParts(results["review"] or {}, standing or standing_of(results)).around(document, len(top))
    return document


def dataset_blocks(page: DatasetPage, *, as_review: bool, folding: bool = False) -> tuple[list[Block], list[Block]]:
    """The first screen, and the sections after it. The document of a whole review is made of these too."""
    for anchor in ("checks", "findings"):  # the summary links to them by these names
        page.unique_name(anchor)
    description = page.dataset["description"]
    top = [*summary.summary(page), *([Markdown(description)] if description else [])]
    closed = _CLOSED if folding and "sections" not in page.dataset else ()
    sections = [
        replace(block, folded=True)
        if name in closed and isinstance(block, Section) and not _has_slider(block)
        else block
        for name in filter(page.shows, page.task.sections)
        for block in SECTIONS[name](page)
    ]
    return top, [
        *sections,
        *reference.checks_section(page, as_review=as_review),
        *reference.findings_section(page, as_review=as_review),
    ]


def _has_slider(section: Section) -> bool:
    return any(isinstance(block, Slider) for block in walk(section.blocks))
