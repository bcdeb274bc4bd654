"""North Africa 1942: two armies race for each other's town, by sealed orders and battles on the players' own table.

`L13` in a docstring is a line of the campaign's page of rules. docs/desert-1942.md has the rulings.
"""

from pbem.games.desert_1942.errata import Errata
from pbem.games.desert_1942.words import NAMES, SEATS
from pbem.games.umpire.module import umpired_module

MODULE = umpired_module(
    Errata,
    id="desert-1942",
    title="North Africa 1942",
    about=(
        "An umpire for a race to two towns, fought on your own table with V for Victory and 0200 Hours. The rules are "
        "the Fox and Rat campaign of the Fishponds Wargames blog. The map and the starting forces are ours."
    ),
    seats=SEATS,
    names=NAMES,
    rules="pbem.games.desert_1942.rules:DesertRules",
    on_board="pbem.games.desert_1942.table:DesertOnTable",
)
