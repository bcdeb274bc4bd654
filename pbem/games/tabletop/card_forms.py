"""The suggestions and forms for the orders in `card_orders.py`."""

from collections.abc import Iterable, Iterator

from pbem.engine.blanks import Blank
from pbem.engine.contract import Offer
from pbem.engine.forms import write
from pbem.engine.orders import Order
from pbem.games.tabletop import card_orders as orders
from pbem.games.tabletop.card_page import CardPage
from pbem.games.tabletop.moving_cards import names
from pbem.games.umpire.offers import fillable
from pbem.games.umpire.words import as_written, by_name, labels_for

_Choices = dict[str, dict[str, str]]

DECKS, _HAND, _MAP = "Decks and cups", "Your cards", "Cards on the map"
_LABELS = {
    "open": "Face up",
    "other": "Into",
    "source": "Which",
    "pile": "To",
    "pieces": "Cards or counters",
    "name": "Words of its name",
}
_PRESET = 20
"""So many names fit into a line."""
_SOURCES = {"held": "From your hand", "unseen": "From your hand, face down", "discarded": "From the discards"}


def answers(page: CardPage) -> Iterator[Offer]:
    for request in page.state.requests:
        if request.holder == page.side:
            yield Offer(f"allow {request.number}", f"Allow request {request.number}")
            yield Offer(f"deny {request.number}", f"Deny request {request.number}")


def examples(page: CardPage) -> Iterator[Offer]:
    """For one deck only, since each is tried on a copy of them all."""
    decks, (other, named) = page.state.decks, next(iter(page.others.items()), ("", ""))
    for name in sorted(decks, key=lambda name: not decks[name].hands)[: bool(other)]:
        deck = decks[name]
        suggested: dict[Order, str] = {
            orders.Peek(name): f"Look at the top card of {name}",
            orders.Steal(other, name): f"Ask to take a card from {named}",
        }
        for card in deck.top_seen_by(page.side)[:1]:
            suggested[orders.Bury(name, card)] = f"Put {card} at the bottom"
        for held in deck.hand(page.side)[:1]:
            suggested[orders.Show(other, name, held.card)] = f"Show {held.card} to {named}"
            suggested[orders.Give(other, name, held.card)] = f"Give {held.card} to {named}"
            suggested[orders.DiscardAtRandom(name)] = "Discard a card at random"
        yield from (Offer(write(order), label) for order, label in suggested.items())


def forms(page: CardPage, has_map: bool) -> list[Blank]:
    """A form is left out while one of its lists would be empty."""
    decks, others = page.state.decks, page.others
    hand = [(name, held.card) for name, deck in decks.items() for held in deck.hand(page.side)]
    face_up = [(name, card) for name, deck in decks.items() for card in deck.face_up]
    seen = {name: cards for name, deck in decks.items() if (cards := deck.top_seen_by(page.side))}
    held, every = _choices(hand), {"deck": by_name(decks)}
    drawable = {"deck": by_name(name for name, deck in decks.items() if deck.size)}
    theirs = by_name(name for name, deck in decks.items() if any(each.side in others for each in deck.hands))
    listed: list[tuple[type[Order], str, str, _Choices]] = [
        (orders.PlaySaying, "Play a card, with a remark", _HAND, held),
        (orders.Show, "Show a card", _HAND, held | {"side": others}),
        (orders.ShowHand, "Show your hand", _HAND, {"side": others, "deck": held["deck"]}),
        (orders.Give, "Give a card", _HAND, held | {"side": others}),
        (orders.DiscardAtRandom, "Discard at random", _HAND, {"deck": held["deck"]}),
        (orders.Retire, "Remove a card from play", _HAND, _choices(hand + face_up) | {"source": _SOURCES}),
        (orders.Steal, "Ask to take another side's card", _HAND, {"side": others, "deck": theirs}),
        (orders.Retrieve, "Take a named card", DECKS, every),
        (orders.Peek, "Look at the top cards", DECKS, drawable),
        (orders.Burn, "Remove the top cards unseen", DECKS, drawable),
        (orders.Describe, "Give a card a text", DECKS, every),
        (orders.ReadDiscards, "See a deck's discards", DECKS, every),
    ]
    listed += [(orders.ReadCard, "Read a card", DECKS, {})] * bool(decks)
    listed += [(orders.ShuffleInto, "Shuffle one deck into another", DECKS, every | {"other": every["deck"]})] * (
        len(decks) > 1
    )
    if has_map:
        listed += [
            (orders.DrawOnto, "Draw onto the map", _MAP, drawable),
            (orders.PlaceCard, "Put a card on the map", _MAP, held),
        ]
        listed += [(orders.Collect, "Take cards off the map", _MAP, {})] * bool(page.state.on_map)
    blanks = [_blank(*each) for each in listed]
    for name, cards in seen.items():
        (deck,), fixed = by_name([name]), frozenset({"deck"})
        for order, label, preset, hint in (
            (orders.Arrange, f"Put the top of {name} in order", cards, "Cards, from the top down"),
            (orders.Bury, f"Put cards at the bottom of {name}", cards[:1], "Cards, with commas between"),
        ):
            values = {"deck": deck, "cards": names(preset[:_PRESET])}
            blanks.append(Blank(order, label, DECKS, values=values, labels={"cards": hint}, fixed=fixed))
    return fillable(blanks)


def _blank(order: type[Order], label: str, group: str, choices: _Choices) -> Blank:
    labels = labels_for(order, _LABELS)
    if order is orders.Steal:
        labels["card"] = "Card, or empty for one at random"
    required = frozenset({"source"} if order is orders.Retire else ())
    return Blank(order, label, group, choices, labels=labels, required=required)


def _choices(cards: Iterable[tuple[str, str]]) -> _Choices:
    """From pairs of a deck and a card."""
    pairs = list(cards)
    return {"deck": by_name(name for name, _ in pairs), "card": as_written(card for _, card in pairs)}
