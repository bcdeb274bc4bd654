"""Loads a game under its lock, from cache, snapshot or replay, and appends events."""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

from pbem.engine.play.entries import Entry
from pbem.errors import DamagedGame, NoSuchGame, Unavailable
from pbem.host.cache import GameCache
from pbem.host.keyring import Keyring
from pbem.host.repository.live_game import LiveGame, TurnStatus
from pbem.host.repository.loader import GameLoader
from pbem.host.repository.positions import save_position
from pbem.host.repository.summary import save_summary
from pbem.host.storage import Storage
from pbem.store import log
from pbem.store.database import Transaction

GAMES_IN_MEMORY = 32
SNAPSHOT_EVERY = 32
"""Events. It bounds the replay that opening a game takes."""
_LOCKS = 256

_log = logging.getLogger(__name__)


def game_id(typed: str) -> str:
    game = typed.strip().lower()
    if not re.fullmatch("[a-z0-9]{6,32}", game):
        raise NoSuchGame(typed.encode(errors="replace").decode())
    return game


class GameRepository:
    def __init__(self, storage: Storage, keys: Keyring, loader: GameLoader) -> None:
        self._storage = storage
        self._keys = keys
        self._loader = loader
        self._kept: GameCache[LiveGame] = GameCache(GAMES_IN_MEMORY)
        self._game_locks = [threading.Lock() for _ in range(_LOCKS)]

    @contextmanager
    def reading(self, game: str) -> Iterator[LiveGame]:
        game = game_id(game)
        with self._lock(game):
            live = self._opened(game)
            try:
                yield live
            finally:
                self._kept.put(game, live)

    @contextmanager
    def writing(self, game: str) -> Iterator[tuple[Transaction, LiveGame]]:
        """The game goes back into the cache only after the commit, so memory is never ahead of the log."""
        game = game_id(game)
        with self._lock(game):
            # A long replay is done before the database is locked.
            live = self._kept.pop(game) or self._opened(game)
            with self._storage.write(game) as tx:
                live = self._loader.current(tx, game, live)
                live.recorded = TurnStatus.of(live.match)
                yield tx, live
            self._kept.put(game, live)

    def append(self, tx: Transaction, live: LiveGame, entries: Sequence[Entry], now: datetime) -> None:
        """Signs and stores what the match has just played, and updates the caches. Call it through `Recorder`."""
        if events := live.writer.append(live.last.tip, entries, now):
            lines = [event.line for event in events]
            live.usage.expect_room(sum(map(len, lines)) + len(lines), ending=live.match.ended is not None)
            log.append(tx, live.id, events[0].head.seq, lines)
            for event, line in zip(events, lines, strict=True):
                live.usage.add(event, len(line) + 1, live.match)
            live.last = events[-1]
        save_position(tx, self._keys, live)
        save_summary(tx, self._loader, live, now)
        if live.snapshot_seq is None or live.last.head.seq - live.snapshot_seq >= SNAPSHOT_EVERY:
            self._loader.save_snapshot(tx, live)

    def mend_caches(self, live: LiveGame) -> None:
        """Stores the caches afresh, within `reading`. A full disk must not stop a read, so a failure is ignored."""
        with suppress(Unavailable), self._storage.write(live.id) as tx:
            if log.last(tx, live.id) == live.last.line:
                save_position(tx, self._keys, live)
                save_summary(tx, self._loader, live)
                self._loader.save_snapshot(tx, live)

    def _opened(self, game: str) -> LiveGame:
        try:
            with self._storage.read() as tx:
                live = self._loader.current(tx, game, self._kept.pop(game))
        except DamagedGame as damage:
            if damage.__cause__:
                _log.error("%s %s", damage, damage.__cause__)
            raise
        if live.snapshot_seq is None:
            self.mend_caches(live)
        return live

    def _lock(self, game: str) -> threading.Lock:
        return self._game_locks[hash(game) % len(self._game_locks)]
