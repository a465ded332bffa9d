import re
import typing

import pytest

from reportgen.about import shipped
from reportgen.document import blocks
from reportgen.errors import ConfigError
from reportgen.render import Renderer
from tests.publish.trees import plant
from tests.render import sample

DOCUMENT = sample.document()


def with_overrides(tmp_path, files):
    plant(tmp_path / "look", files)
    return Renderer(tmp_path / "look")


def test_the_sample_has_every_kind_of_block():
    kinds = {*typing.get_args(blocks.Block), *blocks.Layout.__subclasses__()} - {blocks.Layout}
    assert {type(block) for block in blocks.walk([*DOCUMENT.blocks, *sample.layouts()])} == kinds


def test_a_page_is_whole_in_itself_and_the_same_each_time():
    page = Renderer().html(DOCUMENT)
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([\w-]+)', page)) <= set(ids)
    assert re.findall(r'(?:href|src)="(?!#|data:)([^"]*)', page) == ["https://example.org/protocol"]
    assert page == Renderer().html(sample.document())


def test_markdown_comes_with_each_image_that_it_shows():
    files = Renderer().markdown(DOCUMENT)
    shown = re.findall(r"!\[.+\]\((.+)\)", files.pop("sample.md").decode())
    assert shown == list(files) == [f"sample/{name}.svg" for name in ("matrix", "curve", "density", "groups")]


def test_a_site_page_has_markdown_headings_and_prefers_pages_to_anchors():
    page = Renderer().site_page(DOCUMENT, "../")
    assert re.findall(r"(?m)^(#+) \w", page) == ["#", "##", "##", "###", "##"]
    assert '<a href="../learn/glossary.html">Recall</a>' in page


def test_site_styles_reach_nothing_but_reports():
    styles = re.sub(r"(?s)/\*.*?\*/|(?<!body:has)\([^()]*\)", "", Renderer().site_assets()["reportgen.css"].decode())
    selectors = [one for rule in re.findall(r"([^{}]+)\{", styles) if "@" not in rule for one in rule.split(",")]
    assert len(selectors) > 100
    assert [selector for selector in selectors if ".rg" not in selector] == []


def test_an_override_replaces_one_block_of_a_page(tmp_path):
    page = '{% extends "builtin/html/page.html" %}{% block footer %}On {{ document.title }}{% endblock %}'
    html = with_overrides(tmp_path, {"html/page.html": page}).html(DOCUMENT)
    assert html == Renderer().html(DOCUMENT).replace("<footer>", "<footer>On Screening model")


def test_an_override_replaces_one_macro_at_any_depth_and_can_wrap_the_original(tmp_path):
    macros = "{% macro chart(block) %}<aside>{{ builtin.chart(block) }}</aside>{% endmacro %}"
    own, usual = with_overrides(tmp_path, {"html/blocks.html": macros}), Renderer()
    for render in (Renderer.html, lambda renderer, document: renderer.site_page(document, "")):
        assert render(own, DOCUMENT).count("<aside><figure") == 2
        assert re.sub("</?aside>", "", render(own, DOCUMENT)) == render(usual, DOCUMENT)


def test_an_override_is_escaped_for_its_format(tmp_path):
    renderer = with_overrides(tmp_path, {"markdown/blocks.md": "{% macro prose(b) %}*{{ b.text }}*{% endmacro %}"})
    document = blocks.Document("d", "T", "", [blocks.Prose("a|*b*")])
    assert renderer.markdown(document)["d.md"] == rb"# T" + b"\n\n" + rb"*a\|\*b\**" + b"\n"


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("html/page.html", "\n{% if %}", r"look/html/page.html:2: Expected an expression"),
        ("html/page.html", "\n\n{{ document.titel }}", r"look/html/page.html:3: .*no attribute 'titel'"),
        ("html/page.html", "{{ 1 | nonsense }}", r"look/html/page.html:1: No filter named 'nonsense'"),
        ("html/page.html", '{% include "_gone.html" %}', r"look/html/page.html:1: there is no template '_gone.html'"),
        ("html/page.html", '{% extends "html/page.html" %}', r"look/html/page.html:1: .*put builtin/ before"),
        ("html/blocks.html", "{% macro table(block) %}\n{{ 1 / 0 }}{% endmacro %}", r"look/html/blocks.html:2: div"),
        ("html/blocks.html", "{% macro table() %}{% endmacro %}", r"look/html/blocks.html:1: .*table\(block\)"),
        (
            "html/blocks.html",
            "\n{% macro tabel(b) %}{% endmacro %}",
            r"look/html/blocks.html:2: .*Did you mean 'table'",
        ),
        (
            "html/page.html",
            '{% extends "builtin/html/page.html" %}\n{% block foter %}{% endblock %}',
            r"look/html/page.html:2: .*Did you mean 'footer'",
        ),
        ("html/pages.html", "", r"look/html/pages.html: .*Did you mean 'html/page.html'"),
        ("html/custom.css", b"\xff", r"look/html/custom.css: this is not UTF-8"),
    ],
)
def test_a_broken_override_is_reported_with_its_place(tmp_path, name, source, message):
    with pytest.raises(ConfigError, match=f"^{message}"):
        with_overrides(tmp_path, {name: source}).html(DOCUMENT)


def test_a_copy_of_the_built_in_templates_changes_nothing():
    assert Renderer(shipped("templates")).html(DOCUMENT) == Renderer().html(DOCUMENT)


def test_the_manuals_examples_work(tmp_path):
    manual = (shipped("site_docs") / "manual/templates.md").read_text(encoding="utf-8")
    examples = re.findall(r"(?s)```\w+\n(?:/\*|\{#) look/(\S+) .*?\n(.*?)```", manual)
    renderer = with_overrides(tmp_path, dict(examples))
    html = renderer.html(DOCUMENT)
    assert "--rg-accent: light-dark(#7a1f5c" in html
    assert b"--rg-accent: light-dark(#7a1f5c" in renderer.site_assets()["reportgen.css"]
    assert "Screening model is for internal use." in html
    assert html.count("Ask the model's owner") == 1
