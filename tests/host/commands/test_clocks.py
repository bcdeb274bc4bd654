"""Deadlines, reminders, holidays and pauses on a host."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from pbem.audit.verify import verify
from pbem.cli import jobs
from pbem.engine.play.entries import Ended, Ordered
from pbem.errors import BadRequest
from pbem.host import CLOCK_FIELDS, clock_from
from pbem.host.commands.clocks import Clocks
from pbem.host.commands.outages import MOST_REPRIEVES
from tests.support.hosting import ANN, BOB, play, put_fact, sql, started, stored
from tests.support.replies import letters
from tests.support.serving import PATIENCE
from tests.support.timekeeping import MODULES, by_the_clock, deadline, let_pass, timed, told

DAY = timedelta(days=1)


@pytest.fixture
def host(open_host):
    return open_host(MODULES)


def test_time_runs_for_a_hand_off_and_not_for_each_order(host, home, clock):
    game, start = timed(host), clock()
    assert stored(home, game)[0].body["clock"] == {"hours": 72, "timeout": "wait", "holiday_days": 21}
    let_pass(host, days=1)
    play(host, game, "red", "step\npeek")
    assert (deadline(host, game), deadline(host, game, "blue")) == (start + 3 * DAY, None)
    play(host, game, "red", "done")
    assert (deadline(host, game), deadline(host, game, "blue")) == (None, start + 4 * DAY)


def test_two_workers_log_an_expiry_once_and_the_waiting_player_decides(host, open_host, home, clock):
    game, other = timed(host), open_host(MODULES)
    clock.advance(days=3)
    put_fact(home, "clocks", clock().isoformat())
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: each.clocks.tick(), [host, other] * 2))
    assert told(host) == [(BOB, "clock"), (ANN, "clock")]
    let_pass(host, days=30)
    assert by_the_clock(home, game) == ["clock expired"] and told(host) == []

    play(other, game, "blue", "extend 2")
    assert deadline(host, game) == clock() + 2 * DAY and told(host) == [(ANN, "clock")]
    assert "nothing to claim" in host.submit(game, "blue", "claim win", via="api").refused.reason
    let_pass(host, days=2)
    assert play(host, game, "blue", "claim win").view.result.reason == "clock"
    verdict = verify(host.export(game, None), MODULES)
    assert verdict.complete and verdict.result.winner == "blue"


def test_a_forged_claim_fails_under_rules(host):
    game = timed(host)
    with host.repository.reading(game) as live:
        forged = [Ordered("blue", "all", "claim win", "web"), Ended("clock", "blue", {"red": 0, "blue": 0})]
        events = live.writer.append(live.last.tip, forged, host.clock())
    failure = verify(host.export(game, None) + b"".join(each.line + b"\n" for each in events), MODULES).failure
    assert (failure.check, failure.seq) == ("rules", 3)


def test_a_game_that_chose_forfeit_ends_and_verifies(host):
    game = timed(host, timeout="forfeit")
    let_pass(host, days=3, seconds=-1)
    assert host.game(game).result is None
    let_pass(host, seconds=1)
    assert told(host) == [(BOB, "ended"), (ANN, "ended")]
    verdict = verify(host.export(game, None), MODULES)
    assert verdict.complete and (verdict.result.reason, verdict.result.winner) == ("clock", "blue")


def test_a_game_that_chose_so_has_the_prompts_order_played(host, home, clock):
    game = timed(host, timeout="play")
    let_pass(host, days=3)
    assert by_the_clock(home, game) == ["clock expired", "done"]
    assert told(host) == [(BOB, "turn"), (ANN, "clock")] and deadline(host, game, "blue") == clock() + 3 * DAY
    play(host, game, "blue", "resign confirm")
    assert verify(host.export(game, None), MODULES).complete


@pytest.mark.parametrize(("up", "down", "owed"), [(0, 200, 72), (70, 5, 5), (1, 70, 70), (71.9, 0.25, 1)])
def test_nobody_loses_because_the_server_was_down(host, open_host, home, clock, up, down, owed):
    game = timed(host, timeout="forfeit")
    let_pass(host, hours=up)
    letters(host)
    clock.advance(hours=down)
    for restarted in (open_host(MODULES), open_host(MODULES)):
        restarted.clocks.tick()
    assert by_the_clock(home, game) == ["clock extended"] and told(host) == [(BOB, "clock"), (ANN, "clock")]
    assert deadline(host, game) == clock() + timedelta(hours=owed)


def test_the_scheduler_gives_an_hour_after_even_a_short_restart(host, home, clock, monkeypatch):
    game = timed(host, timeout="forfeit")
    let_pass(host, days=3, minutes=-1)
    clock.advance(minutes=2)
    looked, tick = threading.Event(), Clocks.tick
    monkeypatch.setattr(Clocks, "tick", lambda *given: (tick(*given), looked.set()))
    with jobs.running(host):
        assert looked.wait(PATIENCE)
    assert by_the_clock(home, game) == ["clock extended"] and deadline(host, game) == clock() + timedelta(hours=1)


def test_a_short_outage_far_from_the_deadline_changes_nothing(host, home, clock):
    game = timed(host)
    clock.advance(hours=5)
    host.clocks.tick()
    assert by_the_clock(home, game) == []


def test_a_worker_that_runs_only_now_and_then_still_ends_a_game(host, home, clock):
    game = timed(host, hours=12, timeout="forfeit")
    for _ in range(MOST_REPRIEVES + 1):
        clock.advance(days=1)
        jobs.run_once(host)
    assert by_the_clock(home, game) == ["clock extended"] * MOST_REPRIEVES + ["clock expired"]


def test_time_does_not_run_out_while_the_mailbox_cannot_be_read(host, home, clock):
    game = timed(host, timeout="forfeit")
    host.outbox.report_incoming("The IMAP server does not answer.")
    let_pass(host, days=3)
    assert by_the_clock(home, game) == ["clock extended"] and deadline(host, game) == clock() + DAY


def test_a_holiday_stops_the_clock_and_is_bounded(host, home, clock):
    game, start = timed(host, timeout="forfeit"), clock()
    let_pass(host, days=1)
    play(host, game, "red", "holiday 10")
    assert deadline(host, game) == start + 13 * DAY and told(host) == [(BOB, "clock")]
    assert "11 days left" in host.submit(game, "red", "holiday 12", via="api").refused.reason
    let_pass(host, days=10, seconds=20)
    assert by_the_clock(home, game) == ["clock resumed"] and deadline(host, game) == start + 13 * DAY

    play(host, game, "blue", "holiday 5")
    play(host, game, "red", "done")
    assert deadline(host, game, "blue") == start + 19 * DAY + timedelta(minutes=1)
    let_pass(host, days=1, seconds=40)
    play(host, game, "blue", "resume")
    assert deadline(host, game, "blue") == start + 15 * DAY + timedelta(minutes=2)


def test_a_pause_needs_both_sides_and_keeps_the_time_left(host, home, clock):
    game = timed(host, timeout="forfeit")
    play(host, game, "red", "pause")
    let_pass(host, days=1)
    play(host, game, "blue", "pause")
    letters(host)
    let_pass(host, days=100)
    assert (deadline(host, game), by_the_clock(home, game), told(host)) == (None, [], [])
    play(host, game, "blue", "resume")
    assert deadline(host, game) == clock() + 2 * DAY and told(host) == [(ANN, "clock")]


def test_the_computer_agrees_to_a_pause(host):
    assert play(host, timed(host, blue="bot"), "red", "pause").view.clock.paused


@pytest.mark.parametrize(("choice", "hours"), [("status", [4, 6]), ("reminders 3", [4, 6, 7]), ("reminders 0", [])])
def test_reminders_are_bounded(host, choice, hours):
    play(host, timed(host, hours=8), "red", choice)
    reminded = []
    for hour in range(1, 11):
        let_pass(host, hours=1)
        reminded += [hour for each in told(host) if each == (ANN, "reminder")]
    assert reminded == hours


def test_a_game_with_no_clock_has_reminders_that_stop_when_the_player_moves(host):
    game = started(host)
    letters(host)
    let_pass(host, days=3)
    assert told(host) == [(ANN, "reminder")]
    let_pass(host, days=3)
    play(host, game, "red", "done")
    assert told(host) == [(BOB, "turn")]
    assert "no clock" in host.submit(game, "red", "claim win", via="api").refused.reason


def test_lost_deadlines_start_afresh_and_a_damaged_game_stops_no_other(host, open_host, home, clock):
    broken, game = timed(host), timed(host)
    sql(home, "DELETE FROM clocks WHERE game = ?", game)
    sql(home, "UPDATE games SET seed = ? WHERE id = ?", b"\0", broken)
    clock.advance(days=1)
    host = open_host(MODULES)
    host.clocks.mend()
    assert deadline(host, game) == clock() + 3 * DAY
    let_pass(host, days=3)
    assert by_the_clock(home, game) == ["clock expired"]


def test_what_a_host_may_type_for_a_clock():
    assert [clock_from({"time": time}).hours for time in ("36h", " 3 Days ", "1\xa0week")] == [36, 72, 168]
    assert clock_from({"time": ""}) is clock_from({"time": "None", "timeout": "wait"}) is None
    for typed in (("3",), ("0d",), ("91d",), ("", "forfeit"), ("3d", "lose"), ("3d", "", "-1")):
        with pytest.raises(BadRequest):
            clock_from(dict(zip(CLOCK_FIELDS, typed, strict=False)))


@pytest.mark.parametrize("meanwhile", ["the player moves", "another worker sends it"])
def test_a_reminder_that_is_overtaken_just_as_a_worker_takes_it_up_is_not_sent(open_host, monkeypatch, meanwhile):
    host, other = open_host(MODULES), open_host(MODULES)
    game = timed(host, blue="host")
    let_pass(host, hours=37)
    writing = host.repository.writing

    def held_up(name):
        if meanwhile == "the player moves":
            play(other, game, "red", "done")
        else:
            other.clock.advance(minutes=10)
            assert told(other) == [(ANN, "reminder")]
        return writing(name)

    monkeypatch.setattr(host.repository, "writing", held_up)
    assert told(host) == []
