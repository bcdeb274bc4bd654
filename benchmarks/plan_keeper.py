"""Plays messages and plans on a match that no host holds, for benchmarks and tests."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from pbem.engine.play.entries import DiceSource, Entry
from pbem.engine.play.match import Match
from pbem.engine.play.message import HostHooks, MessageResult, play_message
from pbem.engine.play.plan_editor import PlanEditor
from pbem.engine.play.plans import SeatPlan, advance, called


@dataclass
class PlanKeeper:
    match: Match
    dice: DiceSource
    via: str = "bot"
    plans: dict[str, SeatPlan] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    """All that messages and plans have played, in the log's order."""

    def send(self, seat: str, text: str) -> MessageResult:
        """Plays a seat's message, which may file a plan, and then every plan to which the game comes."""
        editor = PlanEditor(self.match, seat, plan := self.plans.get(seat, SeatPlan()), self.via, looks_ahead=False)
        result = self._play(seat, text, editor=editor)
        if editor.plan != plan:
            self.plans[seat] = editor.plan
        self.play_ready()
        return result

    def play_ready(self) -> None:
        while self.match.status != "rolling" and (ready := [seat for seat, plan in self.plans.items() if plan.ready]):
            self.plans[ready[0]] = advance(self.match, ready[0], self.plans[ready[0]], partial(self._play, ready[0]))

    def _play(
        self, seat: str, text: str, before_line: Callable[[], None] = lambda: None, editor: PlanEditor | None = None
    ) -> MessageResult:
        match, calls = self.match, self.match.calls
        hooks = HostHooks(on_plan=(editor or PlanEditor(match, seat)).take, before_line=before_line)
        result = play_message(match, seat, text, via=self.via, dice=self.dice, hooks=hooks)
        if result.bug:
            raise result.bug
        self.entries += result.entries
        for each in self.plans.keys() & {each for each, _ in match.calls - calls}:
            self.plans[each] = called(match, each, self.plans[each])
        return result
