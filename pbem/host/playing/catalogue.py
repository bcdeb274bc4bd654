"""Lists games, a game's tree of forks, and its log as each reader may have it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pbem.audit.bodies import created_of
from pbem.audit.export import export
from pbem.engine.contract import UMPIRE, OrderRef
from pbem.host.errors import DamagedGame
from pbem.host.origins.lineage import Part, family
from pbem.host.playing.rebuild import Rebuilder, seat_in
from pbem.host.playing.shelf import Shelf, game_id
from pbem.host.playing.summary import Summary, game_info, sound_summary, summary_of
from pbem.host.records import GameInfo
from pbem.host.storage import Storage
from pbem.store import games, log
from pbem.store.tables import SeatRow

MOST_RELATIVES = 100
_MENDED_AT_ONCE = 100


@dataclass(frozen=True)
class Catalogue:
    storage: Storage
    shelf: Shelf
    rebuilder: Rebuilder

    def listed(self, only: Collection[str] | None) -> list[GameInfo]:
        seats: dict[str, list[SeatRow]] = defaultdict(list)
        with self.storage.read() as tx:
            stored = log.summaries(tx, only)
            for seat in games.seats(tx, only):
                seats[seat.game].append(seat)
        listed, modules = [], self.rebuilder.modules
        for row, head, cached in stored:
            title = modules[row.module].title if row.module in modules else row.module
            try:
                summary = sound_summary(self.rebuilder, cached, head) or self._summary_afresh(row.id)
                listed.append(game_info(row, title, seats[row.id], summary, is_open=self._is_open(row.id, summary)))
            except DamagedGame as damage:
                listed.append(game_info(row, title, seats[row.id], damage, is_open=False))
        return listed

    def newest(self, skip: int, limit: int) -> Sequence[str]:
        with self.storage.read() as tx:
            return games.newest(tx, skip, limit)

    def mend(self, stopping: Callable[[], bool] = lambda: False) -> None:
        """Makes again every summary that cannot be trusted, a few games at a time."""
        after = ""
        while not stopping():
            with self.storage.read() as tx:
                ids = games.ids_after(tx, after, _MENDED_AT_ONCE)
                stored = log.summaries(tx, ids)
            if not ids:
                return
            for row, head, cached in stored:
                if not sound_summary(self.rebuilder, cached, head) and not stopping():
                    with suppress(DamagedGame):
                        self._summary_afresh(row.id)
            after = ids[-1]

    def tree(self, game: str) -> list[GameInfo]:
        with self.storage.read() as tx:
            ids = family(tx, game_id(game), MOST_RELATIVES)
        found = {info.id: info for info in self.listed(ids)} if len(ids) > 1 else {}
        return [found[each] for each in ids if each in found]

    def lineage(self, game: str) -> list[Part]:
        with self.storage.read() as tx:
            return self.rebuilder.lineage(tx, game_id(game))

    def export(self, game: str, seat: str | None) -> bytes:
        parts = self.lineage(game)
        sides = created_of(parts[-1].events[0]).seats
        side = None if seat is None else sides[seat_in(f"Game {game}", sides, seat)]
        shown: set[OrderRef] = set()
        for part in parts:
            if part.id and not part.open:
                with suppress(DamagedGame), self.shelf.reading(part.id) as live:  # a log outlives its rules
                    shown |= live.match.opened
        return b"".join(
            export(part.events, UMPIRE if part.open else side, {seq for forks, seq in shown if forks == depth})
            for depth, part in enumerate(parts)
        )

    def _is_open(self, game: str, summary: Summary) -> bool:
        if summary.result is None or summary.result.reason != "forked":
            return summary.result is not None
        with self.storage.read() as tx:
            return self.rebuilder.is_open(tx, game)

    def _summary_afresh(self, game: str) -> Summary:
        with self.shelf.reading(game) as live:
            self.shelf.mend_caches(live)
            return summary_of(live)
