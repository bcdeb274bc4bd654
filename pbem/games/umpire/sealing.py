"""Sealed simultaneous orders: each side drafts in private, and the last seal opens them all."""

from pbem.engine.errors import Illegal, OutOfTurn, Refusal
from pbem.engine.forms import write
from pbem.games.umpire.base import AnyContext
from pbem.games.umpire.orders import Clear, Drop, Seal, Sealed, Unseal
from pbem.games.umpire.state import DraftLine, KitState

MOST_LINES = 100


def add(ctx: AnyContext, order: Sealed) -> None:
    lines = _draft(ctx)
    drafted = zip(lines, ctx.rules.draft(ctx.state, ctx.side), strict=True)
    replaced = next((line for line, old in drafted if order.slot and old.slot == order.slot), None)
    if len(lines) >= MOST_LINES and not replaced:
        raise Illegal(f"A draft holds at most {MOST_LINES} lines.")
    new = DraftLine(write(order), ctx.table.order)
    _keep(ctx, [new if line is replaced else line for line in lines] if replaced else [*lines, new])
    ctx.tell(f"In your draft: {new.line}" + (f" (in place of {replaced.line})" if replaced else ""), ctx.side)


def drop(ctx: AnyContext, order: Drop) -> None:
    lines = _draft(ctx)
    if not 1 <= order.line <= len(lines):
        raise Illegal(f"Your draft has no line {order.line}. It has {len(lines)}.")
    # Unchecked, since a draft that a later change has spoilt is mended by dropping lines.
    ctx.tell(f"Out of your draft: {lines.pop(order.line - 1).line}", ctx.side)


def clear(ctx: AnyContext, order: Clear) -> None:
    if not _draft(ctx):
        raise Illegal("Your draft is empty already.")
    del ctx.kit.drafts[ctx.side]
    ctx.tell("Your draft is empty.", ctx.side)


def seal(ctx: AnyContext, order: Seal) -> None:
    kit, rules, lines = ctx.kit, ctx.rules, _draft(ctx)
    if order.default:
        lines = [DraftLine(write(each), ctx.table.order) for each in rules.default_draft(ctx)]
    _keep(ctx, lines, whole=True)
    kit.sealed.append(ctx.side)
    ctx.tell(f"Sealed by {ctx.name}.")
    open_if_all_sealed(ctx)


def open_if_all_sealed(ctx: AnyContext) -> None:
    kit, rules, sides = ctx.kit, ctx.rules, ctx.rules.in_play(ctx.state)
    if len(kit.sealed) < len(sides) or kit.known_to:
        return
    drafts = {side: rules.draft(ctx.state, side) for side in sides}
    kit.sealed = []
    try:
        # As the first seat, so that nothing can turn on who sealed last.
        rules.resolve(ctx.acting_as(next(iter(rules.seats))), drafts)
    except Refusal as refusal:
        raise AssertionError("drafts that passed their check were refused") from refusal
    kit.drafts = {}


def unseal(ctx: AnyContext, order: Unseal) -> None:
    _expect_drafter(ctx)
    if ctx.side not in ctx.kit.sealed:
        raise Illegal("Your side has not sealed.")
    ctx.kit.sealed.remove(ctx.side)
    ctx.tell(f"Unsealed by {ctx.name}.")


def forget(kit: KitState, side: str) -> None:
    kit.drafts.pop(side, None)
    kit.sealed = [each for each in kit.sealed if each != side]


def _expect_drafter(ctx: AnyContext) -> None:
    if ctx.rules.sealed_round(ctx.state) is None:
        raise OutOfTurn("No sealed orders are being written now.")
    if ctx.seat not in (drafters := ctx.rules.drafters(ctx.side)):
        raise Illegal(f"Your side's sealed orders are written by {' or '.join(drafters)}.")


def _draft(ctx: AnyContext) -> list[DraftLine]:
    _expect_drafter(ctx)
    if ctx.side in ctx.kit.sealed:
        raise OutOfTurn('Your side has sealed its orders. Send "unseal" to change them.')
    return ctx.kit.drafts.get(ctx.side, [])


def _keep(ctx: AnyContext, lines: list[DraftLine], *, whole: bool = False) -> None:
    ctx.kit.drafts[ctx.side] = lines
    ctx.rules.check_draft(ctx, ctx.rules.draft(ctx.state, ctx.side), whole)
