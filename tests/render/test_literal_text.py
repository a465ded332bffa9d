"""Whatever a string holds, a page has the elements that it would have with a plain word, and shows the string."""

import html
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import markdown
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reportgen.document.blocks import Document, Link, Markdown, Prose, Strong
from reportgen.render import Renderer, figures
from reportgen.render.escaping import for_github, printable
from tests.render import sample

RENDERER = Renderer()
WORD = "Quokka"
SYNTAX = [
    *"<>|*_#`\\[]()!&\"'$~^=+-:.{} \n\t\r\x02",
    *("<b>", "</script>", "<!--", "$$", "{{ x }}", "{% x %}", "{#", "{: #id }", "{++a++}", "[red]", "&amp;", "```"),
    *("猫", "1.", "a_b", "    ", "---", "--8<--", ":smile:", "[a](b)", "![", "http://example.org", "#1668a8", "a"),
    *("@", "@ada", "#12", "www."),
]
texts = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=3), max_size=6).map("".join).filter(str.strip)
SITE_EXTENSIONS = [
    *("extra", "toc", "smarty", "admonition"),
    *(f"pymdownx.{name}" for name in ("arithmatex", "caret", "critic", "emoji", "keys", "magiclink", "mark")),
    *(f"pymdownx.{name}" for name in ("smartsymbols", "snippets", "superfences", "tilde")),
]


class Reading(HTMLParser):
    """A page's elements and its words, those of its labelling attributes too. Figures are read by themselves."""

    def __init__(self, page):
        super().__init__()
        self.elements, self.words = [], ""
        self.feed(re.sub(r"<(svg|script|style)\b.*?</\1>", "", page, flags=re.DOTALL))
        self.words = "".join(self.words.split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, [name for name, _ in attrs]))
        self.words += "".join(value for name, value in attrs if name in ("title", "aria-label"))

    def handle_data(self, data):
        self.words += data


def on_github(document):
    source = RENDERER.markdown(document)[f"{document.name}.md"].decode()
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)


def without_code(elements):
    """For GitHub, a word is set as code to keep it text."""
    return [element for element in elements if element[0] != "code"]


def on_a_site(document):
    return markdown.markdown(RENDERER.site_page(document, "../"), extensions=SITE_EXTENSIONS)


FORMATS = (RENDERER.html, on_github, on_a_site)


@pytest.fixture(scope="module")
def plain_readings():
    return [Reading(render(sample.document(lambda _: WORD))) for render in FORMATS]


@settings(max_examples=15)
@given(texts)
@example("""</title><i data-injected>a|b *c* $$ {{ 7*7 }} # [red] 猫 "q" \\""")
@example("- 1.")
def test_any_text_in_every_string_stays_text(plain_readings, text):
    document = sample.document(lambda _: text)
    for render, plain in zip(FORMATS, plain_readings, strict=True):
        reading = Reading(render(document))
        assert without_code(reading.elements) == without_code(plain.elements)
        assert reading.words == plain.words.replace(WORD, "".join(printable(text).split()))


@pytest.mark.parametrize("render", FORMATS)
def test_every_string_of_every_block_is_shown(render):
    said = set()
    document = sample.document(lambda text: said.add(text) or text)
    images = b"".join(RENDERER.markdown(document).values()).decode() if render is on_github else ""
    page = render(document) + images
    unmoved = {"It misses 2.", "It misses 8."}  # a script shows these
    assert {text for text in said if text not in page} == unmoved


@settings(max_examples=10)
@given(texts)
@example("_$a$ 猫 " * 9)
def test_figures_are_well_formed_and_hold_any_label(text):
    for make in (sample.chart, sample.density, sample.intervals, sample.heatmap):
        root = ElementTree.fromstring(figures.svg(make(lambda _: text)))
        assert printable(text) in root.itertext()
        assert root.get("aria-label") == printable(text)


def test_a_label_that_looks_like_a_colour_is_not_themed():
    label = 'a style="#1668a8"'
    assert label in ElementTree.fromstring(figures.svg(sample.chart(lambda _: label))).itertext()


