"""Plans without a host: how steps are filed, which decision each is for, and what stops them."""

import pytest

from benchmarks.plan_keeper import PlanKeeper
from pbem.engine.grammar import Grammar
from pbem.engine.orders import Order, Text
from pbem.engine.play.entries import Ordered
from pbem.engine.play.message import HostHooks, play_message
from pbem.engine.play.plan_editor import PlanEditor
from pbem.engine.play.plans import MAX_STEPS
from pbem.engine.play.surprises import WrittenFrom, outlook_of, surprises
from tests.engine.test_conditions import ones, race
from tests.games.somaliland.fixtures import bn
from tests.games.somaliland.table import position
from tests.support.small_box import Game
from tests.support.toy import RaceRules


def played(keeper, seat):
    return [entry.text for entry in keeper.entries if isinstance(entry, Ordered) and entry.seat == seat]


def send(keeper, seat, text):
    result = keeper.send(seat, text)
    assert result.refused is None, result.refused


def front(die=3, **more):
    """Italy is activating, with A two moves from D, and E far from everything."""
    pieces = {
        "italian": {"0808": [bn("A", 4)], "0908": [bn("B", 4)]},
        "british": {"1007": [bn("D", 4)], "1503": [bn("E")]},
    }
    game = position(**pieces | {"asking": False} | more)
    return PlanKeeper(game.match, lambda request: [die] * request.count)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        *((f"plan\nstep\n{line}", "never") for line in ("resign confirm", "undo", "accept draw", "accept fork 3")),
        ("plan\nif red > 1: try substitute a@b.org confirm", "never"),
        ("plan\nstep\nplan\nstpe\ndone", 'Step 2: In "stpe"'),
        ("plan\nif rde > 1: step", "nothing that a condition can test"),
        ("plan\nstep\nelse: done", "straight after"),
        ("plan for retreat\nstep", "no decision"),
        ("plan for turn\nplan for turn\nstep", "no orders"),
        ("plan despite weather\nstep", '"weather"'),
        ("plan\nstep\nplan clear\nstep", "cannot stand among"),
        ("plan: step\n" * (MAX_STEPS + 1), "at most"),
    ],
)
def test_a_faulty_plan_plays_nothing_files_nothing_and_pauses_the_old_one(text, said):
    keeper = PlanKeeper(race(), ones)
    send(keeper, "red", "plan: dash")
    result = keeper.send("red", text)
    assert said in result.refused.reason and result.refused.line.startswith("plan")
    assert (keeper.entries, keeper.plans["red"].steps[0].lines, keeper.plans["red"].waits) == ([], ("dash",), False)


def test_a_mistyped_command_leaves_the_plan_alone():
    keeper = PlanKeeper(race(), ones)
    send(keeper, "red", "plan: dash")
    assert "is no command" in keeper.send("red", "plan shwo").refused.reason
    assert keeper.plans["red"].waits


def test_a_plan_is_replaced_added_to_and_reordered():
    keeper = PlanKeeper(race(), ones)
    for text in (
        "plan: peek",
        "Plan 1: dash\nPlan 2: done",
        "plan add\nstep 2",
        "plan swap 1 3",
        "plan drop 2",
        "plan",
    ):
        send(keeper, "blue", text)
    assert [step.lines for step in keeper.plans["blue"].steps] == [("step 2",), ("dash",)]


def test_a_plan_leaves_alone_the_decision_at_which_it_was_filed_unless_it_is_resumed():
    keeper = PlanKeeper(race(), ones)
    send(keeper, "red", "plan: step 2; done")
    send(keeper, "red", "step")
    assert played(keeper, "red") == ["step"]
    send(keeper, "red", "plan resume")
    assert played(keeper, "red") == ["step", "step 2", "done"]


def test_the_next_step_is_not_played_on_the_decision_that_a_step_left_open():
    keeper = PlanKeeper(race(), ones)
    send(keeper, "blue", "plan: step\nplan: step 2; done")
    send(keeper, "red", "done")
    assert played(keeper, "blue") == ["step"] and "still yours" in keeper.plans["blue"].stopped


