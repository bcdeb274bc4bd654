"""Makes a game's state from its stored events, starting at a snapshot if there is a sound one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import msgspec

from pbem.audit.bodies import Created, body_of, clock_of, created_of, entries_of
from pbem.audit.dice import Chains
from pbem.audit.events import NO_HASH, Event, digest, signed_text
from pbem.audit.keys import is_signed
from pbem.audit.writer import Writer
from pbem.engine import registry
from pbem.engine.clock import Times
from pbem.engine.contract import Module
from pbem.engine.errors import ReplayError, SetupError
from pbem.engine.match import Match
from pbem.engine.outlook import Outlook, outlook
from pbem.engine.replay import replay
from pbem.host.deadlines import times_of
from pbem.host.errors import BadRequest, DamagedGame, NoSuchGame
from pbem.host.keyring import Keyring
from pbem.host.records import BOT
from pbem.store import clocks, games, log
from pbem.store.database import Transaction


def seat_in(what: str, seats: Collection[str], typed: str) -> str:
    seat = typed.strip().lower()
    if seat not in seats:
        raise BadRequest(f'{what} has no seat "{typed[:40]}". It has: {", ".join(seats)}.')
    return seat


@dataclass
class LiveGame:
    """A game in memory, as it stands after the event `last`."""

    id: str
    module: Module
    created: Created
    first_receipt: str
    bots: frozenset[str]
    writer: Writer
    match: Match
    last: Event
    snapshot_seq: int | None = None
    """Where the stored snapshot stands; None if there is no sound one."""
    times: dict[str, Times] = field(default_factory=dict)
    """Like `bots`, these change only together with the log."""

    def seat(self, typed: str) -> str:
        return seat_in(f"Game {self.id}", self.match.rules.seats, typed)

    def outlook(self, seat: str | None) -> Outlook:
        return outlook(
            self.match, seat, game=self.id, module=self.module.id, receipt=self.last.receipt, times=self.times
        )


@dataclass(frozen=True)
class Rebuilder:
    modules: Mapping[str, Module]
    keys: Keyring
    build: bytes

    def current(self, tx: Transaction, game: str, known: LiveGame | None) -> LiveGame:
        """Brings a game that we knew up to the log's head, or starts afresh if the log has no such past."""
        if known and log.last(tx, game) == known.last.line:
            return known
        if known is None or log.line(tx, game, known.last.head.seq) != known.last.line:
            known = self._as_created(tx, game)
            self._restore(tx, known)
        return self._caught_up(tx, known)

    def with_whole_report(self, tx: Transaction, game: str) -> LiveGame:
        live = self._as_created(tx, game)
        live.match = Match(live.match.rules, clock=live.match.clock, whole_report=True)
        return self._caught_up(tx, live)

    def events(self, tx: Transaction, game: str, after: Event | None = None) -> list[Event]:
        """The stored events, each checked against the one before it and against our key."""
        if after is None and games.game(tx, game) is None:
            raise NoSuchGame(game)
        events = []
        for line in log.lines(tx, game, after.head.seq + 1 if after else 0):
            after = self._checked(game, line, after)
            events.append(after)
        if after is None:
            raise _damaged(game, 0, "it is missing")
        return events

    def save_snapshot(self, tx: Transaction, live: LiveGame) -> None:
        data, live.snapshot_seq = live.match.snapshot(), live.last.head.seq
        seal = self.keys.seal(self.build, live.last.line, data)
        log.put_snapshot(tx, live.id, seq=live.snapshot_seq, data=data, seal=seal)

    def _as_created(self, tx: Transaction, game: str) -> LiveGame:
        row = games.game(tx, game)
        if row is None:
            raise NoSuchGame(game)
        first = self._checked(game, log.line(tx, game, 0), None)
        created = created_of(first)
        try:
            module = registry.find(created.module, self.modules)
            rules = registry.build(module, created.revision, created.options, created.data)
        except SetupError as error:
            raise DamagedGame(f"Game {game} cannot be opened. {error}") from None
        seed = self.keys.decrypt_seed(game, row.seed)
        if seed is None:
            raise DamagedGame(f"Game {game} is damaged: the seed of its dice cannot be decrypted.")
        writer = Writer(self.keys.signing, Chains(game, seed))
        return LiveGame(
            game, module, created, first.receipt, frozenset(), writer, Match(rules, clock=clock_of(created)), first
        )

    def _restore(self, tx: Transaction, live: LiveGame) -> None:
        stored = log.snapshot(tx, live.id)
        if stored is None or not isinstance(stored.data, bytes) or not isinstance(stored.seq, int):
            return
        line = log.line(tx, live.id, stored.seq)
        if stored.seal == self.keys.seal(self.build, line, stored.data):
            live.match = Match.restore(live.match.rules, stored.data, live.match.clock)
            live.last, live.snapshot_seq = Event.from_line(line), stored.seq

    def _caught_up(self, tx: Transaction, live: LiveGame) -> LiveGame:
        if events := self.events(tx, live.id, live.last):
            try:
                replay(live.match, entries_of(events))
            except ReplayError as error:
                # Its own words quote the order, which may be the other side's secret.
                raise _damaged(live.id, error.seq, "the rules no longer lead to it") from error
            live.last = events[-1]
            live.match.seq = live.last.head.seq
        live.bots = frozenset(seat.seat for seat in games.seats(tx, live.id) if seat.holder == BOT)
        if live.match.clock:
            live.times = times_of(clocks.of_game(tx, live.id))
        return live

    def _checked(self, game: str, line: bytes, before: Event | None) -> Event:
        seq = before.head.seq + 1 if before else 0
        try:
            event = Event.from_line(line)
            body_of(event)
        except (msgspec.MsgspecError, UnicodeError):
            raise _damaged(game, seq, "it cannot be read") from None
        head = event.head
        if (head.game, head.seq, head.prev) != (game, seq, before.hash if before else NO_HASH):
            raise _damaged(game, seq, "it is missing, or does not follow the one before it")
        if event.salt is None or event.body is None or digest(event.salt, event.body) != head.digest:
            raise _damaged(game, seq, "its contents were changed")
        if not is_signed(self.keys.signing.public, signed_text(game, seq, event.hash), event.sig):
            raise _damaged(game, seq, "its signature is not this server's")
        return event


def _damaged(game: str, seq: int, reason: str) -> DamagedGame:
    return DamagedGame(f"Game {game} is damaged at event {seq}: {reason}.")
