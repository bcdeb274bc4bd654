"""The computer opponent. It sees one side's view, keeps no memory, and gives one ordinary order at a time."""

from collections.abc import Sequence
from itertools import chain

from pbem.engine.contract import Offer, View
from pbem.engine.forms import write
from pbem.games.somaliland.bot import british, italian, offensive, rearguard
from pbem.games.somaliland.model.counters import ITALIAN
from pbem.games.somaliland.rules import sequence
from pbem.games.somaliland.rules.fog import Facts


def choose(view: View, offers: Sequence[Offer]) -> str:
    """The first of its side's preferred orders that is legal. Failing that, the first offer, which is sensible."""
    facts: Facts = view.facts
    g, side = facts.game, facts.side
    assert side is not None
    in_battle = (offensive if side is ITALIAN else rearguard).preferred_orders(g) if g.components.battle else ()
    for order in chain(in_battle, (italian if side is ITALIAN else british).preferred_orders(g)):
        if sequence.allows(g, side, order):
            return write(order)
    return offers[0].line
