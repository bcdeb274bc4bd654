"""Plays a player's message: several lines, in order, until one fails or the turn passes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from typing import NamedTuple

import msgspec

from pbem.engine.blocks import Block, Notes
from pbem.engine.errors import Illegal, Malformed, OutOfTurn, Refusal
from pbem.engine.forms import write
from pbem.engine.grammar import Grammar
from pbem.engine.language import builtin_orders as builtin
from pbem.engine.language.planning_lines import PLANNING_LINES, branch_of, takes_lines_below
from pbem.engine.line import UNSTORABLE, Line
from pbem.engine.orders import Order, Question
from pbem.engine.play import draws, timeouts, upgrades
from pbem.engine.play.entries import DiceSource, Entry
from pbem.engine.play.facts import SeatFacts
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.match import Match
from pbem.engine.play.questions import answer_question
from pbem.engine.play.side_choice import Bid

MAX_LINES = 200
MAX_PHRASE = 500

_ALSO_AFTER_HAND_OFF = (
    builtin.Attachment,
    builtin.ClockOrder,
    builtin.ForkOrder,
    builtin.UpgradeOrder,
    builtin.DeclineDraw,
    *draws.OFFERS,
)
"""So that a message can end with "done" and then "holiday 7"."""
WOULD_WASTE = 'Every "try" above it was skipped, so this would end your go with nothing done.'
FALSE_CONDITION, OTHER_BRANCH = "Its condition was false.", "A condition above it was true."
JUST_SETTLED = "The sides had only just been settled, so this line and those after it were not played."
PLAN = "plan"
"""What stands in `accepted` and `answers` for a message's `plan` lines and steps."""
_TYPED_BY_PEOPLE = ("mail", "web")
"""The values of `via` for which a message stops with `WOULD_WASTE`. A script is taken to mean what it says."""
_OUTDATED = "The game has moved on since the mail that you replied to. Reply to this one instead."
_SEAT_GIVEN_UP = "The seat had passed on by then, so this line and those after it were not played."
_NO_DICE_YET = "The dice for the order before it had not come yet, so this line and those after it were not played."
_ROWS = "Write a list on one line, with commas."


class RefusedLine(msgspec.Struct, frozen=True):
    line: str
    reason: str

    @property
    def is_branch_not_taken(self) -> bool:
        """Whether it is an `if` or an `else` that did just what it was written for."""
        return self.reason in (FALSE_CONDITION, OTHER_BRANCH)


class Answer(msgspec.Struct, frozen=True):
    line: str
    blocks: tuple[Block, ...]


class RestOfMessage(msgspec.Struct, frozen=True):
    """The lines that are left of a message whose latest order waits for dice."""

    lines: tuple[str, ...]
    was_due: bool
    """Whether that order was given in turn."""


@dataclass
class MessageResult:
    """What became of each line of a message."""

    entries: list[Entry] = field(default_factory=list)
    """They must be logged, in one transaction, before anything else here is shown."""
    accepted: list[str] = field(default_factory=list)
    skipped: list[RefusedLine] = field(default_factory=list)
    """The `try` lines that were not legal, and the `if` and `else` lines that did not apply."""
    refused: RefusedLine | None = None
    unplayed: list[str] = field(default_factory=list)
    """The lines after the refused one."""
    answers: list[Answer] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    bug: RulesBug | None = None
    """Never show it to a player: its cause may hold secrets and dice."""
    rest: RestOfMessage | None = None
    """Its lines are also in `refused` and `unplayed`, which are right unless the caller plays them later."""


def order_lines(text: str) -> list[str]:
    """The lines of a message, without blank ones and comments."""
    return [line.strip() for line in re.split(r"\r\n|\r|\n", text) if Line(line).words]


def _no_host(command: builtin.HostCommand) -> str:
    raise Illegal("That line is for a server, and this game is not on one.")


def _no_plans(orders: Sequence[Order | Refusal]) -> tuple[Block, ...]:
    raise Refusal('No plan is kept here. To preview a step, send its orders without the "plan" line.')


