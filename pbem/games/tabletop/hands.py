"""What a side does with the cards in its hand: playing, discarding, retiring, showing, giving and taking."""

from collections.abc import Iterator

from pbem.engine.errors import Illegal
from pbem.games.tabletop import card_orders, orders
from pbem.games.tabletop.card_lists import LONGEST_CARD
from pbem.games.tabletop.moving_cards import (
    among,
    deck_called,
    enter_hand,
    held_card,
    learn,
    leave_hand,
    names,
    random_card,
    tell_card,
    turn_up,
)
from pbem.games.tabletop.state import Context, HeldCard, Request, State
from pbem.games.umpire.base import AnyRules, Decision
from pbem.games.umpire.words import counted, listed


def play(ctx: Context, order: orders.PlayCard | card_orders.PlaySaying) -> None:
    held, deck = held_card(ctx, order.deck, order.card), ctx.state.decks[order.deck]
    remark = order.remark if isinstance(order, card_orders.PlaySaying) else ""
    leave_hand(ctx, deck, held, None)
    turn_up(ctx, order.deck, held.card, "Played", remark)
    # To a side that has seen some cards, the event could show which others are held.
    when = "" if deck.glimpsed else f", as drawn at event {held.drawn[1]}"
    ctx.tell(f"Played from {order.deck} by {ctx.name}{when}: {held.card}")
    if remark:
        ctx.tell(f"{ctx.name}: {remark}")


def discard(ctx: Context, order: orders.Discard) -> None:
    held, deck = held_card(ctx, order.deck, order.card), ctx.state.decks[order.deck]
    leave_hand(ctx, deck, held, ())
    deck.face_down.append(held)
    tell_card(ctx, f"Discarded from {order.deck} by {ctx.name}", held.card, secret=True)


def discard_at_random(ctx: Context, order: card_orders.DiscardAtRandom) -> None:
    held, deck = random_card(ctx, order.deck), ctx.state.decks[order.deck]
    leave_hand(ctx, deck, held, None if order.open else ())
    if order.open:
        turn_up(ctx, order.deck, held.card, "Discarded at random")
    else:
        deck.face_down.append(held)
    tell_card(ctx, f"Discarded at random from {order.deck} by {ctx.name}", held.card, secret=not order.open)


def put_back(ctx: Context, order: orders.Return) -> None:
    held, deck = held_card(ctx, order.deck, order.card), ctx.state.decks[order.deck]
    leave_hand(ctx, deck, held, ())
    deck.left.append(held.card)
    tell_card(ctx, f"Put back into {order.deck} by {ctx.name}", held.card, secret=True)


def retire(ctx: Context, order: card_orders.Retire) -> None:
    deck, said = deck_called(ctx.state, order.deck), f"Removed from play by {ctx.name}"
    if order.source == "discarded":
        if (card := among(ctx, order.card, deck.face_up)) is None:
            raise Illegal(f'There is no "{order.card[:LONGEST_CARD]}" among the face-up discards of {order.deck}.')
        deck.face_up.remove(card)
        deck.retired.append(card)
        ctx.table.reveal()  # another side's later order may rely on it
        ctx.tell(f"{said}, from the discards of {order.deck}: {card}")
        return
    held, unseen = held_card(ctx, order.deck, order.card), order.source == "unseen"
    leave_hand(ctx, deck, held, () if unseen else None)
    if unseen:
        deck.retired_unseen.append(held)
    else:
        deck.retired.append(held.card)
    tell_card(ctx, f"{said}, from its hand of {order.deck}", held.card, secret=unseen)


def retrieve(ctx: Context, order: card_orders.Retrieve) -> None:
    deck = deck_called(ctx.state, order.deck)
    piles = {"the discards of": deck.face_up, "the cards out of play of": deck.retired}
    if not deck.private:  # otherwise finding a card, or not, would show what others hold
        piles["the deck"] = deck.left
    for where, pile in piles.items():
        if card := among(ctx, order.card, pile):
            pile.remove(card)
            enter_hand(ctx, deck, ctx.side, card, ctx.rules.sides)
            ctx.tell(f"Taken into its hand by {ctx.name}, from {where} {order.deck}: {card}")
            return
    why = " The deck itself cannot be searched, since cards have left it in secret." * deck.private
    raise Illegal(f'There is no "{order.card[:LONGEST_CARD]}" of {order.deck} that you can take.{why}')


def _other_side(ctx: Context, side: str) -> str:
    others = ctx.rules.rivals(ctx.state, ctx.side)
    if side not in others:
        raise Illegal(f"Name another side that is in the game: {listed(others, 'or')}.")
    return ctx.rules.name(side)


def show(ctx: Context, order: card_orders.Show) -> None:
    other = _other_side(ctx, order.side)
    held, deck = held_card(ctx, order.deck, order.card), ctx.state.decks[order.deck]
    if held.card not in deck.known_to(order.side, ctx.side):
        learn(deck, order.side, ctx.side, [held.card])
    _tell_both(ctx, order.side, f"Shown from {order.deck} by {ctx.name} to {other}", [held.card])


