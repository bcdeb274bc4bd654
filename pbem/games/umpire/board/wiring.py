"""`Board`: all that `UmpireRules` calls in a game that has a board.

A typed order goes through `reading.py` and `expanding.py`, and is logged as `logged.py` writes it. Its handler, in
`pieces.py` or `aids.py`, changes the `Position` through an `Actor`, which also writes the report.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import Any, ClassVar, cast

import msgspec

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block, Notes
from pbem.engine.box import BoxData
from pbem.engine.contract import UMPIRE, Offer, View
from pbem.engine.errors import Malformed, OutOfTurn
from pbem.engine.forms import form_of, write
from pbem.engine.free_board import FreeBoard
from pbem.engine.orders import Order
from pbem.games.umpire.base import AnyContext, AnyRules, OrderContext
from pbem.games.umpire.board import aids, expanding, orders, page, pieces, questions, secrets, setting_up
from pbem.games.umpire.board.changes import Actor
from pbem.games.umpire.board.equipment import Equipment
from pbem.games.umpire.board.reading import PlaceReader
from pbem.games.umpire.board_state import BoardState
from pbem.games.umpire.dry_run import DryRunTable
from pbem.games.umpire.orders import ActFor, is_public
from pbem.games.umpire.state import BaseState, copied

_HANDLERS: dict[type[Order], Callable[[Actor, Any], None]] = {
    orders.MovePieces: pieces.move,
    orders.Restack: pieces.restack,
    orders.Flip: pieces.flip,
    orders.Rotate: pieces.rotate,
    orders.Label: pieces.label,
    orders.Mark: pieces.mark,
    orders.Unmark: pieces.unmark,
    orders.Take: pieces.take,
    orders.Make: pieces.make,
    orders.Eliminate: pieces.eliminate,
    orders.Restore: pieces.restore,
    orders.Delete: pieces.delete,
    orders.Conceal: pieces.set_secrecy,
    orders.Hide: pieces.set_secrecy,
    orders.Expose: pieces.set_secrecy,
    orders.SetTrack: aids.set_track,
    orders.MakeCounter: aids.make_counter,
    orders.Remark: aids.remark,
    orders.RollOn: aids.roll_on,
    orders.Together: aids.together,
    orders.Ready: aids.ready,
    orders.Prepare: setting_up.prepare,
}
_ORDERS: tuple[type[Order], ...] = (*page.FORMS, orders.Ready, orders.RevealPieces, orders.Prepare)


@cache
def _with_prefix(order: type[Order]) -> type[Order]:
    namespace = {"syntax": f"board {order.syntax}", "__doc__": order.__doc__}
    return cast(type[Order], msgspec.defstruct(order.__name__, (), bases=(order,), namespace=namespace, frozen=True))


def _as(kind: type[Order], order: Order) -> Order:
    return order if type(order) is kind else kind(*msgspec.structs.astuple(order))


def board_of(state: BaseState) -> BoardState:
    assert state.kit.board
    return state.kit.board


class Board:
    handlers = _HANDLERS
    extra_orders: ClassVar[tuple[type[Order], ...]] = ()

    def __init__(self, data: BoxData, taken: Collection[str]) -> None:
        """`taken` are the verbs of the game's own orders. The board's orders with those verbs begin with `board`."""
        self.equipment = Equipment(data)
        known = (*_ORDERS, *self.extra_orders)
        self._spelled = {each: _with_prefix(each) if form_of(each).verb in taken else each for each in known}
        self.orders = {spelled: plain for plain, spelled in self._spelled.items()}
        """Each order as this game's grammar has it, with its plain class."""
        self._prefixed = tuple(sorted({form_of(each).verb for each in known} & set(taken)))
        self.tables = [page.table_block(name, data.components.tables[at]) for name, at in self.equipment.tables.items()]

    def equipment_in(self, state: BaseState) -> Equipment:
        return self.equipment

    def _equipment_shown(self, boards: Sequence[FreeBoard]) -> Equipment:
        return self.equipment

    def _expanded(self, state: BaseState, side: str, order: Order) -> Sequence[Order]:
        return expanding.expand(self.equipment, board_of(state), side, order)

    def start(self) -> BoardState:
        return setting_up.laid_out(self.equipment)

    def expand(self, state: BaseState, side: str, order: Order) -> Sequence[Order]:
        meant = self._expanded(state, side, _as(self.orders[type(order)], order))
        return [_as(self._spelled[type(each)], each) for each in meant]

    def play(self, ctx: AnyContext, order: Order) -> None:
        if (handler := self.handlers.get(self.orders[type(order)])) is None:
            raise Malformed(f'"{write(order)[:80]}" is not an order that a log holds.')
        handler(self._actor(ctx), order)

    def after_order(self, ctx: AnyContext, order: Order) -> None:
        if not isinstance(order, orders.Prepare):
            board_of(ctx.state).awaited.clear()
        self.follow_units(ctx)
        if isinstance(order, ActFor) and type(order.order) in self.orders:
            ctx.table.reveal()  # the player's undo could renumber the pieces that it names
        if is_public(order):  # undo has stopped, so no earlier order can be played anew
            board_of(ctx.state).touched.clear()

    def follow_units(self, ctx: AnyContext) -> None:
        setting_up.follow_units(self._server(ctx), ctx.rules.units(ctx.state))

    def _actor(self, ctx: AnyContext) -> Actor:
        return Actor(self.equipment_in(ctx.state), board_of(ctx.state), ctx, ctx.side, self._subject(ctx))

    def _server(self, ctx: AnyContext, *, quiet: bool = False) -> Actor:
        return Actor(self.equipment_in(ctx.state), board_of(ctx.state), ctx, "", "The server", quiet)

    def _subject(self, ctx: AnyContext) -> str:
        """How the report's sentences name the acting side."""
        return ctx.rules.title(ctx.side)

    def forget_secrets(self, rules: AnyRules, state: BaseState, side: str) -> None:
        """For a copy from which the game has taken its own secrets already."""
        board, seats = board_of(state), rules.seats_of(side)
        had_units = bool(board.units)
        secrets.forget(self.equipment_in(state), board, side, seats)
        if had_units:  # so that no piece follows a unit's loss of its secrets
            self.follow_units(OrderContext(rules, followed := copied(state), seats[0], DryRunTable()))
            board.units = board_of(followed).units

    def only_shows_own(self, order: Order) -> bool:
        return isinstance(order, orders.Expose)

    def odds(self, state: BaseState, order: Order) -> Sequence[Block]:
        return aids.odds(self.equipment_in(state), order) if isinstance(order, orders.RollOn) else ()

    def blocks(self, rules: AnyRules, state: BaseState, side: str | None) -> Iterator[Block]:
        yield from page.blocks(self.equipment_in(state), board_of(state), side, rules.sides, self._prefixed)
        yield from self.tables
        if lines := self.equipment.box.rules:
            yield Notes("Rules of the game", lines, reference=True)

    def offers(self, state: BaseState, side: str) -> Iterator[Offer]:
        if side in board_of(state).playing:
            yield Offer(write(self._spelled[orders.Ready]()), "Ready", stops_undo=True)
        for order in page.examples(self.equipment_in(state), board_of(state), side) if side != UMPIRE else ():
            label, final = page.FORMS[type(order)][0], order.public or isinstance(order, orders.Expose)
            yield Offer(write(_as(self._spelled[type(order)], order)), label, stops_undo=final, form=label)

    def forms(self, state: BaseState) -> Iterator[Blank]:
        return page.forms(self.equipment_in(state), board_of(state), self._spelled)

    def names(self, state: BaseState, side: str) -> list[str]:
        return list(page.names(self.equipment_in(state), board_of(state), side))

    def answer(self, view: View, question: Order) -> Sequence[Block]:
        boards = [block for block in view.blocks if isinstance(block, FreeBoard)]
        if not boards and self.equipment.maps_of(None):
            raise OutOfTurn('Set-up comes first: every side sends "accept".')
        owners = {board.layout.owner for board in boards} - {""}
        side = UMPIRE if len(owners) > 1 else next(iter(owners), None)
        return questions.answer(PlaceReader(self._equipment_shown(boards), side), boards, question)
