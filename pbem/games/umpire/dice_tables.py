"""Dice tables as data, and the chance of each outcome of a roll on one."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import msgspec

from pbem.engine.blocks import Grid
from pbem.engine.errors import Malformed
from pbem.games.umpire.words import dice_of, listed, read_dice

Provenance = Literal["document", "ours", "players"]

_BAND = re.compile(r"([0-9]{1,4})(?:\s*[-–]\s*([0-9]{1,4})|(\+))?(?:\s*[:=]\s*|\s+)([a-z][a-z0-9-]*)[\s,;.]*")
_MOST_TOTALS = 600
"""For dice that can total more, working out the chances would take too long."""


class Band(NamedTuple):
    low: int
    high: int
    outcome: str


class DiceTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    dice: str
    bands: str
    """The outcome of each total: `1 broken, 2-3 pinned, 4+ pass`. A total beyond either end counts as that end."""
    outcomes: dict[str, str]
    """Each outcome in words."""
    source: str
    origin: Provenance
    modifiers: dict[str, int] = {}
    natural: dict[str, str] = {}
    """The outcome of these unmodified totals, whatever is added."""

    def checked(self) -> "DiceTable":
        """Raises `Malformed` for a gap, an overlap or an outcome that the game does not know."""
        if read_dice(self.dice.strip().lower()) != self.dice or "+" in self.dice or "-" in self.dice:
            raise Malformed(f'{self.title}: write its dice as in "1d6", not "{self.dice[:20]}".')
        count, sides, _ = dice_of(self.dice)
        if not (1 <= count <= 100 and 2 <= sides <= 100):
            raise Malformed(f"{self.title}: a table has 1 to 100 dice of 2 to 100 sides.")
        bands = self.read()
        for outcome in (*(band.outcome for band in bands), *self.natural.values()):
            if outcome not in self.outcomes:
                known = listed(sorted(self.outcomes))
                raise Malformed(f'{self.title} has no outcome "{outcome[:40]}". It has {known}.')
        for raw in self.natural:
            if raw not in map(str, range(count, count * sides + 1)):
                raise Malformed(f'{self.title}: {self.dice} cannot throw a natural "{raw[:20]}".')
        for total in range(min(count, bands[0].low), max(count * sides, *(band.high for band in bands)) + 1):
            holding = sum(band.low <= total <= band.high for band in bands)
            if holding != 1:
                raise Malformed(f"{self.title}: {total} is in {'two bands' if holding else 'no band'}.")
        return self

    def read(self) -> tuple[Band, ...]:
        count, sides, _ = dice_of(self.dice)
        return _bands(self.bands, count * sides)

    def amounts(self, modifiers: Sequence[str | tuple[str, int]]) -> list[tuple[str, int]]:
        """Each modifier's label and amount. A string names one of the table's own."""
        return [(each, self.modifiers[each]) if isinstance(each, str) else each for each in modifiers]

    def outcome(self, raw: int, added: int = 0) -> str:
        bands = self.read()
        banded = next((band for band in bands if raw + added <= band.high), bands[-1])
        return self.natural.get(str(raw), banded.outcome)

    def odds(self, modifiers: Sequence[tuple[str, int]]) -> list[Grid]:
        (count, sides, _), added = dice_of(self.dice), sum(amount for _, amount in modifiers)
        title = f"{self.title}, {self.dice}{modifiers_text(modifiers)}"
        return chance_table(title, count, sides, lambda roll: self.outcomes[self.outcome(roll, added)])


def modifiers_text(modifiers: Sequence[tuple[str, int]]) -> str:
    return "".join(f", {amount:+} {label}" for label, amount in modifiers if amount)


def chance_table(title: str, count: int, sides: int, outcome: Callable[[int], str]) -> list[Grid]:
    if count * sides > _MOST_TOTALS:
        return []
    ways = Counter([0])
    for _ in range(count):
        before, ways = ways, Counter()
        for total, number in before.items():
            ways.update({total + face: number for face in range(1, sides + 1)})
    outcomes = Counter[str]()
    for total, number in sorted(ways.items()):
        outcomes[outcome(total)] += number
    whole = ways.total()
    percents = {text: min(max((200 * n + whole) // (2 * whole), 1), 99 + (n == whole)) for text, n in outcomes.items()}
    return [Grid(title, ("Outcome", "Chance"), tuple((text, f"{percent}%") for text, percent in percents.items()))]


@lru_cache(maxsize=256)
def _bands(text: str, highest: int) -> tuple[Band, ...]:
    rest, bands = text.strip().lower(), []
    while found := _BAND.match(rest):
        low = int(found[1])
        bands.append(Band(low, max(low, highest) if found[3] else int(found[2] or low), found[4]))
        rest = rest[found.end() :]
    if rest or not bands or len(bands) > 100 or any(band.high < band.low for band in bands):
        raise Malformed(f'"{(rest or text)[:40]}" is not a band. Write them as in: 1 broken, 2-3 pinned, 4+ pass')
    return tuple(sorted(bands))
