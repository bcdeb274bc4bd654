"""The risk to Italy's supply lines and HQs: what the British could do to them with their next move."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import msgspec

from pbem.games.somaliland.bot import lines
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Kind, Mode
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Piece
from pbem.games.somaliland.rules import command, paths, supply
from pbem.games.somaliland.rules.pace import pace_of
from pbem.games.somaliland.rules.stacking import strength

LIGHT = 10
"""A column this weak is not worth a raid. It gathers villages and hunts raiders instead of marching on Berbera."""

# The chance in percent that a unit which can cut a line will do so. Britain seldom spares a battalion for it.
_LIGHT_UNIT, _SUSPECTED, _BATTALION = 70, 25, 10


@dataclass(frozen=True)
class _Raider:
    piece: Piece
    """A unit that shows, or one that its stack may hide."""
    likelihood: int


class Guard:
    def __init__(self, g: Game) -> None:
        self._g = g
        self._lines = supply.Lines(g, ITALIAN)
        self._finder = paths.PathFinder(g, BRITISH)
        self.risk = cache(self._risk)

    def line(self, hq: Piece, at: Place = "") -> lines.SupplyRoute:
        return lines.SupplyRoute(self._g, hq, at, self._lines)

    def _risk(self, hq: Piece, at: Place) -> int:
        """The chance in percent that the HQ is cut off before the next supply check, if it ends the turn there."""
        line = self.line(hq, at)
        able = (each for each in self._raiders if not each.piece.spent and self._can_cut(each.piece, line))
        return next((raider.likelihood for raider in able), 0)

    def _can_cut(self, raider: Piece, line: lines.SupplyRoute) -> bool:
        places = line.weak_points.intersection(self._finder.reach([raider])) if line.weak_points else ()
        return any(line.is_cut_by(raider, place) for place in places)

    def could_overrun(self, place: Place) -> bool:
        """Whether the place has no combat unit, and a British one could attack it in this turn or the next."""
        g = self._g
        if strength(g.at(place, ITALIAN)):
            return False
        around = set(g.board.neighbours[place])
        regulars = (raider.piece for raider in self._raiders if not raider.piece.is_native)
        return any(unit.place in around or not around.isdisjoint(self._finder.reach([unit])) for unit in regulars)

    def posts(self, hq: Piece, at: Place, picket: Piece, reach: Collection[Place]) -> Iterator[Place]:
        """The hexes within reach where the picket would keep the likeliest raiders from cutting the HQ's line."""
        g, risk = self._g, self.risk(hq, at)
        for place in self.line(hq, at).hexes if risk > _BATTALION else ():
            if place in reach and place != at and not g.holds(ITALIAN, place):
                if Guard(lines.supposing(g, ITALIAN, [picket], place)).risk(hq, at) < risk:
                    yield place

    def depends_on(self, hq: Piece, at: Place, place: Place) -> bool:
        """Whether the stack in that place is what keeps a likely raider from cutting the HQ's line."""
        if place == at or place not in self.line(hq, at).hexes:
            return False
        unguarded = Guard(self._g.without(ITALIAN, place))
        return unguarded.line(hq, at).is_cut or unguarded.risk(hq, at) > max(self.risk(hq, at), _BATTALION)

    @cached_property
    def wanted(self) -> list[Place]:
        """The stacks that cut a strong column's line, and those with a light unit on top that could."""
        g = self._g
        light = [raider.piece for raider in self._raiders if raider.likelihood == _LIGHT_UNIT]
        found: list[Place] = []
        for hq in command.hqs(g):
            if strength(members(g, hq)) > LIGHT:
                line = self.line(hq)
                found += [*line.culprits(), *(piece.place for piece in light if self._can_cut(piece, line))]
        return sorted(set(found))

    @cached_property
    def _raiders(self) -> list[_Raider]:
        """The likeliest first."""
        g, british = self._g, self._g.forces[BRITISH]
        accounted = {*g.tracks.eliminated, *g.tracks.evacuated, *(piece.id for piece in british.land())}
        camels = [
            counter
            for counter in g.components.counters.values()
            if counter.kind is Kind.SCC and counter.move is Mode.CAMEL and counter.id not in accounted
        ]
        fastest = max(camels, key=lambda counter: counter.mp, default=None)
        raiders = []
        for place, stack in british.stacks.items():
            if place == g.board.berbera and not stack.unseen:
                continue  # The last unit cannot leave without surrendering the town.
            # Without supply, only those on wheels are sure to last until their free move.
            able = (p for p in stack.pieces if p.fights and (not p.oos or p.counter.move is Mode.MOTORISED))
            units = [(piece, _BATTALION if piece.is_battalion else _LIGHT_UNIT) for piece in able]
            if fastest and stack.hides_pieces:
                units.append((msgspec.structs.replace(g.new_piece(fastest.id), place=place), _SUSPECTED))
            raiders += [_Raider(unit, likelihood) for unit, likelihood in units if pace_of(g, unit, [unit])]
        return sorted(raiders, key=lambda raider: -raider.likelihood)


def members(g: Game, hq: Piece) -> list[Piece]:
    """The ground units that the HQ commands."""
    leaders = g.tracks.leaders
    return [piece for piece in g.forces[ITALIAN].land() if piece.is_ground and leaders.get(piece.column) == hq.id]
