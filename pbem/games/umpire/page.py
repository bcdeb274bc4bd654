"""The blocks that every umpired game shows."""

from collections.abc import Iterator

from msgspec.structs import replace

from pbem.engine.blocks import Action, Block, Card, Cards, Grid, Notes
from pbem.engine.contract import UMPIRE
from pbem.games.umpire import corrections, declarations
from pbem.games.umpire.base import AnyRules
from pbem.games.umpire.errata import DeclarationErrata
from pbem.games.umpire.notes import filed_text
from pbem.games.umpire.orders import Retract
from pbem.games.umpire.settings import MARKS, AgreedSettings
from pbem.games.umpire.state import BaseState, NumberedClaim

DETAILED = 10
"""How many waiting claims get a forecast, which replays the battle, and a form that lists every figure."""
EMPTY_DRAFT = "Your draft is empty, so you would seal no orders at all."
_OURS = "(ours) marks what we supplied because the rules lack it. Change it freely."


def blocks(rules: AnyRules, state: BaseState, side: str | None) -> Iterator[Block]:
    kit, settings = state.kit, rules.settings(state)
    items = (_claim_card(rules, state, claim, side) for claim in kit.waiting)
    if cards := (*items, *_corrections(rules, state, side), *_repeats(rules, state, side)):
        yield Cards("To be agreed", cards, urgent=True)
    if kit.begun and rules.sealed_round(state):
        yield from _drafts(rules, state, side)
    if kit.begun:
        yield from rules.blocks(state, side)
    if kit.rolls:
        yield Notes("Latest rolls", tuple(reversed(kit.rolls)))
    yield from _secrets(rules, state, side)
    yield _settings(settings, reference=kit.begun)
    if settings.tables:
        yield Cards("Dice tables", tuple(_table(settings, key) for key in settings.tables), reference=kit.begun)


def without_buttons(block: Block) -> Block:
    if not isinstance(block, Cards):
        return block
    return replace(block, cards=tuple(replace(card, actions=()) for card in block.cards))


def answers(rules: AnyRules, claim: NumberedClaim, side: str | None) -> Iterator[Action]:
    number = claim.number
    if side == UMPIRE:
        yield Action(f"rule {number} stands", "It stands")
        yield Action(f"rule {number} falls", "It falls")
    if side in claim.awaited(rules.sides):
        yield Action(f"confirm {number}", "Let it stand" if claim.objections else "Confirm")
    if side == claim.side and claim.subject:
        yield Action(f"withdraw {number}", "Withdraw")
    elif side == claim.side and DeclarationErrata.of(rules).conceding:
        yield Action(f"concede {number}", "Concede")
    if claim.objections and side in (claim.side, *claim.objections) and side not in claim.dice_off_sides:
        yield Action(f"diceoff {number}", "Dice for it")


def may_dispute(rules: AnyRules, claim: NumberedClaim, side: str | None) -> bool:
    return side in claim.awaited(rules.sides) and side not in claim.objections


def dispute_form(claim: NumberedClaim) -> str:
    """The label of the form that disputes this claim and no other."""
    return f"Dispute number {claim.number}, {claim.text}"


def settle_form(claim: NumberedClaim) -> str:
    return f"Settle number {claim.number}, {claim.line}"


def _claim_card(rules: AnyRules, state: BaseState, claim: NumberedClaim, side: str | None) -> Card:
    lines = [f"{'Reported' if claim.subject else 'Declared'} by {rules.name(claim.side)}."]
    lines += [f"Disputed by {rules.name(objector)}: {why}" for objector, why in claim.objections.items()]
    lines += [f"A dice-off is proposed by {rules.name(asker)}." for asker in claim.dice_off_sides]
    errata, at_stake = DeclarationErrata.of(rules), declarations.at_stake(rules, state.kit, claim)
    detailed = claim in state.kit.waiting[:DETAILED]
    if at_stake and at_stake is not claim:
        lines.append(f"Number {at_stake.number} is: {at_stake.line}")
    if at_stake and detailed and errata.consequences:
        lines.append(declarations.forecast(rules, state, at_stake))
    settling = [Action("", "Amend it", settle_form(claim))] * bool(
        side and detailed and errata.settling and not claim.subject
    )
    objecting = [Action("", "Dispute", dispute_form(claim))] * may_dispute(rules, claim, side)
    return Card(
        f"{claim.number}. {claim.text}",
        "Disputed" if claim.objections else "Waiting",
        "bad" if claim.objections else "warn",
        tuple(lines),
        actions=(*answers(rules, claim, side), *objecting, *settling),
    )


