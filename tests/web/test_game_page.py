"""What the table's addresses give, and to whom."""

import re

import pytest

from pbem.engine.play.report import ReportLine
from pbem.host import Hours
from pbem.web.game_page import just_now
from tests.support.hosting import ANN, BOB, play
from tests.web.tabletop import ACTIVATED, modules, seeded_game
from tests.web.visitor import Visitor

STEP, PAGE = {"Page-Part": "step"}, {"Page-Part": "page"}
TABS = ("forces", "charts")


@pytest.fixture
def host(open_host):
    return open_host(modules())


@pytest.fixture
def game(host):
    return seeded_game(host, *ACTIVATED)


def steady(html):
    return re.sub(r'name="(key|csrf_token)" value="[^"]*"', "", html)


def changes(visitor, page):
    address, since = (re.search(f'data-{name}="([^"]*)"', page.html)[1] for name in ("changes", "version"))
    return visitor.client.get(f"{address}{'&' if '?' in address else '?'}since={since}")


def test_picks_show_nothing_to_the_opponent_or_a_spectator(app, host, game, ann, bob):
    links = [link for link in ann.take_seat(host, game, "italian").links if "pick=" in link][-4:]
    bob.take_seat(host, game, "british")
    assert all('class="step begun"' in ann.get(link).html for link in links)
    for visitor in (bob, Visitor(app)):
        plain = visitor.get(f"/games/{game}")
        assert "pick=" not in plain.html
        for link in links:
            own = link.replace("seat=italian", "seat=british" if visitor is bob else "")
            assert steady(visitor.get(link).html) == steady(visitor.get(own).html) == steady(plain.html)
            assert visitor.client.get(link, headers=STEP).status_code == 303
            assert re.sub("<[^>]*>", "", visitor.client.get(own, headers=STEP).text).strip() == ""


def test_senseless_picks_count_as_none_and_too_many_are_refused(host, game, ann):
    page = ann.take_seat(host, game, "italian")
    assert steady(ann.get(f"{page.url}&pick=<script>&pick=%00").html) == steady(page.html)
    before = host.seat_view(game, None).seq
    for picks in (["x"] * 65, ["x" * 81]):
        refused = ann.get(page.url + "".join(f"&pick={pick}" for pick in picks))
        assert (refused.status, "at most 64 picks" in refused.text) == (400, True)
    form = next(form for form in page.forms if "text" in form["names"])
    assert ann.client.post(page.url, data=form["fields"] | {"order": "done", "pick": "x" * 81}).status_code == 400
    assert host.seat_view(game, None).seq == before


def test_the_script_is_spared_the_printed_sheet(host, game, ann):
    page = ann.take_seat(host, game, "italian")
    update, step = (ann.client.get(page.url, headers=part) for part in (PAGE, STEP))
    assert 'class="hex"' in page.html
    assert 'class="hex"' not in update.text
    assert 'class="stack"' in update.text
    assert step.text.strip().startswith('<div class="step"')
    assert update.headers["Page-Part"] == step.headers["Page-Part"] == page.url


def test_a_page_is_told_of_changes_but_a_spectators_not_of_chat(app, host, game, bob):
    watcher = Visitor(app)
    seated, watching = bob.take_seat(host, game, "british"), watcher.get(f"/games/{game}")
    assert (changes(bob, seated).status_code, changes(watcher, watching).status_code) == (204, 204)
    play(host, game, "italian", "say hello")
    assert (changes(bob, seated).location, changes(watcher, watching).status_code) == (seated.url, 204)
    play(host, game, "italian", "move XIV to 0212")
    assert changes(watcher, watching).location == watching.url


def test_a_form_gives_its_order_out_of_turn_and_a_stale_one_comes_back_as_a_line(host, game, bob):
    page = bob.take_seat(host, game, "british")
    form = next(form for form in page.forms if "defend" in form["fields"].values())
    value = "field.value"
    assert "Accepted: set defend take 2" in bob.post(form, **{value: "take 2"}).text
    stale = bob.post(form, **{value: "hold", "key": "another"})
    assert (stale.status, stale.boxes["text"]) == (409, "set defend hold")


def test_the_rules_and_the_units_have_a_tab_each_and_no_block_is_lost_or_doubled(host, game, ann):
    html = ann.take_seat(host, game, "italian").html
    units, rules = (
        re.findall("<h2>(.*?)</h2>", html.split(f'id="{tab}"')[1].split('class="panel"')[0]) for tab in TABS
    )
    assert {"Italian units", "Your standing orders", "Map, in words"} <= set(units)
    assert {"Playing on this page", "How to win", "Bombardment"} <= set(rules)
    assert len(units + rules) == len({*units, *rules})


def test_chat_is_timed_in_the_readers_own_zone(host, game, ann, bob):
    host.contacts.choose_hours(game, "british", Hours("Asia/Tokyo"))
    play(host, game, "italian", "say hello")
    said = host.chat(game)[0].time
    assert f"{said:%H:%M} UTC" in ann.take_seat(host, game, "italian").text
    assert f"{(said.hour + 9) % 24:02}:{said:%M} JST" in bob.take_seat(host, game, "british").text


def test_an_invited_player_sees_the_options_before_joining_and_after(host, game, bob):
    invitation = host.create("somaliland", {"italian": ANN, "british": BOB}, options={"scenario": "free"})
    assert "Scenario Free set-up, with hidden forts" in bob.take_seat(host, invitation, "british").text
    assert "Scenario Historical set-up" in bob.take_seat(host, game, "british").text


def test_long_news_does_not_push_the_question_off_a_phone():
    report = [ReportLine(seq=seq, text=text) for seq, text in ((1, "Old."), (2, "x" * 150), (2, "A."), (2, "B."))]
    assert [line.text for line in just_now(report, beside_map=True)] == ["A.", "B."]
    assert just_now(report, beside_map=False) == report[1:]
    assert just_now(report[:2], beside_map=True) == report[1:2]


def digests_in(html, attribute="digest"):
    return re.findall(f'data-{attribute}="([^"]+)"', html)


def test_an_update_leaves_out_what_the_browser_has(host, game, ann):
    page = ann.take_seat(host, game, "italian")
    assert not digests_in(page.html, "held")
    has = digests_in(page.html)
    update = ann.client.get(page.url, headers=PAGE | {"Page-Has": " ".join(has)}).text
    assert not digests_in(update) and set(digests_in(update, "held")) <= set(has)
    assert 'class="stack"' not in update and "<select" not in update
    assert len(update) < len(page.html) / 8


def test_naming_the_other_sides_fragments_tells_nothing(host, game, ann, bob):
    italian, british = ann.take_seat(host, game, "italian"), bob.take_seat(host, game, "british")
    secret = set(digests_in(italian.html)) - set(digests_in(british.html))
    assert secret

    def update(has):
        html = bob.client.get(british.url, headers=PAGE | {"Page-Has": " ".join(has)}).text
        return re.sub(r'name="(key|csrf_token)" value="[^"]*"', "", html)

    assert update(secret) == update(())
