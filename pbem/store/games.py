"""What is kept about a game outside its log: seats, chat and the answers to keyed messages."""

from collections.abc import Sequence

from sqlalchemy import bindparam, insert
from sqlmodel import col, select

from pbem.store.database import Transaction
from pbem.store.tables import ChatRow, GameRow, SeatRow, SubmissionRow

# Every order runs these, so they are built once.
_SEAT_WITH = select(SeatRow.game, SeatRow.seat).where(col(SeatRow.token_hash) == bindparam("token_hash"))
_SUBMISSION = select(SubmissionRow.text_hash, SubmissionRow.answer).filter_by(
    game=bindparam("game"), seat=bindparam("seat"), key_hash=bindparam("key_hash")
)
_ADD_SUBMISSION = insert(SubmissionRow)


def add(tx: Transaction, row: GameRow | SeatRow | ChatRow) -> None:
    tx.add(row)
    tx.flush()


def game(tx: Transaction, game: str) -> GameRow | None:
    return tx.get(GameRow, game)


def seats(tx: Transaction, game: str | None = None) -> Sequence[SeatRow]:
    """One game's, or every game's."""
    return tx.exec(select(SeatRow) if game is None else select(SeatRow).where(SeatRow.game == game)).all()


def seat(tx: Transaction, game: str, seat: str) -> SeatRow:
    return tx.get_one(SeatRow, (game, seat))


def seat_with(tx: Transaction, token_hash: str) -> tuple[str, str] | None:
    """The game and the seat."""
    row = tx.connection().execute(_SEAT_WITH, {"token_hash": token_hash}).first()
    return (row.game, row.seat) if row else None


def submission(tx: Transaction, game: str, seat: str, key_hash: str) -> tuple[str, bytes] | None:
    """The hash of its text, and its answer."""
    row = tx.connection().execute(_SUBMISSION, {"game": game, "seat": seat, "key_hash": key_hash}).first()
    return (row.text_hash, row.answer) if row else None


def add_submission(tx: Transaction, game: str, seat: str, key_hash: str, *, text_hash: str, answer: bytes) -> None:
    row = {"game": game, "seat": seat, "key_hash": key_hash, "text_hash": text_hash, "answer": answer}
    tx.connection().execute(_ADD_SUBMISSION, row)


def chat(tx: Transaction, game: str, *, after: int, limit: int) -> list[ChatRow]:
    """The latest lines after an id, oldest first."""
    query = select(ChatRow).where(ChatRow.game == game, col(ChatRow.id) > after)
    return list(reversed(tx.exec(query.order_by(col(ChatRow.id).desc()).limit(limit)).all()))
