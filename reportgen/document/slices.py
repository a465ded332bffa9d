"""Each slice: a table of its groups, their intervals beside the overall value, and the gaps between them."""

from collections.abc import Iterator, Sequence

from reportgen import words
from reportgen.document import binary, classes, curves, matrices, selection
from reportgen.document.blocks import Axis, Block, Cell, Chart, Column, Gallery, IntervalChart, Prose, Series, Table
from reportgen.document.fixes import paired_tables
from reportgen.document.metrics import method_cell
from reportgen.document.page import (
    DatasetPage,
    at_threshold,
    count_cell,
    fold,
    lesson_link,
    value_cell,
)
from reportgen.document.pooling import pooling_note
from reportgen.document.ratios import ratio_blocks
from reportgen.results import MISSING_GROUP, Gap, MatrixData, View
from reportgen.stats import catalog
from reportgen.tasks import METRICS

_MOST_ROWS = 100  # in the tables of one slice, over all models
_MOST_DRAWN = 30
_MOST_CELLS = 1500  # in the matrices of one slice, over all models
_TRUTH_COLOUR = 7  # grey, which the first seven models do not have

GroupsByModel = dict[str, dict[str, View]]


def slices_section(page: DatasetPage) -> list[Block]:
    names = list(next(iter(page.dataset["models"].values()))["slices"])
    if not names:
        return []
    introduction = (
        "An overall number can hide ",
        lesson_link("a group that fares differently", "pitfalls/simpsons-reversal.md"),
        ". Small groups have wide intervals, and among many groups a few will stand out by chance.",
    )
    parts = [page.section(f"By {name}", _slice(page, name), folded=index > 2) for index, name in enumerate(names)]
    return page.section("Slices", [Prose(introduction), *(block for part in parts for block in part)])


def _slice(page: DatasetPage, name: str) -> list[Block]:
    every = {model: results["slices"][name] for model, results in page.dataset["models"].items()}
    sizes = {group: page.size(view) for group, view in next(iter(every.values())).items()}
    published = [group for group, size in sizes.items() if size >= page.min_rows]
    blocks = _withholding_note(page, name, len(sizes) - len(published))
    if not published:
        return blocks
    groups = {model: {group: views[group] for group in published} for model, views in every.items()}
    draw = _trend if name in page.dataset["periods"] else _intervals
    if charts := [chart for metric in page.slice_metrics[:2] for chart in draw(page, name, groups, metric)]:
        blocks.append(Gallery([*_means(page, name, groups), *charts]))
    shown, cut = _tabulated(page, groups)
    tables = {model: _tables(page, name, model, views, shown, cut) for model, views in groups.items()}
    return [
        *blocks,
        *page.by_model(tables),
        *fold("Against the baseline in each group", paired_tables(page, name, shown)),
        *ratio_blocks(page, name, shown, published),
        *fold("The surest gaps between groups", _gaps(page, name, groups)),
        *_matrices(page, name, groups),
    ]


def _tables(
    page: DatasetPage, name: str, model: str, views: dict[str, View], shown: list[str], cut: str
) -> list[Block]:
    each = [((group, *key), one) for group, view in views.items() for key, one in _with_labels(view)]
    header = ["group", "label"] if page.task.has_label_columns else ["group"]
    metrics = [(keys, view["metrics"]) for keys, view in each]
    with_matrix = [(keys, view["matrix"]) for keys, view in each if "matrix" in view]
    return [
        _table(page, name, model, {group: views[group] for group in shown}, cut),
        classes.export_metrics(page.unique_name("slice metrics", name, model=model), header, metrics),
        matrices.export(page.unique_name("slice matrices", name, model=model), header, with_matrix),
    ]


def _withholding_note(page: DatasetPage, name: str, small: int) -> list[Block]:
    if not small:
        return []
    groups = words.counted(len(next(iter(page.results["models"].values()))["slices"][name]), "group")
    under = f"with under {words.counted(page.min_rows, 'row')} each: {small:,} of {groups}."
    note = f"Not shown, {under}"
    if covers := page.dataset.get("covers", {}).get(name):
        note = pooling_note(under, covers)
    return [Prose(f"{note} Overall numbers and checks still count every row.", "aside")]


def _with_labels(view: View) -> list[tuple[tuple[str, ...], View]]:
    """The view, and those of its labels, each with the key that tells it apart."""
    if "labels" not in view:
        return [((), view)]
    return [(("",), view), *(((label,), one) for label, one in view["labels"].items())]


