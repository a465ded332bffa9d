"""This installation: its version, its libraries and the files that ship with it."""

from pathlib import Path
lazy from importlib.metadata import version

__version__ = "0.2.0"
DEFAULT_CONFIG = "reportgen.yml"

_LIBRARIES = ("jinja2", "matplotlib", "mkdocs", "mkdocs-material", "numpy", "pandas", "pyarrow", "scipy", "typst")


def versions() -> dict[str, str]:
    """The versions of the program and of the libraries that bear on its output."""
    return {"reportgen": __version__} | {name: version(name) for name in _LIBRARIES}


def shipped(name: str) -> Path:
    """A folder such as `templates`, which is inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name
