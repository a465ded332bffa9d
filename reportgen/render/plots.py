"""Any chart or matrix on an `Axes`: the caller's, a new one in a notebook, or one in a file of its own."""

import io
from collections.abc import Iterable
from dataclasses import replace

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.font_manager import fontManager
lazy import matplotlib.pyplot as plt

from reportgen.document.blocks import Drawing, Heatmap, IntervalChart
from reportgen.render import charts, heatmaps
from reportgen.render.svg import EM, report_figure

_LABEL_ROOM = 8  # em
_DPI = 300
# For the scripts that matplotlib's own font lacks. Those that are installed are used.
_FURTHER_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "Arial Unicode MS", "Microsoft YaHei", "Hiragino Sans")


def draw(ax: Axes, block: Drawing) -> None:
    if isinstance(block, Heatmap):
        heatmaps.draw_heatmap(ax, block)
    elif isinstance(block, IntervalChart):
        charts.draw_intervals(ax, block)
    else:
        charts.draw_chart(ax, block)


def size_of(block: Drawing) -> tuple[float, float]:
    """The width and height of an `Axes` that suits it, in em."""
    if isinstance(block, Heatmap):
        return heatmaps.heatmap_size(block)
    return charts.intervals_size(block) if isinstance(block, IntervalChart) else charts.chart_size(block)


def plot(block: Drawing, ax: Axes | None) -> Axes:
    """In the caller's own style."""
    if ax is None:
        width, height = ((length + 2 * _LABEL_ROOM) * mpl.rcParams["font.size"] / 72 for length in size_of(block))
        ax = plt.subplots(figsize=(width, height), layout="constrained")[1]
    draw(ax, block)
    return ax


def figure_files(blocks: Iterable[Drawing]) -> dict[str, bytes]:
    """Each in three formats, and a matrix in each of its views. The captions are in a file beside them."""
    files: dict[str, bytes] = {}
    captions = []
    for block in blocks:
        alone: dict[str, Drawing] = {block.name: block}
        if isinstance(block, Heatmap):
            alone |= {f"{block.name}.{view.key}": replace(block, views=[view]) for view in block.views[1:]}
        for name, each in alone.items():
            files |= {f"{name}.{format}": image for format, image in _images(each).items()}
            explanation = f" {each.views[0].explanation}" if isinstance(each, Heatmap) else ""
            title = "" if isinstance(each, Heatmap) else f"{each.title}. "
            captions.append(f"{name}\n{title}{each.caption}{explanation}\n")
    return files | {"captions.txt": "\n".join(captions).encode()}


def _images(block: Drawing) -> dict[str, bytes]:
    installed = set(fontManager.get_font_names())
    fonts = ["DejaVu Sans", *(name for name in _FURTHER_FONTS if name in installed), "Last Resort High-Efficiency"]
    width, height = size_of(block)
    images = {}
    with (
        report_figure(block.name, width * EM, height * EM) as figure,
        mpl.rc_context({"font.family": fonts, "pdf.fonttype": 42, "svg.fonttype": "path"}),
    ):
        figure.set_frameon(True)
        draw(figure.add_axes((0, 0, 1, 1)), block)
        crop = figure.get_tightbbox().padded(0.08)
        for format, undated in {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}.items():
            file = io.BytesIO()
            figure.savefig(file, format=format, dpi=_DPI, bbox_inches=crop, metadata=undated)
            images[format] = file.getvalue()
    return images
