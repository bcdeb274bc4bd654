"""Does what the passing of time calls for. Each thing is looked at again under the game's lock, so it is done once."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbem.engine.clock import EXPIRED, EXTENDED, RESUMED
from pbem.host.errors import Unavailable
from pbem.host.playing.play import Standing, Umpire, timeout_orders
from pbem.host.playing.rebuild import LiveGame
from pbem.host.playing.rolls import Rolls
from pbem.host.post.notices import REMINDER
from pbem.host.storage import Storage
from pbem.host.timekeeping import deadlines
from pbem.host.timekeeping.hours import hours_of
from pbem.store import clocks, games, outbox, site
from pbem.store.backend import UNREADABLE
from pbem.store.database import COMMON, Transaction
from pbem.store.tables import SeatRow

OUTAGE = timedelta(minutes=10)
"""If the clocks were not looked at for longer than this, the server was down."""
LEAST_REPRIEVE = timedelta(hours=1)
MAIL_REPRIEVE = timedelta(days=1)
MOST_REPRIEVES = 3
"""For one decision. Otherwise a worker that runs once a day, or a dead address, would keep a clock from running out."""

_LAST_RUN = "clocks"
_RETRY = timedelta(minutes=5)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Clocks:
    storage: Storage
    umpire: Umpire
    rolls: Rolls
    clock: Callable[[], datetime]
    wake: Callable[[], None]

    def tick(self, stopping: Callable[[], bool] = lambda: False) -> None:
        """Logs the deadlines and holidays that have ended, and queues the reminders that are due."""
        with self.storage.write(COMMON) as tx:
            now, last = self.clock(), _last_run(tx)
            if was_up := last is not None and now - last <= OUTAGE:
                site.put_fact(tx, _LAST_RUN, now.isoformat())
        if not was_up:
            with self.storage.write() as tx:
                _note_outage(tx, now, OUTAGE)
        with self.storage.read() as tx:
            waiting = clocks.games_to_look_at(tx, now)
        for game in waiting:
            if not stopping():
                self._look_at(game, now)
        if waiting:
            self.wake()

    def start(self) -> None:
        """For a server that is starting, which knows that it was down, however briefly."""
        with self.storage.write() as tx:
            _note_outage(tx, self.clock(), timedelta())

    def mend(self) -> None:
        """A game whose stored times were lost starts them afresh."""
        with self.storage.read() as tx:
            lost = clocks.games_without(tx)
        for game in lost:
            self._look_at(game, self.clock())

    def _look_at(self, game: str, now: datetime) -> None:
        """`now` is when the server was last known to be up, however long this has been held up since."""
        try:
            with self.umpire.shelf.writing(game) as (tx, live):
                for row in clocks.of_game(tx, game).values():
                    if row.deadline == UNREADABLE:  # nobody loses on time by that: their turn is timed afresh
                        row.turn = None
                        clocks.put(tx, row)
                live.times = deadlines.follow(tx, live.id, live.match, live.bots, now)
                before = live.match.seq
                for seat in sorted(live.match.rules.seats):
                    if live.match.status != "rolling":  # nobody can play then, and the time is given back
                        self._attend(tx, live, games.seat(tx, game, seat), now)
                rolls = live.match.status == "rolling" and live.match.seq > before
            if rolls:
                self.rolls.fetch(game)
        except Unavailable:
            raise
        except Exception:  # one damaged game must not stop the others' clocks
            _log.exception("Game %s: its clock cannot be kept, and waits to be tried again.", game)
            with self.storage.write(game) as tx:
                clocks.put_off(tx, game, now + _RETRY)

    def _attend(self, tx: Transaction, live: LiveGame, seat: SeatRow, now: datetime) -> None:
        row, hours = clocks.of_game(tx, live.id)[seat.seat], hours_of(tx, seat.address)
        if row.holiday_until and row.holiday_until <= now:
            self._log(tx, live, row.seat, RESUMED)
            row = clocks.of_game(tx, live.id)[seat.seat]
        late = row.deadline is not None and row.deadline <= now and not row.overdue
        if late and row.hours and not row.reprieve_until and row.reprieves < MOST_REPRIEVES and _cut_off(tx, seat):
            row.reprieve_until = now + min(MAIL_REPRIEVE, timedelta(hours=row.hours))
        if until := row.reprieve_until:
            row.reprieve_until, row.reprieves = None, row.reprieves + 1
            deadlines.set_deadline(row, until, hours)
            deadlines.plan_reminder(row, hours, now)
            clocks.put(tx, row)
            self._log(tx, live, row.seat, EXTENDED)
        elif late:
            self._log(tx, live, row.seat, EXPIRED)
        elif row.remind_at and row.remind_at <= now:
            self.umpire.outbox.queue(tx, row.game, REMINDER, [row.seat])
            row.reminded = True
            deadlines.plan_reminder(row, hours, now)
            clocks.put(tx, row)

    def _log(self, tx: Transaction, live: LiveGame, seat: str, text: str) -> None:
        before = Standing.of(live)
        entries = live.match.keep_time(seat, text, live.writer.chains)
        if text == EXPIRED:
            entries += timeout_orders(live, seat)
        self.umpire.record(tx, live, entries, before)


def _cut_off(tx: Transaction, seat: SeatRow) -> bool:
    """Whether our own mail is failing, to this player or from all of them."""
    return bool(seat.address and (site.fact(tx, "incoming") or outbox.last_try_failed(tx, seat)))


def _last_run(tx: Transaction) -> datetime | None:
    stored = site.fact(tx, _LAST_RUN)
    return datetime.fromisoformat(stored) if stored else None


def _note_outage(tx: Transaction, now: datetime, usual_gap: timedelta) -> None:
    """Whoever is due is owed at least as long as the server was down, up to the time for a decision.

    That is stored with the sign of life, so neither a second worker nor a crash can pass over it.
    """
    last = _last_run(tx)
    site.put_fact(tx, _LAST_RUN, now.isoformat())
    if last and now - last <= usual_gap:
        return
    for row in clocks.running(tx):
        assert row.deadline and row.hours and row.started_at
        down = now - max(filter(None, (last, row.started_at, row.holiday_until)))
        owed = now + min(max(down, LEAST_REPRIEVE), timedelta(hours=row.hours))
        if down > usual_gap and row.deadline < owed and row.reprieves < MOST_REPRIEVES:
            row.reprieve_until, row.next_at = owed, now
            clocks.put(tx, row)
