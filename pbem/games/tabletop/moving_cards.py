"""The ways in which a card leaves a deck or a hand, or enters a hand, and what each side then knows of it."""

from collections.abc import Collection, Iterable

from pbem.engine.contract import ALL, NOBODY
from pbem.engine.errors import Illegal
from pbem.engine.made_up import in_order, quotable
from pbem.games.tabletop.card_lists import LONGEST_CARD, shown
from pbem.games.tabletop.errata import Errata
from pbem.games.tabletop.state import Context, Deck, FixedCard, HeldCard, PlayedCard, State
from pbem.games.umpire.words import counted

MOST_DRAWN = 50
_PLAYED_KEPT = 4


def deck_called(state: State, name: str) -> Deck:
    if name not in state.decks:
        known = f" There are: {', '.join(state.decks)}." if state.decks else ""
        raise Illegal(f'There is no deck "{name}".{known} To make it, send: deck {in_order(name)} CARDS')
    return state.decks[name]


def plain_name(typed: str) -> str:
    return " ".join(typed.strip(' \t"“”.').split())


def among(ctx: Context, logged: str, cards: Iterable[str]) -> str | None:
    """The first of the cards that has the name in a logged order."""
    name, requoted = plain_name(logged).casefold(), Errata.of(ctx.rules).fuller_decks
    for card in cards:
        # A name from revision 1 may hold double quotes, which a name between double quotes cannot.
        if plain_name(card).casefold() == name or (requoted and '"' in card and quotable(card) == logged):
            return card
    return None


def names(cards: Iterable[str]) -> str:
    return ", ".join(map(shown, cards))


def expect_cards(deck: Deck, name: str, count: int, verb: str = "Draw") -> None:
    if not 1 <= count <= MOST_DRAWN:
        raise Illegal(f"{verb} 1 to {MOST_DRAWN} cards at a time.")
    if count > deck.size:
        left = counted(deck.size, "card")
        raise Illegal(f"{name} holds {left}. To put its discards back, send: shuffle {in_order(name)}")


def from_top(ctx: Context, deck: Deck, in_the_open: bool) -> FixedCard:
    deck.private = deck.private or not in_the_open
    return deck.top.pop(0) if deck.top else from_under_top(ctx, deck)


def from_under_top(ctx: Context, deck: Deck) -> FixedCard:
    """Takes out the next card below those that have been looked at, by rolling for its place among those left.

    That die and the card could show which cards others hold. So once any card has moved in secret, the die is
    hidden from everybody until the game ends.
    """
    if len(deck.left) > 1:
        return FixedCard(deck.left.pop(ctx.roll("draw", 1, len(deck.left), NOBODY if deck.private else ALL)[0] - 1))
    return FixedCard(deck.left.pop()) if deck.left else deck.bottom.pop(0)


def held_card(ctx: Context, name: str, logged: str) -> HeldCard:
    hand = deck_called(ctx.state, name).hand(ctx.side)
    if (card := among(ctx, logged, (held.card for held in hand))) is None:
        holding = names(held.card for held in hand) or "nothing"
        raise Illegal(f'You hold no "{logged[:LONGEST_CARD]}" from {name}. You hold: {holding}.')
    return next(held for held in hand if held.card == card)


def random_card(ctx: Context, name: str) -> HeldCard:
    """Nobody sees the die, which would tell when the card was drawn."""
    if not (hand := deck_called(ctx.state, name).hand(ctx.side)):
        raise Illegal(f"You hold no card from {name}.")
    return hand[ctx.roll("pick", 1, len(hand), NOBODY)[0] - 1] if hand[1:] else hand[0]


def leave_hand(ctx: Context, deck: Deck, held: HeldCard, seen_by: Collection[str] | None) -> None:
    """`seen_by` are the other sides that see which card goes, or None for everybody.

    The rest no longer know any card of that hand. Otherwise what they still knew would show which one went.
    """
    deck.hands.remove(held)
    deck.private = deck.private or seen_by is not None
    deck.known = [each for each in deck.known if each[1] != held.side or seen_by is None or each[0] in seen_by]
    for viewer in ctx.rules.sides:
        if (viewer, held.side, held.card) in deck.known:
            deck.known.remove((viewer, held.side, held.card))
    ctx.table.reveal()


def enter_hand(ctx: Context, deck: Deck, side: str, card: str, seen_by: Iterable[str]) -> None:
    deck.hands.append(HeldCard(card, side, ctx.table.order))
    for viewer in seen_by:
        if viewer != side:
            learn(deck, viewer, side, [card])
    ctx.table.reveal()


def learn(deck: Deck, viewer: str, holder: str, cards: Iterable[str]) -> None:
    deck.known += [(viewer, holder, card) for card in cards]
    deck.glimpsed = True


def turn_up(ctx: Context, name: str, card: str, verb: str, remark: str = "") -> None:
    """Puts a card on the face-up discards."""
    state = ctx.state
    state.decks[name].face_up.append(card)
    state.played = [*state.played, PlayedCard(name, card, f"{verb} by {ctx.name}", remark)][-_PLAYED_KEPT:]


def tell_card(ctx: Context, said: str, card: str, *, secret: bool) -> None:
    if secret:
        ctx.tell(f"{said}: {card}", ctx.side, others=f"{said}: a card, face down.")
    else:
        ctx.tell(f"{said}: {card}")


def tell_drawn(ctx: Context, said: str, cards: list[str], *, secret: bool) -> None:
    if secret:
        ctx.tell(f"{said}: {names(cards)}.", ctx.side, others=f"{said}: {counted(len(cards), 'card')}, in secret.")
    else:
        ctx.tell_roll(f"{said}: {names(cards)}.")
