"""Each seat's deadline, holiday and next reminder."""

from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import starmap
from typing import Any, get_args

import msgspec
from msgspec.structs import FieldInfo, asdict, fields
from sqlalchemy import BigInteger, Boolean, Integer, bindparam, insert, or_, update
from sqlalchemy.schema import Column, ForeignKeyConstraint, Index, PrimaryKeyConstraint, Table
from sqlmodel import AutoString, SQLModel, UTCDateTime, col, select

from pbem.store.database import Transaction
from pbem.store.tables import GameRow, OutboxRow, SeatRow


class SeatClock(msgspec.Struct):
    """A seat's deadline, holiday and reminder. The log says who is late, away or paused; this says until when.

    Every hand-off changes these, so they are plain copies and no ORM objects: a change counts once it is `put`.
    The table's columns are made from these fields.
    """

    game: str
    seat: str
    hours: int | None = None
    """For a decision, or with a bank, for the latest one. None where the seat has reminders but no clock."""
    turn: int | None = None
    """Which of its hand-offs is being timed; None while it is not due."""
    started_at: datetime | None = None
    deadline: datetime | None = None
    seconds_left: int | None = None
    """In place of the deadline, during a pause."""
    overdue: bool = False
    extra_hours: int = 0
    holiday_taken: int = 0
    """With `extra_hours`: how much of the log's total is counted in here already."""
    holiday_until: datetime | None = None
    reprieve_until: datetime | None = None
    """A later deadline that an outage has earned, and that is not logged yet."""
    reprieves: int = 0
    """How many it has had for short outages and failing mail."""
    seconds_owed: int = 0
    """Time that this decision has lost, to be given back if the deadline comes. Negative if nights were foreseen."""
    seconds_repaid: int = 0
    """What counts against the limit on giving time back."""
    made_up_to: datetime | None = None
    """All the time that it lost before this has been counted."""
    weekends_off: bool = False
    seconds_banked: int | None = None
    charged_to: datetime | None = None
    """While it is due: the moment at which its bank held `seconds_banked`."""
    moves: int = 0
    """How many of the log's moves the bank has had an increment for."""
    away_until: datetime | None = None
    """The end of its player's holiday from all games, as this game last acted on it."""
    look_at: datetime | None = None
    """Set while this game has yet to act on a change of that."""
    unplayable_since: datetime | None = None
    """Set while the game cannot be opened."""
    remind_at: datetime | None = None
    reminded: bool = False
    """Whether a reminder of this deadline may be lying in the outbox."""
    pace: str = ""
    """How long its decisions took, as `pbem.host.timekeeping.pace` writes that."""
    excused: bool = False
    """Whether this decision is left out of that, having met a holiday, a pause or a game that could not be played."""
    next_at: datetime | None = None
    """When the worker must next look."""


def _column(field: FieldInfo) -> Column[Any]:
    kind, *or_none = get_args(field.type) or [field.type]
    number = BigInteger if field.name.startswith("seconds_") else Integer
    stored: Any = {str: AutoString, int: number, bool: Boolean, datetime: UTCDateTime}[kind]
    return Column(field.name, stored, nullable=bool(or_none))


CLOCKS = Table(
    "clocks",
    SQLModel.metadata,
    *map(_column, fields(SeatClock)),
    PrimaryKeyConstraint("game", "seat"),
    ForeignKeyConstraint(["game"], ["games.id"]),
    Index("ix_clocks_next_at", "next_at"),
)
_ALL = select(*CLOCKS.c)
_IS_RUNNING = CLOCKS.c.deadline.is_not(None) & ~CLOCKS.c.overdue
_OF_GAME = _ALL.filter_by(game=bindparam("game")).order_by(CLOCKS.c.seat)
_RUNNING = _ALL.where(_IS_RUNNING)
_WITH_TIMES = _ALL.where(or_(CLOCKS.c.started_at.is_not(None), CLOCKS.c.holiday_until.is_not(None)))
_ADD = insert(CLOCKS)
_PUT = update(CLOCKS).filter_by(game=bindparam("of_game"), seat=bindparam("of_seat"))


def add(tx: Transaction, clock: SeatClock) -> None:
    tx.execute(_ADD, asdict(clock))


def put(tx: Transaction, clock: SeatClock) -> None:
    times = asdict(clock)
    tx.execute(_PUT, {"of_game": times.pop("game"), "of_seat": times.pop("seat"), **times})


def of_game(tx: Transaction, game: str) -> dict[str, SeatClock]:
    return {clock.seat: clock for clock in starmap(SeatClock, tx.execute(_OF_GAME, {"game": game}))}


def running(tx: Transaction) -> Sequence[SeatClock]:
    """The clocks with a deadline that has not been found to have passed."""
    return list(starmap(SeatClock, tx.execute(_RUNNING)))


def with_times(tx: Transaction) -> Sequence[SeatClock]:
    """The clocks of the seats that are due or on holiday."""
    return list(starmap(SeatClock, tx.execute(_WITH_TIMES)))


def mail_held_up(tx: Transaction, seat: SeatRow, kinds: Collection[str]) -> Sequence[OutboxRow]:
    """The seat's mail of these kinds that could not be sent, and still waits."""
    query = select(OutboxRow).filter_by(game=seat.game, seat=seat.seat, generation=seat.generation, state="waiting")
    return tx.session.exec(query.where(col(OutboxRow.kind).in_(kinds), col(OutboxRow.error).is_not(None))).all()


def any_planned_after(tx: Transaction, moment: datetime) -> bool:
    return tx.session.exec(select(CLOCKS.c.game).where(CLOCKS.c.next_at > moment).limit(1)).first() is not None


def games_to_check(tx: Transaction, now: datetime) -> Sequence[str]:
    """The games whose `next_at` has come, earliest first. With DISTINCT, SQLite would read every clock of the site."""
    due = select(CLOCKS.c.game).where(CLOCKS.c.next_at <= now).order_by(CLOCKS.c.next_at)
    return list(dict.fromkeys(tx.session.exec(due)))


def games_without(tx: Transaction) -> Sequence[str]:
    """The games that have no clock rows."""
    query = select(GameRow.id).where(~select(CLOCKS.c.game).where(CLOCKS.c.game == GameRow.id).exists())
    return tx.session.exec(query).all()


def postpone(tx: Transaction, game: str, until: datetime) -> None:
    sooner = update(CLOCKS).where(CLOCKS.c.game == game, CLOCKS.c.next_at < until)
    tx.session.exec(sooner.values(next_at=until))


def mark_unplayable(tx: Transaction, game: str, since: datetime | None, look_again: datetime) -> None:
    """Marks a game's running clocks as unplayable, with no `since` from their start. An earlier mark stays."""
    running = update(CLOCKS).where(CLOCKS.c.game == game, _IS_RUNNING)
    unmarked = running.where(CLOCKS.c.unplayable_since.is_(None))
    tx.session.exec(unmarked.values(unplayable_since=since or CLOCKS.c.started_at))
    tx.session.exec(running.values(next_at=look_again))
