import csv
import io
import re
from html.parser import HTMLParser
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.document import blocks
from reportgen.document.overview import overview
from reportgen.document.report import SECTIONS, report
from reportgen.render import Renderer
from reportgen.tasks import SectionName
from tests.document.reading import PATIENTS, SCORED, document, named, of_kind, prose, report_of

RENDERER = Renderer()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.ids, self.targets, self.hidden = "", [], set(), False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes, self.hidden = dict(attributes), tag in ("script", "style")
        self.ids += [attributes["id"]] if "id" in attributes else []
        self.targets |= {attributes["href"][1:]} if attributes.get("href", "").startswith("#") else set()

    def handle_data(self, data):
        self.text += "" if self.hidden else data


def test_the_four_views_and_their_margins():
    (heatmap,) = of_kind(
        document(task="binary", labels=["sick", "well"], positive="sick", counts=[[6, 4], [2, 8]]), blocks.Heatmap
    )
    assert {view.key: (view.cells, view.row_margin, view.column_margin) for view in heatmap.views} == {
        "counts": ([["6", "4"], ["2", "8"]], ["10", "10"], ["8", "12"]),
        "joint": ([["30.0%", "20.0%"], ["10.0%", "40.0%"]], ["50.0%", "50.0%"], ["40.0%", "60.0%"]),
        "given_truth": ([["60.0%", "40.0%"], ["20.0%", "80.0%"]], ["50.0%", "50.0%"], ["40.0%", "60.0%"]),
        "given_predicted": ([["75.0%", "33.3%"], ["25.0%", "66.7%"]], ["50.0%", "50.0%"], ["40.0%", "60.0%"]),
    }
    assert heatmap.tags[0, 1] == "FN"
    assert [view.explanation.split()[-1] for view in heatmap.views[2:]] == ["recall.", "precision."]
    assert heatmap.readings[0, 1].startswith("False negatives: 4 of 20 rows (20%; 95% interval 8% to 42%) were")


def test_a_joint_matrix_is_read_in_plain_words():
    truth, predicted = [75] * 8 + [55] * 22, [55] * 2 + [75] * 6 + [55] * 22
    found = document(
        {"t": truth, "p": predicted}, task="regression", truth="t", prediction="p", bins=[40, 50, 60, 70, 80]
    )
    assert (
        "2 of 30 rows (7%) had a true value in the bin “(70, 80]” and a prediction in the bin “(50, 60]”. "
        "That is 25% of the rows with such a true value, and 8% of those with such a prediction."
    ) in prose(found)


def test_errors_stay_visible_beside_a_huge_diagonal():
    counts = [[10**6, 40, 0], [3, 10**6, 0], [0, 0, 10**6]]
    (heatmap,) = of_kind(document(task="multiclass", labels=list("abc"), counts=counts), blocks.Heatmap)
    shades = heatmap.views[0].shades
    assert 0.1 > shades[0][1] > shades[1][0] >= 0.05 > shades[0][2] == 0
    assert heatmap.views[0].deepest == "1,000,000"


def test_the_matrix_is_exported_in_four_views():
    tables = RENDERER.tables(document(task="multiclass", labels=["a", "b"], counts=[[3, 1], [0, 4]]))
    assert list(csv.reader(io.StringIO(tables["matrix.csv"].decode()))) == [
        ["truth", "predicted", "count", "joint", "given_truth", "given_predicted"],
        ["a", "a", "3", "0.375", "0.75", "1"],
        ["a", "b", "1", "0.125", "0.25", "0.2"],
        ["b", "b", "4", "0.5", "1", "0.8"],
    ]


def test_an_undefined_metric_shows_its_reason():
    found = document(task="binary", labels=[1, 0], counts=[[0, 5], [0, 5]])
    assert of_kind(found, blocks.Headline)[0].stats[1].meaning == "no row was predicted positive"


def test_a_review_says_what_was_not_provided():
    found = document(task="binary", labels=[1, 0], counts=[[6, 4], [2, 8]], review={"owner": "Radiology"})
    assert of_kind(found, blocks.Facts)[0].pairs[:3] == [
        ("Model", "not provided"),
        ("Version", "not provided"),
        ("Owner", "Radiology"),
    ]
    assert of_kind(found, blocks.Signatures)


