"""Writes the manual's pages on the config and the commands from the code: python -m scripts.reference"""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import typer.main
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from reportgen.cli.app import app
from reportgen.config import settings
from reportgen.config.check import Check
from reportgen.config.groups import BinRule, Explored, Grades, Slice
from reportgen.config.model import Band, Model, ThresholdRule
from reportgen.config.where import Condition

MANUAL = Path(__file__).parent.parent / "site_docs" / "manual"
MARKER = "<!-- The rest of this page is written by `make generated`. -->"

_SECTIONS: dict[str, type[BaseModel]] = {
    "Top level": settings.Config,
    "A dataset": settings.Dataset,
    "A model": Model,
    "A condition of `where`": Condition,
    "A threshold rule": ThresholdRule,
    "Costs": settings.Costs,
    "Bins": BinRule,
    "A slice": Slice,
    "An explored column": Explored,
    "Grades": Grades,
    "A band of scores": Band,
    "A stored reference": settings.StoredReference,
    "Weight": settings.Weight,
    "A check": Check,
    "Site": settings.Site,
    "Review": settings.Review,
}


# Every key of a dataset that is under no other heading comes under the first, so that a new one cannot go missing.
_DATASET_KEYS = {
    "The keys that most datasets need": "",
    "Classes and bins": "labels names rename ordered hierarchy bins closed",
    "Other outputs of a model": "probabilities logits label_confidence higher_is abstain quantiles counts rows_are",
    "Further questions": "explore reference prevalence costs grades runs",
    "Which rows count, and how": "where id join weight cluster max_excluded missing",
    "What pages show": "title description headline sections terms accept show examples min_rows",
    "Reading a file": "sheet records query encoding separator columns quoting decimal percent date_format",
}


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "needed"
    return "" if field.default in (None, (), {}) else f"`{str(field.default).replace('False', 'false')}`"


def _table(fields: Mapping[str, FieldInfo], keys: Iterable[str]) -> str:
    rows = [f"| `{fields[key].alias or key}` | {_default(fields[key])} | {fields[key].description} |" for key in keys]
    return "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows])


def _tables(model: type[BaseModel]) -> Iterator[str]:
    fields = model.model_fields
    keys = sorted(fields, key=lambda key: (not fields[key].is_required(), key not in ("path", "truth")))
    if model is not settings.Dataset:
        yield _table(fields, keys)
        return
    placed = " ".join(_DATASET_KEYS.values()).split()
    for title, own in _DATASET_KEYS.items():
        yield from (f"### {title}", _table(fields, own.split() or [key for key in keys if key not in placed]))


def config_reference() -> str:
    parts = (
        part for title, model in _SECTIONS.items() for part in (f"## {title}", inspect.getdoc(model), *_tables(model))
    )
    return "\n\n".join(filter(None, parts))


def command_reference() -> str:
    parts = []
    for name, command in typer.main.get_command(app).commands.items():
        rows, usage = [], [f"reportgen {name}"]
        for parameter in command.params:
            is_option = parameter.param_type_name == "option"
            label = parameter.opts[0] if is_option else parameter.name.upper()
            if not is_option or parameter.required:
                value = f" {parameter.name.upper()}" if is_option else ""
                usage.append(label + value if parameter.required else f"[{label}]")
            default = f"`{parameter.default}`" if parameter.default else ""
            default = parameter.show_default if isinstance(parameter.show_default, str) else default
            rows.append(f"| `{label}` | {'needed' if parameter.required else default} | {parameter.help} |")
        table = "\n".join(["| Argument | Default | Meaning |", "|---|---|---|", *rows])
        parts += [f"## {name}", f"    {' '.join(usage)}", command.help, table]
    return "\n\n".join(parts)


def pages() -> dict[Path, str]:
    """Each page as it should be: what was written by hand, down to the marker, and then the reference."""
    references = {MANUAL / "config.md": config_reference(), MANUAL / "commands.md": command_reference()}
    return {
        path: f"{path.read_text(encoding='utf-8').partition(MARKER)[0]}{MARKER}\n\n{reference}\n"
        for path, reference in references.items()
    }


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
