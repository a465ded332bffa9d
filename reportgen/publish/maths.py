"""LaTeX between dollar signs to MathML, which browsers show with no script.

Published teaching pages are converted as they are copied, so their site needs no extension.
The module is also a Markdown extension, for a site that is built from the pages' sources.
"""

import re

from latex2mathml.converter import convert
from markdown import Extension, Markdown
from markdown.preprocessors import Preprocessor

_CODE_OR_MATHS = re.compile(
    r"""
      ^[ ]*(?P<fence>`{3,}|~{3,}) .*? ^[ ]*(?P=fence)
    | (?P<ticks>`+) .+? (?P=ticks)
    | (?P<dollar>\\\$)
    | \$\$ (?P<block>.+?) \$\$
    | \$ (?P<inline>(?!\s) (?:[^$\\\n] | \\. | \n(?![ ]*\n))+? (?<!\s)) \$ (?!\d)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_TEXT = re.compile(r"(?<=>)[^<]+")
_MARKDOWN_SIGN = re.compile(r"[\\`*_{}\[\]|$]")


def with_mathml(markdown: str) -> str:
    """The same Markdown, with each formula outside code as HTML on one line."""
    return _CODE_OR_MATHS.sub(_replacement, markdown)


def _replacement(match: re.Match[str]) -> str:
    if match["dollar"]:
        return "&#36;"
    if not (latex := match["block"] or match["inline"]):
        return match[0]
    display = "block" if match["block"] else "inline"
    mathml = convert(" ".join(latex.split()), display=display)
    mathml = _TEXT.sub(lambda text: _MARKDOWN_SIGN.sub(lambda sign: f"&#{ord(sign[0])};", text[0]), mathml)
    # Markdown would end the paragraph at a bare <math> that starts a line. Search would show a fraction as a jumble.
    unsearched = ' data-search-exclude="true"' if match["block"] else ""
    return f'<span class="rg-{display}-maths"{unsearched}>{mathml}</span>'


class _Maths(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        return with_mathml("\n".join(lines)).split("\n")


class _MathsExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:  # noqa: N802
        md.preprocessors.register(_Maths(md), "reportgen-maths", 28)  # before fences and raw HTML are set aside


makeExtension = _MathsExtension  # noqa: N816
