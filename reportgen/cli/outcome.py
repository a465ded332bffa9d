"""How a build ends: the headline numbers, what to worry about, and the checks."""

from reportgen import words
from reportgen.document.accounting import row_accounting
from reportgen.document.page import DatasetPage, at_threshold, headline_metrics
from reportgen.document.summary import finding_title
from reportgen.facts import public_message
from reportgen.results import Results
from reportgen.tasks import METRICS


def outcome(results: Results) -> str:
    return "\n\n".join("\n".join(_lines(name, DatasetPage(each))) for name, each in results["datasets"].items())


def _lines(name: str, page: DatasetPage) -> list[str]:
    dataset = page.dataset
    lines = [f"{name}: {row_accounting(dataset)}"]
    metrics = [METRICS[metric] for metric in headline_metrics(dataset)]
    width = max(len(page.title_of(metric.name)) for metric in metrics)
    for model, results in dataset["models"].items():
        view = results["overall"]
        lines.append(f"  {model}{at_threshold(view)}, with {words.percent_as_given(dataset['confidence'])} intervals")
        for metric in metrics:
            value = view["metrics"][metric.name]
            reason = f": {value['reason']}" if value["value"] is None else ""
            lines.append(f"    {page.title_of(metric.name):{width}}  {words.estimate_in_words(metric, value)}{reason}")
    for finding in dataset["findings"]:  # a terminal's text ends up in the logs of CI, so it names no small group
        title = finding_title(dataset, finding)
        if "accepted" in finding:
            lines.append(f"  Accepted: {title}. {finding['accepted']}")
        else:
            lines.append(f"  {finding['severity'].capitalize()}: {title}. {public_message(finding)}")
    for check in dataset["checks"]:
        lines.append(f"  {'PASS' if check['passed'] else 'FAIL'}  {check['rule']}. {public_message(check)}")
    return lines
