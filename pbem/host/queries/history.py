"""Replays stored games for their timelines and whole reports. It takes no game's lock, so no player waits for it."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

from pbem.audit.bodies import created_of
from pbem.audit.events import Event
from pbem.audit.playback import rules_of
from pbem.engine import registry
from pbem.engine.contract import Module
from pbem.engine.errors import SetupError
from pbem.engine.play.faults import ReplayError
from pbem.engine.play.report import ReportLine
from pbem.errors import BadRequest, DamagedGame, StillSecret
from pbem.host.cache import GameCache
from pbem.host.queries.replay_index import ReplayIndex
from pbem.host.queries.timeline import Timeline, whole_report
from pbem.host.repository.game_repository import game_id
from pbem.host.repository.live_game import seat_in
from pbem.host.repository.loader import GameLoader
from pbem.host.repository.log_reader import unplayable
from pbem.host.storage import Storage
from pbem.store import log

STEPS_IN_MEMORY = 10_000
"""Over all games but the longest: about a dozen long ones."""
GAMES_IN_MEMORY = 32

_LOCKS = 16


class _Past(NamedTuple):
    replay: ReplayIndex
    ids: dict[str, str | None]


class History:
    def __init__(self, storage: Storage, loader: GameLoader, modules: Mapping[str, Module]) -> None:
        self._storage, self._loader, self._modules = storage, loader, modules
        self._kept: GameCache[_Past] = GameCache(GAMES_IN_MEMORY, STEPS_IN_MEMORY, lambda past: len(past.replay.steps))
        self._game_locks = [threading.Lock() for _ in range(_LOCKS)]

    def as_seen_by(self, game: str, seat: str | None) -> Timeline:
        """None is a spectator. The caller vouches for the seat, unless the game is open."""
        index = self._past(game).replay
        return Timeline(index, None if seat is None else seat_in(f"Game {game}", index.rules.seats, seat))

    def report(self, game: str, seat: str | None) -> tuple[ReportLine, ...]:
        """All that a seat, or with None a spectator, was told. A fork's begins with its ancestors' lines."""
        index = self._past(game).replay
        sides = index.rules.seats
        return whole_report(index, None if seat is None else sides[seat_in(f"Game {game}", sides, seat)])

    def with_everything(self, game: str) -> Timeline:
        index = self._past(game).replay
        with self._storage.read() as tx:
            if not self._loader.is_open(tx, game_id(game)):
                raise StillSecret
        return Timeline(index, None, everything=True)

    def stored_ids(self, game: str) -> Mapping[str, str | None]:
        """The id here of each game in this one's log, the oldest first. An imported game's ancestors have none."""
        return self._past(game).ids

    def fork_points(self, game: str, ancestor: str) -> tuple[int, ...]:
        """The events of an earlier game, as far as this one's log holds it, that a fork can start after."""
        index = self._past(game).replay
        steps = [at for at, step in enumerate(index.steps) if step.events[0].head.game == ancestor]
        if not steps or ancestor == index.last.head.game:
            raise BadRequest(f"Game {game} is not a fork of game {ancestor[:40]}.")
        return tuple(index.match_after(steps[-1]).meta.fork_points)

    def _past(self, game: str) -> _Past:
        game = game_id(game)
        # Requests that arrive together share one replay.
        with self._game_locks[hash(game) % _LOCKS]:
            try:
                past = self._current(game, self._kept.get(game))
            except SetupError as error:
                raise DamagedGame(f"Game {game} cannot be opened. {error}") from None
            except ReplayError as error:
                raise unplayable(game, error) from error
            self._kept.put(game, past)
        return past

    def _current(self, game: str, past: _Past | None) -> _Past:
        with self._storage.read() as tx:
            # The log has another past if the database was put back to an earlier copy.
            if past and log.line(tx, game, past.replay.last.head.seq) == past.replay.last.line:
                events = self._loader.events(tx, game, past.replay.last)
            else:
                parts = self._loader.lineage(tx, game)
                events = [event for part in parts for event in part.events]
                past = _Past(self._blank(events[0]), {part.events[0].head.game: part.id for part in parts})
        return _Past(past.replay.extended(events), past.ids) if events else past

    def _blank(self, first: Event) -> ReplayIndex:
        created = created_of(first)
        module = registry.find(created.module, self._modules)
        return ReplayIndex(module, rules_of(module, created))
