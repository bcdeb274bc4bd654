"""Sets, tests and removes a webhook, for the settings page and for mail. With `club`, it is the club's channel."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime

import msgspec

from pbem.errors import BadRequest
from pbem.host.accounts import limits
from pbem.host.accounts.accounts import NEEDS_AN_ADDRESS, Account
from pbem.host.keyring import Keyring
from pbem.host.messaging.club_channel import CLUB, WebhookNotice
from pbem.host.storage import Storage
from pbem.host.webhooks.urls import read_url
from pbem.store import accounts, webhooks
from pbem.store.database import COMMON, Transaction
from pbem.store.webhooks import WebhookRow

TEST = "test"


@dataclass(frozen=True)
class WebhookStatus:
    label: str
    off: bool
    trouble: str | None
    delivered_at: datetime | None
    testing: bool
    """Whether a test is still to be delivered."""


@dataclass(frozen=True)
class Webhooks:
    """The methods that change something return a sentence that says so."""

    storage: Storage
    keys: Keyring
    listed: Collection[str]
    clock: Callable[[], datetime]

    def status(self, account: Account, *, club: bool = False) -> WebhookStatus | None:
        with self.storage.read() as tx:
            if not (row := tx.get(WebhookRow, _owner(account, club))):
                return None
            testing = webhooks.is_waiting(tx, row.owner, TEST)
            return WebhookStatus(row.label, row.off, row.trouble, row.delivered_at, testing)

    def set(self, account: Account, typed: str, *, club: bool = False) -> str:
        """It takes the place of any other, and gets the notices that waited for that."""
        owner, url = _owner(account, club), read_url(typed, self.listed)
        if not (club or account.address):
            raise BadRequest(NEEDS_AN_ADDRESS)
        with self.storage.write(COMMON) as tx:
            if not accounts.account(tx, account.id):
                raise BadRequest("This account has been deleted.")
            if old := tx.get(WebhookRow, owner):
                tx.delete(old)
            stored = self.keys.encrypt_bytes(url.whole.encode())
            tx.add(row := WebhookRow(owner=owner, url=stored, label=url.label, next_try_at=self.clock()))
            self._queue_test(tx, account, row)
        return "The webhook is saved, and a test is on its way."

    def test(self, account: Account, *, club: bool = False) -> str:
        """It also switches the webhook on, and ends a pause after failures. One that the service asked for stays."""
        with self.storage.write(COMMON) as tx:
            if not (row := tx.get(WebhookRow, _owner(account, club))):
                raise BadRequest("There is no webhook to test. Set one first.")
            if row.off or (row.failures and not row.lease):
                row.off, row.trouble, row.failures, row.next_try_at = False, None, 0, self.clock()
            self._queue_test(tx, account, row)
        return "A test is on its way."

    def remove(self, account: Account, *, club: bool = False) -> str:
        with self.storage.write(COMMON) as tx:
            webhooks.remove(tx, _owner(account, club))
        return "The webhook is removed."

    def _queue_test(self, tx: Transaction, account: Account, row: WebhookRow) -> None:
        limits.WEBHOOK_TESTS.spend(tx, account.holder, self.clock())
        if not webhooks.is_waiting(tx, row.owner, TEST):
            what = "The club's results" if row.owner == CLUB else "Notices of your games"
            notice = WebhookNotice("A test from pbem", f"{what} will come here.", "/")
            webhooks.queue(tx, row.owner, TEST, self.clock(), contents=msgspec.msgpack.encode(notice))


def _owner(account: Account, club: bool) -> str:
    if club and not account.is_host:
        raise BadRequest("Only the host looks after the club's channel.")
    return CLUB if club else account.id
