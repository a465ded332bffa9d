"""Gives the results of reportgen 0.1.0 the fields that it stated only in words.

This is the one place that reads sentences which the program wrote. The patterns are those of 0.1.0, and never change.
"""

import re
from decimal import Decimal
from typing import Any

from reportgen.facts import small_groups
from reportgen.results import DEFAULT_MIN_ROWS, CheckResult, DatasetResults, Exclusion, Finding, Results

_SMALL_GROUP = f"a group of under {DEFAULT_MIN_ROWS} rows"
_NUMBER = r"−?\d+(?:\.\d+)?(?:e[+−]\d+)?"
_RULE = re.compile(
    rf"""[^“]*?
    (?:\ of\ “(?P<label>.*?)”)?
    (?:\ minus\ that\ of\ “(?P<versus>.*?)”)?
    (?:\ at\ least\ (?P<min>{_NUMBER})(?P<min_share>%|\ points)?)?
    (?:(?:\ and)?\ at\ most\ (?P<max>{_NUMBER})(?P<max_share>%|\ points)?)?
    (?:\ in\ each\ group\ of\ (?P<slice>.*?))?
    (?P<confident>\ over\ its\ whole\ interval)?
    (?:,\ at\ threshold\ (?P<threshold>{_NUMBER}))?""",
    re.VERBOSE | re.DOTALL,
)
_REASON = re.compile(
    r"(no match|missing id|no truth for this row) (?:in|of) (?P<file>.+)|(missing \w+) of (?P<model>.+)", re.DOTALL
)


def migrate(results: Results) -> None:
    """Adds to the results in place, and changes nothing that they hold."""
    for dataset in results["datasets"].values():
        if "min_rows" not in dataset:
            dataset["min_rows"] = DEFAULT_MIN_ROWS
            dataset["rows"]["exclusions"] = [_exclusion(*each) for each in dataset["rows"]["excluded"].items()]
            for check in dataset["checks"]:
                _add_limits(check)
            for name, small in small_groups(dataset).items():
                _add_public_messages(dataset, name, small)


def _exclusion(words: str, rows: int) -> Exclusion:
    if not (parts := _REASON.fullmatch(words)):
        return {"reason": words, "rows": rows}
    if parts["file"]:
        return {"reason": parts[1], "file": parts["file"], "rows": rows}
    return {"reason": parts[3], "model": parts["model"], "rows": rows}


def _add_limits(check: CheckResult) -> None:
    parts = _RULE.fullmatch(check["rule"].removeprefix(f"{check['model']}: "))
    if not parts:
        return
    limits: Any = {key: _number(parts[key], bool(parts[f"{key}_share"])) for key in ("min", "max") if parts[key]}
    limits |= {key: parts[key] for key in ("slice", "label", "versus") if parts[key]}
    check["limits"] = limits | ({"confident": True} if parts["confident"] else {})
    if parts["threshold"]:
        check["threshold"] = _number(parts["threshold"])


def _number(text: str, is_percent: bool = False) -> float:
    return float(Decimal(text.replace("−", "-")) / (100 if is_percent else 1))


def _add_public_messages(dataset: DatasetResults, slice_name: str, small: set[str]) -> None:
    groups = next(iter(dataset["models"].values()))["slices"][slice_name]
    quoted = f"“({'|'.join(map(re.escape, sorted(groups, key=len, reverse=True)))})”"

    def add(told: CheckResult | Finding, their_numbers: str, instead: str = "") -> None:
        """`their_numbers` is the pattern of what to replace in the text between a small group and the next group."""
        public, *rest = re.split(quoted, told["message"])
        for name, after in zip(rest[::2], rest[1::2], strict=True):
            public += _SMALL_GROUP + re.sub(their_numbers, instead, after) if name in small else f"“{name}”{after}"
        if public != told["message"]:
            told["public_message"] = public

    for check in dataset["checks"]:
        if check.get("limits", {}).get("slice") == slice_name:
            add(check, r"^.*?(?=(, | and | and [\d,]+ more\.|\.)$)")
    for finding in dataset["findings"]:
        if finding["code"] == "slice_disparity" and finding["message"].startswith(f"Where {slice_name} is “"):
            add(finding, r"is \S+ against \S+ in all other", "is unlike that of all other")
