"""Orders given now for the next administrative or end-of-turn step."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pbem.engine.errors import Illegal, Refusal
from pbem.engine.forms import write
from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.game import Game

Handler = Callable[[Game, Side, Any], None]

_LIMIT = 20
_MOVES = (orders.Move, orders.MoveTo)
_QUEUEABLE: dict[Side, tuple[type[Order], ...]] = {
    ITALIAN: (orders.BuySp, orders.BuyAir, orders.Repair, orders.PlaceUnits, orders.AssignColumn, *_MOVES),
    BRITISH: (
        orders.BuyAir, orders.Split, *_MOVES, orders.Evacuate, orders.NoEvacuation, orders.Embark, orders.EmbarkNone,
    ),
}  # fmt: skip


def add(g: Game, side: Side, order: orders.Next) -> None:
    queue = g.forces[side].queued
    if not isinstance(order.order, _QUEUEABLE[side]):
        verbs = dict.fromkeys(kind.syntax.split()[0] for kind in _QUEUEABLE[side])
        raise Illegal(f"Only orders of phases A and C can be queued (rule 3.1): {', '.join(verbs)}.")
    if len(queue) >= _LIMIT:
        raise Illegal(f'You have {_LIMIT} orders queued already. "next clear" drops them.')
    g.accept()
    queue.append(write(order.order))
    when = "move of unsupplied pieces" if isinstance(order.order, _MOVES) else "step that takes it"
    g.tell(f'Queued for the next {when}: "{queue[-1]}".', to=side)


def clear(g: Game, side: Side, order: orders.NextClear) -> None:
    g.accept()
    g.forces[side].queued.clear()
    g.tell("Your queued orders are dropped.", to=side)


def play(g: Game, side: Side, handlers: Mapping[type[Order], Handler]) -> bool:
    """Plays the queued orders that belong to this step, dropping any that is illegal. True if one was played."""
    queue = g.forces[side].queued
    played = False
    for line in list(queue):
        order = g.components.vocabulary.grammar.parse(line)
        if handler := handlers.get(type(order)):
            queue.remove(line)
            try:
                handler(g, side, order)
            except Refusal as refusal:
                g.tell(f'Your queued order "{line}" is dropped. {refusal}', to=side)
            else:
                g.tell(f'That was your queued order "{line}".', to=side)
                played = True
    return played


def drop(g: Game, side: Side, kinds: Iterable[type[Order]], reason: str) -> None:
    """For a step that is closed this turn, so that its orders never run in a later one by surprise."""

    def refuse(g: Game, side: Side, order: Order) -> None:
        raise Illegal(reason)

    play(g, side, dict.fromkeys(kinds, refuse))