def test_a_games_own_plan_order_keeps_its_meaning():
    class Plot(Order, frozen=True):
        """A game's own."""

        syntax = "plan {text}"
        text: Text

    class Plots(RaceRules):
        grammar = Grammar([*RaceRules.grammar.orders, Plot])

    keeper = PlanKeeper(race(Plots), ones)
    send(keeper, "red", "plan clear\nstep")
    assert played(keeper, "red") == ["plan clear", "step"]


@pytest.mark.parametrize(
    ("italy", "step", "despite", "said", "then"),
    [
        ("move A 0807 0907", "move D 1107", "enemy", "An enemy is newly seen in 0907.", ["move D 1107", "done"]),
        (
            "attack 1007 with B\ntry stay",
            "move E 1504",
            "combat losses",
            "There has been combat.",
            ["move E 1504", "done"],
        ),
        ("offer draw", "move E 1504", "offers", "offered a draw", ["move E 1504", "done"]),
        ("move A 0708", "move E 0101", "refusals", '"move E 0101" was refused.', ["done"]),
    ],
)
def test_each_surprise_stops_a_plan_unless_it_is_loosened(italy, step, despite, said, then):
    for loosened in (False, True):
        keeper = front()
        send(keeper, "british", f"plan despite {despite if loosened else 'nothing'}\n{step}\ndone")
        send(keeper, "italian", f"{italy}\ndone")
        assert played(keeper, "british") == (then if loosened else [])
        assert (said in keeper.plans["british"].stopped) is not loosened


def test_an_enemy_far_from_the_steps_units_is_no_surprise_until_a_later_step_orders_them():
    keeper = front()
    send(keeper, "british", "plan: move E 1504; done\nplan: move D 1107; done")
    send(keeper, "italian", "move A 0807 0907\ndone")
    send(keeper, "italian", "activate desimone\nmove B 0909\ndone")
    assert played(keeper, "british") == ["move E 1504", "done"]
    assert "newly seen" in keeper.plans["british"].stopped
    send(keeper, "british", "plan resume")
    assert played(keeper, "british")[2:] == ["move D 1107", "done"]


@pytest.mark.parametrize("despite", ["nothing", "losses"])
def test_its_own_attack_is_no_surprise_but_a_loss_in_it_is(despite):
    keeper = front(die=1, start="british")
    send(keeper, "italian", f"plan despite {despite}\nactivate desimone\nattack 1007 with B\ntry stay\ndone")
    send(keeper, "british", "done")
    plan = keeper.plans["italian"]
    if despite == "losses":
        assert played(keeper, "italian")[-1] == "done"
    else:
        assert plan.stopped.startswith("You have had losses: B") and "combat" not in plan.stopped
        assert plan.steps[0].lines == ("try stay", "done") and plan.steps[0].decision != "activation"


def test_an_activation_is_never_tried_on_another_question():
    keeper = front(asking=True)
    send(keeper, "british", "plan for activation: try nofire; done")
    send(keeper, "italian", "attack 1007 with B")
    assert played(keeper, "british") == [] and "not for: holding or retreating" in keeper.plans["british"].stopped


def test_a_plan_can_wait_out_a_question():
    keeper = front(asking=True)
    send(keeper, "british", "plan despite all\nmove E 1504\ndone")
    send(keeper, "italian", "attack 1007 with B")
    while played(keeper, "italian")[-1] != "done":
        prompt = keeper.match.due[0]
        send(keeper, prompt.seat, prompt.timeout)
    assert played(keeper, "british")[-2:] == ["move E 1504", "done"]


@pytest.mark.parametrize("attacks", [False, True])
def test_a_step_for_a_question_is_played_if_it_comes_and_else_dropped(attacks):
    keeper = front(asking=True)
    send(keeper, "british", "plan despite combat\nplan: hold\nplan: move E 1504; done")
    send(keeper, "italian", "attack 1007 with B" if attacks else "done")
    assert played(keeper, "british") == (["hold"] if attacks else ["move E 1504", "done"])


