"""Operation Compass on the board: the listed pieces, with the storms, smoke and blasts that the dice place."""

from collections.abc import Iterator

from msgspec.structs import replace

from pbem.engine.grids import MeasuredGrid
from pbem.engine.orders import Order
from pbem.games.compass import orders
from pbem.games.compass.rules import CompassRules
from pbem.games.compass.settings import BRITISH, ITALIAN, REPAIR, Data
from pbem.games.compass.state import Context, State
from pbem.games.umpire.board.wiring import board_of
from pbem.games.umpire.board_state import Feature
from pbem.games.umpire.miniatures.models import Model
from pbem.games.umpire.miniatures.rules import OnTables
from pbem.games.umpire.miniatures.scale import TABLE, from_inches, from_mm, towards
from pbem.games.umpire.words import counted, inches_text

_EDGES = {BRITISH: "south", ITALIAN: "north"}
_VEHICLE, _UNIT, _DUMP, _SMOKE = (35, 70), (80, 40), (50, 50), (50, 60)
"""Millimetres. The smoke marker's size is the source's (L27), and the bases are ours."""
_STORM, _BLAST = 1200, 100
"""Hundredths of an inch across. The storm's is the source's (L29). A blast is only marked."""


class CompassOnTable(OnTables[State, Data], CompassRules):
    table_size = "72x48"

    def battle(self, state: State) -> str:
        return f"game {state.played + 1}" if state.battle else ""

    def turn(self, state: State) -> tuple[str, str] | None:
        return (self.battle(state), BRITISH) if state.battle else None

    def handle(self, ctx: Context, order: Order) -> None:
        """A storm that is given no position starts in the middle of the table."""
        if isinstance(order, orders.Add) and order.kind == "storm" and not order.east:
            table = ctx.settings[TABLE]
            assert isinstance(table.grid, MeasuredGrid)
            east, north = (inches_text(each * 5000 // from_inches(table.grid, 10_000)) for each in table.size)
            order = replace(order, east=east, north=north)
        super().handle(ctx, order)

    def models(self, state: State) -> Iterator[Model]:
        if (battle := state.battle) is None:
            return
        for name, vehicle in battle.vehicles.items():
            status = "" if vehicle.status == "running" else vehicle.status + " fault" * (vehicle.status in REPAIR)
            yield Model(name, name, vehicle.side, _VEHICLE, status, edge=_EDGES[vehicle.side])
        for name, unit in battle.units.items():
            out = unit.status != "active"
            status = unit.status if out else counted(unit.pins, "pin") * bool(unit.pins)
            yield Model(name, name, unit.side, _UNIT, status, edge=_EDGES[unit.side], dead=out)
        for name, dump in battle.dumps.items():
            yield Model(name, name, "", _DUMP, "burning" if dump.lit else "dump")

    def templates(self, state: State, grid: MeasuredGrid) -> Iterator[Feature]:
        if (battle := state.battle) is None:
            return
        for name, storm in battle.storms.items():
            if storm.at:
                centre = from_inches(grid, storm.at[0]), (grid.bottom or 0) - from_inches(grid, storm.at[1])
                yield Feature(name, "storm", 0, (centre,), (from_inches(grid, _STORM),))
        for piece in board_of(state).pieces:
            if (dump := battle.dumps.get(piece.unit)) is None or piece.holder or piece.map:
                continue
            if dump.smoke:
                hour, markers = dump.smoke
                size = from_mm(grid, _SMOKE[0]), from_mm(grid, _SMOKE[1] * markers)
                centre = towards((piece.x, piece.y), hour, size[1] // 2)
                yield Feature(f"Smoke of {piece.unit}", "smoke", 0, (centre,), size, hour % 12 * 30)
            if dump.blast:
                centre = towards((piece.x, piece.y), dump.blast[0], from_inches(grid, 100 * dump.blast[1]))
                yield Feature(f"Last blast of {piece.unit}", "blast", 0, (centre,), (from_inches(grid, _BLAST),))
