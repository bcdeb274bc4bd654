"""What the pages say of seats, clocks and offers."""

import re
from datetime import timedelta

import pytest

from pbem.engine.play.clock import ClockSettings
from pbem.host import Hours
from pbem.web import create_app
from pbem.web.lobby import span
from tests.support.hosting import ANN, BOB, play, started
from tests.support.people import CY, signed_in
from tests.support.replies import letters
from tests.support.timekeeping import let_pass
from tests.web.visitor import Visitor

IN_PLACE = {"Page-Part": "page"}


def has_changed(visitor, page):
    changes, version = (re.search(f'data-{name}="(.*?)"', page.html)[1] for name in ("changes", "version"))
    return visitor.client.get(f"{changes}&since={version}").status_code != 204


@pytest.mark.parametrize(
    ("orders", "red_reads", "blue_reads", "waits_for_blue"),
    [
        ("offer draw", "You offer a draw", "Red offers a draw", True),
        ("offer fork 3", "You offer a take-back", "Red offers a take-back", True),
        ("pause", "You ask for a pause", "Red asks for a pause", True),
        ("holiday 2", "You are on holiday", "Red is on holiday", False),
        ("paused", "Paused", "Paused", False),
        ("late", "You are overdue", "Red is overdue", True),
    ],
)
def test_the_front_page_shows_what_stands(host, ann, bob, orders, red_reads, blue_reads, waits_for_blue):
    game = started(host, clock=ClockSettings(72))
    ann.take_seat(host, game, "red")
    bob.take_seat(host, game, "blue")
    if orders == "late":
        let_pass(host, days=3)
    elif orders == "paused":
        play(host, game, "red", "pause")
        play(host, game, "blue", "pause")
    else:
        play(host, game, "red", orders.replace("3", str(host.fork_points(game)[0])))
    reds, blues = ann.get("/").text, bob.get("/").text
    assert red_reads in reds and blue_reads in blues and ("Waiting for you" in blues) == waits_for_blue
    assert ("Deadline" in reds) == (orders not in ("late", "paused"))


@pytest.mark.parametrize(
    ("minutes", "words"),
    [
        (72 * 60, "in 3 days"),
        (72 * 60 - 1, "in 2 days 23 hours"),
        (48 * 60 - 1, "in 47 hours 59 minutes"),
        (60, "in 1 hour"),
        (0.5, "in under a minute"),
        (0, "just now"),
        (-71 * 60, "2 days ago"),
    ],
)
def test_a_deadline_is_not_made_to_look_a_day_nearer(app, clock, minutes, words):
    with app.app_context():
        assert span(clock() + timedelta(minutes=minutes)) == words


def test_a_rematch_appears_for_both_without_a_reload(host, ann, bob):
    game = started(host)
    ann.sign_in(host, ANN)
    page, waiting = ann.get(f"/games/{game}"), bob.take_seat(host, game, "blue")
    form = next(form for form in page.forms if "text" in form["names"])
    answer = ann.client.post(form["action"], data=form["fields"] | {"order": "resign confirm"}, headers=IN_PLACE)
    assert "Swap sides" in answer.text
    waiting = bob.get(waiting.url)
    assert not has_changed(bob, waiting)
    ann.post(next(form for form in ann.get(page.url).forms if "/rematch" in form["action"]), swap="yes")
    assert has_changed(bob, waiting) and "A rematch has been offered" in bob.get(waiting.url).text
    bob.sign_in(host, BOB)
    assert "Go to the rematch" in bob.get(waiting.url).text
    assert re.search("Games to join .* Rematch .* Finished .* Rematch offered", bob.get("/").text)


def test_no_rematch_is_offered_against_a_player_who_has_left(host, bob):
    game = started(host)
    bob.sign_in(host, BOB)
    host.seating.delete(signed_in(host, ANN))
    text = bob.get(f"/games/{game}").text
    assert "has left this site, so there can be no rematch" in text and "Swap sides" not in text
    assert "resigns" not in text


def test_an_emptied_seat_shows_at_once_and_its_browser_is_told_why(host, ann, bob):
    private, public = (started(host, clock=ClockSettings(72), public=each) for each in (False, True))
    ann.take_seat(host, private, "red")
    ann.take_seat(host, public, "red")
    waiting = bob.take_seat(host, private, "blue")
    host.seating.remove(ANN)
    text = bob.get(waiting.url).text
    assert has_changed(bob, waiting) and "Its clock is stopped" in text and "deadline" not in text
    for game in (private, public):
        assert "when the host removed its player" in ann.get(f"/games/{game}").text


