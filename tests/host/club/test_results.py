"""Every game that really ends gets one result, which says whom it counts for and whether it is rated."""

import pytest

from pbem.errors import BadRequest
from pbem.host import RATED, Terms
from pbem.store.members import members_among
from tests.support import forking, timekeeping, upgrading
from tests.support.club import account_of, beat, join_club, ratings_of, result_of
from tests.support.hosting import ANN, BOB, play, sql, started, stored
from tests.support.restoring import sites  # noqa: F401
from tests.web.visitor import mail_to, words_of

CAT = "cat@example.org"


def outcomes(host, game):
    return {seat: row.outcome for seat, row in result_of(host, game)[1].items()}


def test_a_rated_game_says_so_in_its_log_and_invitation_and_counts_for_its_players(host, home):
    ann, bob = join_club(host, ANN), join_club(host, BOB)
    plain = host.create("race", {"red": ANN, "blue": BOB})
    assert RATED not in words_of(mail_to(host, BOB)) and "rated" not in stored(home, plain)[0].body
    game = host.start(Terms("race", rated=True), {"red": ANN, "blue": BOB})
    assert RATED in words_of(mail_to(host, BOB)) and stored(home, game)[0].body["rated"] is True
    forking.join(host, game)
    assert result_of(host, game) == (None, None)
    play(host, game, "blue", "resign confirm")
    result, seats = result_of(host, game)
    assert (result.rated, result.kind, result.winner, result.reason) == (True, "people", "red", "resignation")
    assert [(seat.member, seat.outcome) for seat in seats.values()] == [(bob.id, "lost"), (ann.id, "won")]
    assert forking.verified(host, game).ok


@pytest.mark.parametrize(
    ("blue", "why"), [("bot", "computer"), (ANN, "one person"), ("Ann+blue@example.org", "one person")]
)
def test_no_rated_game_starts_against_the_computer_or_oneself(host, blue, why):
    with pytest.raises(BadRequest, match=why):
        host.create("race", {"red": ANN, "blue": blue}, rated=True)
    assert not host.games()


def test_what_goes_with_a_new_game_is_stored_with_it_or_not_at_all(host):
    def refuse(tx, game):
        raise BadRequest("Taken.")

    with pytest.raises(BadRequest, match="Taken"):
        host.start(Terms("race"), {"red": ANN, "blue": BOB}, also=refuse)
    assert not host.games()


def test_a_take_back_is_one_rated_game_and_a_later_fork_is_not_rated(open_host, home):
    host = open_host(forking.MODULES)
    first = forking.under_way(host, rated=True)
    second = forking.taken_back(host, first, host.fork_points(first)[0])
    assert host.game(second).rated
    forking.join(host, second)
    play(host, second, "red", "resign confirm")
    assert sql(home, "SELECT game, first_game, rated FROM results") == [(second, first, True)]
    fork = host.fork(second, host.fork_points(second)[0], forking.SEATS)
    assert not host.game(fork).rated
    forking.join(host, fork)
    again = forking.taken_back(host, fork, host.fork_points(fork)[0])
    forking.join(host, again)
    play(host, again, "red", "resign confirm")
    assert (result_of(host, again)[0].kind, result_of(host, again)[0].rated) == ("fork", False)


def test_an_upgrade_is_one_rated_game_under_the_newer_revision(open_host, home):
    first = started(open_host(upgrading.build(1)), rated=True)
    host = open_host(upgrading.build(2))
    play(host, second := upgrading.upgraded(host, first), "red", "resign confirm")
    assert sql(home, "SELECT game, revision, rated FROM results") == [(second, 2, True)]


@pytest.mark.parametrize("stays_away", [False, True])
def test_a_restored_game_is_rated_once_and_staying_away_from_it_escapes_no_loss(host, sites, stays_away):
    bob, _, first = join_club(host, BOB), beat(host, ANN, BOB), started(host, rated=True)
    host = sites.restored(sites.back_up(host))
    (game,) = (info.id for info in host.games() if info.status == "joining")
    if stays_away:
        host.substitute(game, "blue", CAT)
    forking.join(host, game)
    play(host, game, "blue", "resign confirm")
    host.old_results.fill_in()
    assert result_of(host, first) == (None, None) and result_of(host, game)[0].first_game == first
    assert ratings_of(host, "race")[bob.id].lost == 2 and len(ratings_of(host, "race")) == 2


def test_a_rematch_is_rated_as_its_game_was(host):
    for rated in (True, False):
        again = host.rematches.start(host.game(beat(host, ANN, BOB, rated=rated)), forking.SEATS, mailed=True)
        assert host.game(again).rated == rated


