"""Ordinary tasks on real pages."""

import re
import shlex
import subprocess
from collections import Counter
from itertools import pairwise

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

from reportgen.tasks import METRICS
from tests.browser import real
from tests.browser.test_print import NUMBER
from tests.tools import program

FILE, SITE = "html", "site/reports"
both = pytest.mark.parametrize("place", [FILE, SITE])


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    program("chromium")
    return real.built_in(tmp_path_factory.mktemp("real"))


@pytest.fixture
def see(browser, out):
    """Opens a page, and fails the test on any error in a script or any request beyond the disk."""
    faults, context = [], browser.new_context()
    context.route(re.compile("^https?:"), lambda route: faults.append(route.request.url) or route.abort())

    def see(path, width=1280, **media):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(**media)
        page.goto((out / f"{path}.html").as_uri())
        return page

    yield see
    context.close()
    assert faults == []


def matrix(page):
    return page.locator(".rg-heatmap:visible").first.locator(".rg-view:visible :is(tbody, tfoot) td")


@both
def test_the_first_screen_has_the_verdict_the_checks_and_a_heatmap(see, place):
    page = see(f"{place}/breast-cancer")
    verdict = page.locator(".rg-lead")
    expect(verdict).to_contain_text("all-features is better than two-features in recall: +14.6 points (95% interval")
    expect(page.locator(".rg-picture").last.locator("i")).to_have_text(["202", "10", "6", "351"])
    for part in (verdict, page.get_by_text("All 3 checks passed"), page.locator(".rg-pictures")):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight") < (5600 if place == FILE else 6600)


@both
def test_one_switch_changes_the_model_and_the_matrix_follows_the_slider(see, place):
    page = see(f"{place}/breast-cancer")
    expect(matrix(page)).to_have_text(["TP 202", "FN 10", "212", "FP 6", "TN 351", "357", "208", "361", "569"])
    slider = page.get_by_role("slider", name="Threshold")
    expect(slider).to_have_attribute("aria-valuetext", "0.5")
    slider.press("Home")
    while slider.get_attribute("aria-valuetext") != "0.2":
        slider.press("ArrowRight")
    page.get_by_role("button", name="two-features").first.click()
    expect(page.locator(".rg-models [aria-pressed=true]", has_text="all-features")).to_have_count(0)
    expect(matrix(page)).to_have_text(["TP 199", "FN 13", "212", "FP 77", "TN 280", "357", "276", "293", "569"])
    expect(page.locator(".rg-heatmap:visible figcaption").first).to_contain_text(
        "two-features if the threshold were 0.2"
    )
    matrix(page).nth(1).click()
    expect(page.locator(".rg-heatmap:visible .rg-reading").first).to_have_text(
        "Truth (diagnosis): malignant. Predicted: benign. FN 13"
    )
    expect(page.locator(".rg-chosen table")).to_have_count(0)
    page.get_by_role("button", name="Given the truth").click()
    expect(matrix(page).first).to_have_text("TP 93.9%")  # 199 of 212
    page.get_by_role("button", name="Reset").click()
    expect(matrix(page).first).to_have_text("TP 80.7%")


def test_examples_say_how_many_there_are_and_their_command_gives_the_rest(see, out):
    page = see(f"{FILE}/breast-cancer")
    matrix(page).nth(1).click()
    expect(page.locator(".rg-chosen p:visible")).to_contain_text("5 of 10 rows.")
    _, *arguments = shlex.split(page.locator(".rg-chosen code:visible").inner_text())
    assert len(subprocess.check_output([program("reportgen"), *arguments], cwd=out.parent).splitlines()) == 1 + 10


def test_the_front_page_lists_failures_first_with_pictures_changes_and_links(see):
    page = see("site/index")
    expect(page.locator(".rg-lead")).to_contain_text("The failures are in “rare”.")
    cards = page.locator(".rg-card")
    expect(cards.first).to_contain_text("Recall at least 99%")
    expect(cards.locator(".rg-picture")).to_have_count(9)
    expect(cards.filter(has_text="on later samples").locator("tbody tr").last).to_contain_text("−21.9 points")
    cards.first.get_by_role("link", name="See the checks.").click()
    expect(page.locator("#table-check-results")).to_be_in_viewport()


