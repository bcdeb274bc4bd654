"""Reporting and confirming facts, and settling disputes over facts and declarations."""

from collections.abc import Sequence

from pbem.engine.contract import NOBODY, UMPIRE
from pbem.engine.errors import Illegal, Malformed, Refusal
from pbem.engine.forms import write
from pbem.games.umpire import corrections, declarations, history, orders
from pbem.games.umpire.base import AnyContext
from pbem.games.umpire.errata import DeclarationErrata
from pbem.games.umpire.orders import Amend, End, Fact, Retract, Settle
from pbem.games.umpire.state import NumberedClaim, numbered
from pbem.games.umpire.words import listed

MOST_PENDING = 20
"""How many reports one side can have waiting. Each is checked again after every order."""


def report(ctx: AnyContext, fact: Fact) -> None:
    kit, line = ctx.kit, write(fact)
    if ctx.side == UMPIRE:
        if not isinstance(fact, Amend | End | Retract):
            raise Illegal(
                f'The umpire reports in a player\'s place: "proxy {next(iter(ctx.rules.seats))} {line[:60]}".'
            )
        ctx.tell(f"The umpire rules: {line.removeprefix('report ')}")
        _apply_fact(ctx, fact)
        return
    repeatable, same = ctx.rules.is_repeatable(fact), [claim for claim in kit.pending if claim.line == line]
    if theirs := next((claim for claim in same if claim.side != ctx.side), None):
        confirm(ctx, orders.Confirm(theirs.number))
        return
    if own := next((claim for claim in same if claim.objections or not repeatable), None):
        raise Illegal(f"Your side has reported that already, as number {own.number}.")
    stale = [claim for claim in kit.pending if claim.subject == fact.subject and claim.objections]
    owners = (claim.seat for claim in stale if fact.owned and ctx.rules.seats[claim.seat] != ctx.side)
    seat = next(owners, ctx.seat)
    waiting = [claim for claim in kit.pending if claim.subject == fact.subject and not claim.objections]
    earlier = [claim for claim in waiting if repeatable and claim.side == ctx.side]
    ctx.rules.dry_run(ctx.state, seat, fact)
    if earlier:
        _expect_room_after(ctx, earlier, seat, fact)
    if sum(claim.side == ctx.side for claim in kit.waiting) - len(stale) >= MOST_PENDING:
        raise Illegal(f"Your side has {MOST_PENDING} reports waiting. Withdraw one, or wait for an answer.")
    claim = ctx.new_claim(seat, line, fact.subject)
    kit.waiting = [*(each for each in kit.waiting if each not in stale), claim]
    instead = "".join(f" It takes the place of number {each.number}." for each in stale)
    besides = f" It is in addition to {_numbers(earlier)}." if earlier else ""
    ctx.tell(f"Number {claim.number}, reported by {ctx.name}: {claim.text}.{instead}{besides}")
    if type(fact) is Amend and kit.disputed and DeclarationErrata.of(ctx.rules).settling:
        settling = write(Settle(fact.field, fact.value, kit.disputed[-1].number))
        ctx.tell(f'It settles no dispute. To settle one, name it, as in "{settling}".')
    others = (each for each in waiting if each.side != ctx.side)
    if agreeing := next((each for each in others if ctx.rules.confirms(_fact(ctx, each), fact)), None):
        confirm(ctx, orders.Confirm(agreeing.number))


def _expect_room_after(ctx: AnyContext, earlier: Sequence[NumberedClaim], seat: str, fact: Fact) -> None:
    """Refuses a repeated report that could never be confirmed once the side's earlier ones were."""
    try:
        ctx.rules.dry_run(ctx.state, seat, *(_fact(ctx, claim) for claim in earlier), fact)
    except Refusal as refusal:
        raise Illegal(f"Your side has reported {_numbers(earlier)} already. After that: {refusal}") from None


def confirm(ctx: AnyContext, order: orders.Confirm) -> None:
    declared = numbered(ctx.kit.declared, order.number)
    if declared and DeclarationErrata.of(ctx.rules).conceding:
        ctx.kit.declared.remove(_theirs(ctx, declared))
        ctx.tell(f"Number {declared.number} is confirmed by {ctx.name}, and can be disputed no longer.")
        return
    claim = _theirs(ctx, _waiting(ctx, order.number))
    if ctx.side in claim.agreed:
        raise Illegal(f"Your side has confirmed number {claim.number} already.")
    claim.agreed.append(ctx.side)
    _drop_objection(claim, ctx.side)
    ctx.tell(f"Number {claim.number} is confirmed by {ctx.name}.")
    if not claim.awaited(ctx.rules.in_play(ctx.state)):
        _stands(ctx, claim)


