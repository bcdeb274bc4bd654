"""The computer that files plans, the benchmark's count of its hand-offs, and the manual's plans."""

import random
import re
from collections import Counter
from itertools import groupby
from pathlib import Path

import pytest

from benchmarks import balance, planner
from benchmarks.plan_keeper import PlanKeeper
from pbem.engine import registry
from pbem.engine.play.match import Match
from pbem.engine.play.seat_view import offers_of, view_of
from pbem.games.somaliland import MODULE
from pbem.games.somaliland.model.counters import Side
from tests.games.somaliland.disguises import DISGUISES, disguised, frozen
from tests.games.somaliland.fixtures import bn, hq
from tests.games.somaliland.table import position, scenario

MANUAL = Path(__file__).parents[4] / "docs" / "plans.md"


def text_of(match, seat):
    return planner.choose(view_of(match, seat), offers_of(match, seat))


@pytest.mark.parametrize(("name", "fewest_plans"), [("historical", 8), ("tug-argan", 0)])
def test_its_plans_depend_on_no_secret_and_every_wait_is_counted(name, fewest_plans):
    match = Match(registry.build(MODULE, MODULE.revision, {"scenario": name}, MODULE.load_data(None)))
    chance, plans, waits = random.Random(1), Counter(), []

    def watched(view, offers):
        seat, before = view.facts.side.value, frozen(match.state)
        text = planner.choose(view, offers)
        assert match.is_due(seat) and frozen(match.state) == before
        waits.append(seat)
        if text.startswith("done") and match.state.tracks.phase == "B":
            twin = disguised(match, Side(seat), DISGUISES, chance)
            assert frozen(twin.state) != before
            assert text_of(twin, seat) == text
            plans[seat] += "\nplan" in text
        return text

    record = balance.play_out(match, dict.fromkeys(Side, watched), 1001)
    assert min(plans[side.value] for side in Side) >= fewest_plans and plans.total()
    assert record.handoffs == len(list(groupby(waits))) - 1 <= match.handoffs
    assert name != "historical" or record.handoffs < 0.75 * record.floor


@pytest.mark.parametrize(
    ("orders", "asked"),
    [("move A 1304", "italian"), ("move A 1402", "british"), ("move B 0908; attack 1007 with B", "british")],
)
def test_britain_is_waited_for_after_a_combat_or_a_step_towards_berbera(orders, asked):
    italian = {"1303": [bn("A", 4), hq(value=20)], "0808": [bn("B", 4)]}
    british = {"1501": [bn("G", 5, spent=True)], "1007": [bn("D", 4, spent=True)]}
    game = position(italian, british, start="british", asking=False)
    keeper = PlanKeeper(game.match, lambda request: [3] * request.count, via="mail")
    while game.due == "british":
        assert keeper.send("british", text_of(game.match, "british")).refused is None
    assert keeper.send("italian", f"activate desimone\n{orders}\ntry stay\ndone").refused is None
    assert game.due == asked


@pytest.mark.parametrize(("die", "italian_steps"), [(1, 0), (2, 1)])
def test_the_manuals_plans_do_what_it_says(die, italian_steps):
    section = MANUAL.read_text().partition("## Two plans for Somaliland")[2]
    italian, british = re.findall(r"```text\n(.*?)```", section, re.DOTALL)[:2]
    game = scenario()
    keeper = PlanKeeper(game.match, lambda request: [die] * request.count, via="mail")

    def send(seat, text):
        assert keeper.send(seat, text).refused is None

    send("british", "setup default\ndone")
    send("italian", f"activate desimone\nmove II to 0211\n{italian}")
    send("british", british)
    assert game.due == "italian" and (game.where("BERTELLO") == "1012") == bool(italian_steps)
    if not italian_steps:
        send("italian", "move 1AS to 1012\ndone")
    assert (game.due, game.where("SCC-C")) == ("italian", "1708")
    send("italian", "activate desimone\nmove XIV to 0112\ndone")
    assert game.due == "italian"
    send("italian", "activate desimone\nmove desimone to 0211\ndone")
    assert game.due == "british"
