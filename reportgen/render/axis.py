"""Gives an axis of matplotlib the limits, ticks and title that a block asks for."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import Formatter, LogLocator, MaxNLocator, NullLocator, StrMethodFormatter
from numpy.typing import NDArray

from reportgen.document.blocks import Axis
from reportgen.render.lettering import LINE, axes_size, keep_literal, name_ticks, text_width, wrap

Placing = Callable[[Sequence[float]], NDArray[np.float64]]


def limits(axis: Axis, values: Iterable[Sequence[float] | None]) -> tuple[float, float]:
    """The axis's own limits, or a little more than the values need."""
    if axis.limits or axis.categories:
        first, last = map(_finite, axis.limits or (-0.5, len(axis.categories) - 0.5))
    else:
        finite = [float(value) for some in values if some is not None for value in some if math.isfinite(value)]
        low, high = min(finite, default=0), max(finite, default=1)
        if axis.log and _is_wide(low, high):
            return low / 1.2, high * 1.2
        margin = 0.05 * high - 0.05 * low
        first, last = low - margin * (low != 0), high + margin
        if axis.percent and low >= 0 and high <= 1:
            first, last = max(first, 0), min(last, 1)
    if math.isclose(first, last, rel_tol=1e-10):
        first, last = first - (abs(first) * 0.05 or 1), last + (abs(first) * 0.05 or 1)
    return _finite(first), _finite(last)


def _is_wide(low: float, high: float) -> bool:
    """Whether a log scale can show the range, and would show it otherwise than a plain one."""
    return low > 1e-6 and 4 * low < high < 1e6


def _finite(value: float) -> float:
    return float(np.nan_to_num(value))


def set_axis(ax: Axes, name: Literal["x", "y"], axis: Axis, ends: tuple[float, float]) -> Placing:
    """Returns the function from values to coordinates. They are the same, unless a transform would overflow."""
    exponent = math.floor(math.log10(max(map(abs, ends)) or 1))
    unit = 10.0 ** max(exponent, -307) if abs(exponent) > 100 else 1.0
    first, last = ends[0] / unit, ends[1] / unit
    ax.set(**{f"{name}lim": (first, last)})
    own, length = (ax.xaxis, axes_size(ax)[0]) if name == "x" else (ax.yaxis, axes_size(ax)[1])
    keep_literal(own.set_label_text(wrap(axis.title, max(length, 10), 2)), axis.title)

    def place(values: Sequence[float]) -> NDArray[np.float64]:
        far = 1e3 * abs(last - first)
        with np.errstate(over="ignore"):
            return np.divide(values, unit, dtype=np.float64).clip(first - far, first + far)

    if axis.categories:  # crowded categories slant and thin out, and crowded numbers take longer steps
        room = length / abs(last - first)
        slanted = name == "x" and any(text_width(category) > room for category in axis.categories)
        shown = range(0, len(axis.categories), math.ceil(1.5 * LINE / room))
        style = {"rotation": 50, "rotation_mode": "anchor", "ha": "right"} if slanted else {}
        name_ticks(own, shown, axis.categories[:: shown.step], max(room, 9), 1, **style)
    elif axis.log and _is_wide(first, last):
        ax.set(**{f"{name}scale": "log"})
        ticks = LogLocator(subs=(1, 2, 5) if last < 200 * first else (1,), numticks=15)
        own.set(major_locator=ticks, major_formatter=StrMethodFormatter("{x:,g}"), minor_locator=NullLocator())
    else:
        locator, formatter = MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]), _FullNumbers(exponent, unit, axis.percent)
        widest = max(map(text_width, formatter.format_ticks(list(locator.tick_values(first, last)))))
        locator.set_params(nbins=min(length // (widest + 0.2 if name == "x" else 2), 6) or 1)
        own.set(major_locator=locator, major_formatter=formatter)
    return place


class _FullNumbers(Formatter):
    """Labels with the fewest decimals that serve them all, and with no offset in a corner for a reader to miss."""

    def __init__(self, exponent: int, unit: float, percent: bool) -> None:
        exponent += 2 * percent
        self.power = 0 if -5 < exponent < 7 else exponent
        self.factor = 10.0 ** (round(math.log10(unit)) - self.power + 2 * percent)
        self.precision, self.sign = 12 - exponent + self.power, "%" * percent

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        numbers = [round(float(value) * self.factor, self.precision) for value in values]
        decimals = max((len(f"{n:.{self.precision}f}".rstrip("0").partition(".")[2]) for n in numbers), default=0)
        ending = f"e{self.power}" if self.power else ""
        return [self.fix_minus("0" if ending and not n else f"{n:z,.{decimals}f}{ending}") + self.sign for n in numbers]
