"""The board's blocks, suggestions and forms."""

from collections.abc import Iterable, Iterator

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block, Grid, Track, Tracks
from pbem.engine.box import OFF_MAP, ResultTable
from pbem.engine.contract import UMPIRE
from pbem.engine.free_board import FreeBoard
from pbem.engine.grids import PointGrid
from pbem.engine.maps import MapPoint
from pbem.engine.orders import Order
from pbem.games.umpire.board import logged, orders
from pbem.games.umpire.board.equipment import Equipment
from pbem.games.umpire.board.logged import quoted
from pbem.games.umpire.board.position import Position
from pbem.games.umpire.board_state import BoardState
from pbem.games.umpire.words import labels_for

_PIECES, _SECRETS, _AIDS, _ASKING = "Pieces", "Secret pieces", "Tracks and tables", "Ask about the board"
FORMS: dict[type[Order], tuple[str, str]] = {
    orders.MovePieces: ("Move pieces", _PIECES),
    orders.MoveBy: ("Move pieces a distance", _PIECES),
    orders.Flip: ("Flip pieces", _PIECES),
    orders.Rotate: ("Rotate pieces", _PIECES),
    orders.Restack: ("Reorder a stack", _PIECES),
    orders.Label: ("Label pieces", _PIECES),
    orders.Mark: ("Put a marker on", _PIECES),
    orders.Unmark: ("Take a marker off", _PIECES),
    orders.Take: ("Take from the supply", _PIECES),
    orders.Make: ("Make up a piece", _PIECES),
    orders.Eliminate: ("Eliminate pieces", _PIECES),
    orders.Restore: ("Restore pieces", _PIECES),
    orders.Delete: ("Put pieces away", _PIECES),
    orders.Remark: ("Make a remark", _PIECES),
    orders.Together: ("Have all sides play at once", _PIECES),
    orders.Conceal: ("Turn pieces face down", _SECRETS),
    orders.Hide: ("Hide pieces", _SECRETS),
    orders.Expose: ("Reveal pieces", _SECRETS),
    orders.SetTrack: ("Change a track", _AIDS),
    orders.MakeCounter: ("Start a counter", _AIDS),
    orders.RollOn: ("Roll on a table", _AIDS),
    orders.Look: ("What is in a place", _ASKING),
    orders.ShowPart: ("Show a map or a place", _ASKING),
    orders.Where: ("Find a piece", _ASKING),
    orders.Supply: ("List the supply", _ASKING),
    orders.Distance: ("Measure a distance", _ASKING),
}
"""Each order's form: its label and its group."""
_LABELS = {
    "path": "By way of",
    "step": "Distance and direction",
    "level": "Face or level",
    "facing": "To face",
    "turn": "Or turn by",
    "value": "Set it to",
    "amount": "Or change it by",
    "purpose": "What for",
}


def blocks(
    equipment: Equipment, state: BoardState, side: str | None, sides: tuple[str, ...], prefixed: tuple[str, ...]
) -> Iterator[Block]:
    position, box = Position.of(equipment, state), equipment.box
    off_map = tuple(position.shown(side, OFF_MAP))
    for at in equipment.maps_of(side, side == UMPIRE):
        map, pieces = equipment.maps[at], tuple(position.shown(side, at))
        yield FreeBoard(
            map.layout.name, pieces, at, map.size, map.layout, map.boards,
            equipment.data.hash, box.piece_size, sides, off_map, prefixed,
        )  # fmt: skip
        off_map = ()
    values = ((name, value, equipment.steps(name)) for name, value in state.tracks.items())
    if tracks := tuple(Track(name, steps[value] if steps else value) for name, value, steps in values):
        yield Tracks("Tracks", tracks)


