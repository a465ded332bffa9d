"""What pages say differently for each task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, assert_never

from reportgen import words
from reportgen.document.blocks import Scheme
from reportgen.lessons import LESSONS, OF_NUMBERS, Lesson
from reportgen.results import DatasetResults, Example, OperatingPoint, Value, View
from reportgen.stats.arrays import required
from reportgen.stats.matrix import ViewName
from reportgen.tasks import METRICS
from reportgen.terms import Terms


def shown_threshold(point: OperatingPoint) -> float:
    """A threshold that the data chose has a shorter form, which flags the same rows."""
    return point.get("rounded", point["threshold"])


def _value(view: View, metric: str) -> str:
    return words.estimate(METRICS[metric], view["metrics"][metric])[0]


def _lowest(each: dict[str, dict[str, Value]], metric: str, noun: str, terms: Terms) -> str:
    """Of several that tie, the one with the most evidence behind it is named."""
    defined = {name: own[metric] for name, own in each.items() if own[metric]["value"] is not None}
    ranks = {name: (required(value["value"]), value.get("high") or 1) for name, value in defined.items()}
    if len({value for value, _ in ranks.values()}) < 2:
        return ""
    name = min(ranks, key=ranks.__getitem__)
    ties = sum(value == ranks[name][0] for value, _ in ranks.values()) - 1
    title, value = terms.in_sentence(METRICS[metric].title), words.estimate_in_words(METRICS[metric], defined[name])
    return f"weakest {noun} is {words.quoted(name)}, where {title} is {value}" + f", as in {ties:,} more" * bool(ties)


@dataclass(frozen=True)
class Wording(ABC):
    """The words for one dataset's task. Those that a task does not replace suit any classifier."""

    dataset: DatasetResults
    baseline: View

    symbols = (
        "In the formulas, n is the number of rows, K the number of classes and c the rows on the diagonal. Class k is "
        "true in t rows and predicted in p rows. In one row, y is 1 if the class is true, and s is its score."
    )
    categories = "classes"
    has_macro_averages = False
    category = "class"
    matrix_title = "confusion matrix"
    scheme: ClassVar[Scheme] = "errors"
    first_view: ClassVar[ViewName] = "counts"
    row_diagonal = ", and the diagonal is each class's recall"
    column_diagonal = ", and the diagonal is each class's precision"
    worst_cell, worst_cells = "The most frequent confusion", "The most frequent confusions"
    worst_cells_name = "confusions"
    example_number = "Score"  # the title of what an example row has beside its truth and prediction

    @abstractmethod
    def subject(self) -> str:
        """What is predicted, to follow the task's title."""

    @abstractmethod
    def outcome_clause(self, view: View, *, brief: bool) -> str:
        """What a model did, to follow its name. It is `brief` after that of another model."""

    def _silence(self, view: View) -> list[str]:
        if "no_answer" not in self.dataset:
            return []
        silent, total = view["matrix"]["predicted_totals"][-1], sum(view["matrix"]["truth_totals"])
        return [f"gave no answer for {words.percent(silent / total)} of all"] if silent else []

    def lesson(self, code: str) -> Lesson:
        return LESSONS[code]

    def weakest(self, view: View, terms: Terms) -> str:
        """A sentence on the class or label on which a model does worst, to follow "The" or a model's name."""
        return ""

    def rows_suffix(self) -> str:
        """What follows the number of rows in the first sentence."""
        return ""

    def comparable_kind(self) -> str:
        """What two datasets must share for a metric to mean the same in both."""
        return self.dataset["task"]

    def has_same_bins(self, other: View) -> bool:
        return True

    def difference_caveat(self) -> str:
        """What to know of one model's matrix minus another's."""
        return ""

    def cell_clauses(self, truth: str, predicted: str, were: str) -> tuple[str, str, str]:
        """What is said of the rows of a cell, of all with its truth, and of all with its prediction."""
        pair = f"{were} truly {truth} and {were} predicted {predicted}"
        return pair, f"that are truly {truth}", f"predicted {predicted}"

    def example_values(self, view: View, example: Example) -> list[str]:
        """An example's truth and prediction, and then its `example_number` if it has one."""
        thresholds = [0, 1, *map(shown_threshold, view.get("thresholds", []))]
        score = [words.as_given(words.shortened(example["score"], thresholds))] if "score" in example else []
        return [str(example["truth"]), str(example["predicted"]), *score]


