"""The rules of engagement (L290-310)."""

from typing import Literal

from pbem.engine.errors import Illegal
from pbem.games.mogadishu import orders, settings, units
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import Context, State, Unit
from pbem.games.mogadishu.timing import call_test, expect_activation, expect_side
from pbem.games.umpire.words import counted

Threat = Literal["none", "armed", "open"]


def threat(unit: Unit) -> Threat:
    """Whether US troops may fire at an SNA unit never, on a leader's order, or freely (L295, L303-309)."""
    if unit.kind == "crew" or unit.posture == "fired":
        return "open"
    return "armed" if unit.posture == "armed" else "none"


def lawful_target(ctx: Context, name: str) -> Unit:
    """The enemy unit of this name, if the rules of engagement allow an attack on it (L294, L399, L428)."""
    if any(crowd.id == name for crowd in ctx.state.crowds):
        raise Illegal(f'Civilians are no target. If fire kills some, send "civilians {name} killed 1 by us".')
    unit = units.target(ctx, name)
    if unit.side == SNA and threat(unit) == "none":
        raise Illegal(f"{unit.id} is unarmed, so it cannot be fired on or assaulted. Secure and search it.")
    if unit.kind == "helicopter":
        raise Illegal('Fire at a helicopter is given as in "aa g1 at heli rpg".')
    return unit


def attack_with(ctx: Context, unit: Unit) -> None:
    """Records an SNA unit's attack, which makes it a target for all until it caches its weapons (L309)."""
    if threat(unit) == "none":
        raise Illegal(f'{unit.id} is unarmed, so it cannot fight. It first spends a phase on "arm {unit.id}".')
    if threat(unit) != "open":
        ctx.tell(f"{unit.id} has attacked, so any US unit may now fire at it.")
    unit.posture = "fired"
    units.record(ctx.state, unit, "attacked")


def spend_round(ctx: Context, unit: Unit) -> None:
    """Uses up one of the unit's RPG rounds (L92)."""
    if "rpg" not in unit.men:
        raise Illegal(f"{unit.id} has no RPG.")
    if not (rounds := units.rounds_of(ctx.data, unit)):
        raise Illegal(f"{unit.id} has fired its last RPG round.")
    unit.rounds = rounds - 1
    ctx.tell(f"{unit.id} has {counted(unit.rounds, 'RPG round')} left.", SNA)


def fire(ctx: Context, order: orders.Fire) -> None:
    unit = units.acting(ctx, order.unit)
    if unit.kind in ("sniper", "helicopter"):
        raise Illegal(f'An elite sniper fires as in "snipe {unit.id} at {order.target[:40]}".')
    if not unit.figures:
        raise Illegal(f"{unit.id} has nobody to fire.")
    target = lawful_target(ctx, order.target)
    if ctx.side == SNA:
        if target.kind == "sniper" and not target.spotted:
            raise Illegal(f"{target.id} cannot be fired on until a unit on overwatch has spotted him.")
        attack_with(ctx, unit)
    else:
        if threat(target) == "armed" and not (order.leader or units.did(ctx.state, unit, f"caught {target.id}")):
            advice = 'If one activated the unit, add "leader".'
            raise Illegal(f"{target.id} has not attacked yet, so fire at it needs a leader's order. {advice}")
        ctx.state.phase.us_fired = True
    ctx.tell(" ".join([f"{unit.id} may fire at {target.id}.", *_cautions(ctx, single=order.single)]))


def _cautions(ctx: Context, *, single: bool) -> list[str]:
    """The reminders that go with permission to fire (L297-299, L305, L310)."""
    cautions = []
    if any(crowd.present for crowd in ctx.state.crowds):
        cautions.append('Keep the line of fire 2" from civilians, and covering fire 4".')
    if ctx.side == US:
        cautions.append("Single shots: no MG or HE." if single else 'Hits spread to all within 4" of the target.')
        if ctx.settings.origin(settings.ZONES.key) == "players":
            cautions.append(f"Mind the zones: {ctx.settings[settings.ZONES]}")
    return cautions


def rpg(ctx: Context, order: orders.Rpg) -> None:
    """Fires an RPG round (L88-92)."""
    expect_side(ctx, SNA, "has RPGs")
    unit = units.acting(ctx, order.unit)
    spend_round(ctx, unit)
    attack_with(ctx, unit)
    ctx.tell(f"{unit.id} fires an RPG, which takes a leader's initiative.")


