"""Each game's notary, and the games and answers that wait for its dice."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, or_, update
from sqlmodel import Field, SQLModel, col, select

from pbem.store.database import Transaction
from pbem.store.tables import OutboxRow


class NotaryRow(SQLModel, table=True):
    """The name, address and key of the notary in a game's `created`."""

    __tablename__ = "notaries"

    game: str = Field(primary_key=True, foreign_key="games.id")
    name: str
    url: str
    key: str
    proposed_in: str | None = None
    """For a dial-out notary, which has no address: the game whose proposal it accepted."""


class WaitRow(SQLModel, table=True):
    """A game whose latest order still lacks dice. Like a summary, it is a cache of the log."""

    __tablename__ = "waits"

    game: str = Field(primary_key=True, foreign_key="games.id")
    since: datetime
    trouble: str | None = None
    """Why the latest try failed, in words that anybody may read."""
    reminders: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """How many have been due to the player who runs the notary."""


def of_game(tx: Transaction, game: str) -> NotaryRow | None:
    return tx.get(NotaryRow, game)


def start_wait(tx: Transaction, game: str, since: datetime) -> None:
    if tx.get(WaitRow, game) is None:
        tx.session.add(WaitRow(game=game, since=since))


def waiting_since(tx: Transaction, game: str) -> datetime | None:
    return tx.session.exec(select(WaitRow.since).where(WaitRow.game == game)).first()


def end_wait(tx: Transaction, game: str) -> None:
    tx.session.exec(delete(WaitRow).where(col(WaitRow.game) == game))


def waiting(tx: Transaction, since_before: datetime) -> Sequence[str]:
    """The games waiting since then, and those dated ahead, as all events are once a wrong clock has dated one."""
    due = or_(col(WaitRow.since) <= since_before, col(WaitRow.since) > since_before + timedelta(minutes=1))
    return tx.session.exec(select(WaitRow.game).where(due).order_by(col(WaitRow.since))).all()


def last_error(tx: Transaction, game: str) -> str | None:
    return tx.session.exec(select(WaitRow.trouble).where(WaitRow.game == game)).first()


def put_last_error(tx: Transaction, game: str, trouble: str) -> None:
    tx.session.exec(update(WaitRow).where(col(WaitRow.game) == game).values(trouble=trouble))


def untried_mail(tx: Transaction, game: str, seat: str, kind: str) -> Sequence[OutboxRow]:
    """A seat's waiting mail of one kind that no sender has tried yet, oldest first."""
    query = select(OutboxRow).filter_by(game=game, seat=seat, kind=kind, state="waiting", tries=0)
    return tx.session.exec(query.order_by(col(OutboxRow.id))).all()
