"""All results of one dataset."""

from typing import cast

import numpy as np

from reportgen.analysis import cells, checks, comparisons, drift, findings, fixes, pools, runs, weak_spots
from reportgen.analysis.by_task import analysis_of
from reportgen.analysis.row_counts import row_counts
from reportgen.analysis.study import EVERYONE, Study
from reportgen.plan import Plan, Selection
from reportgen.results import DatasetResults, Design, Diagnosis, Input, ModelResults
from reportgen.sources.names import Names
from reportgen.stats.arrays import count
from reportgen.stats.catalog.drift import PSI
from reportgen.tally.tally import Tally


def study_of(
    plan: Plan, tally: Tally, names: Names, confidence: float, min_rows: int, columns: dict[str, list[str]]
) -> Study:
    tally, labels = analysis_of(plan.dataset.task).labelled(plan, tally, names)
    return Study(plan, tally, names, labels, confidence, min_rows, columns)


@np.errstate(all="ignore")
def analyse(study: Study, inputs: list[Input]) -> DatasetResults:
    dataset = study.dataset
    if study.plan.reference:
        drift.refuse_unlike(study)
    models = {name: _model(study, name) for name in study.plan.models}
    results: DatasetResults = {
        "task": dataset.task,
        "title": dataset.title or dataset.name,
        "description": dataset.description,
        "truth": dataset.truth,
        "confidence": study.confidence,
        "inputs": inputs,
        "rows": row_counts(study),
        "remarks": study.names.remarks,
        "names": study.label_names,
        "min_rows": study.min_rows,
        "design": _design(study),
        "periods": [name for name, parts in study.plan.slices.items() if len(parts) == 1 and parts[0].by],
        "models": models,
        "comparisons": comparisons.comparisons(study),
        "findings": findings.findings(study, inputs, models, analysis_of(dataset.task).rules),
        "checks": checks.checks(study),
    }
    return cast(DatasetResults, {**results, **_asked_for(study)})


def _model(study: Study, model: str) -> ModelResults:
    view = analysis_of(study.dataset.task).view
    results: ModelResults = {
        "columns": study.columns.get(model, []),
        "overall": view(study, model, EVERYONE),
        "slices": {
            name: {title: view(study, model, group) for title, group in groups.items()}
            for name, groups in study.groups.items()
        },
        "gaps": {name: comparisons.gaps(study, model, groups) for name, groups in study.groups.items()},
    }
    if study.reference_groups:
        results["ratios"], results["differences"] = comparisons.against_reference_group(study, results["slices"])
    if pooled := pools.pools(study, model, results["slices"]):
        results["pools"] = pooled
    if study.dataset.runs:
        results["runs"] = runs.over_runs(study, model)
    if study.plan.reference:
        metrics = results["overall"]["metrics"]
        results["change"] = {m.name: drift.change(study, model, m, metrics[m.name]) for m in study.metrics(model)}
        if PSI in study.dataset.task_record.metrics_for():
            results["overall"]["metrics"] = metrics | {PSI.name: drift.stability(study, model)}
            if not isinstance(spreads := drift.spreads(study, model), str):
                results["spreads"] = spreads
    return cast(ModelResults, {**results, **_diagnosis(study, model)})


def _diagnosis(study: Study, model: str) -> Diagnosis:
    found = Diagnosis()
    if examples := cells.picked_examples(study, (Selection(model, "confident").name, 0)):
        found["confident_errors"] = examples
    if study.dataset.explore:
        found["weak_spots"] = [each.results for each in weak_spots.confirmed(study, Selection(model, "weak"))]
    if model == study.baseline:
        return found
    if study.dataset.explore:
        found["worse_spots"] = [each.results for each in weak_spots.confirmed(study, Selection(model, "worse"))]
    if study.groups:
        found["against_baseline"] = {
            name: {title: comparisons.against_baseline(study, model, group) for title, group in groups.items()}
            for name, groups in study.groups.items()
        }
    if study.dataset.task_record.has_right_answers:
        (found["fixed"], found["fixed_rows"]), (found["broken"], found["broken_rows"]) = fixes.changed_rows(
            study, model
        )
    return found


def _asked_for(study: Study) -> dict[str, object]:
    """The keys that results have only where the config gives them a use."""
    keys = {
        "headline": study.dataset.headline_names,
        "explored": [each.column for each in study.dataset.explored],
        "sections": list(study.dataset.sections),
        "terms": study.dataset.terms != "standard" and study.dataset.terms,
        "no_answer": study.plan.abstains and study.labels[-1],
        "reference": study.plan.reference,
        "reference_groups": study.reference_groups,
        "covers": {name: covers for name, covers in study.covers.items() if covers},
    }
    return {key: value for key, value in keys.items() if value}


def _design(study: Study) -> Design:
    design: Design = {}
    if weight := study.dataset.weight:
        total = float(study.sample(study.baseline).whole.weight)
        design |= {"weight": weight.column, "weight_kind": weight.kind, "total_weight": count(total)}
    if study.dataset.cluster and study.tally.clusters:
        design |= {"cluster": study.dataset.cluster, "clusters": study.tally.clusters.count}
    if study.dataset.runs:
        design |= {"runs": study.dataset.runs, "runs_may_share_rows": not (study.dataset.id or study.dataset.cluster)}
    return design
