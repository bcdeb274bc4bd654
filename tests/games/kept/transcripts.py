"""The file of a kept game, and its replay.

A transcript is a log without its hashes and signatures, which would take nine tenths of the space. It is JSON in xz,
a line for the game's set-up and then a line for each step: `[event, kind, ...]`. Two kinds are not events:

- `position` has the facts that have changed since the last one, with null for those that are gone.
- `refused` has a seat and an order that the rules refuse at that point, so that a rule cannot be loosened unseen.
"""

import json
import lzma
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pbem.engine import registry
from pbem.engine.errors import Refusal
from pbem.engine.play.clock import VIA_CLOCK, ClockSettings
from pbem.engine.play.entries import Ended, Joined, Ordered, Rolled, Undone
from pbem.engine.play.faults import DiceNotReady, ReplayError
from pbem.engine.play.match import Match
from pbem.engine.play.replay import replay
from tests.games.kept.positions import position

FOLDER = Path(__file__).with_name("transcripts")
SIGNED_LOGS = sorted(Path(__file__).parents[1].glob("*/logs/*.jsonl.gz"))
"""Whole logs as a release exported them. Each has a transcript too."""

_ENTRIES = {"join": Joined, "order": Ordered, "roll": Rolled, "undo": Undone, "end": Ended}
_KINDS = {entry_type: kind for kind, entry_type in _ENTRIES.items()}
_ORDERS_BETWEEN_POSITIONS = 5
"""A position is kept at each hand-off, and this often between them, since much is set and cleared within a turn."""
_FACTS_SHOWN = 12


class Astray(AssertionError):
    """A kept game no longer replays as it was recorded."""


@dataclass(frozen=True)
class Transcript:
    setup: dict
    """`module`, `revision`, `options`, `data`, `seats` and `clock`."""
    steps: list[list]

    @classmethod
    def read(cls, path):
        setup, *steps = map(json.loads, lzma.decompress(path.read_bytes()).splitlines())
        return cls(setup, steps)

    def write(self, path):
        lines = (msgspec.json.encode(line) + b"\n" for line in (self.setup, *self.steps))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(lzma.compress(b"".join(lines)))

    def new_match(self):
        setup = self.setup
        module = registry.installed()[setup["module"]]
        rules = registry.build(module, setup["revision"], setup["options"], setup["data"], setup["seats"])
        return Match(rules, clock=setup["clock"] and ClockSettings(*setup["clock"]))

    def uses(self):
        """Its options' values and the kinds of order that it logs."""
        grammar = self.new_match().grammar
        lines = {step[4] for step in self.steps if step[1] == "order" and step[5] != VIA_CLOCK}
        options = {f"{key}={value}" for key, value in self.setup["options"].items()}
        return options | {kind_of(type(grammar.parse(line))) for line in lines}

    def groups(self):
        """The logged entries with their seqs: each order or join, with the rolls and the ending that follow it."""
        return [list(map(_logged, group)) for group in _with_consequences(s for s in self.steps if s[1] in _ENTRIES)]

    def with_positions(self):
        """Adds the positions that the present code comes to."""
        match, steps, known, orders = self.new_match(), [], {}, 0
        for group in _with_consequences(self.steps):
            steps += group
            if group[0][1] == "refused":
                continue
            before = match.handoffs, [prompt.seat for prompt in match.due]
            replay(match, map(_logged, group))
            orders += 1
            handed_off = before != (match.handoffs, [prompt.seat for prompt in match.due])
            if handed_off or orders == _ORDERS_BETWEEN_POSITIONS or group[-1] is self.steps[-1]:
                now = position(self.setup["module"], match)
                steps.append([match.seq, "position", {key: now.get(key) for key in _differing(known, now)}])
                known, orders = now, 0
        return Transcript(self.setup, steps)

    def check(self):
        """Replays it, and raises `Astray` at the first difference. Gives the match as it ends."""
        match, unplayed, kept, orders = self.new_match(), [], {}, []

        def astray(seq, what):
            since = "".join(f"\n    {at} {seat}: {text}" for at, seat, text in orders if at <= seq)
            where = f"At event {seq}, with {kept.get('hand-offs', 0)} hand-offs made"
            return Astray(f"{where}, {what}\n  Orders since the last position that agreed:{since or ' none'}")

        for step in (*self.steps, [None, "last"]):
            seq, kind, *fields = step
            if kind in _ENTRIES:
                unplayed.append(_logged(step))
                if isinstance(entry := unplayed[-1][1], Ordered | Undone):
                    orders.append((seq, entry.seat, entry.text if kind == "order" else "undo"))
                continue
            try:
                replay(match, unplayed)
            except ReplayError as error:
                raise astray(error.seq, f"the replay fails: {error}") from error
            unplayed = []
            if kind == "refused" and not _is_refused(match, *fields):
                raise astray(seq, 'the rules allow "{1}" from {0}, which they refused.'.format(*fields))
            if kind == "position":
                kept = {key: value for key, value in (kept | fields[0]).items() if value is not None}
                if (now := position(self.setup["module"], match)) != kept:
                    keys = _differing(kept, now)
                    facts = (f"\n    {key}: kept {kept.get(key)}, now {now.get(key)}" for key in keys[:_FACTS_SHOWN])
                    raise astray(seq, f"the position differs in {len(keys)} of its facts:{''.join(facts)}")
                orders.clear()
        return match


def kind_of(order):
    """The same in every module that shares the order, even where a board's order needs its prefix."""
    return f"{order.__name__}: {order.syntax.removeprefix('board ')}"


def step_of(seq, entry):
    return [seq, _KINDS[type(entry)], *msgspec.structs.astuple(entry)]


def _logged(step):
    seq, kind, *fields = step
    entry_type = _ENTRIES[kind]
    return seq, msgspec.convert(dict(zip(entry_type.__struct_fields__, fields, strict=False)), entry_type)


def _with_consequences(steps):
    """Each step, with the rolls and the ending that follow it."""
    groups = []
    for step in steps:
        if step[1] in ("roll", "end"):
            groups[-1].append(step)
        else:
            groups.append([step])
    return groups


def _differing(one, other):
    return sorted(key for key in one.keys() | other.keys() if one.get(key) != other.get(key))


def _is_refused(match, seat, line):
    def no_dice(draw):
        raise DiceNotReady

    with suppress(Refusal):
        match.play(seat, match.grammar.parse(line), "api", no_dice)
        return False
    return True
