"""The withheld groups of a slice as one, which pages show where a larger group has to cover a small one."""

from dataclasses import replace

import numpy as np

from reportgen import words
from reportgen.analysis import comparisons
from reportgen.analysis.by_task import analysis_of
from reportgen.analysis.study import Group, Study
from reportgen.results import Pool, View


def pools(study: Study, model: str, slices: dict[str, dict[str, View]]) -> dict[str, Pool]:
    return {name: _pool(study, model, name, slices[name]) for name, covers in study.covers.items() if covers}


def _pool(study: Study, model: str, name: str, views: dict[str, View]) -> Pool:
    groups, tally = study.groups[name], study.tally.slices[name]
    members = [title for title, group in groups.items() if group in study.withheld]
    pooled, places = groups[study.covers[name][0]], np.arange(len(groups))
    places[[groups[title].place for title in members]] = pooled.place
    merged = replace(study.tally, slices={**study.tally.slices, name: tally.regrouped(places, tally.keys)})
    public, title = replace(study, tally=merged), _title(study.covers[name], len(members))
    while title in groups:
        title += " (together)"
    shown: dict[str, Group] = {own: group for own, group in groups.items() if own not in members} | {title: pooled}
    view = analysis_of(study.dataset.task).view(public, model, pooled)
    pool = Pool(name=title, view=view, gaps=comparisons.gaps(public, model, shown))
    if model != study.baseline:
        pool["against_baseline"] = comparisons.against_baseline(public, model, pooled)
    if (reference := study.reference_groups.get(name)) and reference not in members:
        pool["ratios"], pool["differences"] = comparisons.against_group(view, views[reference])
    return pool


def _title(covers: list[str], members: int) -> str:
    return f"{words.series(covers, 3)} + {words.counted(members - len(covers), 'small group')}"
