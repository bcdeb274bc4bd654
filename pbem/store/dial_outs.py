"""The games that propose a dial-out notary, and the requests that wait for such a notary to fetch them."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, update
from sqlmodel import Field, SQLModel, col, select

from pbem.store.database import Transaction


class ProposalRow(SQLModel, table=True):
    """A game whose invitations ask a player to run a notary. The other columns are null until one does."""

    __tablename__ = "notary_proposals"

    game: str = Field(primary_key=True, foreign_key="games.id")
    successor: str | None = Field(default=None, foreign_key="games.id", unique=True)
    """The game with that notary, which took this one's place."""
    seat: str | None = None
    generation: int | None = None
    """With `seat`, whose invitation was used."""
    seen_at: datetime | None = None
    """Roughly when the notary last polled."""


class RequestRow(SQLModel, table=True):
    """A signed request, and then the notary's answer. One that is lost is simply made again."""

    __tablename__ = "notary_requests"

    id: str = Field(primary_key=True)
    """The hash of its body."""
    proposal: str = Field(foreign_key="games.id", index=True)
    number: int
    """Counts up for each proposal."""
    notary: str
    """The key of the notary that it is for."""
    path: str
    body: str
    asked_at: datetime
    answer: str | None = None


def proposal(tx: Transaction, game: str) -> ProposalRow | None:
    return tx.get(ProposalRow, game)


def leading_to(tx: Transaction, successor: str) -> str | None:
    return tx.session.exec(select(ProposalRow.game).where(ProposalRow.successor == successor)).first()


def successor_of(tx: Transaction, game: str) -> str | None:
    return tx.session.exec(select(ProposalRow.successor).where(ProposalRow.game == game)).first()


def requests(tx: Transaction, proposal: str) -> Sequence[RequestRow]:
    """The newest first."""
    return tx.session.exec(
        select(RequestRow).filter_by(proposal=proposal).order_by(col(RequestRow.number).desc())
    ).all()


def add_request(tx: Transaction, row: RequestRow, most: int) -> None:
    """Keeps only the proposal's newest `most`."""
    earlier = requests(tx, row.proposal)
    if row.id not in {each.id for each in earlier}:
        for old in earlier[most - 1 :]:
            tx.delete(old)
        row.number = earlier[0].number + 1 if earlier else 0
        tx.add(row)


def drop_request(tx: Transaction, id: str) -> None:
    tx.session.exec(delete(RequestRow).filter_by(id=id))


def drop_all_requests(tx: Transaction) -> None:
    """After a restore: a game that was registered since the backup has used its dice, so its id must not come back."""
    tx.session.exec(delete(RequestRow))
    tx.session.exec(update(ProposalRow).values(seen_at=None))
