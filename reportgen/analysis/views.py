"""One model on one set of rows: its matrix and metrics, and for all rows the detail that pages show."""

from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from reportgen.analysis import base_rates, cells, families, grades, hierarchy, residuals, scores
from reportgen.analysis.study import EVERYONE, Group, Study, one_label
from reportgen.config.model import ThresholdRule
from reportgen.planning import thresholds
from reportgen.results import MatrixData, OperatingPoint, Value, View
from reportgen.stats.catalog import binary, regression
from reportgen.stats.catalog.scores import ROC_AUC
from reportgen.stats.evidence import SILENT_ROWS, BinaryEvidence, ClassEvidence, MatrixEvidence
from reportgen.stats.matrix import Matrix
from reportgen.stats.metric import Metric
from reportgen.stats.sample import Sample, proportions

LABEL_OUTCOMES = ["1", "0"]  # the classes of each label of a multilabel task
_MOST_DETAILED_LABELS = 25
_MOST_LISTED_LABELS = 100_000  # over all groups of a slice; past it, each lists only those that occur in it
_OF_FLAGGED, _OF_CLEARED = (binary.PRECISION, binary.RECALL, binary.F1_SCORE), (binary.SPECIFICITY, binary.NPV)
_CLASS_OUTCOMES = ClassEvidence.class_outcomes, ClassEvidence.class_clearances


def binary_view(study: Study, model: str, group: Group) -> View:
    sample = study.sample(model, group)
    view = _two_classes(study, model, group, sample, None)
    if group == EVERYONE:
        _add_details(view, study, model, sample, None)
        if study.plan.abstains:
            _add_abstention(view, study, model, sample)
        else:
            base_rates.add_restatements(view, sample, study.dataset.prevalence)
        if study.dataset.grades and sample.whole.ranking:
            grades.add_grades(view, study, model)
    return view


def labels_view(study: Study, model: str, group: Group) -> View:
    sample, labels = study.sample(model, group), {}
    for index, label in enumerate(study.labels):
        labels[label] = _two_classes(study, model, group, one_label(sample, index), index)
        if group == EVERYONE and len(study.labels) <= _MOST_DETAILED_LABELS:
            _add_details(labels[label], study, model, one_label(sample, index), index)
    return {"rows": study.rows(group), "metrics": _measure(study.metrics(model), sample), "labels": labels}


def classes_view(study: Study, model: str, group: Group) -> View:
    sample = study.sample(model, group)
    view = _matrix_view(study, group, sample, study.reported(model, group), study.labels)
    if group == EVERYONE:
        cells.add_confusions(view, sample, study.tally.examples.get((model, 0)))
        view["classes"] = _each_class(study.answers, sample)
        if sample.whole.top_label and sample.whole.top_label.weight:
            view["top_label"] = scores.top_label(sample.map(lambda e: e.top_label), study.fewest_rows_shown)
        if study.plan.abstains:
            _add_abstention(view, study, model, sample)
        if found := families.families(study, sample.whole):
            view["families"] = found
        if study.dataset.hierarchy:
            view["levels"] = [_level_view(study, sample, level) for level in hierarchy.levels(study)]
    return view


def numbers_view(study: Study, model: str, group: Group) -> View:
    sample = study.sample(model, group)
    view = _matrix_view(study, group, sample, study.reported(model, group), study.labels)
    if group == EVERYONE:
        cells.add_far_cells(view, sample, study.tally.examples.get((model, 0)))
        view["residuals"] = residuals.residuals(study, model, sample)
        if study.plan.models[model].quantiles:
            view["quantiles"] = residuals.quantiles(study.plan.models[model], sample)
    elif any(part.by for part in study.plan.slices[group.slice]):
        view["means"] = _measure(list(regression.MEANS.values()), sample)
    return view


def _add_abstention(view: View, study: Study, model: str, sample: Sample[Any]) -> None:
    """The matrix and its metrics on the rows that have an answer."""
    answered = sample.map(MatrixEvidence.answered)
    if not len(answered.whole.cells):
        return
    view["answered"] = _matrix_view(study, EVERYONE, answered, list(study.dataset.task_record.metrics), study.answers)
    view["answered"]["rows"] -= int(sample.whole.sums[SILENT_ROWS])
    if "classes" in view:
        view["answered"]["classes"] = _each_class(study.answers, answered.map(lambda e: replace(e, rankings=())))
    if curve := scores.selective_curve(study, model):
        view["selective"] = curve


