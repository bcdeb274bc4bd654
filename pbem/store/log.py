"""A game's events, the caches made from them, and the position that they last led to."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache

from sqlalchemy import Update, bindparam, func, insert, update
from sqlmodel import SQLModel, col, select

from pbem.store.database import Transaction
from pbem.store.lineage import ImportRow
from pbem.store.tables import EventRow, GameRow, PositionRow, SummaryRow, table_of

_EVENTS = table_of(EventRow)
_LINES = select(_EVENTS.c.line).where(_EVENTS.c.game == bindparam("game"))
_LAST = _LINES.order_by(_EVENTS.c.seq.desc()).limit(1)
_ONE = _LINES.where(_EVENTS.c.seq == bindparam("seq"))
_FROM = _LINES.where(_EVENTS.c.seq >= bindparam("seq")).order_by(_EVENTS.c.seq)
_APPEND = insert(_EVENTS)
_HEAD = select(func.max(EventRow.seq)).where(EventRow.game == GameRow.id).correlate(GameRow).scalar_subquery()
_SUMMARIES = (
    select(GameRow, _HEAD, SummaryRow)
    .outerjoin(SummaryRow)
    .outerjoin(ImportRow)
    .where(col(ImportRow.removed).is_not(True))
    .order_by(col(GameRow.created_at).desc())
)
_SUMMARIES_OF = _SUMMARIES.where(col(GameRow.id).in_(bindparam("games")))
_POSITION = select(*table_of(PositionRow).c["data", "seal"]).filter_by(game=bindparam("game"))
_AWAITING_BOTS = select(SummaryRow.game).where(col(SummaryRow.bot_due))


def last(tx: Transaction, game: str) -> bytes:
    """The newest event; empty if there is none."""
    return b"".join(_lines(tx.execute(_LAST, {"game": game}).scalars()))


def line(tx: Transaction, game: str, seq: int) -> bytes:
    """One event; empty if it is missing."""
    return b"".join(_lines(tx.execute(_ONE, {"game": game, "seq": seq}).scalars()))


def lines(tx: Transaction, game: str, start: int = 0) -> list[bytes]:
    return _lines(tx.execute(_FROM, {"game": game, "seq": start}).scalars())


def append(tx: Transaction, game: str, start: int, signed: Sequence[bytes]) -> None:
    if rows := [{"game": game, "seq": seq, "line": each} for seq, each in enumerate(signed, start)]:
        tx.execute(_APPEND, rows)


def position(tx: Transaction, game: str) -> tuple[object, object]:
    """The data and its seal, or two Nones. A hand-edited SQLite file can hold any type in either."""
    return tx.execute(_POSITION, {"game": game}).first() or (None, None)


def summaries(
    tx: Transaction, only: str | Collection[str] | None = None
) -> Sequence[tuple[GameRow, int | None, SummaryRow | None]]:
    """Every game, newest first, or those named: each with its last seq and its summary, if it has one.

    Imports that were removed are left out.
    """
    ids = [only] if isinstance(only, str) else list(only or ())
    return tx.session.exec(_SUMMARIES if only is None else _SUMMARIES_OF, params={"games": ids}).all()


def awaiting_bots(tx: Transaction) -> Sequence[str]:
    return tx.session.exec(_AWAITING_BOTS).all()


def upsert(tx: Transaction, model: type[SQLModel], game: str, **values: object) -> None:
    """Replaces a game's one row in a table, or adds it. `tx` must lock the game."""
    if not tx.execute(_update_of(model), {"of_game": game, **values}).rowcount:
        tx.execute(insert(table_of(model)), {"game": game, **values})


@cache
def _update_of(model: type[SQLModel]) -> Update:
    return update(table_of(model)).filter_by(game=bindparam("of_game"))


def _lines(stored: Iterable[object]) -> list[bytes]:
    """A hand-edited SQLite file can hold any type in a column."""
    return [line if isinstance(line, bytes) else b"" if line is None else str(line).encode() for line in stored]
