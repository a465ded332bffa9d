"""The main job: a config becomes results, reports and a site, in an output folder."""

import json
from collections.abc import Callable, Collection
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path

from reportgen import about
from reportgen.config import Config, Dataset
from reportgen.config.settings import Site
from reportgen.document.standing import Seal, Standing, standing_of
from reportgen.errors import ConfigError, suggestion
from reportgen.pipeline.cache import Cache, folder_digests, key
from reportgen.pipeline.compute import assemble, compute_dataset
from reportgen.pipeline.inputs import local_inputs
from reportgen.pipeline.references import each_after_its_reference
from reportgen.pipeline.runner import Runner
from reportgen.pipeline.workers import worker_processes
from reportgen.publish import built_site, own_site, site
from reportgen.publish.formats import DEFAULT_FORMATS as DEFAULT_FORMATS
from reportgen.publish.formats import (
    FORMATS,
    RESULTS,
    SITE,
    SITE_PROJECT,
    Files,
    below,
    report_files,
    whole_review_files,
    whole_review_formats,
)
from reportgen.publish.output import replace_output
from reportgen.publish.private import CACHE_FOLDER, PrivateFiles
from reportgen.publish.shelf import read_shelf
from reportgen.results import DatasetResults, Reference, Results, encode
from reportgen.sources.files import expand, find_files
lazy from reportgen.publish.content import site_content
lazy from reportgen.render import Renderer

# Every other top-level setting is taken to bear on the numbers.
_PAGE_SETTINGS = {"title", "templates", "site", "archive", "review"}
# A process takes about as long to start as this many reports take to draw.
_REPORTS_PER_PROCESS = 4


def build(
    config: Config,
    out: Path,
    formats: Collection[str],
    runner: Runner,
    *,
    cache: bool = True,
    tell: Callable[[str], None] = lambda notice: None,
) -> Results:
    """Replace the output in `out`. A failed check is no error: it is in the results that are returned.

    `tell` is given each notice about the archive, and about whether the reports are drafts.
    """
    for name in formats:
        if name not in FORMATS:
            raise ConfigError(f"{name!r} is not a format. {suggestion(name, FORMATS)}")
    if not formats:
        raise ConfigError(f"No format is given. {suggestion('', FORMATS)}")
    # What lies in the output folder may get published with it, and the cache holds earlier results.
    cached = cache and not config.folder.resolve().is_relative_to(out.resolve())
    with BuildSteps(config, formats, runner, Cache(config.folder / CACHE_FOLDER if cached else None), out) as steps:
        results = steps.results()
        files = steps.files(results)
    runner.say("Writing the reports")
    replace_output(out, files)
    for notice in steps.notices:
        tell(notice)
    return results


def _draw_share(
    formats: list[str],
    standing: Standing | None,
    templates: Path | None,
    config: str,
    reports: list[tuple[str, Results]],
) -> dict[str, Files]:
    renderer = Renderer(templates)
    return {
        name: report_files(part, next(iter(part["datasets"])), formats, renderer, standing, config=config)
        for name, part in reports
    }