@pytest.mark.parametrize(
    ("heading", "then", "stops"),
    [("plan", [], True), ("plan despite leftovers", [], False), ("plan any turn", ["move E 1504", "done"], False)],
)
def test_a_step_is_stale_a_turn_later(heading, then, stops):
    keeper = front(start="british")
    send(keeper, "british", f"done\n{heading}\nmove E 1504\ndone")
    send(keeper, "italian", "pass")
    while keeper.match.due[0].seat == "italian" and played(keeper, "british") == ["done"]:
        send(keeper, "italian", keeper.match.due[0].timeout)
    assert played(keeper, "british")[1:] == then
    assert ("that is past" in keeper.plans["british"].stopped) is stops


def test_the_answer_says_what_each_step_is_for_and_what_would_be_refused():
    match = front(start="british").match
    editor = PlanEditor(match, "italian")
    text = "plan\nactivate desimone\nmove A 0101\nplan: buy sp; done\nplan: act desimone"
    (answer,) = play_message(match, "italian", text, via="api", dice=ones, hooks=HostHooks(on_plan=editor.take)).answers
    assert [block.title for block in answer.blocks[2:]] == [
        "Step 1, for your activation in turn 1",
        "Step 2, for your administration in turn 2",
        "Step 3, for your activation in turn 2",
    ]
    assert "Say what it is for" in PlanKeeper(match, ones).send("italian", "plan: done").refused.reason

    editor = PlanEditor(match := front().match, "british")
    (answer,) = play_message(
        match, "british", "plan: move E 0101", via="api", dice=ones, hooks=HostHooks(on_plan=editor.take)
    ).answers
    assert '"move E 0101" would be refused' in answer.blocks[0].lines[1]


@pytest.mark.parametrize(
    ("red", "said"),
    [
        ("move Militia to 0203", ""),
        ("move Militia to 0504", "newly seen in 0504"),
        ("flip Old Guard", "Something has happened to Old Guard"),
        ("roll d6 for weather", "Dice have been rolled"),
    ],
)
def test_surprises_on_the_free_board(red, said):
    keeper = PlanKeeper(Game().match, ones)
    send(keeper, "blue", "plan\nmove guard to 0704\nflip guard\nroll d6 for luck\npass")
    send(keeper, "red", f"{red}\npass")
    assert said in keeper.plans["blue"].stopped
    assert len(played(keeper, "blue")) == (0 if said else 4)


def test_a_plan_below_an_attack_was_written_before_its_losses():
    keeper = front(die=1)
    seen = outlook_of(match := keeper.match, "italian").seen
    editor = PlanEditor(match, "italian", written_from=WrittenFrom(seen, seen))
    text = "attack 1007 with B\ntry stay\ndone\nplan: activate desimone"
    (answer,) = play_message(match, "italian", text, via="api", dice=ones, hooks=HostHooks(on_plan=editor.take)).answers
    warning = answer.blocks[0].lines[1]
    assert "You have had losses: B" in warning and "combat" not in warning


def test_with_no_sp_left_italys_next_activation_is_in_the_next_turn():
    keeper = front(start="british")
    keeper.match.state.tracks.sp = 0
    send(keeper, "italian", "plan: activate desimone")
    assert keeper.plans["italian"].steps[0].turn == 2


def test_a_hit_on_a_counter_stops_a_plan_in_a_game_that_counts_no_losses(monkeypatch):
    keeper = front(die=6)
    monkeypatch.setattr(type(keeper.match.rules), "situation", lambda *_: None)
    known = outlook_of(keeper.match, "british").seen
    send(keeper, "italian", "attack 1007 with B")
    assert ("losses", "Something has happened to D.") in surprises(known, outlook_of(keeper.match, "british"), ())
