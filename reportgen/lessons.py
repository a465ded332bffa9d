"""What each finding is called and teaches, gravest first."""

from typing import NamedTuple


class Lesson(NamedTuple):
    """`page` is below the site's `learn` folder. `summary` stands in for it in a report that travels alone."""

    title: str
    page: str
    summary: str


_IMBALANCE, _BINS, _GROUPS = "pitfalls/imbalance.md", "pitfalls/bins.md", "pitfalls/simpsons-reversal.md"
_ROWS, _TUNING = "pitfalls/missing-and-repeated-rows.md", "pitfalls/tuning-on-the-test-set.md"
_SEARCH = "pitfalls/searching.md"

LESSONS = {
    "inverted_scores": Lesson(
        "The scores point the wrong way",
        "thresholds.md#inverted-scores",
        "A higher score should mean more likely positive. An AUC far below 0.5 nearly always means that the column "
        "holds the other class's score, or that the wrong class was named as positive.",
    ),
    "no_better_than_chance": Lesson(
        "No better than chance",
        f"{_IMBALANCE}#no-better-than-chance",
        "Predictions that ignore the rows still get some right, and many when one outcome is common. A model has "
        "shown skill only where it beats such guesses.",
    ),
    "too_good": Lesson(
        "No row is wrong",
        f"{_TUNING}#too-good-to-be-true",
        "Real models err. When none of many rows is wrong, the task may be easy, but the prediction may also be a copy "
        "of the truth, or the model may have seen the answers.",
    ),
    "worse_than_reference": Lesson(
        "Worse than on the reference",
        "pitfalls/drift.md#a-drop-from-one-sample-to-the-next",
        "A model often does worse on new rows than on those that it was made with, and may decay as the world changes. "
        "A drop is flagged when it is large and stands after Holm's correction for the number of headline metrics.",
    ),
    "biased": Lesson(
        "The predictions are off to one side",
        "joint-probability-matrix.md#off-to-one-side",
        "A model can follow the truth closely and still be too high or too low throughout. That part of the error "
        "would go if the offset were taken off.",
    ),
    "class_never_predicted": Lesson(
        "A class is never predicted",
        f"{_IMBALANCE}#a-class-that-is-never-predicted",
        "A model can leave out a rare class altogether and lose little accuracy. That class has a recall of 0, and "
        "no precision at all.",
    ),
    "weak_class": Lesson(
        "The model is weak on a class",
        "metrics.md#a-weak-class",
        "An average over classes can look sound while the model fails on one of them. A class or a label is "
        "named only when chance is unlikely to explain it, allowing for how many there are.",
    ),
    "rows_excluded": Lesson(
        "Some rows were left out",
        f"{_ROWS}#excluded-rows",
        "A row with no truth, or no output from one of the models, cannot be judged. Such rows are seldom a random "
        "share: a model that gives up on hard cases looks better on those that remain.",
    ),
    "base_rate_shift": Lesson(
        "The real base rate is different",
        "pitfalls/base-rates.md",
        "Precision depends on how common the positive class is. Where it is rare, even a small false positive rate "
        "makes more false alarms than true ones, so precision from an enriched test set does not carry over.",
    ),
    "shifted": Lesson(
        "The outputs have shifted",
        "pitfalls/drift.md#a-shift-in-the-scores",
        "When the scores spread otherwise than before, the rows or the model have changed. That need not make the "
        "model wrong, but a threshold then flags another share of the rows, and older results may not carry over.",
    ),
    "simpson_reversal": Lesson(
        "A comparison reverses within groups",
        _GROUPS,
        "A group with more of the hard cases can look worse in total though it does better on each kind of case. "
        "The pooled numbers then compare the mix of cases, not the model.",
    ),
    "weak_spot": Lesson(
        "Errors gather in one spot",
        _SEARCH,
        "Among thousands of groups, some look bad by chance alone. A spot is flagged only when it is far worse than "
        "the other rows, and stands after Bonferroni's correction for every group that the search could have picked.",
    ),
    "worse_spot": Lesson(
        "Worse than the baseline in one spot",
        f"{_SEARCH}#better-overall-and-worse-in-one-place",
        "A model can gain on most rows and lose on a few that belong together. Those rows were served better before, "
        "whatever the overall numbers say.",
    ),
    "slice_disparity": Lesson(
        "One group fares differently",
        f"{_GROUPS}#why-look-at-slices",
        "An overall number can hide a group that the model serves badly. Some groups differ by chance alone, so a "
        "gap is flagged only when it is large and stands after Holm's correction for the number of groups.",
    ),
    "accuracy_paradox": Lesson(
        "Accuracy misleads here",
        _IMBALANCE,
        "When one class is common, always answering with it is already highly accurate. A useful model that finds "
        "the rare class can be less accurate than that.",
    ),
    "miscalibrated": Lesson(
        "The outputs cannot be taken at face value",
        "calibration.md",
        "A calibrated model is right on average: of the rows given 20%, about 20% are positive, and of the rows "
        "predicted 50, the mean is about 50. Scores fail this when they run too high or too low, are too sure or too "
        "timid, or give no chance to what then happens. A model can rank rows well all the same.",
    ),
    "outlier_dominates": Lesson(
        "One row dominates the squared error",
        f"{_BINS}#one-row-that-outweighs-the-rest",
        "Squaring makes an error ten times as large count a hundred times as much. One slip in the data can then "
        "decide RMSE and R².",
    ),
    "one_bin": Lesson(
        "Nearly all rows are in one bin",
        f"{_BINS}#one-full-bin",
        "The matrix sees only errors that cross an edge. With one wide bin almost every row is on the diagonal, "
        "however poor the predictions are.",
    ),
    "duplicate_ids": Lesson(
        "Some ids repeat",
        f"{_ROWS}#duplicates",
        "Rows from one patient or source tend to be right or wrong together. Counting them as independent claims "
        "more evidence than there is.",
    ),
    "duplicate_files": Lesson(
        "Some files are identical",
        f"{_ROWS}#duplicates",
        "A copy or a link beside the original is read as well, so its rows count twice. That doubles their weight in "
        "each metric and makes every interval too narrow.",
    ),
    "threshold_tuned": Lesson(
        "The threshold was tuned on this data",
        _TUNING,
        "The best of many thresholds is partly the luckiest. The luck does not return on new rows, and the "
        "intervals do not allow for it.",
    ),
    "small_sample": Lesson(
        "Few rows stand behind a headline number",
        "pitfalls/small-samples.md",
        "A percentage is only as firm as the count that it is out of. That count can be small in a large dataset, "
        "since recall sees only the positive rows.",
    ),
    "outside_bins": Lesson(
        "Some values lie outside the bins",
        f"{_BINS}#values-on-an-edge-or-outside",
        "No value is dropped: those beyond the edges get a bin of their own. That bin has no far edge, so two "
        "values in it can be far apart.",
    ),
    "values_on_edges": Lesson(
        "Many values lie on an edge",
        f"{_BINS}#values-on-an-edge-or-outside",
        "A value on an edge belongs to one bin only, so the smallest error towards the other moves it off the "
        "diagonal, while a far larger one the other way does not.",
    ),
}

_JOINT = "joint-probability-matrix.md"
# In place of those lessons above that are about classes.
OF_NUMBERS = {
    code: Lesson(LESSONS[code].title, f"{_JOINT}#{anchor}", summary)
    for code, anchor, summary in (
        (
            "no_better_than_chance",
            "no-better-than-the-mean",
            "Giving every row the mean true value takes no model, and has an R² of 0. A model has shown skill only "
            "where its errors are smaller than that.",
        ),
        (
            "miscalibrated",
            "too-extreme-or-too-timid",
            "A calibrated model is right on average: of the rows predicted 50, the mean is about 50. Predictions fail "
            "this when they spread too far from the middle, or not far enough. They can rank rows well all the same.",
        ),
        (
            "small_sample",
            "few-rows",
            "An average error is only as firm as the rows behind it. With few of them, one large miss more or less "
            "moves it far, and the worst misses may not have turned up yet.",
        ),
        ("too_good", "no-error-at-all", LESSONS["too_good"].summary),
    )
}
