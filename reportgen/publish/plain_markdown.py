"""Our pages for a site that lacks the Markdown extensions they use. Adding those would change the site's own pages."""

import html
import re
from collections.abc import Sequence

lazy from markdown import markdown as to_html
lazy from markdown.extensions.toc import slugify

_FRONT_MATTER = re.compile(r"---\n.*?\n---\n", re.DOTALL)
_NAMED_HEADING = re.compile(r"^(#+) (.*) \{ #(\S+) \}$", re.MULTILINE)
_HTML_HEADING = re.compile(r'^<h(\d) id="([^"]+)">(.*)</h\d>$', re.MULTILINE)


def lesson_as_html(source: str, extensions: Sequence[str]) -> str:
    """Headings stay Markdown, so that the site lists them in its contents."""
    settings = found[0] if (found := _FRONT_MATTER.match(source)) else ""
    page = to_html(source.removeprefix(settings), extensions=[*extensions, "toc"])
    return settings + _HTML_HEADING.sub(lambda found: f"\n{'#' * int(found[1])} {found[3]} {{ #{found[2]} }}\n", page)


def without_attribute_lists(source: str, *, usual_slugs: bool) -> str:
    """A heading's anchor becomes an element in it, unless the site will give the heading that very id."""

    def plain(found: re.Match[str]) -> str:
        marks, title, anchor = found.groups()
        is_given = usual_slugs and slugify(html.unescape(title), "-") == anchor
        return f"{marks} {title}" + ("" if is_given else f'<span id="{anchor}"></span>')

    return _NAMED_HEADING.sub(plain, source)
