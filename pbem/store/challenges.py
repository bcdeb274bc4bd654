"""Open challenges, the members who have taken their seats, and those who want to hear of new ones."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Index, delete, func, update
from sqlmodel import Field, SQLModel, col, select

from pbem.store.database import Transaction
from pbem.store.members import MemberRow
from pbem.store.results import ResultRow, ResultSeatRow

OPEN, TAKEN, CLOSED = "open", "taken", "closed"
"""A challenge is `TAKEN` from the making of its game until the time to join that is over."""


class ChallengeRow(SQLModel, table=True):
    __tablename__ = "challenges"
    __table_args__ = (Index("ix_challenges_state", "state", "posted_at"),)

    id: str = Field(primary_key=True)
    poster: str = Field(foreign_key="members.id", index=True)
    account: str
    """The poster's, which must still own any box when the game starts."""
    terms: str
    seats: str
    """The seats to fill, each with its side, as JSON."""
    note: str
    posted_at: datetime
    state: str = OPEN
    closed_at: datetime | None = None
    """When it stopped being open."""
    why_closed: str = ""
    """A sentence."""
    first_game: str | None = None
    """The id that its game was created under."""


class ChallengePlayerRow(SQLModel, table=True):
    """The poster has one too."""

    __tablename__ = "challenge_players"

    challenge: str = Field(primary_key=True, foreign_key="challenges.id")
    member: str = Field(primary_key=True, foreign_key="members.id", index=True)
    seat: str
    """Empty for whichever is left."""


class ChallengeSubscriberRow(SQLModel, table=True):
    __tablename__ = "challenge_subscribers"

    member: str = Field(primary_key=True, foreign_key="members.id")
    told_until: datetime
    """Challenges that were posted later are news to them."""
    next_mail_at: datetime = Field(index=True)


def _is_member(column: str) -> ColumnElement[bool]:
    """Whoever is removed or deletes their account loses their name."""
    return select(MemberRow.id).where(MemberRow.id == column, MemberRow.name_key > "").exists()


def _open(posted_after: datetime) -> tuple[ColumnElement[bool], ...]:
    return col(ChallengeRow.state) == OPEN, col(ChallengeRow.posted_at) > posted_after, _is_member(ChallengeRow.poster)


_NEWEST_FIRST = select(ChallengeRow).order_by(col(ChallengeRow.posted_at).desc(), col(ChallengeRow.id))


def count_open(tx: Transaction, posted_after: datetime) -> int:
    return tx.session.exec(select(func.count()).select_from(ChallengeRow).where(*_open(posted_after))).one()


def newest_open(tx: Transaction, posted_after: datetime, skip: int, limit: int) -> Sequence[ChallengeRow]:
    return tx.session.exec(_NEWEST_FIRST.where(*_open(posted_after)).offset(skip).limit(limit)).all()


def open_of(tx: Transaction, poster: str, posted_after: datetime) -> Sequence[ChallengeRow]:
    return tx.session.exec(_NEWEST_FIRST.where(ChallengeRow.poster == poster, *_open(posted_after))).all()


def with_player(tx: Transaction, member: str, limit: int) -> Sequence[ChallengeRow]:
    """The open ones first."""
    query = select(ChallengeRow).join(ChallengePlayerRow).where(ChallengePlayerRow.member == member)
    order = col(ChallengeRow.state) != OPEN, col(ChallengeRow.posted_at).desc(), col(ChallengeRow.id)
    return tx.session.exec(query.order_by(*order).limit(limit)).all()


def in_state(tx: Transaction, state: str) -> Sequence[ChallengeRow]:
    return tx.session.exec(_NEWEST_FIRST.where(ChallengeRow.state == state)).all()


def players(tx: Transaction, challenges: Collection[str]) -> dict[str, dict[str, str]]:
    """For each challenge, the seat of each player who is still a member."""
    query = select(ChallengePlayerRow).where(col(ChallengePlayerRow.challenge).in_(challenges))
    found = defaultdict[str, dict[str, str]](dict)
    for row in tx.session.exec(query.where(_is_member(ChallengePlayerRow.member)).order_by(ChallengePlayerRow.member)):
        found[row.challenge][row.member] = row.seat
    return found


def put_players(tx: Transaction, challenge: str, seats: dict[str, str]) -> None:
    """In place of all that it had, so that one who was removed and comes back finds no seat given twice."""
    tx.session.exec(delete(ChallengePlayerRow).filter_by(challenge=challenge))
    for member, seat in seats.items():
        tx.add(ChallengePlayerRow(challenge=challenge, member=member, seat=seat))


def endings(tx: Transaction, members: Collection[str]) -> Sequence[tuple[str | None, str, str, int]]:
    """Counts these members' rated and public games against people, by member, outcome and reason."""
    keys = col(ResultSeatRow.member), col(ResultSeatRow.outcome), col(ResultRow.reason)
    query = select(*keys, func.count()).join_from(ResultSeatRow, ResultRow).group_by(*keys)
    query = query.where(col(ResultRow.rated) | col(ResultRow.public))
    return tx.session.exec(query.where(keys[0].in_(members), keys[1] != "", ResultRow.kind == "people")).all()


def subscribers_with_news(tx: Transaction, now: datetime, posted_after: datetime) -> Sequence[str]:
    """Those who may be mailed now, and have not heard of somebody else's open challenge. Longest untold first."""
    row = ChallengeSubscriberRow
    news = select(ChallengeRow.id).where(
        *_open(posted_after), ChallengeRow.posted_at > row.told_until, ChallengeRow.poster != row.member
    )
    query = select(row.member).where(row.next_mail_at <= now, _is_member(row.member), news.exists())
    return tx.session.exec(query.order_by(col(row.next_mail_at), row.member)).all()


def news_for(tx: Transaction, member: str, posted_after: datetime, limit: int) -> Sequence[ChallengeRow]:
    return tx.session.exec(_NEWEST_FIRST.where(*_open(posted_after), ChallengeRow.poster != member).limit(limit)).all()


def forget(tx: Transaction, person: str) -> None:
    """For an account that is deleted. Call it while the member still has the address."""
    theirs = select(MemberRow.id).where(MemberRow.person == person)
    tx.session.exec(update(ChallengeRow).where(col(ChallengeRow.poster).in_(theirs)).values(note="", account=""))
    tx.session.exec(delete(ChallengeSubscriberRow).where(col(ChallengeSubscriberRow.member).in_(theirs)))


def drop_closed(tx: Transaction, before: datetime) -> None:
    old = col(ChallengeRow.state) == CLOSED, col(ChallengeRow.closed_at) < before
    ids = select(ChallengeRow.id).where(*old)
    tx.session.exec(delete(ChallengePlayerRow).where(col(ChallengePlayerRow.challenge).in_(ids)))
    tx.session.exec(delete(ChallengeRow).where(*old))
