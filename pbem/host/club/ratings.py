"""Ratings. None is stored: each process works them out from the results, and keeps them only in memory."""

from typing import NamedTuple

from pbem.host.cache import GameCache
from pbem.host.club.ladder import Ladder, Rating
from pbem.host.reactions.results import ladder_of
from pbem.host.storage import Storage
from pbem.store import members, result_lists, site
from pbem.store.database import Transaction
from pbem.store.members import Member, members_among
from pbem.store.results import MERGES

_LADDERS_IN_MEMORY = 64


class LadderRow(NamedTuple):
    rank: int | None
    """None while the rating is provisional."""
    member: Member
    rating: Rating


class Ratings:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._kept: GameCache[Ladder] = GameCache(_LADDERS_IN_MEMORY)

    def ladder(self, tx: Transaction, name: str) -> Ladder:
        """As of `tx`. A result that belongs before the last one that was counted has all of them counted again."""
        count, key = result_lists.count_rated(tx, name), f"{site.fact(tx, MERGES)} {name}"
        ladder = self._kept.get(key) or Ladder()
        if len(ladder.changes) != count:
            later = result_lists.rated_seats(tx, name, ladder.last)
            if len(ladder.changes) + len({seat.game for seat in later}) != count:
                ladder, later = Ladder(), result_lists.rated_seats(tx, name, None)
            self._kept.put(key, ladder := ladder.after(later))
        return ladder

    def standings(self, module: str, box: str, skip: int, limit: int) -> tuple[list[LadderRow], int]:
        """Some of the rated members, best first, and how many there are. Guests and former members are not listed."""
        with self._storage.read() as tx:
            ladder, named = self.ladder(tx, ladder_of(module, box)), set(members.named_ids(tx))
            listed = [member for member in ladder.best_first if member in named]
            shown = members_among(tx, ids := listed[skip : skip + limit])
        rows = [(rank, shown[member], ladder.ratings[member]) for rank, member in enumerate(ids, skip + 1)]
        return [LadderRow(None if rating.provisional else rank, who, rating) for rank, who, rating in rows], len(listed)