class HostHooks(NamedTuple):
    """What only a host can do or know while a message is played. The defaults are for a match that no host holds."""

    run_command: Callable[[builtin.HostCommand], str] = _no_host
    """Carries out a `HostCommand`, and returns a sentence for the player or raises a `Refusal`."""
    on_plan: Callable[[Sequence[Order | Refusal]], tuple[Block, ...]] = _no_plans
    """Takes a `plan` line, with the lines of its steps, and gives the answer or raises a `Refusal`."""
    before_line: Callable[[], None] = lambda: None
    """May raise a `Refusal`, to stop the message before its next line."""
    admit: Callable[[Order, Sequence[Entry]], None] = lambda order, played: None
    """Raises a `Refusal` if the host has no room for an order or a `say`, after the message's entries so far."""
    at_start: Callable[[], Sequence[Entry]] = tuple
    """Plays the server's own orders if a `join` starts the game, before any further line."""
    fork_obstacle: Callable[[], str] = lambda: ""
    """Says why the host could not make a fork now, if it could not."""
    upgrade_obstacle: Callable[[int], str] = lambda revision: ""
    """Says why the host could not upgrade to a revision now, if it could not."""
    newest: int = 0
    """The module's newest revision."""


_NO_HOOKS = HostHooks()


def play_message(
    match: Match,
    seat: str,
    text: str,
    *,
    via: str,
    dice: DiceSource,
    name: str = "",
    outdated: bool = False,
    was_due: bool = False,
    hooks: HostHooks = _NO_HOOKS,
) -> MessageResult:
    """Plays the lines in order. Those accepted stand even if a later one fails, so an error never takes back a die.

    `outdated`: the message was written for an earlier decision, so only its questions and standing orders count.
    `was_due`: taken from the `RestOfMessage`, if `text` is the rest of one.
    """
    lines, orders = _read(match.grammar, order_lines(text))
    if not lines:
        return MessageResult(refused=RefusedLine("", "The message holds no order."))
    if len(lines) > MAX_LINES:
        reason = f"A message can hold at most {MAX_LINES} orders; this one has {len(lines)}. None was played."
        return MessageResult(refused=RefusedLine(_printable(lines[MAX_LINES]), reason))
    sent = (order.order if isinstance(order, builtin.Try) else order for order in orders)
    picture = next((each.path for each in sent if isinstance(each, builtin.Attachment) and each.is_picture), "")
    run = _MessageRun(match, seat, via, dice, name or seat, outdated, hooks, picture, match.is_provisional)
    run.note_turn(was_due)
    run.play_lines(lines, orders)
    return run.result


def _read(grammar: Grammar, typed: list[str]) -> tuple[list[str], Sequence[Order | Refusal]]:
    """Splits the message into one order a line, and parses each, as far as the first that is refused."""
    lines: list[str] = []
    orders: list[Order] = []
    for at, line in enumerate(typed):
        if len(lines) + len(typed) - at > MAX_LINES:
            return [*lines, *typed[at:]], orders
        try:
            found = grammar.read(line)
        except Refusal as refusal:
            return [*lines, *typed[at:]], _up_to_refusal(grammar, orders, line, refusal)
        lines += map(write, found) if found[1:] else [line]
        orders += found
    return lines, orders


def _up_to_refusal(grammar: Grammar, orders: list[Order], line: str, refusal: Refusal) -> list[Order | Refusal]:
    """The orders up to a refused line. If it may be a further row of a list above it, that list is refused too."""
    if grammar.list_begun(line) is not None:
        return [*orders, Malformed(f"The list is missing from this line. {_ROWS}")]
    start = max((at for at, order in enumerate(orders) if order.list_field), default=None)
    if start is None:
        return [*orders, refusal]
    while start and orders[start].continues(orders[start - 1]):
        start -= 1
    row = _printable(" ".join(line[:60].split()))
    reason = f'This list was not played, since it may go on in "{row}", which is not an order. {_ROWS} {refusal}'
    return [*orders[:start], Malformed(reason)]


