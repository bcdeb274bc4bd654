"""Damaged games take down nothing else."""

from dataclasses import replace

import pytest

from pbem.cli.jobs import run_once
from pbem.engine.play.clock import ClockSettings
from pbem.web import create_app
from tests.support.forking import MODULES, join, under_way
from tests.support.hosting import ANN, play, put_fact, sql, started, stored, take_mail, unguard_events
from tests.support.replies import letters
from tests.support.restoring import sites  # noqa: F401
from tests.web.visitor import Visitor

pytestmark = pytest.mark.long


def damage(home, games):
    changed, unreadable, gap, empty, seedless, seatless = games
    unguard_events(home)
    forged = stored(home, changed)[2].line.replace(b"phrase of", b"praise of")
    sql(home, "UPDATE events SET line = ? WHERE game = ? AND seq = 2", forged, changed)
    sql(home, "UPDATE events SET line = ? WHERE game = ?", b"\xff\x00\xfe", unreadable)
    sql(home, "DELETE FROM events WHERE game = ? AND seq = 1", gap)
    sql(home, "DELETE FROM events WHERE game = ?", empty)
    sql(home, "UPDATE games SET seed = ? WHERE id = ?", b"\x00", seedless)
    sql(home, "DELETE FROM seats WHERE game = ? AND seat = 'blue'", seatless)
    sql(home, "DELETE FROM snapshots")


@pytest.mark.both_databases
def test_the_worker_the_lists_and_backups_carry_on(open_host, home, sites):
    """Each damaged game has a clock, a bot that is due, and a turn notice for somebody who gets a digest."""
    before = open_host(MODULES)
    broken = [started(before, red="bot", blue=ANN, clock=ClockSettings(48)) for _ in range(6)]
    timed, with_bot = under_way(before, clock=ClockSettings(48)), started(before, red="bot", blue=ANN)
    letters(before)
    before.contacts.choose(timed, "red", "daily")
    for game in broken:
        with before.repository.writing(game) as (tx, _):
            before.outbox.queue(tx, game, "turn", ["blue"])
    play(before, timed, "blue", "done")
    damage(home, broken)

    host = open_host(MODULES, mail_pictures=False)
    assert {each.game for each in host.check().damaged} == set(broken)
    run_once(host)
    assert host.seat_view(with_bot, None).due[0].seat == "blue"
    for days in (1, 2):
        take_mail(home)
        host.clock.advance(days=days)
        put_fact(home, "clocks", host.clock().isoformat())
        run_once(host)
        assert any(timed in mail.as_string() for mail in take_mail(home) if mail["To"] == ANN)
    assert host.seat_view(timed, None).clock.seats["red"].overdue

    sql(home, "DELETE FROM summaries")
    wanted = dict.fromkeys(broken, "damaged") | {timed: "playing", with_bot: "playing"}
    assert {info.id: info.status for info in host.games()} == wanted
    app = create_app(host)
    for address in (ANN, None):
        visitor = Visitor(app)
        visitor.sign_in(host, address)
        assert any(timed in link for link in visitor.get("/").links)
    assert visitor.get("/host").status == 200

    again = sites.restored(sites.back_up(host))
    play(again, join(again, again.game(timed).replaced_by), "red", "volley")
    assert {each.game for each in again.check().damaged} == set(again.restored_games.carry_on().waiting) == set(broken)


@pytest.mark.parametrize("date", ["last Tuesday", 7, b"\xff"])
def test_an_unreadable_date_stops_nothing_and_costs_nobody_their_time(open_host, home, sites, date):
    before = open_host(MODULES)
    broken, sound = under_way(before, clock=ClockSettings(48)), under_way(before)
    sql(home, "UPDATE games SET created_at = ? WHERE id = ?", date, broken)
    sql(home, "UPDATE outbox SET queued_at = ? WHERE game = ?", date, broken)
    sql(home, "UPDATE clocks SET deadline = ?, next_at = 0 WHERE game = ? AND deadline IS NOT NULL", date, broken)

    host = open_host(MODULES, mail_pictures=False)
    run_once(host)
    assert not any(seat.overdue for seat in host.seat_view(broken, None).clock.seats.values())
    assert max(seat.deadline or "" for seat in host.seat_view(broken, None).clock.seats.values()) > "2026-08-05"
    for site in (host, sites.restored(sites.back_up(host), current=True)):
        assert {info.id: info.status for info in site.games()} == {broken: "playing", sound: "playing"}


@pytest.mark.parametrize("method", ["__init__", "start", "due", "result", "apply"])
def test_a_module_that_an_upgrade_has_broken_stops_only_its_own_games(open_host, home, method):
    def fail(*_):
        raise KeyError("mislaid")

    race = MODULES["race"]
    other = {"other": replace(race, id="other")}
    before = open_host(MODULES | other)
    broken, sound = under_way(before, clock=ClockSettings(48)), before.create("other", {"red": ANN, "blue": "bot"})
    for cache in ("snapshots", "summaries"):
        sql(home, f"DELETE FROM {cache}")
    upgraded = replace(race, build=type("Broken", (race.build,), {method: fail}))
    host = open_host(other | {"race": upgraded}, mail_pictures=False)
    run_once(host)
    assert any(sound in mail["Subject"] for mail in take_mail(home))
    assert {info.id: info.status for info in host.games()} == {broken: "damaged", sound: "joining"}
