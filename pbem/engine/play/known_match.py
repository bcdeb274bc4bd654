"""A copy of a match that holds only what one side knows, and plays orders as far as that knowledge goes.

Whether an order would roll or reveal can itself be a secret, so nothing here is ever tried on the true state.
"""

from collections.abc import Sequence
from typing import Any, Literal, NoReturn

import msgspec

from pbem.engine.blocks import Block
from pbem.engine.contract import ALL, UMPIRE, Forecast, Prompt, Supposition
from pbem.engine.errors import OutOfTurn, Refusal
from pbem.engine.forms import write
from pbem.engine.language import builtin_orders as builtin
from pbem.engine.orders import Order
from pbem.engine.play.entries import DiceRequest, DiceSource, Entry
from pbem.engine.play.faults import DiceNotReady, RulesBug
from pbem.engine.play.match import Match
from pbem.engine.play.meta import MatchMeta, SeatRecord
from pbem.engine.play.recording_table import RecordingTable
from pbem.engine.play.turns import calls_of

StopCause = Literal["die", "reveal", "hand-off", "other"]

_REVEALS = "It cannot be undone, and what comes of it may depend on a die or on something hidden."
_HANDS_OFF = "It hands the game on, and cannot be undone."
_MAY_END = "It may end the game."
_NOT_A_MOVE = "It is not a move, so a preview does not try it."
_REAL_UNDO = "It would take back an order that was really played, which a preview does not do."


class PreviewStop(msgspec.Struct, frozen=True):
    """The order before which a preview ends."""

    line: str
    cause: StopCause
    reason: str
    cost: str = ""
    odds: tuple[Block, ...] = ()


class PreviewedOrder(msgspec.Struct, frozen=True):
    line: str
    cost: str = ""


def no_dice(request: DiceRequest) -> NoReturn:
    raise DiceNotReady(request)


class KnownMatch(Match):
    """Read it like any match, for its own seat. An order that it cannot foresee is refused, and kept in `stop`."""

    def __init__(self, match: Match, seat: str) -> None:
        """Leaves `match` alone. Raises a `Refusal` if it is not being played, or if its rules have no previews."""
        super().__init__(match.rules, clock=match.clock, whole_report=True)
        match._expect_play(seat)  # noqa: SLF001 - this is a Match too
        if match.is_provisional:
            raise Refusal("There is nothing to preview until the sides are settled.")
        rules, real, side = match.rules, match.meta, match.rules.seats[seat]
        if (known := rules.known_state(match.state, side)) is None:
            raise Refusal("This game has no previews.")
        self.seat = seat
        self.played: list[PreviewedOrder] = []
        self.stop: PreviewStop | None = None
        self.state = self._copy_of(known)
        self._others = [
            prompt if side in (rules.seats[prompt.seat], UMPIRE) else Prompt(prompt.seat, prompt.public, prompt.public)
            for prompt in real.due
            if prompt.seat != seat
        ]
        self.meta = MatchMeta(real.seq, forks=real.forks, dropped_out=list(real.dropped_out), timing=real.timing)
        self.meta.seats = {each: SeatRecord(record.name, picture=record.picture) for each, record in real.seats.items()}
        self._start_here()

    @property
    def due(self) -> Sequence[Prompt]:
        """What the copy would ask of the others is only a guess, so they are shown as they really are."""
        return [*(prompt for prompt in self.meta.due if prompt.seat == self.seat), *self._others]

    def suppose_turn(self, orders: Sequence[Order] = (), *, in_turn: bool = False) -> Supposition | None:
        """Goes on to the seat's next decision, if the rules can tell what that will be. A due seat needs `in_turn`."""
        if self.is_due(self.seat) and not in_turn:
            return None
        if not (supposed := self.rules.suppose_turn(self.state, self.seat, orders)):
            return None
        self._others = []
        self._start_here()
        return supposed

    def play(self, seat: str, order: Order, via: str, dice: DiceSource, *, detail: str = "") -> list[Entry]:
        if isinstance(order, builtin.ORDERS):
            self._stop_before(order, "other", _NOT_A_MOVE)
        forecast = self._foresee(order)
        entries = super().play(seat, order, via, dice)
        self.played.append(PreviewedOrder(write(order), forecast.cost))
        return entries

    def play_clock_order(self, seat: str, text: str, dice: DiceSource) -> list[Entry]:
        self._stop_before(builtin.ClaimWin(), "other", _NOT_A_MOVE)

    def undo(self, seat: str, *, logged: bool = False) -> list[Entry]:
        if not self.played:
            self._stop_before(builtin.Undo(), "other", _REAL_UNDO)
        entries = super().undo(seat)
        self.played.pop()
        return entries

    def _foresee(self, order: Order) -> Forecast:
        """Tries the order on a further copy. Raises its refusal, or stops if the side cannot tell what comes of it."""
        rules, seat, trial = self.rules, self.seat, self._copy_of(self.state)
        table = RecordingTable(self.meta, self.seq + 1, no_dice)
        die, hands_off, ends = None, False, False
        try:
            rules.apply(trial, seat, order, table)
            hands_off, ends = calls_of(rules.due(trial)) != calls_of(self.meta.due), bool(rules.result(trial))
        except DiceNotReady as needed:
            (die,) = needed.args
        except Refusal:
            raise
        except Exception as error:
            # Rules that go on to read a secret may well fail for the lack of it.
            if not (table.revealed or rules.forecast(self.state, seat, order).turns_on_secret):
                raise RulesBug(f"the rules failed on a preview of {write(order)!r}") from error
        forecast = rules.forecast(self.state, seat, order)
        if die:
            known = die.audience in (ALL, rules.seats[seat]) and not (table.revealed and forecast.turns_on_secret)
            dice = f"{die.count}d{die.sides}" if known else "dice"
            self._stop_before(order, "die", f"It leads to a roll of {dice}, and cannot be undone.", forecast)
        if ends:
            self._stop_before(order, "hand-off", _MAY_END, forecast)
        if forecast.turns_on_secret is False:
            return forecast
        if forecast.turns_on_secret or table.revealed or table.undo_barred:
            self._stop_before(order, "reveal", _REVEALS, forecast)
        if hands_off:
            self._stop_before(order, "hand-off", _HANDS_OFF, forecast)
        return forecast

    def _stop_before(self, order: Order, cause: StopCause, reason: str, forecast: Forecast | None = None) -> NoReturn:
        cost, odds, _ = forecast or Forecast()
        self.stop = PreviewStop(write(order), cause, reason, cost, tuple(odds))
        raise OutOfTurn(reason)  # which `try` does not skip

    def _start_here(self) -> None:
        self.meta.at_stop, self.meta.due = msgspec.msgpack.encode(self.state), tuple(self.rules.due(self.state))

    def _copy_of(self, state: object) -> Any:
        return msgspec.msgpack.decode(msgspec.msgpack.encode(state), type=self.rules.state_type)
