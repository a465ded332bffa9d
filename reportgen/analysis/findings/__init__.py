"""The ways in which these numbers could mislead, in sentences with the reader's own numbers.

A rule is a function that yields findings. `reportgen.lessons` holds what is taught about each code.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from reportgen import words
from reportgen.analysis.findings import data, drift, groups
from reportgen.analysis.findings.subject import Findings, Rule, Subject, warning
from reportgen.analysis.study import Study
from reportgen.lessons import LESSONS
from reportgen.results import Finding, Input, ModelResults
from reportgen.stats.evidence import MatrixEvidence

_ORDER = list(LESSONS)
# A model that keeps silent on hard rows is not worse than chance for that, so these look at its answers alone.
_OF_ANSWERS = ("accuracy_paradox", "no_better_than_chance", "weak_class", "class_never_predicted")


def findings(
    study: Study, inputs: list[Input], models: dict[str, ModelResults], task_rules: Mapping[str, Rule]
) -> list[Finding]:
    """Warnings before notes, and within each the gravest first."""
    codes = study.dataset.task_record.findings
    data_rules = [data.rows_excluded, data.duplicate_ids, *(data.BIN_RULES[c] for c in codes if c in data.BIN_RULES)]
    model_rules: list[Rule] = [*groups.RULES, *(drift.RULES if study.plan.reference else ())]
    model_rules += [
        partial(_among_answered, task_rules[code]) if study.plan.abstains and code in _OF_ANSWERS else task_rules[code]
        for code in codes
        if code not in data.BIN_RULES
    ]
    found = [*(finding for rule in data_rules for finding in rule(study)), *data.duplicate_files(study, inputs)]
    for name, results in models.items():
        subject = Subject(study, name, study.sample(name), results["overall"])
        found += [finding | {"model": name} for rule in model_rules for finding in rule(subject)]
        found += [finding | {"model": name} for finding in _of_spots(subject, results)]
    reasons = study.dataset.accept
    found = [each | {"accepted": reasons[each["code"]]} if each["code"] in reasons else each for each in found]
    return sorted(found, key=lambda finding: (finding["severity"] != "warning", _ORDER.index(finding["code"])))


def _of_spots(subject: Subject, results: ModelResults) -> Findings:
    for code, spots in (("weak_spot", results.get("weak_spots")), ("worse_spot", results.get("worse_spots"))):
        if spots:
            at = f" That is{subject.at_threshold}." * bool(subject.at_threshold)
            more = f" The search found {words.counted(len(spots) - 1, 'more spot')}." * (len(spots) > 1)
            yield warning(code, spots[0]["message"] + at + more)


def _among_answered(rule: Rule, subject: Subject) -> Findings:
    if view := subject.view.get("answered"):
        opening = "Counting only the rows that got an answer: " * (view["rows"] < subject.view["rows"])
        for finding in rule(replace(subject, sample=subject.sample.map(MatrixEvidence.answered), view=view)):
            yield finding | {"message": opening + finding["message"]}
