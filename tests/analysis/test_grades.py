"""Risk grades against SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binomtest
from statsmodels.stats.proportion import proportion_confint

from tests.document.reading import column, document, named, prose
from tests.stats.samples import assert_same, ends, overall, run, take

KEYS = {"task": "binary", "truth": "y", "score": "s"}
EDGES, NAMES = [0, 0.1, 0.3, 1], ["low", "middle", "high"]


@pytest.fixture
def loans():
    rng = np.random.default_rng(0)
    scores = rng.beta(1, 4, 900).round(2)
    grades = pd.cut(scores, EDGES, labels=NAMES, include_lowest=True).astype(str)
    return {"y": rng.random(900) < scores * np.where(scores > 0.3, 1.4, 1), "s": scores, "g": np.asarray(grades)}


@pytest.mark.parametrize("grades", [{"column": "g", "labels": NAMES}, {"bins": EDGES}])
def test_each_grade_has_its_mean_score_its_rate_and_an_exact_test(loans, grades):
    for name, found in zip(NAMES, overall(run(loans, **KEYS, grades=grades))["grades"], strict=True):
        y, s = (loans[key][loans["g"] == name] for key in "ys")
        assert (found["rows"], found["expected"], found["observed"]["value"]) == approx((len(y), s.mean(), y.mean()))
        assert ends(found["observed"]) == approx(proportion_confint(y.sum(), len(y), method="wilson"))
        assert found["p_value"] == approx(binomtest(y.sum(), len(y), s.mean()).pvalue)


@pytest.mark.parametrize("grades", ["g", {"bins": EDGES}])
def test_frequency_weights_are_repeated_rows_and_copies_in_a_cluster_are_not(loans, grades):
    def graded(table, **keys):
        return overall(run(table, **KEYS, grades=grades, **keys))["grades"]

    tripled = take(loans | {"c": np.arange(900)}, np.tile(np.arange(900), 3))
    assert_same(graded(loans | {"w": np.full(900, 3)}, weight={"column": "w", "kind": "frequency"}), graded(tripled))
    for clustered, once in zip(graded(tripled, cluster="c"), graded(loans), strict=True):
        assert ends(clustered["observed"]) == approx(ends(once["observed"]), abs=0.015)


def test_points_that_are_no_probabilities_get_no_expected_rate(loans):
    points = loans | {"s": 700 - 200 * loans["s"]}
    keys = {"higher_is": "negative", "thresholds": 650, "grades": {"bins": [500, 640, 700]}}
    worst, best = overall(run(points, **KEYS, **keys))["grades"]
    assert (worst["label"], worst["expected"], worst["p_value"]) == ("[500, 640]", None, None)
    assert (worst["rows"], best["observed"]["value"]) == approx(
        ((points["s"] <= 640).sum(), loans["y"][points["s"] > 640].mean())
    )


def test_the_page_reads_each_test_and_withholds_a_small_grade(loans):
    loans["g"][:2] = "watch"
    found = document(loans, **KEYS, grades={"column": "g", "labels": NAMES})
    assert column(named(found, "grades"), "Grade") == [*NAMES[:2], f"{NAMES[2]} + 1 small grade"]
    assert column(named(found, "grades"), "Reading") == ["could be chance", "could be chance", "more than expected"]
    assert "with under 5 rows each: 1 grade" in prose(found)
    assert "Gini coefficient" in column(named(found, "score-metrics"), "Metric")


@pytest.mark.parametrize("design", [{}, {"cluster": "c"}])
@pytest.mark.parametrize("by_column", [True, False])
def test_a_lone_small_grade_is_pooled_so_that_it_cannot_be_subtracted(design, by_column):
    scores = np.repeat([0.1, 0.5, 0.9], [20, 60, 2])
    loans = {"y": np.arange(82) % 3 == 0, "s": scores, "g": scores.astype(str), "c": np.arange(82) // 2}
    pool = overall(run(loans, **KEYS, **design, grades="g" if by_column else {"bins": [0, 0.3, 0.7, 1]}))["grade_pool"]
    together = overall(run(loans, **KEYS, **design, grades={"bins": [0, 0.3, 1]}))["grades"][1]
    assert (pool["grade"]["rows"], pool["grade"]["observed"]["value"]) == (62, pytest.approx(21 / 62))
    assert_same(pool["grade"] | {"label": ""}, together | {"label": ""})
