"""The page tells of a newer revision, asks before anybody consents, and leads on to the upgraded game."""

import pytest
from playwright.sync_api import expect

from pbem.web import create_app
from tests.support.forking import under_way
from tests.support.hosting import play
from tests.support.upgrading import build, upgraded
from tests.web.browsing import DESK, PHONE, assert_accessible, browser, serve, tabs, take_seat  # noqa: F401
from tests.web.visitor import Visitor

CHANGE = "Each walk ends with a free square."


@pytest.fixture
def game(open_host):
    return under_way(open_host(build(1)))


@pytest.fixture
def host(open_host, game):
    return open_host(build(2))


def test_the_notice_is_for_players_and_retires_to_the_more_tab_once_declined(host, game, ann, bob):
    page = ann.take_seat(host, game, "red")
    assert 'id="new-revision"' in page.html and CHANGE in page.text and "follows revision 1" in page.text
    assert 'id="new-revision"' not in (watched := bob.get(f"/games/{game}")).html
    assert "Offer the upgrade" not in watched.text
    assert "Withdraw" in ann.send(page, order="offer upgrade 2").text
    page = bob.take_seat(host, game, "blue")
    assert "revision 2 of the rules is on offer. Agreed so far: Red." in page.text and CHANGE in page.text
    page = bob.send(page, order="decline upgrade")
    assert 'id="new-revision"' not in page.html and 'id="revision-changes-offer"' in page.html


def test_an_authors_sentence_stays_text(open_host, game):
    host = open_host(build(3))
    assert "<b>another</b>" in Visitor(create_app(host)).take_seat(host, game, "red").text


def test_consent_leads_on_to_the_same_seat_and_a_double_tap_makes_one_game(host, game, ann, bob):
    waiting = ann.send(ann.take_seat(host, game, "red"), order="offer upgrade 2")
    page = bob.take_seat(host, game, "blue")
    first, second = (bob.send(page, order="accept upgrade 2") for _ in range(2))
    new = host.latest(game)
    assert first.url == second.url == f"/games/{new}?seat=blue" and len(host.games()) == 2
    assert "Your turn" in first.text and "follows revision 2" in first.text and "(fork)" not in first.text
    assert "Revision 2 of the rules applies from here" in first.text
    late = ann.send(waiting, text="note too late")
    assert "has been upgraded" in late.text and late.boxes["text"] == "note too late"
    ann.send(waiting, notes="Typed in the old tab.")
    assert host.seating.notes(new, "red") == "Typed in the old tab."
    assert ann.get(waiting.url).url == f"/games/{new}?seat=red"


def test_the_replay_and_the_audit_page_span_the_upgrade(host, game, ann):
    new = upgraded(host, game)
    play(host, new, "blue", "dash")
    ann.take_seat(host, new, "red")
    replay = ann.get(f"/games/{new}/replay?at=0")
    assert "Revision 2 of the rules takes over." in replay.text and "Upgraded from game" in replay.text
    assert "azure" not in replay.text + ann.get(f"/games/{new}/replay?at={game}-9").text
    audit = ann.get(f"/games/{new}/audit").text
    assert f"pbem-dice/1 {game} all 1" in audit and "with the same dice" in audit and "fresh dice" not in audit
    assert "Upgraded to revision 2." in ann.get(f"/games/{game}/replay").text


def test_the_api_offers_accepts_and_goes_on_with_the_same_token(host, game, app):
    def post(to, seat, text):
        headers = {"Authorization": f"Bearer {host.all_links(game)[seat].token}"}
        return app.test_client().post(f"/api/v1/games/{to}/orders", json={"text": text}, headers=headers).json["view"]

    offer = {"revision": 2, "changes": [CHANGE], "sides": ["red"], "offered_at": 10, "declined": False}
    assert post(game, "red", "offer upgrade")["upgrade"] == offer
    ended = post(game, "blue", "accept upgrade")
    view = post(ended["replaced_by"], "blue", "step")
    assert (ended["result"]["upgrade"], view["revision"], view["upgraded"], view["upgrade"]) == (2, 2, True, None)


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_both_players_confirm_and_land_in_the_new_game_with_their_drafts(host, game, serve, tabs, width):
    serve(host)
    red, blue = tabs(width), tabs(width)
    take_seat(red, host, game, "red")
    take_seat(blue, host, game, "blue")
    red.fill("#text", "note half written")
    red.click("#new-revision summary")
    red.click("#new-revision-offer")
    assert host.game(game).pending.upgrade == ()
    red.click("#new-revision-sure .primary")
    expect(red.locator("#upgrade-withdraw")).to_be_visible()
    blue.click("#upgrade-changes summary")
    expect(blue.locator("#upgrade-offer")).to_contain_text(CHANGE)
    assert_accessible(blue)
    blue.click("#upgrade-accept")
    blue.dblclick("#upgrade-sure .primary")
    for page in (blue, red):
        expect(page.locator("#game-page[data-former-address]")).to_be_visible()
        assert host.latest(game) in page.url
    expect(red.locator("#text")).to_have_value("note half written")
    expect(blue.locator("#ask-title")).to_have_text("Your turn")
