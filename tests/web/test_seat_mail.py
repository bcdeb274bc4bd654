"""A player's mail, from the site."""

from urllib.parse import urlsplit

import pytest

from pbem.mail.receiver import receive
from tests.support.hosting import ANN, BOB
from tests.support.replies import bounce, letters, reply
from tests.web.visitor import invited, started

NEW = "ann@example.net"


@pytest.fixture
def game(host):
    return started(host, public=True)


@pytest.fixture
def turn(host, game):
    return letters(host)[-1]


def test_one_click_unsubscribes_with_no_cookie_and_opening_the_link_does_not(host, ann, game, turn):
    path = urlsplit(turn.unsubscribe_url).path
    assert "Stop turn notices?" in ann.get(path).text and ann.client.head(path).status_code == 200
    for wrong in (path.replace("/red/", "/blue/"), path.replace("/red/", "/green/"), path[:-1] + "é"):
        assert ann.client.post(wrong).status_code == 403
    assert host.contacts.of(game, "red").cadence == "immediate"
    assert ann.client.post(path, data={"List-Unsubscribe": "One-Click"}).status_code == 200
    assert [host.contacts.of(game, seat).cadence for seat in ("red", "blue")] == ["none", "immediate"]
    assert ann.get(f"/play/{path.rpartition('/')[2]}").status == 403


def test_an_invitee_who_unsubscribes_is_mailed_no_further_invitation_but_finds_it_on_the_site(host, ann):
    invited(host)
    (hers,) = (letter for letter in letters(host) if letter.address == ANN)
    ann.client.post(urlsplit(hers.unsubscribe_url).path)
    second = invited(host)
    assert [letter.address for letter in letters(host)] == [BOB]
    assert second in ann.sign_in(host, ANN).text


def test_a_player_chooses_how_often_and_moves_to_an_address_that_confirms(host, ann, bob, game, turn):
    page = ann.get(next(link for link in ann.take_seat(host, game, "red").links if "/mail" in link))
    assert "once a day" in ann.send(page, cadence="daily").text
    assert ann.send(page, cadence="hourly").status == 400
    assert "is not an e-mail address" in ann.send(page, address="ann at home").text
    assert f"We have written to {NEW}" in ann.send(page, address=f" Ann <{NEW}> ").text
    (question,) = letters(host)
    asking = bob.get(urlsplit(question.url).path)
    assert game not in asking.html and host.contacts.of(game, "red").address == ANN
    assert "Confirmed" in bob.send(asking).text and bob.send(asking, key="a later visit").status == 403
    assert (host.contacts.of(game, "red").address, host.contacts.of(game, "red").cadence) == (NEW, "daily")
    assert [letter.address for letter in letters(host)] == [NEW]


def test_the_link_plays_held_orders_and_a_reply_token_opens_no_page(host, ann, turn):
    receive(host, reply(turn, "step", NEW))
    ann.send(ann.get(urlsplit(letters(host)[0].url).path))
    assert letters(host)[0].answered.accepted == ("step",)
    assert [ann.get(f"/{route}/{turn.message_id[1:33]}").status for route in ("play", "confirm")] == [403, 403]


def test_a_bounce_is_shown_to_its_player_and_the_host_and_nobody_else(host, ann, bob, game, turn):
    receive(host, bounce(turn.message_id, ANN))
    assert bob.get(f"/games/{game}/mail").status == 403
    assert ANN not in bob.get(f"/games/{game}").html + bob.take_seat(host, game, "blue").html
    bob.sign_in(host)
    assert "<b>Mailbox full</b>" in bob.get("/host").text
    page = ann.take_seat(host, game, "red")
    assert "<b>Mailbox full</b>" in page.text
    assert "came back" not in ann.send(page, dismiss="bounce").text


def test_a_player_sees_that_a_mail_could_not_be_sent_until_it_is(host, ann, clock):
    game = host.create("race", {"red": ANN, "blue": "bot"})
    host.outbox.failed(host.outbox.lease_next(), "550 No")
    assert "could not be sent" in ann.take_seat(host, game, "red").text
    clock.advance(minutes=1)
    letters(host)
    assert "could not be sent" not in ann.get(f"/games/{game}").text
