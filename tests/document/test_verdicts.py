"""Each word that judges, on rows few enough to work out by hand."""

import pytest

import reportgen
from reportgen.document import blocks
from reportgen.document.overview import overview
from tests.document.reading import (
    BINARY,
    PATIENTS,
    SCORED,
    column,
    document,
    named,
    of_kind,
    outcomes,
    prose,
    records,
    report_of,
)


def two_models(baseline="old"):
    """Of 40 positives old finds 10 and new 35. Of 60 negatives old flags 3, and new 20 more."""
    table = {"t": [1] * 40 + [0] * 60, "old": [1] * 10 + [0] * 30 + [1] * 3 + [0] * 57}
    table["new"] = [1] * 35 + [0] * 5 + [1] * 23 + [0] * 37
    models = {name: {"prediction": name} for name in sorted(("old", "new"), key=lambda name: name != baseline)}
    return reportgen.evaluate(table, task="binary", truth="t", models=models)


def readings(found, model):
    return {row["Metric"]: (row["Difference"], row["Reading"]) for row in records(named(found, f"comparison-{model}"))}


def test_better_and_worse_follow_the_direction_of_each_metric():
    found = report_of(two_models())
    told = readings(found, "new")
    assert told["Recall"] == ("+62.5 points", "better")
    assert told["False negative rate"] == ("−62.5 points", "better")
    assert told["Specificity"] == ("−33.3 points", "worse")
    assert told["False positive rate"] == ("+33.3 points", "worse")
    assert told["Selection rate"] == ("+45.0 points", "higher")
    assert told["Accuracy"] == ("+5.0 points", "could be chance")
    assert prose(found).startswith(
        "new is better than old in recall: +62.5 points (95% interval +43.3 to +75.8). "
        "But it is worse in specificity: −33.3"
    )
    turned = readings(report_of(two_models("new")), "old")
    assert [turned[title][1] for title in ("Recall", "Specificity", "Selection rate")] == ["worse", "better", "lower"]


def test_a_smaller_error_is_better():
    truth = list(range(40))
    table = {"t": truth, "far": [t + 5 + t % 2 for t in truth], "near": [t + 1 + t % 3 / 2 for t in truth]}
    models = {name: {"prediction": name} for name in ("far", "near")}
    told = readings(document(table, task="regression", truth="t", models=models), "near")
    assert told["Mean absolute error"] == ("−4.01", "better")  # 1.4875 against 5.5
    assert (told["R²"][1], told["Bias"][1], told["Largest error"][1]) == ("better", "lower", "not tested")


def test_the_difference_of_matrices_is_the_model_minus_the_baseline():
    heatmap = named(report_of(two_models()), "difference-new")
    (view,) = heatmap.views
    assert view.cells == [["+25", "−25"], ["+20", "−20"]]
    assert view.shades == [[1, 1], [-0.8, -0.8]]
    assert (view.row_margin, view.column_margin) == (["0", "0"], ["+45", "−45"])
    assert heatmap.readings[0, 1] == "Truth “1” and prediction “0”: 5 for new, against 30 for old."


@pytest.mark.parametrize(
    ("limits", "outcome", "kind", "title", "lead"),
    [
        ((0.7, 0.6), ["Passed", "Passed"], "pass", "All 2 checks passed", "2 of 2 checks passed."),
        ((0.7,), ["Passed"], "pass", "The check passed", "1 of 1 check passed."),
        ((0.7, 0.8, 0.6), ["Passed", "Failed", "Passed"], "fail", "1 of 3 checks failed", "2 of 3 checks passed."),
    ],
)
def test_a_recall_of_three_in_four_passes_or_fails(limits, outcome, kind, title, lead):
    result = reportgen.evaluate(PATIENTS, **SCORED, checks=[{"metric": "recall", "min": limit} for limit in limits])
    assert column(named(report_of(result), "check-results"), "Outcome") == outcome
    for found in (report_of(result), overview(result.results)):
        callout = of_kind(found, blocks.Callout)[0]
        assert (callout.kind, callout.title) == (kind, title)
        assert ("at least 80%" in blocks.plain(callout.text)) == (kind == "fail")
    assert lead in prose(overview(result.results))


def test_the_overview_counts_warnings_and_not_notes():
    result = reportgen.evaluate(PATIENTS, **SCORED)
    note = {"code": "small_sample", "severity": "note", "message": "Few."}
    result.data["findings"] = [note]
    assert "1 dataset, with no warnings." in prose(overview(result.results))
    result.data["findings"] = [{"code": "one_bin", "severity": "warning", "message": "Full."}, note]
    assert "1 dataset, 1 with warnings." in prose(overview(result.results))
    assert [(callout.kind, callout.title) for callout in of_kind(report_of(result), blocks.Callout)] == [
        ("warning", "Nearly all rows are in one bin"),
        ("note", "Few rows stand behind a headline number"),
    ]


