"""Lots and bids in a match."""

from collections import Counter
from dataclasses import replace
from itertools import product

import pytest

from pbem.conformance import Nonconforming
from pbem.conformance.checking import check_bids
from pbem.conformance.selfplay import Selfplay
from pbem.engine import registry
from pbem.engine.errors import SetupError
from pbem.engine.play.entries import Rolled
from pbem.engine.play.faults import DiceNotReady, RulesBug
from pbem.engine.play.match import Match
from pbem.engine.play.message import JUST_SETTLED, play_message
from pbem.engine.play.replay import replay
from pbem.engine.play.seat_view import report_of, view_of
from pbem.engine.play.side_choice import Bid, decide
from pbem.games.somaliland import MODULE as SOMALILAND
from tests.audit.chosen_sides import TEAMS
from tests.support.bidding import BID, LOT, MODULES, BiddingRules, with_seats
from tests.support.toy import RACE


def ones(request):
    return [1] * request.count


def twos(request):
    return [2] * request.count


def new(options, module=MODULES["race"]):
    return Match(registry.build(module, module.revision, options, module.load_data(None)))


def joined(options, module=MODULES["race"], dice=ones):
    match = new(options, module)
    for seat, name in zip(match.rules.seats, ("Ann", "Bob"), strict=True):
        match.join(seat, name, "phrase", dice)
    return match


def send(match, seat, text, dice=ones):
    return play_message(match, seat, text, via="api", dice=dice)


def names(match):
    return {seat: record.name for seat, record in match.meta.seats.items()}


def test_a_lot_makes_each_sharing_out_equally_likely_and_keeps_partners_together():
    found = Counter()
    for dice in product((1, 2, 3), (1, 2)):
        moves = decide("lot", TEAMS, {}, lambda faces, dice=dice: dice[3 - faces]).moves
        assert sorted(moves.values()) == sorted(TEAMS.keys() - {"umpire"})
        assert all(moves[f"{side}-2"] == f"{moves[side]}-2" for side in ("red", "blue", "tan"))
        found[tuple(sorted(moves.items()))] += 1
    assert list(found.values()) == [1] * 6


@pytest.mark.parametrize(
    ("ann", "bob", "dice", "red", "scores"),
    [
        ("red 5", "red 2", None, "Ann", {"red": 0, "blue": 5}),
        ("red 2", "red 5", None, "Bob", {"red": 0, "blue": 5}),
        ("blue 1", "blue 0", None, "Bob", {"red": 1, "blue": 0}),
        ("red 5", "blue 7", None, "Ann", {"red": 0, "blue": 0}),
        ("blue 5", "red 7", None, "Bob", {"red": 0, "blue": 0}),
        ("red 3", "red 3", ones, "Bob", {"red": 0, "blue": 3}),
        ("red 3", "red 3", twos, "Ann", {"red": 0, "blue": 3}),
    ],
)
def test_bids(ann, bob, dice, red, scores):
    match = joined(BID)
    send(match, "red", f"bid {ann}", dice)
    assert not match.opened and "VP" not in str(report_of(match, "blue")) + str(report_of(match, None))
    assert send(match, "blue", f"bid {bob}", dice).refused is None
    assert (names(match)["red"], match.rules.scores(match.state)) == (red, scores)
    assert match.opened == {(0, 3), (0, 4)} and match.meta.fork_points == [match.seq]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("bid green 1", "Bid for blue or red"),
        ("bid red 1000", "from 0 to 999"),
        *((line, "not settled") for line in ("step", "note x", "offer fork 2", "offer upgrade 2")),
        ("undo", "nothing to undo"),
        ("plan\nstep", "once the sides are settled"),
        ("bid red 1\nbid red 2", "turn had passed"),
    ],
)
def test_refusals_while_bidding(line, why):
    assert why in send(joined(BID), "red", line).refused.reason


