"""What is kept about a game outside its log: seats, chat and the answers to keyed messages."""

from collections.abc import Sequence

from sqlmodel import col, select

from pbem.store.database import Transaction
from pbem.store.tables import ChatRow, GameRow, SeatRow, SubmissionRow


def add(tx: Transaction, row: GameRow | SeatRow | ChatRow | SubmissionRow) -> None:
    tx.add(row)
    tx.flush()


def game(tx: Transaction, game: str) -> GameRow | None:
    return tx.get(GameRow, game)


def seats(tx: Transaction, game: str | None = None) -> Sequence[SeatRow]:
    """One game's, or every game's."""
    return tx.exec(select(SeatRow) if game is None else select(SeatRow).where(SeatRow.game == game)).all()


def seat(tx: Transaction, game: str, seat: str) -> SeatRow:
    return tx.get_one(SeatRow, (game, seat))


def seat_with(tx: Transaction, token_hash: str) -> SeatRow | None:
    return tx.exec(select(SeatRow).where(SeatRow.token_hash == token_hash)).first()


def submission(tx: Transaction, game: str, seat: str, key_hash: str) -> SubmissionRow | None:
    return tx.get(SubmissionRow, (game, seat, key_hash))


def chat(tx: Transaction, game: str, *, after: int, limit: int) -> list[ChatRow]:
    """The latest lines after an id, oldest first."""
    query = select(ChatRow).where(ChatRow.game == game, col(ChatRow.id) > after)
    return list(reversed(tx.exec(query.order_by(col(ChatRow.id).desc()).limit(limit)).all()))
