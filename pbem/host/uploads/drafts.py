"""Keeps the boxes that people are making. A draft is a file of its owner's, and holds its pictures as other files.

What is typed is kept whatever faults it has. They are shown with it, and only stop the box from being finished.
"""

import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import IO

import msgspec
from msgspec.structs import replace

from pbem.boxes.making.draft import LONGEST_TEXT, MOST_PICTURES, MOST_SCANS, Draft, Picture, Scan, digest
from pbem.engine.box_fields import box_name, box_text
from pbem.engine.errors import SetupError
from pbem.engine.made_up import name_key
from pbem.errors import BadRequest, NoSuchDraft
from pbem.host.storage import Storage
from pbem.host.uploads.box_imports import BoxImports
from pbem.host.uploads.boxes import Boxes
from pbem.host.uploads.file_store import MB, FileStore, box_holder, owners_files
from pbem.store import files
from pbem.store.database import COMMON, Transaction
from pbem.store.files import PART_BYTES, FileLinkRow, FilePartRow

MOST_DRAFTS = 20
LARGEST_DRAFT_UPLOAD = 100 * MB
MOST_PICTURES_AT_ONCE = 300

NamedFile = tuple[str, IO[bytes]]


@dataclass(frozen=True)
class DraftChanges:
    texts: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """By name: the text, and the `digest` of the one that its form was loaded with."""
    sheets: Mapping[str, NamedFile] = field(default_factory=dict)
    scan: NamedFile | None = None
    pictures: Sequence[NamedFile] = ()
    side: str = ""
    """Of the counters in those pictures."""
    removed: Sequence[str] = ()
    """The names of pictures."""


