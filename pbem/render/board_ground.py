"""Draws what lies under a free board's pieces: its boards with their grids and zones, a photograph, and terrain."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import islice, product
from math import ceil
from typing import Protocol

from PIL import Image, ImageDraw

from pbem.engine.box import BoxContents
from pbem.engine.box_fields import XY
from pbem.engine.free_board import FreeBoard
from pbem.engine.grids import BoardGrid, Bounds, HexGrid, MeasuredGrid, PointGrid, SquareGrid
from pbem.engine.maps import LaidBoard, Mapboard, Zone
from pbem.render.jpeg import preview
from pbem.render.plain_counter import font

TEXT = 30
"""The size of the smallest text. A phone shows a picture at a little over a third of its size."""
_LINE = "#857b66"
_SMALLEST_CELL = 14
"""In the picture's pixels. A finer grid is not drawn."""
_MOST_CELLS = 12_000
"""On one board in one picture, however many zones have grids."""
_RULED = (1, 2, 3, 6, 12, 24, 48, 120, 600), (1, 2, 5, 10, 20, 50, 100, 500, 2000)
"""The distances between a table's lines, in inches and in centimetres."""

Spot = tuple[float, float]
"""A point in the picture's pixels."""


class Art(Protocol):
    """A box's pictures. What they lack is drawn plainly."""

    @property
    def contents(self) -> BoxContents: ...

    def piece(self, key: str) -> Image.Image | None: ...

    def region(self, board: int, bounds: Bounds, scale: float) -> Image.Image | None: ...


@dataclass(frozen=True)
class Frame:
    """The part of a map that a picture shows, and how much larger it is shown."""

    window: Bounds
    zoom: float

    def spot(self, point: Spot) -> Spot:
        return (point[0] - self.window[0]) * self.zoom, (point[1] - self.window[1]) * self.zoom


