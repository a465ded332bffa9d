"""The search for weak spots: what it finds, what it says of it, and what it leaves alone."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

import reportgen
from benchmarks.spots import PLANTED, Trial, spots
from reportgen.errors import ConfigError, DataError
from tests.document.reading import named, prose, records, report_of
from tests.stats.samples import assert_same, ends, overall, run, said

KEYS = {"task": "multiclass", "truth": "y", "prediction": "p", "explore": ["site", "sex", "age", "seen", "stage"]}
SAMPLING = {"column": "w", "kind": "sampling"}


def people(n=12_000, seed=0):
    rng = np.random.default_rng(seed)
    columns = {
        "site": rng.choice(["north", "south", "east", "west"], n),
        "sex": rng.choice(["f", "m"], n),
        "age": rng.integers(20, 81, n).astype(float),
        "seen": pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(365, size=n), "D"),
        "stage": rng.integers(1, 5, n),
    }
    return pd.DataFrame(columns | {"y": rng.integers(3, size=n), "luck": rng.random(n), "w": rng.uniform(1, 3, n)})


def erring(rows, inside, classes=3):
    truth = rows.y % classes
    return rows.assign(y=truth, p=(truth + (rows.luck < np.where(inside, 0.5, 0.1))) % classes)


def found(rows, model="model", key="weak_spots", **keys):
    return run(rows, **KEYS | keys)["models"][model][key]


@pytest.mark.parametrize(
    ("inside", "where", "description"),
    [
        ("site == 'east'", {"site": "east"}, "site is “east”"),
        ("site == 'north' and age > 65", {"site": "north", "age": {"above": 65}}, "site is “north” and age is over 65"),
        ("30 < age <= 40", {"age": {"above": 30, "max": 40}}, "age is over 30 but at most 40"),
        ("seen >= '2026-10-01'", {"seen": {"above": "2026-09-30"}}, "seen is after 2026-09-30"),
        (
            "site == 'west' and sex == 'f' and stage == 4",
            {"site": "west", "sex": "f", "stage": "4"},
            "site is “west”, sex is “f” and stage is 4",
        ),
    ],
)
def test_a_planted_spot_is_found_once_and_its_where_selects_it(inside, where, description):
    rows = people()
    rows = erring(rows, rows.eval(inside))
    (spot,) = found(rows)
    assert (spot["where"], spot["description"], spot["rows"]) == (where, description, rows.eval(inside).sum())
    assert spot["matrix"] == overall(run(rows, **KEYS | {"explore": None}, where=spot["where"]))["matrix"]


def test_a_spot_has_its_own_numbers_and_an_interval_that_allows_for_the_search():
    rows = people()
    inside = rows.eval("site == 'north' and sex == 'm'")
    rows = erring(rows, inside)
    (spot,), right = found(rows, show="site"), rows.y == rows.p
    assert (spot["there"]["value"], spot["elsewhere"]["value"]) == approx((right[inside].mean(), right[~inside].mean()))
    assert spot["level"] == approx(1 - 0.1 / 3 / 10 / 8)  # three sizes, ten pairs of columns, and 4 by 2 groups
    assert ends(spot["there"]) == approx(
        proportion_confint(right[inside].sum(), inside.sum(), 1 - spot["level"], "wilson")
    )
    assert spot["share_of_errors"] == approx((~right[inside]).sum() / (~right).sum())
    assert [example["row"] for example in spot["examples"]] == (1 + np.flatnonzero(inside & ~right)[:5]).tolist()


def test_two_spots_are_both_found_the_graver_first_and_a_copy_of_a_column_adds_none():
    rows = people(30_000)
    rows = erring(rows, rows.eval("site == 'east' or (stage == 1 and age <= 30)")).assign(
        region=lambda r: r.site + "ern"
    )
    wheres = [spot["where"] for spot in found(rows, explore=[*KEYS["explore"], "region"])]
    assert wheres[0] in ({"site": "east"}, {"region": "eastern"})
    assert wheres[1:] == [{"age": {"max": 30}, "stage": "1"}]


@pytest.mark.parametrize(
    ("among", "metrics", "words"),
    [
        ("y == 1", ["recall"], "“1” rows are missed"),
        ("y == 0", ["fpr"], "“0” rows are wrongly flagged"),
        ("y >= 0", ["recall", "fpr"], "of all misses and"),
    ],
)
def test_misses_and_false_alarms_are_told_apart(among, metrics, words):
    rows = people().assign(y=lambda rows: rows.y % 2)
    (spot,) = found(erring(rows, rows.eval(f"site == 'north' and {among}"), 2), task="binary")
    assert [each["metric"] for each in (spot, *spot["also"])] == metrics
    assert words in spot["message"]


def test_a_group_with_more_positives_is_no_weak_spot_for_that():
    rows = people()
    rows["y"] = (np.random.default_rng(1).random(len(rows)) < np.where(rows.site == "north", 0.8, 0.1)) * 1
    assert found(rows.assign(p=rows.y * (rows.luck > 0.4)), task="binary") == []


def test_a_regression_and_a_multilabel_task_have_spots_too():
    rows = people()
    inside = rows.site == "south"
    (spot,) = found(rows.assign(p=rows.y + (rows.luck - 0.5) * (1 + inside)), task="regression")
    assert (spot["where"], spot["there"]["value"]) == ({"site": "south"}, approx(abs(2 * rows.luck[inside] - 1).mean()))
    flags = erring(rows, inside, 2).assign(y_a=1, p_a=1).rename(columns={"y": "y_b", "p": "p_b"})
    (spot,) = found(flags, task="multilabel", truth="y_{label}", prediction="p_{label}", labels=["a", "b"])
    assert spot["where"] == {"site": "south"}
    assert {frozenset((each["truth"], each["predicted"])) for each in spot["examples"]} == {
        frozenset(("b", "(not this label)"))
    }


def test_missing_values_and_pooled_rare_groups_can_be_spots():
    rows = people()
    rows.loc[:599, "age"] = np.nan
    rows.loc[11_000:, "site"] = [f"village {number // 2}" for number in range(1000)]
    rows = erring(rows, rows.age.isna() | (rows.index >= 11_000))
    rare, missing = found(rows)
    assert missing["where"] == {"age": "(missing)"}
    assert rare["where"] == {"site": {"not": ["east", "north", "south", "west", "(missing)"]}}
    assert [run(rows, **KEYS, where=spot["where"])["rows"]["used"] for spot in (rare, missing)] == [1000, 600]


def test_a_gap_that_is_sure_but_small_is_left_alone():
    rows = people(200_000)
    assert found(rows.assign(p=(rows.y + (rows.luck < np.where(rows.sex == "f", 0.13, 0.1))) % 3)) == []


def test_a_spot_under_min_rows_is_not_named():
    rows = people()
    rows.loc[:39, "site"] = "clinic"
    rows = erring(rows, False).assign(p=lambda rows: np.where(rows.site == "clinic", (rows.y + 1) % 3, rows.p))
    assert found(rows)[0]["where"] == {"site": "clinic"}
    assert found(rows, min_rows=50) == []


def test_one_unlucky_patient_is_no_spot_once_the_cluster_is_named():
    rows = people().assign(patient=np.arange(12_000) // 40)
    rows.loc[:39, "site"] = "clinic"
    rows = erring(rows, False).assign(p=lambda rows: np.where(rows.patient == 0, (rows.y + 1) % 3, rows.p))
    assert found(rows) and not found(rows, cluster="patient")


def test_frequency_weights_are_repeated_rows():
    rows = people(3000).assign(w=lambda rows: rows.w.round().astype(int))
    rows = erring(rows, rows.eval("site == 'north' and age > 50"))
    weighted = found(rows, weight={"column": "w", "kind": "frequency"}, examples=0)
    assert weighted
    assert_same(weighted, found(rows.loc[rows.index.repeat(rows.w)], examples=0), skip=("rows",))


@pytest.mark.usefixtures("files_apart")
@pytest.mark.parametrize("design", [{}, {"weight": SAMPLING}, {"cluster": "c"}])
def test_any_split_and_any_order_give_the_same_spots(tmp_path, design):
    rows = people().assign(c=np.arange(12_000) // 4)
    rows = erring(rows.assign(age=rows.age + rows.w), rows.eval("site == 'north' and age > 60"))
    for number, part in enumerate(np.array_split(rows.sort_values(["site", "age"]).index, 5)):
        rows.loc[part].to_csv(tmp_path / f"{number}.csv", index=False)
    whole = found(rows, examples=0, **design)
    assert whole
    assert_same(found(tmp_path / "*.csv", examples=0, **design), whole)


@pytest.mark.parametrize("design", [{}, {"weight": SAMPLING}, {"cluster": "c"}])
def test_a_better_model_can_be_worse_in_one_spot(design):
    rows = people().assign(c=np.arange(12_000) // 4)
    rows["old"] = (rows.y + (np.random.default_rng(1).random(12_000) < 0.25)) % 3
    inside = rows.eval("site == 'west' and sex == 'f'")
    rows, keys = (
        erring(rows, inside),
        {"prediction": None, "models": {"old": {"prediction": "old"}, "new": {"prediction": "p"}}},
    )
    results = run(rows, **KEYS | keys, **design)
    (spot,) = results["models"]["new"]["worse_spots"]
    change = ((rows.y == rows.p) * 1 - (rows.y == rows.old))[inside]
    assert spot["where"] == {"site": "west", "sex": "f"}
    assert spot["there"]["value"] == approx(np.average(change, weights=rows.w[inside] if "weight" in design else None))
    assert spot["there"]["high"] < 0 < spot["elsewhere"]["low"]
    assert "it is worse than “old”: accuracy differs by −" in said(results, "worse_spot")[0]
    assert all(rows.old[each["row"] - 1] == int(each["truth"]) != int(each["predicted"]) for each in spot["examples"])


def test_the_page_gives_the_spot_in_words_with_its_matrix_and_its_where():
    table = {"g": ["a"] * 100 + ["b"] * 900, "y": ["sick"] * 1000, "p": ["well"] * 41 + ["sick"] * 851 + ["well"] * 108}
    result = reportgen.evaluate(table, task="binary", truth="y", prediction="p", positive="sick", explore="g")
    sentence = (
        "Where g is “a” (100 rows, 10.0% of all), 41.0% of the “sick” rows are missed, against 12.0% elsewhere. "
        "These rows hold 28% of all misses."
    )
    page = report_of(result)
    assert said(result.data, "weak_spot") == [sentence] and sentence in prose(page)
    assert records(named(page, "spot-1-table")) == [{"Metric": "Recall", "In the spot": "59.0%", "Elsewhere": "88.0%"}]
    assert named(page, "spot-1-table-heatmap").views[0].cells[0] == ["59", "41"]
    assert "No weak spot stands out" in prose(report_of(reportgen.evaluate(erring(people(), False), **KEYS)))


@pytest.mark.parametrize("stray", ["unknown", "#DIV/0!", "about 50"])
def test_codes_are_explored_as_groups_when_asked_and_a_stray_word_is_named(tmp_path, stray):
    rows = people().assign(shop=np.arange(12_000) % 40)
    rows = erring(rows, rows.shop == 17)
    assert [spot["where"] for spot in found(rows, explore=[{"column": "shop", "as": "groups"}])] == [{"shop": "17"}]
    rows.astype({"age": object}).replace({"age": {50: stray}}).to_csv(tmp_path / "d.csv")
    with pytest.raises(DataError, match=f"'age' holds '{stray}'.*as: groups"):
        found(tmp_path / "d.csv")
    assert found(tmp_path / "d.csv", missing=stray) == []


def test_an_id_and_a_models_own_output_are_refused():
    rows = erring(people(30_000), False).assign(id=lambda rows: "row " + rows.index.astype(str))
    with pytest.raises(DataError, match="Leave out ids"):
        found(rows, explore="id")
    with pytest.raises(ConfigError, match="by construction"):
        found(rows, explore="p")


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_a_few_repeats_of_the_simulation(task):
    assert sum(map(bool, spots(Trial(task, "clusters", 1000, False, 6)))) <= 1
    assert sum([spot["where"] for spot in each] == [PLANTED] for each in spots(Trial(task, "", 5000, True, 6))) >= 4


@pytest.mark.parametrize("column", ["age", "seen"])
@pytest.mark.parametrize("spellings", [["NA"], ["", "NA", "null"], [""]])
def test_the_where_of_a_spot_of_missing_values_selects_every_spelling_of_them(tmp_path, column, spellings):
    rows = people().assign(seen=lambda rows: "2026-01-" + (10 + rows.index % 20).astype(str))
    inside = rows.index % 7 == 0
    rows = erring(rows, inside).astype({column: object})
    rows.loc[inside, column] = np.resize(spellings, inside.sum())
    rows.to_csv(tmp_path / "d.csv")
    (spot,) = found(tmp_path / "d.csv", explore=column)
    selected = run(tmp_path / "d.csv", **KEYS | {"explore": None}, where=spot["where"])
    assert (spot["description"], spot["rows"]) == (f"{column} is missing", inside.sum())
    assert selected["rows"]["used"] == inside.sum()
