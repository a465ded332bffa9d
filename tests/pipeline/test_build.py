import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from reportgen.config import load
from reportgen.errors import ConfigError, DataError
from reportgen.pipeline import build as building
from reportgen.pipeline.build import build
from reportgen.pipeline.runner import Runner
from reportgen.publish.formats import DEFAULT_FORMATS, FORMATS
from reportgen.publish.private import CACHE_FOLDER
from reportgen.sources.files import InputFile
from tests.publish.sites import Html, broken_links, built_by
from tests.publish.trees import plant, tree

CHECKOUT = Path(__file__).parents[2]
FILES = {
    "reportgen.yml": """
title: Review
datasets:
  - {name: index, path: scores.csv, task: binary, truth: y, score: p}
  - {name: learn, path: parts/*.csv, task: regression, truth: y, prediction: p}
  - {name: history, task: multiclass, labels: [cat, dog], counts: [[40, 3], [5, 52]]}
""",
    "scores.csv": "y,p\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n",
    "parts/a.csv": "y,p\n1,2\n2,2\n5,4\n",
}


@pytest.fixture
def folder(tmp_path):
    plant(tmp_path, FILES)
    return tmp_path


def run(folder, formats=("json", "csv"), out="out", jobs=1, **options):
    with Runner(jobs) as runner:
        build(load(folder / "reportgen.yml"), folder / out, formats, runner, **options)
    return tree(folder / out)


def edit(file, old, new):
    """Changes the content alone, as a tool that restores dates would."""
    status = file.stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture
def work(monkeypatch):
    """The datasets that are computed and drawn from now on."""
    done, compute, draw = [], building.compute_dataset, building.report_files
    monkeypatch.setattr(
        building,
        "compute_dataset",
        lambda *args, **keys: done.append(f"compute {args[1].name}") or compute(*args, **keys),
    )
    monkeypatch.setattr(
        building, "report_files", lambda *args, **keys: done.append(f"draw {args[1]}") or draw(*args, **keys)
    )
    return done


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    plant(folder, FILES)
    return folder, run(folder, FORMATS)


def test_the_layout_is_as_promised_with_no_path_of_this_machine(whole):
    folder, files = whole
    places = ["html/{}.html", "markdown/{}.md", "pdf/{}.pdf", "mkdocs/docs/reports/{}.md", "site/reports/{}.html"]
    expected = {place.format(name) for place in places for name in ("index", "learn", "history")}
    assert expected | {"results.json", "mkdocs/mkdocs.yml", "site/index.html"} <= files.keys()
    assert {name.split("/")[1] for name in files if name.startswith("tables/")} == {"index", "learn", "history"}
    assert [name for name, data in files.items() if bytes(folder) in data or bytes(CHECKOUT) + b"/" in data] == []


def test_the_site_is_what_mkdocs_makes_of_the_project(whole, tmp_path):
    ours, plain = tree(whole[0] / "out/site"), built_by("mkdocs", tree(whole[0] / "out/mkdocs"), tmp_path)
    assert [name for name in ours | plain if ours.get(name) != plain.get(name)] == ["sitemap.xml.gz"]  # its date
    assert broken_links(ours) == []


def test_zensical_builds_the_project(whole, tmp_path):
    pages = built_by("zensical", tree(whole[0] / "out/mkdocs"), tmp_path)
    assert "40" in Html(pages["reports/history.html"]).text_of("td")
    assert broken_links(pages) == []


def test_the_bytes_depend_on_neither_jobs_nor_cache(whole, monkeypatch):
    monkeypatch.setattr(building, "_REPORTS_PER_PROCESS", 1)
    folder, files = whole
    assert run(folder, FORMATS, "parallel", jobs=3, cache=False) == files
    assert run(folder, FORMATS, "cached") == files


def test_an_unchanged_rebuild_imports_nothing_heavy(whole):
    script = f"""
import sys
from pathlib import Path
from reportgen.config import load
from reportgen.pipeline.build import build
from reportgen.pipeline.runner import Runner
with Runner() as runner:
    build(load("reportgen.yml"), Path("again"), {list(FORMATS)}, runner)
print(*sys.modules)
"""
    for _ in range(2):  # a process with another sys.path has a cache key of its own
        modules = subprocess.check_output([sys.executable, "-c", script], cwd=whole[0], text=True).split()
    assert {"scipy", "pyarrow", "pandas", "matplotlib", "jinja2", "mkdocs", "markdown", "typst"} & {*modules} == set()


def test_a_missing_folder_of_templates_is_an_error(folder):
    edit(folder / "reportgen.yml", "datasets:", "templates: look\ndatasets:")
    with pytest.raises(ConfigError, match="'look', but there is no such folder"):
        run(folder)


def test_no_report_outlives_its_dataset_or_format(folder):
    run(folder)
    edit(folder / "reportgen.yml", "name: learn", "name: other")
    assert {name.split("/")[1] for name in run(folder, ["csv"])} == {"index", "other", "history"}


def test_bad_data_leaves_the_earlier_output(folder):
    before = run(folder)
    edit(folder / "scores.csv", "0.9", "n9n")
    with pytest.raises(DataError):
        run(folder)
    assert tree(folder / "out") == before


@pytest.mark.parametrize(("formats", "says"), [(["htlm"], "Did you mean 'html'"), ([], "No format")])
def test_formats_are_checked(folder, formats, says):
    with pytest.raises(ConfigError, match=says):
        run(folder, formats)


