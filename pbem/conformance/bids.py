"""Checks that a module which takes bids counts their points."""

from collections.abc import Mapping
from contextlib import suppress

from pbem.audit.dice import DiceChains
from pbem.conformance.probing import Nonconforming
from pbem.conformance.selfplay import logged_data
from pbem.engine import registry
from pbem.engine.contract import BY_BID, SIDES_BY, Module
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.match import Match
from pbem.engine.play.side_choice import Bid, teams_of

_POINTS = 7


def check_bids(module: Module, options: Mapping[str, object]) -> None:
    if not module.takes_bids:
        return
    rules = registry.build(module, module.revision, {**options, SIDES_BY: BY_BID}, logged_data(module))
    (wanted, bidders), (other, rivals) = teams_of(rules.seats).items()
    dice = DiceChains(module.id, bytes(32))  # the same in every match

    def scores_after(bid: Bid) -> dict[str, int]:
        match = Match(rules)
        for seat in rules.seats:
            match.join(seat, seat, seat, dice)
        match.play(bidders[0], Bid(wanted, _POINTS), "bot", dice)
        match.play(rivals[0], bid, "bot", dice)
        return rules.scores(match.state)

    with suppress(RulesBug):
        usual = scores_after(Bid(other, 0))
        if scores_after(Bid(wanted, 0)) == usual | {other: usual.get(other, 0) + _POINTS}:
            return
    raise Nonconforming("The module takes bids, but `give_points` does not add a bid's points to `scores`.")
