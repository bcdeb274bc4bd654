"""Where games come from: which was forked from which, and which were brought from other servers."""

from collections.abc import Collection, Sequence
from functools import cache

from sqlalchemy import Select, bindparam, func, insert, update
from sqlmodel import Field, SQLModel, col, select

from pbem.store.database import Transaction
from pbem.store.dial_outs import ProposalRow
from pbem.store.rewinds import RewindRow
from pbem.store.tables import ChatRow, GameRow


class ForkRow(SQLModel, table=True):
    """Links a fork to its parent's id on this server. The fork's own `created` names that parent by hash."""

    __tablename__ = "forks"

    game: str = Field(primary_key=True, foreign_key="games.id")
    parent: str = Field(foreign_key="games.id", index=True)
    seq: int
    replaces: str | None = Field(default=None, foreign_key="games.id", unique=True)
    """The parent again, if that was running. So no game can be replaced twice."""
    upgrade: bool = False
    """Whether it is the parent going on under a newer revision."""


class ImportRow(SQLModel, table=True):
    """A game played on another server. Its own events are in `events`, under the id that it has here."""

    __tablename__ = "imports"

    game: str = Field(primary_key=True, foreign_key="games.id")
    original: str
    """The id in its log."""
    key: str
    last_hash: str = Field(index=True)
    removed: bool = False
    """Its events stay, since no event is ever deleted and its forks' logs begin with them. No page shows it."""


class AncestorEventRow(SQLModel, table=True):
    """What an imported fork's log holds before its own events. As in `events`, triggers allow only appending."""

    __tablename__ = "ancestor_events"
    __table_args__ = ({"sqlite_with_rowid": False},)

    game: str = Field(primary_key=True, foreign_key="games.id")
    position: int = Field(primary_key=True)
    line: bytes


def fork(tx: Transaction, game: str) -> ForkRow | None:
    return tx.get(ForkRow, game)


def ancestry(tx: Transaction, game: str) -> list[ForkRow]:
    """The row of the game, of its parent and so on, for as long as they are forks. It takes one query."""
    rows = {row.game: row for row in tx.session.scalars(_ancestry_query(), {"game": game})}
    found = []
    while row := rows.pop(game, None):
        found.append(row)
        game = row.parent
    return found


@cache
def _ancestry_query() -> Select[ForkRow]:
    step = select(col(ForkRow.game), col(ForkRow.parent))
    line = step.where(ForkRow.game == bindparam("game")).cte(recursive=True)
    line = line.union(step.join(line, line.c.parent == ForkRow.game))
    return select(ForkRow).join(line, line.c.game == ForkRow.game)


def forks_of(tx: Transaction, parents: Collection[str]) -> Sequence[ForkRow]:
    return tx.session.exec(select(ForkRow).where(col(ForkRow.parent).in_(parents))).all()


def replacement(tx: Transaction, game: str) -> str | None:
    return tx.session.exec(select(ForkRow.game).where(ForkRow.replaces == game)).first()


def replacements(tx: Transaction, games: Collection[str]) -> dict[str, str]:
    """The game that replaced each of these, each of those in turn, and so on. It takes one query.

    A game is replaced by its sides' consent, after a restore, or when a player accepts its proposal of a notary.
    """
    return dict(tx.execute(_replacements_query(), {"games": list(games)}).all())


@cache
def _replacements_query() -> Select[str, str]:
    successor = func.coalesce(RewindRow.successor, ForkRow.game, ProposalRow.successor)
    step: Select[str, str | None] = (
        select(col(GameRow.id).label("game"), successor.label("successor"))
        .select_from(GameRow)
        .outerjoin(RewindRow, col(RewindRow.game) == GameRow.id)
        .outerjoin(ForkRow, col(ForkRow.replaces) == GameRow.id)
        .outerjoin(ProposalRow, col(ProposalRow.game) == GameRow.id)
        .where(successor.is_not(None))
    )
    line = step.where(col(GameRow.id).in_(bindparam("games"))).cte(recursive=True)
    line = line.union(step.join(line, line.c.successor == GameRow.id))
    return select(line.c.game, line.c.successor)


def move_chat(tx: Transaction, game: str, successor: str) -> None:
    """Gives a game's chat to its successor. The lines keep their ids, by which a seat knows what it was mailed."""
    tx.session.exec(update(ChatRow).filter_by(game=game).values(game=successor))


def imported(tx: Transaction, game: str) -> ImportRow | None:
    return tx.get(ImportRow, game)


def imports_ending_in(tx: Transaction, last_hash: str) -> Sequence[str]:
    return tx.session.exec(select(ImportRow.game).where(ImportRow.last_hash == last_hash)).all()


def add_ancestors(tx: Transaction, game: str, lines: Sequence[bytes]) -> None:
    if rows := [{"game": game, "position": position, "line": line} for position, line in enumerate(lines)]:
        tx.execute(insert(AncestorEventRow), rows)


def ancestor_lines(tx: Transaction, game: str) -> Sequence[bytes]:
    query = select(AncestorEventRow.line).where(AncestorEventRow.game == game)
    return tx.session.exec(query.order_by(col(AncestorEventRow.position))).all()
