"""Keeps the mail that is sent within the provider's quota, and gives turn notices the first claim on it."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from pbem.host.model.providers import provider_of, provider_sending_by
from pbem.host.settings import Settings
from pbem.store import mail_quota, outbox
from pbem.store.database import Transaction
from pbem.store.outbox import Priority
from pbem.store.tables import OutboxRow

SHARE_OF_QUOTA = 0.8
"""Of a provider's limits. The rest is left for the owner's own mail."""
SHARE_FOR_ANY_MAIL = 0.8
"""Of our own limit for a day. The rest is kept for turn notices, and for mail that has waited a day."""

_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)
_MICROSOFT_PER_MINUTE = 30


@dataclass(frozen=True)
class SendingQuota:
    """Both limits are over a rolling time, and either may be infinite."""

    per_day: float
    per_minute: float

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        """None where nothing is limited, and so nothing is counted."""
        if settings.smtp is None:
            return None
        provider = provider_sending_by(settings.smtp.host)
        if provider and provider.microsoft:  # an Outlook.com account can also send by Microsoft 365's server
            provider = provider_of(settings.mail_from[1]) or provider
        day = _share(provider.per_day if provider else math.inf, SHARE_OF_QUOTA)
        minute = _share(_MICROSOFT_PER_MINUTE if provider and provider.microsoft else math.inf, SHARE_OF_QUOTA)
        quota = cls(settings.mail_per_day or day, settings.mail_per_minute or minute)
        return quota if min(quota.per_day, quota.per_minute) < math.inf else None

    def next_ready(self, tx: Transaction, now: datetime) -> OutboxRow | None:
        """The next mail that may go, or that may not and has yet to be marked as held."""
        if outbox.next_ready(tx, now) is None:  # an idle worker counts nothing
            return None
        return outbox.next_by_priority(tx, now, now - _DAY, self._lowest_allowed(tx, now))

    def admits(self, tx: Transaction, row: OutboxRow, now: datetime) -> bool:
        """Marks the mail as held if it may not go now. `tx` must lock `COMMON`, and go on to `count` what it admits."""
        if outbox.priority(tx, row, now - _DAY) < self._lowest_allowed(tx, now):
            row.error = outbox.WAITS_FOR_QUOTA
            return False
        return True

    def count(self, tx: Transaction, leased: OutboxRow, now: datetime) -> None:
        assert leased.id is not None
        mail_quota.drop_until(tx, now - _DAY)
        mail_quota.add(tx, leased.id, leased.tries, now)

    def used(self, tx: Transaction, now: datetime) -> int:
        return mail_quota.count_since(tx, now - _DAY)

    def forecast(self, tx: Transaction, now: datetime) -> list[tuple[OutboxRow, datetime]]:
        """Each held mail, and when it will go if no other comes before it."""
        times, expected = list(mail_quota.times_since(tx, now - _DAY)), []
        for row, priority in outbox.held(tx, now, now - _DAY):
            earliest = max(now, *times[-1:], _room_at(times, self.per_day, _DAY, now))
            earliest = max(earliest, _room_at(times, self.per_minute, _MINUTE, now))
            if priority == Priority.OTHER:
                room = _room_at(times, _share(self.per_day, SHARE_FOR_ANY_MAIL), _DAY, now)
                earliest = max(earliest, min(room, row.queued_at + _DAY))
            times.append(earliest)
            expected.append((row, earliest))
        return expected

    def _lowest_allowed(self, tx: Transaction, now: datetime) -> Priority:
        used = self.used(tx, now)
        if used >= self.per_day or mail_quota.count_since(tx, now - _MINUTE) >= self.per_minute:
            return Priority.ABOVE_ALL
        return Priority.OTHER if used < _share(self.per_day, SHARE_FOR_ANY_MAIL) else Priority.LONG_WAITING


def _share(limit: float, share: float) -> float:
    return limit if limit == math.inf else max(1, int(limit * share))


def _room_at(times: list[datetime], limit: float, span: timedelta, now: datetime) -> datetime:
    return times[-int(limit)] + span if len(times) >= limit else now
