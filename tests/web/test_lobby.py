"""My games, and starting, declining and repeating one."""

import dataclasses

import pytest
from sqlalchemy import Engine, event

from pbem.engine.contract import Option, Seating
from pbem.engine.errors import SetupError
from pbem.host import clock_from
from pbem.host.accounts import limits
from pbem.mail.notifier import send_notices
from pbem.web import create_app
from tests.support.hosting import ANN, BOB, play, sql, stored, take_mail
from tests.support.toy import RACE, RaceRules
from tests.web.visitor import Visitor, invited, mail_to, started, words_of

pytestmark = pytest.mark.long


def game_of(page):
    return page.url.split("/")[2].partition("?")[0]


def holders(host, game):
    return {seat.seat: seat.address or seat.holder for seat in host.game(game).seats}


def ended(host, **terms):
    game = host.create("race", terms.pop("seats", {"red": ANN, "blue": BOB}), **terms)
    for due in host.game(game).due:
        play(host, game, due.seat, "join a phrase")
    play(host, game, "red", "resign confirm")
    return game


@pytest.fixture
def member(host, ann):
    """Ann, whom the host has invited to the site, signed in."""
    host.accounts.invite(ANN)
    ann.sign_in(host, ANN)
    return ann


def test_games_that_wait_for_me_come_first_and_the_longest_waiting_at_the_top(host, ann, clock):
    made = {}
    for name in ("old", "new", "running", "invited", "ended"):
        clock.advance(hours=1)
        made[name] = {"invited": invited, "ended": ended}.get(name, started)(host)
    play(host, made["running"], "red", "done")
    others = host.create("race", {"red": BOB, "blue": "bot"}, public=False)
    text = ann.sign_in(host, ANN).text
    assert sorted(made, key=lambda name: text.index(made[name])) == ["old", "new", "invited", "running", "ended"]
    assert others not in text and BOB not in text


@pytest.mark.only_on("sqlite")
def test_my_games_are_found_by_index_whatever_the_case_of_the_address(host, home, ann):
    game = host.create("race", {"red": "Ann@example.org", "blue": BOB}, public=False)
    ann.sign_in(host, ANN)
    asked = []

    def note(connection, cursor, statement, values, *_):
        if "FROM seats" in statement:
            asked.append((statement, values))

    event.listen(Engine, "before_cursor_execute", note)
    try:
        assert game in ann.get("/").text
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    plans = str([sql(home, f"EXPLAIN QUERY PLAN {statement}", *values) for statement, values in asked])
    assert "ix_seats_address" in plans and "SCAN seats" not in plans


def test_a_deadline_is_shown_with_the_game(host, ann):
    game = host.create("race", {"red": ANN, "blue": "bot"}, clock=clock_from({"time": "3d"}))
    play(host, game, "red", "join a phrase")
    assert "Deadline in 3 days" in ann.sign_in(host, ANN).text


def test_anybody_finds_the_public_games_that_have_begun(host, ann):
    games = [started(host, public=True), ended(host), started(host), invited(host, public=True)]
    page = ann.get("/")
    assert [game in page.text for game in games] == [True, True, False, False]
    assert "@example.org" not in page.html


def test_a_player_invites_another_and_gets_only_their_own_seat(host, member):
    member.send(member.get("/settings"), name="Ann Lee")
    page = member.send(member.get("/new/race"), address_blue=BOB)
    game = game_of(page)
    assert (holders(host, game), host.game(game).public) == ({"red": ANN, "blue": BOB}, False)
    assert member.get(f"/games/{game}?seat=blue").url == f"/games/{game}?seat=red"
    told = words_of(mail_to(host, BOB))
    assert "started by Ann Lee." in told and ANN not in told


def test_a_player_cannot_seat_the_host_or_only_others(host, member):
    form = member.get("/new/race")
    assert "not an e-mail address" in member.send(form, address_blue="host").text
    assert "Give the e-mail address" in member.send(form, holder_blue="host").text
    assert "Take a seat yourself" in member.send(form, holder_red="bot", address_blue=BOB).text
    assert host.games() == []


