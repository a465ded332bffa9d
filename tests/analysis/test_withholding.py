"""No small group follows from what pages show of the others."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.stats.groups import Groups
from reportgen.tally.overlaps import overlaps_of, parts_of
from tests.document.reading import BINARY, column, document, named, outcomes, prose, records
from tests.stats.samples import flat, run


def test_the_only_small_group_is_shown_as_one_with_the_next_smallest():
    found = document(outcomes(north=(9, 1, 1, 9), south=(5, 1, 0, 4), zenda=(0, 1, 0, 0)), **BINARY, slices=["g"])
    rows = [(row["g"], row["Rows"], row["Recall"]) for row in records(named(found, "slice-g"))]
    assert rows == [("north", "20", "90.0%"), ("south + 1 small group", "11", "71.4%")]
    assert "Such rows are shown together with “south”" in prose(found)
    assert "83.3%" not in repr(found)  # the recall of south alone, which is 5 of 6


def test_small_groups_that_cover_each_other_cost_no_other_its_numbers():
    found = document(outcomes(north=(9, 1, 1, 9), a=(0, 3, 0, 0), b=(2, 0, 0, 0)), **BINARY, slices=["g"])
    assert column(named(found, "slice-g"), "g") == ["north"]


@pytest.mark.parametrize("design", [{}, {"cluster": "c"}, {"weight": {"column": "w", "kind": "sampling"}}])
def test_a_pool_has_the_numbers_that_its_rows_would_have_under_one_name(design):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"g": ["a"] * 60 + ["b"] * 90 + ["c"] * 70 + ["z"] * 2, "y": rng.integers(2, size=222)})
    rows = rows.assign(p=rng.random(222), q=rng.random(222), c=np.arange(222) // 2, w=rng.uniform(1, 3, 222))
    keys = {"task": "binary", "truth": "y", "models": {"p": {"score": "p"}, "q": {"score": "q"}}, **design}
    keys["slices"] = [{"column": "g", "reference": "a"}]
    results, name = run(rows, **keys), "c + 1 small group"
    pool = results["models"]["q"]["pools"]["g"]
    merged = run(rows.replace({"g": {"c": name, "z": name}}), **keys)["models"]["q"]
    assert results["covers"] == {"g": ["c"]}  # and not the reference, though that is smaller
    expected = {key: merged[key]["g"][name] for key in ("against_baseline", "ratios", "differences")}
    expected |= {"name": name, "view": merged["slices"]["g"][name], "gaps": merged["gaps"]["g"]}
    assert flat(pool) == pytest.approx(flat(expected))


@pytest.mark.parametrize("seed", range(40))
def test_no_small_group_of_a_crossed_slice_is_a_combination_of_the_sums_shown(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 6, 2)
    sizes = np.where(rng.random(shape) < 0.15, rng.integers(0, 5, shape), rng.integers(5, 30, shape))
    cells = pd.DataFrame([(f"a{i}", f"b{j}", n) for (i, j), n in np.ndenumerate(sizes) if n], columns=["a", "b", "n"])
    rows = cells.loc[cells.index.repeat(cells.n)].reset_index().assign(t=lambda r: r.index % 2, p=1)
    results = reportgen.evaluate(rows, **BINARY, slices=["a", "b", ["a", "b"]]).data
    sums = [np.ones(len(cells))]
    for name, groups in (("a", cells.a), ("b", cells.b), ("a × b", cells.a + " × " + cells.b)):
        is_large = cells.n.groupby(groups).transform("sum") >= 5
        sums += [groups == each for each in set(groups[is_large]) - set(results.get("covers", {}).get(name, ()))]
    shown = np.array(sums, float)
    is_known = np.isclose(np.diag(np.linalg.pinv(shown) @ shown), 1)
    assert not (is_known & (cells.n < 5)).any()


@pytest.mark.parametrize("slices", [["town", "county"], ["county", "town"]])
@pytest.mark.parametrize("files", [1, 7])
def test_a_small_town_is_covered_within_its_own_county(slices, files, tmp_path):
    towns = {("Ash", "east"): 30, ("Elm", "east"): 20, ("Zed", "east"): 1, ("Fir", "west"): 6, ("Oak", "west"): 40}
    rows = pd.DataFrame([key for key, n in towns.items() for _ in range(n)], columns=["town", "county"])
    rows = rows.assign(t=rows.index % 2, p=1)
    for number, part in enumerate(np.array_split(rows.index, files)):
        rows.loc[part].to_csv(tmp_path / f"{number}.csv", index=False)
    results = reportgen.evaluate(tmp_path / "*.csv", **BINARY, slices=slices).data
    assert results["covers"] == {"town": ["Elm"]}  # Fir is smaller, but east less Ash and Elm would be Zed


def test_overlaps_of_batches_join_into_those_of_all_rows():
    def batch(towns, counties):
        def grouping(names):
            keys, codes = np.unique(list(names), return_inverse=True)
            return Groups.of(codes, len(keys)), [(key,) for key in keys.tolist()]

        return overlaps_of({"town": grouping(towns), "county": grouping(counties)})

    parts = parts_of(batch("abc", "XYZ") | batch("bd", "XZ"), "town", "county")
    assert [[sorted(key for (key,) in side) for side in part] for part in parts] == [
        [["a", "b"], ["X", "Y"]],
        [["c", "d"], ["Z"]],
    ]