def test_a_bid_is_final_and_comes_once():
    match = joined(BID)
    send(match, "red", "bid red 1")
    assert "cannot be changed" in send(match, "red", "bid red 2").refused.reason
    assert "nothing to undo" in send(match, "red", "undo").refused.reason
    send(match, "blue", "bid red 0")
    assert "are settled" in send(match, "red", "bid red 2").refused.reason
    assert "bid" not in joined(LOT).grammar.verbs | joined({}).grammar.verbs


def test_orders_written_before_the_sides_were_known_are_not_played():
    match = joined(BID)
    send(match, "red", "bid red 0")
    stamps = {match.stamp(seat) for seat in ("red", "blue")}
    result = send(match, "blue", "bid red 1\nstatus\ntry step")
    assert result.refused.reason == JUST_SETTLED and "Race on" in str(result.answers)
    assert not stamps & {match.stamp(seat) for seat in ("red", "blue")}


def test_a_wait_for_each_die_leads_where_replay_does():
    match, log, come = new(LOT | {"first": "dice"}), [], 0

    def slow(request):
        if request.n > come:
            raise DiceNotReady
        return [2]

    log += match.join("red", "Ann", "a", slow) + match.join("blue", "Bob", "b", slow)
    for come, red in ((0, "Ann"), (1, "Bob"), (2, "Bob")):  # noqa: B007
        match = Match.restore(match.rules, match.snapshot())
        log += match.resume(slow)
        assert names(match)["red"] == red
    assert [each.purpose for each in log if isinstance(each, Rolled)] == ["sides", "first"]
    replay(again := new(LOT | {"first": "dice"}), enumerate(log, 1))
    assert again.meta.sides == match.meta.sides and match.meta.sides.settled_at == 3 and again.state == match.state


def test_rules_that_fail_at_the_start_leave_the_bids_sealed():
    class Faulty(BiddingRules):
        def give_points(self, *given):
            raise ZeroDivisionError

    match = joined(BID, replace(MODULES["race"], build=Faulty))
    send(match, "red", "bid red 0")
    before = match.snapshot()
    with pytest.raises(RulesBug):
        match.play("blue", Bid("red", 1), "api", ones)
    assert match.snapshot() == before and match.state is None


@pytest.mark.parametrize(
    ("options", "module", "why"),
    [
        (BID, RACE, "Choose from: choice, lot"),
        (BID, with_seats(TEAMS), "needs two sides,"),
        (LOT, with_seats({"red": "red", "umpire": "umpire"}), "two sides or more"),
        (LOT, with_seats({"red": "red", "red-2": "red", "blue": "blue"}), "as many seats"),
    ],
)
def test_what_cannot_be_shared_out(options, module, why):
    with pytest.raises(SetupError, match=why):
        new(options, module)


def test_sides_by_choice_leave_no_trace():
    assert RACE.settle({"sides-by": "Choice"}) == RACE.settle({}) == {"first": "red"}


@pytest.mark.parametrize("scenario", ["historical", "as-printed", "free", "tug-argan"])
def test_somaliland_counts_and_shows_the_points(scenario):
    plain, match = joined({"scenario": scenario}, SOMALILAND), joined(BID | {"scenario": scenario}, SOMALILAND)
    send(match, "italian", "bid italian 7")
    send(match, "british", "bid italian 4 vp")
    usual = plain.rules.scores(plain.state)
    assert match.rules.scores(match.state) == usual | {"british": usual["british"] + 7}
    (table,) = (block for block in view_of(match, None).blocks if block.title == "Victory points")
    assert ("The opponent's bid", "0", "7") in table.rows


def test_the_conformance_kit_finds_points_that_do_not_count():
    check_bids(SOMALILAND, {})
    with pytest.raises(Nonconforming, match="give_points"):
        check_bids(replace(RACE, takes_bids=True), {})


@pytest.mark.parametrize("options", [LOT, BID])
def test_a_bot_that_needs_a_position_plays_itself(options):
    def bot(view, offers):
        assert view.blocks
        return "dash"

    assert Selfplay(MODULES["race"], options, bot).play(0).match.ended.winner