@pytest.mark.parametrize("other", ["me", "bot"])
def test_a_game_alone_sends_no_mail_until_its_player_asks(host, home, member, other):
    game = game_of(member.send(member.get("/new/race"), holder_blue=other))
    for due in host.game(game).due:
        play(host, game, due.seat, "join a phrase")
    assert send_notices(host) == 0
    assert member.get(f"/games/{game}?seat=blue").url.endswith("blue" if other == "me" else "red")
    member.send(member.get(f"/games/{game}/mail?seat=red"), cadence="immediate")
    play(host, game, "red", "done")
    host.bots.play()
    send_notices(host)
    assert [mail["To"] for mail in take_mail(home)] == [ANN]


def test_a_solo_seat_that_is_given_away_is_lost_and_its_substitute_is_mailed(host, member):
    game = game_of(member.send(member.get("/new/race"), holder_blue="me"))
    play(host, game, "blue", "join a phrase"), play(host, game, "red", "join a phrase")
    play(host, game, "blue", f"substitute {BOB} confirm")
    assert member.get(f"/games/{game}?seat=blue").url.endswith("red")
    assert "You now play the Blue seat" in words_of(mail_to(host, BOB))


def test_games_and_invitations_are_limited_and_a_refused_form_costs_nothing(host, member, clock, monkeypatch):
    monkeypatch.setattr(limits, "GAMES", dataclasses.replace(limits.GAMES, most=3))
    monkeypatch.setattr(limits, "INVITATIONS", dataclasses.replace(limits.INVITATIONS, most=2))
    form = member.get("/new/race")
    assert member.send(form, address_blue=BOB, option_first="nobody").status == 422
    pages = [member.send(member.get("/new/race"), address_blue=BOB) for _ in range(3)]
    pages += [member.send(member.get("/new/race"), holder_blue="bot") for _ in range(2)]
    assert [page.status for page in pages] == [200, 200, 429, 200, 429]
    assert "You can invite 2 players a day. Try again in 24 hours." in pages[2].text
    clock.advance(days=1)
    assert member.send(form, address_blue=BOB).status == 200


def test_a_player_with_many_seats_or_many_accounts_cannot_have_more_mail_sent(host, member, monkeypatch):
    monkeypatch.setattr(limits, "SEAT_MOVES", dataclasses.replace(limits.SEAT_MOVES, most=1))
    monkeypatch.setattr(limits, "ALL_INVITATIONS", dataclasses.replace(limits.ALL_INVITATIONS, most=1))
    game = game_of(member.send(member.get("/new/race"), holder_blue="me"))
    moves = [member.send(member.get(f"/games/{game}/mail?seat={seat}"), address=BOB) for seat in ("red", "blue")]
    games = [member.send(member.get("/new/race"), address_blue=BOB) for _ in range(2)]
    assert [page.status for page in (*moves, *games)] == [200, 422, 200, 429]


def test_declining_ends_the_game_and_tells_the_others(host, home, bob):
    game = invited(host)
    play(host, game, "red", "join a phrase")
    page = bob.sign_in(host, BOB)
    form = next(form for form in page.forms if "decline" in form["action"])
    assert "called off" in bob.post(form).text
    assert host.game(game).result.reason == "abandoned"
    assert "The Blue player has called off the game." in words_of(mail_to(host, ANN))
    assert bob.get(f"/games/{game}").status == 200


def test_a_games_creator_is_not_told_of_an_invitation(member):
    for page in (member.send(member.get("/new/race"), address_blue=BOB), member.get("/")):
        assert any("decline" in form["action"] for form in page.forms)
        assert "Decline" not in page.text and "invitation" not in page.text.lower()


def test_a_game_that_has_begun_cannot_be_declined(host, bob):
    game = invited(host)
    form = next(form for form in bob.sign_in(host, BOB).forms if "decline" in form["action"])
    play(host, game, "red", "join a phrase"), play(host, game, "blue", "join a phrase")
    assert "has begun" in bob.post(form).text
    assert host.game(game).status == "playing"


def rematch(visitor, game, **fields):
    form = next(form for form in visitor.get(f"/games/{game}").forms if "rematch" in form["action"])
    return form, visitor.post(form, **fields)


