"""Whatever happens to a snapshot, a summary or a process's memory, the log decides."""

import dataclasses
import random

import pytest
from sqlalchemy import Pool, event

from pbem.errors import DamagedGame
from pbem.host import service
from pbem.host.repository.game_repository import SNAPSHOT_EVERY
from tests.support import toy
from tests.support.hosting import play, sql, started, stored, unguard_events


def views(host, game):
    return [host.seat_view(game, seat) for seat in ("red", "blue", None)]


def shuffle_along(host, game, turns):
    for _ in range(turns):
        play(host, game, "red", "peek\ndone")
        play(host, game, "blue", "step\nundo\ndone")


@pytest.fixture
def applied(monkeypatch):
    """The orders that the rules are given from now on."""
    orders, apply = [], toy.RaceRules.apply
    monkeypatch.setattr(toy.RaceRules, "apply", lambda *given: (orders.append(given[3]), apply(*given)))
    return orders


@pytest.mark.parametrize("table", ["snapshots", "summaries"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data, seal: None,
        lambda data, seal: (data[:20], seal),
        lambda data, seal: (data.replace(b"blue", b"blux"), seal),
    ],
    ids=["lost", "cut", "changed"],
)
def test_a_lost_or_corrupt_cache_is_rebuilt(host, home, open_host, table, damage):
    game = started(host)
    shuffle_along(host, game, 7)
    before = views(host, game), host.games()
    if damaged := damage(*sql(home, f"SELECT data, seal FROM {table}")[0]):
        sql(home, f"UPDATE {table} SET data = ?, seal = ?", *damaged)
    else:
        sql(home, f"DELETE FROM {table}")
    again = open_host()
    assert (views(again, game), again.games()) == before
    assert sql(home, f"SELECT data, seal FROM {table}") not in ([], [damaged])


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("table", ["snapshots", "summaries"])
@pytest.mark.parametrize("damage", ["data = data || 'text that is not UTF-8'", "data = 7, seal = 'x'"])
def test_a_cache_of_the_wrong_type_is_rebuilt(host, home, open_host, table, damage):
    game = started(host)
    shuffle_along(host, game, 7)
    before = views(host, game), host.games()
    sql(home, f"UPDATE {table} SET {damage}")
    again = open_host()
    assert (views(again, game), again.games()) == before
    assert sql(home, f"SELECT typeof(data) FROM {table}") == [("blob",)]


def test_only_this_builds_snapshot_is_used(host, open_host, applied, monkeypatch):
    game = started(host)
    shuffle_along(host, game, 20)
    before = views(host, game)
    applied.clear()
    assert views(open_host(), game) == before
    assert len(applied) < SNAPSHOT_EVERY
    applied.clear()
    monkeypatch.setattr(service, "fingerprint", lambda modules: b"another build")
    assert views(open_host(), game) == before
    assert len(applied) >= 80


def test_a_summary_that_is_behind_the_log_is_not_believed(host, home):
    game = started(host)
    (old,) = sql(home, "SELECT data, seal FROM summaries")
    play(host, game, "red", "done")
    sql(home, "UPDATE summaries SET data = ?, seal = ?", *old)
    assert [due.seat for due in host.game(game).due] == ["blue"]


@pytest.mark.parametrize("seed", range(3))
def test_processes_that_take_turns_all_see_what_a_full_replay_gives(open_host, home, seed):
    chance, hosts = random.Random(seed), [open_host(), open_host()]
    game = started(hosts[0], options={"first": "dice"})
    lines = ["step", "undo", "undo all", "peek", "done", "done", "note x", "fail crash", "offer draw", "step 9"]
    for _ in range(60):
        if chance.random() < 0.1:
            hosts[0] = open_host()
        text = "\n".join(chance.choices(lines, k=chance.randint(1, 3)))
        chance.choice(hosts).submit(game, chance.choice(["red", "blue"]), text, via="api")
        if chance.random() < 0.3:
            assert views(hosts[0], game) == views(hosts[1], game)
    seen = views(hosts[0], game)
    sql(home, "DELETE FROM snapshots")
    assert views(open_host(), game) == seen


@pytest.mark.only_on("sqlite")
def test_an_order_takes_the_same_work_late_in_a_game_as_early(open_host, applied, request):
    steps = []

    def count(connection, _record):
        connection.set_progress_handler(lambda: steps.append(1), 1)

    event.listen(Pool, "connect", count)
    request.addfinalizer(lambda: event.remove(Pool, "connect", count))
    host = open_host()
    game = started(host)

    def work():
        """Orders applied, and the steps of SQLite's own machine, in a span that holds several snapshots."""
        applied.clear()
        steps.clear()
        shuffle_along(host, game, 16)
        return len(applied), len(steps)

    early = work()
    shuffle_along(host, game, 60)
    late = work()
    assert late[0] == early[0]
    assert 0 < late[1] <= early[1] * 1.05


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda line: line.replace(b"ambush", b"picnic"), "its contents were changed"),
        (lambda line: line[:50].decode(), "it cannot be read"),
        (lambda line: line.replace(b"2026-", b"2027-"), "its signature"),
        (lambda line: None, "it is missing"),
    ],
)
def test_a_damaged_log_names_the_event_and_spares_other_games(host, home, open_host, damage, reason):
    game, other = started(host), started(host)
    play(host, game, "red", "note ambush\ndone")
    unguard_events(home)
    if damaged := damage(stored(home, game)[3].line):
        sql(home, "UPDATE events SET line = ? WHERE game = ? AND seq = 3", damaged, game)
    else:
        sql(home, "DELETE FROM events WHERE game = ? AND seq = 3", game)
    sql(home, "DELETE FROM summaries")
    again = open_host()
    for ask in (again.seat_view, again.export, lambda *who: again.submit(*who, "done", via="api")):
        with pytest.raises(DamagedGame, match=f"Game {game} is damaged at event 3: {reason}"):
            ask(game, "blue")
    assert {info.id: info.status for info in again.games()} == {game: "damaged", other: "playing"}
    play(again, other, "red", "done")


def test_a_game_whose_module_is_gone_says_so_and_can_still_be_exported(host, home, open_host):
    game = started(host)
    bare = open_host({})
    with pytest.raises(DamagedGame, match='no game module "race"'):
        bare.seat_view(game, None)
    assert bare.export(game, None).splitlines() == [event.line for event in stored(home, game)]


def test_games_with_the_same_data_share_one_copy_and_others_keep_their_own(host, open_host):
    longer = dataclasses.replace(toy.RACE, load_data=lambda folder: {"goal": 11})
    games = [started(host), started(host), started(open_host(modules={"race": longer}))]
    again, held = open_host(), []
    for game in games:
        with again.repository.reading(game) as live:
            held.append(live.created.data)
    assert held[0] is held[1] and held == [{"goal": 10}, {"goal": 10}, {"goal": 11}]