def test_misses_are_the_sick_who_were_cleared_and_false_alarms_the_well_who_were_flagged():
    found = document(PATIENTS, **SCORED)
    assert found.subtitle == "Binary classification: “sick” (positive) against “well”"
    for sentence in (
        "On 10 rows at threshold 0.5, the model found 3 of the 4 “sick” rows and wrongly flagged 2 of the 6 “well”",
        "Misses (FN) at threshold 0.5: 1 of 10 rows (10%) was truly “sick” and was predicted “well”. "
        "That is 25% of the rows that are truly “sick”, and 20% of those predicted “well”.",
        "False alarms (FP) at threshold 0.5: 2 of 10 rows (20%) were truly “well” and were predicted “sick”. "
        "That is 33% of the rows that are truly “well”, and 40% of those predicted “sick”.",
    ):
        assert sentence in prose(found)
    matrix = named(found, "matrix")
    assert (matrix.row_axis, matrix.column_axis) == ("Truth (t)", "Predicted")
    assert matrix.tags == {(0, 0): "TP", (0, 1): "FN", (1, 0): "FP", (1, 1): "TN"}
    assert matrix.readings[1, 0].startswith("False positives: 2 of 10")
    assert (matrix.example_columns, matrix.examples[0, 1]) == (
        ["Row", "Truth", "Predicted", "Score"],
        [["4", "sick", "well", "0.32"]],
    )
    assert [(stat.label.text, stat.value, stat.meaning) for stat in of_kind(found, blocks.Headline)[0].stats] == [
        ("Recall", "75.0%", "of the positive rows were found at threshold 0.5"),
        ("Precision", "60.0%", "of the flagged rows are positive at threshold 0.5"),
        ("Specificity", "66.7%", "of the negative rows were cleared at threshold 0.5"),
        ("ROC AUC", "0.833", "0.5 is chance, 1 is perfect"),
    ]


def test_under_sampling_weights_the_first_sentence_gives_shares():
    found = document(PATIENTS | {"w": [1, 1, 1, 7] + [2] * 6}, **SCORED, weight={"column": "w", "kind": "sampling"})
    assert "the model found 30.0% of the “sick” rows and wrongly flagged 33.3% of the “well” rows." in prose(found)


def test_thresholds_gains_and_base_rates_in_numbers():
    found = document(PATIENTS, **SCORED, thresholds=[0.5, 0.8], costs={"fp": 1, "fn": 5}, prevalence=[0.1])
    assert [list(row.values()) for row in records(named(found, "threshold-table"))] == [
        ["0.5", "3", "1", "2", "4", "75.0%", "60.0%", "66.7%", "0.667", "7"],
        ["0.8", "2", "2", "0", "6", "50.0%", "100.0%", "100.0%", "0.667", "10"],
    ]
    assert list(records(named(found, "gains-table"))[-1].values()) == ["50.0%", "0.57", "75.0%", "60.0%", "1.50×"]
    assert records(named(found, "restated")) == [
        {"Base rate": "10%", "Cases": "10,000", "TP": "750", "FN": "250", "FP": "3,000", "TN": "6,000"}
        | {"Precision": "20.0%", "NPV": "96.0%"}
    ]
    assert "1,000 are “sick”. The model flags 3,750, and 750 of those are “sick”. It misses 250." in prose(found)


def test_a_gap_is_the_higher_group_minus_the_lower():
    found = document(outcomes(north=(18, 2, 1, 19), south=(10, 10, 8, 12)), **BINARY, slices=["g"])
    assert [list(row.values())[:4] for row in records(named(found, "gaps-g"))] == [
        ["Recall", "north", "south", "+40.0 points"],
        ["False positive rate", "south", "north", "+35.0 points"],
        ["Selection rate", "north", "south", "+2.5 points"],
    ]
    assert [cell.detail[:5] for cell in named(found, "gaps-g").rows[0][1:3]] == ["90.0%", "50.0%"]
    assert records(named(found, "slice-g"))[1] == {
        "g": "south", "Rows": "40", "TP": "10", "FN": "10", "FP": "8", "TN": "12",
        "Recall": "50.0%", "False positive rate": "40.0%", "Precision": "55.6%", "Selection rate": "45.0%",
    }  # fmt: skip


def test_over_predictions_are_above_the_truth():
    table = {"t": [10, 20, 30, 40], "p": [13, 12, 31, 40]}
    found = document(table, task="regression", truth="t", prediction="p", bins=[5, 15, 25, 35, 45])
    assert "the model missed the true value by 3.00 on average and by 8.00 at worst." in prose(found)
    assert "The diagonal holds 75.0% of the rows." in named(found, "matrix").caption
    over, under = named(found, "over-predictions"), named(found, "under-predictions")
    assert ("largest over-" in over.caption, "largest under-" in under.caption) == (True, True)
    assert column(over, "Error") == ["+3.000", "+1.000"]
    assert records(under) == [{"Row": "2", "Truth": "20", "Predicted": "12", "Error": "−8.000"}]
    assert [cell.value for cell in under.rows[0]] == [None, 20, 12, -8]