@pytest.mark.parametrize(("swap", "mine"), [({}, "red"), ({"swap": "yes"}, "blue")])
def test_a_rematch_keeps_the_terms_is_made_once_and_gives_one_seat(host, home, ann, bob, swap, mine):
    game = ended(host, options={"first": "blue"}, public=False, clock=clock_from({"time": "2d"}), data={"goal": 4})
    ann.sign_in(host, ANN), bob.sign_in(host, BOB)
    bobs = next(form for form in bob.get(f"/games/{game}").forms if "rematch" in form["action"])
    page = rematch(ann, game, **swap)[1]
    again, theirs = host.game(game_of(page)), "blue" if mine == "red" else "red"
    assert (again.options, again.public, again.clock) == ({"first": "blue"}, False, clock_from({"time": "2d"}))
    assert b'"goal":4' in stored(home, again.id)[0].line
    assert holders(host, again.id) == {mine: ANN, theirs: BOB}
    assert ann.get(f"/games/{again.id}?seat={theirs}").url.endswith(mine)
    assert BOB not in page.html
    assert bob.post(bobs).url == f"/games/{again.id}?seat={theirs}"
    assert len(host.games()) == 2


def test_a_declined_rematch_can_be_asked_for_again(host, ann):
    game = ended(host)
    ann.sign_in(host, ANN)
    first = game_of(rematch(ann, game)[1])
    host.seating.decline(first, "blue")
    assert game_of(rematch(ann, game)[1]) not in (game, first)


def test_a_rematch_needs_the_end_and_the_seats_own_account(host, ann, bob):
    game, running = ended(host), started(host)
    ann.sign_in(host, ANN)
    form = rematch(ann, game)[0]
    assert "once this game is over" in ann.post(form | {"action": f"/games/{running}/rematch"}).text
    bob.sign_in(host), bob.take_seat(host, game, "blue")
    bobs = next(each for each in bob.get(f"/games/{game}").forms if "csrf_token" in each["fields"])
    assert bob.post(bobs | {"action": f"/games/{game}/rematch"}).status == 403


def test_notes_are_the_seats_own_and_do_not_pass_to_a_substitute(app, host, home, ann, bob):
    game, note = started(host, public=True), "</textarea><b>flank left</b>"
    page = ann.send(ann.take_seat(host, game, "red"), notes=f"{note}\r\nthen wait")
    assert note in page.text + page.boxes["notes"] and note not in page.html
    assert "flank" not in bob.take_seat(host, game, "blue").html + Visitor(app).get(f"/games/{game}").html
    refused = ann.send(page, notes="x" * 20_001)
    assert (refused.status, len(refused.box)) == (400, 20_001)
    host.substitute(game, "red", "cy@example.org")
    assert "flank" not in Visitor(app).take_seat(host, game, "red").html + str(sql(home, "SELECT * FROM seats"))


class Named(RaceRules):
    def __init__(self, revision, options, data):
        super().__init__(revision, {"first": "red"}, data)
        self.seats = {seat: seat for seat in (*options["sides"].split(", "), "umpire")}


def name_seats(options):
    if "," not in options["sides"]:
        raise SetupError("Name two sides or more.")
    return Seating(tuple(options["sides"].split(", ")), ("umpire",))


def test_the_form_serves_typed_options_named_seats_and_optional_ones(open_host):
    sides = Option("sides", "Sides", {}, "red, blue")
    module = dataclasses.replace(RACE, options=(sides,), build=Named, optional_seats=("umpire",), name_seats=name_seats)
    host = open_host({"race": module})
    ann = Visitor(create_app(host))
    assert "against the computer" not in ann.sign_in(host).text
    form = ann.get("/new/race")
    assert "computer" not in form.text
    assert "Name two sides" in ann.send(form, option_sides="one").text
    form = ann.send(form, option_sides="Red, Green", address_blue=BOB)
    assert "changed the seats" in form.text and host.games() == []
    assert holders(host, game_of(ann.send(form, address_green=BOB))) == {"red": "host", "green": BOB}
    assert "two seats" in ann.send(form, address_green=BOB, holder_umpire="me").text
    page = ann.send(form, address_green=BOB, holder_umpire="invite", address_umpire=ANN)
    assert holders(host, game_of(page)) == {"red": "host", "green": BOB, "umpire": ANN}