def random_table(random, rows):
    levels = random.integers(1, 4)
    table = {name: random.integers(0, min(levels, 2), rows) for name in ("t_a", "t_b", "p_a", "p_b")}
    table |= {name: random.integers(0, levels**3, rows) / levels**3 for name in ("s_a", "s_b")}
    table |= {name: random.integers(0, levels**3 + 1, rows) for name in ("kind", "guess")}
    table |= {"c_0": table["s_a"], "c_1": 1 - table["s_a"], "w": 1 + random.integers(0, 3, rows) / 3}
    table |= {"g": random.choice(["x", "猫", ""], rows), "day": random.choice(["2024-01-05", "2024-03-09", ""], rows)}
    return pd.DataFrame(table)


SHAPES = [
    {"task": "binary", "truth": "t_a", "score": "s_a", "prevalence": [0.01], "costs": {"fp": 1, "fn": 3}},
    {"task": "binary", "truth": "t_a",
     "models": {"猫": {"prediction": "p_a"}, "犬": {"score": "kind", "thresholds": 1}}},
    {"task": "multiclass", "truth": "kind", "labels": range(28),
     "models": {"a": {"prediction": "guess"}, "A": {"prediction": "kind"}}},
    {"task": "multiclass", "truth": "t_a", "probabilities": "c_{label}", "checks": [{"metric": "mcc", "min": 0}]},
    {"task": "multilabel", "labels": ["a", "b"], "truth": "t_{label}", "thresholds": [0.5, 0.1],
     "models": {"one": {"score": "s_{label}"}, "two": {"prediction": "p_{label}"}}},
    {"task": "regression", "truth": "s_a", "models": {"one": {"prediction": "s_b"}, "two": {"prediction": "s_a"}}},
    {"task": "regression", "truth": "kind", "prediction": "guess", "bins": 40, "examples": 0},
]  # fmt: skip
DESIGNS = [{}, {"cluster": "guess"}, {"weight": {"column": "w", "kind": "sampling"}}]


@pytest.mark.parametrize("shape", range(len(SHAPES)))
@settings(max_examples=5)
@given(seed=st.integers(0, 999), rows=st.sampled_from([1, 2, 9, 60]), design=st.sampled_from(DESIGNS))
def test_any_small_dataset_gives_a_whole_page(shape, seed, rows, design):
    slices = ["g", {"column": "day", "by": "month"}]
    result = reportgen.evaluate(
        random_table(np.random.default_rng(seed), rows), slices=slices, **SHAPES[shape], **design
    )
    found = report(result.results, result.name)
    page = Page(RENDERER.html(found))
    assert not re.search(r"\b(nan|inf|None(?!:| of))\b", page.text)
    assert page.targets <= set(page.ids)
    assert len(page.ids) == len(set(page.ids))
    assert len(RENDERER.tables(found)) == len(of_kind(found, blocks.Table | blocks.Export))
    assert result.data["title"] in RENDERER.site_page(overview(result.results), "")


HOSTILE = st.lists(
    st.sampled_from(["<b>", "|", "*", "$$", "{{ x }}", "#", "[red]", "猫", "&amp;", "\\", "`", "</script>", "'"]),
    min_size=1,
    max_size=4,
)


@settings(max_examples=6)
@given(pieces=HOSTILE)
def test_users_text_is_on_the_page_and_in_the_tables_as_it_was_typed(pieces):
    text = {place: f"{place}{''.join(pieces)}" for place in ("label", "column", "group", "key", "title", "model")}
    table = {
        text["column"]: [text["label"], "other"] * 3,
        "s": [0.9, 0.1] * 3,
        "g": [text["group"]] * 6,
        "id": [text["key"], "k"] * 3,
    }
    keys = {"truth": text["column"], "positive": text["label"], "title": text["title"], "slices": ["g"], "show": ["id"]}
    found = document(table, task="binary", models={text["model"]: {"score": "s"}, "b": {"score": "s"}}, **keys)
    shown = Page(RENDERER.html(found)).text
    assert [place for place, typed in text.items() if typed not in shown] == []
    fields = {
        field
        for data in RENDERER.tables(found).values()
        for row in csv.reader(io.StringIO(data.decode()))
        for field in row
    }
    assert {text["label"], text["group"]} <= fields


