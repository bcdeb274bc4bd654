"""Sends the notices that wait for webhooks. It leases a whole webhook, so that its notices arrive in order."""

import logging
import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec

from pbem.errors import BadRequest, DamagedGame, NoSuchGame, Unavailable
from pbem.host.keyring import Keyring
from pbem.host.messaging.club_channel import CLUB, WebhookNotice
from pbem.host.messaging.notices import MailAnswer
from pbem.host.messaging.outbox import LEASE, pause_after
from pbem.host.messaging.webhook_wording import CALLS, NEWS, seat_notice
from pbem.host.model.records import HOST
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.summary import title_of
from pbem.host.storage import Storage
from pbem.host.timekeeping.hours import hours_of
from pbem.host.webhooks.delivery import DeliveryResult, deliver
from pbem.host.webhooks.payloads import request_for
from pbem.host.webhooks.urls import read_url
from pbem.store import accounts, games, plans, webhooks
from pbem.store.database import COMMON, Transaction
from pbem.store.webhooks import RESTORED, WebhookNoticeRow, WebhookRow

MOST_FAILURES = 80
"""In a row, which takes about three days. Tries are counted and not time, since a home computer may be off for days."""

_LOOK_AGAIN = timedelta(minutes=15)
"""How soon a change of quiet hours is noticed."""
_SHORTEST_HOLD = timedelta(seconds=1)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WebhookSender:
    storage: Storage
    keys: Keyring
    repository: GameRepository
    listed: Collection[str]
    clock: Callable[[], datetime]
    public_url: Callable[[], str | None]
    send_news: Callable[[Transaction, str, MailAnswer], None]
    """Queues a mail about an account, to this address."""

    def send(self, stopping: Callable[[], bool] = lambda: False) -> int:
        """Posts every notice that is ready, and returns the count. No transaction is open during a request."""
        sent = 0
        while not stopping() and (leased := self._lease()):
            try:
                outcome = self._post(*leased)
            except Unavailable:
                raise
            except Exception as error:  # its words may hold the URL
                _log.error("Notice %s for a webhook failed with %s.", leased[1].id, type(error).__name__)
                outcome = DeliveryResult("failed", "The server failed while sending. Please tell the host.")
            self._record(*leased, outcome)
            sent += isinstance(outcome, DeliveryResult) and outcome.kind == "delivered"
        return sent

    def _lease(self) -> tuple[WebhookRow, WebhookNoticeRow] | None:
        while True:
            with self.storage.read() as tx:  # an idle worker takes no lock
                if not webhooks.next_ready(tx, self.clock()):
                    return None
            with self.storage.write(COMMON) as tx:
                if not (ready := webhooks.next_ready(tx, now := self.clock())):
                    return None
                hook, notice = ready
                if until := _quiet_until(tx, notice, now):
                    notice.next_try_at = min(until, now + _LOOK_AGAIN)
                else:
                    hook.lease, hook.next_try_at = secrets.token_hex(8), now + LEASE
                    return hook, notice

    def _post(self, hook: WebhookRow, row: WebhookNoticeRow) -> DeliveryResult | datetime | None:
        """None if the notice is stale, and a time if it must wait until then."""
        if row.kind == RESTORED:
            return DeliveryResult(
                "dead", "The site was restored from a backup, and it may have been removed since that."
            )
        try:
            url = read_url(self.keys.decrypt_bytes(hook.url).decode(), self.listed)
        except BadRequest:
            return DeliveryResult("dead", "This site no longer posts to its server.")
        notice = msgspec.msgpack.decode(row.contents, type=WebhookNotice) if row.contents else self._worded(row)
        if not isinstance(notice, WebhookNotice):
            return notice
        return deliver(url, request_for(url, notice, self.public_url()), hook.failures, self.clock())

    def _worded(self, row: WebhookNoticeRow) -> WebhookNotice | datetime | None:
        """As the game stands now."""
        try:
            with self.repository.reading(row.game) as live, self.storage.read() as tx:
                seat = games.seat_if_any(tx, row.game, row.seat)
                newer = CALLS if row.kind in CALLS else NEWS if row.kind in NEWS else ()
                if not seat or seat.generation != row.generation or webhooks.has_later(tx, row, newer):
                    return None
                if (row.game, row.seat) in plans.ready(tx, row.game):  # it may yet make the move
                    return (now := self.clock()) + min(max(now - row.queued_at, _SHORTEST_HOLD), _LOOK_AGAIN)
                return seat_notice(row.kind, row.seat, title_of(live), live.seat_view(None))
        except (DamagedGame, NoSuchGame):  # which is no fault of the webhook's
            return None

    def _record(self, leased: WebhookRow, row: WebhookNoticeRow, outcome: DeliveryResult | datetime | None) -> None:
        with self.storage.write(COMMON) as tx:
            hook, notice, now = tx.get(WebhookRow, leased.owner), webhooks.still_waiting(tx, row), self.clock()
            if not hook or hook.lease != leased.lease:  # it was replaced, or the lease ran out
                return
            hook.lease, hook.next_try_at = None, now
            if notice and isinstance(outcome, datetime):
                notice.next_try_at = outcome
            elif notice and (outcome is None or (isinstance(outcome, DeliveryResult) and outcome.kind == "delivered")):
                tx.delete(notice)
            if isinstance(outcome, DeliveryResult):
                self._note(tx, hook, outcome, now)

    def _note(self, tx: Transaction, hook: WebhookRow, outcome: DeliveryResult, now: datetime) -> None:
        hook.trouble, hook.failures = outcome.trouble, hook.failures + 1 if outcome.kind == "failed" else 0
        if outcome.kind == "delivered":
            hook.delivered_at = now
        elif outcome.kind == "busy":
            hook.next_try_at = now + outcome.wait
        elif outcome.kind == "failed" and hook.failures < MOST_FAILURES:
            hook.next_try_at = now + pause_after(hook.failures)
        else:
            self._switch_off(tx, hook)

    def _switch_off(self, tx: Transaction, hook: WebhookRow) -> None:
        hook.off, club = True, hook.owner == CLUB
        webhooks.drop_notices(tx, hook.owner)
        account = accounts.account(tx, HOST if club else hook.owner)
        if account and account.address and not account.barred:
            whose, name = ("The club's", "club webhook") if club else ("Your", "webhook")
            text = (
                f"{whose} webhook ({hook.label}) is switched off. {hook.trouble} To switch it on again, reply with "
                f'"test {name}". For another, reply with "set {name}" and its URL.'
            )
            self.send_news(tx, account.address, MailAnswer(remarks=(text,)))


def _quiet_until(tx: Transaction, notice: WebhookNoticeRow, now: datetime) -> datetime | None:
    """A test goes at any hour, and the club has no quiet hours."""
    account = accounts.account(tx, notice.owner) if notice.game else None
    quiet = hours_of(tx, account.address).quiet_around(now) if account else None
    return quiet[1] if quiet else None
