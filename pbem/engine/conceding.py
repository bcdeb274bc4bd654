"""Resigning, and agreeing to a draw."""

from collections.abc import Mapping
from typing import Any

from pbem.engine import platform
from pbem.engine.books import Books
from pbem.engine.contract import ALL, UMPIRE, Rules
from pbem.engine.errors import Illegal
from pbem.engine.orders import Order
from pbem.engine.table import Told

ORDERS = (platform.Resign, platform.OfferDraw, platform.AcceptDraw)


def on_order(books: Books, rules: Rules[Any], side: str, order: Order) -> tuple[str, str | None] | None:
    """Enters it in the books. If it ends the game, gives the reason and the winner."""
    sides = rules.seats
    if side == UMPIRE:
        raise Illegal("The umpire neither resigns nor draws.")
    if isinstance(order, platform.Resign):
        books.report.append(Told(books.seq + 1, ALL, f"The {rules.named(side)} side resigns."))
        return "resignation", winner_over(sides, side)
    if side in books.draw_offers:
        raise Illegal("Your offer of a draw already stands.")
    if isinstance(order, platform.AcceptDraw) and not books.draw_offers:
        raise Illegal('No draw is on offer. To propose one, send "offer draw".')
    verb = "accepts the" if books.draw_offers else "offers a"
    books.report.append(Told(books.seq + 1, ALL, f"The {rules.named(side)} side {verb} draw."))
    books.draw_offers.append(side)
    return ("agreement", None) if len(books.draw_offers) > len(_rivals(sides, side)) else None


def winner_over(sides: Mapping[str, str], loser: str) -> str | None:
    rivals = _rivals(sides, loser)
    return rivals[0] if len(rivals) == 1 else None


def _rivals(sides: Mapping[str, str], side: str) -> list[str]:
    return [other for other in dict.fromkeys(sides.values()) if other not in (side, UMPIRE)]
