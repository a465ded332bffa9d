"""A copy of the user's own MkDocs project, with the reports among its pages. The original is only read."""

import html
import posixpath
import re
from collections.abc import Container
from pathlib import Path
from typing import Any

from reportgen.errors import ConfigError, OutputError, listed, suggestion
from reportgen.publish import mkdocs_yaml, site
from reportgen.publish.formats import below
from reportgen.publish.mkdocs_yaml import MkdocsSettings, evaluated
from reportgen.publish.nav_files import nav_files

FOLDER = "reportgen"


def source_folders(file: Path, settings: MkdocsSettings) -> dict[str, Path]:
    """The folders that the site is made from, by their names in the copy."""
    folders = {"docs": file.parent / str(evaluated(settings.get("docs_dir", "docs")))}
    if overrides := mkdocs_yaml.custom_dir(settings):
        folders["overrides"] = file.parent / str(evaluated(overrides))
    return folders


def project(content: site.Content, file: Path, private: Container[Path] = ()) -> site.Project:
    settings = mkdocs_yaml.read(file)
    hooks = [file.parent / str(evaluated(hook)) for hook in _listed(file, settings, "hooks")]
    try:
        files = {f"hooks/{index}/{hook.name}": hook.read_bytes() for index, hook in enumerate(hooks)}
        hook_copies = list(files)
        for name, folder in source_folders(file, settings).items():
            if not folder.is_dir():
                raise ConfigError(f"{file}: the site's folder {str(folder)!r} does not exist. Create it.")
            if folder in private:
                raise OutputError(f"{folder}: your site's sources cannot be the folder of --out, or lie in a review.")
            files |= below(name, site.read_folder(folder, private))
    except OSError as error:
        raise ConfigError(f"{error.filename}: this file of your site cannot be read: {error.strerror}.") from error

    theirs = {name.removeprefix("docs/"): data for name, data in files.items() if name.startswith("docs/")}
    plugins = _plugins(_listed(file, settings, "plugins"))
    placement, language = _placement(file, settings, plugins, theirs), _language_folder(plugins)
    links = site.Links(content, placement)
    docs = site.documents(links)
    if clashes := sorted(theirs.keys() & {language + name for name in docs}):
        raise OutputError(f"{file}: your site already has {listed(clashes)}, where a report belongs. Rename yours.")

    for key in ("extra_css", "extra_javascript"):
        _listed(file, settings, key)
    settings = site.with_assets(settings, docs) | {"docs_dir": "docs", "site_dir": "site"}
    our_nav = site.navigation(content, placement)
    if nav := _listed(file, settings, "nav"):  # without one, MkDocs or a plugin lists the pages
        place = _place_in(nav, file, settings)
        settings["nav"] = [*nav[:place], {html.escape(content.title): our_nav}, *nav[place:]]
    in_language = {name.removeprefix(language): data for name, data in theirs.items() if name.startswith(language)}
    files |= below("docs", _in_other_languages(plugins, docs))
    docs |= _with_inserts(in_language, links)
    docs |= nav_files(plugins, in_language, FOLDER, html.escape(content.title), our_nav)

    copy = _standing_alone(settings, hook_copies)
    files |= {f"docs/{language}{name}": data for name, data in docs.items()}
    return site.Project(files | {"mkdocs.yml": mkdocs_yaml.dump(copy).encode()}, settings, origin=file)


def _placement(file: Path, settings: MkdocsSettings, plugins: dict[str, Any], docs: dict[str, bytes]) -> site.Placement:
    named = _by_name(_listed(file, settings, "markdown_extensions"))
    extensions = {name.removeprefix("markdown.extensions."): options for name, options in named.items()}
    return site.Placement(
        FOLDER,
        has_lessons=docs.get(f"{site.LEARN}/{site.LEARN_NAV}") == (site.lessons_folder() / site.LEARN_NAV).read_bytes(),
        # The offline plugin turns them off, whatever the setting says.
        directory_urls="offline" not in plugins and evaluated(settings.get("use_directory_urls")) is not False,
        lacks=frozenset(site.extensions()) - {*extensions, "tables"},  # MkDocs always has tables
        usual_slugs=not {"slugify", "separator"} & extensions.get("toc", {}).keys(),
    )


