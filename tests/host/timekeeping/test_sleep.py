"""A site on a computer that sleeps, or is switched off, every night."""

import random
from datetime import timedelta

import pytest

from pbem.engine.play.clock import ClockSettings
from pbem.host import Imap
from pbem.host.commands.clocks import WAKING
from pbem.host.timekeeping.lost_time import MOST_REPRIEVES
from pbem.mail.receiver import ReceivedMail, deliver
from pbem.web import create_app
from tests.support.hosting import ANN, BOB, play, started
from tests.support.replies import letters, reply
from tests.support.timekeeping import MODULES, banked, by_the_clock, deadline, let_pass, sleep, timed, told
from tests.web.visitor import Visitor

pytestmark = pytest.mark.long

DAY, HOUR, MINUTE = timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)
MAILBOX = Imap("imaps", "127.0.0.1", 1, "turns", "secret", "INBOX")
"""Never opened: these tests say themselves when it was read."""
SEASON = ClockSettings(72, "forfeit", increment_hours=24, bank_hours=168)


@pytest.fixture
def host(open_host):
    host = open_host(MODULES)
    host.clocks.tick()
    return host


def stay_up(host, game, hours):
    """Passes the hours, or as many of them as it takes for the game to end. Returns the time that passed."""
    began, end = host.clock(), host.clock() + hours * HOUR
    while host.clock() < end and not host.game(game).result:
        let_pass(host, seconds=(min(end, deadline(host, game)) - host.clock()).total_seconds())
    return host.clock() - began


@pytest.mark.parametrize("switched_off", [False, True])
def test_a_month_of_nights_is_given_back_in_one_extension(host, home, clock, switched_off):
    game, used = timed(host, hours=21 * 24, timeout="forfeit"), timedelta()
    mails = []
    for _ in range(40):
        used += stay_up(host, game, 16)
        mails += told(host)
        if host.game(game).result:
            break
        sleep(host, hours=8, restart=switched_off)
    assert by_the_clock(home, game) == ["clock extended", "clock expired"]
    assert 21 * DAY <= used <= 21.5 * DAY
    assert mails.count((BOB, "clock")) == 1


def test_players_who_keep_to_their_time_hear_nothing_of_a_month_of_nights(host, home):
    game = timed(host, timeout="forfeit")
    for day in range(30):
        let_pass(host, hours=16)
        sleep(host, hours=8)
        if day % 2:
            play(host, game, "blue" if day % 4 == 3 else "red", "done")
    assert by_the_clock(home, game) == [] and {kind for _, kind in told(host)} <= {"turn", "reminder"}


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_nights_a_player_has_all_their_time_and_it_runs_out(host, home, clock, seed):
    chance = random.Random(seed)
    hours, night = chance.choice([4, 24, 36, 72, 168]), chance.uniform(4, 12)
    for _ in range(chance.randrange(3)):
        let_pass(host, hours=24 - night)
        sleep(host, hours=night)
    let_pass(host, hours=(first := chance.uniform(0, 23 - night)))
    game, used, began = timed(host, hours=hours, timeout="forfeit"), timedelta(), clock()
    while not host.game(game).result:
        assert clock() - began < 3 * hours * HOUR + DAY
        used += stay_up(host, game, max(24 - night - first + chance.uniform(-1, 1), 0.1))
        sleep(host, hours=night + chance.uniform(-1, 1), restart=chance.random() < 0.3)
        first = 0
    assert used >= hours * HOUR - 2 * MINUTE
    assert by_the_clock(home, game).count("clock extended") <= 3


def test_a_computer_that_is_on_for_one_evening_hour_still_ends_a_game(host, home, clock):
    game, began = timed(host, timeout="forfeit"), clock()
    while not host.game(game).result:
        assert clock() - began <= 14 * DAY
        stay_up(host, game, 1)
        sleep(host, hours=23)
    assert len(by_the_clock(home, game)) <= 2 * MOST_REPRIEVES + 1


def test_nights_leave_the_three_reprieves_for_failing_mail(host, home):
    game = timed(host, hours=7 * 24, timeout="forfeit")
    while not by_the_clock(home, game):
        stay_up(host, game, 16)
        sleep(host, hours=8)
    host.outbox.report_incoming("A mail could not be read.")
    stay_up(host, game, 30 * 24)
    assert by_the_clock(home, game) == ["clock extended"] * (1 + MOST_REPRIEVES) + ["clock expired"]


def test_waking_for_moments_all_night_is_one_sleep(host, home, clock):
    game = timed(host, hours=4, timeout="forfeit")
    let_pass(host, hours=1)
    host.clocks.tick_once_awake()
    for _ in range(9):
        for span in (59 * MINUTE, MINUTE):
            clock.now += span
            host.clocks.tick_once_awake()
    assert by_the_clock(home, game) == []
    clock.now += WAKING
    host.clocks.tick_once_awake()
    assert by_the_clock(home, game) == ["clock extended"] and deadline(host, game) == clock() + 4 * HOUR


def test_the_sweep_ends_no_game_before_a_sleep_has_been_noticed(host, home, clock):
    game = timed(host, hours=4, timeout="forfeit")
    clock.advance(hours=8)
    host.clocks._look_at(game, clock(), opened_until_now=True)
    assert by_the_clock(home, game) == []


