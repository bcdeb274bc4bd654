"""The parts of a mail about its player's plan: what it has played, how it stands, and how a new one was read."""

from collections.abc import Iterator, Sequence

from pbem.engine.blocks import Block, Notes
from pbem.engine.play.message import PLAN
from pbem.engine.play.plan_view import PlanView
from pbem.host import MailAnswer
from pbem.mail.writing.parts import Heading, OrderLines, Part, Prose


def plan_lead(plan: PlanView | None) -> str:
    if plan and plan.state == "stopped" and not plan.set_aside:
        return "Your plan has stopped. "
    return "Your plan has been played. " if plan and any(step.accepted for step in plan.played) else ""


def plan_news(plan: PlanView | None, answered: MailAnswer | None) -> Iterator[Part]:
    """What it has played since the last mail, and how it stands, unless an answer has just shown that."""
    if plan is None:
        return
    for step in plan.played:
        if step.accepted:
            yield Heading(f"Your plan played this ({step.decision})")
            yield OrderLines.of(*step.accepted)
        if step.skipped:
            yield Heading(f"Your plan skipped this ({step.decision})")
            yield OrderLines(tuple((each.line, each.reason) for each in step.skipped))
    if not (answered and any(each.line == PLAN and _still_true(each.blocks, plan) for each in answered.answers)):
        yield from _state(plan)


def _still_true(blocks: Sequence[Block], plan: PlanView | None) -> bool:
    """Whether an answer shows the plan as it is now. It may have been played or stopped before the mail is sent."""
    notes = [block for block in blocks if isinstance(block, Notes)]
    steps = [(each.title, each.lines) for each in notes if each.title.startswith("Step ")]
    if plan is None:
        return not steps
    same_state = any(each.lines[0].startswith(plan.status) for each in notes)
    return same_state and steps == [(step.title, step.lines) for step in plan.steps]


def _state(plan: PlanView) -> Iterator[Part]:
    if plan.set_aside:
        yield Prose('Your earlier plan is still stopped. To see it, send "plan show"; to drop it, "plan clear".')
        return
    if plan.steps:
        yield Heading("Your plan")
        text = f"{plan.status} {plan.advice}".strip()
        yield Prose(text, "warning") if plan.state == "stopped" else Prose(text)
        yield from (Heading(plan.steps[0].title), OrderLines.of(*plan.steps[0].lines))
    if plan.steps[1:]:
        yield Prose(f'It has {len(plan.steps)} steps left. To see them all, send "plan show".')


def plan_answer(blocks: Sequence[Block], plan: PlanView | None) -> Iterator[Part]:
    """The answer to `plan` lines: its first notes are sentences, and the others are orders."""
    in_full = _still_true(blocks, plan)
    for block in blocks:
        if isinstance(block, Notes) and (in_full or block.title in ("Noted", "Not answered")):
            yield Heading(block.title)
            if block.title in ("Noted", "Your plan", "Not answered"):
                yield from map(Prose, block.lines)
            else:
                yield OrderLines.of(*block.lines)
