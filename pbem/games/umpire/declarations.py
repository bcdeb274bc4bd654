"""Declarations: making one, and taking it back when it falls in a dispute or is amended away."""

from collections.abc import Iterator
from contextlib import suppress

from pbem.engine.errors import Illegal, Malformed
from pbem.engine.forms import write
from pbem.games.umpire import agreement, corrections, history
from pbem.games.umpire.base import AnyContext, AnyRules
from pbem.games.umpire.dry_run import DryRunTable
from pbem.games.umpire.errata import DeclarationErrata
from pbem.games.umpire.history import ReplayResult, changes, figures
from pbem.games.umpire.orders import Amend, Declaration, Retract, Settle
from pbem.games.umpire.state import BaseState, KitState, NumberedClaim, numbered
from pbem.games.umpire.words import listed

_DECLARATIONS_KEPT = 300
_RECENT = 20
"""How many declarations are searched for another player's account of the same event."""


def declare(ctx: AnyContext, order: Declaration) -> None:
    claim, first = ctx.new_claim(ctx.seat, write(order)), _same_event(ctx, order)
    ctx.kit.declared = [*ctx.kit.declared[1 - _DECLARATIONS_KEPT :], claim]
    ctx.tell(f"Number {claim.number}, declared by {ctx.name}: {claim.line}")
    history.record(ctx, order, claim.number)
    if first:
        claim.repeats = first.number
        ctx.tell(repeat_warning(ctx.rules, claim))


def _same_event(ctx: AnyContext, order: Declaration) -> NumberedClaim | None:
    """Another player's recent declaration that may be of this event, and is not paired with one already."""
    recent = ctx.kit.declared[-_RECENT:] if order.event else []
    paired = {number for claim in recent if claim.repeats for number in (claim.number, claim.repeats)}
    others = (claim for claim in reversed(recent) if claim.seat != ctx.seat and claim.number not in paired)
    return next((claim for claim in others if _order(ctx.rules, claim).event == order.event), None)


def repeated(kit: KitState) -> list[NumberedClaim]:
    """The recent declarations that may count an event a second time."""
    standing = {claim.number for claim in kit.declared}
    return [claim for claim in kit.declared[-_RECENT:] if claim.repeats in standing]


def repeat_warning(rules: AnyRules, claim: NumberedClaim) -> str:
    retracts = DeclarationErrata.of(rules).conceding
    cure = f'send "{write(Retract(claim.number))}"' if retracts else 'correct it with "report amend"'
    numbers = f"{claim.repeats} and {claim.number}"
    return f"Numbers {numbers} may be one event, declared twice. Both count. If it is one, {cure}."


def find(kit: KitState, number: int) -> NumberedClaim | None:
    """The declaration with this number, if it is disputed or still can be."""
    return numbered((*kit.declared, *kit.disputed), number)


def at_stake(rules: AnyRules, kit: KitState, claim: NumberedClaim) -> NumberedClaim | None:
    """The declaration that may fall by a waiting claim: the claim itself, or the one that it asks to retract."""
    fact = rules.grammar.parse(claim.line)
    return find(kit, fact.number if isinstance(fact, Retract) else claim.number)


def check_retraction(ctx: AnyContext, fact: Retract) -> None:
    if not find(ctx.kit, fact.number):
        raise Illegal(f'Number {fact.number} is no declaration that can still fall. Use "report amend".')


def check_settlement(ctx: AnyContext, fact: Settle) -> None:
    if fact.number not in (disputed := [claim.number for claim in ctx.kit.disputed]):
        now = listed(list(map(str, disputed))) or "none"
        raise Illegal(f"Number {fact.number} is no disputed declaration. Disputed now: {now}.")
    agreement.amend(ctx, fact)


def fall(ctx: AnyContext, number: int) -> None:
    """Takes back a declaration and all its effects. For those that cannot be undone, it requests corrections."""
    if isinstance(ctx.table, DryRunTable):
        return  # nothing here refuses, and it is slow
    kit, known = ctx.kit, list(corrections.proposed(ctx.rules, ctx.state))
    replay, why = history.replay_without(ctx.rules, ctx.state, number), f"Number {number} fell."
    exact = replay.state is not None and DeclarationErrata.of(ctx.rules).consequences
    gone = [number, *replay.fallen * exact]
    kit.waiting, kit.declared = (
        [each for each in items if each.number not in gone] for items in (kit.waiting, kit.declared)
    )
    kit.corrections = [each for each in kit.corrections if each.number not in gone]
    if exact:
        ctx.tell(
            f"Number {number} falls. {' '.join(_described(ctx.rules, ctx.state, replay))} Its dice stay in the log."
        )
        history.adopt(ctx.state, replay)
        corrections.request_reversal(
            ctx, (each for each in replay.effects if each[0] in replay.overridden), why, number
        )
    elif replay.state is not None:
        ctx.tell(f"Number {number} falls. Its dice stay as they fell, and what it did stays until it is amended.")
        _request_the_difference(ctx, replay, why, number)
    else:
        ctx.tell(f"Number {number} falls. {_obstacle(ctx.rules, replay)}")
        corrections.request_reversal(ctx, replay.effects, why, number)
    corrections.announce(ctx, known)


