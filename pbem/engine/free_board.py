"""The view's block for a map of the free board, and its pieces in words."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal

import msgspec

from pbem.engine.grids import Bounds, MeasuredGrid
from pbem.engine.maps import Mapboard, MapLayout
from pbem.engine.terrain import Terrain

TURN_ENDINGS = ("ready", "over", "pass")
"""The orders that may end a turn on a board. The first of them that is offered is shown as the way to end it."""


class ShownPiece(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A piece on the free board, as one viewer sees it.

    Of another side's face-down piece that is only where it is, its `side`, its back, and the markers put on that back.
    """

    x: int
    y: int
    """Its centre, in the map's pixels."""
    id: str = ""
    """What orders call it, in double quotes. It is its name, and if need be a number: `Militia [2]`."""
    place: str = ""
    """The name of the place that it is in, if that has one."""
    side: str = ""
    picture: str = ""
    """A key for `BoxArt.sprites`, from which `read_picture_key` gets its kind and levels. Empty for a plain piece."""
    size: tuple[int, int] | None = None
    """None for the block's `piece_size`."""
    angle: int = 0
    """Degrees clockwise. At 0 it faces the top of the map."""
    text: str = ""
    """Its values, face and layers in words."""
    label: str = ""
    markers: tuple[str, ...] = ()
    secrecy: Literal["", "face-down", "hidden"] = ""


class FreeBoard(msgspec.Struct, frozen=True, tag_field="type", tag="board"):
    """One map of the free board, with every piece on it that the viewer may see."""

    kind: ClassVar[str] = "board"
    title: str
    pieces: tuple[ShownPiece, ...]
    """Sorted by y and then x. Those at one point are a stack, bottom first. Draw larger pieces under smaller ones."""
    map: int
    """Its position among the set-up's maps, as in a `MapPoint`. Other sides' private maps have no block."""
    size: tuple[int, int]
    layout: MapLayout
    boards: tuple[Mapboard, ...]
    """The board of each of `layout.boards`. `MapGeometry(layout, boards)` knows their places."""
    box: str
    """The hash of the box that has the pictures, if there is one."""
    piece_size: tuple[int, int]
    sides: tuple[str, ...]
    off_map: tuple[ShownPiece, ...] = ()
    """In the first block only: the pieces whose `place` is `reserve` or `dead pile`."""
    prefixed: tuple[str, ...] = ()
    """The board's verbs that this game uses for orders of its own. The board's are then written as `board move`."""
    window: Bounds | None = None
    """Only in a close-up, such as the answer to `map PLACE`: the part of the map that the block has."""
    terrain: tuple[Terrain, ...] = ()
    backdrop: str = ""
    """A picture to stretch under the whole map: an attachment's SHA-256, a slash, and its name."""

    @property
    def is_measured(self) -> bool:
        return isinstance(self.boards[0].grid, MeasuredGrid)

    @property
    def close_up(self) -> tuple[int, int]:
        """The most of the map that a phone shows with pieces that can be read. On a table, moves are long."""
        grid = self.boards[0].grid
        cell = min(getattr(grid, "dx", 0), getattr(grid, "dy", 0)) // 1000
        width = max(10 * max(self.piece_size), 8 * cell, self.size[0] // 2 * self.is_measured, 100)
        return width, width * 5 // 4

    def around(self, points: Sequence[tuple[int, int]], *, widest: bool = False) -> "FreeBoard":
        """A close-up with these points, and only the pieces that reach into it."""
        (across, down), most = zip(*points, strict=True), self.close_up[0]
        least = (most, most) if widest else (most * 4 // 5, most * 3 // 5)
        edges = []
        for values, shortest, whole in zip((across, down), least, self.size, strict=True):
            length = min(max(max(values) - min(values) + most // 5, shortest), whole)
            start = min(max((max(values) + min(values) - length) // 2, 0), whole - length)
            edges.append((start, start + length))
        (left, right), (top, bottom) = edges

        def is_seen(piece: ShownPiece) -> bool:
            reach = max(piece.size or self.piece_size) // 2
            return left - reach < piece.x < right + reach and top - reach < piece.y < bottom + reach

        pieces = tuple(filter(is_seen, self.pieces))
        return msgspec.structs.replace(self, window=(left, top, right, bottom), pieces=pieces, off_map=())


def place_text(piece: ShownPiece) -> str:
    """Where it is, as an order may write it."""
    return piece.place or f"({piece.x}, {piece.y})"


def piece_text(piece: ShownPiece) -> str:
    """`Militia [2] (4-2, facing 60, Disrupted)`."""
    details = (piece.text, piece.angle and f"facing {piece.angle}", piece.label, *piece.markers)
    said = ", ".join(str(each) for each in (*details, piece.id and piece.secrecy) if each)
    return (piece.id or f"a face-down piece of {piece.side}") + (f" ({said})" if said else "")


def piece_rows(pieces: Iterable[ShownPiece]) -> list[tuple[str, str]]:
    """Each occupied place, with its pieces from the top down."""
    places: dict[str, list[str]] = {}
    for piece in pieces:
        places.setdefault(place_text(piece), []).append(piece_text(piece))
    return [(place, "; ".join(reversed(texts))) for place, texts in sorted(places.items())]
