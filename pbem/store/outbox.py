"""The queue of outgoing mail, and the pruning of old records of mail."""

from collections.abc import Collection, Sequence
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, case, delete, func, insert, or_, union_all, update
from sqlmodel import col, select

from pbem.store.clocks import CLOCKS
from pbem.store.database import COMMON, Transaction
from pbem.store.tables import OutboxRow, ReceivedRow, ReplyTokenRow, SeatRow, table_of

WAITS_FOR_QUOTA = "It waits for room in the mail provider's quota."
"""The `error` of a mail that the quota holds back. No try at it has failed."""
_UNTRIED = "It has not been tried, since no mail could be sent."


class Priority(IntEnum):
    OTHER = 0
    LONG_WAITING = 1
    TURN_NOTICE = 2
    ABOVE_ALL = 3
    """No mail has it, so to ask for it lets none through."""


_WAITING = col(OutboxRow.state) == "waiting"
_UNLEASED = or_(col(OutboxRow.leased_until).is_(None), col(OutboxRow.leased_until) <= bindparam("now"))
# The worker runs these after every hand-off, so they are built once.
_READY = select(OutboxRow).where(_WAITING, col(OutboxRow.next_try_at) <= bindparam("now"), _UNLEASED)
_NEXT_READY = _READY.order_by(col(OutboxRow.game) != "", col(OutboxRow.next_try_at), col(OutboxRow.id)).limit(1)
_STILL_READY = _READY.filter_by(id=bindparam("id"), game=bindparam("game"))
_WITHIN_QUOTA = col(OutboxRow.error).is_distinct_from(WAITS_FOR_QUOTA)
_SEAT_IS_DUE = (
    select(CLOCKS.c.seat)
    .where(CLOCKS.c.game == OutboxRow.game, CLOCKS.c.seat == OutboxRow.seat, CLOCKS.c.started_at.is_not(None))
    .exists()
)
# To a player who is due, the answer to their own mail is all the notice that they get.
_TELLS_OF_A_TURN = (col(OutboxRow.kind) == "turn") | (
    col(OutboxRow.kind).in_(("answer", "confirm", "handover")) & _SEAT_IS_DUE
)
_PRIORITY = case(
    (_TELLS_OF_A_TURN, int(Priority.TURN_NOTICE)),
    (col(OutboxRow.queued_at) <= bindparam("long_ago"), int(Priority.LONG_WAITING)),
    else_=int(Priority.OTHER),
)
_BY_PRIORITY = (_PRIORITY.desc(), col(OutboxRow.game) != "", col(OutboxRow.next_try_at), col(OutboxRow.id))
_ADD = insert(table_of(OutboxRow)).inline()


def add(tx: Transaction, notice: OutboxRow) -> None:
    tx.session.add(notice)


def add_simple(
    tx: Transaction, game: str, seat: str, generation: int, kind: str, news: str, nonce: str, now: datetime
) -> None:
    """Queues a mail that needs no other columns, as every hand-off does. Unlike `add`, it makes no object."""
    row = {"game": game, "seat": seat, "generation": generation, "kind": kind, "news": news or None, "nonce": nonce}
    tx.execute(_ADD, {**row, "queued_at": now, "next_try_at": now})


def notice(tx: Transaction, number: int) -> OutboxRow:
    return tx.session.get_one(OutboxRow, number)


def next_ready(tx: Transaction, now: datetime) -> OutboxRow | None:
    """The next mail that no worker holds: one about an account, or else the one that has been ready longest."""
    return tx.session.exec(_NEXT_READY, params={"now": now}).first()


def next_by_priority(tx: Transaction, now: datetime, long_ago: datetime, lowest: Priority) -> OutboxRow | None:
    """Like `next_ready`, with turn notices first. It passes over held mail of less than the `lowest` priority."""
    query = _READY.where(_WITHIN_QUOTA | (int(lowest) <= _PRIORITY)).order_by(*_BY_PRIORITY).limit(1)
    return tx.session.exec(query, params={"now": now, "long_ago": long_ago}).first()


def priority(tx: Transaction, row: OutboxRow, long_ago: datetime) -> Priority:
    query = select(_PRIORITY).where(OutboxRow.id == row.id)
    return Priority(tx.session.exec(query, params={"long_ago": long_ago}).one())


