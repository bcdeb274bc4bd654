"""The health check: whether some process on this database is running each background job."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal, TypeVar, get_args

from pbem.errors import Unavailable
from pbem.host.commands.outages import time_is_doubted
from pbem.host.messaging.late_notices import INCOMING, OUTGOING
from pbem.host.storage import Storage
from pbem.store import outbox, site, webhooks
from pbem.store.database import Transaction

T = TypeVar("T")
Job = Literal["mail", "bots", "dice", "clocks"]
Stopping = Callable[[], bool]

STALLED_AFTER = timedelta(minutes=10)
"""Long enough for a worker that cron runs every five."""

_NOTED_EVERY = timedelta(minutes=1)
_NO_COINCIDENCE = 3
"""When mail to so many addresses fails and none gets through, the fault is the site's, whatever the reasons say."""


class Heartbeat:
    """Runs one job, one run at a time, and records in the database when it last made progress."""

    def __init__(self, storage: Storage, clock: Callable[[], datetime], job: Job) -> None:
        self._storage, self._clock, self._job = storage, clock, job
        self._noted: datetime | None = None
        self._failed = False

    def run(self, work: Callable[[Stopping], T], stopping: Stopping = lambda: False) -> T:
        """A job asks whether to stop before each piece of work, so a long run that gets on is seen to be alive."""

        def between_pieces() -> bool:
            if not self._failed:
                self._note()
            return stopping()

        try:
            done = work(between_pieces)
        except Exception:
            self._failed = True
            raise
        self._failed = False
        self._note()
        return done

    def _note(self) -> None:
        now = self._clock()
        if self._noted is None or abs(now - self._noted) >= _NOTED_EVERY:
            self._noted = now
            with suppress(Unavailable):
                self._storage.put_fact(f"ran {self._job}", now.isoformat())


def stalled(storage: Storage, now: datetime) -> list[str]:
    """The jobs that no process is doing, `outbox` if mail does not get out, and `mailbox` if it does not get in."""
    with storage.read() as tx:
        ran = {job: site.fact(tx, f"ran {job}") for job in get_args(Job)}
        # A sign of life from the future is from before the system clock was set back.
        stalls = {job: not at or abs(now - datetime.fromisoformat(at)) > STALLED_AFTER for job, at in ran.items()}
        stalls["clocks"] |= time_is_doubted(tx)
        stalls |= {"outbox": _mail_is_stuck(tx, now - STALLED_AFTER), "mailbox": bool(site.fact(tx, INCOMING))}
        stalls["webhooks"] = webhooks.next_ready(tx, now - STALLED_AFTER) is not None
    return [name for name, stall in stalls.items() if stall]


def _mail_is_stuck(tx: Transaction, since: datetime) -> bool:
    """One player's address or one game's damage is on the host's page, and is no stall."""
    backlog = outbox.backlog(tx, since)
    return backlog.untried or backlog.failing >= (1 if site.fact(tx, OUTGOING) else _NO_COINCIDENCE)
