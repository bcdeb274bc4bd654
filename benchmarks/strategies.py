"""Scripted ways to play Somaliland 1940, for trying to break its balance. Each sees only its own side's view."""

import random
from collections.abc import Callable, Iterator, Sequence

import msgspec

from benchmarks import battle_scripts, planner
from pbem.engine.contract import Bot, Offer, View
from pbem.engine.forms import write
from pbem.engine.orders import Order
from pbem.games.somaliland import bot, orders
from pbem.games.somaliland.bot import aircraft, column, fronts, tactics
from pbem.games.somaliland.model import names
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.components import CENTRE, COASTAL, LEFT
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Kind, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import THIRDS, Activation, LandStack, Piece, Stage, Zoc
from pbem.games.somaliland.rules import activation, air, command, paths, sequence, stacking, standing, supply, zoc
from pbem.games.somaliland.rules.pace import pace_of
from pbem.games.somaliland.ui import candidates

Script = Callable[[Game, Side], Iterator[Order]]


def scripted(script: Script) -> Bot:
    """Plays the script's first legal order, and leaves all else to the computer opponent."""

    def choose(view: View, offers: Sequence[Offer]) -> str:
        g, side = view.facts.game, view.facts.side
        legal = (order for order in script(g, side) if sequence.allows(g, side, order))
        return next(map(write, legal), None) or bot.choose(view, offers)

    return choose


def at_random(seed: int) -> Bot:
    chance = random.Random(seed)
    return lambda view, offers: chance.choice(offers).line


def _sit_still(g: Game, side: Side) -> Iterator[Order]:
    """Only passes: it never moves, buys or evacuates."""
    yield from (orders.Pass(), orders.Done())


def _one_activation(g: Game, side: Side) -> Iterator[Order]:
    """Italy denies Britain her activations by taking only one a turn."""
    if g.step.stage is Stage.ADMIN and g.tracks.sp and not g.forces[side].waiting:
        yield orders.Done()
    yield orders.Pass()


def _coast(g: Game, side: Side) -> Iterator[Order]:
    """Italy spends on the two coastal columns first, and on the others only what is left."""
    if g.step.stage is not Stage.CHOOSE_HQ:
        return
    for hq in activation.eligible(g):
        if hq.column in (LEFT, COASTAL):
            supposed = msgspec.structs.replace(g.state, activation=Activation(side, hq.id, thirds=6 * THIRDS))
            plan = column.ColumnPlan(Game(g.components, supposed), hq)
            if plan.marches() or plan.assault(6 * THIRDS) or plan.station():
                yield orders.Activate(hq.counter.spelling)


def _fortress(g: Game, side: Side) -> Iterator[Order]:
    """Britain gives up the passes at once, and packs Berbera and the hexes around it."""
    if g.step.stage is not Stage.ACTIONS:
        return
    if "airfields" not in g.forces[side].standing:
        yield orders.Set("airfields", ("hit",))
    berbera = g.board.berbera
    walls = (berbera, *g.board.neighbours[berbera])
    pool = [piece for piece in candidates.usable(g, side) if not piece.moved and not piece.is_native]
    for group in sorted(candidates.groups_of(pool), key=stacking.strength, reverse=True):
        if group[0].place != berbera and all(pace_of(g, piece, group) for piece in group):
            if path := candidates.toward(g, group, paths.reach(g, group), berbera):
                yield orders.Move(candidates.short_names(g, group), path)
    for unit in pool:
        yield orders.Replace((unit.counter.spelling,))
    for ship in g.forces[side].ships:
        yield from (orders.Bombard(wall, (ship.counter.spelling,)) for wall in walls)
    yield orders.Set("evacuate", ("asap",)) if "evacuate" not in g.forces[side].standing else orders.Done()
    yield from tactics.owed_attacks(g, side)


def _cuts(g: Game, raider: Piece, place: Place, hq: Piece) -> bool:
    british = g.forces[BRITISH]
    stacks = {**british.stacks, place: LandStack([raider], raider.id, Zoc.SOFT)}
    forces = {**g.forces, BRITISH: msgspec.structs.replace(british, stacks=stacks)}
    return bool(supply.Lines(Game(g.components, msgspec.structs.replace(g.state, forces=forces)), ITALIAN).why_cut(hq))