def _poorest(groups: GroupsByModel, metrics: Sequence[str], most: int) -> tuple[set[str], str]:
    models = [{group: view["metrics"] for group, view in views.items()} for views in groups.values()]
    return selection.poorest(models, metrics, most)


def _in_order(page: DatasetPage, groups: GroupsByModel, kept: set[str], which: str) -> tuple[list[str], str]:
    """The groups that are kept, and a sentence on them unless that is all."""
    names = next(iter(groups.values()))
    cut = f" Shown are {len(kept)} of {len(names):,} groups, which include {page.terms(which)}. results.json holds all."
    return [group for group in names if group in kept], cut if len(kept) < len(names) else ""


def _tabulated(page: DatasetPage, groups: GroupsByModel) -> tuple[list[str], str]:
    """Each model's table has the same groups, so that they can be compared, and among them all that are drawn."""
    metrics = page.slice_metrics
    kept, which = _poorest(groups, metrics, max(_MOST_ROWS // len(groups), _MOST_DRAWN))
    drawn = (_poorest(groups, [metric], _MOST_DRAWN)[0] for metric in metrics[:2])
    return _in_order(page, groups, kept.union(*drawn), which)


def _on_all_labels(page: DatasetPage, view: View) -> MatrixData:
    """A group's matrix, which may be stored with only the labels that occur in it."""
    return view["matrix"] | {"labels": page.baseline["matrix"]["labels"]}


def _table(page: DatasetPage, name: str, model: str, views: dict[str, View], cut: str) -> Table:
    has_outcomes, overall = page.task.has_two_classes, page.views[model]
    metrics = [metric for metric in page.slice_metrics if metric in overall["metrics"]]
    columns = [Column(name), Column("Rows", "number"), *(binary.outcome_columns(page) if has_outcomes else [])]
    rows = [
        [
            Cell(group, value=place),  # so that bins and periods sort in their order
            count_cell(page.size(view)),
            *map(count_cell, matrices.outcome_counts(_on_all_labels(page, view)) if has_outcomes else []),
            *(value_cell(metric, view["metrics"][metric]) for metric in metrics),
        ]
        for place, (group, view) in enumerate(views.items())
    ]
    caption = f"Groups of {name}{page.caption_suffix(model, overall)}, with {page.level} intervals.{cut}"
    caption += " The cells of the matrix are summed weights." * (has_outcomes and page.has_sampling_weights)
    columns += [Column(page.metric_link(metric), "estimate") for metric in metrics]
    return Table(page.unique_name("slice", name, model=model), caption, columns, rows)


def _legend(page: DatasetPage, model: str) -> str:
    return model + at_threshold(page.views[model]) if page.has_several_models else ""


def _caption(page: DatasetPage, metric: str, lines: str) -> str:
    at = at_threshold(page.baseline) * (not page.has_several_models and catalog.depends_on_threshold(METRICS[metric]))
    return f"Values{at}, with {page.level} intervals. The {lines} the value for all rows."


def _intervals(page: DatasetPage, name: str, groups: GroupsByModel, metric: str) -> Iterator[IntervalChart]:
    shown, cut = _in_order(page, groups, *_poorest(groups, [metric], _MOST_DRAWN))
    if not shown:
        return
    series, references = [], []
    for colour, (model, views) in enumerate(groups.items()):
        x, low, high = curves.ends([views[group]["metrics"][metric] for group in shown])
        series.append(Series(_legend(page, model), x, list(range(len(shown))), "points", colour, low, high))
        if (overall := page.views[model]["metrics"][metric]["value"]) is not None:
            references.append((overall, colour))
    yield IntervalChart(
        page.unique_name(metric, "by", name),
        _caption(page, metric, "upright lines are" if page.has_several_models else "upright line is") + cut,
        f"{page.title_of(metric)} and its interval for each group of {name}.",
        Axis(page.title_of(metric), percent=METRICS[metric].share),
        shown,
        series,
        references,
        f"{page.title_of(metric)} by {name}",
    )


def _trend(page: DatasetPage, name: str, groups: GroupsByModel, metric: str) -> Iterator[Chart]:
    periods = [group for group in next(iter(groups.values())) if group != MISSING_GROUP]
    if not periods:
        return
    series = []
    for colour, (model, views) in enumerate(groups.items()):
        overall = curves.or_gap(page.views[model]["metrics"][metric]["value"])
        values = [views[period]["metrics"][metric] for period in periods]
        series.append(Series("", (-0.5, len(periods) - 0.5), (overall, overall), "guide", colour))
        series.append(curves.with_intervals(_legend(page, model), range(len(periods)), values, colour))
    yield Chart(
        page.unique_name(metric, "by", name),
        _caption(page, metric, "level lines are" if page.has_several_models else "level line is")
        + f" Periods with {f'under {page.min_rows:,}' if page.min_rows > 1 else 'no'} rows are skipped.",
        f"{page.title_of(metric)} and its interval in each period of {name}.",
        Axis(name, categories=periods),
        Axis(page.title_of(metric), percent=METRICS[metric].share),
        series,
        title=f"{page.title_of(metric)} by {name}",
    )


def _means(page: DatasetPage, name: str, groups: GroupsByModel) -> Iterator[Chart]:
    """A regression's truth and predictions over time."""
    first = {period: view for period, view in next(iter(groups.values())).items() if period != MISSING_GROUP}
    if name not in page.dataset["periods"] or not first or not all("means" in view for view in first.values()):
        return
    places = range(len(first))
    series = [
        Series(
            page.model_tag(model) or "Predicted",
            places,
            curves.ends([views[p]["means"]["predicted"] for p in first])[0],
            "line",
            colour,
        )
        for colour, (model, views) in enumerate(groups.items())
    ]
    truth = curves.with_intervals("Truth", places, [view["means"]["truth"] for view in first.values()], _TRUTH_COLOUR)
    yield Chart(
        page.unique_name("means by", name),
        f"The mean true value in each period of {name}, with its {page.level} interval, and the mean prediction.",
        f"The mean truth and the mean prediction in each period of {name}.",
        Axis(name, categories=list(first)),
        Axis(f"Mean {page.dataset['truth']}"),
        [truth, *series],
        title="Truth and prediction over time",
    )


def _gap_cells(page: DatasetPage, gap: Gap, views: dict[str, View]) -> list[Cell]:
    metric, pair = gap["metric"], (gap["highest"], gap["lowest"])
    cells = [
        Cell(group, words.estimate_in_words(METRICS[metric], views[group]["metrics"][metric]))
        if group in views
        else Cell(f"a group of under {words.counted(page.min_rows, 'row')}")
        for group in pair
    ]
    if not all(group in views for group in pair):  # the gap and the other group's value would give its value away
        return [*cells, Cell("withheld"), Cell("")]
    return [*cells, value_cell(metric, gap["difference"], difference=True), method_cell([gap["difference"]])]


def _gaps(page: DatasetPage, name: str, groups: GroupsByModel) -> list[Block]:
    rows = [
        [
            Cell(page.metric_link(gap["metric"]), (page.model_tag(model) + at_threshold(results["overall"])).strip()),
            *_gap_cells(page, gap, groups[model]),
        ]
        for model, results in page.dataset["models"].items()
        for gap in results["gaps"][name]
    ]
    columns = [Column("Metric"), Column("Higher"), Column("Lower"), Column("Gap", "estimate"), Column("Method")]
    caption = (
        f"For each metric, the two groups of {name} with the surest evidence of a gap. Other pairs may lie further "
        "apart. Each interval allows for the number of pairs, and a gap whose interval holds 0 could be chance."
    )
    return [Table(page.unique_name("gaps", name), caption, columns, rows)] if rows else []


def _matrices(page: DatasetPage, name: str, groups: GroupsByModel) -> list[Block]:
    """A binary matrix is already in the table, and a multilabel group has no single one."""
    if page.task.has_two_classes or page.task.has_label_columns:
        return []
    size = len(page.baseline["matrix"]["labels"])
    if size > len(page.baseline["focus"]) or size**2 * sum(map(len, groups.values())) > _MOST_CELLS:
        return [Prose("The groups' matrices are too large for this page. results.json holds them.", "aside")]
    heatmaps = [
        matrices.counts_heatmap(
            page,
            _on_all_labels(page, view),
            f"Where {name} is {words.quoted(group)}{page.caption_suffix(model)}: "
            f"{matrices.on_diagonal(view['matrix'])} of the rows are on the diagonal.",
            page.unique_name("matrix", name, group, model=model),
        )
        for model, views in groups.items()
        for group, view in views.items()
    ]
    return page.section(f"Matrices by {name}", [Gallery(heatmaps)], folded=True)
