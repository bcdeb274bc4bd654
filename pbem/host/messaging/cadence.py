"""Decides when a queued mail may go, as its player has chosen: at once, in a daily digest, or never."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from pbem.host.model.mail_kinds import (
    ACCOUNT_NEWS,
    ANSWER,
    CLOCK,
    ENDED,
    INVITATION,
    MORE_ORDERS,
    NEW_REVISION,
    PLAN,
    REMINDER,
    STILL_DUE,
    TURN,
)
from pbem.host.model.records import Cadence
from pbem.host.timekeeping.hours import Hours, hours_of
from pbem.store import clocks, contacts, games, outbox, plans, tournaments
from pbem.store.database import Transaction
from pbem.store.tables import OutboxRow, SeatRow

GAMES_IN_A_DIGEST = 15
"""More go into further digests. Gmail hides whatever follows the first 102 KB of a mail."""
_DAILY = (TURN, ENDED, REMINDER, PLAN)
WAIT_FOR_PLANS = timedelta(seconds=30)
"""So long a game's mail is held back while a plan is being played in it. Only a crash or a notary lets it run out."""


def is_daily(tx: Transaction, row: OutboxRow) -> bool:
    """Nothing waits for the morning if a deadline may come first."""
    if row.kind not in _DAILY or row.news:
        return False
    seat = games.seat(tx, row.game, row.seat)
    if seat.generation != row.generation or cadence_of(tx, seat.address) != "daily":
        return False
    clock = clocks.of_game(tx, row.game).get(row.seat)
    if row.kind in (ENDED, PLAN) or clock is None or clock.hours is None:
        return True
    return row.kind == TURN and clock.hours > 24


def seats_with(tx: Transaction, row: OutboxRow) -> Sequence[SeatRow]:
    """All at the address that this mail goes to."""
    return contacts.seats_at(tx, games.seat(tx, row.game, row.seat).address or "")


def days_mail(tx: Transaction, first: OutboxRow, now: datetime, locked: Collection[str]) -> list[OutboxRow]:
    """The latest daily mail of each seat at this row's address, and then a stand-in for each other that is due.

    It stops at a digest's worth. The rows left over make the next digest, which leaves out the games just told of.
    """
    owed, older = [], []
    seats = [seat for seat in seats_with(tx, first) if seat.game in locked]
    for seat in sorted(seats, key=lambda seat: (seat.game, seat.seat)):
        rows = [row for row in outbox.unleased(tx, seat, now) if is_daily(tx, row)]
        for outdated in rows[:-1]:
            outdated.state = "dropped"
        owed += rows[-1:]
        clock = clocks.of_game(tx, seat.game).get(seat.seat)
        if not rows and clock and clock.started_at and not outbox.just_sent(tx, seat, _DAILY, now):
            older.append(
                OutboxRow(
                    id=0,
                    game=seat.game,
                    seat=seat.seat,
                    generation=seat.generation,
                    kind=STILL_DUE,
                    nonce="0",
                    queued_at=now,
                    next_try_at=now,
                )
            )
    return [*owed, *older][:GAMES_IN_A_DIGEST]


def wanted_now(tx: Transaction, row: OutboxRow, now: datetime) -> bool:
    """Drops or puts off a mail as its player has chosen. Answers, people's invitations and news of a seat go now."""
    if row.kind in (ANSWER, *_DAILY) and now - row.queued_at < WAIT_FOR_PLANS and plans.ready(tx, row.game):
        row.next_try_at = now + timedelta(seconds=1)
        return False
    if row.kind == ACCOUNT_NEWS or (row.kind == INVITATION and tournaments.has_started(tx, row.game)):
        return _time_has_come(row, hours_of(tx, row.address or games.address(tx, row.game, row.seat)), now, now)
    if row.kind not in (*_DAILY, CLOCK, MORE_ORDERS, NEW_REVISION):
        return True
    address = games.seat(tx, row.game, row.seat).address
    cadence, hours = cadence_of(tx, address), hours_of(tx, address)
    if cadence == "none" or not games.is_mailed(tx, row.game):
        row.state = "dropped"
        return False
    wanted = max(now, hours.morning_after(row.queued_at)) if is_daily(tx, row) else now
    return _time_has_come(row, hours, wanted, now)


def _time_has_come(row: OutboxRow, hours: Hours, wanted: datetime, now: datetime) -> bool:
    """If not, puts the mail off until it is `wanted`, or to the end of the quiet hours that this falls in."""
    if quiet := hours.quiet_around(wanted):
        wanted = quiet[1]
    if wanted > now:
        row.next_try_at = wanted
    return wanted <= now


def cadence_of(tx: Transaction, address: str | None) -> Cadence:
    player = contacts.player(tx, address) if address else None
    stored = player.cadence if player else None
    return "daily" if stored == "daily" else "none" if stored == "none" else "immediate"
