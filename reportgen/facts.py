"""Questions that several stages ask of finished results."""

from reportgen.results import CheckResult, DatasetResults, Finding, Results, View


def check_outcomes(results: Results) -> list[bool]:
    """Whether each check of each dataset passed."""
    return [check["passed"] for dataset in results["datasets"].values() for check in dataset["checks"]]


def open_findings(dataset: DatasetResults) -> list[Finding]:
    """Those that the config has not accepted."""
    return [finding for finding in dataset["findings"] if "accepted" not in finding]


def public_message(told: Finding | CheckResult) -> str:
    """What a finding or a check found, in words that name no group of under `min_rows` rows."""
    return told.get("public_message", told["message"])


def group_size(dataset: DatasetResults, view: View) -> float:
    """A view's rows, each counted as often as a frequency weight says."""
    if dataset["design"].get("weight_kind") != "frequency":
        return view["rows"]
    return sum(next(iter(view.get("labels", {}).values()), view)["matrix"]["truth_totals"])


def small_groups(dataset: DatasetResults) -> dict[str, set[str]]:
    """The names of the groups that no page may show, by slice."""
    return {
        name: {group for group, view in groups.items() if group_size(dataset, view) < dataset["min_rows"]}
        for name, groups in next(iter(dataset["models"].values()))["slices"].items()
    }
