"""Sketches: how they are kept, who may see them, and the orders that they make."""

import json
import random
import re

import pytest

from pbem.engine import registry
from pbem.engine.play.sketch import Sketch, SketchMark, merged
from pbem.host.seats.sketches import MOST_MARKS, MOST_SKETCHES
from tests.support import pictured_box, upgrading
from tests.support.hosting import ANN, BOB, database_bytes, play, seated
from tests.support.miniatures import ON
from tests.support.sketching import place_of, tug_argan
from tests.support.toy import RACE
from tests.web.board_hand import hex_at
from tests.web.visitor import Page, Visitor, started

pytestmark = pytest.mark.long

PAI = {"id": "a", "pieces": ["italian:PAI"], "to": "0809"}


@pytest.fixture
def host(open_host):
    return open_host({**registry.installed(), "race": RACE, **pictured_box.MODULES}, mail_pictures=False)


class Device(Visitor):
    def __init__(self, app, host, game, seat=None):
        super().__init__(app)
        if seat:
            self.take_seat(host, game, seat)
        self.address = f"/games/{game}/sketch"
        self.csrf = re.search(r'data-csrf="([^"]+)"', self.get(self.address).html)[1]

    def sent(self, *marks, **more):
        drawn = json.dumps({"id": "s1", "name": "Left hook", "marks": marks} | more)
        fields = {"csrf_token": self.csrf, "key": str(random.random()), "drawn": drawn, "keep": "yes"}
        return self.client.post(self.address, data=fields, follow_redirects=True)

    def save(self, *marks, **more):
        response = self.sent(*marks, **more)
        assert response.status_code == 200, Page(response).text
        return response.json

    def orders(self, purpose="now"):
        return self.get(f"{self.address}/orders?sketch=s1&for={purpose}")


@pytest.fixture
def game(host):
    return tug_argan(host)


@pytest.fixture
def italy(app, host, game):
    return Device(app, host, game, "italian")


def test_devices_that_save_in_any_order_keep_every_mark_that_none_erased():
    chance = random.Random(19)
    for _ in range(100):
        stored, made, erased = Sketch("s"), set(), set()
        devices, sent = [stored] * 3, []
        for number in range(20):
            device = devices[at := chance.randrange(3)]
            if device.marks and chance.random() < 0.3:
                erased.add(gone := chance.choice(device.marks).id)
                device = merged(device, Sketch("s", erased=(gone,)))
            else:
                made.add(str(number))
                device = merged(device, Sketch("s", marks=(SketchMark(str(number), "0101"),)))
            sent.append(device)
            if chance.random() < 0.5:
                device = stored = merged(stored, device)
            devices[at] = device
        for late in chance.sample(sent, len(sent)):
            stored = merged(stored, late)
        assert sorted(mark.id for mark in stored.marks) == sorted(made - erased)


@pytest.mark.both_databases
def test_a_stale_device_undoes_no_renaming_and_a_deleted_sketch_comes_back_whole(host, game, italy):
    italy.save(PAI, name="Right hook", renamed=1)
    arrow = {"id": "b", "start": "0908", "to": "1007"}
    state = italy.save(PAI, arrow)
    assert (state["sketch"]["name"], state["arrows"]) == ("Right hook", [["0908", "1007"]])
    italy.send(italy.get(italy.address), delete="s1")
    assert host.sketches.of(game, "italian") == {}
    assert len(italy.save(PAI, arrow, {**arrow, "id": "c"})["sketch"]["marks"]) == 3


def test_nobody_else_sees_a_sketch_and_a_substitute_gets_none(app, host, home, game, italy):
    before = host.progress(game)
    italy.save(PAI)
    assert host.progress(game) == before and b"Left hook" not in database_bytes(home)
    others = [Device(app, host, game, "british"), Device(app, host, game), Device(app, host, game)]
    others[-1].sign_in(host)
    for other in others:
        for tail in ("", "/drawing", "/orders"):
            for query in ("", "&seat=italian"):
                assert "Left hook" not in other.get(f"{italy.address}{tail}?sketch=s1{query}").html
    assert "Left hook" in italy.get(italy.address).text
    host.substitute(game, "italian", "sam@example.org")
    assert host.sketches.of(game, "italian") == {}


def test_a_sketch_shows_only_what_its_viewer_may_see_at_that_moment(app, host, game, italy):
    hidden = {"id": "a", "pieces": ["british:TRUCK"], "to": "0809"}
    assert 'data-counter="TRUCK"' in Device(app, host, game, "british").save(hidden)["html"]
    for device in (italy, Device(app, host, game)):
        state = device.save(hidden, at=f"{game}-{host.progress(game)[0] - 1}")
        assert not state["trails"] and "TRUCK" not in state["html"] + str(state["keys"])
        for viewpoint in ("british", "everything"):
            assert device.sent(id="s2", viewpoint=viewpoint).status_code == 403
            assert device.get(f"{device.address}?at=3&as={viewpoint}").status == 403


