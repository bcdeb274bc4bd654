"""The page, its suggestions and its forms. The cards' blocks are in `card_page.py`."""

from collections.abc import Iterator

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block, Grid, Notes, Track, Tracks
from pbem.engine.contract import Offer
from pbem.engine.made_up import in_order
from pbem.games.tabletop import card_forms, orders, turns
from pbem.games.tabletop.card_forms import DECKS
from pbem.games.tabletop.card_page import CardPage
from pbem.games.umpire.offers import NOTE_FORM
from pbem.games.umpire.words import by_name

_TURN = "The turn"
_CHOICE_FORM, _REVEAL_FORM, _DECK_FORM = "Write your choice", "Call a simultaneous reveal", "Fill a new deck or cup"
_TURNS_BEFORE_AN_END = 10
"""The turn from which ending the game is suggested. It is legal at any time."""
_DECKS_SUGGESTED = 20
"""Each suggestion is tried on a copy of them all."""


def blocks(cards: CardPage) -> Iterator[Block]:
    state, named = cards.state, cards.rules.named
    resigned = [Track("Resigned", ", ".join(map(named, state.kit.dropped_out)))] * bool(state.kit.dropped_out)
    yield Tracks("Standing", (Track("Turn", state.turn), Track("To move", named(state.mover)), *resigned))
    if state.note:
        yield Notes("With the turn", (state.note,))
    if state.revealed:
        yield Grid("The last reveal", ("Side", "Choice"), tuple(state.revealed))
    yield from cards.blocks()


def examples(cards: CardPage, side: str) -> Iterator[Offer]:
    state = cards.state
    yield from card_forms.answers(cards)
    if state.topic:
        yield Offer("choose My choice", _CHOICE_FORM, form=_CHOICE_FORM)
        return
    yield Offer("pass", "Pass the turn")
    for name, deck in list(state.decks.items())[:_DECKS_SUGGESTED]:
        its = in_order(name)
        yield Offer(f"draw from {its}", f"Draw from {name}")
        for held in deck.hand(side)[:1]:
            yield Offer(f"play {its} {held.card}", f"Play {held.card}")
            yield Offer(f"discard {its} {held.card}", f"Discard {held.card} face down")
            yield Offer(f"return {its} {held.card}", f"Put {held.card} back")
        yield Offer(f"shuffle {its}", f"Shuffle the discards of {name} back in")
    if cards.fuller:
        yield from card_forms.examples(cards)
    yield Offer("simultaneous Our next moves", _REVEAL_FORM, form=_REVEAL_FORM)
    if not state.decks:
        yield Offer("deck cup 1-10", _DECK_FORM, form=_DECK_FORM)
    yield Offer("note My reserve is behind the hill", NOTE_FORM, form=NOTE_FORM)
    if state.turn >= _TURNS_BEFORE_AN_END:
        yield Offer(f"report end {side}", "Report that you have won")


def forms(cards: CardPage, side: str, has_map: bool) -> Iterator[Blank]:
    state, others = cards.state, cards.others
    if state.topic:
        yield Blank(orders.Choose, _CHOICE_FORM, _TURN)
    elif side == state.mover:
        # Naming the side keeps a note that begins with "to" from being read as one.
        values, fixed = {"side": turns.next_side(cards.rules, state, side)}, frozenset({"side"})
        yield Blank(orders.PassTo, "Pass the turn, with a note", _TURN, values=values, fixed=fixed)
        if len(others) > 1:
            yield Blank(orders.PassTo, "Pass the turn to a side", _TURN, {"side": others})
    if not state.topic:
        yield Blank(orders.Simultaneous, _REVEAL_FORM, _TURN, labels={"topic": "What is to be chosen"})
    yield Blank(orders.Record, "Put a fact on the record", _TURN)
    labels, multiline = {"cards": "Cards, typed or pasted from a spreadsheet"}, frozenset({"cards"})
    if names := by_name(state.decks):
        yield Blank(orders.Draw, "Draw several", DECKS, {"deck": names}, {"count": "2"}, {"open": "Face up"})
        yield Blank(orders.Insert, "Add cards", DECKS, {"deck": names}, labels=labels, multiline=multiline)
    yield Blank(orders.MakeDeck, _DECK_FORM, DECKS, labels=labels, multiline=multiline)
    if removable := by_name(cards.removable()):
        yield Blank(orders.Remove, "Remove a deck", DECKS, {"deck": removable})
    if cards.fuller:
        yield from card_forms.forms(cards, has_map)
