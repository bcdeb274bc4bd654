"""Wins by side, for each way in which a module or a box has been played."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

from pbem.audit.bodies import data_hash
from pbem.engine.contract import SIDES_BY, Module
from pbem.engine.registry import named
from pbem.host.reactions.results import ladder_of
from pbem.host.storage import Storage
from pbem.store import result_lists
from pbem.store.result_lists import SideCount
from pbem.words import counted

MOST_BOXES_LISTED = 100
MOST_VARIANTS = 100

_Z = 1.96
"""For intervals of 95%."""


class Variant(NamedTuple):
    """What games must share to be counted together."""

    computer: str
    """The side that it played, by name. Empty in games between people."""
    choices: tuple[str, ...]
    """The set-up and the options, in words."""
    revision: int


class SideRecord(NamedTuple):
    side: str
    won: int
    drew: int
    lost: int

    @property
    def games(self) -> int:
        return self.won + self.drew + self.lost

    @property
    def likely(self) -> tuple[float, float]:
        """The range in which its true share of wins probably lies."""
        return interval(self.won, self.games)

    @property
    def share_text(self) -> str:
        return f"{self.won / self.games:.0%} ({self.likely[0]:.0%} to {self.likely[1]:.0%})"


class Tally(NamedTuple):
    variant: Variant
    sides: list[SideRecord]
    games: int
    on_time: int

    @property
    def verdict(self) -> str:
        """How far these games can be trusted."""
        said = f"{counted(self.games, 'game')}{f', {self.on_time:,} lost on time' * bool(self.on_time)}."
        if not (decided := sum(side.won for side in self.sides)):
            return f"{said} None has had a winner."
        best = max(self.sides, key=lambda side: side.won)
        if interval(best.won, decided)[0] > 1 / len(self.sides):
            return f"{said} {best.side} wins more often than chance would explain."
        return f"{said} {'Too few to show' if decided < 30 else 'They do not show'} that any side is favoured."


def interval(wins: int, games: int) -> tuple[float, float]:
    """Wilson's score interval, which holds up for a handful of games and for a side that has won none."""
    middle = wins + _Z**2 / 2
    spread = _Z * sqrt(wins * (games - wins) / games + _Z**2 / 4)
    return max((middle - spread) / (games + _Z**2), 0.0), min((middle + spread) / (games + _Z**2), 1.0)


class Statistics:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._side_counts = lru_cache(32)(self._read)
        self._own_data: dict[str, tuple[str, ...]] = {}

    def boxes(self, module: Module, *, for_member: bool) -> Sequence[str]:
        """The titles of those that have statistics or ratings which the reader may see."""
        with self._storage.read() as tx:
            return result_lists.box_titles(tx, module.id, with_rated=for_member, limit=MOST_BOXES_LISTED)

    def of(self, module: Module, box: str = "", *, for_member: bool) -> list[Tally]:
        """Games between people first, and then by their number.

        A private game counts only for members, and only if none of the words shown for it are its players' own.
        """
        ladder = ladder_of(module.id, box)
        found = defaultdict[Variant, defaultdict[str, Counter[str]]](lambda: defaultdict(Counter))
        typed = module.name_seats or not all(option.choices for option in module.options)
        with self._storage.read() as tx:
            results = result_lists.count_in(tx, ladder)
        for row in self._side_counts(ladder, results):
            changed = not box and row.data_hash not in self._hashes(module)
            if row.public or (for_member and not (box or changed or typed)):
                counts = found[_variant(module, row, changed=changed)][named(row.side, module.id)]
                counts.update({row.outcome: row.games, "on time": row.games * (row.reason == "clock")})
        tallies = [_tally(variant, by_side) for variant, by_side in found.items()]
        tallies.sort(key=lambda each: (bool(each.variant.computer), -each.games, each.variant))
        return tallies[:MOST_VARIANTS]

    def _read(self, ladder: str, results: int) -> list[SideCount]:
        """Results are only added, so their number tells whether a kept answer still holds."""
        with self._storage.read() as tx:
            return result_lists.side_counts(tx, ladder)

    def _hashes(self, module: Module) -> tuple[str, ...]:
        if module.id not in self._own_data:
            self._own_data[module.id] = (data_hash(module.load_data(None)), *module.earlier_data)
        return self._own_data[module.id]


def _tally(variant: Variant, by_side: Mapping[str, Counter[str]]) -> Tally:
    sides = [SideRecord(side, of["won"], of["drew"], of["lost"]) for side, of in sorted(by_side.items())]
    return Tally(variant, sides, max(side.games for side in sides), max(of["on time"] for of in by_side.values()))


def _variant(module: Module, row: SideCount, *, changed: bool) -> Variant:
    options, said = json.loads(row.options), [f"Set-up: {row.setup}"] if row.setup else []
    for option in module.options:
        value = options.get(option.key) or next(iter(option.choices), option.default)
        usual = value == next(iter(option.choices), option.default) and option is not module.options[0]
        if not (usual or (option.from_seats and row.setup)):
            said.append(f"{option.label}: {option.choices.get(value, value)}")
    said += ["Sides by bid"] * (options.get(SIDES_BY) == "bid")  # the points change the balance, and a lot does not
    said += [f"With changed data, {row.data_hash[:8]}"] * changed
    return Variant(named(row.computer, module.id) if row.computer else "", tuple(said), row.revision)
