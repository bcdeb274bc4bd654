"""Losses: body armour, critical wounds, leaders, vehicles and prisoners (L321-326, L347-384)."""

from collections import Counter

from msgspec.structs import replace

from pbem.engine.errors import Illegal
from pbem.games.mogadishu import engagement, irregulars, orders, politics, settings, snipers, units
from pbem.games.mogadishu.morale import raise_motivation
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import Context, Unit
from pbem.games.mogadishu.timing import call_test, expect_activation, expect_side, owe, owe_leader, owed_for
from pbem.games.umpire.words import counted, dice_text

_US_CASUALTIES = "US casualties"


def _exposed(ctx: Context, name: str) -> Unit:
    unit = units.deployed(ctx, name)
    if unit.kind == "helicopter":
        raise Illegal('All fire at the helicopter is rolled by the SNA player\'s "aa".')
    return unit


def hit(ctx: Context, order: orders.Hit) -> None:
    unit = _exposed(ctx, order.unit)
    owed = owed_for(ctx.state, unit.id, "melee" if order.melee else "sniped")
    units.expect_between(max(order.kills, order.shock), 0, 999, "Kills and shock")
    if not (order.kills or order.shock or owed):
        raise Illegal(f'Say what the attack did, as in "hit {unit.id} kills 1 shock 2".')
    if not (unit.figures or owed):
        raise Illegal(f'{unit.id} has no figures. If it is destroyed, send "lost {unit.id}".')
    if unit.kind == "leader" and order.kills and not owed:
        raise Illegal(f'Roll for a leader under your rulebook, then send "leaderhit {unit.id} killed" or "wounded".')
    if Counter(order.losing) - Counter(unit.men) or len(order.losing) > order.kills:
        raise Illegal(f'After "losing" name a weapon for each kill at most. {unit.id} has: {", ".join(unit.men)}.')
    if owed:
        ctx.state.owed.remove(owed)
    if unit.side == US:
        _through_armour(ctx, unit, order)
    else:
        _on_militia(ctx, unit, order, sniped=bool(owed) and not order.melee)


def _remove_men(ctx: Context, unit: Unit, count: int, losing: tuple[str, ...] = ()) -> int:
    """Removes casualties, and returns how many men fell. Any left over hit the unit's own leader."""
    fallen = min(count, len(unit.men))
    for weapon in [*losing, *[""] * fallen][:fallen]:
        units.lose_man(unit, weapon)
        units.record(ctx.state, unit, "casualty")
    if count > fallen and unit.leader != "none":
        owe_leader(ctx, unit)
    return fallen


def _on_militia(ctx: Context, unit: Unit, order: orders.Hit, *, sniped: bool) -> None:
    """Applies a hit to an SNA unit (L241-243, L266-267)."""
    ctx.state.phase.us_fired |= not order.melee
    if fallen := _remove_men(ctx, unit, order.kills, order.losing):
        ctx.tell(f"{unit.id} loses {counted(fallen, 'man', 'men')}, and has {units.roster(ctx.state, unit)}.")
        count_survivors(ctx, unit)
    if not unit.men:
        return
    if unit.kind != "irregulars":
        ctx.tell(f"{unit.id} is not irregular: mark its {order.shock} shock under your rulebook.")
    elif order.melee in ("won", "drawn"):
        ctx.tell(f"{unit.id} did not lose the close combat, so it ignores shock.")
    else:
        irregulars.take_shock(ctx, unit, 2 * order.kills + order.shock, sniped=sniped)
    if sniped and fallen:
        snipers.owe_specialist(ctx, unit)


def _through_armour(ctx: Context, unit: Unit, order: orders.Hit) -> None:
    """Applies a hit to a US unit: the body armour save first, and then the wound dice (L353, L374-382)."""
    saved, had_men = min(1, order.kills), bool(unit.men)
    casualties = order.kills - saved
    ctx.tell(f"{'Body armour stops one casualty. ' * saved}Mark {order.shock + saved} shock on {unit.id}.")
    if not casualties:
        return
    leader_falls = unit.rank == "team" and unit.leader != "none" and casualties >= len(unit.men)
    if leader_falls:
        ctx.tell(f"{unit.id} has as many casualties as men, so one of them is its team leader.")
        _leader_falls(ctx, unit, "killed")
    fallen = _remove_men(ctx, unit, casualties - leader_falls, order.losing)
    for _ in range(fallen):
        first, second = dice = ctx.roll("wound", 2, owner=unit.side)
        ctx.tell_roll(
            f"Casualty in {unit.id}: {dice_text(dice)}: {'critically wounded' if first == second else 'killed'}."
        )
        if first == second:
            unit.nerve = "pinned"
    if lost := fallen + leader_falls:
        losses = _losses(unit, fallen, leader=leader_falls)
        politics.score(
            ctx, lost * ctx.data.figures.political.soldier, f"{lost} of {unit.id} killed or critical", losses
        )
        raise_motivation(ctx, _US_CASUALTIES)
    if unit.nerve == "pinned" and unit.figures:
        ctx.tell(f"{unit.id} is pinned until the medic reaches it, or a leader spends 2 initiatives.")
    count_survivors(ctx, unit, had_men=had_men)


