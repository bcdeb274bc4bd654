"""What the clock plays for a silent side: at each kind of question, over random games, and on a host.

`TIMEOUT_SEEDS=40 pytest` on this file is the long run.
"""

import os
import random
from dataclasses import replace
from itertools import islice

import pytest

from pbem.audit.verify import verify
from pbem.engine import registry
from pbem.engine.play.clock import ClockSettings
from pbem.engine.play.match import Match
from pbem.engine.play.recording_table import RecordingTable
from pbem.games.somaliland import MODULE
from pbem.games.somaliland.model.counters import Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Coastal
from pbem.games.somaliland.rules import fog, sequence, setup, timeouts
from tests.games.somaliland import chaos
from tests.games.somaliland.chaos import SCENARIOS
from tests.games.somaliland.fixtures import bn, brigade, coy, fort, gun, hq, native
from tests.games.somaliland.table import port, position, scenario
from tests.support.hosting import ANN, BOB, play, seated, stored
from tests.support.timekeeping import by_the_clock, let_pass

MODULES = {MODULE.id: MODULE}
MOST_IN_A_ROW = 25
SEEDS = int(os.environ.get("TIMEOUT_SEEDS", 4))


def clock_plays(game, line, dice=()):
    assert game.match.due[0].timeout == line
    game.play(game.due, line, dice)


def finish_set_up(game):
    seat, lines = game.due, []
    while game.asked == (seat, "setup"):
        lines.append(game.match.due[0].timeout)
        game.play(seat, lines[-1])
        assert len(lines) < MOST_IN_A_ROW
    return lines


def test_every_question_has_candidates():
    assert timeouts._CANDIDATES.keys() == sequence.DECISIONS.keys() == sequence.ANSWERS.keys()


def test_revision_1_has_no_order_until_it_is_upgraded():
    game = position({"0505": [bn("A")]}, {"1007": [bn("D")]}, revision=1)
    assert game.match.due[0].timeout is None
    game.upgrade()
    assert game.match.due[0].timeout == "done"


def test_a_set_up_is_completed_around_what_the_player_placed():
    game = scenario()
    game.play("british", "place 1NR 1206")
    assert finish_set_up(game) == ["setup default", "done"]
    assert game.where("1NR") == "1206"


def test_a_unit_makes_way_where_the_default_set_up_finds_no_room():
    game = scenario()
    game.play("british", "place 1NR 3/15P 2/2KAR 1208")
    first, moved, *rest = finish_set_up(game)
    assert (first, moved.split()[0], rest) == ("setup default", "place", ["setup default", "done"])
    assert [game.where(unit) for unit in ("1NR", "3/15P", "2/2KAR")].count("1208") == 2


def test_only_the_misplaced_piece_of_a_complete_set_up_is_moved():
    data = MODULE.load_data(None)
    (line,) = (line for line in data["scenarios"]["scenarios"]["historical"]["british"] if "ILL3" in line["units"])
    line |= {"of": ["1NR"]}
    data["scenarios"]["scenarios"]["historical"]["british"].sort(key=lambda each: each is line)
    game = scenario(data=data)
    game.play("british", "setup default\nplace 1NR 1406")
    game.refused("british", "done", "16.1")
    assert [order.split()[:2] for order in finish_set_up(game)] == [
        *(["place", unit] for unit in ("ILL3", "ILL4", "ILL5")),
        ["done"],
    ]
    assert game.where("1NR") == "1406"


def test_italy_makes_the_one_activation_that_it_must_and_keeps_its_other_sp():
    game = position({"0505": [hq(), bn("A")], "0909": [hq("BERTELLO")]}, {"1507": [bn("D")]}, start="choice", sp=3)
    assert game.match.due[0].timeout.startswith("activate ")
    game.play("italian", game.match.due[0].timeout, dice=[4])
    clock_plays(game, "done", dice=[2])
    clock_plays(game, "done")
    assert (game.match.due[0].timeout, game.tracks.sp, game.piece("A").spent) == ("pass", 2, False)


def test_a_column_without_an_hq_goes_to_the_nearest():
    italian = {"0505": [hq()], "1510": [hq("BERTOLDI")], "1411": [bn("A", column="right")]}
    leaders = {"centre": "DESIMONE", "left": "BERTOLDI", "right": "BERTELLO"}
    game = position(italian, {"1007": [bn("D")]}, start="turn", leaders=leaders, eliminated=["BERTELLO"])
    clock_plays(game, "assign column bertello to bertoldi")
    assert game.match.due[0].timeout == "done"


def test_an_arrival_is_brought_in_toward_berbera():
    italian = {"Zeila": [hq("BERTOLDI"), *brigade("XV", 2, column="left")], "1510": [hq()]}
    game = position(italian, {"1007": [bn("D")]}, active="bertoldi")
    game.play("italian", "transfer XV", dice=[1])
    game.skip_to("italian", "admin", turn=2)
    clock_plays(game, "place XV-1 XV-2 1509")
    assert game.match.due[0].timeout == "done"


