"""The background jobs of `serve` and `worker`: mail, webhooks, clocks, bots and dice, each on its own thread."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

from pbem.errors import Unavailable
from pbem.host import Host, Job, Stopping
from pbem.mail.imap import Poller
from pbem.mail.notifier import send_notices

POLL_SECONDS = 2
"""How soon a retry, or work that another process committed, is noticed. Our own commits wake the jobs."""
MAILBOX_SECONDS = 30
SWEEP_SECONDS = 15 * 60
BACKUP_SECONDS = 60
"""How soon a computer that has woken notices that today has no backup."""

_log = logging.getLogger(__name__)


@contextmanager
def running(host: Host) -> Iterator[None]:
    """Runs the jobs until the block ends, then lets each finish the mail or order in hand."""
    stopping, bots, mailbox = threading.Event(), host.bots, Poller(host)

    def sweep() -> None:
        _bring_up_to_date(host, stopping.is_set)
        host.challenge_upkeep.run(stopping.is_set)
        host.running_tournaments.advance(stopping.is_set, every=True)
        bots.try_again()
        host.rolls.try_again()
        mailbox.try_again()
        host.prune(stopping.is_set)

    def read_mail_and_keep_time(stop: Stopping) -> None:
        # In this order, so that nobody runs out of time with their orders lying in the mailbox or in a plan.
        mailbox.poll(stop)
        host.plans.play(stop)
        host.clocks.tick_once_awake(stop)

    def play_plans_and_bots(stop: Stopping) -> None:
        host.plans.play(stop)
        bots.play(stop)

    def fetch_dice_and_start_games(stop: Stopping) -> None:
        # Both may wait for a notary.
        host.rolls.collect(stop)
        host.running_tournaments.advance(stop)

    def with_heartbeat(job: Job, work: Callable[[Stopping], object]) -> Callable[[], object]:
        return partial(host.heartbeat(job).run, work, stopping.is_set)

    jobs: dict[str, tuple[float, Callable[[], object]]] = {
        "mail": (POLL_SECONDS, with_heartbeat("mail", partial(send_notices, host, rest=stopping.wait))),
        "webhooks": (POLL_SECONDS, partial(host.webhook_sender.send, stopping.is_set)),
        "bots": (POLL_SECONDS, with_heartbeat("bots", play_plans_and_bots)),
        "dice": (POLL_SECONDS, with_heartbeat("dice", fetch_dice_and_start_games)),
        "clocks": (MAILBOX_SECONDS, with_heartbeat("clocks", read_mail_and_keep_time)),
        "sweep": (SWEEP_SECONDS, sweep),
    }
    if host.settings.backup_folder:
        jobs["backup"] = (BACKUP_SECONDS, partial(host.daily_backups.make_if_due, stopping.is_set))
    wakeups = {name: threading.Event() for name in jobs}

    def repeat(name: str) -> None:
        """Runs one job in a loop. It waits for an interval, so setting the system clock cannot stall it."""
        seconds, work = jobs[name]
        while not stopping.is_set():
            try:
                with suppress(Unavailable):  # the storage has logged it, and the next poll tries again
                    work()
            except Exception:
                _log.exception('The job "%s" failed, and will run again.', name)
            wakeups[name].wait(seconds)
            wakeups[name].clear()

    def wake() -> None:
        wakeups["mail"].set()
        wakeups["bots"].set()

    host.outbox.hurry()
    host.clocks.start()
    host.on_work = wake
    threads = [threading.Thread(target=repeat, args=(name,), name=name, daemon=True) for name in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        host.on_work = lambda: None
        for wakeup in wakeups.values():
            wakeup.set()
        for thread in threads:
            thread.join()


def run_once(host: Host) -> tuple[int, int, int]:
    """Does all that is waiting now. Gives the counts of mails read, of bots' orders and of mails sent.

    Nothing polls afterwards, so each step comes after those that may give it work.
    """
    host.outbox.hurry_unless_refused()
    _bring_up_to_date(host)
    host.prune()
    host.daily_backups.make_if_due()
    host.heartbeat("dice").run(partial(host.rolls.collect, grace=timedelta()))
    read = Poller(host).poll()
    host.challenge_upkeep.run()
    host.plans.play()
    host.heartbeat("clocks").run(host.clocks.tick)
    host.plans.play()  # a time-out may have handed the game to one
    host.running_tournaments.advance(every=True)
    played, sent = host.heartbeat("bots").run(host.bots.play), host.heartbeat("mail").run(partial(send_notices, host))
    host.webhook_sender.send()  # last, since a service may be slow
    return read, played, sent


def _bring_up_to_date(host: Host, stopping: Stopping = lambda: False) -> None:
    """Does what a restore, a new build or damage has left to do."""
    host.restored_games.carry_on()
    host.mend_summaries(stopping)  # they are how bots learn that they are due
    host.clocks.mend()
    host.old_results.fill_in(stopping)
    host.announce_revisions(stopping)
