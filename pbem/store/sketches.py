"""Each seat's sketches on the planning board. Their contents, names included, are encrypted."""

from sqlalchemy import delete, insert, update
from sqlmodel import Field, SQLModel, select

from pbem.store.database import Transaction
from pbem.store.tables import table_of


class SketchRow(SQLModel, table=True):
    __tablename__ = "sketches"

    game: str = Field(primary_key=True, foreign_key="games.id")
    seat: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    contents: bytes


_SKETCHES = table_of(SketchRow)


def of_seat(tx: Transaction, game: str, seat: str) -> list[bytes]:
    return list(tx.execute(select(_SKETCHES.c.contents).filter_by(game=game, seat=seat)).scalars())


def put(tx: Transaction, game: str, seat: str, id: str, contents: bytes) -> None:
    drop(tx, game, seat, id)
    tx.execute(insert(_SKETCHES).values(game=game, seat=seat, id=id, contents=contents))


def drop(tx: Transaction, game: str, seat: str, id: str) -> None:
    tx.execute(delete(_SKETCHES).filter_by(game=game, seat=seat, id=id))


def drop_all(tx: Transaction, game: str, seat: str) -> None:
    tx.execute(delete(_SKETCHES).filter_by(game=game, seat=seat))


def move(tx: Transaction, old: str, new: str) -> None:
    tx.execute(update(_SKETCHES).where(_SKETCHES.c.game == old).values(game=new))