def _with_inserts(docs: dict[str, bytes], links: site.Links) -> dict[str, bytes]:
    """Those of their pages that ask for the overview or a slider."""
    urls = site.Placement(directory_urls=links.placement.directory_urls)
    return {
        name: links.with_inserts(
            data.decode(errors="replace"), urls.url(re.sub(r"README(?=\.md$)", "index", name))
        ).encode()
        for name, data in docs.items()
        if name.endswith(".md") and b"<!-- reportgen: " in data
    }


def _listed(file: Path, settings: MkdocsSettings, key: str) -> list[Any]:
    """A setting that is a list. Plugins and extensions may also be written as a mapping."""
    value = settings.get(key) or []
    if isinstance(value, dict) and key in ("plugins", "markdown_extensions"):
        return [{name: options} for name, options in value.items()]
    if not isinstance(value, list):
        raise ConfigError(f"{file}: `{key}` should be a list, so that the reports can join it.")
    return value


def _place_in(nav: list[Any], file: Path, settings: MkdocsSettings) -> int:
    """The reports come last, unless `extra.reportgen_after` names the entry that they should follow."""
    extra = settings.get("extra")
    if not isinstance(extra, dict) or "reportgen_after" not in extra:
        return len(nav)
    after = str(evaluated(extra["reportgen_after"]))
    titles = [str(next(iter(entry), "") if isinstance(entry, dict) else entry) for entry in nav]
    if after not in titles:
        raise ConfigError(f"{file}: `reportgen_after` is {after!r}, which is not in `nav`. {suggestion(after, titles)}")
    return titles.index(after) + 1


def _by_name(entries: list[Any]) -> dict[str, Any]:
    """The options of each plugin or extension."""
    named = [entry if isinstance(entry, dict) else {entry: None} for entry in entries]
    return {str(name): options or {} for entry in named for name, options in entry.items()}


def _plugins(entries: Any) -> dict[str, Any]:
    """The options of each plugin that is on, those in a group too."""
    found: dict[str, Any] = {}
    for entry in [{name: own} for name, own in entries.items()] if isinstance(entries, dict) else entries or []:
        for path, options in _by_name([entry]).items():
            name = posixpath.basename(path)
            if isinstance(options, dict) and evaluated(options.get("enabled", name != "group")):
                found |= _plugins(options.get("plugins")) if name == "group" else {name: options}
    return found


def _language_folder(plugins: dict[str, Any]) -> str:
    """Where static-i18n keeps the pages of the default language, if it has a folder for each."""
    options = plugins.get("i18n", {})
    defaults = (each["locale"] for each in options.get("languages", []) if each.get("default"))
    return next((f"{locale}/" for locale in defaults if options.get("docs_structure") == "folder"), "")


def _in_other_languages(plugins: dict[str, Any], docs: dict[str, bytes]) -> dict[str, bytes]:
    """static-i18n repeats our pages for each language, and their links in HTML need the files beside them there."""
    options, files = plugins.get("i18n", {}), {}
    for locale in (each["locale"] for each in options.get("languages", []) if not each.get("default")):
        for name, data in docs.items():
            stem, suffix = posixpath.splitext(name)
            if suffix != ".md":
                files[f"{locale}/{name}" if _language_folder(plugins) else f"{stem}.{locale}{suffix}"] = data
    return files


def _standing_alone(settings: MkdocsSettings, hooks: list[str]) -> MkdocsSettings:
    """The settings with their paths inside the copy."""
    copy = {key: value for key, value in settings.items() if key != "watch"}
    if mkdocs_yaml.custom_dir(copy):
        copy["theme"] = copy["theme"] | {"custom_dir": "overrides"}
    return copy | ({"hooks": hooks} if hooks else {})
