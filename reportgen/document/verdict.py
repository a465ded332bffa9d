"""Which model is better, by how much, and how sure that is."""

from reportgen import words
from reportgen.document.blocks import Cell, Strong, Text
from reportgen.document.metrics import difference_of, reading
from reportgen.document.page import CHANCE, DatasetPage, value_cell
from reportgen.results import Comparison
from reportgen.stats.catalog.classes import ANSWER_RATE
from reportgen.tasks import METRICS


def _comparisons(page: DatasetPage, model: str) -> dict[str, Comparison]:
    return {c["metric"]: c for c in page.dataset["comparisons"] if c["model"] == model and "label" not in c}


def difference_cells(page: DatasetPage) -> list[Cell]:
    """A last row for the table of headline metrics."""
    own = _comparisons(page, page.featured)
    cells = (value_cell(m, difference_of(own[m]), difference=True) if m in own else Cell("") for m in page.headlines)
    return [Cell("Difference", f"{page.featured} minus {next(iter(page.views))}"), *cells]


def verdict_in_words(page: DatasetPage, *, briefly: bool = False) -> Text:
    """What the headline metrics say of the featured model against the baseline, and then of the other models."""
    own, found = _comparisons(page, page.featured), dict[str, list[Comparison]]()
    for comparison in (own[metric] for metric in page.headlines if metric in own):
        word = reading(page, comparison)
        if comparison["metric"] != ANSWER_RATE.name or word != CHANCE:
            found.setdefault(word, []).append(comparison)
    model, baseline = Strong(page.featured), Strong(next(iter(page.views)))
    spans: list[str | Strong] = []
    for word in (word for word in ("better", "worse", "higher", "lower") if word in found):
        first, *others = found[word]
        spans += (
            [" But it is " if word == "worse" else " It is ", word] if spans else [model, f" is {word} than ", baseline]
        )
        also = f", and also in {_titles(page, others)}" if others else ""
        spans.append(f" in {_titles(page, [first])}: {_amount(page, first)}{also}.")
    if unclear := found.get(CHANCE):
        if spans:
            spans.append(f" The difference in {_titles(page, unclear)} {CHANCE}.")
        else:
            first, *others = unclear
            also = f", and so could the difference in {_titles(page, others)}" if others else ""
            told = f"In {_titles(page, [first])} it differs by {_amount(page, first)}, which {CHANCE}{also}."
            spans = [model, " is not clearly better or worse than ", baseline, f". {told}"]
    untested = [model, " and ", baseline, " could not be tested against each other in the headline metrics."]
    return (*(spans or untested), "" if briefly else _other_models(page))


def _titles(page: DatasetPage, comparisons: list[Comparison]) -> str:
    return words.series(page.in_sentence(comparison["metric"]) for comparison in comparisons)


def _amount(page: DatasetPage, comparison: Comparison) -> str:
    text, interval = words.estimate(METRICS[comparison["metric"]], difference_of(comparison), difference=True)
    return f"{text} ({page.level} interval {interval})" if interval else text


def _other_models(page: DatasetPage) -> str:
    baseline, *candidates = page.views
    if not candidates[1:]:
        return ""
    metric, by_reading = page.deciding_metric, dict[str, list[str]]()
    for model in (model for model in candidates if model != page.featured):
        comparison = _comparisons(page, model).get(metric)
        by_reading.setdefault(reading(page, comparison) if comparison else "not tested", []).append(model)
    by_reading = {"not clearly different" if word == CHANCE else word: own for word, own in by_reading.items()}
    told = "; ".join(f"{words.series(own, 4)} {'are' if own[1:] else 'is'} {word}" for word, own in by_reading.items())
    return (
        f" Of {len(candidates):,} models that are compared with {baseline}, {page.featured} was picked for its "
        f"{page.in_sentence(metric)}, which may flatter it. Against {baseline} in that metric, {told}."
    )