def names(equipment: Equipment, state: BoardState, side: str) -> Iterator[str]:
    """The names that the side knows of pieces, tracks, tables, maps and places, except for numbered cells."""
    yield from (piece.name for piece in state.pieces if piece.is_known_to(side))
    yield from (*equipment.kinds, *state.tracks, *equipment.tables)
    for map in (equipment.maps[at] for at in equipment.maps_of(side)):
        zones = [zone for board in map.boards for zone in board.zones]
        grids = (*(board.grid for board in map.boards), *(zone.grid for zone in zones))
        yield from (map.layout.name, *(zone.name for zone in zones))
        yield from (point.name for grid in grids if isinstance(grid, PointGrid) for point in grid.points)


def table_block(name: str, table: ResultTable) -> Grid:
    rows, lowest = [], min(table.dice, table.rows[0].up_to)
    for row in table.rows:
        rows.append((f"{lowest} to {row.up_to}" if lowest < row.up_to else str(row.up_to), *row.results))
        lowest = row.up_to + 1
    rows += [(result, meaning, *[""] * (len(table.columns) - 1)) for result, meaning in table.legend]
    return Grid(name, (f"{table.dice}d{table.sides}", *(table.columns or ("Result",))), tuple(rows), reference=True)


def examples(equipment: Equipment, state: BoardState, side: str) -> Iterator[Order]:
    """Orders that are legal as they stand, so that none has to be tried on a copy of the board."""
    position = Position.of(equipment, state)
    map = next(iter(equipment.maps_of(side)), OFF_MAP)
    shown = position.shown(side, map)
    own = next((each for each in shown if each.side == side and each.id), None)
    if chosen := own or next((each for each in shown if each.id and not each.side), None):
        piece = position.by_id[chosen.id]
        name = f'"{piece.id}"'  # without quotes, it could mean a namesake
        if map != OFF_MAP and (near := _next_place(equipment, piece.at)):
            yield orders.MovePieces(name, logged.place_text(equipment, near))
        if (faces := len(equipment.kind(piece).faces)) > 1:
            yield orders.Flip(name, str((piece.levels[0] + 1) % faces + 1))
        yield orders.Expose(name) if piece.secrecy else orders.Conceal(name)
        if piece.secrecy == "face-down":
            yield orders.Hide(name)
        if map != OFF_MAP:
            yield orders.Eliminate(name)
    for name, at in list(equipment.tables.items())[:1]:
        columns = equipment.box.tables[at].columns
        yield orders.RollOn(quoted(name), quoted(columns[0]) if columns else "")
    yield orders.Remark("My attack on the bridge")


def _next_place(equipment: Equipment, at: MapPoint) -> MapPoint | None:
    """Some other place that is near, towards the middle of the map."""
    map, here = equipment.maps[at.map], equipment.name_at(at)
    step = equipment.box.piece_size[1] * (1 if 2 * at.y < map.size[1] else -1)
    points = (map.snapped((at.x, at.y + step * steps)) for steps in (1, 2, 4, 8))
    near = (MapPoint(at.map, *point) for point in points if map.holds(point) and point != at[1:])
    other = next((each for each in near if not here or equipment.name_at(each) != here), None)
    centres = map.find(name) if other and (name := equipment.name_at(other)) and not map.measured else []
    return MapPoint(at.map, *centres[0]) if centres else other


def forms(equipment: Equipment, state: BoardState, spelled: dict[type[Order], type[Order]]) -> Iterator[Blank]:
    useless: dict[type[Order], bool] = {
        orders.MoveBy: not any(map.measured for map in equipment.maps),
        orders.Take: not equipment.box.kinds,
        orders.Supply: not equipment.box.kinds,
        orders.SetTrack: not state.tracks,
        orders.RollOn: not equipment.tables,
        orders.Together: bool(state.playing),
    }
    choices: dict[type[Order], dict[str, dict[str, str]]] = {
        orders.SetTrack: {"name": _choices(state.tracks)},
        orders.RollOn: {"table": _choices(equipment.tables)},
    }
    for order, (label, group) in FORMS.items():
        if not useless.get(order):
            yield Blank(spelled[order], label, group, choices.get(order, {}), labels=labels_for(order, _LABELS))


def _choices(names: Iterable[str]) -> dict[str, str]:
    return {quoted(name): name for name in names}
