"""A sketch: moves and arrows on a private copy of a view's maps. It is made from blocks alone, and knows no rules."""

from collections import Counter as Tally
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from pbem.engine.blocks import Block, Counter, HexMap, Stack, track_values
from pbem.engine.free_board import FreeBoard, ShownPiece, piece_text, place_text
from pbem.engine.maps import MapPoint

_ERASED_KEPT = 2000
_Id = Annotated[str, Meta(pattern=r"\A[a-z0-9]{1,16}\Z")]


class SketchMark(msgspec.Struct, frozen=True):
    """A move of some pieces or, with none, an arrow. Its places are a hex map's ids, or the keys of `MapPoint`s."""

    id: _Id
    to: str
    """Empty for pieces that are taken off the map."""
    pieces: tuple[str, ...] = ()
    start: str = ""
    """An arrow's tail."""


class Sketch(msgspec.Struct, frozen=True):
    id: _Id
    name: str = ""
    at: str = ""
    """The moment that it is drawn on, as a game's id, a hyphen and a seq. Empty for the present."""
    viewpoint: str = ""
    marks: tuple[SketchMark, ...] = ()
    erased: tuple[_Id, ...] = ()
    """The ids of former marks, so that a device which still has one does not bring it back."""
    renamed: int = 0
    carried: int = 0
    """How often its name, and its moment, have been changed."""


def merged(stored: Sketch, sent: Sketch) -> Sketch:
    """Every mark that either has and neither has erased, with the newer name and moment. A repeat changes nothing."""
    erased = dict.fromkeys((*stored.erased, *sent.erased))
    marks = {mark.id: mark for mark in (*stored.marks, *sent.marks) if mark.id not in erased}
    named = sent if sent.renamed >= stored.renamed else stored
    placed = sent if sent.carried > stored.carried else stored
    kept = replace(stored, marks=tuple(marks.values()), erased=tuple(erased)[-_ERASED_KEPT:])
    return replace(kept, name=named.name, renamed=named.renamed, at=placed.at, carried=placed.carried)


class SketchPiece(NamedTuple):
    key: str
    """Its side and id. One whose id is hidden is known by where the view has it."""
    side: str
    place: str
    """Empty off the map."""
    shown: Counter | ShownPiece
    stack: Stack | None = None

    @property
    def name(self) -> str:
        return self.shown.id or "A face-down piece"

    @property
    def where(self) -> str:
        return place_text(self.shown) if isinstance(self.shown, ShownPiece) else self.place

    @property
    def condition(self) -> str:
        return piece_text(self.shown) if isinstance(self.shown, ShownPiece) else self.shown.description


def maps_in(blocks: Sequence[Block]) -> Sequence[HexMap | FreeBoard]:
    """Those that a page draws: the first hex map, or else the free board's."""
    hexmaps = [block for block in blocks if isinstance(block, HexMap)]
    return hexmaps[:1] or [block for block in blocks if isinstance(block, FreeBoard)]


def pieces_in(blocks: Sequence[Block]) -> dict[str, SketchPiece]:
    found: dict[str, SketchPiece] = {}
    namesakes: Tally[str] = Tally()
    for piece in (piece for block in maps_in(blocks) for piece in _pieces(block)):
        key = f"{piece.side}:{piece.shown.id or '?' + piece.place}"
        namesakes[key] += 1
        key += f"#{namesakes[key]}" * (namesakes[key] > 1)
        found[key] = piece._replace(key=key)
    return found


def _pieces(block: HexMap | FreeBoard) -> Iterator[SketchPiece]:
    if isinstance(block, HexMap):
        for stack in block.stacks:
            yield from (SketchPiece("", stack.side, stack.place, counter, stack) for counter in stack.counters)
    else:
        yield from (SketchPiece("", each.side, MapPoint(block.map, each.x, each.y).key, each) for each in block.pieces)
        yield from (SketchPiece("", each.side, "", each) for each in block.off_map)


