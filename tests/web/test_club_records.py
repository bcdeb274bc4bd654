"""A member's page, ratings and statistics, on the site and by mail: what each reader is shown."""

import re

import pytest

from pbem.cli import main
from pbem.errors import BadRequest
from pbem.host import NO_SITE, RATED
from pbem.mail.receiver import receive
from tests.support.by_mail import Post, text
from tests.support.club import beat, join_club
from tests.support.forking import join
from tests.support.hosting import ANN, BOB, play, sql, started
from tests.support.replies import letters, reply
from tests.web.browsing import PHONE, assert_accessible, browser, serve, tabs  # noqa: F401
from tests.web.every_form import as_ann
from tests.web.visitor import Visitor

pytestmark = pytest.mark.long

CAT = "cat@example.org"


def signed_in(app, host, address):
    (visitor := Visitor(app)).sign_in(host, address)
    return visitor


def test_an_account_joins_by_a_name_and_a_rated_game_says_so_before_anybody_joins_it(app, host):
    started(host)
    ann, bob = signed_in(app, host, ANN), signed_in(app, host, BOB)
    asked = ann.get("/club/members")
    assert "Join the club" in asked.text and ann.send(asked, name=" ").status == 422
    assert "You are Ann <i>" in ann.send(asked, name="Ann <i>", key="another").text
    form = ann.get("/new/race")
    refused = ann.send(form, holder_blue="bot", rated="yes")
    assert refused.status == 422 and "cannot be rated" in refused.text
    game = ann.send(refused, address_blue=BOB, holder_blue="invite").url.split("/")[2].partition("?")[0]
    assert RATED in bob.get(f"/games/{game}").text and "Rated" in bob.get("/").text
    join(host, game)
    assert "This game is rated." in bob.get(f"/games/{game}").text


def test_an_account_that_has_a_name_and_is_no_member_joins_with_one_press(app, host):
    join_club(host, ANN), host.seating.remove(ANN), host.accounts.invite(ANN)
    asked = (ann := signed_in(app, host, ANN)).get("/club")
    assert 'value="Ann"' in asked.html and "You are Ann" in ann.send(asked, name="Ann").text


def test_the_command_line_starts_a_rated_game_only_when_asked(open_host):
    seats = ["new", "tabletop", "--seat", f"red={ANN}", "--seat"]
    statuses = [
        main([*seats, *more]) for more in ([f"blue={BOB}"], [f"blue={BOB}", "--rated"], ["blue=bot", "--rated"])
    ]
    assert statuses == [0, 0, 2] and sorted(info.rated for info in open_host(None).games()) == [False, True]


def test_a_page_is_for_members_unless_opened_and_lists_a_private_game_only_for_its_players(app, host):
    members = [join_club(host, each) for each in (ANN, BOB, CAT)]
    public, private = beat(host, ANN, BOB), beat(host, BOB, ANN, public=False)
    ann, bob, cat = (signed_in(app, host, each) for each in (ANN, BOB, CAT))
    path, stranger = f"/club/members/{members[0].id}", Visitor(app)
    assert stranger.get(path).url.startswith("/signin") and cat.get("/club/members/none").status == 404
    assert "Won by resignation as Red against Bob Rating +60" in cat.get(path).text
    assert private in bob.get(path).html and "private" in bob.get(path).text
    assert "Anybody can now" in ann.send(ann.get(path), public="yes").text
    for page in (cat.get(path), stranger.get(path)):
        assert public in page.html and private not in page.html and "private" not in page.text
        assert "@" not in page.text and not re.search(r"\d\d:\d\d", page.text)
    assert "Bob" not in stranger.get(path).html and members[1].id not in stranger.get(path).html
    ann.send(ann.get(path), public="no")
    assert stranger.get(path).url.startswith("/signin")
    assert "Ann 1491?" in cat.get("/club/ratings/race").text and "AnnBobCat" in cat.get("/club/members").text
    assert (
        "2 games" in cat.get("/club/statistics/race").text and "1 game." in stranger.get("/club/statistics/race").text
    )


