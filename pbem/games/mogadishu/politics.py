"""The political score, the press and the end of the battle (L312-335, L548-558)."""

from collections.abc import Iterator, Sequence

from pbem.engine.contract import NOBODY
from pbem.games.mogadishu import orders, settings, units
from pbem.games.mogadishu.data import Data
from pbem.games.mogadishu.errata import Errata
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import Context, Effect, Score, State, Unit
from pbem.games.mogadishu.timing import call_test, expect_battle
from pbem.games.umpire import corrections, declarations
from pbem.games.umpire.state import NumberedClaim

BEFORE_THE_PRESS = ", before the press"


def score(ctx: Context, points: int, what: str, losses: Sequence[str] = ()) -> None:
    """Adds political points, doubled even by a dead press team (L330). The `losses` (`Effect.cause`) share them."""
    state = ctx.state
    if state.press != "absent":
        points, what = points * ctx.data.figures.political.press_times, what + BEFORE_THE_PRESS
    state.effects += [Effect(loss, "political", points // len(losses)) for loss in losses]
    state.ledger.append(Score(state.turn, what, points, ctx.number))
    ctx.tell(f"Political score {points:+}, now {state.political}: {what}.")


def breach(ctx: Context, order: orders.Breach) -> None:
    """Scores a breach of a fire zone (L328)."""
    expect_battle(ctx)
    score(ctx, ctx.data.figures.political.breach, "a fire zone breached")


def escort(state: State) -> Unit | None:
    """The leader who has the press with him: the most senior US leader left (L549)."""
    left = [unit for unit in state.units if unit.side == US and unit.seen and unit.place != "removed"]
    ranked = (unit for rank in ("senior", "junior") for unit in left if unit.rank == rank and unit.leader != "none")
    return next(ranked, None) if state.press == "present" else None


def press_takes_hit(ctx: Context, leader: Unit, result: str) -> bool:
    """Rolls whether a hit on the press's escort falls on the press instead (L549)."""
    if leader is not escort(ctx.state) or ctx.consult("press-casualty", leader.id, owner=US) != "press":
        return False
    if result == "killed":
        ctx.state.press = "killed"
    event = ctx.settings[settings.PRESS_TEST].replace("-", " ")
    whose = "ours" if ctx.settings.origin(settings.PRESS_TEST.key) == "ours" else "the players'"
    call_test(ctx, US, event, f"one of the press {result}; this choice of test is {whose}")
    return True


def conditions(state: State, data: Data) -> list[tuple[bool, str]]:
    """The conditions of a political victory (L335). Melted and undeployed units need not retire, but some unit must."""
    political, left = data.figures.political, len(units.independent(state, SNA))
    return [
        (state.political >= political.to_win, f"{political.to_win} points or more"),
        (state.withdrawing and not left, f"The SNA has retired from the table{f' ({left} to go)' if left else ''}"),
        (state.morale[SNA] >= political.morale_to_win, f"SNA morale is {political.morale_to_win} or more"),
    ]


def look_for_win(ctx: Context) -> None:
    if not is_won(ctx.state, ctx.data):
        return
    if Errata.of(ctx.rules).disputable_victory:
        correcting = any(corrections.proposed(ctx.rules, ctx.state))
        if correcting or any(claim.subject.startswith(("amend", "retract")) for claim in ctx.kit.pending):
            return
        if any(unchecked(ctx.state)):
            return
    finish(ctx, SNA, "a political victory")


def is_won(state: State, data: Data) -> bool:
    """Whether the SNA has a political victory. Never while a prompt or a dispute is open, which may change a figure."""
    if state.stage != "battle" or state.kit.over or state.owed or any(claim.objections for claim in state.kit.waiting):
        return False
    return all(met for met, _ in conditions(state, data))


def unchecked(state: State) -> Iterator[NumberedClaim]:
    """The declarations that scored and may be wrong: the SNA's since the US last declared, and any that repeats."""
    declared = state.kit.declared
    latest = max((claim.number for claim in declared if claim.side == US), default=0)
    scored = {each.number for each in state.ledger}
    doubtful = {claim.number for claim in declarations.repeated(state.kit)}
    return (
        claim for claim in declared if claim.number in scored and (claim.number > latest or claim.number in doubtful)
    )


def outcome(ctx: Context, order: orders.Outcome) -> None:
    expect_battle(ctx)
    finish(ctx, None if order.winner == "draw" else order.winner, "the scenario")


def finish(ctx: Context, winner: str | None, prize: str) -> None:
    """Ends the battle. Blame for a dead press team is rolled last, and may turn a win into a draw (L553-558)."""
    ctx.heading("The battle is over")
    blamed = ctx.consult("blame", owner=NOBODY) if ctx.state.press == "killed" else ""
    if winner is None:
        ctx.state.verdict = "The battle is drawn."
    elif winner == blamed:
        ctx.state.verdict = f"The {ctx.rules.name(winner)} would have won {prize}, but the press blames it: a draw."
    else:
        ctx.state.verdict = f"The {ctx.rules.name(winner)} wins {prize}."
    ctx.tell(ctx.state.verdict)
    ctx.state.owed = []
    ctx.end(None if winner == blamed else winner)
