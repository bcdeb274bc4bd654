"""Fetches the dice of games that have a notary. The order is on disk by then, and no transaction is open."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pbem.audit.bodies import NotaryLink
from pbem.audit.events import Event
from pbem.engine.play.clock import VIA_CLOCK
from pbem.engine.play.entries import DiceRequest
from pbem.engine.play.faults import OutOfDice, RulesBug
from pbem.errors import Unavailable
from pbem.host.commands.server_orders import timeout_orders
from pbem.host.creation.notaries import Notaries
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.mail_kinds import CLOCK, FAREWELL
from pbem.host.reactions.recorder import Recorder
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.lineage import same_game
from pbem.host.repository.live_game import LiveGame
from pbem.host.rules_bugs import guarded
from pbem.host.storage import Storage
from pbem.host.timekeeping import deadlines
from pbem.host.uploads.boxes import secret_part
from pbem.notary.client import NotaryDown, NotaryRefused
from pbem.store import dial_outs, games, log, notaries, players
from pbem.store.database import Transaction

REMIND_AFTER = (timedelta(minutes=10), timedelta(days=1), timedelta(days=3), timedelta(days=7))
GRACE = timedelta(seconds=5)
"""So long the worker leaves a roll to the request that caused it."""

_DICE_CAME = "The dice that the game was waiting for have come."
_GOES_ON = "The game goes on by itself once it answers."
_NO_WAY_ON = "The host can end the game, and then it can be forked from before this order."
_LONG_WAIT = f"It has waited for over {REMIND_AFTER[-1].days} days. {_NO_WAY_ON}"
_RULES_FAILED = (
    "The game's rules failed on the latest order, and its dice were not shown. "
    "The game goes on by itself once the host has mended them."
)

_log = logging.getLogger(__name__)


@dataclass
class Rolls:
    storage: Storage
    repository: GameRepository
    recorder: Recorder
    outbox: Outbox
    notaries: Notaries
    clock: Callable[[], datetime]
    _stuck: set[str] = field(default_factory=set)
    """Games that another try will hardly help."""

    def fetch(self, game: str, *, late: bool = False, sender_by_mail: str | None = None) -> bool:
        """Gets every roll that the game waits for. False if it is still waiting.

        It is `late` unless the caller has just logged the order, and then the players are told that the wait is over.
        """
        return self._fetch(game, late, sender_by_mail, set())

    def collect(self, stopping: Callable[[], bool] = lambda: False, *, grace: timedelta = GRACE) -> None:
        """For the worker. A notary that is down is asked once in each round, however many games it has."""
        with self.storage.read() as tx:
            now = self.clock()
            waiting = [game for game in notaries.waiting(tx, now - grace) if not _only_waits(tx, game, now)]
        down: set[str] = set()
        for game in waiting:
            if game in self._stuck or stopping():
                continue
            try:
                self._fetch(game, True, None, down)
            except Unavailable:
                raise
            except Exception:  # one damaged game must not hold up the others' dice
                _log.exception("Game %s: its dice cannot be fetched, and wait to be tried again.", game)
                self._stuck.add(game)

    def try_again(self) -> None:
        self._stuck = set()

    def _fetch(self, game: str, late: bool, sender_by_mail: str | None, down: set[str]) -> bool:
        rolled = False
        try:
            while True:
                with self.repository.reading(game) as live:
                    if (awaited := live.match.awaited()) is None:
                        if late and not rolled:
                            self.repository.mend_caches(live)
                        return True
                    game, tip, notary, who = live.id, live.last, live.created.notary, live.origin.notary
                    registered = live.created.dice_id(game)
                assert notary and who
                if (who.proposed_in or who.url) in down:
                    return False
                seq, draw = awaited
                with self.storage.read() as tx:
                    cause = Event.from_line(log.line(tx, game, seq))
                share = self.notaries.share(notary, who, registered, draw, cause.hash)
                with self.repository.writing(game) as (tx, live):
                    if live.last == tip:  # otherwise somebody else was quicker, with the very same dice
                        self._roll(tx, live, draw, share, cause, late=late, sender_by_mail=sender_by_mail)
                        rolled = True
        except NotaryDown as error:
            down.add(who.proposed_in or who.url if who else "")
            self._stall(game, f"{error} {_GOES_ON}", for_good=False)
        except (NotaryRefused, OutOfDice) as error:
            self._stall(game, f"{error} {_NO_WAY_ON}", for_good=True)
        except RulesBug as bug:
            _log.error("Game %s: %s, which is logged already.", game, bug, exc_info=bug.__cause__)
            self._stall(game, _RULES_FAILED, for_good=True)
        return False

    def _roll(
        self,
        tx: Transaction,
        live: LiveGame,
        draw: DiceRequest,
        share: NotaryLink,
        cause: Event,
        *,
        late: bool,
        sender_by_mail: str | None,
    ) -> None:
        """Logs the roll that the notary's share makes, and all that follows from it."""
        match, chains = live.match, live.writer.chains
        assert chains.shares is not None and cause.body
        chains.shares[draw.audience, draw.n] = share
        entries = match.resume(chains)
        if match.status != "rolling":
            since = notaries.waiting_since(tx, live.id) or datetime.fromisoformat(cause.head.time)
            deadlines.make_up(tx, live.id, since, self.clock())
            notaries.end_wait(tx, live.id)  # the clock's next order may start another
            if cause.head.type == "joined":
                entries += secret_part(tx, live)
            if cause.head.seat and cause.body.get("via") == VIA_CLOCK:
                entries += timeout_orders(live, cause.head.seat)
        news = _DICE_CAME if late and match.status != "rolling" else ""
        actor = cause.head.seat and match.seat_since(cause.head.seat, cause.head.seq - 1)
        sender = actor if sender_by_mail and actor != cause.head.seat else sender_by_mail  # a lot has moved them
        self.recorder.record(tx, live, entries, sender=sender, answered=True, news=news, call_again=bool(news))
        chains.shares.clear()
        with guarded():
            live.seat_view(cause.head.seat)

    def _stall(self, game: str, trouble: str, *, for_good: bool) -> None:
        """Pages show the trouble. One that will not pass by itself, or has lasted long, is mailed too, once."""
        if for_good:
            self._stuck.add(game)
        with self.repository.writing(game) as (tx, live):
            if live.match.status != "rolling":
                return
            if not for_good:
                now = self.clock()
                if now - (notaries.waiting_since(tx, live.id) or now) >= REMIND_AFTER[-1]:
                    trouble += f" {_LONG_WAIT}"
                    if _LONG_WAIT not in (live.stalled or ""):
                        self.outbox.queue(tx, game, CLOCK, live.match.rules.seats, news=trouble)
                _remind_of_wait(tx, self.outbox, live, now)
            if live.stalled == trouble:
                return
            _log.warning("Game %s is waiting for dice. %s", game, trouble)
            notaries.put_last_error(tx, game, trouble)
            if for_good:
                self.outbox.queue(tx, game, CLOCK, live.match.rules.seats, news=trouble)


