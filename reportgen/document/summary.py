"""The first screen: what was evaluated, how well it did, what to worry about, and whether the checks passed."""

from dataclasses import replace
from itertools import zip_longest

from reportgen import words
from reportgen.document.accounting import row_accounting
from reportgen.document.blocks import (
    Block,
    Callout,
    Cell,
    Column,
    Glance,
    Headline,
    Link,
    Prose,
    Stat,
    Strong,
    Table,
)
from reportgen.document.fixes import fixes_in_words
from reportgen.document.page import DatasetPage, at_threshold, value_cell
from reportgen.document.pictures import glance_pictures
from reportgen.document.verdict import difference_cells, verdict_in_words
from reportgen.facts import open_findings
from reportgen.lessons import LESSONS
from reportgen.results import DatasetResults, Finding
from reportgen.stats import catalog
from reportgen.tasks import METRICS

_SHORT_MEANINGS = {
    "recall": "of the positive rows were found",
    "precision": "of the flagged rows are positive",
    "specificity": "of the negative rows were cleared",
    "npv": "of the cleared rows are negative",
    "accuracy": "of all rows are right",
    "balanced_accuracy": "is the average class's recall",
    "roc_auc": "0.5 is chance, 1 is perfect",
    "f1_macro": "each class counts the same",
    "f1_micro": "each decision counts the same",
    "kappa": "0 is chance, 1 is perfect",
    "kappa_quadratic": "0 is chance, 1 is perfect",
    "log_loss": "lower is better",
    "exact_match": "of the rows have every label right",
    "hamming_loss": "of all labels are wrong",
    "mae": "the average miss",
    "rmse": "large misses weigh more",
    "bias": "above 0 is too high",
    "answer_rate": "of all rows got an answer",
    "gini": "0 is chance, 1 is perfect",
    "ks": "0 is chance, 1 is perfect",
    "calibration_slope": "it should be 1",
    "pinball_loss": "lower is better",
    "interval_coverage": "of the true values are within the predicted range",
    "wape": "all errors, as a share of all true values",
    "r2": "0 is no better than the mean",
}
_MOST_MODELS_IN_WORDS = 4
_MOST_FAILURES = 3
FINDINGS_OF_A_KIND = 3  # at the top of a report


def subtitle(page: DatasetPage) -> str:
    return f"{page.task.title}: {page.wording.subject()}"


def summary(page: DatasetPage) -> list[Block]:
    outcome, weakest = _outcome_sentence(page), _weakest(page)
    if page.has_several_models:
        fixes = "".join(f" {text}" for text in fixes_in_words(page, page.featured))
        lead, more = Prose(verdict_in_words(page), "lead"), [Prose((*outcome, weakest, fixes))]
    else:
        lead, more = Prose((*outcome, weakest), "lead"), []
    beside = [
        _headline(page),
        *checks_callout(page, Link("See the checks.", "checks")),
        *more,
        Prose(row_accounting(page.dataset) + _renamings(page) + _low_scores(page), "aside"),
        *_findings(page),
    ]
    return [lead, Glance(beside, glance_pictures(page))]


def _weakest(page: DatasetPage) -> str:
    told = page.wording.weakest(page.views[page.featured], page.terms)
    return f" {f'For {page.featured}, the' if page.has_several_models else 'The'} {told}." if told else ""


def _low_scores(page: DatasetPage) -> str:
    if not (models := [model for model, view in page.views.items() if "higher_is" in view]):
        return ""
    whose = f" of {words.series(models)}" * page.has_several_models
    return f" A score{whose} at or below the threshold counts as positive."


def _renamings(page: DatasetPage) -> str:
    remarks = page.dataset.get("remarks", {})
    if not (renamed := remarks.get("renamed")):
        return ""
    names = page.results.get("names", {})
    pairs = (f"{words.quoted(read)} as {words.quoted(names.get(meant, meant))}" for read, meant in renamed.items())
    merged = words.series(words.quoted(names.get(label, label)) for label in remarks.get("merged", []))
    return f" Labels were renamed: {words.series(pairs)}." + (
        f" That merges classes into {merged}, so confusing those counts as right." if merged else ""
    )


def _outcome_sentence(page: DatasetPage) -> tuple[str | Strong, ...]:
    """What the models did, in one sentence whose opening they share."""
    told = dict(list(page.views.items())[:_MOST_MODELS_IN_WORDS])
    thresholds = {at_threshold(view) for view in told.values()}
    shared = thresholds.pop() if len(thresholds) == 1 else ""
    rows = words.counted(page.size(page.baseline), "weighted row" if page.has_sampling_weights else "row")
    spans: list[str | Strong] = [f"On {rows}{page.wording.rows_suffix()}{shared}, "]
    for index, (name, view) in enumerate(told.items()):
        own = "" if shared else at_threshold(view)
        spans += ["; " if index else "", Strong(name) if page.has_several_models else "the model"]
        spans.append(f"{own} {page.wording.outcome_clause(view, brief=index > 0)}")
    untold = len(page.views) - len(told)
    return (*spans, f". The table adds {words.counted(untold, 'more model')}." if untold else ".")


