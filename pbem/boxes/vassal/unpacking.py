"""Keeps a module's files beside its box, so that a saved game can be read later without uploading the module again.

Each is kept under its hash, so the pictures, which are most of a module, take no more room than in the box alone.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import msgspec

from pbem.boxes import INDEX
from pbem.boxes.pictures import keep_picture
from pbem.boxes.vassal.archive import open_module
from pbem.engine.errors import SetupError

_NEVER_READ = (".pdf", ".htm", ".html", ".class", ".jar", ".wav", ".mp3", ".au", ".psd", ".xcf")


def unpacked(module: Path, folder: Path) -> dict[str, str]:
    """Writes the files into the folder. Gives each hash by the name that it has in the box."""
    index = {}
    with module.open("rb") as file:
        archive, _ = open_module(file)
        for path, entry in archive.entries().items():
            if not path.lower().endswith(_NEVER_READ):
                with suppress(SetupError):  # the box was read without it
                    index[path] = keep_picture(folder, archive.read(entry))
    return {file: file for file in index.values()} | {INDEX: keep_picture(folder, msgspec.json.encode(index))}


def pack(module: Path, index: bytes, parts: Callable[[str], Iterable[bytes]]) -> None:
    """Writes the module again. `parts` gives a file by its hash."""
    with ZipFile(module, "w") as archive:
        for path, file in msgspec.json.decode(index, type=dict[str, str]).items():
            with archive.open(path, "w") as member:
                member.writelines(parts(file))
