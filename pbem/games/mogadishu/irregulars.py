"""Irregulars under fire, in close combat and at the end of a turn (L219-287)."""

from typing import cast, get_args

from pbem.engine.errors import Illegal
from pbem.games.mogadishu import engagement, orders, settings, units
from pbem.games.mogadishu.sides import SNA
from pbem.games.mogadishu.state import Context, Nerve, Unit
from pbem.games.mogadishu.timing import call_test, expect_activation
from pbem.games.umpire.words import counted, dice_text

_STEPS: tuple[Nerve, ...] = get_args(Nerve)
"""The states of an irregular unit, from worst to best."""
_HIGH_RATING = 5
_MOST_INITIATIVES = 6


def _test(ctx: Context, unit: Unit) -> Nerve:
    """Rolls an irregular unit's test (L243-247). Khat is a secret until it first helps."""
    agreed, modifiers = ctx.settings, []
    if unit.khat:
        unit.khat_shown = True
        modifiers.append((f"khat{agreed.mark(settings.KHAT)}", agreed[settings.KHAT]))
    if ctx.data.forces.sna.dice >= _HIGH_RATING:
        modifiers.append((f"command rating{agreed.mark(settings.RATING_BONUS)}", agreed[settings.RATING_BONUS]))
    outcome = ctx.consult(
        f"irregular-{units.size_of(ctx.state, ctx.data, unit).name}", unit.id, modifiers, owner=unit.side
    )
    return "steady" if outcome == "pass" else cast(Nerve, outcome)


def _becomes(ctx: Context, unit: Unit, nerve: Nerve) -> None:
    before, unit.nerve = unit.nerve, nerve
    ctx.tell(f"{unit.id} {'stays' if nerve == before else 'is now'} {nerve}.")
    if nerve == "broken" != before:
        call_test(ctx, SNA, "section breaks", unit.id, f"{unit.id}-state")


def take_shock(ctx: Context, unit: Unit, points: int, *, sniped: bool) -> None:
    """Tests a unit under fire, after its losses (L241-243, L393). No shock is kept, and it never improves."""
    size = units.size_of(ctx.state, ctx.data, unit)
    tested = points >= (1 if sniped else size.test)
    why = "any shock from a sniper forces a test" if sniped else f"it tests at {size.test}"
    figures = counted(units.strength(ctx.state, unit), "figure")
    ctx.tell(f"{unit.id} is {size.name}, {figures}, and takes {counted(points, 'point')}; {why}.")
    if tested:
        _becomes(ctx, unit, min(unit.nerve, _test(ctx, unit), key=_STEPS.index))
    else:
        ctx.tell("No test.")


def melee(ctx: Context, order: orders.Melee) -> None:
    """Deducts motivation's share from close combat dice (L252-263). It divides, as the printed example does."""
    unit = units.acting(ctx, order.unit) if ctx.side == SNA else units.target(ctx, order.unit)
    if unit.kind != "irregulars":
        raise Illegal(f"{unit.id} is not irregular, so motivation takes none of its dice.")
    units.expect_between(order.dice, 1, 200, "The number of dice")
    engagement.attack_with(ctx, unit)
    lost = -(-order.dice // ctx.state.motivation)
    ctx.tell_roll(
        f"{unit.id} in close combat: motivation {ctx.state.motivation} deducts {lost} of {order.dice} dice, "
        f"leaving {order.dice - lost} before other penalties."
    )


def _shaken(ctx: Context, name: str) -> Unit:
    unit = units.acting(ctx, name)
    expect_activation(ctx)
    if unit.kind != "irregulars":
        raise Illegal(f"{unit.id} is not irregular, so it rallies under your rulebook.")
    if unit.nerve == "steady":
        raise Illegal(f"{unit.id} is neither pinned nor broken.")
    return unit


def rally(ctx: Context, order: orders.Rally) -> None:
    """Rolls a leader's dice, all at once, to rally his irregulars (L270)."""
    unit = _shaken(ctx, order.unit)
    if not (leaders := units.leaders_of(ctx.state, unit)):
        raise Illegal(f'No leader is with {unit.id}. Bring one with "lead", or send "recover {unit.id}".')
    if units.did(ctx.state, unit, "rallied") >= len(leaders):
        raise Illegal(f"{unit.id} has been rallied in this phase: a leader rolls all his dice at once.")
    units.expect_between(order.initiatives, 1, _MOST_INITIATIVES, "The number of initiatives")
    units.record(ctx.state, unit, "rallied")
    dice, table = ctx.roll("rally", order.initiatives), ctx.settings.table("rally")
    steps = sum(table.outcome(die) == "better" for die in dice)
    ctx.tell_roll(f"Rally, {unit.id}: {dice_text(dice)}: {counted(steps, 'step')} better.")
    _becomes(ctx, unit, _STEPS[min(_STEPS.index(unit.nerve) + steps, len(_STEPS) - 1)])


def recover(ctx: Context, order: orders.Recover) -> None:
    """Lets pinned or broken irregulars test again (L275)."""
    unit = _shaken(ctx, order.unit)
    if units.did(ctx.state, unit, "recovered"):
        raise Illegal(f"{unit.id} has tried that in this phase. It can try again in your next.")
    units.record(ctx.state, unit, "recovered")
    result = _test(ctx, unit)
    if _STEPS.index(result) < _STEPS.index(unit.nerve) and units.leaders_of(ctx.state, unit):
        ctx.tell("Its leader cancels the worse result.")
        result = unit.nerve
    _becomes(ctx, unit, result)


def end_of_turn(ctx: Context) -> None:
    """Tests every pinned or broken group. One that is broken again flees (L280-287)."""
    for unit in ctx.state.units:
        if unit.kind != "irregulars" or unit.nerve == "steady" or unit.place not in ("table", "melted"):
            continue
        result = _test(ctx, unit)
        if result == unit.nerve == "broken":
            units.move(ctx.state, unit, "removed", "fled")
            ctx.tell(f"{unit.id} flees, and is removed.")
            call_test(ctx, SNA, "section routs", unit.id, f"{unit.id}-place")
        else:
            _becomes(ctx, unit, "steady" if result == "steady" else "pinned")
