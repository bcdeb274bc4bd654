"""Signing in by link and by code, and out again."""

import random
import re
from urllib.parse import quote, urlsplit

import pytest

from pbem.errors import TooOften
from pbem.host.accounts import limits
from pbem.host.accounts.sign_ins import MOST_GUESSES
from pbem.mail.notifier import send_notices
from pbem.web import create_app
from tests.support.hosting import ANN, BOB, database_bytes, take_mail
from tests.web.visitor import Visitor, code_in, invited, link_in, mail_to, started


def ask(visitor, address=ANN, url="/signin"):
    return visitor.send(visitor.get(url), address=address)


def test_a_mailed_link_survives_a_scanner_works_once_and_gives_the_addresss_seats(host, ann, bob):
    game = started(host)
    ask(ann, " Ann <ANN@Example.org> ")
    link = link_in(mail_to(host, ANN))
    scanned = bob.get(link)
    bob.client.head(link)
    assert bob.get(f"/games/{game}").status == 404
    assert "Waiting for you" in ann.send(ann.get(link)).text
    assert ann.get(f"/games/{game}?seat=blue").url == f"/games/{game}?seat=red"
    assert "used already" in bob.send(scanned).text
    assert bob.get(f"/games/{game}").status == 404


@pytest.mark.parametrize("typed", [str, lambda code: f"\ufeff {code.lower().replace('-', ' ')}\u00a0\r\n"])
def test_a_code_signs_in_only_the_browser_that_asked_and_leads_back(host, ann, bob, typed):
    invited(host)
    page = ask(ann, url="/new/race?option-first=blue")
    code = code_in(mail := mail_to(host, ANN))
    assert "not the code" in bob.send(ask(bob, BOB), code=code).text
    assert ann.send(page, code=typed(code)).url == "/new/race?option-first=blue"
    assert bob.get(link_in(mail)).status == 403


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_link_leads_back_to_a_shared_moment_in_whichever_browser_opens_it(host, ann, bob, elsewhere):
    game, opener = started(host), bob if elsewhere else ann
    moment = f"/games/{game}/replay?as=red&at=2"
    ask(ann, url=f"/signin?next={quote(moment)}")
    assert opener.send(opener.get(link_in(mail_to(host, ANN)))).url == moment


def test_the_code_of_an_earlier_request_still_counts(host, ann):
    invited(host)
    ask(ann)
    code = code_in(mail_to(host, ANN))
    assert "Your games" in ann.send(ask(ann), code=code).text


def test_wrong_guesses_kill_the_code_but_not_the_link(host, ann):
    invited(host)
    page, mail = ask(ann), mail_to(host, ANN)
    assert "8 letters" in ann.send(page, code="short").text
    answers = [ann.send(page, code=f"AAAA-AAA{n}").text for n in range(MOST_GUESSES)]
    assert "4 more times" in answers[0] and "Ask for a new one" in answers[-1]
    assert ann.send(page, code=code_in(mail)).status == 422
    assert "Your games" in ann.send(ann.get(link_in(mail))).text


def test_a_link_and_a_code_last_an_hour_and_a_late_mail_is_not_sent(host, home, ann, clock):
    invited(host)
    page, mail = ask(ann), mail_to(host, ANN)
    ask(ann)
    clock.advance(hours=1)
    assert (ann.get(link_in(mail)).status, ann.send(page, code=code_in(mail)).status) == (403, 422)
    assert (send_notices(host), take_mail(home)) == (0, [])


def test_the_answers_do_not_tell_who_is_known_here(app, host, home):
    invited(host)
    send_notices(host), take_mail(home)

    def answers(address):
        visitor = Visitor(app)
        page = ask(visitor, address)
        pages = [page, *(visitor.send(page, code="AAAAAAAA") for _ in range(6))]
        pages += [ask(visitor, address) for _ in range(5)]
        return [(each.status, each.url, each.text.replace(address, "")) for each in pages]

    known = answers(ANN)
    assert known == answers("eve@example.org")
    assert known[-1][0] == 429
    send_notices(host)
    assert {mail["To"] for mail in take_mail(home)} == {ANN}


def test_open_registration_admits_anybody_but_mails_only_so_many_strangers(open_host, home, monkeypatch):
    host = open_host(open_registration=True)
    monkeypatch.setattr(limits, "NEW_ADDRESSES", limits.Limit("newcomers", 1, limits.NEW_ADDRESSES.span, ""))
    eve = Visitor(create_app(host))
    assert "Start a game" in eve.sign_in(host, "eve@example.org").text
    for address in ("another@example.org", "eve@example.org"):
        host.sign_ins.ask(address, browser="b", client="c")
    send_notices(host)
    assert [mail["To"] for mail in take_mail(home)] == ["eve@example.org"]


