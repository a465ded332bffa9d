"""The MkDocs project: plain files and ordinary settings, which Zensical builds too."""

import html
import os
import posixpath
import re
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from reportgen import about
from reportgen.publish import mkdocs_yaml
from reportgen.publish.formats import below
from reportgen.publish.mkdocs_yaml import MkdocsSettings
from reportgen.publish.plain_markdown import lesson_as_html, without_attribute_lists
lazy from reportgen.publish.maths import with_mathml

OVERVIEW, HISTORY = "index.md", "history.md"
LEARN, LEARN_NAV, INSERTS, ASSETS = "learn", "nav.yml", "inserts", "assets/reportgen"

# Hidden files are no part of a site, except those that MkDocs, its plugins and its hosts give a meaning.
_LEFT_OUT = re.compile(r"__pycache__|\.(?!(icons|well-known|pages|nojekyll|.+\.ya?ml)$).*")
_LINK = re.compile(r'(<a\s[^>]*?href="|<img\s[^>]*?src=")([^"#]+)')
_INSERT = re.compile(r"^<!-- reportgen: ([\w-]+) -->\r?$", re.MULTILINE)
_OTHER_LANGUAGES = "/assets/javascripts/lunr/\n"  # for search. They would be most of a small site


@dataclass(frozen=True)
class SitePage:
    title: str
    markdown: str


@dataclass(frozen=True)
class Content:
    """What a build adds to a site. `pages` are in reading order, and `attachments` are copied as they are.

    `overview` gives the list of datasets, for any page that asks for it.
    """

    title: str
    pages: Mapping[str, SitePage]
    assets: Mapping[str, bytes]
    attachments: Mapping[str, bytes] = field(default_factory=dict)
    overview: Callable[[], str] = str


@dataclass(frozen=True)
class Project:
    """The files of mkdocs/. A copy of a user's site is built by `settings` as if they stood in the file `origin`."""

    files: dict[str, bytes]
    settings: MkdocsSettings
    origin: Path | None = None


@dataclass(frozen=True)
class Placement:
    """Where content goes in a docs folder: below `folder`, and with lessons that are there already or are copied.

    The site `lacks` some of our Markdown extensions, and may not make the `usual_slugs` of headings.
    """

    folder: str = ""
    has_lessons: bool = False
    directory_urls: bool = False
    lacks: frozenset[str] = frozenset()
    usual_slugs: bool = True

    def path(self, name: str) -> str:
        if self.has_lessons and name.startswith(f"{LEARN}/"):
            return name
        # MkDocs would publish a dataset named README as the folder's index.
        return posixpath.join(self.folder, re.sub(r"^(reports/README)\.md$", r"\1.report.md", name, flags=re.I))

    def url(self, name: str) -> str:
        path = self.path(name)
        if not path.endswith(".md"):
            return path
        stem = path.removesuffix(".md")
        return re.sub(r"(^|/)index/$", r"\1", f"{stem}/") if self.directory_urls else f"{stem}.html"


def report_page(name: str) -> str:
    return f"reports/{name}.md"


def project(content: Content, templates: Path | None = None, private: Container[Path] = ()) -> Project:
    """A site of reportgen's own. What `templates` has in mkdocs/ is laid over the built-in settings and theme."""
    settings: MkdocsSettings = {"site_name": html.escape(content.title)}
    theme: dict[str, bytes] = {}
    for folder in [shipped_templates(), *([templates / "mkdocs"] if templates else [])]:
        if (folder / "mkdocs.yml").exists():
            settings = mkdocs_yaml.merged(settings, mkdocs_yaml.read(folder / "mkdocs.yml"))
        theme |= read_folder(folder / "overrides", private)
    if not (templates and (templates / "mkdocs/mkdocs.yml").exists()):  # which may set another language
        settings["exclude_docs"] += _OTHER_LANGUAGES
    placement = Placement()
    docs = documents(Links(content, placement))
    settings = with_assets(settings, docs) | {"nav": navigation(content, placement)}
    files = {"mkdocs.yml": mkdocs_yaml.dump(settings).encode()} | below("docs", docs) | below("overrides", theme)
    return Project(files, settings)


def shipped_templates() -> Path:
    return about.shipped("templates") / "mkdocs"


def lessons_folder() -> Path:
    return about.shipped("site_docs") / LEARN


@cache
def extensions() -> list[str]:
    """Those of Markdown that our pages use."""
    return list(mkdocs_yaml.read(shipped_templates() / "mkdocs.yml")["markdown_extensions"])


def _lessons() -> dict[str, bytes]:
    files = read_folder(lessons_folder())
    return {
        f"{LEARN}/{name}": data for name, data in files.items() if name.partition("/")[0] not in (LEARN_NAV, INSERTS)
    }


