"""Forking a game: where that can be done, the sides' consent while it runs, and what the fork takes along."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from pbem.engine.contract import ALL, Prompt, Rules
from pbem.engine.errors import Illegal
from pbem.engine.language.builtin_orders import AcceptFork, ForkOrder, OfferFork
from pbem.engine.play.meta import ForkOffer, MatchMeta
from pbem.engine.play.report import ReportItem


def check_point(points: Sequence[int], seq: int) -> None:
    """Raises `Illegal` unless `seq` is one of `points`, the sorted seqs at which the game can be forked."""
    at = bisect_left(points, seq)
    if seq in points[at : at + 1]:
        return
    if not points:
        raise Illegal("This game never began, so it has no position to fork.")
    if at == 0:
        raise Illegal(f"Play had not begun at event {seq}. The first event to fork at is {points[0]}.")
    if at == len(points):
        raise Illegal(f"Event {seq} is past the last position. The last event to fork at is {points[-1]}.")
    raise Illegal(
        f"Event {seq} lies between an order and the last of its dice. "
        f"Fork at {points[at - 1]} to give that order again, or at {points[at]} to keep it with its dice."
    )


def on_order(meta: MatchMeta, rules: Rules[Any], side: str, order: ForkOrder) -> str:
    """Records the order, and returns the text to announce."""
    offer, name = meta.fork_offer, rules.named(side)
    if isinstance(order, OfferFork) and (offer is None or offer.seq != order.event):
        check_point(meta.fork_points, order.event)
        meta.fork_offer = ForkOffer(order.event, (side,))
        return f"The {name} side offers to go back to event {order.event}, in a fork with fresh dice."
    if offer is None:
        raise Illegal('No fork is on offer. To propose one, send "offer fork" and the number of an event.')
    if not isinstance(order, OfferFork | AcceptFork):
        meta.fork_offer = None
        return f"The {name} side {'withdraws from' if side in offer.sides else 'declines'} the fork."
    if order.event != offer.seq:
        raise Illegal(f"The fork on offer is at event {offer.seq}, not {order.event}.")
    if side in offer.sides:
        raise Illegal('Your side has agreed to this fork already. To withdraw, send "decline fork".')
    meta.fork_offer = ForkOffer(offer.seq, (*offer.sides, side))
    return f"The {name} side agrees to the fork at event {offer.seq}."


def is_agreed(meta: MatchMeta, rules: Rules[Any]) -> bool:
    return meta.fork_offer is not None and set(rules.seats.values()) <= set(meta.fork_offer.sides)


def let_lapse(meta: MatchMeta, seq: int) -> None:
    """Withdraws any offer. Otherwise a side could play on, see its dice, and only then choose to go back."""
    if meta.fork_offer:
        meta.fork_offer = None
        meta.tell("The offer of a fork lapses.", seq)


def forked_meta(old: MatchMeta, state: Any, due: tuple[Prompt, ...]) -> MatchMeta:
    """The fork's `MatchMeta`, with nobody seated. The report's latest lines come along, as those of event 0."""
    news = ReportItem(0, ALL, "This game is a fork. It has fresh dice, and starts with no standing orders.")
    return MatchMeta(
        due=due,
        report=[*(replace(line, seq=0) for line in old.report if line != news), news],
        forks=old.forks + 1,
        opened=old.opened,
        dropped_out=old.dropped_out,
        at_stop=msgspec.msgpack.encode(state),
    )
