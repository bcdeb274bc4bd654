"""Mogadishu 1993: a table-side umpire for one battle of Rangers against militia.

`L13` in a docstring is a line of the supplement. docs/mogadishu.md has the rulings.
"""

from pbem.games.mogadishu.errata import Errata
from pbem.games.mogadishu.sides import NAMES, SEATS
from pbem.games.umpire.module import umpired_module

MODULE = umpired_module(
    Errata,
    id="mogadishu",
    title="Mogadishu 1993",
    about=(
        "An umpire for one battle on your own table. It follows CoC Mog, a blog's 2016 supplement to Chain of Command "
        "(TooFatLardies), which you need. The irregulars come from Happy Wanderer's Abyssinian War rules; their table "
        "is missing from the supplement, so ours stands in until you enter it."
    ),
    seats=SEATS,
    names=NAMES,
    own_data=("forces", "figures", "cards"),
    rules="pbem.games.mogadishu.rules:MogadishuRules",
    on_board="pbem.games.mogadishu.table:MogadishuOnTable",
)
