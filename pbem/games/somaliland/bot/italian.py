"""Italy: keep the columns supplied, bombard, attack at good odds, and make for Berbera."""

from collections.abc import Iterator, Sequence

from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.bot import aircraft, tactics
from pbem.games.somaliland.bot.column import Assault, ColumnPlan
from pbem.games.somaliland.bot.guard import Guard
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import spelled
from pbem.games.somaliland.model.state import THIRDS, Activation, Piece, Stage
from pbem.games.somaliland.rules import (
    activation,
    admin,
    air,
    attackers,
    attrition,
    combat,
    command,
    paths,
    recovery,
    reinforcements,
    stacking,
    supply,
)
from pbem.games.somaliland.rules.stacking import strength
from pbem.games.somaliland.ui import candidates
from pbem.games.somaliland.ui.candidates import short_names

_GOOD_ROLL = 5 * THIRDS
_GOOD_RAID = 0.1
_FEWEST_SP = 3
"""Below this stock, a die of SP is worth its VP."""


def preferred_orders(g: Game) -> Iterator[Order]:
    match g.step.stage:
        case Stage.SETUP:
            yield from tactics.choose_tops(g, ITALIAN)
        case Stage.ADMIN:
            yield from _administer(g)
        case Stage.CHOOSE_HQ:
            yield from _choose_hq(g)
        case Stage.ACTIONS | Stage.CONTACT:
            yield from _act(g)
        case Stage.DEFEND:
            yield from tactics.defend(g, ITALIAN)
        case Stage.ADVANCE:
            yield from _advance(g)
        case Stage.OOS_MOVES:
            yield from _seek_supply(g)


def _administer(g: Game) -> Iterator[Order]:
    tracks = g.tracks
    if tracks.sp < _FEWEST_SP and tracks.turn < g.components.turns:
        yield orders.BuySp()
    if tracks.sp > 2 * _FEWEST_SP and air.available(g, ITALIAN) < air.MOST_ON_A_MISSION:
        yield orders.Repair()
    if not admin.outstanding(g) and not reinforcements.heavy_guns_waiting(g):
        yield orders.Done()


def _work_left(column: ColumnPlan, busy: Sequence[Piece] = ()) -> int:
    """What another activation of this column would be worth, its HQ's own move apart."""
    assault = None if busy else column.assault(_GOOD_ROLL)
    marches = column.marches([*busy, *(assault.units if assault else ())])
    return (6 * assault.worth if assault else 0) + sum(march.worth for march in marches[:4])


def _price_of_sp(g: Game) -> int:
    return 4 if g.tracks.sp > 4 else 12 if g.tracks.sp > 2 else 20


def _choose_hq(g: Game) -> Iterator[Order]:
    worths, watch = [], Guard(g)
    for hq in activation.eligible(g):
        column = ColumnPlan(g.with_state(activation=Activation(ITALIAN, hq.id, thirds=_GOOD_ROLL)), hq, watch)
        lagging = column.station(wary=False)
        gain = column.to_go(hq.place) - column.to_go(lagging[-1]) if lagging else 0
        work = _work_left(column) + sum(hunt.worth for hunt in column.hunts())
        worths.append((work + (40 * column.stranded() + max(gain, 0) if lagging else 0), hq.counter.spelling))
    worth, hq_name = max(worths)
    if worth < _price_of_sp(g):
        yield orders.Pass()
    yield orders.Activate(hq_name)


def _act(g: Game) -> Iterator[Order]:
    hq = g.located(ITALIAN, g.activation.hq)
    column = ColumnPlan(g, hq) if hq else None
    if column and (march := g.activation.march):
        group = g.on_map(ITALIAN, march.pieces)
        if onward := column.march(group, march.legs):
            yield orders.Go(onward.path)
        yield orders.Stop()
    if column and not g.activation.fighting:
        yield from (orders.Move(short_names(g, hunt.group), hunt.path) for hunt in column.hunts())
    assault = column.assault(g.activation.thirds) if column else None
    if column and not g.activation.fighting:
        ideal = column.assault(_GOOD_ROLL) if g.tracks.sp and not column.hq.moved else None
        if ideal and (assault is None or 5 * assault.worth < 3 * ideal.worth):
            assault = None  # Better to roll again than to waste these units on a weak attack.
            yield from _prepare(g, column, ideal, g.activation.thirds)
            yield from _manoeuvre(g, column, ideal.units, g.activation.thirds)
            if column.guard.could_overrun(column.hq.place) and (path := column.station()):
                yield orders.Move(spelled([column.hq]), path)
        else:
            yield from _before_combat(g, column, assault)
    if not g.activation.fighting:
        yield from _fly(g, g.activation.thirds - command.cost(g, assault.units if assault else []))
    if assault and not assault.approaches:
        yield orders.Attack(assault.target, short_names(g, assault.units))
    yield from tactics.owed_attacks(g, ITALIAN)
    yield from tactics.choose_tops(g, ITALIAN)
    yield orders.Done()


