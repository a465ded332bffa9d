"""The shape of results.json: every number on every page, as plain JSON data.

Stored results must open in every later release. Add keys as `NotRequired`; any other change
needs a new `FORMAT` and a migration.
"""

import json
from typing import Literal, NotRequired, TypedDict, get_args

FORMAT = 1

TaskName = Literal["binary", "multiclass", "multilabel", "regression"]
TASK_CHOICES = " or ".join(", ".join(get_args(TaskName)).rsplit(", ", 1))
TermsName = Literal["standard", "clinical"]
MISSING_GROUP = "(missing)"  # in a slice, the rows with no value
NOT_THE_LABEL = "(not this label)"  # in an example row of a multilabel task, opposite the label that is wrong
DEFAULT_MIN_ROWS = 5  # no page names or shows a smaller group


class Value(TypedDict):
    """An estimate and its interval. `reason` says why the value, or else the interval, is null."""

    value: float | None
    low: NotRequired[float | None]
    high: NotRequired[float | None]
    method: NotRequired[str]
    reason: NotRequired[str]
    error_bound: NotRequired[float]


class MatrixData(TypedDict):
    """Occupied cells as [truth, predicted, count]. Both axes have `labels`; a positive class is first."""

    labels: list[str]
    cells: list[tuple[str, str, float]]
    truth_totals: list[float]
    predicted_totals: list[float]


class Example(TypedDict):
    """One row of the data. `row` is its line in a text file, and otherwise its row number."""

    file: str
    row: int
    truth: str | float
    predicted: str | float
    score: NotRequired[float]
    shown: dict[str, str]


class CellDetail(TypedDict):
    """The three probabilities of one occupied cell, and rows from it."""

    truth: str
    predicted: str
    joint: Value
    given_truth: Value
    given_predicted: Value
    examples: list[Example]


class ClassErrors(TypedDict):
    """Rows of one true class or bin, from its most frequent errors."""

    truth: str
    examples: list[Example]


class OperatingPoint(TypedDict):
    """A binary matrix and its metrics at one threshold.

    `rule` says how the data chose it. `rounded` is then a number with fewer digits that flags the same rows.
    """

    threshold: float
    rounded: NotRequired[float]
    rule: NotRequired[str]
    cost: NotRequired[float]
    matrix: MatrixData
    metrics: dict[str, Value]


class Restatement(TypedDict):
    """What the model would do at another base rate, with `counts` as TP, FN, FP, TN out of `population`."""

    prevalence: float
    population: int
    counts: list[int]
    precision: Value
    npv: Value


class Stop(TypedDict):
    """One position of the threshold slider, with `counts` as TP, FN, FP, TN."""

    threshold: float
    counts: list[float]
    metrics: dict[str, Value]


class Curve(TypedDict):
    """The same points along the ROC and precision-recall curves, from the highest threshold down."""

    threshold: list[float]
    recall: list[float]
    fpr: list[float]
    precision: list[float]


class Bars(TypedDict):
    """A histogram: each series has one count fewer than there are edges."""

    edges: list[float]
    series: dict[str, list[float]]


class CalibrationBin(TypedDict):
    low: float
    high: float
    count: float
    mean_score: float
    observed: Value


class Gain(TypedDict):
    """The rows with the highest scores. `share` exceeds `target` where scores tie."""

    target: float
    share: float
    threshold: float
    recall: Value
    precision: Value
    lift: float


class DecisionCurve(TypedDict):
    threshold: list[float]
    model: list[float]
    treat_all: list[float]


class Spread(TypedDict):
    """How a model's outputs spread: over bins that end at `edges`, with one more above, or over `labels`."""

    shares: list[float]
    edges: NotRequired[list[float]]
    labels: NotRequired[list[str]]


class Line(TypedDict):
    """Points along a curve."""

    x: list[float]
    y: list[float]


