"""The suggestions and forms that every umpired game has."""

from collections.abc import Iterable, Iterator

from pbem.engine.blanks import Blank
from pbem.engine.contract import UMPIRE, Offer
from pbem.engine.errors import Refusal
from pbem.games.umpire import corrections, orders
from pbem.games.umpire.base import AnyRules
from pbem.games.umpire.page import DETAILED, EMPTY_DRAFT, answers, dispute_form, may_dispute, settle_form
from pbem.games.umpire.settings import AgreedSettings
from pbem.games.umpire.state import BaseState, NumberedClaim
from pbem.games.umpire.words import as_written

NOTE_FORM, _ROLL_FORM = "File a sealed note", "Roll dice"
DISPUTE_FORM = "Dispute a declaration"
_SETTINGS, _DICE, _AGREEING = "Settings", "Dice and secrets", "Disputes and corrections"


def candidates(rules: AnyRules, state: BaseState, seat: str) -> Iterator[Offer]:
    """The lines to suggest to a seat. `UmpireRules.offers` leaves out those that are not legal now."""
    kit, side = state.kit, rules.seats[seat]
    if not kit.begun:
        yield Offer("accept", "Accept the settings")
        yield from _setting_resets(rules, rules.settings(state))
        return
    for claim in kit.waiting:
        about = f"number {claim.number}, {claim.text}"
        yield from (Offer(action.line, f"{action.label}: {about}") for action in answers(rules, claim, side))
        if may_dispute(rules, claim, side):
            yield Offer(
                f"dispute {claim.number} that is not what happened", f"Dispute {about}", form=dispute_form(claim)
            )
    if side == UMPIRE:
        return
    for each in corrections.proposed(rules, state):
        yield Offer(each.line, f"Correct {each.field} to {each.value}")
    yield from rules.examples(state, seat)
    if rules.sealed_round(state):
        yield Offer("seal", "Seal your orders", warning="" if kit.drafts.get(side) else EMPTY_DRAFT)
        if not kit.drafts.get(side):  # it would throw a draft away
            yield Offer("seal default", "Seal the default orders", warning="The enemy will see that you chose them.")
        yield Offer("clear", "Empty your draft")
    yield Offer("roll 2d6 for a test", "Roll dice", form=_ROLL_FORM)


def _setting_resets(rules: AnyRules, settings: AgreedSettings) -> Iterator[Offer]:
    """Offers to reset each changed setting, while the settings contradict each other and so cannot be accepted."""
    try:
        rules.check_settings(settings)
    except Refusal:
        defaults = settings.with_changes({})
        yield from (Offer(f"set {key} {defaults.text(key)}", f"Put {key} back as it was") for key in settings.changed)


def fillable(forms: Iterable[Blank], *optional: str) -> list[Blank]:
    """Leaves out the forms in which a required field has nothing to choose from."""
    return [form for form in forms if all(words or name in optional for name, words in form.choices.items())]


def blanks(rules: AnyRules, state: BaseState, seat: str) -> Iterator[Blank]:
    kit, side, settings = state.kit, rules.seats[seat], rules.settings(state)
    labels = {key: each.label for key, each in settings.declared.items()}
    labels |= {key: table.title for key, table in settings.tables.items()}
    if not kit.begun:
        for key, label in labels.items():
            words = settings.declared[key].kind.choices if key in settings.declared else ()
            yield Blank(
                orders.ChangeSetting,
                label,
                _SETTINGS,
                choices={"value": as_written(words)} if words else {},
                values={"key": key, "value": settings.text(key)},
                fixed=frozenset({"key"}),
            )
    elif side != UMPIRE:
        yield from rules.forms(state, seat)
    yield Blank(orders.Roll, _ROLL_FORM, _DICE, values={"dice": "2d6"}, labels={"purpose": "What for"})
    yield Blank(orders.Note, NOTE_FORM, _DICE, labels={"text": "What you will prove later"})
    if not kit.begun:
        return
    if side == UMPIRE:
        yield Blank(orders.ActFor, "Act for a player", _AGREEING, choices={"seat": as_written(rules.players)})
        if numbers := _by_number(kit.waiting):
            yield Blank(orders.Rule, "Rule", _AGREEING, choices={"number": numbers}, labels={"ruling": "The true fact"})
    else:
        for claim in kit.waiting:
            if may_dispute(rules, claim, side):
                values = {"number": str(claim.number)}
                yield Blank(orders.Dispute, dispute_form(claim), _AGREEING, values=values, fixed=frozenset(values))
        if numbers := _by_number([claim for claim in reversed(kit.declared) if claim.side != side][:30]):
            yield Blank(
                orders.Dispute, DISPUTE_FORM, _AGREEING, choices={"number": numbers}, labels={"number": "Which"}
            )
    frozen = {key for key, each in settings.declared.items() if not each.amendable}
    fields = {figure.key: figure.label for figure in rules.amendables(state)}
    fields |= {key: label for key, label in labels.items() if key not in frozen}
    yield Blank(orders.Amend, "Amend a figure", _AGREEING, choices={"field": fields}, labels={"field": "Which"})
    if orders.Settle in rules.grammar.orders:
        yield from _settle_and_retract_forms(state, fields)
    results = {each: f"A win for {rules.name(each)}" for each in rules.in_play(state)} | {"draw": "A draw"}
    yield Blank(orders.End, "End the game", _AGREEING, choices={"result": results})


def _settle_and_retract_forms(state: BaseState, fields: dict[str, str]) -> Iterator[Blank]:
    for claim in (each for each in state.kit.waiting[:DETAILED] if not each.subject):
        values, labels = {"number": str(claim.number)}, {"field": "Which figure", "value": "Its true value"}
        yield Blank(orders.Settle, settle_form(claim), _AGREEING, {"field": fields}, values, labels, frozenset(values))
    if numbers := _by_number(state.kit.declared[::-1][:30]):
        yield Blank(orders.Retract, "Retract a declaration", _AGREEING, {"number": numbers}, labels={"number": "Which"})


def _by_number(items: Iterable[NumberedClaim]) -> dict[str, str]:
    return {str(claim.number): f"{claim.number}. {claim.text}" for claim in items}