@dataclass(frozen=True)
class Drafts:
    """An owner is an account's id. Another's draft is `NoSuchDraft`."""

    storage: Storage
    store: FileStore
    boxes: Boxes
    imports: BoxImports

    def of(self, owner: str) -> dict[str, str]:
        """Each draft's title, by its id."""
        with self.storage.read() as tx:
            return {link.name: _read(tx, owner, link.name).title[:80] for link in files.links_of(tx, _list(owner))}

    def get(self, owner: str, id: str) -> Draft:
        with self.storage.read() as tx:
            return _read(tx, owner, id)

    def start(self, owner: str, box: str = "") -> str:
        """An empty draft, or the one that a box was made from. Gives its id."""
        id, draft = secrets.token_hex(8), Draft()
        if box:
            self.boxes.expect_owned(owner, box)
            if (kept := self.store.get(box_holder(box), self.boxes.contents(box).draft)) is None:
                raise BadRequest("This box was not made from a draft.")
            draft = msgspec.json.decode(kept, type=Draft)
        with self.storage.write(COMMON) as tx:
            if len(files.links_of(tx, _list(owner))) >= MOST_DRAFTS:
                raise BadRequest(f"You have {MOST_DRAFTS} drafts, which is the limit. Finish or delete one first.")
            links, counted = _links_to(tx, box_holder(box), draft.files()), owners_files(tx, owner)
            self.store.expect_room(tx, owner, sum(link.size for link in links if link.file not in counted))
            for link in links:
                link.owner = owner
            files.add_links(tx, _holder(id), links)
            self._write(tx, owner, id, draft)
        return id

    def change(self, owner: str, id: str, changed: Callable[[Draft], Draft]) -> Draft:
        with self.storage.write(COMMON) as tx:
            new = changed(old := _read(tx, owner, id))
            unused = _links_to(tx, _holder(id), old.files() - new.files())
            files.drop_links(tx, _holder(id), [link.name for link in unused])
            if new != old:
                self._write(tx, owner, id, new)
        return new

    def save(self, owner: str, id: str, changes: DraftChanges) -> Draft:
        """The texts are kept first, and then each file by itself. `Draft.refused` tells of those that were not."""
        if any(len(text) > LONGEST_TEXT for text, _ in changes.texts.values()):
            raise BadRequest(f"A text can have {LONGEST_TEXT:,} characters. Shorten it, and save again.")
        if len(changes.pictures) > MOST_PICTURES_AT_ONCE:
            raise BadRequest(f"Upload at most {MOST_PICTURES_AT_ONCE} pictures at once.")
        self.change(owner, id, lambda draft: _with_typed(draft, changes))
        uploads: list[tuple[Callable[[str, str, str, bytes, str], None], NamedFile, str]] = []
        uploads += [(self._add_sheet, sheet, name) for name, sheet in changes.sheets.items()]
        uploads += [(self._add_scan, changes.scan, "")] if changes.scan else []
        uploads += [(self._add_picture, picture, changes.side) for picture in changes.pictures]
        refused = []
        for add, (filename, stream), detail in uploads:
            try:
                add(owner, id, filename, stream.read(), detail)
            except (BadRequest, SetupError) as error:
                refused.append(f'"{box_text(filename)}" was not added. {error}')
        return self.change(owner, id, lambda draft: replace(draft, refused=tuple(refused)))

    def finish(self, owner: str, id: str) -> str:
        """Gives the box, which keeps the draft from now on."""
        with self.storage.read() as tx:
            links = _links_to(tx, _holder(id), (draft := _read(tx, owner, id)).files())
        box = self.imports.add_draft(owner, draft, links)
        with self.storage.write(COMMON) as tx:
            if files.read(tx, _list(owner), id) == msgspec.json.encode(draft):  # or it was changed meanwhile
                _drop(tx, owner, id)
        return box

    def delete(self, owner: str, id: str) -> None:
        with self.storage.write(COMMON) as tx:
            _read(tx, owner, id)
            _drop(tx, owner, id)

    def webp(self, owner: str, id: str, address: str) -> bytes | None:
        from pbem.boxes.making.previews import preview

        return preview(self.get(owner, id), address, lambda name: self.store.get(_holder(id), name))

    def _write(self, tx: Transaction, owner: str, id: str, draft: Draft) -> None:
        data = msgspec.json.encode(draft)
        if (more := len(data) - sum(link.size for link in files.links_of(tx, _list(owner), [id]))) > 0:
            self.store.expect_room(tx, owner, more)
        file, starts = sha256(data).hexdigest(), enumerate(range(0, len(data) + 1, PART_BYTES))
        files.add_links(tx, _list(owner), [FileLinkRow(holder="", name=id, file=file, size=len(data), owner=owner)])
        files.add_parts(tx, [FilePartRow(file=file, part=part, data=data[at : at + PART_BYTES]) for part, at in starts])

    def _add_sheet(self, owner: str, id: str, filename: str, data: bytes, name: str) -> None:
        """A file of dice tables goes under those that are there. Any other takes its table's place."""
        from pbem.boxes.making.sheets import text_of

        def changed(draft: Draft) -> Draft:
            old = getattr(draft, name)
            new = f"{old}\n\n{text}".lstrip("\n") if name == "tables" else text
            if len(new) > LONGEST_TEXT:
                raise BadRequest(f"A table can have {LONGEST_TEXT:,} characters.")
            displaced = {name: old} if old.strip() and old not in new else {}
            return replace(draft, **{name: new}, displaced=draft.displaced | displaced)

        text = _tidy(text_of(data))
        self.change(owner, id, changed)

    def _add_scan(self, owner: str, id: str, filename: str, data: bytes, _: str) -> None:
        from pbem.boxes.picture_checks import picture_size
        from pbem.boxes.pictures import raster

        def changed(draft: Draft) -> Draft:
            taken = {name_key(scan.name) for scan in draft.scans}
            names = ("Map", *(f"Map {number}" for number in range(2, len(taken) + 2)))
            name = next(each for each in names if name_key(each) not in taken)
            return replace(draft, scans=(*draft.scans, Scan(name, file, size)))

        scans = self.get(owner, id).scans
        if len(scans) >= MOST_SCANS:
            raise BadRequest(f"A draft can have {MOST_SCANS} boards.")
        size = picture_size(data := raster(data, most=25_000_000))
        if any(scan.file == sha256(data).hexdigest() for scan in scans):
            raise BadRequest("It is one of the boards already.")
        file = self.imports.add_scan(owner, data, size, _holder(id))
        self._hold(owner, id, changed)

    def _add_picture(self, owner: str, id: str, filename: str, data: bytes, side: str) -> None:
        """It takes the place of one with the same name."""
        from pbem.boxes.making.previews import reduced

        def changed(draft: Draft) -> Draft:
            others = [each for each in draft.pictures if name_key(each.name) != name_key(name)]
            return replace(draft, pictures=(*others, Picture(name, file, size, side[:24])))

        name = box_name(re.sub(r".*[\\/]|\.\w{3,4}\Z", "", filename[:300]))
        if sum(name_key(each.name) != name_key(name) for each in self.get(owner, id).pictures) >= MOST_PICTURES:
            raise BadRequest(f"A draft can have {MOST_PICTURES:,} pictures of counters and cards.")
        data, size = reduced(data)
        file = self.store.put(_holder(id), sha256(data).hexdigest(), data, owner=owner)
        self._hold(owner, id, changed)

    def _hold(self, owner: str, id: str, changed: Callable[[Draft], Draft]) -> None:
        """Enters a file that was just stored. It goes again if the draft was deleted meanwhile."""
        try:
            self.change(owner, id, changed)
        except NoSuchDraft:
            self.store.drop(_holder(id))
            raise


def _list(owner: str) -> str:
    return f"drafts of {owner}"


def _holder(id: str) -> str:
    return f"draft {id}"


def _read(tx: Transaction, owner: str, id: str) -> Draft:
    if not re.fullmatch("[0-9a-f]{16}", id) or (data := files.read(tx, _list(owner), id)) is None:
        raise NoSuchDraft
    return msgspec.json.decode(data, type=Draft)


def _drop(tx: Transaction, owner: str, id: str) -> None:
    files.drop_links(tx, _list(owner), [id])
    files.drop_links(tx, _holder(id))


def _links_to(tx: Transaction, holder: str, pictures: set[str]) -> list[FileLinkRow]:
    """To these pictures and their tiles."""
    return [link for link in files.links_of(tx, holder) if link.name.partition("/")[0] in pictures] if pictures else []


def _tidy(text: str) -> str:
    """With the line ends that a browser's text box gives back."""
    return re.sub("\r\n?", "\n", text).replace("\0", "").strip("\n")


def _with_typed(draft: Draft, changes: DraftChanges) -> Draft:
    """A text that its form did not change stays as it is now, though another device may have changed it."""
    typed, displaced = {}, dict(draft.displaced)
    for name, (text, loaded) in changes.texts.items():
        if digest(text := _tidy(text)) != loaded and text != (old := getattr(draft, name)):
            typed[name] = text
            displaced.pop(name, None)
            displaced |= {name: old} if old and digest(old) != loaded else {}
    pictures = tuple(each for each in draft.pictures if each.name not in changes.removed)
    return replace(draft, **typed, displaced=displaced, pictures=pictures)
