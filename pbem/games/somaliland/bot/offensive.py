"""Italy in a battle: weighs each attack and move in VP, and spends an activation's OP on the best of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.bot import tactics
from pbem.games.somaliland.bot.column import ColumnPlan
from pbem.games.somaliland.bot.prospects import Prospects
from pbem.games.somaliland.bot.rearguard import SLIGHT, VP
from pbem.games.somaliland.model.board import MP, Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Mode
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import spelled
from pbem.games.somaliland.model.state import THIRDS, Activation, Piece, Stage
from pbem.games.somaliland.rules import activation, air, attackers, combat, command, paths, recovery, stacking, supply
from pbem.games.somaliland.rules.pace import pace_of
from pbem.games.somaliland.rules.paths import Path
from pbem.games.somaliland.rules.stacking import strength
from pbem.games.somaliland.ui import candidates
from pbem.games.somaliland.ui.candidates import short_names

_FAIR_ROLL = 4 * THIRDS


@dataclass
class _Action:
    worth: int
    units: list[Piece]
    moves: list[Order]
    target: Place = ""
    """Of an attack, which follows the moves."""

    @property
    def destination(self) -> Place:
        return next((move.path[-1] for move in self.moves if isinstance(move, orders.Move)), "")


def preferred_orders(g: Game) -> Iterator[Order]:
    match g.step.stage:
        case Stage.CHOOSE_HQ:
            yield from _choose_hq(g)
        case Stage.ACTIONS:
            yield from _act(g)
        case Stage.ADVANCE:
            unit = max(combat.may_advance(g), key=lambda unit: unit.strength)
            prospects = Prospects(g)
            if prospects.standing([unit], g.combat.place) > prospects.standing([unit], unit.place):
                yield orders.Advance(unit.counter.spelling)
            yield orders.Stay()


def _choose_hq(g: Game) -> Iterator[Order]:
    prospects, worths = Prospects(g), []
    for hq in activation.eligible(g):
        supposed = g.with_state(activation=Activation(ITALIAN, hq.id, thirds=_FAIR_ROLL))
        worths.append((sum(each.worth for each in _Planner(supposed, prospects).plan(_FAIR_ROLL)), hq.counter.spelling))
    worth, name = max(worths)
    if worth < (VP if g.tracks.turn < g.components.turns else 1):
        yield orders.Pass()
    yield orders.Activate(name)


def _act(g: Game) -> Iterator[Order]:
    planner, thirds = _Planner(g, Prospects(g)), g.activation.thirds
    hqs = g.on_map(ITALIAN, [g.activation.hq])
    patient = g.tracks.sp > 0 and thirds < _FAIR_ROLL and not any(hq.moved for hq in hqs)
    ideal = [each for each in planner.plan(_FAIR_ROLL) if each.target] if patient else []
    plan = planner.plan(thirds, ideal)
    assaults = [each for each in plan if each.target]
    if not g.activation.fighting:
        spare = thirds - command.cost(g, [unit for each in plan if each.worth >= VP for unit in each.units])
        yield from (move for each in assaults for move in each.moves)
        yield from (order for each in assaults or ideal for order in _shell(g, planner, each.target, spare))
        yield from (move for each in plan for move in each.moves)
        spare = thirds - command.cost(g, [unit for each in plan for unit in each.units])
        yield from (order for each in assaults or ideal for order in _bomb(g, each.target, spare))
        yield from _follow_up(g, planner, hqs, [unit for each in assaults for unit in each.units])
    yield from (orders.Attack(each.target, short_names(g, each.units)) for each in assaults)
    yield from tactics.owed_attacks(g, ITALIAN)
    yield orders.Done()


def _needs_softening(g: Game, target: Place) -> bool:
    return tactics.guess(g, BRITISH, target) > 2 and all(piece.bh < 3 for piece in g.at(target, BRITISH))


def _shell(g: Game, planner: "_Planner", target: Place, thirds: int) -> Iterator[Order]:
    """Gathers the guns in one hex beside the target, with infantry, and fires them together."""
    guns = [piece for piece in planner.pool if piece.counter.bombard]
    if not guns or not _needs_softening(g, target):
        return
    reaches = {gun.id: {} if gun.moved else planner.finder.reach([gun]) for gun in guns}
    batteries = [
        [(gun, site) for gun in guns if gun.place == site or site in reaches[gun.id]]
        for site in g.board.neighbours[target]
        if strength(g.at(site, ITALIAN))
    ]
    battery = max(
        batteries, key=lambda battery: (len(battery), sum(gun.place == at for gun, at in battery)), default=[]
    )
    if battery and command.cost(g, [gun for gun, _ in battery]) <= thirds:
        yield from (orders.Move(spelled([gun]), reaches[gun.id][site]) for gun, site in battery if gun.place != site)
        yield orders.Bombard(target, spelled([gun for gun, _ in battery]))


def _bomb(g: Game, target: Place, thirds: int) -> Iterator[Order]:
    points = air.largest_mission(g, ITALIAN, thirds)
    if points > 1 + g.fort_value(target) and _needs_softening(g, target):
        yield orders.Air(points, target)


def _follow_up(g: Game, planner: "_Planner", hqs: Sequence[Piece], engaged: Sequence[Piece]) -> Iterator[Order]:
    """The HQ moves once its column has nothing more to do this turn."""
    waiting = any(piece.fights and not piece.spent and piece not in engaged for piece in planner.pool)
    for hq in hqs if g.tracks.turn < g.components.turns and not (g.tracks.sp and waiting) else ():
        if not hq.moved and (path := _station(g, planner, hq)):
            yield from tactics.move_hq(g, hq, path, engaged)


def _station(g: Game, planner: "_Planner", hq: Piece) -> Path:
    """To the stack of its own column from which it best supplies and commands the rest."""
    column, lines = ColumnPlan(g, hq), planner.prospects.lines
    depots = g.components.battle.depots if g.components.battle else ()
    fed = g.board.leading_to(depots, Mode.FOOT, supply.REACH * MP, lines.blocked)

    def faults(place: Place) -> tuple[int, int, Place]:
        area = column.area(place)
        starved = strength(unit for unit in column.members if unit.place not in fed and unit.place not in area)
        return starved, sum(g.board.distance(place, unit.place) ** 3 * unit.strength for unit in column.members), place

    reach = {hq.place: (), **planner.finder.reach([hq])}
    guarded = (unit.place for unit in column.members if unit.fights and unit.place in reach)
    return reach[min((place for place in guarded if not lines.why_cut(hq, place)), key=faults, default=hq.place)]


def _forces(pool: Sequence[Piece]) -> Iterator[list[Piece]]:
    """The strongest group, the two strongest and so on, each without and with the best armour."""
    armour = sorted((piece for piece in pool if not piece.fights), key=lambda piece: -piece.counter.support)[:1]
    infantry: list[Piece] = []
    for group in sorted(filter(strength, candidates.groups_of(pool)), key=strength, reverse=True):
        infantry = [*infantry, *group]
        yield infantry
        yield from ([*infantry, piece] for piece in armour)


class _Planner:
    """Plans one activation. The game's activation, real or supposed, must be an Italian one."""

    def __init__(self, g: Game, prospects: Prospects) -> None:
        self.g, self.prospects = g, prospects
        self.pool = [piece for piece in candidates.usable(g, ITALIAN) if not piece.is_hq]
        self.finder = paths.PathFinder(g, ITALIAN)
        self.groups = [group for group in candidates.groups_of(self.pool) if attackers.can_ever_attack(group[0])]

    def plan(self, thirds: int, ideal: Sequence[_Action] = ()) -> list[_Action]:
        """What these OP are best spent on. Units are kept back for an `ideal` attack that a better roll would allow."""
        g, chosen, used = self.g, list[_Action](), list[Piece]()
        for action in self._actions:
            kept = [each for each in ideal if any(unit in each.units for unit in action.units)]
            if (
                action.worth > SLIGHT
                and not any(unit in used for unit in action.units)
                and not any(action.target and each.target == action.target for each in chosen)
                and not any(action.destination and each.destination == action.destination for each in chosen)
                and all(4 * action.worth >= 3 * each.worth for each in kept)
                and command.cost(g, [*used, *action.units]) <= thirds
            ):
                chosen.append(action)
                used += action.units
        return chosen

    @cached_property
    def _actions(self) -> list[_Action]:
        """The best first, charging half a VP for each OP."""
        found = [*self._standing_attacks(), *(() if self.g.activation.fighting else self._marches())]
        return sorted(found, key=lambda each: command.cost(self.g, each.units) * VP // (2 * THIRDS) - each.worth)

    def _standing_attacks(self) -> Iterator[_Action]:
        """By the units that have not moved, from any hexes, or by all those in one hex."""
        g = self.g
        for target in candidates.targets_near(g, ITALIAN, self.pool):
            if attackers.why_not_target(g, ITALIAN, target):
                continue
            able = attackers.able_to_attack(g, target, [piece for group in self.groups for piece in group])
            for pool in ([piece for piece in able if not piece.moved], *attackers.by_hex(able).values()):
                for force in _forces(pool):
                    if strength(units := attackers.strongest(g, target, force)):
                        yield _Action(self.prospects.attack(units, target), units, [], target)

    def _marches(self) -> Iterator[_Action]:
        """Each group's moves: to attack from there, to stand there, or none, to take replacements."""
        g, prospects = self.g, self.prospects
        for group in self.groups:
            if not strength(group) or any(piece.moved or not pace_of(g, piece, group) for piece in group):
                continue
            staying = prospects.standing(group, group[0].place)
            for place, path in self.finder.reach(group).items():
                if g.board.is_box(place) or not stacking.has_room(g, place, group):
                    continue
                gain, move = prospects.standing(group, place) - staying, orders.Move(short_names(g, group), path)
                yield _Action(gain, group, [move])
                for target in g.board.neighbours[place] if place != g.board.special.bypass_hex else ():
                    if target in prospects.british and target in g.board.steps(group[0].counter.move)[place]:
                        joining = [p for p in self.pool if p.place == place and p.fights]
                        moved = [replace(unit, place=place) for unit in group]
                        yield _Action(
                            gain + prospects.attack([*moved, *joining], target), [*group, *joining], [move], target
                        )
            if worn := [unit for unit in group if unit.ch and not recovery.why_not_replace(g, unit)]:
                yield _Action(
                    len(worn) * SLIGHT * bool(prospects.turns_left), worn, [orders.Replace(short_names(g, worn))]
                )