@both
def test_any_of_a_thousand_classes_is_found_and_leads_to_those_it_is_taken_for(see, out, place):
    page = see(f"{place}/photos")
    explorer = page.locator(".rg-explorer:visible")
    page.get_by_role("button", name="new", exact=True).first.click()
    explorer.get_by_role("searchbox").fill("207")
    expect(explorer.locator(".rg-entry-name")).to_have_text(real.NAMES[207])
    expect(explorer.locator(".rg-entry dd").first).to_have_text("70.0% 56.2% to 80.9%")
    row = [f"{real.NAMES[207]} (right)", "35", "70.0%", real.NAMES[208], "12", "24.0%", real.NAMES[5], "3", "6.0%"]
    expect(explorer.locator(".rg-line").first.locator("td")).to_have_text(row)
    expect(explorer.locator(".rg-chosen")).to_contain_text(re.compile(r"3 of 15 rows.*--truth=207 .*photo-207\.jpg"))
    explorer.locator(".rg-line").first.get_by_role("button", name=real.NAMES[208]).click()
    expect(explorer.locator(".rg-line").last.locator("tr", has_text=real.NAMES[207])).to_contain_text("12")
    page.get_by_role("button", name="old", exact=True).first.click()
    expect(explorer.locator(".rg-entry-name")).to_have_text(real.NAMES[208])
    assert (out / "html/photos.html").stat().st_size < 1_000_000


def test_the_whole_matrix_zooms_and_a_hierarchy_opens_and_closes(see):
    page = see(f"{FILE}/photos")
    page.get_by_role("button", name="new", exact=True).first.click()
    explorer = page.locator(".rg-explorer:visible")
    explorer.get_by_role("searchbox").fill(real.NAMES[207].upper())
    while (zoom := explorer.get_by_role("button", name="Zoom in")).is_enabled():
        zoom.click()
    explorer.locator(".rg-map text", has_text=re.compile("^35$")).first.click(force=True)
    expect(explorer.locator(".rg-map .rg-reading")).to_contain_text("35, which is 70.0% of its row")
    names = explorer.locator(".rg-map text[text-anchor=end]").evaluate_all("all => all.map(e => e.firstChild.data)")
    assert len(set(names)) == 12
    for group, rows in (("wing 2", "5,000"), ("room 20", "1,000")):
        explorer.locator("summary", has_text=group).click()
        expect(explorer.locator(".rg-entry .rg-aside")).to_contain_text(f"{rows} in truth")
    member = explorer.locator(".rg-tree").get_by_role("button", name=real.NAMES[207])
    expect(member).to_be_visible()
    explorer.locator("summary", has_text="wing 2").click()
    expect(member).to_be_hidden()


def test_without_scripts_every_class_is_still_listed(browser, out):
    page = browser.new_page(java_script_enabled=False)
    page.goto((out / "html/photos.html").as_uri())
    page.get_by_text("Every class, as a table").click()
    expect(page.locator(".rg-still tr", has_text=re.compile(f"{real.NAMES[207]}50"))).to_contain_text("70.0%")


@pytest.mark.parametrize("width", [1280, 1920])
@pytest.mark.parametrize("name", ["grades", "breast-cancer", "diabetes", "digits"])
def test_no_table_or_matrix_of_the_examples_is_cut_off_on_the_site(see, name, width):
    page = see(f"{SITE}/{name}", width)
    page.evaluate("document.querySelectorAll('.rg-fold').forEach(fold => fold.open = true)")
    cut = "all => all.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.ariaLabel)"
    assert page.locator(".rg-scroll:visible").evaluate_all(cut) == []


def test_a_cut_matrix_says_so_and_arrow_keys_reach_its_margins(see):
    page = see(f"{SITE}/grades", 390)
    expect(page.locator(".rg-view:visible .rg-scroll")).to_have_class(re.compile("rg-cut"))
    matrix(page).first.focus()
    for _ in range(9):
        page.keyboard.press("ArrowRight")
    expect(matrix(page).nth(10)).to_be_in_viewport(ratio=0.95)


def test_the_menu_opens_from_the_keyboard(see):
    page = see(f"{SITE}/grades", 1100)
    page.get_by_role("button", name="Menu").press("Enter")
    expect(page.locator("#__drawer")).to_be_checked()


def test_on_a_phone_the_columns_of_an_example_are_all_in_sight(see):
    page = see(f"{FILE}/rare", 390)
    matrix(page).nth(1).click()
    ends = page.locator(".rg-chosen td").evaluate_all("all => all.map(cell => cell.getBoundingClientRect().right)")
    assert len(ends) == 5 * 6 and max(ends) <= 390


def test_for_a_rare_outcome_the_slider_skips_no_range_of_recall(see):
    page, recalls = see(f"{FILE}/rare"), []
    slider = page.get_by_role("slider", name="Threshold")
    expect(slider).to_have_attribute("aria-valuetext", "0.5")
    slider.press("End")
    for _ in range(int(slider.get_attribute("max")) + 1):
        recalls.append(float(page.locator(".rg-frame dd b").first.inner_text().removesuffix("%")))
        page.keyboard.press("ArrowLeft")
    assert (recalls[0], recalls[-1]) == (0, 100)
    assert max(after - before for before, after in pairwise(recalls)) <= 10.5


def test_long_names_are_shown_whole(see):
    heads = see(f"{FILE}/long").locator(".rg-view:visible th span")
    is_cut = (
        "all => all.some(name => name.scrollWidth > name.clientWidth + 1 || name.scrollHeight > name.clientHeight + 2)"
    )
    assert heads.count() == 41 and not heads.evaluate_all(is_cut)


