"""The pieces and places in a seat's view, for any module. Conditions and plans read the position only through this."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from pbem.engine.blocks import HexMap, cards_in, tracks_in
from pbem.engine.contract import View
from pbem.engine.errors import Ambiguous, Illegal, Malformed
from pbem.engine.free_board import FreeBoard, place_text
from pbem.engine.grammar import Grammar
from pbem.engine.hexes import middle
from pbem.engine.made_up import QUOTES, hyphenated, name_key
from pbem.engine.maps import MapGeometry

NEAR = 2
"""Hexes or squares. Without a grid it is three pieces' widths, and on a measured table a quarter of its length."""
_HEX_MAP, _OFF_MAP = -1, -2


class Location(NamedTuple):
    name: str
    map: int = _OFF_MAP
    x: int = 0
    y: int = 0


class SeenPiece(NamedTuple):
    name: str
    """Empty for one that is face down."""
    side: str
    at: Location
    state: str = ""
    """Its face and markers. On a hex map its place counts too, since a piece may be driven back."""


class Sight:
    def __init__(self, view: View, side: str, grammar: Grammar) -> None:
        self.view, self.side = view, side
        self._readers = list(dict.fromkeys({**grammar.vocabulary, **grammar.shorthand.vocabulary}.values()))
        self.hex_map = next((block for block in view.blocks if isinstance(block, HexMap)), None)
        self.boards = {block.map: block for block in view.blocks if isinstance(block, FreeBoard)}
        self.tracks, self.cards = tracks_in(view.blocks), cards_in(view.blocks)

    @cached_property
    def pieces(self) -> list[SeenPiece]:
        return list(self._pieces())

    def is_enemy(self, piece: SeenPiece) -> bool:
        return piece.side not in ("", self.side)

    def piece(self, typed: str) -> SeenPiece:
        """A hidden piece gets the same refusal as one that does not exist."""
        spellings = {name_key(each) for each in self._spellings(typed)} - {""}
        words = f"-{hyphenated(typed)}-"
        found = [piece for piece in self.pieces if name_key(piece.name) in spellings]
        found = found or [piece for piece in self.pieces if piece.name and words in f"-{hyphenated(piece.name)}-"]
        if found[1:]:
            raise Ambiguous(f'"{unquoted(typed)}" could be {found[0].name} or {found[1].name}.')
        if not found:
            raise Illegal(f'You can see no piece called "{unquoted(typed)}".')
        return found[0]

    def places(self, typed: str) -> list[Location]:
        """All that the name may mean."""
        found = [self._hexes[key] for key in map(name_key, self._spellings(typed)) if key in self._hexes][:1]
        name = typed.strip(QUOTES)
        for at, geometry in self._geometries.items():
            points = geometry.find(name) or (geometry.find(f"0{name}") if name.isdigit() else [])
            found += [Location(geometry.name_at(point) or name, at, *point) for point in points]
        piles = {"reserve": "reserve", "deadpile": "dead pile"} if self.boards else {}
        return found or [Location(pile) for key, pile in piles.items() if key == name_key(typed).removeprefix("the")]

    def pieces_in(self, typed: str) -> list[SeenPiece]:
        if not (places := self.places(typed)):
            raise Malformed(f'There is no place "{unquoted(typed)}".')
        if len({place[:2] for place in places}) > 1 and places[0].map == places[1].map:
            raise Ambiguous(f'"{unquoted(typed)}" could be {places[0].name} or {places[1].name}.')
        return [piece for piece in self.pieces if piece.at[:2] == places[0][:2]]

    def are_near(self, one: Location, other: Location) -> bool:
        if _OFF_MAP in (one.map, other.map):
            links = (
                (route.places for route in self.hex_map.board.routes if route.kind == "link") if self.hex_map else ()
            )
            return any({one.name, other.name} <= set(link) for link in links)
        if one.map != other.map:
            return False
        across, down = abs(one.x - other.x), abs(one.y - other.y)
        if one.map == _HEX_MAP:
            return max(across // 3, (down + across // 3) // 2) <= NEAR
        board = self.boards[one.map]
        grid = self._geometries[one.map].grid_at((one.x, one.y))
        cell = max(getattr(grid, "dx", 0), getattr(grid, "dy", 0)) * (2 * NEAR + 1) // 2000
        reach = max(board.size) // 4 if board.is_measured else cell or 3 * max(board.piece_size)
        return across**2 + down**2 <= reach**2

    def _spellings(self, typed: str) -> list[str]:
        """The name as typed, and as the game's vocabulary reads it."""
        found = [typed]
        for read in self._readers:
            with suppress(Malformed, Ambiguous):
                found += filter(None, [read(typed.strip(QUOTES).lower())])
        return found

    @cached_property
    def _geometries(self) -> dict[int, MapGeometry]:
        return {at: MapGeometry(board.layout, board.boards) for at, board in self.boards.items()}

    @cached_property
    def _hexes(self) -> dict[str, Location]:
        if self.hex_map is None:
            return {}
        board = self.hex_map.board
        found = {name_key(box.id): Location(box.id) for box in board.boxes}
        for cell in board.cells:
            found[name_key(cell.id)] = at = Location(
                cell.id, _HEX_MAP, *middle(cell.column, cell.row, board.shifted_down)
            )
            if cell.name:
                found.setdefault(name_key(cell.name), at)
        return found

    def _pieces(self) -> Iterator[SeenPiece]:
        for stack in self.hex_map.stacks if self.hex_map else ():
            at = self._hexes.get(name_key(stack.place), Location(stack.place))
            for counter in stack.counters:
                yield SeenPiece(counter.id, stack.side, at, ", ".join((at.name, counter.values, *counter.badges)))
            yield from [SeenPiece("", stack.side, at)] * stack.more
        for number, board in self.boards.items():
            placed = [(shown, Location(place_text(shown), number, shown.x, shown.y)) for shown in board.pieces]
            for shown, at in (*placed, *((shown, Location(shown.place)) for shown in board.off_map)):
                yield SeenPiece(shown.id, shown.side, at, ", ".join((shown.text, *shown.markers)))


def unquoted(typed: str) -> str:
    return typed.strip(QUOTES)[:60]
