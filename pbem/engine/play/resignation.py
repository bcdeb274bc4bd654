"""Resigning, and who is still in the game."""

from typing import Any

from msgspec.structs import replace

from pbem.engine.contract import UMPIRE, Rules, Table
from pbem.engine.errors import Illegal, OutOfTurn
from pbem.engine.language.builtin_orders import AcceptUpgrade, ForkOrder
from pbem.engine.orders import Order
from pbem.engine.play.meta import MatchMeta, PlayedOrder

PHRASE_WHEN_OUT = "(the server joins for a side that is out of the game)"
"""The join phrase for a side that is out. It is fixed, so the server cannot steer a fork's dice by joining last."""


def expect_in_play(meta: MatchMeta, side: str, order: Order) -> None:
    """Refuses the orders of a side that is out, except its consent to a fork or an upgrade, which is still needed."""
    if side in meta.dropped_out and not isinstance(order, ForkOrder | AcceptUpgrade):
        raise OutOfTurn("Your side has resigned or lost on time, and the others play on without it.")


def may_concede(meta: MatchMeta, side: str) -> bool:
    return side != UMPIRE and side not in meta.dropped_out


def expect_player(side: str) -> None:
    if side == UMPIRE:
        raise Illegal("The umpire neither resigns nor draws.")


def ends_by_resigning(meta: MatchMeta, rules: Rules[Any], side: str) -> bool:
    """Whether the side's resignation goes to `resign`. If not, the game goes on, and it goes to `drop_out`."""
    return side == UMPIRE or not rules.plays_on or len(rivals(meta, rules, side)) < 2


def resign(meta: MatchMeta, rules: Rules[Any], side: str, detail: str) -> str | None:
    """Reports a resignation that ends the game, and returns the winner."""
    expect_player(side)
    meta.tell(detail or f"The {rules.named(side)} side resigns.")
    return winner_over(meta, rules, side)


def drop_out(meta: MatchMeta, rules: Rules[Any], state: Any, played: PlayedOrder, table: Table) -> None:
    """Takes a side out of a game that goes on. Draw and pause offers lapse: they were made to other opponents."""
    seat, side = played.seat, rules.seats[played.seat]
    table.tell(played.detail or f"The {rules.named(side)} side resigns, and the others play on.")
    table.reveal()
    rules.drop_out(state, seat, table)
    meta.dropped_out, meta.draw_offers = [*meta.dropped_out, side], []
    meta.dropped_at = meta.dropped_at | {side: played.seq}
    meta.timing = replace(meta.timing, pause_offers=())


def out_at(meta: MatchMeta, seq: int) -> set[str]:
    """The sides that were out of the game after this event, and so would be out of a fork from there."""
    return {side for side in meta.dropped_out if meta.dropped_at.get(side, 0) <= seq}


def winner_over(meta: MatchMeta, rules: Rules[Any], loser: str) -> str | None:
    left = rivals(meta, rules, loser)
    return left[0] if len(left) == 1 else None


def rivals(meta: MatchMeta, rules: Rules[Any], side: str) -> list[str]:
    return [other for other in dict.fromkeys(rules.seats.values()) if other not in (side, UMPIRE, *meta.dropped_out)]
