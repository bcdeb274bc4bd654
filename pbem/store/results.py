"""How each game ended, and for whom."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Index, update
from sqlmodel import Field, SQLModel, col, select

from pbem.store import site
from pbem.store.database import Transaction
from pbem.store.dial_outs import ProposalRow
from pbem.store.lineage import ForkRow, ImportRow
from pbem.store.rewinds import RewindRow
from pbem.store.tables import GameRow

MERGES = "members merged"
"""The fact that counts the only changes ever made to stored results."""


class ResultRow(SQLModel, table=True):
    """A game that was played here and has ended. One that was replaced has none: the last of its line has."""

    __tablename__ = "results"
    __table_args__ = (Index("ix_results_ladder", "ladder", "rated", "ended_at", "game"),)

    game: str = Field(primary_key=True, foreign_key="games.id")
    first_game: str = Field(index=True)
    """The id that it was created under, before any take-back, upgrade, restore or notary."""
    module: str
    box: str
    """The title of its box, if it had one."""
    setup: str
    """The name of the box's set-up."""
    ladder: str
    """What it is rated and counted under: its module, and after a slash any box's title in lower case."""
    options: str
    """As JSON."""
    revision: int
    data_hash: str
    """Empty with a box."""
    public: bool
    kind: str
    """`people`; `computer` if that played a seat against a person; `solo` if one player had two sides; or `fork`."""
    began: bool
    """False if it was abandoned, or ended before its sides were settled."""
    rated: bool
    why_unrated: str
    """A sentence, if its players agreed to a rating and it does not count."""
    reason: str
    """As in the log's `ended`."""
    winner: str | None
    """A side."""
    ended_at: datetime


class ResultSeatRow(SQLModel, table=True):
    __tablename__ = "result_seats"

    game: str = Field(primary_key=True, foreign_key="results.game")
    seat: str = Field(primary_key=True)
    side: str
    outcome: str
    """`won`, `drew` or `lost`. Empty for an umpire, and in a game that was abandoned."""
    member: str | None = Field(foreign_key="members.id", index=True)
    """Who began the game in this seat, and so has its result. None for the computer, or if that is not known."""
    substitute: str | None = Field(foreign_key="members.id", index=True)
    """Who ended it there, if that was another person."""
    left: bool
    """Whether its first player left it before the end."""
    computer: bool
    """Whether the computer had it at any time."""
    pace: str
    """How long its decisions took, as `pbem.host.timekeeping.pace` writes that."""


def of_game(tx: Transaction, game: str) -> ResultRow | None:
    return tx.get(ResultRow, game)


def begun_as(tx: Transaction, first_games: Collection[str]) -> dict[str, ResultRow]:
    """The results of the games that were created under these ids, by those ids."""
    rows = tx.session.exec(select(ResultRow).where(col(ResultRow.first_game).in_(first_games)))
    return {row.first_game: row for row in rows}


def seats_of(tx: Transaction, games: Collection[str]) -> dict[str, list[ResultSeatRow]]:
    query = select(ResultSeatRow).where(col(ResultSeatRow.game).in_(games)).order_by(col(ResultSeatRow.seat))
    found = defaultdict(list)
    for row in tx.session.exec(query):
        found[row.game].append(row)
    return found


def games_without(tx: Transaction) -> Sequence[str]:
    """The games that have none yet, less imports and those that another game has replaced."""
    accepted = select(ProposalRow).where(ProposalRow.game == GameRow.id, col(ProposalRow.successor).is_not(None))
    query = select(GameRow.id).where(~accepted.exists())
    for column in (ResultRow.game, ImportRow.game, ForkRow.replaces, RewindRow.game):
        query = query.where(~select(column).where(column == GameRow.id).exists())
    return tx.session.exec(query).all()


def pass_on(tx: Transaction, old: str, new: str) -> None:
    """Gives one member's results to another, who has turned out to be the same person. Needs `COMMON`."""
    for column in ("member", "substitute"):
        tx.session.exec(update(ResultSeatRow).filter_by(**{column: old}).values({column: new}))
    site.put_fact(tx, MERGES, str(int(site.fact(tx, MERGES) or 0) + 1))