def show_hand(ctx: Context, order: card_orders.ShowHand) -> None:
    other = _other_side(ctx, order.side)
    decks = {order.deck: deck_called(ctx.state, order.deck)} if order.deck else ctx.state.decks
    if not any(deck.hand(ctx.side) for deck in decks.values()):
        raise Illegal("You hold no card to show.")
    for name, deck in decks.items():
        if cards := sorted(held.card for held in deck.hand(ctx.side)):
            deck.known = [each for each in deck.known if each[:2] != (order.side, ctx.side)]
            learn(deck, order.side, ctx.side, cards)
            _tell_both(ctx, order.side, f"Shown by {ctx.name} to {other}, its whole hand of {name}", cards)


def give(ctx: Context, order: card_orders.Give) -> None:
    said = f"Given from {order.deck} by {ctx.name} to {_other_side(ctx, order.side)}"
    _hand_over(ctx, order.deck, held_card(ctx, order.deck, order.card), order.side, said)


def _hand_over(ctx: Context, name: str, held: HeldCard, side: str, said: str) -> None:
    deck = ctx.state.decks[name]
    leave_hand(ctx, deck, held, [side])
    enter_hand(ctx, deck, side, held.card, [ctx.side])
    _tell_both(ctx, side, said, [held.card])


def _tell_both(ctx: Context, side: str, said: str, cards: list[str]) -> None:
    """Names the cards to the acting side and to one other."""
    ctx.tell(f"{said}: {names(cards)}", ctx.side, others=f"{said}: {counted(len(cards), 'card')}.")
    ctx.tell(f"{ctx.rules.title(side)} sees: {names(cards)}", side)
    ctx.table.reveal()


def ask(ctx: Context, order: card_orders.Steal) -> None:
    """Taking a card shows a secret and cannot be undone, so it waits for the holder's consent."""
    state, holder, deck = ctx.state, _other_side(ctx, order.side), deck_called(ctx.state, order.deck)
    if not deck.hand(order.side):
        raise Illegal(f"{holder} holds no card from {order.deck}.")
    if earlier := next((each for each in state.requests if (each.taker, each.holder) == (ctx.side, order.side)), None):
        raise Illegal(f'Your last request still waits for {holder}. To withdraw it, send "deny {earlier.number}".')
    known = deck.known_to(ctx.side, order.side)
    if (card := order.card and among(ctx, order.card, known)) is None:
        raise Illegal(
            f"You can name only a card that you know {holder} to hold: {names(known) or 'none so far'}. "
            "Leave the name out to take one at random."
        )
    state.last_request += 1
    state.requests.append(Request(state.last_request, ctx.side, order.side, order.deck, card))
    ctx.tell(f"Request {state.last_request}: {request_text(ctx.rules, state.requests[-1], None)}.")
    ctx.table.reveal()


def request_text(rules: AnyRules, request: Request, viewer: str | None) -> str:
    chosen = f'"{request.card}"' if viewer in (request.taker, request.holder) else "a chosen card"
    what, holder = chosen if request.card else "a card at random", rules.name(request.holder)
    return f"{rules.title(request.taker)} asks to take {what} from the hand of {holder}, of {request.deck}"


def decisions(rules: AnyRules, state: State) -> Iterator[Decision]:
    for each in state.requests:
        text = f'{request_text(rules, each, each.holder)}: send "allow {each.number}" or "deny {each.number}".'
        yield Decision(each.holder, f"request {each.number}", text, "Answering a request.", f"deny {each.number}")


def _request(ctx: Context, number: int) -> Request:
    for request in ctx.state.requests:
        if request.number == number and ctx.side in (request.taker, request.holder):
            return request
    raise Illegal(f"No request for a card with the number {number} waits for your side.")


def allow(ctx: Context, order: card_orders.Allow) -> None:
    request = _request(ctx, order.number)
    if ctx.side != request.holder:
        raise Illegal(f"Only {ctx.rules.name(request.holder)} can allow that.")
    held = held_card(ctx, request.deck, request.card) if request.card else random_card(ctx, request.deck)
    ctx.state.requests.remove(request)
    how, taker = "by choice" if request.card else "at random", ctx.rules.name(request.taker)
    _hand_over(ctx, request.deck, held, request.taker, f"Taken {how} from {ctx.name} by {taker}, of {request.deck}")


def deny(ctx: Context, order: card_orders.Deny) -> None:
    request = _request(ctx, order.number)
    ctx.state.requests.remove(request)
    ctx.tell(f"Request {order.number} is {'denied' if ctx.side == request.holder else 'withdrawn'} by {ctx.name}.")


def let_requests_lapse(ctx: Context) -> None:
    """Only for what everybody can see: a side has dropped out, or the hand is empty."""
    state = ctx.state
    for each in list(state.requests):
        if {each.taker, each.holder} & {*state.kit.dropped_out} or not state.decks[each.deck].hand(each.holder):
            state.requests.remove(each)
            ctx.tell(f"Request {each.number} lapses.")