class BuildSteps(ExitStack):
    """The steps from data to bytes, each of which looks in the cache first. `out` is only kept out of the site."""

    def __init__(
        self, config: Config, formats: Collection[str], runner: Runner, cache: Cache, out: Path | None = None
    ) -> None:
        super().__init__()
        self.config, self.formats, self.runner, self.cache, self.out = config, formats, runner, cache, out
        self.templates = config.templates_folder()
        self.site = config.site or Site.model_construct()
        self.shelf = read_shelf(config.folder / config.archive)
        self.notices = [
            f"Warning: the review {Path(config.archive, name)} is left out. {problem}"
            for name, problem in self.shelf.unusable.items()
        ]
        self.callback(cache.trim)

    def results(self) -> Results:
        return assemble(self.config, each_after_its_reference(self.config, self._results_of))

    def _results_of(self, dataset: Dataset, reference: Reference | None) -> DatasetResults:
        name = self._results_key(dataset, reference)
        return self._stored_results(dataset, name) or self._compute(dataset, reference, name)

    def files(self, results: Results) -> Files:
        standing = self._standing(results)
        seal = standing.seal if standing else None
        files = self._reports(results, standing) | self._whole_review(results, seal)
        if "site" in self.formats:
            pages = {name: files.pop(f"{SITE_PROJECT}/{name}").decode() for name in results["datasets"]}
            files |= self._site(results, pages, seal)
        if "json" in self.formats:
            files[RESULTS] = encode(results)
        return files

    @property
    def _config_name(self) -> str:
        return self.config.file.name if self.config.file else about.DEFAULT_CONFIG

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.templates)

    @cached_property
    def _site_builder(self) -> Executor:
        return self.enter_context(worker_processes(1, built_site.prepare))

    def _results_key(self, dataset: Dataset, reference: Reference | None) -> str:
        """The files' content is not in the key, so that a first build need not read them twice."""
        shared = self.config.model_dump(mode="json", exclude=_PAGE_SETTINGS | {"datasets"})
        paths = (path for owner in dataset.origins.values() if not owner.query for path in owner.path)
        names = [file.name for path in paths for file in expand(path, self.config.folder)]
        return key(
            "results", dataset.model_dump(mode="json"), sorted(dataset.model_fields_set), shared, names, reference
        )

    def _stored_results(self, dataset: Dataset, name: str) -> DatasetResults | None:
        """Earlier results, if the files still have the hashes that those results state."""
        if not (entry := self.cache.get(name)):
            return None
        results: DatasetResults = json.loads(entry["results"])
        self.runner.say(f"Looking for changes in {dataset.name}")
        found = {(file.name, *file.fingerprint()) for file in find_files(dataset, self.config.folder)}
        stated = {(file["path"], file["sha256"], file["bytes"]) for file in results["inputs"]}
        return results if found == stated else None

    def _compute(self, dataset: Dataset, reference: Reference | None, name: str) -> DatasetResults:
        if "site" in self.formats and self.runner.jobs > 1:
            _ = self._site_builder  # which then imports MkDocs while this process computes
        encoded = json.dumps(compute_dataset(self.config, dataset, self.runner, reference=reference)).encode()
        self.cache.put(name, {"results": encoded})
        results: DatasetResults = json.loads(encoded)  # fresh results then differ in nothing from stored ones
        return results

    def _standing(self, results: Results) -> Standing | None:
        """None where no document is a review. It is never cached, since an archive may come or go at any time."""
        if results["review"] is None and "pdf" not in self.formats:
            return None
        seal = self.shelf.seal_of(results)
        self.notices.append(
            f"These are the numbers of the archived review {seal.name}, with results {seal.digest}."
            if seal
            else "This is a draft: no archived review holds these numbers with this `title` and `review` block."
        )
        return standing_of(results, seal)

    def _templates_key(self) -> str:
        return key("templates", folder_digests(about.shipped("templates")), folder_digests(self.templates))

    def _reports(self, results: Results, standing: Standing | None) -> Files:
        if not (formats := sorted({name for name in self.formats if FORMATS[name].draw})):
            return {}
        templates = self._templates_key()
        # A report is drawn from its own dataset and the standing alone, so no other change can bear on it.
        parts: list[Results] = [{**results, "datasets": {name: one}} for name, one in results["datasets"].items()]
        keyed = {
            key("report", part, standing and asdict(standing), formats, templates, self._config_name): part
            for part in parts
        }
        drawn = {name: files for name in keyed if (files := self.cache.get(name)) is not None}
        if missing := [(name, part) for name, part in keyed.items() if name not in drawn]:
            drawn |= self._draw(missing, formats, standing)
            if self._templates_key() == templates:  # or an edit came in the meantime, and the keys are untrue
                for name, _ in missing:
                    self.cache.put(name, drawn[name])
        return {path: data for name in keyed for path, data in drawn[name].items()}

    def _whole_review(self, results: Results, seal: Seal | None) -> Files:
        if not (formats := whole_review_formats(results, self.formats)):
            return {}
        templates = self._templates_key()
        name = key("whole review", results, seal and asdict(seal), formats, templates)
        if (files := self.cache.get(name)) is None:
            self.runner.say("Drawing the whole review")
            files = whole_review_files(results, formats, self._renderer, seal)
            if self._templates_key() == templates:
                self.cache.put(name, files)
        return files

    def _draw(
        self, reports: list[tuple[str, Results]], formats: list[str], standing: Standing | None
    ) -> dict[str, Files]:
        """This process draws one share of the reports, and each worker another."""
        self.runner.say("Drawing the reports")
        draw = partial(_draw_share, formats, standing, self.templates, self._config_name)
        if (count := min(self.runner.jobs, len(reports) // _REPORTS_PER_PROCESS)) < 2:
            return draw(reports)
        own, *others = (reports[start::count] for start in range(count))
        with worker_processes(len(others)) as workers:
            shares = workers.map(draw, others)
            return draw(own) | {name: files for share in shares for name, files in share.items()}

    def _site_key(self, results: Results, pages: dict[str, str]) -> str:
        sources = [self.shelf.identity(), folder_digests(site.lessons_folder())]
        return key("site", results, pages, self.site.reviews, self._templates_key(), sources)

    def _site(self, results: Results, pages: dict[str, str], seal: Seal | None) -> Files:
        if self.site.mkdocs or (self.templates and (self.templates / "mkdocs/mkdocs.yml").exists()):
            return self._build_site(results, pages, seal)  # plugins, hooks and !ENV may read anything, so no key holds
        name = self._site_key(results, pages)
        if (files := self.cache.get(name)) is None:
            files = self._build_site(results, pages, seal)
            if self._site_key(results, pages) == name:
                self.cache.put(name, files)
        return files

    def _build_site(self, results: Results, pages: dict[str, str], seal: Seal | None) -> Files:
        self.runner.say("Building the site")
        config, builder = self.config, self._site_builder
        content = site_content(results, pages, self._renderer, self.shelf, self.site.reviews, seal)
        private = PrivateFiles(filter(None, [self.out, config.file, *local_inputs(config)]))
        if self.site.mkdocs:
            project = own_site.project(content, config.folder / self.site.mkdocs, private)
        else:
            project = site.project(content, self.templates, private)
        files, warnings = builder.submit(built_site.build_site, project).result()
        self.notices += [f"Warning from MkDocs: {warning}" for warning in warnings]
        return below(SITE_PROJECT, project.files) | below(SITE, files)
