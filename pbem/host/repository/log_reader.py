"""Reads a game's stored events and its ancestors', checking each, and says whose secrets are open."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import groupby, pairwise
from typing import NamedTuple

import msgspec

from pbem.audit.bodies import CreatedBody, ParentRef, body_of, created_of
from pbem.audit.events import NO_HASH, Event, digest, signed_text
from pbem.audit.export import opens_the_log
from pbem.audit.keys import SigningKey, is_signed
from pbem.audit.writer import written_time
from pbem.engine.play.faults import ReplayError
from pbem.engine.play.origin import ForkPoint, Imported, NotaryInfo, Origin, Restored
from pbem.errors import DamagedGame, NoSuchGame
from pbem.host.cache import GameCache
from pbem.host.keyring import Keyring
from pbem.host.repository.lineage import latest_of, replacement
from pbem.store import games, lineage, log, notaries, rewinds
from pbem.store.database import Transaction

_GAMES_REMEMBERED = 10_000


@dataclass(frozen=True)
class LogSegment:
    """One game's events within a log that may begin with its ancestors'. An ancestor's stop at the fork point."""

    id: str | None
    """Its id on this server. An imported game's ancestors have none."""
    events: list[Event]
    """None of them is sealed."""
    open: bool


class _Checked(NamedTuple):
    """The first events of a game, which have passed their checks."""

    length: int
    digest: bytes


@dataclass(frozen=True)
class LogReader:
    keys: Keyring
    _checked: GameCache[_Checked] = field(default_factory=lambda: GameCache(_GAMES_REMEMBERED), init=False)

    def events(self, tx: Transaction, game: str, after: Event | None = None, to: int | None = None) -> list[Event]:
        """The game's own events, each checked against the one before it and against its server's key.

        Lines that have passed before are known again by one hash, which is far quicker than their signatures.
        """
        if after is None and games.game(tx, game) is None:
            raise NoSuchGame(game)
        imported = lineage.imported(tx, game)
        name, key = (imported.original, imported.key) if imported else (game, self.signer(tx, game).public)
        if after or to == 0:
            lines = log.lines(tx, game, after.head.seq + 1) if after else [log.line(tx, game, 0)]
            return _all_checked(game, lines, after, name, key)
        lines, known = log.lines(tx, game), self._checked.get(game)
        passed = known.length if known and known.digest == _digest(key, lines[: known.length]) else 0
        lines = lines if to is None else lines[: to + 1]
        if not lines:
            raise damaged(game, 0, "it is missing")
        events = list(map(Event.from_line, lines[:passed]))
        if passed < len(lines):
            events += _all_checked(game, lines[passed:], events[-1] if events else None, name, key)
            self._checked.put(game, _Checked(len(lines), _digest(key, lines)))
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

    def lineage(self, tx: Transaction, game: str, to: int | None = None) -> list[LogSegment]:
        """The oldest ancestor first, and the game itself last."""
        parts = [LogSegment(game, self.events(tx, game, to=to), self.is_open(tx, game))]
        forks, is_open = lineage.ancestry(tx, game), parts[0].open
        # A fork of a moment that its parent inherited holds nothing of that parent, so some games are passed over.
        for row in forks:
            is_open = is_open or not row.replaces  # only a game that is open can be forked without being replaced
            parent = created_of(parts[-1].events[0]).parent
            if parent and parent.game == _logged_id(tx, row.parent):
                parts.append(LogSegment(row.parent, self.events(tx, row.parent, to=parent.seq), is_open))
        if created_of(parts[-1].events[0]).parent:
            for part in self._foreign_ancestors(tx, forks[-1].parent if forks else game):
                parent = created_of(parts[-1].events[0]).parent
                if parent and parent.game == part.events[0].head.game:
                    parts.append(LogSegment(None, part.events[: parent.seq + 1], open=True))
        if created_of(parts[-1].events[0]).parent:
            raise DamagedGame(f"Game {game} is damaged: a game that it comes from is missing, or not as it was.")
        for child, part in pairwise(parts):
            last = part.events[-1]
            if created_of(child.events[0]).parent != ParentRef(last.head.game, last.head.seq, last.hash):
                raise DamagedGame(f"Game {game} is damaged: a game that it comes from is not as it was.")
        return parts[::-1]

    def is_open(self, tx: Transaction, game: str) -> bool:
        """Whether it has ended, and so has whatever replaced it."""
        return game in self.open_among(tx, [game])

    def open_among(self, tx: Transaction, ids: Collection[str]) -> set[str]:
        """Those that `is_open` holds for. A line of forks is followed once, however many of its games are asked for."""
        latest = latest_of(tx, ids)
        opened = {game for game in set(latest.values()) if _has_opened_its_log(tx, game)}
        return {game for game in ids if latest[game] in opened}

    def _foreign_ancestors(self, tx: Transaction, game: str) -> list[LogSegment]:
        """Those that came with an import, the nearest first. Each has a key of its own, which its fork vouches for."""
        lines, name = lineage.ancestor_lines(tx, game), f"{game} ancestors"
        found = _Checked(len(lines), _digest("", lines))
        try:
            logs = [list(group) for _, group in groupby(map(Event.from_line, lines), lambda each: each.head.game)]
            if self._checked.get(name) != found:
                for events in logs:
                    first = events[0]
                    _all_checked(game, [event.line for event in events], None, first.head.game, created_of(first).key)
                self._checked.put(name, found)
        except (msgspec.MsgspecError, UnicodeError):
            raise DamagedGame(f"Game {game} is damaged: a game that it comes from cannot be read.") from None
        return [LogSegment(None, events, open=True) for events in reversed(logs)]


