"""A game as the host holds it in memory."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from pbem.audit.bodies import CreatedBody
from pbem.audit.events import Event
from pbem.audit.writer import LogWriter
from pbem.engine.contract import Module
from pbem.engine.play import upgrades
from pbem.engine.play.clock import SeatTimes, Timing
from pbem.engine.play.match import Match
from pbem.engine.play.origin import Origin
from pbem.engine.play.preview import PREVIEW
from pbem.engine.play.seat_view import SeatView, build_seat_view
from pbem.errors import BadRequest
from pbem.host.repository.quotas import Usage


def seat_in(what: str, seats: Collection[str], typed: str) -> str:
    seat = typed.strip().lower()
    if seat not in seats:
        raise BadRequest(f'{what} has no seat "{typed[:40]}". It has: {", ".join(seats)}.')
    return seat


class TurnStatus(NamedTuple):
    """Who is due and how the clock stands. Notices and deadlines follow from a change in it."""

    calls: frozenset[tuple[str, str]]
    timed: frozenset[str]
    timing: Timing

    @classmethod
    def of(cls, match: Match) -> "TurnStatus":
        return cls(match.calls, frozenset(filter(match.is_timed, match.rules.seats)), match.meta.timing)


@dataclass
class LiveGame:
    """A game in memory, as it stands after the event `last`."""

    id: str
    module: Module
    created: CreatedBody
    first_receipt: str
    bots: frozenset[str]
    writer: LogWriter
    match: Match
    last: Event
    usage: Usage
    snapshot_seq: int | None = None
    """Where the stored snapshot stands; None if there is no sound one."""
    times: dict[str, SeatTimes] = field(default_factory=dict)
    origin: Origin = field(default_factory=Origin)
    stalled: str | None = None
    recorded: TurnStatus | None = field(default=None, compare=False)
    """For a writer: the status at `last`, before whatever the match has played since. None in a game that is new."""
    _previews: dict[str, bool] = field(default_factory=dict, compare=False)

    def has_previews(self, seat: str) -> bool:
        """Whether `preview` asks for one now. The rules are asked once for a side, since they copy the state."""
        match, rules = self.match, self.match.rules
        if match.status != "playing" or match.is_provisional or PREVIEW in rules.grammar.verbs:
            return False
        if (side := rules.seats[seat]) not in self._previews:
            self._previews[side] = rules.known_state(match.state, side) is not None
        return self._previews[side]

    def seat(self, typed: str) -> str:
        return seat_in(f"Game {self.id}", self.match.rules.seats, typed)

    def seat_view(self, seat: str | None) -> SeatView:
        view = build_seat_view(
            self.match, seat, game=self.id, module=self.module.id, receipt=self.last.receipt, times=self.times
        )
        stalled = self.stalled if view.status == "rolling" else None
        has_a_say = view.status in ("playing", "rolling") and view.side not in self.match.meta.dropped_out
        upgrade = upgrades.available(self.match.meta, view.revision, self.module) if has_a_say else None
        rated, origin = self.created.is_rated and not self.origin.imported, msgspec.structs.asdict(self.origin)
        return msgspec.structs.replace(view, stalled=stalled, upgrade=upgrade, rated=rated, **origin)
