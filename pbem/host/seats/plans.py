"""Loads and stores the seats' plans, and wakes one when the game comes to its seat."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from pbem.engine.play.plans import SeatPlan, called, stopped
from pbem.host.keyring import Keyring
from pbem.host.repository.live_game import LiveGame
from pbem.store import plans
from pbem.store.database import Transaction

_UPGRADED = "The game has been upgraded to newer rules."


def unmailed(plan: SeatPlan, mailed_to: int) -> SeatPlan:
    """The plan with only that part of its history which no mail has told."""
    played = tuple(step for step in plan.played if step.seq > mailed_to)
    return replace(plan, played=played, report=tuple(line for line in plan.report if line.seq > mailed_to))


@dataclass(frozen=True)
class PlanStore:
    keys: Keyring
    clock: Callable[[], datetime]
    woken: set[str] = field(default_factory=set)
    """The games in which this process has made a plan ready. It saves other games a query after each order."""

    def is_woken(self, game: str) -> bool:
        return game in self.woken

    def forget_woken(self, game: str) -> None:
        self.woken.discard(game)

    def load(self, tx: Transaction, game: str, seat: str) -> SeatPlan:
        stored = plans.contents(tx, game, seat)
        return self.keys.decrypt_struct(stored, SeatPlan) if stored else SeatPlan()

    def save(self, tx: Transaction, game: str, seat: str, plan: SeatPlan) -> None:
        stored = self.keys.encrypt_struct(plan)
        plans.put(tx, game, seat, stored, waits=plan.waits, ready_at=self.clock() if plan.ready else None)
        tx.wakes_worker = True  # to play it, or to send the mail that waited for it
        if plan.ready:
            self.woken.add(game)

    def wake(self, tx: Transaction, live: LiveGame, seats: Collection[str]) -> None:
        for seat, stored in plans.of_game(tx, live.id, only_waiting=True):
            if seat in seats and (plan := called(live.match, seat, self.keys.decrypt_struct(stored, SeatPlan))).ready:
                self.save(tx, live.id, seat, plan)

    def carry_over(self, tx: Transaction, old: str, new: str) -> None:
        """Into an upgraded game, stopped. What was played for a seat is numbered by the old log, so it stays behind."""
        for seat, stored in plans.of_game(tx, old, only_waiting=False):
            if (plan := self.keys.decrypt_struct(stored, SeatPlan)).steps:
                self.save(tx, new, seat, stopped(SeatPlan(plan.steps, plan.despite, via=plan.via), _UPGRADED))
