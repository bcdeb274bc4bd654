"""Keeps points, morale and prompts in step with a loss that is amended, or whose declaration falls."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy

from pbem.engine.orders import Order
from pbem.games.mogadishu import casualties, orders, politics, units
from pbem.games.mogadishu.errata import Errata
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import MOST_MORALE, Context, Effect, OwedAnswer, Score, State, Unit
from pbem.games.mogadishu.timing import next_test, owed_for
from pbem.games.umpire import corrections

_HEALTH = ("none", "wounded", "fit")


@contextmanager
def around_amendment(ctx: Context, field: str) -> Iterator[None]:
    """Wraps an amendment, and afterwards adjusts the points and the morale that came of the amended figure."""
    state, (name, _, figure) = ctx.state, field.rpartition("-")
    unit, press = units.named(state, name), state.press
    before = deepcopy(unit)
    yield
    for effect in state.effects:
        effect.amended |= effect.field == field
    if not Errata.of(ctx.rules).amended_losses:
        return
    if unit and before:
        _unit_amended(ctx, unit, before, figure)
    elif (press == "absent") != (state.press == "absent"):
        _ask_to_rescore(ctx)


def _unit_amended(ctx: Context, unit: Unit, before: Unit, figure: str) -> None:
    state, points = ctx.state, ctx.data.figures.political
    regained, health = len(unit.men) - len(before.men), _HEALTH.index(unit.leader) - _HEALTH.index(before.leader)
    for _ in range(regained):
        if effect := state.latest_points(f"{unit.id}-men"):
            _take_back(ctx, effect)
    if unit.men and not before.men:
        _undo(ctx, f"{unit.id}-wiped")
    if (
        health > 0
        or (before.wrecked and not unit.wrecked)
        or (before.place in ("removed", "retired") and unit.place != before.place)
        or (before.nerve == "broken" != unit.nerve)
    ):
        _undo(ctx, f"{unit.id}-{figure}")
    if before.place == "retired":
        state.withdrawing = any(each.side == SNA and each.place == "retired" for each in state.units)
    elif unit.place == "retired":
        state.withdrawing = True
    revived = regained > 0 or health > 0 or before.wrecked > unit.wrecked
    if revived and unit.fate in ("wiped out", "lost", "destroyed"):
        units.move(state, unit, "table")
        ctx.tell(f"{unit.id} is back on the table.")
    killed = unit.leader == "none" != before.leader
    if unit.side == US and (dead := max(0, -regained) + killed):
        politics.score(
            ctx, dead * points.soldier, f"{dead} of {unit.id} lost, as amended", [f"{unit.id}-{figure}"] * dead
        )
    elif unit.side == US and unit.wrecked > before.wrecked:
        politics.score(ctx, points.soft, f"{unit.id} destroyed, as amended", [f"{unit.id}-wrecked"])
    if unit.place == "table" and (regained < 0 or killed):
        casualties.count_survivors(ctx, unit, had_men=bool(before.men))


def _undo(ctx: Context, cause: str) -> None:
    state = ctx.state
    for test in [owed for owed in state.owed if owed.cause == cause]:
        state.owed.remove(test)
        ctx.tell(f"No longer needed: {test.text}")
    for effect in [each for each in state.effects if each.cause == cause]:
        _take_back(ctx, effect)


def _take_back(ctx: Context, effect: Effect) -> None:
    state, name = ctx.state, effect.cause.rpartition("-")[0]
    state.effects.remove(effect)
    if effect.amended:
        corrections.request(ctx, effect.field, -effect.amount, f"A loss of {name} was amended away.")
    elif effect.field == "political":
        state.ledger.append(Score(state.turn, f"a loss of {name} amended away", -effect.amount))
        ctx.tell(f"Political score {-effect.amount:+}, now {state.political}: {state.ledger[-1].what}.")
    elif effect.field == "motivation":
        state.motivation = min(max(1, state.motivation - effect.amount), len(ctx.data.figures.motivation))
        ctx.tell(f"Motivation goes back to {state.motivation}.")
    else:
        side = effect.field.removesuffix("-morale")
        state.morale[side] = min(max(0, state.morale[side] - effect.amount), MOST_MORALE)
        ctx.tell(f"{ctx.rules.name(side)} force morale goes back to {state.morale[side]}, without the test for {name}.")


def _ask_to_rescore(ctx: Context) -> None:
    """Requests a correction of the score. Only the players know whether the press had been there all along."""
    state, times = ctx.state, ctx.data.figures.political.press_times
    doubled = sum(each.points for each in state.ledger if each.what.endswith(politics.BEFORE_THE_PRESS))
    change = doubled // times - doubled if state.press == "absent" else (state.political - doubled) * (times - 1)
    corrections.request(ctx, "political", change, f"The points so far were not scored with the press {state.press}.")


def adjust_for_replay(order: Order, side: str, actual: State, revised: State) -> Order | None:
    """Drops an answer whose prompt is gone from the replay, and keeps a change of morale the same size."""
    prompt = _answered(order, side, actual)
    if prompt and _copies(revised, prompt) < _copies(actual, prompt):
        return None
    if isinstance(order, orders.LeaderHit) and (unit := units.named(actual, order.unit or order.leader)):
        replaces_a_man = bool(order.unit or (unit.rank == "team" and unit.men))
        if replaces_a_man and "casualty" not in revised.phase.deeds.get(unit.id, ()):
            return None
    if isinstance(order, orders.Morale):
        return orders.Morale(min(max(0, revised.morale[side] + order.level - actual.morale[side]), MOST_MORALE))
    return order


def _answered(order: Order, side: str, state: State) -> OwedAnswer | None:
    match order:
        case orders.Morale():
            return next_test(state, side)
        case orders.LeaderHit():
            return owed_for(state, order.leader, "leader")
        case orders.Hit():
            return owed_for(state, order.unit, "melee" if order.melee else "sniped")
        case orders.Specialist():
            return owed_for(state, order.target, "specialist", "pick")
    return None


def _copies(state: State, prompt: OwedAnswer) -> int:
    return sum((owed.side, owed.text) == (prompt.side, prompt.text) for owed in state.owed)
