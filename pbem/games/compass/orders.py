"""The orders of Operation Compass."""

import re
from typing import Annotated, Literal

from pbem.engine.orders import Question, Quoted, Term, Text
from pbem.games.umpire.orders import Declaration, Fact
from pbem.games.umpire.words import NAME, Inches, Name

Names = Annotated[tuple[str, ...], NAME]


class StartBattle(Fact, frozen=True):
    """Agree the battle to fight, by default the next in the list, and the special rules that it uses."""

    syntax = "report battle [{title}] [{going}] [{brittle}] [{dust}] [{dumps}] [{storm}]"
    title: Quoted = ""
    going: bool = False
    brittle: bool = False
    dust: bool = False
    dumps: bool = False
    storm: bool = False


class GameResult(Fact, frozen=True):
    """Score the game. British aims are set high, and bare survival can be an Italian triumph."""

    syntax = "report result {kind} [{winner}] [{remarks}]"
    subject_format = "Result"
    form_readers = {"remarks": lambda text: " ".join(("-", *text.split()))}  # or "Italian line held" names a winner
    kind: Literal["major", "winning-draw", "draw"]
    winner: Literal["british", "italian"] | None = None
    remarks: Text = ""

    @property
    def remarks_shown(self) -> str:
        """The remarks without the dash, comma or quotes that set them apart."""
        return re.sub("^(?:[-–—]+ |[,;:] ?)", "", self.remarks).strip('"“”')


class AddScenario(Fact, frozen=True):
    """Add a game to the end of the list."""

    syntax = "report scenario {title} [{brief}]"
    subject_format = "Scenario"
    title: Quoted
    brief: Text = ""


class Add(Declaration, frozen=True):
    """Put pieces on the list, at any time in a battle. A storm may have a position, in inches east and north."""

    syntax = "add {kind} {names} [at {east} {north}]"
    kind: Literal["vehicle", "unit", "dump", "storm"]
    names: Names
    east: Inches = ""
    north: Inches = ""


class Turn(Declaration, frozen=True):
    """Start the next turn: vehicles come free, storms drift and dumps burn."""

    syntax = "turn {number}"
    declares_format = ("turn",)
    number: int


class _VehicleOrder(Declaration, frozen=True):
    declares_format = ("{vehicle}-status",)
    vehicle: Name


class Going(_VehicleOrder, frozen=True):
    """Roll for difficult going before a vehicle moves. If it bogs, it keeps only the actions named here."""

    syntax = "going {vehicle} [then {actions}]"
    actions: Annotated[tuple[str, ...], Term("ACTIONS", "words such as spot, load")] = ()


class Breakdown(_VehicleOrder, frozen=True):
    """Roll on the Breakdown table, where a scenario calls for it."""

    syntax = "breakdown {vehicle}"
    event_format = "breakdown {vehicle}"


class Repair(_VehicleOrder, frozen=True):
    """Try to mend a fault, once a turn from the turn after it happened."""

    syntax = "repair {vehicle}"


class Pins(Declaration, frozen=True):
    """Give a unit's new total of pins, up or down."""

    syntax = "pins {unit} {total}"
    declares_format = ("{unit}-pins",)
    unit: Name
    total: int


class DumpHit(Declaration, frozen=True):
    """An ammunition dump is hit, and catches fire."""

    syntax = "hit {dump} {by}"
    declares_format = ("{dump}-status",)
    dump: Name
    by: Literal["artillery", "mortar", "blast"]


class Under(Declaration, frozen=True):
    """Name all the pieces that a storm covers now, of both sides; with none, it covers nothing."""

    syntax = "under {storm} [{pieces}]"
    storm: Name
    pieces: Names = ()


class Dust(Question, frozen=True):
    """Work out how much easier a unit is to spot after moving so far."""

    syntax = "dust {inches}"
    inches: Inches
