"""A seat's plan, and how its steps are played. It is no part of a match: whoever runs the match keeps it.

Every step is used up when it is played, and none can file another, so plans that answer each other come to an end.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

import msgspec
from msgspec.structs import replace

from pbem.engine.errors import Refusal
from pbem.engine.language.planning_lines import plain_orders, verbs_in
from pbem.engine.orders import Order
from pbem.engine.planning import DecisionKind, Situation
from pbem.engine.play.match import Match
from pbem.engine.play.message import RefusedLine
from pbem.engine.play.report import ReportLine
from pbem.engine.play.seat_view import MAX_REPORT_LINES, SeatView, offers_of, recent_report
from pbem.engine.play.surprises import Cause, Outlook, Seen, after_own_order, after_recovery, outlook_of, surprises

MAX_STEPS = 20
MAX_PLAN_LINES = 150
"""In all its steps. With their headings they fit into one message, so a plan can be edited as a whole."""
STEPS_REMEMBERED = 2 * MAX_STEPS

_BY_HAND = "You gave an order yourself before the plan could."
_BY_ANOTHER = "The decision was made for your side before the plan could make it."
_TURN_PASSED = "The turn passed before the step was finished."
_UNFINISHED = "The step ended, and the same decision is still yours."


class PlanStep(msgspec.Struct, frozen=True):
    decision: str
    """The name of the `DecisionKind` that it is for."""
    turn: int
    """0 for any."""
    lines: tuple[str, ...]


class PlayedStep(msgspec.Struct, frozen=True):
    """What became of a step. One whose decision never came has only skipped lines."""

    seq: int
    """The game's, after it."""
    decision: str
    accepted: tuple[str, ...] = ()
    skipped: tuple[RefusedLine, ...] = ()


class Begun(msgspec.Struct, frozen=True):
    """A step that was left for a notary's dice, or after a refusal that its player allows."""

    whole: PlanStep
    has_more: bool
    """Whether the rest of it is the plan's first step."""
    before: Seen | None
    """The position before its latest order."""
    report_from: int


class SeatPlan(msgspec.Struct, frozen=True):
    """It is stored, so a new field needs a default."""

    steps: tuple[PlanStep, ...] = ()
    despite: tuple[Cause, ...] = ()
    stopped: str = ""
    """Why it does nothing more until its player says so."""
    ready: bool = False
    """Whether `advance` has something to do."""
    via: str = ""
    known: Seen | None = None
    """What its player had seen when they filed or resumed it."""
    answered: tuple[str, ...] = ()
    """The keys of the decisions that it must leave alone: those open when it was filed, and those it has answered."""
    last_order: int = 0
    """The seat's latest order that the plan gave or knows of."""
    begun: Begun | None = None
    in_mid_turn: bool = False
    """Whether it has played a step since the game last came to its seat."""
    played: tuple[PlayedStep, ...] = ()
    report: tuple[ReportLine, ...] = ()
    """The seat's report around the played steps. The match drops it, as if the player had read it."""

    @property
    def waits(self) -> bool:
        return bool(self.steps) and not self.stopped


class Outcome(Protocol):
    """What came of a message."""

    @property
    def accepted(self) -> Sequence[str]: ...
    @property
    def skipped(self) -> Sequence[RefusedLine]: ...
    @property
    def refused(self) -> RefusedLine | None: ...
    @property
    def unplayed(self) -> Sequence[str]: ...


Send = Callable[[str, Callable[[], None]], Outcome]
"""`send(text, before_line)` plays a message for the seat, with `before_line` among its `HostHooks`."""


def called(match: Match, seat: str, plan: SeatPlan) -> SeatPlan:
    """The plan of a seat that has a new decision in `Match.calls`. It is ready if it has a step to play."""
    record = match.meta.seats[seat]
    if plan.ready or not plan.waits or record.last_order != record.report_from:
        return plan
    return replace(plan, ready=True, last_order=record.last_order)


def stopped(plan: SeatPlan, why: str) -> SeatPlan:
    return replace(_at_rest(plan), stopped=why if plan.steps else "")


