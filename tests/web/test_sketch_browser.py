"""The planning board, as people use it."""

import pytest
from playwright.sync_api import expect

from pbem.games import somaliland
from tests.support import pictured_box
from tests.support.hosting import play
from tests.support.sketching import place_of, tug_argan
from tests.web.board_hand import hex_at
from tests.web.browsing import DESK, PHONE, assert_accessible, browser, serve, tabs, take_seat  # noqa: F401
from tests.web.firefox import not_in_firefox
from tests.web.tabletop import Hand

pytestmark = not_in_firefox("the driver cannot send touches")

_A_NEW_TAP = "() => performance.now() - (window.lastTap ?? 0) > 420"
_NOTE_TAPS = "addEventListener('click', (event) => (window.lastTap = event.timeStamp), true)"
_VIEW = "import('/static/sketch-board.js').then(({ view }) => view)"


class Sketching(Hand):
    def __init__(self, page):
        super().__init__(page)
        page.add_init_script(_NOTE_TAPS)

    def _act(self, gesture):
        if self._touch:
            self.page.wait_for_function(_A_NEW_TAP)
        gesture()
        self.wait()

    def wait(self):
        self.page.wait_for_selector('#sketch[aria-busy="false"], main:not(.sketching)')

    def press(self, name):
        main = self.page.locator("main")
        self.use(main.get_by_role("button", name=name).or_(main.get_by_role("link", name=name)).first)

    def follow(self, name):
        with self.page.expect_navigation():
            self.press(name)
        self.wait()

    def move(self, start, end, *only):
        self.point(start)
        for piece in only:
            self.use(self.page.locator("#sketch-fan").get_by_role("button", name=piece).first)
        self.point(end)

    def marks(self, *told):
        expect(self.page.locator("#sketch-marks li")).to_have_text([f"{words}×" for words in told])


class OnTheBoard(Sketching):
    def point(self, place):
        at = self.middle(place)
        self._act(lambda: (self.page.touchscreen.tap if self._touch else self.page.mouse.click)(*at))

    def middle(self, place):
        box = self.page.locator(".board-map").bounding_box()
        at = self.page.evaluate(f"(point) => {_VIEW}.then((view) => view.onScreen(point))", hex_at(place))
        return box["x"] + at["x"], box["y"] + at["y"]


@pytest.fixture
def host(open_host, serve):
    host = open_host({"somaliland": somaliland.MODULE, **pictured_box.MODULES}, mail_pictures=False)
    serve(host)
    return host


@pytest.fixture
def board(host, tabs):
    def board(game, seat, width, hand=Sketching):
        hand = hand(page := tabs(width))
        take_seat(page, host, game, seat)
        page.goto(host.base_url + page.locator('a:text("Planning board")').get_attribute("href"))
        hand.wait()
        return page, hand

    return board


def test_a_whole_turn_of_tug_argan_is_planned_on_a_phone(host, board):
    game = tug_argan(host, set_up=False)
    page, hand = board(game, "italian", PHONE)
    seq = host.progress(game)
    hand.move("0710", "0810", "PAI")
    hand.move("0810", "0809")
    hand.point("1311")
    hand.press("DUB1")
    assert_accessible(page)
    hand.point("1310")
    hand.press("Arrow")
    hand.move("0908", "1007")
    hand.move("0907", "1006")
    hand.press("Undo")
    hand.marks("PAI to 0810", "PAI to 0809", "DUB1 to 1310", "Arrow from 0908 to 1007")
    for zoom in ("Show the whole map", "Zoom in"):
        hand.press(zoom)
        expect(page.get_by_text("Sketch, not the real game")).to_be_in_viewport(ratio=1)
    assert host.progress(game) == seq and not page.locator("[name=order], [name=text]").count()

    hand.follow("Turn into a plan")
    steps = "activate desimone\nmove PAI to 0809\ndone\nplan\nactivate bertello\nmove DUB1 to 1310\ndone"
    assert page.locator("#lines").input_value().lower() == steps.lower()
    expect(page.locator(".previewed")).to_contain_text(["MP", "MP"])
    page.locator("#lines").fill(page.locator("#lines").input_value() + "\nplan for activation\npass")
    expect(page.get_by_role("button", name="File as your plan")).to_have_count(0)
    hand.follow("Preview these lines")
    assert_accessible(page)
    hand.follow("File as your plan")
    expect(page.locator("#plan h3")).to_have_count(3)

    host.submit(game, "italian", "plan despite all", via="api")  # whatever the dice bring
    play(host, game, "british", "done")
    while len(host.plans.of(game, "italian").steps) > 1 and host.game(game).due[0].seat == "british":
        play(host, game, "british", "done")
    assert place_of(host, game, "italian", "PAI") == "0809"
    assert place_of(host, game, "italian", "DUB1") == "1310"


