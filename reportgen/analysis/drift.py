"""A dataset beside its reference: what is kept of that, the change in each metric, and how far the outputs moved."""

from typing import Any, cast

import numpy as np

from reportgen.analysis.scores import spread_over
from reportgen.analysis.study import Study
from reportgen.errors import ConfigError, listed
from reportgen.facts import group_size
from reportgen.results import Bars, DatasetResults, Reference, ReferenceBins, ReferenceModel, Spread, Value, View
from reportgen.sources.labels import Classes
from reportgen.stats import combining
from reportgen.stats.arrays import required
from reportgen.stats.bins import Bins
from reportgen.stats.catalog.drift import PSI, TwoSpreads
from reportgen.stats.intervals import z_value
from reportgen.stats.metric import Metric
from reportgen.stats.sample import Sample

_THERE = "the reference"


def reference_of(results: DatasetResults, frozen: list[str]) -> Reference:
    views = {name: model["overall"] for name, model in results["models"].items()}
    first = next(iter(views.values()))
    rows = group_size(results, first)
    reference: Reference = {
        "title": results["title"],
        "confidence": results["confidence"],
        "rows": rows,
        "independent_rows": results["design"].get("clusters", rows),
        "frozen": frozen,
        "models": {name: _kept(view) for name, view in views.items()},
    }
    if "recall" in first["metrics"]:
        reference["positive"] = first["matrix"]["labels"][0]
    if "residuals" in first:
        reference["bins"] = _bins(first)
    return reference


def _kept(view: View) -> ReferenceModel:
    thresholds = {
        label: [{key: point[key] for key in ("threshold", "rounded") if key in point} for point in points]
        for label, each in view.get("labels", {"": view}).items()
        if (points := cast(list[Any], each.get("thresholds")))
    }
    metrics = {name: value for name, value in view["metrics"].items() if name != PSI.name}
    kept = cast(ReferenceModel, {"metrics": metrics, "thresholds": thresholds})
    if "scores" in view:
        bars = view["scores"]["distribution"]
        kept["distribution"] = Bars(edges=bars["edges"], series={"": np.sum([*bars["series"].values()], 0).tolist()})
        if "deciles" in view["scores"]:
            kept["spread"] = view["scores"]["deciles"]
    elif "matrix" in view:
        totals = np.array(view["matrix"]["predicted_totals"])
        kept["spread"] = {"labels": view["matrix"]["labels"], "shares": (totals / totals.sum()).tolist()}
    return kept


def _bins(view: View) -> ReferenceBins:
    edges = view["residuals"]["edges"]
    below, *closed_left, above = Bins(tuple(edges), "left").labels
    names = [label for label in view["matrix"]["labels"] if label not in (below, above)]
    return {"edges": edges, "closed": "left" if names == closed_left else "right", "names": names}


def refuse_unlike(study: Study) -> None:
    reference, name = required(study.plan.reference), study.dataset.name
    if not reference["models"].keys() & study.plan.models:
        raise ConfigError(
            f"{name} has the models {listed(study.plan.models)}, and its reference has {listed(reference['models'])}. "
            "Models are matched by name, so give them the same under `models`."
        )
    key = Classes(binary=True).key
    if "positive" in reference and key(reference["positive"]) != key(study.labels[0]):
        raise ConfigError(
            f"The positive class of {name} is {study.labels[0]!r}, and that of its reference is "
            f"{reference['positive']!r}. Set `positive`, or use `rename` if they are one class."
        )


def change(study: Study, model: str, metric: Metric, here: Value) -> Value:
    """Here minus there."""
    reference = required(study.plan.reference)
    if model not in reference["models"]:
        return {"value": None, "reason": f"{_THERE} has no model of this name"}
    if (there := reference["models"][model]["metrics"].get(metric.name)) is None:
        return {"value": None, "reason": f"{_THERE} does not have this metric"}
    if metric.depends_on_bins and not _has_same_bins(study):
        return {"value": None, "reason": _OTHER_BINS}
    return combining.difference(here, there, _THERE, z_value(study.confidence) / z_value(reference["confidence"]))


_OTHER_BINS = f"{_THERE} has other bins, which “bins: reference” would mend"


def _has_same_bins(study: Study) -> bool:
    here, there = required(study.plan.bins), required(study.plan.reference)["bins"]
    return list(here.edges) == there["edges"] and here.labels[1:-1] == there["names"]


def spreads(study: Study, model: str) -> tuple[Spread, Spread] | str:
    """The reference's outputs and the model's in the same bins, or else why there are none."""
    kept, evidence = required(study.plan.reference)["models"].get(model), study.sample(model).whole
    if kept is None:
        return f"{_THERE} has no model of this name"
    if "spread" not in kept:
        return f"{_THERE} stores no deciles of its scores"
    there, ranking = kept["spread"], getattr(evidence, "ranking", None)
    if "edges" in there:
        sign = study.plan.models[model].score_sign
        return (there, spread_over(ranking, there["edges"], sign)) if ranking else f"only {_THERE} has scores"
    if study.plan.bins and not _has_same_bins(study):
        return _OTHER_BINS
    key = Classes(binary=study.dataset.task_record.has_two_classes).key
    totals = evidence.cells.totals(1, len(study.labels))
    sides = zip(there["labels"], there["shares"], strict=True), zip(study.labels, totals / totals.sum(), strict=True)
    old, new = ({key(label): float(share) for label, share in side} for side in sides)
    names = {key(label): label for label in (*there["labels"], *study.labels)}
    before, after = (Spread(labels=list(names.values()), shares=[s.get(k, 0.0) for k in names]) for s in (old, new))
    return before, after


def stability(study: Study, model: str) -> Value:
    if isinstance(found := spreads(study, model), str):
        return {"value": None, "reason": found}
    there, here = (np.array(spread["shares"]) for spread in found)
    rows = required(study.plan.reference)["rows"]
    both = TwoSpreads(weight=np.array(study.size()), shares=here, other_shares=there, other_rows=rows)
    return PSI.measure(Sample(both, study.confidence))
