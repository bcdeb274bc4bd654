"""Force morale and the militia's motivation (L226-236)."""

from pbem.games.mogadishu import orders
from pbem.games.mogadishu.sides import US
from pbem.games.mogadishu.state import MOST_MORALE, Context, Effect
from pbem.games.mogadishu.timing import next_test
from pbem.games.mogadishu.units import expect_between


def morale(ctx: Context, order: orders.Morale) -> None:
    """Sets a side's force morale. A fall of any depth moves motivation by one step (L228)."""
    expect_between(order.level, 0, MOST_MORALE, "Force morale")
    state, before = ctx.state, ctx.state.morale[ctx.side]
    state.morale[ctx.side], motivation = order.level, state.motivation
    if test := next_test(state, ctx.side):
        state.owed.remove(test)
    change = "stays at" if order.level == before else f"{'falls' if order.level < before else 'rises'} to"
    ctx.tell(f"{ctx.name} force morale {change} {order.level}.")
    if order.level < before:
        _motivate(ctx, 1 if ctx.side == US else -1, f"{ctx.name} morale fell")
    if test and test.cause:
        moved = {f"{ctx.side}-morale": order.level - before, "motivation": state.motivation - motivation}
        state.effects += [Effect(test.cause, field, amount) for field, amount in moved.items() if amount]


def raise_motivation(ctx: Context, cause: str) -> None:
    """Raises motivation by one step. Each cause counts once in a phase (L229-230)."""
    if cause not in ctx.state.phase.motivation_causes:
        ctx.state.phase.motivation_causes.append(cause)
        _motivate(ctx, 1, cause)


def _motivate(ctx: Context, step: int, cause: str) -> None:
    labels, level = ctx.data.figures.motivation, ctx.state.motivation + step
    if 1 <= level <= len(labels):
        ctx.state.motivation = level
        ctx.tell(f"Motivation {'rises' if step > 0 else 'falls'} to {level}, {labels[level - 1]}: {cause}.")
