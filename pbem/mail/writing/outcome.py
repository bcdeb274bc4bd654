"""The part of an answer that says what became of each line: accepted, skipped, refused, held or ignored."""

from collections.abc import Iterator

from pbem.engine.play.message import PLAN
from pbem.host import HeldOrders, MailAnswer
from pbem.mail.writing.parts import Heading, OrderLines, Part, Prose

_IGNORED_SHOWN = 20


def outcome(answered: MailAnswer) -> Iterator[Part]:
    yield from map(Prose, answered.remarks)
    refused = answered.refused
    if refused and not refused.line:
        yield Prose(refused.reason, "warning")
    if answered.accepted:
        yield from (Heading("Accepted"), OrderLines.of(*answered.accepted))
    if answered.skipped:
        yield from (Heading("Skipped"), OrderLines(tuple((each.line, each.reason) for each in answered.skipped)))
    if refused and refused.line:
        yield from (Heading("Refused"), OrderLines.of(refused.line), Prose(refused.reason, "warning"))
    if answered.unplayed:
        yield from (Heading("Not played"), OrderLines.of(*answered.unplayed))
        yield Prose("If you still want these, send them again in a reply to this mail.")
    if answered.held:
        yield from _held_parts(answered.held)
    if ignored := answered.ignored:
        yield from (Heading("Ignored: not read as orders"), OrderLines.of(*ignored[:_IGNORED_SHOWN]))
        if len(ignored) > _IGNORED_SHOWN:
            yield Prose(f"And {len(ignored) - _IGNORED_SHOWN} more.")


def held_lead(held: HeldOrders) -> str:
    count = len(held.lines)
    return f'{count} order{"s wait" if count > 1 else " waits"} for your "yes".'


def _held_parts(held: HeldOrders) -> Iterator[Part]:
    yield Heading("Your previewed orders: not played yet" if held.previewed_at else "Held: not played yet")
    if not held.previewed_at:
        yield Prose("We stopped at this line of yours:")
        yield OrderLines.of(held.stopped_at.line)
        yield Prose(held.stopped_at.reason, "warning")
    yield Prose('To play exactly these orders and no others, reply with the one word "yes":', "asked")
    yield OrderLines.of(*held.lines)
    if PLAN in held.lines:
        yield Prose('Those below "plan" would be filed for a later turn, and not played now.', "warning")
    yield Prose("If that is not what you meant, reply with the right orders instead.")
