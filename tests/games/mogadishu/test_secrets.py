"""Nothing that a side is shown or refused turns on the enemy's hidden list."""

import pytest

from pbem import conformance
from pbem.conformance.probing import shown
from pbem.engine.blocks import Cards
from pbem.games.mogadishu import MODULE
from pbem.games.mogadishu.state import Unit
from pbem.games.umpire.state import DraftLine
from tests.games.mogadishu.battle import GROUPS, Battle, lists

pytestmark = pytest.mark.long

RICH = {
    "us": "buy sniper\nbuy sniper\nbuy hmmwv\nbuy medic\nbuy delta\nbuy fastrope",
    "sna": "buy khat g1\nbuy mmg-technical\nbuy poi\nattach poi g2\nbuy locals\nbuy men\ngroup g6 ak=5",
}
PROBES = {
    "us": [
        "fire r1 at {}",
        "fire {} at g1",
        "snipe sn1 at {}",
        "react r1 {}",
        "secure {} by r1",
        "search {}",
        "specialist {}",
        "strafe infantry at {}",
        "melee {} dice 9",
    ],
    "sna": ["fire g1 at {}", "fire {} at r1", "aa {} at heli rpg", "lead jl {}", "melt g1 jop1 by {}", "retire {} jop"],
}
ANYBODYS = [
    "deploy {}",
    "hit {} kills 1",
    "leaderhit {} killed",
    "lost {}",
    "meleeroll 5 at {}",
    "use {}",
    "report amend {}-men 1",
]
HIDDEN = {"us": ["g2", "g6", "tech1", "poi", "chief", "locals"], "sna": ["sn1", "sn2", "hmmwv1", "medic", "delta1"]}


@pytest.mark.parametrize(("side", "enemy"), [("us", "sna"), ("sna", "us")])
def test_hidden_units_cannot_be_found_by_refusals_or_on_the_page(side, enemy):
    games = [Battle("edition ww2", first=side, **{side: RICH[side], enemy: list_}) for list_ in (RICH[enemy], "")]
    for game in games:
        game.play("sna", "deploy g1 armed\ndeploy jl")
        game.play("us", "deploy r1" + "\ndeploy sn1" * (side == "us"))
    if side == "us":
        for game in games:
            game.next_phase()
            game.next_phase([6, 6, 1, 1, 1, 1])
    for probe in (*PROBES[side], *ANYBODYS):
        for name in HIDDEN[side]:
            rich, poor = (game.send(side, probe.format(name)).refused for game in games)
            assert rich is not None, probe
            assert rich == poor
    for viewer in (side, None):
        rich, poor = (shown(game.match, viewer) for game in games)
        for key in ("blocks", "due", "offers", *["forms"] * bool(viewer)):
            assert rich[key] == poor[key]
        assert [line.text for line in rich["report"]] == [line.text for line in poor["report"]]


def test_a_draft_reaches_only_its_side_and_the_umpire():
    game = lists(seats=["umpire"])
    before = game.seat_view("us").blocks
    game.play("sna", "buy 106-technical")
    assert game.seat_view("us").blocks == before
    assert ["106-technical" in game.page(seat) for seat in ("sna", "umpire", "us", None)] == [True, True, False, False]


def test_who_seals_first_changes_nothing():
    states = []
    for first, second in (("us", "sna"), ("sna", "us")):
        game, lines = lists(), {"us": RICH["us"], "sna": f"{GROUPS}\n{RICH['sna']}"}
        game.play(first, f"{lines[first]}\nseal")
        game.play(second, f"{lines[second]}\nseal", [1])
        states.append(game.state)
    assert states[0] == states[1]


def test_khat_shows_when_it_helps_and_rounds_only_at_the_end():
    game = Battle(sna=RICH["sna"])
    game.play("sna", "deploy g1 armed\nrpg g1")
    assert "2 RPG rounds, khat, still secret" in str(game.card("sna", "g1"))
    assert "khat" not in str(game.card("us", "g1"))
    game.play("sna", "hit g1 shock 4", [6])
    assert "khat" in str(game.card("us", "g1"))
    assert "RPG round" not in game.page("us")
    game.agree("us", "result draw")
    for secret in ("2 RPG rounds", "MMG technical", "g6"):
        assert secret in game.page(None)


def test_like_units_deploy_in_order_so_that_a_number_counts_nothing():
    game = Battle(us=RICH["us"])
    game.refuse("us", "deploy sn2", "Deploy sn1 first")
    game.play("us", "deploy sn1")
    assert "sn2" not in game.page("sna")


def test_every_button_is_its_viewers_and_works():
    game = Battle(us="buy heli\nbuy fastrope", sna=RICH["sna"], crowds=1, first="sna", seats=["umpire"])
    game.play("sna", "deploy g2 armed\nhit g2 shock 6", [1])

    def buttons(seat):
        cards = (card for block in game.seat_view(seat).blocks if isinstance(block, Cards) for card in block.cards)
        return {action.line for card in cards for action in card.actions}

    assert {"morale 7", "rally g2 2", "recover g2", "rpg g2", "deploy g1 armed", "use locals"} <= buttons("sna")
    assert {"heli warn", "deploy r1", "civilians c1 dispersed"} <= buttons("us")
    assert not {"endphase", "cache g2", "deploy poi", "pips -6"} & buttons("sna")
    assert buttons(None) == buttons("umpire") == set()


def disguise(state, side, chance):
    for other in {"us", "sna"} - {side}:
        if state.stage == "lists":
            state.kit.drafts[other] = [DraftLine("buy sniper", (0, 0))] * chance.randrange(2)
            continue
        state.bought[other] = [*state.used[other], "sniper", "fastrope" if other == "us" else "locals"]
        state.units = [unit for unit in state.units if unit.seen or unit.side != other]
        spare = Unit("g98" if other == "sna" else "sn9", other, "Decoy", "team", "green", ["rpg"], item="sniper")
        state.units.insert(chance.randrange(len(state.units) + 1), spare)
        for unit in state.units:
            if unit.side == other:
                unit.rounds, unit.khat = chance.randrange(4), unit.khat_shown or chance.random() < 0.5


def test_the_module_conforms():
    verbs = conformance.check(MODULE, games=2, seats=["umpire"], disguise=disguise, every=30)
    assert {"buy", "seal", "command", "deploy", "fire", "hit", "morale", "endphase", "report"} <= set(verbs)
