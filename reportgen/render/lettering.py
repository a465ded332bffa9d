"""Fits words into figures. Lengths are in em of matplotlib's own font, which is wider than those of most viewers."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, takewhile
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.text import Text

from reportgen.render.escaping import printable

LINE = 1.25
FONT_FOLDER = f"{mpl.get_data_path()}/fonts/ttf"


def axes_size(ax: Axes) -> tuple[float, float]:
    em = mpl.rcParams["font.size"] * ax.figure.dpi / 72
    return ax.bbox.width / em, ax.bbox.height / em


def text_width(text: str) -> float:
    return max(sum(map(_advance, line)) for line in text.split("\n"))


def wrap(text: str, width: float, most: int = 1) -> str:
    """At most `most` lines, broken at spaces where possible. What is left out is taken from the last line's middle."""
    lines: list[str] = []
    rest = printable(text)
    while text_width(rest) > width and len(lines) < most - 1:
        fits = max(_fitting(rest, width), 1)
        space = rest.rfind(" ", fits // 2, fits + 1)
        end = space if space > 0 else fits
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    if text_width(rest) > width:
        # Labels that start alike often differ at the end.
        room = width - text_width("…")
        rest = rest[: _fitting(rest, room * 0.6)] + "…" + rest[len(rest) - _fitting(rest[::-1], room * 0.4) :]
    return "\n".join([*lines, rest])


def told_apart(names: Sequence[str], width: float, lines: int) -> list[str]:
    """Each name wrapped. Those that would then be alike start instead from the word in which they differ."""
    alike = defaultdict[str, list[str]](list)
    for name in dict.fromkeys(names):
        alike[wrap(name, width, lines)].append(name)
    shown: dict[str, str] = {}
    for short, own in alike.items():
        shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*own, strict=False)))
        start = max(own[0].rfind(" ", 0, shared) + 1, shared - 3)
        rests = [f"…{name[start:]}" for name in own]
        shown |= dict(
            zip(own, told_apart(rests, width, lines) if own[1:] and start > 1 else [short] * len(own), strict=True)
        )
    return [shown[name] for name in names]


def keep_literal(text: Text, whole: str) -> None:
    """Stops a `$` from starting mathematics. A text that is wrapped or cut gets the `whole` as its artist's label."""
    text.set_parse_math(False)
    text.set_usetex(False)
    text.set_label("" if text.get_text() == whole else printable(whole))


def name_ticks(axis: Axis, at: Sequence[float], names: Sequence[str], width: float, lines: int, **style: Any) -> None:
    axis.set_ticks(at, told_apart(names, width, lines), **style)
    for text, name in zip(axis.get_ticklabels(), names, strict=True):
        keep_literal(text, name)


def _fitting(text: str, width: float) -> int:
    """How many characters from the start fit in the width."""
    return sum(end <= width for end in accumulate(map(_advance, text)))


@cache
def _advance(character: str) -> float:
    """What the font lacks, such as Chinese, is taken to be square."""
    font = get_font(f"{FONT_FOLDER}/DejaVuSans.ttf")
    glyph = font.get_char_index(ord(character))
    return font.load_glyph(glyph, LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM if glyph else 1.0
