"""Draws a heatmap's first view on an `Axes`. The cell of row i and column j is centred on x = j, y = i."""

from itertools import product
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch

from reportgen.document.blocks import Heatmap, HeatmapView
from reportgen.render.colours import heat_colours, heat_palette, key_of, key_sentence
from reportgen.render.escaping import printable
from reportgen.render.lettering import LINE, axes_size, keep_literal, name_ticks, text_width, wrap

_LONGEST_LABEL = 13  # em


def heatmap_size(heatmap: Heatmap) -> tuple[float, float]:
    """The width and height of an `Axes` that suits the heatmap, in em."""
    count = len(heatmap.labels)
    width = max(min(8, 36 / count), 2.2, _cell_width(heatmap.views[0]))
    return (count + 1) * width, (len(heatmap.row_labels) + 0.7) * (4.3 if count <= 3 else 2.8 if count <= 12 else 2)


def draw_heatmap(ax: Axes, heatmap: Heatmap) -> None:
    """Margins, if the view has them, are one more row and column."""
    view, count, depth = heatmap.views[0], len(heatmap.labels), len(heatmap.row_labels)
    margins = bool(view.row_margin)
    ax.set(xlim=(-0.5, count - 0.5 + margins), ylim=(depth - 0.5 + 0.7 * margins, -0.5), frame_on=False)
    width, height = np.divide(axes_size(ax), (count + margins, depth + 0.7 * margins))
    shrink = min(1, width / _cell_width(view), height / LINE)
    size = shrink * mpl.rcParams["font.size"]

    def write(x: float, y: float, words: str, colour: str | None = None, size: float = size) -> None:
        text = ax.text(x, y, printable(words), color=colour, size=size, ha="center", va="center", in_layout=False)
        keep_literal(text, words)

    fills = []
    for row, column in product(range(depth), range(count)):
        fill, ink = heat_colours(heatmap, view, row, column)
        fills.append(fill)
        if tag := heatmap.tags.get((row, column)):
            write(column, row - 0.7 * shrink / height, tag, ink, 0.75 * size)
        write(column, row + 0.5 * shrink / height * bool(tag), view.cells[row][column], ink)
    edges, pixels = np.arange(count + 1) - 0.5, to_rgba_array(fills).reshape(depth, count, 4)
    ax.pcolormesh(edges, edges[: depth + 1], pixels, edgecolors=ax.figure.get_facecolor(), linewidth=2 * shrink)
    ax.grid(False)
    rows = [*range(depth), depth - 0.15][: depth + margins]
    for y, words in zip(rows, [*view.row_margin, view.corner] * margins, strict=False):
        write(count, y, words)
    for x, words in enumerate(view.column_margin):
        write(x, rows[-1], words)

    ax.tick_params(labelcolor=mpl.rcParams["text.color"])
    ax.tick_params(length=0, labelsize=size, labeltop=True, labelbottom=False, bottom=False, left=False)
    ax.xaxis.set_label_position("top")
    heads = [*heatmap.labels, view.row_margin_title][: count + margins]
    names = [*heatmap.row_labels, view.column_margin_title][: depth + margins]
    turned = max(map(text_width, heads)) * shrink > width
    turn = {"rotation": 90, "rotation_mode": "anchor", "ha": "left", "va": "center"} if turned else {}
    name_ticks(ax.xaxis, range(len(heads)), heads, _LONGEST_LABEL, 1, **turn)
    name_ticks(ax.yaxis, rows, names, _LONGEST_LABEL, int(height / LINE), va="center")
    title = wrap(heatmap.column_axis, count * width + 5)
    keep_literal(ax.set_xlabel(title, x=count / len(heads) / 2, labelpad=8), heatmap.column_axis)
    keep_literal(ax.set_ylabel(wrap(heatmap.row_axis, depth * height + 5, 2)), heatmap.row_axis)
    if view.deepest:
        _add_key(ax, heatmap)


def _add_key(ax: Axes, heatmap: Heatmap) -> None:
    titles, colours = zip(*key_of(heatmap.scheme, heatmap), strict=True)
    patches = [Patch(color=heat_palette()[names[1]][0].light) for names in colours]
    place: dict[str, Any] = {
        "loc": "upper center",
        "bbox_to_anchor": (0.5, 0),
        "ncols": min(len(titles), max(int(axes_size(ax)[0] // 7), 2)),
    }
    title = key_sentence(heatmap, heatmap.views[0])
    legend = ax.legend(
        patches,
        titles,
        title=title,
        frameon=False,
        fontsize="small",
        title_fontsize="small",
        columnspacing=1,
        handlelength=1.2,
        **place,
    )
    keep_literal(legend.get_title(), title)


def _cell_width(view: HeatmapView) -> float:
    rows = (*view.cells, view.row_margin, view.column_margin, [view.corner])
    return max(text_width(words) for row in rows for words in row) + 0.4
