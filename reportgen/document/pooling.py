"""A dataset's results with each pool of groups in the place of the larger groups in it."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from reportgen import words
from reportgen.results import DatasetResults, ModelResults

_BY_GROUP = {"slices": "view", "ratios": "ratios", "differences": "differences", "against_baseline": "against_baseline"}


def with_pools(dataset: DatasetResults) -> DatasetResults:
    if not (covers := dataset.get("covers")):
        return dataset
    return dataset | {"models": {name: _pooled(model, covers) for name, model in dataset["models"].items()}}


def pooling_note(which: str, covers: Sequence[str]) -> str:
    return (
        f"Not shown apart, {which} Such rows are shown together with {words.series(map(words.quoted, covers), 8)}, "
        "since they would otherwise follow from the totals by subtraction."
    )


def _pooled(model: Mapping[str, Any], covers: Mapping[str, Sequence[str]]) -> ModelResults:
    changed = {key: dict(model[key]) for key in ("gaps", *_BY_GROUP) if key in model}
    for name, pool in model["pools"].items():
        changed["gaps"][name] = pool["gaps"]
        for key, own in _BY_GROUP.items():
            if own in pool:
                changed[key][name] = dict(
                    (pool["name"], pool[own]) if group in covers[name] else (group, part)
                    for group, part in model[key][name].items()
                )
    return cast(ModelResults, {**model, **changed})
