import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from reportgen.publish import own_site, site
from reportgen.render import Renderer, colours
from tests.publish.sites import ODD_TITLE, built, built_by, content
from tests.publish.trees import plant
from tests.render import sample
from tests.tools import chromium_tab  # noqa: F401


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("www")
    plant(folder / "team/models", built(site.project(content())))
    return folder


@pytest.fixture(params=["from disk", "under a sub-path"])
def home(request, folder):
    if request.param == "from disk":
        yield (folder / "team/models").as_uri()
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/team/models"
        server.shutdown()


def test_search_finds_a_title_as_text_with_no_error_or_outside_request(tab, home):
    faults = []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("request", lambda request: request.url.startswith((home, "data:")) or faults.append(request.url))
    tab.goto(f"{home}/learn/pitfalls/bins.html")
    tab.get_by_role("textbox", name="Search").press_sequentially("猫")
    tab.keyboard.press("End")  # the theme searches when a key comes up, and 猫 is typed with none
    result = tab.locator(".md-search-result__link").first
    expect(result.locator("h1")).to_have_text(ODD_TITLE)
    result.click()
    expect(tab).to_have_title(f"{ODD_TITLE} - {ODD_TITLE}")
    expect(tab.locator("[data-injected]")).to_have_count(0)
    assert faults == []


@pytest.mark.parametrize(("preferred", "scheme"), [("light", "default"), ("dark", "slate")])
def test_the_site_follows_the_readers_choice_of_colours(tab, folder, preferred, scheme):
    tab.emulate_media(color_scheme=preferred)
    tab.goto((folder / "team/models/index.html").as_uri())
    expect(tab.locator("body")).to_have_attribute("data-md-color-scheme", scheme)


def test_search_works_from_disk_when_zensical_builds_the_site(tab, tmp_path):
    built_by("zensical", site.project(content()).files, tmp_path)
    tab.goto((tmp_path / "site/learn/marginals.html").as_uri())
    tab.keyboard.press("Control+k")
    tab.get_by_role("combobox").fill("chocolate")
    expect(tab.get_by_role("listbox")).to_contain_text("Margins")


def test_search_starts_in_another_language(tab, tmp_path):
    plant(tmp_path, {"look/mkdocs/mkdocs.yml": "theme: {language: de}"})
    plant(tmp_path / "site", built(site.project(content(), tmp_path / "look")))
    tab.goto((tmp_path / "site/index.html").as_uri())
    tab.get_by_role("textbox", name="Suche").press_sequentially("chocolate")
    expect(tab.locator(".md-search-result__list")).to_contain_text("Margins")


def test_the_readthedocs_theme_keeps_the_colours_of_a_heatmap(tab, tmp_path):
    plant(tmp_path, {"mkdocs.yml": "site_name: A\ntheme: {name: readthedocs, highlightjs: false}", "docs/index.md": ""})
    renderer = Renderer()
    pages = {site.OVERVIEW: site.SitePage("Sample", renderer.site_page(sample.document(), ""))}
    project = own_site.project(site.Content("Reviews", pages, renderer.site_assets()), tmp_path / "mkdocs.yml")
    plant(tmp_path / "site", built(project))
    tab.goto((tmp_path / "site/reportgen/index.html").as_uri())
    fill = colours.heat_colours(sample.heatmap(), sample.heatmap().views[0], 0, 0)[0]
    expect(tab.locator(".rg-view tbody td").first).to_have_css("background-color", f"rgb{(*bytes.fromhex(fill[1:]),)}")