class SketchedPosition:
    """A view's maps with a sketch's moves made. A piece or a place that the view lacks is passed over."""

    def __init__(self, blocks: Sequence[Block], marks: Sequence[SketchMark]) -> None:
        self.maps, self.pieces = maps_in(blocks), pieces_in(blocks)
        self.moves: dict[str, str] = {}
        """Where each piece ends that is not where it began, in the order of their last moves."""
        for mark in (mark for mark in marks if not mark.to or self.has_place(mark.to)):
            for key in filter(self.pieces.__contains__, mark.pieces):
                self.moves.pop(key, None)
                if mark.to != self.pieces[key].place:
                    self.moves[key] = mark.to
        self.arrows = [
            mark for mark in marks if not mark.pieces and self.has_place(mark.start) and self.has_place(mark.to)
        ]

    def has_place(self, place: str) -> bool:
        point = MapPoint.from_key(place[:30])
        return any(
            place in (*(cell.id for cell in block.board.cells), *(box.id for box in block.board.boxes))
            if isinstance(block, HexMap)
            else point and point.map == block.map and 0 <= point.x <= block.size[0] and 0 <= point.y <= block.size[1]
            for block in self.maps
        )

    def by_place(self) -> dict[str, list[SketchPiece]]:
        """The pieces in each place, with those that were moved there last."""
        places: dict[str, list[SketchPiece]] = {}
        for key in (*(key for key in self.pieces if key not in self.moves), *self.moves):
            places.setdefault(self.moves.get(key, self.pieces[key].place), []).append(self.pieces[key])
        return places

    def blocks(self) -> list[HexMap | FreeBoard]:
        places = self.by_place()
        return [
            replace(block, stacks=tuple(stack for stack, _ in self.stacks()))
            if isinstance(block, HexMap)
            else replace(block, pieces=_laid_on(block.map, places), off_map=())
            for block in self.maps
        ]

    def stacks(self) -> Iterator[tuple[Stack, list[SketchPiece]]]:
        """A hex map's. Whatever lies hidden in a stack goes with its top counter."""
        for place, pieces in self.by_place().items():
            groups: dict[tuple[str, bool], list[SketchPiece]] = {}
            for piece in pieces:
                if place and piece.stack:
                    groups.setdefault((piece.side, piece.stack.afloat), []).append(piece)
            for (side, afloat), group in groups.items():
                counters = tuple(each.shown for each in group if isinstance(each.shown, Counter))
                topped = [each.stack for each in group if each.stack and each.shown is each.stack.counters[0]]
                note = topped[0].note if topped and topped[0].counters == counters else ""
                yield Stack(place, side, counters, any(stack.more for stack in topped), afloat, note), group


def _laid_on(map: int, places: dict[str, list[SketchPiece]]) -> tuple[ShownPiece, ...]:
    laid = [
        piece.shown if place == piece.place else replace(piece.shown, x=point.x, y=point.y, place="")
        for place, pieces in places.items()
        if (point := MapPoint.from_key(place)) and point.map == map
        for piece in pieces
        if isinstance(piece.shown, ShownPiece)
    ]
    return tuple(sorted(laid, key=lambda piece: (piece.y, piece.x)))


def changes(then: Sequence[Block], now: Sequence[Block], marks: Sequence[SketchMark]) -> list[str]:
    """How one viewer's maps and tracks differ between two moments. The pieces that the marks move come first."""
    old, new = pieces_in(then), pieces_in(now)
    told: dict[str, list[str]] = {}
    lines = []
    for key in dict.fromkeys((*(key for mark in marks for key in mark.pieces), *old, *new)):
        before, after = old.get(key), new.get(key)
        if before and not after:
            told.setdefault(f"no longer seen in {before.where}", []).append(before.name)
        elif after and not before:
            told.setdefault(f"newly seen in {after.where}", []).append(after.name)
        elif before and after and (before.place, before.where) != (after.place, after.where):
            told.setdefault(f"moved from {before.where} to {after.where}", []).append(after.name)
        elif before and after and before.condition != after.condition:
            lines.append(f"Changed in {after.where}: {after.condition}")
    was, tracks = track_values(then), track_values(now)
    had, markers = _markers(then), _markers(now)
    return [
        *(f"{', '.join(names)}: {what}" for what, names in told.items()),
        *lines,
        *(f"New: {marker}" for marker in markers if marker not in had),
        *(f"Gone: {marker}" for marker in had if marker not in markers),
        *(
            f"{label}: was {was[label]}, is {value}"
            for label, value in tracks.items()
            if was.get(label, value) != value
        ),
    ]


def _markers(blocks: Sequence[Block]) -> list[str]:
    hexmaps = (block for block in maps_in(blocks) if isinstance(block, HexMap))
    return [f"{marker.description} in {marker.place}" for block in hexmaps for marker in block.markers]
