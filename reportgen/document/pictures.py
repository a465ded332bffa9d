"""A matrix as a small picture, for the first screen of a report and for the list of all datasets."""

import math

import numpy as np

from reportgen import words
from reportgen.document import matrices
from reportgen.document.blocks import Heatmap, HeatmapView
from reportgen.document.page import DatasetPage, at_threshold
from reportgen.results import View
from reportgen.stats.arrays import Floats
from reportgen.stats.matrix import Matrix

_MOST_CELLS = 25  # along a side
_FEW_LABELS = 3  # so few leave room for the baseline's picture too
_DIGITS_ACROSS = 44  # that the first screen's picture has room for


def glance_pictures(page: DatasetPage) -> list[Heatmap]:
    own = picture(page, page.featured, _DIGITS_ACROSS)
    if page.has_several_models and len(own.labels) <= _FEW_LABELS:
        return [picture(page, next(iter(page.views)), _DIGITS_ACROSS), own]
    return [own]


def picture(page: DatasetPage, model: str, digits_across: int) -> Heatmap:
    """Its cells have their counts only if a row of them takes no more than so many digits."""
    view = page.views[model]
    labels, counts, what = _counts(page, view)
    depth = len(labels) - (labels[-1] == page.no_answer)
    texts = [list(map(words.count, row)) for row in counts[:depth]]
    if len(labels) * (1 + max(len(text) for row in texts for text in row)) > digits_across:
        texts = [[""] * len(labels)] * depth
    shades, deepest = matrices.shades(counts)[:depth].tolist(), words.count(float(counts.max()))
    shown = HeatmapView("counts", "", "", texts, shades, "", (), "", (), "", deepest)
    whose = (page.model_tag(model) + at_threshold(view)).strip()
    caption = (
        ", ".join(filter(None, [whose, what, "summed weights" * page.has_sampling_weights])) or "rows in each cell"
    )
    caption = caption if page.has_several_models else caption[0].upper() + caption[1:]
    return Heatmap("", caption, "Truth", "Predicted", labels, [shown], page.wording.scheme)


def _counts(page: DatasetPage, view: View) -> tuple[list[str], Floats, str]:
    """Labels and counts that fit a picture, and what was done to make them fit."""
    if "labels" in view:
        counts = np.sum([matrices.outcome_counts(own["matrix"]) for own in view["labels"].values()], axis=0)
        return ["yes", "no"], counts.reshape(2, 2), "all labels together"
    matrix, labels = Matrix.from_data(view["matrix"]), view["matrix"]["labels"]
    if focus := matrices.by_family(view, view["focus"]):
        chosen = np.array([labels.index(label) for label in focus])
        shown, every = (sum(label != page.no_answer for label in each) for each in (focus, labels))
        what = f"{shown} much confused {page.wording.categories} of {every:,}" * (shown < every)
        return focus, matrix.block("counts", chosen, chosen), what
    step = math.ceil(len(labels) / _MOST_CELLS)
    firsts = labels[::step]
    pooled = Matrix(matrix.cells.renumbered(np.arange(len(labels)) // step), firsts, firsts)
    places = np.arange(len(firsts))
    ends = f"from {words.quoted(labels[0])} to {words.quoted(labels[-1])}"
    return firsts, pooled.block("counts", places, places), f"{page.wording.categories} {ends}, joined {step} at a time"