def test_natives_that_stood_firm_are_attacked_by_all_who_are_paid_for():
    game = position({"0505": [bn("A"), bn("B")], "0607": [bn("UNPAID")]}, {"0507": [native("N")]})
    game.play("italian", "move A B 0506", dice=[6])
    clock_plays(game, "attack 0507 with A B", dice=[3])


def test_two_such_attacks_share_the_attackers():
    game = position({"0505": [bn("A"), bn("B")]}, {"0507": [native("N")], "0606": [native("M")]}, asking=False)
    game.play("italian", "move A B 0506", dice=[6, 6])
    clock_plays(game, "attack 0507 with B", dice=[3])
    clock_plays(game, "stay")
    clock_plays(game, "attack 0606 with A", dice=[3])


def test_a_box_is_fought_for():
    game = position({"Agin": [hq(), bn("A")]}, {"Dobo": [bn("D")]})
    game.play("italian", "move A dobo")
    assert game.match.due[0].timeout == "attack Dobo"


@pytest.mark.parametrize(("path", "line", "end"), [("0506 0406", "go", "0406"), ("0506", "stop", "0506")])
def test_an_interrupted_move_follows_the_path_that_was_given(path, line, end):
    game = position({"0505": [bn("A")]}, {"0507": [native("N")]}, orders={"italian": "set contact ask"})
    game.play("italian", f"move A {path}", dice=[3])
    clock_plays(game, line)
    assert game.where("A") == end


@pytest.mark.parametrize(
    ("given", "line"), [("", "fire G H"), ("set fire never for H", "fire G"), ("set fire never at 1007", None)]
)
def test_guns_fire_unless_their_own_orders_forbid_it(given, line):
    british = {"1007": [bn("D"), gun("G"), gun("H")]}
    game = position({"1008": [bn("A")]}, british)
    game.play("italian", "attack 1007 with A")
    game.play("british", given) if given else None
    assert game.match.due[0].timeout == (line or "nofire")


@pytest.mark.parametrize(
    ("defenders", "given", "verb"),
    [
        ([bn("D", 4)], "", "hold"),
        ([bn("D", 2)], "", "retreat"),
        ([bn("D", 2), fort(0)], "", "hold"),
        ([bn("D", 4)], "set defend retreat", "retreat"),
        ([bn("D", 2)], "set path via 1008", "retreat"),
    ],
)
def test_a_defender_retreats_as_his_orders_or_the_defaults_would(defenders, given, verb):
    strength = defenders[0].counter["combat"]
    game = position({"1008": [bn("A", 2 * strength)]}, {"1007": defenders}, orders={"british": given})
    game.play("italian", "attack 1007 with A", dice=[3])  # 2/2
    assert game.asked == ("british", "defend")
    assert game.match.due[0].timeout.split()[0] == verb


def test_hits_are_spread_so_that_no_unit_is_lost():
    game = position({"1008": [bn("A", 7), coy("B")]}, {"1007": [bn("D", 3), coy("E")]})
    game.play("italian", "attack 1007 with A B", dice=[3])
    clock_plays(game, "hold")
    clock_plays(game, "lose D D")
    clock_plays(game, "lose A A")


def test_the_coastal_column_is_formed_of_the_weakest_that_qualify():
    left = {"column": "left"}
    units = [bn("BIG", 6, **left), coy("C", **left), *(bn(f"E{n}", n, european=True, **left) for n in (4, 2, 3))]
    game = position({"Dobo": [hq("BERTOLDI"), *units]}, {"1007": [bn("D")]}, coastal=Coastal.DUE)
    clock_plays(game, "done")
    clock_plays(game, "coastal C E2 E3", dice=[1])
    assert game.vp == (0, 0)


@pytest.mark.parametrize("chosen", [False, True])
def test_an_evacuation_is_declared_only_if_the_player_had_chosen_it(chosen):
    game = port("", bn("D"), evacuation_turn=0)
    game.play("british", "evacuate") if chosen else None
    clock_plays(game, "done")
    assert bool(game.tracks.evacuation_turn) is chosen


