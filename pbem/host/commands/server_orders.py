"""The orders that the server gives for a seat: after a time-out, for a holiday, and as consent if it has no say."""

import logging
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import partial
from math import ceil

from pbem.engine.errors import Refusal
from pbem.engine.language import builtin_orders
from pbem.engine.language.builtin_orders import Holiday, Resume
from pbem.engine.play import resignation
from pbem.engine.play.entries import VIA_SERVER, Entry
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.message import MAX_LINES
from pbem.engine.play.meta import UpgradeOffer
from pbem.host.creation import upgrading
from pbem.host.repository.live_game import LiveGame
from pbem.host.timekeeping.deadlines import plan
from pbem.host.timekeeping.hours import hours_of
from pbem.store import clocks, games
from pbem.store.database import Transaction

_SHORTFALL = timedelta(hours=1)
"""A holiday in a game that ends no sooner than this before the player's own is not worth another of its days."""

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


def holiday_orders(tx: Transaction, live: LiveGame, seat: str, now: datetime) -> list[Entry]:
    """Plays the order that brings a seat into line with its player's holiday, once for each change of that.

    That holiday is from all their games, but each game logs its own `holiday`, and spends its own days.
    Before the game begins, in a pause, or once the seat's time has run out, it waits for the seat's clock to run.
    """
    match, row = live.match, clocks.of_game(tx, live.id).get(seat)
    if row is None:
        return []
    timer, until = match.meta.timing.of(seat), hours_of(tx, games.address(tx, live.id, seat)).away_until
    followed, away = row.away_until, bool(until and until > now)
    waits = match.status != "playing" or (away and (timer.overdue or match.meta.timing.paused))
    row.away_until, row.look_at = followed if waits else until, None
    plan(row)
    clocks.put(tx, row)
    out = match.rules.seats[seat] in match.meta.dropped_out
    if waits or until == followed or out or not (match.clock and row.hours) or live.usage.is_full:
        return []
    play = partial(match.play, seat, via=VIA_SERVER, dice=live.writer.chains)
    if until and away:
        wanted = ceil((until - max(now, row.holiday_until or now) - _SHORTFALL) / timedelta(days=1))
        days = min(wanted, match.clock.holiday_days - timer.holiday_taken)
        return play(order=Holiday(days)) if days > 0 else []
    return play(order=Resume()) if timer.away and followed and followed > now else []