class Scores(TypedDict):
    """What the scores show beyond any one threshold. Counts are approximate unless `exact`."""

    exact: bool
    distribution: Bars
    stops: list[Stop]
    curve: NotRequired[Curve]
    gains: NotRequired[list[Gain]]
    calibration: NotRequired[list[CalibrationBin]]
    decision: NotRequired[DecisionCurve]
    fitted: NotRequired[Line]  # the chance of being positive at each score, by the calibration slope's regression
    certain: NotRequired[float]  # the rows with a score of exactly 0 or 1, which that regression leaves out
    ks_threshold: NotRequired[float]
    deciles: NotRequired[Spread]


class TopLabel(TypedDict):
    """The probability of the predicted class, as a score for being right."""

    calibration: list[CalibrationBin]
    fitted: NotRequired[Line]


class Grade(TypedDict):
    """`expected` is the mean score and `observed` the positive share. The first needs probabilities."""

    label: str
    rows: float
    expected: float | None
    observed: Value
    p_value: float | None


class GradePool(TypedDict):
    """The grades under `min_rows` together with the neighbour that covers them."""

    cover: str
    grade: Grade


class QuantileLevel(TypedDict):
    """`coverage` is the share of true values at or below the predicted quantile, and `below` is without ties."""

    level: float
    pinball_loss: Value
    coverage: Value
    below: Value


class Quantiles(TypedDict):
    """`point_level` is that of the quantile which stands in for a prediction. `crossed` rows have some out of order."""

    levels: list[QuantileLevel]
    point_level: float | None
    crossed: int


class Density(TypedDict):
    """Counts on a square grid, as [truth step, predicted step, count]."""

    low: float
    high: float
    steps: int
    cells: list[tuple[int, int, float]]


class Residuals(TypedDict):
    """A regression's values and errors. Prediction against truth is `points` for few rows, else `density`.

    `chosen` says that the edges of the bins were chosen from the data, and not given in the config.
    """

    edges: list[float]
    chosen: NotRequired[bool]
    values: Bars
    errors: Bars
    points: NotRequired[list[tuple[float, float]]]
    density: NotRequired[Density]
    slope: Value
    over: list[Example]
    under: list[Example]


class Family(TypedDict):
    """Classes that are taken for each other: the `errors` within them, and their `share` of all wrong answers."""

    labels: list[str]
    errors: float
    share: float


class View(TypedDict):
    """One model on one set of rows, at its first threshold. Keys after `labels` are for all rows only."""

    rows: int
    metrics: dict[str, Value]
    matrix: NotRequired[MatrixData]
    thresholds: NotRequired[list[OperatingPoint]]
    labels: NotRequired[dict[str, View]]
    classes: NotRequired[dict[str, dict[str, Value]]]
    focus: NotRequired[list[str]]
    cells: NotRequired[list[CellDetail]]
    ranked: NotRequired[list[CellDetail]]
    class_errors: NotRequired[list[ClassErrors]]  # where `focus` is not all of them
    scores: NotRequired[Scores]
    restated: NotRequired[list[Restatement]]
    base_rates: NotRequired[list[Restatement]]
    residuals: NotRequired[Residuals]
    clipped: NotRequired[int]
    higher_is: NotRequired[Literal["negative"]]  # a row is then positive at or below a threshold
    band: NotRequired[tuple[float, float]]  # the scores that give no answer
    answered: NotRequired[View]
    selective: NotRequired[Line]  # the share of answers that are wrong, against the share of rows that get one
    top_label: NotRequired[TopLabel]
    levels: NotRequired[list[View]]  # of a hierarchy, the coarsest first
    positions: NotRequired[list[int]]  # at a level: the place among its labels of each class
    near_misses: NotRequired[Value]  # at a level: the share of wrong answers that stay within their group
    families: NotRequired[list[Family]]
    grades: NotRequired[list[Grade]]
    grade_pool: NotRequired[GradePool]
    quantiles: NotRequired[Quantiles]
    means: NotRequired[dict[str, Value]]  # in a period of a regression: of the `truth` and of what was `predicted`


class Gap(TypedDict):
    """The gap between two groups of a slice that has the surest evidence: the higher minus the lower."""

    metric: str
    highest: str
    lowest: str
    difference: Value


class OverRuns(TypedDict):
    """One metric in each run, with null where it is undefined. `better` and `worse` count runs against the baseline."""

    values: dict[str, float | None]
    mean: float | None
    sd: float | None
    min: float | None
    max: float | None
    better: NotRequired[int]
    worse: NotRequired[int]


