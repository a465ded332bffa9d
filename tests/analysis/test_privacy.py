"""What results say of small groups, and of single rows when no examples are wanted."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from tests.stats.samples import flat, overall, run, seeds


def groups(found, **keys):
    """Positive rows, as the number found and the number in all for each group."""
    rows = [(1, int(index < hits), name) for name, (hits, n) in found.items() for index in range(n)]
    table = dict(zip("yag", zip(*rows, strict=True), strict=True)) | {"w": [2] * len(rows)}
    checks = [{"metric": "recall", "min": keys.pop("least", 0.5), "slice": "g"}]
    return run(table, task="binary", truth="y", prediction="a", slices=["g"], checks=checks, **keys)


def test_a_check_covers_a_small_group_but_its_public_message_neither_names_nor_shows_it():
    (check,) = groups({"north": (95, 100), "rare": (0, 4)})["checks"]
    assert not check["passed"]
    assert "“rare” has 0.0%" in check["message"]
    assert check["public_message"] == "It fails in 1 of 2 groups: a group of under 5 rows."
    (check,) = groups({"north": (9, 100), "rare": (0, 4), "odd": (0, 1)})["checks"]
    assert check["public_message"].endswith(
        "“north” has 9.0% (4.8% to 16.2%), and it fails in 2 groups of under 5 rows."
    )
    (check,) = groups({"north": (95, 100), "rare": (3, 4)})["checks"]
    assert check["public_message"] == "Every group passes. The nearest is a group of under 5 rows."
    (check,) = groups({"north": (95, 100), "south": (9, 90), "rare": (3, 4)})["checks"]
    assert check["public_message"] == "It fails in 1 of 3 groups: “south”."


@pytest.mark.parametrize(
    ("rows", "keys", "is_withheld"),
    [
        (5, {}, False),
        (5, {"min_rows": 6}, True),
        (4, {"min_rows": 1}, False),
        (4, {"weight": {"column": "w", "kind": "frequency"}}, False),
        (4, {"weight": {"column": "w", "kind": "sampling"}}, True),
    ],
)
def test_min_rows_counts_the_people_in_a_group(rows, keys, is_withheld):
    results = groups({"north": (99, 100), "rare": (0, rows)}, **keys)
    (finding,) = (each for each in results["findings"] if each["code"] == "slice_disparity")
    for told in (results["checks"][0], finding):
        assert "rare" in told["message"]
        assert ("rare" in told.get("public_message", told["message"])) != is_withheld


def test_a_disparity_is_told_of_the_group_that_may_be_named():
    results = groups({"north": (990, 1000), "south": (160, 200), "rare": (0, 4)})
    (finding,) = (each for each in results["findings"] if each["code"] == "slice_disparity")
    assert finding["message"].startswith("Where g is “rare”")
    assert finding["public_message"].startswith("Where g is “north”, recall is 99.0% against 78.4%")
    assert "“south” in recall" in finding["public_message"] and "80.0%" not in finding["public_message"]
    assert "a group of under 5 rows in recall" in finding["public_message"]
    assert "rare" not in finding["public_message"]


@settings(max_examples=25)
@given(seeds, st.sampled_from([2, 7, 30, 150, 3000]), st.sampled_from([1, 0.01, 40]), st.booleans())
def test_without_examples_no_step_bar_or_bin_holds_under_five_rows(seed, n, scale, weighted):
    rng = np.random.default_rng(seed)
    truth = np.arange(n) % 2
    table = {"y": truth, "s": scale * expit(rng.normal(truth - 0.5, 2)), "w": rng.uniform(1, 9, n)}
    keys = {"weight": {"column": "w", "kind": "sampling"}} if weighted else {}
    threshold, scores = 0.5 * scale, table["s"]
    view = overall(run(table, task="binary", truth="y", score="s", thresholds=[threshold], examples=0, **keys))
    found, own = view["scores"], {int((scores >= threshold).sum()), int((scores < threshold).sum()), n, 0}

    def rows_between(cuts):
        return set(np.diff([0, *sorted((scores >= cut).sum() for cut in cuts), n]).tolist())

    cuts = [*found["curve"]["threshold"], *(each["threshold"] for each in found["stops"] + found["gains"])]
    cuts += found.get("decision", {"threshold": []})["threshold"]
    bins = [each["high"] for each in found.get("calibration", [])[:-1]]
    for edges in (cuts, found["distribution"]["edges"], np.nextafter(bins, 2)):
        assert min(rows_between(edges) - own, default=5) >= 5
    assert not set(scores) & set(flat(view).values())
    for cut, recall in zip(found["curve"]["threshold"], found["curve"]["recall"], strict=True):
        assert recall == pytest.approx(np.average(scores >= cut, weights=truth * (table["w"] if weighted else 1)))


def test_without_examples_a_small_regression_has_no_fine_grid_of_its_rows():
    truth = np.random.default_rng(0).normal(size=30)
    found = overall(run({"y": truth, "a": truth / 2}, task="regression", truth="y", prediction="a", examples=0))
    assert "points" not in found["residuals"]
    assert found["residuals"]["density"]["steps"] <= 4


def test_without_examples_a_higher_min_rows_holds_for_each_bar():
    table = {"y": np.arange(200) % 2, "s": np.linspace(0.001, 0.999, 200)}
    bars = overall(run(table, task="binary", truth="y", score="s", examples=0, min_rows=25))["scores"]["distribution"]
    assert np.add(*bars["series"].values()).min() >= 25
