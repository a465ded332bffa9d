"""A project to its built site, through MkDocs in a temporary folder.

MkDocs and its plugins change the state of their process, so these functions are for a process of their own.
"""

import gzip
import io
import logging
import logging.handlers
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from mkdocs.commands.build import build
lazy from mkdocs.config import load_config

from reportgen.errors import OutputError
from reportgen.publish import mkdocs_yaml
from reportgen.publish.replacing import read_files, write_files
from reportgen.publish.site import Project

# Where MkDocs writes the day of the build, which would make the same input give other bytes.
_BUILD_DATES = {"sitemap.xml": rb"\s*<lastmod>[^<]*</lastmod>", "index.html": rb"(?m)^Build Date UTC : .*\n"}


def prepare() -> None:
    """Do the part of the work that needs no project."""
    import material.plugins.search.plugin  # type: ignore[import-untyped]  # noqa: F401
    import mkdocs.commands.build
    import mkdocs.config.defaults  # noqa: F401


def build_site(project: Project) -> tuple[dict[str, bytes], list[str]]:
    """The files of site/, and MkDocs' warnings."""
    try:
        with tempfile.TemporaryDirectory(prefix="reportgen-") as name:
            folder = Path(name)
            write_files(folder, project.files)
            with _explained(project) as warnings:
                files = _without_dates(_run_mkdocs(project, folder))
            return files, list(dict.fromkeys(record.getMessage() for record in warnings))
    except OSError as error:
        raise OutputError(
            f"The site cannot be built in a temporary folder: {error.strerror or error}. Earlier output is unchanged. "
            "Make room there, or name another folder in the environment variable TMPDIR."
        ) from error


def _run_mkdocs(project: Project, folder: Path) -> dict[str, bytes]:
    if project.origin:
        os.chdir(project.origin.parent)  # snippets and plugins look for their files from there
        sys.dont_write_bytecode = True  # or a hook would leave a __pycache__ in the user's project
    settings = project.settings
    if mkdocs_yaml.custom_dir(settings):  # the theme is read from the copy, which lacks what is private
        (folder / "overrides").mkdir(exist_ok=True)
        settings = mkdocs_yaml.merged(settings, {"theme": {"custom_dir": str(folder / "overrides")}})
    config = load_config(
        io.StringIO(mkdocs_yaml.dump(settings)),
        config_file_path=str(project.origin or folder / "mkdocs.yml"),
        docs_dir=str(folder / "docs"),
        site_dir=str(folder / "site"),
    )
    config.plugins.on_startup(command="build", dirty=False)
    try:
        build(config)
    finally:
        config.plugins.on_shutdown()
    return read_files(folder / "site")


@contextmanager
def _explained(project: Project) -> Iterator[list[logging.LogRecord]]:
    """Gathers MkDocs' warnings, which are the message if it fails."""
    complaints = logging.handlers.BufferingHandler(sys.maxsize)
    complaints.setLevel(logging.WARNING)
    logging.getLogger("mkdocs").addHandler(complaints)
    try:
        yield complaints.buffer
    except Exception as error:  # a user's plugins, hooks and templates may raise anything
        if isinstance(error, OSError) and error.errno and not isinstance(error, FileNotFoundError):
            raise
        reasons = [record.getMessage() for record in complaints.buffer] + [str(error) or type(error).__name__]
        place = f"{project.origin}: " if project.origin else ""
        raise OutputError(
            "\n  ".join([f"{place}MkDocs cannot build the site until this is mended:", *reasons])
        ) from error


def _without_dates(files: dict[str, bytes]) -> dict[str, bytes]:
    files |= {name: re.sub(date, b"", files[name]) for name, date in _BUILD_DATES.items() if name in files}
    if "sitemap.xml" in files:
        files["sitemap.xml.gz"] = gzip.compress(files["sitemap.xml"], mtime=0)
    return files
