"""A box's boards, the maps that are laid out from them, and the places on a map."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from math import isqrt
from typing import Annotated, NamedTuple, Self

from msgspec import Meta

from pbem.engine.box_fields import XY, Caption, Index, Name, Part, Pixel, Side, Size
from pbem.engine.grids import BoardGrid, Bounds, HexGrid, MeasuredGrid, SquareGrid, squared_distance
from pbem.engine.made_up import name_key

MOST_ZONES = 2000
"""On one board, and in one set-up."""
MOST_CORNERS = 30_000
"""Of one zone, and of all the zones in one set-up."""
MOST_CROSSINGS = 1000
"""Sides of zones that cross one row of a board's pixels. It bounds the cost of finding a point's zone."""
MOST_BOARDS_ON_A_MAP = 64
_MOST_NAMESAKES = 50
"""A name that more cells or points have than this is ambiguous, and they are not looked at one by one."""
_CORNERS_IN_A_BAND = 128

Colour = Annotated[str, Meta(pattern=r"\A#[0-9a-f]{6}\Z")]


class Zone(Part, frozen=True):
    """A named polygon, in its board's pixels. Where zones overlap, the first counts."""

    name: Name
    outline: Annotated[tuple[tuple[Pixel, Pixel], ...], Meta(min_length=3, max_length=MOST_CORNERS)]
    grid: BoardGrid | None = None
    """Its own grid, which is in the board's pixels too. To share the board's grid, repeat it here."""
    format: Caption = "{name}"
    """How a place in it is named. `{name}` is the zone's name, and `{place}` what its grid calls the point."""

    @property
    def bounds(self) -> Bounds:
        across, down = zip(*self.outline, strict=True)
        return min(across), min(down), max(across), max(down)

    @property
    def sides(self) -> Iterator[tuple[XY, XY]]:
        return zip(self.outline, self.outline[1:] + self.outline[:1], strict=True)

    def crossings(self, y: int) -> list[int]:
        """Where the outline crosses a row of pixels."""
        return [x0 + (y - y0) * (x1 - x0) // (y1 - y0) for (x0, y0), (x1, y1) in self.sides if (y0 > y) != (y1 > y)]

    def named(self, place: str) -> str:
        if not place and "{place}" in self.format:
            return self.name
        return self.format.replace("{place}", place).replace("{name}", self.name).strip() or self.name


class Mapboard(Part, frozen=True):
    """One printed board. Its picture is in `box_art.BoxArt.boards`."""

    name: Name
    size: Size
    grid: BoardGrid | None = None
    """It applies wherever no zone does."""
    zones: Annotated[tuple[Zone, ...], Meta(max_length=MOST_ZONES)] = ()
    colour: Colour = "#e8e2d0"
    """What it is drawn in when its picture is not at hand."""

    def most_crossings(self) -> int:
        """How many of its zones' sides cross the row of pixels that has the most."""
        changes = Counter[int]()
        for (_, y0), (_, y1) in (side for zone in self.zones for side in zone.sides):
            changes[min(y0, y1)] += 1
            changes[max(y0, y1)] -= 1
        return max(accumulate(changes[y] for y in sorted(changes)), default=0)


class LaidBoard(Part, frozen=True):
    """Where a board lies on a map."""

    board: Index
    """Which of the box's boards."""
    x: Pixel = 0
    y: Pixel = 0
    """Its top left corner, in the map's pixels."""
    reversed: bool = False
    """Whether it is turned through 180 degrees."""

    def to_board(self, board: Mapboard, point: XY) -> XY:
        """A point of the map, in the board's own pixels."""
        x, y = point[0] - self.x, point[1] - self.y
        return (board.size[0] - x, board.size[1] - y) if self.reversed else (x, y)

    def to_map(self, board: Mapboard, point: XY) -> XY:
        x, y = (board.size[0] - point[0], board.size[1] - point[1]) if self.reversed else point
        return x + self.x, y + self.y


class MapLayout(Part, frozen=True):
    """One surface that pieces stand on: the main map, a chart, a side's own display."""

    name: Name
    boards: Annotated[tuple[LaidBoard, ...], Meta(min_length=1, max_length=MOST_BOARDS_ON_A_MAP)]
    owner: Side = ""
    """For a private map, the one side that sees it and what is on it."""
    margin: tuple[Pixel, Pixel] = (0, 0)
    """Room for pieces to the right of the boards, and below them."""


class MapPoint(NamedTuple):
    """A point on one of a set-up's maps. The `places` of a board's report lines are the `key`s of these."""

    map: int
    x: int
    y: int

    @property
    def key(self) -> str:
        return f"{self.map}:{self.x},{self.y}"

    @classmethod
    def from_key(cls, key: str) -> Self | None:
        found = re.fullmatch("([0-9]+):(-?[0-9]+),(-?[0-9]+)", key)
        return cls(*map(int, found.groups())) if found else None


class BoardGeometry:
    """The places of one board, in its own pixels."""

    def __init__(self, board: Mapboard) -> None:
        self.board = board
        self.find = lru_cache(MOST_ZONES)(self._find)

    def zone_at(self, point: XY) -> Zone | None:
        """The first zone whose outline is crossed an odd number of times to the right of the point."""
        if not self.board.zones:
            return None
        (x, y), (tops, bands) = point, self._bands
        crossed = Counter(
            at
            for at, x0, y0, x1, y1 in bands[bisect_right(tops, y)]
            if (y0 > y) != (y1 > y) and x0 + (y - y0) * (x1 - x0) // (y1 - y0) > x
        )
        return next((self.board.zones[at] for at, count in crossed.items() if count % 2), None)

    @cached_property
    def _bands(self) -> tuple[list[int], list[list[tuple[int, int, int, int, int]]]]:
        """The rows that cut the board into bands, and the sides in each band, each after its zone's position."""
        tops = sorted(y for zone in self.board.zones for _, y in zone.outline)[::_CORNERS_IN_A_BAND]
        bands: list[list[tuple[int, int, int, int, int]]] = [[] for _ in range(len(tops) + 1)]
        for at, zone in enumerate(self.board.zones):
            for (x0, y0), (x1, y1) in (side for side in zone.sides if side[0][1] != side[1][1]):
                for band in bands[bisect_right(tops, min(y0, y1)) : bisect_right(tops, max(y0, y1) - 1) + 1]:
                    band.append((at, x0, y0, x1, y1))
        return tops, bands

    def grid_at(self, point: XY) -> BoardGrid | None:
        return (self.zone_at(point) or self.board).grid

    def name_at(self, point: XY) -> str:
        zone = self.zone_at(point)
        place = grid.name_at(point) if (grid := (zone or self.board).grid) else ""
        return zone.named(place) if zone else place

    def _find(self, name: str) -> list[XY]:
        """The centre of each place with this name, in any case or spacing. A zone's is a point well inside it."""
        key = name_key(name)
        if len(namesakes := self._places.get(key, ())) > _MOST_NAMESAKES:
            return [self._on_board(centre) for _, _, centre in namesakes[:_MOST_NAMESAKES]]
        found: list[tuple[str, XY]] = []
        cut_off: list[tuple[str, XY]] = []
        for zone, text, centre in namesakes:
            point = self._on_board(centre)
            if self.zone_at(point) is zone and self.name_at(point) == text:
                (found if point == centre else cut_off).append((text, point))
        found = found or cut_off
        exact = [point for text, point in found if text.casefold() == name.casefold()]  # "-1" and "1" share a key
        points = exact or [point for text, point in found if text.startswith("-") == name.startswith("-")]
        zones = self._zones_by_key.get(key, ())[:_MOST_NAMESAKES]
        return list(dict.fromkeys(points)) or [self._inside(zone) for zone in zones]

    def _on_board(self, point: XY) -> XY:
        """The nearest point on the board, so that a half hex at the edge can be named too."""
        return min(max(point[0], 0), self.board.size[0] - 1), min(max(point[1], 0), self.board.size[1] - 1)

    def _inside(self, zone: Zone) -> XY:
        _, top, _, bottom = zone.bounds
        spots = []
        for eighth in (4, 3, 5, 2, 6, 1, 7):
            edges = sorted(zone.crossings(y := top + (bottom - top) * eighth // 8))
            left, right = max(zip(edges[::2], edges[1::2], strict=True), key=lambda s: s[1] - s[0], default=(0, 0))
            spots += [self._on_board((left + (right - left) * part // 8, y)) for part in (4, 2, 6, 1, 7)]
        spot = next((each for each in spots if self.zone_at(each) is zone), spots[0])
        return snapped if zone.grid and self.zone_at(snapped := zone.grid.snapped(spot)) is zone else spot

    def grids(self) -> Iterator[tuple[Zone | None, BoardGrid, Bounds]]:
        """Each grid, with its zone if it has one, and the bounds within which it applies."""
        if self.board.grid:
            yield None, self.board.grid, (0, 0, *self.board.size)
        yield from ((zone, zone.grid, zone.bounds) for zone in self.board.zones if zone.grid)

    @cached_property
    def _zones_by_key(self) -> dict[str, list[Zone]]:
        zones: dict[str, list[Zone]] = {}
        for zone in self.board.zones:
            for key in dict.fromkeys((name_key(zone.name), name_key(zone.named("")))):
                zones.setdefault(key, []).append(zone)
        return zones

    @cached_property
    def _places(self) -> dict[str, list[tuple[Zone | None, str, XY]]]:
        places: dict[str, list[tuple[Zone | None, str, XY]]] = {}
        for zone, grid, bounds in self.grids():
            for place, centre in grid.places(bounds) if zone is None or "{place}" in zone.format else ():
                text = zone.named(place) if zone else place
                places.setdefault(text if text.isdigit() else name_key(text), []).append((zone, text, centre))
        return places


class MapGeometry:
    """The places of a map, in the map's pixels. Keep one for as long as you can: its first `find` lists every cell."""

    def __init__(self, layout: MapLayout, boards: Sequence[Mapboard]) -> None:
        """`boards` has the board of each of `layout.boards`, in that order."""
        self.layout, self.boards = layout, tuple(boards)
        self._laid = list(zip(layout.boards, map(BoardGeometry, boards), strict=True))
        self.size = (
            max(laid.x + each.board.size[0] for laid, each in self._laid) + layout.margin[0],
            max(laid.y + each.board.size[1] for laid, each in self._laid) + layout.margin[1],
        )

    def holds(self, point: XY) -> bool:
        return 0 <= point[0] <= self.size[0] and 0 <= point[1] <= self.size[1]

    def _board_at(self, point: XY) -> tuple[LaidBoard, BoardGeometry, XY] | None:
        for laid, each in self._laid:
            local = laid.to_board(each.board, point)
            if 0 <= local[0] <= each.board.size[0] and 0 <= local[1] <= each.board.size[1]:
                return laid, each, local
        return None

    def grid_at(self, point: XY) -> BoardGrid | None:
        found = self._board_at(point)
        return found[1].grid_at(found[2]) if found else None

    def name_at(self, point: XY) -> str:
        """The name of the place that holds the point, or nothing. One that several boards have follows its board's."""
        if (found := self._board_at(point)) is None:
            return ""
        _, own, local = found
        name = own.name_at(local)
        shared = name and any(each.find(name) for _, each in self._laid if each is not own)
        return f"{own.board.name} {name}" if shared else name

    def find(self, name: str) -> list[XY]:
        """The centre of each place that the name may mean. It may begin with the name of a board."""
        points = [laid.to_map(each.board, point) for laid, each in self._laid for point in each.find(name)]
        for laid, each in () if points else self._laid:
            if name.casefold().startswith(f"{each.board.name.casefold()} "):
                points += [laid.to_map(each.board, point) for point in each.find(name[len(each.board.name) + 1 :])]
        return list(dict.fromkeys(points))

    def snapped(self, point: XY) -> XY:
        """Where a piece that is dropped at the point comes to rest."""
        if (found := self._board_at(point)) is None or (grid := found[1].grid_at(found[2])) is None:
            return point
        snapped = found[0].to_map(found[1].board, grid.snapped(found[2]))
        return snapped if self.holds(snapped) else point

    @property
    def measured(self) -> MeasuredGrid | None:
        """The scale of a map that is a measured table."""
        return grid if isinstance(grid := self.boards[0].grid, MeasuredGrid) else None

    def measured_point(self, across: int, down: int) -> XY:
        """The point of a measured table with these coordinates, in hundredths of its unit."""
        assert self.measured
        return self.layout.boards[0].to_map(self.boards[0], self.measured.point(across, down))

    def distance(self, start: XY, end: XY) -> str:
        """In words, by the grid at the start: `3 hexes`, `1 square`, `6.5 in` or `120 pixels`."""
        if self.measured:
            return self.measured.length(start, end)
        found, grid = self._board_at(start), self.grid_at(start)
        if found and isinstance(grid, HexGrid | SquareGrid) and type(grid) is type(self.grid_at(end)):
            steps = grid.steps(found[2], found[0].to_board(found[1].board, end))
            one, many = ("hex", "hexes") if isinstance(grid, HexGrid) else ("square", "squares")
            return f"{steps} {one if steps == 1 else many}"
        return f"{isqrt(squared_distance(start, end))} pixels"
