"""Any game that is played on a board or in another program: turns, dice, secrets and decks, and no rules."""

from pbem.engine.contract import Module, Option
from pbem.games.tabletop import sides
from pbem.games.tabletop.errata import Errata
from pbem.games.umpire.errata import REVISION
from pbem.games.umpire.module import imported_on_use

_USUAL = sides.seating({"sides": sides.USUAL})

MODULE = Module(
    id="tabletop",
    title="Any tabletop game",
    about=(
        "An umpire for a game that you play on a board or in VASSAL. It knows no rules: it keeps the turn, "
        "provable dice, sealed notes, simultaneous reveals and secret draws."
    ),
    revision=REVISION,
    errata=Errata,
    seats=_USUAL.required,
    optional_seats=_USUAL.optional,
    name_seats=sides.seating,
    options=(Option("sides", "The sides, in turn order", {}, sides.USUAL, sides.from_seats),),
    load_data=lambda folder: {},
    build=imported_on_use("pbem.games.tabletop.rules:TabletopRules"),
    takes_box=True,
)