def test_embarking_leaves_berbera_a_garrison():
    assert port("", bn("D"), coy("C")).match.due[0].timeout == "embark D"
    assert port("", bn("D")).match.due[0].timeout == "embark none"


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_clock_finishes_any_set_up_that_a_player_began(name):
    rules = chaos.rules_for(name)
    for seed in range(SEEDS):
        chance, dice = random.Random(seed), chaos.SeededDice(seed)
        match = chaos.joined(rules, dice)
        while match.state.tracks.phase == "set-up":
            seat = match.due[0].seat
            for _ in range(chance.randrange(16)):
                g = Game(rules.components, match.state)
                piece = chance.choice(g.forces[Side(seat)].pieces())
                # The places that are taken already come first, since crowding is what can block the default.
                places = sorted(islice(setup.places_for(g, piece), 20), key=lambda at: not g.holds(piece.side, at))
                line = f"place {piece.counter.spelling} {chance.choice(places[:4])}" if places else "setup default"
                chaos.send(match, seat, "setup default" if chance.random() < 0.05 else line, dice)
            for _ in range(MOST_IN_A_ROW):
                if match.is_due(seat) and match.state.tracks.phase == "set-up":
                    match.play(seat, match.grammar.parse(match.due[0].timeout), "api", dice)
            assert not match.is_due(seat) or match.state.tracks.phase != "set-up"


@pytest.mark.parametrize("seed", range(SEEDS))
def test_from_any_position_of_random_play_the_clock_hands_on_by_what_the_side_knows(seed):
    rules, dice = chaos.rules_for(chaos.scenario_for(seed), close=True), chaos.SeededDice(seed)
    for match, seat, _ in islice(chaos.wander(rules, seed), 400):
        known = fog.knowledge(Game(rules.components, match.state), Side(seat))
        assert timeouts.order_for(known, Side(seat)) == match.due[0].timeout
        if match.due[0].timeout == "done" and match.seq % 4:
            continue
        silent = Match.restore(rules, match.snapshot())
        for _ in range(MOST_IN_A_ROW):
            silent.play(seat, silent.grammar.parse(silent.due[0].timeout), "api", dice)
            if not silent.is_due(seat):
                break
        assert not silent.is_due(seat)


@pytest.mark.parametrize("seed", range(1, SEEDS, 2))
def test_a_game_upgraded_at_any_decision_of_random_play_has_an_order_for_the_same_side(seed):
    options, data = MODULE.settle({"scenario": SCENARIOS[seed % 3]}), chaos.close_quarters()
    old, new = (registry.build(MODULE, revision, options, data) for revision in (1, 2))
    for match, seat, _ in islice(chaos.wander(old, seed), 400):
        state = chaos.thawed(new, chaos.frozen(match.state))
        new.upgrade(state, 1)
        (prompt,) = new.due(state)
        assert (prompt.seat, match.due[0].timeout) == (seat, None)
        table = RecordingTable(match.meta, 0, chaos.SeededDice(seed))
        new.apply(state, seat, new.grammar.parse(prompt.timeout), table)


def hosted(open_host, scenario="historical", turns=None):
    """With `turns`, a short game in which the armies start close together."""
    host = open_host({MODULE.id: replace(MODULE, load_data=lambda _: chaos.close_quarters(turns)) if turns else MODULE})
    seats = {"italian": ANN, "british": BOB}
    return host, seated(host, MODULE.id, seats, clock=ClockSettings(24, "play"), options={"scenario": scenario})


def expect_it_to_end(host, game, playing=None):
    """The seat that is `playing` takes offers at random. Otherwise a day passes."""
    chance = random.Random(1)
    for _ in range(1000):
        seen = host.seat_view(game, playing)
        if seen.result:
            break
        if seen.offers:
            play(host, game, playing, chaos.offered(chance, seen.offers, playing))
        else:
            let_pass(host, days=1)
    verdict = verify(host.export(game, None), MODULES)
    assert verdict.complete and verdict.result.reason == "rules"


@pytest.mark.parametrize("name", ["historical", "free", "tug-argan"])
def test_a_game_in_which_both_sides_stay_silent_ends_and_verifies(open_host, home, name):
    host, game = hosted(open_host, name)
    expect_it_to_end(host, game)
    assert by_the_clock(home, game)[:3] == ["clock expired", "setup default", "done"]


@pytest.mark.parametrize(("playing", "silent"), [("italian", "british"), ("british", "italian")])
def test_a_game_in_which_one_side_stays_silent_ends_and_verifies(open_host, home, playing, silent):
    host, game = hosted(open_host, turns=2)
    play(host, game, silent, "set all ask")
    expect_it_to_end(host, game, playing)
    given = (event for event in stored(home, game) if event.body.get("via") == "clock")
    assert {event.head.audience for event in given if event.body["text"] != "clock expired"} == {silent}


def test_the_clock_answers_a_combat_and_the_attacker_cannot_read_its_order(open_host, home):
    host, game = hosted(open_host, turns=2)
    play(host, game, "british", "set fire ask")
    let_pass(host, days=1)
    play(host, game, "italian", "activate desimone")
    play(host, game, "italian", "move XIV 0908\nattack 1007")
    assert not host.seat_view(game, "italian").offers
    let_pass(host, days=1)
    assert by_the_clock(home, game)[-2:] == ["clock expired", "fire 1EA"]
    assert b"fire 1EA" in host.export(game, "british") and b"fire 1EA" not in host.export(game, "italian")