@pytest.mark.parametrize("replied", [False, True])
def test_no_time_runs_out_until_the_mailbox_has_been_read_past_the_deadline(open_host, home, clock, replied):
    host = open_host(MODULES, imap=MAILBOX)
    game = started(host, clock=ClockSettings(72, "forfeit"))
    turn = letters(host)[-1]
    let_pass(host, hours=71)
    host.clocks.mailbox_was_read(arrived := clock())
    let_pass(host, days=20)
    assert by_the_clock(home, game) == []
    if replied:
        deliver(host, ReceivedMail(reply(turn, "done"), arrived))
    host.clocks.mailbox_was_read(clock())
    host.clocks.tick()
    assert by_the_clock(home, game) == ([] if replied else ["clock expired"])


def test_players_are_told_once_that_a_dead_mailbox_holds_up_a_time_out(open_host, home):
    host = open_host(MODULES, imap=MAILBOX)
    started(host, clock=ClockSettings(24, "forfeit"))
    host.outbox.report_incoming("The login was refused.")
    told = []
    for _ in range(7):
        let_pass(host, days=1)
        told += [mail.address for mail in letters(host) if "cannot read its mailbox" in mail.news]
    assert sorted(told) == [ANN, BOB]


def test_the_page_says_why_a_time_out_is_held_back(open_host, clock):
    host = open_host(MODULES, imap=MAILBOX)
    game, visitor = started(host, clock=ClockSettings(24, "wait"), public=True), Visitor(create_app(host))

    def says_so():
        return "has not read its mailbox since" in visitor.get(f"/games/{game}").text

    let_pass(host, hours=23)
    assert not says_so()
    let_pass(host, hours=2)
    assert says_so()
    host.clocks.mailbox_was_read(clock())
    assert not says_so()


def test_a_claim_on_the_site_does_not_overtake_a_move_in_the_mailbox(open_host, clock):
    host = open_host(MODULES, imap=MAILBOX)
    game = timed(host)
    host.clocks.mailbox_was_read(clock() + 3 * DAY)
    let_pass(host, days=3)
    sleep(host, hours=8)
    assert "has not read its mailbox" in host.submit(game, "blue", "claim win", via="web").refused.reason
    host.clocks.mailbox_was_read(clock())
    assert play(host, game, "blue", "claim win").view.result.reason == "clock"


@pytest.mark.parametrize("noticed_first", [False, True])
def test_a_bank_pays_neither_for_the_night_nor_for_a_reply_lying_unread(host, clock, noticed_first):
    game = started(host, clock=SEASON)
    turn = letters(host)[-1]
    let_pass(host, hours=5)
    arrived, mail = clock(), reply(turn, "done")
    let_pass(host, hours=3)
    clock.advance(hours=8)
    if noticed_first:
        host.clocks.tick()
    deliver(host, ReceivedMail(mail, arrived))
    host.clocks.tick()
    assert banked(host, game) == 91 * HOUR and deadline(host, game, "blue") == clock() + 3 * DAY
    play(host, game, "blue", "done")
    let_pass(host, hours=10)
    assert deliver(host, ReceivedMail(mail, arrived)) == "duplicate"
    play(host, game, "red", "done")
    assert banked(host, game) == 105 * HOUR


def fail(host, *, all_mail):
    while notice := host.outbox.lease_next():
        host.outbox.failed(notice, "No route.", in_doubt=False)
    host.outbox.report_outage(all_mail)


def test_time_stands_while_no_notice_can_be_sent_and_the_notice_has_the_new_deadline(host, home, clock):
    game = started(host, clock=SEASON)
    letters(host)
    play(host, game, "red", "done")
    for _ in range(15):
        fail(host, all_mail=True)
        let_pass(host, hours=16)
        sleep(host, hours=8)
    (notice,) = (each for each in letters(host) if each.kind == "turn")
    assert "clock expired" not in by_the_clock(home, game) and deadline(host, game, "blue") == clock() + 3 * DAY
    assert notice.seat_view.clock == host.seat_view(game, "blue").clock
    let_pass(host, hours=2)
    play(host, game, "blue", "done")
    assert banked(host, game, "blue") == 94 * HOUR


def test_an_address_that_never_takes_mail_does_not_stop_a_clock_for_ever(host, home):
    game = timed(host, hours=24, timeout="forfeit")
    play(host, game, "red", "done")
    for _ in range(8):
        fail(host, all_mail=False)
        let_pass(host, days=1)
    assert by_the_clock(home, game) == ["clock extended"] * MOST_REPRIEVES + ["clock expired"]


def test_a_notice_that_waits_out_quiet_hours_is_late_only_from_their_end(host):
    game = started(host, clock=SEASON)
    letters(host)
    play(host, game, "blue", "quiet 5 to 12")
    play(host, game, "red", "done")
    let_pass(host, hours=6.5)
    fail(host, all_mail=True)
    let_pass(host, hours=1)
    assert told(host) == [(BOB, "turn")]
    play(host, game, "blue", "done")
    assert banked(host, game, "blue") == 89.5 * HOUR
