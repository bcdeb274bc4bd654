"""The cards as one side sees them: the blocks of its page, their buttons, and the answers to questions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from pbem.engine.blocks import Action, Block, Card, Cards, Gauge, Grid
from pbem.engine.contract import UMPIRE
from pbem.engine.errors import Illegal
from pbem.engine.forms import write
from pbem.engine.made_up import in_order, name_key
from pbem.games.tabletop import card_names, card_orders, decks, hands
from pbem.games.tabletop.box_cards import BoxCards
from pbem.games.tabletop.card_lists import shown
from pbem.games.tabletop.errata import Errata
from pbem.games.tabletop.moving_cards import deck_called
from pbem.games.tabletop.state import Deck, HeldCard, State
from pbem.games.umpire.base import AnyRules
from pbem.games.umpire.words import counted

MOST_SHOWN = 100
"""Cards in an answer, and in a block of discards or of others' cards. So many of a hand have all their buttons."""
_NAMED_DISCARDS = 4


@dataclass(frozen=True)
class CardPage:
    """It is also the view's `facts`. What it builds for a question is only what every side knows."""

    rules: AnyRules
    box: BoxCards
    state: State
    side: str | None

    @property
    def fuller(self) -> bool:
        return Errata.of(self.rules).fuller_decks

    @property
    def plays(self) -> bool:
        return self.side in self.rules.in_play(self.state)

    @property
    def others(self) -> dict[str, str]:
        return {other: self.rules.named(other) for other in self.rules.rivals(self.state, self.side)}

    def removable(self) -> list[str]:
        allowed, state = Errata.of(self.rules).remove_deck, self.state
        return [name for name, deck in state.decks.items() if allowed and decks.may_remove(state, deck, self.side)]

    def blocks(self) -> Iterator[Block]:
        state = self.state
        if state.requests:
            yield Cards("Requests for cards", tuple(self._requests()), urgent=True)
        groups = {
            "The hands" if self.side == UMPIRE else "Your hand": self._hand(),
            "Cards that you have looked at": islice(self._looked_at(), MOST_SHOWN),
            "Known in other hands": islice(self._known(), MOST_SHOWN),
            "Latest cards": self._played(),
            "Cards on the map": islice(self._on_map(), MOST_SHOWN),
        }
        for title, group in groups.items():
            if cards := tuple(group):
                has_texts = any(card.lines for card in cards)
                yield Cards(title, cards, mailed=title == "Your hand" or (title == "Latest cards" and has_texts))
        if state.decks:
            removable, on_map = self.removable(), Counter(each.deck for each in state.on_map.values())
            yield Cards("Decks", tuple(self._deck(name, name in removable, on_map[name]) for name in state.decks))
            printed = (name for name, deck in state.decks.items() if deck.from_box or deck.texts)
            if discards := tuple(islice((card for name in printed for card in self._discards(name)), MOST_SHOWN)):
                yield Cards("Discards", discards, reference=True)
            contents = tuple(
                (name, "Some of: " * deck.shared + _counted(deck.cards)) for name, deck in state.decks.items()
            )
            yield Grid("What the decks were filled with", ("Deck", "Cards"), contents, reference=True)

    def read_card(self, question: card_orders.ReadCard) -> tuple[Block, ...]:
        for find in (card_names.called, card_names.with_words):
            found = [
                (name, card) for name, deck in self.state.decks.items() for card in find(question.name, deck.cards)
            ]
            if found:
                return (self._answer("Cards", [self._card(name, card, name) for name, card in found]),)
        raise Illegal(f'No card of any deck has "{question.name[:80]}" in its name.')

    def read_discards(self, question: card_orders.ReadDiscards) -> tuple[Block, ...]:
        name = next((each for each in self.state.decks if name_key(each) == name_key(question.deck)), question.deck)
        deck_called(self.state, name)
        return (self._answer(f"Discards of {name}", list(self._discards(name))),)

    def _answer(self, title: str, cards: list[Card]) -> Cards:
        cut = f", the first {MOST_SHOWN} of {len(cards)}" * (len(cards) > MOST_SHOWN)
        return Cards(title + cut, tuple(cards[:MOST_SHOWN]))

    def _card(self, name: str, card: str, status: str, actions: Iterable[Action] = (), remark: str = "") -> Card:
        deck = self.state.decks[name]
        lines = tuple(filter(None, (remark, *self.box.text(deck, card).splitlines())))
        printed = self.box.printed(deck, card) if self.box.has_pictures else None
        picture = f"cards/{printed.deck}/{printed.number}" if printed else ""
        return Card(card, status, lines=lines, actions=tuple(actions) if self.plays else (), picture=picture)

    def _requests(self) -> Iterator[Card]:
        for each in self.state.requests:
            text = hands.request_text(self.rules, each, each.holder if self.side == UMPIRE else self.side)
            actions = {
                each.holder: (Action(f"allow {each.number}", "Allow"), Action(f"deny {each.number}", "Deny")),
                each.taker: (Action(f"deny {each.number}", "Withdraw"),),
            }
            yield Card(
                f"Request {each.number}", "Waiting", "warn", (f"{text}.",), actions=actions.get(self.side or "", ())
            )

    def _hand(self) -> Iterator[Card]:
        held = ((name, each) for name, deck in self.state.decks.items() for each in deck.hands)
        for at, (name, each) in enumerate(pair for pair in held if self.side in (pair[1].side, UMPIRE)):
            if self.side == UMPIRE:
                yield self._card(name, each.card, f"{self.rules.named(each.side)}, from {name}")
            else:
                yield self._card(name, each.card, name, self._hand_actions(name, each.card, at < MOST_SHOWN))

    def _hand_actions(self, name: str, card: str, in_full: bool) -> Iterator[Action]:
        its = f"{in_order(name)} {card}"
        for verb, label in {"play": "Play", "discard": "Discard", "return": "Put back"}.items():
            yield Action(f"{verb} {its}", label)
        if self.fuller and in_full:
            for other, named in self.others.items():
                yield Action(f"show {other} {its}", f"Show to {named}", folded=True)
                yield Action(f"give {other} {its}", f"Give to {named}", folded=True)
            yield Action(f"retire held {its}", "Remove from play", folded=True)
            yield Action(f"retire unseen {its}", "Remove unseen", folded=True)

    def _looked_at(self) -> Iterator[Card]:
        for name, deck in self.state.decks.items():
            movable, its = len(deck.top_seen_by(self.side)), in_order(name)
            for at, fixed in enumerate(deck.top):
                if self.side == UMPIRE or self.side in fixed.seen_by:
                    actions = [Action(f"arrange {its} {fixed.card}", "To the top")] * (at > 0)
                    actions.append(Action(f"bury {its} {fixed.card}", "To the bottom"))
                    yield self._card(name, fixed.card, f"{name}, {at + 1} from the top", actions * (at < movable))
            for at, fixed in enumerate(deck.bottom):
                if self.side == UMPIRE or self.side in fixed.seen_by:
                    yield self._card(name, fixed.card, f"{name}, {len(deck.bottom) - at} from the bottom")

    def _known(self) -> Iterator[Card]:
        for name, deck in self.state.decks.items():
            for other, named in self.others.items() if deck.known else ():
                for card in deck.known_to(self.side, other):
                    asking = Action(write(card_orders.Steal(other, name, card)), "Ask to take it")
                    yield self._card(name, card, f"{named}, from {name}", [asking])

    def _played(self) -> Iterator[Card]:
        """Those that have more to show than the name, which the report gives."""
        for each in reversed(self.state.played):
            if each.deck in self.state.decks:
                remark = each.remark and f"“{each.remark}”"
                card = self._card(each.deck, each.card, each.how, self._discard_actions(each.deck, each.card), remark)
                if card.picture or card.lines:
                    yield card

    def _on_map(self) -> Iterator[Card]:
        on_map, board = self.state.on_map, self.state.kit.board
        for piece in [piece for piece in board.pieces if piece.unit] if on_map and board else ():
            if piece.is_known_to(self.side):
                piles = {"hand": "Take into hand", "discards": "Discard", "deck": "Put back"}
                actions = (
                    Action(f'collect "{piece.id}" to {pile}', label, folded=True) for pile, label in piles.items()
                )
                placed = on_map[piece.unit]
                status = ", ".join(filter(None, (placed.deck, piece.place, piece.secrecy)))
                yield self._card(placed.deck, placed.card, status, actions)

    def _discards(self, name: str) -> Iterator[Card]:
        deck = self.state.decks[name]
        for card, count in Counter(reversed(deck.face_up)).items():
            yield self._card(
                name, card, f"{name}, {count} copies" if count > 1 else name, self._discard_actions(name, card)
            )
        for card in dict.fromkeys(reversed(deck.retired)):
            back = Action(f"retrieve {in_order(name)} {card}", "Take into hand", folded=True)
            yield self._card(name, card, f"{name}, out of play", [back] * (card not in deck.face_up))

    def _discard_actions(self, name: str, card: str) -> Iterator[Action]:
        if card in self.state.decks[name].face_up:
            yield Action(f"retrieve {in_order(name)} {card}", "Take into hand", folded=True)
            yield Action(f"retire discarded {in_order(name)} {card}", "Remove from play", folded=True)

    def _deck(self, name: str, removable: bool, on_map: int) -> Card:
        deck, named = self.state.decks[name], self.rules.named
        holding = sorted(Counter(held.side for held in deck.hands).items())
        lines = [f"{named(holder)} holds {counted(count, 'card')}." for holder, count in holding]
        if deck.from_box and deck.face_up[_NAMED_DISCARDS:]:  # they have a block of their own
            lines.append(f"Face up: {len(deck.face_up)} cards, with {shown(deck.face_up[-1])} on top.")
        elif deck.face_up:
            lines.append(f"Face up: {_counted(deck.face_up)}.")
        lines += self._unseen("Face down", deck.face_down)
        lines += [f"Out of play: {_counted(deck.retired)}."] * bool(deck.retired)
        lines += self._unseen("Out of play, face down", deck.retired_unseen)
        lines += [f"On the map: {counted(on_map, 'card')}."] * bool(on_map)
        lines += [f"Fixed until a shuffle: {len(deck.top)} on top, {len(deck.bottom)} at the bottom."] * (
            deck.size > len(deck.left)
        )
        actions = tuple(self._deck_actions(name, deck, removable)) if self.side not in (None, UMPIRE) else ()
        return Card(name, lines=tuple(lines), gauges=(Gauge("Left", deck.size, len(deck.cards)),), actions=actions)

    def _unseen(self, pile: str, cards: list[HeldCard]) -> list[str]:
        known = _counted(held.card for held in cards if self.side in (held.side, UMPIRE))
        return [f"{pile}: {counted(len(cards), 'card')}{f', among them {known}' if known else ''}."] * bool(cards)

    def _deck_actions(self, name: str, deck: Deck, removable: bool) -> Iterator[Action]:
        its = in_order(name)
        if deck.size:
            yield from (Action(f"draw from {its}", "Draw"), Action(f"draw from {its} open", "Draw face up"))
        if deck.face_up or deck.face_down:
            yield Action(f"shuffle {its}", "Shuffle discards in")
        elif deck.top or deck.bottom:
            yield Action(f"shuffle {its}", "Shuffle")
        if removable:
            yield Action(f"remove {its}", "Remove", warning=f"This takes away {name} and all its cards.")
        if not self.fuller:
            return
        if deck.face_up or deck.retired:
            yield Action(f"read discards {its}", "See the discards")
        if deck.size:
            yield Action(f"peek at {its}", "Look at the top card", folded=True)
        if deck.hand(self.side):
            yield Action(f"discard at random from {its}", "Discard at random", folded=True)
        for other, named in self.others.items():
            if deck.hand(self.side):
                yield Action(f"show hand to {other} from {its}", f"Show your hand to {named}", folded=True)
            if deck.hand(other):
                yield Action(f"steal from {other} {its}", f"Ask to take one from {named}", folded=True)


def _counted(cards: Iterable[str]) -> str:
    return ", ".join(f"{count}x " * (count > 1) + shown(card) for card, count in Counter(cards).items())
