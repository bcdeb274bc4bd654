"""Reads a game's stored events and its ancestors', checking each, and says whose secrets are open."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

import msgspec

from pbem.audit.bodies import Created, Parent, body_of, created_of
from pbem.audit.events import NO_HASH, Event, digest, signed_text
from pbem.audit.export import opens_the_log
from pbem.audit.keys import SigningKey, is_signed
from pbem.audit.writer import written_time
from pbem.engine.faults import ReplayError
from pbem.engine.origin import ForkPoint, Imported, NotaryInfo, Origin, Restored
from pbem.host.errors import DamagedGame, NoSuchGame
from pbem.host.keyring import Keyring
from pbem.store import games, lineage, log, notaries, rewinds
from pbem.store.database import Transaction
from pbem.store.tables import SeatRow


@dataclass(frozen=True)
class Part:
    """One game's share of a lineage. An ancestor's stops at the fork point."""

    id: str | None
    """Its id on this server. An imported game's ancestors have none."""
    events: list[Event]
    """None of them is sealed."""
    open: bool


@dataclass(frozen=True)
class Archive:
    keys: Keyring

    def events(self, tx: Transaction, game: str, after: Event | None = None, to: int | None = None) -> list[Event]:
        """The game's own events, each checked against the one before it and against its server's key."""
        if after is None and games.game(tx, game) is None:
            raise NoSuchGame(game)
        imported = lineage.imported(tx, game)
        name, key = (imported.original, imported.key) if imported else (game, self.signer(tx, game).public)
        events = []
        for line in log.lines(tx, game, after.head.seq + 1 if after else 0) if to != 0 else [log.line(tx, game, 0)]:
            after = _checked(game, line, after, name, key)
            events.append(after)
            if after.head.seq == to:
                break
        if after is None:
            raise damaged(game, 0, "it is missing")
        return events

    def signer(self, tx: Transaction, game: str) -> SigningKey:
        """Whichever of our keys began the game. If none did, its events fail under the one that this gives."""
        first, *later = self.keys.signers(tx)
        if later:
            with suppress(msgspec.MsgspecError, UnicodeError):
                event = Event.from_line(log.line(tx, game, 0))
                text = signed_text(game, 0, event.hash)
                return next((key for key in later if is_signed(key.public, text, event.sig)), first)
        return first

    def lineage(self, tx: Transaction, game: str, to: int | None = None) -> list[Part]:
        """The oldest ancestor first, and the game itself last."""
        parts = [Part(game, self.events(tx, game, to=to), self.is_open(tx, game))]
        while parent := created_of(parts[-1].events[0]).parent:
            child = parts[-1]
            if child.id and (row := lineage.fork(tx, child.id)):
                # Only a game that is open can be forked without being replaced.
                more = [Part(row.parent, self.events(tx, row.parent, to=parent.seq), child.open or not row.replaces)]
            else:
                more = _foreign_ancestors(tx, child.id) if child.id else []
            for part in more:
                last = part.events[-1]
                if created_of(parts[-1].events[0]).parent != Parent(last.head.game, last.head.seq, last.hash):
                    raise DamagedGame(f"Game {game} is damaged: a game that it comes from is not as it was.")
                parts.append(part)
            if not more:
                raise DamagedGame(f"Game {game} is damaged: a game that it comes from is missing.")
        return parts[::-1]

    def ancestors(self, tx: Transaction, game: str) -> list[list[Event]]:
        return [part.events for part in self.lineage(tx, game, to=0)[:-1]]

    def is_open(self, tx: Transaction, game: str) -> bool:
        """Whether it has ended, and so has whatever replaced it."""
        while fork := replacement(tx, game):
            game = fork
        try:
            return lineage.imported(tx, game) is not None or opens_the_log(Event.from_line(log.last(tx, game)))
        except (msgspec.MsgspecError, UnicodeError):
            return False


