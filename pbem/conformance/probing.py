"""Checks one position against the contract, by trying orders on copies of it."""

import random
import re
from collections.abc import Callable, Collection, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Any

import msgspec

from pbem.conformance.forms import CANARY, ODD_WORDS, button_fault, filled, form_fault, sent
from pbem.conformance.planning import planning_fault
from pbem.conformance.previews import PreviewFault, check_previews, reach_questions
from pbem.engine.blocks import cards_in
from pbem.engine.contract import ALL, UMPIRE
from pbem.engine.forms import write
from pbem.engine.play.entries import DiceRequest, Ordered, Rolled
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.match import Match
from pbem.engine.play.message import MessageResult, play_message
from pbem.engine.play.seat_view import build_seat_view, offers_of, view_of
from pbem.render.overlays import MOST_OVERLAYS

Disguise = Callable[[Any, str | None, random.Random], None]
"""`disguise(state, side, chance)` changes, in place, whatever that side may not know. None is a spectator."""

_LINES_A_SEAT = 3
_BUILT_IN = re.compile("(undo|resign|offer draw|accept draw|decline draw)( |$)")


class Nonconforming(AssertionError):
    """The module broke the contract."""


def shown(match: Match, seat: str | None) -> dict[str, object]:
    """All that a seat, or a spectator, can be sent about the position."""
    rules, view = match.rules, view_of(match, seat)
    seen = msgspec.structs.asdict(build_seat_view(match, seat, game="", module="", receipt=""))
    del seen["seq"]  # everybody sees that an order was given
    seen["overlays"] = rules.overlays(view)
    if seat and match.status == "playing":
        seen["forms"] = rules.blanks(match.state, seat)
        seen["pointing"] = rules.point(view, seat, ()) if match.is_due(seat) else None
    return seen


def difference(one: dict[str, object], other: dict[str, object]) -> str:
    """Where two results of `shown` first differ, or nothing."""
    for key, value in one.items():
        if value != other.get(key):
            a, b = repr(value), repr(other.get(key))
            alike = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
            at = max(0, alike - 80)
            return f"{key}: ...{a[at : at + 160]} against ...{b[at : at + 160]}"
    return ""


