"""The outbox's counts, failures and bounces, for the host's page."""

import math
from datetime import datetime

from pbem.host.messaging.late_notices import INCOMING
from pbem.host.messaging.sending_quota import SendingQuota
from pbem.host.model.mail_kinds import FAREWELL
from pbem.host.model.records import Bounce, MailQueue, MailTrouble, QuotaUse, WaitingMail
from pbem.host.settings import Settings
from pbem.store import contacts, games, outbox, site
from pbem.store.database import Transaction
from pbem.store.tables import OutboxRow, SeatRow

_TROUBLES_SHOWN = 20


def mail_queue(tx: Transaction, settings: Settings, now: datetime) -> MailQueue:
    counts = outbox.counts(tx)
    troubles = tuple(
        MailTrouble(
            game=row.game,
            seat=row.seat,
            address=_recipient(tx, row) or "",
            tries=row.tries,
            error=row.error or "",
            next_try_at=row.next_try_at if row.state == "waiting" else None,
        )
        for row in outbox.failing(tx, _TROUBLES_SHOWN)
    )
    return MailQueue(
        waiting=counts.get("waiting", 0),
        sent=counts.get("sent", 0),
        dropped=counts.get("dropped", 0),
        failed=counts.get("failed", 0),
        oldest_waiting=outbox.oldest_waiting(tx),
        troubles=troubles,
        bounces=tuple(filter(None, map(bounce_of, contacts.bouncing(tx, _TROUBLES_SHOWN)))),
        incoming=site.fact(tx, INCOMING) or None,
        maildir=None if settings.smtp else str(settings.maildir),
        quota=_quota_use(tx, quota, now) if (quota := SendingQuota.of(settings)) else None,
    )


def _quota_use(tx: Transaction, quota: SendingQuota, now: datetime) -> QuotaUse:
    held = quota.forecast(tx, now)
    return QuotaUse(
        used=quota.used(tx, now),
        per_day=None if quota.per_day == math.inf else int(quota.per_day),
        held=len(held),
        first_held=tuple(
            WaitingMail(row.game, row.seat, _recipient(tx, row) or "", row.kind, goes_at)
            for row, goes_at in held[:_TROUBLES_SHOWN]
        ),
        last_at=held[-1][1] if held else None,
    )


def bounce_of(seat: SeatRow) -> Bounce | None:
    if seat.bounced_at is None:
        return None
    return Bounce(seat.game, seat.seat, seat.address or "", seat.bounced_at, seat.bounce or "")


def _recipient(tx: Transaction, row: OutboxRow) -> str | None:
    if row.kind == FAREWELL or not row.game:
        return row.address
    seat = games.seat_if_any(tx, row.game, row.seat)
    return seat.address if seat else None
