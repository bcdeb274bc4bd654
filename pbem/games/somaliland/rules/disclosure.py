"""Sections 5.1 and 7.1, R45: the hidden enemy stacks whose kind of ZoC a side is told.

They are those that could affect one of its moves or retreats, so that no order is refused for a secret. What a side can
reach is recorded only where undo stops. Otherwise a move and its undo would show stacks that lie two moves away.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from pbem.games.somaliland.model.board import MP, GameMap, Place
from pbem.games.somaliland.model.counters import BRITISH, Mode, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.searches import gets_to, within
from pbem.games.somaliland.model.state import HARD, NO_ZOC, SOFT, LandStack, Reach
from pbem.games.somaliland.rules import zoc

_NAMES = {NO_ZOC: "no ZoC", SOFT: "soft ZoC", HARD: "hard ZoC"}


def record_reach(g: Game) -> None:
    """Records how far both sides' pieces can move, as a turn, an activation or the end of a turn opens."""
    for side, force in g.forces.items():
        reach = [(piece.place, piece.counter.move, piece.counter.mp or piece.counter.range) for piece in force.land()]
        gun = g.components.hobart_gun
        if side is BRITISH and gun.units and gun.units[0] not in g.tracks.arrived:  # It can land at any time (R111).
            counter = g.components.counters[gun.units[0]]
            reach.append((gun.at, counter.move, counter.mp or counter.range))
        force.reach, force.inspected = tuple(dict.fromkeys(reach)), []


def inspect(g: Game, side: Side, places: Iterable[Place]) -> None:
    """Tells the side of the stacks in these places as well, until its reach is next recorded."""
    inspected = g.forces[side].inspected
    inspected += [place for place in sorted(places) if place not in inspected]


def inspect_around(g: Game, side: Side, start: Place, hexes: int) -> None:
    """Tells the side of the stacks around a retreat, which counts hexes whatever their terrain."""
    away = g.board.distances(start)
    inspect(g, side, (place for place in g.forces[side.enemy].stacks if away[place] <= hexes + 1))


def _is_evident(seen: LandStack) -> bool:
    """Whether the pieces that show settle the stack's kind of ZoC. A stack with a combat unit shows one (R44)."""
    return not seen.blank and not (seen.unseen and zoc.projected(seen.pieces) is SOFT)


def conceal(g: Game, viewer: Side | None, owner: Side, seen: Mapping[Place, LandStack]) -> None:
    """Takes out of the owner's stacks, as the viewer sees them, every kind of ZoC that he is not told."""
    if doubtful := [place for place, stack in seen.items() if not _is_evident(stack)]:
        for place in (_untold if viewer else _untold_to_spectators)(g, owner.enemy, doubtful):
            seen[place].zoc, seen[place].zoc_unknown = SOFT, True


def may_have_none(stack: LandStack) -> bool:
    """Whether the soft ZoC of a stack, as its enemy knows it, is only assumed."""
    return stack.zoc_unknown and stack.blank


def name(stack: LandStack) -> str:
    if stack.zoc_unknown:
        return "unknown ZoC" if stack.blank else "soft or hard ZoC"
    return _NAMES[stack.zoc]


def is_told_around(g: Game, side: Side, place: Place) -> bool:
    """Whether the side is told of every enemy stack next to the place."""
    return not _untold(g, side, g.forces[side.enemy].stacks.keys() & g.board.neighbours[place])


def _untold(g: Game, side: Side, places: Iterable[Place]) -> frozenset[Place]:
    force, enemy = g.forces[side], frozenset(g.forces[side.enemy].stacks)
    return _out_of_reach(g.board, side, force.reach, enemy, frozenset(places).difference(force.inspected))


def _untold_to_spectators(g: Game, side: Side, places: Iterable[Place]) -> frozenset[Place]:
    """Like `_untold`, but by the stacks' places alone: a spectator may be a player, and their reach is secret."""
    stood = {start for start, _, _ in g.forces[side].reach}
    return frozenset(place for place in places if stood.isdisjoint(g.board.adjoining[place]))


@lru_cache(maxsize=64)
def _out_of_reach(
    board: GameMap, side: Side, reach: tuple[Reach, ...], enemy: frozenset[Place], places: frozenset[Place]
) -> frozenset[Place]:
    """Those of the places that no piece could come next to: by its printed allowance, round the enemy, ignoring ZoC."""
    far = {place: board.adjoining[place] for place in places}
    for start, mode, allowance in reach:
        steps, limit = board.steps(mode, side is BRITISH and mode is Mode.FOOT), allowance * MP
        unopposed, one_step = within(start, steps, limit), {start, *board.adjoining[start]}  # 6.1, 6.2
        for place, beside in list(far.items()):
            if not one_step.isdisjoint(beside) or (
                not unopposed.isdisjoint(beside)
                and gets_to(unopposed.intersection(beside), start, steps, limit, unopposed & enemy)
            ):
                del far[place]
    return frozenset(far)