def test_a_face_down_enemy_can_be_moved_and_gives_no_order(italy):
    key = italy.save()["keys"]["1007"][0]
    state = italy.save({"id": "a", "pieces": [key], "to": "1107"})
    assert state["keys"]["1107"] == [key] and state["trails"] == [["1007", "1107", False]]
    page = italy.orders()
    assert page.box == "" and "other side's pieces are not ordered" in page.text and len(page.forms) == 1


def test_an_old_sketch_keeps_its_position_says_what_changed_and_orders_from_the_present(host, game, italy):
    italy.save(PAI, {"id": "b", "pieces": ["italian:FIAT"], "to": "0809"})
    play(host, game, "british", "set all ask")
    assert italy.save()["changes"] == []
    play(host, game, "italian", "activate desimone\nmove PAI to 0809")
    state = italy.save()
    assert state["changes"][0] == "PAI: moved from 0710 to 0809" and state["trails"] == [["0710", "0809", True]]
    page = italy.orders()
    assert page.box.upper() == "MOVE FIAT TO 0809" and "moved on since the sketch" in page.text
    assert italy.save(at=state["present"], carried=1)["changes"] == []


def test_orders_are_previewed_edited_and_played_once(host, game, italy):
    play(host, game, "italian", "activate desimone")
    italy.save(PAI, {"id": "b", "pieces": ["italian:BERTELLO"], "to": "1310"})
    before, page = host.progress(game), italy.orders()
    assert page.box.upper() == "MOVE PAI TO 0809" and " MP" in page.text and "need a later decision" in page.text
    refused = italy.send(page, lines="move PAI to berbera")
    assert "Would be refused" in refused.text and len(refused.forms) == 1
    page = italy.send(refused, lines="preview\nmove PAI to 0810")
    assert host.progress(game) == before
    for _ in range(2):
        italy.post(page.forms[-1])
    assert host.progress(game)[0] == before[0] + 1 and place_of(host, game, "italian", "PAI") == "0810"
    assert "If you have sent them already" in italy.post(refused.forms[0], lines="move PAI to 0809").text


def test_the_moves_after_an_activations_die_are_previewed_too(italy):
    italy.save(PAI, {"id": "b", "pieces": ["italian:FIAT"], "to": "1501"})
    page = italy.orders()
    before, after = page.text.split("After that roll")
    assert "It stops before: activate" in before and " MP" in after and "Would be refused" in after
    assert "done" not in page.box


def test_arrows_to_an_enemy_are_one_attack_whatever_is_supposed_to_follow(host, game, italy):
    arrows = [("0907", "1007"), ("0908", "1007"), ("0908", "1007"), ("0710", "1007"), ("0909", "0809")]
    marks = [{"start": start, "to": to} for start, to in arrows]
    marks += [{"pieces": ["british:1NR"], "to": "1107"}, {"pieces": ["italian:II-1"], "to": "1007"}]
    italy.save(*({"id": str(number), **mark} for number, mark in enumerate(marks)))
    page = italy.orders()
    assert page.box == "activate desimone\nattack 1007 with II XIV M11"
    assert "It stops before: attack 1007" in page.text and "Would be refused" not in page.text


def test_battalions_are_named_singly_once_others_have_joined_them(host, game, italy):
    play(host, game, "italian", "activate desimone\nmove XIII-1 to 0810")
    pair = ["italian:XIII-2", "italian:XIII-3"]
    italy.save({"id": "a", "pieces": ["italian:XIII-1"], "to": "0710"}, {"id": "b", "pieces": pair, "to": "0809"})
    assert italy.orders().box == "move XIII-1 to 0710\nmove XIII-2 XIII-3 to 0809"


def test_a_plans_step_is_previewed_after_the_one_before_and_a_refusal_is_repeated_at_the_button(app, host, game):
    britain = Device(app, host, game, "british")
    lines = "move 2/BW to 1107\ndone\nplan: move 2/BW to 1107"
    page = britain.send(britain.orders("plan"), lines=lines)
    first, second = page.text.split("Preview of step 2")
    assert "Would be refused" not in first and "Would be refused" in second and "and stop there" in second


def test_a_sketch_gives_no_orders_before_the_game_has_begun(host):
    game = host.create("somaliland", {"italian": ANN, "british": BOB})
    assert host.sketches.orders(game, "italian", Sketch("s1"), for_plan=True) == ([], ["The game has not begun."])