ByGroup = dict[str, dict[str, dict[str, Value]]]  # by slice, group and metric


SpotCondition = str | list[str] | dict[str, float | str | list[str]]  # as the config's `where` takes it


class Excess(TypedDict):
    """A metric in a spot and in all other rows. Against the baseline, both are differences from it."""

    metric: str
    there: Value
    elsewhere: Value
    share_of_errors: NotRequired[float]


class WeakSpot(Excess):
    """Rows in which errors gather. The interval `there` is at a `level` that allows for the search.

    `share` is that of all rows, and `also` has any other kind of error that gathers in the same rows.
    """

    where: dict[str, SpotCondition]
    description: str
    message: str
    rows: int
    share: float
    level: float
    also: list[Excess]
    matrix: NotRequired[MatrixData]
    examples: list[Example]


class Changed(TypedDict):
    """Rows that only one of two models gets right: by their true class or wrong label, and as the other's errors."""

    classes: dict[str, float]
    examples: list[Example]


class Diagnosis(TypedDict, total=False):
    """Where a model errs. The keys from `worse_spots` on set it beside the baseline."""

    confident_errors: list[Example]
    weak_spots: list[WeakSpot]
    worse_spots: list[WeakSpot]
    against_baseline: ByGroup
    fixed: float
    broken: float
    fixed_rows: Changed
    broken_rows: Changed


class Pool(TypedDict):
    """The withheld groups of a slice together, with the slice's gaps when they count as one."""

    name: str
    view: View
    gaps: list[Gap]
    against_baseline: NotRequired[dict[str, Value]]
    ratios: NotRequired[dict[str, Value]]
    differences: NotRequired[dict[str, Value]]


class ModelResults(Diagnosis):
    """`change` is from the dataset's reference. `ratios` and `differences` are to a slice's reference group."""

    columns: list[str]
    overall: View
    slices: dict[str, dict[str, View]]
    gaps: dict[str, list[Gap]]
    change: NotRequired[dict[str, Value]]
    spreads: NotRequired[tuple[Spread, Spread]]  # what PSI compares: the reference's, and this model's in the same bins
    ratios: NotRequired[ByGroup]
    differences: NotRequired[ByGroup]
    runs: NotRequired[dict[str, OverRuns]]
    pools: NotRequired[dict[str, Pool]]  # by slice


class StoredThreshold(TypedDict):
    threshold: float
    rounded: NotRequired[float]


class ReferenceModel(TypedDict):
    """`thresholds` are by label, which is empty in a binary task."""

    metrics: dict[str, Value]
    thresholds: dict[str, list[StoredThreshold]]
    spread: NotRequired[Spread]
    distribution: NotRequired[Bars]


class ReferenceBins(TypedDict):
    edges: list[float]
    closed: Literal["right", "left"]
    names: list[str]


class Reference(TypedDict):
    """All that is needed of the results that a dataset is compared with, so that they may be gone later.

    `source` is their file, unless they are of the same config. `frozen` names the keys that were taken from them.
    """

    title: str
    source: NotRequired[str]
    confidence: float
    rows: float
    independent_rows: float
    positive: NotRequired[str]
    bins: NotRequired[ReferenceBins]
    frozen: list[str]
    models: dict[str, ReferenceModel]


class Comparison(TypedDict):
    """`model` minus `baseline` on the same rows. `reason` says why a part is null."""

    baseline: str
    model: str
    metric: str
    label: NotRequired[str]
    difference: float | None
    low: float | None
    high: float | None
    p_value: float | None
    ratio: NotRequired[Value]  # of a loss: the model's over the baseline's
    method: NotRequired[str]
    reason: NotRequired[str]


class Finding(TypedDict):
    """Where `message` tells of a group that pages withhold, they show `public_message` in its place."""

    code: str
    severity: Literal["warning", "note"]
    message: str
    public_message: NotRequired[str]
    model: NotRequired[str]
    accepted: NotRequired[str]  # the reason that the config gives


