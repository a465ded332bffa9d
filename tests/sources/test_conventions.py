"""The decimal mark, the order in a date, the width of floats and rows of totals belong to the whole dataset."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from reportgen.config import from_mapping
from reportgen.pipeline.rows import RowQuery, rows_as_csv

MONTHS = [{"column": "d", "by": "month"}]


@pytest.fixture
def files(tmp_path):
    """Writes a.csv, b.csv and so on below one header, and gives their names."""

    def files(header, *bodies):
        names = [f"{letter}.csv" for letter, _ in zip("abcd", bodies, strict=False)]
        for name, body in zip(names, bodies, strict=True):
            (tmp_path / name).write_text(f"{header}\n{body}\n")
        return names

    return files


@pytest.fixture(params=["whole", "small"])
def blocks(request):
    if request.param == "small":
        request.getfixturevalue("small_blocks")


@pytest.mark.parametrize(
    ("bodies", "truth"),
    [
        (["1.200;1", "950,25;1"], [1200, 950.25]),
        (["1,200;1", "950,25;1"], [1.2, 950.25]),
        (["1,200;1", "950.25;1"], [1200, 950.25]),
        (["1.200;1", "2;1.234.567"], [1200, 2]),
        (["250.000;249.100,5"], [250_000]),
        (["1,200;1.200", "0,5;0.5"], [1.2, 0.5]),
        (["0,5;1", "0.25;1"], [0.5, 0.25]),
    ],
)
def test_a_clue_to_the_decimal_mark_counts_wherever_it_is(read, files, blocks, bodies, truth):
    assert read(task="regression", path=files("t;p", *bodies)).truth == truth
    assert read(task="regression", path=files("t;p", "\n".join(bodies[::-1]))).truth == truth[::-1]


def test_files_that_conflict_on_an_ambiguous_value_are_both_named(refusal, files):
    message = refusal(task="regression", path=files("t;p", "1,5;2,5", "3;0.5", "1.200;1"))
    assert message.startswith("c.csv:2: the column 't' holds '1.200'")
    assert "a.csv:2 has '1,5' but b.csv:2 has '0.5'" in message
    message = refusal(path=files("t,p,d", "a,a,13/02/2024", "a,a,02/14/2024"), slices=MONTHS)
    assert "a.csv:2 has '13/02/2024' but b.csv:2 has '02/14/2024'" in message


def test_a_declared_mark_does_not_misread_a_file_that_shows_the_other(refusal, files):
    assert "b.csv:2 has '2.5'" in refusal(task="regression", path=files("t;p", "1.234;1", "2.5;1"), decimal=",")


def test_a_weight_with_a_mark_between_thousands(read, files):
    found = read(
        task="regression", path=files("t;p;n", "1;1;1.200", "0,5;1;3"), weight={"column": "n", "kind": "frequency"}
    )
    assert found.joined("weights") == [1200, 3]


def test_a_models_own_file_has_its_own_mark(read, refusal, tmp_path):
    truth, keys = "k;t\n1;1.200\n2;2,5\n", {"id": "k", "models": {"model": {"path": "m.csv", "prediction": "p"}}}
    (tmp_path / "m.csv").write_text("k,p\n1,1.200\n2,2.5\n")
    for declared in ({}, {"decimal": ","}):
        found = read(truth, "regression", **keys, **declared)
        assert (found.truth, found.output) == ([1200, 2.5], [1.2, 2.5])
    (tmp_path / "m.csv").write_text("k,p\n1,1.200\n2,2.500\n")
    assert refusal(truth, "regression", **keys).startswith("m.csv:2")


@pytest.mark.parametrize(
    ("bodies", "keys"),
    [
        (["1.234;2;2024-01-02", "2.5;NA;2024-01-03"], {}),
        (["1,234;2,5;13.01.2024\n1;1;01.02.2024", "2,5;1,234;14.01.2024"], {}),
        (["1,234;2;1/2/24", "2;2;1/3/24"], {"decimal": ",", "date_format": "%m/%d/%y"}),
    ],
)
def test_clean_files_are_read_once(source, files, bodies, keys):
    def passes(opened):
        calls.append(opened.settle(sum((b.spellings for part in opened.parts for b in part.batches()), Counter())))

    calls, spread = [], lambda *_: pytest.fail("the files were searched for clues")
    source(task="regression", path=files("t;p;d", *bodies), slices=MONTHS, **keys).read(passes, spread)
    assert len(calls) == 1


def test_the_search_for_clues_can_run_on_other_machines(source, small_blocks):
    def spread(function, items):
        return [pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(item))) for item in items]

    def truth(opened):
        return [value for part in opened.parts for batch in part.batches() for value in batch.truth]

    opened = source("t;p\n1,200;1\n" + "1;1\n" * 9 + "0,5;1\n", "regression")
    assert opened.read(truth, spread)[0] == 1.2


def test_rows_reads_by_the_conventions_of_the_build(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = {"task": "regression", "truth": "t", "prediction": "p", "bins": [0, 1000, 2000]}
    config = from_mapping({"datasets": [{"name": "d", "path": files("t;p", "1.200;1.100", "2,5;3"), **keys}]})
    assert "".join(rows_as_csv(config, "d", RowQuery("1500", "1500"))).splitlines()[1:] == ["a.csv:2,1.200,1.100"]


@pytest.mark.parametrize("code", ["-99,9", "-99.9"])
@pytest.mark.parametrize("keys", [{}, {"decimal": ","}])
def test_a_missing_code_with_a_decimal_comma(read, code, keys):
    found = read("t;p;g\n1,5;1;-99,90\n-99,9;2;a\n1;-99,90;a\n", "regression", missing=[code], slices=["g"], **keys)
    assert (found.truth, found.groups["g"]) == ([1.5], ["(missing)"])


def test_a_clue_to_the_order_in_a_date_counts_wherever_it_is(read, files, blocks):
    path = files("t,p,d", "a,a,01/03/2024", "a,a,2024-05-01\na,a,Tue 13/02/2024")
    assert read(path=path, slices=MONTHS).groups["d"] == ["2024-03", "2024-05", "2024-02"]


@pytest.mark.parametrize(
    ("dates", "date_format"),
    [(["24/03/05", "24/03/25"], "%y/%m/%d"), (["24-Mar-05", "24-Mar-06"], "%y-%b-%d")],
)
def test_a_short_year_that_may_come_first(read, refusal, files, dates, date_format):
    path = files("t,p,d", *(f"a,a,{date}" for date in dates))
    assert "`date_format" in refusal(path=path, slices=MONTHS)
    assert read(path=path, slices=MONTHS, date_format=date_format).group_order["d"] == ["2024-03"]


def test_a_short_year_is_otherwise_last(read, files):
    path = files("t,p,d", "a,a,05/03/24", "a,a,25/03/24")
    assert read(path=path, slices=MONTHS).group_order["d"] == ["2024-03"]


def test_float32_beside_wider_numbers_is_read_as_it_prints(read, files, tmp_path):
    pd.DataFrame({"t": [1], "s": np.float32([0.6])}).to_parquet(tmp_path / "n.parquet")
    assert read(task="binary", score="s", path="n.parquet").batches[0].outputs["model"].dtype == np.float32
    assert read(task="binary", score="s", path=["n.parquet", *files("t,s", "0,0.6")]).output == [0.6, 0.6]


def test_a_stored_class_takes_the_spelling_of_a_written_one(read, files, tmp_path):
    pd.DataFrame({"t": [1.0], "p": [2.0]}).to_parquet(tmp_path / "n.parquet")
    assert read(path=["n.parquet", *files("t,p", "1.0,1.0")]).classes == ["1.0", "2"]


QUARTERS = "Q1,10,11\nQ2,12,11\nQ3,13,15\nQ4,11,10"
SECOND_YEAR = "Q1,20,21\nQ2,22,21\nQ3,23,25\nQ4,21,20"


@pytest.mark.parametrize(
    ("bodies", "place"),
    [
        ([f"{QUARTERS}\n,46,47\nSource: finance,,"], "a.csv:6"),
        ([f",46,47\n{QUARTERS}"], "a.csv:2"),
        ([QUARTERS, ",46,47"], "b.csv:2"),
        ([f"{QUARTERS}\n,46,47", f"{SECOND_YEAR}\n,86,87"], "a.csv:6"),
        ([SECOND_YEAR, f"{QUARTERS}\n,46,47"], "b.csv:6"),
        ([f"{QUARTERS}\n,46,47\n{SECOND_YEAR.replace(',2', ',1')}\nQ5,1,1\n,47,48"], "a.csv:12"),
        ([f"{QUARTERS}\nTotal,46,47\n{SECOND_YEAR}\nTotal,86,87\nGrand total,132,134"], "a.csv:6"),
        (["a,10,\nb,12,11\nc,13,15\nd,11,10\n,46,36"], "a.csv:6"),
        (["a,1,1\nb,2,1\nc,1,2\nTotal,4,4"], "a.csv:5"),
        (["a,-30,-20\nb,42,40\nc,-7,-9\nSum:,5,11"], "a.csv:5"),
        (["a,10.1,9\nb,12.2,13\nc,13.3,12\nTOTAL (rounded),35.7,34"], "a.csv:5"),
        (["a,1.5,2\n" * 1000 + ",1500,2000"], "a.csv:1002"),
    ],
)
def test_a_row_of_totals_is_found_wherever_it_is(refusal, files, blocks, bodies, place):
    assert refusal(task="regression", path=files("name,t,p", *bodies)).startswith(f"{place}: this row holds the sums")


def test_a_lone_subtotal_is_found_by_its_caption(read, refusal, files, blocks):
    rows = "a,12,11\nb,30,28.5\nc,7,9\n{},37,37.5\nd,90,81\ne,15,14\nf,61,70\n"
    assert ":5: this row holds the sums" in refusal(
        task="regression", path=files("name,t,p", rows.format("North total"))
    )
    assert len(read("name,t,p\n" + rows.format("x"), "regression").truth) == 7


@pytest.mark.parametrize(
    "rows",
    [
        [(0, 0), (1, 1), (0, 0), (1, 1), (0, 0), (1, 1), (0, 0), (3, 3)],
        [(2, 1), (1, 2), (3, 3), (2, 2), (1, 1), (9, 9)],
        [(10, 10), (20, 20), (30, 30), (60, 60)],
        [(10, 11), (12, 11), (13, 15), (11, 10), (46, 41)],
        [(10, 10)] * 100 + [(100, 100)] * 10,
        [(1e308, 1e308)] * 5,
    ],
)
def test_what_adds_up_by_chance_is_no_total(read, rows):
    assert len(read("name,t,p\n" + "".join(f"x,{t},{p}\n" for t, p in rows), "regression").truth) == len(rows)


_CASES = "a,10,12\nb,20,18\nc,31,35\nd,40,38\n"


@pytest.mark.parametrize("ending", ["Average,25.25,25.75\n", "mean:,25.3,25.8\nSD,13.05,12.7\n"])
def test_a_row_of_averages_is_refused(refusal, files, ending):
    assert ":6: this row holds the sums or averages" in refusal(task="regression", path=files("n,t,p", _CASES + ending))


@pytest.mark.parametrize(
    "ending", ["e,25.25,25.75\n", "all,25.25,25.75\n", "Average,28,25\n", "Average,25,26\nAverage,25.25,25.75\n"]
)
def test_a_middling_case_is_no_row_of_averages(read, ending):
    assert len(read("n,t,p\n" + _CASES + ending, "regression").truth) == 4 + ending.count("\n")
