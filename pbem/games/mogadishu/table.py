"""Mogadishu on the board: a piece for each unit, hidden until it deploys, with the crowds and the helicopters."""

from collections.abc import Iterator

from pbem.games.mogadishu import units
from pbem.games.mogadishu.data import Data
from pbem.games.mogadishu.rules import MogadishuRules
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import State, Unit
from pbem.games.umpire.base import Decision
from pbem.games.umpire.miniatures.models import Model, ranks
from pbem.games.umpire.miniatures.rules import OnTables
from pbem.games.umpire.words import counted

_EDGES = {US: "south", SNA: "north"}
_VEHICLE, _HELICOPTER = (45, 90), (60, 160)
_CROWD = (76, 76)
"""The supplement's 3 inches."""
_POSTURES = {"unarmed": "unarmed", "armed": "armed", "fired": "has attacked"}


class MogadishuOnTable(OnTables[State, Data], MogadishuRules):
    table_size = "72x48"

    def battle(self, state: State) -> str:
        return "" if state.stage == "lists" else "mogadishu"

    def turn(self, state: State) -> tuple[str, str] | None:
        return (f"{state.phases} {state.phase.side}", state.phase.side) if state.stage == "battle" else None

    def is_table_play(self, decision: Decision) -> bool:
        return decision.matter.startswith("phase ")

    def models(self, state: State) -> Iterator[Model]:
        yield from (_model(state, unit) for unit in state.units)
        for crowd in state.crowds:
            yield Model(crowd.id, crowd.id, "", _CROWD, "civilians", 0, "middle", dead=not crowd.present)
        if state.gunship:
            yield Model("gunship", "gunship", US, _HELICOPTER, "", 0, state.gunship.edge, shown_by="gunship EDGE")


def _model(state: State, unit: Unit) -> Model:
    flies = unit.kind == "helicopter"
    base = _HELICOPTER if flies else _VEHICLE if unit.vehicle and not unit.wrecked else ranks(unit.figures)
    words = [counted(unit.figures, "man", "men") if unit.figures > 1 else unit.name]
    words += ["wounded leader"] * (unit.leader == "wounded") + ["vehicle lost"] * unit.wrecked
    words += [unit.nerve] * (unit.nerve != "steady")
    if unit.place != "table":
        words.append(unit.fate or units.PLACES[unit.place])
    elif unit.side == SNA and unit.kind != "crew" and not unit.attached:
        words.append(_POSTURES[unit.posture])
    return Model(
        unit.id, unit.id, unit.side, base, ", ".join(words), 0 if unit.place in ("table", "removed") else None,
        state.edge if flies and state.edge else _EDGES[unit.side], dead=unit.place == "removed", hidden=not unit.seen,
        shown_by="heli enter" if flies else f"deploy {unit.attached or unit.id}", group=unit.attached or unit.id,
    )  # fmt: skip
