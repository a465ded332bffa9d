"""The withheld groups of a slice as one, which pages show where a larger group has to cover a small one."""

from reportgen.analysis import comparisons
from reportgen.analysis.by_task import analysis_of
from reportgen.analysis.study import Group, Study, pool_title, with_one_group
from reportgen.results import Pool, View


def pools(study: Study, model: str, slices: dict[str, dict[str, View]]) -> dict[str, Pool]:
    return {name: _pool(study, model, name, slices[name]) for name, covers in study.covers.items() if covers}


def _pool(study: Study, model: str, name: str, views: dict[str, View]) -> Pool:
    groups = study.groups[name]
    members, pooled = [title for title in groups if groups[title] in study.withheld], groups[study.covers[name][0]]
    public = with_one_group(study, [pooled, *map(groups.__getitem__, members)])
    title = pool_title(study.covers[name], len(members), "group")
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
