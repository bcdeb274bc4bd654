"""Whatever happens to the mail server or the worker, no order, answer or notice is lost."""

import asyncio
import itertools
import threading
from datetime import timedelta

import pytest

from pbem.host import Smtp
from pbem.host.messaging.outbox import LEASE
from pbem.mail import notifier
from pbem.mail.notifier import send_notices
from pbem.mail.receiver import receive
from tests.support.hosting import ANN, BOB, parsed, play, started
from tests.support.replies import letters, reply
from tests.support.serving import PATIENCE, TOY_PBEM, process
from tests.support.smtp import Inbox, free_port, smtp_server
from tests.support.timekeeping import MODULES, by_the_clock, deadline, let_pass, timed


@pytest.fixture
def host(open_host):
    """It owes Ann the answer to her mail, and Bob a turn notice."""
    host = open_host(smtp=Smtp("smtp", "127.0.0.1", free_port()))
    play(host, started(host), "blue", "reminders 0")  # a real worker finds this game months old
    assert receive(host, reply(letters(host)[-1], "step 2\ndone")) == "answered"
    return host


def ids(envelopes):
    return {(envelope.rcpt_tos[0], parsed(envelope.content)["Message-ID"]) for envelope in envelopes}


def expect_both_once(host, envelopes):
    assert sorted(address for address, _ in ids(envelopes)) == [ANN, BOB] and host.mail_queue().waiting == 0
    assert all("red walks 2." in parsed(each.content).get_body(("plain",)).get_content() for each in envelopes)


@pytest.mark.parametrize(
    "fault",
    [
        None,
        {"data_reply": "451 Try later"},
        {"data_reply": "554 No"},
        {"refused_addresses": {ANN: "450 Busy", BOB: "550 Who?"}},
        {"hang_up_after_data": True},
    ],
)
def test_mail_outlasts_a_server_that_is_down_refuses_or_drops_the_line(host, clock, fault):
    early = []
    if fault:
        with smtp_server(host.settings.smtp.port) as inbox:
            vars(inbox).update(fault)
            assert send_notices(host) == send_notices(host) == 0
        early = inbox.envelopes
    assert send_notices(host) == 0 and host.mail_queue().waiting == 2
    clock.advance(days=1)  # the pause after a permanent refusal
    with smtp_server(host.settings.smtp.port) as inbox:
        assert send_notices(host) == 2
    expect_both_once(host, early + inbox.envelopes)


def test_a_worker_killed_in_mid_send_leaves_a_mail_that_goes_again_under_the_same_id(host, clock, monkeypatch):
    killed, take = threading.Event(), Inbox.handle_DATA

    async def take_but_stay_silent(*given):
        answer = await take(*given)
        await asyncio.to_thread(killed.wait, PATIENCE)
        return answer

    monkeypatch.setattr(Inbox, "handle_DATA", take_but_stay_silent)
    monkeypatch.setenv("PBEM_SMTP_URL", f"smtp://127.0.0.1:{host.settings.smtp.port}")
    with smtp_server(host.settings.smtp.port) as inbox:
        with process("worker", command=TOY_PBEM):
            first = inbox.arrivals.get(timeout=PATIENCE)
        killed.set()
        clock.now = max(clock.now, parsed(first.content)["Date"].datetime) + 2 * LEASE
        assert send_notices(host) == 2
    assert len(inbox.envelopes) == 3
    expect_both_once(host, inbox.envelopes)


@pytest.mark.parametrize(("used_by_others", "expected"), [(0, 0), (1 / 64, 10 / 64), (60, 1)])
def test_mail_gives_way_to_other_work_for_a_bounded_time(open_host, monkeypatch, used_by_others, expected):
    host, rests, others = open_host(), [], itertools.count(step=used_by_others)
    play(host, started(host), "red", "step 2\ndone")
    monkeypatch.setattr(notifier, "_time_of_other_threads", lambda: next(others))
    sent = send_notices(host, rest=rests.append)
    assert sent and rests == [expected] * sent and host.mail_queue().waiting == 0


def test_mail_that_has_fallen_behind_stops_resting_until_it_has_caught_up(open_host, monkeypatch):
    host, rests = open_host(), []
    monkeypatch.setattr(notifier, "_MOST_RESTS", 1)
    for run in (1, 2):
        play(host, started(host), "red", "step 2\ndone")
        play(host, started(host), "red", "step 2\ndone")
        assert send_notices(host, rest=rests.append) > 1
        assert len(rests) == run and host.mail_queue().waiting == 0


@pytest.mark.both_databases
@pytest.mark.parametrize("hours", [1, 3])
def test_notices_that_wait_untried_behind_a_failing_mail_cost_no_time(open_host, home, clock, hours):
    """A pass stops at the first failure, and a worker that cron runs makes few passes."""
    host = open_host(MODULES, smtp=Smtp("smtp", "127.0.0.1", free_port()))
    games = [timed(host, hours=2, timeout="forfeit") for _ in range(3)]
    for game in games:
        play(host, game, "red", "done")
    assert send_notices(host) == 0 and len(host.mail_queue().troubles) == 1
    let_pass(host, hours=hours)
    with smtp_server(host.settings.smtp.port):
        assert send_notices(host) == 3
    for game in games:
        assert by_the_clock(home, game) == [] and deadline(host, game, "blue") == clock() + timedelta(hours=2)