def advance(match: Match, seat: str, plan: SeatPlan, send: Send) -> SeatPlan:
    """Plays at most one step. Call it for as long as the plan is `ready`.

    While the game waits for dice it does nothing, and the plan stays ready.
    """
    record = match.meta.seats[seat]
    if match.ended:
        return _at_rest(replace(plan, steps=(), stopped=""))
    if match.status == "rolling":
        return replace(plan, ready=True)
    if not plan.waits or plan.known is None:
        return _at_rest(plan)
    if record.last_order != plan.last_order:
        return stopped(plan, _BY_HAND)
    now = outlook_of(match, seat)
    if begun := plan.begun:
        known = after_own_order(plan.known, begun.before, now.seen) if begun.before else plan.known
        plan, gone_on = replace(plan, known=known, begun=None), begun.report_from != record.report_from
        if begun.has_more and match.rules.strict_turns and (gone_on or not match.is_due(seat)):
            if "refusals" not in plan.despite:
                return stopped(plan, _TURN_PASSED)
            plan = _passed_over(plan, 1, match.seq, _TURN_PASSED)
        elif begun.has_more:
            return _play(match, seat, plan, begun.whole, now, send)
    if not match.is_due(seat):
        return _at_rest(plan) if plan.in_mid_turn else stopped(plan, _BY_ANOTHER)
    plan, found = _choose(match, seat, plan, now.situation)
    if not found:
        return plan
    answered = (*(key for key in plan.answered if key in now.situation.asked), found)
    return _play(match, seat, replace(plan, answered=answered), plan.steps[0], now, send)


def _at_rest(plan: SeatPlan) -> SeatPlan:
    return replace(plan, ready=False, begun=None, in_mid_turn=False)


def _choose(match: Match, seat: str, plan: SeatPlan, now: Situation) -> tuple[SeatPlan, str]:
    """Brings the step to play to the front, and gives its decision's key. With no key, the plan is at rest."""
    kinds = {kind.name: kind for kind in match.rules.decision_kinds(seat)}
    while plan.steps and is_left_over(step := plan.steps[0], kind := kinds[step.decision], now):
        if not kind.may_not_come and "leftovers" not in plan.despite:
            return stopped(plan, f"The next step was for {kind.help} in turn {step.turn}, and that is past."), ""
        plan = _passed_over(plan, 1, match.seq, "Its time had passed.")
    places: dict[str, int] = {}
    for at, step in enumerate(plan.steps):
        if step.turn in (0, now.turn) and _fits_offers(match, seat, step):
            places.setdefault(step.decision, at)
        if not kinds[step.decision].may_not_come:
            break
    open_to_it = {key: places[name] for key, name in now.asked.items() if name in places and key not in plan.answered}
    # A step for a question of the moment may stand above the step for the turn itself, but none may stay unanswered.
    if open_to_it and (len(open_to_it) == len(now.asked) or "questions" in plan.despite):
        key = min(open_to_it, key=open_to_it.__getitem__)
        return _passed_over(plan, open_to_it[key], match.seq, "Its decision did not come."), key
    if plan.in_mid_turn and not set(now.asked).isdisjoint(plan.answered):
        return stopped(plan, _UNFINISHED), ""
    if "questions" in plan.despite:
        return _at_rest(plan), ""
    other = "".join([f": {kinds[name].help}" for name in now.asked.values() if name in kinds.keys() - places][:1])
    return stopped(plan, f"You are asked something that its next step is not for{other}. That comes first."), ""


def is_left_over(step: PlanStep, kind: DecisionKind, now: Situation) -> bool:
    return bool(step.turn) and (step.turn, kind.phase) < (now.turn, now.phase)


def _fits_offers(match: Match, seat: str, step: PlanStep) -> bool:
    """In a game that does not name its decisions, a step must begin with a kind of order that is on offer."""
    if match.rules.situation(match.state, seat) is not None:
        return True
    orders = plain_orders(orders_of(match, step.lines), match.grammar.read)
    verbs = verbs_in([order for order in orders if not order.standing], match.grammar.read)
    first = [verb for verb in verbs if verb in match.rules.grammar.verbs][:1]
    return any(offer.line.split()[:1] == first for offer in offers_of(match, seat))


def orders_of(match: Match, lines: Sequence[str]) -> list[Order]:
    """Those that can be read. A newer release may read a stored line otherwise, and playing it then refuses it."""
    found: list[Order] = []
    for line in lines:
        try:
            found += match.grammar.read(line)
        except Refusal:
            break
    return found


