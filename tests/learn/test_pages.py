"""The teaching pages ship with every site, so they must be whole by themselves."""

import re

import markdown
import pytest
import yaml

from reportgen.lessons import LESSONS, OF_NUMBERS
from reportgen.tasks import METRICS
from scripts.learn.examples import LEARN
from scripts.learn.files import generated

PAGES = sorted(page.relative_to(LEARN).as_posix() for page in LEARN.rglob("*.md"))


def html_of(path):
    return markdown.markdown(path.read_text(encoding="utf-8"), extensions=["extra", "admonition", "toc"])


def anchors_of(path):
    return set(re.findall(r'id="([^"]+)"', html_of(path)))


def arrives(link, page):
    path, _, anchor = link.partition("#")
    target = (page.parent / path).resolve() if path else page
    return target.is_file() and target.is_relative_to(LEARN.resolve()) and (not anchor or anchor in anchors_of(target))


def pages_in(nav):
    for entry in nav:
        (target,) = entry.values()
        yield from [target] if isinstance(target, str) else pages_in(target)


def test_generated_files_are_current():
    files = generated()
    stale = [name for name, text in files.items() if (LEARN / name).read_text(encoding="utf-8") != text]
    assert not stale, "run `python -m scripts.learn`"
    assert {picture.relative_to(LEARN).as_posix() for picture in LEARN.rglob("*.svg")} <= files.keys()


def test_the_navigation_lists_each_page_once():
    assert sorted(pages_in(yaml.safe_load((LEARN / "nav.yml").read_text(encoding="utf-8")))) == PAGES


@pytest.mark.parametrize("name", PAGES)
def test_links_stay_within_the_teaching_pages(name):
    page = LEARN / name
    for link in re.findall(r'(?:href|src)="([^"]+)"', html_of(page)):
        assert arrives(link, page), link


@pytest.mark.parametrize("name", [name for name in PAGES if name != "glossary.md"])
def test_each_lesson_has_a_picture_that_is_described(name):
    descriptions = re.findall(r'<img alt="([^"]*)"', html_of(LEARN / name))
    assert descriptions and all(descriptions)


def test_links_from_reports_arrive():
    for link in {lesson.page for lesson in (*LESSONS.values(), *OF_NUMBERS.values())}:
        assert arrives(link, LEARN / "index.md"), link
    assert set(METRICS) <= anchors_of(LEARN / "glossary.md")
