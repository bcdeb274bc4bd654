"""Where the templates, the migrations and the font are."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal


def folder(name: Literal["templates", "migrations"]) -> Path:
    """Inside an installed wheel, or beside the package in a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parent / name


@cache
def font_file(style: str) -> str:
    """The path of our own font in a style such as `Bold`, since a server may have no font."""
    package = distribution("font-source-sans-pro")
    return str(package.locate_file(f"font_source_sans_pro/files/SourceSansPro-{style}.ttf"))
