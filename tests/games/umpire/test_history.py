"""Careless players who declare, dispute, amend and concede at random."""

import random

import pytest
from msgspec.structs import replace

from pbem.conformance.forms import filled, sent
from pbem.engine.forms import write
from pbem.engine.play.match import Match
from pbem.engine.play.message import play_message
from pbem.games import compass
from pbem.games.umpire import corrections, history
from pbem.games.umpire.orders import Declaration
from tests.games.mogadishu.battle import Battle
from tests.games.mogadishu.test_careless import SNA, US
from tests.games.umpire.club import Club

pytestmark = pytest.mark.long


def desert(revision):
    club = Club(compass.MODULE, revision=revision)
    club.agree("british", "battle going brittle dumps storm")
    club.play("british", "add vehicle a\nadd dump d\nturn 1")
    club.play("italian", "add unit u\nadd vehicle b\nadd storm s")
    return club


def city(revision):
    game = Battle("edition ww2", us=US, sna=f"{SNA}\nattach jl1 g2", crowds=3, revision=revision)
    game.play("us", "deploy r1\ndeploy r2\ndeploy lt\ndeploy hmmwv1")
    game.play("sna", "deploy g1 armed\ndeploy g4 armed")
    return game


def some_line(club, seat, chance):
    kit, luck = club.state.kit, chance.random()
    number = chance.choice([item.number for item in (*kit.waiting, *kit.declared[-6:])] or [1])
    if luck < 0.25 and seat in club.due:
        return chance.choice([each.line for each in club.rules.offers(club.state, seat)])
    if luck < 0.5:
        return chance.choice(("dispute {} no", "concede {}", "confirm {}", "report retract {}")).format(number)
    if luck < 0.65:
        key, value = chance.choice(list(history.figures(club.rules, club.state).items()))
        words = ("table", "removed", "fit", "none", "yes", "no", "steady", "running", "active", "intact")
        value = max(0, int(value) + chance.randint(-2, 2)) if value.isdigit() else chance.choice(words)
        return f"report {chance.choice(('', f'settle {number} '))}amend {key} {value}"
    blank = chance.choice([each for each in club.rules.blanks(club.state, seat) if issubclass(each.order, Declaration)])
    return write(order) if (order := sent(club.match.grammar, blank, filled(blank, chance))) else "help"


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("start", [desert, city])
def test_the_history_always_leads_to_the_position_and_all_that_is_asked_can_be_sent(start, seed):
    chance, club = random.Random(seed), start(revision=1 + seed % 2)

    def dice(draw):
        return [chance.randint(1, draw.sides) for _ in range(draw.count)]

    for step in range(150):
        if step == 50 and club.rules.errata.revision == 1:
            club.upgrade()
        seat = chance.choice(club.rules.sides)
        if "report result" in (line := some_line(club, seat, chance)):
            continue
        if bug := play_message(club.match, seat, line, via="cli", dice=dice).bug:
            raise bug
        state, kit = club.state, club.state.kit
        if club.match.ended:
            break
        replayed = history._played(club.rules, kit.history_start, kit.history)
        assert not kit.history or replace(replayed, kit=kit) == state, line
        for each in corrections.proposed(club.rules, state):
            club.rules.dry_run(state, seat, club.rules.grammar.parse(each.line))
        for item in kit.pending:
            twin, other = Match.restore(club.rules, club.match.snapshot()), club.rules.enemy(item.side)
            assert not play_message(twin, other, f"confirm {item.number}", via="cli", dice=dice).refused, item.line
    assert any("is taken back" in line.text for line in club.match.meta.report)
    assert club.page(None)
