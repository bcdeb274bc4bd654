"""The sides, and the words for levels, posts, targets and squares."""

from pbem.games.umpire.module import team_seats
from pbem.games.umpire.words import counted

ALLIES, DAK = SIDES = ("allies", "dak")
SEATS = team_seats(SIDES)
ENEMY = {ALLIES: DAK, DAK: ALLIES}
NAMES = {ALLIES: "Allies", DAK: "DAK"}
ADJECTIVES = {ALLIES: "Allied", DAK: "DAK"}
LEVELS = ("recruit", "regular", "elite")
ATTACK, DEFENCE = "attack", "defence"
BATTERY, BARRACKS, FUEL = REAR = ("battery", "barracks", "fuel")
MINE, GUN = "mine", "gun"
KINDS = {MINE: "minefield", GUN: "A/T gun", BATTERY: "battery", BARRACKS: "barracks", FUEL: "fuel dump"}

_LETTERS = {ALLIES: "C", DAK: "I"}


def square_id(side: str, square: int) -> str:
    """A square's id: C for the Allies' route by the coast, I for the DAK's through the interior (L2-4)."""
    return f"{_LETTERS[side]}{square}"


def men_text(men: int) -> str:
    return counted(men, "man", "men")
