"""Accounts, their sessions, sign-ins under way, and the attempts that rate limits count."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, func, or_, update
from sqlmodel import col, select

from pbem.store import members
from pbem.store.database import Transaction
from pbem.store.games import seats_held
from pbem.store.tables import (
    AccountRow,
    AttemptRow,
    ClaimRow,
    OutboxRow,
    PlayerRow,
    ReceivedRow,
    SeatRow,
    SentFormRow,
    SessionRow,
    SignInRow,
)


def drop_expired(tx: Transaction, now: datetime) -> None:
    """Drops expired sessions, sign-ins, attempts and sent forms."""
    for table in (SessionRow, SignInRow, AttemptRow, SentFormRow):
        tx.session.exec(delete(table).where(col(table.expires_at) <= now))


def account(tx: Transaction, account: str) -> AccountRow | None:
    return tx.get(AccountRow, account)


def account_at(tx: Transaction, address: str) -> AccountRow | None:
    return tx.session.exec(select(AccountRow).where(AccountRow.address == address.lower())).first()


def is_known(tx: Transaction, address: str) -> bool:
    """Whether the address has an account or a seat."""
    return bool(account_at(tx, address) or seats_held(tx, address, None))


def players(tx: Transaction, skip: int, limit: int) -> Sequence[tuple[str, AccountRow | None, int]]:
    """The addresses of accounts and seats, in order: each with its account, if it has one, and its number of games."""
    seated = func.lower(SeatRow.address)
    known = select(AccountRow.address).where(AccountRow.address != "").union(select(seated).where(seated != ""))
    page = known.order_by("address").offset(skip).limit(limit).subquery()
    games = select(func.count(col(SeatRow.game).distinct())).where(seated == page.c.address).scalar_subquery()
    query = select(page.c.address, AccountRow, games).select_from(page)
    query = query.outerjoin(AccountRow, page.c.address == AccountRow.address).order_by(page.c.address)
    return tx.session.exec(query).all()


def signed_in(tx: Transaction, token_hash: str, now: datetime) -> AccountRow | None:
    query = select(AccountRow).join(SessionRow).where(SessionRow.token_hash == token_hash)
    return tx.session.exec(query.where(col(SessionRow.expires_at) > now)).first()


def end_session(tx: Transaction, token_hash: str) -> None:
    tx.session.exec(delete(SessionRow).where(col(SessionRow.token_hash) == token_hash))


def end_sessions(tx: Transaction, account: str, *, but: str = "") -> None:
    tx.session.exec(delete(SessionRow).where(col(SessionRow.account) == account, col(SessionRow.token_hash) != but))


def sign_in_with(tx: Transaction, token_hash: str, now: datetime) -> SignInRow | None:
    query = select(SignInRow).where(SignInRow.token_hash == token_hash, col(SignInRow.expires_at) > now)
    return tx.session.exec(query).first()


def sign_ins_of(tx: Transaction, asker: str, now: datetime) -> Sequence[SignInRow]:
    """The unexpired sign-ins that a browser or an account has asked for, oldest first."""
    query = select(SignInRow).where(SignInRow.asker == asker, col(SignInRow.expires_at) > now)
    return tx.session.exec(query.order_by(col(SignInRow.expires_at))).all()


def drop_sign_ins(tx: Transaction, address: str | None) -> None:
    """Drops the sign-in links sent to an address, with their codes. None means the host's printed links."""
    tx.session.exec(delete(SignInRow).where(col(SignInRow.address) == address, col(SignInRow.token_hash).is_not(None)))


def drop_mail_tokens(tx: Transaction, address: str) -> None:
    """Drops the tokens of the mails about an account that were sent to this address. They have no link and no asker."""
    is_token = col(SignInRow.token_hash).is_(None), col(SignInRow.asker).is_(None)
    tx.session.exec(delete(SignInRow).where(col(SignInRow.address) == address, *is_token))


def drop_sign_ins_of(tx: Transaction, asker: str) -> None:
    tx.session.exec(delete(SignInRow).where(col(SignInRow.asker) == asker))


def attempts(tx: Transaction, key_hash: str, now: datetime) -> Sequence[datetime]:
    """When each attempt under a rate limit's key expires, soonest first."""
    query = select(AttemptRow.expires_at).where(AttemptRow.key_hash == key_hash, col(AttemptRow.expires_at) > now)
    return tx.session.exec(query.order_by(col(AttemptRow.expires_at))).all()


def drop_attempts(tx: Transaction, ids: Sequence[int]) -> None:
    tx.session.exec(delete(AttemptRow).where(col(AttemptRow.id).in_(ids)))


def forget(tx: Transaction, address: str) -> None:
    """Takes an address out of every table but `seats` and `accounts`."""
    members.forget(tx, address)
    tx.session.exec(delete(PlayerRow).where(col(PlayerRow.address) == address))
    tx.session.exec(delete(ClaimRow).where(func.lower(ClaimRow.address) == address))
    tx.session.exec(delete(SignInRow).where(col(SignInRow.address) == address))
    tx.session.exec(update(ReceivedRow).where(col(ReceivedRow.sender) == address).values(sender=""))
    named = or_(func.lower(OutboxRow.address) == address, col(OutboxRow.error).icontains(address, autoescape=True))
    tx.session.exec(update(OutboxRow).where(named, col(OutboxRow.state) == "waiting").values(state="dropped"))
    tx.session.exec(update(OutboxRow).where(named).values(address=None, contents=None, error=None))
