"""The table of all metrics, and the comparison of each model with the baseline."""

from collections.abc import Iterable

from reportgen import words
from reportgen.document import matrices
from reportgen.document.blocks import Block, Cell, Column, Link, Prose, Table, Text
from reportgen.document.fixes import fixes_blocks
from reportgen.document.page import CHANCE, DatasetPage, at_threshold, fold, ratio_cell, value_cell
from reportgen.results import Comparison, Value
from reportgen.stats import catalog
from reportgen.stats.catalog.classes import ANSWER_RATE
from reportgen.stats.catalog.drift import PSI
from reportgen.stats.methods import METHODS
from reportgen.tasks import METRICS

_TOP = 5


def shown_metrics(page: DatasetPage) -> list[str]:
    """An optional metric is shown where the config gives it a use, and PSI beside the reference."""
    names = list(dict.fromkeys(name for view in page.views.values() for name in view["metrics"]))
    trivial = "top_5_accuracy" in names and len(page.baseline["classes"]) <= _TOP
    hidden = {name for name in names if METRICS[name].is_optional} - _asked_for(page) | {PSI.name}
    return [name for name in names if name not in hidden and not (trivial and name == "top_5_accuracy")]


def _asked_for(page: DatasetPage) -> set[str]:
    names = {*page.headlines, *(check["metric"] for check in page.dataset["checks"])}
    views = page.views.values()
    if page.whole or "reference" in page.dataset:
        return set(METRICS)
    if any("grades" in view or "higher_is" in view for view in views):  # as a scorecard has
        names |= {"gini", "ks"}
    lacks_mape = "mape" in page.baseline["metrics"] and page.baseline["metrics"]["mape"]["value"] is None
    return names | (
        {"wape"} if lacks_mape or page.dataset["periods"] or any("quantiles" in v for v in views) else set()
    )


def by_threshold(page: DatasetPage, names: list[str]) -> list[tuple[bool, list[str]]]:
    """The metrics that a threshold bears on, and then the others, so that each kind gets a table of its own."""
    has_threshold = any(map(at_threshold, page.views.values()))
    bound = [name for name in names if has_threshold and catalog.depends_on_threshold(METRICS[name])]
    return [kind for kind in ((True, bound), (False, [name for name in names if name not in bound])) if kind[1]]


def _method_link(method: str) -> Link:
    return Link(METHODS[method].title, f"method-{method}")


def method_cell(values: Iterable[Value]) -> Cell:
    """How the intervals of a row were made, or why one is missing."""
    parts = dict.fromkeys(
        _method_link(value["method"]) if "method" in value else f"None: {value['reason']}"
        for value in values
        if value["value"] is not None
    )
    spans = [span for part in parts for span in ("; ", part)]
    return Cell(tuple(spans[1:]))


def metrics_table(page: DatasetPage, name: str, caption: str, metrics: list[str], *, bound: bool = False) -> Table:
    """Each model's values side by side. `bound` ones depend on its threshold."""
    rows = []
    for metric in metrics:
        values = [view["metrics"].get(metric) for view in page.views.values()]
        cells = [value_cell(metric, value) if value else Cell("n/a", "not for this output") for value in values]
        rows.append([Cell(page.metric_link(metric)), *cells, method_cell(filter(None, values))])
    titles = [(page.model_tag(model) or "Value") + at_threshold(view) * bound for model, view in page.views.items()]
    columns = [Column("Metric"), *(Column(title, "estimate") for title in titles), Column("Interval method")]
    return Table(page.unique_name(name), caption, columns, rows)


def metrics_section(page: DatasetPage) -> list[Block]:
    kinds, tables = by_threshold(page, shown_metrics(page)), list[Block]()
    for bound, names in kinds:
        what = "Metrics at the operating point" if bound else "Metrics that no threshold changes"
        caption = f"{what if kinds[0][0] else 'Every metric'}, with {page.level} intervals."
        tables.append(metrics_table(page, "score metrics" if tables else "metrics table", caption, names, bound=bound))
    return page.section("Metrics", [*tables, *(Prose(text, "aside") for text in _caveats(page))])


def _caveats(page: DatasetPage) -> Iterable[str]:
    if page.no_answer and page.task.has_two_classes:
        yield "A row with no answer is not right, so the false positive and false negative rates count it too."
    if page.wording.has_macro_averages:
        yield page.terms(
            f"Macro averages run over the {page.wording.categories} that occur in truth or prediction. One whose "
            "precision or recall is undefined counts as 0, so that it cannot flatter the average."
            + " No answer is one more such class, so a single row with none lowers them."
            * bool(page.no_answer)
        )
    for model, view in page.views.items():
        if "ks" in shown_metrics(page) and (at := view.get("scores", {}).get("ks_threshold")) is not None:
            score = words.as_given(words.shortened(at, ()))
            yield f"The KS statistic{page.caption_suffix(model)} is reached at {score}."
        if clipped := view.get("clipped"):
            yield (
                f"In {words.counted(clipped, 'row')}{page.caption_suffix(model)} the true class was given a "
                "probability of (almost) 0, which would make log loss infinite. It is clipped at 2.2e-16, so each "
                "such row has a loss of 36."
            )
        bounds = [
            f"{page.in_sentence(name)} by at most {value['error_bound']:.1e}"
            for name, value in view["metrics"].items()
            if "error_bound" in value and name in shown_metrics(page)
        ]
        if bounds:
            yield (
                f"There were too many distinct values{page.caption_suffix(model)} to keep each one, so near "
                f"neighbours were merged. That moves {words.series(bounds)}. The matrix is exact."
            )


