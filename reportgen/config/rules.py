"""The rules that tie one key of a dataset to another."""

from collections import Counter
from collections.abc import Collection

from reportgen.config.check_rules import check_problems, headline_problems
from reportgen.config.groups import as_crossing, slice_name
from reportgen.config.model import LABEL_PATTERN, OUTPUT_KEYS, SCORE_KEYS, Model, ThresholdRule
from reportgen.config.origin_rules import origin_problems
from reportgen.config.problem import Problem, Problems
from reportgen.config.question_rules import question_problems
from reportgen.config.settings import Dataset
from reportgen.errors import listed, suggestion
from reportgen.lessons import LESSONS
from reportgen.tasks import SECTION_KEYS, TASKS

_KEYS_WITH_COUNTS = {"name", "title", "description", "task", "labels", "names", "positive", "ordered"} | {
    "counts",
    "rows_are",
    "prevalence",
    "checks",
    "reference",
    "hierarchy",
    "headline",
    "sections",
    "accept",
    "terms",
    "examples",
}
_KEYS_OF_A_MATRIX_FILE = {"path", "sheet", "encoding", "separator", "rename"}


def problems(datasets: dict[int, Dataset], has_frame: bool) -> Problems:
    """Each broken rule, with the place of the key to mend."""
    names: set[str] = set()
    for index, dataset in datasets.items():
        # Names become file names, and some file systems ignore case.
        if dataset.name.casefold() in names:
            yield Problem(
                ("datasets", index, "name"), f"the name {dataset.name!r} is used twice. Give each dataset its own."
            )
        names.add(dataset.name.casefold())
        found = [
            *_keys(dataset),
            *origin_problems(dataset),
            *question_problems(dataset, {each.name: each for each in datasets.values()}),
            *headline_problems(dataset),
            *(_counts(dataset) if dataset.is_matrix else _data(dataset, has_frame)),
        ]
        for number, check in enumerate(dataset.checks):
            found += [problem.below("checks", number) for problem in check_problems(dataset, check)]
        yield from (problem.below("datasets", index) for problem in found)


def _keys(dataset: Dataset) -> Problems:
    for key in dict.fromkeys(key for task in TASKS.values() for key in task.keys):
        if getattr(dataset, key) and key not in dataset.task_record.keys:
            tasks = " and ".join(name for name, task in TASKS.items() if key in task.keys)
            yield Problem((key,), f"`{key}` does not apply to a {dataset.task} task, only to {tasks}.")
    offered: dict[str, Collection[str]] = {
        "sections": dict.fromkeys(map(SECTION_KEYS.__getitem__, dataset.task_record.sections)),
        "accept": LESSONS,
    }
    for key, known in offered.items():
        for name in (name for name in getattr(dataset, key) if name not in known):
            yield Problem((key,), f"`{key}` cannot have {name!r}. {suggestion(name, known)}")
    if repeated := [label for label, times in Counter(dataset.labels).items() if times > 1]:
        yield Problem(("labels",), f"`labels` repeats {listed(repeated)}.")
    if both := set(dataset.labels) & set(dataset.missing):
        yield Problem(("missing",), f"{listed(sorted(both))} is in both `labels` and `missing`. Keep it in one.")
    if stale := [label for label in dataset.labels if label in dataset.rename.keys() - dataset.rename.values()]:
        yield Problem(("labels",), f"`rename` replaces {listed(stale)}. List the labels as they are after it.")
    if dataset.ordered and not dataset.labels:
        yield Problem(("ordered",), "`ordered: true` needs `labels`, which gives the order.", "labels")
    if dataset.task_record.has_two_classes and dataset.labels:
        if len(dataset.labels) != 2:
            yield Problem(
                ("labels",), f"a binary task has two `labels`, not {len(dataset.labels)}. Try `task: multiclass`."
            )
        elif dataset.positive and dataset.positive not in dataset.labels:
            yield Problem(
                ("positive",), f"`positive` is not in `labels`. {suggestion(dataset.positive, dataset.labels)}"
            )


def _counts(dataset: Dataset) -> Problems:
    counts, size = dataset.counts, len(dataset.labels)
    for key in sorted(dataset.model_fields_set - _KEYS_WITH_COUNTS - (set() if counts else _KEYS_OF_A_MATRIX_FILE)):
        yield Problem((key,), f"`{key}` needs rows of data, and cannot go with `counts`.")
    if isinstance(counts, str):
        if not dataset.rows_are:
            yield Problem(("counts",), "tools differ in how they turn a matrix. Add `rows_are: truth` or `predicted`.")
    elif counts is None:
        if len(dataset.path) != 1:
            yield Problem(("rows_are",), "`rows_are` needs `counts`: a matrix, or the one file that holds it.")
    elif not size:
        yield Problem(
            ("counts",), "`counts` needs `labels`, to name its rows (truth) and columns (predictions).", "labels"
        )
    elif len(counts) != size or any(len(row) != size for row in counts):
        yield Problem(("counts",), f"with {size} labels, `counts` must have {size} rows of {size} numbers.")
    elif not any(map(any, counts)):
        yield Problem(("counts",), "`counts` holds only zeros, so there is nothing to evaluate.")


