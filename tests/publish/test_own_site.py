import re
import subprocess

import pytest
import yaml

from reportgen.errors import ConfigError, OutputError
from reportgen.publish import own_site
from reportgen.publish.private import PrivateFiles
from tests.publish.sites import ODD_TITLE, Html, broken_links, built, built_by, content
from tests.publish.trees import plant, tree
from tests.tools import program

THEIRS = {
    "base.yml": """
theme: {name: material, palette: {primary: teal}}
copyright: !ENV [HANDBOOK_OWNER, nobody]
markdown_extensions:
  - admonition
  - pymdownx.snippets
  - toc: {slugify: !!python/name:markdown.extensions.toc.slugify_unicode }
  - pymdownx.tabbed:
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
""",
    "book/mkdocs.yml": """
INHERIT: ../base.yml
site_name: Handbook
strict: true
docs_dir: pages
site_dir: public
theme: {custom_dir: ../look}
hooks: [shout.py]
watch: [notice.txt]
extra_css: [own.css]
nav: [{Home: index.md}, {Team guide: learn/guide.md}]
""",
    "book/pages/index.md": '# Welcome\n\nFrom $a$ to b. whisper\n\n--8<-- "notice.txt"',
    "book/pages/learn/guide.md": "# Guide\n\n## Café",
    "book/pages/own.css": "",
    "book/pages/.env": "TOKEN=secret",
    "book/notice.txt": "A notice.",
    "book/public/index.html": "their last build",
    "book/shout.py": "def on_page_markdown(markdown, **_):\n    return markdown.replace('whisper', 'SHOUT')",
    "look/main.html": '{% extends "base.html" %}{% block announce %}<em>Our banner</em>{% endblock %}',
}


def their_project(folder, files, settings="mkdocs.yml"):
    plant(folder, files)
    return own_site.project(content(), folder / settings, PrivateFiles([folder / "docs/out"]))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("theirs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDBOOK_OWNER", "The clinic")
        project = their_project(folder, THEIRS, "book/mkdocs.yml")
        return folder, project, built(project)


def test_none_of_their_files_changes(published):
    assert tree(published[0]) == {name: text.encode() for name, text in THEIRS.items()}


def test_their_theme_hooks_and_extensions_still_work(published):
    pages = published[2]
    home = Html(pages["index.html"])
    assert {"From $a$ to b. SHOUT", "A notice.", "The clinic", "Our banner"} <= {text for _, text in home.texts}
    assert home.values("data-md-color-primary") == ["teal"]
    assert "own.css" in home.values("href")
    assert "café" in Html(pages["learn/guide/index.html"]).values("id")


def test_the_reports_follow_their_navigation_with_working_links(published):
    pages = published[2]
    titles = Html(pages["reportgen/reports/learn/index.html"]).text_of("span")
    assert titles.index("Home") < titles.index("Team guide") < titles.index("Overview") < titles.index("Learn")
    assert ODD_TITLE in titles
    assert broken_links(pages) == []


def test_the_copy_builds_elsewhere_and_holds_no_secret(published, tmp_path):
    folder, project, _ = published
    assert not any(
        secret in data for data in project.files.values() for secret in (b"TOKEN", b"The clinic", bytes(folder))
    )
    assert {"SHOUT", "Our banner"} <= {
        word
        for _, text in Html(built_by("mkdocs", project.files, tmp_path)["index.html"]).texts
        for word in (text, text.split()[-1])
    }


def test_a_plain_site_with_no_nav_lists_the_reports_and_gives_the_same_bytes(tmp_path, monkeypatch):
    project = their_project(tmp_path, {"mkdocs.yml": "site_name: Plain", "docs/index.md": "# Home"})
    pages = built(project)
    assert "reportgen/reports/learn/" in Html(pages["index.html"]).values("href")
    assert broken_links(pages) == []
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000000000")
    assert built(project) == pages


@pytest.mark.parametrize(
    ("setting", "link"),
    [
        ("use_directory_urls: false", "reports/learn.html"),
        ("plugins: [offline]", "reports/learn.html"),
        ("plugins: {material/offline: {enabled: !ENV [NOT_SET, false]}}", "reports/learn/"),
    ],
)
def test_links_follow_their_kind_of_address(tmp_path, setting, link):
    project = their_project(tmp_path, {"mkdocs.yml": f"site_name: A\n{setting}", "docs/index.md": ""})
    assert link in Html(project.files["docs/reportgen/index.md"]).values("href")


def test_an_output_folder_among_their_pages_is_not_copied(tmp_path):
    files = {"mkdocs.yml": "site_name: A", "docs/index.md": "", "docs/out/results.json": ""}
    assert [name for name in their_project(tmp_path, files).files if "/out/" in name] == []


def test_the_reports_can_follow_an_entry_of_their_choice(tmp_path):
    settings = "site_name: A\nnav: [index.md, {Guide: [a.md]}, {About: b.md}]\nextra: {reportgen_after: Guide}"
    nav = their_project(tmp_path, {"mkdocs.yml": settings, "docs/index.md": ""}).settings["nav"]
    assert [*nav[:2], *nav[3:]] == yaml.safe_load(settings)["nav"]
    assert next(iter(nav[2].values()))[0] == {"Overview": "reportgen/index.md"}


