"""The free board's page, as people use it."""

import random

import msgspec
import pytest
from playwright.sync_api import expect

from pbem.engine.grids import HexGrid, MeasuredGrid, NamedPoint, PointGrid, SquareGrid
from pbem.engine.maps import LaidBoard, Mapboard, MapGeometry, MapLayout, Zone
from tests.support import pictured_box
from tests.support.hosting import play
from tests.web.board_hand import BoardHand
from tests.web.browsing import DESK, PHONE, assert_accessible, browser, tabs, take_seat  # noqa: F401
from tests.web.firefox import not_in_firefox
from tests.web.network import forget_gateway_errors, network_to
from tests.web.refreshing import poll_now, updated_after

pytestmark = not_in_firefox("the driver cannot send touches")


class Table:
    """Red has Militia under 3/15P in 0202, and is to move. Blue has Old Guard in 0604, and secrets."""

    def __init__(self, host, network, tabs):
        self.host, self.network, self._tabs = host, network, tabs
        self.game = pictured_box.new_game(host, pictured_box.keep(host), "Ambush")
        network.endpoint = "game.submit"

    def open(self, width, seat="red"):
        page = self._tabs(width)
        take_seat(page, self.host, self.game, seat)
        return page, BoardHand(page)

    def play(self, seat, text):
        play(self.host, self.game, seat, text)

    @property
    def seq(self):
        return self.host.progress(self.game)[0]


@pytest.fixture
def table(open_host, tabs):
    host = open_host(pictured_box.MODULES)
    with network_to(host, stored=list) as network:
        yield Table(host, network, tabs)


@pytest.mark.parametrize("width", [PHONE, DESK])
def test_pieces_are_moved_by_taps_and_drags(table, width):
    page, hand = table.open(width)
    hand.tap("0202")
    assert hand.selected == ["Militia", "3/15P"]
    hand.press("Militia")
    assert_accessible(page)
    hand.tap("0402", times=2)
    hand.played('move "Militia" to 0402')
    assert (len(table.network.posts), hand.selected, hand.place_of("Militia")) == (1, [], "0402")

    hand.tap("0202")
    hand.drag("0202", "0301")
    hand.played("move 3/15P to 0301")

    hand.tap("0301")
    hand.press("Several")
    hand.tap("0402")
    hand.tap("0701")
    hand.press("Move in formation")
    hand.played('move 3/15P to 0701; move "Militia" to 0802')

    hand.tap("0701")
    hand.tap("0802")
    assert hand.selected == ["Militia"]
    hand.press("Move 3/15P here")
    hand.played("move 3/15P to 0802")
    hand.press("Undo")
    hand.played("undo")
    assert hand.place_of("3/15P") == "0701"


def test_a_box_selects_a_piece_faces_a_point_and_a_selection_changes_maps(table):
    page, hand = table.open(PHONE)
    hand.press("Show the whole map")
    hand.touch("Start", hand.on_screen("0303"))
    hand.read("void (window.leaflet = view.leaflet)")
    page.wait_for_function("() => !leaflet.dragging.enabled()")
    hand.touch("Move", hand.on_screen("0101"))
    hand.touch("End")
    hand.settle()
    assert hand.selected == ["Militia", "3/15P"] and not table.network.posts

    hand.press("More")
    hand.press("Face a point")
    hand.tap("0402")
    hand.played('rotate "Militia" to 90; rotate 3/15P to 90')

    page.get_by_label("Map", exact=True).select_option("Table")
    hand.settle()
    hand.tap((320, 400))
    expect(page.locator("#feedback .accepted code")).to_contain_text("move")
    hand.settle()
    moved = hand.read(
        "values.map((id) => view.position.piece(id)).map(({ map, at }) => [map, ...at])", ["Militia", "3/15P"]
    )
    assert moved == [pytest.approx([1, 320, 400], rel=0.02)] * 2


def test_a_pan_a_pinch_or_a_look_moves_nothing(table):
    page, hand = table.open(PHONE)
    before = hand.view
    hand.drag("0202", "0403")
    assert hand.view[2] != before[2] and not hand.selected
    hand.tap("0202")
    x, y = hand.on_screen("0202")
    hand.touch("Start", (x, y))
    hand.touch("Start", (x, y), (x + 60, y))
    hand.touch("Move", (x - 25, y), (x + 95, y))
    hand.touch("End")
    hand.settle()
    assert hand.view[1] == pytest.approx(2 * before[1], rel=0.05)
    hand.press("Clear the selection")
    hand.press("Show the whole map")
    hand.tap("0604")
    hand.tap("0602")
    expect(page.get_by_role("button", name="Move to 0602 · 2 hexes")).to_be_visible()  # it is Blue's piece
    assert not table.network.posts

    hand.press("Clear the selection")
    hand.touch("Start", hand.on_screen("0202"))
    page.wait_for_selector(".dragging")
    hand.touch("Move", hand.on_screen("0302"))
    hand.touch("End")
    hand.played('move "Militia", 3/15P to 0302')


