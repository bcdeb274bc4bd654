"""The cards and decks that come with a box. In a game's state a card is only a name, so each gets one of its own."""

from collections.abc import Callable, Iterable
from itertools import count
from operator import itemgetter
from typing import NamedTuple

from pbem.engine import box_shares
from pbem.engine.box import NO_PILE, BoxCard, BoxData, SecretPart
from pbem.engine.errors import Illegal
from pbem.engine.made_up import LONGEST_NAME, name_key
from pbem.games.tabletop.moving_cards import enter_hand, plain_name
from pbem.games.tabletop.state import Context, Deck, State

_WORDS_OF_ORDERS = (
    "as",
    "at",
    "discarded",
    "face-down",
    "from",
    "held",
    "into",
    "onto",
    "open",
    "saying",
    "to",
    "unseen",
)


class Printed(NamedTuple):
    """A card as the box has it."""

    deck: int
    number: int
    card: BoxCard


class BoxCards:
    def __init__(self, box: BoxData | None) -> None:
        self._decks = box.components.decks if box else ()
        self._set_up = {each.deck: each.cards for each in box.setup.decks} if box else {}
        self.has_pictures = bool(box and box.hash)
        printed = [Printed(at, *each) for at, deck in enumerate(self._decks) for each in enumerate(deck.cards)]
        names = _distinct((each.card.name for each in printed), "{} [{}]", lambda name: plain_name(name).casefold())
        self._by_name = dict(zip(names, printed, strict=True))
        self._names = {each[:2]: name for name, each in self._by_name.items()}
        self._deck_names = _distinct((_deck_name(deck.name) for deck in self._decks), "{} {}", name_key)

    def printed(self, deck: Deck, card: str) -> Printed | None:
        return self._by_name.get(card) if deck.from_box else None

    def text(self, deck: Deck, card: str) -> str:
        if card in deck.texts:
            return deck.texts[card][1]
        return printed.card.text if (printed := self.printed(deck, card)) else ""

    def decks(self) -> dict[str, Deck]:
        """As the set-up has them. Empty ones are left out, since every deck has discards of its own."""
        decks = {}
        for at, (name, deck) in enumerate(zip(self._deck_names, self._decks, strict=True)):
            if (listed := self._set_up.get(at)) is None:
                listed = tuple((at, number) for number, card in enumerate(deck.cards) for _ in range(card.count))
            if cards := [self._names[each] for each in listed]:
                left, face_up = ([], list(cards)) if deck.face_up else (list(cards), [])
                decks[name] = Deck(cards, left, face_up=face_up, from_box=True)
        return decks

    def take_secret(self, ctx: Context, part: SecretPart) -> None:
        """Fills the side's hand. After the last part of them all, it moves the set-up's unseen cards."""
        state, board = ctx.state, ctx.kit.board
        for deck_at, number in part.hand:
            deck, card = self._taken_out(state, deck_at, number)
            enter_hand(ctx, deck, ctx.side, card, ())
            deck.glimpsed = True
        state.shares.setdefault(ctx.side, []).extend(part.shares)
        if board is None or any(board.awaited.get(side) for side in ctx.rules.sides):
            return
        unseen, state.shares = box_shares.joined(state.shares.values()), {}
        if not all(each[:2] in self._names and each[2] < len(self._decks) for each in unseen):
            raise Illegal("The sides' shares of the set-up do not add up to cards of the box.")
        moved = [(pile, *self._taken_out(state, deck_at, number)) for deck_at, number, pile in unseen]
        for pile, source, card in sorted(moved, key=itemgetter(0)):
            source.shared = True
            if pile != NO_PILE:
                new = Deck(list(source.cards), [], private=True, from_box=True, shared=True)
                state.decks.setdefault(self._deck_names[pile], new).left.append(card)

    def _taken_out(self, state: State, deck_at: int, number: int) -> tuple[Deck, str]:
        """A set-up may list a secret card in another deck than its own."""
        card, decks, own = self._names[deck_at, number], state.decks, self._deck_names[deck_at]
        for name in sorted(decks, key=lambda name: (card not in decks[name].left, name != own)):
            deck = decks[name]
            if card in deck.face_up:  # left face up, the rest would show which card has gone
                deck.left, deck.face_up = deck.left + deck.face_up, []
            if card in deck.left:
                deck.left.remove(card)
                deck.private = True
                return deck, card
        raise Illegal(f'The set-up makes a secret of "{card}", and none of its decks has that card left.')


def _deck_name(name: str) -> str:
    """One that orders can hold, with room for a number."""
    if len(name) > LONGEST_NAME - 4:
        name = name[: LONGEST_NAME - 4].strip()
    return f"{name} deck" if name.lower() in _WORDS_OF_ORDERS else name if name_key(name) else "Deck"


def _distinct(names: Iterable[str], numbered: str, key: Callable[[str], str]) -> list[str]:
    """Numbers each name whose key an earlier one has."""
    taken: dict[str, str] = {}
    numbers: dict[str, count[int]] = {}
    for name in names:
        free = name
        while key(free) in taken:
            free = numbered.format(name, next(numbers.setdefault(key(name), count(2))))
        taken[key(free)] = free
    return list(taken.values())
