"""Proves that somebody reads an address, by a link or a code, and gives their browser a session."""

import hmac
import re
import secrets
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbem.errors import BadRequest, WrongToken
from pbem.host.accounts import limits
from pbem.host.keyring import CODE_LENGTH, Keyring, new_token, token_hash
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.addresses import former_spelling, read_address
from pbem.host.model.mail_kinds import SIGN_IN
from pbem.host.model.records import HOST, Link
from pbem.host.storage import Storage
from pbem.store import accounts, games
from pbem.store.database import COMMON, Transaction
from pbem.store.tables import AccountRow, SessionRow, SignInRow
from pbem.words import counted

MAILED_LIFETIME = timedelta(hours=1)
"""No shorter than the span of the limit on an address, so that whoever uses that up leaves its owner a good link."""
PRINTED_LIFETIME = timedelta(hours=24)
SESSION_LIFETIME = timedelta(days=365)
HOSTS_SESSION_LIFETIME = timedelta(days=30)
MOST_GUESSES = 5

_SPENT = (
    "This sign-in link was used already, is too old, or was cancelled, as by signing out everywhere. "
    "Ask for another on the sign-in page. "
    'The host gets one from "pbem signin".'
)


@dataclass(frozen=True)
class SignIns:
    storage: Storage
    keys: Keyring
    outbox: Outbox
    clock: Callable[[], datetime]
    base_url: Callable[[], str]
    open_registration: bool

    def for_the_host(self) -> Link:
        """A new link for the host, good for one use."""
        with self.storage.write(COMMON) as tx:
            token = self.keys.sign_in_token(self._open(tx, None, None, PRINTED_LIFETIME).id)
        return Link(token, f"{self.base_url()}/signin/{token}")

    def ask(self, typed: str, *, browser: str, client: str, onward: str | None = None) -> str:
        """Gives the address as it was read. All but the mail itself is the same for one that may not sign in."""
        address, now = read_address(typed), self.clock()
        with self.storage.write(COMMON) as tx:
            limits.SIGN_INS_OF_A_CLIENT.spend(tx, client, now)
            limits.SIGN_INS_OF_AN_ADDRESS.spend(tx, address, now)
            if former := former_spelling(typed):
                # An account or a seat may be stored under it. It is another mailbox, so it gets a link of its own.
                limits.SIGN_INS_OF_AN_ADDRESS.spend(tx, former, now)
                row = self._open(tx, former, token_hash(browser), MAILED_LIFETIME)
                row.expires_at -= timedelta(microseconds=1)  # the page names the address that expires last
                if accounts.is_known(tx, former) and self._admits(tx, former):
                    self.outbox.to_address(tx, former, SIGN_IN, sign_in=row.id)
            row = self._open(tx, address, token_hash(browser), MAILED_LIFETIME)
            row.onward = onward
            if self._admits(tx, address) and self._has_room(tx, address):
                self.outbox.to_address(tx, address, SIGN_IN, sign_in=row.id)
        return address

    def awaited(self, browser: str) -> str | None:
        """The address for which this browser may type a code."""
        with self.storage.read() as tx:
            return awaited_by(tx, token_hash(browser), self.clock())

    def address_of(self, token: str) -> str | None:
        """Whom a link signs in, or None for the host. It stays good, since scanners open links."""
        with self.storage.read() as tx:
            return self._linked(tx, token).address

    def onward_of(self, token: str) -> str | None:
        with self.storage.read() as tx:
            return self._linked(tx, token).onward

    def by_link(self, token: str) -> str:
        """Uses the link up and gives a session's token, or raises `WrongToken`."""
        with self.storage.write(COMMON) as tx:
            return self._begin(tx, self._linked(tx, token))

    def by_code(self, typed: str, *, browser: str, client: str) -> str:
        """Gives a session's token. A code is good only in the browser that asked for it."""
        with self.storage.write(COMMON) as tx:
            limits.CODES_OF_A_CLIENT.spend(tx, client, self.clock())
            found = guess(tx, self.keys, token_hash(browser), typed, self.clock())
            if isinstance(found, SignInRow):
                return self._begin(tx, found)
        raise found  # after the commit, so that the guess is counted

    def _open(self, tx: Transaction, address: str | None, asker: str | None, lifetime: timedelta) -> SignInRow:
        now, name = self.clock(), secrets.token_hex(16)
        hashed = token_hash(self.keys.sign_in_token(name))
        tx.add(row := SignInRow(id=name, token_hash=hashed, address=address, asker=asker, expires_at=now + lifetime))
        return row

    def _linked(self, tx: Transaction, token: str) -> SignInRow:
        if row := accounts.sign_in_with(tx, token_hash(token), self.clock()):
            return row
        raise WrongToken(_SPENT)

    def _admits(self, tx: Transaction, address: str) -> bool:
        if account := accounts.account_at(tx, address):
            return not account.barred
        return self.open_registration or bool(games.seats_held(tx, address, None))

    def _has_room(self, tx: Transaction, address: str) -> bool:
        """Bounds the mail that many clients together can make an open site send to strangers."""
        return accounts.is_known(tx, address) or limits.NEW_ADDRESSES.try_to_spend(tx, "", self.clock())

    def _begin(self, tx: Transaction, row: SignInRow) -> str:
        now, address, token = self.clock(), row.address, new_token()
        if address and not self._admits(tx, address):
            raise WrongToken(_SPENT)
        tx.delete(row)
        account = accounts.account_at(tx, address) if address else accounts.account(tx, HOST)
        if account is None:
            account = AccountRow(id=secrets.token_hex(8) if address else HOST, address=address, created_at=now)
            tx.add(account)
        account.seen_at = now
        lifetime = HOSTS_SESSION_LIFETIME if account.id == HOST else SESSION_LIFETIME
        tx.add(SessionRow(token_hash=token_hash(token), account=account.id, expires_at=now + lifetime))
        return token


def _awaited(tx: Transaction, asker: str, now: datetime) -> list[SignInRow]:
    return [row for row in accounts.sign_ins_of(tx, asker, now) if row.guesses < MOST_GUESSES]


def awaited_by(tx: Transaction, asker: str, now: datetime) -> str | None:
    rows = _awaited(tx, asker, now)
    return rows[-1].address if rows else None


def guess(tx: Transaction, keys: Keyring, asker: str, typed: str, now: datetime) -> SignInRow | BadRequest:
    """The sign-in whose code this is. A wrong one counts against every code that the asker is waiting for."""
    code = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", typed)).upper()
    rows = _awaited(tx, asker, now)
    if not rows:
        return BadRequest("That code is too old, was used already, or was asked for in another browser.")
    if len(code) != CODE_LENGTH:
        return BadRequest(f"A code has {CODE_LENGTH} letters and digits.")
    for row in rows:
        if hmac.compare_digest(keys.sign_in_code(row.id).encode(), code.encode()):
            return row
    for row in rows:
        row.guesses += 1
    left = MOST_GUESSES - min(row.guesses for row in rows)
    advice = f"You can try {counted(left, 'more time')}." if left else "Ask for a new one."
    return BadRequest(f"That is not the code. {advice}")