class Ground:
    """One of a map's boards, as far as the frame shows it. Its methods take points in the board's own pixels."""

    def __init__(self, picture: Image.Image, frame: Frame, laid: LaidBoard, board: Mapboard) -> None:
        self._picture, self._frame, self._laid, self._board = picture, frame, laid, board
        self._draw = ImageDraw.Draw(picture)
        corners = [laid.to_board(board, frame.window[:2]), laid.to_board(board, frame.window[2:])]
        self._visible = _overlap((*min(corners), *max(corners)), (0, 0, *board.size))
        self._zones = [zone for zone in board.zones if self._visible and _overlap(zone.bounds, self._visible)]

    def draw(self, art: Art | None) -> list[tuple[Spot, str]]:
        """Draws the board. Returns the names of its places, which go on top of the pieces."""
        if (visible := self._visible) is None:
            return []
        (x0, y0), (x1, y1) = sorted((self._spot(visible[:2]), self._spot(visible[2:])))
        corner, size = (round(x0), round(y0)), (max(1, round(x1) - round(x0)), max(1, round(y1) - round(y0)))
        printed = art.region(self._laid.board, visible, self._frame.zoom) if art else None
        self._draw.rectangle((x0, y0, x1, y1), self._board.colour, _LINE)
        if printed:
            printed = printed.convert("RGBA").resize(size).rotate(180 * self._laid.reversed)
            self._picture.paste(printed, corner, printed)
        self._plain = printed is None
        self._zone_numbers = Image.new("I", self._picture.size) if self._zones else None
        for number, zone in reversed(list(enumerate(self._zones, 1))):
            outline = [self._spot(corner) for corner in zone.outline]
            ImageDraw.Draw(self._zone_numbers or self._picture).polygon(outline, number)
            if self._plain:
                self._draw.line([*outline, outline[0]], _LINE, 2)
        self._cells_left = _MOST_CELLS
        names = [name for zone in self._zones for name in self._zone_name(zone, visible)]
        for part in (None, *self._zones):
            if grid := (part or self._board).grid:
                names += self._grid(grid, part, (part and _overlap(part.bounds, visible)) or visible)
        return names

    def _spot(self, point: XY) -> Spot:
        return self._frame.spot(self._laid.to_map(self._board, point))

    def _is_in(self, zone: Zone | None, point: XY) -> bool:
        """Asks the picture of the zones, since a zone can have thousands of corners."""
        (x, y), (width, height) = self._spot(point), self._picture.size
        if not (0 <= point[0] <= self._board.size[0] and 0 <= point[1] <= self._board.size[1]):
            return False
        nearest = (int(min(max(x, 0), width - 1)), int(min(max(y, 0), height - 1)))
        number = self._zone_numbers.getpixel(nearest) if self._zone_numbers else 0
        return (self._zones[number - 1] if isinstance(number, int) and number else None) is zone

    def _zone_name(self, zone: Zone, visible: Bounds) -> list[tuple[Spot, str]]:
        left, top, right, bottom = _overlap(zone.bounds, visible) or visible
        spots = (((left + right) // 2, top + (bottom - top) * part // 6) for part in (1, 2, 3, 4, 5))
        inside = [] if zone.grid and "{place}" in zone.format else [at for at in spots if self._is_in(zone, at)]
        return [(self._spot(at), zone.named("")) for at in inside[:1]]

    def _grid(self, grid: BoardGrid, zone: Zone | None, bounds: Bounds) -> Iterator[tuple[Spot, str]]:
        if isinstance(grid, MeasuredGrid):
            yield from self._rules(grid, bounds)
        elif isinstance(grid, PointGrid):
            for name, point in grid.places(bounds):
                if self._is_in(zone, point):
                    x, y = self._spot(point)
                    if self._plain:
                        self._draw.ellipse((x - 7, y - 7, x + 7, y + 7), _LINE)
                    yield (x, y - 2 * TEXT), zone.named(name) if zone else name
        else:
            yield from self._cells(grid, zone, bounds)

    def _cells(self, grid: HexGrid | SquareGrid, zone: Zone | None, bounds: Bounds) -> Iterator[tuple[Spot, str]]:
        """Every cell has its name if there is room, and otherwise every few."""
        (columns, rows), cell = grid.span(bounds), min(grid.dx, grid.dy) / 1000 * self._frame.zoom
        name = grid.numbering.name if grid.numbering and (zone is None or "{place}" in zone.format) else None
        needed = font(TEXT).getlength(name(columns[-1], rows[-1])) + TEXT / 3 if name else 0
        step = 1 if needed <= cell else ceil(2.5 * needed / cell)
        outlined = self._plain and cell >= _SMALLEST_CELL
        cells = product(columns, rows) if outlined else product(*(r[-r.start % step :: step] for r in (columns, rows)))
        for column, row in islice(cells, self._cells_left):
            self._cells_left -= 1
            if not self._is_in(zone, centre := grid.centre(column, row)):
                continue
            if outlined:
                self._draw.polygon([self._spot(corner) for corner in grid.outline(column, row)], outline=_LINE)
            if name and not (column % step or row % step):
                (x, y), text = self._spot(centre), name(column, row)
                whole = zone.named(text) if zone else text
                fits = font(TEXT).getlength(whole) <= cell * step
                yield (x, y - max(0, cell / 2 - TEXT / 3) * (step == 1)), whole if fits else text

    def _rules(self, grid: MeasuredGrid, bounds: Bounds) -> Iterator[tuple[Spot, str]]:
        """Lines across a table, with their distances along the picture's top and left edges."""
        unit, (left, top, right, bottom) = grid.scale / 1000, bounds
        steps = _RULED[grid.unit == "cm"]
        step = next((each for each in steps if each * unit * self._frame.zoom >= 4 * TEXT), steps[-1])
        faint = ImageDraw.Draw(self._picture, "RGBA")
        for distance in range(step, ceil(max(self._board.size) / unit), step):
            x, y = grid.point(distance * 100, distance * 100)
            if left < x < right:
                faint.line(ends := sorted((self._spot((x, top)), self._spot((x, bottom)))), "#00000040")
                yield (ends[0][0], ends[0][1] + TEXT * 0.7), str(distance)
            if top < y < bottom:
                faint.line(ends := sorted((self._spot((left, y)), self._spot((right, y)))), "#00000040")
                yield (ends[0][0] + TEXT, ends[0][1]), str(distance)


def draw_photograph(picture: Image.Image, frame: Frame, board: FreeBoard, attached: bytes) -> None:
    photograph = Image.open(BytesIO(preview(attached)))
    across, down = photograph.width / board.size[0], photograph.height / board.size[1]
    left, top, right, bottom = frame.window
    part = (left * across, top * down, min(right * across, photograph.width), min(bottom * down, photograph.height))
    picture.paste(photograph.resize(picture.size, box=part))


def draw_terrain(picture: Image.Image, frame: Frame, board: FreeBoard) -> list[tuple[Spot, str]]:
    """Returns the names, which go on top of the pieces."""
    draw = ImageDraw.Draw(picture, "RGBA")
    for each in board.terrain:
        spots = [frame.spot(point) for point in each.points]
        if each.width:  # Through a mask, or it would be darker at each bend.
            mask = Image.new("L", picture.size)
            ImageDraw.Draw(mask).line(spots, int(each.colour[7:], 16), max(3, ceil(each.width * frame.zoom)), "curve")
            picture.paste(each.colour[:7], mask=mask)
        else:
            draw.polygon(spots, each.colour)
            draw.line([*spots, spots[0]], each.colour[:7], 2)
    return [(frame.spot(each.middle), each.name) for each in reversed(board.terrain)]


def _overlap(one: Bounds, other: Bounds) -> Bounds | None:
    left, top, right, bottom = *map(max, one[:2], other[:2]), *map(min, one[2:], other[2:])
    return (left, top, right, bottom) if left < right and top < bottom else None
