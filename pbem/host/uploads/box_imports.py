"""The ways to a new box: an upload, a draft, a further set-up or the sample. Each fills a folder for `BoxBuilder`."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

import msgspec

from pbem.boxes import CONTENTS, DRAFT, FILES, INDEX, MODULE, SAVE
from pbem.boxes.making.draft import Draft
from pbem.engine.box import BoxContents, BoxSetup, Components, Setup
from pbem.engine.box_art import BoxArt
from pbem.engine.box_data import checked_box
from pbem.engine.box_fields import Size
from pbem.engine.maps import Mapboard
from pbem.errors import BadRequest, HostError
from pbem.host.storage import Storage
from pbem.host.uploads.box_builder import BoxBuilder, ImportProgress
from pbem.host.uploads.file_store import MB, SHIPPED, FileStore, box_holder
from pbem.store import boxes, files
from pbem.store.boxes import BoxOwnerRow
from pbem.store.database import COMMON
from pbem.store.files import FileLinkRow

LARGEST_UPLOAD = 500 * MB
"""A module and a saved game together."""
TOO_LARGE_TO_IMPORT = f"The upload is larger than {LARGEST_UPLOAD // MB} MB, which is the limit."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upload:
    """A VASSAL module, and perhaps a saved game of it."""

    name: str
    module: IO[bytes] | str
    """Its file, or the hash of the owner's box that was made from it."""
    save: IO[bytes] | None = None


@dataclass(frozen=True)
class BoxImports:
    """An owner is an account's id. Every failure is a `HostError` that names the cause."""

    storage: Storage
    store: FileStore
    builder: BoxBuilder
    clock: Callable[[], datetime]

    def add(self, owner: str, upload: Upload, progress: ImportProgress = lambda *_: None) -> str:
        """Gives the box's hash."""
        return self.builder.build(*self._receive(owner, upload), progress, keeps_known=False)

    def start(self, owner: str, upload: Upload) -> str:
        """Like `add`, but gives the import's id as soon as the files are copied, and goes on in a thread."""
        work, known = self._receive(owner, upload)

        def run() -> None:
            try:
                with suppress(HostError):  # its row says why
                    self.builder.build(work, known, keeps_known=False)
            except Exception:
                _log.exception("The import of a box failed.")

        threading.Thread(target=run, name=f"import {work.name}", daemon=True).start()
        return work.name

    def add_setup(self, owner: str, box: str, contents: BoxContents) -> str:
        """Keeps a box's contents with a further set-up. For this owner, the new box takes the old one's place."""
        known = self._links(box)
        with self.builder.preparing(owner, contents.components.title) as work:
            (work / CONTENTS).write_bytes(msgspec.json.encode(checked_box(contents)))
        newer = self.builder.build(work, known)
        with self.storage.write(COMMON) as tx:
            if boxes.ownership(tx, box, owner) is None and boxes.box(tx, box):  # the sample
                boxes.add(tx, BoxOwnerRow(box=box, owner=owner, added_at=self.clock()))
            for _, row in boxes.owned(tx, owner):
                if box in (row.box, row.newer):
                    row.newer = newer
        return newer

    def add_draft(self, owner: str, draft: Draft, links: Sequence[FileLinkRow]) -> str:
        """Makes a draft's box. The links are to its pictures and tiles."""
        with self.builder.preparing(owner, draft.title) as work:
            (work / DRAFT).write_bytes(msgspec.json.encode(draft))
            for scan in draft.scans:
                with (work / FILES / scan.file).open("wb") as file:
                    file.writelines(self.store.parts(scan.file))
        return self.builder.build(work, links)

    def sample(self) -> str:
        """The box that comes with pbem. The first to ask for it waits while it is built."""
        from pbem.boxes import sample

        with self.storage.read() as tx:
            built = boxes.owned(tx, owner := SHIPPED + sample.version())
        if built:
            return built[0][0].hash
        with self.builder.preparing(owner, "") as work:
            (work / DRAFT).write_bytes(msgspec.json.encode(sample.sample_draft(work / FILES)))
        return self.builder.build(work)

    def add_scan(self, owner: str, picture: bytes, size: Size, holder: str) -> str:
        """Gives the holder a board's picture and its tiles, in the owner's quota. Returns the picture's hash."""
        from pbem.boxes.pictures import keep_picture

        with self.builder.preparing(owner, "A board") as work:
            file = keep_picture(work / FILES, picture)
            parts = Components("Scan", (), (Mapboard("Scan", size),))
            contents = BoxContents(parts, (BoxSetup(Setup("None")),), BoxArt((file,)))
            (work / CONTENTS).write_bytes(msgspec.json.encode(contents))
        self.builder.build_tiles(work, file, holder)
        return file

    def reads_saves(self, box: str) -> bool:
        """Whether the box was made from a VASSAL module."""
        with self.storage.read() as tx:
            return bool(files.links_of(tx, box_holder(box), [INDEX]))

    def _receive(self, owner: str, upload: Upload) -> tuple[Path, list[FileLinkRow]]:
        """Copies the files into a new import's folder. Gives that, and the stored files that it can use again."""
        from pbem.boxes.vassal.unpacking import pack

        known = self._links(upload.module) if isinstance(upload.module, str) else []
        hashes, room = {link.name: link.file for link in known}, LARGEST_UPLOAD
        if isinstance(upload.module, str) and INDEX not in hashes:
            raise BadRequest("This box was not made from a VASSAL module, so it cannot read a saved game.")
        with self.builder.preparing(owner, upload.name) as work:
            for target, source in ((MODULE, upload.module), (SAVE, upload.save)):
                if isinstance(source, str):
                    pack(work / target, b"".join(self.store.parts(hashes[INDEX])), self.store.parts)
                elif source is not None:
                    with (work / target).open("wb") as file:
                        while room >= 0 and (chunk := source.read(MB)):
                            room -= file.write(chunk)
            if room < 0:
                raise BadRequest(TOO_LARGE_TO_IMPORT)
        return work, known

    def _links(self, box: str) -> list[FileLinkRow]:
        with self.storage.read() as tx:
            return files.links_of(tx, box_holder(box))