class _BinaryWording(Wording):
    def subject(self) -> str:
        positive, negative = map(words.quoted, self.baseline["matrix"]["labels"][:2])
        return f"{positive} (positive) against {negative}"

    def outcome_clause(self, view: View, *, brief: bool) -> str:
        matrix, clauses = view["matrix"], []
        flagged = {truth: rows for truth, predicted, rows in matrix["cells"] if predicted == matrix["labels"][0]}
        each = zip(("found", "wrongly flagged"), matrix["labels"], matrix["truth_totals"], strict=False)
        for verb, label, total in each:
            amount, among = words.count(flagged.get(label, 0)), f"{words.count(total)} {words.quoted(label)}"
            if self.dataset["design"].get("weight_kind") == "sampling":
                amount, among = words.percent(flagged.get(label, 0) / (total or 1)), words.quoted(label)
            if total:
                clauses.append(f"{verb} {amount}" + ("" if brief else f" of the {among} rows"))
        return words.series([*clauses, *self._silence(view)])

    def comparable_kind(self) -> str:
        return f"binary, {words.quoted(self.baseline['matrix']['labels'][0])} positive"


class _MulticlassWording(Wording):
    has_macro_averages = True
    example_number = "Probability"

    def subject(self) -> str:
        return words.counted(len(self.baseline["classes"]), "class", "classes")

    def outcome_clause(self, view: View, *, brief: bool) -> str:
        return words.series([f"got {_value(view, 'accuracy')} right", *self._silence(view)])

    def rows_suffix(self) -> str:
        return f" of {self.subject()}"

    def weakest(self, view: View, terms: Terms) -> str:
        return _lowest(view["classes"], "recall", "class", terms)


class _MultilabelWording(Wording):
    symbols = "In the formulas, n is the number of rows and K the number of labels."
    categories = "labels"
    has_macro_averages = True

    def subject(self) -> str:
        return f"{words.counted(len(self.baseline['labels']), 'label')} on each row"

    def outcome_clause(self, view: View, *, brief: bool) -> str:
        return f"got every label right in {_value(view, 'exact_match')}"

    def weakest(self, view: View, terms: Terms) -> str:
        return _lowest({label: own["metrics"] for label, own in view["labels"].items()}, "f1", "label", terms)


class _RegressionWording(Wording):
    symbols = "In the formulas, n is the number of rows, y a true value and ŷ its prediction."
    category, categories = "bin", "bins"
    scheme, first_view = "distance", "joint"
    matrix_title = "joint matrix of binned truth and prediction"
    row_diagonal = column_diagonal = ""
    worst_cell, worst_cells = "Furthest from the diagonal", "The cells furthest from the diagonal"
    worst_cells_name = "far cells"
    example_number = "Error"

    def subject(self) -> str:
        return f"predictions of {words.quoted(self.dataset['truth'] or '')}"

    def outcome_clause(self, view: View, *, brief: bool) -> str:
        what = "" if brief else " the true value"
        if "quantiles" in view and view["quantiles"]["point_level"] not in (None, 0.5):
            shares = (
                f"{words.percent(each['coverage']['value'] or 0)} of the true values at or below its "
                f"{words.percent_as_given(each['level'])} quantile"
                for each in view["quantiles"]["levels"]
            )
            return f"had {words.series(shares, 3)}"
        return f"missed{what} by {_value(view, 'mae')} on average and by {_value(view, 'max_error')} at worst"

    def lesson(self, code: str) -> Lesson:
        return OF_NUMBERS.get(code, LESSONS[code])

    def has_same_bins(self, other: View) -> bool:
        # Closing equal edges on the other side renames every bin. The two outer bins come and go with the rows.
        unshared = set(self.baseline["matrix"]["labels"]) ^ set(other["matrix"]["labels"])
        return self.baseline["residuals"]["edges"] == other["residuals"]["edges"] and len(unshared) <= 2

    def difference_caveat(self) -> str:
        caveat = " Its bins were chosen from the data, and other bins could favour the other model."
        return caveat if self.baseline["residuals"].get("chosen") else ""

    def cell_clauses(self, truth: str, predicted: str, were: str) -> tuple[str, str, str]:
        pair = f"had a true value in the bin {truth} and a prediction in the bin {predicted}"
        return pair, "with such a true value", "with such a prediction"

    def example_values(self, view: View, example: Example) -> list[str]:
        truth, predicted = float(example["truth"]), float(example["predicted"])
        values = [words.as_given(words.shortened(value, view["residuals"]["edges"])) for value in (truth, predicted)]
        return [*values, ("+" if predicted > truth else "") + words.number(predicted - truth)]


def wording_of(dataset: DatasetResults) -> Wording:
    baseline = next(iter(dataset["models"].values()))["overall"]
    match dataset["task"]:
        case "binary":
            return _BinaryWording(dataset, baseline)
        case "multiclass":
            return _MulticlassWording(dataset, baseline)
        case "multilabel":
            return _MultilabelWording(dataset, baseline)
        case "regression":
            return _RegressionWording(dataset, baseline)
    assert_never(dataset["task"])
