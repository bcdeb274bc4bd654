"""Every form in a real browser, with and without scripts: a double tap, and a lost answer, do it once."""

import pytest
from playwright.sync_api import expect

from tests.support.hosting import play, started
from tests.web.browsing import DESK, browser, tabs, take_seat  # noqa: F401
from tests.web.every_form import FORMS, MODULES
from tests.web.network import forget_gateway_errors, network_to
from tests.web.sources import sources_shown  # noqa: F401

CHANGES_NOTHING = {"a_seats_link", "previewing_a_sketch"}
"""One only sets a cookie, and the other only reads."""
SENT_BY_A_SCRIPT = {
    "a_game_at_one_press",
    "saving_a_draft",
    "a_fork",
    "taking_a_challenge",
    "notes",
    "uploading_a_module",
    "uploading_a_saved_game",
} | {
    name
    for name, (endpoint, _, _) in FORMS.items()
    if endpoint == "game.submit" and name not in ("joining", "playing_a_sketch")
}
EVERY_WAY = [(name, True) for name in FORMS] + [(name, False) for name in sorted(SENT_BY_A_SCRIPT)]


@pytest.fixture
def host(open_host):
    return open_host(dict(MODULES), mail_pictures=False)  # a copy, since a form's way may add a module


@pytest.fixture
def network(host, sources_shown):
    with network_to(host) as network:
        yield network


class Attempt:
    """A page that shows one of the forms, filled in."""

    def __init__(self, name, host, network, page, fate):
        self.name, self.network, self.page = name, network, page
        endpoint, source, way = FORMS[name]
        self.form = way(host, page)
        self.address, self.button = host.base_url + self.form.path, page.locator(self.form.button).first
        page.goto(self.address)
        network.endpoint, network.next_post = endpoint, fate
        self.form.fill_in(page)
        assert self.button.evaluate("button => button.form.dataset.source") == source

    def assert_done_once(self):
        posts, page = self.network.posts, self.page
        expect(page.locator("main")).to_be_visible()
        expect(page.locator("[aria-busy], .notice.bad[role=alert]:visible")).to_have_count(0)
        assert [post.changed for post in posts] == [self.name not in CHANGES_NOTHING] + [False] * (len(posts) - 1)
        assert all(post.status < 400 for post in posts)
        forget_gateway_errors(page)


@pytest.mark.parametrize(("name", "scripts"), EVERY_WAY)
def test_a_double_tap(host, network, tabs, name, scripts):
    attempt = Attempt(name, host, network, page := tabs(DESK, java_script_enabled=scripts), "held")
    attempt.button.scroll_into_view_if_needed()
    box = attempt.button.bounding_box()
    tap = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(*tap)
    network.wait_for(lambda: network.posts)
    page.mouse.click(*tap)
    if not (scripts and name in SENT_BY_A_SCRIPT):
        network.wait_for(lambda: len(network.posts) == 2)
    network.released.set()
    page.wait_for_load_state()
    attempt.assert_done_once()


@pytest.mark.parametrize(("name", "scripts"), EVERY_WAY)
def test_a_lost_answer_then_a_poll_then_the_same_again(host, network, tabs, name, scripts):
    attempt = Attempt(name, host, network, page := tabs(DESK, java_script_enabled=scripts), "lost")
    attempt.button.click()
    network.wait_for(lambda: network.posts)
    failure = page.locator("#trouble:visible, #unanswered, #notes-status:not(:empty), body:not(:has(main))")
    expect(failure.or_(page.get_by_role("heading", name="has passed"))).to_have_count(1)
    if not page.locator("main").count():
        page.reload()  # the browser sent the form itself, and now sends it again
    elif name == "giving_a_seat_away":
        expect(page.locator("#game-page")).to_have_count(0)
    else:
        if page.locator("#game-page").count():
            network.wait_for_a_poll()
        sent = len(network.posts)
        attempt.form.fill_in(page)
        attempt.button.click()
        network.wait_for(lambda: len(network.posts) > sent or name == "notes")
    network.wait_for(lambda: len(network.posts) > 1)
    attempt.assert_done_once()


