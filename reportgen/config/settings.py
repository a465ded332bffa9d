"""What a config may say. The descriptions become the JSON Schema and the manual's reference."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    PrivateAttr,
    model_validator,
)

from reportgen.config.check import Check
from reportgen.config.fields import (
    LIST,
    MAPPING,
    SCALAR,
    CleanText,
    Settings,
    Share,
    Word,
    Words,
    as_list,
    as_text,
    either,
)
from reportgen.config.groups import (
    Crossing,
    Explored,
    ExploredEntry,
    FreezableBins,
    Grades,
    Slice,
    as_crossing,
    slice_name,
)
from reportgen.config.label_files import Hierarchy, LabelNames
from reportgen.config.model import DEFAULT_MODEL, FROM_REFERENCE, OUTPUT_KEYS, Model
from reportgen.config.origin import Origin
from reportgen.errors import ConfigError
from reportgen.results import DEFAULT_MIN_ROWS, TaskName, TermsName
from reportgen.stats import catalog
from reportgen.stats.metric import Metric
from reportgen.tasks import TASKS, Addition, Task

MAX_CLASSES = 25_000
MAX_GROUPS = 1_000
MAX_EXPLORED, MAX_EXPLORED_GROUPS = 40, 20_000  # columns, and groups in one
RUNS, GRADES = "\0runs", "\0grades"  # in place of the name of a slice


Counts = Annotated[
    Annotated[tuple[tuple[Annotated[int, Field(ge=0, le=10**15)], ...], ...], LIST] | Annotated[Word, SCALAR],
    either("a list of rows or a file"),
]


class Costs(Settings):
    """What each kind of error costs, in any one unit."""

    fp: float = Field(ge=0, description="The cost of a false positive.")
    fn: float = Field(ge=0, description="The cost of a false negative.")


class Weight(Settings):
    """A column that says how much each row counts."""

    column: Word = Field(description="The column of weights.")
    kind: Literal["frequency", "sampling"] = Field(
        description="`frequency`: the row stands for that many identical rows. "
        "`sampling`: the row was drawn with unequal chance. The kind decides the intervals."
    )


class StoredReference(Settings):
    """A dataset of stored results, where its name is not this dataset's."""

    path: Annotated[str, BeforeValidator(as_text)] = Field(description="An archived review, or a results.json.")
    dataset: Word | None = Field(None, description="The dataset in it.")


_ReferenceSetting = Annotated[
    Annotated[Word, SCALAR] | Annotated[StoredReference, MAPPING], either("a dataset's name, a path or a mapping")
]


