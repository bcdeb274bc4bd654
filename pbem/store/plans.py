"""Each seat's plan. Only the two columns that say when to look at it are not encrypted."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, delete, insert
from sqlmodel import Field, SQLModel, select

from pbem.store.database import Transaction
from pbem.store.tables import table_of


class PlanRow(SQLModel, table=True):
    __tablename__ = "plans"

    game: str = Field(primary_key=True, foreign_key="games.id")
    seat: str = Field(primary_key=True)
    contents: bytes
    waits: bool
    """Whether it has a step to play when the game comes to its seat."""
    ready_at: datetime | None = Field(default=None, index=True)
    """Since when it has had something to do."""


_PLANS = table_of(PlanRow)
_IN_GAME = _PLANS.c.game == bindparam("game")
_OF_SEAT = _IN_GAME & (_PLANS.c.seat == bindparam("seat"))
_CONTENTS = select(_PLANS.c.contents).where(_OF_SEAT)
_OF_GAME = select(_PLANS.c.seat, _PLANS.c.contents).where(_IN_GAME)
_WAITING = _OF_GAME.where(_PLANS.c.waits, _PLANS.c.ready_at.is_(None))
_READY = select(_PLANS.c.game, _PLANS.c.seat).where(_PLANS.c.ready_at.is_not(None)).order_by(_PLANS.c.ready_at)
_READY_IN_GAME = _READY.where(_IN_GAME)
_DROP = delete(_PLANS).where(_OF_SEAT)
_ADD = insert(_PLANS)


def contents(tx: Transaction, game: str, seat: str) -> bytes | None:
    found: bytes | None = tx.execute(_CONTENTS, {"game": game, "seat": seat}).scalar()
    return found


def of_game(tx: Transaction, game: str, *, only_waiting: bool) -> Sequence[tuple[str, bytes]]:
    """The seat and the contents of each."""
    return tx.execute(_WAITING if only_waiting else _OF_GAME, {"game": game}).all()


def ready(tx: Transaction, game: str | None = None) -> Sequence[tuple[str, str]]:
    """The game and seat of each plan that has something to do, the longest ready first."""
    return tx.execute(_READY_IN_GAME if game else _READY, {"game": game}).all()


def put(tx: Transaction, game: str, seat: str, stored: bytes, *, waits: bool, ready_at: datetime | None) -> None:
    drop(tx, game, seat)
    tx.execute(_ADD, {"game": game, "seat": seat, "contents": stored, "waits": waits, "ready_at": ready_at})


def drop(tx: Transaction, game: str, seat: str) -> None:
    tx.execute(_DROP, {"game": game, "seat": seat})
