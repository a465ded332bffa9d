"""The Jinja environment: built-in templates, the user's overrides before them, and errors that name their line."""

import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.environment import TemplateModule
from jinja2.runtime import Context, Macro
from markupsafe import Markup

from reportgen.about import shipped
from reportgen.document.blocks import Block, Layout, Section
from reportgen.errors import ConfigError, suggestion
from reportgen.render import escaping

BUILTIN = "builtin/"  # before a template's name, it reaches the original from an override

_ESCAPES: dict[str, Callable[[str], Markup]] = {
    "html": escaping.for_html,
    "markdown": escaping.for_github,
    "site": escaping.for_site,
}
_TEMPLATE_SUFFIXES = (".html", ".md", ".css", ".js", ".typ")


class Environment(jinja2.Environment):
    """What a template in html/, markdown/ or site/ prints is escaped for that format, unless it is `Markup`."""

    def __init__(self, overrides: Path | None) -> None:
        self.overrides = overrides.resolve() if overrides else None
        builtin = jinja2.FileSystemLoader(shipped("templates"))
        own = jinja2.FileSystemLoader(self.overrides or [], encoding="utf-8-sig")
        super().__init__(
            loader=jinja2.ChoiceLoader([jinja2.PrefixLoader({BUILTIN.rstrip("/"): builtin}), own, builtin]),
            autoescape=lambda name: name is not None and (_folder(name) in _ESCAPES or name.endswith(".html")),
            finalize=_escape,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self.filters["anchor"] = escaping.anchor
        self.overridden = [name for name in own.list_templates() if _is_override(name)]
        if self.overridden:
            self._check_overrides(builtin.list_templates())

    def source(self, name: str) -> str:
        """A file as it is written, for styles and scripts."""
        assert self.loader
        return self.loader.get_source(self, name)[0]

    def render_page(self, page: str, macros: str, **context: Any) -> str:
        """Renders `page`, whose `show(blocks)` hands each block to the macro named after its kind."""

        def show(blocks: Iterable[Block], level: int = 2) -> Markup:
            shown = []
            for block in blocks:
                kind = re.sub(r"(?<=.)(?=[A-Z])", "_", type(block).__name__).lower()
                macro: Any = getattr(own, kind, None) or getattr(builtin, kind, None)
                if isinstance(block, Section | Layout):
                    shown.append(macro(block, level) if macro else show(block.blocks, level))
                else:
                    shown.append(macro(block))
            return Markup("\n").join(shown)

        context["show"] = show
        own = builtin = self.get_template(BUILTIN + macros).make_module(context)
        with self.blaming_overrides():
            if macros in self.overridden:
                self._check_macros(macros, builtin)
                own = self.get_template(macros).make_module(context | {"builtin": builtin})
            return self.get_template(page).render(context)

    @contextmanager
    def blaming_overrides(self) -> Iterator[None]:
        """Turns a failure in one of the user's templates into an error that gives the place."""
        try:
            yield
        except Exception as error:
            # Jinja rewrites tracebacks, so that their frames are lines of templates.
            for frame in reversed(traceback.extract_tb(error.__traceback__)):
                if self.overrides and Path(frame.filename).is_relative_to(self.overrides):
                    place = Path(frame.filename).relative_to(self.overrides.parent).as_posix()
                    raise ConfigError(f"{place}:{frame.lineno}: {_explain(error)}") from error
            raise

    def _check_overrides(self, known: list[str]) -> None:
        """Finds a misnamed or malformed override before any work is done."""
        assert self.overrides
        for name in self.overridden:
            place = f"{self.overrides.name}/{name}"
            if name not in known:
                raise ConfigError(
                    f"{place}: no built-in template has this name. {suggestion(name, known)} "
                    "Start the name with _ if it is a part that your templates include."
                )
            try:
                source = self.source(name)
            except UnicodeDecodeError as error:
                raise ConfigError(f"{place}: this is not UTF-8 text. Save it as UTF-8.") from error
            if not name.endswith((".css", ".js")):
                with self.blaming_overrides():
                    self._check_blocks(name, self.parse(source, name, str(self.overrides / name)))

    def _check_blocks(self, name: str, override: nodes.Template) -> None:
        """Jinja ignores a block that the extended template does not have."""
        assert self.overrides
        parent = override.find(nodes.Extends)
        if parent is None or parent.template != nodes.Const(BUILTIN + name):
            return
        known = [block.name for block in self.parse(self.source(BUILTIN + name)).find_all(nodes.Block)]
        for block in override.body:
            if isinstance(block, nodes.Block) and block.name not in known:
                place = f"{self.overrides.name}/{name}:{block.lineno}"
                raise ConfigError(f"{place}: there is no block {block.name!r}. {suggestion(block.name, known)}")

    def _check_macros(self, name: str, builtin: TemplateModule) -> None:
        """A misspelt macro would do nothing, and one with the wrong arguments would fail far from its line."""
        assert self.overrides
        known = {key: macro.arguments for key, macro in vars(builtin).items() if isinstance(macro, Macro)}
        for macro in self.parse(self.source(name)).find_all(nodes.Macro):
            place = f"{self.overrides.name}/{name}:{macro.lineno}"
            if macro.name.startswith("_"):
                continue
            if macro.name not in known:
                raise ConfigError(
                    f"{place}: no built-in macro is named {macro.name!r}. {suggestion(macro.name, known)} "
                    "Start the name with _ if it is a helper."
                )
            if len(macro.args) != len(known[macro.name]):
                raise ConfigError(f"{place}: write this macro as {macro.name}({', '.join(known[macro.name])}).")


def _is_override(name: str) -> bool:
    aside = any(part.startswith(("_", ".", "README")) for part in name.split("/"))
    # What is in mkdocs/ belongs to the site's theme, which has templates and an environment of its own.
    return name.endswith(_TEMPLATE_SUFFIXES) and not aside and _folder(name) != "mkdocs"


def _folder(name: str) -> str:
    return name.removeprefix(BUILTIN).partition("/")[0]


@jinja2.pass_context
def _escape(context: Context, value: object) -> object:
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    escape = _ESCAPES.get(_folder(context.name or ""))
    return escape(value) if escape else value


def _explain(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"there is no template {error.name!r}."
    if isinstance(error, RecursionError):
        return f"the template uses itself without end. To reach the original, put {BUILTIN} before its name."
    return (error.message if isinstance(error, jinja2.TemplateError) else None) or str(error)