def _switching(ctx: Context, name: str) -> Unit:
    """The SNA unit of this name, if it can spend its activation on arming or caching (L302)."""
    expect_side(ctx, SNA, "arms units and caches weapons")
    unit = units.acting(ctx, name)
    expect_activation(ctx)
    if unit.kind == "crew":
        raise Illegal(f"{unit.id} cannot hide its weapon: it is always a threat.")
    if any(units.did(ctx.state, unit, deed) for deed in ("attacked", "deployed", "rallied", "recovered")):
        raise Illegal(f"That takes a whole activation, and {unit.id} has acted in this phase.")
    return unit


def arm(ctx: Context, order: orders.Arm) -> None:
    unit = _switching(ctx, order.unit)
    if unit.posture != "unarmed":
        raise Illegal(f"{unit.id} is armed already.")
    unit.posture, unit.secured_by = "armed", ""
    units.record(ctx.state, unit, "armed")
    ctx.tell(f"{unit.id} takes up its weapons. US units on overwatch may react.")


def cache(ctx: Context, order: orders.Cache) -> None:
    """Hides a unit's weapons, so that it is no longer a threat (L304)."""
    unit = _switching(ctx, order.unit)
    if unit.posture == "unarmed":
        raise Illegal(f"{unit.id} is unarmed already.")
    unit.posture = "unarmed"
    units.record(ctx.state, unit, "cached")
    ctx.tell(f"{unit.id} caches its weapons, out of all enemy sight, and is a threat no longer.")


def _on_foot(ctx: Context, name: str) -> Unit:
    unit = units.acting(ctx, name)
    if not unit.figures:
        raise Illegal(f"{unit.id} has no men on the ground to do that.")
    return unit


def react(ctx: Context, order: orders.React) -> None:
    """Rolls for a US unit on overwatch to catch a unit that is arming (L300)."""
    expect_side(ctx, US, "reacts to arming")
    unit, target = _on_foot(ctx, order.unit), units.target(ctx, order.target)
    if not units.did(ctx.state, target, "armed"):
        raise Illegal(f"{target.id} has not armed in this phase, so there is nothing to react to.")
    if units.did(ctx.state, unit, f"watched {target.id}"):
        raise Illegal(f"{unit.id} has had its roll against {target.id}.")
    units.record(ctx.state, unit, f"watched {target.id}")
    if ctx.consult("react", f"{unit.id} on {target.id}") == "seen":
        units.record(ctx.state, unit, f"caught {target.id}")


def secure(ctx: Context, order: orders.Secure) -> None:
    """Holds an unarmed unit for a later search (L301)."""
    expect_side(ctx, US, "secures units")
    unit, target = _on_foot(ctx, order.unit), units.target(ctx, order.target)
    expect_activation(ctx)
    if threat(target) != "none":
        raise Illegal(f"{target.id} is armed, and only an unarmed unit can be secured.")
    if target.held and is_secured(ctx.state, target):
        raise Illegal(f"{target.id} is secured already, by {target.secured_by}.")
    target.secured_by, target.held = unit.id, True
    units.record(ctx.state, target, "secured")
    ctx.tell(f"{unit.id} secures {target.id}, which cannot move away in its next phase.")


def is_secured(state: State, unit: Unit) -> bool:
    guard = units.named(state, unit.secured_by)
    return guard is not None and guard.place == "table"


def search(ctx: Context, order: orders.Search) -> None:
    """Searches a secured unit, which is arrested or sent home (L301)."""
    expect_side(ctx, US, "searches units")
    target = units.target(ctx, order.target)
    expect_activation(ctx)
    if not is_secured(ctx.state, target):
        raise Illegal(f'{target.id} is not secured. First send, for one, "secure {target.id} by r1".')
    if units.did(ctx.state, target, "secured"):
        raise Illegal(f"Securing {target.id} takes this phase. Search it in a later one.")
    arrested = ctx.consult("search", target.id) == "arrested"
    units.move(ctx.state, target, "removed", "arrested" if arrested else "sent home")
    if arrested:
        call_test(ctx, SNA, "section wiped out", f"{target.id} arrested", f"{target.id}-place")
