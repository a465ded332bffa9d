"""The data of each chart and slider, on rows few enough to work out by hand."""

import numpy as np
import pytest
from pytest import approx

import reportgen
from tests.document.reading import BINARY, PATIENTS, SCORED, document, named, outcomes, records, report_of


@pytest.fixture(scope="module")
def patients():
    return document(PATIENTS, **SCORED)


def series(chart, kind):
    return [one for one in chart.series if one.kind == kind]


def points(one):
    return np.c_[one.x, one.y]


def filled(bars):
    """The height of each bar that has one, by its left edge."""
    return {round(x, 9): y for x, y in zip(bars.x, bars.y, strict=False) if y}


def height(bars, x):
    return bars.y[np.searchsorted(bars.x, x) - 1]


def test_the_roc_curve_has_false_positives_across_and_recall_up(patients):
    chart = named(patients, "roc")
    (curve,), (dot,), (chance,) = (series(chart, kind) for kind in ("line", "marker", "guide"))
    assert (chart.x.title, chart.y.title) == ("False positive rate", "Recall")
    assert curve.x == approx(np.array([0, 0, 0, 1, 1, 2, 3, 3, 4, 5, 6]) / 6)
    assert curve.y == approx(np.array([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4]) / 4)
    assert points(dot)[0] == approx([2 / 6, 3 / 4])
    assert points(chance).tolist() == [[0, 0], [1, 1]]
    assert "The area under it is 0.833" in chart.caption  # 20 of the 24 pairs


def test_the_precision_curve_holds_each_precision_until_its_recall(patients):
    chart = named(patients, "precision-recall")
    (curve,), (dot,), (chance,) = (series(chart, kind) for kind in ("line", "marker", "guide"))
    assert (chart.x.title, chart.y.title) == ("Recall", "Precision")
    assert curve.x[:8] == approx([0, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 0.75])
    assert curve.y == approx(np.repeat([1, 1, 2 / 3, 3 / 4, 3 / 5, 3 / 6, 4 / 7, 4 / 8, 4 / 9, 4 / 10], 2))
    assert points(dot)[0] == approx([3 / 4, 3 / 5])
    assert chance.y == [0.4, 0.4]
    assert "The average precision is 0.830" in chart.caption  # (1 + 1 + 3/4 + 4/7) / 4


def test_each_model_has_its_own_curve_and_a_dot_of_the_same_colour():
    table = PATIENTS | {"perfect": [0.9] * 4 + [0.1] * 6}
    models = {"plain": {"score": "s"}, "perfect": {"score": "perfect"}}
    chart = named(document(table, **SCORED | {"score": None}, models=models), "roc")
    curve, dot = series(chart, "line")[1], series(chart, "marker")[1]
    assert (curve.label, curve.colour, points(curve).tolist()) == ("perfect", 1, [[0, 0], [0, 1], [1, 1]])
    assert (dot.colour, points(dot).tolist()) == (1, [[0, 1]])
    assert "0.833 for plain and 1.000 for perfect" in chart.caption


def test_each_class_has_the_histogram_of_its_own_scores(patients):
    chart = named(patients, "scores-by-class")
    assert {bars.label: filled(bars) for bars in series(chart, "steps")} == {
        "Truly sick": dict.fromkeys([0.3, 0.6, 0.8, 0.9], 1 / 4),
        "Truly well": dict.fromkeys([0, 0.1, 0.2, 0.35, 0.55, 0.7], 1 / 6),
    }
    assert series(chart, "guide")[0].x == [0.5, 0.5]


def test_recall_and_precision_at_each_threshold(patients):
    lines = {one.label: dict(zip(one.x, one.y, strict=True)) for one in named(patients, "by-threshold").series}
    assert [lines["Recall"][threshold] for threshold in (0, 0.5, 0.8)] == [1, 0.75, 0.5]
    assert [lines["Precision"][threshold] for threshold in (0, 0.5, 0.8)] == [0.4, 0.6, 1]


def test_calibration_has_the_score_across_and_the_outcome_up():
    scores = [0.15] * 4 + [0.35] * 4 + [0.65] * 4 + [0.85] * 4
    truth = [int(row < sick) for sick in (0, 1, 1, 3) for row in range(4)]
    found = document({"t": truth, "s": scores}, task="binary", truth="t", score="s")
    chart = named(found, "calibration")
    (line,) = series(chart, "points")
    assert (chart.x.title, chart.y.title) == ("Mean score", "Truly positive")
    assert (line.x, line.y) == (approx([0.15, 0.35, 0.65, 0.85]), [0, 0.25, 0.25, 0.75])
    assert (line.low[1], line.high[1]) == approx((0.0456, 0.6994), abs=1e-4)  # Wilson for 1 in 4
    assert list(records(named(found, "calibration-table"))[2].values()) == ["60.0% to 70.0%", "4", "65.0%", "25.0%"]


def test_net_benefit_takes_off_false_alarms_at_the_odds_of_the_threshold(patients):
    lines = {one.label: dict(zip(one.x, one.y, strict=True)) for one in named(patients, "decision-curve").series}
    assert [lines["Model"][risk] for risk in (0.2, 0.5)] == approx([(4 - 4 / 4) / 10, (3 - 2) / 10])
    assert [lines["Flag every row"][risk] for risk in (0.2, 0.5)] == approx([(4 - 6 / 4) / 10, (4 - 6) / 10])


