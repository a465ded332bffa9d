"""Families of classes that are taken for each other more often than chance would have it."""

import math

import numpy as np
lazy from scipy.special import gammainc

from reportgen.analysis.study import Study
from reportgen.results import Family
from reportgen.stats.arrays import count
from reportgen.stats.cells import Cells
from reportgen.stats.evidence import ClassEvidence
from reportgen.stats.significance import FALSE_ALARMS

_FEWEST_CLASSES = 11
_MOST_MEMBERS, _MOST_FAMILIES = 12, 200
_TIMES_CHANCE = 2


def families(study: Study, evidence: ClassEvidence) -> list[Family]:
    """Those with the most errors within them first. The strongest links join classes first, up to a family's limit."""
    if len(study.answers) < _FEWEST_CLASSES or study.dataset.hierarchy or study.dataset.ordered:
        return []
    cells, size = evidence.cells if evidence.silent is None else evidence.answered().cells, len(study.labels)
    is_error = cells.axes[0] != cells.axes[1]
    truth, predicted, counts = cells.axes[0][is_error], cells.axes[1][is_error], cells.counts[is_error]
    if not len(counts):
        return []
    pairs = Cells.of((np.minimum(truth, predicted), np.maximum(truth, predicted)), size, counts)
    (first, second), made, taken = pairs.axes, np.bincount(truth, counts, size), np.bincount(predicted, counts, size)
    expected = (made[first] * taken[second] + made[second] * taken[first]) / counts.sum()
    worth = study.independent_rows / float(evidence.weight)
    is_sure = gammainc(pairs.counts * worth, expected * worth) < FALSE_ALARMS / math.comb(size, 2)  # Poisson's tail
    links = np.flatnonzero(is_sure & (pairs.counts >= _TIMES_CHANCE * expected))
    rows = cells.totals(0, size)
    strength = (pairs.counts / (rows[first] + rows[second])).round(12)
    members = {index: [index] for index in range(size)}
    for link in links[np.argsort(-strength[links], kind="stable")].tolist():
        one, other = members[first[link]], members[second[link]]
        if one is not other and len(one) + len(other) <= _MOST_MEMBERS:
            members |= dict.fromkeys(joined := one + other, joined)
    leaders = np.array([members[index][0] for index in range(size)])
    within = np.bincount(leaders[truth], counts * (leaders[truth] == leaders[predicted]), size)
    return [
        Family(
            labels=[study.labels[index] for index in members[leader]],
            errors=count(within[leader]),
            share=float(within[leader] / counts.sum()),
        )
        for leader in np.argsort(-(within / within.max(initial=1e-300)).round(12), kind="stable")[
            :_MOST_FAMILIES
        ].tolist()
        if within[leader]
    ]
