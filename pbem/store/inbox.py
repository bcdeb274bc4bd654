"""Reply tokens and received mail, against which incoming mail is checked."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import func
from sqlmodel import col, select

from pbem.store.database import Transaction
from pbem.store.tables import GameRow, ReceivedRow, ReplyTokenRow, SeatRow


def valid_tokens(tx: Transaction, hashes: Collection[str]) -> Sequence[ReplyTokenRow]:
    """Those of these tokens whose seat has not changed hands since."""
    seat = (
        (col(SeatRow.game) == ReplyTokenRow.game)
        & (col(SeatRow.seat) == ReplyTokenRow.seat)
        & (col(SeatRow.generation) == ReplyTokenRow.generation)
    )
    query = select(ReplyTokenRow).join(SeatRow, seat).where(col(ReplyTokenRow.token_hash).in_(hashes))
    return tx.session.exec(query).all()


def count_idle(tx: Transaction, sender: str, since: datetime) -> int:
    """How many answers went to a sender for mail that added nothing to a log."""
    query = select(func.count()).where(ReceivedRow.sender == sender, col(ReceivedRow.received_at) > since)
    return tx.session.exec(query.where(col(ReceivedRow.idle_answer))).one()


def last_received_at(tx: Transaction) -> datetime | None:
    query = select(ReceivedRow.received_at).order_by(col(ReceivedRow.received_at).desc()).limit(1)
    return tx.session.exec(query).first()


def first_game_at(tx: Transaction) -> datetime | None:
    return tx.session.exec(select(GameRow.created_at).order_by(col(GameRow.created_at)).limit(1)).first()
