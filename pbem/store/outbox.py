"""The queue of mail that is owed."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func, or_, update
from sqlmodel import col, select

from pbem.store.database import Transaction
from pbem.store.tables import NoticeRow

_WAITING = col(NoticeRow.state) == "waiting"


def add(tx: Transaction, notice: NoticeRow) -> None:
    tx.add(notice)


def notice(tx: Transaction, number: int) -> NoticeRow:
    return tx.get_one(NoticeRow, number)


def next_ready(tx: Transaction, now: datetime) -> NoticeRow | None:
    """The notice that has been ready longest, of those that no worker holds."""
    free = or_(col(NoticeRow.leased_until).is_(None), col(NoticeRow.leased_until) <= now)
    query = select(NoticeRow).where(_WAITING, col(NoticeRow.next_try_at) <= now, free)
    return tx.exec(query.order_by(col(NoticeRow.next_try_at), col(NoticeRow.id)).limit(1)).first()


def first_and_last(tx: Transaction, game: str, seat: str) -> tuple[NoticeRow, NoticeRow]:
    """The oldest and the newest notice of a seat that has any."""
    query = select(NoticeRow).where(NoticeRow.game == game, NoticeRow.seat == seat).limit(1)
    return tx.exec(query.order_by(col(NoticeRow.id))).one(), tx.exec(query.order_by(col(NoticeRow.id).desc())).one()


def hurry(tx: Transaction, now: datetime) -> None:
    tx.exec(update(NoticeRow).where(_WAITING, col(NoticeRow.next_try_at) > now).values(next_try_at=now))


def counts(tx: Transaction) -> dict[str, int]:
    """How many notices are in each state."""
    return dict(tx.exec(select(NoticeRow.state, func.count()).group_by(NoticeRow.state)).all())


def oldest_waiting(tx: Transaction) -> datetime | None:
    return tx.exec(select(NoticeRow.queued_at).where(_WAITING).order_by(col(NoticeRow.id)).limit(1)).first()


def troubled(tx: Transaction, limit: int) -> Sequence[NoticeRow]:
    """The newest notices that have been tried in vain."""
    query = select(NoticeRow).where(col(NoticeRow.state).in_(("waiting", "failed")), col(NoticeRow.error).is_not(None))
    return tx.exec(query.order_by(col(NoticeRow.id).desc()).limit(limit)).all()
