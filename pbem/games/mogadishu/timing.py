"""Who may give an order and when, and what a side must answer before the phase can end."""

from pbem.engine.errors import Illegal, OutOfTurn
from pbem.games.mogadishu.state import Context, OwedAnswer, OwedKind, State, Unit


def expect_side(ctx: Context, side: str, what: str) -> None:
    if ctx.side != side:
        raise Illegal(f"Only the {ctx.rules.name(side)} player {what}.")


def expect_lists(ctx: Context) -> None:
    if ctx.state.stage == "lists":
        raise OutOfTurn('The lists come first: write yours, and send "seal".')


def expect_battle(ctx: Context) -> None:
    expect_lists(ctx)
    if ctx.state.stage == "start":
        raise OutOfTurn('The battle has not begun. Agree its start, as in "report start us 9 sna 8 first us".')


def expect_phase(ctx: Context) -> None:
    if ctx.state.phase.side != ctx.side:
        raise OutOfTurn(f"That is done in your own phase, and this one is the {ctx.rules.name(ctx.enemy)} player's.")


def expect_activation(ctx: Context) -> None:
    expect_phase(ctx)
    if ctx.state.phase.sortie:
        raise Illegal('This phase was given up for the attack helicopter. Send "strafe" or "endphase".')
    if not ctx.state.phase.rolled:
        raise OutOfTurn('Roll your command dice first: send "command".')


def owe(ctx: Context, side: str, kind: OwedKind, text: str, unit: str = "", kills: int = 0, shock: int = 0) -> None:
    ctx.state.prompts += 1
    ctx.state.owed.append(OwedAnswer(ctx.state.prompts, side, kind, text, unit, kills, shock))
    ctx.tell(f"For {ctx.rules.name(side)}: {text}")


def owed_for(state: State, unit: str, *kinds: OwedKind) -> OwedAnswer | None:
    return next((owed for owed in state.owed if owed.unit == unit and owed.kind in kinds), None)


def next_test(state: State, side: str | None) -> OwedAnswer | None:
    """A side answers its morale tests in order."""
    return next((owed for owed in state.owed if owed.side == side and owed.kind == "morale"), None)


def call_test(ctx: Context, side: str, event: str, cause: str, loss: str = "") -> None:
    """Asks a side for a force morale test. The table is in the players' own book, so we only name its line.

    `loss` is an `Effect.cause`.
    """
    owe(ctx, side, "morale", f'Test force morale for "{event}" ({cause}).')
    ctx.state.owed[-1].cause = loss


def owe_leader(ctx: Context, leader: Unit) -> None:
    text = f'The leader {leader.id} is hit. Roll for him, and send "leaderhit {leader.id} killed" or "wounded".'
    owe(ctx, leader.side, "leader", text, leader.id)