def _level_view(study: Study, sample: Sample[ClassEvidence], level: hierarchy.Level) -> View:
    coarse = sample.map(level.coarsened)
    view = _matrix_view(study, EVERYONE, coarse, list(study.dataset.task_record.metrics), level.labels)
    cells.add_confusions(view, coarse, None)
    view["classes"] = _each_class(level.labels[: coarse.whole.silent], coarse)
    view["positions"] = level.positions.tolist()
    view["near_misses"] = proportions(sample.map(level.near_misses), "no answer is wrong")[0]
    return view


def _measure(metrics: list[Metric], sample: Sample[object]) -> dict[str, Value]:
    return {metric.name: metric.measure(sample) for metric in metrics}


def _matrix_view(
    study: Study, group: Group, sample: Sample[MatrixEvidence], metrics: list[Metric], labels: list[str]
) -> View:
    counts, occurring = sample.whole.cells, sample.whole.table.classes
    if len(labels) * len(study.tally.slices[group.slice].keys) > _MOST_LISTED_LABELS:
        places = np.zeros(len(labels), np.intp)
        places[occurring] = np.arange(len(occurring))
        counts, labels = counts.renumbered(places), [labels[index] for index in occurring]
    matrix = Matrix(counts, labels, labels).to_data()
    view: View = {"rows": study.rows(group), "metrics": _measure(metrics, sample), "matrix": matrix}
    if group == EVERYONE and "log_loss" in view["metrics"]:
        view["clipped"] = int(sample.whole.sums["clipped"])
    return view


def _two_classes(study: Study, model: str, group: Group, sample: Sample[BinaryEvidence], label: int | None) -> View:
    view = _matrix_view(
        study, group, sample, study.reported(model, group, label), study.labels if label is None else LABEL_OUTCOMES
    )
    if study.plan.models[model].score_sign < 0:
        view["higher_is"] = "negative"
    if band := study.plan.models[model].band:
        view["band"] = band.min, band.max
    if model in study.plan.thresholds:
        view["thresholds"] = _operating_points(study, model, sample, view, label)
    return view


def _add_details(view: View, study: Study, model: str, sample: Sample[BinaryEvidence], label: int | None) -> None:
    cells.add_every_cell(view, sample, study.tally.examples.get((model, label or 0)))
    if sample.whole.ranking:
        view["scores"] = scores.scores(sample, view, study.fewest_rows_shown, full=label is None)


def _operating_points(
    study: Study, model: str, sample: Sample[BinaryEvidence], first: View, label: int | None
) -> list[OperatingPoint]:
    dataset, labels, points = study.dataset, first["matrix"]["labels"], []
    settings = thresholds.settings_of(dataset, study.plan.models[model])[label or 0]
    for index, (threshold, setting) in enumerate(zip_longest(study.plan.thresholds[model][label or 0], settings)):
        threshold = threshold.times(study.plan.models[model].score_sign)
        at = sample.map(partial(BinaryEvidence.at_threshold, index=index))
        matrix: MatrixData = Matrix(at.whole.cells, labels, labels).to_data() if index else first["matrix"]
        metrics = first["metrics"] | (_measure(binary.ALL, at) if index else {})
        point: OperatingPoint = {"threshold": threshold.value, "matrix": matrix, "metrics": metrics}
        if isinstance(setting, ThresholdRule):
            chosen_on = study.sample(model, label=label).whole.at_threshold(index)
            rule = thresholds.describe(setting, dataset.costs, float(chosen_on.outcomes.precision.share))
            point["rule"] = study.terms(rule)
        if isinstance(setting, ThresholdRule) or threshold.rounded is not None:
            point["rounded"] = threshold.shown
        if dataset.costs:
            point["cost"] = float(dataset.costs.fp * at.whole.outcomes.fp + dataset.costs.fn * at.whole.outcomes.fn)
        points.append(point)
    return points


def _each_class(labels: list[str], sample: Sample[ClassEvidence]) -> dict[str, dict[str, Value]]:
    indices = np.arange(len(labels))
    flagged, cleared = (sample.map(partial(each, indices=indices)) for each in _CLASS_OUTCOMES)
    columns = {metric.name: metric.measure_each(flagged) for metric in _OF_FLAGGED}
    columns |= {metric.name: metric.measure_each(cleared) for metric in _OF_CLEARED}
    if sample.whole.rankings:
        columns[ROC_AUC.name] = [ROC_AUC.measure(one_label(sample, index)) for index in indices.tolist()]
    return {label: {name: values[i] for name, values in columns.items()} for i, label in enumerate(labels)}
