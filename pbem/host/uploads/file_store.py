"""Keeps files in the database, each once under its hash, for as long as some holder has a link to it.

A holder is any text, such as `box HASH` or `game ID`, and has its own names for its files. Whatever adds a link or
deletes a file holds the lock `COMMON`, and only briefly: a large file takes many transactions.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from io import BytesIO
from typing import IO

from pbem.errors import BadRequest
from pbem.host.model.records import HOST
from pbem.host.storage import Storage
from pbem.store import boxes, files
from pbem.store.database import COMMON, Transaction
from pbem.store.files import PART_BYTES, FileLinkRow, FilePartRow

MB = 2**20

SHIPPED = "shipped "
"""With a version after it, the owner of the box that comes with pbem."""

_STAGED = "staged"
_STAGED_FOR = timedelta(days=1)
_BYTES_AT_ONCE = 2**20
_ROWS_AT_ONCE = 100
_PARTS_DROPPED_AT_ONCE = 16
_REST_SECONDS = 0.003
"""Between transactions, so that an order that waits for the lock gets it."""


def box_holder(box: str) -> str:
    return f"box {box}"


def game_holder(game: str) -> str:
    return f"game {game}"


def import_holder(id: str) -> str:
    return f"import {id}"


def is_unlimited(owner: str) -> bool:
    return owner == HOST or owner.startswith(SHIPPED)


def is_being_written(holder: str) -> bool:
    """Whether its files may still lack parts."""
    return holder == _STAGED or holder.startswith(import_holder(""))


def owners_files(tx: Transaction, owner: str) -> dict[str, int]:
    """The size of each file that counts towards a quota. One that several boxes or games share counts once."""
    return boxes.file_sizes(tx, owner, [box_holder(box.hash) for box, _ in boxes.owned(tx, owner)])


def bytes_used(tx: Transaction, owner: str) -> int:
    return sum(owners_files(tx, owner).values())


@dataclass(frozen=True)
class FileStore:
    """An owner is an account's id."""

    storage: Storage
    quota: int
    """Bytes for each account but the host's."""
    clock: Callable[[], datetime]

    def put(
        self, holder: str, name: str, data: bytes, *, owner: str | None = None, until: datetime | None = None
    ) -> str:
        """Gives the hash. With an `owner` it counts towards their quota, and goes when their account does."""
        file = self.stage(data, owner=owner)
        with self.storage.write(COMMON) as tx:
            files.drop_links(tx, holder, [name])
            if owner:
                self.expect_room(tx, owner, len(data))
            kept = FileLinkRow(holder=holder, name=name, file=file, size=len(data), owner=owner, expires_at=until)
            files.add_links(tx, holder, [kept])
            # Whoever else has staged the same file still finds it there for a while.
            for link in files.links_of(tx, _STAGED, [file]):
                link.expires_at = self.clock() + timedelta(minutes=10)
                files.add_links(tx, _STAGED, [link])
        return file

    def stage(self, data: bytes, *, owner: str | None = None) -> str:
        """Keeps a file for a day, so that a short transaction can link to it. Gives its hash."""
        if owner:
            with self.storage.read() as tx:
                self.expect_room(tx, owner, len(data))
        file, until = hashlib.sha256(data).hexdigest(), self.clock() + _STAGED_FOR
        link = FileLinkRow(holder=_STAGED, name=file, file=file, size=len(data), expires_at=until)
        self.put_all(_STAGED, [(link, BytesIO(data))])
        return file

    def put_all(
        self,
        holder: str,
        sources: Iterable[tuple[FileLinkRow, IO[bytes] | None]],
        stored: Callable[[int], None] = lambda size: None,
    ) -> None:
        """Stores links, each with its file unless that is stored already. `stored` is told the bytes so far.

        Until it returns, a file may lack parts. So use a holder that nobody reads from, and move the links afterwards.
        """
        links: list[FileLinkRow] = []
        parts: list[FilePartRow] = []
        size = written = 0

        def write() -> None:
            nonlocal written
            with self.storage.write(COMMON) as tx:
                files.add_links(tx, holder, links)
                files.add_parts(tx, parts)
            links.clear()
            parts.clear()
            written = size
            time.sleep(_REST_SECONDS)
            stored(size)

        for link, stream in sources:
            links.append(link)
            for part in range(link.size // PART_BYTES + 1 if stream else 0):
                assert stream
                parts.append(FilePartRow(file=link.file, part=part, data=stream.read(PART_BYTES)))
                size += len(parts[-1].data)
                if size - written >= _BYTES_AT_ONCE:
                    write()
            if len(links) >= _ROWS_AT_ONCE:
                write()
        write()

    def get(self, holder: str, name: str) -> bytes | None:
        return self.storage.read_once(lambda tx: files.read(tx, holder, name))

    def parts(self, file: str) -> Iterator[bytes]:
        with self.storage.read() as tx:
            yield from files.parts_of(tx, file)

    def drop(self, holder: str) -> None:
        """Drops the holder's links. `prune` then deletes the files that have no other."""
        with self.storage.write(COMMON) as tx:
            files.drop_links(tx, holder)

    def prune(self, stopping: Callable[[], bool] = lambda: False) -> None:
        with self.storage.write(COMMON) as tx:
            files.drop_expired_links(tx, self.clock())
        with self.storage.read() as tx:
            unlinked = files.unlinked_parts(tx)
        for at in range(0, len(unlinked), _PARTS_DROPPED_AT_ONCE):
            if stopping():
                return
            with self.storage.write(COMMON) as tx:
                files.drop_unlinked(tx, unlinked[at : at + _PARTS_DROPPED_AT_ONCE])
            time.sleep(_REST_SECONDS)

    def used(self, owner: str) -> int:
        with self.storage.read() as tx:
            return bytes_used(tx, owner)

    def room(self, owner: str) -> int | None:
        """The bytes left of an account's quota. None for the host, who has none."""
        return None if owner == HOST else max(self.quota - self.used(owner), 0)

    def expect_room(self, tx: Transaction, owner: str, size: int) -> None:
        if not is_unlimited(owner) and (used := bytes_used(tx, owner)) + size > self.quota:
            raise BadRequest(
                f"This needs {size / MB:,.1f} MB, and you have {max(self.quota - used, 0) / MB:,.1f} MB left of your "
                f"{self.quota // MB:,} MB. Remove a box, or ask the host for more room."
            )
