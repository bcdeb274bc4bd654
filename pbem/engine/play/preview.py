"""Previews a message: plays it on a `KnownMatch`, and says what came of it. The real match is only read."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from pbem.engine.blocks import Block, track_values
from pbem.engine.errors import Malformed, Refusal
from pbem.engine.grammar import Grammar
from pbem.engine.language import builtin_orders as builtin
from pbem.engine.language.planning_lines import branch_of
from pbem.engine.orders import Order, Question
from pbem.engine.play.known_match import KnownMatch, PreviewedOrder, PreviewStop, no_dice
from pbem.engine.play.match import Match
from pbem.engine.play.message import Answer, HostHooks, MessageResult, RefusedLine, order_lines, play_message
from pbem.engine.play.report import ReportLine
from pbem.engine.play.seat_view import recent_report, view_of

PREVIEW = "preview"
_ASKS = re.compile(rf"[\W_]*{PREVIEW}(?![\w-])[\s:;,.!?*\"'”’)\]-]*", re.IGNORECASE)
AFTER_ORDERS = re.compile(rf";\s*{PREVIEW}[\s.!?]*(?=;|$)", re.IGNORECASE)
"""The word as one of the orders that share a line."""
_NO_ORDERS = 'Write the orders to preview below the word "preview", one on each line.'
_NOT_DONE = "A preview does not do this. It is done if you send these lines."


class TrackChange(msgspec.Struct, frozen=True):
    label: str
    before: int | str
    after: int | str


class Preview(msgspec.Struct, frozen=True):
    """What a message would do, for all that its sender's side knows."""

    lines: tuple[str, ...]
    """The message, without the word `preview`."""
    supposed: str
    """Out of turn: what was taken for granted to reach the seat's next decision."""
    played: tuple[PreviewedOrder, ...]
    skipped: tuple[RefusedLine, ...]
    refused: RefusedLine | None
    stop: PreviewStop | None
    untried: tuple[str, ...]
    """The lines after the refusal or the stop."""
    answers: tuple[Answer, ...]
    report: tuple[ReportLine, ...]
    changes: tuple[TrackChange, ...]
    blocks: tuple[Block, ...]
    """The position after the orders that were played, without what is only for reference."""
    can_send: bool
    """Whether the lines could be sent for real now: they hold an order, none is refused, and nothing is supposed."""
    id: str = ""
    """Set by a host that keeps the lines for a `yes`."""


class Previewed(NamedTuple):
    preview: Preview
    match: KnownMatch
    """The position that it led to, for `view_of`, `offers_of`, `Rules.point` or further orders."""


def lines_to_preview(match: Match, text: str) -> list[str] | None:
    """The message's other lines, if `preview` begins a line or follows a `;`. Then none is meant for real."""
    if PREVIEW not in text.lower() or PREVIEW in match.rules.grammar.verbs:
        return None
    lines = order_lines(text)
    rest = [line[found.end() :] if (found := _ASKS.match(line)) else AFTER_ORDERS.sub("", line) for line in lines]
    return order_lines("\n".join(rest)) if rest != lines else None


def preview_message(
    match: Match, seat: str, lines: Sequence[str], *, via: str = "api", newest: int = 0, ahead: bool = False
) -> Previewed:
    """Raises a `Refusal` if there can be no preview, and a `RulesBug` if the rules fail.

    Out of turn, lines that cannot be played at once are played at the seat's next decision. With `ahead` they are
    played there in turn too, if the rules can suppose one.
    """
    known = KnownMatch(match, seat)
    if not lines:
        raise Malformed(_NO_ORDERS)
    before, result = _play(known, lines, via, newest)
    supposed = None
    if ahead or (not match.is_due(seat) and (_refusal(known, result) or not (result.entries or known.stop))):
        later = KnownMatch(match, seat)
        if supposed := later.suppose_turn(_orders_in(match.grammar, lines), in_turn=ahead):
            known, rest = later, [line for at, line in enumerate(lines) if at != supposed.includes]
            before, result = _play(known, rest, via, newest)
    refused, untried = _refusal(known, result), tuple(result.unplayed)
    if known.stop:
        refused = next(_unreadable(match.grammar, untried), None)
    blocks = tuple(block for block in view_of(known, seat).blocks if not getattr(block, "reference", False))
    after = track_values(blocks)
    preview = Preview(
        lines=tuple(lines),
        supposed=supposed.text if supposed else "",
        played=tuple(known.played),
        skipped=tuple(result.skipped),
        refused=refused,
        stop=known.stop,
        untried=untried,
        answers=tuple(result.answers),
        report=recent_report(known, seat)[0],
        changes=tuple(TrackChange(key, old, after[key]) for key, old in before.items() if after.get(key, old) != old),
        blocks=blocks,
        can_send=not (refused or supposed) and bool(result.entries or known.stop or result.said),
    )
    return Previewed(preview, known)


def _play(known: KnownMatch, lines: Sequence[str], via: str, newest: int) -> tuple[dict[str, int | str], MessageResult]:
    """Gives the tracks as they were before, and the result."""
    before = track_values(view_of(known, known.seat).blocks)
    if not lines:
        return before, MessageResult()
    hooks = HostHooks(run_command=lambda _: _NOT_DONE, newest=newest)
    result = play_message(known, known.seat, "\n".join(lines), via=via, dice=no_dice, hooks=hooks)
    if result.bug:
        raise result.bug
    return before, result


def _refusal(known: KnownMatch, result: MessageResult) -> RefusedLine | None:
    return None if known.stop else result.refused


def _unreadable(grammar: Grammar, lines: Sequence[str]) -> Iterator[RefusedLine]:
    for line in lines:
        try:
            grammar.read(line)
        except Refusal as refusal:
            yield RefusedLine(line, str(refusal))


def _orders_in(grammar: Grammar, lines: Sequence[str]) -> list[Order]:
    """The first order of each line, out of its `try` or its condition. A line that is none counts as a question."""
    orders = []
    for line in lines:
        order = next(iter(grammar.understood(line)), Question())
        if isinstance(order, builtin.If | builtin.Else):
            order = next(iter(grammar.understood(branch_of(order).body)), Question())
        orders.append(order.order if isinstance(order, builtin.Try) else order)
    return orders
