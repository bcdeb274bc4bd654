"""Decks and cups: making, filling, drawing and shuffling them."""

import re
from collections import Counter

from pbem.engine.errors import Illegal, Malformed
from pbem.engine.made_up import in_order, visible
from pbem.games.tabletop import card_orders, orders
from pbem.games.tabletop.card_lists import LONGEST_CARD, MOST_CARDS, NO_CARDS, too_long, written
from pbem.games.tabletop.errata import Errata
from pbem.games.tabletop.moving_cards import (
    among,
    deck_called,
    enter_hand,
    expect_cards,
    from_top,
    plain_name,
    tell_drawn,
    turn_up,
)
from pbem.games.tabletop.state import Context, Deck, HeldCard, State
from pbem.games.umpire.words import counted

MOST_DECKS = 100
_MOST_DECKS_AT_FIRST = 20
"""Of a whole game, under revision 1."""
_MOST_CARDS_OF_A_SIDE = 5000
_MOST_TEXTS, _LONGEST_TEXT = 300, 1000
_UNQUOTED = "(?P<entry>[^,;]+)"
_QUOTED = rf' *(?:(?P<count>[0-9]{{1,4}})x )?"(?P<card>[^"]{{1,{LONGEST_CARD}}})"(?:,|$)'


def make(ctx: Context, order: orders.MakeDeck) -> None:
    decks, name = ctx.state.decks, order.name
    if name in ("from", "open"):
        raise Illegal(f'"{name}" is a word of the order "draw". Give the deck another name.')
    if name in decks:
        raise Illegal(f'There is a deck "{name}" already. To add to it, send: insert {in_order(name)} CARDS')
    if not Errata.of(ctx.rules).decks_by_side and len(decks) >= _MOST_DECKS_AT_FIRST:
        raise Illegal(f"A game holds {_MOST_DECKS_AT_FIRST} decks.")
    if sum(deck.maker == ctx.side for deck in decks.values()) >= MOST_DECKS:
        raise Illegal(f'A side can make {MOST_DECKS} decks. "remove" takes away one that has all its cards.')
    decks[name] = Deck([], [], maker=ctx.side)
    insert(ctx, orders.Insert(name, order.cards))


def insert(ctx: Context, order: orders.Insert) -> None:
    deck, errata = deck_called(ctx.state, order.deck), Errata.of(ctx.rules)
    cards = logged_cards(order.cards, MOST_CARDS - len(deck.cards), errata)
    earlier = sum(each.put_in.get(ctx.side, 0) for each in ctx.state.decks.values())
    if errata.decks_by_side and earlier + len(cards) > _MOST_CARDS_OF_A_SIDE:
        raise Illegal(f"A side can put {_MOST_CARDS_OF_A_SIDE} cards into the decks, and yours has put in {earlier}.")
    deck.cards += cards
    deck.left += cards
    deck.put_in[ctx.side] = deck.put_in.get(ctx.side, 0) + len(cards)
    ctx.tell(f"Put into {order.deck} by {ctx.name}, {counted(len(cards), 'card')}: {written(cards)}")


def remove(ctx: Context, order: orders.Remove) -> None:
    if not Errata.of(ctx.rules).remove_deck:
        raise Illegal('Under this game\'s revision of the rules a deck cannot be removed. See "offer upgrade".')
    deck = deck_called(ctx.state, order.deck)
    if not deck.maker:
        raise Illegal(f"{order.deck} came with the box, and cannot be removed.")
    if deck.size < len(deck.cards):
        raise Illegal(f"Cards have been drawn from {order.deck}. It can be removed only while all are in it.")
    if not may_remove(ctx.state, deck, ctx.side):
        raise Illegal(f"{order.deck} was made by {ctx.rules.name(deck.maker)}, so only that side can remove it.")
    del ctx.state.decks[order.deck]
    ctx.tell(f"Removed by {ctx.name}: {order.deck}, with its {counted(len(deck.cards), 'card')}.")


def may_remove(state: State, deck: Deck, side: str | None) -> bool:
    return deck.size == len(deck.cards) and deck.maker in (side, *state.kit.dropped_out)


def draw(ctx: Context, order: orders.Draw) -> None:
    deck = deck_called(ctx.state, order.deck)
    expect_cards(deck, order.deck, order.count)
    drawn = [from_top(ctx, deck, order.open) for _ in range(order.count)]
    for each in drawn:
        if order.open:
            turn_up(ctx, order.deck, each.card, "Drawn face up")
        else:
            enter_hand(ctx, deck, ctx.side, each.card, each.seen_by)
    tell_drawn(ctx, f"Drawn from {order.deck} by {ctx.name}", [each.card for each in drawn], secret=not order.open)


