"""Runs an import: a child process builds a box in a folder, and it is then stored, its own row last.

An import has a row with its progress, which any process can show. Its own process renews that row, so one that has
gone quiet has died, and `prune` removes what it left.
"""

import secrets
import shutil
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO

import msgspec

from pbem.boxes import CONTENTS, FILES
from pbem.engine.box import BoxContents
from pbem.engine.box_fields import box_text
from pbem.engine.errors import SetupError
from pbem.errors import BadRequest, HostError, Unavailable
from pbem.host.storage import Storage
from pbem.host.uploads.file_store import FileStore, box_holder, import_holder, is_unlimited, owners_files
from pbem.store import boxes, files
from pbem.store.boxes import BoxImportRow, BoxOwnerRow, BoxRow
from pbem.store.database import COMMON, Transaction
from pbem.store.files import FileLinkRow

MOST_BOXES = 200
"""For each account but the host's."""

_QUIET = timedelta(minutes=2)
"""Longer than a write can wait for the database."""
_OUTCOME_KEPT = timedelta(days=1)
_STOPPED = "The server stopped during the import, and nothing of it was kept. Add the file again."

ImportProgress = Callable[[str, float], None]
"""Is told the step, and the share of it that is done."""


class BoxBuilder:
    """An owner is an account's id. Every failure is a `HostError` that names the cause."""

    def __init__(self, storage: Storage, store: FileStore, home: Path, clock: Callable[[], datetime]) -> None:
        self._storage, self._store, self._clock = storage, store, clock
        self._folders = home / "imports"
        self._one_child = threading.Lock()
        """A process runs one import at a time, which bounds its memory."""

    @contextmanager
    def preparing(self, owner: str, name: str) -> Iterator[Path]:
        """Begins an import, and gives its folder to be filled. Its name is the import's id. Then pass it to `build`."""
        self.prune()
        id = secrets.token_hex(8)
        with self._storage.write(COMMON) as tx:
            self._expect_may_start(tx, owner)
            tx.put(BoxImportRow(id=id, owner=owner, name=box_text(name), step="Starting", seen_at=self._clock()))
        with self._cleaning_up(id):
            self._folders.mkdir(mode=0o700, exist_ok=True)
            (self._folders / id / FILES).mkdir(parents=True)
            yield self._folders / id

    def build(
        self,
        folder: Path,
        known: Collection[FileLinkRow] = (),
        progress: ImportProgress = lambda *_: None,
        *,
        keeps_known: bool = True,
    ) -> str:
        """Gives the box's hash. It can use the `known` files, which are stored, and by default keeps them all."""
        hashes, report = {link.name: link.file for link in known}, self._reporter(folder.name, progress)
        with self._built(folder, hashes, report) as made:
            size = self._store_files(folder, hashes | made if keeps_known else made, known, report)
            return self._keep(folder.name, made[CONTENTS], size)

    def build_tiles(self, folder: Path, picture: str, holder: str) -> None:
        """Like `build`, but makes no box. The holder gets one board's picture and its tiles, in the owner's quota."""
        report = self._reporter(folder.name, lambda *_: None)
        with self._built(folder, {}, report) as made:
            if picture not in made:
                raise BadRequest("The picture is damaged or cut short.")
            del made[CONTENTS]
            self._store_files(folder, made, (), report, counted=True)
            with self._storage.write(COMMON) as tx:
                files.move_links(tx, import_holder(folder.name), holder)
                tx.delete(_running(tx, folder.name))

    def imports_of(self, owner: str) -> Sequence[BoxImportRow]:
        """Those that are running, or that ended within a day with a `box` or an `error`. The latest is last."""
        with self._storage.read() as tx:
            rows = boxes.box_imports(tx, owner)
        for row in filter(self._has_died, rows):
            row.error = _STOPPED  # only in this copy, until `prune` stores it
        return rows

    def expect_may_start(self, owner: str) -> None:
        with self._storage.read() as tx:
            self._expect_may_start(tx, owner)

    def prune(self) -> None:
        """Removes what dead imports have left in the database, and in this machine's data folder."""
        folders = list(self._folders.glob("*"))  # first, since a row is stored before its folder is made
        with self._storage.write(COMMON) as tx:
            rows = boxes.box_imports(tx)
            for row in rows:
                if self._has_died(row):
                    row.error = _STOPPED
                if not _is_running(row):
                    files.drop_links(tx, import_holder(row.id))
                    if row.seen_at < self._clock() - _OUTCOME_KEPT:
                        tx.delete(row)
        for folder in folders:
            if folder.name not in {row.id for row in rows if _is_running(row)}:
                shutil.rmtree(folder, ignore_errors=True)

    def _has_died(self, row: BoxImportRow) -> bool:
        return _is_running(row) and row.seen_at < self._clock() - _QUIET

    def _expect_may_start(self, tx: Transaction, owner: str) -> None:
        if is_unlimited(owner):
            return
        if any(_is_running(row) and not self._has_died(row) for row in boxes.box_imports(tx, owner)):
            raise BadRequest("Another of your boxes is still being imported. Wait until that has finished.")
        if sum(not row.newer for _, row in boxes.owned(tx, owner)) >= MOST_BOXES:
            raise BadRequest(f"You have {MOST_BOXES} boxes, which is the limit. Remove one first.")

    @contextmanager
    def _cleaning_up(self, id: str) -> Iterator[None]:
        """If the block fails, removes all that the import has made, and stores why."""
        try:
            yield
        except BaseException as error:
            shutil.rmtree(self._folders / id, ignore_errors=True)
            refusal = _as_host_error(error)
            with suppress(Unavailable):  # the row then goes quiet
                with self._storage.write(COMMON) as tx:
                    files.drop_links(tx, import_holder(id))
                    if (row := tx.get(BoxImportRow, id)) and _is_running(row):
                        row.error = str(refusal or _STOPPED)
                self._store.prune()
            if refusal is None or refusal is error:
                raise
            raise refusal from None

    def _reporter(self, id: str, progress: ImportProgress) -> ImportProgress:
        """Also keeps the import's row up to date."""
        due = 0.0

        def report(step: str, share: float) -> None:
            nonlocal due
            progress(step, share)
            if time.monotonic() >= due:
                with self._storage.write(COMMON) as tx:
                    row = _running(tx, id)
                    row.step, row.percent, row.seen_at = step, int(share * 100), self._clock()
                due = time.monotonic() + 0.5

        return report

    @contextmanager
    def _built(self, folder: Path, known: Mapping[str, str], report: ImportProgress) -> Iterator[dict[str, str]]:
        """Waits for its turn, and gives the hash of each file that the child has made, by its name."""
        from pbem.boxes import child

        with self._cleaning_up(folder.name):
            while not self._one_child.acquire(timeout=1):
                report("Waiting for another import", 0)
            try:
                with child.built(folder, known, report) as made:
                    yield made
                    shutil.rmtree(folder, ignore_errors=True)
            finally:
                self._one_child.release()

    def _store_files(
        self,
        work: Path,
        made: Mapping[str, str],
        known: Collection[FileLinkRow],
        report: ImportProgress,
        *,
        counted: bool = False,
    ) -> int:
        """Under the import's holder. Gives their size. Links that no box will hold must be `counted` as the owner's."""
        holder, folder, stored = import_holder(work.name), work / FILES, {link.file: link for link in known}
        sizes = {
            file: stored[file].size if file in stored else (folder / file).stat().st_size for file in made.values()
        }
        total = sum(sizes.values())

        def sources() -> Iterator[tuple[FileLinkRow, IO[bytes] | None]]:
            unwritten = sizes.keys() - stored.keys()
            for name, file in made.items():
                with (folder / file).open("rb") if file in unwritten else nullcontext() as stream:
                    link = FileLinkRow(holder=holder, name=name, file=file, size=sizes[file])
                    link.owner = owner if counted else None
                    yield link, stream
                unwritten.discard(file)

        with self._storage.read() as tx:
            owner = _running(tx, work.name).owner
            if needed := sum(sizes[file] for file in sizes.keys() - owners_files(tx, owner).keys()):
                self._store.expect_room(tx, owner, needed)
        self._store.put_all(holder, sources(), lambda done: report("Storing the box", done / total))
        with self._storage.read() as tx:
            # A file that was not written is whole if its old link has lasted until it had a new one.
            lasted = {link.file for old in {link.holder for link in known} for link in files.links_of(tx, old)}
            if (sizes.keys() & stored.keys()) - lasted:
                raise BadRequest("One of the box's pictures was removed meanwhile. Try again.")
        return total

    def _keep(self, id: str, box: str, total: int) -> str:
        title = msgspec.json.decode(b"".join(self._store.parts(box)), type=BoxContents).components.title
        with self._storage.write(COMMON) as tx:
            row = _running(tx, id)
            files.move_links(tx, import_holder(id), box_holder(box))
            tx.put(BoxRow(hash=box, title=title, size=total))
            tx.put(BoxOwnerRow(box=box, owner=row.owner, added_at=self._clock()))
            row.box, row.seen_at = box, self._clock()
        return box


def _is_running(row: BoxImportRow) -> bool:
    return not (row.box or row.error)


def _running(tx: Transaction, id: str) -> BoxImportRow:
    """Raises if the import was given up for dead, or its account deleted."""
    if (row := tx.get(BoxImportRow, id)) is None or not _is_running(row):
        raise Unavailable(_STOPPED)
    return row


def _as_host_error(error: BaseException) -> HostError | None:
    if isinstance(error, SetupError):
        return BadRequest(str(error))
    if isinstance(error, OSError):
        return Unavailable(f"The server could not write the box's files: {error.strerror or error}.")
    return error if isinstance(error, HostError) else None