def _before_combat(g: Game, column: ColumnPlan, assault: Assault | None) -> Iterator[Order]:
    engaged = assault.units if assault else []
    spare = g.activation.thirds - command.cost(g, engaged)
    if assault:
        for group, path in assault.approaches:
            yield orders.Move(short_names(g, group), path)
        yield from _prepare(g, column, assault, spare)
    yield from _manoeuvre(g, column, engaged, spare)
    if column.hq.moved:
        return
    if not g.tracks.sp or column.guard.could_overrun(column.hq.place) or _work_left(column, engaged) < _price_of_sp(g):
        if path := column.station():
            yield from tactics.move_hq(g, column.hq, path, engaged)


def _fly(g: Game, thirds: int) -> Iterator[Order]:
    """Spare OP go to any air raid that is likely to win more VP than it loses."""
    points = air.largest_mission(g, ITALIAN, thirds)
    yield from (raid.order for raid in aircraft.raids(g, points) if raid.worth > _GOOD_RAID)


def _prepare(g: Game, column: ColumnPlan, assault: Assault, thirds: int) -> Iterator[Order]:
    """Brings up the guns, fires them together, and adds aircraft."""
    target, board = assault.target, g.board
    guns = [piece for piece in column.usable if piece.counter.bombard]
    sites = [place for place in board.neighbours[target] if strength(g.at(place, ITALIAN))]
    sites.sort(key=lambda place: -sum(gun.counter.bombard for gun in guns if gun.place == place))
    for gun in guns:
        if gun.place not in sites and not gun.moved and command.cost(g, [gun]) <= thirds:
            reach = column.finder.reach([gun])
            yield from (orders.Move(spelled([gun]), reach[site]) for site in sites if site in reach)
    fort = g.fort_value(target)
    for place, battery in attackers.by_hex(guns).items():
        useful = sum(gun.counter.bombard for gun in battery) > fort
        if useful and place in board.neighbours[target] and command.cost(g, battery) <= thirds:
            yield orders.Bombard(target, spelled(battery))
    softened = max((piece.bh for piece in g.at(target, BRITISH)), default=0) > 1
    points = air.largest_mission(g, ITALIAN, thirds)
    if points > 1 and not softened and fort <= 1 and tactics.guess(g, BRITISH, target) > 2:
        yield orders.Air(points, target)


def _manoeuvre(g: Game, column: ColumnPlan, busy: Sequence[Piece], thirds: int) -> Iterator[Order]:
    if not thirds:
        return
    for group in column.groups:
        worn = [unit for unit in group if unit not in busy and not recovery.why_not_replace(g, unit)]
        if (
            2 * sum(unit.ch for unit in worn) >= sum(u.counter.combat for u in group) > 0
            and command.cost(g, worn) <= thirds
        ):
            yield orders.Replace(short_names(g, worn))
    for march in column.marches(busy):
        if command.cost(g, march.group) <= thirds:
            yield orders.Move(short_names(g, march.group), march.path)


def _advance(g: Game) -> Iterator[Order]:
    """A lone battalion out in front costs OP and invites a counterattack, so it goes only to take something."""
    place = g.combat.place
    if g.fort(place) or g.board.ground[place].features:
        unit = max(combat.may_advance(g), key=lambda unit: (not unit.counter.european, unit.strength))
        behind = [piece for piece in g.at(unit.place, ITALIAN) if piece is not unit]
        if place == g.board.berbera or strength(behind) or not any(piece.is_hq for piece in behind):
            yield orders.Advance(unit.counter.spelling)
    yield orders.Stay()


def _seek_supply(g: Game) -> Iterator[Order]:
    """Stragglers close up. A column whose HQ is cut off turns on the raider."""
    lines = supply.Lines(g, ITALIAN)
    for group in candidates.unsupplied_groups(g, ITALIAN):
        if not lines.why_cut(group[0]):
            continue
        hq = command.hq_of(g, group[0])
        raiders = ColumnPlan(g, hq).raiders if hq and strength(group) else []
        if raiders:
            reach = paths.reach(g, group)
            road = [p for p in g.board.neighbours[raiders[0]] if p in g.board.routes and not g.garrisons(ITALIAN, p)]
            closing = [reach[p] for p in road if p in reach and stacking.has_room(g, p, group)]
            path = closing[0] if closing else candidates.toward(g, group, reach, raiders[0])
        else:
            path = attrition.way_to_supply(g, group, lines)
        if path and not (group[0].is_hq and Guard(g).could_overrun(path[-1])):
            yield orders.Move(short_names(g, group), path)
    yield orders.Done()
