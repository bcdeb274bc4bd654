"""Keeps each box once, for the accounts that own it and the games that are played with it.

A box that every owner has removed stays until its games have ended. They are then drawn plainly.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from hashlib import sha256

import msgspec

from pbem.boxes import CONTENTS
from pbem.engine.box import BoxContents
from pbem.engine.box_data import secret_orders, share_orders
from pbem.engine.errors import Refusal
from pbem.engine.play.entries import VIA_SERVER, Entry
from pbem.engine.play.faults import RulesBug
from pbem.errors import BadRequest, NoSuchBox, Unavailable
from pbem.host.repository.lineage import has_ended, replacement
from pbem.host.repository.live_game import LiveGame
from pbem.host.storage import Storage
from pbem.host.uploads.file_store import SHIPPED, box_holder, game_holder, import_holder
from pbem.store import boxes, files
from pbem.store.boxes import BoxOwnerRow, BoxRow, GameBoxRow
from pbem.store.database import COMMON, Transaction

SAMPLE, SAMPLE_TITLE = "sample", "Alder Bridge"
"""Two names for the box that comes with pbem."""
_BOXES_IN_MEMORY = 8


@dataclass(frozen=True)
class OwnedBox:
    box: str
    title: str
    size: int
    added_at: datetime
    removed: bool
    """It is kept only until its games have ended."""


@dataclass(frozen=True)
class BoxChoice:
    """A box and one of its set-ups, for a new game."""

    box: str
    setup: int
    contents: BoxContents


def piece_count(box: BoxContents) -> int:
    """How many kinds of piece and card it has, as its source counts them."""
    return box.listed or len(box.components.kinds) + sum(len(deck.cards) for deck in box.components.decks)


def hold(tx: Transaction, game: str, box: str, setup: int) -> None:
    """Gives a new game's players the box."""
    tx.lock_common()
    if tx.get(BoxRow, box) is None:
        raise NoSuchBox(box)
    tx.put(GameBoxRow(game=game, box=box, setup=setup))


def inherit(tx: Transaction, parent: str, game: str) -> None:
    """Gives a fork its parent's box and attachments."""
    if boxes.of_game(tx, parent) or files.links_of(tx, game_holder(parent)):
        tx.lock_common()
        links = files.links_of(tx, game_holder(parent))
        for link in links:  # they are no longer a seat's, which may attach again a file that was taken back
            link.name = link.name if ":" in link.name else f"{parent}:{link.name}"
        files.add_links(tx, game_holder(game), links)
        if held := boxes.of_game(tx, parent):
            hold(tx, game, *held)


def secret_part(tx: Transaction, live: LiveGame) -> list[Entry]:
    """Plays each side's secret part of the set-up. Call it as soon as the match starts, which a fork's never does."""
    if (held := boxes.of_game(tx, live.id)) is None:
        return []
    box, match = contents_of(tx, held[0]), live.match
    entries: list[Entry] = []
    setup, sides = box.setups[held[1]], [side for side in box.components.sides if side in match.rules.seats]
    shares = share_orders(setup, sides, secrets.randbelow) if setup.unseen else {}
    for side, lines in (*secret_orders(box.components, setup).items(), *shares.items()):
        for line in lines if side in match.rules.seats else ():  # a side's first seat has its name
            try:
                entries += match.play(side, match.grammar.parse(line), VIA_SERVER, live.writer.chains)
            except (Refusal, RulesBug) as error:  # neither may be caught: the join must be rolled back too
                raise Unavailable("The game cannot start: its rules refuse the box's set-up.") from error
    return entries


def forget_owner(tx: Transaction, owner: str) -> None:
    """For an account that is deleted."""
    files.drop_links_of(tx, owner)
    for box, ownership in boxes.owned(tx, owner):
        ownership.removed = True
        _release(tx, box.hash)
    for row in boxes.box_imports(tx, owner):
        files.drop_links(tx, import_holder(row.id))
        tx.delete(row)