def headline_table(page: DatasetPage, name: str) -> Table:
    metrics = page.headlines
    rows = [
        [
            Cell(page.model_tag(model) or "The model", at_threshold(view).strip()),
            *(value_cell(metric, view["metrics"][metric]) for metric in metrics),
        ]
        for model, view in page.views.items()
    ]
    columns = [Column("Model"), *(Column(page.metric_link(metric), "estimate") for metric in metrics)]
    return Table(name, f"Headline metrics, with {page.level} intervals.", columns, rows)


def _headline(page: DatasetPage) -> Block:
    if page.has_several_models:
        table = headline_table(page, page.unique_name("headline"))
        return replace(table, rows=[*table.rows, difference_cells(page)])
    stats = []
    for name in page.headlines:
        value = page.baseline["metrics"][name]
        at = at_threshold(page.baseline) if catalog.depends_on_threshold(METRICS[name]) else ""
        meaning = (
            value["reason"] if value["value"] is None else (page.terms(_SHORT_MEANINGS.get(name, "")) + at).strip()
        )
        if value["value"] is not None and "reason" in value:
            meaning = "; ".join(filter(None, (meaning, f"no interval, as {value['reason']}")))
        stats.append(Stat(page.metric_link(name), *words.estimate(METRICS[name], value), meaning))
    return Headline(stats, f"Ranges are {page.level} intervals.")


def checks_callout(page: DatasetPage, more: Link | str = "", most: int = _MOST_FAILURES) -> list[Block]:
    """Whether the checks passed. The first few failures are told, and no model's are left for last."""
    checks = page.dataset["checks"]
    if failed := [check for check in checks if not check["passed"]]:
        models = dict.fromkeys([page.featured, *page.views])
        turns = zip_longest(*([check for check in failed if check["model"] == model] for model in models))
        first = [check for turn in turns for check in turn if check][:most]
        told = "".join(f"{check['rule']}. {page.message(check)} " for check in first)
        told += f"{len(failed) - len(first):,} more failed. " * (len(failed) > len(first))
        return [Callout("fail", f"{len(failed):,} of {words.counted(len(checks), 'check')} failed", (told, more))]
    title = f"All {len(checks):,} checks passed" if checks[1:] else "The check passed"
    metrics = words.series(dict.fromkeys(page.in_sentence(check["metric"]) for check in checks))
    return [Callout("pass", title, (f"Limits were set on {metrics}. ", more))] if checks else []


def finding_title(dataset: DatasetResults, *findings: Finding) -> str:
    """For one or more of a kind, with the models that they are of."""
    title, models = LESSONS[findings[0]["code"]].title, dict.fromkeys(f["model"] for f in findings if "model" in f)
    return f"{title} ({words.series(models)})" if models and len(dataset["models"]) > 1 else title


def findings_by_kind(dataset: DatasetResults) -> list[list[Finding]]:
    """Findings of one code and severity together, the gravest first."""
    kinds: dict[tuple[str, str], list[Finding]] = {}
    for finding in open_findings(dataset):
        kinds.setdefault((finding["code"], finding["severity"]), []).append(finding)
    return list(kinds.values())


def _findings(page: DatasetPage) -> list[Block]:
    callouts: list[Block] = []
    for findings in findings_by_kind(page.dataset):
        code, spans = findings[0]["code"], list[str | Strong | Link]()
        for finding in findings[:FINDINGS_OF_A_KIND]:
            spans += [Strong(f"{finding['model']}:"), " "] if page.has_several_models and "model" in finding else []
            spans.append(page.message(finding) + " ")
        if untold := len(findings[FINDINGS_OF_A_KIND:]):
            spans += [Link(f"{untold:,} more of this kind", "findings"), ". "]
        spans.append(Link("Why this matters", f"lesson-{code}", f"learn/{page.wording.lesson(code).page}"))
        callouts.append(Callout(findings[0]["severity"], LESSONS[code].title, tuple(spans)))
    if accepted := len(page.dataset["findings"]) - len(open_findings(page.dataset)):
        told = Link(f"{words.counted(accepted, 'finding')} that the author accepted", "findings")
        callouts.append(Prose(("Not shown here: ", told, "."), "aside"))
    return callouts or [Prose("None of the tests for misleading numbers found anything to warn of.", "aside")]
