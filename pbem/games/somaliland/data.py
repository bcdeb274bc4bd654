"""Reads the four data files into the JSON that a game's log carries."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pbem.engine.contract import Json
from pbem.engine.encoding import saved_text
from pbem.engine.errors import SetupError
from pbem.games.somaliland.vocabulary import key

FILES = tuple(Path(__file__).with_name("data") / f"{name}.toml" for name in ("map", "units", "tables", "scenarios"))
_NAMES = (
    "id", "parent", "brigade", "units", "brigades", "with", "of", "at", "one_each", "suggested", "boxes", "links",
    "while_holding", "entry_box", "coastal_column_box",
)  # fmt: skip
_KEYWORDS = ("side", "kind", "size", "move", "native", "column", "terrain", "legend", "features", "when")


def load(folder: Path | None) -> Json:
    """A folder need hold only the files that differ from ours."""
    paths = {path.stem: path for path in FILES}
    if folder is not None:
        paths |= _files_in(folder)
    data = {name: _read(path) for name, path in paths.items()}
    if folder is None:
        return data
    spellings = {key(name): name for source in (data, load(None)) for name in _defined(source)}
    return {name: _respelled(content, "", spellings) for name, content in data.items()}


def _files_in(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise SetupError(f"The data folder {folder} does not exist.")
    ours = [path.name for path in FILES]
    theirs = sorted(path for path in folder.iterdir() if ".toml" in path.name.lower() and path.name[0] not in ".#")
    for path in theirs:
        # Passing over a misnamed file would quietly give a game with our values instead of theirs.
        if path.name.lower() not in ours and path.suffix.lower() in (".toml", ".txt"):
            raise SetupError(f"{path.name} is none of {', '.join(ours)}. Rename it, or take it out of the folder.")
    found = {path.stem.lower(): path for path in theirs if path.name.lower() in ours}
    if not found:
        raise SetupError(f"{folder} holds none of {', '.join(ours)}.")
    return found


def _defined(data: Json) -> Iterator[str]:
    """The units, brigades and boxes. What is misshapen is passed over here, and refused when the game is built."""
    for entries, fields in ((data["units"].get("units"), ("id", "brigade")), (data["map"].get("boxes"), ("name",))):
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict):
                yield from (name for field in fields if isinstance(name := entry.get(field), str) and key(name))


def _respelled(value: Any, field: str, spellings: Mapping[str, str]) -> Any:
    """Gives each name one spelling, ours where we have it, so that letter case makes no difference to the game."""
    if isinstance(value, list):
        return [_respelled(inner, field, spellings) for inner in value]
    if isinstance(value, dict):
        # The legend's values are terrains, and a box's name is an id.
        return {
            name: _respelled(
                inner, field if field == "legend" or (field, name) == ("boxes", "name") else name, spellings
            )
            for name, inner in value.items()
        }
    if isinstance(value, str) and field in _NAMES:
        return spellings.get(key(value), value)
    return value.lower() if isinstance(value, str) and field in _KEYWORDS else value


def _read(path: Path) -> Json:
    try:
        raw = path.read_bytes()
        text = saved_text(raw)
        content = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError as error:
        raise SetupError(f"{path.name} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise SetupError(f"{path.name} cannot be read: {error}") from None
    _expect_loggable(content, path.name)
    return content


def _expect_loggable(value: object, where: str) -> None:
    if isinstance(value, dict):
        for name, inner in value.items():
            if not name.isascii():
                raise SetupError(f'{where}: the key "{name}" must be ASCII to go into a log.')
            _expect_loggable(inner, f"{where}: {name}")
    elif isinstance(value, list):
        for inner in value:
            _expect_loggable(inner, f"{where}: {inner['id']}" if isinstance(inner, dict) and "id" in inner else where)
    elif not isinstance(value, str | int) or (isinstance(value, int) and abs(value) >= 2**53):
        raise SetupError(f"{where} is {value}, but a log holds only whole numbers and text in quotes.")
