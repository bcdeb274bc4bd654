"""The half hour: sealed orders, the air, the tables, and the clock."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from pbem.engine.contract import OrderRef
from pbem.engine.errors import Illegal, OutOfTurn
from pbem.engine.orders import Order
from pbem.games.keren import air, bombardment, flight_plans, forces, logistics, reinforcements, victory
from pbem.games.keren.battle import Battle, Context, expect_tables
from pbem.games.keren.data import Data
from pbem.games.keren.settings import START, SUPPLY, air_forces
from pbem.games.keren.state import IN_THE_AIR, Placement, SideSecrets, State, SupplyMarker, TurnStep
from pbem.games.keren.words import BRITISH, CINC, ENEMY, HALF_HOUR, ITALIAN
from pbem.games.umpire.base import BaseRules, Decision
from pbem.games.umpire.orders import Sealed
from pbem.games.umpire.state import copied
from pbem.games.umpire.words import listed


class Done(Order, frozen=True):
    """You have finished this half hour on the tables, or your reorganising in a halt."""

    syntax = "done"
    public = True


def begin(ctx: Context) -> None:
    b, state = Battle.of(ctx), ctx.state
    state.clock, state.credits = ctx.settings[START], ctx.data.figures.free_reserves
    state.aircraft = air_forces(ctx.data, ctx.settings)
    for side in ctx.rules.sides:
        placements = {each.id: Placement(each.seat) for each in b.formations(side)}
        state.staffs[side] = SideSecrets(
            placements, [SupplyMarker(f"S{at + 1}") for at in range(ctx.settings[SUPPLY[side]])]
        )
    ctx.heading("Deployment")


def with_draft(rules: BaseRules[State, Data], state: State, side: str, draft: Sequence[Sealed]) -> Battle:
    """A copy of the battle with a side's draft applied. It raises the refusal of any illegal line."""
    b = Battle(rules, msgspec.structs.replace(state, staffs=state.staffs | {side: copied(state.staffs[side])}))
    for order in draft:
        _file(b, side, order, (0, 0))
    return b


def resolve(ctx: Context, drafts: Mapping[str, Sequence[Sealed]]) -> None:
    b = Battle.of(ctx)
    for side in ctx.rules.sides:
        for order, line in zip(drafts[side], ctx.kit.drafts[side], strict=True):
            if text := _file(b, side, order, line.order):
                ctx.tell(text, side)
    if ctx.state.step is TurnStep.DEPLOYMENT:
        _open_half_hour(ctx)
    else:
        air.take_off(ctx)


def _file(b: Battle, side: str, order: Sealed, ref: OrderRef) -> str:
    deploying = b.state.step is TurnStep.DEPLOYMENT
    if isinstance(order, forces.Deploy | forces.DeployWith):
        if not deploying:
            raise Illegal('Deployment is over. Use "move" and "attach".')
        forces.deploy(b, side, order)
        return ""
    if deploying:
        raise Illegal("Deploy and seal first. Plans and supply go into the orders that follow.")
    if isinstance(order, logistics.Send):
        return logistics.send(b, side, order)
    if isinstance(order, bombardment.Bombard):
        return bombardment.plan(b, side, order, ref)
    assert isinstance(order, flight_plans.Fly)
    return flight_plans.plan(b, side, order, ref)


def done(ctx: Context, order: Done) -> None:
    if ctx.state.step in (TurnStep.DEPLOYMENT, TurnStep.ORDERS):
        raise OutOfTurn('The commanders-in-chief are writing their orders, which they end with "seal".')
    expect_tables(ctx)
    if ctx.state.step is TurnStep.REORGANISING and ctx.seat == CINC[ITALIAN]:
        ctx.state.step = TurnStep.TABLES
        ctx.tell("The halt is over, and the fighting goes on.")
    elif ctx.state.step is not TurnStep.TABLES:
        raise OutOfTurn('A halt is under way. Send "done" once the fighting has gone on.')
    elif ctx.seat in ctx.state.done:
        raise Illegal("You have finished this half hour already.")
    else:
        ctx.state.done.append(ctx.seat)
        ctx.tell(f"{ctx.rules.named(ctx.seat)} has finished the half hour.")


def advance(ctx: Context) -> None:
    """Moves on through the steps of the half hour until one needs a player."""
    state = ctx.state
    if state.kit.over:
        return
    while state.step in IN_THE_AIR and not any(flight.awaited for flight in state.flights):
        if state.step is TurnStep.OUTWARD:
            air.attack(ctx)
        elif state.step is TurnStep.ATTACK:
            air.fly(ctx, TurnStep.HOMEWARD)
        else:
            air.land(ctx)
            state.step = TurnStep.TABLES
            bombardment.open_fire(ctx)
    if state.step is TurnStep.TABLES and not state.kit.waiting and not _fighting(ctx.rules, state):
        state.clock += HALF_HOUR
        state.done, state.shoots, state.flights, state.halts = [], [], [], 0
        if state.clock >= Battle.of(ctx).end:
            victory.end(ctx, "Time is up.")
        else:
            _open_half_hour(ctx)


def _open_half_hour(ctx: Context) -> None:
    state = ctx.state
    state.step = TurnStep.ORDERS
    ctx.heading(Battle.of(ctx).now)
    for staff in state.staffs.values():
        logistics.restock(staff)
    for plane in state.aircraft:
        if plane.status == "grounded" and 0 < plane.mended_at <= state.clock:
            plane.status = "ready"
            ctx.tell(f"{plane.id} can fly again.")


def _fighting(rules: BaseRules[State, Data], state: State) -> list[str]:
    """The seats that have not sent "done". Those with no troops on a table count too, since that is a secret."""
    return [seat for seat in rules.players if seat not in state.done]


def decisions(b: Battle) -> Iterator[Decision]:
    state = b.state
    for flight in air.unreported(state):
        matter = f"{state.step} {flight.id}"
        if state.step is TurnStep.ATTACK:
            edge = b.layout.entered_from(flight.side, flight.route)
            text = f"{flight.id} comes onto {flight.route[-1]} from the {edge}: report what it sees in the open."
            yield Decision(flight.side, matter, text, "Reporting targets.", timed=False)
        else:
            guns, leg = air.guns_bearing(b, flight), "out" if state.step is TurnStep.OUTWARD else "home"
            advice = f"Roll for {listed(guns)}, and report the flak." if guns else "No gun of yours may fire: say so."
            text = f"{flight.id} is on its way {leg}. {advice}"
            yield Decision(ENEMY[flight.side], matter, text, "Reporting flak.", timed=False)
    halt = f"{b.now} {state.halts}"
    if state.step is TurnStep.TABLES:
        text = f'{b.now}: fight the half hour on the tables, report losses and objectives, then send "done".'
        for seat in _fighting(b.rules, state):
            yield Decision(seat, f"tables {halt} {seat}", text, "Fighting on the tables.", timed=False)
    elif state.step is TurnStep.HALT and not state.kit.is_reported(reinforcements.ELIGIBLE):
        text = "Halt: report the damaged formations that are out of direct fire, or that pull back out of it."
        yield Decision(BRITISH, f"halt {halt}", text, "Reporting who gets replacements.", timed=False)
    elif state.step is TurnStep.REORGANISING:
        text = 'Halt: reorganise your units, though not their HQs, call a reserve if you wish, then send "done".'
        yield Decision(CINC[ITALIAN], f"reorganise {halt}", text, "Reorganising.", timed=False)
