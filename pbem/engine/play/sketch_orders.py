"""Writes the orders that would take a seat's own pieces from where they are now to where a sketch has them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pbem.engine.blocks import HexMap
from pbem.engine.free_board import FreeBoard
from pbem.engine.made_up import QUOTES
from pbem.engine.maps import MapGeometry, MapPoint
from pbem.engine.planning import SketchedMove
from pbem.engine.play.match import Match
from pbem.engine.play.seat_view import view_of
from pbem.engine.play.sketch import SketchedPosition, SketchMark, SketchPiece

_NAMES_IN_A_LINE = 10
_ENDINGS = ("over", "pass")
"""What ends a turn on the free board."""
_QUOTES = re.compile(f"[{QUOTES}]")


class SketchOrders(NamedTuple):
    lines: list[str]
    left_out: list[str]
    """What of the sketch is not in them, and why."""


def orders_from(match: Match, seat: str, marks: Sequence[SketchMark], *, for_plan: bool) -> SketchOrders:
    """A piece makes one move, however often the sketch has moved it. A plan's steps have `plan` lines between them."""
    if match.state is None:
        return SketchOrders([], ["The game has not begun."])
    view, side = view_of(match, seat), match.rules.seats[seat]
    position = SketchedPosition(view.blocks, marks)
    moved = [(position.pieces[key], to) for key, to in position.moves.items()]
    own, unowned = (_grouped([each for each in moved if each[0].side == whose]) for whose in (side, ""))
    boards = {block.map: block for block in position.maps if not isinstance(block, HexMap)}
    attacks = [] if boards else list(_attacks(position, marks, side))
    messages = match.rules.sketch_orders(view, seat, own, attacks, for_plan=for_plan)
    arrows = "Only an arrow from your stack to an enemy next to it gives an order: an attack."
    if messages is None:
        arrows = "Arrows give no orders."
        endings = [each for each in _ENDINGS if for_plan and own and boards and any(match.grammar.understood(each))]
        messages = [[*(line for move in own for line in _lines(move, boards)), *endings[:1]]]
    lines = [line for message in (messages if for_plan else messages[:1]) for line in ("plan", *message)][1:]
    gone = {key for mark in marks for key in mark.pieces if key.startswith(f"{side}:")} - set(position.pieces)
    reasons = {
        "The other side's pieces are not ordered.": any(piece.side not in (side, "") for piece, _ in moved),
        arrows: position.arrows,
        "Taking a piece off the map gives no order.": any(not to for _, to in moved),
        f"No longer in play: {', '.join(sorted(key.partition(':')[2] for key in gone))}.": gone,
        "Some orders need a later decision. Come back for them, or make a plan.": messages[1:] and not for_plan,
        "Pieces that belong to no side are moved only if you take the # off their lines.": unowned,
    }
    comments = [f"# {line}" for move in unowned for line in _lines(move, boards)]
    return SketchOrders([*comments, *lines], [reason for reason, holds in reasons.items() if holds])


def _attacks(position: SketchedPosition, marks: Sequence[SketchMark], side: str) -> Iterator[SketchedMove]:
    """The enemy is taken where it really is, since the sketch may suppose that it has retreated or is gone."""
    enemies = {piece.place for piece in position.pieces.values() if piece.side not in (side, "")}
    places = position.by_place()
    for tail, head in dict.fromkeys((arrow.start, arrow.to) for arrow in position.arrows if arrow.to in enemies):
        came = {key for mark in marks if mark.to == tail for key in mark.pieces}
        advanced = [piece for piece in places.get(head, ()) if piece.place == tail or piece.key in came]
        if ids := tuple(piece.shown.id for piece in (*places.get(tail, ()), *advanced) if piece.side == side):
            yield SketchedMove(ids, tail, head)


def _grouped(moved: Sequence[tuple[SketchPiece, str]]) -> list[SketchedMove]:
    groups: dict[tuple[str, str], list[str]] = {}
    for piece, to in moved:
        if to and piece.shown.id:
            groups.setdefault((piece.place, to), []).append(piece.shown.id)
    return [SketchedMove(tuple(ids), start, to) for (start, to), ids in groups.items()]


def _lines(move: SketchedMove, boards: dict[int, FreeBoard]) -> Iterator[str]:
    if not boards or not (point := MapPoint.from_key(move.to)):
        yield f"move {' '.join(move.pieces)} to {move.to}"
        return
    board, verb = boards[point.map], "move" if move.start else "restore"
    geometry = MapGeometry(board.layout, board.boards)
    name = geometry.name_at(point[1:])
    is_named = name and not _QUOTES.search(name) and geometry.find(name) == [point[1:]]
    place = (name if name.isdigit() else f'"{name}"') if is_named else f"({point.x},{point.y}) px"
    place += f' on "{_QUOTES.sub(chr(39), board.layout.name)}"' * (len(boards) > 1)
    for at in range(0, len(move.pieces), _NAMES_IN_A_LINE):
        names = ", ".join(f'"{id}"' for id in move.pieces[at : at + _NAMES_IN_A_LINE])
        yield f"{'board ' * (verb in board.prefixed)}{verb} {names} to {place}"