def forecast(rules: AnyRules, state: BaseState, claim: NumberedClaim) -> str:
    """Describes what would happen if the declaration fell, for the players to read before they decide."""
    if state.kit.known_to:
        return state.kit.if_it_falls.get(claim.number, "")
    replay = history.replay_without(rules, state, claim.number)
    outcome = _obstacle(rules, replay) if replay.state is None else " ".join(_described(rules, state, replay))
    if replay.obstacle and find(state.kit, replay.obstacle.number):
        outcome += f" To avoid that, retract number {replay.obstacle.number} first."
    return f"If it falls, {outcome[0].lower()}{outcome[1:]}"


def with_dispute_named(rules: AnyRules, state: BaseState, fact: Amend) -> Amend:
    """Turns an amendment into a `Settle` if it is plainly about one disputed declaration, so that the log says so."""
    if isinstance(fact, Settle) or any(each.field == fact.field for each in state.kit.corrections):
        return fact
    about, disputed = _declaring(rules, state.kit, fact.field), state.kit.disputed
    if about and [claim for claim in about if claim in disputed] == about[:1]:
        return Settle(fact.field, fact.value, about[0].number)
    return fact


def amend(ctx: AnyContext, fact: Amend) -> None:
    """Plays an agreed amendment. One that exactly reverses a declaration also takes that declaration back."""
    kit, was_asked = ctx.kit, any(each.field == fact.field for each in ctx.kit.corrections)
    about = _declaring(ctx.rules, kit, fact.field)
    if isinstance(fact, Settle):
        ctx.tell(f"That settles number {fact.number}.")
        about = [claim for claim in about if claim.number == fact.number]
    elif was_asked:
        about = []
    number = about[0].number if about and not isinstance(ctx.table, DryRunTable) else 0
    undone, why = _undone_by(ctx, number, fact) if number else None, f"Number {number} was amended away."
    corrections.drop(ctx, fact.field)
    if isinstance(fact, Settle):
        if undone and undone.state is not None:
            fall(ctx, number)
            corrections.drop(ctx, fact.field)
            return
        kit.waiting = [each for each in kit.waiting if each.number != fact.number]
    known, before = list(corrections.proposed(ctx.rules, ctx.state)), figures(ctx.rules, ctx.state)
    if undone and undone.state is None:
        corrections.request_reversal(ctx, (each for each in undone.effects if each[0] != fact.field), why, number)
        if DeclarationErrata.of(ctx.rules).consequences:  # or its fall would ask for them again
            kit.declared = [each for each in kit.declared if each.number != number]
    earlier = list(kit.corrections)
    history.record(ctx, Amend(fact.field, fact.value))
    added, kit.corrections = kit.corrections[len(earlier) :], earlier
    corrections.allow_for(ctx, before)
    if undone and (replay := history.replay_without(ctx.rules, ctx.state, number)).state is not None:
        _request_the_difference(ctx, replay, why, number)
    elif not (was_asked or (undone and undone.state is None)):
        kit.corrections += added
    corrections.announce(ctx, known)


def _declaring(rules: AnyRules, kit: KitState, field: str) -> list[NumberedClaim]:
    """The declarations about a figure that could still fall, the latest first."""
    items = sorted((*kit.declared, *kit.disputed), key=lambda claim: -claim.number)
    return [claim for claim in items if field in _order(rules, claim).declares(claim.side)]


def _undone_by(ctx: AnyContext, number: int, fact: Amend) -> ReplayResult | None:
    """The replay without a declaration, if the amendment gives its figure the value that it has in that replay."""
    figure = next((each for each in ctx.rules.amendables(ctx.state) if each.key == fact.field), None)
    if figure is None:
        return None
    replay = history.replay_without(ctx.rules, ctx.state, number)
    if replay.state is None:
        values = {key: before for key, before, after in replay.effects if after == figure.text}
    else:
        values = figures(ctx.rules, replay.state)
    with suppress(Malformed):  # no amendment can give that value, such as turn 0
        value = values.get(fact.field, figure.text)
        if value != figure.text and figure.kind.read(value) == figure.kind.read(fact.value):
            return replay
    return None


def _request_the_difference(ctx: AnyContext, replay: ReplayResult, why: str, number: int) -> None:
    differences = changes(figures(ctx.rules, replay.state), figures(ctx.rules, ctx.state))
    corrections.request_reversal(ctx, differences, why, number)


def _described(rules: AnyRules, state: BaseState, replay: ReplayResult) -> Iterator[str]:
    moved = [
        f"{key} from {old} to {new}" for key, old, new in changes(figures(rules, state), figures(rules, replay.state))
    ]
    yield f"All that it did is taken back{f': {listed(moved)}' if moved else ''}."
    for number in replay.fallen:
        yield f"Number {number} answered it, and falls too."


def _obstacle(rules: AnyRules, replay: ReplayResult) -> str:
    event = replay.obstacle
    cause = f'The later "{event.line}" rests on it' if event else "It is too old to take back"
    return f"{cause}, so what it did stays until it is amended. {rules.beyond_amendment}".rstrip()


def _order(rules: AnyRules, claim: NumberedClaim) -> Declaration:
    order = rules.grammar.parse(claim.line)
    assert isinstance(order, Declaration)
    return order
