"""A document as PDF/A, typeset by Typst."""

import re
import unicodedata
from functools import cache

import typst

from reportgen.document.blocks import Chart, Document, IntervalChart
from reportgen.errors import ConfigError, OutputError
from reportgen.render import figures, pdf_fit, pdf_text
from reportgen.render.colours import heat_colours, heat_palette
from reportgen.render.lettering import FONT_FOLDER
from reportgen.render.pdf_maths import formula
from reportgen.render.renderer import Renderer

_UNDRAWN = re.compile(r'the text `"(.+?)"` could not be displayed')
_DEBIAN_FONTS = {"CJK": "fonts-noto-cjk", "Emoji": "fonts-noto-color-emoji"}


def pdf(document: Document, renderer: Renderer) -> bytes:
    """PDF/A-2b, which must state a date. It states the start of 1970, so that the same input gives the same bytes."""
    source = typst_source(document, renderer)
    try:
        # As a project of one file in memory, the source can read nothing from the disk.
        project = {"main.typ": source.encode()}
        content: bytes = typst.compile(project, font_paths=_fonts(), pdf_standards="a-2b", timestamp=0)  # type: ignore[call-overload]
    except typst.TypstError as error:
        if undrawn := _UNDRAWN.search(error.message):
            raise OutputError(f"{document.name}.pdf: {_missing_font(undrawn[1])}") from error
        if own := [name for name in renderer.environment.overridden if name.startswith("pdf/")]:
            raise ConfigError(f"templates: Typst cannot follow {' or '.join(own)}:\n{error.diagnostic}") from error
        raise OutputError(f"{document.name}.pdf: Typst cannot set the report: {error.message}") from error
    return content


def typst_source(document: Document, renderer: Renderer) -> str:
    environment = renderer.environment.overlay(autoescape=True, finalize=pdf_text.expression)
    environment.tests["narrow"] = pdf_fit.is_narrow
    with environment.blaming_overrides():
        stamp = environment.get_template("pdf/stamp.typ").render(document=document)
    return stamp + environment.render_page(
        "pdf/document.typ",
        "pdf/blocks.typ",
        document=document,
        fit=pdf_fit,
        formula=formula,
        heat_colours=heat_colours,
        palette=heat_palette(),
        own_prose=pdf_text.own_prose,
        svg=_svg,
    )


def _svg(chart: Chart | IntervalChart) -> str:
    """Figures are lettered in the typeface of the text, which is on every machine."""
    return str(figures.svg(chart, fonts="Libertinus Serif, DejaVu Sans"))


@cache
def _fonts() -> typst.Fonts:
    """Typst's own fonts, matplotlib's (for symbols), and the machine's."""
    return typst.Fonts(font_paths=[FONT_FOLDER])


def _missing_font(quoted: str) -> str:
    """Names the Noto font for a character, by the script that starts its Unicode name."""
    character = re.sub(r"\\u\{(\w+)\}", lambda match: chr(int(match[1], 16)), quoted)[0]
    name = unicodedata.name(character, "")
    problem = f"no font on this machine has the character {character!r} (U+{ord(character):04X} {name or 'unnamed'})"
    if not name:
        return f"{problem}. It is no standard character: remove it from the text, or install the font that defines it."
    script = name.split()[0].title()
    if unicodedata.category(character)[0] not in "LM" and "DIGIT" not in name:
        script = "Emoji" if unicodedata.east_asian_width(character) == "W" and character > "\U0001f000" else "Symbols"
    if script != "Emoji" and unicodedata.east_asian_width(character) in "WFH":
        script = "CJK"
    font = "Noto Color Emoji" if script == "Emoji" else f"Noto Sans {script}"
    package = _DEBIAN_FONTS.get(script, "fonts-noto-core")
    return f"{problem}. Install a font that has it, such as {font} (on Debian and Ubuntu: `apt install {package}`)."
