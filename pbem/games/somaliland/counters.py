"""Section 2: what is printed on the counters."""

from enum import StrEnum
from typing import Annotated

import msgspec

Value = Annotated[int, msgspec.Meta(ge=0, le=20)]


class Side(StrEnum):
    ITALIAN = "italian"
    BRITISH = "british"

    @property
    def enemy(self) -> "Side":
        return BRITISH if self is ITALIAN else ITALIAN

    @property
    def nation(self) -> str:
        return "Italy" if self is ITALIAN else "Britain"

    @property
    def adjective(self) -> str:
        return self.capitalize()


ITALIAN, BRITISH = Side.ITALIAN, Side.BRITISH


class Kind(StrEnum):
    HQ = "hq"
    INFANTRY = "infantry"
    DUBAT = "dubat"
    SCC = "scc"
    NATIVE = "native"
    ARMOUR = "armour"
    ARTILLERY = "artillery"
    SHIP = "ship"
    FORT = "fort"


class Size(StrEnum):
    BATTALION = "battalion"
    COMPANY = "company"
    BATTERY = "battery"
    NONE = "none"


class Mode(StrEnum):
    FOOT = "foot"
    MOTORISED = "motorised"
    TRACKED = "tracked"
    CAMEL = "camel"
    NAVAL = "naval"
    CARRIED = "carried"
    NONE = "none"


class Back(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A damaged ship's values."""

    bombard: Value
    aa: Value


class Counter(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    name: str
    side: Side
    kind: Kind
    size: Size
    rank: int = 0
    """Its place in the data, which breaks ties."""
    aliases: tuple[str, ...] = ()
    combat: Value = 0
    support: Value = 0
    bombard: Value = 0
    aa: Value = 0
    at: bool = False
    move: Mode = Mode.NONE
    mp: Value = 0
    range: Value = 0
    fort: Value = 0
    european: bool = False
    native: str = ""
    brigade: str = ""
    column: str = ""
    parent: str = ""
    damaged: Back | None = None
    """None once the ship has been turned over."""

    @property
    def spelling(self) -> str:
        """How orders write it: numbered units in capitals, names in lower case."""
        return self.id.lower() if self.kind in (Kind.HQ, Kind.SHIP, Kind.FORT) else self.id