def test_a_confusion_is_read_from_the_truth_to_the_prediction():
    found = document(task="multiclass", labels=list("abc"), counts=[[5, 3, 0], [1, 9, 0], [0, 0, 2]])
    assert "On 20 rows of 3 classes, the model got 80.0% right." in prose(found)
    assert "The most frequent confusion: 3 of 20 rows (15%) were truly “a” and were predicted “b”." in prose(found)
    assert records(named(found, "confusions"))[0] == {
        "Truth": "a", "Predicted": "b", "Rows": "3",
        "Share of rows with that truth": "37.5%", "Share of rows with that prediction": "25.0%",
    }  # fmt: skip
    assert records(named(found, "classes"))[0] == {
        "Class": "a", "True": "8", "Predicted": "6",
        "Recall": "62.5%", "Precision": "83.3%", "F1": "0.714", "Specificity": "91.7%",
    }  # fmt: skip


def test_each_label_has_its_own_outcomes():
    table = {"t_a": [1, 1, 1, 0], "p_a": [1, 0, 0, 0], "t_b": [1, 0, 0, 0], "p_b": [1, 1, 0, 0]}
    found = document(table, task="multilabel", labels=["a", "b"], truth="t_{label}", prediction="p_{label}")
    assert "the model got every label right in 50.0%." in prose(found)
    assert [list(row.values())[:7] for row in records(named(found, "labels"))] == [
        ["a", "1", "2", "0", "1", "33.3%", "100.0%"],
        ["b", "1", "0", "1", "2", "100.0%", "50.0%"],
    ]


@pytest.mark.parametrize(
    ("p", "low", "confidence", "shown"),
    [
        (0.031, -0.01, 0.95, ["0.031", "better"]),
        (0.062, 0.01, 0.95, ["0.062", "could be chance"]),
        (0.0496, 0.01, 0.95, ["0.0496", "better"]),
        (0.05, 0.01, 0.95, ["0.050", "could be chance"]),
        (0.031, 0.01, 0.99, ["0.031", "could be chance"]),
        (0.062, -0.01, 0.9, ["0.062", "better"]),
    ],
)
def test_the_reading_follows_the_p_value_whatever_the_interval(p, low, confidence, shown):
    result = two_models()
    result.data["confidence"] = confidence
    result.data["comparisons"] = [
        c | {"p_value": p, "low": low} for c in result.data["comparisons"] if c["metric"] == "recall"
    ]
    found = report_of(result)
    (row,) = records(named(found, "comparison-new"))
    assert [row["p"], row["Reading"]] == shown
    assert f"p is {1 - confidence:.2g} or more." in named(found, "comparison-new").caption
    assert ("new is better than old in recall:" in prose(found)) == (shown[1] == "better")


@pytest.mark.parametrize("has_interval", [True, False])
def test_a_difference_without_a_p_value_is_not_tested_and_says_why(has_interval):
    result = two_models()
    (recall,) = (comparison for comparison in result.data["comparisons"] if comparison["metric"] == "recall")
    recall |= {"p_value": None, "reason": "the bins were chosen"}
    if not has_interval:
        recall |= {"low": None, "high": None}
        del recall["method"]
    (row,) = (row for row in records(named(report_of(result), "comparison-new")) if row["Metric"] == "Recall")
    assert (row["p"], row["Reading"]) == ("", "not tested")
    assert row["Method"] == "McNemar. " * has_interval + "No test: the bins were chosen"


@pytest.mark.parametrize("chosen", [True, False])
def test_a_difference_under_chosen_bins_is_no_verdict(chosen):
    models = {"a": {"prediction": "t"}, "b": {"prediction": "p"}}
    result = reportgen.evaluate({"t": [1, 2, 3], "p": [1, 2, 2]}, task="regression", truth="t", models=models)
    result.data["models"]["a"]["overall"]["residuals"]["chosen"] = chosen
    assert ("other bins could favour" in named(report_of(result), "difference-b").caption) == chosen


def test_each_model_has_its_own_column_and_row_of_metrics():
    found = report_of(two_models())
    (recall,) = (row for row in records(named(found, "metrics-table")) if row["Metric"] == "Recall")
    assert (recall["old"], recall["new"]) == ("25.0%", "87.5%")
    assert [(row["Model"], row["Recall"]) for row in records(named(found, "headline"))] == [
        ("old", "25.0%"),
        ("new", "87.5%"),
        ("Difference", "+62.5 points"),
    ]
