"""Chooses the few example orders that a notice has room for."""

from collections import Counter
from collections.abc import Sequence

from pbem.engine.contract import Offer
from pbem.engine.free_board import TURN_ENDINGS
from pbem.mail.writing.parts import OrderLines

MOST_EXAMPLES = 8
MOST_EXAMPLES_IN_STATUS = 40
_ON_A_BOARD = ("move", "flip", "roll", "eliminate")


def varied(offers: Sequence[Offer], most: int) -> list[Offer]:
    """Picks one offer of each verb before a second of any, in their order. The last, often `done`, always stays."""
    seen: Counter[str] = Counter()
    ranks = []
    for at, offer in enumerate(offers):
        verb = offer.line.partition(" ")[0]
        ranks.append((seen[verb] if 0 < at < len(offers) - 1 else -1, at))
        seen[verb] += 1
    return [offers[at] for at in sorted(at for _, at in sorted(ranks)[:most])]


def for_a_board(offers: Sequence[Offer], most: int) -> list[Offer]:
    """How to move and roll, the game's own first offers, what else fits, and last the order that ends a turn."""
    by_verb = {offer.line.removeprefix("board ").partition(" ")[0]: offer for offer in reversed(offers)}
    ending = [by_verb[verb] for verb in TURN_ENDINGS if verb in by_verb][:1]
    on_board = [by_verb[verb] for verb in _ON_A_BOARD if verb in by_verb]
    others = [offer for offer in offers if offer not in (*ending, *on_board)]
    return [*on_board, *others][: max(most - len(ending), 0)] + ending[:most]


def example_lines(offers: Sequence[Offer]) -> OrderLines:
    return OrderLines(tuple((each.line, f"{each.label} ({each.cost})" if each.cost else each.label) for each in offers))
