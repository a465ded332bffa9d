"""The look of the reports' figures, and a matplotlib figure as an SVG that can stand alone or in a page."""

import io
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from reportgen.document.blocks import Drawing
from reportgen.render.colours import GRID, GUIDE, INK, PAPER, QUIET
from reportgen.render.escaping import printable

EM = 12  # points
_SETTINGS: dict[Any, Any] = {
    # Words stay text, for the viewer's fonts to set. These only measure it, and the second has every character.
    "svg.fonttype": "none",
    "font.family": ["DejaVu Sans", "Last Resort High-Efficiency"],
    "font.size": EM,
    "text.color": INK.light,
    "figure.facecolor": PAPER.light,
    "axes.facecolor": "none",
    "grid.color": GRID.light,
    "grid.linewidth": 1,
    **dict.fromkeys(("axes.edgecolor", "xtick.color"), GUIDE.light),
    **dict.fromkeys(("axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), QUIET.light),
    **dict.fromkeys(("axes.spines.left", "axes.spines.top", "axes.spines.right", "ytick.left"), False),
    "ytick.major.size": 2,
    "axes.titley": 1,  # or every draw would measure the axes again, to place a title
}
_XLINK = "http://www.w3.org/1999/xlink"
_SETTINGS_LOCK = threading.Lock()
# matplotlib remembers the size of each text for as long as a renderer lives.
_MEASURER = RendererSVG(1, 1, io.StringIO())  # type: ignore[no-untyped-call]


@contextmanager
def report_figure(name: str, width: float, height: float) -> Iterator[Figure]:
    """A figure, sized in points. matplotlib's settings are global, so one is drawn at a time and they are put back."""
    with _SETTINGS_LOCK:
        own = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
        own |= _SETTINGS | {"svg.hashsalt": name}  # ids are then the same on each run, and differ between figures
        with mpl.rc_context({key: value for key, value in own.items() if mpl.rcParams[key] != value}):
            yield FigureCanvasSVG(Figure((width / 72, height / 72), dpi=72, frameon=False)).figure


def axes_svg(
    draw: Callable[[Axes, Drawing], None], block: Drawing, size: tuple[float, float], description: str
) -> Element:
    """The axes have a `size` in em, and the image grows to hold their labels. A layout engine would draw twice."""
    with report_figure(block.name, size[0] * EM, size[1] * EM) as figure:
        draw(figure.add_axes((0, 0, 1, 1)), block)
        crop = figure.get_tightbbox(_MEASURER).padded(3 / 72)
        # Images of one width stay alike when a page scales them.
        crop.x1 = max(crop.x1, (size[0] + 1.7) * EM / 72)
        crop.x0 = min(crop.x0, crop.x1 - 32.3 * EM / 72)
        return to_svg(figure, description, crop)


def to_svg(figure: Figure, description: str, crop: Bbox | None = None) -> Element:
    """Call it within `report_figure`. A text's label becomes its tooltip."""
    labelled = {f"tooltip-{place}": text for place, text in enumerate(figure.findobj(Text)) if text.get_label()}
    for gid, text in labelled.items():
        text.set_gid(gid)
    file = io.StringIO()
    figure.savefig(file, format="svg", bbox_inches=crop, metadata={"Date": None})
    svg = fromstring(file.getvalue())
    for unwanted in svg.findall("{*}metadata") + svg.findall("{*}defs[{*}style]"):  # that style would reach a page
        svg.remove(unwanted)
    for element in svg.iter():
        _compact(element)
    for group in svg.findall(".//g[@id]"):
        if named := labelled.get(group.attrib.pop("id")):  # other names of groups would clash in a page
            SubElement(group, "title").text = str(named.get_label())
    description = printable(description)
    width, height = (f"{length * 72:.0f}" for length in (crop or figure.bbox_inches).size)
    svg.attrib = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": _XLINK, "width": width, "height": height}
    svg.attrib |= {"viewBox": f"0 0 {width} {height}", "class": "rg-drawing", "role": "img", "aria-label": description}
    svg.attrib |= {"font-family": "Helvetica, Arial, 'Liberation Sans', sans-serif", "stroke-linejoin": "round"}
    svg.insert(0, Element("rect", width=width, height=height, fill=PAPER.light))
    return svg


def _compact(element: Element) -> None:
    """Drops needless digits and repeats, and turns styles into attributes, which CSS can select and override."""
    element.tag, element.tail = element.tag.partition("}")[2], None
    element.text = element.text if element.tag == "text" else None
    element.attrib = {key.replace(f"{{{_XLINK}}}", "xlink:"): value for key, value in element.items()}
    for key in {"d", "x", "y"} & {*element.attrib}:
        words = element.attrib[key].split()
        element.set(key, " ".join(word if word.isalpha() else f"{round(float(word), 2):g}" for word in words))
    if element.get("transform", "").startswith("rotate(-0 "):
        del element.attrib["transform"]
    # A marker's shape takes its style from each use, and what an image's style says is no attribute.
    style = "" if element.tag == "image" else element.attrib.pop("style", "")
    style = "" if element.tag == "path" and element.get("id") else style
    if len(element) > 1 and len({child.get("style") for child in element}) == 1:
        for child in element:
            style = child.attrib.pop("style", "")
    rules = (rule.split(":") for rule in style.split(";") if rule and "font-family" not in rule)
    element.attrib |= {key.strip(): value.strip() for key, value in rules}
