"""Cards and a cup's counters on the board. Each is one of the game's units, for which the kit keeps a piece.

Only a game with a box loads this.
"""

from collections.abc import Sequence
from typing import Any, cast

from msgspec.structs import replace

from pbem.engine.box_art import card_key
from pbem.engine.errors import Illegal
from pbem.engine.maps import MapPoint
from pbem.engine.orders import Order
from pbem.games.tabletop import card_orders
from pbem.games.tabletop.box_cards import BoxCards
from pbem.games.tabletop.moving_cards import (
    deck_called,
    enter_hand,
    expect_cards,
    from_top,
    held_card,
    leave_hand,
    tell_card,
    tell_drawn,
)
from pbem.games.tabletop.state import CardOnMap, Context, HeldCard, State
from pbem.games.umpire.base import AnyRules, Handlers
from pbem.games.umpire.board import logged
from pbem.games.umpire.board.equipment import Equipment
from pbem.games.umpire.board.expanding import place_and_face
from pbem.games.umpire.board.orders import Delete
from pbem.games.umpire.board.position import Position
from pbem.games.umpire.board.reading import PieceReader, PlaceReader, straight
from pbem.games.umpire.board_state import Piece, Unit
from pbem.games.umpire.rules import UmpireRules

MOST_ON_MAP = 500
"""Cards and counters that one side has put there."""
_Placing = card_orders.DrawOnto | card_orders.PlaceCard
_PILES = {"hand": "into its hand of", "discards": "onto the discards of", "deck": "back into"}


def _equipment(rules: AnyRules) -> Equipment:
    board = cast(UmpireRules[Any, Any], rules).board
    assert board
    return board.equipment


def _position(rules: AnyRules, state: State) -> Position:
    assert state.kit.board
    return Position.of(_equipment(rules), state.kit.board)


def _card_of(state: State, piece: Piece) -> CardOnMap:
    if piece.unit not in state.on_map:
        raise Illegal(f'"{piece.id}" came from no deck or cup. To put it away, use "delete".')
    return state.on_map[piece.unit]


class CardsOnMap:
    def __init__(self, cards: BoxCards) -> None:
        self._cards = cards
        self.handlers: Handlers = {
            card_orders.DrawOnto: self.draw,
            card_orders.PlaceCard: self.place,
            card_orders.Collect: self.collect,
        }

    def expand(self, rules: AnyRules, state: State, side: str, order: Order) -> Sequence[Order]:
        """Makes places and pieces exact, as the board's own orders do."""
        if isinstance(order, _Placing):
            place, face_down = place_and_face(PlaceReader(_equipment(rules), side), order.place)
            return (replace(order, place=place, face_down=order.face_down or face_down),)
        if isinstance(order, card_orders.Collect):
            pieces = PieceReader(_position(rules, state), side).pieces(straight(order.pieces))
            for piece in pieces:
                _card_of(state, piece)
            return [replace(order, pieces=logged.quoted(piece.id)) for piece in pieces]
        if isinstance(order, Delete):
            for piece in logged.pieces(_position(rules, state), side, order.pieces):
                if piece.unit:
                    raise Illegal(f'"{piece.id}" came from a deck or a cup. Send: collect "{piece.id}" to deck')
        return (order,)

    def draw(self, ctx: Context, order: card_orders.DrawOnto) -> None:
        deck = deck_called(ctx.state, order.deck)
        expect_cards(deck, order.deck, order.count)
        at, secret = self._destination(ctx, order, order.count)
        drawn = [from_top(ctx, deck, not secret).card for _ in range(order.count)]
        for card in drawn:
            self._put(ctx, order, card, at, secret)
        ctx.table.reveal()
        tell_drawn(ctx, f"Drawn from {order.deck} onto the map by {ctx.name}", drawn, secret=secret)

    def place(self, ctx: Context, order: card_orders.PlaceCard) -> None:
        held = held_card(ctx, order.deck, order.card)
        at, secret = self._destination(ctx, order, 1)
        leave_hand(ctx, ctx.state.decks[order.deck], held, () if secret else None)
        self._put(ctx, order, held.card, at, secret)
        tell_card(ctx, f"Put on the map by {ctx.name}, from its hand of {order.deck}", held.card, secret=secret)

    def _destination(self, ctx: Context, order: _Placing, count: int) -> tuple[MapPoint, bool]:
        """The point, and whether other sides will not see the cards there."""
        if sum(each.placed_by == ctx.side for each in ctx.state.on_map.values()) + count > MOST_ON_MAP:
            raise Illegal(f'A side can have {MOST_ON_MAP} cards on the map. Make room with "collect".')
        equipment = _equipment(ctx.rules)
        at = logged.place(equipment, ctx.side, order.place)
        return at, order.face_down or bool(equipment.owner(at.map))

    def _put(self, ctx: Context, order: _Placing, card: str, at: MapPoint, secret: bool) -> None:
        state, equipment = ctx.state, _equipment(ctx.rules)
        state.last_placed += 1
        unit = Unit(f"card {state.last_placed}", card, ctx.side, at=at, secrecy="face-down" if order.face_down else "")
        kind = equipment.kinds.get(card)
        if printed := self._cards.printed(state.decks[order.deck], card):
            kind = equipment.kinds.get(printed.card.name) if printed.card.kind is None else printed.card.kind
            unit = replace(unit, name=printed.card.name, size=printed.card.size, picture=card_key(*printed[:2]))
        if kind is not None:
            owner = "" if secret else equipment.box.kinds[kind].side
            unit = replace(unit, kind=kind, side=owner or ctx.side)
        state.on_map[unit.key] = CardOnMap(order.deck, card, ctx.side, unit)

    def collect(self, ctx: Context, order: card_orders.Collect) -> None:
        for piece in logged.pieces(_position(ctx.rules, ctx.state), ctx.side, order.pieces):
            placed, secret = _card_of(ctx.state, piece), bool(piece.holder)
            del ctx.state.on_map[piece.unit]
            deck, card = ctx.state.decks[placed.deck], placed.card
            deck.private = deck.private or secret
            if order.pile == "hand":
                enter_hand(ctx, deck, ctx.side, card, () if secret else ctx.rules.sides)
                deck.glimpsed = True
            elif order.pile == "deck":
                deck.left.append(card)
            elif secret:
                deck.face_down.append(HeldCard(card, ctx.side, ctx.table.order))
            else:
                deck.face_up.append(card)
            tell_card(ctx, f"Taken off the map by {ctx.name}, {_PILES[order.pile]} {placed.deck}", card, secret=secret)
        ctx.table.reveal()  # another side's later order may rely on it
