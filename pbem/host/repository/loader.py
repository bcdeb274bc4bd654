"""Rebuilds a game from its stored events, starting at a snapshot if there is a valid one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import msgspec

from pbem.audit.bodies import CreatedBody, clock_of, created_of, entries_of
from pbem.audit.dice import chains_for
from pbem.audit.events import Event
from pbem.audit.playback import rules_of
from pbem.audit.writer import LogWriter
from pbem.engine import registry
from pbem.engine.contract import Json, Module, Rules
from pbem.engine.errors import Refusal, SetupError
from pbem.engine.play.faults import ReplayError, RulesBug
from pbem.engine.play.match import Match
from pbem.engine.play.replay import replay
from pbem.errors import DamagedGame, NoSuchGame
from pbem.host.model.records import BOT
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.log_reader import LogReader, origin_of, unplayable
from pbem.host.repository.positions import expect_stored_position
from pbem.host.repository.quotas import Usage, size_of
from pbem.host.timekeeping.deadlines import times_of
from pbem.store import clocks, games, log, notaries
from pbem.store.database import Transaction
from pbem.store.tables import SeatRow, SnapshotRow


@dataclass(frozen=True)
class GameLoader(LogReader):
    modules: Mapping[str, Module]
    build: bytes

    def seal(self, *parts: bytes) -> bytes:
        """Authenticates a cache that only this build of the code may trust."""
        return self.keys.seal(self.build, *parts)

    def current(self, tx: Transaction, game: str, known: LiveGame | None) -> LiveGame:
        """Brings a cached game up to the log's last event. It loads the game afresh if the log does not lead there."""
        if known is None or log.last(tx, game) != known.last.line:
            if known is None or log.line(tx, game, known.last.head.seq) != known.last.line:
                known = self.as_created(tx, game)
                if not self._restore(tx, known):
                    self._inherit(tx, known)
                self._catch_up(tx, known)
                _read_bots_and_origin(tx, known)
            else:
                provisional, events = known.match.is_provisional, self._catch_up(tx, known)
                if provisional or any(event.head.type in ("joined", "ended") for event in events):
                    _read_bots_and_origin(tx, known)  # nothing else changes them
        # These change while the game's own log stands still.
        match = known.match
        if match.clock:
            known.times = times_of(clocks.of_game(tx, game))
        if match.status == "rolling":
            known.stalled = notaries.last_error(tx, game)
        if match.stopped and not known.origin.replaced_by:
            known.origin = origin_of(tx, game, known.created)
        if match.ended and match.ended.reason == "forked" and not match.unsealed:
            match.unsealed = self.is_open(tx, game)
        return known

    def fork_of(self, tx: Transaction, parent: LiveGame, at: int, ancestor: str | None) -> tuple[Match, Event, int]:
        """A new match that goes on from event `at` of the parent, or of an ancestor in its log.

        With it come that event, and the bytes of the log up to there.
        """
        history = [part.events for part in self.lineage(tx, parent.id, to=0 if ancestor else at)]
        if ancestor:
            depth = [events[0].head.game for events in history].index(ancestor)
            history[depth:] = [history[depth][: at + 1]]
        return _forked(parent, history, upgraded=False), history[-1][-1], sum(map(size_of, history))

    def before_joining(self, tx: Transaction, game: str) -> tuple[Match, int]:
        """A new match as the game's was before anybody joined it, and the bytes of its ancestors' events."""
        live = self.as_created(tx, game)
        self._inherit(tx, live)
        return live.match, live.usage.at_start - size_of([live.last])

    def match_at(self, tx: Transaction, game: str, seq: int) -> Match:
        """A new match as the game's was after that event, or at its start if the players were still joining then."""
        match, events = self.before_joining(tx, game)[0], self.events(tx, game)
        for end in (at for at, event in enumerate(events) if at > max(seq, 1) and event.head.type != "roll"):
            _replay(game, match, events[match.seq + 1 : end])
            if match.status != "joining" and not match.is_provisional:
                return match
        _replay(game, match, events[match.seq + 1 :])
        return match

    def save_snapshot(self, tx: Transaction, live: LiveGame) -> None:
        data, live.snapshot_seq = msgspec.msgpack.encode((live.match.snapshot(), live.usage)), live.last.head.seq
        seal = self.seal(live.last.line, data)
        log.upsert(tx, SnapshotRow, live.id, seq=live.snapshot_seq, data=data, seal=seal)

    def as_created(self, tx: Transaction, game: str) -> LiveGame:
        row = games.game(tx, game)
        if row is None:
            raise NoSuchGame(game)
        (first,) = self.events(tx, game, to=0)
        created = created_of(first)
        try:
            module = registry.find(created.module, self.modules)
            rules = rules_of(module, created)
        except SetupError as error:
            raise DamagedGame(f"Game {game} cannot be opened. {error}") from None
        seed = self.keys.decrypt_seed(game, row.seed)
        if seed is None:
            raise DamagedGame(f"Game {game} is damaged: the seed of its dice cannot be decrypted.")
        writer = LogWriter(self.signer(tx, game), chains_for(created.dice_id(game), seed, created.notary))
        match, usage = Match(rules, clock=clock_of(created)), Usage(size_of([first]))
        created = msgspec.structs.replace(created, data=_shared_data(msgspec.msgpack.encode(created.data)))
        return LiveGame(game, module, created, first.receipt, frozenset(), writer, match, first, usage)

    def _restore(self, tx: Transaction, live: LiveGame) -> bool:
        stored = tx.get(SnapshotRow, live.id)
        if stored is None or not isinstance(stored.data, bytes) or not isinstance(stored.seq, int):
            return False
        line = log.line(tx, live.id, stored.seq)
        if sound := stored.seal == self.seal(line, stored.data):
            meta, live.usage = msgspec.msgpack.decode(stored.data, type=tuple[bytes, Usage])
            live.match = Match.restore(live.match.rules, meta, live.match.clock)
            live.last, live.snapshot_seq = Event.from_line(line), stored.seq
        return sound

    def _inherit(self, tx: Transaction, live: LiveGame) -> None:
        """Plays a fork's ancestors. Its snapshot holds the outcome, so this is seldom needed."""
        if live.created.parent:
            history = [part.events for part in self.lineage(tx, live.id, to=0)[:-1]]
            live.usage.at_start += sum(map(size_of, history))
            blank, live.match = live.match, _forked(live, history, upgraded=live.created.is_upgrade)
            live.match.clock = blank.clock
            if live.created.is_upgrade:
                same_dice = (e for e in history if created_of(e[0]).dice_id(e[0].head.game) == live.created.dice)
                live.usage.inherit_rolls(chain.from_iterable(same_dice), live.created.seats)

    def _catch_up(self, tx: Transaction, live: LiveGame) -> list[Event]:
        """Replays the events after `live.last`, and returns them."""
        if events := self.events(tx, live.id, live.last):
            _replay(live.id, live.match, events)
            live.last = events[-1]
            for event in events:
                live.usage.add(event, size_of([event]), live.match)
        expect_stored_position(tx, self.keys, live)
        return events


