"""Keren 1941: the staff work of a miniatures battle that is fought on several tables.

`L15` in a docstring is a line of the author's post. docs/keren.md has the rulings.
"""

from pbem.games.keren.errata import Errata
from pbem.games.keren.words import NAMES, SEATS
from pbem.games.umpire.module import umpired_module

MODULE = umpired_module(
    Errata,
    id="keren",
    title="Keren 1941",
    about=(
        "An umpire for the battle of Keren on your own tables, for two to five players with their own base rules. "
        'The operational rules and orders of battle are from the blog post "Battle of Keren 1941", at '
        "ifitsnothistorical.blogspot.com. The layout, objectives, clock and supply pools are ours."
    ),
    seats=SEATS,
    names=NAMES,
    own_data=("forces", "figures"),
    rules="pbem.games.keren.rules:KerenRules",
    on_board="pbem.games.keren.table:KerenOnTables",
)
