"""Sealed simultaneous orders: each side drafts in private, and the last seal opens them all."""

from typing import Any

from pbem.engine.errors import Illegal, OutOfTurn, Refusal
from pbem.engine.forms import write
from pbem.games.umpire.desk import Desk, DraftLine
from pbem.games.umpire.orders import Clear, Drop, Seal, Sealed, Unseal
from pbem.games.umpire.play import Play

MOST_LINES = 100


def add(p: Play[Any, Any], order: Sealed) -> None:
    lines = _draft(p)
    drafted = zip(lines, p.rules.draft(p.state, p.side), strict=True)
    replaced = next((line for line, old in drafted if order.slot and old.slot == order.slot), None)
    if len(lines) >= MOST_LINES and not replaced:
        raise Illegal(f"A draft holds at most {MOST_LINES} lines.")
    new = DraftLine(write(order), p.table.order)
    _keep(p, [new if line is replaced else line for line in lines] if replaced else [*lines, new])
    p.tell(f"In your draft: {new.line}" + (f" (in place of {replaced.line})" if replaced else ""), p.side)


def drop(p: Play[Any, Any], order: Drop) -> None:
    lines = _draft(p)
    if not 1 <= order.line <= len(lines):
        raise Illegal(f"Your draft has no line {order.line}. It has {len(lines)}.")
    # Unchecked, since a draft that a later change has spoilt is mended by dropping lines.
    p.tell(f"Out of your draft: {lines.pop(order.line - 1).line}", p.side)


def clear(p: Play[Any, Any], order: Clear) -> None:
    if not _draft(p):
        raise Illegal("Your draft is empty already.")
    del p.desk.drafts[p.side]
    p.tell("Your draft is empty.", p.side)


def seal(p: Play[Any, Any], order: Seal) -> None:
    desk, rules, lines = p.desk, p.rules, _draft(p)
    if order.default:
        lines = [DraftLine(write(each), p.table.order) for each in rules.default_draft(p)]
    _keep(p, lines, whole=True)
    desk.sealed.append(p.side)
    p.tell(f"Sealed by {p.name}.")
    open_if_all_sealed(p)


def open_if_all_sealed(p: Play[Any, Any]) -> None:
    desk, rules, sides = p.desk, p.rules, p.rules.in_play(p.state)
    if len(desk.sealed) < len(sides):
        return
    drafts = {side: rules.draft(p.state, side) for side in sides}
    desk.sealed = []
    try:
        # As the first seat, so that nothing can turn on who sealed last.
        rules.resolve(p.acting_as(next(iter(rules.seats))), drafts)
    except Refusal as refusal:
        raise AssertionError("drafts that passed their check were refused") from refusal
    desk.drafts = {}


def unseal(p: Play[Any, Any], order: Unseal) -> None:
    _expect_planner(p)
    if p.side not in p.desk.sealed:
        raise Illegal("Your side has not sealed.")
    p.desk.sealed.remove(p.side)
    p.tell(f"Unsealed by {p.name}.")


def forget(desk: Desk, side: str) -> None:
    desk.drafts.pop(side, None)
    desk.sealed = [each for each in desk.sealed if each != side]


def _expect_planner(p: Play[Any, Any]) -> None:
    if p.rules.planning(p.state) is None:
        raise OutOfTurn("No sealed orders are being written now.")
    if p.seat not in (planners := p.rules.planners(p.side)):
        raise Illegal(f"Your side's sealed orders are written by {' or '.join(planners)}.")


def _draft(p: Play[Any, Any]) -> list[DraftLine]:
    _expect_planner(p)
    if p.side in p.desk.sealed:
        raise OutOfTurn('Your side has sealed its orders. Send "unseal" to change them.')
    return p.desk.drafts.get(p.side, [])


def _keep(p: Play[Any, Any], lines: list[DraftLine], *, whole: bool = False) -> None:
    p.desk.drafts[p.side] = lines
    p.rules.check_draft(p, p.rules.draft(p.state, p.side), whole)
