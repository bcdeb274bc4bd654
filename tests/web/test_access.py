"""Who gets in, and what they see."""

import time

import pytest

from pbem.web import create_app
from pbem.web.visitor import MOST_SEATS
from tests.web.visitor import Visitor, invited, started

PAGES = ("", "/report", "/log")


def test_the_sign_in_link_survives_a_scanner_and_works_once(host, ann, bob):
    link = f"/signin/{host.sign_in_link().token}"
    scanned = bob.get(link)
    bob.client.head(link)
    assert bob.get("/host").status == 403
    ann.send(ann.get(link))
    assert "used already" in bob.send(scanned).text
    assert (ann.get("/host").status, bob.get("/host").status) == (200, 403)
    assert ann.get(link).url == "/"


def test_the_host_is_signed_out_after_a_month(host, ann, clock):
    ann.sign_in(host)
    clock.advance(days=29)
    assert ann.get("/host").status == 200
    clock.advance(days=2)
    assert ann.get("/host").status == 403


def test_creating_a_game_gives_no_invited_players_view(host, ann):
    ann.sign_in(host)
    page = ann.send(ann.get("/new/race"), address_blue="Bob <bob@example.org>", option_first="blue")
    (info,) = host.games()
    assert (info.public, info.options, page.url) == (False, {"first": "blue"}, f"/games/{info.id}?seat=red")
    page = ann.send(page, phrase="mine")
    host.submit(info.id, "blue", "join his\nnote a secret plan", via="cli")
    for url in ("/", "/host", *(f"/games/{info.id}{path}?seat=blue" for path in PAGES)):
        html = ann.get(url).html
        assert "secret plan" not in html
        assert host.all_links(info.id)["blue"].token not in html
    page = ann.get(page.url)
    page.forms[0]["action"] = f"/games/{info.id}?seat=blue"
    assert ann.send(page, text="done").status == 403


def test_a_bad_address_is_named_and_the_form_is_kept(host, ann):
    ann.sign_in(host)
    assert "Give the e-mail address" in ann.send(ann.get("/new/race"), address_blue="").text
    page = ann.send(ann.get("/new/race"), address_blue="bob at home", access="public")
    assert (page.status, host.games()) == (422, [])
    assert "'bob at home' is not an e-mail address" in page.text
    assert page.forms[-1]["fields"].items() >= {"address-blue": "bob at home", "access": "public"}.items()


def test_a_seats_link_needs_a_button_and_then_leaves_the_address(host, ann):
    game = invited(host)
    token = host.all_links(game)["blue"].token
    offer = ann.get(f"/play/{token}")
    assert ann.get(f"/games/{game}").status == 404
    page = ann.send(offer)
    assert page.url == ann.get(f"/play/{token}").url == f"/games/{game}?seat=blue"
    assert token not in page.html
    assert "Join as Blue" in ann.get("/").text
    assert "@example.org" not in ann.get("/").html


def test_a_wrong_token_and_a_private_game_show_nothing(host, ann):
    game, other = started(host), started(host)
    assert ann.get("/play/wrong").status == ann.get("/signin/wrong").status == 403
    ann.client.set_cookie(f"pbem-seat.{game}.red", host.all_links(other)["red"].token)
    ann.client.set_cookie(f"pbem-seat.{game}.blue", "wrong")
    for path in PAGES:
        hidden, missing = ann.get(f"/games/{game}{path}?seat=red"), ann.get(f"/games/nosuchgame{path}?seat=red")
        assert hidden.status == missing.status == 404
        assert hidden.html.replace(game, "nosuchgame") == missing.html


def test_a_spectator_sees_no_secret_no_chat_and_no_form(host, ann):
    game = started(host, public=True)
    host.submit(game, "red", "note hush-hush\npeek\nsay hush-hush", via="cli")
    for path in PAGES:
        page = ann.get(f"/games/{game}{path}?seat=red")
        assert (page.status, page.forms) == (200, [])
        assert "hush-hush" not in page.html
        assert "You peek" not in page.html
    assert "A peek." in ann.get(f"/games/{game}").text


def test_signing_out_forgets_the_host_and_the_seats(host, ann):
    game = started(host)
    ann.take_seat(host, game, "red")
    ann.send(ann.sign_in(host))
    assert (ann.get(f"/games/{game}").status, ann.get("/host").status) == (404, 403)


def test_a_browser_forgets_its_oldest_seat_before_its_cookies_outgrow_a_header(host, ann):
    for number in range(MOST_SEATS):
        ann.client.set_cookie(f"pbem-seat.game{number}.red", "spent")
    assert ann.take_seat(host, started(host), "red").status == 200
    assert ann.client.get_cookie("pbem-seat.game0.red") is None
    assert ann.client.get_cookie("pbem-seat.game1.red")


def test_a_form_needs_its_csrf_token_and_a_failure_keeps_the_typing(host, ann):
    game = started(host)
    page = ann.send(ann.take_seat(host, game, "red"), text="step 2", csrf_token="forged")
    assert (page.status, page.box, host.seat_view(game, "red").undo) == (400, "step 2", None)


def test_a_form_outlasts_a_long_think_and_a_restart(host, open_host, ann, monkeypatch):
    page = ann.take_seat(host, started(host), "red")
    assert ann.client.get_cookie("pbem").expires
    later = time.time() + 90 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    ann.client.application = create_app(open_host())
    assert "Accepted: step" in ann.send(page, text="step").text


def test_on_https_cookies_are_secure_and_forms_work_with_no_referer(open_host):
    host = open_host(base_url="https://localhost")
    ann, game = Visitor(create_app(host), "https://localhost"), started(host)
    page = ann.send(ann.take_seat(host, game, "red"), text="step")
    assert "Accepted: step" in page.text
    ann.sign_in(host)
    for name in ("__Host-pbem", "__Host-pbem-account", f"__Host-pbem-seat.{game}.red"):
        cookie = ann.client.get_cookie(name)
        assert (cookie.secure, cookie.http_only, cookie.same_site) == (True, True, "Lax")


@pytest.mark.parametrize("url", ["/", "/play/wrong", "/nowhere", "/api/v1/openapi.json"])
def test_every_answer_is_guarded(ann, url):
    headers = ann.get(url).response.headers
    assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_the_host_sees_why_mail_is_stuck(host, ann):
    invited(host)
    host.outbox.failed(host.outbox.lease_next(), "550 <no such user>")
    assert "Some mail is not getting through" in ann.sign_in(host).text
    page = ann.get("/host")
    assert "550 <no such user>" in page.text
    assert host.outbox.lease_next() and not host.outbox.lease_next()
    ann.post(page.forms[1], retry="yes")
    assert host.outbox.lease_next()


def test_a_crash_is_logged_without_the_token(host, ann, monkeypatch, caplog):
    token = host.all_links(invited(host))["red"].token
    monkeypatch.setattr(host, "game", lambda game: 1 / 0)
    assert "please tell the host" in ann.get(f"/play/{token}").text
    assert "ZeroDivisionError" in caplog.text
    assert token not in caplog.text