def test_size_does_not_grow_with_rows_or_classes():
    random = np.random.default_rng(0)
    scores = random.random(300_000)
    binary = document({"t": random.random(len(scores)) < scores, "s": scores}, task="binary", truth="t", score="s")
    assert len(RENDERER.html(binary).encode()) < 400_000
    truth = random.integers(0, 1000, 100_000)
    guess = np.where(random.random(len(truth)) < 0.7, truth, random.integers(0, 1000, len(truth)))
    classes = document({"t": truth, "p": guess}, task="multiclass", truth="t", prediction="p")
    assert len(RENDERER.html(classes).encode()) < 1_500_000
    assert len(of_kind(classes, blocks.Heatmap)[0].labels) <= 12


def test_a_rare_base_rate_has_the_digits_of_its_counts():
    slider = named(document(task="binary", labels=[1, 0], counts=[[100, 49], [851, 99_000]]), "base-rate-slider")
    assert slider.frames[slider.start].position == "0.149% of 100,000"
    assert slider.caption.endswith("In these rows it is 0.149%.")


@pytest.mark.parametrize("spread", [1, 0.1])
def test_a_chosen_threshold_is_shown_rounded_and_exported_whole(spread):
    scores = [spread * (score + 2 / 3000) for score in PATIENTS["s"]]
    result = reportgen.evaluate(PATIENTS | {"s": scores}, **SCORED, thresholds=[{"min_recall": 0.75}])
    (point,) = result.data["models"]["model"]["overall"]["thresholds"]
    point["rounded"] = rounded = round(0.6 * spread, 2)
    result.data["findings"] = []
    found = report_of(result)
    text = Page(RENDERER.html(found)).text
    assert not re.search(r"\.\d{10}", text)
    assert set(re.findall(r"threshold (0\.\d+)", text)) == {str(rounded)}
    slider = named(found, "threshold-slider")
    assert (slider.frames[slider.start].position, slider.frames[slider.start].counts) == (str(rounded), list("3115"))
    positions = [float(frame.position) for frame in slider.frames]
    assert positions == sorted(set(positions))
    for position, frame in zip(positions, slider.frames, strict=True):
        assert sum(score >= position for score in scores) == int(frame.counts[0]) + int(frame.counts[2])
    assert repr(scores[2]) in RENDERER.tables(found)["threshold-table.csv"].decode()


def test_hidden_rows_and_durations_are_told_with_the_rows():
    result = reportgen.evaluate({"t": [1, 2, 3], "p": [1, 2, 4]}, task="regression", truth="t", prediction="p")
    result.data["remarks"] = {"hidden_rows": 2, "durations": ["t", "p"]}
    for found in (report_of(result), overview(result.results)):
        assert (
            "3 rows read, 3 used, none excluded. The rows read include 2 that a workbook hides. "
            "Durations in “t” and “p” were read as seconds."
        ) in prose(found)


def test_a_curve_of_one_point_and_a_slider_of_one_stop_make_a_page():
    result = reportgen.evaluate(PATIENTS, **SCORED)
    scores = result.data["models"]["model"]["overall"]["scores"]
    scores["curve"] = {key: values[-1:] for key, values in scores["curve"].items()}
    scores |= {"stops": [stop for stop in scores["stops"] if stop["threshold"] == 0.5], "gains": [], "calibration": []}
    found = report_of(result)
    assert "The line has few points" in Page(RENDERER.html(found)).text
    assert [frame.position for frame in named(found, "threshold-slider").frames] == ["0.5"]
    assert "evaluation/roc.svg" in RENDERER.markdown(found)


def test_a_group_whose_matrix_lists_only_its_own_labels_is_shown_on_all():
    table = {"t": list("aaccc" + "abbbc"), "p": list("accca" + "abbbc"), "g": list("xxxxxyyyyy")}
    result = reportgen.evaluate(table, task="multiclass", truth="t", prediction="p", slices=["g"])
    matrix = result.data["models"]["model"]["slices"]["g"]["x"]["matrix"]
    matrix |= {"labels": ["a", "c"], "truth_totals": [2, 3], "predicted_totals": [2, 3]}
    found = report_of(result)
    assert named(found, "matrix-g-x").views[0].cells == [["1", "0", "1"], ["0", "0", "0"], ["1", "0", "2"]]
    assert "x,c,a,1,0.2," in RENDERER.tables(found)["slice-matrices-g.csv"].decode()


def test_every_section_that_a_task_may_name_can_be_made():
    assert set(SECTIONS) == set(get_args(SectionName))


def test_rows_that_were_read_are_used_or_excluded():
    found = document({"t": [1, 0, 1, None], "p": [1, 0, 0, 1]}, task="binary", truth="t", prediction="p")
    assert "4 rows read, 3 used, 1 excluded (" in prose(found)
