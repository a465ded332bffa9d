"""Every generated file of the teaching pages."""

from scripts.learn import classes, pitfalls, quantities, reviews
from scripts.learn.glossary import glossary
from scripts.learn.pictures import Picture
from scripts.learn.sliders import sliders


def generated() -> dict[str, str]:
    """The text of each file, by its path within the teaching pages."""
    found = {name: one for module in (classes, pitfalls, quantities, reviews) for name, one in vars(module).items()}
    pictures = {name.replace("_", "-"): one for name, one in found.items() if isinstance(one, Picture)}
    files = {f"pictures/{name}.svg": one.svg() for name, one in pictures.items()} | {"glossary.md": glossary()}
    return files | {f"inserts/{name}.txt": html for name, html in sliders().items()}
