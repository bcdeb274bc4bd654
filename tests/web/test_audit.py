"""The audit page, and the verifier as the site serves it."""

import gzip
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from fractions import Fraction

import pytest
from playwright.sync_api import expect

from pbem.audit.keys import fingerprint
from pbem.audit.receipts import find_receipts
from pbem.audit.verify import Verifier, verify
from pbem.engine import registry
from pbem.engine.contract import Luck
from pbem.engine.errors import Illegal
from pbem.host.repository import log_reader
from pbem.mail.notifier import send_notices
from pbem.web import create_app
from tests.audit.kit import KEY, as_dicts, opening
from tests.audit.test_verifier import REAL_GAME, VERIFIER
from tests.notary.kit import Served
from tests.support.hosting import ANN, BOB, play, seated, sql, unguard_events
from tests.support.toy import RACE, RaceRules
from tests.web.browsing import DESK, PHONE, assert_accessible, browser, serve, tabs  # noqa: F401
from tests.web.visitor import Visitor, started

pytestmark = pytest.mark.long


@pytest.fixture
def game(host, monkeypatch):
    """Red has rolled 45 secret dice."""
    luck = [Luck("red", "squares run", 12, 50, Fraction(42), Fraction(35))]
    monkeypatch.setattr(RaceRules, "luck", lambda rules, state: luck)
    game = started(host, public=True)
    play(host, game, "red", "note Hannibal\n" + "peek\n" * 45)
    return game


def test_each_visitor_gets_only_the_dice_that_their_log_holds(host, game, ann, bob):
    events = as_dicts(host.export(game, "red"))
    links = [event["body"]["link"] for event in events if event["head"]["type"] == "roll"]
    ann.take_seat(host, game, "red")
    own = ann.get(f"/games/{game}/audit")
    assert links[-1] in own.html and "45 dice of 6 sides" in own.text and "chi-square" in own.text
    assert fingerprint(events[0]["body"]["key"]) in own.text and "This server is checking itself" in own.text
    for url in (f"/games/{game}/audit", f"/games/{game}/audit?seat=red"):
        other = bob.get(url)
        assert "Secret roll" in other.text and "chi-square" not in other.text and "peek" not in other.html
        assert not any(link in other.html for link in links)
    assert "Red, squares run" in other.text and "50 against 42.0 expected, in 12 rolls. Lucky" in other.text
    assert "server's own copy" in other.text and "server's own copy" not in own.text

    play(host, game, "red", "resign confirm")
    finished = bob.get(f"/games/{game}/audit")
    assert "Verified, complete" in finished.text and links[-1] in finished.html


def test_the_page_answers_in_plain_words_and_shows_a_receipt_that_the_verifier_takes(host, game, ann, bob):
    ann.take_seat(host, game, "red")
    assert "All the dice so far are secret" in bob.get(f"/games/{game}/audit").text
    mixed = seated(host, "race", {"red": ANN, "blue": BOB}, options={"first": "dice"})
    play(host, mixed, host.game(mixed).due[0].seat, "peek")
    assert "The dice that you can see were fair" in bob.get(f"/games/{mixed}/audit").text
    page = ann.get(f"/games/{game}/audit")
    assert "The dice were fair" in page.text and "could have looked at dice in advance" in page.text
    assert "fixed" not in page.html.lower() and "fixed before" not in VERIFIER.read_text()
    assert host.seat_view(game, "red").receipt in page.text
    receipts = find_receipts([page.text]).receipts
    assert (
        verify(host.export(game, "red"), host.modules, receipts=receipts).receipts.newest
        == host.seat_view(game, None).seq
    )


