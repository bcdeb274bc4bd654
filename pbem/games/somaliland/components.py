"""What comes in the box: the board, charts, counters and scenario that a game was created with."""

import re
from typing import TypeVar

import msgspec

from pbem.engine.contract import Json
from pbem.engine.errors import SetupError
from pbem.games.somaliland.board import Board
from pbem.games.somaliland.charts import Charts
from pbem.games.somaliland.counters import BRITISH, ITALIAN, Counter, Kind, Side
from pbem.games.somaliland.schema import MapData, Placing, Reinforcement, ScenarioData
from pbem.games.somaliland.vocabulary import Vocabulary, key

T = TypeVar("T")

LEFT, CENTRE, COASTAL = "left", "centre", "coastal"
"""The columns that have rules of their own."""


def _typed(value: object, kind: type[T], where: str) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise SetupError(f"{where}: {error}") from None


class Components:
    def __init__(self, options: Json, data: Json) -> None:
        self.charts = _typed(data.get("tables"), Charts, "tables.toml")
        self.board = Board(_typed(data.get("map"), MapData, "map.toml"), self.charts)
        self.counters = _counters(_typed(data.get("units"), dict, "units.toml"))
        self.brigades = tuple(dict.fromkeys(c.brigade for c in self.counters.values() if c.brigade))
        self.vocabulary = Vocabulary(self.board, self.counters.values(), self.brigades)
        self.hqs = {c.column: c.id for c in self.counters.values() if c.kind is Kind.HQ}
        """Each column's own HQ."""
        book = _typed(data.get("scenarios"), ScenarioData, "scenarios.toml")
        self.turns, self.start, self.reinforcements = book.length.turns, book.start, book.reinforcements
        self.free = options["scenario"] == "free"
        self.weak_raiders = options["raiders"] == "weak"
        self.attrition_over = options["attrition"] == "over"
        self._book = book
        if options["scenario"] not in book.scenarios:
            raise SetupError(f'scenarios.toml has no scenario "{options["scenario"]}".')
        self.scenario = book.scenarios[options["scenario"]]
        self.setups = {side: self.setup(options["scenario"], side) for side in Side}
        for arrival in self.reinforcements:
            self._expect_units(arrival.units)
            self.board.expect([arrival.at or arrival.adjacent_to], "[[reinforcements]]")
        self.heavy_guns = self._reinforcement("fort_contact")
        self.hobart_gun = self._reinforcement("hobart_in_berbera")
        if missing := [column for column in (LEFT, CENTRE, COASTAL) if column not in self.hqs]:
            raise SetupError(f"units.toml has no HQ for the {missing[0]} column.")

    def setup(self, scenario: str, side: Side) -> tuple[Placing, ...]:
        """A side's set-up lines, with each brigade spelled out as its battalions."""
        chosen = self._book.scenarios.get(scenario)
        if chosen is None:
            return ()
        if side is BRITISH and chosen.british_as:
            if chosen.british_as not in self._book.scenarios:
                raise SetupError(f'scenarios.toml has no scenario "{chosen.british_as}".')
            chosen = self._book.scenarios[chosen.british_as]
        lines = []
        for line in chosen.italian if side is ITALIAN else chosen.british:
            if strange := [brigade for brigade in line.brigades if brigade not in self.brigades]:
                raise SetupError(f'scenarios.toml names the brigade "{strange[0]}", which units.toml lacks.')
            self._expect_units(line.units + line.beside)
            places = (line.at, *line.one_each, *line.boxes, *line.suggested, *line.of)
            self.board.expect((place for place in places if place and place not in self.counters), "a set-up")
            battalions = tuple(c.id for c in self.counters.values() if c.brigade in line.brigades)
            lines.append(msgspec.structs.replace(line, units=line.units + battalions))
        return tuple(lines)

    def _expect_units(self, ids: tuple[str, ...]) -> None:
        for unit in ids:
            if unit not in self.counters:
                raise SetupError(f'scenarios.toml names the unit "{unit}", which units.toml lacks.')

    def _reinforcement(self, when: str) -> Reinforcement:
        for arrival in self.reinforcements:
            if arrival.when == when:
                return arrival
        raise SetupError(f'scenarios.toml has no reinforcement with when = "{when}".')


def _counters(sheet: Json) -> dict[str, Counter]:
    defaults = _typed(sheet.get("defaults", {}), dict, "units.toml: [defaults]")
    counters: dict[str, Counter] = {}
    taken: set[str] = set()
    for rank, unit in enumerate(_typed(sheet.get("units"), list[Json], "units.toml: units")):
        counter = _typed(defaults | unit | {"rank": rank}, Counter, f"units.toml: {unit.get('id', rank + 1)}")
        if not re.fullmatch(r"(?!\d+$)[A-Za-z0-9][\w/-]*", counter.id):
            raise SetupError(f'units.toml: the id "{counter.id}" must be letters, digits, / and -, and not a number.')
        for name in (counter.id, *counter.aliases):
            if key(name) in taken:
                raise SetupError(f'units.toml: "{name}" names two units, once case and punctuation are ignored.')
            taken.add(key(name))
        counters[counter.id] = counter
    return counters