def _passed_over(plan: SeatPlan, count: int, seq: int, why: str) -> SeatPlan:
    dropped = (
        PlayedStep(seq, step.decision, skipped=tuple(RefusedLine(line, why) for line in step.lines))
        for step in plan.steps[:count]
    )
    return replace(plan, steps=plan.steps[count:], played=(*plan.played, *dropped)[-STEPS_REMEMBERED:])


class _Watch:
    """Looks for a surprise before each line of a step."""

    def __init__(self, match: Match, seat: str, plan: SeatPlan, step: PlanStep, now: Outlook) -> None:
        assert plan.known
        self._match, self._seat, self._despite = match, seat, plan.despite
        self._orders = plain_orders(orders_of(match, step.lines), match.grammar.read)
        self._seq = match.seq
        self.known, self.now, self.surprise = plan.known, now, ""

    def catch_up(self) -> None:
        if self._match.seq != self._seq and self._match.status == "playing":
            before, self.now, self._seq = self.now.seen, outlook_of(self._match, self._seat), self._match.seq
            self.known = after_own_order(self.known, before, self.now.seen)
        self.known = after_recovery(self.known, self.now.seen)

    def before_line(self) -> None:
        self.catch_up()
        found = surprises(self.known, self.now, self._orders)
        self.surprise = " ".join(text for cause, text in found if cause not in self._despite)
        if self.surprise:
            raise Refusal(self.surprise)


def _play(match: Match, seat: str, plan: SeatPlan, whole: PlanStep, now: Outlook, send: Send) -> SeatPlan:
    """Plays the plan's first step, which is `whole` or the rest of it."""
    step, watch, report_from = plan.steps[0], _Watch(match, seat, plan, whole, now), match.meta.seats[seat].report_from
    report = recent_report(match, seat)[0]
    outcome = send("\n".join(step.lines), watch.before_line)
    watch.catch_up()
    refused, skipped, rolling = outcome.refused, tuple(outcome.skipped), match.status == "rolling"
    left = (refused.line, *outcome.unplayed) if refused and not match.ended else ()
    why = watch.surprise
    if refused and left and not why and not rolling:
        if "refusals" in plan.despite and refused.line:
            left, skipped = left[1:], (*skipped, refused)
        else:
            why = f'"{refused.line}" was refused. {refused.reason}'
    if outcome.accepted or skipped:
        played = PlayedStep(match.seq, whole.decision, tuple(outcome.accepted), skipped)
        plan = replace(plan, played=(*plan.played, played)[-STEPS_REMEMBERED:])
        step = replace(step, decision=_decision_for_rest(match, seat, step, left, watch.now.situation))
    waiting = match.meta.waiting  # it becomes the seat's last order only once its dice have come
    told = _joined(_joined(plan.report, report), recent_report(match, seat)[0])
    plan = replace(
        plan,
        steps=(*[replace(step, lines=left)] * bool(left), *plan.steps[1:]),
        known=watch.known,
        last_order=waiting.seq if waiting and waiting.in_turn else match.meta.seats[seat].last_order,
        report=told[-MAX_REPORT_LINES:],
    )
    if why:
        return stopped(plan, why)
    begun = Begun(whole, bool(left), watch.now.seen if rolling else None, report_from)
    return replace(plan, ready=True, in_mid_turn=True, begun=begun)


def _decision_for_rest(match: Match, seat: str, step: PlanStep, left: Sequence[str], now: Situation) -> str:
    """What the rest of a begun step is for: the decision at which it stopped, or the one that its orders answer."""
    kinds = match.rules.decision_kinds(seat)
    if match.is_due(seat) and (asked := [kind.name for kind in kinds if kind.name in now.asked.values()]):
        return step.decision if step.decision in asked else asked[0]
    verbs = verbs_in(orders_of(match, left), match.grammar.read)
    later = [kind for kind in kinds if kind.may_not_come and kind.phase == now.phase]
    return next((kind.name for verb in verbs for kind in later if verb in kind.verbs), step.decision)


def with_earlier(view: SeatView, lines: Sequence[ReportLine]) -> SeatView:
    """The view with those of these lines that its own report has moved on from."""
    return replace(view, report=_joined(lines, view.report))


def _joined(earlier: Sequence[ReportLine], later: Sequence[ReportLine]) -> tuple[ReportLine, ...]:
    return (*(line for line in earlier if not later or line.seq < later[0].seq), *later)
