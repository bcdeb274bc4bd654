"""Operation Compass: a campaign ledger, and the desert's hazards for a miniatures table.

`L4` in a docstring is a line of the club's page of rules. docs/compass.md has the rulings.
"""

from pbem.games.compass.errata import Errata
from pbem.games.compass.settings import SEATS
from pbem.games.umpire.module import umpired_module

MODULE = umpired_module(
    Errata,
    id="compass",
    title="Operation Compass",
    about=(
        "An umpire for a series of 1940 desert battles on your own table, under any rules. The campaign rules are from "
        "the Yarkshire Gamer blog; its scenarios are Robert Avery's, in his book Operation Compass (TooFatLardies)."
    ),
    seats=SEATS,
    own_data=("campaign",),
    rules="pbem.games.compass.rules:CompassRules",
    on_board="pbem.games.compass.table:CompassOnTable",
)
