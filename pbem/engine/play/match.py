"""One game in memory: it takes joins and orders, and returns the entries to log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, Literal, NoReturn

import msgspec

from pbem.engine.contract import ALL, BY_BID, BY_CHOICE, UMPIRE, OrderRef, Prompt, Rules
from pbem.engine.errors import Illegal, Malformed, OutOfTurn, Refusal
from pbem.engine.forms import write
from pbem.engine.grammar import Grammar
from pbem.engine.language import builtin_orders as builtin
from pbem.engine.language.planning_lines import PLANNING_LINES
from pbem.engine.orders import Order, Question
from pbem.engine.play import draws, forks, resignation, settling, undo, upgrades
from pbem.engine.play.clock import OWN_ORDERS, VIA_CLOCK, ClockChange, ClockRules, ClockSettings
from pbem.engine.play.entries import DiceRequest, DiceSource, Ended, Entry, Joined, Named, Ordered, Undone
from pbem.engine.play.faults import DiceNotReady, OutOfDice, RulesBug
from pbem.engine.play.meta import MatchMeta, PlayedOrder, SeatRecord
from pbem.engine.play.recording_table import RecordingTable
from pbem.engine.play.report import ReportItem
from pbem.engine.play.side_choice import Bid
from pbem.engine.play.turns import calls_of, update_turn

Status = Literal["joining", "playing", "rolling", "ended"]

MOST_WHILE_WAITING = 200
"""Orders that a seat can give out of turn between hand-offs or its own dice. Each undo must apply them again."""

_LONGEST_NAME = 80
"""Characters of a player's name that are shown. Another server's log may hold a longer one."""
_BUILTIN = frozenset(builtin.ORDERS)
_NEVER_LOGGED_AS_ORDERS = (builtin.Join, builtin.Undo, builtin.UndoAll, builtin.Try, *PLANNING_LINES)
_SEAT = attrgetter("seat")


def _grammar_of(rules: Rules[Any]) -> Grammar:
    return rules.grammar.extended((*builtin.ORDERS, Bid) if rules.sides_by == BY_BID else builtin.ORDERS)


class Match:
    """A game's rules, their state, and the engine's own `MatchMeta`.

    Every method either succeeds, or raises and leaves the match as it was.
    """

    def __init__(self, rules: Rules[Any], *, clock: ClockSettings | None = None, whole_report: bool = False) -> None:
        """Starts a new game. Report lines that every seat has read are dropped, unless `whole_report`."""
        self.rules = rules
        self.clock = clock
        self.grammar = _grammar_of(rules)
        self.state: Any = None
        self.meta = MatchMeta()
        self.whole_report = whole_report
        self.unsealed = False
        """Whether the fork that replaced this game has ended too, so that nothing is secret. The host sets it."""
        self.stopped = False
        """Whether a restore has stopped the game, which then reads as forked. The host sets it, and no log holds it."""
        self.may_go_back = True
        """Replay clears this where it sees that nothing will be undone, to save copying the state at each stop."""

    def snapshot(self) -> bytes:
        """Encodes the match for a cache. Only the same build of the code can read it."""
        return msgspec.msgpack.encode(self.meta)

    @classmethod
    def restore(cls, rules: Rules[Any], snapshot: bytes, clock: ClockSettings | None = None) -> "Match":
        match = cls(rules, clock=clock)
        match.meta = msgspec.msgpack.decode(snapshot, type=MatchMeta)
        match._roll_back()
        return match

    def copy(self) -> "Match":
        """A match on which orders can be tried without changing this one."""
        return Match.restore(self.rules, self.snapshot(), self.clock)

    @property
    def seq(self) -> int:
        """The seq of the last event. Set it after logging an event that is none of the match's entries."""
        return self.meta.seq

    @seq.setter
    def seq(self, seq: int) -> None:
        self.meta.seq = seq

    @property
    def status(self) -> Status:
        meta = self.meta
        if meta.ended or self.stopped:
            return "ended"
        if len(meta.seats) < len(self.rules.seats):
            return "joining"
        return "rolling" if meta.waiting else "playing"

    @property
    def ended(self) -> Ended | None:
        return Ended("forked", None, {}) if self.stopped else self.meta.ended

    @property
    def is_provisional(self) -> bool:
        """Whether a lot or bids have yet to settle who has which seat. Until then the rules have no state."""
        return self.rules.sides_by != BY_CHOICE and not (self.meta.sides or self.meta.forks)

    def seat_since(self, seat: str, seq: int) -> str:
        """The present seat of the player who had `seat` just after event `seq`. Only a lot or bids can change it."""
        return self.meta.sides.seat_since(seat, seq) if self.meta.sides else seat

    @property
    def opened(self) -> frozenset[OrderRef]:
        """The private orders, of this game and its ancestors, that the rules have since shown to everybody."""
        return frozenset(self.meta.opened)

    @property
    def handoffs(self) -> int:
        return self.meta.handoffs

    @property
    def due(self) -> Sequence[Prompt]:
        status = self.status
        if status == "joining":
            asked = 'Join the game: send "join" and a phrase of your own, which is mixed into the dice.'
            absent = (seat for seat in self.rules.seats if seat not in self.meta.seats)
            return [Prompt(seat, asked, "Has not joined yet.") for seat in absent]
        return self.meta.due if status == "playing" else ()

    def is_due(self, seat: str) -> bool:
        return seat in map(_SEAT, self.due)

    def is_timed(self, seat: str) -> bool:
        """Whether the seat is due and deadlines and reminders apply. It stays so during a wait for dice."""
        return (seat, "") in self.calls and any(prompt.seat == seat and prompt.timed for prompt in self.meta.due)

    @property
    def calls(self) -> frozenset[tuple[str, str]]:
        """The open decisions, as `(seat, "")` and `(seat, matter)` pairs. A seat is notified when it gets a new one."""
        return calls_of(self.meta.due) if self.status in ("playing", "rolling") else frozenset()

    def has_joined(self, seat: str) -> bool:
        return seat in self.meta.seats

    def stamp(self, seat: str) -> str:
        """An id for the seat's current decision, by which an outdated reply is recognised.

        It changes with what is asked, and with the side's orders on the same matter.
        """
        return f"{seat}-{self.meta.seats[seat].stamp if self.has_joined(seat) else 0}"

    def join(self, seat: str, name: str, phrase: str, dice: DiceSource) -> list[Entry]:
        """Seats a player; the last one starts the game. A seat's later join is a substitute."""
        if self.ended:
            raise OutOfTurn("The game is over.")
        if self.meta.waiting:
            raise OutOfTurn("The game is waiting for dice.")
        meta = self.meta
        entry, name = Joined(seat, name, phrase), name[:_LONGEST_NAME]
        if seat in meta.seats:
            self._substitute(seat, name)
            return self._logged([entry])
        with self._all_or_nothing():
            meta.seats[seat] = SeatRecord(name, stamp=1)
            meta.phrases[seat] = phrase
            starts = self.status != "joining" and self.state is None
            following = self._start(PlayedOrder(meta.seq + 1, seat, ""), dice) if starts else []
        return self._logged([entry, *following])

    def rename(self, seat: str, name: str) -> list[Entry]:
        """Changes only how a seat's player is shown."""
        self.meta.seats[seat].name = name[:_LONGEST_NAME]
        self.meta.seq += 1
        return [Named(seat, name)]

    def play(self, seat: str, order: Order, via: str, dice: DiceSource, *, detail: str = "") -> list[Entry]:
        """Plays one order. `detail` replaces the usual report of a resignation or consent that the server gives."""
        self._expect_play(seat)
        meta, is_builtin = self.meta, type(order) in _BUILTIN
        if isinstance(order, Question) or (is_builtin and isinstance(order, _NEVER_LOGGED_AS_ORDERS)):
            raise Malformed(f'"{write(order)}" is not an order that a log holds.')
        resignation.expect_in_play(meta, self.rules.seats[seat], order)
        if isinstance(order, Bid):
            return self._bid(seat, order, via, dice)
        self.expect_sides(order)
        entry = Ordered(seat, self.rules.audience(seat, order), write(order), via, detail)
        if is_builtin and (following := self._play_builtin(seat, order, detail)) is not None:
            return self._logged([entry, *following])
        played = PlayedOrder(meta.seq + 1, seat, entry.text, entry.audience, seat in map(_SEAT, meta.due), detail)
        if not played.in_turn and meta.seats[seat].while_waiting >= MOST_WHILE_WAITING:
            raise OutOfTurn(f"You have given {MOST_WHILE_WAITING} orders while waiting. More can follow a hand-off.")
        following = self._run(played, order, dice)
        if order.part_of_start:
            meta.fork_points.clear()
        return self._logged([entry, *following])

    def expect_sides(self, order: Order) -> None:
        """Refuses an order that needs a position, while the sides are not settled."""
        needs_position = type(order) not in _BUILTIN or isinstance(order, builtin.ForkOrder | builtin.UpgradeOrder)
        if needs_position and self.is_provisional and self.status == "playing":
            raise OutOfTurn(settling.NOT_SETTLED)

    def _bid(self, seat: str, bid: Bid, via: str, dice: DiceSource) -> list[Entry]:
        if not self.is_provisional:
            raise Illegal("The sides are settled, so there is nothing to bid for.")
        with self._all_or_nothing():
            settling.take_bid(self.meta, self.rules, seat, bid)
            following = self._start(PlayedOrder(self.meta.seq + 1, seat, ""), dice)
        return self._logged([Ordered(seat, self.rules.seats[seat], write(bid), via), *following])

    def _start(self, played: PlayedOrder, dice: DiceSource) -> list[Entry]:
        """Asks for the bids that are missing, or else settles the sides and starts the rules."""
        if not self.is_provisional:
            return self._run(played, None, dice)
        bidders = settling.prompts(self.meta, self.rules)
        self._update_turn(played.seat, bidders)
        lot = [] if bidders else settling.settle(self.meta, self.rules, played, dice)
        if self.meta.sides is None:
            return lot
        return [*lot, *self._run(PlayedOrder(played.seq, self.seat_since(played.seat, 0), ""), None, dice)]

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Puts `meta` back if the block fails. It costs a snapshot, so it is only for the start of a game."""
        before = self.snapshot()
        try:
            yield
        except BaseException:
            self.meta = msgspec.msgpack.decode(before, type=MatchMeta)
            raise

    def _play_builtin(self, seat: str, order: Order, detail: str) -> list[Entry] | None:
        """Plays an order that every game has, and returns the entries that follow it. None if the rules must act."""
        meta, rules, side = self.meta, self.rules, self.rules.seats[seat]
        if isinstance(order, builtin.ClockOrder):
            return self._change_clock(self.clock_rules().on_order(seat, order))
        if isinstance(order, builtin.ForkOrder):
            text = forks.on_order(meta, rules, side, order)
            meta.announce(detail or text)
            return [self._end("forked", None)] if forks.is_agreed(meta, rules) else []
        if isinstance(order, builtin.UpgradeOrder):
            text = upgrades.on_order(meta, rules, side, order)
            meta.announce(detail or text)
            return [self._end("forked", None, upgrade=revision)] if (revision := upgrades.agreed(meta, rules)) else []
        if isinstance(order, draws.ORDERS):
            meta.announce(draws.on_order(meta, rules, side, order))
            return [self._end("agreement", None)] if draws.is_agreed(meta, rules, side) else []
        if isinstance(order, builtin.Attachment):
            text = f"{rules.named(seat)} attaches {order.name[:200]} ({-(-order.size // 1000):,} kB)."
            meta.report.append(ReportItem(meta.seq + 1, ALL, text, mover=side, file=order.path))
            meta.add_announcement(text)
            if order.is_picture:
                meta.seats[seat].picture = order.path
            return []
        if isinstance(order, builtin.Resign) and resignation.ends_by_resigning(meta, rules, side):
            return [self._end("resignation", resignation.resign(meta, rules, side, detail), player_left=bool(detail))]
        return None

    def clock_rules(self) -> ClockRules:
        if self.clock is None:
            raise Illegal("This game has no clock, so nobody can run out of time.")
        timed = [prompt.seat for prompt in self.due if prompt.timed]
        meta, rules = self.meta, self.rules
        plays_on = rules.plays_on and len(resignation.rivals(meta, rules, UMPIRE)) > 2
        return ClockRules(self.clock, meta.timing, rules.seats, timed, rules.named, meta.dropped_out, plays_on)

    def play_clock_order(self, seat: str, text: str, dice: DiceSource) -> list[Entry]:
        """Plays one of the clock's own orders, or the seat's `timeout_order`. The host decides when it is time."""
        self._expect_play(seat)
        if text in OWN_ORDERS:
            change = self.clock_rules().on_time(seat, text)
            return self._logged([Ordered(seat, ALL, text, VIA_CLOCK), *self._change_clock(change)])
        allowed = self.timeout_order(seat)
        if allowed is None or (order := self.grammar.parse(text)) != self.grammar.parse(allowed):
            raise Illegal("The clock gives only the prompt's own order, once time has run out in a game that chose so.")
        return self.play(seat, order, VIA_CLOCK, dice)

    def timeout_order(self, seat: str) -> str | None:
        """What the clock may play for the seat now."""
        if self.clock and self.clock.timeout == "play" and self.meta.timing.of(seat).overdue:
            return next((prompt.timeout for prompt in self.due if prompt.seat == seat), None)
        return None

    def announcements(self, since: int) -> list[str]:
        return [line.text for line in self.meta.announcements if line.seq > since]

    def awaited(self) -> tuple[int, DiceRequest] | None:
        """While dice are awaited: the seq of the order or join that needs them, and the next roll that it asks for."""
        asked: list[DiceRequest] = []

        def note(request: DiceRequest) -> NoReturn:
            asked.append(request)
            raise DiceNotReady

        self.resume(note)
        return (self.meta.waiting.seq, asked[0]) if self.meta.waiting and asked else None

    def resume(self, dice: DiceSource) -> list[Entry]:
        """Applies again the order that was waiting for dice."""
        played = self.meta.waiting
        if played is None or self.ended:
            return []
        if played.text:
            return self._logged(self._run(played, self.grammar.parse(played.text), dice))
        with self._all_or_nothing():
            return self._logged(self._start(played, dice))

    def undoable(self, seat: str) -> str | None:
        """The order that `undo` would take back."""
        target = undo.target(self.meta, seat)
        return target.text if target and not target.undo_barred and self.status == "playing" else None

    def undo(self, seat: str, *, logged: bool = False) -> list[Entry]:
        """Takes back the seat's last order. An undo that is `logged` already is allowed even past `Table.bar_undo`."""
        self._expect_play(seat)
        target = undo.target(self.meta, seat)
        if target is None or (target.undo_barred and not logged):
            raise Illegal("There is nothing to undo: undo stops at a die, a reveal or a hand-off.")
        self.state = undo.take_back(self.rules, self.grammar, self.meta, target)
        self._update_turn(seat, self.rules.due(self.state))
        return self._logged([Undone(seat, target.audience, target.seq)])

    def abandon(self, *, scored: bool = True) -> list[Entry]:
        """Ends the game with no winner, at the host's request. A host that could not open the game logs no scores."""
        if self.ended:
            raise OutOfTurn("The game is over.")
        return self._logged([self._end("abandoned", None, scored=scored)])

    def fork(self) -> None:
        """Turns this match into a new game that goes on from this position, once every seat has joined it.

        Standing orders stay behind: the players may be others, and may have read them in the parent's log.
        """
        if self.status != "playing":
            raise Illegal("A fork starts after every seat has joined, between orders and before the end.")
        if self.is_provisional:
            raise Illegal("A fork starts after the sides are settled.")
        due = self._forget_orders(*self.rules.seats)
        self.meta = forks.forked_meta(self.meta, self.state, due)

    def upgrade(self, rules: Rules[Any]) -> None:
        """Turns this match into a new game under the newer rules that the sides have agreed to. Nobody joins again."""
        if not self.ended or self.ended.upgrade != rules.revision:
            raise Illegal(f"The sides have not agreed to an upgrade to revision {rules.revision}.")
        self.state, due = upgrades.upgraded_state(self.rules, self.state, rules)
        self.meta = upgrades.upgraded_meta(self.meta, rules.revision, self.state, due)
        self.rules, self.grammar = rules, _grammar_of(rules)

    def _expect_play(self, seat: str) -> None:
        status = self.status
        if status == "playing":
            return
        if self.ended and self.ended.upgrade:
            raise OutOfTurn("The game has been upgraded, and goes on under a new id. Send your orders again there.")
        if ended := self.ended:
            raise OutOfTurn("The game goes on as a fork." if ended.reason == "forked" else "The game is over.")
        if status == "rolling":
            raise OutOfTurn("The game is waiting for dice.")
        if not self.has_joined(seat):
            raise OutOfTurn('Join the game first: send "join" and a phrase of your own.')
        absent = [self.rules.named(prompt.seat) for prompt in self.due]
        raise OutOfTurn(f"The game starts when {' and '.join(absent)} {'have' if absent[1:] else 'has'} joined.")

    def _substitute(self, seat: str, name: str) -> None:
        meta, side = self.meta, self.rules.seats[seat]
        if self.state is not None:
            self._update_turn(seat, self._forget_orders(seat))
            meta.at_stop, meta.since_stop = msgspec.msgpack.encode(self.state), []
        meta.seats[seat].name = name
        meta.draw_offers = [each for each in meta.draw_offers if each != side]
        meta.timing = meta.timing.restarted(seat).changed(seat, away=False).without_offer(side)
        meta.tell(f"The {self.rules.named(seat)} seat has a new player: {name}.")
        forks.let_lapse(meta, meta.seq + 1)
        upgrades.on_substitute(meta, self.rules, side)

    def _forget_orders(self, *seats: str) -> tuple[Prompt, ...]:
        """Clears the seats' standing orders, and returns who is due then."""
        try:
            for seat in seats:
                self.rules.substitute(self.state, seat)
            return tuple(self.rules.due(self.state))
        except Exception as error:
            self._roll_back()
            raise RulesBug("the rules failed on a substitute") from error

    def _change_clock(self, change: ClockChange) -> list[Entry]:
        self.meta.timing = change.timing
        self.meta.announce(change.text)
        loser = change.loser
        return [self._end("clock", resignation.winner_over(self.meta, self.rules, loser))] if loser else []

    def _logged(self, entries: list[Entry]) -> list[Entry]:
        self.meta.seq += len(entries)
        if self.status == "playing" and not self.is_provisional:
            self.meta.fork_points.append(self.meta.seq)
        return entries

    def _run(self, played: PlayedOrder, order: Order | None, dice: DiceSource) -> list[Entry]:
        """Gives an order, or the start, to the rules. Returns the rolls and the ending that follow it in the log."""
        meta = self.meta
        logged = len(meta.waiting_rolls)
        table = RecordingTable(meta, played.seq, dice)
        try:
            if order is None:
                self.state = self.rules.start(table)
                for side, points in meta.sides.points.items() if meta.sides else ():
                    self.rules.give_points(self.state, side, points, table)
            elif isinstance(order, builtin.Resign):
                resignation.drop_out(meta, self.rules, self.state, played, table)
            else:
                self.rules.apply(self.state, played.seat, order, table)
            due = tuple(self.rules.due(self.state))
            result = self.rules.result(self.state)
        except DiceNotReady:
            self._roll_back()
            meta.waiting, meta.waiting_rolls = played, table.rolls
            return list(table.rolls[logged:])
        except Exception as error:
            self._roll_back()
            if isinstance(error, OutOfDice) or (isinstance(error, Refusal) and not table.rolls):
                raise
            raise RulesBug(f"the rules failed on {played.text or 'the start'!r}") from error

        meta.waiting, meta.waiting_rolls, meta.rolls = None, [], table.counts
        meta.report += table.lines
        meta.opened += table.opened
        if played.detail:
            meta.add_announcement(played.detail)
        if played.in_turn or table.rolls:
            forks.let_lapse(meta, played.seq)
            draws.on_play(meta, self.rules, self.rules.seats[played.seat], played.seq)
        actor = meta.seats[played.seat]
        if played.in_turn:
            actor.last_order = played.seq
        actor.while_waiting = 0 if played.in_turn or table.rolls or order is None else actor.while_waiting + 1
        handed_off = self._update_turn(played.seat, due, played.audience)
        if order is None or table.rolls or table.revealed or handed_off or undo.too_deep(meta, played):
            meta.at_stop, meta.since_stop = msgspec.msgpack.encode(self.state) if self.may_go_back else b"", []
        else:
            played.undo_barred = table.undo_barred
            meta.since_stop.append(played)
        return [*table.rolls[logged:], self._end("rules", result.winner)] if result else [*table.rolls[logged:]]

    def _update_turn(self, actor: str, due: Sequence[Prompt], audience: str = ALL) -> bool:
        return update_turn(self.meta, self.rules.seats, actor, tuple(due), audience, whole_report=self.whole_report)

    def _roll_back(self) -> None:
        self.state = undo.rebuilt(self.rules, self.grammar, self.meta, self.meta.since_stop)

    def _end(
        self,
        reason: str,
        winner: str | None,
        *,
        scored: bool = True,
        player_left: bool = False,
        upgrade: int | None = None,
    ) -> Ended:
        scores = {} if self.state is None or not scored else self.rules.scores(self.state)
        self.meta.ended = Ended(reason, winner, scores, player_left, upgrade)
        return self.meta.ended