@pytest.mark.parametrize(("resigns", "rated"), [("red", True), ("blue", False)])
def test_whoever_leaves_a_seat_can_still_lose_by_it_but_not_win(host, resigns, rated):
    ann, cat, game = join_club(host, ANN), join_club(host, CAT), started(host, rated=True)
    play(host, game, "red", f"substitute {CAT} confirm")
    play(host, game, resigns, "resign confirm")
    result, seats = result_of(host, game)
    assert (result.rated, bool(result.why_unrated)) == (rated, not rated)
    assert (seats["red"].member, seats["red"].substitute) == (ann.id, cat.id)


def test_a_seat_passed_on_before_it_was_joined_is_wholly_its_new_players(host):
    cat, game = join_club(host, CAT), host.create("race", forking.SEATS, rated=True)
    host.substitute(game, "red", CAT)
    forking.join(host, game)
    play(host, game, "blue", "resign confirm")
    result, seats = result_of(host, game)
    assert result.rated and (seats["red"].member, seats["red"].substitute) == (cat.id, None)


def test_a_game_is_not_rated_once_the_computer_has_had_a_seat(host):
    game = started(host, rated=True)
    for holder in ("bot", CAT):
        host.substitute(game, "blue", holder)
    play(host, game, "blue", "resign confirm")
    assert (result_of(host, game)[0].kind, result_of(host, game)[0].rated) == ("computer", False)


def test_a_loss_on_time_is_rated(open_host):
    host = open_host(timekeeping.MODULES)
    game = host.start(host.read_terms(host.modules["race"], "", {}, TIMED), forking.SEATS)
    forking.join(host, game)
    timekeeping.let_pass(host, hours=2)
    assert result_of(host, game)[0].rated and outcomes(host, game) == {"red": "lost", "blue": "won"}


TIMED = {"time": "1h", "timeout": "forfeit", "rated": "yes"}


def test_an_abandoned_game_has_no_outcome_even_if_it_cannot_be_opened(open_host):
    games = [started(host := open_host(), rated=True) for _ in range(2)]
    host.seating.abandon(games[0])
    open_host({}).seating.abandon(games[1])
    for game in games:
        assert not result_of(host, game)[0].rated and outcomes(host, game) == {"red": "", "blue": ""}


def test_deleting_an_account_loses_its_games_and_leaves_a_nameless_member(host, home):
    bob, won, running = join_club(host, BOB), beat(host, BOB, ANN), started(host, rated=True)
    host.seating.delete(account_of(host, BOB))
    assert result_of(host, won)[1]["red"].member == result_of(host, running)[1]["blue"].member == bob.id
    assert result_of(host, running)[0].rated and outcomes(host, running)["blue"] == "lost"
    assert (
        host.storage.read_once(lambda tx: members_among(tx, [bob.id]))[bob.id].label == f"Former member #{bob.id[:4]}"
    )
    assert "bob" not in str(sql(home, "SELECT * FROM members")).lower()
    assert join_club(host, BOB).id != bob.id


def test_the_host_stays_a_member_when_an_account_that_shared_a_seat_of_theirs_is_deleted(host, home):
    own, game = host.accounts.signed_in(host.sign_ins.by_link(host.sign_in_link().token)), started(host, red="host")
    host.accounts.rename(own, "Hal")
    sql(home, "UPDATE seats SET address = ? WHERE game = ? AND seat = 'red'", CAT, game)  # as a confirmed move does
    host.seating.delete(account_of(host, CAT))
    assert host.members.of(own).name == "Hal"


def test_a_guest_finds_their_results_on_becoming_a_member(host):
    guest = result_of(host, beat(host, "Ann@example.org", BOB))[1]["red"].member
    assert host.members.of(account_of(host, ANN)) is None and host.members.count() == 0
    assert join_club(host, ANN).id == guest


def test_members_whose_names_look_alike_are_told_apart(host):
    ids = [join_club(host, *each).id for each in ((ANN, "Ann Lee"), (BOB, "ann\u200b lée"), (CAT, "Cat"))]
    found = host.storage.read_once(lambda tx: members_among(tx, ids))
    assert [found[each].label.partition(" #")[2] for each in ids] == [ids[0][:4], ids[1][:4], ""]
    host.seating.remove(BOB)
    assert [each.label for each in host.members.by_name(0, 9)] == ["Ann Lee", "Cat"]


def test_the_sweep_writes_the_same_results_as_the_games_ends_did(host, home):
    beat(host, ANN, BOB), started(host), host.seating.abandon(started(host, blue="bot"))
    tables = ("result_seats", "results")
    written = [sorted(sql(home, f"SELECT * FROM {table}")) for table in tables]
    for table in tables:
        sql(home, f"DELETE FROM {table}")
    for _ in range(2):
        host.old_results.fill_in()
        assert [sorted(sql(home, f"SELECT * FROM {table}")) for table in tables] == written
    assert len(written[1]) == 2
