"""Battles: scenarios with their own victory conditions. The rules are tried on a battle of the tests' own."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks import balance
from pbem import conformance
from pbem.cli.modules import modules
from pbem.engine import registry
from pbem.engine.errors import SetupError
from pbem.engine.play.match import Match
from pbem.games.somaliland import MODULE
from pbem.games.somaliland.model import data_files
from pbem.games.somaliland.model.counters import BRITISH, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.rules.supply import Lines
from pbem.render.hex_sheet import sheet
from pbem.render.layout import Layout
from pbem.render.text import block_text
from tests.games.somaliland.fixtures import real_data
from tests.games.somaliland.table import scenario

OUR_FILE = data_files.FILES[-1].read_text(encoding="utf-8")
OF_THE_CAMPAIGN = re.compile("churchill|evacuat|materiel|embark|buy |hobart's gun|airfields:", re.I)


def with_battle(name, terms):
    ours = real_data()
    return ours | {"scenarios": ours["scenarios"] | {"battles": {name: terms}}}


def battle(italian=None, british=None, turns=2, **victory):
    """Places and units as {hex: "units"}. De Simone is in 0909 with a depot behind him, and Italy has 3 OP."""
    italian = {"0909": "DESIMONE", **(italian or {})}
    lines = {
        side: [{"at": at, "units": units.split()} for at, units in placed.items() if units]
        for side, placed in (("italian", italian), ("british", british or {"1007": "1NR"}))
    }
    terms = {"name": "A test", "turns": turns, "income": 1, "depots": ["0809"], "victory": victory, **lines}
    return scenario("test", [3], with_battle("Test", terms))


def shown(game, side):
    rules = game.match.rules
    return "\n".join(map(block_text, (*rules.briefing(side), *rules.view(game.state, side).blocks)))


def tug_argan():
    game = scenario("tug-argan")
    game.play("british", "setup default\ndone")
    return game


def test_an_objective_scores_for_britain_each_turn_that_a_combat_unit_holds_it():
    objectives = [{"at": "1007", "held": 4}, {"at": "1206", "held": 1}, {"at": "1305", "held": 2}]
    game = battle(british={"1007": "1NR", "1206": "1EA"}, objectives=objectives)
    game.skip_to("italian", "actions", turn=2)
    assert game.force("british").vp == {"holding Tug Argan (1007)": 4}
    game.skip_to("nobody", "")
    assert game.vp == (0, 8) and game.match.ended.winner == "british"


def test_an_objective_can_score_in_some_turns_only():
    game = battle(turns=3, objectives=[{"at": "1007", "held": 4, "turns": [2]}])
    assert "In turn 2: 4 for Tug Argan (1007)" in " ".join(shown(game, "british").split())
    game.skip_to("italian", "actions", turn=2)
    assert game.vp == (0, 0) and "Objective" in repr(game.match.rules.view(game.state, None).blocks[0].markers)
    game.skip_to("nobody", "")
    assert game.vp == (0, 4) and "Objective" not in repr(game.match.rules.view(game.state, None).blocks[0].markers)


def test_an_objective_without_a_supply_line_scores_nothing():
    game = battle({"1009": "II-1", "0908": "II-2"}, {"1007": "1NR"}, objectives=[{"at": "1007", "held": 4}])
    game.play("italian", "move II-1 1109 1208 1207")
    game.skip_to("italian", "actions", turn=2)
    assert game.vp == (0, 0) and "Tug Argan (1007) has no supply line" in game.news("italian")


def test_italy_scores_an_objective_once_and_only_with_a_combat_unit():
    game = battle({"0809": "L3 II-1 II-2"}, objectives=[{"at": "0910", "taken": 3, "name": "The Wells"}])
    game.play("italian", "move L3 0910")
    assert game.vp == (0, 0)
    game.play("italian", "move II-1 0910 1010")
    game.play("italian", "move II-2 to the-wells")
    assert game.force("italian").vp == {"taking The Wells (0910)": 3}
    assert re.search(r"The Wells \(0910\) +– +scored", shown(game, "british"))


def test_each_hit_in_combat_scores_at_the_enemys_rate_and_a_european_one_more():
    game = battle({"0908": "II-1 II-2 II-3 II-4"}, {"1007": "2/BW"}, per_hit={"italian": 2, "british": 1})
    game.play("italian", "attack 1007 with II", dice=[4])  # 2/1, and 3 after the hill: two hits each
    assert (game.strength("2/BW"), game.vp) == (3, (6, 2))


def test_a_trapped_battalion_scores_alike_whether_it_starves_or_lasts():
    def ended(attrition):
        game = battle(
            {"1107": "II-1", "0908": "II-2"}, {"1007": "1NR", "1501": "1/2P"}, 1, per_hit={"italian": 2}, cut_off=2
        )
        game.play("italian", "done", dice=[1])
        game.play("british", "done", dice=[6, *attrition])  # II-1 rolls first
        game.skip_to("nobody", "")
        return game.force("italian").vp

    assert ended([6, 6]) == {"British strength cut off": 8}
    assert ended([6, 1]) == {"enemy hits from attrition": 2, "British strength cut off": 6}


def test_a_road_cut_only_in_the_last_turn_traps_nobody():
    game = battle({"1009": "II-1", "0908": "II-2"}, {"1007": "1NR"}, 1, cut_off=2)
    game.play("italian", "move II-1 1109 1208 1207")
    game.skip_to("nobody", "")
    assert Lines(Game(game.match.rules.components, game.state), BRITISH).why_cut(game.piece("1NR"))
    assert game.vp == (0, 0) and game.match.ended.winner is None


def test_the_fall_of_berbera_ends_a_battle_and_cuts_everybody_off():
    game = battle({"0909": "", "1403": "DESIMONE PAI"}, {"1708": "1NR SCC-A ILL1"}, 4, cut_off=2)
    game.play("italian", "move PAI 1402 1502 1501\ndone")
    assert game.match.ended.winner == "italian" and game.force("italian").vp == {"British strength cut off": 10}


@pytest.mark.parametrize("side", ["italian", "british"])
def test_a_tie_goes_to_the_side_that_the_battle_names(side):
    game = battle(ties=side)
    game.skip_to("nobody", "")
    assert game.vp == (0, 0) and game.match.ended.winner == side


def test_a_depot_supplies_the_italians_when_the_road_behind_it_is_cut():
    game = battle({"0908": "II-1"}, {"0411": "SCC-A", "0513": "SCC-B", "1110": "SCC-C"})
    assert not game.piece("II-1").oos and not game.piece("DESIMONE").oos


@pytest.mark.parametrize(
    ("side", "line", "words"),
    [
        ("italian", "buy sp", "Nothing can be bought"),
        ("italian", "next buy air 1", "Nothing can be bought"),
        ("italian", "air 1 port", "no target"),
        ("italian", "air 1 airfields", "no aircraft left"),
        ("british", "next evacuate", "no evacuation"),
        ("british", "next embark 1NR", "no evacuation"),
        ("british", "set evacuate asap", "no standing order"),
    ],
)
def test_what_a_battle_leaves_out_is_refused(side, line, words):
    game = tug_argan()
    game.play("italian", "activate desimone", dice=[6])
    game.refused(side, line, None, saying=words)


def test_britain_sets_up_against_the_italians_that_it_can_see():
    game = scenario("tug-argan")
    assert "HQ De Simone" in shown(game, "british") and "1NR" not in game.look("italian", "1007")
    game.refused("british", "place 1NR 0908", "16", saying="Italian set-up")


def test_tug_argan_opens_on_11_august_with_the_forts_open_to_attack():
    game = tug_argan()
    assert "Turn 1 of 4: 11-12 August" in game.news("italian") and game.asked == ("italian", "choose-hq")
    game.play("italian", "activate desimone", dice=[1])
    assert any(line.startswith("attack 1007") for line in game.offers("italian"))


@pytest.mark.parametrize("side", ["italian", "british"])
def test_tug_argan_is_labelled_as_ours_and_shows_nothing_of_the_campaign(side):
    game = tug_argan()
    game.play("italian", "activate desimone\ndone", dice=[1, 1])
    rules = game.match.rules
    forms = repr([(blank.label, blank.choices) for blank in rules.blanks(game.state, side)])
    words = (shown(game, side), game.report(side), game.prompt, forms, *game.offers("british"))
    assert not OF_THE_CAMPAIGN.findall("\n".join(words))
    label = MODULE.options[0].choices["tug-argan"]
    assert all("not the publisher's" in each for each in (*words[:2], label))


def test_the_list_of_modules_names_the_scenario_for_a_first_game():
    assert "For a first game, use --option scenario=tug-argan" in CliRunner().invoke(modules).output


def test_look_tells_of_objectives_and_depots():
    game = tug_argan()
    assert "Objective: 4 VP to Britain for holding it in turn 4; 4 VP to Italy on" in game.look("british", "1305")
    assert "Italian depot" in game.look("british", "0809")
    assert not re.search("Objective|depot", game.look("british", "1107"))


def test_each_sides_first_decision_on_the_page_points_to_the_victory_conditions():
    def points_there(game):
        rules, side = game.match.rules, game.asked[0]
        return '"How to win"' in rules.point(rules.view(game.state, side), side, ()).prompt

    game = tug_argan()
    assert points_there(scenario("tug-argan")) and points_there(game)
    assert "Italy scores 2 for each hit on the British side, and Britain scores 1" in shown(game, "italian")
    game.play("italian", "activate desimone", dice=[1])
    assert not points_there(game) and not points_there(scenario())


def test_the_manual_gives_tug_argans_objectives_as_the_game_scores_them():
    manual = (Path(__file__).parents[4] / "docs" / "somaliland.md").read_text(encoding="utf-8")
    objectives = scenario("tug-argan").match.rules.components.battle.victory.objectives
    rows = re.findall(r"^\| [\w ]+ \((\d{4})\) \| (\d+) \| ([\d, ]+) \| (\d+) \|$", manual, re.MULTILINE)
    assert rows == [(each.at, str(each.held), ", ".join(map(str, each.turns)), str(each.taken)) for each in objectives]


def test_tug_argan_keeps_the_contract_under_random_play():
    visible = ["top", "set", "ready"]  # a stack shows whether its top unit is spent (R45)
    assert conformance.check(MODULE, games=1, options={"scenario": "tug-argan"}, visible=visible, every=60)["activate"]


def test_the_computer_plays_tug_argan_in_few_hand_offs_and_beats_a_side_that_sits_still():
    options = {"scenario": "tug-argan"}
    as_italy, as_britain = (
        balance.play(*pair, options, None, 1) for pair in (("computer", "still"), ("still", "computer"))
    )
    assert as_italy.lead > 10 > -10 > as_britain.lead and as_italy.handoffs <= 30


def test_the_computer_plays_a_hosts_battle_with_boxes_natives_and_ships():
    terms = {
        "name": "The coast",
        "turns": 3,
        "income": 2,
        "italian_arp": 3,
        "italian_control": ["Dobo"],
        "italian": [
            {"at": "Dobo", "column": "left", "units": ["BS13"]},
            {"within": 1, "of": ["0502"], "column": "left", "units": ["BERTOLDI", "DUB1", "1AS", "ART100"]},
        ],
        "british": [
            {"at": "Zeila", "units": ["ABYS"]},
            {"at": "0702", "units": ["POLICE", "SCC-A"]},
            {"within": 1, "of": ["1002"], "units": ["1/2P", "ILL1", "FORT-C"]},
            {"at": "1501", "units": ["CERES"]},
        ],
        "depots": ["0502"],
        "victory": {"objectives": [{"at": "0702", "held": 1, "taken": 3}, {"at": "1002", "held": 1, "taken": 3}]},
    }
    rules = registry.build(MODULE, MODULE.revision, {"scenario": "coast"}, with_battle("coast", terms))
    match = Match(rules)
    balance.play_out(match, dict.fromkeys(Side, MODULE.bot), 1)
    assert match.state.forces[Side.ITALIAN].vp["taking Bulhar (0702)"] == 3


def built(folder, text, chosen="tug-argan"):
    (folder / "scenarios.toml").write_text(text, encoding="utf-8")
    return MODULE.build(MODULE.revision, MODULE.settle({"scenario": chosen}), MODULE.load_data(folder))


def test_a_copy_of_the_file_from_before_battles_plays_the_campaign_and_says_what_it_lacks(tmp_path):
    old = OUR_FILE.partition("[battles.tug-argan]")[0]
    assert built(tmp_path, old, "historical").components.turns == 12
    with pytest.raises(SetupError, match=r'"tug-argan".*as-printed, free, historical.*older.*pbem data'):
        built(tmp_path, old)
    with pytest.raises(SetupError, match=r'"tugargan".*historical, tug-argan\.$'):
        built(tmp_path, OUR_FILE, "tugargan")


def test_a_battle_that_is_not_played_need_not_suit_an_owners_counters(tmp_path):
    assert built(tmp_path, OUR_FILE.replace('["1/2P"], turn', '["NOBODY"], turn'), "free").components.battle is None


def test_a_host_adds_a_battle_under_a_name_of_its_own(tmp_path):
    mine = "[battles.Barkasan]" + OUR_FILE.partition("[battles.tug-argan]")[2].replace(".tug-argan.", ".Barkasan.")
    mine = mine.replace("income = 3", "income = 5").replace('"british"', '"British"').replace("Zeila", "ZEILA")
    assert built(tmp_path, OUR_FILE + mine, "barkasan").components.battle.income == 5


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("turns = 4", "turns = 5", "4 dates 5 turns"),
        ("turns = 4", "turn = 4", "unknown `turn`"),
        ("turns = [4]", "turns = [5]", "1305 5"),
        ("income = 3", "income = -3", "income"),
        ("cut_off =", "cutoff =", "cutoff"),
        ('ties = "british"', 'ties = "nobody"', "nobody ties"),
        ('{ at = "1007", held', '{ at = "1099", held', "1099"),
        ('{ at = "1007", held', '{ at = "1006", held', "1006 twice"),
        ('{ at = "1007", held', '{ at = "0901", held', "0901 land"),
        ('"Black Hill"', '"Laferug"', "1006 name"),
        ('depots = ["0809"', 'depots = ["Dobo"', "Dobo land"),
        ('italian_control = ["0312"', 'italian_control = ["0313"', "0313 village"),
        ('at = "0907"', 'at = "1007"', "1007 both"),
        ('at = "0610"', 'at = "0606"', "HVY1 0606 mountain"),
        ('at = "0907"', 'at = "0901"', "II-1 0901 sea"),
        ('"BERTELLO", ', "", "1AS right HQ"),
        ('column = "right"', 'column = "centre"', "BERTELLO right"),
        ('["1/2P"], turn = 2', '["1/2P"], turn = 5', "1/2P 5"),
        ('["1/2P"], turn', '["1NR"], turn', "1NR twice"),
        ('["1/2P"], turn', '["BS13"], turn', "BS13 side"),
    ],
)
def test_a_mistake_in_a_battle_names_the_file_and_the_cause(tmp_path, old, new, words):
    head, title, ours = OUR_FILE.partition("[battles.tug-argan]")
    assert old in ours
    with pytest.raises(SetupError) as error:
        built(tmp_path, head + title + ours.replace(old, new, 1))
    assert all(word in str(error.value) for word in ("scenarios.toml", *words.split())), error.value


def test_a_battle_cannot_share_a_scenarios_name(tmp_path):
    with pytest.raises(SetupError, match='two scenarios called "free"'):
        built(tmp_path, OUR_FILE.replace("battles.tug-argan", "battles.free"), "free")


@pytest.mark.parametrize("name", ["tug-argan", "historical"])
def test_only_a_battle_s_legend_has_the_objective_and_the_depot(name):
    game = scenario(name)
    board = game.match.rules.view(game.state, None).blocks[0].board
    assert re.findall(">(Objective|Depot)<", sheet(board, Layout(board))) == ["Objective", "Depot"] * (
        name == "tug-argan"
    )


def test_help_leaves_out_the_campaign_s_orders_unless_asked_for_one():
    def verbs(name, line):
        (answer,) = scenario(name).play("british", line).answers
        return {usage.split()[0] for usage, _ in answer.blocks[0].rows}

    missing = verbs("historical", "help") - verbs("tug-argan", "help")
    assert missing == {"abandon", "buy", "coastal", "column", "embark", "evacuate", "land", "transfer"}
    assert verbs("tug-argan", "help buy") == {"buy"}
