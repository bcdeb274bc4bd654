"""What both sides' bots need: guesses at hidden stacks, the worth of an attack, answers in a combat, top units."""

import dataclasses
from collections.abc import Iterator, Sequence

from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import spelled
from pbem.games.somaliland.model.state import Piece, Zoc
from pbem.games.somaliland.rules import attackers, defence, losses, odds, retreat, standing
from pbem.games.somaliland.rules.paths import Path
from pbem.games.somaliland.rules.stacking import strength
from pbem.games.somaliland.ui import candidates

_HIDDEN_BATTALIONS = {BRITISH: 4, ITALIAN: 8}
"""The strength to expect under a stack with a hard ZoC: a British battalion, or most of an Italian brigade."""
_ABLE_TO_STAND = 4
"""A stack of this strength need not fear being taken for weak."""


def guess(g: Game, side: Side, place: Place) -> int:
    """The strength of that side's stack, from what shows and what was last seen there."""
    stack = g.forces[side].stacks[place]
    shown = strength(stack.pieces)
    if not stack.hides_pieces:
        return shown
    sighting = g.forces[side.enemy].sightings.get(place)
    if sighting and sighting.turn >= g.tracks.turn - 1 and stack.top in sighting.seen:
        return max(sighting.strength, shown)
    top_is_battalion = any(piece.is_battalion for piece in stack.pieces)
    if (stack.zoc is Zoc.HARD or stack.zoc_unknown) and (side is ITALIAN or not top_is_battalion):
        return shown + _HIDDEN_BATTALIONS[side]
    return shown + bool(stack.zoc)


def exchanges(g: Game, weighed: odds.CombatOdds, defence_strength: int) -> list[tuple[int, int]]:
    """The CH suffered and dealt on each face of the die, if this strength holds. Empty if the odds are too low."""
    supposed = dataclasses.replace(weighed, column=g.charts.crt.column(weighed.attack, defence_strength))
    faces = () if supposed.column is None else odds.FACES
    return [losses.exchange(*supposed.result(g, die), weighed.attack, defence_strength) for die in faces]


def worth(g: Game, units: Sequence[Piece], place: Place) -> int:
    """Roughly, tenths of a hit in the attacker's favour. Italy has three times the men, and prices hers lower."""
    side = units[0].side
    defence_strength = guess(g, side.enemy, place)
    if not defence_strength:
        return 40
    if not (results := exchanges(g, odds.weigh(g, units, place), defence_strength)):
        return -99
    fighters = [unit for unit in units if unit.fights]
    spare = sum(unit.strength - 1 for unit in fighters if not unit.counter.european)
    total = 0
    for suffered, dealt in results:
        total += 10 * dealt + 10 * (dealt >= defence_strength)
        total -= (4 if side is ITALIAN else 15) * suffered + 12 * max(suffered - spare, 0)
    return total // len(odds.FACES)


def owed_attacks(g: Game, side: Side) -> Iterator[Order]:
    """The attacks that the rules demand before `done`."""
    if owed := attackers.owed(g):
        yield from (orders.Attack(place) for place in owed)
        yield from (
            candidate.order
            for candidate in candidates.attacks(g, side, attackers.unused(g))
            if candidate.places[0] in owed
        )


def move_hq(g: Game, hq: Piece, path: Path, engaged: Sequence[Piece]) -> Iterator[Order]:
    """First pays for the units that are about to attack, which the move may leave out of command."""
    if unpaid := [unit for unit in engaged if not unit.spent]:
        yield orders.Ready(candidates.short_names(g, unpaid))
    yield orders.Move(spelled([hq]), path)


def defend(g: Game, side: Side) -> Iterator[Order]:
    """Holds a stronghold, or wherever it loses no unit; otherwise gives the least ground that saves them all."""
    units, _ = losses.owed(g, side)
    spare = strength(units) - len(units)
    _, hits = retreat.hits_if_held(g)
    for outstanding in reversed(retreat.choice_points(g)) if hits > spare and not defence.is_stronghold(g) else ():
        plan = defence.best_plan(g, side, outstanding, standing.StandingOrder("path", ("safe",)))
        if plan and len(plan.picks) + plan.zoc_hits <= spare:
            yield orders.Retreat(plan.path, spelled(plan.picks))
    yield orders.Hold(spelled(losses.spread(units, hits)))


def choose_tops(g: Game, side: Side) -> Iterator[Order]:
    """A strong stack shows its weakest unit, so that the enemy misjudges it. A weak one shows its best."""
    for stack in g.forces[side].stacks.values():
        units = [piece for piece in stack.pieces if piece.fights]
        top = next((piece for piece in units if piece.id == stack.top), None)
        if top is None:
            continue
        pick = min if strength(units) >= _ABLE_TO_STAND else max
        best = pick(units, key=lambda unit: unit.strength)
        if best.strength != top.strength:
            yield orders.Top(best.counter.spelling)
