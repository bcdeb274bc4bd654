"""What is kept about a game outside its log: seats and chat."""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, desc, func, or_, update
from sqlmodel import col, select

from pbem.store.database import Transaction
from pbem.store.lineage import ForkRow
from pbem.store.tables import AccountRow, ChatRow, GameRow, SeatRow, table_of
from pbem.store.webhooks import WebhookRow

_GAME_TABLE, _SEAT_TABLE = table_of(GameRow), table_of(SeatRow)
_SEAT_WITH = select(*_SEAT_TABLE.c["game", "seat", "moved_at"]).filter_by(token_hash=bindparam("token_hash"))
_ADDRESS = select(_SEAT_TABLE.c.address).filter_by(game=bindparam("game"), seat=bindparam("seat"))
_MAILED = select(_GAME_TABLE.c.mailed).filter_by(id=bindparam("game"))
_ACCOUNTS, _WEBHOOKS = table_of(AccountRow), table_of(WebhookRow)
_ACCOUNT_AT = select(_ACCOUNTS.c.id).where(_ACCOUNTS.c.address == func.lower(_SEAT_TABLE.c.address))
_PLAYER = func.coalesce(_SEAT_TABLE.c.account, _ACCOUNT_AT.correlate(_SEAT_TABLE).scalar_subquery())
_WEBHOOK = select(_WEBHOOKS.c.owner).where(_WEBHOOKS.c.owner == _PLAYER, ~_WEBHOOKS.c.off).scalar_subquery()
_MAILED_SEATS = (
    select(_SEAT_TABLE.c.seat, _SEAT_TABLE.c.generation, _WEBHOOK)
    .where(_SEAT_TABLE.c.address.is_not(None))
    .join(_GAME_TABLE)
    .filter_by(id=bindparam("game"), mailed=True)
)
_SEAT = select(SeatRow).filter_by(game=bindparam("game"), seat=bindparam("seat"))
_SEATS = select(SeatRow).order_by(col(SeatRow.game), col(SeatRow.seat))
_SEATS_OF = _SEATS.where(col(SeatRow.game).in_(bindparam("games")))
_LATEST_CHAT = select(ChatRow).filter_by(game=bindparam("game")).order_by(desc("id")).limit(bindparam("limit"))


def game(tx: Transaction, game: str) -> GameRow | None:
    return tx.get(GameRow, game)


def is_mailed(tx: Transaction, game: str) -> bool:
    return bool(tx.execute(_MAILED, {"game": game}).scalar())


def mailed_seats(tx: Transaction, game: str) -> dict[str, tuple[int, str | None]]:
    """Each seat that has an address, unless the game is not mailed: its generation, and the owner of any webhook."""
    return {seat: (generation, owner) for seat, generation, owner in tx.execute(_MAILED_SEATS, {"game": game})}


def start_mailing(tx: Transaction, game: str) -> None:
    tx.session.exec(update(GameRow).filter_by(id=game, mailed=False).values(mailed=True))


def not_told_of(tx: Transaction, module: str, revision: int) -> Sequence[str]:
    """The module's games whose players do not know of this revision."""
    return tx.session.exec(select(GameRow.id).where(GameRow.module == module, GameRow.revision_told < revision)).all()


def mark_told_of(tx: Transaction, game: str, revision: int) -> bool:
    """Records that the game's players know of a revision. False if that was recorded already."""
    untold = update(GameRow).where(col(GameRow.id) == game, col(GameRow.revision_told) < revision)
    return tx.session.exec(untold.values(revision_told=revision)).rowcount > 0


def all_ids(tx: Transaction) -> list[str]:
    return list(tx.session.exec(select(GameRow.id).order_by(GameRow.id)))


def newest(tx: Transaction, skip: int, limit: int) -> Sequence[str]:
    query = select(GameRow.id).order_by(col(GameRow.created_at).desc(), col(GameRow.id))
    return tx.session.exec(query.offset(skip).limit(limit)).all()


def newest_public(tx: Transaction, limit: int) -> Sequence[str]:
    """Public games, except those that a fork has replaced, or one game's take-backs could crowd out all others."""
    replaced = select(ForkRow.game).where(ForkRow.replaces == GameRow.id).exists()
    query = select(GameRow.id).where(col(GameRow.public), ~replaced).order_by(col(GameRow.created_at).desc())
    return tx.session.exec(query.limit(limit)).all()


def seats(tx: Transaction, only: str | Collection[str] | None = None) -> Sequence[SeatRow]:
    """The seats of one game, of several, or of all."""
    ids = [only] if isinstance(only, str) else list(only or ())
    return tx.session.exec(_SEATS if only is None else _SEATS_OF, params={"games": ids}).all()


def seats_held(tx: Transaction, address: str | None, holder: str | None, game: str | None = None) -> Sequence[SeatRow]:
    """The seats at an address, and those of a kind of holder. None matches nothing."""
    held = or_(func.lower(SeatRow.address) == (address or "").lower(), col(SeatRow.holder) == (holder or ""))
    query = _SEATS.where(held)
    return tx.session.exec(query if game is None else query.where(SeatRow.game == game)).all()


def seat(tx: Transaction, game: str, seat: str) -> SeatRow:
    return tx.session.exec(_SEAT, params={"game": game, "seat": seat}).one()


def seat_since(tx: Transaction, game: str, name: str, seq: int | None) -> SeatRow:
    """The present seat of the player who had this one just after event `seq`. None is now."""
    if seq is None:
        return seat(tx, game, name)
    return next(row for row in seats(tx, game) if row.seat_at(seq) == name)


def address(tx: Transaction, game: str, seat: str) -> str | None:
    return tx.execute(_ADDRESS, {"game": game, "seat": seat}).scalar()


def seat_if_any(tx: Transaction, game: str, seat: str) -> SeatRow | None:
    """Like `seat`, but None if the row is missing, for work that must go on past a damaged game."""
    return tx.session.exec(_SEAT, params={"game": game, "seat": seat}).first()


def seat_by_token(tx: Transaction, token_hash: str) -> tuple[str, str, int] | None:
    """The game and the seat that a link's token opens, and the seat's `moved_at`."""
    return tx.execute(_SEAT_WITH, {"token_hash": token_hash}).first()


def count_chat(tx: Transaction, game: str, seat: str | None = None) -> int:
    query = select(func.count()).select_from(ChatRow).filter_by(game=game)
    return tx.session.exec(query if seat is None else query.filter_by(seat=seat)).one()


def latest_chat(tx: Transaction, game: str, limit: int) -> Sequence[ChatRow]:
    """The last `limit` lines. Chat is always given oldest first."""
    return tx.session.exec(_LATEST_CHAT, params={"game": game, "limit": limit}).all()[::-1]


def chat_from(tx: Transaction, game: str, skip: int, limit: int) -> Sequence[ChatRow]:
    query = select(ChatRow).filter_by(game=game).order_by(col(ChatRow.id)).offset(skip).limit(limit)
    return tx.session.exec(query).all()


def unmailed_chat(tx: Transaction, seat: SeatRow, limit: int) -> tuple[Sequence[ChatRow], int]:
    """The first of the others' lines that no mail to this seat has carried, and how many there are in all."""
    unmailed = (ChatRow.game == seat.game, ChatRow.seat != seat.seat, col(ChatRow.id) > seat.chat_mailed)
    rows = tx.session.exec(select(ChatRow).where(*unmailed).order_by(col(ChatRow.id)).limit(limit)).all()
    return rows, len(rows) if len(rows) < limit else tx.session.exec(select(func.count()).where(*unmailed)).one()
