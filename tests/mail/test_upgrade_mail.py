"""Players hear once of a newer revision, and can agree to it and play on by mail alone."""

import pytest

from pbem.cli.jobs import run_once
from pbem.mail.notifier import send_notices
from pbem.mail.receiver import receive
from tests.support.forking import SEATS, finished, join, squares, taken_back, under_way
from tests.support.hosting import ANN, BOB, play, started, stored, take_mail
from tests.support.replies import letters, reply
from tests.support.upgrading import build, upgraded
from tests.web.visitor import words_of

CHANGE = "Each walk ends with a free square."


@pytest.fixture
def old(open_host):
    return open_host(build(1))


@pytest.fixture
def host(open_host):
    return open_host(build(2))


@pytest.fixture
def game(old):
    game = under_way(old)
    letters(old)
    return game


def sent(host):
    send_notices(host)
    return [(mail["To"], words_of(mail)) for mail in take_mail(host.settings.home)]


def announced(host):
    host.announce_revisions(lambda: False)
    return sorted((each.seat_view.game, each.address) for each in letters(host) if each.kind == "new revision")


def test_each_player_is_told_once_what_a_revision_changes(open_host, old, host, game, home):
    assert announced(old) == []
    run_once(host)
    mails = take_mail(home)
    assert [mail["To"] for mail in mails] == [ANN, BOB]
    for words in map(words_of, mails):
        assert "There is a newer revision" in words and CHANGE in words and '"offer upgrade 2"' in words
    assert "azure" not in words_of(mails[0]) and announced(host) == announced(open_host(build(2))) == []
    play(host, game, "blue", "done")
    assert "revision" not in sent(host)[0][1]
    fork = taken_back(host, game, 9)
    assert announced(host) == []
    assert announced(open_host(build(3))) == [(fork, ANN), (fork, BOB)]


def test_only_games_that_can_be_upgraded_are_told(old, host):
    finished(old)
    started(host)
    waiting = old.create("race", SEATS)
    assert announced(host) == []
    join(host, waiting)
    assert announced(host) == [(waiting, ANN), (waiting, BOB)]


def test_a_player_who_wants_no_mail_gets_none(old, host):
    started(old)
    receive(host, reply(next(each for each in letters(old) if each.address == ANN), "mail none"))
    assert [address for _, address in announced(host)] == [BOB]


def test_an_offer_out_of_turn_is_mailed_at_once_with_the_changes_and_then_only_recalled(host, game):
    play(host, game, "red", "offer upgrade")
    ((to, words),) = sent(host)
    assert to == BOB and "offers to upgrade" in words and CHANGE in words and '"accept upgrade 2"' in words
    play(host, game, "blue", "done")
    play(host, game, "red", "done")
    ((to, words),) = sent(host)
    assert to == BOB and CHANGE not in words and '"accept upgrade 2"' in words


def test_status_lists_the_changes(host, game):
    play(host, game, "blue", "done")
    receive(host, reply(letters(host)[0], "status"))
    assert CHANGE in sent(host)[0][1]


def test_a_mail_from_before_the_upgrade_still_plays_but_only_once(host, game, home):
    play(host, game, "blue", "done")
    (turn,) = letters(host)
    receive(host, reply(turn, "offer upgrade"))
    offer = next(each for each in letters(host) if each.address == BOB)
    consent = reply(offer, "note once\naccept upgrade")
    assert receive(host, consent) == "answered"
    new, mails = host.latest(game), sent(host)
    assert [(to, f"as game {new}" in words, "join" in words) for to, words in mails] == [
        (ANN, True, False),
        (BOB, True, False),
        (BOB, True, False),
    ]
    assert "It is your turn" in mails[0][1] and not any("is over" in words or "fork" in words for _, words in mails)
    assert receive(host, consent) == "duplicate" and len(stored(home, new)) == 1
    for _ in range(2):
        receive(host, reply(turn, "step"))
    assert (
        squares(host.seat_view(new, None))["red"] == 4 and "has moved on" in letters(host)[-1].answered.refused.reason
    )


def test_a_take_back_after_an_upgrade_puts_old_mail_out_of_date(old, host):
    game = started(old)
    turn = next(each for each in letters(old) if each.kind == "turn")
    fork = taken_back(host, upgraded(host, game), 0)
    receive(host, reply(turn, "step"))
    assert squares(host.seat_view(fork, None))["red"] == 0
