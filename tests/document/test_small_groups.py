"""No page names or shows a group with fewer rows than `min_rows`."""

import pytest

import reportgen
from reportgen.document import blocks
from reportgen.document.changes import Side, changes
from reportgen.document.overview import overview
from reportgen.render import Renderer
from tests.document.reading import BINARY, column, document, named, of_kind, outcomes, prose, records, report_of

RENDERER = Renderer()
ROWS = outcomes(north=(9, 1, 1, 9), south=(3, 0, 0, 2), zenda=(0, 4, 0, 0))
POOL = "south + 1 small group"
TASKS = [
    BINARY,
    {"task": "multiclass", "truth": "t", "models": {"a": {"prediction": "p"}, "b": {"prediction": "t"}}},
    {"task": "multilabel", "labels": ["x"], "truth": "t{label}", "prediction": "p{label}"},
    {"task": "regression", "truth": "t", "prediction": "p", "bins": [-1, 0.5, 2]},
]


def evaluated(rows=ROWS, keys=BINARY, **more):
    """With a check and more findings than the top of a report holds, which all name the small group."""
    result = reportgen.evaluate(rows | {"tx": rows["t"], "px": rows["p"]}, **keys, slices=["g"], **more)
    told = {"model": result.models[0], "message": "“zenda” is poor.", "public_message": "A small group is poor."}
    result.data["findings"] = [told | {"code": "slice_disparity", "severity": "warning"}] * 4
    result.data["checks"] = [told | {"metric": "accuracy", "passed": False, "rule": "A rule", "limits": {"min": 1}}]
    return result


def everything_in(found):
    exported = [list(export.rows()) for export in of_kind(found, blocks.Export)]
    return repr([found, exported])


@pytest.mark.parametrize("keys", TASKS)
def test_a_small_group_is_in_no_block_unless_the_report_is_whole(keys):
    result = evaluated(keys=keys)
    page = report_of(result, as_review=True)
    assert "zenda" not in everything_in(page) + everything_in(overview(result.results))
    assert "south" in everything_in(page)
    assert "Not shown apart, with under 5 rows each: 1 of 3 groups." in prose(page)
    assert column(named(page, "check-results"), "Found") == ["A small group is poor."]
    tables = RENDERER.tables(report_of(result, whole=True))
    assert [name for name, data in tables.items() if name.startswith("slice") and b"zenda" not in data] == []
    assert b"zenda" in tables["check-results.csv"]
    assert b"zenda" in tables["findings-raised.csv"]


@pytest.mark.parametrize(
    ("min_rows", "shown"), [(1, ["north", "south", "zenda"]), (5, ["north", POOL]), (6, ["north"])]
)
def test_a_group_needs_min_rows(min_rows, shown):
    found = report_of(evaluated(min_rows=min_rows))
    assert column(named(found, "slice-g"), "g") == named(found, "recall-by-g").categories == shown
    assert ("Not shown" in prose(found)) == (min_rows > 1)


@pytest.mark.parametrize("keys", TASKS[::2])
@pytest.mark.parametrize(
    ("kind", "shown"),
    [("frequency", {"north": "20", "south": "5", "zenda": "8"}), ("sampling", {"north": "20", POOL: "9"})],
)
def test_frequency_weights_count_as_rows_and_sampling_weights_do_not(keys, kind, shown):
    weights = [2 if group == "zenda" else 1 for group in ROWS["g"]]
    found = report_of(evaluated(ROWS | {"w": weights}, keys, weight={"column": "w", "kind": kind}))
    assert {row["g"]: row["Rows"] for row in records(named(found, "slice-g"))} == shown


def test_a_gap_gives_away_neither_the_name_nor_the_value_of_a_small_group():
    result = evaluated(outcomes(north=(9, 1, 1, 9), ruritania=(3, 0, 0, 0), zenda=(0, 4, 0, 0)))
    gap = {"value": 0.9, "low": 0.2, "high": 1.0, "method": "extremes"}
    result.data["models"]["model"]["gaps"]["g"] = [
        {"metric": "recall", "highest": "north", "lowest": "zenda", "difference": gap}
    ]
    table = named(report_of(result), "gaps-g")
    assert list(records(table)[0].values()) == ["Recall", "north", "a group of under 5 rows", "withheld", ""]
    assert [(cell.detail, cell.value, cell.low) for cell in table.rows[0][2:4]] == [("", None, None)] * 2


def test_a_trend_skips_a_small_period():
    table = outcomes(**{"2024-01-05": (9, 1, 0, 5), "2024-02-01": (0, 1, 0, 0), "2024-03-09": (2, 8, 0, 5)})
    chart = named(document(table, **BINARY, slices=[{"column": "g", "by": "month"}]), "recall-by-g")
    assert chart.x.categories == ["2024-01 + 1 small group", "2024-03"]
    assert chart.caption.endswith("Periods with under 5 rows are skipped.")


def test_a_slice_of_only_small_groups_says_so_and_no_more():
    found = document(outcomes(a=(1, 1, 0, 0), b=(0, 0, 1, 1)), **BINARY, slices=["g"])
    (section,) = (section for section in of_kind(found, blocks.Section) if section.title == "By g")
    assert prose(section).startswith("Not shown, with under 5 rows each: 2 of 2 groups.")
    assert len(section.blocks) == 1


@pytest.mark.parametrize("zenda", [(1, 3, 0, 0), (9, 9, 0, 0), (0, 0, 0, 0)])
def test_a_diff_leaves_out_a_group_that_is_small_on_either_side(zenda):
    small, other = evaluated(), evaluated(outcomes(north=(8, 2, 1, 9), south=(3, 0, 0, 2), zenda=zenda))
    other.data["findings"], other.data["checks"] = [], []
    for old, new in ((small, other), (other, small)):
        found = changes(Side("old", old.results), Side("new", new.results))
        assert "zenda" not in everything_in(found)
        assert "g: north" in everything_in(found)
        assert "Not shown: changes in 1 group of under 5 rows." in prose(found)


def test_a_diff_goes_by_the_stricter_min_rows():
    internal, public = evaluated(), evaluated(outcomes(north=(8, 2, 1, 9)))
    internal.data["min_rows"] = 1
    assert "g: zenda" not in everything_in(changes(Side("old", internal.results), Side("new", public.results)))
