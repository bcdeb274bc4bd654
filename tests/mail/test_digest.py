"""One mail a day for all of a player's games."""

import re
from urllib.parse import unquote

import pytest

from pbem.audit.saved_mail import read_receipts
from pbem.engine import registry
from pbem.engine.play.clock import ClockSettings
from pbem.host.messaging.cadence import GAMES_IN_A_DIGEST
from pbem.host.messaging.outbox import LEASE
from pbem.mail.notifier import send_notices
from pbem.mail.receiver import receive
from tests.support.hosting import ANN, play, seated, started, stored, take_mail
from tests.support.memory import memory_cap
from tests.support.replies import bounce, letters, reply, written
from tests.support.timekeeping import let_pass, told

pytestmark = pytest.mark.long


def waiting(host, clock, count):
    """So many games have come to Ann since yesterday's mail, and it is morning."""
    games = sorted(started(host, blue="host") for _ in range(count))
    letters(host)
    host.contacts.choose(games[0], "red", "daily")
    for game in games:
        play(host, game, "red", "done")
        play(host, game, "blue", f"say This is {game}.\ndone")
    assert letters(host) == []
    clock.advance(hours=24)
    return games


@pytest.mark.parametrize("plus", [True, False])
def test_one_mail_tells_of_every_game_and_each_link_plays_in_its_own(open_host, home, clock, plus):
    host = open_host(plus_addressing=plus)
    games = waiting(host, clock, 3)
    assert send_notices(host) == 1 and host.mail_queue().waiting == 0
    (mail,) = take_mail(home)
    text = mail.get_body(("plain",)).get_content()
    assert text.startswith("[pbem] 3 games are waiting for you.") and mail["List-Unsubscribe"]
    assert sorted(receipt.game for receipt in read_receipts([mail.as_bytes()]).receipts) == games
    links = re.findall(r"(?m)^mailto:(.*)\?subject=(.*)", text)
    for game, (address, subject) in zip(games, links, strict=True):
        before = len(stored(home, game))
        receive(host, written("step", ANN, unquote(address), Subject=unquote(subject)))
        (answer,) = letters(host)
        assert (answer.seat_view.game, answer.answered.accepted, answer.chat) == (game, ("step",), ())
        assert len(stored(home, game)) > before and f"This is {game}." in text


def test_a_reply_to_the_digest_plays_nothing_but_its_bounce_is_believed(host, home, clock):
    games = waiting(host, clock, 2)
    (digest,), before = letters(host), [stored(home, game) for game in games]
    receive(host, reply(digest, "note for which game\ndone"))
    (answer,) = letters(host)
    assert "single game" in answer.answered.refused.reason and [stored(home, game) for game in games] == before
    assert receive(host, bounce(digest.message_id, ANN)) == "bounce"


def test_games_told_of_before_are_listed_again_but_cause_no_mail(host, clock):
    old, new, over, answered = waiting(host, clock, 4)
    letters(host)
    clock.advance(hours=24)
    assert letters(host) == []
    for game in (new, answered):
        play(host, game, "red", "done")
    play(host, new, "blue", "done")
    play(host, over, "blue", "resign confirm")
    clock.advance(hours=24)
    (digest,) = letters(host)
    assert [(each.seat_view.game, each.kind) for each in digest.notices] == [
        (new, "turn"),
        (over, "ended"),
        (old, "still due"),
    ]


def test_a_digest_is_held_by_one_sender_and_goes_again_under_the_same_id(host, clock):
    waiting(host, clock, 2)
    first = host.outbox.lease_next()
    assert host.outbox.lease_next() is None
    clock.now += LEASE
    second = host.outbox.lease_next()
    host.outbox.failed(second, "The line dropped.")
    assert host.outbox.lease_next() is None and host.mail_queue().waiting == 2
    clock.advance(minutes=1)
    (third,) = letters(host)
    assert first.message_id == second.message_id == third.message_id and len(third.notices) == 2


@pytest.mark.parametrize(("hours", "at_once"), [(24, [(ANN, "turn")]), (25, [])])
def test_a_notice_does_not_wait_for_a_morning_that_may_come_after_the_deadline(host, hours, at_once):
    game = started(host, blue="host", clock=ClockSettings(hours))
    letters(host)
    host.contacts.choose(game, "red", "daily")
    play(host, game, "red", "done")
    play(host, game, "blue", "done")
    assert told(host) == at_once


def test_reminders_of_games_with_no_clock_share_the_daily_mail(host, clock):
    waiting(host, clock, 2)
    letters(host)
    let_pass(host, days=2)
    assert letters(host) == []
    clock.advance(hours=24)
    (digest,) = letters(host)
    assert [each.kind for each in digest.notices] == ["reminder", "reminder"]


def html_size(mail):
    return len(mail.get_body(("html",)).as_bytes())


def test_any_number_of_games_come_in_digests_that_gmail_shows_whole(host, home, clock):
    games = waiting(host, clock, 33)
    with memory_cap(60):
        assert send_notices(host) == 3
    mails = take_mail(home)
    assert max(map(html_size, mails)) < 100_000
    pages = [mail.get_body(("html",)).get_content() for mail in mails]
    assert sorted(receipt.game for page in pages for receipt in read_receipts([page.encode()]).receipts) == games
    assert sum(page.count("mailto:") for page in pages) == sum(page.count("/play/") for page in pages) == 33


@pytest.mark.parametrize("words", ["at the hill " * 5, '陣地"😀' * 15], ids=["plain", "costly"])
def test_a_digest_shortens_long_reports_but_keeps_links_orders_and_receipts(open_host, home, clock, words):
    host = open_host(registry.installed())
    games = sorted(seated(host, "tabletop", {"red": ANN, "blue": "host"}) for _ in range(GAMES_IN_A_DIGEST))
    letters(host)
    host.contacts.choose(games[0], "red", "daily")
    for game in games:
        play(host, game, "red", f"note {words * 4}\n" * 3 + "pass")
        play(
            host,
            game,
            "blue",
            f"roll 1d6 for {words}\n" * 30 + f"say {words * 4}\n" * (1 + 9 * ("陣" in words)) + "pass",
        )
    clock.advance(hours=24)
    with memory_cap(60):
        assert send_notices(host) == 1
    (mail,) = take_mail(home)
    page = mail.get_body(("html",)).get_content()
    assert html_size(mail) < 100_000 and page.count("?page=report") == page.count("mailto:") == len(games)
    assert ("Rolled by Blue" in page) == ("hill" in words)
    found = read_receipts([page.encode()])
    assert sorted(each.game for each in found.receipts) == sorted(each.game for each in found.listed.coverage) == games