def _raid(g: Game, side: Side) -> Iterator[Order]:
    """Britain's scouts and camels shadow De Simone, and step onto his road once he has moved for the turn."""
    hqs = g.on_map(ITALIAN, [g.tracks.leaders[CENTRE]])
    if g.step.stage not in (Stage.ACTIONS, Stage.OOS_MOVES) or not hqs:
        return
    if not standing.applicable(g, side, "oos").asks:
        yield orders.Set("oos", (standing.ASK,))
    hq, zones, board = hqs[0], zoc.field(g, side), g.board
    cut = bool(supply.Lines(g, ITALIAN).why_cut(hq))
    rear = g.tracks.entries[CENTRE]
    raiders = [
        piece
        for piece in g.forces[side].land()
        if piece.fights
        and not piece.moved
        and (piece.is_native or piece.counter.kind is Kind.SCC)
        and piece.place != board.berbera
    ]
    for raider in raiders if (hq.spent or g.activation.free) and not cut else ():
        reach = paths.reach(g, [raider]) if pace_of(g, raider, [raider], unsupplied=raider.oos) else {}
        near_road = (p for p in reach if any(n in board.routes for n in (p, *board.neighbours[p])))
        for place in sorted(near_road, key=lambda place: (place in zones, board.distance(hq.place, place)))[:25]:
            if _cuts(g, raider, place, hq):
                yield orders.Move((raider.counter.spelling,), reach[place])
    for raider in raiders if (hq.spent or g.activation.free) and not cut else ():
        if raider.is_native and not board.is_box(raider.place):
            reach = paths.reach(g, [raider])

            def lurking(place: Place) -> int:
                behind = fronts.walk_cost(g, rear, place) < fronts.walk_cost(g, rear, hq.place)
                return abs(board.distance(hq.place, place) - 3) + 2 * (not behind) + 9 * (place in zones)

            best = min((raider.place, *reach), key=lurking)
            if best != raider.place:
                yield orders.Move((raider.counter.spelling,), reach[best])
    if g.activation.free:
        yield orders.Done()


def bomber(computer: Bot) -> Bot:
    """Italy plays as the computer, and spends whatever OP that leaves on the airfields and the ships.

    It also repairs aircraft when it has SP to spare, and buys an activation for a good raid where it would have passed.
    """

    def choose(view: View, offers: Sequence[Offer]) -> str:
        g, line = view.facts.game, computer(view, offers)
        if view.facts.side is not ITALIAN:
            return line
        extras = _bombing(g, g.components.vocabulary.grammar.parse(line))
        legal = (order for order in extras if sequence.allows(g, ITALIAN, order))
        return next(map(write, legal), line)

    return choose


def _bombing(g: Game, intended: Order) -> Iterator[Order]:
    ready, most = air.available(g, ITALIAN), air.MOST_ON_A_MISSION
    match g.step.stage, intended:
        case Stage.ACTIONS, orders.Attack() | orders.Done():
            attacking = names.find(g, ITALIAN, intended.units) if isinstance(intended, orders.Attack) else []
            spare = (g.activation.thirds - command.cost(g, attacking)) // THIRDS
            yield from (raid.order for raid in aircraft.raids(g, min(spare, ready)) if raid.worth > 0)
        case Stage.ADMIN, orders.Done() if ready < most and g.tracks.sp > 4:
            yield orders.Repair()
        case Stage.CHOOSE_HQ, orders.Pass() if any(raid.worth > 0.3 for raid in aircraft.raids(g, ready)):
            yield from (orders.Activate(hq.counter.spelling) for hq in activation.eligible(g))


def _ask_everything(g: Game, side: Side) -> Iterator[Order]:
    if not standing.applicable(g, side, "defend").asks:
        yield orders.Set("all", (standing.ASK,))


def _with_defaults(view: View, offers: Sequence[Offer]) -> str:
    """The computer opponent, but leaving the two questions that have no default answer to be asked."""
    g, side = view.facts.game, view.facts.side
    if g.components.battle:
        return scripted(battle_scripts.without_standing_orders)(view, offers)
    unanswered = [topic for topic in ("evacuate", "embark") if side is BRITISH and topic not in g.forces[side].standing]
    return f"set {unanswered[0]} ask" if unanswered else bot.choose(view, offers)


STRATEGIES: dict[str, Callable[[int], Bot]] = {
    "computer": lambda seed: bot.choose,
    "planner": lambda seed: planner.choose,
    "random": at_random,
    "still": lambda seed: scripted(_sit_still),
    "one-activation": lambda seed: scripted(_one_activation),
    "coast": lambda seed: scripted(_coast),
    "fortress": lambda seed: scripted(_fortress),
    "raid": lambda seed: scripted(_raid),
    "bomber": lambda seed: bomber(bot.choose),
    "frontal": lambda seed: scripted(battle_scripts.frontal),
    "citadel": lambda seed: scripted(battle_scripts.citadel),
    "give-ground": lambda seed: scripted(battle_scripts.give_ground),
    "withdraw": lambda seed: scripted(battle_scripts.withdraw),
    "camels": lambda seed: scripted(battle_scripts.camels),
    "defaults": lambda seed: _with_defaults,
    "ask": lambda seed: scripted(_ask_everything),
}
"""Each gives the player for the game with this seed."""
