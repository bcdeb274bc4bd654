"""Boxes, their owners, the games that use them, and the imports that make them."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import BigInteger, bindparam, delete
from sqlmodel import Field, SQLModel, col, select

from pbem.store.database import Transaction
from pbem.store.files import FileLinkRow
from pbem.store.tables import table_of


class BoxRow(SQLModel, table=True):
    """A box whose files are all stored."""

    __tablename__ = "boxes"

    hash: str = Field(primary_key=True)
    """That of the file with its contents."""
    title: str
    size: int = Field(sa_type=BigInteger)
    """Bytes in its files."""


class BoxOwnerRow(SQLModel, table=True):
    __tablename__ = "box_owners"

    box: str = Field(primary_key=True, foreign_key="boxes.hash")
    owner: str = Field(primary_key=True, index=True)
    """An account's id."""
    added_at: datetime
    removed: bool = False
    """The owner has given it up. It counts towards their quota while it is kept only for running games."""
    newer: str | None = None
    """The same box with more set-ups, which this owner sees in its place. This one stays for its games."""


class GameBoxRow(SQLModel, table=True):
    """Lets a game's players see a box's pictures. A hash in a log gives no such right."""

    __tablename__ = "game_boxes"

    game: str = Field(primary_key=True, foreign_key="games.id")
    box: str = Field(index=True)
    """It may have been deleted since the game ended. If it is added again, the game has it again."""
    setup: int
    """Which of the box's set-ups the game, or the first of its line of forks, started from."""


class BoxImportRow(SQLModel, table=True):
    """An import's progress, and for a day its outcome."""

    __tablename__ = "box_imports"

    id: str = Field(primary_key=True)
    owner: str = Field(index=True)
    name: str
    """What the owner calls the file."""
    step: str
    percent: int = 0
    box: str | None = None
    error: str | None = None
    seen_at: datetime
    """When its process last showed that it is alive."""


_GAMES, _BOXES = table_of(GameBoxRow), table_of(BoxRow)
_OF_GAME = select(_GAMES.c.box, _GAMES.c.setup).where(_GAMES.c.game == bindparam("game"), _GAMES.c.box == _BOXES.c.hash)


def every_box(tx: Transaction) -> Sequence[BoxRow]:
    return tx.session.exec(select(BoxRow).order_by(col(BoxRow.hash))).all()


def drop_box(tx: Transaction, box: str) -> None:
    tx.execute(delete(BoxRow).filter_by(hash=box))


def owned(tx: Transaction, owner: str) -> Sequence[tuple[BoxRow, BoxOwnerRow]]:
    """Newest first, with the removed ones."""
    query = select(BoxRow, BoxOwnerRow).join(BoxOwnerRow).where(BoxOwnerRow.owner == owner)
    return tx.session.exec(query.order_by(col(BoxOwnerRow.added_at).desc(), col(BoxRow.hash))).all()


def owners(tx: Transaction, box: str) -> Sequence[BoxOwnerRow]:
    return tx.session.exec(select(BoxOwnerRow).filter_by(box=box)).all()


def removed(tx: Transaction) -> Sequence[str]:
    return tx.session.exec(select(BoxOwnerRow.box).where(col(BoxOwnerRow.removed)).distinct()).all()


def file_sizes(tx: Transaction, owner: str, holders: Collection[str]) -> dict[str, int]:
    """Of each file with a link of this owner's, or of one of the holders."""
    theirs = (col(FileLinkRow.owner) == owner) | col(FileLinkRow.holder).in_(holders)
    return dict(tx.execute(select(FileLinkRow.file, FileLinkRow.size).where(theirs).distinct()).all())


def of_game(tx: Transaction, game: str) -> tuple[str, int] | None:
    """The game's box and set-up."""
    row = tx.execute(_OF_GAME, {"game": game}).first()
    return (row[0], row[1]) if row else None


def games_of(tx: Transaction, box: str) -> Sequence[str]:
    return tx.session.exec(select(GameBoxRow.game).where(GameBoxRow.box == box)).all()


def box_imports(tx: Transaction, owner: str | None = None) -> Sequence[BoxImportRow]:
    query = select(BoxImportRow).order_by(col(BoxImportRow.seen_at))
    return tx.session.exec(query if owner is None else query.where(BoxImportRow.owner == owner)).all()