def _parts_from(orders: Sequence[Order | Refusal]) -> list[Order]:
    """The first order, and those that continue it."""
    read = [order for order in orders if isinstance(order, Order)]
    return [read[0], *(part for _, part in takewhile(lambda pair: pair[1].continues(pair[0]), pairwise(read)))]


def _printable(line: str) -> str:
    return UNSTORABLE.sub("\ufffd", line)


class _WaitingForDice(Exception):
    """The order just accepted waits for dice. `parts` are the further orders that its line stood for."""

    def __init__(self, parts: list[str]) -> None:
        self.parts = parts


@dataclass
class _MessageRun:
    """Plays the orders of one message, and collects the result. Its first fields are `play_message`'s arguments."""

    match: Match
    seat: str
    via: str
    dice: DiceSource
    name: str
    outdated: bool
    hooks: HostHooks
    picture: str
    """The first picture that the message attaches. A mail's files are played after its orders."""
    began_provisional: bool
    result: MessageResult = field(default_factory=MessageResult)
    answered: set[tuple[str, int]] = field(default_factory=set)
    """Each question, with the seq at which it was answered."""
    was_due: bool = False
    handed_off: bool = False
    seat_given_up: bool = False
    is_further_part: bool = False
    """Whether the order was admitted with the one that it continues."""

    def play_lines(self, lines: list[str], orders: Sequence[Order | Refusal]) -> None:
        """Plays each line's order, as far as the first that is refused or waits for dice."""
        at = end_of_parts = 0
        try:
            while at < len(lines):
                if isinstance(order := orders[at], Refusal):
                    raise order
                self.is_further_part = at < end_of_parts
                if not self.is_further_part:
                    self.hooks.before_line()
                if isinstance(order, PLANNING_LINES):
                    is_plan = isinstance(order, builtin.PlanLine)
                    count, chosen = self._keep_plan(lines[at:], orders[at:]) if is_plan else self._choose(orders[at:])
                    if len(lines) - count + len(chosen) > MAX_LINES:
                        raise Malformed(f"A message can hold at most {MAX_LINES} orders, with those in its conditions.")
                    # What is left of the message no longer has the condition, so nothing ever tests it a second time.
                    lines[at : at + count] = map(write, chosen)
                    orders = [*orders[:at], *chosen, *orders[at + count :]]
                    continue
                if not self.is_further_part:
                    end_of_parts = at + len(parts := _parts_from(orders[at:]))
                    self._try_parts(parts)
                self.take(order)
                at += 1
        except _WaitingForDice as waiting:
            self.result.rest = RestOfMessage(rest := (*waiting.parts, *lines[at + 1 :]), self.was_due)
            if rest:
                self._refuse(rest, _NO_DICE_YET)
        except Refusal as refusal:
            self._refuse(lines[at:], str(refusal))
        except RulesBug as bug:
            self.result.bug = bug
            self._refuse(lines[at:], "The server failed on this order, so it was not played. Please tell the host.")

    def _refuse(self, lines: Sequence[str], reason: str) -> None:
        """Refuses the first of the lines, and leaves the others unplayed."""
        first, *self.result.unplayed = map(_printable, lines)
        self.result.refused = RefusedLine(first, reason)

    def take(self, order: Order) -> None:
        """Answers a question or plays an order, or raises a `Refusal`."""
        if isinstance(order, builtin.Try):
            try:
                self.take(order.order)
            except Illegal as refusal:
                self.result.skipped.append(RefusedLine(write(order), str(refusal)))
            except _WaitingForDice as waiting:
                raise _WaitingForDice([f"try {part}" for part in waiting.parts]) from None
            return
        if isinstance(order, builtin.Preview):  # one that begins a line never gets here
            raise Malformed('Write "preview" on a line of its own, above the orders.')
        if self.seat_given_up:
            raise OutOfTurn(_SEAT_GIVEN_UP)
        if isinstance(order, Question):
            self._ask(order)
            return
        self._expect_same_side()
        if self.outdated and not order.standing and not self.match.ended:
            raise OutOfTurn(_OUTDATED)
        if not isinstance(order, Bid):
            self.match.expect_sides(order)
        if isinstance(order, _ALSO_AFTER_HAND_OFF):
            self._play_at_any_time(order)
        else:
            self._play_expanded(order)

    def _ask(self, question: Question) -> None:
        result, line = self.result, write(question)
        if isinstance(question, builtin.Say):
            self.hooks.admit(question, result.entries)
            result.said.append(question.text)
        elif isinstance(question, builtin.HostCommand):
            self._expect_same_side()
            gives_up_seat = isinstance(question, builtin.Substitute)
            if gives_up_seat and self.outdated:
                raise OutOfTurn(_OUTDATED)
            result.answers.append(Answer(line, (Notes("Noted", (self.hooks.run_command(question),)),)))
            self.seat_given_up = gives_up_seat
        elif (line, self.match.seq) not in self.answered:
            result.answers.append(Answer(line, answer_question(self.match, self.seat, question)))
            self.answered.add((line, self.match.seq))
        result.accepted.append(line)

    def _play_at_any_time(self, order: Order) -> None:
        """Plays one of `_ALSO_AFTER_HAND_OFF`. What is logged for it may differ from what was typed."""
        match, hooks, playing = self.match, self.hooks, self.match.status == "playing"
        if playing and isinstance(order, builtin.OfferFork | builtin.AcceptFork) and (why := hooks.fork_obstacle()):
            raise Illegal(why)
        hooks.admit(order, self.result.entries)
        logged = timeouts.order_to_log(match, self.seat, order)
        if isinstance(order, draws.OFFERS) and playing:
            logged = draws.offer_to_log(match.meta, match.rules, match.rules.seats[self.seat])
        if isinstance(order, builtin.UpgradeConsent) and playing:
            order = logged = self._with_revision(order)
        if isinstance(order, builtin.ClaimWin):
            self.result.entries += timeouts.claim(match, self.seat, self.via, self.dice)
        else:
            self.result.entries += match.play(self.seat, logged, self.via, self.dice)
        self.result.accepted.append(write(order))
        if match.status == "rolling":
            raise _WaitingForDice([])

    def _play_expanded(self, order: Order) -> None:
        """Plays the orders that the rules make of a typed one."""
        match = self.match
        playing = match.status == "playing" and not match.is_provisional
        tried_in_vain = not all(each.is_branch_not_taken for each in self.result.skipped)
        guarded = tried_in_vain and self.via in _TYPED_BY_PEOPLE and playing
        if guarded and match.rules.wastes_turn(match.state, self.seat, order):
            raise Refusal(WOULD_WASTE)
        if playing and self.seat in match.meta.seats:
            order = order.with_picture(self.picture or match.meta.seats[self.seat].picture)
        parts = match.rules.expand(match.state, self.seat, order) if playing else (order,)
        for played, part in enumerate(parts, 1):
            self._play(part)
            self.result.accepted.append(write(part))
            if match.status == "rolling":
                raise _WaitingForDice([write(later) for later in parts[played:]])

    def _choose(self, orders: Sequence[Order | Refusal]) -> tuple[int, Sequence[Order]]:
        """Settles an `if` and all its `else` lines at once. Gives how many lines they are, and the orders to play."""
        if not isinstance(first := orders[0], builtin.If):
            raise Malformed('An "else" must come straight after an "if".')
        chain: list[builtin.If | builtin.Else] = [first]
        for order in orders[1:]:
            if not isinstance(order, builtin.Else) or not branch_of(chain[-1]).condition:
                break
            chain.append(order)
        facts, branches = SeatFacts(self.match, self.seat), list(map(branch_of, chain))
        true = [not branch.condition or facts.hold(branch.condition) for branch in branches]
        taken = true.index(True) if any(true) else len(chain)
        for at, order in enumerate(chain):
            if at != taken:
                self.result.skipped.append(RefusedLine(write(order), FALSE_CONDITION if at < taken else OTHER_BRANCH))
        return len(chain), self.match.grammar.read(branches[taken].body) if any(true) else ()

    def _keep_plan(self, lines: Sequence[str], orders: Sequence[Order | Refusal]) -> tuple[int, Sequence[Order]]:
        """Hands a `plan` line and its steps over. Gives how many lines they are, and those among them to play now."""
        if self.seat_given_up:
            raise OutOfTurn(_SEAT_GIVEN_UP)
        self._expect_same_side()
        if self.match.is_provisional:
            raise OutOfTurn("A plan can be filed once the sides are settled.")
        orders = list(orders if takes_lines_below(orders[0]) else orders[:1])
        if isinstance(orders[-1], Refusal):
            orders[-1] = Malformed(f'In "{_printable(lines[len(orders) - 1][:80])}": {orders[-1]}')
        # A mail's files come after all its lines, and a question is of use only now.
        asked = (each for each in orders if isinstance(each, Question | builtin.Attachment))
        now = [each for each in asked if not isinstance(each, builtin.Say | builtin.HostCommand)]
        answer = Answer(PLAN, self.hooks.on_plan([order for order in orders if order not in now]))
        self.result.answers = [*(each for each in self.result.answers if each.line != PLAN), answer]
        self.result.accepted += [PLAN] * (PLAN not in self.result.accepted)
        return len(orders), now

    def _try_parts(self, parts: Sequence[Order]) -> None:
        """Refuses a long order if any of its parts would be refused. It changes nothing."""
        if not parts[1:]:
            return
        unlimited = self.hooks._replace(admit=_NO_HOOKS.admit)
        trial = replace(self, match=self.match.copy(), hooks=unlimited, result=MessageResult())
        try:
            for part in parts:
                trial.take(part)
        except Refusal as refusal:
            raise Refusal(f"{refusal} None of this list's {len(parts)} lines was played.") from None

    def _with_revision(self, order: builtin.UpgradeConsent) -> builtin.UpgradeConsent:
        rules = self.match.rules
        order = upgrades.order_to_log(self.match.meta, rules, order, max(self.hooks.newest, rules.revision))
        if order.revision and order.revision > rules.revision and (why := self.hooks.upgrade_obstacle(order.revision)):
            raise Illegal(why)
        return order

    def note_turn(self, was_due: bool) -> None:
        self.was_due = was_due
        self.handed_off = self.match.rules.strict_turns and was_due and not self.match.is_due(self.seat)

    def _expect_same_side(self) -> None:
        """Refuses a line that was written before its sender knew their side."""
        if self.began_provisional and not self.match.is_provisional:
            raise OutOfTurn(JUST_SETTLED)

    def _play(self, order: Order) -> None:
        match, entries, seq = self.match, self.result.entries, self.match.seq
        if self.handed_off and not match.ended:
            raise OutOfTurn("The turn had passed by then, so this line and those after it were not played.")
        if not self.is_further_part:
            self.hooks.admit(order, entries)
        if isinstance(order, builtin.Join):
            if match.has_joined(self.seat):
                raise Illegal("You have already joined this game.")
            if len(order.phrase) > MAX_PHRASE:
                raise Malformed(f"A phrase can be at most {MAX_PHRASE} characters long.")
            is_new = match.state is None  # a fork has its parent's
            entries += match.join(self.seat, self.name, order.phrase, self.dice)
            entries += self.hooks.at_start() if is_new and match.status == "playing" else ()
        elif isinstance(order, builtin.Undo | builtin.UndoAll):
            entries += match.undo(self.seat)
            while isinstance(order, builtin.UndoAll) and match.undoable(self.seat):
                entries += match.undo(self.seat)
        else:
            was_due = match.is_due(self.seat)
            entries += match.play(self.seat, order, self.via, self.dice)
            self.note_turn(was_due)
        self.seat = match.seat_since(self.seat, seq)
