"""The generic pieces from which a game builds a view. Pages, mail and the API all draw these and nothing else."""

from typing import Literal

import msgspec


class _Part(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Terrain(_Part, frozen=True):
    key: str
    label: str
    colour: str
    texture: Literal["none", "hills", "peaks", "water", "shore"] = "none"


class Cell(_Part, frozen=True):
    """One flat-topped hex. Columns and rows count from 1."""

    id: str
    column: int
    row: int
    terrain: str
    name: str = ""
    features: tuple[Literal["village", "pass", "entry", "port", "hazard"], ...] = ()


class Route(_Part, frozen=True):
    """A line through the middle of places. A `link` joins boxes to each other or to a hex."""

    kind: Literal["road", "path", "link"]
    places: tuple[str, ...]


class Box(_Part, frozen=True):
    """An off-map place. Boxes are drawn to the left of the map, the first at the top."""

    id: str
    note: str = ""


class Board(_Part, frozen=True):
    """The printed map: it never changes during a game."""

    shifted_down: Literal["even", "odd"]
    terrain: tuple[Terrain, ...]
    cells: tuple[Cell, ...]
    routes: tuple[Route, ...]
    boxes: tuple[Box, ...]
    colours: dict[str, str]
    """The colour of each side's counters."""


Symbol = Literal[
    "infantry", "motorised", "mounted", "irregular", "machine-gun", "armour",
    "artillery", "anti-air", "anti-tank", "hq", "ship", "unknown",
]  # fmt: skip


class Counter(_Part, frozen=True):
    id: str
    """The name used in orders; empty for a face-down counter."""
    symbol: Symbol
    values: str = ""
    """The figures along the bottom, such as `3-4`."""
    size: str = ""
    """The mark above the symbol, such as `II`."""
    band: str = ""
    """The colour of its formation."""
    badges: tuple[str, ...] = ()
    """Hits and the like, a few characters each: `1 CH`."""
    spent: bool = False
    unsupplied: bool = False
    description: str = ""
    """All of the above in words."""


class Stack(_Part, frozen=True):
    """One side's counters in a place, top first. Ships are a stack of their own."""

    place: str
    side: str
    counters: tuple[Counter, ...]
    more: bool = False
    """Whether anything that the viewer may not see lies beneath."""
    afloat: bool = False
    note: str = ""


class Marker(_Part, frozen=True):
    place: str
    kind: Literal["fort", "control", "damage", "battle"]
    description: str
    text: str = ""
    side: str = ""


class _Block(msgspec.Struct, frozen=True, tag_field="type"):
    title: str


class HexMap(_Block, frozen=True, tag="hexmap"):
    board: Board
    stacks: tuple[Stack, ...]
    markers: tuple[Marker, ...]


class Track(_Part, frozen=True):
    label: str
    value: int | str
    note: str = ""


class Tracks(_Block, frozen=True, tag="tracks"):
    tracks: tuple[Track, ...]


class Grid(_Block, frozen=True, tag="table"):
    """A table: a roster, a list of sightings, a chart."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    reference: bool = False
    """True for what is looked up rather than read each turn: pages fold it away, and mail leaves it out."""


class Notes(_Block, frozen=True, tag="notes"):
    lines: tuple[str, ...]
    reference: bool = False


Block = HexMap | Tracks | Grid | Notes
