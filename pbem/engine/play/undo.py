"""Undo and roll-back: decodes the state at the last stop, and applies the orders that remain again."""

from bisect import bisect_left
from operator import attrgetter
from typing import Any, NoReturn

import msgspec

from pbem.engine.contract import Rules
from pbem.engine.errors import Illegal, Refusal
from pbem.engine.grammar import Grammar
from pbem.engine.play.entries import DiceRequest
from pbem.engine.play.meta import MatchMeta, PlayedOrder
from pbem.engine.play.recording_table import RecordingTable
from pbem.engine.play.report import ReportItem

UNDO_DEPTH = 100
"""Undo also stops after this many orders in turn without another stop, which bounds the cost of replaying a log."""


def _no_dice(request: DiceRequest) -> NoReturn:
    raise Illegal("dice")


def target(meta: MatchMeta, seat: str) -> PlayedOrder | None:
    """The order that the seat's `undo` would take back.

    An order given out of turn is never undone: whether it could be would give away the other side's secrets.
    """
    return next((played for played in reversed(meta.since_stop) if played.seat == seat and played.in_turn), None)


def take_back(rules: Rules[Any], grammar: Grammar, meta: MatchMeta, order: PlayedOrder) -> Any:
    """Takes the order and its report lines out of `meta`, and returns the state without it."""
    kept = [played for played in meta.since_stop if played is not order]
    try:
        state = rebuilt(rules, grammar, meta, kept)
    except Refusal:
        raise Illegal(f'"{order.text}" cannot be undone: a later order depends on it.') from None
    meta.since_stop = kept
    since = bisect_left(meta.report, order.seq, key=attrgetter("seq"))  # so that no undo reads the whole report
    meta.report[since:] = [line for line in meta.report[since:] if line.seq != order.seq]
    meta.report.append(ReportItem(meta.seq + 1, order.audience, f"Taken back: {order.text}"))
    return state


def too_deep(meta: MatchMeta, played: PlayedOrder) -> bool:
    """Whether a stop is made here to keep the list of orders since the last one short."""
    undoable = len([earlier for earlier in meta.since_stop if earlier.in_turn])
    return undoable >= UNDO_DEPTH if played.in_turn else not undoable


def rebuilt(rules: Rules[Any], grammar: Grammar, meta: MatchMeta, orders: list[PlayedOrder]) -> Any:
    """The state after these orders. Raises a `Refusal` if one of them is now illegal, rolls or reveals."""
    if not meta.at_stop:
        return None
    state = msgspec.msgpack.decode(meta.at_stop, type=rules.state_type)
    for played in orders:
        table = RecordingTable(MatchMeta(forks=meta.forks), played.seq, _no_dice)  # without the waiting rolls
        rules.apply(state, played.seat, grammar.parse(played.text), table)
        if table.revealed:
            raise Illegal("reveal")
    return state
