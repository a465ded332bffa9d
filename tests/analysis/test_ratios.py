"""Groups against a reference group, and one model's loss over another's."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from reportgen.document.blocks import plain
from reportgen.errors import ConfigError
from tests.document.reading import BINARY, document, named, outcomes, prose, records
from tests.stats.samples import compared, ends, example, run

GROUPS = outcomes(men=(160, 40, 30, 270), women=(60, 40, 10, 190), other=(1, 1, 0, 1))
BY_SEX = BINARY | {"slices": [{"column": "g", "reference": "men"}]}


def test_a_ratio_and_a_difference_have_about_the_intervals_of_statsmodels():
    model = run(GROUPS, **BY_SEX)["models"]["model"]
    ratio, difference = (model[key]["g"]["women"]["recall"] for key in ("ratios", "differences"))
    assert (ratio["value"], difference["value"]) == approx((0.75, -0.2))
    assert ends(difference) == approx(confint_proportions_2indep(60, 100, 160, 200, method="newcomb"))
    assert ends(ratio) == approx(
        confint_proportions_2indep(60, 100, 160, 200, method="score", compare="ratio"), abs=0.003
    )
    assert "men" not in model["ratios"]["g"] and "mcc" not in model["ratios"]["g"]["women"]


def test_the_forest_plot_and_the_table_put_the_group_over_the_reference():
    found = document(GROUPS, where={"g": {"not": "other"}}, **BY_SEX)
    chart, rows = named(found, "ratios-g-chart"), records(named(found, "ratios-g"))
    (women,) = chart.series
    assert (women.label, women.x[chart.categories.index("Recall")]) == ("women", approx(0.75))
    assert {row["g"] for row in rows} == {"women"}
    assert [rows[0][key] for key in ("Metric", "Ratio", "Difference")] == ["Recall", "0.750", "−20.0 points"]


def test_a_small_reference_group_is_named_nowhere():
    keys = {
        "slices": [{"column": "g", "reference": "other"}],
        "checks": [{"metric": "recall", "slice": "g", "max_ratio": 1.1}],
    }
    found = document(GROUPS, **BINARY, **keys)
    assert "so no ratio is shown" in prose(found) and "“other”" not in prose(found)
    assert "“other”" not in " ".join(plain(cell.text) for row in named(found, "check-results").rows for cell in row)


@pytest.mark.parametrize(
    ("limits", "passed"),
    [
        ({"min_ratio": 0.8}, False),
        ({"min_ratio": 0.75}, True),
        ({"min_ratio": 0.7, "confident": True}, False),
        ({"max_ratio": 0.7}, False),
    ],
)
def test_a_check_on_ratios(limits, passed):
    table = outcomes(men=(160, 40, 30, 270), women=(60, 40, 10, 190))
    (check,) = run(table, **BY_SEX, checks=[{"metric": "recall", "slice": "g", **limits}])["checks"]
    assert (check["passed"], "“women”" in check["message"]) == (passed, True)


def test_a_slice_keeps_the_order_that_it_is_given():
    results = run(GROUPS, **BINARY, slices=[{"column": "g", "labels": ["women", "men"]}])
    assert list(results["models"]["model"]["slices"]["g"]) == ["women", "men", "other"]


def test_a_reference_group_that_no_row_has_is_refused():
    with pytest.raises(ConfigError, match="no group 'man'"):
        run(GROUPS, **BINARY, slices=[{"column": "g", "reference": "man"}])


def test_a_ratio_of_losses_has_the_interval_of_a_bootstrap():
    table, keys = example("regression", np.random.default_rng(0), 2000)
    table["b"] = (table["y"] + table["a"] + table["b"]) / 3
    a, b = (np.abs(table[name] - table["y"]) for name in "ab")
    drawn = stats.bootstrap(
        (a, b),
        lambda a, b, axis: b.mean(axis) / a.mean(axis),
        paired=True,
        method="percentile",
        n_resamples=2000,
        rng=0,
    )
    results = run(table, **keys)
    assert compared(results, "mae")["ratio"]["value"] == approx(b.mean() / a.mean())
    assert ends(compared(results, "mae")["ratio"]) == approx(drawn.confidence_interval, abs=0.002)
    assert compared(results, "rmse")["ratio"]["value"] == approx(np.sqrt((b @ b) / (a @ a)))