def test_every_act_of_a_pieces_menu(table):
    page, hand = table.open(DESK)
    hand.tap("0202")
    hand.press("Militia")
    for name, line in (
        ("Reduced", 'flip "Militia" to 2'),
        ("Routed", 'flip "Militia" to 3 layer "Morale"'),
        ("Turn left", 'rotate "Militia" to 300'),
        ("To the top", 'stack "Militia"'),
        ("Face down", 'conceal "Militia"'),
        ("Hide", 'hide "Militia"'),
    ):
        hand.press("More")
        hand.press(name)
        hand.played(line)
    text = "<b>#1; to 'x'"
    for box, line in (("A marker", f'mark "Militia" as "{text}"'), ("Its label", f'label "Militia" as "{text}"')):
        page.mouse.click(*hand.on_screen("0202"), button="right")
        page.locator(".board-panel").get_by_label(box).fill(text)
        page.keyboard.press("Enter")
        hand.played(line)
    expect(page.locator(".board-caption")).to_contain_text(text)
    hand.press("More")
    assert_accessible(page)
    before = table.seq
    hand.press("Reveal", times=2)
    expect(page.locator("#board-why")).to_contain_text("cannot be undone")
    assert table.seq == before


def test_the_tools_under_the_thumb(table):
    page, hand = table.open(PHONE)
    hand.press("Pieces")
    hand.press("Supply")
    page.get_by_role("searchbox").fill("cube")
    assert_accessible(page)
    hand.press("Blue Cube")
    hand.tap("0502")
    hand.played('take "Blue Cube" to 0502')
    hand.tap("0502")
    hand.press("More")
    hand.press("Eliminate")
    hand.played('eliminate "Blue Cube [4]"')
    hand.press("Pieces")
    hand.press("Dead")
    hand.press("Blue Cube")
    hand.tap("0602")
    hand.played('restore "Blue Cube [4]" to 0602')

    hand.tap("0602")
    hand.press("Ruler")
    hand.tap("0802")
    hand.tap("0801")
    expect(page.locator(".board-caption")).to_have_text("3 hexes")
    hand.press("Move along it")
    hand.played('move "Blue Cube [4]" to 0801 via 0802')

    hand.press("Tracks")
    hand.press("Raise Weather")
    expect(page.locator(".board-tracks")).to_contain_text("Clear")
    hand.press("Remark")
    page.keyboard.type("Hill #3; at last\n")
    hand.played("remark Hill #3; at last")
    hand.press("Dice")
    page.get_by_role("dialog").get_by_label("Column").select_option("3:1")
    assert_accessible(page)
    before = table.seq
    hand.press("Roll")
    assert table.seq == before
    hand.press("Roll")
    expect(page.locator(".just-now")).to_contain_text("Red rolls on CRT at 3:1", use_inner_text=True)
    hand.press("Pass")
    hand.press("Pass the turn")
    expect(page.locator("#ask-title")).to_contain_text("Waiting")

    hand.tap("0202")
    hand.press("Flip")
    expect(page.locator("#board-why")).to_contain_text("not your turn")


def test_the_keyboard_finds_moves_and_measures(table):
    page, hand = table.open(DESK)
    page.locator(".board-map").focus()
    page.keyboard.press("/")
    page.keyboard.type("milit")
    page.locator(".board-list button").press("Enter")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#board-said")).to_have_text("0203: empty")
    page.keyboard.press("Enter")
    hand.played('move "Militia" to 0203')
    page.get_by_label("Map", exact=True).select_option("Table")
    page.locator(".board-map").focus()
    for key in ("n", "Enter", "]"):
        page.keyboard.press(key)
    hand.played('rotate "Tank" to 15')
    page.keyboard.press("r")
    hand.tap((260, 480))
    expect(page.locator(".board-caption")).to_have_text("5 in")


def test_nothing_is_shown_before_it_is_played_and_a_lost_answer_plays_once(table):
    page, hand = table.open(PHONE)
    before, table.network.next_post = table.seq, "held and lost"
    hand.tap("0202")
    page.touchscreen.tap(*hand.on_screen("0402"))
    page.wait_for_selector("#game-page[aria-busy]")
    assert hand.place_of("Militia") == "0202"
    table.network.released.set()
    expect(page.locator("#trouble")).to_contain_text("did arrive", use_inner_text=True)
    page.wait_for_selector(".board-tray:empty", state="attached")
    assert (hand.place_of("Militia"), table.seq) == ("0402", before + 1)
    forget_gateway_errors(page)


