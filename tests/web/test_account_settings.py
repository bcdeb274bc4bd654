"""An account's settings and its end, and the host's page."""

import dataclasses

import pytest

from pbem.audit.verify import verify
from pbem.host import Hours
from pbem.mail.notifier import send_notices
from pbem.web import create_app, host_page
from tests.support.hosting import ANN, BOB, play, sql, tables_in, take_mail
from tests.support.toy import RACE, RaceRules
from tests.web.visitor import Visitor, code_in, invited, link_in, mail_to, started, words_of

pytestmark = pytest.mark.long

NEW = "ann@example.net"


def move(host, visitor, address):
    page = visitor.send(visitor.get("/settings"), address=address)
    return visitor.send(page, code=code_in(mail_to(host, address)))


def everything(home):
    return str(list(tables_in(home).values())).lower()


def test_a_name_stays_text_and_is_proposed_when_joining(host, ann):
    game, name = invited(host), '"><script>Ann</script>'
    ann.sign_in(host, ANN)
    assert "cannot be an e-mail address" in ann.send(ann.get("/settings"), name=ANN).text
    assert name not in ann.send(ann.get("/settings"), name=name).html
    ann.send(ann.get(f"/games/{game}"), phrase="mine")
    assert host.game(game).seats[0].name == name
    page = ann.get("/")
    boss = Visitor(ann.client.application)
    boss.sign_in(host)
    assert name in boss.get("/host").text and name not in boss.get("/host").html + page.html


def test_mail_and_hours_hold_for_the_addresss_games(host, ann):
    game = invited(host)
    ann.sign_in(host, ANN)
    page = ann.send(ann.get("/settings"), zone="Narnia", cadence="daily")
    assert (page.status, host.contacts.of(game, "red").cadence) == (422, "immediate")
    assert "Europe/Rome" in ann.send(page, zone="rome", start="22", end="7", reminders="1").text
    contact = host.contacts.of(game, "red")
    assert (contact.cadence, contact.hours) == ("daily", Hours("Europe/Rome", (1320, 420), 1))


def test_a_new_address_takes_the_seats_and_choices_and_the_old_one_keeps_nothing(app, host, ann):
    game, phone, linked = started(host), Visitor(app), Visitor(app)
    host.contacts.choose(game, "red", "daily")
    ann.sign_in(host, ANN), phone.sign_in(host, ANN), linked.take_seat(host, game, "red")
    assert "This is your address now" in move(host, ann, NEW).text
    contact = host.contacts.of(game, "red")
    assert (contact.address, contact.cadence) == (NEW, "daily")
    assert [each.get(f"/games/{game}").status for each in (ann, phone, linked)] == [200, 404, 404]
    told = words_of(mail_to(host, ANN))
    assert "has moved" in told and NEW not in told
    phone.send(phone.get("/signin"), address=ANN)
    assert send_notices(host) == 0


def test_asking_for_an_opponents_address_mails_nothing_to_press_and_gives_no_seat(host, ann, bob):
    game = started(host)
    ann.sign_in(host, ANN)
    page = ann.send(ann.get("/settings"), address=BOB)
    mail = mail_to(host, BOB)
    assert "http" not in words_of(mail)
    assert "not the code" in bob.send(bob.send(bob.get("/signin"), address=BOB), code=code_in(mail)).text
    assert f"has another seat in game {game}" in ann.send(page, code=code_in(mail)).text
    assert ann.get(f"/games/{game}?seat=blue").url.endswith("red")


def test_an_address_with_an_account_is_named_only_to_its_reader_and_changes_are_limited(host, ann):
    invited(host), host.accounts.invite(NEW)
    ann.sign_in(host, ANN)
    assert "account of its own" in move(host, ann, NEW).text
    pages = [ann.send(ann.get("/settings"), address=NEW) for _ in range(5)]
    assert [page.status for page in pages] == [200] * 4 + [429]
    assert "account of its own" not in pages[0].text


def test_a_host_with_an_address_gets_turn_mail_and_signs_in_by_mail(host, ann, bob):
    game = host.create("race", {"red": "host", "blue": BOB})
    ann.sign_in(host)
    assert "another seat" in move(host, ann, BOB).text
    move(host, ann, ANN)
    play(host, game, "red", "join a phrase"), play(host, game, "blue", "join a phrase")
    assert "your turn" in words_of(mail_to(host, ANN))
    bob.sign_in(host, ANN)
    assert bob.get("/host").status == 200
    assert bob.get("/settings/delete").status == 403
    assert "cannot be removed" in bob.post(bob.get("/host").forms[-1] | {"action": "/host"}, remove=ANN).text


@pytest.mark.both_databases
def test_deleting_an_account_resigns_its_games_and_forgets_the_address(host, home, ann, bob):
    running, waiting = started(host), invited(host)
    alone = host.create("race", {"red": ANN, "blue": "bot"})
    play(host, alone, "red", "join a phrase")
    play(host, running, "red", "say my number is 555 0100\ntimezone Rome")
    host.seating.keep_notes(running, "red", "my own plan")
    link = host.all_links(running)["red"].token
    ann.sign_in(host, ANN)
    page = ann.get("/settings/delete")
    assert running in page.text
    assert ann.send(page, address=BOB).status == 422
    assert "Your account is deleted" in ann.send(page, address=ANN.upper()).text
    results = [host.game(game).result for game in (running, waiting, alone)]
    assert [(each.reason, each.winner) for each in results] == [("resignation", "blue"), *[("abandoned", None)] * 2]
    send_notices(host)
    mails = take_mail(home)
    assert {mail["To"] for mail in mails} == {BOB}
    assert all("The Red player has left this site." in words_of(mail) for mail in mails)
    for gone in (ANN, "my own plan", "555 0100", "europe/rome"):
        assert gone not in everything(home)
    assert ann.get(f"/play/{link}").status == 403
    assert verify(host.export(running, None), host.modules).complete
    bob.sign_in(host, BOB)
    page = bob.get(f"/games/{running}")
    assert "has left this site, so there can be no rematch" in page.text
    assert not any("rematch" in form["action"] for form in page.forms)
    assert "has left this site" in bob.post({**page.forms[0], "action": f"/games/{running}/rematch"}).text


