"""The file that holds a backup: a ZIP archive of every row, the keys and the settings, with a list of their hashes."""

import hashlib
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

import msgspec

from pbem.errors import BackupRefused, BadRequest
from pbem.host.keyring import KEY_FILES
from pbem.store.dump import Batch
from pbem.store.schema import REVISION

FORMAT = 1
KEYS = tuple(f"keys/{name}" for name in KEY_FILES)
SETTINGS = "pbem.toml"

_ROWS = "pbem-rows.msgpack"
"""Batches, each after four bytes that give its length. It comes first, so its name marks even a file cut short."""
_MANIFEST = "pbem-backup.json"
_LARGEST_SMALL_FILE = 2**20
# All the ways in which zipfile tells of bytes that it cannot follow.
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError, OverflowError)


class _Version(msgspec.Struct):
    """The part of a manifest that no later format may change."""

    format: int
    release: str
    schema: str


class Manifest(_Version):
    taken_at: datetime
    sha256: dict[str, str]


@dataclass(frozen=True)
class Backup:
    """One whose every byte has been checked."""

    taken_at: datetime
    schema: str
    files: Mapping[str, bytes]
    """By their paths in the data folder."""
    _archive: zipfile.ZipFile

    def batches(self, progress: Callable[[float], None]) -> Iterator[Batch]:
        size = self._archive.getinfo(_ROWS).file_size
        with self._archive.open(_ROWS) as stream:
            while length := stream.read(4):
                yield Batch(*msgspec.msgpack.decode(stream.read(int.from_bytes(length))))
                progress(stream.tell() / size)


def write_backup(stream: IO[bytes], rows: Iterable[Batch], files: Mapping[str, bytes], now: datetime) -> None:
    def entry(name: str) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(name, now.timetuple()[:6])
        info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, (stat.S_IFREG | 0o600) << 16
        return info

    hashed = hashlib.sha256()
    with zipfile.ZipFile(stream, "w") as archive:
        with archive.open(entry(_ROWS), "w", force_zip64=True) as member:
            for batch in rows:
                encoded = msgspec.msgpack.encode(batch)
                member.write(framed := len(encoded).to_bytes(4) + encoded)
                hashed.update(framed)
        hashes = {_ROWS: hashed.hexdigest()}
        for name, content in files.items():
            archive.writestr(entry(name), content)
            hashes[name] = hashlib.sha256(content).hexdigest()
        archive.writestr(
            entry(_MANIFEST), msgspec.json.encode(Manifest(FORMAT, version("pbem"), REVISION, now, hashes))
        )


@contextmanager
def read_backup(file: Path) -> Iterator[Backup]:
    """Raises `BadRequest` for a file that is no backup, and `BackupRefused` for one that cannot be used."""
    with file.open("rb") as stream:
        marked = _ROWS.encode() in stream.read(64)
        try:
            archive = zipfile.ZipFile(stream)
            marked = marked or _MANIFEST in archive.namelist()
            backup = _checked(file, archive)
        except (*_BROKEN, msgspec.MsgspecError):
            if not marked:
                raise BadRequest(f'{file} is not a file that "pbem backup" wrote.') from None
            raise BackupRefused(f"The backup {file} is damaged or cut short. Use another copy.") from None
        with archive:
            yield backup


def _checked(file: Path, archive: zipfile.ZipFile) -> Backup:
    def small(name: str) -> bytes:
        with archive.open(name) as member:
            return member.read(_LARGEST_SMALL_FILE)

    found = msgspec.json.decode(small(_MANIFEST), type=_Version)
    if found.format > FORMAT or found.schema > REVISION:
        release = f"pbem {found.release[:40]}"
        raise BackupRefused(f"The backup {file} is from a newer release, {release}. Upgrade pbem to restore it.")
    manifest = msgspec.json.decode(small(_MANIFEST), type=Manifest)
    files = {name: small(name) for name in (*KEYS, SETTINGS) if name in KEYS or name in manifest.sha256}
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    with archive.open(_ROWS) as member:
        hashes[_ROWS] = hashlib.file_digest(cast(BufferedIOBase, member), "sha256").hexdigest()
    if hashes != manifest.sha256:
        raise ValueError("a hash differs")
    return Backup(manifest.taken_at, manifest.schema, files, archive)