ALL = ["index", "learn", "history"]


@pytest.mark.parametrize(
    ("file", "old", "new", "computed", "drawn"),
    [
        ("reportgen.yml", "title", "# a comment\ntitle", [], []),
        ("scores.csv", "0.4", "0.7", ["index"], ["index"]),
        ("reportgen.yml", "score: p", "score: p, thresholds: [0.3]", ["index"], ["index"]),
        ("reportgen.yml", "[40, 3]", "[41, 3]", ["history"], ["history"]),
        ("reportgen.yml", "title: Review", "title: Other", [], ALL),
        ("reportgen.yml", "title", "confidence: 0.9\ntitle", ALL, ALL),
        ("reportgen.yml", "title", "review: {owner: Radiology}\ntitle", [], ALL),
    ],
)
def test_only_what_changed_is_done_again(folder, work, file, old, new, computed, drawn):
    run(folder)
    work.clear()
    edit(folder / file, old, new)
    files = run(folder)
    assert work == [f"compute {name}" for name in computed] + [f"draw {name}" for name in drawn]
    assert files == run(folder, out="fresh", cache=False)


def test_each_build_hashes_each_file_once(folder, monkeypatch):
    hashed, fingerprint = [], InputFile.fingerprint
    monkeypatch.setattr(InputFile, "fingerprint", lambda file: hashed.append(file.name) or fingerprint(file))
    run(folder)
    run(folder)
    assert hashed == ["scores.csv", "parts/a.csv"] * 2


def test_a_new_file_in_a_glob_is_noticed(folder):
    run(folder)
    plant(folder, {"parts/b.csv": "y,p\n3,3\n"})
    assert json.loads(run(folder)["results.json"])["datasets"]["learn"]["rows"]["used"] == 4


def test_a_change_to_a_models_own_file_is_noticed(tmp_path):
    dataset = "{name: d, path: y.csv, task: binary, truth: y, id: id, models: {m: {path: p.csv, prediction: p}}}"
    plant(
        tmp_path, {"reportgen.yml": f"datasets: [{dataset}]", "y.csv": "id,y\na,1\nb,0\n", "p.csv": "id,p\na,1\nb,0\n"}
    )
    before = run(tmp_path)
    edit(tmp_path / "p.csv", "b,0", "b,1")
    assert before != run(tmp_path) == run(tmp_path, out="fresh", cache=False)


def test_the_site_follows_its_templates_and_the_archive(tmp_path):
    config = "templates: look\ndatasets: [{name: d, task: multiclass, labels: [a, b], counts: [[4, 3], [5, 5]]}]"
    plant(tmp_path, {"reportgen.yml": config, "look/mkdocs/overrides/robots.txt": "first"})
    assert "site/history.html" not in run(tmp_path, ["site"])
    edit(tmp_path / "look/mkdocs/overrides/robots.txt", "first", "other")
    assert run(tmp_path, ["site"])["site/robots.txt"] == b"other"
    command = [Path(sys.executable).with_name("reportgen"), "archive", "reportgen.yml", "--name", "q1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    files = run(tmp_path, ["site"])
    assert "site/history.html" in files
    assert broken_links(tree(tmp_path / "out/site")) == []


def test_a_template_edited_during_a_build_does_not_poison_the_cache(folder, monkeypatch):
    plant(folder, {"reportgen.yml": FILES["reportgen.yml"] + "templates: look", "look/html/custom.css": "/* first */"})
    draw, style = building.report_files, folder / "look/html/custom.css"
    with monkeypatch.context() as patch:
        patch.setattr(
            building, "report_files", lambda *args, **keys: edit(style, "first", "other") or draw(*args, **keys)
        )
        assert b"/* other */" in run(folder, ["html"])["html/index.html"]
    edit(style, "other", "first")
    assert b"/* first */" in run(folder, ["html"])["html/index.html"]


def test_a_damaged_cache_gives_the_right_pages(folder):
    before = run(folder)
    for entry in (folder / CACHE_FOLDER).glob("*.entry"):
        entry.write_bytes(entry.read_bytes().replace(b"40", b"41").replace(b"0.5", b"0.6"))
    assert run(folder, out="again") == before


def test_no_cache_neither_writes_nor_reads(folder, work):
    run(folder, cache=False)
    assert not (folder / CACHE_FOLDER).exists()
    run(folder)
    work.clear()
    run(folder, cache=False)
    assert len(work) == 2 * len(ALL)


def test_output_beside_the_config_holds_no_cache_and_harms_no_input(folder):
    files = run(folder, out=".")
    assert {name: files[name].decode() for name in FILES} == FILES
    assert not (folder / CACHE_FOLDER).exists()


def test_the_demo_joins_the_manual_with_one_set_of_lessons(tmp_path):
    with Runner() as runner:
        build(load(CHECKOUT / "config/reportgen.yml"), tmp_path, DEFAULT_FORMATS, runner, cache=False)
    pages = tree(tmp_path / "site")
    assert [name for name in pages if name.endswith("/marginals.html")] == ["learn/marginals.html"]
    assert {"manual/site.html", "reportgen/index.html"} <= set(Html(pages["index.html"]).values("href"))
    assert any(re.fullmatch(r"reportgen/reports/.+\.html", name) for name in pages)
    assert broken_links(pages) == []
