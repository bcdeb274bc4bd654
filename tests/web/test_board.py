"""What the free board's page is sent."""

import html
import json
import re

import pytest
from msgspec.structs import replace

from pbem.engine.box import BoxSetup, Placement, Setup
from pbem.engine.box_data import game_data
from pbem.web.board import MOST_POINTS_NAMED
from tests.support import pictured_box
from tests.support.hosting import play, seated
from tests.support.pictured_box import SEATS
from tests.support.small_box import BOX, DATA, MAPS


@pytest.fixture
def host(open_host):
    return open_host(pictured_box.MODULES)


def pieces_in(page):
    return [piece for band in re.findall('<div data-map="[^>]*>(.*?)</div>', page) for piece in json.loads(band)]


def summary_in(page):
    return json.loads(html.unescape(re.search('data-position="(.*?)"', page)[1]))


def test_an_update_holds_only_the_bands_that_changed(host, ann):
    crowd = tuple(Placement(4, n % 50 * 16, n // 50 * 12) for n in range(2500))
    data = game_data(replace(BOX, setups=()), BoxSetup(Setup("Crowd", MAPS, crowd)), "")
    game = seated(host, "tabletop", SEATS, data=data)
    ann.take_seat(host, game, "red")
    first = ann.client.get(f"/games/{game}?seat=red").text
    assert len(pieces_in(first)) == 2500
    play(host, game, "red", 'move "Blue Cube" to 0909\nlabel "Blue Cube" as </div><b>&amp;')
    held = {"Page-Part": "page", "Page-Has": " ".join(re.findall('data-digest="(.*?)"', first))}
    update = ann.client.get(f"/games/{game}?seat=red", headers=held).text
    assert len(pieces_in(update)) <= 200 and len(update) < 50_000
    assert [piece["label"] for piece in pieces_in(update) if "label" in piece] == ["</div><b>&amp;"]


def test_no_page_of_the_board_holds_another_sides_secrets(host, ann, bob):
    game = seated(host, "tabletop", SEATS, data=DATA)
    ann.take_seat(host, game, "red")
    play(host, game, "red", "pass")
    play(host, game, "blue", "make Ghost at 0909 hidden\nmove Ghost to 0808\nmake Ghoul at 0707 face-down\npass")
    for visitor, seat in ((ann, "red"), (bob, "spectator")):
        scenes = [f"/replay/recap?as={seat}&at=0&scene={number}" for number in range(1, 6)]
        pages = [visitor.client.get(f"/games/{game}{each}", follow_redirects=True) for each in ("", "/replay", *scenes)]
        assert {page.status_code for page in pages} == {200}
        assert not [page for page in pages if re.search("Gho[su]|(?<![0-9a-f])0808|416,480", page.text)]
        assert all({"0707"} == {p["place"] for p in pieces_in(page.text) if "id" not in p} for page in pages[:2])
        summary = summary_in(pages[0].text)
        assert (summary["maps"], summary["side"]) == ([0, 1], "red" if visitor is ann else "")


def test_components_and_names_go_to_whoever_may_watch_and_pictures_to_players(host, ann, bob):
    box = pictured_box.keep(host)
    public, private = (pictured_box.new_game(host, box, public=each) for each in (True, False))
    ann.take_seat(host, public, "red")
    seen = [each.client.get(f"/games/{public}/board/components").json for each in (ann, bob)]
    assert [(each["pictured"], bool(each["pictures"])) for each in seen] == [([0], True), ([], False)]
    assert seen[0]["components"] == seen[1]["components"]
    assert {bob.client.get(f"/games/{private}/board/{each}").status_code for each in ("components", "names")} == {404}

    def names(points):
        return bob.client.get(f"/games/{public}/board/names", query_string={"at": points})

    assert names("0:104,120 0:750,50 1:50,200 0:-5,9000").json == ["0202", "Holding Box", "(2.5, 10)", ""]
    for bad in ("0:1", "7:1,1", "0:1," + "9" * 5000, "0:1,1 " * (MOST_POINTS_NAMED + 1)):
        assert names(bad).status_code == 400
