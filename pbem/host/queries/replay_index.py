"""An index of checkpoints, for seeking to any order of a game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pbem.audit.bodies import BODIES, clock_of, created_of, entries_of
from pbem.audit.events import Event
from pbem.audit.playback import rules_of
from pbem.engine.blocks import tracks_in
from pbem.engine.contract import Module, Rules
from pbem.engine.play.clock import ClockSettings
from pbem.engine.play.match import Match
from pbem.engine.play.replay import replay
from pbem.engine.play.report import ReportItem

CHECKPOINT_EVERY = 16
"""Steps. It bounds the replay that one seek takes."""
MOST_CHECKPOINTS = 512
"""A game that would need more keeps every other one."""


@dataclass(frozen=True)
class ReplayStep:
    """An order or a join, with the dice and the ending that followed. It holds every side's secrets."""

    events: tuple[Event, ...]
    rules: Rules[Any]
    """Those in force after it."""
    clock: ClockSettings | None
    told: tuple[ReportItem, ...]
    started: bool
    """Whether there is a position after it."""
    handed_off: bool
    """In a way that a spectator could see."""
    turn: str
    """The spectator's track labelled Turn, if the game has one and it has left 0."""


@dataclass(frozen=True)
class ReplayIndex:
    """A game's steps, its ancestors' first, with checkpoints to replay from. It is immutable, so threads share it."""

    module: Module
    rules: Rules[Any]
    """Those that its first game began with."""
    steps: tuple[ReplayStep, ...] = ()
    checkpoints: tuple[bytes, ...] = ()
    """The match before every `spacing`th step."""
    spacing: int = 0

    @property
    def last(self) -> Event:
        return self.steps[-1].events[-1]

    def extended(self, events: Sequence[Event]) -> "ReplayIndex":
        """Plays on from the last checkpoint, since the new events may be the dice of the last step."""
        checkpoints, spacing = list(self.checkpoints[:-1]), self.spacing or CHECKPOINT_EVERY
        steps = list(self.steps[: len(checkpoints) * spacing])
        match = self._restored(len(checkpoints)) if self.steps else Match(self.rules)
        again = [event for step in self.steps[len(steps) :] for event in step.events]
        for group in _groups([*again, *events]):
            if len(steps) % spacing == 0:
                checkpoints.append(match.snapshot())
            if len(checkpoints) > MOST_CHECKPOINTS:
                checkpoints, spacing = checkpoints[::2], spacing * 2
            steps.append(
                _played_step(match, group, self._rules_after(group[0], match), steps[-1].turn if steps else "")
            )
        return ReplayIndex(self.module, self.rules, tuple(steps), tuple(checkpoints), spacing)

    def match_after(self, step: int) -> Match:
        """A match of the caller's own."""
        checkpoint = step // self.spacing
        match = self._restored(checkpoint)
        for each in self.steps[checkpoint * self.spacing : step + 1]:
            _play(match, each.events, each.rules)
        return match

    def _restored(self, checkpoint: int) -> Match:
        at = checkpoint * self.spacing
        rules = self.steps[at - 1].rules if at else self.rules
        return Match.restore(rules, self.checkpoints[checkpoint], self.steps[at].clock)

    def _rules_after(self, event: Event, match: Match) -> Rules[Any]:
        created = created_of(event) if event.head.type == "created" else None
        return rules_of(self.module, created) if created and created.is_upgrade else match.rules


def _groups(events: Sequence[Event]) -> Iterator[tuple[Event, ...]]:
    starts = [at for at, event in enumerate(events) if at and _is_a_cause(event)]
    return (tuple(events[start:end]) for start, end in pairwise([0, *starts, len(events)]))


def _is_a_cause(event: Event) -> bool:
    if event.head.type == "ended":
        return event.body is not None and event.body.get("reason") == "abandoned"
    return event.head.type in BODIES and event.head.type != "roll"


def _play(match: Match, events: Sequence[Event], rules: Rules[Any]) -> None:
    if events[0].head.type == "created":
        created = created_of(events[0])
        if created.is_upgrade:
            match.upgrade(rules)
        elif created.parent:
            match.fork()
        match.clock = clock_of(created)
    replay(match, entries_of(events))
    match.seq = events[-1].head.seq


def _played_step(match: Match, events: tuple[Event, ...], rules: Rules[Any], turn: str) -> ReplayStep:
    handoffs, asked = match.handoffs, _asked(match)
    _play(match, events, rules)
    # The steps hold the report, which keeps it out of the checkpoints.
    told, match.meta.report = tuple(match.meta.report), []
    moved_on = asked != _asked(match)
    handed_off = moved_on and match.handoffs > handoffs
    # A view costs many times what an order does, so the track is read only where a turn can be seen to pass.
    if match.state is not None and (moved_on or match.handoffs > handoffs or any(line.heading for line in told)):
        turn = _turn(match)
    return ReplayStep(events, rules, match.clock, told, match.state is not None, handed_off, turn)


def _asked(match: Match) -> list[tuple[str, str]]:
    return [(prompt.seat, prompt.public) for prompt in match.due]


def _turn(match: Match) -> str:
    tracks = tracks_in(match.rules.view(match.state, None).blocks)
    return next((str(track.value) for track in tracks if track.label == "Turn" and track.value), "")