class Limits(TypedDict, total=False):
    """What a check asked for, by the keys of the config. `slice` is the slice's name."""

    min: float
    max: float
    slice: str
    label: str
    confident: bool
    versus: str
    max_drop: float
    min_ratio: float
    max_ratio: float


class CheckResult(TypedDict):
    """One check on one model. `rule` is what was asked, and `message` what was found.

    `limits` and `threshold` are the facts in `rule`. `public_message` is as in a finding.
    """

    metric: str
    model: str
    passed: bool
    rule: str
    message: str
    public_message: NotRequired[str]
    limits: NotRequired[Limits]
    threshold: NotRequired[float]


class Exclusion(TypedDict):
    """The rows that were left out for one `reason`, which may concern one `model` or one joined `file`."""

    reason: str
    model: NotRequired[str]
    file: NotRequired[str]
    rows: int


class Condition(TypedDict, total=False):
    """What `where` asks of one column. `min` and `max` include their ends, and `above` and `below` do not."""

    any_of: list[str]
    none_of: list[str]
    min: str
    max: str
    above: str
    below: str


class Filter(TypedDict):
    """The `where` of a dataset, or that of the own rows of a `model`, by column."""

    where: dict[str, Condition]
    model: NotRequired[str]


class RowCounts(TypedDict):
    """`excluded` counts rows by a reason in words, and `exclusions` holds the same as data.

    `filtered` rows did not match `where`, and are not among those `read`.
    """

    read: int
    filtered: NotRequired[int]
    filters: NotRequired[list[Filter]]
    used: int
    excluded: dict[str, int]
    exclusions: NotRequired[list[Exclusion]]


class Remarks(TypedDict, total=False):
    """What a reader should know of how the data was read."""

    hidden_rows: int  # hidden or filtered out in a workbook, and read like any other
    durations: list[str]  # the columns that held lengths of time, which were read as seconds
    renamed: dict[str, str]  # from labels as they were read, to the labels that the results have
    merged: list[str]  # the labels that `rename` made of several


class Input(TypedDict):
    """One file. Its `path` is never absolute and holds no credential."""

    path: str
    sha256: str
    bytes: int
    rows: int


class Design(TypedDict):
    """How the rows were drawn, which decides the intervals."""

    weight: NotRequired[str]
    weight_kind: NotRequired[Literal["frequency", "sampling"]]
    total_weight: NotRequired[float]
    cluster: NotRequired[str]
    clusters: NotRequired[int]
    runs: NotRequired[str]
    runs_may_share_rows: NotRequired[bool]  # with no id or cluster to tell


class DatasetResults(TypedDict):
    """`truth` is the column, and null for a matrix that was typed in. `periods` names the slices by date."""

    task: TaskName
    title: str
    description: str | None
    truth: str | None
    confidence: float
    inputs: list[Input]
    rows: RowCounts
    remarks: NotRequired[Remarks]
    names: NotRequired[dict[str, str]]  # what pages call labels. No two are alike
    min_rows: NotRequired[int]
    covers: NotRequired[dict[str, list[str]]]  # by slice: larger groups that pages pool with those under `min_rows`
    headline: NotRequired[list[str]]
    explored: NotRequired[list[str]]  # the columns that were searched for weak spots
    sections: NotRequired[list[str]]
    terms: NotRequired[TermsName]
    no_answer: NotRequired[str]  # the last label of each matrix, which is never true
    reference: NotRequired[Reference]
    reference_groups: NotRequired[dict[str, str]]  # by slice
    design: Design
    periods: list[str]
    models: dict[str, ModelResults]
    comparisons: list[Comparison]
    findings: list[Finding]
    checks: list[CheckResult]


class Results(TypedDict):
    """`review` holds the keys of the config's `review` that were given, and is null without that block."""

    format: int
    title: str
    versions: dict[str, str]
    review: dict[str, str | list[str]] | None
    datasets: dict[str, DatasetResults]


def encode(results: Results | DatasetResults) -> bytes:
    """Strict JSON, which has no NaN or infinity."""
    return (json.dumps(results, ensure_ascii=False, allow_nan=False, separators=(",", ":")) + "\n").encode()
