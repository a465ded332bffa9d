"""A document in each format."""

import math
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from markupsafe import Markup
from rich.cells import cell_len

from reportgen.document.blocks import (
    Block,
    Document,
    Explorer,
    Export,
    HeatmapView,
    Section,
    Strong,
    Table,
    drawings,
    plain,
    walk,
)
from reportgen.render import colours, escaping, figures, packing, prose, tables
from reportgen.render.environment import Environment

_DIGIT = 0.6  # em
_LETTERS_A_LINE = 17  # of an upright name, which breaks between words
_LONGEST_WORD = 64  # a checksum


def _matrix_ems(view: HeatmapView, labels: Sequence[str]) -> int:
    """Each column is as wide as its longest number, or as the lines of its upright name. The rows' names take 16."""
    columns = [*zip(*view.cells, view.column_margin, strict=True), [view.corner, "P(truth)"]]
    names = (1.3 * math.ceil(cell_len(label) / _LETTERS_A_LINE) + 0.2 for label in (*labels, ""))
    return round(
        16 + sum(max(_DIGIT * max(map(len, each)) + 1.1, 2.6, name) for each, name in zip(columns, names, strict=True))
    )


def _table_ems(table: Table) -> int:
    """Each column is as wide as its longest word or number, since lines may break between them."""
    total = 0.0
    for column, *cells in zip(table.columns, *table.rows, strict=True):
        text = " ".join([plain(column.title), *(f"{plain(cell.text)} {cell.detail}" for cell in cells)])
        total += _DIGIT * min(max(map(len, text.split()), default=0), _LONGEST_WORD) + 1.2
    return round(total)


class Renderer:
    """Renders documents with the built-in templates, and those in the folder `templates` before them."""

    def __init__(self, templates: Path | None = None) -> None:
        self.environment = Environment(templates)
        self.environment.tests["section"] = lambda block: isinstance(block, Section)
        self.environment.filters.update(
            css_string=escaping.css_string,
            csv_address=tables.csv_address,
            explorer_data=packing.explorer_data,
            slider_data=packing.slider_data,
            frames_table=tables.frames_table,
            inline_svg=figures.svg,
            matrix_ems=_matrix_ems,
            table_ems=_table_ems,
            mathml=prose.mathml,
            plain=plain,
            prose_github=prose.prose_github,
            prose_html=prose.prose_html,
            text_width=lambda text: 7 * cell_len(text),  # about so many pixels, with no font to load
        )
        self.environment.globals.update(
            heat_class=colours.heat_class, key_of=colours.key_of, key_sentence=colours.key_sentence, strong=Strong
        )

    def html(self, document: Document) -> str:
        """One file that needs no other."""
        return self._html(document, framed=False)

    def html_fragment(self, document: Document) -> str:
        """The report in a frame of its own, so that it and the notebook around it leave each other alone."""
        page = Markup.escape(self._html(document, framed=True))
        with self.environment.blaming_overrides():
            return self.environment.get_template("html/fragment.html").render(document=document, page=page)

    def markdown(self, document: Document) -> dict[str, bytes]:
        """The page and its images, by their paths."""
        page = self.environment.render_page(
            "markdown/page.md", "markdown/blocks.md", document=document, text=escaping.github_text
        )
        images = {
            f"{document.name}/{block.name}.svg": figures.svg(block).encode() for block in drawings(document.blocks)
        }
        return {f"{document.name}.md": (re.sub(r"\n{3,}", "\n\n", page).strip() + "\n").encode()} | images

    def tables(self, document: Document) -> dict[str, bytes]:
        """Each table and export as CSV, by its file name."""
        found = (block for block in walk(document.blocks) if isinstance(block, Table | Export))
        return {f"{block.name}.csv": tables.csv_bytes(block) for block in found}

    def site_page(self, document: Document, root: str) -> str:
        """A page for a site that has `site_assets` and the extension `attr_list`.

        `root` leads from the page to the folder that links' pages are in, such as `../`.
        """
        text = partial(escaping.html_text, root=root)
        return self.environment.render_page(
            "site/page.md", "html/blocks.html", document=document, text=text, embed=escaping.embed
        )

    def site_blocks(self, blocks: Sequence[Block]) -> str:
        """For a place within any page of such a site. Links' pages are as seen from the folder that they are in."""
        text = partial(escaping.html_text, root="")
        return escaping.embed(
            self.environment.render_page("site/insert.md", "html/blocks.html", blocks=blocks, text=text)
        )

    def site_assets(self) -> dict[str, bytes]:
        """The style sheet and script that a site's pages need, by their file names."""
        styles, script = self._assets("site/site.css", with_explorer=True)
        return {"reportgen.css": styles.encode(), "reportgen.js": script.encode()}

    def _html(self, document: Document, framed: bool) -> str:
        has_explorer = any(isinstance(block, Explorer) for block in walk(document.blocks))
        styles, script = self._assets("html/page.css", with_explorer=has_explorer)
        return self.environment.render_page(
            "html/page.html",
            "html/blocks.html",
            document=document,
            text=escaping.html_text,
            framed=framed,
            styles=Markup(styles),
            script=Markup(script),
        )

    def _assets(self, surroundings: str, *, with_explorer: bool) -> tuple[str, str]:
        sheets = [
            "html/blocks.css",
            "html/layout.css",
            *["html/explorer.css"] * with_explorer,
            surroundings,
            "html/custom.css",
        ]
        scripts = [*["html/explorer.js"] * with_explorer, "html/report.js"]
        styles, script = ("\n".join(map(self.environment.source, names)) for names in (sheets, scripts))
        return colours.stylesheet() + styles, script
