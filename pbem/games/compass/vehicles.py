"""Difficult going, breakdown and repair (L4-11)."""

from pbem.engine.errors import Illegal
from pbem.engine.made_up import in_order
from pbem.games.compass import orders
from pbem.games.compass.pieces import own
from pbem.games.compass.settings import REPAIR
from pbem.games.compass.state import BattleState, Context, Vehicle, battle_of
from pbem.games.umpire.settings import MARKS
from pbem.games.umpire.words import dice_text, listed, sum_text

HELD = ("bogged", "stuck")
STATUSES = ("running", *HELD, *REPAIR, "abandoned")


def new_turn(ctx: Context, battle: BattleState) -> None:
    if freed := [name for name, vehicle in battle.vehicles.items() if vehicle.status in HELD]:
        ctx.tell(f"Free to move again: {listed(freed)}.")
    for vehicle in battle.vehicles.values():
        vehicle.status = "running" if vehicle.status in HELD else vehicle.status
        vehicle.rolled, vehicle.busy, vehicle.announced = False, False, ()


def going(ctx: Context, order: orders.Going) -> None:
    """Rolls for difficult going, where only a double matters (L4)."""
    name, battle = order.vehicle, battle_of(ctx, "going")
    vehicle = _able_to_act(ctx, battle, name)
    if vehicle.rolled:
        raise Illegal(f"{name} has rolled for going this turn already.")
    if vehicle.status != "running":
        raise Illegal(f"{name} cannot move: it {_trouble(vehicle)}.")
    if vehicle.busy:
        raise Illegal(f"{name} has spent this turn on its repair.")
    vehicle.rolled, vehicle.announced = True, order.actions
    dice, doubles = ctx.roll("going", 2), ctx.settings.table("doubles")
    outcome = doubles.outcome(dice[0]) if dice[0] == dice[1] else "moves"
    ctx.tell_roll(f"Difficult going{MARKS[doubles.origin]}, {name}: {dice_text(dice)}: {doubles.outcomes[outcome]}.")
    if outcome == "bogged":
        vehicle.status = outcome
    elif outcome == "breakdown":
        _break_down(ctx, name, vehicle)
    if vehicle.status in HELD:
        ctx.tell(
            f"{name} may still {listed(order.actions)}." if order.actions else f"{name} announced no other action."
        )


def breakdown(ctx: Context, order: orders.Breakdown) -> None:
    vehicle = _own_vehicle(ctx, battle_of(ctx), order.vehicle)
    if vehicle.status in REPAIR:
        raise Illegal(f"{order.vehicle} {_trouble(vehicle)} already.")
    _break_down(ctx, order.vehicle, vehicle)


def repair(ctx: Context, order: orders.Repair) -> None:
    """Rolls to mend a fault (L8-10). The roll must exceed the setting, and only a minor fault leaves an action."""
    name = order.vehicle
    vehicle = _able_to_act(ctx, battle_of(ctx), name)
    fault = vehicle.status
    if fault not in REPAIR:
        raise Illegal(f"{name} has no fault to mend.")
    if vehicle.busy:
        raise Illegal(f"{name} can try a repair once a turn, from the turn after its fault.")
    dice, needed = ctx.roll("repair", 2), ctx.settings[REPAIR[fault]] + 1
    mended = sum(dice) >= needed
    vehicle.status, vehicle.busy = "running" if mended else fault, not (mended and fault == "minor")
    what = "not mended" if not mended else f"mended, with {'no' if vehicle.busy else 'one'} action this turn"
    ctx.tell_roll(f"Repair, {name}: {sum_text(dice)}, needing {needed}: {what}.")


def _break_down(ctx: Context, name: str, vehicle: Vehicle) -> None:
    outcome = ctx.consult("breakdown", name)
    if outcome != "misfire":
        vehicle.status = outcome
    if outcome not in ("misfire", "stuck"):
        vehicle.busy, vehicle.announced = True, ()


def _own_vehicle(ctx: Context, battle: BattleState, name: str) -> Vehicle:
    vehicle = own(ctx, battle.vehicles, "vehicle", name)
    if vehicle.status == "abandoned":
        raise Illegal(f"{name} is abandoned for the rest of the battle.")
    return vehicle


def _able_to_act(ctx: Context, battle: BattleState, name: str) -> Vehicle:
    """The side's vehicle of this name, unless it is under a sandstorm, where nothing activates (L30)."""
    vehicle = _own_vehicle(ctx, battle, name)
    for storm_name, storm in battle.storms.items():
        if name in storm.under:
            raise Illegal(
                f"{name} is under the storm {storm_name}. If it is clear now, send: under {in_order(storm_name)}"
            )
    return vehicle


def _trouble(vehicle: Vehicle) -> str:
    return f"has a {vehicle.status} fault" if vehicle.status in REPAIR else f"is {vehicle.status} for this turn"