def test_a_link_that_does_not_lead_on_to_the_fork_says_why(host, ann):
    game = started(host, public=False)
    play(host, game, "red", f"offer fork {(at := host.fork_points(game)[0])}")
    host.substitute(play(host, game, "blue", f"accept fork {at}").view.replaced_by, "red", CY)
    page = ann.take_seat(host, game, "red")
    assert "the seat passed to another player" in ann.get(next(each for each in page.links if "onward" in each)).text


def test_the_host_is_warned_of_a_timed_seat_that_gets_no_mail(host, ann):
    timed, untimed = started(host, red="host", clock=ClockSettings(72)), started(host, red="host")
    assert ann.sign_in(host).text.count("is timed, and gets no mail") == 1
    assert ["can run out of time" in ann.get(f"/games/{each}").text for each in (timed, untimed)] == [True, False]


@pytest.mark.parametrize(
    ("holder", "chosen", "sent", "shown"),
    [
        (ANN, None, "Asia/Tokyo", "Asia/Tokyo"),
        (ANN, None, "Asia/Calcutta", "Asia/Calcutta"),
        (ANN, "UTC", "Asia/Tokyo", "UTC"),
        (ANN, None, "../etc/passwd", "UTC"),
        (ANN, None, "", "UTC"),
        ("host", None, "Asia/Tokyo", "Asia/Tokyo"),
    ],
)
def test_joining_takes_the_browsers_zone_unless_one_was_chosen(host, ann, holder, chosen, sent, shown):
    game = host.create("race", {"red": holder, "blue": BOB}, clock=ClockSettings(72))
    play(host, game, "blue", "join x")
    if chosen:
        host.contacts.choose_hours(game, "red", Hours(chosen))
    page = ann.send(ann.take_seat(host, game, "red"), phrase="y", browser_zone=sent)
    assert re.search(r"Your deadline is .*?:\d\d ([\w/]+)", page.text)[1] == shown
    assert {each.zone for each in letters(host) if each.address == ANN} <= {shown}


def test_a_substitute_names_themself_on_the_page(host, ann, bob):
    game = started(host)
    host.substitute(game, "red", CY)
    assert "call you" not in bob.take_seat(host, game, "blue").text
    page = ann.take_seat(host, game, "red")
    assert "e-mail address" in ann.send(page, own_name=CY).text
    page = ann.send(page, own_name="Cy", browser_zone="Europe/Rome")
    assert "Red: Cy" in page.text and "call you" not in page.text
    assert host.contacts.of(game, "red").hours.zone == "Europe/Rome"


@pytest.mark.parametrize("is_signed_in", [True, False])
def test_a_game_stays_in_the_account_that_moves_its_mail(host, app, ann, is_signed_in):
    game = started(host, public=False)
    ann.sign_in(host, ANN)
    mover = ann if is_signed_in else Visitor(app)
    if not is_signed_in:
        mover.take_seat(host, game, "red")
    page = mover.send(mover.get(f"/games/{game}/mail"), address=CY)
    assert ("stays among your games" in page.text) == is_signed_in
    host.inbox.confirm(next(each for each in letters(host) if each.kind == "confirm").url.rpartition("/")[2])
    assert (game in ann.get("/").text) == is_signed_in


@pytest.mark.parametrize(("typed", "meant"), [("bob@gmail", "bob@gmail.com"), ("bob@gmail.con", "bob@gmail.com")])
def test_an_unfinished_address_is_queried_at_every_door(host, ann, typed, meant):
    game, query = started(host), f"Did you mean {meant}?"
    assert query in ann.send(ann.get("/signin"), address=typed).text
    ann.sign_in(host)
    ann.take_seat(host, game, "red")
    for url, field in (("/new/race", "address_blue"), ("/host", "invite"), ("/settings", "address")):
        assert query in ann.send(ann.get(url), **{field: typed}).text
    assert query in ann.send(ann.get(f"/games/{game}/mail"), address=typed).text
    assert query in host.submit(game, "red", f"substitute {typed} confirm", via="api").refused.reason
    ann.send(ann.get("/new/race"), address_blue=f"{typed}.")
    assert typed in {seat.address for info in host.games() for seat in info.seats}


def test_the_host_can_end_a_game_that_no_longer_opens(host, open_host):
    game, without = started(host), open_host({})
    visitor = Visitor(create_app(without))
    visitor.sign_in(without)
    page = visitor.send(visitor.get("/host"), end=game)
    assert re.search(f"Finished games .*{game}.* The game was abandoned", page.text)
