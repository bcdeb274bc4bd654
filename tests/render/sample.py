"""A small board that uses every part of a hex map."""

from pbem.engine.blocks import Board, Box, Cell, Counter, HexMap, Route, Stack, Terrain

_GROUND = {1: "sea", 2: "coast", 3: "hill", 4: "peak"}
_NAMED = {"0202": ("Harbour", ("village", "port")), "0304": ("Gap", ("pass", "entry", "hazard"))}

BOARD = Board(
    shifted_down="even",
    terrain=(
        Terrain("sea", "Sea", "#9cd", "water"),
        Terrain("coast", "Coast", "#e6e2bd", "shore"),
        Terrain("hill", "Hill", "tan", "hills"),
        Terrain("peak", "Peak", "#b08d5f", "peaks"),
    ),
    cells=tuple(
        Cell(f"{column:02}{row:02}", column, row, ground, *_NAMED.get(f"{column:02}{row:02}", ()))
        for column in (1, 2, 3)
        for row, ground in _GROUND.items()
    ),
    routes=(Route("road", ("0202", "0203", "0304")), Route("path", ("0102", "0202")), Route("link", ("Rear", "0102"))),
    boxes=(Box("Rear", "a village"),),
    colours={"red": "#802020", "blue": "#a0c0e0"},
)
GUARDS = Counter("GDS-1", "infantry", "4-4", "II", description="GDS-1, infantry 4-4")


def hexmap(*stacks, markers=(), board=BOARD):
    return HexMap("Map", board, stacks, tuple(markers))


def guards(place="0202", count=1, **more):
    return Stack(place, "red", (GUARDS,) * count, **more)