def _has_opened_its_log(tx: Transaction, game: str) -> bool:
    try:
        return lineage.imported(tx, game) is not None or opens_the_log(Event.from_line(log.last(tx, game)))
    except (msgspec.MsgspecError, UnicodeError):
        return False


def _logged_id(tx: Transaction, game: str) -> str:
    imported = lineage.imported(tx, game)
    return imported.original if imported else game


def _restored_of(tx: Transaction, game: str) -> Restored | None:
    row = rewinds.of_game(tx, game) or rewinds.leading_to(tx, game)
    if row is None:
        return None
    return Restored(written_time(row.backup_at), None if row.game == game else row.game)


def origin_of(tx: Transaction, game: str, created: CreatedBody) -> Origin:
    forks, notary = lineage.ancestry(tx, game) if created.parent else [], notaries.of_game(tx, game)
    point = None
    if forks and created.parent:
        inherited = created.parent.game if created.parent.game != _logged_id(tx, forks[0].parent) else None
        point = ForkPoint(forks[0].parent, forks[0].seq, bool(forks[0].replaces), inherited)
    return Origin(
        parent=point,
        replaced_by=replacement(tx, game),
        imported=_imported(tx, game),
        notary=NotaryInfo(notary.name, notary.url, notary.key, notary.proposed_in) if notary else None,
        restored=_restored_of(tx, game),
        imported_ancestor=_imported(tx, forks[-1].parent) if forks else None,
        upgraded=point is not None and created.is_upgrade,
    )


def _imported(tx: Transaction, game: str) -> Imported | None:
    row = lineage.imported(tx, game)
    if row is None:
        return None
    parent = created_of(_checked(game, log.line(tx, game, 0), None, row.original, row.key)).parent
    return Imported(row.original, row.key, parent.game if parent else None)


def damaged(game: str, seq: int, reason: str) -> DamagedGame:
    return DamagedGame(f"Game {game} is damaged at event {seq}: {reason}.")


def unplayable(game: str, error: ReplayError) -> DamagedGame:
    """The error's own words quote the order, which may be the other side's secret."""
    return damaged(game, error.seq, "the rules no longer lead to it")


def _digest(key: str, lines: Iterable[bytes]) -> bytes:
    hashed = sha256(key.encode())
    for line in lines:
        hashed.update(b"%d %b" % (len(line), line))
    return hashed.digest()


def _all_checked(game: str, lines: Iterable[bytes], before: Event | None, name: str, key: str) -> list[Event]:
    return [before := _checked(game, line, before, name, key) for line in lines]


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