def _losses(unit: Unit, men: int, *, leader: bool) -> list[str]:
    return [f"{unit.id}-men"] * men + [f"{unit.id}-leader"] * leader


def count_survivors(ctx: Context, unit: Unit, *, had_men: bool = True) -> None:
    if unit.men:
        return
    for leader in units.leaders_of(ctx.state, unit):
        units.detach(ctx.state, leader)
    if had_men:
        event = "support unit killed" if unit.item else "section wiped out" if unit.side == SNA else "team wiped out"
        call_test(ctx, unit.side, event, unit.id, f"{unit.id}-wiped")
    # An empty US vehicle can still be destroyed, for points.
    if not unit.figures and not (unit.side == US and unit.vehicle and not unit.wrecked):
        unit.attached = ""
        units.move(ctx.state, unit, "removed", "lost" if unit.kind == "leader" else "wiped out")


def leader_hit(ctx: Context, order: orders.LeaderHit) -> None:
    """Kills or wounds a leader, who may take the place of a man just lost (L352-355, L549)."""
    state, leader = ctx.state, _exposed(ctx, order.leader)
    if leader.leader == "none":
        mine = ", ".join(unit.id for unit in units.on_table(state, ctx.side) if unit.leader != "none") or "none"
        raise Illegal(f"{leader.id} has no leader of its own. Those on the table are: {mine}.")
    spared = _spared(ctx, leader, order.unit)
    result = "killed" if leader.rank == "team" else order.result
    if owed := owed_for(state, leader.id, "leader"):
        state.owed.remove(owed)
    if spared:
        state.phase.deeds[spared.id].remove("casualty")
        units.restore_man(spared)
        ctx.tell(f"The hit was the leader's, so {spared.id} keeps its man.")
    struck = not politics.press_takes_hit(ctx, leader, result)
    if struck:
        _leader_falls(ctx, leader, result)
    if ctx.side == US:
        killed = struck and result == "killed"
        if spared and (effect := state.latest_points(f"{spared.id}-men")):
            state.effects.remove(effect)
            state.effects += [replace(effect, cause=f"{leader.id}-leader")] * killed
        if dead := killed - bool(spared):
            what = f"the leader {leader.id} killed" if dead > 0 else "a soldier who was not killed after all"
            politics.score(ctx, dead * ctx.data.figures.political.soldier, what, _losses(leader, 0, leader=dead > 0))
        if struck:
            raise_motivation(ctx, _US_CASUALTIES)
    count_survivors(ctx, leader, had_men=False)


def _spared(ctx: Context, leader: Unit, name: str) -> Unit | None:
    """The unit whose casualty turns out to be the leader. For a team leader it can only be his own."""
    if leader.rank == "team" and name not in ("", leader.id):
        raise Illegal("A team leader is at risk only from his own team's casualties.")
    if not name and (leader.rank != "team" or not leader.men):
        return None
    unit = units.deployed(ctx, name or leader.id)
    if not (units.did(ctx.state, unit, "casualty") and unit.lost):
        raise Illegal(f'{unit.id} has lost no man in this phase for a leader to replace. Enter its "hit" first.')
    return unit


def _leader_falls(ctx: Context, leader: Unit, result: str) -> None:
    leader.leader = "none" if result == "killed" else "wounded"
    who = leader.id if leader.kind == "leader" else f"the {leader.rank} leader of {leader.id}"
    event = "junior leader wounded" if leader.rank == "team" else f"{leader.rank} leader {result}"
    call_test(ctx, leader.side, event, f"{who} {result}", f"{leader.id}-leader")