def burn(ctx: Context, order: card_orders.Burn) -> None:
    deck = deck_called(ctx.state, order.deck)
    expect_cards(deck, order.deck, order.count, "Remove")
    deck.retired_unseen += [HeldCard(from_top(ctx, deck, False).card, "", ctx.table.order) for _ in range(order.count)]
    ctx.tell(f"Removed from play by {ctx.name}, from the top of {order.deck}: {counted(order.count, 'card')}, unseen.")


def shuffle(ctx: Context, order: orders.Shuffle) -> None:
    deck = deck_called(ctx.state, order.deck)
    discards = [*deck.face_up, *(held.card for held in deck.face_down)]
    if not (discards or deck.top or deck.bottom):
        raise Illegal(f"{order.deck} has no discards.")
    _lose_order(deck)
    deck.left, deck.face_up, deck.face_down = deck.left + discards, [], []
    back = f"Shuffled back into {order.deck} by {ctx.name}: {counted(len(discards), 'card')}."
    ctx.tell(back if discards else f"Shuffled by {ctx.name}: {order.deck}.")


def _lose_order(deck: Deck) -> None:
    deck.left, deck.top, deck.bottom = deck.left + [fixed.card for fixed in (*deck.top, *deck.bottom)], [], []


def shuffle_into(ctx: Context, order: card_orders.ShuffleInto) -> None:
    source, target = deck_called(ctx.state, order.deck), deck_called(ctx.state, order.other)
    if source is target:
        raise Illegal(f"Name two decks. To shuffle this one, send: shuffle {in_order(order.deck)}")
    on_map = any(each.deck == order.deck for each in ctx.state.on_map.values())
    if source.hands or source.face_down or source.retired_unseen or on_map:
        raise Illegal(f"Some cards of {order.deck} are held, face down or on the map. It would show which they are.")
    added = [] if source.shared and target.shared and source.cards == target.cards else source.cards
    if len(target.cards) + len(added) > MOST_CARDS:
        raise Illegal(f"A deck holds {MOST_CARDS} cards.")
    _lose_order(source)
    _lose_order(target)
    target.cards, target.shared = target.cards + added, target.shared or source.shared
    target.left += source.left + source.face_up
    target.retired += source.retired
    target.put_in = dict(Counter(target.put_in) + Counter(source.put_in))
    target.texts = source.texts | target.texts
    target.private, target.from_box = target.private or source.private, target.from_box or source.from_box
    target.maker = source.maker and target.maker  # so that nobody can remove the box's cards
    del ctx.state.decks[order.deck]
    moved = counted(len(source.left) + len(source.face_up), "card")
    ctx.tell(f"Shuffled into {order.other} by {ctx.name}: {order.deck}, with its {moved}.")


def describe(ctx: Context, order: card_orders.Describe) -> None:
    deck, text = deck_called(ctx.state, order.deck), visible(order.text)
    if (card := among(ctx, order.card, deck.cards)) is None:
        raise Illegal(f'{order.deck} has no card "{order.card[:LONGEST_CARD]}".')
    if len(text) > _LONGEST_TEXT:
        raise Illegal(f"A card's text has at most {_LONGEST_TEXT} characters, and this has {len(text)}.")
    deck.texts.pop(card, None)
    if sum(side == ctx.side for each in ctx.state.decks.values() for side, _ in each.texts.values()) >= _MOST_TEXTS:
        raise Illegal(f"A side can describe {_MOST_TEXTS} cards.")
    deck.texts[card] = ctx.side, text
    ctx.tell(f"Described by {ctx.name}, {card} of {order.deck}: {text}")


def logged_cards(text: str, room: int, errata: Errata) -> list[str]:
    """Reads a list as the log holds it. `card_lists` turns what players type into such a list."""
    cards: list[str] = []
    for found in re.finditer(f"{_QUOTED}|{_UNQUOTED}" if errata.quoted_cards else _UNQUOTED, text):
        cards += _unquoted(plain_name(found["entry"])) if found["entry"] else [found["card"]] * int(found["count"] or 1)
        if len(cards) > room:
            raise Illegal(f"A deck holds {MOST_CARDS} cards.")
    if not cards or not all(cards):
        raise Malformed(NO_CARDS)
    return cards


def _unquoted(entry: str) -> list[str]:
    if len(entry) > LONGEST_CARD:
        raise too_long(entry)
    run = re.fullmatch(r"([0-9]{1,4}) ?[-–] ?([0-9]{1,4})", entry)
    if run and int(run[1]) < int(run[2]):  # a counter's values, such as 2-4, are written "1x 2-4"
        return [str(number) for number in range(int(run[1]), int(run[2]) + 1)]
    copies = re.fullmatch(r"([0-9]{1,4}) ?[xX×] (.+)", entry)
    return [plain_name(copies[2])] * int(copies[1]) if copies else [entry] * bool(entry)
