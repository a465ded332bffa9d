"""One record for each task: what its models give, and what is measured, looked for and shown.

What a task needs beyond this record is chosen in one `match` on its name in each layer.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, assert_never, get_args

from reportgen.results import TaskName
from reportgen.stats.catalog import binary, calibration, classes, drift, multilabel, quantiles, regression, scores
from reportgen.stats.metric import Metric

SectionName = Literal[
    "binary_matrix",
    "class_matrix",
    "each_class",
    "each_label",
    "joint_matrix",
    "errors",
    "metrics",
    "thresholds",
    "base_rates",
    "scores",
    "calibration",
    "slices",
    "comparison",
    "reference",
    "abstention",
    "hierarchy",
    "top_label",
    "grades",
    "quantiles",
    "runs",
    "weak_spots",
    "confident_errors",
    "families",
]
# What a config calls each section, whatever the task.
SECTION_KEYS: dict[SectionName, str] = {name: name for name in get_args(SectionName)} | {
    "binary_matrix": "matrix",
    "class_matrix": "matrix",
    "joint_matrix": "matrix",
    "each_class": "classes",
    "each_label": "matrix",
    "top_label": "calibration",
}
# What adds metrics to those that every model of a task has. A range lies between two quantiles.
Addition = Literal["ordered", "scores", "confidence", "abstain", "quantiles", "range", "reference"]

_KEYS_OF_LABELS = ("labels", "rename", "names")
_OF_CLASSES = (
    "accuracy_paradox",
    "no_better_than_chance",
    "too_good",
    "class_never_predicted",
    "weak_class",
    "small_sample",
)
_OF_SCORES = ("inverted_scores", "miscalibrated", "threshold_tuned")
_OF_NUMBERS = ("no_better_than_chance", "too_good", "biased", "miscalibrated", "outlier_dominates", "small_sample")
_MOST_HEADLINES = 4
_OF_BINS = ("one_bin", "outside_bins", "values_on_edges")


@dataclass(frozen=True, kw_only=True)
class Task:
    """Metrics are in the order of their table. Fields that choose among them hold their names."""

    name: TaskName
    title: str
    outputs: tuple[str, ...]  # the keys of a config under which a model may give its output
    keys: tuple[str, ...]  # the keys of a dataset that apply to this task but not to all
    has_two_classes: bool = False  # one of `labels` is the positive class, and the other is the negative
    has_label_columns: bool = False  # the truth and each output have a value for each label, as a column or in a list
    has_right_answers: bool = True  # a prediction is right or wrong, and not only near or far

    metrics: Sequence[Metric]
    further_metrics: Mapping[Addition, Sequence[Metric]] = field(default_factory=dict)
    label_metrics: Sequence[Metric] = ()  # of one class or label against the rest
    label_score_metrics: Sequence[Metric] = ()

    main_metric: str  # how right a set of rows is, in one number that is a mean over them
    headlines: tuple[str, ...]  # at the top of a report, which takes the first few that all models have
    slice_metrics: tuple[str, ...]  # in the table of a slice. The first two are drawn
    gap_metrics: tuple[str, ...]  # for which the surest gap between groups is given
    disparity_metrics: tuple[str, ...]  # in which a group that is unlike the rest raises a finding
    example_check: str  # the metric of the check that `init` proposes

    findings: tuple[str, ...]  # the codes that are looked for, beside those that any task can have
    sections: tuple[SectionName, ...]  # of a report, between its summary and its checks

    @property
    def has_thresholds(self) -> bool:
        return self.has_two_classes or self.has_label_columns

    def metric(self, name: str) -> Metric:
        return next(metric for metric in self.metrics_for() if metric.name == name)

    def metrics_for(self, given: Collection[Addition] = get_args(Addition), *, one_label: bool = False) -> list[Metric]:
        """The metrics that these additions allow, for the task or for one of its labels against the rest."""
        if one_label:
            return [*self.label_metrics, *(self.label_score_metrics if "scores" in given else ())]
        return [*self.metrics, *(each for key, more in self.further_metrics.items() if key in given for each in more)]

    def headlines_among(self, chosen: Sequence[str], each_model: Collection[Collection[str]]) -> list[str]:
        """The metrics that sum a dataset up: the `chosen` ones, or else the first few that all its models have."""
        shared = [name for name in chosen or self.headlines if all(name in own for own in each_model)]
        if "answer_rate" in shared and "f1_macro" in shared and not chosen:
            shared.remove("f1_macro")  # one row with no answer adds a class with an F1 of 0
        return shared if chosen else shared[:_MOST_HEADLINES]


def _task(name: TaskName) -> Task:
    match name:
        case "binary":
            return Task(
                name=name,
                title="Binary classification",
                outputs=("prediction", "score", "probabilities", "logits", "label_confidence"),
                keys=(*_KEYS_OF_LABELS, "positive", "counts", "rows_are", "costs", "prevalence", "abstain", "grades"),
                has_two_classes=True,
                metrics=binary.ALL,
                further_metrics={
                    "abstain": [classes.ANSWER_RATE],
                    "scores": [*scores.RANKING, *scores.SEPARATION, *scores.PROBABILITY, *calibration.ALL],
                    "reference": [drift.PSI],
                },
                main_metric="accuracy",
                headlines=("answer_rate", "recall", "precision", "specificity", "roc_auc", "accuracy"),
                slice_metrics=("recall", "fpr", "precision", "selection_rate", "roc_auc"),
                gap_metrics=("recall", "fpr", "selection_rate"),
                disparity_metrics=("recall", "fpr"),
                example_check="recall",
                findings=(*_OF_CLASSES, *_OF_SCORES, "base_rate_shift"),
                sections=(
                    "binary_matrix",
                    "comparison",
                    "abstention",
                    "metrics",
                    "reference",
                    "thresholds",
                    "base_rates",
                    "scores",
                    "calibration",
                    "grades",
                    "confident_errors",
                    "weak_spots",
                    "slices",
                    "runs",
                ),
            )
        case "multiclass":
            return Task(
                name=name,
                title="Classification",
                outputs=("prediction", "probabilities", "logits", "label_confidence"),
                keys=(*_KEYS_OF_LABELS, "ordered", "counts", "rows_are", "abstain", "hierarchy"),
                metrics=classes.ALL,
                further_metrics={
                    "abstain": [classes.ANSWER_RATE],
                    "ordered": classes.ORDERED,
                    "scores": scores.MULTICLASS,
                    "confidence": [scores.TOP_LABEL_ERROR],
                    "reference": [drift.PSI],
                },
                label_metrics=binary.ALL,
                label_score_metrics=[scores.ROC_AUC],
                main_metric="accuracy",
                headlines=(
                    "answer_rate",
                    "accuracy",
                    "balanced_accuracy",
                    "f1_macro",
                    "kappa_quadratic",
                    "log_loss",
                    "kappa",
                ),
                slice_metrics=("accuracy", "f1_macro", "balanced_accuracy", "kappa"),
                gap_metrics=("accuracy",),
                disparity_metrics=("accuracy",),
                example_check="balanced_accuracy",
                findings=(*_OF_CLASSES, "miscalibrated"),
                sections=(
                    "class_matrix",
                    "comparison",
                    "abstention",
                    "hierarchy",
                    "families",
                    "each_class",
                    "metrics",
                    "reference",
                    "top_label",
                    "confident_errors",
                    "weak_spots",
                    "slices",
                    "runs",
                ),
            )
        case "multilabel":
            return Task(
                name=name,
                title="Multilabel",
                outputs=("prediction", "score", "probabilities", "logits"),
                keys=(*_KEYS_OF_LABELS, "positive", "costs"),
                has_label_columns=True,
                metrics=multilabel.ALL,
                label_metrics=binary.ALL,
                label_score_metrics=scores.RANKING + scores.PROBABILITY,
                main_metric="exact_match",
                headlines=("f1_macro", "f1_micro", "exact_match", "hamming_loss"),
                slice_metrics=("exact_match", "f1_micro", "f1_macro", "hamming_loss"),
                gap_metrics=("exact_match",),
                disparity_metrics=("exact_match",),
                example_check="f1_macro",
                findings=(*_OF_CLASSES, *_OF_SCORES),
                sections=(
                    "each_label",
                    "comparison",
                    "metrics",
                    "reference",
                    "confident_errors",
                    "weak_spots",
                    "slices",
                    "runs",
                ),
            )
        case "regression":
            return Task(
                name=name,
                title="Regression",
                outputs=("prediction", "quantiles"),
                keys=("bins",),
                has_right_answers=False,
                metrics=regression.ALL,
                further_metrics={
                    "quantiles": [quantiles.PINBALL_LOSS],
                    "range": quantiles.RANGE,
                    "reference": [drift.PSI],
                },
                main_metric="mae",
                headlines=("pinball_loss", "interval_coverage", "mae", "rmse", "bias", "r2"),
                slice_metrics=("mae", "bias", "rmse", "r2"),
                gap_metrics=("mae", "bias"),
                disparity_metrics=("mae",),
                example_check="r2",
                findings=(*_OF_NUMBERS, *_OF_BINS),
                sections=(
                    "joint_matrix",
                    "comparison",
                    "errors",
                    "quantiles",
                    "metrics",
                    "reference",
                    "weak_spots",
                    "slices",
                    "runs",
                ),
            )
    assert_never(name)


TASKS: dict[TaskName, Task] = {name: _task(name) for name in get_args(TaskName)}


def _metrics_by_name() -> dict[str, Metric]:
    # Where tasks share a name they share its words, and only the way that it is tallied differs.
    records: dict[str, Metric] = {}
    for task in TASKS.values():
        for metric in task.metrics_for():
            records.setdefault(metric.name, metric)
    return records


METRICS = _metrics_by_name()