def documents(links: Links) -> dict[str, bytes]:
    """The files that the content adds to a docs folder."""
    content, placement = links.content, links.placement
    files = {name: _report(name, page, links) for name, page in content.pages.items()}
    files |= below(ASSETS, content.assets) | dict(content.attachments)
    if not placement.has_lessons:
        files |= {
            name: _lesson(name, data, links) if name.endswith(".md") else data for name, data in links.lessons.items()
        }
    return {placement.path(name): data for name, data in files.items()}


class Links:
    """MkDocs checks and aims Markdown links, but leaves those in HTML as they are."""

    def __init__(self, content: Content, placement: Placement) -> None:
        self.content, self.placement, self.lessons = content, placement, _lessons()
        self.targets = {*content.pages, *content.attachments, *self.lessons}

    def aimed(self, text: str, folder: str, page_url: str) -> str:
        """Links that were written as from one of our folders, for the page at that address."""

        def aim(link: re.Match[str]) -> str:
            target = posixpath.normpath(posixpath.join(folder, link[2]))
            target = target if target in self.targets else re.sub(r"\.html$", ".md", target)
            if target not in self.targets:
                return link[0]
            url = f"/{self.placement.url(target)}"
            return link[1] + posixpath.relpath(url, posixpath.dirname(f"/{page_url}")) + "/" * url.endswith("/")

        return _LINK.sub(aim, text)

    def with_inserts(self, text: str, page_url: str) -> str:
        """A line such as `<!-- reportgen: overview -->` becomes what it names."""

        def insert(asked: re.Match[str]) -> str:
            file = lessons_folder() / INSERTS / f"{asked[1]}.txt"
            if asked[1] != "overview" and not file.exists():
                return asked[0]
            return self.aimed(file.read_text("utf-8") if file.exists() else self.content.overview(), "", page_url)

        return _INSERT.sub(insert, text)


def _report(name: str, page: SitePage, links: Links) -> bytes:
    placement = links.placement
    text = links.aimed(page.markdown, posixpath.dirname(name), placement.url(name))
    if "attr_list" in placement.lacks:
        text = without_attribute_lists(text, usual_slugs=placement.usual_slugs)
    # Themes write a title unescaped, and undo the escaping of one that comes from the navigation alone.
    # The macros plugin, if a user's site has it, must not run a label such as {{ x }}.
    front_matter = mkdocs_yaml.dump({"title": html.escape(page.title), "render_macros": False})
    return f"---\n{front_matter}---\n\n{text}".encode()


def _lesson(name: str, source: bytes, links: Links) -> bytes:
    text, placement = with_mathml(source.decode()), links.placement
    if placement.lacks:
        text = links.aimed(lesson_as_html(text, extensions()), posixpath.dirname(name), placement.url(name))
        text = without_attribute_lists(text, usual_slugs=placement.usual_slugs)
    return links.with_inserts(text, placement.url(name)).encode()


def navigation(content: Content, placement: Placement) -> list[Any]:
    def entries(names: Iterable[str]) -> list[Any]:
        return [{html.escape(content.pages[name].title): placement.path(name)} for name in names]

    reports = entries(name for name in content.pages if name not in (OVERVIEW, HISTORY))
    # In a user's site, all of this is one section already.
    nav = [
        *entries([OVERVIEW]),
        *(reports if placement.folder else [{"Reports": reports}]),
        *entries(content.pages.keys() & {HISTORY}),
    ]
    if not placement.has_lessons:
        lessons = yaml.safe_load((lessons_folder() / LEARN_NAV).read_bytes())
        nav.append({"Learn": _with_paths(lessons, lambda name: placement.path(f"{LEARN}/{name}"))})
    return nav


def _with_paths(nav: Any, path: Callable[[str], str]) -> Any:
    if isinstance(nav, list):
        return [_with_paths(item, path) for item in nav]
    if isinstance(nav, dict):
        return {title: _with_paths(item, path) for title, item in nav.items()}
    return path(nav)


def with_assets(settings: MkdocsSettings, docs: Iterable[str]) -> MkdocsSettings:
    """The settings, loading each style sheet and script among `docs` after their own."""
    return settings | {
        key: [*(settings.get(key) or []), *sorted(name for name in docs if name.endswith(suffix))]
        for key, suffix in (("extra_css", ".css"), ("extra_javascript", ".js"))
    }


def read_folder(folder: Path, private: Container[Path] = ()) -> dict[str, bytes]:
    """The files of a part of a site."""

    def published(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if not _LEFT_OUT.fullmatch(name) and Path(parent, name) not in private]

    files = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = published(parent, folders)
        for path in (Path(parent, name) for name in published(parent, names)):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return dict(sorted(files.items()))