def _only_waits(tx: Transaction, game: str, now: datetime) -> bool:
    """Whether a try for the game's dice would change nothing. A player's computer may be off for days."""
    notary, wait = notaries.of_game(tx, game), tx.get(notaries.WaitRow, game)
    if not (notary and notary.proposed_in and wait and wait.trouble) or _reminders_due(wait, now) > wait.reminders:
        return False
    return any(row.answer is None and row.path == "/v1/links" for row in dial_outs.requests(tx, notary.proposed_in)[:1])


def _reminders_due(wait: notaries.WaitRow, now: datetime) -> int:
    return sum(now - wait.since >= span for span in REMIND_AFTER)


def _remind_of_wait(tx: Transaction, outbox: Outbox, live: LiveGame, now: datetime) -> None:
    """Mails the player who runs the game's dial-out notary. Reminders missed while the server was down make one."""
    notary = live.origin.notary
    if not (notary and notary.proposed_in and (wait := tx.get(notaries.WaitRow, live.id))):
        return
    due = _reminders_due(wait, now)
    if due <= wait.reminders or not ((proposal := dial_outs.proposal(tx, notary.proposed_in)) and proposal.seat):
        return
    wait.reminders, seat = due, games.seat(tx, live.id, proposal.seat)
    news = f'A roll in game {live.id} is waiting for your notary. Start it again with "pbem notary".'
    if seat.generation != proposal.generation:
        for former in players.former_in(tx, same_game(tx, live.id)):
            if (former.seat, former.generation) == (seat.seat, proposal.generation) and "@" in former.person:
                outbox.add(tx, seat, FAREWELL, news=news).address = former.person
        news = (
            "A roll is waiting for the notary of your seat's earlier player. They can start it again, or give you its "
            'folder, in which you first run "pbem notary --moved".'
        )
    outbox.queue(tx, live.id, CLOCK, [seat.seat], news=news)