@given(st.lists(st.tuples(st.sampled_from([str, Strong, Link, lambda t: Link(t, "a")]), texts), min_size=1, max_size=4))
def test_spans_make_no_syntax_where_they_meet(pairs):
    spans = tuple(kind(text) for kind, text in pairs)
    reading = Reading(on_github(Document("d", "", "", [Prose(spans)])))
    assert reading.words == "".join("".join(printable(text) for _, text in pairs).split())
    marked = [
        "strong" if isinstance(s, Strong) else "a" for s in spans if isinstance(s, Strong) or getattr(s, "anchor", 0)
    ]
    assert [tag for tag, _ in without_code(reading.elements)] == ["h1", "p", *marked]


@pytest.mark.parametrize(
    "word",
    [
        *("@ada", "@lab/reviewers", "ada@example.org", "#12", "gh-12", "lab/models#3", "CVE-2026-1234"),
        *(":smile:", ":+1:", ":100:", "https://example.org/a_b?c=1&d", "www.example.org", "a5c3785", "a5c3785e" * 5),
    ],
)
def test_github_finds_no_mention_link_or_emoji_in_any_string(word):
    assert for_github(f"See ({word}), or {word}.") == f"See (`{word}`), or `{word}`."
    document = sample.document(lambda _: word)
    page = on_github(replace(document, blocks=[*document.blocks, Markdown(f"By *{word}*")]))
    outside_code = html.unescape(re.sub("<code>.*?</code>|<[^>]*>", " ", page))
    assert not re.search(rf"(?<!\w){re.escape(word)}(?!\w)", outside_code)


@pytest.mark.parametrize("text", ["12345678", "1.2345678e10", "1234567e-9", "12:30:45", "defaced", "a @ b", "f1" * 32])
def test_numbers_and_plain_words_reach_github_as_they_are(text):
    assert for_github(text) == text


def test_control_characters_are_made_visible():
    assert printable("a\x00b\x1b[0m\nc\ud800") == "a␀b␛[0m c\ufffd"
    assert printable("a\u202e12") == r"a\u202e12"


@pytest.mark.parametrize("render", FORMATS)
def test_authors_markdown_is_formatted(render):
    source = (
        "# Aim\n\n*One* **two** `a<b` [three](https://example.org/x)\n\n> 3. four\n> 4. five\n\n"
        "````\n```\n<b>\n```\n````\n\n| six | `<b>\\|` |\n|--|--|\n| 7 | 8 |\n"
    )
    reading = Reading(render(Document("d", "", "", [Markdown(source)])))
    tags = " ".join(tag for tag, _ in reading.elements)
    assert "h3 p em strong code a blockquote ol li li pre code table thead tr th th code tbody tr td td" in tags
    assert reading.words == "AimOnetwoa<bthreefourfive```<b>```six<b>|78"


@pytest.mark.parametrize("render", FORMATS)
@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "![logo](https://example.org/logo.png)",
        "[x](javascript:alert(1))",
        "[x](data:text/html,hi) <vbscript:x>",
        "[x]: jAvAsCrIpT:alert(1)\n\n[x]",
    ],
)
def test_authors_markdown_runs_and_fetches_nothing(render, source):
    page = render(Document("d", "", "", [Markdown(source)]))
    body = page.partition("<main>")[2].partition("</main>")[0] or page
    assert not re.search(r'<(script|img)|href="(?!https://)', body)


@settings(max_examples=15)
@given(texts)
def test_any_text_in_an_arrangement_stays_text(text):
    plain, odd = (Document("sample", "Title", "", sample.layouts(lambda _, own=own: own)) for own in (WORD, text))
    for format in FORMATS:
        expected, found = Reading(format(plain)), Reading(format(odd))
        assert without_code(found.elements) == without_code(expected.elements)
        assert found.words == expected.words.replace(WORD, "".join(printable(text).split()))
