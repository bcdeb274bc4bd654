"""Elite snipers, on the ground and in the air (L386-415)."""

from collections.abc import Sequence
from typing import get_args

from pbem.engine.blocks import Block, Notes
from pbem.engine.errors import Illegal
from pbem.games.mogadishu import engagement, orders, units
from pbem.games.mogadishu.data import Quality
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import Context, OwedAnswer, State, Unit
from pbem.games.mogadishu.timing import expect_activation, expect_side, owe, owe_leader, owed_for
from pbem.games.umpire.words import counted, hundredths, inches_text

_GRADES = get_args(Quality)


def snipe(ctx: Context, order: orders.Snipe) -> None:
    """Rolls a sniper's shot, and any attempt to spot him (L387-401, L410, L424)."""
    expect_side(ctx, US, "has elite snipers")
    state, sniper = ctx.state, units.acting(ctx, order.unit)
    if sniper.kind not in ("sniper", "helicopter"):
        raise Illegal(f'{sniper.id} is not an elite sniper. Send "fire {sniper.id} at {order.target[:40]}".')
    target, flying = engagement.lawful_target(ctx, order.target), sniper.kind == "helicopter"
    if flying:
        _expect_steady_platform(state, sniper, order)
    if units.did(state, sniper, "sniped"):
        raise Illegal(f"{sniper.id} has fired in this phase.")
    if not order.interrupt:
        expect_activation(ctx)
        if state.phase.dice.count(1) <= state.phase.ones_spent:
            raise Illegal("A sniper fires on a command die of 1, and you have none left.")
        state.phase.ones_spent += 1
    units.record(state, sniper, "sniped")
    state.phase.us_fired = True
    earlier = sniper.shots.get(target.id, 0)
    sniper.shots[target.id] = earlier + 1
    if ctx.consult("sniper-heli" if flying else "sniper", f"{sniper.id} at {target.id}") == "hit":
        text = f'A sniper hit {target.id}. Roll for effect as if in the open, and enter it with "hit {target.id}".'
        owe(ctx, SNA, "sniped", text, target.id)
    if order.overwatch and not sniper.spotted:
        quality = _GRADES.index(target.quality) - _GRADES.index(sniper.quality)
        modifiers = [("quality", quality), ("earlier shots", earlier)]
        sniper.spotted = (
            ctx.consult("spotting", f"{target.id} for {sniper.id}", modifiers, owner=target.side) == "spotted"
        )


def _expect_steady_platform(state: State, heli: Unit, order: orders.Snipe) -> None:
    if order.overwatch:
        raise Illegal('Nobody needs to spot a helicopter, so leave out "overwatch".')
    if heli.id in state.driven_off:
        raise Illegal("The helicopter was driven off, and cannot attack until the turn ends.")
    if units.did(state, heli, "flew"):
        raise Illegal("The helicopter has moved in this phase, so its sniper cannot fire.")


def picks(state: State, unit: Unit) -> list[str]:
    """The leaders and weapons that a sniper's kill may take instead of the man who fell last (L395)."""
    if not (unit.lost and unit.men):
        return []
    leaders = [each.id for each in (*units.leaders_of(state, unit), unit) if each.leader != "none"]
    return [*leaders, *(weapon for weapon in ("rpg", "lmg") if weapon in (*unit.men, unit.lost[-1]))]


def owe_specialist(ctx: Context, unit: Unit) -> None:
    if picks(ctx.state, unit):
        text = f'The sniper\'s kill may be a leader or a special weapon: send "specialist {unit.id}".'
        owe(ctx, US, "specialist", text, unit.id)


def specialist(ctx: Context, order: orders.Specialist) -> None:
    """Rolls whether the sniper chooses his victim, and applies the choice (L395)."""
    expect_side(ctx, US, "rolls for a sniper's pick")
    unit = units.target(ctx, order.target)
    owed, choices = owed_for(ctx.state, unit.id, "specialist", "pick"), picks(ctx.state, unit)
    if owed is None:
        raise Illegal(f"No sniper's kill on {unit.id} waits for that roll. The SNA player enters the kill first.")
    pick = order.pick or (choices[0] if len(choices) == 1 else "")
    if pick not in choices and (pick or owed.kind == "pick"):
        raise Illegal(f'Pick one of {", ".join(choices)}, as in "specialist {unit.id} {choices[0]}".')
    ctx.state.owed.remove(owed)
    if owed.kind == "specialist" and ctx.consult("specialist", unit.id) != "picked":
        return
    if not pick:
        owe(ctx, US, "pick", f"Pick whom the sniper hit in {unit.id}: {', '.join(choices)}.", unit.id)
        return
    units.restore_man(unit)
    if leader := units.named(ctx.state, pick):
        owe_leader(ctx, leader)
    else:
        units.lose_man(unit, pick)
    ctx.tell(f"The sniper's victim is {pick}. {unit.id} has {units.roster(ctx.state, unit)}.")


def drop_idle_prompts(state: State) -> None:
    """Drops the prompts about units that have since gone, which could never be answered."""

    def idle(owed: OwedAnswer) -> bool:
        unit = units.named(state, owed.unit)
        if unit is None:
            return False
        if owed.kind in ("specialist", "pick") and not picks(state, unit):
            return True
        return unit.place != "table" or (owed.kind == "leader" and unit.leader == "none")

    state.owed = [owed for owed in state.owed if not idle(owed)]


def dead_ground(facts: None, question: orders.DeadGround) -> Sequence[Block]:
    """Answers how much ground a building hides from the helicopter. Each extra storey doubles it (L415)."""
    units.expect_between(question.storeys, 1, 10, "The number of storeys")
    depth = hundredths(question.inches) * 3 * 2 ** (question.storeys - 1) // 2
    building = f'{question.inches}" of a building of {counted(question.storeys, "storey")}'
    return (Notes("Dead ground", (f'Behind {building}, the sniper cannot see for {inches_text(depth)}".',)),)