def _data(dataset: Dataset, has_frame: bool) -> Problems:
    if not dataset.path and not has_frame:
        yield Problem((), "a dataset needs `path`, or a matrix typed in as `counts`.", "path")
    if not dataset.truth:
        yield Problem((), "a dataset needs `truth`, the column of true values.", "truth")
    elif dataset.task_record.has_label_columns and LABEL_PATTERN in dataset.truth:
        if not dataset.labels:
            yield Problem((), "a multilabel task needs `labels`, where `truth` is a pattern.", "labels")
        if dataset.rename:
            yield Problem(("rename",), "in a multilabel task `rename` is for lists of tags. For columns, use `names`.")
    yield from _models(dataset)
    names = [slice_name([part.column for part in as_crossing(entry)]) for entry in dataset.slices]
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        yield Problem(("slices",), f"`slices` has {listed(repeated)} twice. Keep one of them.")


def _models(dataset: Dataset) -> Problems:
    models = dataset.all_models
    for key in OUTPUT_KEYS:
        if dataset.models and getattr(dataset, key):
            yield Problem((key,), f"with `models`, `{key}` goes under each model.")
    if dataset.thresholds and not any(map(dataset.takes_thresholds, models.values())):
        yield _needless_thresholds(dataset, next(iter(models.values())))
    if dataset.higher_is and not any(model.score for model in models.values()):
        yield Problem(("higher_is",), "`higher_is` needs a `score` to apply to.")
    for name, model in models.items():
        prefix = ("models", name) if dataset.models else ()
        yield from (problem.below(*prefix) for problem in _model(dataset, model))


def _needless_thresholds(dataset: Dataset, model: Model) -> Problem:
    if model.band:
        return Problem(("thresholds",), "the band under `abstain` makes the decisions. Remove it or `thresholds`.")
    if model.score_key and dataset.task_record.has_thresholds:
        message = "beside `prediction`, the matrix is that of the model's own decisions. Remove it or `thresholds`."
        return Problem(("thresholds",), message)
    return Problem(("thresholds",), "`thresholds` needs a `score` to apply to.")


def _model(dataset: Dataset, model: Model) -> Problems:
    allowed = dataset.task_record.outputs
    given = [key for key in OUTPUT_KEYS if getattr(model, key)]
    if not given or set(given) - set(allowed):
        wanted = " or ".join(f"`{key}`" for key in allowed if key not in ("label_confidence", "quantiles"))
        found = " and ".join(f"`{key}`" for key in given) or "none"
        yield Problem(tuple(given[-1:]), f"a {dataset.task} model needs one of {wanted}, and has {found}.")
        return
    if len(scores := [key for key in given if key in SCORE_KEYS]) > 1:
        yield Problem((scores[1],), f"a model has `{scores[0]}` or `{scores[1]}`, not both. Make them two models.")
    if model.label_confidence and not model.prediction:
        yield Problem(("label_confidence",), "`label_confidence` needs `prediction`, the label that it is for.")
    for key in scores:
        columns = getattr(model, key)
        is_given_twice = isinstance(columns, dict) and dataset.labels and not dataset.rename
        if is_given_twice and (differing := set(columns) ^ set(dataset.labels)):
            yield Problem((key,), f"`{key}` and `labels` differ in {listed(sorted(differing))}.")
    if model.higher_is and not model.score:
        yield Problem(("higher_is",), "`higher_is` needs a `score` to apply to.")
    if model.thresholds and not dataset.takes_thresholds(model):
        yield _needless_thresholds(dataset, model)
    yield from (problem.below("thresholds") for problem in _thresholds(dataset, model))


def _thresholds(dataset: Dataset, model: Model) -> Problems:
    if not isinstance(model.thresholds, dict):
        if not dataset.costs and any(getattr(rule, "best", None) == "cost" for rule in model.thresholds or ()):
            yield Problem((), "the threshold {best: cost} needs `costs`, such as {fp: 1, fn: 10}.", "costs")
    elif not dataset.task_record.has_label_columns:
        key = next(key for key in model.thresholds if key not in ThresholdRule.model_fields)
        yield Problem((), f"unknown threshold rule {key!r}. {suggestion(key, ThresholdRule.model_fields)}")
    elif differing := set(model.thresholds) ^ set(dataset.labels):
        names = listed(sorted(differing))
        yield Problem((), f"`thresholds` must give a number for each of `labels`. They differ in {names}.", "labels")
