"""Webhooks, and the outbox's queue of notices for them. Any writer may add a notice. All else needs `COMMON`."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import delete, insert
from sqlmodel import Field, SQLModel, col, select

from pbem.store.database import Transaction
from pbem.store.tables import SERIAL, table_of

RESTORED = "restored"
"""A kind of notice that is never posted. It has its webhook switched off, and the owner told."""


class WebhookRow(SQLModel, table=True):
    __tablename__ = "webhooks"

    owner: str = Field(primary_key=True)
    """An account's id, or `club`."""
    url: bytes
    """Encrypted."""
    label: str
    """As much of the URL as may be shown."""
    off: bool = False
    trouble: str | None = None
    """Why the latest try failed, or it was switched off. These are our own words, never the service's."""
    failures: int = 0
    """In a row."""
    delivered_at: datetime | None = None
    next_try_at: datetime
    """The end of a pause or of a lease."""
    lease: str | None = None
    """Names the try that is under way. Only that try may record an outcome."""


class WebhookNoticeRow(SQLModel, table=True):
    """A notice that waits. Its owner is no foreign key, so that removing a webhook cannot make an order fail."""

    __tablename__ = "webhook_notices"

    id: int | None = Field(default=None, primary_key=True, sa_type=SERIAL)
    owner: str = Field(index=True)
    kind: str
    game: str = ""
    seat: str = ""
    generation: int = 0
    contents: bytes | None = None
    """None in a notice to a seat, which is worded when it is sent."""
    queued_at: datetime
    next_try_at: datetime


_ADD = insert(table_of(WebhookNoticeRow)).inline()


def remove(tx: Transaction, owner: str) -> None:
    drop_notices(tx, owner)
    tx.session.exec(delete(WebhookRow).filter_by(owner=owner))


def queue(
    tx: Transaction,
    owner: str,
    kind: str,
    now: datetime,
    *,
    game: str = "",
    seat: str = "",
    generation: int = 0,
    contents: bytes | None = None,
) -> None:
    about = {"game": game, "seat": seat, "generation": generation, "contents": contents}
    tx.execute(_ADD, {"owner": owner, "kind": kind, "queued_at": now, "next_try_at": now, **about})


def next_ready(tx: Transaction, now: datetime) -> tuple[WebhookRow, WebhookNoticeRow] | None:
    """The oldest notice of the webhook that has been free longest, so that webhooks take turns."""
    query = select(WebhookRow, WebhookNoticeRow).where(
        WebhookRow.owner == WebhookNoticeRow.owner,
        ~col(WebhookRow.off),
        col(WebhookRow.next_try_at) <= now,
        col(WebhookNoticeRow.next_try_at) <= now,
    )
    return tx.session.exec(query.order_by(col(WebhookRow.next_try_at), col(WebhookNoticeRow.id)).limit(1)).first()


def still_waiting(tx: Transaction, seen: WebhookNoticeRow) -> WebhookNoticeRow | None:
    """If it has been pruned, SQLite may have given its id to a new notice."""
    return tx.session.exec(select(WebhookNoticeRow).filter_by(id=seen.id, queued_at=seen.queued_at)).first()


def has_later(tx: Transaction, row: WebhookNoticeRow, kinds: Collection[str]) -> bool:
    """Whether a newer notice of one of these kinds waits for the same seat."""
    query = select(WebhookNoticeRow.id).filter_by(owner=row.owner, game=row.game, seat=row.seat)
    later = query.where(col(WebhookNoticeRow.id) > row.id, col(WebhookNoticeRow.kind).in_(kinds))
    return tx.session.exec(later.limit(1)).first() is not None


def is_waiting(tx: Transaction, owner: str, kind: str) -> bool:
    return tx.session.exec(select(WebhookNoticeRow.id).filter_by(owner=owner, kind=kind).limit(1)).first() is not None


def drop_notices(tx: Transaction, owner: str) -> None:
    tx.session.exec(delete(WebhookNoticeRow).filter_by(owner=owner))


def drop_old_notices(tx: Transaction, before: datetime) -> None:
    old = delete(WebhookNoticeRow).where(col(WebhookNoticeRow.queued_at) < before)
    tx.session.exec(old.where(col(WebhookNoticeRow.kind) != RESTORED))


def stop_after_restore(tx: Transaction, now: datetime) -> None:
    """Any of them may have been removed since the backup, so none is used before its owner says so."""
    tx.session.exec(delete(WebhookNoticeRow))
    for row in tx.session.exec(select(WebhookRow).where(~col(WebhookRow.off))).all():
        row.lease, row.next_try_at = None, now
        queue(tx, row.owner, RESTORED, now)
