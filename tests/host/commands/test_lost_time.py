"""Nobody loses time that they could not use."""

import re
from datetime import timedelta

import pytest

from pbem.audit.verdict_words import verdict_text
from pbem.audit.verify import verify
from pbem.cli import jobs
from pbem.engine import registry
from pbem.engine.play.clock import ClockSettings
from pbem.engine.play.entries import Ended, Ordered
from pbem.engine.play.match import Match
from pbem.engine.play.replay import replay
from pbem.engine.play.resignation import PHRASE_WHEN_OUT
from pbem.errors import BadRequest
from tests.support.hosting import ANN, BOB, play, seated, sql, started, stored, take_mail, topic, unguard_events
from tests.support.people import CY, moved_to, signed_in
from tests.support.replies import letters
from tests.support.timekeeping import MODULES, by_the_clock, deadline, let_pass, timed, told

pytestmark = pytest.mark.long

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
TABLETOP = {"tabletop": registry.installed()["tabletop"]}


@pytest.fixture
def host(open_host):
    return open_host(MODULES)


def orders(home, game):
    return [event.body["text"] for event in stored(home, game) if event.head.type == "order"]


def test_an_outage_far_from_the_deadline_is_given_back_if_the_deadline_comes(host, home, clock):
    game = timed(host, timeout="forfeit")
    let_pass(host, hours=1)
    clock.advance(hours=30)
    host.clocks.tick()
    let_pass(host, hours=41)
    assert by_the_clock(home, game) == ["clock extended"] and deadline(host, game) == clock() + 30 * HOUR
    let_pass(host, hours=30)
    assert host.game(game).result.reason == "clock"


def test_what_an_outage_owes_is_not_carried_into_the_next_decision(host, home, clock):
    game = timed(host)
    clock.advance(hours=30)
    host.clocks.tick()
    play(host, game, "red", "done")
    play(host, game, "blue", "done")
    let_pass(host, days=3)
    assert by_the_clock(home, game) == ["clock expired"]


@pytest.mark.parametrize("days", [0.5, 4, 40])
@pytest.mark.parametrize("moves_first", [False, True])
def test_the_clock_stands_while_a_games_module_is_missing(host, open_host, home, clock, days, moves_first):
    game = timed(host, timeout="forfeit")
    let_pass(host, hours=10)
    without = open_host({})
    without.clocks.start()
    jobs.run_once(without)
    for _ in range(4):
        let_pass(without, days=days / 4)
    host = open_host(MODULES)
    host.clocks.start()
    if moves_first:
        play(host, game, "red", "pause")
        assert deadline(host, game) == clock() + 62 * HOUR
        return
    let_pass(host, minutes=5)
    assert deadline(host, game) == clock() + 62 * HOUR and by_the_clock(home, game) == ["clock extended"]
    assert sorted(told(host)) == [(ANN, "clock"), (BOB, "clock")]
    let_pass(host, hours=62)
    assert host.game(game).result.reason == "clock"


def test_damage_that_is_found_only_at_the_deadline_costs_no_time(host, open_host, home, clock):
    game = timed(host, timeout="forfeit")
    ((seed,),) = sql(home, "SELECT seed FROM games")
    sql(home, "UPDATE games SET seed = ?", b"\0")
    let_pass(open_host(MODULES), days=4)
    sql(home, "UPDATE games SET seed = ?", seed)
    let_pass(host, minutes=5)
    assert deadline(host, game) == clock() + 3 * DAY


@pytest.mark.parametrize("due_when_removed", [True, False])
def test_the_clock_of_a_seat_that_the_host_emptied_stands_until_it_is_filled(
    host, open_host, home, clock, due_when_removed
):
    game, other = timed(host, timeout="forfeit"), open_host(MODULES)
    seat, address = ("red", ANN) if due_when_removed else ("blue", BOB)
    assert deadline(other, game)
    host.seating.remove(address)
    if not due_when_removed:
        play(host, game, "red", "done")
    assert deadline(other, game, seat) is None
    assert "Its clock is stopped" in letters(host)[0].news
    let_pass(host, days=30)
    assert by_the_clock(home, game) == [] and host.game(game).status == "playing"
    host.substitute(game, seat, "cy@example.org")
    assert deadline(host, game, seat) == clock() + 3 * DAY


def test_resume_in_a_pause_ends_the_pause_and_spares_the_holiday(host, home, clock):
    game, began = timed(host), clock()
    play(host, game, "red", "holiday 7\npause")
    play(host, game, "blue", "pause")
    view = play(host, game, "red", "resume").view
    assert not view.clock.paused and deadline(host, game) == began + 10 * DAY
    play(host, game, "red", "pause\nresume")
    assert host.seat_view(game, None).clock.pause_offers == () and deadline(host, game) == began + 10 * DAY
    assert "not paused" in host.submit(game, "red", "pause off", via="api").refused.reason
    play(host, game, "red", "resume")
    assert deadline(host, game) == began + 3 * DAY
    assert "not on holiday" in host.submit(game, "red", "holiday off", via="api").refused.reason


def test_only_a_pause_ended_on_holiday_is_logged_in_new_words(host, home):
    game = timed(host)
    play(host, game, "red", "holiday 7\npause")
    play(host, game, "blue", "pause")
    assert play(host, game, "red", "holiday off").view.clock.paused
    play(host, game, "red", "pause off\nholiday 1\npause\nresume\nresign confirm")
    assert orders(home, game)[3:-1] == ["resume", "resume", "holiday 1", "pause", "pause off"]
    assert verify(host.export(game, None), MODULES).complete


