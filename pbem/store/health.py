"""Whether the queue of mail is moving."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func
from sqlmodel import col, select

from pbem.store.database import Transaction
from pbem.store.tables import NoticeRow, SeatRow


class Backlog(NamedTuple):
    untried: bool
    """Whether a mail's time came, and no sender tried it."""
    failing: int
    """How many addresses have mail that was tried in vain."""


def backlog(tx: Transaction, since: datetime) -> Backlog:
    """The mail that has been due or failing since then, and that no later mail has got past."""
    due = col(NoticeRow.next_try_at) < since
    failing = col(NoticeRow.error).is_not(None) & (col(NoticeRow.queued_at) < since)
    waiting = col(NoticeRow.state) == "waiting"
    first = tx.exec(select(func.min(NoticeRow.id)).where(waiting, due | failing)).one()
    if first is None:
        return Backlog(False, 0)
    gone = select(func.max(NoticeRow.id)).where(col(NoticeRow.id) > first, NoticeRow.state == "sent")
    held = waiting & (col(NoticeRow.id) >= (tx.exec(gone).one() or first))
    seat = (col(SeatRow.game) == NoticeRow.game) & (col(SeatRow.seat) == NoticeRow.seat)
    address = func.lower(func.coalesce(NoticeRow.address, SeatRow.address))
    addresses = select(func.count(address.distinct())).select_from(NoticeRow).outerjoin(SeatRow, seat)
    untried = tx.exec(select(NoticeRow.id).where(held, due).limit(1)).first()
    return Backlog(untried is not None, tx.exec(addresses.where(held, failing)).one())
