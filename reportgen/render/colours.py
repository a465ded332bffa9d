"""Every colour that stands for data, on light paper and on dark.

Blue and orange do most of the work, since they stay apart in each common form of colour blindness.
"""

import math
from bisect import bisect_right
from functools import cache
from typing import NamedTuple

from reportgen.document.blocks import Heatmap, HeatmapView, Scheme


class Colour(NamedTuple):
    light: str
    dark: str


PAPER = Colour("#ffffff", "#1b1d22")
INK = Colour("#22262c", "#e4e6ea")
QUIET = Colour("#5b626c", "#a8aeb8")
GUIDE = Colour("#8d949e", "#7d848f")
GRID = Colour("#e6e8eb", "#363a42")
SERIES = (
    Colour("#1668a8", "#6db3ea"),
    Colour("#d4691a", "#f2a05c"),
    Colour("#12876a", "#4cc7a4"),
    Colour("#b0559b", "#e093cd"),
    Colour("#a38200", "#dcc651"),
    Colour("#4fa8d8", "#b5dcf5"),
    Colour("#7a4a2b", "#c09a80"),
    Colour("#3d434b", "#c9cdd4"),
)
FIGURE_COLOURS = {"paper": PAPER, "ink": INK, "quiet": QUIET, "guide": GUIDE, "grid": GRID} | {
    f"series-{number}": colour for number, colour in enumerate(SERIES)
}

_EMPTY = Colour("#f6f7f8", "#25282f")
_EMPTY_DIAGONAL = Colour("#e7e9ec", "#32363f")  # so that the eye finds the diagonal where no row is on it
LEVELS = 16
# The faintest step is already plain to see, so that one error among thousands still shows.
_RAMPS = {
    "good": (Colour("#e1edf7", "#22364a"), Colour("#559bd2", "#2c74b3")),
    "bad": (Colour("#fdebd9", "#43301f"), Colour("#eb9145", "#ab5e1a")),
    # A far miss is rare and matters most, so each of these starts deeper than the one before.
    "off1": (Colour("#f8f1cf", "#3b3619"), Colour("#e0c341", "#7f6b10")),
    "off2": (Colour("#fbd9b5", "#553719"), Colour("#eb9145", "#ab5e1a")),
    "off3": (Colour("#f6b5af", "#6f2b28"), Colour("#e4726a", "#b4403a")),
    "off5": (Colour("#d3a8e8", "#5f3380"), Colour("#b47ad6", "#8a4cb8")),
}
_DISTANCES = (1, 2, 3, 5)  # from the diagonal, at which the next hue starts
KEYS: dict[Scheme, dict[str, str]] = {
    "errors": {"good": "Right", "bad": "Wrong"},
    "difference": {"good": "Better", "bad": "Worse"},
    "distance": {"good": "Same bin", "off1": "1 bin off", "off2": "2 off", "off3": "3 or 4 off", "off5": "5 or more"},
}
_ON_RAMPS = Colour("#14171b", "#ffffff")


def series_colour(number: int) -> str:
    return SERIES[number % len(SERIES)].light


def heat_class(heatmap: Heatmap, view: HeatmapView, row: int, column: int) -> str:
    """The name of a cell's colour, such as `good-12`."""
    if heatmap.scheme == "errors" and column == len(view.cells) and view.shades[row][column]:
        return "diagonal"  # no answer is neither right nor a wrong answer
    return colour_name(heatmap.scheme, view.shades[row][column], abs(row - column))


def colour_name(scheme: Scheme, shade: float, distance: int) -> str:
    """`distance` is that of the cell from the diagonal."""
    if not abs(shade) > 0:
        return "empty" if distance else "diagonal"
    hues = list(KEYS[scheme])
    place = shade < 0 if scheme == "difference" else min(bisect_right(_DISTANCES, distance), len(hues) - 1)
    return f"{hues[place]}-{math.ceil(min(abs(shade), 1) * LEVELS)}"


def heat_colours(heatmap: Heatmap, view: HeatmapView, row: int, column: int) -> tuple[str, str]:
    """A cell's fill and text colour on light paper, each as `#rrggbb`."""
    fill, text = heat_palette()[heat_class(heatmap, view, row, column)]
    return fill.light, text.light


def key_of(scheme: Scheme, heatmap: Heatmap | None = None) -> list[tuple[str, list[str]]]:
    """What each hue means, with the names of a few of its colours from faint to deep."""
    hues = [(title, [f"{hue}-{level}" for level in (1, LEVELS // 2, LEVELS)]) for hue, title in KEYS[scheme].items()]
    has_silence = scheme == "errors" and heatmap is not None and len(heatmap.row_labels) < len(heatmap.labels)
    return hues + [("No answer, in the last column", ["diagonal"] * 3)] * has_silence


def key_sentence(heatmap: Heatmap, view: HeatmapView) -> str:
    return (
        f"A stronger colour is {'a larger change' if heatmap.scheme == 'difference' else 'more'}, up to {view.deepest}."
    )


@cache
def stylesheet() -> str:
    """These colours as CSS, which follows the page's `color-scheme`."""
    variables = "".join(f"--rg-{name}:{_either(colour)};" for name, colour in FIGURE_COLOURS.items())
    cells = "".join(f".rg .rg-{name}{{--rg-heat:{_either(fill)}}}\n" for name, (fill, _) in heat_palette().items())
    ramps = ",".join(f'[class^="rg-{hue}-"]' for hue in _RAMPS)
    for selector, text in ((".rg-empty,.rg-diagonal", QUIET), (ramps, _ON_RAMPS)):
        cells += f".rg :is({selector}){{background:var(--rg-heat);color:{_either(text)}}}\n"
    marks = recolouring(
        ".rg .rg-drawing", {colour.light: f"var(--rg-{name})" for name, colour in FIGURE_COLOURS.items()}
    )
    return f".rg{{{variables}}}\n{cells}{marks}"


def recolouring(within: str, changes: dict[str, str]) -> str:
    """CSS that paints what a figure drew in each of some colours with another."""
    paints = ((paint, old, new) for old, new in changes.items() for paint in ("fill", "stroke"))
    return "".join(f'{within} [{paint}="{old}"]{{{paint}:{new}}}\n' for paint, old, new in paints)


@cache
def heat_palette() -> dict[str, tuple[Colour, Colour]]:
    """The fill and text colour for each name of a cell's colour."""
    palette = {"empty": (_EMPTY, QUIET), "diagonal": (_EMPTY_DIAGONAL, QUIET)}
    for hue, (faint, strong) in _RAMPS.items():
        for level in range(LEVELS):
            share = level / (LEVELS - 1)
            fill = Colour(_mix(faint.light, strong.light, share), _mix(faint.dark, strong.dark, share))
            palette[f"{hue}-{level + 1}"] = fill, _ON_RAMPS
    return palette


def _either(colour: Colour) -> str:
    return f"light-dark({colour.light},{colour.dark})"


def _mix(start: str, end: str, share: float) -> str:
    channels = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()