def aid(ctx: Context, order: orders.Aid) -> None:
    """Unpins a US team that was tending a critical wound (L382-384)."""
    expect_side(ctx, US, "tends critical wounds")
    unit = units.deployed(ctx, order.unit)
    expect_activation(ctx)
    if unit.nerve == "steady":
        raise Illegal(f"{unit.id} is not pinned by a critical wound.")
    there = units.on_table(ctx.state, US)
    if not any(each.kind == "medic" if order.helper == "medic" else each.leader != "none" for each in there):
        raise Illegal(f"You have no {order.helper} on the table. Deploy one first.")
    unit.nerve = "steady"
    how = "The medic takes over the casualty" if order.helper == "medic" else "A leader spends 2 initiatives"
    ctx.tell(f"{how}, and {unit.id} is pinned no longer.")


def lost(ctx: Context, order: orders.Lost) -> None:
    """Wrecks a unit's vehicle, or routs a unit that has none (L322, L326)."""
    unit, political = _exposed(ctx, order.unit), ctx.data.figures.political
    if not unit.vehicle or unit.wrecked:
        if order.armoured:
            raise Illegal(f'{unit.id} has no vehicle, so leave out "armoured".')
        units.detach(ctx.state, unit)
        units.move(ctx.state, unit, "removed", "routed")
        event = f"{unit.rank} leader" if unit.kind == "leader" else "support unit" if unit.item else "section"
        call_test(ctx, ctx.side, f"{event} routs", unit.id, f"{unit.id}-place")
        return
    unit.wrecked = True
    ctx.tell(f"{unit.id} is destroyed.{' Its crew is on foot: enter any losses as a hit.' if unit.figures else ''}")
    if ctx.side == US:
        points = political.armoured if order.armoured else political.soft
        politics.score(ctx, points, f"{unit.id} destroyed", [f"{unit.id}-wrecked"])
    call_test(ctx, ctx.side, "support unit killed", unit.id, f"{unit.id}-wrecked")
    if not unit.figures:
        units.move(ctx.state, unit, "removed", "destroyed")


def prisoners(ctx: Context, order: orders.Pow) -> None:
    """Removes and scores captured US soldiers (L323). The unit's leader is taken last."""
    expect_side(ctx, US, "enters prisoners, which are his own men")
    unit = _exposed(ctx, order.unit)
    if not unit.figures:
        raise Illegal(f"{unit.id} has no figures to be taken.")
    units.expect_between(order.men, 1, unit.figures, f"Prisoners from {unit.id}")
    had_men = bool(unit.men)
    losses = _losses(unit, min(order.men, len(unit.men)), leader=order.men > len(unit.men))
    politics.score(
        ctx, order.men * ctx.data.figures.political.prisoner, f"{order.men} of {unit.id} taken prisoner", losses
    )
    if order.men > len(unit.men):
        unit.leader = "none"
        call_test(
            ctx, US, f"{'junior' if unit.rank == 'team' else unit.rank} leader captured", unit.id, f"{unit.id}-leader"
        )
    for _ in range(min(order.men, len(unit.men))):
        units.lose_man(unit)
    count_survivors(ctx, unit, had_men=had_men)


def melee_roll(ctx: Context, order: orders.MeleeRoll) -> None:
    """Rolls close combat (L373-374). The target's owner enters the result, since only the players know who won."""
    if ctx.settings[settings.EDITION] != "ww2":
        raise Illegal('Close combat is rolled here only in the ww2 edition. Send "roll 12d6 for close combat".')
    target = engagement.lawful_target(ctx, order.target)
    units.expect_between(order.dice, 1, 100, "The number of dice")
    dice, table = ctx.roll("close-combat", order.dice), ctx.settings.table("close-combat")
    results = Counter(table.outcome(die) for die in dice)
    kills, shock = results["casualty"], 2 * results["casualty"] + results["shock"]
    saved = min(1, kills) if target.side == US else 0
    net = f"{counted(kills - saved, 'casualty', 'casualties')}, {shock + saved} shock{' after body armour' * saved}"
    ctx.tell_roll(f"Close combat, at {target.id}: {dice_text(dice)}: {net}.")
    if kills or shock:
        line = f"hit {target.id} kills {kills} shock {shock} melee"
        text = f'Enter the close combat\'s result on {target.id}: "{line} won", or "lost" or "drawn".'
        owe(ctx, target.side, "melee", text, target.id, kills, shock)