def replacement(tx: Transaction, game: str) -> str | None:
    """The game that it goes on as: by its sides' consent, or after a restore."""
    stopped = rewinds.of_game(tx, game)
    return stopped.successor if stopped else lineage.replacement(tx, game)


def _restored_of(tx: Transaction, game: str) -> Restored | None:
    row = rewinds.of_game(tx, game) or rewinds.leading_to(tx, game)
    if row is None:
        return None
    return Restored(written_time(row.backup_at), None if row.game == game else row.game)


def origin_of(tx: Transaction, game: str, created: Created) -> Origin:
    fork_of = created.parent.game if created.parent else None
    fork, imported, notary = lineage.fork(tx, game), lineage.imported(tx, game), notaries.of_game(tx, game)
    return Origin(
        parent=ForkPoint(fork.parent, fork.seq, bool(fork.replaces)) if fork else None,
        replaced_by=replacement(tx, game),
        imported=Imported(imported.original, imported.key, fork_of) if imported else None,
        notary=NotaryInfo(notary.name, notary.url, notary.key) if notary else None,
        restored=_restored_of(tx, game),
    )


def carried_on(tx: Transaction, game: str, seat: str) -> list[SeatRow]:
    """The seat in this game, and then in each fork that replaced it, for as long as its holder is the same."""
    rows = [games.seat(tx, game, seat)]
    while fork := replacement(tx, rows[-1].game):
        first, row = rows[0], games.seat(tx, fork, seat)
        if (row.generation, row.link, row.address) != (first.generation, first.link, first.address):
            break
        rows.append(row)
    return rows


def family(tx: Transaction, game: str, most: int) -> list[str]:
    """Its ancestors, itself, and as many of their forks as there is room for. Each comes after its parent."""
    found = [game]
    while row := lineage.fork(tx, found[0]):
        found.insert(0, row.parent)
    generation = found[::-1]
    while generation and len(found) < most:
        # The nearest first, so that a much-forked ancestor does not crowd out the game's own forks.
        rows = sorted(lineage.forks_of(tx, generation), key=lambda row: (generation.index(row.parent), row.seq))
        generation = [row.game for row in rows if row.game not in found][: most - len(found)]
        found += generation
    return found


def damaged(game: str, seq: int, reason: str) -> DamagedGame:
    return DamagedGame(f"Game {game} is damaged at event {seq}: {reason}.")


def unplayable(game: str, error: ReplayError) -> DamagedGame:
    """The error's own words quote the order, which may be the other side's secret."""
    return damaged(game, error.seq, "the rules no longer lead to it")


def _foreign_ancestors(tx: Transaction, game: str) -> list[Part]:
    """The nearest first. Each is under a key of its own, which its fork vouches for by hash."""
    parts = []
    try:
        for name, group in groupby(map(Event.from_line, lineage.ancestor_lines(tx, game)), lambda each: each.head.game):
            events = list(group)
            key = created_of(events[0]).key
            for before, event in zip([None, *events], events, strict=False):
                _checked(game, event.line, before, name, key)
            parts.append(Part(None, events, open=True))
    except (msgspec.MsgspecError, UnicodeError):
        raise DamagedGame(f"Game {game} is damaged: a game that it comes from cannot be read.") from None
    return parts[::-1]


def _checked(game: str, line: bytes, before: Event | None, name: str, key: str) -> Event:
    """`name` is the game's id in its log."""
    seq = before.head.seq + 1 if before else 0
    try:
        event = Event.from_line(line)
        body_of(event)
    except (msgspec.MsgspecError, UnicodeError):
        raise damaged(game, seq, "it cannot be read") from None
    head = event.head
    if (head.game, head.seq, head.prev) != (name, seq, before.hash if before else NO_HASH):
        raise damaged(game, seq, "it is missing, or does not follow the one before it")
    if event.salt is None or event.body is None or digest(event.salt, event.body) != head.digest:
        raise damaged(game, seq, "its contents were changed")
    if not is_signed(key, signed_text(name, seq, event.hash), event.sig):
        raise damaged(game, seq, "its signature is not this server's")
    return event