def held(tx: Transaction, now: datetime, long_ago: datetime) -> list[tuple[OutboxRow, Priority]]:
    """The mail that the quota holds back, in the order in which it will go."""
    ready = (_WAITING, col(OutboxRow.next_try_at) <= now, _UNLEASED)
    query = select(OutboxRow, _PRIORITY).where(*ready, OutboxRow.error == WAITS_FOR_QUOTA).order_by(*_BY_PRIORITY)
    return [(row, Priority(rank)) for row, rank in tx.session.exec(query, params={"now": now, "long_ago": long_ago})]


def still_ready(tx: Transaction, seen: OutboxRow, now: datetime) -> OutboxRow | None:
    return tx.session.exec(_STILL_READY, params={"id": seen.id, "game": seen.game, "now": now}).first()


def unleased(tx: Transaction, seat: SeatRow, now: datetime) -> Sequence[OutboxRow]:
    """A seat's waiting mail that no worker holds, ready or not, oldest first."""
    query = select(OutboxRow).where(_of(seat), _WAITING, _UNLEASED).order_by(col(OutboxRow.id))
    return tx.session.exec(query, params={"now": now}).all()


def first_sent(tx: Transaction, seat: SeatRow) -> OutboxRow | None:
    """The first mail about the game that reached the seat's present holder."""
    query = select(OutboxRow).where(_of(seat), OutboxRow.state == "sent", col(OutboxRow.stamp).is_not(None))
    return tx.session.exec(query.order_by(col(OutboxRow.id)).limit(1)).first()


def seats_sent_to(tx: Transaction, first: int, since: datetime) -> dict[str, set[str]]:
    """By game, the seats of the sent mail from that number on, if it was queued since then."""
    query = select(OutboxRow.game, OutboxRow.seat).where(OutboxRow.state == "sent", OutboxRow.game != COMMON)
    found: dict[str, set[str]] = {}
    for game, seat in tx.session.exec(query.where(col(OutboxRow.id) >= first, col(OutboxRow.queued_at) > since)):
        found.setdefault(game, set()).add(seat)
    return found


def has_later(tx: Transaction, row: OutboxRow) -> bool:
    """Whether its seat has since been owed another of its kind."""
    query = select(OutboxRow.id).filter_by(game=row.game, seat=row.seat, kind=row.kind)
    return tx.session.exec(query.where(col(OutboxRow.id) > row.id).limit(1)).first() is not None


def was_sent(tx: Transaction, game: str, seat: str, kind: str, stamp: str) -> bool:
    query = select(OutboxRow.id).filter_by(game=game, seat=seat, kind=kind, stamp=stamp, state="sent")
    return tx.session.exec(query.limit(1)).first() is not None


def just_sent(tx: Transaction, seat: SeatRow, kinds: Collection[str], now: datetime) -> bool:
    """Whether the seat had a mail of these kinds so lately that its lease still runs."""
    query = select(OutboxRow.id).where(_of(seat), col(OutboxRow.kind).in_(kinds), OutboxRow.state == "sent")
    return tx.session.exec(query.where(col(OutboxRow.leased_until) > now).limit(1)).first() is not None


def count_since(tx: Transaction, seat: SeatRow, kind: str, since: datetime) -> int:
    query = select(func.count()).where(_of(seat), OutboxRow.kind == kind, col(OutboxRow.queued_at) > since)
    return tx.session.exec(query).one()


def last_try_failed(tx: Transaction, seat: SeatRow) -> bool:
    query = select(OutboxRow.error).where(_of(seat), col(OutboxRow.tries) > 0, OutboxRow.state != "dropped")
    return tx.session.exec(query.order_by(col(OutboxRow.id).desc()).limit(1)).first() is not None


def send_now(tx: Transaction, now: datetime, seat: SeatRow | None = None, *, until: datetime | None = None) -> None:
    """Ends the pause of one seat's mail, or of all mail. With `until`, only pauses that would have ended by then."""
    paused = update(OutboxRow).where(_WAITING, col(OutboxRow.next_try_at) > now).values(next_try_at=now)
    if until:
        paused = paused.where(col(OutboxRow.next_try_at) <= until)
    tx.session.exec(paused.where(_of(seat)) if seat else paused)


def mark_untried(tx: Transaction, now: datetime) -> None:
    """Gives an `error` to the mail whose time has come, and which a sender has left because of an outage."""
    ready = (_WAITING, col(OutboxRow.next_try_at) <= now, col(OutboxRow.tries) == 0, col(OutboxRow.error).is_(None))
    tx.session.exec(update(OutboxRow).where(*ready).values(error=_UNTRIED))