class Dataset(Model):
    """One table of truth and predictions, which becomes one report."""

    name: Annotated[CleanText, Field(pattern=r"^[\w][\w-]*$", max_length=100)] = Field(
        description="Letters, digits, `-` and `_`. It names the report's files."
    )
    title: CleanText | None = Field(None, description="The report's heading. Default: the name.")
    description: str | None = Field(None, description="Markdown for the top of the report.")
    task: TaskName = Field(description="What is predicted.")
    truth: Word | None = Field(
        None, description="The column of true values. Multilabel: a pattern such as `y_{label}`, or a column of lists."
    )
    models: dict[Word, Model] = Field({}, description="Several models on the same rows. The first is the baseline.")
    counts: Counts | None = Field(
        None, description="A matrix in place of rows: typed in, or a file that has its labels on both sides."
    )
    rows_are: Literal["truth", "predicted"] | None = Field(
        None, description="What the rows of `counts` are. A file needs it. Typed in, they are the truth by default."
    )
    positive: Word | None = Field(
        None, description="The positive class. Needed unless the labels are 0/1, -1/1, true/false or yes/no."
    )
    labels: tuple[Word, ...] = Field(
        (), max_length=MAX_CLASSES, description="The classes and their order. Default: those found, sorted naturally."
    )
    rename: dict[Word, Word] = Field(
        {}, description="From labels as they are read to the labels that are meant. It may merge classes."
    )
    names: LabelNames = Field(
        {},
        description="What pages call each label: a mapping, a list for 0, 1, 2..., or a JSON, YAML or text file of "
        "either. It never merges classes.",
    )
    ordered: bool = Field(False, description="The classes in `labels` are ranked, which adds weighted kappa.")
    costs: Costs | None = Field(None, description="The cost of each error, for the threshold `{best: cost}`.")
    hierarchy: Hierarchy = Field(
        {}, description="Groups of classes, such as `{banking: [transfer, balance]}`, to any depth, or a file of them."
    )
    bins: FreezableBins | None = Field(
        None,
        description="Regression: a list of edges, `{start, stop, count}`, `{quantiles: 10}` or a count. "
        "`reference` takes the reference's. Default: about ten bins that suit the true values.",
    )
    closed: Literal["right", "left"] = Field("right", description="The side on which a bin holds its edge.")
    show: Words = Field((), description="Further columns to publish in example rows.")
    examples: int = Field(5, ge=0, le=100, description="Example rows to publish for each cell. 0 leaves them out.")
    slices: Annotated[tuple[Crossing, ...], BeforeValidator(as_list, json_schema_input_type=Word | list[Crossing])] = (
        Field((), description="Groups to report apart: a column, a list of columns to cross, bins or a period.")
    )
    explore: Annotated[
        tuple[ExploredEntry, ...], BeforeValidator(as_list, json_schema_input_type=Word | list[ExploredEntry])
    ] = Field((), max_length=MAX_EXPLORED, description="Columns in which to look for weak spots, alone and combined.")
    reference: _ReferenceSetting | None = Field(
        None, description="What to compare with: another dataset of the config, an archived review or a results.json."
    )
    runs: Word | None = Field(None, description="The column of folds or seeds, over which each metric is summed up.")
    grades: Grades | None = Field(None, description="Risk grades, each with its expected and its observed rate.")
    headline: Words = Field((), max_length=6, description="The metrics at the top, in slices and in the history.")
    sections: Words = Field((), description="The sections to keep. The summary, checks and findings always stay.")
    terms: TermsName = Field("standard", description="As the top-level `terms`, for this dataset.")
    accept: dict[Word, Word] = Field({}, description="Findings that are known, by their code, each with the reason.")
    min_rows: int | None = Field(None, ge=0, description="As the top-level `min_rows`, for this dataset.")
    weight: Weight | None = Field(None, description="A column of weights, and their kind.")
    cluster: Word | None = Field(None, description="A column, such as the patient, whose rows are not independent.")
    prevalence: Annotated[tuple[Share, ...], BeforeValidator(as_list, json_schema_input_type=Share | list[Share])] = (
        Field((), description="Base rates at which to restate precision, NPV and the matrix.")
    )
    checks: tuple[Check, ...] = Field((), description="Limits that the models must meet.")
    max_excluded: float = Field(
        0.05, ge=0, le=1, description="All checks fail when a larger share of rows is excluded."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, where a number could be read two ways."
    )
    percent: Literal["fraction", "points"] | None = Field(
        None, description="Regression: whether `85%` is 0.85 (`fraction`) or 85 (`points`)."
    )
    date_format: Word | None = Field(None, description="The spelling of dates, such as `%d/%m/%Y`.")
    missing: Words = Field((), description="Text that means no value, such as `NA`.")

    @model_validator(mode="before")
    @classmethod
    def _file_of_counts(cls, given: object) -> object:
        """It becomes the `path`, to be found, hashed and archived like any other file."""
        is_file = isinstance(given, dict) and isinstance(given.get("counts"), str | Path)
        if isinstance(given, dict) and is_file and "rows_are" in given and "path" not in given:
            return {"path" if key == "counts" else key: value for key, value in given.items()}
        return given

    @model_validator(mode="before")
    @classmethod
    def _column_of_grades(cls, given: object) -> object:
        is_bare = isinstance(given, dict) and isinstance(given.get("grades"), str)
        return given | {"grades": {"column": given["grades"]}} if isinstance(given, dict) and is_bare else given

    @property
    def is_matrix(self) -> bool:
        """Whether it is a matrix of counts, typed in or in a file, and has no rows."""
        return self.counts is not None or self.rows_are is not None

    @property
    def task_record(self) -> Task:
        return TASKS[self.task]

    @property
    def origins(self) -> dict[str | None, Origin]:
        """What says where rows are: the dataset itself under None, and each model under its name."""
        own: dict[str | None, Origin] = {None: self}
        return own | self.models

    @property
    def all_models(self) -> dict[str, Model]:
        """Each model by name, the baseline first, with what it takes from the dataset."""
        own = self.models or {DEFAULT_MODEL: Model.model_construct(**{k: getattr(self, k) for k in OUTPUT_KEYS})}
        return {name: self._inheriting(model) for name, model in own.items()}

    def _inheriting(self, model: Model) -> Model:
        if not (model.abstain or model.thresholds) and bool(self.band) != bool(model.prediction):
            model = model.model_copy(update={"abstain": self.abstain})
        thresholds = model.thresholds or (self.thresholds if self.takes_thresholds(model) else None)
        higher_is = model.higher_is or (self.higher_is if model.score else None)
        return model.model_copy(update={"thresholds": thresholds, "higher_is": higher_is})

    @property
    def abstains(self) -> bool:
        """Whether any model may give no answer. The matrices of all then have a column for that."""
        return any(model.abstain for model in self.all_models.values())

    @property
    def no_answer(self) -> str:
        """The label of that column."""
        given = {model.abstain for model in self.all_models.values() if model.abstain}
        labels = given.pop() if len(given) == 1 else ()
        return labels[0] if isinstance(labels, tuple) and len(labels) == 1 else "(no answer)"

    @property
    def cluster_columns(self) -> tuple[str, ...]:
        """An `id` of several columns may have become the cluster."""
        return self.id if self.cluster == slice_name(self.id) else (self.cluster,) if self.cluster else ()

    @property
    def frozen_keys(self) -> list[str]:
        """Which of `thresholds` and `bins` are the reference's."""
        owners = {"thresholds": self.all_models.values(), "bins": [self]}
        return [key for key, each in owners.items() if any(getattr(own, key) == FROM_REFERENCE for own in each)]

    def metrics_of(self, model: Model, *, one_label: bool = False) -> list[Metric]:
        """The metrics that a model's output and this config allow."""
        given: dict[Addition, object] = {
            "ordered": self.ordered,
            "scores": self.is_scored(model),
            "confidence": model.score_key,
            "abstain": self.abstains,
            "quantiles": model.quantiles,
            "range": len(model.quantiles) > 1,
            "reference": self.reference,
        }
        return self.task_record.metrics_for([key for key, value in given.items() if value], one_label=one_label)

    @property
    def headline_names(self) -> list[str]:
        """Those of `headline` without their aliases."""
        found = (catalog.find(name, self.task_record.metrics_for()) for name in self.headline)
        return list(dict.fromkeys(metric.name for metric in found if metric))

    def takes_thresholds(self, model: Model) -> bool:
        """Whether a threshold on its scores makes the model's matrix."""
        return self.task_record.has_thresholds and bool(model.score_key) and not (model.prediction or model.band)

    def is_scored(self, model: Model) -> bool:
        """Whether it gives a score for each class, which a confidence does only where there are two."""
        return bool(model.score_key) and (self.task_record.has_two_classes or not model.label_confidence)

    @property
    def other_groupings(self) -> dict[str, tuple[Slice, ...]]:
        """The groups that are tallied as slices are, but are summed up in other ways."""
        graded = {"column": self.grades.column, "labels": self.grades.labels} if self.grades else {}
        parts: dict[str, dict[str, Any]] = {RUNS: {"column": self.runs}, GRADES: graded}
        return {name: (Slice.model_construct(**keys),) for name, keys in parts.items() if keys.get("column")}

    @property
    def explored(self) -> list[Explored]:
        return [Explored.model_construct(column=each) if isinstance(each, str) else each for each in self.explore]

    @property
    def all_slices(self) -> dict[str, tuple[Slice, ...]]:
        """Each slice by name, as the columns that it crosses."""
        crossings = [as_crossing(entry) for entry in self.slices]
        return {slice_name([part.column for part in crossing]): crossing for crossing in crossings}


