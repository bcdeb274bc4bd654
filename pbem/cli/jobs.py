"""The work that nobody waits for: mail, clocks, bots and dice, on one scheduler. `serve` and `worker` both run it."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler

from pbem.host.errors import Unavailable
from pbem.host.playing.bots import Bots
from pbem.host.service import Host
from pbem.host.upkeep.health import Job, Pulse, Stopping
from pbem.host.upkeep.pruning import prune
from pbem.mail.imap import Poller
from pbem.mail.notifier import send_notices

POLL_SECONDS = 2
"""How soon a retry, or work that another process committed, is noticed. Our own commits wake the jobs."""
MAILBOX_SECONDS = 30
SWEEP_SECONDS = 15 * 60


@contextmanager
def running(host: Host) -> Iterator[None]:
    """Runs the jobs until the block ends, then lets each finish the mail or order in hand."""
    stopping, bots, mailbox = threading.Event(), Bots(host), Poller(host)
    pool = ThreadPoolExecutor()
    scheduler = BackgroundScheduler(
        timezone=UTC, executors={"default": pool}, job_defaults={"coalesce": True, "misfire_grace_time": None}
    )
    # It warns of every run that it skips because the one before is still busy.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)

    def sweep() -> None:
        host.rewinds.carry_on()
        host.mend_summaries(stopping.is_set)  # they are how bots learn that they are due
        host.clocks.mend()
        bots.try_again()
        host.rolls.try_again()
        mailbox.try_again()
        prune(host.outbox.storage, host.clock(), stopping.is_set)

    def read_mail_and_keep_time(stop: Stopping) -> None:
        # In this order, so that nobody runs out of time with their orders lying in the mailbox.
        mailbox.poll(stop)
        host.clocks.tick(stop)

    def watched(job: Job, work: Callable[[Stopping], object]) -> Callable[[], object]:
        return partial(Pulse(host, job).run, work, stopping.is_set)

    def wake() -> None:
        for job in ("mail", "bots"):
            with suppress(JobLookupError):
                scheduler.modify_job(job, next_run_time=datetime.now(UTC))

    for name, seconds, work in (
        ("mail", POLL_SECONDS, watched("mail", partial(send_notices, host))),
        ("bots", POLL_SECONDS, watched("bots", bots.play)),
        ("dice", POLL_SECONDS, watched("dice", host.rolls.collect)),
        ("clocks", MAILBOX_SECONDS, watched("clocks", read_mail_and_keep_time)),
        ("sweep", SWEEP_SECONDS, sweep),
    ):
        # A second instance waits its turn, so that a wake-up just as the first finishes is not lost.
        scheduler.add_job(
            _one_at_a_time(work), "interval", seconds=seconds, id=name, next_run_time=datetime.now(UTC), max_instances=2
        )
    host.outbox.hurry()
    host.clocks.start()
    scheduler.start()
    host.on_work = wake
    try:
        yield
    finally:
        stopping.set()
        host.on_work = lambda: None
        # Its own wait holds the lock that a job needs to wake another, so we wait on the pool ourselves.
        scheduler.shutdown(wait=False)
        pool.shutdown(wait=True)


def run_once(host: Host) -> tuple[int, int, int]:
    """Does all that is waiting now. Gives the counts of mails read, of bots' orders and of mails sent."""
    host.rewinds.carry_on()
    host.mend_summaries()
    host.outbox.hurry()
    host.clocks.mend()
    prune(host.outbox.storage, host.clock())
    Pulse(host, "dice").run(partial(host.rolls.collect, grace=timedelta()))
    read = Poller(host).poll()
    Pulse(host, "clocks").run(host.clocks.tick)
    return read, Pulse(host, "bots").run(Bots(host).play), Pulse(host, "mail").run(partial(send_notices, host))


def _one_at_a_time(work: Callable[[], object]) -> Callable[[], None]:
    lock = threading.Lock()

    def job() -> None:
        with lock, suppress(Unavailable):  # the storage has logged it, and the next poll tries again
            work()

    return job
