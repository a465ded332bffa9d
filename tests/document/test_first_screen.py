"""The opening of a report, its terms, and what it keeps of many classes and labels."""

import html
import re
import shlex

import numpy as np
import pytest

import reportgen
from reportgen.config import from_mapping
from reportgen.document import blocks, explorer
from reportgen.document.overview import overview
from reportgen.document.whole_review import whole_review
from reportgen.render.colours import key_of
from reportgen.render.lettering import told_apart
from tests.document.reading import PATIENTS, SCORED, column, document, named, of_kind, prose, records, report_of
from tests.stats.samples import example
from tests.test_snapshots import lines_of


def erring(**wrong):
    """Models that each get so many of 200 rows wrong, half of them misses."""
    truth = np.arange(200) % 2
    return {
        "task": "binary",
        "truth": truth,
        "models": {m: {"prediction": truth ^ (np.arange(200) < n)} for m, n in wrong.items()},
    }


@pytest.mark.parametrize(
    ("wrong", "opening"),
    [
        ({"a": 60, "b": 20}, "b is better than a in recall: +20.0 points (95% interval +"),
        ({"a": 20, "b": 60}, "b is worse than a in recall: −20.0 points (95% interval −"),
        (
            {"a": 22, "b": 20},
            "b is not clearly better or worse than a. In recall it differs by +1.0 points (95% interval −",
        ),
    ],
)
def test_the_verdict_says_which_model_by_how_much_and_how_sure(wrong, opening):
    assert prose(document(**erring(**wrong))).startswith(opening)


def test_of_many_models_the_best_is_featured_and_the_others_are_counted():
    found = document(**erring(a=60, b=120, c=10, d=58, e=30))
    assert prose(found).startswith("c is better than a in recall: +25.0 points")
    assert "Against a in that metric, b is worse; d is not clearly different; e is better." in prose(found)
    assert {tabs.blocks[tabs.start].title for tabs in of_kind(found, blocks.Tabs)} == {"c"}


def test_the_weakest_class_and_label_are_named_at_the_top():
    found = document(task="multiclass", labels=list("abc"), counts=[[9, 1, 0], [4, 6, 0], [0, 2, 8]])
    assert blocks.plain(found.blocks[0].text).endswith(
        "The weakest class is “b”, where recall is 60.0% (31.3% to 83.2%)."
    )
    table = {"tx": [1, 1, 0], "px": [1, 1, 0], "ty": [1, 1, 0], "py": [1, 0, 1]}
    found = document(table, task="multilabel", labels=["x", "y"], truth="t{label}", prediction="p{label}")
    assert "The weakest label is “y”, where F1 is 0.500" in blocks.plain(found.blocks[0].text)
    assert of_kind(found, blocks.Glance)[0].pictures[0].views[0].cells == [["3", "1"], ["1", "1"]]


def test_a_candidates_failure_is_told_before_the_baselines_and_the_rest_are_counted():
    checks = [{"metric": name, "min": 0.95} for name in ("recall", "precision", "specificity")]
    result = reportgen.evaluate(**erring(a=60, b=20), checks=checks)
    (callout,) = (each for each in of_kind(overview(result.results), blocks.Callout) if each.kind == "fail")
    assert re.findall(r"(\w): (\w+) at least", blocks.plain(callout.text)) == [
        ("b", "Recall"),
        ("a", "Recall"),
    ]
    assert blocks.plain(callout.text).endswith("4 more failed. See the checks.")


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_clinical_terms_are_used_throughout(task):
    random = np.random.default_rng(1)
    table, keys = example(task, random, 60, classes=3)
    table["site"] = random.choice(["north", "south"], 60)
    if task == "binary":
        keys |= {"thresholds": [{"min_recall": 0.9}, {"min_precision": 0.6}], "prevalence": 0.01}
        keys["checks"] = [{"metric": "ppv", "min": 1, "slice": "site"}]
    found = document(table, **keys, slices="site", terms="clinical")
    text = "\n".join(line for line in lines_of(found) if not re.match(r"  (name|anchor):", line))
    meanings = " ".join(each.text + each.formula for each in of_kind(found, blocks.Definition))
    text += re.sub(r"It is also called [^.]*\.", "", meanings)
    assert re.findall(r"(?i).{0,30}(?:recall|(?<!average )precision).{0,30}", text) == []
    assert "Sensitivity" in text and "PPV" in text and "positive predictive value" in meanings


def test_clinical_terms_leave_a_users_words_alone_and_can_be_set_for_all_datasets():
    keys = {"task": "multiclass", "labels": ["recall", "precision"], "counts": [[1, 30], [0, 30]]}
    found = document(**keys, terms="clinical")
    assert "The weakest class is “recall”, where sensitivity is" in prose(found)
    assert column(named(found, "classes"), "Class") == ["recall", "precision"]
    config = from_mapping(
        {"terms": "clinical", "datasets": [keys | {"name": "a"}, keys | {"name": "b", "terms": "standard"}]}
    )
    assert [dataset.terms for dataset in config.datasets] == ["clinical", "standard"]


def test_any_report_gives_the_medical_names_in_its_definitions():
    meanings = {each.title: each.text for each in of_kind(document(**erring(a=9)), blocks.Definition)}
    assert "sensitivity" in meanings["Recall"] and "positive predictive value" in meanings["Precision"]


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel", "regression"])
def test_each_chart_has_a_title(task):
    table, keys = example(task, np.random.default_rng(0), 200, classes=4)
    charts = of_kind(document(table | {"g": [0, 1] * 100}, **keys, slices="g"), blocks.Chart | blocks.IntervalChart)
    assert charts and all(chart.title for chart in charts)