class Site(Settings):
    """How the site is built."""

    mkdocs: Annotated[str, BeforeValidator(as_text)] | None = Field(
        None, description="Your own `mkdocs.yml`. The reports join its pages, and none of its files is changed."
    )
    reviews: bool = Field(
        False, description="Copy the documents of archived reviews into the site, and list every review whole."
    )


class Review(Settings):
    """What the author of a review states. Prose is Markdown, and what is left out shows as "not provided"."""

    model: CleanText | None = Field(None, description="What the model is called.")
    model_version: CleanText | None = Field(None, description="The version under review.")
    owner: CleanText | None = Field(None, description="Who answers for the model.")
    intended_use: str | None = Field(None, description="What the model is for, and for whom.")
    data: str | None = Field(None, description="Where the data came from.")
    truth: str | None = Field(None, description="How truth was defined.")
    thresholds: str | None = Field(None, description="Why these thresholds.")
    limitations: str | None = Field(None, description="Known limits.")
    reviewers: Words = Field((), description="Who signs the review.")
    decision: CleanText | None = Field(None, description="What was decided.")
    date: CleanText | None = Field(None, description="When it was decided.")


class Config(Settings):
    """A reportgen config."""

    title: CleanText = Field("Model evaluation", description="The name of the site.")
    datasets: tuple[Dataset, ...] = Field(min_length=1, description="One report is made for each.")
    confidence: float = Field(0.95, ge=0.5, le=0.9999, description="The level of every interval.")
    min_rows: int = Field(
        DEFAULT_MIN_ROWS, ge=0, description="Pages and documents neither name nor show a group with fewer rows."
    )
    terms: TermsName = Field("standard", description="With `clinical`, reports speak of sensitivity, PPV and NPV.")
    templates: Word | None = Field(None, description="A folder of templates that override the built-in ones.")
    site: Site | None = Field(None, description="How the site is built.")
    archive: Word = Field("archive", description="The folder of archived reviews.")
    review: Review | None = Field(None, description="The author's part of a review document.")

    _file: Path | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _terms_for_all(cls, given: object) -> object:
        if isinstance(given, dict) and given.get("terms") == "clinical" and isinstance(given.get("datasets"), list):
            each = [{"terms": "clinical"} | own if isinstance(own, dict) else own for own in given["datasets"]]
            return given | {"datasets": each}
        return given

    @property
    def file(self) -> Path | None:
        """The file that this config was read from, if any."""
        return self._file

    @property
    def folder(self) -> Path:
        """What the config's paths are relative to."""
        return self._file.parent if self._file else Path.cwd()

    def templates_folder(self) -> Path | None:
        """The folder of overrides, which must exist if it is named."""
        if self.templates and not (self.folder / self.templates).is_dir():
            raise ConfigError(f"`templates` names {self.templates!r}, but there is no such folder. Create it.")
        return self.folder / self.templates if self.templates else None