def _corrections(rules: AnyRules, state: BaseState, side: str | None) -> Iterator[Card]:
    for each in corrections.unreported(rules, state):
        actions = (Action(each.line, f"Make it {each.value}"), Action(each.declining, f"Leave it {each.now}"))
        lines = (each.why, f"It is {each.now}, and should be {each.value}.")
        yield Card(each.label, "To correct", "warn", lines, actions=actions if side else ())


def _repeats(rules: AnyRules, state: BaseState, side: str | None) -> Iterator[Card]:
    for claim in () if state.kit.over else declarations.repeated(state.kit):
        if not state.kit.is_reported(Retract(claim.number).subject):
            actions = [Action(f"report retract {claim.number}", "It is one event")]
            actions += [Action(f"confirm {claim.number}", "They are two")] * (side not in (claim.side, UMPIRE))
            shown = tuple(actions) if side and DeclarationErrata.of(rules).conceding else ()
            lines = (declarations.repeat_warning(rules, claim),)
            yield Card(f"{claim.number}. {claim.line}", "Declared twice?", "warn", lines, actions=shown)


def _drafts(rules: AnyRules, state: BaseState, viewer: str | None) -> Iterator[Block]:
    kit, cards = state.kit, []
    for side in sorted(rules.in_play(state), key=lambda side: side != viewer):
        sealed, lines = side in kit.sealed, kit.drafts.get(side, []) if viewer in (side, UMPIRE) else []
        actions = [
            Action("unseal", "Unseal") if sealed else Action("seal", "Seal", warning="" if lines else EMPTY_DRAFT)
        ]
        if lines and not sealed:
            actions += [
                *(Action(f"drop {at + 1}", f"Drop {at + 1}") for at in range(len(lines))),
                Action("clear", "Clear"),
            ]
        actions = [replace(action, seats=tuple(rules.drafters(side))) for action in actions]
        cards.append(
            Card(
                "Your draft" if side == viewer else rules.title(side),
                "Sealed" if sealed else "Not sealed",
                "good" if sealed else "plain",
                tuple(f"{at}. {line.line}" for at, line in enumerate(lines, 1)),
                actions=tuple(actions) if side == viewer else (),
            )
        )
    yield Cards(str(rules.sealed_round(state)), tuple(cards), urgent=True)


def _secrets(rules: AnyRules, state: BaseState, viewer: str | None) -> Iterator[Block]:
    kept, shown = [], []
    for side in sorted(state.kit.secrets):
        for number, secret in enumerate(state.kit.secrets[side], 1):
            if secret.shown:
                shown.append((secret.order, (rules.title(side), filed_text(secret), secret.text)))
            elif viewer in (side, UMPIRE):
                title = f"Secret {number}" + ("" if viewer == side else f", {rules.name(side)}")
                actions = (Action(f"reveal {number}", "Reveal"),) if viewer == side else ()
                kept.append(Card(title, filed_text(secret), lines=(secret.text,), actions=actions))
    if kept:
        yield Cards("Sealed secrets", tuple(kept))
    if shown:
        yield Grid(
            "Revealed secrets", ("By", "Filed", "Secret"), tuple(row for _, row in sorted(shown)), reference=True
        )


def _settings(settings: AgreedSettings, *, reference: bool) -> Grid:
    rows = [
        (f"{each.label} [{key}]", settings.text(key) + settings.mark(each)) for key, each in settings.declared.items()
    ]
    ours = any(settings.origin(key) == "ours" for key in (*settings.declared, *settings.tables))
    return Grid("Settings", ("Setting", "Value"), (*rows, *[("", _OURS)] * ours), reference=reference)


def _table(settings: AgreedSettings, key: str) -> Card:
    table = settings.table(key)
    lines = [
        f"{band.low}{f'-{band.high}' if band.high > band.low else ''}: {table.outcomes[band.outcome]}"
        for band in table.read()
    ]
    lines += [f"A natural {raw}: {table.outcomes[outcome]}" for raw, outcome in sorted(table.natural.items())]
    lines += [f"{amount:+} {label}" for label, amount in sorted(table.modifiers.items())]
    return Card(f"{table.title}{MARKS[table.origin]} [{key}]", table.dice, lines=(*lines, f"Source: {table.source}"))
