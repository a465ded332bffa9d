"""A dataset beside its reference: each metric there and here, and how the outputs have moved."""

from reportgen import words
from reportgen.document.blocks import Axis, Block, Cell, Chart, Column, Gallery, Prose, Series, Table
from reportgen.document.metrics import method_cell, shown_metrics
from reportgen.document.page import DatasetPage, at_threshold, lesson_link, reading_of, value_cell
from reportgen.results import Bars, Reference, ReferenceModel, Spread, View
from reportgen.stats.catalog.drift import PSI
from reportgen.tasks import METRICS

_MOST_BINS = 25


def reference_section(page: DatasetPage) -> list[Block]:
    if not (reference := page.dataset.get("reference")):
        return []
    frozen = f" The {words.series(reference['frozen'])} are those of the reference, and were not chosen here."
    introduction = (
        f"The reference is {words.quoted(reference['title'])}, with {words.counted(reference['rows'], 'row')}. ",
        lesson_link("A change", "pitfalls/drift.md"),
        " is the value here minus that there. Its interval takes the two sets of rows to be different, and is too "
        "wide if they are the same." + frozen * bool(reference["frozen"]),
    )
    blocks = {model: _model(page, reference, model, view) for model, view in page.views.items()}
    return page.section("Against the reference", [Prose(introduction), *page.by_model(blocks)])


def _model(page: DatasetPage, reference: Reference, model: str, view: View) -> list[Block]:
    if not (there := reference["models"].get(model)):
        return [Prose("The reference has no model of this name.")]
    results, shown = page.dataset["models"][model], shown_metrics(page)
    shared = [
        name for name in dict.fromkeys([*page.headlines, *shown]) if name in there["metrics"].keys() & view["metrics"]
    ]
    leading = [name for name in shared if name in page.headlines or METRICS[name].is_optional]
    tables = [
        _table(page, reference, model, names, name)
        for name, names in (("change", leading), ("further changes", [n for n in shared if n not in leading]))
    ]
    blocks: list[Block] = [tables[0]]
    if index := view["metrics"].get(PSI.name):
        said = words.value_of(PSI, index["value"]) if index["value"] is not None else f"undefined, as {index['reason']}"
        scale = _scale(page, reference, *results["spreads"]) if "spreads" in results else ""
        blocks.append(Prose(("The ", page.metric_link(PSI.name, "population stability index"), f" is {said}.{scale}")))
    if "distribution" in there and "scores" in view:
        blocks.append(Gallery([_distributions(page, model, there["distribution"], view["scores"]["distribution"])]))
    details: list[Block] = [tables[1]] if tables[1].rows else []
    if spreads := results.get("spreads"):
        (details if "edges" in spreads[0] else blocks).append(_shares(page, model, *spreads))
    return blocks + page.section("Further changes", details, folded=True)


def _scale(page: DatasetPage, reference: Reference, there: Spread, here: Spread) -> str:
    """What to hold an index against."""
    bins = sum(a + b > 0 for a, b in zip(there["shares"], here["shares"], strict=True))
    by_chance = (bins - 1) * (1 / reference["rows"] + 1 / page.size(page.baseline))
    return " Under 0.1 is commonly called stable, and 0.25 or more a shift." + (
        f" With this many independent rows, chance alone gives about {words.number(by_chance, 1)}."
        * (by_chance >= 0.01)
    )


def _threshold_there(there: ReferenceModel) -> str:
    first = {points[0].get("rounded", points[0]["threshold"]) for points in there["thresholds"].values()}
    return f" at threshold {words.as_given(first.pop())}" if len(first) == 1 else ""


def _table(page: DatasetPage, reference: Reference, model: str, names: list[str], name: str) -> Table:
    there, view, changes = reference["models"][model], page.views[model], page.dataset["models"][model]["change"]
    rows = [
        [
            Cell(page.metric_link(metric)),
            value_cell(metric, there["metrics"][metric]),
            value_cell(metric, view["metrics"][metric]),
            value_cell(metric, changes[metric], difference=True),
            Cell(reading_of(metric, changes[metric])),
            method_cell([changes[metric]]),
        ]
        for metric in names
    ]
    titles = (f"There{_threshold_there(there)}", f"Here{at_threshold(view)}", "Change")
    columns = [Column("Metric"), *(Column(title, "estimate") for title in titles), Column("Reading"), Column("Method")]
    caption = f"Metrics{page.caption_suffix(model)} in the reference and here, with {page.level} intervals."
    if reference["confidence"] != page.dataset["confidence"]:
        caption += f" The reference's own are at {words.percent_as_given(reference['confidence'])}."
    return Table(page.unique_name(name, model=model), caption, columns, rows)


def _density(label: str, bars: Bars, colour: int) -> Series:
    """The two sets of bars may differ in width, so their areas and not their heights are the shares."""
    counts = [sum(each) for each in zip(*bars["series"].values(), strict=True)]
    widths = [high - low for low, high in zip(bars["edges"], bars["edges"][1:], strict=False)]
    heights = [count / sum(counts) / width for count, width in zip(counts, widths, strict=True)]
    return Series(label, bars["edges"], heights, "steps", colour)


def _distributions(page: DatasetPage, model: str, there: Bars, here: Bars) -> Chart:
    return Chart(
        page.unique_name("scores there and here", model=model),
        f"The scores{page.caption_suffix(model)} in the reference and here. Each has an area of 1.",
        "Histograms of the scores in the reference and in this dataset, overlaid.",
        Axis("Score"),
        Axis("Density"),
        [_density("Here", here, 0), _density("Reference", there, 1)],
        title="Scores there and here",
    )


def _bin_names(spread: Spread) -> list[str]:
    if "labels" in spread:
        return spread["labels"]
    edges = [words.as_given(words.shortened(edge, set(spread["edges"]) - {edge})) for edge in spread["edges"]]
    return [*(f"up to {edge}" for edge in edges), f"over {edges[-1]}"]


def _shares(page: DatasetPage, model: str, there: Spread, here: Spread) -> Table:
    names = page.results.get("names", {})
    each = list(zip((names.get(n, n) for n in _bin_names(there)), there["shares"], here["shares"], strict=True))
    caption = f"The share of rows{page.caption_suffix(model)} in each bin of the stability index."
    if len(each) > _MOST_BINS:
        caption += f" Shown are the {_MOST_BINS} of {len(each):,} that moved most."
        each = sorted(each, key=lambda row: -abs(row[1] - row[2]))[:_MOST_BINS]
    rows = [[Cell(name), *(Cell(words.percent(share), value=share) for share in shares)] for name, *shares in each]
    columns = [
        Column("Score" if "edges" in there else "Predicted"),
        Column("There", "number"),
        Column("Here", "number"),
    ]
    return Table(page.unique_name("stability", model=model), caption, columns, rows)
