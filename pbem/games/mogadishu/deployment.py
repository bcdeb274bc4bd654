"""Coming on to the table and leaving it: deploying, support that is spent, melting away and retiring."""

from pbem.engine.errors import Illegal
from pbem.games.mogadishu import orders, units
from pbem.games.mogadishu.command import spend
from pbem.games.mogadishu.data import Data, SupportItem
from pbem.games.mogadishu.forces import takes_leaders
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import Context, State, Unit
from pbem.games.mogadishu.timing import call_test, expect_activation, expect_lists, expect_side


def twin_before(state: State, unit: Unit) -> Unit | None:
    """The identical unit that must deploy before this one, or else this one's number would give it away."""
    alike = (each for each in state.units if (each.side, each.item) == (unit.side, unit.item) and not each.seen)
    first = next(alike, unit) if unit.item and not unit.seen else unit
    return None if first is unit else first


def deploy(ctx: Context, order: orders.Deploy) -> None:
    state, unit = ctx.state, units.own(ctx, order.unit)
    if unit.place not in ("reserve", "melted"):
        raise Illegal(f"{unit.id} is {units.PLACES[unit.place]}, so it cannot deploy.")
    if unit.kind == "helicopter":
        raise Illegal('The helicopter comes on by "heli warn", "heli edge north" and "heli enter".')
    if unit.attached:
        raise Illegal(f'{unit.id} comes on with his unit: send "deploy {unit.attached}".')
    if twin := twin_before(state, unit):
        raise Illegal(f"Deploy {twin.id} first. The two are alike, and the higher number would give it away.")
    if unit.place == "melted":
        if units.did(state, unit, "melted"):
            raise Illegal(f"{unit.id} melted away in this phase, and can return in a later one.")
        if order.jop in ("", unit.jop):
            raise Illegal(f'{unit.id} left at {unit.jop}, and returns at another point. Name it after "at".')
    if not order.armed or unit.posture != "fired":
        unit.posture = "armed" if order.armed else "unarmed"
    units.move(state, unit, "table")
    units.record(state, unit, "deployed")
    posture = "" if ctx.side == US or unit.kind == "crew" else " armed" if order.armed else " unarmed"
    where = f" at {order.jop}" if order.jop else ""
    ctx.tell(f"{unit.id} deploys{posture}{where}: {unit.name}, {units.roster(state, unit)}.")


def _free_leader(ctx: Context, name: str) -> Unit:
    expect_side(ctx, SNA, "attaches leaders")
    leader = units.deployed(ctx, name)
    if leader.kind != "leader":
        raise Illegal(f"{leader.id} is not a leader who can move between units.")
    if leader.bound and leader.attached:
        raise Illegal(f"{leader.id} was bought for {leader.attached}, and stays with it.")
    _expect_free_to_leave(units.named(ctx.state, leader.attached) or leader)
    return leader


def lead(ctx: Context, order: orders.Lead) -> None:
    leader, unit = _free_leader(ctx, order.leader), units.deployed(ctx, order.unit)
    if not takes_leaders(unit):
        raise Illegal(f"{unit.id} is no unit for a leader to join. Choose men on foot.")
    if leader.attached == unit.id:
        raise Illegal(f"{leader.id} is with {unit.id} already.")
    leader.attached, leader.secured_by = unit.id, ""
    ctx.tell(f"{leader.id} joins {unit.id}.")


def detach(ctx: Context, order: orders.Detach) -> None:
    leader = _free_leader(ctx, order.leader)
    if not leader.attached:
        raise Illegal(f"{leader.id} is on his own already.")
    ctx.tell(f"{leader.id} leaves {leader.attached}.")
    units.detach(ctx.state, leader)


def unspent(state: State, data: Data, side: str) -> list[SupportItem]:
    return [
        item
        for item in data.forces.of(side).support
        if item.use and state.bought[side].count(item.id) > state.used[side].count(item.id)
    ]


def use(ctx: Context, order: orders.Use) -> None:
    """Spends an item of support that is not a unit (L42-44, L61, L169, L561)."""
    expect_lists(ctx)
    left = {item.id: item for item in unspent(ctx.state, ctx.data, ctx.side)}
    if order.item not in left:
        raise Illegal(f'You have no "{order.item[:40]}" to use. You have: {", ".join(left) or "nothing"}.')
    ctx.state.used[ctx.side].append(order.item)
    ctx.tell(f"{left[order.item].label}: {left[order.item].use}")


def _expect_free_to_leave(unit: Unit) -> None:
    if unit.held:
        raise Illegal(f"{unit.id} was secured, and cannot move away until your next phase is over.")


def _leaving(ctx: Context, name: str) -> Unit:
    expect_side(ctx, SNA, "takes units off the table")
    unit = units.acting(ctx, name)
    expect_activation(ctx)
    _expect_free_to_leave(unit)
    return unit


def melt(ctx: Context, order: orders.Melt) -> None:
    """Takes an SNA unit off the table for a pip, to return at another jump-off point (L13)."""
    unit = _leaving(ctx, order.unit)
    leader = units.deployed(ctx, order.leader) if order.leader else next(iter(units.leaders_of(ctx.state, unit)), unit)
    if leader.leader == "none":
        raise Illegal(f'It takes a leader to melt {unit.id} away. Attach one, or name one after "by".')
    spend(ctx, 1)
    units.move(ctx.state, unit, "melted")
    units.record(ctx.state, unit, "melted")
    unit.jop = order.jop
    ctx.tell(f'{unit.id} melts away at {order.jop}, unseen by any enemy within 12".')


def retire(ctx: Context, order: orders.Retire) -> None:
    """Takes an SNA unit off the table for good, and rolls for its dispersal (L338-342)."""
    unit = _leaving(ctx, order.unit)
    ctx.tell(f'{unit.id} leaves for good, unseen by any enemy within 12".')
    dispersed = ctx.consult(f"retire-{order.way}", unit.id) == "dispersed"
    ctx.state.withdrawing = True
    units.move(ctx.state, unit, "retired", "dispersed" if dispersed else "")
    if dispersed:
        call_test(ctx, SNA, "section wiped out", f"{unit.id} dispersed", f"{unit.id}-place")
