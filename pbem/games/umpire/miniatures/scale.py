"""A table's size, the maps that are made of it, and lengths in its pixels."""

import re
from functools import lru_cache

from pbem.engine.box import BoxData, Components, Setup
from pbem.engine.box_fields import XY
from pbem.engine.errors import Malformed
from pbem.engine.grids import MeasuredGrid
from pbem.engine.maps import LaidBoard, Mapboard, MapLayout
from pbem.games.umpire.board.equipment import Equipment
from pbem.games.umpire.board.reading import DECIMAL, straight
from pbem.games.umpire.settings import Setting, ValueType, bare
from pbem.games.umpire.words import hundredths, inches_text

SMALLEST_TABLE, LARGEST_TABLE = 12, 240
"""Inches along each edge."""
_USUAL_BASE = 200
"""Hundredths of an inch, for a made-up or face-down piece. The page also chooses its zoom by it."""
_SCALES = {"in": 40_000, "cm": 16_000}
_TENTHS_OF_A_MM = {"in": 254, "cm": 100, "mm": 10, "ft": 3048}
_UNITS = {'"': "in", "″": "in", "inch": "in", "inches": "in", "'": "ft", "feet": "ft", "foot": "ft"}
_SIZE = re.compile(rf"""({DECIMAL})(?:["″']? ?(?:[x×]|by) ?({DECIMAL}))? ?([a-z"″']*)""")
_SINES = (0, 500, 866, 1000, 866, 500, 0, -500, -866, -1000, -866, -500)


def _measures(typed: str) -> tuple[list[int], str]:
    """One length or two, in hundredths, and their unit if they have one."""
    found = _SIZE.fullmatch(straight(typed).lower())
    if found is None or (unit := _UNITS.get(found[3], found[3])) not in ("", "px", *_TENTHS_OF_A_MM):
        raise Malformed(f'"{typed[:40]}" is not a length such as 6, or a size such as 4x2 or 60x40 mm.')
    return [hundredths(each) for each in found.groups()[:2] if each], unit


def _pixels(grid: MeasuredGrid, length: int, unit: str) -> int:
    return grid.pixels(length * _TENTHS_OF_A_MM[unit] // _TENTHS_OF_A_MM[grid.unit])


def from_mm(grid: MeasuredGrid, mm: int) -> int:
    return _pixels(grid, 100 * mm, "mm")


def from_inches(grid: MeasuredGrid, hundredths_of_an_inch: int) -> int:
    return _pixels(grid, hundredths_of_an_inch, "in")


def lengths(grid: MeasuredGrid, typed: str) -> list[int]:
    """The pixels of a typed length, or of a width and a depth."""
    measures, unit = _measures(typed)
    return [each // 100 if unit == "px" else _pixels(grid, each, unit or grid.unit) for each in measures]


def length_text(grid: MeasuredGrid, *pixels: float) -> str:
    numbers = (inches_text(10 * round(each * 10_000 / grid.scale)) or "0" for each in pixels)
    return f"{' x '.join(numbers)} {grid.unit}"


def towards(start: XY, hour: int, pixels: int) -> XY:
    """The point so far away at an hour of the clock, with 12 to the top."""
    return start[0] + pixels * _SINES[hour % 12] // 1000, start[1] - pixels * _SINES[(hour + 3) % 12] // 1000


@lru_cache(maxsize=32)
def _read_table(text: str) -> Mapboard:
    measures, unit = _measures(bare(text.replace("'", "ft").replace("ftx", "x").replace("ft x", "x")))
    if len(measures) != 2 or unit == "px":
        raise Malformed("Give its width and depth, as in 72x48, 6x4 ft or 180x120 cm.")
    grid = MeasuredGrid("cm", _SCALES["cm"]) if unit in ("cm", "mm") else MeasuredGrid("in", _SCALES["in"])
    width, depth = (_pixels(grid, each, unit or "in") for each in measures)
    if min(width, depth) < from_inches(grid, 100 * SMALLEST_TABLE) or max(width, depth) > from_inches(
        grid, 100 * LARGEST_TABLE
    ):
        raise Malformed(f'Each edge must be {SMALLEST_TABLE} to {LARGEST_TABLE} inches. For feet, write "6x4 ft".')
    return Mapboard("Table", (width, depth), MeasuredGrid(grid.unit, grid.scale, depth), colour="#e3d5b0")


TABLE = Setting("table", "The table's width and depth", ValueType(_read_table), ours=True, amendable=False)


@lru_cache(maxsize=32)
def tables(names: tuple[str, ...], board: Mapboard, sides: tuple[str, ...]) -> Equipment:
    assert isinstance(board.grid, MeasuredGrid)
    usual, maps = from_inches(board.grid, _USUAL_BASE), tuple(MapLayout(name, (LaidBoard(0),)) for name in names)
    return Equipment(BoxData(Components("Table", sides, (board,), (usual, usual)), Setup("Table", maps)))


def grid_of(equipment: Equipment) -> MeasuredGrid:
    """All of a game's tables have the same."""
    grid = equipment.maps[0].measured
    assert grid
    return grid
