"""Plays the seats' plans. Each step is a message like any other, and is used up in the transaction that plays it."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from pbem.engine.play.plan_view import PlanView, plan_view_of
from pbem.engine.play.plans import SeatPlan, advance, stopped
from pbem.errors import DamagedGame, Unavailable
from pbem.host.commands.handler import CommandHandler
from pbem.host.commands.submit import SubmitService
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.mail_kinds import PLAN, TURN
from pbem.host.model.records import Via
from pbem.host.model.results import SubmitResult
from pbem.host.repository.game_repository import GameRepository, game_id
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.summary import due_bots
from pbem.host.seats.plans import PlanStore
from pbem.host.storage import Storage
from pbem.store import plans
from pbem.store.database import Transaction

_FAILED = "The server failed on its next step, so that was not played. Please tell the host."

_log = logging.getLogger(__name__)


@dataclass
class PlanMessage:
    """A `Message` that takes a plan one step on. Its answer is whether that step waits for dice.

    What to play is read under the game's lock, so two workers never play the same step.
    """

    store: PlanStore
    handler: CommandHandler
    outbox: Outbox
    game: str
    seat: str
    as_of: int | None = None
    text = ""
    by_mail = False

    def play(self, tx: Transaction, live: LiveGame, failed: bool) -> bool:
        plan, match = self.store.load(tx, live.id, self.seat), live.match

        def send(text: str, before_line: Callable[[], None]) -> SubmitResult:
            via = cast(Via, plan.via)
            return self.handler.play(tx, live, self.seat, text, via=via, name="", before_line=before_line)[0]

        if not plan.ready or (match.status == "rolling" and not failed):
            return False
        self._keep(tx, live, stopped(plan, _FAILED) if failed else advance(match, self.seat, plan, send))
        return match.status == "rolling"

    def waits_for_dice(self, answer: bool) -> bool:
        return answer

    def resume(self, tx: Transaction, live: LiveGame, answer: bool, failed: bool) -> bool:
        """The rest of the step is stored in the plan, which is still ready."""
        return False

    def _keep(self, tx: Transaction, live: LiveGame, plan: SeatPlan) -> None:
        """Stores the plan, and queues its player's one mail once it can do no more for them."""
        self.store.save(tx, live.id, self.seat, plan)
        if plan.ready or live.match.ended:
            return
        if live.match.is_due(self.seat):
            # A webhook's notice has waited for the plan. A second one would tell the channel that there was a plan.
            self.outbox.queue(tx, live.id, TURN, [self.seat], only_mail=True)
        elif plan.stopped or not (plan.steps or due_bots(live)):  # after the computer, a turn notice soon follows
            self.outbox.queue(tx, live.id, PLAN, [self.seat])


@dataclass(frozen=True)
class Plans:
    storage: Storage
    repository: GameRepository
    store: PlanStore
    handler: CommandHandler
    outbox: Outbox
    submit_service: SubmitService

    def of(self, game: str, seat: str) -> PlanView:
        with self.repository.reading(game) as live, self.storage.read() as tx:
            return plan_view_of(live.match, seat := live.seat(seat), self.store.load(tx, live.id, seat))

    def play_woken(self, game: str) -> bool:
        """After a message: plays the plans that it has made ready. A failure leaves them to the worker."""
        if not self.store.is_woken(game := game_id(game)):
            return False
        with suppress(Unavailable):
            self._play_game(game)
        return True

    def play(self, stopping: Callable[[], bool] = lambda: False) -> None:
        """For the worker: plays what a crash, a clock or a notary's dice have left ready."""
        with self.storage.read() as tx:
            games = dict.fromkeys(game for game, _ in plans.ready(tx))
        for game in games:
            if not stopping():
                self._play_game(game)

    def _play_game(self, game: str) -> None:
        with suppress(DamagedGame):  # the repository has logged it
            while seat := self._next_ready(game):
                message = PlanMessage(self.store, self.handler, self.outbox, game, seat)
                try:
                    self.submit_service.submit(message)
                except (Unavailable, DamagedGame):
                    raise
                except Exception:  # the message that woke the plan stands, and its sender must get their answer
                    _log.exception("Game %s: a plan could not be played, and is stopped.", game)
                    with self.repository.writing(game) as (tx, live):
                        message.play(tx, live, True)
        self.store.forget_woken(game)

    def _next_ready(self, game: str) -> str | None:
        with self.repository.reading(game) as live, self.storage.read() as tx:
            ready = plans.ready(tx, game) if live.match.status != "rolling" else ()
        return ready[0][1] if ready else None
