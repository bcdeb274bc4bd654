"""Lists games, a game's tree of forks, and its log as each reader may have it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from pbem.audit.bodies import created_of, entry_of
from pbem.audit.events import Event
from pbem.audit.export import as_file, as_seen_by
from pbem.engine.contract import UMPIRE, Module, OrderRef
from pbem.engine.play.entries import Ended
from pbem.errors import DamagedGame, NoSuchGame
from pbem.host.cache import GameCache
from pbem.host.model.records import GameInfo
from pbem.host.repository.game_repository import GameRepository, game_id
from pbem.host.repository.lineage import family, latest_of
from pbem.host.repository.live_game import seat_in
from pbem.host.repository.loader import GameLoader
from pbem.host.repository.log_reader import LogSegment
from pbem.host.repository.summary import Summary, game_info, sound_summary, summary_of
from pbem.host.storage import Storage
from pbem.store import games, log
from pbem.store.tables import SeatRow, SummaryRow

MOST_RELATIVES = 100
_MENDED_AT_ONCE = 100
_REPLACED_IN_MEMORY = 1000


@dataclass(frozen=True)
class Catalogue:
    storage: Storage
    repository: GameRepository
    loader: GameLoader
    modules: Mapping[str, Module]
    _shown_in_replaced: GameCache[frozenset[OrderRef]] = field(default_factory=lambda: GameCache(_REPLACED_IN_MEMORY))

    def listed(self, only: Collection[str] | None = None) -> list[GameInfo]:
        """Every game or those named, newest first. It mends any summary that cannot be trusted."""
        seats: dict[str, list[SeatRow]] = defaultdict(list)
        with self.storage.read() as tx:
            stored = log.summaries(tx, only)
            for seat in games.seats(tx, only):
                seats[seat.game].append(seat)
        summaries = {row.id: self._summary(row.id, cached, head) for row, head, cached in stored}
        opened, modules = self._open_among(summaries), self.modules
        listed = []
        for row, _, _ in stored:
            title = modules[row.module].title if row.module in modules else row.module
            info = game_info(row, title, seats[row.id], summaries[row.id], is_open=row.id in opened)
            listed.append(msgspec.structs.replace(info, result=self._ending(row.id)) if info.problem else info)
        return listed

    def game(self, game: str) -> GameInfo:
        for info in self.listed([game_id(game)]):
            return info
        raise NoSuchGame(game)

    def _ending(self, game: str) -> Ended | None:
        """For a game that cannot be opened."""
        with suppress(msgspec.MsgspecError, ValueError), self.storage.read() as tx:
            if isinstance(last := entry_of(Event.from_line(log.last(tx, game))), Ended):
                return last
        return None

    def newest(self, skip: int, limit: int) -> Sequence[str]:
        with self.storage.read() as tx:
            return games.newest(tx, skip, limit)

    def mend(self, stopping: Callable[[], bool] = lambda: False) -> None:
        """Makes again every summary that cannot be trusted, a few games at a time."""
        with self.storage.read() as tx:
            ids = games.all_ids(tx)
        for first in range(0, len(ids), _MENDED_AT_ONCE):
            if stopping():
                return
            with self.storage.read() as tx:
                stored = log.summaries(tx, ids[first : first + _MENDED_AT_ONCE])
            for row, head, cached in stored:
                if not sound_summary(self.loader, cached, head) and not stopping():
                    with suppress(DamagedGame):
                        self._summary_afresh(row.id)

    def tree(self, game: str) -> list[GameInfo]:
        """The game and its relatives by forking, private ones too, each after its parent. Empty if it has none."""
        with self.storage.read() as tx:
            ids = family(tx, game_id(game), MOST_RELATIVES)
        found = {info.id: info for info in self.listed(ids)} if len(ids) > 1 else {}
        return [found[each] for each in ids if each in found]

    def lineage(self, game: str) -> list[LogSegment]:
        with self.storage.read() as tx:
            return self.loader.lineage(tx, game_id(game))

    def latest(self, game: str) -> str:
        """The last in the line of games that replaced this one, or else itself."""
        with self.storage.read() as tx:
            return latest_of(tx, [game])[game]

    def export(self, game: str, seat: str | None) -> bytes:
        """The log with its ancestors', as a seat or with None a spectator may have it. It needs only sound events."""
        return b"".join(map(as_file, self.as_seen_by(self.lineage(game), seat)))

    def as_seen_by(self, parts: Sequence[LogSegment], seat: str | None) -> list[list[Event]]:
        """Each game's events as a seat, or with None a spectator, may have them."""
        sides = created_of(parts[-1].events[0]).seats
        side = None if seat is None else sides[seat_in(f"Game {parts[-1].id}", sides, seat)]
        shown: dict[int, set[int]] = defaultdict(set)
        for part in parts:
            if part.id and not part.open:
                for depth, seq in self._shown_orders(part.id):
                    shown[depth].add(seq)
        return [as_seen_by(part.events, UMPIRE if part.open else side, shown[at]) for at, part in enumerate(parts)]

    def _shown_orders(self, game: str) -> frozenset[OrderRef]:
        """The private orders that the rules have shown to all. A game that was replaced shows no more."""
        if (known := self._shown_in_replaced.get(game)) is not None:
            return known
        try:
            with self.repository.reading(game) as live:
                if live.match.ended:
                    self._shown_in_replaced.put(game, live.match.opened)
                return live.match.opened
        except DamagedGame:  # a log outlives its rules
            return frozenset()

    def _open_among(self, summaries: Mapping[str, Summary | DamagedGame]) -> set[str]:
        endings = {
            game: each.result.reason for game, each in summaries.items() if isinstance(each, Summary) and each.result
        }
        opened = {game for game, reason in endings.items() if reason != "forked"}
        if replaced := endings.keys() - opened:
            with self.storage.read() as tx:
                opened |= self.loader.open_among(tx, replaced)
        return opened

    def _summary(self, game: str, cached: SummaryRow | None, head: int | None) -> Summary | DamagedGame:
        try:
            return sound_summary(self.loader, cached, head) or self._summary_afresh(game)
        except DamagedGame as damage:
            return damage

    def _summary_afresh(self, game: str) -> Summary:
        with self.repository.reading(game) as live:
            self.repository.mend_caches(live)
            return summary_of(live)
