"""Reads the four data files into the JSON that a game's log carries."""

import codecs
import tomllib
from pathlib import Path

from pbem.engine.contract import Json
from pbem.engine.errors import SetupError

_FILES = ("map", "units", "tables", "scenarios")
_OURS = Path(__file__).with_name("data")


def load(folder: Path | None) -> Json:
    """A folder need hold only the files that differ from ours."""
    paths = {name: _OURS / f"{name}.toml" for name in _FILES}
    if folder is not None:
        if not folder.is_dir():
            raise SetupError(f"The data folder {folder} does not exist.")
        theirs = {
            p.stem.lower(): p for p in folder.iterdir() if p.suffix.lower() == ".toml" and p.stem.lower() in paths
        }
        if not theirs:
            raise SetupError(f"{folder} holds none of {', '.join(path.name for path in paths.values())}.")
        paths |= theirs
    return {name: _read(path) for name, path in paths.items()}


def _read(path: Path) -> Json:
    try:
        raw = path.read_bytes()
        text = raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
        content = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError as error:
        raise SetupError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise SetupError(f"{path} cannot be read: {error}") from None
    _expect_loggable(content, path.name)
    return content


def _expect_loggable(value: object, where: str) -> None:
    if isinstance(value, dict):
        for key, inner in value.items():
            if not key.isascii():
                raise SetupError(f'{where}: the key "{key}" must be ASCII to go into a log.')
            _expect_loggable(inner, f"{where}: {key}")
    elif isinstance(value, list):
        for inner in value:
            _expect_loggable(inner, where)
    elif not isinstance(value, str | int) or (isinstance(value, int) and abs(value) >= 2**53):
        raise SetupError(f"{where} is {value}, but a log holds only whole numbers and text in quotes.")