def test_a_logged_resume_still_ends_a_holiday_first(host):
    game = timed(host)
    play(host, game, "red", "holiday 7\npause")
    play(host, game, "blue", "pause")
    with host.repository.reading(game) as live:
        match = Match.restore(live.match.rules, live.match.snapshot(), live.match.clock)
    replay(match, [(match.seq + 1, Ordered("red", "all", "resume", "web"))])
    assert match.meta.timing.paused and not match.meta.timing.of("red").away


def test_the_hosts_timed_seats_are_mailed_once_the_host_has_an_address(host):
    moved_to(host, signed_in(host), None, CY)
    untimed, passed = started(host, red="host"), timed(host)
    kept = started(host, red="host", clock=ClockSettings(72))
    host.substitute(passed, "red", "host")
    assert {each.seat_view.game for each in letters(host) if each.address == CY} == {kept, passed}
    assert host.kept_links(kept).keys() == {"red"} and host.game(untimed).seats[0].address is None


def test_a_game_whose_module_is_missing_can_be_abandoned(host, open_host, home):
    game = timed(host, timeout="forfeit")
    play(host, game, "red", "done")
    without = open_host({})
    without.seating.abandon(game.upper())
    with pytest.raises(BadRequest, match="is over"):
        without.seating.abandon(game)
    jobs.run_once(without)
    mails = take_mail(home)
    assert [mail["To"] for mail in mails] == [ANN, BOB] and "The host has ended the game" in topic(mails[0])
    assert without.mail_queue().waiting == 0 and without.game(game).result.reason == "abandoned"
    let_pass(without, days=4)
    assert verify(without.export(game, None), MODULES).complete
    assert host.seat_view(game, "red").result == Ended("abandoned", None, {})


@pytest.fixture
def table(open_host):
    return open_host(TABLETOP)


def three(host, timeout="wait"):
    game = seated(host, "tabletop", {"a": ANN, "b": BOB, "c": CY}, clock=ClockSettings(72, timeout))
    letters(host)
    return game


def due(host, game):
    return [each.seat for each in host.seat_view(game, None).due]


@pytest.mark.parametrize("timeout", ["wait", "forfeit"])
def test_among_three_sides_a_loss_on_time_drops_one_and_the_next_ends_the_game(table, clock, timeout):
    game = three(table, timeout)
    assert "nothing to claim" in table.submit(game, "c", "claim win", via="api").refused.reason
    let_pass(table, days=3)
    if timeout == "wait":
        letters(table)
        assert table.seat_view(game, "c").clock.plays_on
        play(table, game, "c", "claim win")
    assert due(table, game) == ["b"] and deadline(table, game, "b") == clock() + 3 * DAY
    news = {each.address: each.news for each in letters(table)}
    assert all("The A side has lost on time, and the others play on." in news[each] for each in (ANN, BOB))
    assert "resign" not in " ".join(line.text for line in table.whole_report(game, None))
    let_pass(table, days=3)
    if timeout == "wait":
        assert "lost on time" in table.submit(game, "a", "claim win", via="api").refused.reason
        play(table, game, "c", "claim win")
    result = table.game(game).result
    assert (result.reason, result.winner) == ("clock", "c") and verify(table.export(game, None), TABLETOP).complete
    doubt = rf"is the host's word, for a in game {game}: Event \d: resign confirm \(by the server\)"
    assert re.search(doubt, verdict_text(verify(table.export(game, None), TABLETOP)))


def test_a_player_who_has_lost_on_time_is_not_told_how_to_stop_the_clock(table, home):
    three(table, "forfeit")
    let_pass(table, days=3)
    jobs.run_once(table)
    told_how = {mail["To"]: "To stop the clock" in mail.get_body(("plain",)).get_content() for mail in take_mail(home)}
    assert told_how[CY] and not told_how[ANN]


def test_a_side_that_is_out_neither_agrees_to_nor_joins_a_fork_that_it_is_out_of(table):
    game = three(table)
    play(table, game, "a", "resign confirm")
    for _ in range(2):
        play(table, game, "b", "say hello")
        play(table, game, "b", f"offer fork {(at := table.fork_points(game)[-1])}")
        game = play(table, game, "c", f"accept fork {at}").view.replaced_by
        assert due(table, game) == ["b", "c"]
        for seat in "bc":
            play(table, game, seat, "join again")
        assert table.game(game).status == "playing"
    play(table, game, "b", "resign confirm")
    assert verify(table.export(game, None), TABLETOP).complete
    assert due(table, table.fork(game, table.fork_points(game)[0], {"a": ANN, "b": BOB, "c": CY})) == ["b", "c"]


def test_a_stored_fork_that_waits_for_a_side_that_is_out_begins_without_it(table, open_host, home):
    game = three(table)
    play(table, game, "a", "resign confirm")
    play(table, game, "b", f"offer fork {(at := table.fork_points(game)[-1])}")
    fork = play(table, game, "c", f"accept fork {at}").view.replaced_by
    unguard_events(home)  # release 0.1.0 did not join for that side
    sql(home, "DELETE FROM events WHERE game = ? AND seq = 1", fork)
    host = open_host(TABLETOP)
    for seat in "bc":
        play(host, fork, seat, "join again")
    assert due(host, fork) == ["a"]
    jobs.run_once(host)
    assert host.game(fork).status == "playing" and due(host, fork) == ["b"]
    assert stored(home, fork)[3].body["phrase"] == PHRASE_WHEN_OUT  # it came last, so the server must not choose it


def test_a_side_that_a_fork_would_bring_back_is_asked(table):
    game = three(table)
    (at,) = table.fork_points(game)
    play(table, game, "a", "resign confirm")
    play(table, game, "b", f"offer fork {at}")
    assert play(table, game, "c", f"accept fork {at}").view.replaced_by is None
    assert due(table, play(table, game, "a", f"accept fork {at}").view.replaced_by) == ["a", "b", "c"]
