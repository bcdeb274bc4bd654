"""Finds the member that an account, an address or a seat belongs to, and keeps members in step with accounts.

Whoever has a result gets a member's row. So a guest who plays by mail finds their results when they first sign in.
"""

import secrets
from datetime import datetime

from pbem.host.model.records import BOT, HOST
from pbem.store import accounts, members, results, tournaments
from pbem.store.database import Transaction
from pbem.store.members import MemberRow, name_key
from pbem.store.tables import AccountRow, SeatRow


def member_at(tx: Transaction, holder: str, now: datetime) -> MemberRow:
    """The member at an address, or for `HOST` the host. If there is none, it adds a guest."""
    tx.lock_common()
    account = accounts.account_at(tx, holder)
    person = HOST if account and account.id == HOST else holder.lower()
    if not (row := members.of_person(tx, person)):
        tx.add(row := MemberRow(id=secrets.token_hex(6), person=person, joined_at=now))
    return row


def member_in(tx: Transaction, seat: SeatRow, now: datetime) -> str | None:
    """The id of the member who holds a seat. None if it is empty or the computer's."""
    if HOST in (seat.holder, seat.account):
        return member_at(tx, HOST, now).id
    keeper = accounts.account(tx, seat.account) if seat.account else None
    address = (keeper and keeper.address) or seat.address
    return member_at(tx, address, now).id if address else None


def holder_of(tx: Transaction, member: str) -> str | None:
    """What a seat of a new game is given to, to make it this member's. None if they have left or were removed."""
    if not ((row := tx.get(MemberRow, member)) and row.person):
        return None
    account = accounts.account(tx, HOST) if row.person == HOST else accounts.account_at(tx, row.person)
    return None if account and account.barred else (account and account.address) or row.person


def note_leaving(tx: Transaction, seat: SeatRow, now: datetime) -> None:
    """Call it before a seat that has been joined loses its player, since the result will still be theirs."""
    seat.left_by = BOT if seat.holder == BOT else seat.left_by or member_in(tx, seat, now)


def follow_name(tx: Transaction, account: AccountRow, now: datetime) -> None:
    """Call it when an account's name has changed, or the host has removed it."""
    person, name = HOST if account.id == HOST else str(account.address), "" if account.barred else account.name
    if name or members.of_person(tx, person):
        row = member_at(tx, person, now)
        row.name_key = name_key(name)
        row.name = name if row.name_key else ""


def follow_address(tx: Transaction, account: AccountRow, address: str, now: datetime) -> None:
    """Call it before an account moves. The results of any guest at its new address become its own."""
    own = member_at(tx, HOST if account.id == HOST else str(account.address), now)
    if guest := members.of_person(tx, address):
        results.pass_on(tx, guest.id, own.id)
        tournaments.pass_on(tx, guest.id, own.id)
        members.forget(tx, address)
    if account.id != HOST:
        own.person = address
