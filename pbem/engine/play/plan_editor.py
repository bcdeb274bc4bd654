"""Carries out a message's `plan` lines, and says how each step was read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from pbem.engine.blocks import Block, Notes
from pbem.engine.errors import Illegal, Malformed, OutOfTurn, Refusal
from pbem.engine.forms import write
from pbem.engine.language import builtin_orders as builtin
from pbem.engine.language.conditions import read_condition
from pbem.engine.language.planning_lines import Heading, branch_of, command_of, heading_of, plain_orders, verbs_in
from pbem.engine.orders import Order, Question
from pbem.engine.planning import DecisionKind, Situation
from pbem.engine.play.facts import SeatFacts
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.match import Match
from pbem.engine.play.plan_view import plan_blocks, plan_view_of
from pbem.engine.play.plans import MAX_PLAN_LINES, MAX_STEPS, PlanStep, SeatPlan, is_left_over, orders_of, stopped
from pbem.engine.play.preview import preview_message
from pbem.engine.play.surprises import CAUSES, Cause, Outlook, Seen, WrittenFrom, outlook_of, surprises

_OUTDATED = "The game had moved on since the mail that you replied to."
_NOT_REPLACED = "You sent a new plan in its place, which could not be filed."
_UNSEEN = "As things stand it will stop, because of what you had not seen when you wrote it."
_STILL_WANTED = 'Send "plan resume" to have it played all the same.'
_NOT_FOR_NOW = "None of it is for the decision that you have now, which still waits for your orders."
_OTHER_WORDS = {"loss": "losses", "enemies": "enemy", "combats": "combat"} | {cause[:-1]: cause for cause in CAUSES}


@dataclass
class PlanEditor:
    """Give `take` to `play_message` as the hook `on_plan`, and keep `plan` afterwards."""

    match: Match
    seat: str
    plan: SeatPlan = field(default_factory=SeatPlan)
    via: str = "bot"
    outdated: bool = False
    looks_ahead: bool = True
    """Whether a new plan's first step is previewed, to find its faults."""
    written_from: WrittenFrom | None = None
    """With None, its player has seen the position as it is when the `plan` line is reached."""

    def take(self, orders: Sequence[Order | Refusal]) -> tuple[Block, ...]:
        """Takes one `plan` line, with all below it if it begins a step. A `Refusal` files nothing."""
        lines = [order for order in orders if isinstance(order, builtin.PlanLine)]
        headings = list(filter(None, map(heading_of, lines)))
        remarks: list[str] = []
        if len(lines) == len(orders):
            if odd := next((line for line in lines if line.text and heading_of(line)), None):
                raise Malformed(f'"{write(odd)[:60]}" has no orders below it, and is no command. Send "help plan".')
            before = self.plan
            try:
                for words in filter(None, map(command_of, lines)):
                    remarks += self._command(*words)
            except Refusal:
                self.plan = before
                raise
        else:
            try:
                remarks += self._file(orders, adds=bool(headings) and headings[0].adds)
            except Refusal as refusal:
                paused = " Your earlier plan is paused." * self.plan.waits
                self.plan = stopped(self.plan, self.plan.stopped or _NOT_REPLACED)
                raise Refusal(f"{refusal} Nothing was filed.{paused}") from None
        shown = plan_blocks(plan_view_of(self.match, self.seat, self.plan), with_played=not remarks)
        return (*[Notes("Noted", tuple(remarks))] * bool(remarks), *shown)

    def _command(self, verb: str, *words: str) -> list[str]:
        plan, steps = self.plan, list(self.plan.steps)
        if verb == "version" and words[0] != plan_view_of(self.match, self.seat, plan).version:
            raise Illegal("Your plan has changed since you looked at it, so nothing was done.")
        if verb in ("show", "version"):
            return []
        if verb == "clear":
            self.plan = SeatPlan(played=plan.played, report=plan.report)
            return ["Your plan is cleared."] * bool(steps)
        if not steps:
            raise Illegal('You have no plan. "help plan" says how to file one.')
        if verb == "pause":
            self.plan = stopped(plan, plan.stopped or "You paused it.")
            return ["Your plan is paused."]
        self._expect_editable()
        if self.outdated:
            raise OutOfTurn(f"{_OUTDATED} Reply to this one instead.")
        if verb == "resume":
            return self._resume()
        if verb == "despite":
            self.plan = replace(plan, despite=_causes(words))
            return ["What stops your plan has been changed."]
        if wrong := [word for word in words if not 1 <= int(word) <= len(steps)]:
            raise Illegal(f"There is no step {wrong[0]}: your plan has {len(steps)}.")
        one, other = int(words[0]) - 1, int(words[-1]) - 1
        if verb == "drop":
            del steps[one]
        else:  # the orders change places, and the turns stay in order
            turns = (steps[one].turn, steps[other].turn)
            steps[one], steps[other] = replace(steps[other], turn=turns[0]), replace(steps[one], turn=turns[1])
        self.plan = replace(plan, steps=tuple(steps), stopped=plan.stopped if steps else "")
        return [
            f"Step {words[0]} is dropped." if verb == "drop" else f"Steps {' and '.join(words)} have changed places."
        ]

    def _expect_editable(self) -> None:
        if self.match.status != "playing":
            waiting = self.match.status == "rolling"
            raise OutOfTurn("The game is waiting for dice." if waiting else "A plan needs a game that is being played.")
        if self.match.rules.seats[self.seat] in self.match.meta.dropped_out:
            raise OutOfTurn("Your side is out of the game.")
        if self.plan.begun:
            raise OutOfTurn("Your plan is being played at this moment.")

    def _resume(self) -> list[str]:
        """The player has seen the position as it is now, and wants the plan to go on from it."""
        match, now, kinds = self.match, outlook_of(self.match, self.seat), self._kinds()
        turn, phase = now.situation.turn, now.situation.phase

        def in_time(step: PlanStep) -> PlanStep:
            kind = kinds[step.decision]
            late = not kind.may_not_come and is_left_over(step, kind, now.situation)
            return replace(step, turn=turn + (kind.phase < phase)) if late else step

        steps, due = tuple(map(in_time, self.plan.steps)), match.is_due(self.seat)
        plan = replace(self.plan, steps=steps, stopped="", known=self._known(now), answered=(), ready=due, via=self.via)
        self.plan = replace(plan, last_order=match.meta.seats[self.seat].last_order)
        if due:
            return ["Your plan goes on now."]
        return ["Your plan will go on when the game comes to you.", *self._surprised_already(now)]

    def _known(self, now: Outlook) -> Seen:
        return self.written_from.known(now.seen) if self.written_from else now.seen

    def _surprised_already(self, now: Outlook) -> list[str]:
        """Warns of what will stop the first step, while there is time to say that it should not."""
        match, plan = self.match, self.plan
        if not (plan.waits and plan.known):
            return []
        orders = plain_orders(orders_of(match, plan.steps[0].lines), match.grammar.read)
        found = " ".join(text for cause, text in surprises(plan.known, now, orders) if cause not in plan.despite)
        return [f"{_UNSEEN} {found} {_STILL_WANTED}"] * bool(found)

    def _kinds(self) -> dict[str, DecisionKind]:
        return {kind.name: kind for kind in self.match.rules.decision_kinds(self.seat)}

    def _file(self, orders: Sequence[Order | Refusal], *, adds: bool) -> list[str]:
        self._expect_editable()
        match, old, now = self.match, self.plan, outlook_of(self.match, self.seat)
        adds = adds and bool(old.steps)
        steps, despite, faults = list(old.steps if adds else ()), old.despite if adds else (), list[str]()
        parts, loosened = _parts(orders)
        for heading, own in parts:
            number = len(steps) + 1
            try:
                faults += (f"Step {number}: {fault}" for fault in self._check(own))
                steps.append(self._step(heading, own, steps, now.situation))
            except Refusal as refusal:
                raise Refusal(f"Step {number}: {refusal}") from None
        if len(steps) > MAX_STEPS or sum(len(step.lines) for step in steps) > MAX_PLAN_LINES:
            raise Malformed(f"A plan can hold at most {MAX_STEPS} steps, and {MAX_PLAN_LINES} lines in all.")
        fresh = SeatPlan(known=self._known(now), answered=tuple(now.situation.asked), played=old.played)
        fresh = replace(fresh, report=old.report, last_order=match.meta.seats[self.seat].last_order)
        plan = replace(old if adds else fresh, steps=tuple(steps), via=self.via)
        plan = replace(plan, despite=_causes(loosened) if loosened else despite)
        self.plan = stopped(plan, _OUTDATED) if self.outdated else plan
        remarks = ["Your plan is filed." + " It replaces your earlier one." * bool(old.steps and not adds)]
        if match.is_due(self.seat):
            remarks += [_NOT_FOR_NOW] * (not adds)
        elif self.looks_ahead:
            faults += (*self._surprised_already(now), *(() if adds else self._foreseen(steps[0])))
        return [*remarks, *faults]

    def _check(self, orders: Sequence[Order]) -> Iterator[str]:
        """Refuses what can never be played. Gives what could not be played now, and may be by then."""
        if not orders:
            raise Malformed('It has no orders. Write them below its "plan" line.')
        facts = None
        for above, order in zip((None, *orders), orders, strict=False):
            if not isinstance(order, builtin.If | builtin.Else):
                continue
            if isinstance(order, builtin.Else) and not (
                isinstance(above, builtin.If | builtin.Else) and branch_of(above).condition
            ):
                raise Malformed('An "else" must come straight after an "if".')
            condition, facts = branch_of(order).condition, facts or SeatFacts(self.match, self.seat)
            for test in read_condition(condition).tests if condition else ():
                try:
                    facts.passes(test)
                except Illegal as refusal:
                    yield f'"{condition}" could not be tested now. {refusal}'
                except OutOfTurn:
                    continue  # it has a value only at the decision itself
        for order in plain_orders(orders, self.match.grammar.read):
            if isinstance(order, (*builtin.ORDERS, Question)) and not isinstance(order, builtin.Say):
                raise Malformed(f'A plan gives only the game\'s own orders and "say", so never "{write(order)[:60]}".')

    def _step(self, heading: Heading, orders: Sequence[Order], earlier: Sequence[PlanStep], now: Situation) -> PlanStep:
        kinds, lines = self._kinds(), tuple(map(write, orders))
        if heading.decision and heading.decision not in kinds:
            raise Malformed(f'There is no decision "{heading.decision}". Yours are: {", ".join(kinds)}.')
        kind = kinds.get(heading.decision) or _meant(list(kinds.values()), verbs_in(orders, self.match.grammar.read))
        if heading.turn.isdigit() and not now.turn:
            raise Malformed("In this game a step cannot name its turn. It is for the next decision of its kind.")
        turn, phase = max([(now.turn, now.phase), *((each.turn, kinds[each.decision].phase) for each in earlier)])
        is_over = kind.phase < phase or (turn == now.turn and kind.name in now.not_again)
        turns = {"": turn + is_over, "this": now.turn, "next": now.turn + 1, "any": 0}
        step = PlanStep(
            kind.name, now.turn and (turns[heading.turn] if heading.turn in turns else int(heading.turn)), lines
        )
        if is_left_over(step, kind, now):
            raise Illegal(f"It is for {kind.help} in turn {step.turn}, and that is past.")
        return step

    def _foreseen(self, step: PlanStep) -> list[str]:
        """The refusal that the step would meet if nothing changed, as far as a preview can tell."""
        with suppress(Refusal, RulesBug):
            preview = preview_message(self.match, self.seat, step.lines, via=self.via).preview
            if (refused := preview.refused) and preview.supposed and not self._kinds()[step.decision].may_not_come:
                return [f'Step 1: as things stand, "{refused.line}" would be refused. {refused.reason}']
        return []


