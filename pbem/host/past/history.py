"""The past of stored games. It replays them by itself, so nobody who is playing waits for it."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from pbem.audit.bodies import created_of
from pbem.audit.events import Event
from pbem.engine import registry
from pbem.engine.errors import SetupError
from pbem.engine.faults import ReplayError
from pbem.host.errors import DamagedGame, HostError
from pbem.host.origins.lineage import unplayable
from pbem.host.past.reel import Reel
from pbem.host.past.timeline import Timeline
from pbem.host.playing.rebuild import Rebuilder, seat_in
from pbem.host.playing.shelf import game_id
from pbem.host.storage import Storage
from pbem.store import log

CUTS_IN_MEMORY = 10_000
"""Over all games: about a dozen long ones. The latest is kept whatever its length."""
GAMES_IN_MEMORY = 32

_LOCKS = 16


class StillSecret(HostError):
    def __init__(self) -> None:
        super().__init__("The other views of this game open when it has ended.")


class _Past(NamedTuple):
    reel: Reel
    ids: dict[str, str | None]


class History:
    def __init__(self, storage: Storage, rebuilder: Rebuilder) -> None:
        self._storage = storage
        self._rebuilder = rebuilder
        self._kept: OrderedDict[str, _Past] = OrderedDict()
        self._kept_lock = threading.Lock()
        self._game_locks = [threading.Lock() for _ in range(_LOCKS)]

    def as_seen_by(self, game: str, seat: str | None) -> Timeline:
        """None is a spectator. The caller vouches for the seat, unless the game is open."""
        reel = self._past(game).reel
        return Timeline(reel, None if seat is None else seat_in(f"Game {game}", reel.rules.seats, seat))

    def with_everything(self, game: str) -> Timeline:
        reel = self._past(game).reel
        with self._storage.read() as tx:
            if not self._rebuilder.is_open(tx, game_id(game)):
                raise StillSecret
        return Timeline(reel, None, everything=True)

    def stored_as(self, game: str, logged: str) -> str | None:
        """The id here of a game that this one's log names. An imported game's ancestors have none."""
        return self._past(game).ids.get(logged)

    def _past(self, game: str) -> _Past:
        game = game_id(game)
        # Requests that arrive together share one replay.
        with self._game_locks[hash(game) % _LOCKS]:
            with self._kept_lock:
                past = self._kept.get(game)
            try:
                past = self._current(game, past)
            except SetupError as error:
                raise DamagedGame(f"Game {game} cannot be opened. {error}") from None
            except ReplayError as error:
                raise unplayable(game, error) from error
            self._keep(game, past)
        return past

    def _current(self, game: str, past: _Past | None) -> _Past:
        with self._storage.read() as tx:
            # The log has another past if the database was put back to an earlier copy.
            if past and log.line(tx, game, past.reel.last.head.seq) == past.reel.last.line:
                events = self._rebuilder.events(tx, game, past.reel.last)
            else:
                parts = self._rebuilder.lineage(tx, game)
                events = [event for part in parts for event in part.events]
                past = _Past(self._blank(events[0]), {part.events[0].head.game: part.id for part in parts})
        return _Past(past.reel.extended(events), past.ids) if events else past

    def _blank(self, first: Event) -> Reel:
        created = created_of(first)
        module = registry.find(created.module, self._rebuilder.modules)
        return Reel(registry.build(module, created.revision, created.options, created.data, created.seats))

    def _keep(self, game: str, past: _Past) -> None:
        with self._kept_lock:
            kept = self._kept
            kept[game] = past
            kept.move_to_end(game)
            while len(kept) > 1 and (
                len(kept) > GAMES_IN_MEMORY or sum(len(each.reel.cuts) for each in kept.values()) > CUTS_IN_MEMORY
            ):
                kept.popitem(last=False)