@pytest.mark.parametrize("name", ["a_game_at_one_press", "a_game_with_an_invitation", "a_fork", "a_new_address"])
def test_a_lost_answer_then_the_same_form_on_a_new_page(host, network, tabs, name):
    attempt = Attempt(name, host, network, page := tabs(DESK, java_script_enabled=False), "lost")
    attempt.button.click()
    expect(page).to_have_title("Gateway Timeout")
    page.goto(attempt.address)
    attempt.form.fill_in(page)
    attempt.button.click()
    network.wait_for(lambda: len(network.posts) == 2)
    attempt.assert_done_once()


@pytest.fixture
def red(host, network, tabs):
    """Red's table in a new game, and a function that counts Red's steps."""
    game, page = started(host), tabs(DESK)
    take_seat(page, host, game, "red")
    page.get_by_text("More suggestions").click()
    network.endpoint = "game.submit"
    page.game, page.steps = game, lambda: host.seat_view(game, None).blocks[0].tracks[0].value
    page.step, page.banner = page.locator('#play [name=order][value="step"]'), page.locator("#trouble")
    yield page
    network.down = False
    forget_gateway_errors(page)


def test_the_banner_says_that_an_order_arrived_and_a_third_tap_plays_it_again(host, network, red):
    network.next_post = "lost"
    red.step.click()
    expect(red.banner).to_contain_text("did arrive")
    expect(red.locator(".accepted")).to_have_text("Accepted: step")
    play(host, red.game, "blue", "note meanwhile\nsay hello")
    network.wait_for_a_poll()
    red.step.click()
    expect(red.banner).to_contain_text("not played again")
    assert red.steps() == 1
    red.step.click()
    expect(red.banner).to_be_hidden()
    assert red.steps() == 2


def test_the_banner_says_that_an_order_did_not_arrive_and_asking_does_not_play_it(network, red):
    network.next_post = "dropped"
    red.step.click()
    expect(red.banner).to_contain_text("was not played")
    network.wait_for_a_poll()
    assert red.steps() == 0
    red.step.click()
    expect(red.banner).to_be_hidden()
    assert red.steps() == 1


def test_an_order_that_arrives_late_is_found_by_the_poll(network, red):
    network.next_post = "dropped"
    red.step.click()
    expect(red.banner).to_contain_text("was not played")
    form = {"Content-Type": "application/x-www-form-urlencoded", "Page-Part": "page"}
    red.request.post(red.url, data=network.dropped_body, headers=form)
    expect(red.banner).to_contain_text("did arrive")
    red.step.click()
    expect(red.banner).to_contain_text("not played again")
    assert red.steps() == 1


def test_a_reload_after_a_lost_answer_does_not_offer_the_typed_orders_again(network, red):
    red.locator("#text").fill("step")
    network.next_post = "held"
    red.locator("#send").click()
    network.wait_for(lambda: network.posts)
    red.reload()
    expect(red.banner).to_contain_text("did arrive")
    expect(red.locator("#text")).to_have_value("")
    assert red.steps() == 1


def test_another_order_waits_until_the_player_knows_what_came_of_the_last(network, red):
    red.locator("#text").fill("step")
    network.next_post = "held"
    red.locator("#send").click()
    network.wait_for(lambda: network.posts)
    red.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")  # so that no poll comes first
    red.reload()
    red.locator("#text").fill("step\npeek")
    red.locator("#send").click()
    expect(red.banner).to_contain_text("This was not sent")
    expect(red.locator(".accepted")).to_have_text("Accepted: step")
    expect(red.locator("#text")).to_have_value("peek")
    assert red.steps() == 1


def test_accepted_goes_when_the_game_moves_on(host, network, red):
    red.locator('#play [name=order][value="done"]').click()
    play(host, red.game, "blue", "say hello")
    expect(red.locator(".unread")).to_have_count(1)
    expect(red.locator(".accepted")).to_have_text("Accepted: done")
    play(host, red.game, "blue", "done")
    expect(red.get_by_role("heading", name="Your turn")).to_be_visible()
    expect(red.locator(".accepted")).to_have_count(0)


def test_an_answer_that_the_browser_breaks_off_counts_as_lost(red):
    """Firefox gives an AbortError for one that it stops reading, where Chromium gives a TypeError."""
    red.evaluate("() => { Response.prototype.text = () => Promise.reject(new DOMException('', 'AbortError')); }")
    red.step.click()
    expect(red.banner).to_contain_text("safe to send it again")
    assert red.steps() == 1