def test_many_labels_keep_their_second_threshold_and_the_poorest_matrices():
    random, labels = np.random.default_rng(0), [f"l{n}" for n in range(30)]
    table = {f"t{label}": random.integers(2, size=50) for label in labels}
    table |= {f"s{label}": table[f"t{label}"] * 0.4 + random.random(50) * 0.6 for label in labels} | {
        "sl7": np.full(50, 0.3)
    }
    found = document(table, task="multilabel", labels=labels, truth="t{label}", score="s{label}", thresholds=[0.5, 0.2])
    rows = [row for row in records(named(found, "labels-by-threshold")) if row["Label"] == "l7"]
    assert [(row["Threshold"], row["Recall"]) for row in rows] == [("0.5", "0.0%"), ("0.2", "100.0%")]
    assert named(found, "matrix-l7").views[0].cells[0][0] == "0"
    assert re.search(r"Drawn are \d+ of the 30 labels", prose(found))


def many_classes(**keys):
    random, truth = np.random.default_rng(0), np.arange(4000) % 40
    table = {
        "y": truth,
        "p": (truth + random.geometric(0.3, 4000) - 1) % 40,
        "text": [f"text {n}" for n in range(4000)],
    }
    return table, reportgen.evaluate(table, task="multiclass", truth="y", prediction="p", **keys)


def test_each_frequent_confusion_has_the_text_of_an_example():
    table, result = many_classes(show="text")
    rows = records(named(report_of(result), "confusions"))
    assert len(rows) == 20
    for row in rows:
        place = table["text"].index(row["text"])
        assert (row["Truth"], row["Predicted"]) == (str(table["y"][place]), str(table["p"][place]))


def test_an_explorer_that_must_drop_cells_says_so_and_keeps_each_classs_fullest(monkeypatch):
    monkeypatch.setattr(explorer, "_MOST_CELLS", 200)
    table, result = many_classes()
    (level,) = of_kind(report_of(result), blocks.Explorer)[0].levels()
    assert "The page holds 200 of the" in level.caption
    for place, entry in enumerate(level.entries):
        counts = np.sort(np.bincount(table["p"][table["y"] == int(entry.name)]))[::-1]
        assert [int(cell[3]) for cell in level.cells if cell[0] == place][:2] == counts[:2].tolist()


def test_the_explorer_of_many_bins_files_each_example_under_its_true_bin():
    truth = np.arange(500) + 0.5
    found = document(
        task="regression", truth=truth, prediction=truth[::-1], bins={"start": 0, "stop": 500, "count": 50}
    )
    (level,) = of_kind(found, blocks.Explorer)[0].levels()
    assert [int(float(entry.examples[0][1]) // 10) for entry in level.entries] == list(range(50))


def test_names_that_differ_only_in_their_middle_stay_apart_in_a_figure():
    names = [f"fracture of the {side} lower limb, first visit, closed" for side in ("left", "right")]
    assert [name[:6] for name in told_apart(names, 13, 1)] == ["…left ", "…right"]


def test_answering_more_often_is_no_merit_and_silence_is_named_in_the_key():
    truth = np.arange(300) % 3
    guesses = {
        name: np.where(np.arange(300) < wrong, (truth + 1) % 3, truth).astype(str)
        for name, wrong in (("a", 90), ("poor", 150), ("good", 30))
    }
    guesses["shy"] = np.where(np.arange(300) < 120, "?", truth.astype(str))
    found = document(
        task="multiclass", truth=truth, models={m: {"prediction": own} for m, own in guesses.items()}, abstain="?"
    )
    verdict = blocks.plain(found.blocks[0].text)
    assert verdict.startswith("good is better than a in accuracy: +20.0 points") and "answer rate" not in verdict
    (picture,) = of_kind(found, blocks.Glance)[0].pictures
    assert key_of("errors", picture)[-1][0].startswith("No answer")


def test_with_no_answer_the_false_positive_rate_is_defined_as_it_is_counted():
    found = document(PATIENTS, **SCORED, abstain={"min": 0.3, "max": 0.6})
    (rate,) = (each for each in of_kind(found, blocks.Definition) if each.title == "False positive rate")
    assert rate.formula == r"1 - \text{specificity}" and "no answer counts" in rate.text


def test_a_review_defines_the_rate_so_if_any_of_its_datasets_gives_no_answer():
    plain, silent = (
        reportgen.evaluate(PATIENTS, **SCORED, **keys) for keys in ({}, {"abstain": {"min": 0.3, "max": 0.6}})
    )
    found = whole_review(plain.results | {"datasets": {"plain": plain.data, "silent": silent.data}})
    (rate,) = (each for each in of_kind(found, blocks.Definition) if each.title == "False positive rate")
    assert rate.formula == r"1 - \text{specificity}"


def test_the_first_screen_says_that_low_scores_are_positive():
    found = document(PATIENTS, **SCORED, higher_is="negative", thresholds=[0.5], sections=["matrix"])
    assert "A score at or below the threshold counts as positive." in prose(of_kind(found, blocks.Glance)[0])


def test_a_printed_command_names_the_config_and_the_label_as_the_data_has_it(tmp_path):
    (tmp_path / "d.csv").write_text("t,p\n" + "it's,b\n" * 9 + "b,b\n")
    keys = 'name: d, path: d.csv, task: multiclass, truth: t, prediction: p, names: {"it\'s": Alpha}'
    (tmp_path / "my review.yml").write_text(f"datasets: [{{{keys}}}]")
    reportgen.build(tmp_path / "my review.yml", tmp_path / "out", "html")
    command = html.unescape(
        re.search("<code>(reportgen rows.*?)</code>", (tmp_path / "out/html/d.html").read_text())[1]
    )
    assert shlex.split(command) == ["reportgen", "rows", "my review.yml", "d", "--truth=it's", "--predicted=b"]