def test_long_lists_of_finished_games_are_paged_and_lose_none(app, host, monkeypatch):
    monkeypatch.setattr("pbem.web.lobby._FINISHED_SHOWN", 2)
    monkeypatch.setattr("pbem.web.club.records.RESULTS_ON_A_PAGE", 2)
    games, running = [beat(host, ANN, BOB) for _ in range(3)], started(host)
    profile, ann = f"/club/members/{join_club(host, ANN).id}", signed_in(app, host, ANN)
    for path in ("/", profile):
        pages = [ann.get(f"{path}?page={number}") for number in (1, 2)]
        assert [[game in page.html for game in games] for page in pages] == [[False, True, True], [True, False, False]]
    assert "Finished 3" in ann.get("/").text and running in ann.get("/?page=2").html
    assert ann.get(f"{profile}?page=3").status == 404


def test_a_member_of_a_site_with_no_pages_reads_it_all_by_mail(open_host):
    post = Post(host := open_host(base_url=NO_SITE))
    bob, _ = (join_club(host, each, "Bob") for each in (BOB, CAT))
    join_club(host, ANN), beat(host, BOB, ANN), started(host)
    post.send(post.to(ANN), "mail account")
    answer = post.send(post.other(ANN), f"ratings race\nstatistics race\nmember Bob #{bob.id[:4]}\nmember bob")
    for words in ("1560?", "Too few to show", "Won by resignation as Red against Ann (+60)", "Say which: Bob #"):
        assert words in text(answer)
    assert "http" not in text(answer) and BOB not in text(answer)
    post.send(answer, f"new race red=me blue={BOB} rated=yes")
    assert RATED in text(post.other(BOB))


def test_the_pages_fit_a_phone(host, serve, tabs):
    serve(host)
    page = tabs(PHONE)
    ann, _ = join_club(host, ANN), join_club(host, BOB, "Bob" + "b" * 57)
    for winner, loser in [(ANN, BOB)] * 5 + [(BOB, ANN)]:
        beat(host, winner, loser)
    play(host, started(host, blue="bot"), "red", "resign confirm")
    as_ann(host, page)
    for path in ("", "/members", f"/members/{ann.id}", "/ratings/race", "/statistics/race"):
        assert page.goto(f"{host.base_url}/club{path}").ok
        assert_accessible(page)


def test_a_name_cannot_be_an_address_however_its_sign_is_written(host):
    for sign in ("@", "\uff20", "\ufe6b", "\u200b@"):
        with pytest.raises(BadRequest, match="cannot be an e-mail address"):
            join_club(host, ANN, f"ann{sign}example.org")
    assert join_club(host, ANN, "\uff21nn \uff20 home").name == "\uff21nn \uff20 home"


@pytest.mark.parametrize(
    ("sender", "name"), [(ANN, "Ann Lee"), (f'"{ANN}" <{ANN}>', "Ann Lee"), (f"Annie <{ANN}>", "Annie")]
)
def test_a_member_whose_mail_gives_no_name_joins_under_their_own(host, sender, name):
    join_club(host, ANN, "Ann Lee")
    game = host.create("race", {"red": ANN, "blue": BOB})
    receive(host, reply(next(each for each in letters(host) if each.address == ANN), "join my phrase", sender))
    assert host.seat_view(game, "red").players["red"] == name


def test_a_member_opens_and_closes_their_page_by_mail(host):
    post, ann = Post(host), join_club(host, ANN)
    started(host)
    post.send(post.to(ANN), "mail account")
    answer = post.send(post.other(ANN), "set record anybody")
    assert "Anybody can now" in text(answer) and host.profiles.of(ann.id, None, 0, 1).member.id == ann.id
    assert "Only members" in text(post.send(answer, "set record members")) and not host.profiles.of(ann.id, None, 0, 1)


def test_the_name_of_an_account_outside_the_club_is_not_logged_unasked(host, home):
    join_club(host, ANN, "Ann Lee")
    sql(home, "DELETE FROM members")  # as after an upgrade from 0.1.0
    game = host.create("race", {"red": ANN, "blue": BOB})
    receive(host, reply(next(each for each in letters(host) if each.address == ANN), "join my phrase", ANN))
    assert host.seat_view(game, "red").players["red"] == "red"
