"""Where the templates and migrations are: inside an installed wheel, or beside the package in a checkout."""

from pathlib import Path
from typing import Literal


def folder(name: Literal["templates", "migrations"]) -> Path:
    package = Path(__file__).resolve().parent
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parent / name