def test_a_client_is_limited_across_restarts_and_ipv6_by_its_network(host, open_host, clock):
    def status(host, number, client):
        visitor = Visitor(create_app(host))
        visitor.client.environ_base["REMOTE_ADDR"] = client
        return ask(visitor, f"n{number}@example.org").response

    for number in range(limits.SIGN_INS_OF_A_CLIENT.most - 1):
        host.sign_ins.ask(f"n{number}@example.org", browser="b", client="2001:db8::/64")
    assert status(host, 1, "2001:db8::1").status_code == 200
    refused = status(open_host(), 2, "2001:db8::2")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "3600")
    assert status(host, 3, "2001:db8:1::1").status_code == 200
    clock.advance(hours=1)
    assert status(host, 4, "2001:db8::2").status_code == 200


def test_a_client_can_type_only_so_many_codes(host, ann):
    page = ask(ann)
    statuses = [ann.send(page, code=str(n)).status for n in range(limits.CODES_OF_A_CLIENT.most + 1)]
    assert statuses[-2:] == [422, 429]


def test_a_limit_never_allows_more_than_its_number_in_any_span(host, clock):
    limit, dice, allowed = limits.SIGN_INS_OF_AN_ADDRESS, random.Random(5), []
    for _ in range(80):
        clock.advance(minutes=dice.randrange(12))
        room = sum(clock() - time < limit.span for time in allowed) < limit.most
        try:
            host.sign_ins.ask(ANN, browser="b", client=str(dice.random()))
            allowed.append(clock())
            assert room
        except TooOften:
            assert not room
    assert 20 < len(allowed) < 80


def test_signing_in_never_leads_to_another_site(host, ann):
    ann.sign_in(host)
    for onward in ("//elsewhere.test", "https://elsewhere.test", "/\\elsewhere.test", "/\t/elsewhere.test", ""):
        assert ann.client.get("/signin", query_string={"next": onward}).location == "/"


def test_a_sign_in_mail_outlasts_an_outage_and_goes_before_the_games_mail(host, open_host, home, ann, clock):
    invited(host)
    ask(ann)
    first = host.outbox.lease_next()
    assert first.kind == "sign-in"
    host.outbox.failed(first, "421 try later")
    assert [trouble.address for trouble in host.mail_queue().troubles] == [ANN]
    clock.advance(minutes=1)
    mail = mail_to(open_host(), ANN)
    assert mail["Message-ID"] == first.message_id
    assert "Your games" in ann.send(ann.get(link_in(mail))).text


def test_no_secret_of_a_sign_in_rests_in_the_database_a_header_or_the_log(host, home, ann, caplog):
    caplog.set_level("DEBUG", "pbem")
    invited(host)
    ask(ann)
    mail = mail_to(host, ANN)
    token, code, stored = urlsplit(link_in(mail)).path.split("/")[-1], code_in(mail), database_bytes(home)
    ann.send(ann.get(link_in(mail)))
    places = (stored + database_bytes(home)).decode("latin-1") + caplog.text + " ".join(map(str, mail.values()))
    for secret in (token, code, re.sub("-", "", code), ann.client.get_cookie("pbem-account").value):
        assert secret not in places


def test_a_form_outlasts_a_sign_in_in_another_tab(host, ann):
    page = ann.take_seat(host, started(host), "red")
    ann.sign_in(host, ANN)
    assert "Accepted: step" in ann.send(page, text="step").text


def test_signing_out_kills_the_session_on_the_server(host, ann, bob):
    invited(host)
    page = ann.sign_in(host, ANN)
    bob.client.set_cookie("pbem-account", ann.client.get_cookie("pbem-account").value)
    assert "Your games" in bob.get("/").text
    ann.send(page)
    assert "Your games" not in bob.get("/").text


def test_signing_out_everywhere_ends_sessions_links_cookies_and_a_thiefs_move(app, host, ann, bob):
    game, phone, linked, waiting = started(host), Visitor(app), Visitor(app), Visitor(app)
    old = host.all_links(game)
    ann.sign_in(host, ANN), phone.sign_in(host, ANN), bob.sign_in(host, BOB), linked.take_seat(host, game, "red")
    host.contacts.move(game, "red", "thief@example.org")
    move = link_in(mail_to(host, "thief@example.org"))
    ask(waiting)
    unused = link_in(mail_to(host, ANN))
    assert "signed out everywhere" in ann.send(ann.get("/settings"), everywhere="yes").text
    assert [each.get(f"/games/{game}").status for each in (ann, phone, linked, bob)] == [404, 404, 404, 200]
    assert [waiting.get(url).status for url in (unused, move, f"/play/{old['red'].token}")] == [403] * 3
    assert host.all_links(game)["blue"] == old["blue"]
    assert "Waiting for you" in ann.sign_in(host, ANN).text


def test_the_host_signs_out_everywhere_too(host, ann, bob):
    game = host.create("race", {"red": "host", "blue": BOB})
    kept, printed = host.kept_links(game)["red"].token, host.sign_in_link().token
    ann.sign_in(host), bob.sign_in(host)
    ann.send(ann.get("/settings"), everywhere="yes")
    assert [bob.get(url).status for url in ("/host", f"/play/{kept}", f"/signin/{printed}")] == [403] * 3


def test_a_dead_seat_link_offers_to_sign_in_and_passes_its_token_no_further(open_host):
    page = Visitor(create_app(open_host())).get("/play/" + "a" * 32)
    assert page.status == 403 and "/signin" in page.links and "a" * 32 not in page.html
