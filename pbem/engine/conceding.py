"""Resigning, and agreeing to a draw."""

from typing import Any

from pbem.engine import platform
from pbem.engine.books import Books
from pbem.engine.contract import ALL, UMPIRE, Rules, Table
from pbem.engine.errors import Illegal, OutOfTurn
from pbem.engine.orders import Order
from pbem.engine.table import Told


def expect_in_play(books: Books, side: str, order: Order) -> None:
    """A fork still needs every side's consent."""
    if side in books.dropped_out and not isinstance(order, platform.ForkOrder):
        raise OutOfTurn("Your side has resigned, and the others play on without it.")


def may_concede(books: Books, side: str) -> bool:
    return side != UMPIRE and side not in books.dropped_out


def may_end(books: Books, rules: Rules[Any], side: str, order: Order) -> bool:
    """Whether the order is for `on_order`. Any other resignation is for `drop_out`."""
    if isinstance(order, platform.Resign):
        return side == UMPIRE or not rules.plays_on or len(_rivals(books, rules, side)) < 2
    return isinstance(order, (platform.OfferDraw, platform.AcceptDraw))


def on_order(books: Books, rules: Rules[Any], side: str, order: Order) -> tuple[str, str | None] | None:
    """Enters it in the books. If it ends the game, gives the reason and the winner."""
    if side == UMPIRE:
        raise Illegal("The umpire neither resigns nor draws.")
    if isinstance(order, platform.Resign):
        books.report.append(Told(books.seq + 1, ALL, f"The {rules.named(side)} side resigns."))
        return "resignation", winner_over(books, rules, side)
    if side in books.draw_offers:
        raise Illegal("Your offer of a draw already stands.")
    if isinstance(order, platform.AcceptDraw) and not books.draw_offers:
        raise Illegal('No draw is on offer. To propose one, send "offer draw".')
    verb = "accepts the" if books.draw_offers else "offers a"
    books.report.append(Told(books.seq + 1, ALL, f"The {rules.named(side)} side {verb} draw."))
    books.draw_offers.append(side)
    return ("agreement", None) if len(books.draw_offers) > len(_rivals(books, rules, side)) else None


def drop_out(books: Books, rules: Rules[Any], state: Any, seat: str, table: Table) -> None:
    """Offers of a draw or a pause lapse, since they were made to other opponents."""
    side = rules.seats[seat]
    table.tell(f"The {rules.named(side)} side resigns, and the others play on.")
    table.reveal()
    rules.drop_out(state, seat, table)
    books.dropped_out, books.draw_offers = [*books.dropped_out, side], []
    for each in books.timing.pause_offers:
        books.timing = books.timing.without_offer(each)


def winner_over(books: Books, rules: Rules[Any], loser: str) -> str | None:
    rivals = _rivals(books, rules, loser)
    return rivals[0] if len(rivals) == 1 else None


def _rivals(books: Books, rules: Rules[Any], side: str) -> list[str]:
    return [other for other in dict.fromkeys(rules.seats.values()) if other not in (side, UMPIRE, *books.dropped_out)]
