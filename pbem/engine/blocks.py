"""The generic pieces from which a game builds a view. Pages, mail and the API all draw these and nothing else."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec.structs import replace

from pbem.engine.free_board import FreeBoard


class _Element(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Terrain(_Element, frozen=True):
    key: str
    label: str
    colour: str
    texture: Literal["none", "hills", "peaks", "water", "shore"] = "none"


class Cell(_Element, frozen=True):
    """One flat-topped hex. Columns and rows count from 1."""

    id: str
    column: int
    row: int
    terrain: str
    name: str = ""
    features: tuple[Literal["village", "pass", "entry", "port", "hazard"], ...] = ()


class Route(_Element, frozen=True):
    """A line through the middle of places. A `link` joins boxes to each other or to a hex."""

    kind: Literal["road", "path", "link"]
    places: tuple[str, ...]


class Box(_Element, frozen=True):
    """An off-map place. Boxes are drawn to the left of the map, the first at the top."""

    id: str
    note: str = ""


class Board(_Element, frozen=True):
    """The printed map: it never changes during a game."""

    shifted_down: Literal["even", "odd"]
    terrain: tuple[Terrain, ...]
    cells: tuple[Cell, ...]
    routes: tuple[Route, ...]
    boxes: tuple[Box, ...]
    colours: dict[str, str]
    """The colour of each side's counters."""
    names: dict[str, str] = {}
    """The module's display names, if it has any. They are here because a map is drawn from its block alone."""
    legend: tuple["Marker", ...] = ()
    """Samples of markers, for the legend to explain by their descriptions. It always has the fort."""

    def __hash__(self) -> int:
        """A cheap hash, for caches: a site has few boards, and nearly always passes the same objects again."""
        return len(self.cells)


Symbol = Literal[
    "infantry", "motorised", "mounted", "irregular", "machine-gun", "armour",
    "artillery", "anti-air", "anti-tank", "hq", "ship", "unknown",
]  # fmt: skip


class Counter(_Element, frozen=True):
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


class Stack(_Element, frozen=True):
    """One side's counters in a place, top first. Ships are a stack of their own."""

    place: str
    side: str
    counters: tuple[Counter, ...]
    more: bool = False
    """Whether anything that the viewer may not see lies beneath."""
    afloat: bool = False
    note: str = ""


class Marker(_Element, frozen=True):
    place: str
    kind: Literal["fort", "control", "damage", "battle", "objective", "depot"]
    description: str
    text: str = ""
    side: str = ""


class Shade(_Element, frozen=True):
    """A place that a map picks out, as the answer to `reach` does."""

    place: str
    text: str = ""
    """A few characters to print there, such as a cost. A place with none is ringed: the others are measured from it."""


class _Block(msgspec.Struct, frozen=True, tag_field="type"):
    title: str

    @property
    def kind(self) -> str:
        """Its `type` in the API."""
        return str(self.__struct_config__.tag)


class HexMap(_Block, frozen=True, tag="hexmap", omit_defaults=True):
    board: Board
    stacks: tuple[Stack, ...]
    markers: tuple[Marker, ...]
    shaded: tuple[Shade, ...] = ()
    """A map that has any illustrates the blocks beside it, so text leaves it out."""


class Track(_Element, frozen=True):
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


Tone = Literal["plain", "good", "warn", "bad", "out"]
"""A colour hint. The text must be clear without it. `out` is struck through."""


class Gauge(_Element, frozen=True):
    """A value out of a maximum, drawn as pips or as a bar."""

    label: str
    value: int
    most: int
    mark: int = 0
    """The value at which a threshold line is drawn."""
    note: str = ""


class Hand(_Element, frozen=True):
    """A direction on a clock face, 12 being the table's north."""

    hour: int
    label: str


class Action(_Element, frozen=True):
    """A button. Only a page that can send orders shows it."""

    line: str
    label: str
    form: str = ""
    """The label of a `Blank` to open, in place of sending a line."""
    seats: tuple[str, ...] = ()
    """If only some of a side's players may give the order, the seats that get the button."""
    warning: str = ""
    """What the player may have overlooked. A page asks before it sends the line."""
    folded: bool = False
    """Whether it is seldom needed, so that a page shows it only under "More"."""


class Card(_Element, frozen=True):
    title: str
    status: str = ""
    tone: Tone = "plain"
    lines: tuple[str, ...] = ()
    gauges: tuple[Gauge, ...] = ()
    hands: tuple[Hand, ...] = ()
    actions: tuple[Action, ...] = ()
    picture: str = ""
    """For a playing card of the game's box: `cards/DECK/CARD`, its address among the game's pictures."""


class Cards(_Block, frozen=True, tag="cards"):
    """A card for each unit, report or briefing."""

    cards: tuple[Card, ...]
    reference: bool = False
    urgent: bool = False
    """Whether a page puts it above the orders."""
    mailed: bool = False
    """Whether a turn notice shows it though it is not urgent, as it does a hand of cards."""

    def for_seat(self, seat: str | None) -> "Cards":
        """A copy without the buttons that are for the side's other players."""
        cards = (
            replace(card, actions=tuple(each for each in card.actions if not each.seats or seat in each.seats))
            for card in self.cards
        )
        return replace(self, cards=tuple(cards))


class Series(_Element, frozen=True):
    label: str
    values: tuple[int, ...]


class Chart(_Block, frozen=True, tag="chart"):
    """A chart of totals over steps such as turns. A series may be shorter than the steps, and is never negative."""

    steps: tuple[str, ...]
    series: tuple[Series, ...]


class Area(_Element, frozen=True):
    """A square of a plan. Columns and rows count from 1, from the top left."""

    id: str
    column: int
    row: int
    name: str
    lines: tuple[tuple[str, Tone], ...] = ()
    tone: Tone = "plain"


class Arrow(_Element, frozen=True):
    label: str
    areas: tuple[str, ...]


class Plan(_Block, frozen=True, tag="plan"):
    """A schematic map of a few large squares. A phone has room for three columns."""

    areas: tuple[Area, ...]
    arrows: tuple[Arrow, ...] = ()
    note: str = ""


Block = HexMap | Tracks | Grid | Notes | Cards | Chart | Plan | FreeBoard


def tracks_in(blocks: Iterable[Block]) -> list[Track]:
    return [track for block in blocks if isinstance(block, Tracks) for track in block.tracks]


def track_values(blocks: Iterable[Block]) -> dict[str, int | str]:
    """By the tracks' labels."""
    return {track.label: track.value for track in tracks_in(blocks)}


def cards_in(blocks: Iterable[Block]) -> list[Card]:
    return [card for block in blocks if isinstance(block, Cards) for card in block.cards]