def _parts(orders: Sequence[Order | Refusal]) -> tuple[list[tuple[Heading, list[Order]]], list[str]]:
    """The steps, and the words of any `plan despite`."""
    parts: list[tuple[Heading, list[Order]]] = []
    loosened: list[str] = []
    for order in orders:
        if isinstance(order, Refusal):
            raise Refusal(f"Step {len(parts) or 1}: {order}")
        if not isinstance(order, builtin.PlanLine):
            parts = parts or [(Heading("", "", False), [])]
            parts[-1][1].append(order)
        elif heading := heading_of(order):
            if parts and parts[-1] == (Heading("", "", False), []):  # a title, above the steps' own headings
                parts.pop()
            parts.append((heading, []))
        elif (words := command_of(order))[0] == "despite":
            loosened += words[1:]
        elif words != ["show"]:
            raise Malformed(f'"{write(order)}" cannot stand among the steps. Put it above them, or send it afterwards.')
    return parts, loosened


def _meant(kinds: Sequence[DecisionKind], verbs: Sequence[str]) -> DecisionKind:
    """The decision of a step that names none, by the first of its verbs that belongs to any."""
    usual = next((kind for kind in kinds if not kind.may_not_come), None)
    telling = verbs if usual is None or usual.verbs else verbs[:1]  # a usual kind without verbs takes any order
    takers = ([kind for kind in kinds if verb in kind.verbs] for verb in telling)
    found = next(filter(None, takers), [usual] if usual else kinds)
    if usual and usual in found:
        return usual
    if found[1:]:
        raise Malformed("Say what it is for: " + " or ".join(f'"plan for {kind.name}"' for kind in found) + ".")
    return found[0]


def _causes(words: Sequence[str]) -> tuple[Cause, ...]:
    named = {word if word in CAUSES else _OTHER_WORDS.get(word, word) for word in words}
    if wrong := sorted(named - {*CAUSES, "all", "nothing"}):
        raise Malformed(
            f'A plan cannot go on despite "{wrong[0][:40]}". Choose from: {", ".join(CAUSES)}, all, nothing.'
        )
    return tuple(cause for cause in CAUSES if named & {cause, "all"})