def test_the_site_prints_each_number_on_a_few_pages(see, tmp_path):
    page = see(f"{SITE}/long")
    shown = page.locator(".rg figure td:visible").all_inner_texts()
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    printed = subprocess.check_output([program("pdftotext"), "-raw", tmp_path / "report.pdf", "-"], text=True)
    assert not Counter(NUMBER.findall(" ".join(shown))) - Counter(NUMBER.findall(printed))
    assert printed.count("\f") <= 15


def test_a_regression_opens_on_joint_shares_shows_distance_and_leads_to_its_own_lessons(see):
    page = see(f"{SITE}/grades")
    expect(page.locator(".rg-switch [aria-pressed=true]")).to_have_text("Joint")
    last_row = page.locator(".rg-view:visible tbody tr").last.locator("td")
    assert [last_row.nth(n).get_attribute("class").split("-")[1] for n in (4, 5, 7, 8)] == [
        "off5",
        "off3",
        "off2",
        "off1",
    ]
    expect(page.locator(".rg-view:visible .rg-key")).to_contain_text(
        "5 or more A stronger colour is more, up to 13.3%."
    )
    page.get_by_role("link", name="Why this matters").first.click()
    expect(page.get_by_role("heading", name="No better than the mean")).to_be_in_viewport()


def test_search_gives_the_metric_that_was_asked_for_first(see):
    page = see("site/index")
    search = page.get_by_role("textbox", name="Search")
    for words, title in [
        *((m.title, m.title) for m in METRICS.values()),
        ("sensitivity", "Recall"),
        ("auc", "ROC AUC"),
    ]:
        search.click()
        search.fill(words.lower())
        search.press("End")
        expect(page.locator(".md-search-result__item").first.locator("h2").first).to_have_text(title)


@pytest.mark.parametrize(
    ("lesson", "key", "before", "after"),
    [
        ("thresholds", "Home", "60.0%", "100.0%"),
        ("pitfalls/base-rates", "End", "7.8%", "9"),
        ("pitfalls/bins", "End", "86.7%", "3.3%"),
    ],
)
def test_a_lesson_can_be_played_with(see, lesson, key, before, after):
    page = see(f"site/learn/{lesson}")
    number = page.locator(".rg-frame dd b").first
    expect(number).to_have_text(before)
    page.get_by_role("slider").press(key)
    expect(number).to_have_text(re.compile(f"^{after}"))


@pytest.mark.parametrize(
    ("path", "width", "scheme"),
    [
        (f"{FILE}/breast-cancer", 1280, "light"),
        (f"{FILE}/grades", 390, "dark"),
        (f"{FILE}/photos", 1280, "dark"),
        (f"{SITE}/digits", 390, "light"),
        ("site/index", 1280, "dark"),
        ("site/learn/thresholds", 1100, "light"),
    ],
)
def test_axe_finds_nothing_and_nothing_spills(see, path, width, scheme):
    page = see(path, width, color_scheme=scheme)
    violations = Axe().run(page).response["violations"]
    assert [(found["id"], found["nodes"][0]["html"][:150]) for found in violations] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    for name in ("network.captive-portal-service", "network.connectivity-service", "toolkit.telemetry"):
        options.set_preference(f"{name}.enabled", False)
    service = webdriver.FirefoxService(program("geckodriver"))
    service.send_remote_shutdown_command = lambda: None  # geckodriver has no such command, and is stopped by a signal
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1280, 900)
        yield driver


def test_the_main_paths_work_in_firefox(firefox, out):
    def shown(selector):
        return next(each for each in firefox.find_elements("css selector", selector) if each.is_displayed())

    def wait_for(selector, words):
        WebDriverWait(firefox, 10).until(lambda _: words in " ".join(shown(selector).text.split()))

    firefox.get((out / "site/index.html").as_uri())
    firefox.find_element("link text", "Breast cancer diagnosis").click()
    wait_for(".rg-lead", "all-features is better")
    shown(".rg-view .rg-bad-5, .rg-view .rg-bad-4").click()
    wait_for(".rg-chosen", "5 of 10 rows")
    shown(".rg-models button").click()
    wait_for(".rg-view tbody", "TP 171")
    shown(".rg-control input").send_keys(Keys.HOME)
    wait_for(".rg-view tbody", "TP 212")
    firefox.get((out / "html/photos.html").as_uri())
    wait_for(".rg-entry-name", "number")
    next(
        button for button in firefox.find_elements("css selector", ".rg-models button") if button.text == "new"
    ).click()
    shown(".rg-finder input").send_keys("207")
    wait_for(".rg-entry", "70.0%")
    shown(".rg-line .rg-step").click()
    wait_for(".rg-entry-name", real.NAMES[208])