def reading(page: DatasetPage, comparison: Comparison) -> str:
    p, difference, direction = comparison["p_value"], comparison["difference"], METRICS[comparison["metric"]].direction
    if p is None:
        return "not tested"
    if p >= page.significance_level or not difference:
        return CHANCE
    if direction == "neither" or comparison["metric"] == ANSWER_RATE.name:
        return "higher" if difference > 0 else "lower"
    return "better" if (difference > 0) == (direction == "higher") else "worse"


def difference_of(comparison: Comparison) -> Value:
    reason = comparison.get("reason", "")
    return Value(value=comparison["difference"], low=comparison["low"], high=comparison["high"], reason=reason)


def _comparison_cells(page: DatasetPage, comparison: Comparison) -> list[Cell]:
    p, method, reason = comparison["p_value"], comparison.get("method"), comparison.get("reason", "")
    untested = f"No test: {reason}" if p is None and reason else ""
    return [
        value_cell(comparison["metric"], difference_of(comparison), difference=True),
        Cell("" if p is None else words.p_value(p, page.significance_level), value=p),
        Cell(reading(page, comparison)),
        Cell((_method_link(method), ". " if untested else "", untested) if method else untested),
    ]


_COMPARISON_COLUMNS = (Column("Difference", "estimate"), Column("p", "number"), Column("Reading"), Column("Method"))


def comparison_section(page: DatasetPage) -> list[Block]:
    baseline, *others = page.views
    if not others:
        return []
    introduction: Text = (
        f"Each difference is the model minus the baseline, {baseline}. Both are judged on the same rows, so a "
        "difference can be clear even where their own intervals overlap. Each p-value is for one metric: among many, "
        "a few will be small by chance."
    )
    blocks = {model: _comparison(page, model, baseline) for model in others}
    return page.section(
        "Comparison", [Prose(introduction), *(page.by_model(blocks) if others[1:] else blocks[others[0]])]
    )


def _comparison(page: DatasetPage, model: str, baseline: str) -> list[Block]:
    own = [comparison for comparison in page.dataset["comparisons"] if comparison["model"] == model]
    views, overall = (page.views[model], page.views[baseline]), {c["metric"]: c for c in own if "label" not in c}
    pair = f"{model}{at_threshold(views[0])} minus {baseline}{at_threshold(views[1])}"
    how = (
        f"with {page.level} intervals. The reading follows p alone: “{CHANCE}” means that p is "
        f"{words.as_given(page.significance_level)} or more. An interval that ends near 0 can disagree with it."
    )
    blocks, tables = list[Block](), list[Block]()
    for index, (bound, names) in enumerate(by_threshold(page, [n for n in shown_metrics(page) if n in overall])):
        rows = [[Cell(page.metric_link(name)), *_comparison_cells(page, overall[name])] for name in names]
        caption = f"Differences: {pair if bound else f'{model} minus {baseline}'}, {how}"
        name = page.unique_name("score comparison" if index else "comparison", model)
        columns = [Column("Metric"), *_COMPARISON_COLUMNS]
        if "mae" in names:  # forecasts are judged by their share of a naive one's error
            columns.insert(2, Column("Ratio", "estimate"))
            caption += f" A ratio is {model} over {baseline}."
            for row, comparison in zip(rows, map(overall.__getitem__, names), strict=True):
                row.insert(2, ratio_cell(comparison["ratio"]) if "ratio" in comparison else Cell(""))
        tables.append(Table(name, caption, columns, rows))
    if not page.task.has_label_columns:
        blocks += matrices.difference_heatmap(page, model, baseline, f"The matrix of {pair}.")
    blocks += fold("The difference in every metric", tables) if blocks else tables
    blocks += fixes_blocks(page, model)
    by_label = [c for c in own if "label" in c and c["metric"] in ("recall", "precision", "f1")]
    if by_label:
        rows = [[Cell(c["label"]), Cell(page.metric_link(c["metric"])), *_comparison_cells(page, c)] for c in by_label]
        columns = [Column("Label"), Column("Metric"), *_COMPARISON_COLUMNS]
        caption = f"Differences for each label: {pair}, {how}"
        table = Table(page.unique_name("comparison by label", model), caption, columns, rows)
        blocks += page.section("Differences by label", [table], folded=True)
    return blocks
