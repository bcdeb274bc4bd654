"""The rules of the tabletop module: the umpire kit, with turns and decks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block
from pbem.engine.box import BoxData, SecretPart
from pbem.engine.box_data import box_data
from pbem.engine.contract import Json, Offer, Table
from pbem.engine.orders import Order
from pbem.engine.planning import DecisionKind
from pbem.games.tabletop import card_orders, decks, disambiguation, hands, orders, page, peeking, secrets, sides, turns
from pbem.games.tabletop.box_cards import BoxCards
from pbem.games.tabletop.card_page import CardPage
from pbem.games.tabletop.errata import Errata
from pbem.games.tabletop.state import Context, State
from pbem.games.umpire.base import Decision, Handlers
from pbem.games.umpire.board_state import Unit
from pbem.games.umpire.module import team_seats
from pbem.games.umpire.rules import UmpireRules
from pbem.games.umpire.settings import DataStruct

if TYPE_CHECKING:
    from pbem.games.tabletop.cards_on_map import CardsOnMap

_FULLER_DECKS: Handlers = {
    card_orders.PlaySaying: hands.play,
    card_orders.DiscardAtRandom: hands.discard_at_random,
    card_orders.Retire: hands.retire,
    card_orders.Retrieve: hands.retrieve,
    card_orders.Give: hands.give,
    card_orders.ShowHand: hands.show_hand,
    card_orders.Show: hands.show,
    card_orders.Steal: hands.ask,
    card_orders.Allow: hands.allow,
    card_orders.Deny: hands.deny,
    card_orders.Peek: peeking.peek,
    card_orders.Arrange: peeking.arrange,
    card_orders.Bury: peeking.bury,
    card_orders.Burn: decks.burn,
    card_orders.ShuffleInto: decks.shuffle_into,
    card_orders.Describe: decks.describe,
}
"""They come first in the grammar, since the older forms of their verbs would take any text for a card's name."""


class TabletopRules(UmpireRules[State, DataStruct]):
    state_type = State
    own_decisions = (
        DecisionKind("turn", "your next turn", may_not_come=False),
        DecisionKind("request", "a request for your cards", ("allow", "deny")),
    )
    data_type = DataStruct
    has_setup = False
    plays_on = True
    handlers = {
        orders.PassTo: turns.pass_to,
        orders.Pass: turns.pass_on,
        orders.Record: turns.record,
        orders.Simultaneous: turns.call,
        orders.MakeDeck: decks.make,
        orders.Insert: decks.insert,
        orders.Remove: decks.remove,
        orders.Draw: decks.draw,
        orders.PlayCard: hands.play,
        orders.Discard: hands.discard,
        orders.Return: hands.put_back,
        orders.Shuffle: decks.shuffle,
    }
    sealed_orders = (orders.Choose,)
    forget_secrets = staticmethod(secrets.forget)
    foreseeable = (orders.PlayCard, orders.Discard, orders.MakeDeck, orders.Insert, card_orders.PlaySaying)
    resolve = staticmethod(turns.reveal)
    after_order = staticmethod(hands.let_requests_lapse)

    def __init__(self, revision: int, options: Json, data: Json) -> None:
        self.box = box_data(data) if revision > 1 else None
        self.seats = team_seats(sides.in_turn_order(options, self.box.components.sides if self.box else ()))
        self.vocabulary = {orders.SIDE: self._read_side} if Errata(revision).pass_names_a_side else {}
        self.cards = BoxCards(self.box)
        self.on_map: CardsOnMap | None = None
        if Errata(revision).fuller_decks:
            self.handlers = {**_FULLER_DECKS, **self.handlers}
            self.questions = {
                card_orders.ReadCard: CardPage.read_card,
                card_orders.ReadDiscards: CardPage.read_discards,
            }
        if self.box and self.box.setup.maps:
            from pbem.games.tabletop import cards_on_map  # a game with no board never loads the board

            self.on_map = cards_on_map.CardsOnMap(self.cards)
            self.handlers = {**self.on_map.handlers, **self.handlers}
        super().__init__(revision, options, data)

    def begin(self, ctx: Context) -> None:
        ctx.state.decks = self.cards.decks()
        turns.begin(ctx)

    def take_secret_cards(self, ctx: Context, part: SecretPart) -> None:
        self.cards.take_secret(ctx, part)

    def units(self, state: State) -> Iterable[Unit]:
        return [each.unit for each in state.on_map.values()]

    def board_data(self, options: Json, data: Json) -> BoxData | None:
        return self.box

    def decisions(self, state: State) -> Iterator[Decision]:
        yield from hands.decisions(self, state)
        if not state.topic and not state.kit.is_reported("End"):
            text = f'Turn {state.turn} is yours. Play it on the board, then send "pass".'
            yield Decision(state.mover, f"turn {state.turn}", text, f"Playing turn {state.turn}.", "pass")

    def names_in_use(self, state: State, seat: str, order: Order) -> Iterable[str]:
        return state.decks

    def expand(self, state: State, seat: str, order: Order) -> Sequence[Order]:
        side = self.seats[seat]
        if isinstance(order, orders.Pass | orders.PassTo):
            return (disambiguation.of_pass(order, self.sides, self.rivals(state, side)),)
        expanded = super().expand(state, seat, order)
        meant = [disambiguation.of_cards(each, state, side, Errata.of(self)) for each in expanded]
        if self.on_map is None:
            return meant
        return [part for each in meant for part in self.on_map.expand(self, state, side, each)]

    def _read_side(self, words: str) -> str | None:
        return side if (side := words.replace(" ", "-").removesuffix(":")) in self.sides else None

    def sealed_round(self, state: State) -> str | None:
        return state.topic and f"Reveal {state.reveals}, {state.topic}"

    def drop_out(self, state: State, seat: str, table: Table) -> None:
        super().drop_out(state, seat, table)
        hands.let_requests_lapse(ctx := Context(self, state, seat, table))
        if state.mover == ctx.side and not state.kit.over:
            turns.skip(ctx)

    def examples(self, state: State, seat: str) -> Iterable[Offer]:
        return page.examples(self.facts(state, self.seats[seat]), self.seats[seat])

    def forms(self, state: State, seat: str) -> Iterable[Blank]:
        return page.forms(self.facts(state, self.seats[seat]), self.seats[seat], self.on_map is not None)

    def blocks(self, state: State, side: str | None) -> Iterable[Block]:
        return page.blocks(self.facts(state, side))

    def facts(self, state: State, side: str | None) -> CardPage:
        return CardPage(self, self.cards, state, side)

    def game_date(self, state: State) -> str:
        return f"turn {state.turn}"
