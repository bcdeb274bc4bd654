"""The mails of the last day that count against the provider's quota."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import BigInteger, delete, func
from sqlmodel import Field, SQLModel, col, select

from pbem.store.database import Transaction
from pbem.store.tables import SERIAL


class CountedMailRow(SQLModel, table=True):
    """One try at sending a mail. It is added before the try, and removed if the mail certainly did not go."""

    __tablename__ = "counted_mails"

    id: int | None = Field(default=None, primary_key=True, sa_type=SERIAL)
    mail: int = Field(sa_type=BigInteger)
    """Its number in the outbox."""
    tries: int
    sent_at: datetime = Field(index=True)


def add(tx: Transaction, mail: int, tries: int, now: datetime) -> None:
    tx.session.add(CountedMailRow(mail=mail, tries=tries, sent_at=now))


def remove(tx: Transaction, mail: int, tries: int) -> None:
    tx.session.exec(delete(CountedMailRow).filter_by(mail=mail, tries=tries))


def drop_until(tx: Transaction, moment: datetime) -> None:
    tx.session.exec(delete(CountedMailRow).where(col(CountedMailRow.sent_at) <= moment))


def count_since(tx: Transaction, moment: datetime) -> int:
    return tx.session.exec(select(func.count()).where(col(CountedMailRow.sent_at) > moment)).one()


def times_since(tx: Transaction, moment: datetime) -> Sequence[datetime]:
    """Oldest first."""
    sent_at = col(CountedMailRow.sent_at)
    return tx.session.exec(select(sent_at).where(sent_at > moment).order_by(sent_at)).all()
