"""How players are reached: their choice of mail, the addresses that they confirm, and bounces."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, delete, func
from sqlmodel import col, select

from pbem.store.database import Transaction
from pbem.store.tables import ClaimRow, GameRow, OutboxRow, PlayerRow, SeatRow, table_of

_PLAYER = select(PlayerRow).where(col(PlayerRow.address) == bindparam("address"))
_CLAIMS = (
    select(ClaimRow)
    .filter_by(game=bindparam("game"), seat=bindparam("seat"), generation=bindparam("generation"))
    .order_by(col(ClaimRow.expires_at))
)
_HOURS = select(*table_of(PlayerRow).c["zone", "quiet_from", "quiet_until", "reminders", "away_until"]).filter_by(
    address=bindparam("address")
)


def player(tx: Transaction, address: str) -> PlayerRow | None:
    return tx.session.exec(_PLAYER, params={"address": address.lower()}).first()


def hours(tx: Transaction, address: str) -> tuple[str, int | None, int | None, int | None, datetime | None] | None:
    """The zone, the start and end of the quiet hours, the number of reminders, and the end of a holiday."""
    return tx.execute(_HOURS, {"address": address.lower()}).first()


def player_for_update(tx: Transaction, address: str) -> PlayerRow:
    tx.lock_common()
    return player(tx, address) or tx.session.merge(PlayerRow(address=address.lower()))


def seats_at(tx: Transaction, address: str) -> Sequence[SeatRow]:
    """The seats of an address. The one that was last owed a mail comes first."""
    of_seat = select(func.max(OutboxRow.id)).where(OutboxRow.game == SeatRow.game, OutboxRow.seat == SeatRow.seat)
    query = select(SeatRow).where(func.lower(SeatRow.address) == address.lower())
    return tx.session.exec(query.order_by(of_seat.correlate(SeatRow).scalar_subquery().desc().nulls_last())).all()


def latest_of_each_module(tx: Transaction, address: str) -> list[SeatRow]:
    """For each module, the address's seat that was last owed a mail."""
    seats = seats_at(tx, address)
    theirs = select(SeatRow.game).where(func.lower(SeatRow.address) == address.lower())
    modules = dict(tx.session.exec(select(GameRow.id, GameRow.module).where(col(GameRow.id).in_(theirs))).all())
    latest: dict[str | None, SeatRow] = {}
    for seat in seats:
        latest.setdefault(modules.get(seat.game), seat)
    return list(latest.values())


def bouncing(tx: Transaction, limit: int) -> Sequence[SeatRow]:
    query = select(SeatRow).where(col(SeatRow.bounced_at).is_not(None))
    return tx.session.exec(query.order_by(col(SeatRow.bounced_at).desc()).limit(limit)).all()


def claims(tx: Transaction, seat: SeatRow) -> Sequence[ClaimRow]:
    """The claims of the seat's present holder, oldest first."""
    return tx.session.exec(_CLAIMS, params={"game": seat.game, "seat": seat.seat, "generation": seat.generation}).all()


def confirmed_addresses(tx: Transaction, seat: SeatRow) -> list[str]:
    return [claim.address for claim in claims(tx, seat) if claim.confirmed]


def drop_claims(tx: Transaction, claims: Sequence[str]) -> None:
    tx.session.exec(delete(ClaimRow).where(col(ClaimRow.id).in_(claims)))


def lapsed_claims(tx: Transaction, before: datetime) -> Sequence[tuple[str, str]]:
    """The game and the id of each expired claim that was never confirmed."""
    query = select(ClaimRow.game, ClaimRow.id).where(~col(ClaimRow.confirmed), col(ClaimRow.expires_at) < before)
    return tx.session.exec(query).all()
