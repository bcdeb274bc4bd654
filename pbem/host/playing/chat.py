"""What players `say` to each other. It stays outside the log, and spectators never see it."""

from collections.abc import Iterable
from datetime import datetime

from pbem.host.records import ChatLine
from pbem.store import games
from pbem.store.database import Transaction
from pbem.store.tables import ChatRow

LINES_SHOWN = 200


def add_chat(tx: Transaction, game: str, seat: str, said: Iterable[str], now: datetime) -> None:
    for text in said:
        games.add(tx, ChatRow(game=game, seat=seat, said_at=now, text=text))


def chat_of(tx: Transaction, game: str, after: int = 0) -> tuple[ChatLine, ...]:
    rows = games.chat(tx, game, after=after, limit=LINES_SHOWN)
    return tuple(ChatLine(row.id or 0, row.seat, row.said_at, row.text) for row in rows)
