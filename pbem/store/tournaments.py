"""Tournaments, who is in them, the games that they have started, and what was decided outside those."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import CompoundSelect, Index, update
from sqlmodel import Field, SQLModel, col, select

from pbem.store.database import Transaction
from pbem.store.members import of_person
from pbem.store.tables import table_of

TAKING_PART = ("invited", "entered")


class TournamentRow(SQLModel, table=True):
    """Whoever changes it, or any row that belongs to it, needs `COMMON`."""

    __tablename__ = "tournaments"
    __table_args__ = (Index("ix_tournaments_state", "state", "created_at"),)

    id: str = Field(primary_key=True)
    title: str
    organiser: str = Field(foreign_key="members.id", index=True)
    regulations: str
    """As JSON: its format, its games' terms and all else that never changes."""
    listed: bool
    """Whether every member may see it: if it is public, or while anybody may sign up."""
    state: str = "entering"
    """Then `running`, and `over` or `cancelled`."""
    wanted: bool = Field(default=False, index=True)
    """Whether something has happened that the worker has yet to look at."""
    trouble: str = ""
    """Why its next game could not be started."""
    created_at: datetime = Field(index=True)
    ended_at: datetime | None = None


class EntrantRow(SQLModel, table=True):
    __tablename__ = "tournament_entrants"

    tournament: str = Field(primary_key=True, foreign_key="tournaments.id")
    place: int = Field(primary_key=True)
    """In the order of invitations and entries."""
    member: str = Field(foreign_key="members.id", index=True)
    state: str
    """`invited`, `entered`, `declined`, `removed` by the organiser before the start, or `leaving` the site."""
    number: int | None = None
    """Their seed, from the start on."""


class PairingRow(SQLModel, table=True):
    """A pairing whose game exists. It is stored with that game, so its key lets no pairing have two."""

    __tablename__ = "tournament_games"

    tournament: str = Field(primary_key=True, foreign_key="tournaments.id")
    label: str = Field(primary_key=True)
    game: str = Field(foreign_key="games.id", unique=True)
    """The first in its line."""
    first: int
    second: int
    warned_at: datetime | None = None
    """When its players were last told that they must join it, or its organiser that it stalled or was abandoned."""


class DecisionRow(SQLModel, table=True):
    """Only ever added."""

    __tablename__ = "tournament_decisions"

    tournament: str = Field(primary_key=True, foreign_key="tournaments.id")
    number: int = Field(primary_key=True)
    decision: str
    """As JSON, with members' ids in place of their names."""


_TABLE = table_of(TournamentRow)
_WANTED = select(_TABLE.c.id).filter_by(wanted=True)
_WANTED_OR_RUNNING = _WANTED.union(select(_TABLE.c.id).filter_by(state="running"))


def newest(tx: Transaction, member: str | None, skip: int, limit: int) -> Sequence[TournamentRow]:
    """Those that a member may see, or with None all."""
    query = select(TournamentRow).order_by(col(TournamentRow.created_at).desc(), col(TournamentRow.id))
    if member:
        query = query.where(col(TournamentRow.listed) | col(TournamentRow.id).in_(_ids_of(member)))
    return tx.session.exec(query.offset(skip).limit(limit)).all()


def taking_entries(tx: Transaction, limit: int) -> Sequence[TournamentRow]:
    query = select(TournamentRow).filter_by(state="entering", listed=True)
    return tx.session.exec(query.order_by(col(TournamentRow.created_at).desc()).limit(limit)).all()


def unfinished_of(tx: Transaction, member: str, limit: int | None) -> Sequence[TournamentRow]:
    query = select(TournamentRow).where(col(TournamentRow.id).in_(_ids_of(member)))
    query = query.where(col(TournamentRow.state).in_(("entering", "running")))
    return tx.session.exec(query.order_by(col(TournamentRow.created_at).desc()).limit(limit)).all()


def _ids_of(member: str) -> CompoundSelect[str]:
    """Those that a member organises, is in or is invited to."""
    theirs = select(EntrantRow.tournament).filter_by(member=member).where(col(EntrantRow.state).in_(TAKING_PART))
    return theirs.union(select(TournamentRow.id).filter_by(organiser=member))


def to_look_at(tx: Transaction, *, every: bool) -> Sequence[str]:
    return tx.execute(_WANTED_OR_RUNNING if every else _WANTED).scalars().all()


def want(tx: Transaction, id: str) -> None:
    tx.session.exec(update(TournamentRow).filter_by(id=id).values(wanted=True))
    tx.wakes_worker = True


def entrants(tx: Transaction, id: str) -> Sequence[EntrantRow]:
    return tx.session.exec(select(EntrantRow).filter_by(tournament=id).order_by(col(EntrantRow.place))).all()


def pairings(tx: Transaction, id: str) -> Sequence[PairingRow]:
    return tx.session.exec(select(PairingRow).filter_by(tournament=id).order_by(col(PairingRow.label))).all()


def has_started(tx: Transaction, game: str) -> bool:
    """Whether a tournament started this very game."""
    return tx.session.exec(select(PairingRow.label).where(PairingRow.game == game)).first() is not None


def decisions(tx: Transaction, id: str) -> Sequence[str]:
    query = select(DecisionRow.decision).where(DecisionRow.tournament == id).order_by(col(DecisionRow.number))
    return tx.session.exec(query).all()


def add_decision(tx: Transaction, id: str, decision: str) -> None:
    tx.add(DecisionRow(tournament=id, number=len(decisions(tx, id)), decision=decision))
    want(tx, id)


def note_leaving(tx: Transaction, person: str) -> None:
    """Call it before an account's games are resigned, so that its tournaments start no others in their place."""
    if member := of_person(tx, person):
        for row in unfinished_of(tx, member.id, None):
            want(tx, row.id)
            tx.session.exec(update(EntrantRow).filter_by(tournament=row.id, member=member.id).values(state="leaving"))


def pass_on(tx: Transaction, old: str, new: str) -> None:
    """Gives one member's places to another, who has turned out to be the same person, unless that one has their own."""
    both = select(EntrantRow.tournament).where(EntrantRow.member == new)
    theirs = update(EntrantRow).where(col(EntrantRow.member) == old, col(EntrantRow.tournament).not_in(both))
    tx.session.exec(theirs.values(member=new))
