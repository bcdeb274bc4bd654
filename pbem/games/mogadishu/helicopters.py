"""The sniper's helicopter, the attack helicopter, and fire at both (L417-515)."""

from typing import Annotated, Literal

from pbem.engine.errors import Illegal
from pbem.games.mogadishu import command, engagement, orders, politics, settings, units
from pbem.games.mogadishu.orders import UNIT, Edge, UnitId
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import Context, Gunship, Unit
from pbem.games.mogadishu.timing import call_test, expect_activation, expect_phase, expect_side
from pbem.games.umpire.orders import Declaration
from pbem.games.umpire.words import dice_text

_WEAPONS = {"rpg": ["RPG"], "light": ["light AA"], "heavy": ["heavy AA"], "other": []}
_WIDE = {"true": 0, "one": 1, "two": 2, "three": 3, "four": 4}
_NEXT = {"ready": "heli warn", "warned": "heli edge north", "marked": "heli enter"}


class Heli(Declaration, frozen=True):
    """The sniper's helicopter: warn before your command dice, enter once its edge is marked, or move."""

    syntax = "heli {step}"
    step: Literal["warn", "enter", "move"]


class HeliEdge(Declaration, frozen=True):
    """After the warning, spend the helicopter's activation to mark where it will come on."""

    syntax = "heli edge {edge}"
    edge: Edge


class CallGunship(Declaration, frozen=True):
    """For the US: give up a phase earned by sixes, and fly the attack helicopter in from this edge."""

    syntax = "gunship {edge}"
    edge: Edge


class Strafe(Declaration, frozen=True):
    """The attack helicopter fires, once a sortie. Name one or two targets to have them checked."""

    syntax = "strafe {kind} [at {targets}] [{doorgun}]"
    kind: Literal["infantry", "vehicle"]
    targets: Annotated[tuple[str, ...], UNIT] = ()
    doorgun: bool = False


class AntiAir(Declaration, frozen=True):
    """An SNA unit fires at a helicopter. "stationary" is for the sniper's; "doorgun" and "loaded" for the gunship."""

    syntax = "aa {unit} at {aircraft} {weapon} [shock {shock}] [{stationary}] [{doorgun}] [{loaded}]"
    unit: UnitId
    aircraft: Literal["heli", "gunship"]
    weapon: Literal["rpg", "light", "heavy", "other"]
    shock: int = 0
    stationary: bool = False
    doorgun: bool = False
    loaded: bool = False


def _heli(ctx: Context, step: str) -> Unit:
    """The sniper's helicopter, if `step` is the next in its fixed sequence (L422)."""
    expect_side(ctx, US, "flies helicopters")
    heli = units.own(ctx, "heli")
    if heli.place not in ("reserve", "table"):
        raise Illegal("The helicopter is out of the battle.")
    due = "heli move" if heli.place == "table" else _NEXT[ctx.state.approach]
    if step != due.split()[1]:
        raise Illegal(f'The helicopter\'s next step is "{due}".')
    return heli


def _activate(ctx: Context, heli: Unit, deed: str) -> None:
    expect_activation(ctx)
    if units.did(ctx.state, heli, "sniped"):
        raise Illegal("Its sniper has fired in this phase, so the helicopter cannot move.")
    if units.did(ctx.state, heli, "flew") or units.did(ctx.state, heli, "marked"):
        raise Illegal("The helicopter has had its activation in this phase. Wait for your next.")
    units.record(ctx.state, heli, deed)


def heli(ctx: Context, order: Heli) -> None:
    state, unit = ctx.state, _heli(ctx, order.step)
    if order.step == "warn":
        if state.phase.side == US and (state.phase.rolled or state.phase.sortie):
            raise Illegal("The warning comes before your command dice. Give it before you next roll them.")
        state.approach = "warned"
        ctx.tell("A helicopter is heard. Its edge is marked next, on a 3.")
        return
    _activate(ctx, unit, "flew")
    units.move(state, unit, "table")
    how = f"flies straight in from the {state.edge}" if order.step == "enter" else "moves"
    ctx.tell(f"The helicopter {how}, on a 3. Overwatch and interrupts may fire at it.")


def heli_edge(ctx: Context, order: HeliEdge) -> None:
    _activate(ctx, _heli(ctx, "edge"), "marked")
    ctx.state.approach, ctx.state.edge = "marked", order.edge
    ctx.tell(f"Mark the {order.edge} edge: the helicopter comes on there at its next activation.")


def gunship(ctx: Context, order: CallGunship) -> None:
    """Calls the attack helicopter (L460-465). If called in the phase of the sixes, it ends that phase first."""
    expect_side(ctx, US, "flies helicopters")
    expect_phase(ctx)
    state = ctx.state
    if state.phase.sortie or not (state.phase.sixes > 1 if state.phase.rolled else state.phase.earned):
        raise Illegal("The attack helicopter takes the place of a phase earned by two or more sixes.")
    _expect_not_driven_off(ctx)
    if state.phase.rolled:
        command.end_phase(ctx, orders.EndPhase(again=True))
    state.phase.sortie, state.gunship = True, Gunship(order.edge)
    ctx.tell(f"The attack helicopter flies straight in from the {order.edge}. Units on overwatch may fire at it first.")