def test_a_running_game_shows_whom_its_open_dice_are_for_and_nothing_of_its_sealed_ones(open_host):
    host = open_host(modules=registry.installed())
    parent = host.import_log(gzip.decompress(REAL_GAME.read_bytes())).game
    game = seated(host, "somaliland", {"italian": ANN, "british": BOB})
    chance = random.Random(3)
    while host.audits.of(host.game(game), "british").verdict.cover_rolls < 1:
        for _ in range(10):
            seat = host.game(game).due[0].seat
            play(host, game, seat, chance.choice(host.seat_view(game, seat).suggestions))
    seen = {seat: host.audits.of(host.game(game), seat).verdict for seat in ("italian", "british", None)}
    for seat, verdict in seen.items():
        own = verify(host.export(game, seat), host.modules, list_rolls=True, by_host=True)
        assert (verdict.ok, verdict.sealed, verdict.not_checked) == (True, own.sealed, own.not_checked)
        for shown, logged in zip(verdict.every_roll, own.every_roll, strict=True):
            assert (shown.body, shown.order, shown.by) == (logged.body, logged.order, logged.by)
            assert shown.body or shown == logged  # of a sealed roll, no more than the reader's own log tells
        op = {roll.side for roll in verdict.every_roll if roll.body and roll.body.purpose == "operation-points"}
        assert op == {"italian", "british"}
    spectator = Visitor(create_app(host))
    assert seen[None].cover_rolls == 0 and "cover" not in spectator.get(f"/games/{game}/audit").text.lower()
    finished = spectator.get(f"/games/{parent}/audit").text
    assert "cover rolls. Everybody can see that a secret roll was made" in finished and "Cover roll Event" in finished


def test_a_side_is_written_as_its_game_spells_it(host, game, ann, monkeypatch):
    monkeypatch.setattr(registry, "installed", lambda: {RACE.id: replace(RACE, names={"red": "RED"})})
    page = ann.get(f"/games/{game}/audit")
    assert "RED, squares run" in page.text and "· RED" in page.text and "· Red" not in page.text


def test_a_private_game_is_hidden(host, ann):
    assert ann.get(f"/games/{started(host)}/audit").status == 404


def test_every_roll_is_on_exactly_one_page(game, ann):
    def listed(page):
        return [int(seq) for seq in re.findall(r"Event (\d+) ·", ann.get(f"/games/{game}/audit?page={page}").text)]

    assert listed(1) + listed(2) == list(range(93, 3, -2))
    assert listed("x") == listed(-1) == listed(1) and listed(99) == listed(2)


def test_a_log_that_fails_is_said_to_fail_and_gives_no_secret_away(host, game, ann, monkeypatch):
    ann.take_seat(host, game, "blue")

    def refuse(*_):
        raise Illegal("No elephants.")

    with monkeypatch.context() as patch:
        patch.setattr(RaceRules, "apply", refuse)
        page = ann.get(f"/games/{game}/audit")
    assert "does not pass" in page.text and "Event 3 of game" in page.text and "Who was lucky" not in page.text
    assert "Hannibal" not in page.html and "elephants" not in page.html

    play(host, game, "red", "resign confirm")
    assert "Hannibal" in ann.get(f"/games/{game}/audit").text


def test_reloading_checks_a_log_once_and_ties_up_few_threads(app, game, monkeypatch):
    checks, go_on, add = [], threading.Event(), Verifier.add

    def slow_add(verifier, events):
        checks.append(go_on.wait(120))
        add(verifier, events)

    monkeypatch.setattr(Verifier, "add", slow_add)
    statuses = []
    with ThreadPoolExecutor(5) as pool:
        for done in as_completed(pool.submit(app.test_client().get, f"/games/{game}/audit") for _ in range(5)):
            statuses.append(done.result().status_code)
            if len(statuses) == 2:
                go_on.set()
    assert statuses == [503, 503, 200, 200, 200]
    assert app.test_client().get(f"/games/{game}/audit").status_code == 200 and checks == [True]


