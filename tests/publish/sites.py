"""Building small sites, and reading them as a browser would."""

import html
import posixpath
import subprocess
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

from reportgen.pipeline.workers import worker_processes
from reportgen.publish import built_site
from reportgen.publish.site import Content, SitePage, report_page
from tests.publish.trees import plant, tree
from tests.tools import program

ODD_TITLE = """</title><b data-injected>"quokka" & *co* &amp; {{ x }} $$ 猫 | # 'it'"""
NAMES = ("index", "learn", "history", "README", "_a", "猫")


def content():
    """Pages as the renderer makes them, with links in HTML, for datasets whose names and titles could confuse."""

    def page(title, *targets):
        links = " ".join(f'<a class="x" href="{target}">link</a>' for target in targets)
        heading = "".join(letter if letter.isalnum() or letter == " " else f"&#{ord(letter)};" for letter in title)
        return SitePage(title, f"# {heading}\n\n<div><p>About {html.escape(title)} {links}</p></div>\n")

    pages = {"index.md": page("Overview", *(f"reports/{name}.html" for name in NAMES))}
    for name in NAMES:
        title = ODD_TITLE if name == "learn" else f"Report {name}"
        pages[report_page(name)] = page(
            title, "../learn/marginals.html#bayes-rule", "../learn/index.html", "../index.html"
        )
    pages["history.md"] = page("History", "history/q1/html/a.html", "reports/index.html")
    assets = {"report.css": b"", "report.js": b""}
    return Content(ODD_TITLE, pages, assets, {"history/q1/html/a.html": b"<p>Archived</p>"})


def built(project):
    with worker_processes(1) as worker:
        return worker.submit(built_site.build_site, project).result()[0]


def built_by(builder, files, folder):
    """The site that `mkdocs` or `zensical` makes of a project's files."""
    plant(folder, files)
    done = subprocess.run([program(builder), "build", "--strict"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return tree(folder / "site")


class Html(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(source.decode())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.elements and data.strip():
            self.texts.append((self.elements[-1][0], data.strip()))

    def text_of(self, tag):
        return [text for inside, text in self.texts if inside == tag]

    def values(self, *names):
        return [attrs[name] for _, attrs in self.elements for name in names if name in attrs]


def broken_links(site):
    """Links and resources within a site that lead nowhere, anchors included."""
    pages = {name: Html(data) for name, data in site.items() if name.endswith(".html") and name != "404.html"}
    ids = {name: {"", "top", *page.values("id")} for name, page in pages.items()}
    broken = []
    for name, page in pages.items():
        for url in (url for url in map(urlsplit, page.values("href", "src")) if not url.scheme):
            target = posixpath.join(posixpath.dirname(name), unquote(url.path)) if url.path else name
            target = posixpath.normpath(
                target if "." in posixpath.basename(target).strip(".") else f"{target}/index.html"
            )
            if target not in site or unquote(url.fragment) not in ids.get(target, {""}):
                broken.append((name, url.geturl()))
    return broken