def drop_waiting(tx: Transaction, seat: SeatRow, kind: str) -> None:
    tx.session.exec(update(OutboxRow).where(_of(seat), _WAITING, col(OutboxRow.kind) == kind).values(state="dropped"))


def add_news(tx: Transaction, game: str, news: str) -> None:
    """Sets the news in the mails that tell of a game's end."""
    tx.session.exec(update(OutboxRow).filter_by(game=game, kind="ended").values(news=news))


def counts(tx: Transaction) -> dict[str, int]:
    """How many notices are in each state."""
    return dict(tx.session.exec(select(OutboxRow.state, func.count()).group_by(OutboxRow.state)).all())


def count_ready(tx: Transaction, now: datetime) -> int:
    """The mails whose time to go has come, with those that the quota holds."""
    return tx.session.exec(select(func.count()).where(_WAITING, col(OutboxRow.next_try_at) <= now)).one()


def oldest_waiting(tx: Transaction) -> datetime | None:
    return tx.session.exec(select(OutboxRow.queued_at).where(_WAITING).order_by(col(OutboxRow.id)).limit(1)).first()


def failing(tx: Transaction, limit: int) -> Sequence[OutboxRow]:
    """The newest notices whose last try failed."""
    query = select(OutboxRow).where(col(OutboxRow.state).in_(("waiting", "failed")), OutboxRow.error != _UNTRIED)
    return tx.session.exec(query.where(_WITHIN_QUOTA).order_by(col(OutboxRow.id).desc()).limit(limit)).all()


def _of(seat: SeatRow) -> ColumnElement[bool]:
    place = (col(OutboxRow.game) == seat.game) & (col(OutboxRow.seat) == seat.seat)
    return place & (col(OutboxRow.generation) == seat.generation)


class Backlog(NamedTuple):
    untried: bool
    """Whether a mail's time came, and no sender tried it."""
    failing: int
    """How many addresses have mail that was tried in vain."""


def backlog(tx: Transaction, since: datetime) -> Backlog:
    """The mail that has been due or failing since then, and that no later mail has got past. Held mail is neither."""
    due = (col(OutboxRow.next_try_at) < since) & _WITHIN_QUOTA
    failing = col(OutboxRow.error).is_not(None) & _WITHIN_QUOTA & (col(OutboxRow.queued_at) < since)
    first = tx.session.exec(select(func.min(OutboxRow.id)).where(_WAITING, due | failing)).one()
    if first is None:
        return Backlog(False, 0)
    gone = select(func.max(OutboxRow.id)).where(col(OutboxRow.id) > first, OutboxRow.state == "sent")
    held = _WAITING & (col(OutboxRow.id) >= (tx.session.exec(gone).one() or first))
    seat = (col(SeatRow.game) == OutboxRow.game) & (col(SeatRow.seat) == OutboxRow.seat)
    address = func.lower(func.coalesce(OutboxRow.address, SeatRow.address))
    addresses = select(func.count(address.distinct())).select_from(OutboxRow).outerjoin(SeatRow, seat)
    untried = tx.session.exec(select(OutboxRow.id).where(held, due).limit(1)).first()
    return Backlog(untried is not None, tx.session.exec(addresses.where(held, failing)).one())


def quiet_games(tx: Transaction, since: datetime) -> Sequence[str]:
    """The games that have records of mail, but none as new as `since`."""
    mail = union_all(
        select(col(OutboxRow.game), col(OutboxRow.queued_at).label("at")).where(OutboxRow.game != COMMON),
        select(ReceivedRow.game, ReceivedRow.received_at),
    ).subquery()
    return tx.session.exec(select(mail.c.game).group_by(mail.c.game).having(func.max(mail.c.at) < since)).all()


def drop_games_mail(tx: Transaction, game: str, before: datetime) -> None:
    """Drops a game's old mail. Its reply tokens go only with the last, since any later mail may carry them."""
    tx.session.exec(delete(ReceivedRow).filter_by(game=game).where(col(ReceivedRow.received_at) < before))
    tx.session.exec(delete(OutboxRow).filter_by(game=game).where(~_WAITING, col(OutboxRow.queued_at) < before))
    tx.session.exec(delete(ReplyTokenRow).filter_by(game=game).where(~select(OutboxRow).filter_by(game=game).exists()))


def drop_accounts_mail(tx: Transaction, before: datetime) -> None:
    tx.session.exec(delete(OutboxRow).filter_by(game=COMMON).where(~_WAITING, col(OutboxRow.queued_at) < before))
