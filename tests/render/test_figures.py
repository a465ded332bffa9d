import math
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.document.blocks import Axis, Chart, Grid, IntervalChart, Series
from reportgen.render import Renderer, charts, colours, figures, lettering
from tests.render import sample

MAKERS = (sample.chart, sample.density, sample.intervals, sample.heatmap)
SVG = "{http://www.w3.org/2000/svg}"


def drawings():
    return [figures.svg(make()) for make in MAKERS]


def test_the_callers_settings_are_neither_used_nor_changed():
    expected = drawings()
    own = {"lines.marker": "x", "svg.image_inline": False, "image.origin": "lower", "path.sketch": (1, 9, 2)}
    own |= {"savefig.bbox": "tight", "figure.autolayout": True, "text.usetex": True, "axes.grid": True}
    with mpl.rc_context(own):
        before = mpl.rcParams.copy()
        assert drawings() == expected
        assert mpl.rcParams.copy() == before


def test_threads_draw_the_same_bytes():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda make: figures.svg(make()), MAKERS * 3)) == drawings() * 3


def test_a_figure_is_drawn_once_for_all_formats(monkeypatch):
    drawn, draw = [], charts.draw_chart
    monkeypatch.setattr(charts, "draw_chart", lambda ax, chart: drawn.append(chart.name) or draw(ax, chart))
    renderer, document = Renderer(), sample.document()
    renderer.html(document), renderer.markdown(document), renderer.site_page(document, "")
    assert drawn == ["curve", "density"]


def test_a_page_without_charts_does_not_import_matplotlib():
    program = (
        "import sys; from reportgen.render import Renderer; from tests.render import sample;"
        "Renderer().html(sample.b.Document('d', '', '', [sample.heatmap(), sample.table()]));"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_figure_is_drawn_without_pyplot_or_a_word_in_the_log():
    program = (
        "import sys; from reportgen.render import Renderer; from tests.render import sample;"
        "Renderer().markdown(sample.document(lambda text: text + '猫 ไทย 🦄'));"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program], check=True, capture_output=True).stderr == b""


@pytest.mark.parametrize("y_limits", [(0, 10), (10, 0)])
def test_a_point_is_drawn_level_with_its_labels(y_limits):
    chart = Chart("c", "", "", Axis("", (0, 1), True), Axis("", y_limits), [Series("", [0.4], [8], "marker")])
    root = ElementTree.fromstring(figures.svg(chart))
    labels = {text.text: text for text in root.iter(f"{SVG}text")}
    (point,) = root.iterfind(f".//{SVG}use[@fill='{colours.series_colour(0)}']")
    assert float(point.get("x")) == pytest.approx(float(labels["40%"].get("x")), abs=0.1)
    assert float(point.get("y")) == pytest.approx(float(labels["8"].get("y")) - 4.5, abs=1)  # from its baseline


EXTREMES = [[1.7e308, -1.7e308, 3], [1.79e308], [1e-310, 5e-324], [5e-324], [7.0], [1, 1 + 1e-9], [math.nan] * 2, []]


def assert_drawable(values):
    lines = [Series("", values, values, kind, low=values, high=values) for kind in ("line", "points", "joined")]
    lines.append(Series("", [*values, 0], values, "steps"))
    rows = [Series("", values, [0] * len(values), "points", 0, values, values)]
    grid = Grid(2, [(0, place % 2, abs(value) / 4) for place, value in enumerate(values) if math.isfinite(value)], "")
    ends = (values[0], values[-1]) if values else None
    for block in (
        Chart("c", "", "", Axis(""), Axis("", percent=True), lines),
        Chart("c", "", "", Axis("", (0, 1)), Axis("", ends), lines, grid),
        IntervalChart("c", "", "", Axis(""), ["a"], rows, [(value, 0) for value in values]),
    ):
        root = ElementTree.fromstring(figures.svg(block))
        assert not re.search(r"\b(nan|inf)\b", figures.svg(block))
        assert int(root.get("width")) < 600


@pytest.mark.parametrize("values", EXTREMES, ids=str)
def test_extreme_values_can_be_drawn(values):
    assert_drawable(values)


@settings(max_examples=10)
@given(st.lists(st.floats(), max_size=4))
def test_any_values_can_be_drawn(values):
    assert_drawable(values)


@given(st.text(min_size=1), st.integers(3, 17), st.integers(1, 3))
def test_wrapped_labels_fit(text, width, most):
    lines = lettering.wrap(text * 5, width, most).split("\n")
    assert len(lines) <= most
    assert max(map(lettering.text_width, lines)) <= width + 1e-6


def test_a_cut_label_keeps_both_ends():
    label = lettering.wrap("hospital of the north, ward 12", 9)
    assert re.fullmatch("hospital.*….* 12", label)


def test_inline_figures_take_every_colour_from_the_theme():
    for make in (sample.chart, sample.intervals):
        paints = set(re.findall(r'(\w+)="(#[0-9a-f]{6})"', figures.svg(make())))
        assert len(paints) > 4
        assert all(f'[{paint}="{colour}"]{{{paint}:var(--rg-' in colours.stylesheet() for paint, colour in paints)
        assert "style" not in figures.svg(make())


def luminance(colour):
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in mpl.colors.to_rgb(colour)]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_every_heat_cell_is_legible_in_both_themes():
    rules = [(*fill, *text) for fill, text in colours.heat_palette().values()]
    assert len(rules) > 20
    for rule in rules:
        for pair in (rule[0::2], rule[1::2]):
            darker, lighter = sorted(map(luminance, pair))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5


@pytest.mark.parametrize(
    ("scheme", "shades", "names"),
    [
        ("errors", [[1, 1e-6], [0, 0.5]], ["good-16", "bad-1", "empty", "good-8"]),
        ("difference", [[-1, 0.25], [-0.25, 0]], ["bad-16", "good-4", "bad-4", "diagonal"]),
    ],
)
def test_hue_tells_good_from_bad_and_the_least_error_shows(scheme, shades, names):
    heatmap = replace(sample.heatmap(), scheme=scheme)
    view = replace(heatmap.views[0], shades=shades)
    assert [colours.heat_class(heatmap, view, row, column) for row in (0, 1) for column in (0, 1)] == names