def dispute(ctx: AnyContext, order: orders.Dispute) -> None:
    kit = ctx.kit
    declared = numbered(kit.declared, order.number)
    claim = _theirs(ctx, declared or _waiting(ctx, order.number))
    if ctx.side in claim.objections:
        raise Illegal(f"Your side disputes number {claim.number} already.")
    if declared:
        kit.declared.remove(claim)
        kit.waiting.append(claim)
    claim.objections[ctx.side] = order.why
    claim.agreed = [side for side in claim.agreed if side != ctx.side]
    ctx.tell(f"Number {claim.number} is disputed by {ctx.name}: {order.why}")


def concede(ctx: AnyContext, order: orders.Concede) -> None:
    if (claim := declarations.find(ctx.kit, order.number) or _waiting(ctx, order.number)).side != ctx.side:
        if ctx.side not in claim.objections:
            raise Illegal(f"Your side has no dispute over number {claim.number}.")
        confirm(ctx, orders.Confirm(claim.number))
    elif claim.subject:
        withdraw(ctx, orders.Withdraw(claim.number))
    elif claim.objections:
        ctx.tell(f"Number {claim.number} is conceded by {ctx.name}.")
        declarations.fall(ctx, claim.number)
    else:
        report(ctx, Retract(claim.number))  # or a player could take back any die that he disliked


def withdraw(ctx: AnyContext, order: orders.Withdraw) -> None:
    declared = declarations.find(ctx.kit, order.number)
    if declared and declared.side == ctx.side and DeclarationErrata.of(ctx.rules).conceding:
        concede(ctx, orders.Concede(order.number))
        return
    claim = _waiting(ctx, order.number)
    if claim.subject and claim.side == ctx.side:
        ctx.kit.waiting.remove(claim)
        ctx.tell(f"Number {claim.number} is withdrawn.")
    elif not claim.subject and ctx.side in claim.objections:
        confirm(ctx, orders.Confirm(claim.number))
    elif claim.subject:
        raise Illegal(f"Number {claim.number} is not your side's report. Confirm it or dispute it.")
    else:
        raise Illegal('A declaration cannot be taken back. Correct what it did with "report amend".')


def dice_off(ctx: AnyContext, order: orders.DiceOff) -> None:
    claim = _waiting(ctx, order.number)
    parties = [claim.side, *claim.objections]
    if not claim.objections or ctx.side not in parties:
        raise Illegal(f"Your side has no dispute over number {claim.number}.")
    if ctx.side in claim.dice_off_sides:
        raise Illegal(f"Your side has asked for a dice-off on number {claim.number} already.")
    claim.dice_off_sides.append(ctx.side)
    if any(side not in claim.dice_off_sides for side in parties):
        ctx.tell(f"A dice-off on number {claim.number} is proposed by {ctx.name}.")
        return
    (die,) = ctx.roll("diceoff", owner=NOBODY)
    ctx.tell_roll(f"Dice-off on number {claim.number}: die {die}: it {'stands' if die <= 3 else 'falls'}.")
    if die > 3:
        _falls(ctx, claim)
        return
    # The die speaks only for those who threw it. A side that has not answered yet still must.
    claim.agreed, claim.objections, claim.dice_off_sides = [*claim.agreed, *claim.objections], {}, []
    if not claim.awaited(ctx.rules.in_play(ctx.state)):
        _stands(ctx, claim)


def rule(ctx: AnyContext, order: orders.Rule) -> None:
    if ctx.side != UMPIRE:
        raise Illegal('Only an umpire rules. Players end a dispute by a fresh report or by "diceoff".')
    claim, ruling = _waiting(ctx, order.number), order.ruling.strip(" .").lower()
    if ruling in ("stands", "falls"):
        ctx.tell(f"The umpire rules that number {claim.number} {ruling}.")
        (_stands if ruling == "stands" else _falls)(ctx, claim)
        return
    fact = ctx.rules.grammar.parse(order.ruling if ruling.startswith("report ") else f"report {order.ruling}")
    if not isinstance(fact, Fact):
        raise Malformed('A ruling is "stands", "falls", or a fact as it would follow "report".')
    ctx.tell(f"The umpire rules on number {claim.number}: {write(fact).removeprefix('report ')}")
    if claim.subject or not DeclarationErrata.of(ctx.rules).settling:
        ctx.kit.waiting.remove(claim)
    elif type(fact) is Amend:
        fact = Settle(fact.field, fact.value, claim.number)
    elif not (isinstance(fact, Settle | Retract) and fact.number == claim.number):
        declarations.fall(ctx, claim.number)
    _apply_fact(ctx.acting_as(claim.seat), fact, settles=False)


