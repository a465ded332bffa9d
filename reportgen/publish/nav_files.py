"""Lists the reports in a site whose navigation a plugin reads from files among the pages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import yaml

from reportgen.publish import mkdocs_yaml
lazy from reportgen.render.escaping import for_site

_YAML_PLUGINS = {"awesome-pages": ".pages", "awesome-nav": ".nav.yml"}
_LIST_ITEM = re.compile(r"^( *)([-*+]|\d+\.) ", re.MULTILINE)


def nav_files(
    plugins: Mapping[str, Any], docs: Mapping[str, bytes], folder: str, title: str, nav: list[Any]
) -> dict[str, bytes]:
    """New and changed files of the docs folder. `nav` lists the pages below `folder`, as mkdocs.yml would."""
    files: dict[str, bytes] = {}
    if "literate-nav" in plugins:
        file = plugins["literate-nav"].get("nav_file", "SUMMARY.md")
        files[f"{folder}/{file}"] = "".join(_as_list(nav, folder)).encode()
        if theirs := docs.get(file):
            files[file] = _with_item(theirs.decode("utf-8-sig"), f"[{for_site(title)}]({folder}/)").encode()
    for plugin in plugins.keys() & _YAML_PLUGINS:
        file = plugins[plugin].get("filename", _YAML_PLUGINS[plugin])
        for place, names in _by_folder(nav, folder).items():
            own = {"nav": list(names)} | ({"title": title} if place == folder else {})
            files[f"{place}/{file}"] = mkdocs_yaml.dump(own).encode()
        with suppress(yaml.YAMLError):  # the plugin will say what is wrong with it
            settings = yaml.safe_load(docs.get(file, b""))
            if isinstance(settings, dict) and isinstance(settings.get("nav"), list) and folder not in settings["nav"]:
                files[file] = mkdocs_yaml.dump(settings | {"nav": [*settings["nav"], folder]}).encode()
    return files


def _as_list(nav: list[Any], folder: str, depth: int = 0) -> Iterator[str]:
    for title, target in (pair for entry in nav for pair in entry.items()):
        if isinstance(target, str):
            yield f"{'    ' * depth}- [{for_site(title)}](<{posixpath.relpath(target, folder)}>)\n"
        else:
            yield f"{'    ' * depth}- {for_site(title)}\n"
            yield from _as_list(target, folder, depth + 1)


def _with_item(markdown: str, item: str) -> str:
    """It goes after the last item, since the plugin would take a new list for the whole navigation."""
    if not (items := list(_LIST_ITEM.finditer(markdown))):
        return markdown
    indent, marker = min((each.groups() for each in reversed(items)), key=lambda groups: len(groups[0]))
    line, _, rest = markdown[items[-1].start() :].partition("\n")
    return f"{markdown[: items[-1].start()]}{line}\n{indent}{marker} {item}\n{rest}"


def _paths(nav: list[Any]) -> Iterator[str]:
    for target in (target for entry in nav for target in entry.values()):
        yield from [target] if isinstance(target, str) else _paths(target)


def _by_folder(nav: list[Any], top: str) -> dict[str, dict[str, None]]:
    """The pages and folders in each folder, in their order."""
    found = defaultdict[str, dict[str, None]](dict)
    for path in _paths(nav):
        while path.startswith(f"{top}/"):
            path, name = posixpath.split(path)
            found[path][name] = None
    return found
