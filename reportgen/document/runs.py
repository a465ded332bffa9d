"""Each metric over folds or seeds, and whether one model wins in each."""

from dataclasses import replace

from reportgen import words
from reportgen.document import curves
from reportgen.document.blocks import Axis, Block, Cell, Chart, Column, Export, Gallery, Prose, Series, Table
from reportgen.document.page import DatasetPage, at_threshold
from reportgen.results import OverRuns
from reportgen.tasks import METRICS

_MOST_DRAWN = 50


def runs_section(page: DatasetPage) -> list[Block]:
    if not (column := page.dataset["design"].get("runs")):
        return []
    models = {model: results["runs"] for model, results in page.dataset["models"].items()}
    names = list(next(iter(next(iter(models.values())).values()))["values"])
    introduction = (
        f"{words.quoted(column)} parts the rows into {words.counted(len(names), 'run')}. Every other number here is "
        "of all their rows together. The spread between runs has no interval, since runs mostly share their training "
        "rows and so vary less than fresh samples would."
    )
    blocks: list[Block] = [Prose(introduction), _table(page, models)]
    if len(names) <= _MOST_DRAWN and page.size(page.baseline) >= len(names) * page.min_rows:
        blocks.append(Gallery([_chart(page, models, metric, names) for metric in page.headlines[:2]]))
    rows = [
        (m, run, metric, value)
        for m in models
        for metric, own in models[m].items()
        for run, value in own["values"].items()
    ]
    blocks.append(Export(page.unique_name("each run"), ("model", "run", "metric", "value"), lambda: rows))
    return page.section("Runs", blocks)


def _number(metric: str, value: float | None) -> Cell:
    return Cell("n/a" if value is None else words.value_of(METRICS[metric], value), value=value)


def _cells(page: DatasetPage, metric: str, runs: OverRuns) -> list[Cell]:
    defined = sum(value is not None for value in runs["values"].values())
    mean, spread, *ends = (_number(metric, value) for value in (runs["mean"], runs["sd"], runs["min"], runs["max"]))
    cells = [
        replace(mean, detail=f"in the {defined:,} where it is defined" * (defined < len(runs["values"]))),
        replace(spread, text=str(spread.text).replace("%", " points")),
        *ends,
    ]
    if "better" in runs:
        return [*cells, Cell(f"better in {runs['better']:,}, worse in {runs['worse']:,}")]
    return cells + [Cell("")] * page.has_several_models


def _table(page: DatasetPage, models: dict[str, dict[str, OverRuns]]) -> Table:
    rows = [
        [
            Cell(page.metric_link(metric), (page.model_tag(model) + at_threshold(page.views[model])).strip()),
            *_cells(page, metric, own[metric]),
        ]
        for metric in page.headlines
        for model, own in models.items()
    ]
    columns = [
        Column("Metric"),
        *(Column(title, "number") for title in ("Mean", "Standard deviation", "Lowest", "Highest")),
    ]
    columns += [Column(f"Runs against {next(iter(models))}")] * page.has_several_models
    return Table(page.unique_name("runs table"), "The headline metrics over the runs.", columns, rows)


def _chart(page: DatasetPage, models: dict[str, dict[str, OverRuns]], metric: str, names: list[str]) -> Chart:
    title = page.title_of(metric)
    series = [
        Series(
            page.model_tag(model),
            range(len(names)),
            list(map(curves.or_gap, own[metric]["values"].values())),
            "points",
            colour,
        )
        for colour, (model, own) in enumerate(models.items())
    ]
    return Chart(
        page.unique_name(metric, "by run"),
        "Each point is one run.",
        f"{title} of each model in each run.",
        Axis(page.dataset["design"]["runs"], categories=names),
        Axis(title, percent=METRICS[metric].share),
        series,
        title=f"{title} by run",
    )
