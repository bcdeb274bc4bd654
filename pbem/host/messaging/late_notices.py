"""Stops a seat's clock while the mail that tells it of its turn cannot be sent."""

from datetime import datetime

from pbem.host.messaging.cadence import is_daily
from pbem.host.model.mail_kinds import ANSWER, HANDOVER, TURN
from pbem.host.repository.live_game import LiveGame
from pbem.host.timekeeping import deadlines, lost_time
from pbem.host.timekeeping.downtime import OUTAGE
from pbem.host.timekeeping.hours import hours_of
from pbem.host.timekeeping.weekends import counted
from pbem.store import clocks, games, outbox, site
from pbem.store.database import Transaction
from pbem.store.tables import OutboxRow

INCOMING = "incoming"
"""A fact that says what is wrong with the mail that comes in, while anything is."""
OUTGOING = "outgoing"
"""A fact that stands while the latest try showed that no mail at all can be sent."""

_TELL_OF_A_TURN = (TURN, ANSWER, HANDOVER)


def give_back_delay(tx: Transaction, live: LiveGame, seat: str, now: datetime) -> None:
    """Moves the deadline by as long as such a mail has been held up. Call it before writing one, or judging lateness.

    A failure of this player's mail alone counts against the limit on repayments, since it may never end.
    """
    row = clocks.of_game(tx, live.id).get(seat)
    if not (row and row.deadline) or row.overdue:
        return
    held = clocks.mail_held_up(tx, games.seat(tx, live.id, seat), _TELL_OF_A_TURN)
    since = min((_wanted_at(tx, mail) for mail in held), default=now)
    by_quota = any(mail.error == outbox.WAITS_FOR_QUOTA for mail in held)
    all_mail_fails, was = by_quota or site.fact(tx, OUTGOING), row.deadline
    least = deadlines.WORTH_GIVING_BACK if by_quota else OUTAGE
    if now - since > least and (all_mail_fails or lost_time.may_be_repaid(row)):
        deadlines.give_back(tx, row, since, now)
        if not all_mail_fails:
            row.seconds_repaid += int(counted(row, was, row.deadline).total_seconds())
        clocks.put(tx, row)
        live.times = deadlines.times_of(clocks.of_game(tx, live.id))


def _wanted_at(tx: Transaction, mail: OutboxRow) -> datetime:
    """A wait for the morning or through quiet hours is the player's own choice."""
    if mail.kind != TURN:
        return mail.queued_at
    hours = hours_of(tx, games.address(tx, mail.game, mail.seat))
    wanted = hours.morning_after(mail.queued_at) if is_daily(tx, mail) else mail.queued_at
    return quiet[1] if (quiet := hours.quiet_around(wanted)) else wanted
