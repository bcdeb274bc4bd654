"""Forks and imports on the site and in the API."""

import io

import pytest

from pbem.audit.keys import fingerprint
from pbem.host import Host, Settings
from pbem.web import imports
from pbem.web.upload_limit import FORM_BYTES
from tests.support.forking import MODULES, finished, join, under_way, verified
from tests.support.hosting import ANN, BOB
from tests.web.browsing import DESK, PHONE, assert_accessible, browser, serve, tabs, take_seat  # noqa: F401
from tests.web.client import Api

pytestmark = pytest.mark.long


@pytest.fixture
def host(open_host):
    return open_host(MODULES, open_registration=True)


@pytest.fixture
def foreign(tmp_path, clock):
    with Host(Settings(tmp_path / "other"), MODULES, clock) as other:
        return other.export(finished(other), None)


def upload(visitor, content, **fields):
    return visitor.send(visitor.get("/import"), log=(io.BytesIO(content), "game.jsonl"), **fields)


def test_anybody_signed_in_forks_a_public_game_and_every_page_says_so(host, ann):
    parent = finished(host, red="cy@example.org")
    assert ann.get(f"/games/{parent}/fork?at=5").url.startswith("/signin")
    ann.sign_in(host, ANN)
    form = ann.get(f"/games/{parent}/fork?at=5")
    assert "Event 6 is the nearest" in form.text
    refused = ann.send(form, at="5", holder_blue="me")
    assert refused.status == 422 and "Fork at 4" in refused.text
    assert f"Fork of game {parent} from event 6" in ann.send(form, holder_blue="me").text
    fork = join(host, host.tree(parent)[1].id)
    assert not host.game(fork).public and not host.contacts.of(fork, "red").mailed
    for tail in ("", "/report", "/replay", "/audit"):
        assert f"Fork of game {parent}" in ann.get(f"/games/{fork}{tail}").text, tail
    assert "Fork" in ann.get("/").text


def test_a_private_game_is_forked_only_by_its_players_and_never_in_public(host, ann, bob):
    parent = finished(host, blue="cy@example.org", public=False)
    bob.sign_in(host, BOB)
    assert bob.get(f"/games/{parent}/fork").status == 404
    ann.sign_in(host, ANN)
    form = next(form for form in ann.get(f"/games/{parent}/fork").forms if "at" in form["names"])
    assert ann.post(form, access="public", **{"holder-blue": "me"}).status == 422
    assert ann.post(form, **{"holder-blue": "invite", "address-blue": BOB}).status == 200
    page = bob.get(f"/games/{join(host, host.tree(parent)[1].id)}")
    assert page.status == 200 and not any(parent in link for link in page.links)


def test_the_tree_shows_only_what_the_visitor_may_know_of(host, ann, bob):
    parent = finished(host)
    public, private = (host.fork(parent, 4, {"red": ANN, "blue": "bot"}, public=each) for each in (True, False))
    ann.sign_in(host, ANN)
    for visitor, wanted in ((ann, [public, private]), (bob, [public])):
        html = visitor.get(f"/games/{parent}").html
        assert [game for game in (public, private) if game in html] == wanted


def test_a_take_back_on_the_site_keeps_each_browser_in_its_seat(host, ann, bob, app):
    parent = under_way(host, public=False)
    old_link = f"/play/{host.all_links(parent)['red'].token}"
    for visitor, seat in ((ann, "red"), (bob, "blue")):
        visitor.take_seat(host, parent, seat)
    form = ann.get(f"/games/{parent}/fork")
    assert "up to event 4 ends: red starts.red walks 2." in form.text
    assert "Withdraw" in ann.send(form, at="4").text
    page = bob.get(f"/games/{parent}")
    assert "Red would go back to event 4" in page.text
    assert "Replaced by a fork" in bob.send(page, "accept fork 4").text
    fork = host.game(parent).replaced_by
    assert bob.get(f"/games/{parent}/onward").url == f"/games/{fork}?seat=blue"
    assert ann.send(ann.get(old_link)).url == f"/games/{fork}?seat=red"
    for page in (ann.get(f"/games/{fork}"), ann.get("/")):
        assert "Join as" in page.text and not any("decline" in form["action"] for form in page.forms)
    for tail in ("", "/report", "/replay?as=everything&at=3", "/audit", "/log", "/fork?at=9"):
        page = bob.get(f"/games/{parent}{tail}")
        assert page.status == 200 and "crimson" not in page.html and "You peek" not in page.html, tail


def test_a_spectator_cannot_offer_a_fork(host, ann):
    game = under_way(host)
    ann.sign_in(host, "cy@example.org")
    form = ann.get(f"/games/{game}/fork").forms[0] | {"action": f"/games/{game}/fork"}
    assert ann.post(form, at="4").status == 403 and host.seat_view(game, None).fork_offer is None


def test_a_take_back_by_the_api(host, app):
    api = Api(app, host, parent := under_way(host))
    assert api.send("red", "offer fork 4").json["view"]["fork_offer"] == {"seq": 4, "sides": ["red"]}
    api.game = api.send("blue", "accept fork 4").json["view"]["replaced_by"]
    view = api.send("blue", "join with the old token").json["view"]
    assert view["parent"] == {"game": parent, "seq": 4, "replaced": True, "ancestor": None}


def test_an_upload_is_verified_marked_and_private_to_its_owner(host, ann, bob, foreign):
    assert bob.client.post("/import", data={"log": (io.BytesIO(foreign), "x")}).location.startswith("/signin")
    ann.sign_in(host, ANN)
    page = upload(ann, foreign.replace(b"step 2", b"step 3"))
    assert page.status == 422 and "Event 4" in page.text and host.games() == []
    page = upload(ann, foreign + b"\n" * 2_000_000)  # more than any other route takes
    (info,) = host.games()
    assert "Imported" in page.text and fingerprint(verified(host, info.id).key) in page.text
    for tail in ("", "/audit", "/fork"):
        assert (
            "Imported" in ann.get(f"/games/{info.id}{tail}").text and bob.get(f"/games/{info.id}{tail}").status == 404
        )


def test_an_upload_that_is_too_large_or_a_private_games_own_is_refused(host, ann, foreign):
    ann.sign_in(host, "cy@example.org")
    assert "not imported" in upload(ann, host.export(finished(host, public=False), None), access="public").text
    page = upload(ann, foreign + b"\n" * (imports.MAX_LOG + FORM_BYTES))
    assert page.status == 413 and "64 MB" in page.text and len(host.games()) == 1


def test_in_a_browser_on_a_phone(host, serve, tabs):
    url, page = serve(host), tabs(PHONE)
    parent = finished(host, red="host")
    page.goto(host.sign_in_link().url)
    page.locator("main button.primary").click()
    page.goto(f"{url}/import")
    assert_accessible(page)
    page.goto(f"{url}/games/{parent}/fork?at=6")
    assert_accessible(page)
    page.locator("#seat-blue").get_by_label("Me", exact=True).check()
    page.get_by_role("button", name="Start the fork").click()
    page.get_by_role("heading", name="Your turn").wait_for()
    assert host.tree(parent)[1].status == "playing"
