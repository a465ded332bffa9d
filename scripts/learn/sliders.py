"""The sliders that lessons can be played with. They are a report's own, on the lessons' examples."""

from dataclasses import replace

import reportgen
from reportgen import words
from reportgen.document.blocks import Block, Frame, Heatmap, Slider, walk
from reportgen.document.page import DatasetPage, stat_texts
from reportgen.document.pictures import picture
from reportgen.document.report import report
from reportgen.render import Renderer
from scripts.learn import examples

_BIN_WIDTHS = (50, 25, 20, 10, 5)


def sliders() -> dict[str, str]:
    """The HTML of each, by the name under which a lesson asks for it."""
    made = {"threshold-slider": _threshold(), "base-rate-slider": _base_rate(), "bin-slider": _bins()}
    return {name: Renderer().site_blocks(blocks) + "\n" for name, blocks in made.items()}


def _first[Kind](kind: type[Kind], result: reportgen.Result) -> Kind:
    return next(block for block in walk(report(result.results, result.name).blocks) if isinstance(block, kind))


def _threshold() -> list[Block]:
    patients = examples.PATIENTS.assign(truth=examples.PATIENTS.truth.map({1: "sick", 0: "well"}))
    result = reportgen.evaluate(patients, task="binary", truth="truth", score="score", positive="sick", examples=1)
    heatmap = replace(_first(Heatmap, result), examples={})
    return [heatmap, replace(_first(Slider, result), caption="Move the threshold, and watch the errors trade places.")]


def _base_rate() -> list[Block]:
    counts = examples.MAMMOGRAPHY.tolist()
    result = reportgen.evaluate(task="binary", labels=["cancer", "no cancer"], positive="cancer", counts=counts)
    return [replace(_first(Slider, result), caption="Move the base rate. The test stays the same.")]


def _bins() -> list[Block]:
    frames, names = [], ("diagonal_share", "mae")
    for width in _BIN_WIDTHS:
        keys = {"truth": "actual", "prediction": "predicted", "bins": range(0, 101, width)}
        page = DatasetPage(reportgen.evaluate(examples.GRADES, task="regression", **keys).data)
        stats = stat_texts({name: page.baseline["metrics"][name] for name in names})
        frames.append(Frame(words.counted(width, "point"), (), stats, picture=picture(page, "model", 44)))
    caption = "Narrow the bins. The predictions stay the same."
    return [Slider("bin-slider", caption, "Width of a bin", (), list(map(page.metric_link, names)), frames, 0)]
