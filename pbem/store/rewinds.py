"""The games that were running in a backup which has been restored, and what else a restore must forget."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, or_, update
from sqlmodel import Field, SQLModel, col, select

from pbem.store.clocks import CLOCKS
from pbem.store.database import Transaction
from pbem.store.notaries import WaitRow
from pbem.store.tables import ClaimRow, OutboxRow, SessionRow, SignInRow, SummaryRow


class RewindRow(SQLModel, table=True):
    """A game that a restore has stopped. Its players may have seen events that its log lacks, so it never grows."""

    __tablename__ = "rewinds"

    game: str = Field(primary_key=True, foreign_key="games.id")
    backup_at: datetime
    successor: str | None = Field(default=None, foreign_key="games.id", unique=True)
    """The game that it goes on as, once that has been started."""
    told: bool = False
    """Whether its players were mailed that they must wait for that."""


def add(tx: Transaction, game: str, backup_at: datetime) -> None:
    """Stops a game, and drops whatever would make a worker look at it. One that is stopped already keeps its row."""
    if of_game(tx, game) is None:
        tx.session.add(RewindRow(game=game, backup_at=backup_at))
        for table in (SummaryRow, CLOCKS, WaitRow):
            tx.session.exec(delete(table).filter_by(game=game))


def of_game(tx: Transaction, game: str) -> RewindRow | None:
    return tx.get(RewindRow, game)


def leading_to(tx: Transaction, successor: str) -> RewindRow | None:
    return tx.session.exec(select(RewindRow).where(RewindRow.successor == successor)).first()


def waiting(tx: Transaction) -> Sequence[str]:
    query = select(RewindRow.game).where(col(RewindRow.successor).is_(None)).order_by(RewindRow.game)
    return tx.session.exec(query).all()


def drop_credentials(tx: Transaction) -> None:
    """Drops what may have been revoked since the backup: sessions, sign-ins and seats' other addresses."""
    for table in (SessionRow, SignInRow, ClaimRow):
        tx.session.exec(delete(table))


def drop_stale_mail(tx: Transaction) -> None:
    """Drops unsent mail about accounts and about the games that have been stopped."""
    stale = or_(col(OutboxRow.game) == "", col(OutboxRow.game).in_(select(RewindRow.game)))
    unsent = update(OutboxRow).where(col(OutboxRow.state) == "waiting", stale)
    tx.session.exec(unsent.values(state="dropped", contents=None))
