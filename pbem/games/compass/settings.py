"""The sides, the special rules, what the players can change, and the campaign's data file."""

from typing import Annotated, Literal

import msgspec

from pbem.games.umpire.module import team_seats
from pbem.games.umpire.settings import DataStruct, Setting, choice, number

BRITISH, ITALIAN = SIDES = ("british", "italian")
SEATS = team_seats(SIDES)
SPECIAL_RULES = {
    "going": "Difficult going",
    "brittle": "Brittle morale",
    "dust": "Dust",
    "dumps": "Ammunition dumps",
    "storm": "Sandstorms",
}
Outcome = Literal["", "draw", "winning-draw british", "winning-draw italian", "major british", "major italian"]

START = Setting(
    "start", "Start afresh, or from the club's recorded games", choice("fresh", "recorded"), amendable=False
)
REMOVAL = Setting("removal", "Pins that remove a unit", number(2, 9), ours=True)
TIE = Setting("tie", "Level totals at the end", choice("draw", *SIDES), ours=True)
REPAIR = {
    fault: Setting(fault, f"A {fault} fault is mended on 2d6 over", number(1, 11))
    for fault in ("minor", "major", "serious")
}

_Points = Annotated[int, msgspec.Meta(ge=0, le=1000)]


class ListedGame(DataStruct, frozen=True):
    title: str
    brief: str = ""
    recorded: Outcome = ""


class Campaign(DataStruct, frozen=True):
    major: tuple[_Points, _Points]
    winning_draw: tuple[_Points, _Points]
    draw: _Points
    games: Annotated[list[ListedGame], msgspec.Meta(max_length=50)]


class Data(DataStruct, frozen=True):
    campaign: Campaign