def test_a_reload_checks_no_signature_and_yet_notices_a_changed_event(host, home, ann, monkeypatch):
    play(host, parent := started(host, public=True), "red", "peek\nresign confirm")
    page = f"/games/{host.fork(parent, 4, {'red': 'host', 'blue': 'host'})}/audit"
    assert "Verified in part" in ann.get(page).text
    with monkeypatch.context() as patch:
        patch.setattr(log_reader, "is_signed", lambda *_: pytest.fail("a signature was checked again"))
        assert "Verified in part" in ann.get(page).text
    unguard_events(home)
    line = host.export(parent, None).splitlines()[2].replace(b"blue phrase", b"blue praise")
    sql(home, "UPDATE events SET line = ? WHERE game = ? AND seq = 2", line, parent)
    assert "damaged at event 2" in ann.get(page).text


def test_a_fork_with_a_notary_shows_every_key_and_both_links(open_host, tmp_path):
    notary = Served(tmp_path / "notary")
    try:
        host = open_host(notary_url=notary.client.url)
        parent = host.import_log(opening().finish().log()).game
        fork = host.fork(parent, 10, {"red": "host", "blue": "host"})
        for seat in ("red", "blue"):
            play(host, fork, seat, f"join {seat}")
        play(host, fork, "red", "dash")
    finally:
        notary.server.shutdown()
    visitor = Visitor(create_app(host))
    page = visitor.get(f"/games/{fork}/audit")
    assert f"Host of the earlier game racegame {fingerprint(KEY.public)}" in page.text
    assert f"calls itself “The <club>” {fingerprint(notary.ledger.key.public)}" in page.text
    assert "The notary opened link 1" in page.text and "Event 10 of racegame" in page.text
    assert "A notary had a share in this game's dice" in page.text and "With no notary" not in page.text
    assert "The earlier game racegame had no notary" in page.text
    moments = [link for link in page.links if "/replay?at=" in link]
    assert len(moments) >= 3 and {visitor.get(link).status for link in moments} == {200}


def test_an_import_is_not_vouched_for_as_a_game_played_here_is(host, game, ann):
    imported = host.import_log(opening().finish().log()).game
    for each, foreign in ((imported, True), (game, False)):
        text = ann.get(f"/games/{each}/audit").text
        assert ("Anybody could have written it" in text, "checking itself" in text) == (foreign, not foreign)


def test_a_real_game_has_figures_for_each_side():
    verdict = verify(gzip.decompress(REAL_GAME.read_bytes()), registry.installed())
    assert verdict.complete and verdict.luck is not None
    assert [faces.side for faces in verdict.dice[0].faces] == [None, "british", "italian"]


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_in_a_browser(host, game, serve, tabs, width):
    play(host, game, "red", "resign confirm")
    page = tabs(width)
    page.goto(f"{serve(host)}/games/{game}/audit")
    page.locator(".rolls summary").first.click()
    expect(page.get_by_text(f"pbem-dice/1 {game} red 45").first).to_be_visible()
    assert_accessible(page)


def test_the_served_verifier_runs_under_its_own_policy(host, home, game, serve, tabs):
    page = tabs()
    page.goto(f"{serve(host)}/games/{game}/audit")
    with page.expect_download() as log:
        page.get_by_text("Download the log").click()
    with page.expect_download() as saved:
        page.get_by_text("Save the verifier").click()
    assert saved.value.path().read_text() == VERIFIER.read_text()
    with page.expect_response("**/verifier.html") as served:
        page.get_by_text("open it here").click()
    policy = served.value.headers["content-security-policy"]
    assert "script-src 'sha256-" in policy and "unsafe" not in policy
    page.set_input_files("#files", log.value.path())
    expect(page.locator("#answer")).to_contain_text("No fault was found, but add a receipt")
    send_notices(host)
    page.set_input_files("#files", sorted((home / "mail/new").iterdir()))
    expect(page.locator("#answer")).to_contain_text("was rewritten, even by the host")

    page.add_init_script("delete Crypto.prototype.subtle")  # as on plain HTTP under any name but localhost
    page.reload()
    expect(page.locator("#answer")).to_contain_text("Save this page and open the saved file")
