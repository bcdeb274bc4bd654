"""The orders that the server gives for a seat: after a time-out, and as consent for one that has no say."""

import logging
from collections.abc import Collection, Sequence

from pbem.engine.errors import Refusal
from pbem.engine.language import builtin_orders
from pbem.engine.play import resignation
from pbem.engine.play.entries import VIA_SERVER, Entry
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.message import MAX_LINES
from pbem.engine.play.meta import UpgradeOffer
from pbem.host.creation import upgrading
from pbem.host.repository.live_game import LiveGame

_log = logging.getLogger(__name__)


def timeout_orders(live: LiveGame, seat: str) -> list[Entry]:
    """As many as it takes to pass the turn. If the module's order fails, the waiting player decides instead."""
    entries: list[Entry] = []
    for _ in range(MAX_LINES):
        if live.usage.is_full or not (text := live.match.timeout_order(seat)):
            break
        try:
            entries += live.match.play_clock_order(seat, text, live.writer.chains)
        except (Refusal, RulesBug):
            _log.exception("Game %s: the module's order for a time-out could not be played.", live.id)
            break
    return entries


def agree_to_pause(live: LiveGame) -> list[Entry]:
    """Once all the people still playing want a pause, agrees for the computer."""
    match, entries = live.match, []
    for seat in sorted(live.bots):
        out = match.meta.dropped_out
        if match.rules.seats[seat] not in out and _is_asked(live, seat, match.meta.timing.pause_offers, out):
            entries += match.play(seat, builtin_orders.Pause(), VIA_SERVER, live.writer.chains)
    return entries


def agree_to_fork(live: LiveGame) -> list[Entry]:
    """Once all the people with a say want a fork, agrees for the computer and for sides with none.

    A side that is out of the game has a say only in a fork that would bring it back.
    """
    match, entries, dice = live.match, [], live.writer.chains
    for seat, side in sorted(match.rules.seats.items()):
        offer = match.meta.fork_offer
        if offer and _is_asked(live, seat, offer.sides, gone := resignation.out_at(match.meta, offer.seq)):
            name = match.rules.named(side)
            detail = f"The {name} side is out of the game, so the fork does not wait for it." * (side in gone)
            entries += match.play(seat, builtin_orders.AcceptFork(offer.seq), VIA_SERVER, dice, detail=detail)
    return entries


def _is_asked(live: LiveGame, seat: str, agreed: Sequence[str], excused: Collection[str]) -> bool:
    """Whether the seat's side has yet to agree, while all the people have done so or are excused."""
    match, sides = live.match, live.match.rules.seats
    people = {side for each, side in sides.items() if each not in live.bots}
    return match.status == "playing" and bool(agreed) and people <= {*agreed, *excused} and sides[seat] not in agreed


def agree_to_upgrade(live: LiveGame, offer: UpgradeOffer) -> list[Entry]:
    """Once all the people still playing have agreed, agrees for the computer and for the sides that are out."""
    match, entries, sides, out = live.match, [], live.match.rules.seats, live.match.meta.dropped_out
    if match.status != "playing":
        return []
    waiting = {side: seat for seat, side in sorted(sides.items()) if side not in offer.sides}
    people = {side for seat, side in sides.items() if seat not in live.bots and side not in out}
    if people & waiting.keys() or upgrading.obstacle(live, offer.revision):
        return []
    for side, seat in waiting.items():
        detail = f"The {match.rules.named(side)} side is out of the game, so the upgrade does not wait for it."
        order = builtin_orders.AcceptUpgrade(offer.revision)
        entries += match.play(seat, order, VIA_SERVER, live.writer.chains, detail=detail * (side in out))
    return entries