def lapse(ctx: AnyContext) -> None:
    """Drops the waiting reports that have become illegal, so that all that are left can be confirmed."""
    for claim in (each for each in ctx.kit.pending if ctx.kit.known_to in ("", each.side)):
        try:
            ctx.rules.dry_run(ctx.state, claim.seat, _fact(ctx, claim))
        except Refusal:
            overtaken(ctx, claim)


def go_on_without(ctx: AnyContext) -> None:
    """Removes the acting side from the waiting claims. Its own lapse, and those that lacked only its consent stand."""
    for claim in list(ctx.kit.waiting):
        if claim.side == ctx.side:
            overtaken(ctx, claim)
        _drop_objection(claim, ctx.side)
    sides = ctx.rules.in_play(ctx.state)
    lapse(ctx)
    while agreed := next((claim for claim in ctx.kit.waiting if not claim.awaited(sides)), None):
        ctx.tell(f"Number {agreed.number} lacks nobody's agreement now, and stands.")
        _stands(ctx, agreed)
        lapse(ctx)


def overtaken(ctx: AnyContext, claim: NumberedClaim) -> None:
    ctx.kit.waiting.remove(claim)
    ctx.tell(f"Number {claim.number} no longer applies, and lapses.")


def _fact(ctx: AnyContext, claim: NumberedClaim) -> Fact:
    fact = ctx.rules.grammar.parse(claim.line)
    assert isinstance(fact, Fact)
    return fact


def _numbers(items: Sequence[NumberedClaim]) -> str:
    return f"number{'s' * (len(items) > 1)} {listed([str(claim.number) for claim in items])}"


def _waiting(ctx: AnyContext, number: int) -> NumberedClaim:
    if claim := numbered(ctx.kit.waiting, number):
        return claim
    waiting = ", ".join(str(claim.number) for claim in ctx.kit.waiting) or "none"
    fate = "waits for no answer" if 1 <= number <= ctx.kit.last_number else "does not exist"
    raise Illegal(f"Number {number} {fate}. Waiting now: {waiting}.")


def _theirs(ctx: AnyContext, claim: NumberedClaim) -> NumberedClaim:
    if ctx.side == UMPIRE:
        raise Illegal(f'The umpire settles it with "rule {claim.number} stands" or "rule {claim.number} falls".')
    if claim.side == ctx.side:
        raise Illegal(f"Number {claim.number} is your own side's. It is for the other side to answer.")
    return claim


def _drop_objection(claim: NumberedClaim, side: str) -> None:
    claim.objections.pop(side, None)
    claim.dice_off_sides = [each for each in claim.dice_off_sides if each != side and claim.objections]
    if all(each in claim.dice_off_sides for each in (claim.side, *claim.objections)):
        claim.dice_off_sides = []  # they ask afresh, since the last to ask sets off the die


def _stands(ctx: AnyContext, claim: NumberedClaim) -> None:
    ctx.kit.waiting.remove(claim)
    if claim.subject:
        _apply_fact(ctx.acting_as(claim.seat), _fact(ctx, claim))


def _falls(ctx: AnyContext, claim: NumberedClaim) -> None:
    if not claim.subject:
        declarations.fall(ctx, claim.number)
        return
    ctx.kit.waiting.remove(claim)
    if isinstance(fact := _fact(ctx, claim), Amend):
        corrections.drop(ctx, fact.field)


def _apply_fact(ctx: AnyContext, fact: Fact, *, settles: bool = True) -> None:
    kit = ctx.kit
    if kit.known_to:
        return
    if kit.sealed:
        kit.sealed = []
        ctx.tell("Things have changed, so sealed orders are open again. Check them and seal afresh.")
    if isinstance(fact, Amend | Retract):
        ctx.rules.dry_run(ctx.state, ctx.seat, fact)  # an umpire's has not been tried yet
    if isinstance(fact, Retract):
        declarations.fall(ctx, fact.number)
    elif isinstance(fact, Amend):
        oldest = kit.disputed[:1] if settles and not DeclarationErrata.of(ctx.rules).settling else []
        declarations.amend(ctx, fact)
        for claim in oldest:
            kit.waiting.remove(claim)
            ctx.tell(f"That settles number {claim.number}.")
    else:
        history.record(ctx, fact)
