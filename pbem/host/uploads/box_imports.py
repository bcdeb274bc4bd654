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
from msgspec.structs import replace

from pbem.boxes import CONTENTS, DRAFT, FILES, INDEX, MODULE, SAVE
from pbem.boxes.making.draft import Draft
from pbem.engine.box import MOST_SETUPS, BoxContents, BoxSetup, Components, Setup
from pbem.engine.box_art import BoxArt
from pbem.engine.box_data import checked_box
from pbem.engine.box_fields import LONGEST_BOX_NAME, Size, box_name
from pbem.engine.free_board import FreeBoard
from pbem.engine.maps import Mapboard
from pbem.engine.play.seat_view import SeatView
from pbem.errors import BadRequest, HostError
from pbem.host.storage import Storage
from pbem.host.uploads.box_builder import BoxBuilder, ImportProgress
from pbem.host.uploads.boxes import BoxChoice, Boxes
from pbem.host.uploads.file_store import MB, SHIPPED, FileStore, box_holder
from pbem.store import boxes, files
from pbem.store.boxes import BoxOwnerRow, BoxRow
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
    boxes: Boxes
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

    def save_setup(self, owner: str, view: SeatView, typed: str) -> tuple[BoxChoice, list[str]]:
        """Saves a game's position as a further set-up. For this owner, the new box takes the old one's place.

        Gives the new set-up, and sentences on what it leaves out. The owner must be entitled to the view.
        """
        from pbem.boxes.saved_setups import setup_from

        start = self.boxes.choice_of(view.game)
        if start is None or not self.boxes.owns(owner, start.box):
            raise BadRequest("Only a game with one of your own boxes, or with the sample, can be saved as a set-up.")
        if not any(isinstance(block, FreeBoard) for block in view.blocks):
            raise BadRequest("This game has no position on a board yet.")
        contents = self.boxes.contents(box := self.boxes.newest(owner, start.box))
        if not (name := box_name(typed, "")) or len(typed) > LONGEST_BOX_NAME:
            raise BadRequest(f"Give the set-up a name, of up to {LONGEST_BOX_NAME} characters.")
        if any(each.public.name.casefold() == name.casefold() for each in contents.setups):
            raise BadRequest(f'The box has a set-up called "{name}" already. Choose another name.')
        if len(contents.setups) >= MOST_SETUPS:
            raise BadRequest(f"The box has {MOST_SETUPS} set-ups, which is the limit.")
        viewer = view.side if view.side in contents.components.sides and view.status != "ended" else ""
        setup, notes = setup_from(
            view.blocks, viewer or "", contents.components, contents.setups[start.setup].public, name
        )
        contents = replace(contents, setups=(*contents.setups, setup))
        known = self._links(box)
        with self.builder.preparing(owner, contents.components.title) as work:
            (work / CONTENTS).write_bytes(msgspec.json.encode(checked_box(contents)))
        newer = self.builder.build(work, known)
        with self.storage.write(COMMON) as tx:
            if tx.get(BoxOwnerRow, (box, owner)) is None and tx.get(BoxRow, box) is not None:  # the sample
                tx.put(BoxOwnerRow(box=box, owner=owner, added_at=self.clock()))
            for _, row in boxes.owned(tx, owner):
                if box in (row.box, row.newer):
                    row.newer = newer
        return BoxChoice(newer, len(contents.setups) - 1, contents), notes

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
