"""Who the members are. An account becomes one by giving its name."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from pbem.errors import BadRequest
from pbem.host.accounts.accounts import Account, account_for
from pbem.host.accounts.members import holder_of, member_at
from pbem.host.messaging.cadence import cadence_of
from pbem.host.model.addresses import read_address
from pbem.host.model.records import HOST
from pbem.host.storage import Storage
from pbem.store import members
from pbem.store.database import COMMON, Transaction
from pbem.store.members import Member, MemberRow
from pbem.words import on_one_line

NEEDS_A_NAME = "Give yourself a name in the club first. The other members know you by it, and never see your address."


def member_named(tx: Transaction, account: Account, typed: str, now: datetime) -> str:
    """The id of the member who is meant by a name as pages show it, by an id, or for the host by an address."""
    typed = on_one_line(typed)
    if "@" in typed and not account.is_host:
        raise BadRequest("Name a member as the club's pages do, and not by address.")
    if account.is_host and ("@" in typed or typed.lower() == HOST):
        # With no account and no seat yet, they could neither answer the tournament's mail nor sign in.
        holder = str(account_for(tx, read_address(typed), now).address) if "@" in typed else HOST
        member = member_at(tx, holder, now).id
        if not holder_of(tx, member):
            raise BadRequest(f"{typed[:80]} has been removed from this site.")
        return member
    if tx.get(MemberRow, typed):
        return typed
    found = [each.id for each in _called(tx, typed)]
    if len(found) > 1:
        both = " or ".join(f'"{typed} #{each[:4]}"' for each in found[:5])
        raise BadRequest(f"Several members have that name. Type {both}.")
    if not found:
        raise BadRequest(f'No member is called "{typed[:80]}".')
    return found[0]


def _called(tx: Transaction, typed: str) -> list[Member]:
    """Those with this label, or else with this name. Anybody can take another's label for a name."""
    name, _, start = typed.rpartition("#")
    labelled = [each for each in members.called(tx, name) if each.id.startswith(start.strip().lower())]
    return labelled or members.called(tx, typed)


def mail_address_of(tx: Transaction, member: str) -> str | None:
    """Where the club's news goes. None if the member has no address, has left, or wants no mail."""
    address = holder_of(tx, member)
    return None if address in (None, HOST) or cadence_of(tx, address) == "none" else address


@dataclass(frozen=True)
class Members:
    storage: Storage
    clock: Callable[[], datetime]

    def of(self, account: Account) -> Member | None:
        """None until the account has joined."""
        found = self.storage.read_once(lambda tx: members.shown_of(tx, account.person))
        return found if found and found.name else None

    def expect(self, account: Account) -> Member:
        if found := self.of(account):
            return found
        raise BadRequest(NEEDS_A_NAME)

    def called(self, typed: str) -> list[Member]:
        with self.storage.read() as tx:
            return _called(tx, typed)

    def count(self) -> int:
        return self.storage.read_once(members.count_named)

    def by_name(self, skip: int, limit: int) -> list[Member]:
        return self.storage.read_once(lambda tx: members.by_name(tx, skip, limit))

    def show_page(self, account: Account, *, to_anybody: bool) -> None:
        self.expect(account)
        with self.storage.write(COMMON) as tx:
            member_at(tx, account.holder, self.clock()).public = to_anybody