def test_their_own_pages_read_as_before_and_ours_need_none_of_our_extensions(tmp_path):
    page = "# Home\n\nA *set*{ a } and a note[^1].\n\n!!! warning\n\n[^1]: Down below."
    files = {"mkdocs.yml": "site_name: A\nstrict: true\ntheme: {name: material}", "docs/index.md": page}
    pages = built(their_project(tmp_path, files))
    assert {"{ a } and a note[^1].", "!!! warning"} <= {text for _, text in Html(pages["index.html"]).texts}
    lesson = Html(pages["reportgen/learn/pitfalls/base-rates/index.html"])
    assert {"admonition tip", "footnote", "rg-lesson", "rg-slider"} <= set(lesson.values("class"))
    assert "#the-harm" in lesson.values("href")  # in the page's contents
    assert broken_links(pages) == []
    selectors = re.findall(r"(?m)^(\S.*?) \{", pages["reportgen/learn/learn.css"].decode())
    assert selectors and all(".rg-" in selector for selector in selectors)


LANGUAGES = "languages: [{locale: en, name: English, default: true}, {locale: de, name: Deutsch}]"


@pytest.mark.parametrize(
    ("plugins", "files"),
    [
        ("[literate-nav]", {"SUMMARY.md": "Ours:\n\n1. [Home](index.md)\n2. More\n    * [A](a.md)\n\nThe end.\n"}),
        ("[{literate-nav: {nav_file: NAV.md}}]", {"NAV.md": "- [Home](index.md)\n- [A](a.md)"}),
        ("[literate-nav]", {}),
        ("[awesome-pages]", {".pages": "nav: [index.md, a.md]"}),
        ("[awesome-pages]", {".pages": "nav: [index.md, ...]"}),
        ("[awesome-nav]", {".nav.yml": "nav: [index.md, a.md]"}),
        ("[awesome-nav]", {".nav.yml": "nav: [index.md, '*']"}),
        ("[{group: {enabled: true, plugins: [offline]}}]", {}),
        (f"[{{i18n: {{{LANGUAGES}}}}}]", {"index.de.md": "# Start"}),
        (f"[{{i18n: {{docs_structure: folder, {LANGUAGES}}}}}]", {"en/index.md": "# Home", "de/index.md": "# Start"}),
    ],
)
def test_the_reports_are_listed_once_and_linked_under_their_plugins(tmp_path, plugins, files):
    files = files if "en/index.md" in files else {"index.md": "# Home", "a.md": "# A"} | files
    settings = f"site_name: A\ntheme: {{name: material}}\nplugins: {plugins}"
    pages = built(their_project(tmp_path, {"mkdocs.yml": settings} | {f"docs/{n}": text for n, text in files.items()}))
    menu = [
        attrs["href"]
        for _, attrs in Html(pages["index.html"]).elements
        if attrs.get("class") == "md-nav__link" and "href" in attrs
    ]
    assert sum("reportgen/reports/history" in link for link in menu) == 1
    assert any(link.startswith("a") for link in menu) == ("a.md" in files)
    assert [
        (page, link) for page, link in broken_links(pages) if "reportgen/" in page and link not in ("/", "/de/")
    ] == []


def test_mkdocs_warnings_reach_the_user(tmp_path):
    config = "site: {mkdocs: mkdocs.yml}\ndatasets: [{name: a, task: binary, labels: [1, 0], counts: [[1, 2], [3, 4]]}]"
    home = "[Gone](gone.md)\n\n<!-- reportgen: overview -->\n"
    plant(tmp_path, {"reportgen.yml": config, "mkdocs.yml": "site_name: A", "docs/index.md": home})
    done = subprocess.run([program("reportgen"), "build"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert re.search(r"Warning from MkDocs:.*gone\.md", done.stdout + done.stderr, re.DOTALL)
    assert "reportgen/reports/a/" in Html((tmp_path / "_reports/site/index.html").read_bytes()).values("href")


@pytest.mark.parametrize(
    ("files", "error", "says"),
    [
        ({}, ConfigError, "cannot be opened"),
        ({"mkdocs.yml": "a: ["}, ConfigError, "not valid YAML"),
        ({"mkdocs.yml": "words"}, ConfigError, "should be a mapping"),
        ({"mkdocs.yml": "INHERIT: mkdocs.yml"}, ConfigError, "circle"),
        ({"mkdocs.yml": "site_name: A"}, ConfigError, "does not exist"),
        ({"mkdocs.yml": "hooks: [absent.py]"}, ConfigError, "absent.py"),
        ({"mkdocs.yml": "nav: [Home]\nextra: {reportgen_after: Hom}", "docs/a.md": ""}, ConfigError, "mean 'Home'"),
        ({"mkdocs.yml": "nav: index.md", "docs/index.md": ""}, ConfigError, "`nav` should be a list"),
        ({"mkdocs.yml": "site_name: A", "docs/reportgen/index.md": ""}, OutputError, "already has"),
        ({"mkdocs.yml": "site_name: A\nplugins: [absent]", "docs/index.md": ""}, OutputError, '"absent" plugin'),
    ],
)
def test_a_fault_in_their_site_is_explained(tmp_path, files, error, says):
    with pytest.raises(error, match=says):
        built(their_project(tmp_path, files))