class Teams(RaceRules):
    def __init__(self, *given):
        super().__init__(*given)
        self.seats |= {"red-2": "red", "umpire": "umpire"}


def test_nobody_resigns_for_a_partner_and_a_damaged_game_does_not_stop_a_deletion(open_host, home):
    host = open_host({"race": dataclasses.replace(RACE, build=Teams, optional_seats=("red-2", "umpire"))})
    games = [
        host.create("race", {"red": "cy@example.org", "blue": BOB, seat: ANN}) for seat in ("red-2", "umpire", "red-2")
    ]
    for game in games:
        for due in host.game(game).due:
            play(host, game, due.seat, "join a phrase")
    ann = Visitor(create_app(host))
    ann.sign_in(host, ANN)
    sql(home, "INSERT INTO events SELECT game, max(seq) + 1, 'junk' FROM events WHERE game = ? GROUP BY game", games[2])
    assert "is deleted" in ann.send(ann.get("/settings/delete"), address=ANN).text
    assert [host.game(game).status for game in games] == ["playing", "playing", "damaged"]
    assert "The host can give the seat to another." in words_of(mail_to(host, BOB))
    assert ANN not in everything(home)


@pytest.fixture
def boss(app, host):
    visitor = Visitor(app)
    visitor.sign_in(host)
    return visitor


def test_the_host_invites_a_player_who_may_then_sign_in(host, boss, ann):
    assert "not an e-mail address" in boss.send(boss.get("/host"), invite="ann\r\nBcc: eve@example.org").text
    page = boss.send(boss.get("/host"), invite=ANN)
    assert "has never signed in" in page.text
    assert link_in(mail_to(host, ANN)) == "/signin"
    ann.sign_in(host, ANN)
    assert "signed in just now" in boss.get("/host").text
    assert ann.get("/host").status == 403


def test_a_removed_player_is_locked_out_and_the_game_waits_for_a_substitute(app, host, boss, ann):
    game, linked = started(host), Visitor(app)
    ann.sign_in(host, ANN), linked.take_seat(host, game, "red")
    assert "(seat empty)" in boss.send(boss.get("/host"), remove=ANN).text
    assert [each.get(f"/games/{game}").status for each in (ann, linked)] == [404, 404]
    assert "removed from this site" in words_of(mail_to(host, BOB))
    assert boss.get(f"/games/{game}?seat=red").url == f"/games/{game}"
    invited(host), mail_to(host, ANN)
    ann.send(ann.get("/signin"), address=ANN)
    assert send_notices(host) == 0
    host.substitute(game, "red", "cy@example.org")
    play(host, game, "red", "done")
    boss.send(boss.get("/host"), invite=ANN)
    assert game not in ann.sign_in(host, ANN).text


def test_the_hosts_lists_come_a_page_at_a_time(host, boss, clock, monkeypatch):
    monkeypatch.setattr(host_page, "PAGE_SIZE", 2)
    games, players = [], [f"{name}@example.net" for name in "abc"]
    for _ in range(4):
        clock.advance(minutes=1)
        games.insert(0, host.create("race", {"red": "host", "blue": "bot"}))
    for address in players:
        host.accounts.invite(address)

    def listed(query):
        page = boss.get(f"/host{query}")
        turns = [link for link in page.links if link.startswith("/host") and "#" in link]
        return [each for each in (*games, *players) if each in page.text], turns

    for query in ("", "?games=0", "?games=x&players=-1"):
        assert listed(query) == ([*games[:2], *players[:2]], ["/host?players=2#players", "/host?games=2#games"])
    last = "?games=2&players=2"
    assert listed(last) == ([*games[2:], players[2]], ["/host?games=2#players", "/host?players=2#games"])
    assert listed(f"?games={10**30}")[0] == players[:2]
    assert boss.send(boss.get(f"/host{last}"), end=games[3]).url == f"/host{last}"


def test_a_player_is_listed_once_with_or_without_an_account(host, boss):
    for address in ("bob@example.net", "dee@example.net"):
        host.accounts.invite(address)
    host.create("race", {"red": "Bob@example.net", "blue": "bob@example.net"})
    host.create("race", {"red": "bob@example.net", "blue": "Cy@example.net"})
    host.create("race", {"red": "host", "blue": "al@example.net"})
    listed = [(player.address.partition("@")[0], player.games) for player in host.accounts.players(0, 9)]
    assert listed == [("al", 1), ("bob", 2), ("cy", 1), ("dee", 0)]
    assert host.accounts.players(1, 2) == host.accounts.players(0, 9)[1:3]


def test_the_host_ends_a_game(host, boss):
    game = started(host)
    page, other_tab = boss.get("/host"), boss.get("/host")
    assert "no winner" in boss.send(page, end=game).text
    assert "The host has ended the game." in words_of(mail_to(host, BOB))
    assert "The game is over" in boss.send(other_tab, end=game).text