def test_a_second_device_leaves_the_view_and_the_selection(table):
    page, hand = table.open(DESK)
    hand.press("Zoom in")
    hand.tap("0404")
    view, selected = hand.view, hand.selected
    updated_after(page, table.host, table.game, "red", 'move "Blue Cube" to 0504')
    page.wait_for_function("() => document.querySelectorAll('.board-fan button').length == 3")
    assert (hand.view, sorted(hand.selected), hand.place_of("Blue Cube")) == (view, selected, "0504")

    with page.expect_response(lambda response: "kept-back" in response.headers):  # no real poll is then on its way
        page.route("**/changes*", lambda route: route.fulfill(status=204, headers={"Kept-Back": "1"}))
        poll_now(page)
    table.play("red", "remark From my phone")
    before = table.seq
    hand.drag("0404", "0405")
    expect(page.locator("#feedback .bad")).to_be_visible()
    assert (table.seq, hand.view) == (before, view)
    page.reload()
    assert BoardHand(page).view == view


def test_the_opponents_turn_is_played_back_and_replayed(table):
    page, hand = table.open(PHONE, "blue")
    table.play("red", "move Militia to 0302\nremark Charge!\nroll d6 for the charge\nhide 3/15P\nmove 3/15P to 0909")
    table.play("red", "move Militia to 0504 via 0403\npass")
    poll_now(page)
    expect(page.locator("#ask-title")).to_have_text("Your turn")
    hand.press("Their moves")
    steps = []
    while page.locator(".past").count():
        expect(page.locator(".board-told strong")).to_contain_text(f"{len(steps) + 1} of")
        steps.append((page.locator(".board-told .report").inner_text(), *map(hand.place_of, ("Militia", "3/15P"))))
        page.locator(".board-tray .primary").click()
    wanted = ("to 0302", "Charge!", "for the charge", "hides 3/15P", "by way of 0403")
    shown = [step[1:] for word in wanted for step in steps if word in step[0]]
    assert shown == [*[("0302", "0202")] * 3, ("0302", None), ("0504", None)] and "0909" not in str(steps)
    expect(page.get_by_role("button", name="Their moves")).to_be_hidden()

    page.goto(f"{table.host.base_url}/games/{table.game}/replay?at=0")
    place = "import('/static/board-replay.js').then(({ view }) => view.position.piece('Militia')?.place)"
    assert page.evaluate(place) == "0202"
    page.get_by_role("link", name="Latest").click()
    expect(page.locator(".now")).to_contain_text("Turn 2")
    assert page.evaluate(place) == "0504"
    assert_accessible(page)


_SAME_AS_THE_ENGINE = """async ([layout, boards, pairs]) => {
  const map = new (await import("/static/board-geometry.js")).MapGeometry(layout, boards);
  return pairs.map((pair) => [map.snapped(pair[0]), map.length(pair)]);
}"""


def test_previews_snap_and_measure_as_the_engine_does(table, tabs):
    page, chance = tabs(DESK), random.Random(1)
    page.goto(table.host.base_url)

    def point():
        return chance.randint(0, 900), chance.randint(0, 500)

    def grid():
        lattice = [chance.randint(9000, 90_000) for _ in "xy"] + [chance.randint(-50, 400) for _ in "xy"]
        flags = {name: chance.random() < share for name, share in (("snaps", 0.9), ("edges", 0.3), ("corners", 0.3))}
        hexes = [HexGrid(*lattice, **flags, sideways=sideways) for sideways in (False, True)]
        points = PointGrid(tuple(NamedPoint("Town", *point()) for _ in range(9)), flags["snaps"])
        return chance.choice([*hexes, SquareGrid(*lattice, **flags), points, MeasuredGrid("cm", lattice[0]), None])

    for _ in range(40):
        zones = [tuple(Zone("Zone", (point(), point(), point(), point()), grid()) for _ in "ab") for _ in "ab"]
        boards = [Mapboard("Board", (400, 450), grid(), each) for each in zones]
        layout = MapLayout("Map", (LaidBoard(0, 20, 10), LaidBoard(1, 420, 10, reversed=True)), margin=(30, 30))
        engine, pairs = MapGeometry(layout, boards), [(point(), point()) for _ in range(40)]
        found = page.evaluate(_SAME_AS_THE_ENGINE, msgspec.json.decode(msgspec.json.encode([layout, boards, pairs])))
        assert found == [[list(engine.snapped(start)), engine.distance(start, end)] for start, end in pairs]