def test_two_devices_lose_nothing_and_the_keyboard_is_enough(host, board):
    game = tug_argan(host)
    desk, hand = board(game, "british", DESK)
    for place in ("1206", "Nowhere"):
        desk.locator("#sketch-place").fill(place)
        desk.keyboard.press("Enter")
    assert "no place of that name" in desk.locator("#sketch-place").evaluate("field => field.validationMessage")
    desk.locator("#sketch-place").fill("1107")
    desk.keyboard.press("Enter")
    expect(desk.locator("#sketch-saved")).to_have_text("Saved")
    phone, finger = board(game, "british", PHONE)

    desk.context.set_offline(True)
    desk.locator("#sheet").focus()
    desk.keyboard.press("n")
    desk.get_by_role("button", name="Point at 0610").press("Enter")
    desk.keyboard.press("Delete")
    expect(desk.locator("#sketch-saved")).to_have_text("Not saved")
    finger.move("1008", "1108")
    desk.context.set_offline(False)
    expect(desk.locator("#sketch-marks li")).to_have_count(3)
    desk.errors[:] = [error for error in desk.errors if "INTERNET_DISCONNECTED" not in error]
    phone.reload()
    expect(phone.locator("#sketch-marks li")).to_have_count(3)
    expect(phone.locator('.stack[data-place="0610"]')).to_have_count(0)

    play(host, game, "italian", "activate desimone\nmove PAI to 0809")
    hand.move("0907", "0906")
    desk.get_by_text("The game has moved on").click()
    expect(desk.locator("#sketch-changes")).to_contain_text("0809")
    expect(desk.locator('.stack[data-place="0809"]')).to_have_count(0)
    hand.point("1007")
    assert_accessible(desk)
    hand.press("Carry the sketch")
    expect(desk.locator('.stack[data-place="0809"]')).to_have_count(1)
    expect(desk.locator("#sketch-stale")).to_be_hidden()
    hand.follow("Make a copy")
    expect(desk.locator("#sketch-list a")).to_have_text(["Sketch 1", "Sketch 1 (copy)"])


@pytest.mark.parametrize("width", [PHONE, DESK])
def test_a_sketch_on_the_free_board_is_played_once(host, board, width):
    game = pictured_box.new_game(host, pictured_box.keep(host), "Ambush")
    page, hand = board(game, "red", width, OnTheBoard)
    seq = host.progress(game)[0]
    hand.move("0202", "0402", "Militia")
    if width == DESK:
        (x, y), (across, down) = hand.middle("0604"), hand.middle("0503")
        hand.drag(x, y, across - x, down - y)
        hand.wait()
    else:
        hand.move("0604", "0503")
    hand.press("Arrow")
    hand.move("0402", "0404")
    hand.marks("Militia to 0402", "Old Guard to 0503", "Arrow from 0402 to 0404")
    assert_accessible(page)
    hand.follow("Turn into orders")
    expect(page.locator("#lines")).to_have_value('move "Militia" to 0402 on "Valley"')
    assert host.progress(game)[0] == seq
    page.get_by_role("button", name="Play these orders").dblclick()
    expect(page.locator("#game-page")).to_be_attached()
    assert host.progress(game)[0] == seq + 1


def test_the_free_board_is_sketched_on_by_keyboard(host, board):
    game = pictured_box.new_game(host, pictured_box.keep(host), "Ambush")
    page, hand = board(game, "red", DESK, OnTheBoard)
    page.locator(".board-map").focus()
    for key in ("n", "Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    hand.marks("Old Guard to 0605")
    page.keyboard.press("Control+z")
    hand.marks()


def test_a_spectator_asks_what_if_from_the_replay(host, tabs):
    game, hand = tug_argan(host, public=True), Sketching(page := tabs(DESK))
    play(host, game, "italian", "activate desimone\nmove PAI to 0809")
    page.goto(f"{host.base_url}/games/{game}/replay")
    page.keyboard.press("ArrowLeft")
    expect(page.locator('.stack[data-place="0809"]')).to_have_count(0)
    hand.follow("What if")
    expect(page.locator('.stack[data-place="0809"]')).to_have_count(0)
    hand.move("0907", "0906")
    page.reload()
    expect(page.locator('.stack[data-place="0906"]')).to_have_count(1)
    expect(page.get_by_text("Turn into")).to_have_count(0)