def _expect_not_driven_off(ctx: Context) -> None:
    if "gunship" in ctx.state.driven_off:
        raise Illegal("The attack helicopter was driven off, and cannot attack until the turn ends.")


def strafe(ctx: Context, order: Strafe) -> None:
    """Rolls the attack helicopter's fire (L495-515)."""
    expect_side(ctx, US, "flies helicopters")
    state, aircraft = ctx.state, ctx.state.gunship
    if aircraft is None or aircraft.fired or not state.phase.sortie:
        raise Illegal('The attack helicopter fires once, in the phase that "gunship" calls it in.')
    _expect_not_driven_off(ctx)
    if len({engagement.lawful_target(ctx, name).id for name in order.targets}) > 2:
        raise Illegal('It attacks one unit, or two within 24" of each other.')
    if all(engagement.threat(unit) == "none" for unit in units.independent(state, SNA)):
        raise Illegal('No lawful target is on the table. Send "endphase".')
    aircraft.fired = state.phase.us_fired = True
    state.bearing = None
    if order.kind == "infantry":
        if wide := _WIDE[ctx.consult("deviation")]:
            _scatter(ctx, "deviation", wide, "The fire deviates")
        radius = f'{ctx.settings[settings.IMPACT]}"{ctx.settings.mark(settings.IMPACT)}'
        ctx.tell(f"All within {radius} of where it lands share the hits. Cover is a level worse, except in a bunker.")
    if order.doorgun:
        ctx.tell("Roll the door guns as a vehicle's internal weapon.")
    else:
        ctx.tell_roll(f"The attack helicopter fires: {dice_text(ctx.roll('strafe', ctx.data.figures.gunship_dice))}.")


def _scatter(ctx: Context, purpose: str, count: int, what: str) -> None:
    dice, hour = ctx.roll(purpose, count, owner=US), ctx.bearing("direction", owner=US)
    ctx.state.bearing = (hour, f'{what} {sum(dice)}"')
    ctx.tell_roll(f"{what} {sum(dice)}\" ({dice_text(dice)}) towards {hour} o'clock; {ctx.settings.clock_face}.")


def anti_air(ctx: Context, order: AntiAir) -> None:
    """Rolls fire at either helicopter, and its effect (L430-457, L469-492)."""
    expect_side(ctx, SNA, "fires at helicopters")
    unit, sniper = units.acting(ctx, order.unit), order.aircraft == "heli"
    aircraft = units.target(ctx, "heli") if sniper else None
    if not sniper and ctx.state.gunship is None:
        raise Illegal("No attack helicopter is on the table.")
    _expect_fit_to_fire(unit, order)
    if order.weapon == "rpg":
        engagement.spend_round(ctx, unit)
    engagement.attack_with(ctx, unit)
    key, weapon = f"aa-{order.aircraft}", _WEAPONS[order.weapon]
    flags = {"stationary": order.stationary, "door gun": order.doorgun, "overloaded": order.loaded}
    shock = ("shock", order.shock * ctx.settings.table(key).modifiers["a point of shock"])
    if ctx.consult(key, unit.id, [*weapon, *(flag for flag, holds in flags.items() if holds), shock]) == "miss":
        return
    effect = ctx.consult("aa-effect", modifiers=weapon)
    if effect == "driven-off":
        ctx.state.driven_off = sorted({*ctx.state.driven_off, order.aircraft})
        return
    if effect == "down":
        politics.score(ctx, ctx.data.figures.political.helicopter, "a helicopter shot down", ["heli-place"] * sniper)
    if aircraft:
        _sniper_lost(ctx, aircraft, down=effect == "down")
    else:
        ctx.state.gunship = None
        if effect == "down" and ctx.consult("crash", modifiers=["helicopter"], owner=US) == "on":
            _scatter(ctx, "crash", ctx.data.figures.crash_dice, "The helicopter crashes")


def _expect_fit_to_fire(unit: Unit, order: AntiAir) -> None:
    if unit.nerve != "steady":
        raise Illegal(f"{unit.id} is {unit.nerve}, so it cannot fire at a helicopter.")
    units.expect_between(order.shock, 0, 99, "Shock")
    if order.shock and unit.kind == "irregulars":
        raise Illegal('Irregulars keep no shock, so leave out "shock".')
    if order.weapon == "light" and (unit.wrecked or not unit.light_aa):
        raise Illegal(f'{unit.id} has no AA gun. Its weapon is "rpg" or "other".')
    if order.aircraft == "heli" and (order.doorgun or order.loaded):
        raise Illegal('"doorgun" and "loaded" count only against the attack helicopter.')
    if order.aircraft == "gunship" and order.stationary:
        raise Illegal('"stationary" counts only against the sniper\'s helicopter.')


def _sniper_lost(ctx: Context, aircraft: Unit, *, down: bool) -> None:
    """Removes the sniper's helicopter, and calls for the US morale tests (L456-457)."""
    fate = "shot down" if down else "damaged"
    units.move(ctx.state, aircraft, "removed", fate)
    ctx.tell(f"The helicopter {'crashes off the table' if down else 'does not return'}.")
    for event in ("support unit killed", "junior leader killed") if down else ("support unit routs",):
        call_test(ctx, US, event, f"helicopter {fate}", f"{aircraft.id}-place")
