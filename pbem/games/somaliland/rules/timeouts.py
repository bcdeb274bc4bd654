"""The order that the clock plays for a side that has run out of time.

It spends nothing and starts nothing that the rules do not demand, and rests only on what that side knows. A replay
accepts no other order from the clock, so this file is part of the rules: a change to it needs an erratum, and it
must not use the offers or the computer opponent, which change freely.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping

from pbem.engine.forms import write
from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.counters import ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, spelled
from pbem.games.somaliland.model.state import Piece, Stage
from pbem.games.somaliland.rules import (
    attackers,
    bombardment,
    columns,
    defence,
    defensive_fire,
    evacuation,
    losses,
    movement,
    reinforcements,
    sequence,
    setup,
    stacking,
)
from pbem.games.somaliland.rules.activation import eligible


def order_for(g: Game, side: Side) -> str | None:
    """For the question now open: the first of its candidates that the rules allow."""
    if not g.errata.timeout_orders:
        return None
    stage = g.step.stage
    if stage is Stage.ACTIONS and not attackers.owed(g):  # After most orders, and it needs no trial.
        return orders.Done.syntax
    for order in _CANDIDATES[stage](g, side):
        if sequence.allows(g, side, order):
            return write(order)
    return None


def _setting_up(g: Game, side: Side) -> Iterator[Order]:
    """Pieces that the player has placed stay where they are, unless the set-up cannot be finished so."""
    yield orders.Done()
    force = g.forces[side]
    if any(any(setup.open_places(g, piece)) for piece in force.waiting):
        yield orders.SetupDefault()
    for piece in _in_the_way(g, side):
        for place in setup.places_for(g, piece):
            if place != piece.place:
                yield orders.PlaceUnits(spelled([piece]), place)
    if not force.waiting:
        yield orders.SetupDefault()


def _in_the_way(g: Game, side: Side) -> Iterator[Piece]:
    """The pieces that fill a hex which another needs. Once all are placed, those that may not stay where they are."""
    force = g.forces[side]
    for piece in by_rank(force.waiting):
        for place in sorted(force.stacks):
            if not setup.why_not_place(g, piece, place, settled=True) and not stacking.has_room(g, place, [piece]):
                yield from filter(stacking.takes_slot, reversed(by_rank(g.at(place, side))))
    if not force.waiting:
        yield from (
            piece for piece in by_rank(force.pieces()) if setup.why_not_place(g, piece, piece.place, settled=True)
        )


def _administering(g: Game, side: Side) -> Iterator[Order]:
    """A column goes to the HQ nearest its troops, and an arrival to the place nearest Berbera. Heavy guns can wait."""
    yield orders.Done()
    for lost in columns.leaderless(g):
        troops = [piece.place for piece in g.forces[ITALIAN].land() if g.tracks.leaders.get(piece.column) == lost]
        for hq in sorted(columns.available_hqs(g), key=lambda hq: sum(g.board.distance(hq.place, at) for at in troops)):
            yield orders.AssignColumn(g.components.counters[lost].spelling, hq.counter.spelling)
    away = g.board.distances(g.board.berbera)
    for body in reinforcements.arrivals_due(g):
        for place in sorted(reinforcements.places_for(g, body), key=lambda place: (away[place], place)):
            yield orders.PlaceUnits(spelled(body), place)


def _choosing(g: Game, side: Side) -> Iterator[Order]:
    """Passing keeps the SP, but the turn's first activation cannot be declined."""
    yield orders.Pass()
    yield from (orders.Activate(hq.counter.spelling) for hq in eligible(g))


def _acting(g: Game, side: Side) -> Iterator[Order]:
    """Only the attacks that are owed: each by the strongest force already paid for that leaves enough for the rest."""
    yield from (orders.Attack(box) for box in attackers.contested_boxes(g))
    paid = by_rank(attackers.unused(g))
    all_but_one = ([unit for unit in paid if unit is not kept] for kept in paid)
    for pool in (paid, *all_but_one, *([unit] for unit in paid)):
        for place in attackers.duties(g):
            if units := attackers.strongest(g, place, pool):
                yield orders.Attack(place, spelled(units))


def _going_on(g: Game, side: Side) -> Iterator[Order]:
    """By the path that the player gave, if any of it is left."""
    yield from (orders.Go(), orders.Stop())
    yield orders.Go(movement.way_out(g))


def _firing(g: Game, side: Side) -> Iterator[Order]:
    guns = [gun for gun in defensive_fire.firers(g, side) if defensive_fire.fires_unless_told(g, gun)]
    salvos = tuple(orders.Salvo(spelled(pool)) for pool in bombardment.pools(guns))
    yield orders.Fire(salvos) if salvos else orders.NoFire()


def _defending(g: Game, side: Side) -> Iterator[Order]:
    if plan := defence.retreat_unless_told(g, side):
        yield orders.Retreat(plan.path, spelled(plan.picks))
    yield orders.Hold()


def _losing(g: Game, side: Side) -> Iterator[Order]:
    units, hits = losses.owed(g, side)
    yield orders.Lose(spelled(losses.by_standing_order(g, g.combat.place, units, hits) or losses.spread(units, hits)))


def _forming_coastal(g: Game, side: Side) -> Iterator[Order]:
    """Declining would cost a VP. The weakest units go, with as many Europeans as are needed."""
    wanted = g.components.scenario.coastal_column
    able = sorted(columns.candidates(g), key=lambda unit: (bool(unit.counter.brigade), unit.strength))
    europeans = [unit for unit in able if unit.counter.european][: wanted.min_european]
    units = [*europeans, *(unit for unit in able if unit not in europeans)][: wanted.units]
    yield from (orders.FormCoastal(spelled(by_rank(units))), orders.NoCoastal())


def _embarking(g: Game, side: Side) -> Iterator[Order]:
    units = evacuation.best(g)
    yield orders.Embark(spelled(units)) if units else orders.EmbarkNone()


_CANDIDATES: Mapping[Stage, Callable[[Game, Side], Iterable[Order]]] = {
    Stage.SETUP: _setting_up,
    Stage.ADMIN: _administering,
    Stage.CHOOSE_HQ: _choosing,
    Stage.ACTIONS: _acting,
    Stage.CONTACT: _going_on,
    Stage.FIRE: _firing,
    Stage.DEFEND: _defending,
    Stage.LOSSES: _losing,
    Stage.ADVANCE: lambda g, side: [orders.Stay()],
    Stage.COASTAL: _forming_coastal,
    Stage.OOS_MOVES: lambda g, side: [orders.Done()],
    Stage.EVACUATION: lambda g, side: [orders.Done()],  # It declares only an evacuation that the player has chosen.
    Stage.EMBARK: _embarking,
}
