"""Works out which seats are due, the prompt that each is shown, and the kinds of decision that a plan can be for."""

from collections.abc import Iterator

from pbem.engine.contract import UMPIRE, Prompt
from pbem.engine.planning import DecisionKind, Situation
from pbem.games.umpire import corrections
from pbem.games.umpire.base import AnyRules, Decision
from pbem.games.umpire.errata import DeclarationErrata
from pbem.games.umpire.settings import SILENCE
from pbem.games.umpire.state import BaseState, NumberedClaim
from pbem.games.umpire.words import counted

_SEALED = DecisionKind("orders", "your next sealed orders", may_not_come=False)
_TOGETHER = DecisionKind("together", "a round in which all sides play at once", ("ready",))
_REPORT = DecisionKind("report", "a report that waits for your answer", ("confirm", "dispute"))


def decision_kinds(rules: AnyRules, *, has_board: bool) -> tuple[DecisionKind, ...]:
    return (*rules.own_decisions, *[_SEALED] * bool(rules.sealed_orders), *[_TOGETHER] * has_board, _REPORT)


def situation(rules: AnyRules, state: BaseState, seat: str) -> Situation:
    """A decision's kind is the first word of its `matter`."""
    matters = (matter for prompt in prompts(rules, state) if prompt.seat == seat for matter in prompt.matters)
    sealing = rules.sealed_round(state) if state.kit.begun else None
    return Situation({matter: _SEALED.name if matter == sealing else matter.split()[0] for matter in matters})


def prompts(rules: AnyRules, state: BaseState) -> Iterator[Prompt]:
    decisions = [] if state.kit.over else list(_decisions(rules, state))
    for seat, side in rules.seats.items():
        if mine := [each for each in decisions if each.who in (seat, side)]:
            yield Prompt(
                seat,
                " ".join(each.text for each in mine),
                " ".join(dict.fromkeys(each.public for each in mine)),
                timeout=next((each.timeout for each in mine if each.timeout), None),
                timed=any(each.timed for each in mine),
                matters=tuple(each.matter for each in mine),
            )


def _decisions(rules: AnyRules, state: BaseState) -> Iterator[Decision]:
    kit, sides = state.kit, rules.in_play(state)
    if not kit.begun:
        # The count outdates a page or a mail that shows older settings, so nobody accepts what he has not seen.
        since = f", which have had {counted(kit.changes, 'change')}" if kit.changes else ""
        text = f'Read the settings{since}. Change any with "set", then send "accept".'
        yield from (
            Decision(side, "set-up", text, "Reading the settings.") for side in sides if side not in kit.accepted
        )
        return
    for claim in kit.waiting:
        yield from _decisions_on(rules, state, claim)
    why = ""
    for each in corrections.unreported(rules, state):
        if each.due:
            opening, why = "Also send" if each.why == why else f"{each.why} Send", each.why
            text = f'{opening} "{each.line}", or "{each.declining}" to leave it.'
            yield from (
                Decision(side, f"correct {each.field}", text, "Correcting a figure.", timed=False) for side in sides
            )
    if title := rules.sealed_round(state):
        text = f'{title}: write your orders, then send "seal".'
        for side in sides:
            if side not in kit.sealed:
                for seat in rules.drafters(side):
                    yield Decision(seat, title, text, "Writing sealed orders.", "seal default")
    if board := kit.board:
        text = 'All sides play on the board now. Do your part, then send "ready".'
        playing = (side for side in board.playing if side in sides)
        yield from (
            Decision(side, f"together {board.rounds}", text, "Playing on the board.", "ready") for side in playing
        )
    yield from rules.decisions(state)


def _decisions_on(rules: AnyRules, state: BaseState, claim: NumberedClaim) -> Iterator[Decision]:
    number, what = claim.number, f'Number {claim.number}, "{claim.text}",'
    if not claim.objections:
        for side in claim.awaited(rules.in_play(state)):
            timeout = f"confirm {number}" if rules.settings(state)[SILENCE] else None
            yield Decision(
                side, f"report {number}", f"{what} waits: confirm or dispute it.", "Answering a report.", timeout
            )
        return
    errata = DeclarationErrata.of(rules)
    cure = "report the true fact" if claim.subject else "agree an amendment"
    if errata.settling and not claim.subject:
        cure += f' ("report settle {number} amend FIGURE VALUE")'
    giving_way = "withdraw it, " if claim.subject else f'send "concede {number}", ' * errata.conceding
    for side in (claim.side, *claim.objections):
        asked = bool(claim.dice_off_sides) and side not in claim.dice_off_sides
        yielding = "let it stand, " if side != claim.side else giving_way
        text = f"{what} is disputed: {yielding}{cure}, or {'agree to the' if asked else 'ask for a'} dice-off."
        # A player who is in the right must not lose on time for standing firm.
        yield Decision(side, f"{'dice-off' if asked else 'dispute'} {number}", text, "In a dispute.", timed=False)
    yield Decision(UMPIRE, f"dispute {number}", f"{what} is disputed: rule on it.", "Ruling on a dispute.")