@lru_cache(maxsize=4)
def _shared_data(encoded: bytes) -> Json:
    """One copy for all the games that have the same data, which is most of what a game takes in memory."""
    return msgspec.msgpack.decode(encoded, type=Json)


def _read_bots_and_origin(tx: Transaction, live: LiveGame) -> None:
    live.bots = frozenset(seat.seat for seat in seats_of(tx, live) if seat.holder == BOT)
    live.origin = origin_of(tx, live.id, live.created)
    live.match.stopped = live.origin.restored is not None and live.origin.restored.replaces is None


def seats_of(tx: Transaction, live: LiveGame) -> Sequence[SeatRow]:
    seats = games.seats(tx, live.id)
    if {row.seat for row in seats} != live.created.seats.keys():
        raise DamagedGame(f"Game {live.id} is damaged: one of its seats is missing.")
    return seats


def _forked(live: LiveGame, history: Sequence[Sequence[Event]], *, upgraded: bool) -> Match:
    """The match that goes on from the end of this history: as a fork, or `upgraded` to the live game's rules."""

    def rules(created: CreatedBody) -> Rules[Any]:
        return live.match.rules if created.revision == live.created.revision else rules_of(live.module, created)

    set_ups = [created_of(events[0]) for events in history]
    try:
        match = Match(rules(set_ups[0]))
        for events, created, following in zip(history, set_ups, [*set_ups[1:], None], strict=True):
            match.clock = clock_of(created)
            # The consent to an upgrade ends the match. Changed scores are left to `expect_stored_position` to explain.
            _replay(events[0].head.game, match, [event for event in events if event.head.type != "ended"])
            if following.is_upgrade if following else upgraded:
                match.upgrade(rules(following or live.created))
            else:
                match.fork()
    except (Refusal, RulesBug, SetupError) as error:
        raise DamagedGame(f"Game {live.id} cannot be opened: the rules no longer lead to its fork point.") from error
    return match


def _replay(game: str, match: Match, events: Sequence[Event]) -> None:
    try:
        replay(match, entries_of(events))
    except ReplayError as error:
        raise unplayable(game, error) from error
    match.seq = events[-1].head.seq