def test_an_upgrade_keeps_the_sketches(open_host):
    with open_host(upgrading.build(1)) as old:
        old.sketches.keep(game := started(old), "red", Sketch("s1", "Left hook"))
    host = open_host(upgrading.build(2))
    assert list(host.sketches.of(upgrading.upgraded(host, game), "red")) == ["s1"]


def test_a_plan_is_filed_once_and_added_to(app, host, game):
    britain = Device(app, host, game, "british")
    britain.save({"id": "a", "pieces": ["british:2/BW"], "to": "1107"})
    assert "cannot be sent until it is your turn" in britain.orders().text
    page = britain.orders("plan")
    for _ in range(2):
        britain.post(page.forms[-1])
    assert [len(step.lines) for step in host.plans.of(game, "british").steps] == [2]
    assert "in your plan already" in britain.orders("plan").text
    page = britain.send(page, lines="done")
    for _ in range(2):
        britain.post(page.forms[1])
    assert [len(step.lines) for step in host.plans.of(game, "british").steps] == [2, 1]


def test_a_move_during_the_set_up_is_a_placement(app, host):
    britain = Device(app, host, game := tug_argan(host, set_up=False), "british")
    britain.save({"id": "a", "pieces": ["british:1EA"], "to": "1107"})
    britain.post(britain.orders().forms[-1])
    assert place_of(host, game, "british", "1EA") == "1107"


def test_the_free_board_orders_points_between_places_and_ends_a_planned_turn(app, host):
    red = Device(app, host, game := pictured_box.new_game(host, pictured_box.keep(host), "Ambush"), "red")
    x, y = hex_at("0402")
    red.save({"id": "a", "pieces": ["red:Militia"], "to": f"0:{x + 3},{y}"}, {**PAI, "id": "b", "to": "0:-5,99999"})
    assert red.orders("plan").box == f'move "Militia" to ({x + 3},{y}) px on "Valley"\npass'
    red.post(red.orders().forms[-1])
    board = next(block for block in host.seat_view(game, "red").blocks if block.kind == "board")
    assert [(piece.x, piece.y) for piece in board.pieces if piece.id == "Militia"] == [(x + 3, y)]


def test_a_model_on_a_measured_table_is_moved(app, host):
    game = seated(host, "compass", {"british": ANN, "italian": BOB}, options=ON)
    play(host, game, "british", "accept")
    play(host, game, "italian", "accept\nreport battle")
    play(host, game, "british", "confirm 1\nadd vehicle matilda\nmove matilda to (36, 20)")
    britain = Device(app, host, game, "british")
    (key,) = (key for keys in britain.save()["keys"].values() for key in keys)
    britain.save({"id": "a", "pieces": [key], "to": "0:900,700"})
    assert britain.orders("plan").box.endswith("\nover")
    britain.post(britain.orders().forms[-1])
    assert britain.save(id="s2")["keys"] == {"0:900,700": [key]}


def test_a_piece_is_brought_back_and_one_of_no_side_is_moved_only_on_request(app, host):
    red = Device(app, host, game := pictured_box.new_game(host, pictured_box.keep(host), "Ambush"), "red")
    play(host, game, "red", "eliminate Militia")
    state, to = red.save(), "0:{},{}".format(*hex_at("0402"))
    unowned = next(key for keys in state["keys"].values() for key in keys if key.startswith(":"))
    assert ["red:Militia", "Militia"] in state["aside"]
    red.save({"id": "a", "pieces": ["red:Militia", unowned], "to": to})
    page = red.orders()
    assert page.box.startswith("# move")
    red.post(page.forms[-1])
    assert red.save(id="s2")["keys"][to] == ["red:Militia"]


def test_past_a_limit_or_with_bad_input_nothing_is_saved(host, game, italy):
    marks = [{**PAI, "id": str(number)} for number in range(MOST_MARKS + 1)]
    italy.save(*marks[1:])
    kept = host.sketches.of(game, "italian")
    for response, words in (
        (italy.sent(marks[0]), "at most 300 moves"),
        (italy.sent(name="n" * 61), "60 characters"),
        (italy.sent(id="<b>"), "not a sketch"),
        (italy.sent(renamed=2**70), "not a sketch"),
        (italy.sent(at="soon"), "not a moment"),
    ):
        assert response.status_code == 400 and words in Page(response).text
    assert host.sketches.of(game, "italian") == kept
    for number in range(1, MOST_SKETCHES):
        host.sketches.keep(game, "italian", Sketch(str(number)))
    assert "at most 20 sketches" in Page(italy.sent(id="more")).text


def test_a_game_without_a_map_says_so(host, ann):
    assert "no map here" in ann.get(f"/games/{started(host, public=True)}/sketch").text
