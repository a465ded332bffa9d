"""The sentences here are as reportgen 0.1.0 wrote them."""

import copy

import pytest

from reportgen.facts import small_groups
from reportgen.publish.migration import migrate
from reportgen.publish.review import open_review
from tests.publish.test_old_formats import FIXTURES

ODD = "Tiny “q”, and x"
GROUPS = {"north": {"rows": 5}, "Solo": {"rows": 1}, ODD: {"rows": 4}, "Tiny “q": {"rows": 50}}
SMALL = "a group of under 5 rows"


def migrated(**parts):
    dataset = {"rows": {"excluded": {}}, "models": {"m": {"slices": {"site": GROUPS}}}, "checks": [], "findings": []}
    migrate({"datasets": {"d": (dataset := dataset | {"design": {}} | parts)}})
    return dataset


def check(rule, message="", model="m"):
    return migrated(checks=[{"model": model, "rule": rule, "message": message}])["checks"][0]


def test_an_old_review_gains_its_fields_when_it_is_opened():
    results = open_review(FIXTURES / "format-1-joined").results
    dataset = results["datasets"]["joined"]
    assert dataset["min_rows"] == 5
    assert dataset["rows"]["exclusions"] == [
        {"reason": "missing score", "model": "old", "rows": 1},
        {"reason": "no match", "file": "new.csv", "rows": 1},
        {"reason": "no truth for this row", "file": "new.csv", "rows": 1},
    ]
    assert [(each["limits"], each.get("threshold")) for each in dataset["checks"]] == [
        ({"min": 0.7, "slice": "site"}, 0.5),
        ({"min": -0.05, "max": 0.5, "versus": "old", "confident": True}, None),
    ]
    assert [
        each["public_message"] for each in dataset["checks"] + dataset["findings"] if "Isle" in each["message"]
    ] == [
        f"It fails in 1 of 3 groups: {SMALL}.",
        f"Where site is {SMALL}, recall is unlike that of all other rows at threshold 0.5, "
        "a gap that chance is unlikely to explain.",
    ]
    migrate(again := copy.deepcopy(results))
    assert again == results


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("blank", {"reason": "blank"}),
        ("missing id", {"reason": "missing id"}),
        ("missing id in a of b in c.csv", {"reason": "missing id", "file": "a of b in c.csv"}),
        ("missing probabilities of best of 3", {"reason": "missing probabilities", "model": "best of 3"}),
    ],
)
def test_a_reason_is_parted_from_its_model_or_file(words, fields):
    assert migrated(rows={"excluded": {words: 2}})["rows"]["exclusions"] == [fields | {"rows": 2}]


@pytest.mark.parametrize(
    ("rule", "limits", "threshold"),
    [
        ("Recall at least 57.3%, at threshold −1.5e−05", {"min": 0.573}, -1.5e-5),
        ("Mean absolute error at most 1e+16 in each group of a × b", {"max": 1e16, "slice": "a × b"}, None),
        ("Bias at least −1 and at most 0", {"min": -1, "max": 0}, None),
        ("“b”: Recall of “at least 2” at least 0%", {"min": 0, "label": "at least 2"}, None),
        ("F1 of “x” minus that of “a” at least −2 points", {"min": -0.02, "label": "x", "versus": "a"}, None),
    ],
)
def test_a_rule_gives_its_limits(rule, limits, threshold):
    found = check(rule, model="“b”")
    assert (found["limits"], found.get("threshold")) == (limits, threshold)


@pytest.mark.parametrize(
    ("message", "public"),
    [
        ("Every group passes. The nearest is “north” with 80.0%.", None),
        ("Every group passes. The nearest is “Solo” with 1,200.5.", f"Every group passes. The nearest is {SMALL}."),
        (
            f"It fails in 9 of 9 groups: “{ODD}” has no value, as truth and predictions are all one class, "
            "“north” has 0.2 (0.1 to 0.3), “Solo” has 0.700 and 6 more.",
            f"It fails in 9 of 9 groups: {SMALL}, “north” has 0.2 (0.1 to 0.3), {SMALL} and 6 more.",
        ),
    ],
)
def test_a_check_hides_the_names_and_numbers_of_small_groups(message, public):
    assert check("Kappa at least 0.5 in each group of site", message).get("public_message") == public


def test_a_finding_hides_a_small_group_among_others():
    start = "Where site is “north”, recall is 10% against 90% in all other rows. Also unlike the rest: "
    (finding,) = migrated(findings=[{"code": "slice_disparity", "message": f"{start}“Solo” in recall."}])["findings"]
    assert finding["public_message"] == f"{start}{SMALL} in recall."


def test_a_frequency_weight_counts_as_that_many_rows():
    groups = {name: {"rows": 2, "matrix": {"truth_totals": [2, n]}} for name, n in (("few", 2), ("many", 3))}
    for views in (groups, {name: {"rows": 2, "labels": {"a": view}} for name, view in groups.items()}):
        dataset = migrated(design={"weight_kind": "frequency"}, models={"m": {"slices": {"site": views}}})
        assert small_groups(dataset) == {"site": {"few"}}
