"""What is on the screen is on paper, whole."""

import re
import subprocess
from collections import Counter

import numpy as np
import pytest

import reportgen
from tests.tools import program

NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


def many_classes():
    counts = np.random.default_rng(0).integers(10**6, 3 * 10**6, (25, 25)) + 6 * 10**7 * np.eye(25, dtype=int)
    return reportgen.evaluate(
        task="multiclass", labels=[f"kind {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXY"], counts=counts.tolist()
    )


def many_models():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=400)
    models = {f"candidate-{letter}": {"prediction": truth ^ (rng.random(400) < 0.2)} for letter in "abcdefghijklmn"}
    return reportgen.evaluate(task="binary", truth=truth, models=models, slices=rng.choice(["north", "south"], 400))


@pytest.mark.parametrize("make", [many_classes, many_models])
def test_each_number_in_a_table_is_printed(browser, tmp_path, make):
    page = browser.new_page()
    page.goto(make().save(tmp_path / "report.html").as_uri())
    cells = page.locator("main :is(.rg-table, .rg-view:not([hidden])) td").all_text_contents()  # folded ones too
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    printed = subprocess.check_output([program("pdftotext"), "-raw", tmp_path / "report.pdf", "-"], text=True)
    assert len(cells) > 300
    assert not Counter(NUMBER.findall(" ".join(cells))) - Counter(NUMBER.findall(printed))