class Boxes:
    """An owner is an account's id. A method that takes none trusts its caller."""

    def __init__(self, storage: Storage, sample: Callable[[], str]) -> None:
        """`sample` gives the hash of the box that comes with pbem, which it builds when first asked."""
        self._storage, self._sample = storage, sample
        self.contents: Callable[[str], BoxContents] = lru_cache(_BOXES_IN_MEMORY)(self._read)
        """A box's contents. They hold its set-ups' secrets."""

    def owned(self, owner: str) -> list[OwnedBox]:
        """Newest first."""
        with self._storage.read() as tx:
            rows = boxes.owned(tx, owner)
        return [
            OwnedBox(box.hash, box.title, box.size, own.added_at, own.removed) for box, own in rows if not own.newer
        ]

    def owns(self, owner: str, box: str) -> bool:
        """Everybody has the sample."""
        with self._storage.read() as tx:
            rows = boxes.owners(tx, box)
        return any((row.owner == owner and not row.removed) or row.owner.startswith(SHIPPED) for row in rows)

    def newest(self, owner: str, box: str) -> str:
        """The box with all the set-ups that the owner has saved in it."""
        with self._storage.read() as tx:
            row = tx.get(BoxOwnerRow, (box, owner))
        return row.newer if row and row.newer and not row.removed else box

    def expect_owned(self, owner: str, box: str) -> None:
        if not self.owns(owner, box):
            raise NoSuchBox(box)

    def find(self, owner: str, typed: str) -> str:
        """The hash of the owner's box whose hash begins so, or of the newest with this title."""
        key = " ".join(typed.casefold().split())
        with self._storage.read() as tx:
            own = [(box, row.newer or box.hash) for box, row in boxes.owned(tx, owner) if not row.removed]
        found = sorted({box.hash for box, _ in own if len(key) >= 6 and box.hash.startswith(key)})
        found = found or sorted({newest for box, newest in own if box.title.casefold() == key})
        if not found and key in (SAMPLE, SAMPLE_TITLE.casefold()):
            return self.newest(owner, self._sample())
        if not found and key.isalnum() and self.owns(owner, key):
            return key
        if found[1:]:
            raise BadRequest(f'"{typed[:80]}" could be any of: {", ".join(box[:12] for box in found)}.')
        if not found:
            raise NoSuchBox(typed)
        return found[0]

    def choose(self, owner: str, typed: str, setup: str = "") -> BoxChoice:
        """`setup` is a name, or a number from 1, which `#2` always is. By default it is the first."""
        contents = self.contents(box := self.find(owner, typed))
        names = [each.public.name for each in contents.setups]
        found = [at for at in range(len(names)) if setup == f"#{at + 1}"]
        found = found or [at for at, name in enumerate(names) if name == setup]
        found = found or [at for at, name in enumerate(names) if name.casefold() == " ".join(setup.casefold().split())]
        found = found or [at for at in range(len(names)) if (setup or "1") == str(at + 1)]
        if len(found) != 1:
            listed = ", ".join(f'{at} "{name}"' for at, name in enumerate(names, 1))
            trouble = "several set-ups called" if found else "no set-up"
            newest = self.newest(owner, box)
            since = f" Those saved since are in box {newest[:12]}." * (newest != box)
            raise BadRequest(f'The box has {trouble} "{setup[:80]}". Give one by name or number: {listed}.{since}')
        return BoxChoice(box, found[0], contents)

    def of_game(self, game: str) -> str | None:
        """The box whose pictures the game's players may see."""
        held = self._storage.read_once(lambda tx: boxes.of_game(tx, game))
        return held[0] if held else None

    def choice_of(self, game: str) -> BoxChoice | None:
        held = self._storage.read_once(lambda tx: boxes.of_game(tx, game))
        return BoxChoice(*held, self.contents(held[0])) if held else None

    def remove(self, owner: str, box: str) -> bool:
        """False if it stays for now, because games are being played with it."""
        with self._storage.write(COMMON) as tx:
            if (ownership := tx.get(BoxOwnerRow, (box, owner))) is None or ownership.removed or ownership.newer:
                raise NoSuchBox(box)
            versions = [row for _, row in boxes.owned(tx, owner) if row.newer == box] + [ownership]
            for row in versions:
                row.removed = True
            gone = [_release(tx, row.box) for row in versions]
            for _, row in boxes.owned(tx, owner):
                if row.newer == box:
                    row.newer = None  # so that the list shows what still counts towards the quota
            return all(gone)

    def prune(self) -> None:
        with self._storage.read() as tx:
            removed = boxes.removed(tx)
        for box in removed:
            with self._storage.write(COMMON) as tx:
                _release(tx, box)

    def _read(self, box: str) -> BoxContents:
        with self._storage.read() as tx:
            return contents_of(tx, box)


def contents_of(tx: Transaction, box: str) -> BoxContents:
    if (data := files.read(tx, box_holder(box), CONTENTS)) is None:
        raise NoSuchBox(box)
    if sha256(data).hexdigest() != box:
        raise Unavailable(f"The box {box[:12]} is damaged. The host can mend it by adding it again.")
    return msgspec.json.decode(data, type=BoxContents)


def _release(tx: Transaction, box: str) -> bool:
    """Lets the owners who have removed a box go, unless only they keep it for a running game. It goes with the last."""
    owners = boxes.owners(tx, box)
    unowned = all(row.removed for row in owners)
    if unowned and not all(has_ended(tx, game) or replacement(tx, game) for game in boxes.games_of(tx, box)):
        return False
    for row in owners:
        if row.removed:
            tx.delete(row)
    if unowned:
        boxes.drop_box(tx, box)
        files.drop_links(tx, box_holder(box))
    return True
