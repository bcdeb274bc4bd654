"""Ratings follow from the results alone."""

import random
from datetime import UTC, datetime, timedelta
from math import exp, hypot, sqrt

import pytest

from pbem.host import Host, Settings
from pbem.host.club.ladder import Ladder, Rating
from pbem.store.result_lists import RatedSeat
from tests.support import forking
from tests.support.club import account_of, beat, join_club, ratings_of, result_of
from tests.support.hosting import ANN, BOB, play, seated, started
from tests.web.visitor import code_in, mail_to

CAT, DAN = "cat@example.org", "dan@example.org"


def after(ratings, **sides):
    """Each side is its players' one-letter names, and its outcome."""
    now = datetime(2026, 1, 1, tzinfo=UTC)
    seats = [RatedSeat(now, "g", side, who, outcome) for side, (team, outcome) in sides.items() for who in team]
    return Ladder(ratings).after(seats).ratings


def test_a_win_moves_both_ratings_as_the_published_formula_says():
    rated = after({"a": Rating(1400, 200), "b": Rating(1600, 100)}, red=("a", "won"), blue=("b", "lost"))
    doubts = hypot(200, 10) ** 2, hypot(100, 10) ** 2
    c = sqrt(sum(doubts) + 2 * 125**2)
    surprise = 1 - 1 / (1 + exp(200 / c))
    assert rated["a"].points == pytest.approx(1400 + doubts[0] / c * surprise)
    assert rated["b"].points == pytest.approx(1600 - doubts[1] / c * surprise)
    assert rated["a"].deviation < 200 and (rated["a"][2:], rated["b"][2:]) == ((1, 0, 0), (0, 0, 1))


def test_a_draw_brings_two_ratings_nearer_and_leaves_equal_ones():
    rated = after({"a": Rating(1400), "b": Rating(1600)}, red=("a", "drew"), blue=("b", "drew"))
    assert 1400 < rated["a"].points < 1500 < rated["b"].points < 1600
    assert after({}, red=("a", "drew"), blue=("b", "drew"))["a"].points == pytest.approx(1500)


def test_a_larger_team_is_no_favourite_and_its_players_share_the_change():
    assert [round(each.points) for each in after({}, red=("a", "drew"), blue=("bcd", "drew")).values()] == [1500] * 4
    rated = after({}, red=("a", "won"), blue=("bcd", "lost"))
    assert rated["b"] == rated["c"] and rated["a"].points - 1500 == pytest.approx(3 * (1500 - rated["b"].points))
    assert after({}, red=("a", "won"), blue=("bb", "lost")) == after({}, red=("a", "won"), blue=("b", "lost"))


def test_of_three_sides_the_losers_tie_in_whatever_order_they_sit():
    rated = after({}, red=("a", "lost"), blue=("b", "won"), green=("c", "lost"))
    assert rated["a"].points == pytest.approx(rated["c"].points) and rated["a"].points < 1500 < rated["b"].points


def test_a_side_that_resigned_loses_to_those_that_drew_and_an_umpire_has_no_rating(open_host, home):
    host = open_host(None)
    ann, bob, cat = (join_club(host, each).id for each in (ANN, BOB, CAT))
    seats = {"a": ANN, "b": BOB, "c": CAT, "umpire": DAN}
    game = seated(host, "tabletop", seats, options={"sides": "a, b, c"}, rated=True)
    for seat, line in (("c", "resign confirm"), ("a", "offer draw"), ("b", "accept draw")):
        play(host, game, seat, line)
    assert [seat.outcome for seat in result_of(host, game)[1].values()] == ["drew", "drew", "lost", ""]
    rated = ratings_of(host, "tabletop")
    assert rated.keys() == {ann, bob, cat} and rated[cat].points < 1500 < rated[ann].points


@pytest.mark.parametrize("seed", range(2))
def test_the_running_figures_equal_a_rebuild_whatever_the_order_in_which_games_are_committed(open_host, clock, seed):
    chance, workers, start = random.Random(seed), (open_host(), open_host()), clock()
    games = [started(workers[0], *chance.sample((ANN, BOB, CAT), 2), rated=True) for _ in range(6)]
    ends = {game: chance.randrange(4) for game in games}  # some in the same second
    for game in games:
        clock.now = start + timedelta(seconds=ends[game])
        play(chance.choice(workers), game, chance.choice(("red", "blue")), "resign confirm")
        assert ratings_of(chance.choice(workers), "race") == ratings_of(workers[0], "race", afresh=True)
    with workers[1].storage.read() as tx:
        assert list(workers[1].ratings.ladder(tx, "race").changes) == sorted(games, key=lambda each: (ends[each], each))


def test_only_rated_games_count_and_only_members_with_five_have_a_rank(host):
    ann, _, cat = (join_club(host, each) for each in (ANN, BOB, CAT))
    beat(host, BOB, ANN, rated=False), beat(host, CAT, DAN)
    for _ in range(5):
        beat(host, ANN, BOB)
    standings, count = host.ratings.standings("race", "", 0, 9)
    assert ([(each.rank, each.member.name) for each in standings], count) == (
        [(1, "Ann"), (2, "Bob"), (None, "Cat")],
        3,
    )
    assert str(ratings_of(host, "race")[cat.id]) == "1560?"
    before = ratings_of(host, "race")
    host.seating.delete(account_of(host, BOB))
    assert (
        ratings_of(host, "race", afresh=True) == before and host.ratings.standings("race", "", 0, 9)[0][0].member == ann
    )


def test_a_rating_follows_its_account_to_a_new_address_and_takes_in_a_guests_games_there(host):
    ann = join_club(host, ANN)
    beat(host, ANN, BOB), beat(host, CAT, BOB)
    assert ratings_of(host, "race")[ann.id].won == 1
    host.accounts.ask_to_move(account := account_of(host, ANN), CAT)
    host.accounts.move(account, code_in(mail_to(host, CAT)), session="")
    assert host.members.of(account_of(host, CAT)) == ann and ratings_of(host, "race")[ann.id].won == 2


def test_an_import_of_a_rated_game_is_not_rated(open_host, tmp_path, clock):
    with Host(Settings(tmp_path / "other"), forking.MODULES, clock) as other:
        log = other.export(beat(other, ANN, BOB), None)
    host = open_host(forking.MODULES)
    host.import_log(log)
    host.old_results.fill_in()
    assert [info.rated for info in host.games()] == [False] and ratings_of(host, "race") == {}
