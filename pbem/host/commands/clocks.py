"""The job that logs time-outs and queues reminders. It checks each again under the game's lock, so none is doubled."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbem.engine.play import timeouts
from pbem.engine.play.clock import EXPIRED, EXTENDED, RESUMED
from pbem.engine.play.seat_view import SeatView
from pbem.errors import DamagedGame, Unavailable
from pbem.host.commands import outages
from pbem.host.commands.rolls import Rolls
from pbem.host.commands.server_orders import holiday_orders, timeout_orders
from pbem.host.messaging.late_notices import INCOMING, give_back_delay
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.mail_kinds import CLOCK, REMINDER
from pbem.host.reactions.recorder import Recorder
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.loader import GameLoader
from pbem.host.repository.summary import sound_summary
from pbem.host.storage import Storage
from pbem.host.timekeeping import deadlines, lost_time
from pbem.host.timekeeping.downtime import MAILBOX_READ, OUTAGE, Downtime, mailbox_read_at
from pbem.host.timekeeping.hours import hours_of
from pbem.host.timekeeping.lost_time import MOST_REPRIEVES
from pbem.host.timekeeping.weekends import after
from pbem.store import clocks, games, log, outbox, site
from pbem.store.backend import DAMAGED_DATE
from pbem.store.clocks import SeatClock
from pbem.store.database import COMMON, Transaction
from pbem.store.tables import SeatRow

MAIL_REPRIEVE = timedelta(days=1)
WAKING = timedelta(minutes=5)
"""How long a computer must stay awake for its sleep to be over. Some wake for moments all night, with no network."""

_RETRY = timedelta(minutes=5)
_CHECKED_AT_ONCE = 500
_MAILBOX_DOWN = (
    "The server still cannot read its mailbox, so replies wait there unplayed. "
    "Nobody's time runs out until it can, though a deadline has passed. Please tell the host."
)

_log = logging.getLogger(__name__)


@dataclass
class Clocks:
    storage: Storage
    repository: GameRepository
    loader: GameLoader
    recorder: Recorder
    outbox: Outbox
    rolls: Rolls
    reads_mailbox: bool
    clock: Callable[[], datetime]
    _seen_awake: datetime | None = None
    _woke: datetime | None = None

    def tick_once_awake(self, stopping: Callable[[], bool] = lambda: False) -> None:
        """For a process that calls it at short intervals, and so can tell that its computer has slept."""
        now = self.clock()
        if self._seen_awake and now - self._seen_awake > OUTAGE:
            self._woke = now
        if not (self._woke and timedelta() <= now - self._woke < WAKING):
            self.tick(stopping)
        self._seen_awake = now

    def mailbox_was_read(self, at: datetime) -> None:
        """Says that every reply which the mailbox had at that time has been played. No time runs out before that."""
        with self.storage.write(COMMON) as tx:
            site.put_fact(tx, MAILBOX_READ, at.isoformat())

    def waits_for_mailbox(self, view: SeatView) -> bool:
        """Whether a deadline has passed, and its time-out is held back since a reply may lie unread."""
        if not (self.reads_mailbox and view.clock and view.status == "playing"):
            return False
        running = (x.deadline for x in view.clock.seats.values() if x.deadline and not x.overdue)
        passed = [each for each in map(datetime.fromisoformat, running) if each <= self.clock()]
        return bool(passed) and self.storage.read_once(mailbox_read_at) < max(passed)

    def tick(self, stopping: Callable[[], bool] = lambda: False) -> None:
        """Logs the deadlines and holidays that have ended, and queues the reminders that are due."""
        with self.storage.write(COMMON) as tx:
            steady = outages.ran_steadily(tx, now := self.clock())
        if not steady:
            with self.storage.write() as tx:
                if not outages.settle(tx, self.outbox, now := self.clock(), OUTAGE):
                    return
        with self.storage.read() as tx:
            waiting = clocks.games_to_check(tx, now)
        for game in waiting:
            if not stopping():
                self._look_at(game, now)

    def start(self) -> None:
        """For a server that is starting, which knows that it was down, however briefly."""
        with self.storage.write() as tx:
            outages.settle(tx, self.outbox, self.clock(), timedelta())

    def mend(self) -> None:
        """Starts afresh the times that were lost, and stops the clock of each game that no longer opens."""
        with self.storage.read() as tx:
            if outages.time_is_doubted(tx):
                return
            suspect = [*clocks.games_without(tx), *self._not_known_to_open(tx)]
        for game in suspect:
            self._look_at(game, self.clock(), opened_until_now=True)

    def _not_known_to_open(self, tx: Transaction) -> Iterator[str]:
        """The games with a running clock of which this build of the code has made no summary."""
        running = sorted({row.game for row in clocks.running(tx) if not row.unplayable_since})
        for first in range(0, len(running), _CHECKED_AT_ONCE):
            for row, head, cached in log.summaries(tx, running[first : first + _CHECKED_AT_ONCE]):
                if not sound_summary(self.loader, cached, head):
                    yield row.id

    def _look_at(self, game: str, now: datetime, *, opened_until_now: bool = False) -> None:
        """`now` is when the server was last known to be up, however long this has been held up since."""
        try:
            with self.repository.writing(game) as (tx, live):
                rows = clocks.of_game(tx, game)
                for row in rows.values():
                    if row.deadline == DAMAGED_DATE:  # nobody loses on time by that: their turn is timed afresh
                        row.turn = None
                        clocks.put(tx, row)
                live.times = deadlines.follow(tx, live.id, live.match, live.bots, now)
                before = live.match.seq
                for seat in sorted(live.match.rules.seats):
                    if live.match.status != "rolling":  # nobody can play then, and the time is given back
                        reopened = seat in rows and rows[seat].unplayable_since is not None
                        self._attend(tx, live, games.seat(tx, game, seat), now, reopened=reopened)
                rolls = live.match.status == "rolling" and live.match.seq > before
            if rolls:
                self.rolls.fetch(game)
        except Unavailable:
            raise
        except Exception as error:  # one damaged game must not stop the others' clocks
            _log.exception("Game %s: its clock cannot be kept, and waits to be tried again.", game)
            with self.storage.write(game) as tx:
                clocks.postpone(tx, game, now + _RETRY)
                if isinstance(error, DamagedGame):
                    # Where nobody can say since when, the whole decision counts as lost.
                    clocks.mark_unplayable(tx, game, now if opened_until_now else None, now + _RETRY)

    def _attend(self, tx: Transaction, live: LiveGame, seat: SeatRow, now: datetime, *, reopened: bool) -> None:
        row, hours = clocks.of_game(tx, live.id)[seat.seat], hours_of(tx, seat.address)
        if row.holiday_until and row.holiday_until <= now:
            self._log(tx, live, row.seat, RESUMED)
        if row.look_at and (entries := holiday_orders(tx, live, row.seat, now)):
            self.recorder.record(tx, live, entries)
        give_back_delay(tx, live, row.seat, now)
        row, downtime = clocks.of_game(tx, live.id)[seat.seat], Downtime.of(tx)
        # An outage that has not been looked into yet may have taken the seat's last hours.
        late = row.deadline is not None and row.deadline <= min(now, downtime.last_run or now) and not row.overdue
        if late and not row.reprieve_until:
            _reprieve(row, downtime, now, cut_off=_cut_off(tx, seat))
        if (until := row.reprieve_until) and (was := row.deadline):
            row.reprieve_until = None
            deadlines.set_deadline(row, until, hours)
            lost_time.note_repaid(row, was, in_advance=downtime.is_nightly(now))
            deadlines.plan_reminder(row, hours, now)
            clocks.put(tx, row)
            self._log(tx, live, row.seat, EXTENDED)
        elif reopened and row.deadline and not (row.overdue or row.holiday_until):
            self._log(tx, live, row.seat, EXTENDED)
        elif late:
            assert row.deadline
            if not self.reads_mailbox or mailbox_read_at(tx) >= row.deadline:  # else a reply may lie there
                self._log(tx, live, row.seat, EXPIRED)
            elif row.reprieves == MOST_REPRIEVES and site.fact(tx, INCOMING):
                row.reprieves += 1  # so that it is said once
                clocks.put(tx, row)
                self.outbox.queue(tx, row.game, CLOCK, live.match.rules.seats, news=_MAILBOX_DOWN)
        elif row.remind_at and row.remind_at <= now:
            self.outbox.queue(tx, row.game, REMINDER, [row.seat])
            row.reminded = True
            deadlines.plan_reminder(row, hours, now)
            clocks.put(tx, row)

    def _log(self, tx: Transaction, live: LiveGame, seat: str, text: str) -> None:
        if text == EXPIRED:
            entries = [*timeouts.expire(live.match, seat, live.writer.chains), *timeout_orders(live, seat)]
        else:
            entries = live.match.play_clock_order(seat, text, live.writer.chains)
        self.recorder.record(tx, live, entries)


def _reprieve(row: SeatClock, downtime: Downtime, now: datetime, *, cut_off: bool) -> None:
    """Finds a later deadline for one that has come, if the seat has lost time or its mail is failing."""
    if row.seconds_owed >= deadlines.WORTH_GIVING_BACK.total_seconds() and lost_time.may_be_repaid(row):
        row.reprieve_until = lost_time.repaid_until(row, downtime, now, since=now)
        lost_time.count_repayment(row, row.reprieve_until, now)
    elif cut_off and row.reprieves < MOST_REPRIEVES:
        row.reprieve_until = after(row, now, min(MAIL_REPRIEVE, timedelta(hours=row.hours or 0)))
        row.reprieves += 1


def _cut_off(tx: Transaction, seat: SeatRow) -> bool:
    """Whether our own mail is failing, to this player or from all of them."""
    return bool(seat.address and (site.fact(tx, INCOMING) or outbox.last_try_failed(tx, seat)))
