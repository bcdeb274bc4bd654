import html
import json
import random
import re
from itertools import product

import pytest

from pbem.engine import registry
from pbem.web import create_app
from tests.support.hosting import play
from tests.web.visitor import Visitor, invited, started

pytestmark = pytest.mark.long


@pytest.fixture
def game(host, ann, bob):
    """Ann is red and Bob blue. Events 3 to 9; the dice are 6 and 9."""
    game = started(host, public=True)
    ann.take_seat(host, game, "red")
    bob.take_seat(host, game, "blue")
    for seat, line in [("red", "step 2"), ("blue", "note Hannibal <b>"), ("red", "peek"), ("red", "done")]:
        play(host, game, seat, line)
    play(host, game, "blue", "peek")
    return game


def link(page, label):
    return html.unescape(re.search(rf'href="([^"]+)"[^>]*aria-label="{label}"', page.html)[1])


def outline(page):
    return [key for key, _, _ in json.loads(html.unescape(re.search('data-outline="([^"]+)"', page.html)[1]))]


def test_links_step_through_a_game_without_a_script(game, ann):
    page = ann.get(f"/games/{game}/replay?at=0")
    assert "Replay" in page.text and "red starts." in page.text and "1 of 5" in page.text
    page = ann.get(link(page, "Next order"))
    assert "Red orders: step 2" in page.text and page.url.endswith("?as=red&at=3")
    assert f"/games/{game}/fork?at=3" in page.links
    page = ann.get(link(page, "Next activation"))
    assert "Red orders: done" in page.text and "Next to act: Blue." in page.text
    assert "You peek at a" in ann.get(link(page, "Previous order")).text
    assert "Next turn" not in page.html


def test_a_running_game_opens_at_the_present_in_ones_own_view(game, ann, bob):
    assert "Blue gives a sealed order. A peek." in ann.get(f"/games/{game}/replay").text
    assert "Hannibal <b>" in bob.get(f"/games/{game}/replay").text
    assert outline(ann.get(f"/games/{game}/replay")) == ["2", "3", "6", "7", "9"]
    assert outline(bob.get(f"/games/{game}/replay")) == ["2", "3", "4", "6", "7", "9"]


def test_no_other_view_is_given_while_the_game_runs(app, game, ann):
    queries = ["as=blue", "as=everything", "as=+BLUE", "seat=blue", "seat=blue&as=blue"]
    for reader, query in product((ann, Visitor(app)), queries):
        for tail in ("", "/frame", "/recap"):
            page = reader.get(f"/games/{game}/replay{tail}?{query}&at=4")
            assert "Hannibal" not in page.html
            if query.startswith("as="):
                assert page.status == (403 if tail else 200) and "when" in page.text and "ended" in page.text
    assert not [url for url in ann.get(f"/games/{game}/replay").links if "as=blue" in url or "as=everything" in url]


def test_a_private_games_replay_is_hidden_even_after_the_end(host, ann):
    game = started(host)
    play(host, game, "red", "resign confirm")
    assert [ann.get(f"/games/{game}/replay{tail}").status for tail in ("", "/frame", "/recap")] == [404] * 3


def test_after_the_end_every_view_is_open(host, game, ann):
    play(host, game, "red", "resign confirm")
    page = ann.get(f"/games/{game}/replay")
    assert "1 of 7" in page.text and f"/games/{game}/replay?as=blue&at=2" in page.links
    for eyes, shown in {"everything": True, "blue": True, "red": False, "spectator": False}.items():
        assert ("Hannibal" in ann.get(f"/games/{game}/replay?as={eyes}&at=7").html) == shown
    end = ann.get(f"/games/{game}/replay?at=11")
    assert "The Blue side wins" in end.text and "Fork from here" not in end.text


def test_a_game_that_a_fork_replaced_stays_sealed_until_the_fork_ends(host, game, ann):
    play(host, game, "red", "offer fork 7")
    play(host, game, "blue", "accept fork 7")
    fork = host.seat_view(game, None).replaced_by
    secrets = [f"/games/{game}/replay?as={eyes}&at=12" for eyes in ("everything", "blue")]
    secrets += [f"/games/{fork}/replay?as={eyes}&at={game}-4" for eyes in ("everything", "blue")]
    for url in secrets:
        page = ann.get(url)
        assert page.status == 200 and "Hannibal" not in page.html and "Fork from here" not in page.text
    for seat in ("red", "blue"):
        if host.seat_view(fork, seat).players[seat] is None:
            play(host, fork, seat, "join again")
    play(host, fork, "red", "resign confirm")
    assert all("Hannibal" in ann.get(url).html for url in secrets)


def test_a_fork_leads_back_into_a_parent_that_the_visitor_may_see(host, ann, bob):
    game = started(host)
    ann.take_seat(host, game, "red")
    play(host, game, "red", "step\nresign confirm")
    fork = host.fork(game, 3, {"red": "ann@example.org", "blue": "cy@example.org"})
    ann.take_seat(host, fork, "red")
    bob.take_seat(host, fork, "blue")
    page = ann.get(link(ann.get(f"/games/{fork}/replay"), "Previous order"))
    assert page.url.endswith(f"at={game}-3")
    ways_back = {f"/games/{game}/replay?at=3", f"/games/{game}/fork?at=3"}
    theirs = bob.get(page.url)
    assert ways_back <= set(page.links) and "red walks 1." in theirs.text and not ways_back & set(theirs.links)


def test_a_spectator_of_a_running_game_is_offered_no_fork(app, game):
    page = Visitor(app).get(f"/games/{game}/replay")
    assert "A peek." in page.text and "Fork from here" not in page.text


@pytest.mark.parametrize("name", registry.installed())
def test_every_installed_game_replays(open_host, name):
    host, rng = open_host(registry.installed()), random.Random(1)
    game = host.create(name, dict.fromkeys(host.modules[name].seats, "host"), public=True)
    for _ in range(14):
        seat = host.seat_view(game, None).due[0].seat
        host.submit(game, seat, rng.choice(host.seat_view(game, seat).suggestions), via="api")
    watcher, now = Visitor(create_app(host)), host.seat_view(game, None)
    page = watcher.get(f"/games/{game}/replay")
    assert f"Event {now.seq}" in page.text and all(block.title in html.unescape(page.html) for block in now.blocks)
    first, second, *_ = outline(page)
    assert f"Event {second}" in watcher.get(link(watcher.get(f"/games/{game}/replay?at={first}"), "Next order")).text


def test_the_address_is_read_kindly_or_refused_clearly(game, ann):
    for query, status, words in [
        ("at=+5+", 200, "Event 6"),
        ("at=4", 200, "Event 3"),
        ("at=", 200, "Event 9"),
        ("at=10", 404, "stops at event 9"),
        ("at=-1", 400, "not a moment"),
        ("at=3.5", 400, "not a moment"),
        ("at=%C2%B2", 400, "not a moment"),
        ("at=" + "9" * 5000, 400, "not a moment"),
        ("at=<script>", 400, '"<script>" is not a moment'),
        ("at=othergame-3", 404, "not a fork of game othergame"),
        ("as=green", 400, "Choose from: red, blue, spectator, everything"),
    ]:
        page = ann.get(f"/games/{game}/replay?{query}")
        assert page.status == status and words in page.text, query


def test_a_scene_out_of_range_is_the_nearest(game, ann):
    for scene in ("0", "1", "99", "x"):
        assert "1 of 1" in ann.get(f"/games/{game}/replay/recap?at=7&scene={scene}").text


def test_a_game_that_has_not_started(host, ann):
    assert "The game is created." in ann.get(f"/games/{invited(host, public=True)}/replay").text
