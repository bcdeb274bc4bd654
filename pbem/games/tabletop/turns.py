"""Passing the turn, facts for the record, and simultaneous reveals."""

from collections.abc import Mapping, Sequence

from pbem.engine.errors import Illegal, OutOfTurn
from pbem.games.tabletop import orders
from pbem.games.tabletop.state import Context, State
from pbem.games.umpire.base import AnyRules
from pbem.games.umpire.orders import Sealed
from pbem.games.umpire.words import listed


def begin(ctx: Context) -> None:
    ctx.state.mover = ctx.rules.sides[0]
    ctx.heading(f"Turn 1: {ctx.rules.name(ctx.state.mover)}")


def pass_on(ctx: Context, order: orders.Pass) -> None:
    pass_to(ctx, orders.PassTo(next_side(ctx.rules, ctx.state, ctx.side), order.note))


def pass_to(ctx: Context, order: orders.PassTo) -> None:
    state, others = ctx.state, ctx.rules.rivals(ctx.state, ctx.side)
    if ctx.side != state.mover:
        raise OutOfTurn(f"The turn is with {ctx.rules.name(state.mover)}.")
    if state.topic:
        raise OutOfTurn('Every side is sealing a choice. Send "seal", and pass once they are shown.')
    if order.side not in others:
        raise cannot_pass_to(order.side, others)
    if note := order.note and f"{ctx.name}: {order.note}":
        ctx.tell(note)
    _hand_to(ctx, order.side, note)


def cannot_pass_to(name: str, others: Sequence[str]) -> Illegal:
    return Illegal(
        f'The turn can pass to {listed(others, "or")}, not to "{name[:40]}". '
        f'If your note begins with "to", name the side first: pass to {others[0]} To the east...'
    )


def skip(ctx: Context) -> None:
    """Passes the turn on from a side that has dropped out."""
    _hand_to(ctx, next_side(ctx.rules, ctx.state, ctx.side), "")


def next_side(rules: AnyRules, state: State, side: str) -> str:
    sides, at = rules.sides, rules.sides.index(side)
    return next(each for each in (*sides[at + 1 :], *sides[:at]) if each not in state.kit.dropped_out)


def _hand_to(ctx: Context, side: str, note: str) -> None:
    state = ctx.state
    state.mover, state.turn, state.note = side, state.turn + 1, note
    ctx.heading(f"Turn {state.turn}: {ctx.rules.name(side)}")


def record(ctx: Context, order: orders.Record) -> None:
    ctx.tell(f"On the record: {order.fact}")


def call(ctx: Context, order: orders.Simultaneous) -> None:
    if ctx.state.topic:
        raise Illegal("The sides are sealing their choices for another reveal. It comes first.")
    ctx.state.topic, ctx.state.reveals = order.topic, ctx.state.reveals + 1
    ctx.tell(f"A simultaneous reveal is called by {ctx.name}: {order.topic}")


def reveal(ctx: Context, drafts: Mapping[str, Sequence[Sealed]]) -> None:
    state = ctx.state
    ctx.heading(f"Reveal {state.reveals}: {state.topic}")
    state.topic, state.revealed = None, []
    for side, draft in drafts.items():
        for choice in [line.choice for line in draft if isinstance(line, orders.Choose)] or ["(no choice)"]:
            state.revealed.append((ctx.rules.name(side), choice))
            ctx.tell(f"{ctx.rules.name(side)}: {choice}")
        for line in ctx.kit.drafts[side]:
            ctx.table.open(line.order)