def test_the_threshold_slider_starts_at_the_operating_point(patients):
    slider = named(patients, "threshold-slider")
    frames = {frame.position: frame for frame in slider.frames}
    assert (slider.frames[slider.start].position, slider.labels) == ("0.5", ["sick", "well"])
    assert (frames["0.5"].counts, frames["0.8"].counts) == (["3", "1", "2", "4"], ["2", "2", "0", "6"])
    assert {label.text: value for label, (value, _) in zip(slider.stat_labels, frames["0.5"].stats, strict=True)} == {
        "Recall": "75.0%",
        "Precision": "60.0%",
        "Specificity": "66.7%",
        "F1": "0.667",
    }


def test_the_base_rate_slider_keeps_recall_and_specificity(patients):
    slider = named(patients, "base-rate-slider")
    assert slider.frames[slider.start].counts == ["3,000", "1,000", "2,000", "4,000"]
    (frame,) = (frame for frame in slider.frames if frame.position == "10% of 10,000")
    assert frame.counts == ["750", "250", "3,000", "6,000"]
    assert [label.text for label in slider.stat_labels] == ["Precision", "Negative predictive value"]
    assert [value for value, _ in frame.stats] == ["20.0%", "96.0%"]


def test_each_group_is_drawn_in_its_own_row_beside_the_value_for_all():
    found = document(outcomes(north=(8, 2, 1, 9), south=(5, 15, 6, 4)), **BINARY, slices=["g"])
    recall, fpr = named(found, "recall-by-g"), named(found, "fpr-by-g")
    assert (recall.categories, recall.x.title) == (["north", "south"], "Recall")
    assert points(recall.series[0]).tolist() == [[0.8, 0], [0.25, 1]]
    assert (recall.series[0].low[0], recall.series[0].high[0]) == approx((0.4902, 0.9433), abs=1e-4)  # Wilson
    assert (recall.references, fpr.references, fpr.series[0].x) == ([(13 / 30, 0)], [(7 / 20, 0)], [0.1, 0.6])


def test_a_trend_runs_in_order_of_time_without_the_rows_that_have_no_date():
    table = outcomes(**{"2024-03-09": (2, 8, 0, 5), "": (5, 5, 0, 5), "2024-01-05": (9, 1, 0, 5)})
    chart = named(document(table, **BINARY, slices=[{"column": "g", "by": "month"}]), "recall-by-g")
    assert chart.x.categories == ["2024-01", "2024-03"]
    assert points(series(chart, "joined")[0]).tolist() == [[0, 0.9], [1, 0.2]]
    assert series(chart, "guide")[0].y == approx([16 / 30] * 2)


@pytest.fixture
def too_high():
    table = {"t": [1.3, 1.3, 1.3, 4.3], "p": [8.4, 8.4, 8.4, 1.2]}
    return reportgen.evaluate(table, task="regression", truth="t", prediction="p", bins=[0, 5, 10])


def test_the_scatter_has_the_truth_across_and_the_prediction_up(too_high):
    chart = named(report_of(too_high), "against-truth")
    assert (chart.x.title, chart.y.title) == ("Truth (t)", "Predicted")
    assert {tuple(point) for point in points(series(chart, "points")[0])} == {(1.3, 8.4), (4.3, 1.2)}


def test_the_density_has_the_truth_across_as_the_scatter_does(too_high):
    residuals = too_high.data["models"]["model"]["overall"]["residuals"]
    del residuals["points"]
    residuals["density"] = {"low": 0, "high": 10, "steps": 10, "cells": [(1, 8, 3), (4, 1, 1)]}
    chart = named(report_of(too_high), "against-truth")
    assert (chart.x.limits, chart.y.limits, chart.grid.cells) == ((0, 10), (0, 10), [(1, 8, 3), (4, 1, 1)])


def test_histograms_of_values_and_of_prediction_minus_truth(too_high):
    found = report_of(too_high)
    truth, predicted = named(found, "distributions").series
    assert (truth.label, height(truth, 1.3), height(truth, 8.4)) == ("Truth", 0.75, 0)
    assert (predicted.label, height(predicted, 1.3), height(predicted, 8.4)) == ("Predicted", 0.25, 0.75)
    (errors,) = series(named(found, "error-distribution"), "steps")
    assert (height(errors, 7.1), height(errors, -3.1)) == (0.75, 0.25)


def test_the_image_of_a_large_matrix_has_the_truth_down_and_the_prediction_across():
    counts = np.eye(30, dtype=int)
    counts[2, 20] = 7
    chart = named(document(task="multiclass", labels=range(30), counts=counts.tolist()), "overview")
    assert (chart.x.title, chart.x.limits) == ("Predicted", (-0.5, 29.5))
    assert (chart.y.title, chart.y.limits) == ("Truth", (29.5, -0.5))
    assert list(chart.x.categories) == list(chart.y.categories) and len(chart.x.categories) == 30
    assert [cell for cell in chart.grid.cells if cell[0] != cell[1]] == [(20, 2, 7)]


def test_each_group_has_its_own_matrix():
    table = {"t": list("aaabb" + "aaabb"), "p": list("aabbb" + "aaaaa"), "g": list("xxxxxyyyyy")}
    found = document(table, task="multiclass", truth="t", prediction="p", slices=["g"])
    assert named(found, "matrix-g-x").views[0].cells == [["2", "1"], ["0", "2"]]
    assert named(found, "matrix-g-y").caption == "Where g is “y”: 60.0% of the rows are on the diagonal."