@dataclass(frozen=True)
class Probe:
    match: Match
    chance: random.Random
    disguise: Disguise | None
    visible: Collection[str]

    def run(self) -> None:
        seen = {seat: shown(self.match, seat) for seat in (*self.match.rules.seats, None)}
        for seat, before in seen.items():
            if isinstance(overlays := before["overlays"], Sized) and len(overlays) > MOST_OVERLAYS:
                self._fail(f"a view has {len(overlays)} overlays, and a map can show {MOST_OVERLAYS}")
            if found := difference(before, shown(self.match.copy(), seat)):
                self._fail(f"a saved and restored game looks different to {seat}, so not all is in the state: {found}")
        self._expect_no_float(msgspec.to_builtins(self.match.state, builtin_types=(set, frozenset)))
        seat = self.chance.choice([*self.match.rules.seats, *(prompt.seat for prompt in self.match.due)])
        if fault := button_fault(self.match, seat):
            self._fail(fault)
        lines = list(self._lines(seat))
        for line, legal in lines:
            self._try(seat, line, legal, seen)
        if found := difference(seen[seat], shown(self.match, seat)):
            self._fail(f"orders tried on a copy changed the game itself, so not all is in the state: {found}")
        tried = [line for line, _ in lines]
        asking = random.Random(self.match.seq)  # its own, so that the other probes do not depend on previews
        twin = self._disguised(seat, [*tried, *reach_questions(self.match, seat, asking)], seen[seat])
        try:
            check_previews(self.match, twin, seat, tried, asking)
        except PreviewFault as failure:
            self._fail(str(failure))
        if fault := planning_fault(self.match, twin or self.match.copy(), seat, asking):
            self._fail(fault)
        self._disguised(None, [], seen[None])
        self._absences()

    def _absences(self) -> None:
        """Checks that any player can run out of time, resign or be substituted. A fork substitutes every seat."""
        for prompt in self.match.due:
            if prompt.timeout and (refused := self._send(self.match.copy(), prompt.seat, prompt.timeout, 0).refused):
                self._fail(f'the clock would play "{prompt.timeout}" for {prompt.seat}, in vain: {refused.reason}')
        if self.match.rules.plays_on:
            self._resignation(self.chance.choice(list(self.match.rules.seats)))
        try:
            self.match.copy().fork()
        except RulesBug as bug:
            raise Nonconforming(f"The rules failed on a substitute: {bug.__cause__!r}") from bug

    def _resignation(self, seat: str) -> None:
        after, sides = self.match.copy(), self.match.rules.seats
        if not self._send(after, seat, "resign confirm", 0).refused and not after.ended:
            if not after.due or any(sides[prompt.seat] == sides[seat] for prompt in after.due):
                self._fail(f"once {seat} has resigned, the game waits for {'its side' if after.due else 'nobody'}")

    def _lines(self, seat: str) -> Iterator[tuple[str, bool]]:
        """The lines to try, each with whether it must be accepted."""
        match, chance = self.match, self.chance
        offered = [offer.line for offer in offers_of(match, seat)]
        anybodys = [offer.line for prompt in match.due for offer in offers_of(match, prompt.seat)]
        if barred := [line for line in offered if _BUILT_IN.match(line)]:
            self._fail(f'"{barred[0]}" is suggested, which is for the platform to offer')
        cards = cards_in(view_of(match, seat).blocks)
        words = " ".join(anybodys).split()
        buttons = [action.line for card in cards for action in card.actions if action.line]
        blanks = list(match.rules.blanks(match.state, seat))
        opened = {action.form for card in cards for action in card.actions} - {"", *(blank.label for blank in blanks)}
        if opened and list(match.rules.seats.values()).count(match.rules.seats[seat]) == 1:
            self._fail(f'a card opens the form "{min(opened)}", which {seat} does not have')
        yield from ((line, True) for line in self._some(offered))
        yield from ((line, False) for line in (*self._some(buttons), *self._some(anybodys)))
        yield from ((_mistyped(line, words, chance), False) for line in self._some(offered))
        forms = [(blank, filled(blank, chance)) for blank in blanks]
        for blank, entries in forms:
            if fault := form_fault(match, seat, blank, entries):
                self._fail(fault)
        orders = (sent(match.grammar, blank, entries) for blank, entries in self._some(forms))
        yield from ((write(order), False) for order in orders if order)

    def _some(self, things: list[Any]) -> list[Any]:
        return self.chance.sample(things, min(len(things), _LINES_A_SEAT))

    def _try(self, seat: str, line: str, legal: bool, seen: dict[str | None, dict[str, object]]) -> None:
        after = self.match.copy()
        outcome = self._send(after, seat, line, 0)
        if outcome.refused and legal:
            self._fail(f'"{line}" is suggested to {seat}, and refused: {outcome.refused.reason}')
        if not outcome.entries:
            if found := difference(seen[seat], shown(after, seat)):
                self._fail(f'"{line}" from {seat} was not logged, and yet changed something: {found}')
            return
        order = outcome.entries[0]
        if after.ended or not isinstance(order, Ordered):
            return
        secret = {entry.audience for entry in outcome.entries if isinstance(entry, Rolled)} - {ALL}
        twin = self.match.copy()
        if secret:
            self._send(twin, seat, line, 1)
        private = order.audience != ALL and after.opened == self.match.opened
        given = after.grammar.parse(order.text)
        announced = getattr(given, "order", given).announced  # one that an umpire gives for a player, too
        for viewer, before in seen.items() if private or secret else ():
            side = after.rules.seats.get(viewer or "")
            if side in (UMPIRE, order.audience, *secret):
                continue
            now = shown(after, viewer)
            if private and not announced and CANARY in line and CANARY in repr(now):
                self._fail(f'the words of the private order "{line}" reach {viewer or "a spectator"}')
            if private and order.text.split()[0] not in self.visible:
                self._only_what_is_told(viewer, f'the private order "{line}" of {seat}', before, now)
            if secret and not twin.ended:
                self._only_what_is_told(viewer, f'a secret die of "{line}"', now, shown(twin, viewer))

    def _only_what_is_told(
        self, viewer: str | None, what: str, one: dict[str, object], other: dict[str, object]
    ) -> None:
        """Fails if the view changed while the report and prompts did not. Rules tell a side things only by those."""
        if (one["report"], one["due"]) == (other["report"], other["due"]):
            if found := difference(one | {"undo": None}, other | {"undo": None}):
                self._fail(f"{what} tells {viewer or 'a spectator'} nothing, and yet changes its {found}")

    def _disguised(self, seat: str | None, lines: list[str], seen: dict[str, object]) -> Match | None:
        """Gives the match in its disguise, if there is one."""
        side = self.match.rules.seats.get(seat or "")
        if self.disguise is None or side == UMPIRE:
            return None
        twin = self.match.copy()
        self.disguise(twin.state, side, self.chance)
        twin.meta.at_stop, twin.meta.since_stop = msgspec.msgpack.encode(twin.state), []
        twin.meta.due = tuple(twin.rules.due(twin.state))
        if found := difference(seen | {"undo": None}, shown(twin, seat) | {"undo": None}):
            self._fail(f"what {side or 'a spectator'} may not know changes its {found}")
        for line in lines if seat else ():
            one, other = (self._send(each.copy(), str(seat), line, 0) for each in (self.match, twin))
            if (one.refused, one.answers) != (other.refused, other.answers) and line.split()[:1] != ["undo"]:
                self._fail(
                    f'the answer to "{line}" from {seat} turns on a secret: {one.refused} against {other.refused}'
                )
        return twin

    def _send(self, match: Match, seat: str, line: str, secret_dice: int) -> MessageResult:
        """Plays a line. Open dice are the same every time, and secret ones depend on `secret_dice`."""

        def dice(request: DiceRequest) -> list[int]:
            chance = random.Random(f"{request.audience} {request.n} {0 if request.audience == ALL else secret_dice}")
            return [chance.randint(1, request.sides) for _ in range(request.count)]

        try:
            outcome = play_message(match, seat, line, via="bot", dice=dice)
        except Exception as error:
            raise Nonconforming(f'The rules failed on "{line}" from {seat}: {error!r}') from error
        if bug := outcome.bug:
            raise Nonconforming(
                f'The rules failed on "{line}" from {seat}, or refused it after a die: {bug.__cause__!r}'
            ) from bug
        return outcome

    def _expect_no_float(self, value: object) -> None:
        if isinstance(value, float):
            self._fail(f"the state holds the float {value}; use whole numbers")
        for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
            self._expect_no_float(inner)

    def _fail(self, fault: str) -> None:
        raise Nonconforming(f"After event {self.match.seq}, {fault}")


def _mistyped(line: str, words: Sequence[str], chance: random.Random) -> str:
    """The line with one word dropped, doubled or swapped for another."""
    parts = line.split()
    at = chance.randrange(len(parts))
    parts[at : at + 1] = chance.choice(([], [parts[at]] * 2, [chance.choice(words)], [chance.choice(ODD_WORDS)]))
    return " ".join(parts) or line
