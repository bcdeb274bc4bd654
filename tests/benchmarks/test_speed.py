"""Keeps the speed benchmark running. No figure is judged here."""

import gzip
import re
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import pytest

from benchmarks.speed import __main__ as speed
from benchmarks.speed import board, box_import, logs, orders, postgres, profile, rehearsal, report, stock
from benchmarks.speed.rehearsal import Move, Script
from pbem.host import Host, Settings
from tests.support.club import ratings_of

FOLDER = Path(__file__).parents[1] / "games/somaliland/logs"


@pytest.fixture
def in_this_process(monkeypatch):
    for module in (speed, logs, rehearsal):
        monkeypatch.setattr(module, "elsewhere", lambda work, jobs: list(map(work, jobs)))
    monkeypatch.setattr(speed, "finished_log", lambda _: gzip.decompress((FOLDER / "agreement.jsonl.gz").read_bytes()))


@pytest.mark.usefixtures("in_this_process")
def test_games_are_played_over_http_replayed_and_verified(tmp_path):
    tiny = speed.Material(tmp_path, replace(speed.QUICK, orders=3, at_once=2, logs=1))
    table = report.tables(speed.measure(["games", "replay", "verify"], tiny, tmp_path), markdown=True)
    assert re.search(r"\| 2 games at once .* \| 0 \|\n", table)
    assert all(row in table for row in ("from 2 clients", "Replay of 1", "`verify`, mean of 1"))


@pytest.mark.long
@pytest.mark.usefixtures("in_this_process")
def test_orders_are_timed_alone_with_mail_and_on_a_larger_site(tmp_path):
    size = replace(speed.QUICK, orders=3, at_once=1, small_site=3, large_site=4)
    results = speed.measure(["order", "mail", "site"], speed.Material(tmp_path, size), tmp_path)
    table = report.tables(results, markdown=True)
    assert all(row in table for row in ("median of 3", "A mail with its map", "An order with 4 games"))


@pytest.mark.long
@pytest.mark.usefixtures("in_this_process")
def test_two_processes_play_without_errors_and_an_order_is_profiled(tmp_path):
    tiny = speed.Material(tmp_path, replace(speed.QUICK, orders=40, at_once=2, logs=1))
    results = speed.measure(["processes", "profile"], tiny, None)
    assert [run.errors for (run,) in results if "Database" in run.cells] == [0] * (3 if postgres.why_missing() else 6)
    assert "| Offers |" in report.tables(results, markdown=True)


@pytest.mark.long
def test_a_move_is_timed_among_few_pieces_and_many(tmp_path):
    assert "among 2,500 pieces, median of 20" in report.tables([board.few_and_many(tmp_path, 1)], markdown=True)


@pytest.mark.long
def test_a_module_is_uploaded_while_orders_go_on(tmp_path):
    rows = box_import.beside_a_game(tmp_path, box_import.Module((700, 500), pieces=20, megabytes=3))
    assert "Import of a 3 MB module" in report.tables([[row] for row in rows], markdown=True)


def test_a_clubs_pages_are_timed_and_its_copied_games_count_for_its_members(tmp_path):
    material = speed.Material(tmp_path, replace(speed.QUICK, in_turn=1, small_site=5, large_site=15))
    assert "The front page with 7 members and 15 games" in report.tables(
        speed.measure(["club"], material, tmp_path), markdown=True
    )
    with Host(Settings(material.clubs().homes[1])) as host:
        ratings = ratings_of(host, "tabletop")
        assert len(ratings) == host.members.count() == 7
        assert sum(each.won for each in ratings.values()) == sum(bool(info.result) for info in host.games()) >= 12


def test_the_copies_that_fill_a_large_site_are_listed_like_real_games(tmp_path):
    with Host(Settings(tmp_path)) as host:
        stock.copy(tmp_path, stock.played(host, ["one", "other"]), 4)
        assert sorted(info.status for info in host.games()) == ["ended"] * 3 + ["playing"] * 3


def test_a_last_turn_alternates_with_the_next_games_first():
    moves = tuple(Move("", "", "", turn, seq) for seq, turn in enumerate((1, 1, 2, 3, 3)))
    queue = orders.overlapped([Script("a", moves), Script("b", moves)])
    assert " ".join(f"{script.game}{move.seq}" for script, move in queue) == "a0 a1 a2 a3 b0 a4 b1 b2 b3 b4"


@pytest.mark.parametrize("parts", [profile.ORDER, profile.REPLAY])
def test_the_profile_names_only_code_that_exists(parts):
    assert all(resolve_name(name) for names in parts.values() for name in names)


def test_a_ratio_over_its_target_is_called_missed():
    met, missed = (report.timing("An order", seconds, 0.001, "bare POST", most=5) for seconds in (0.005, 0.0051))
    assert report.tables([[met], [missed]], markdown=True).splitlines()[2:] == [
        "| An order | 5.00 ms | 1.00 ms, bare POST | 5.00 | at most 5 | yes |",
        "| An order | 5.10 ms | 1.00 ms, bare POST | 5.10 | at most 5 | MISSED |",
    ]


def test_several_runs_give_the_middle_one_with_the_range_and_the_errors_of_all():
    runs = [
        replace(report.timing("An order", seconds, 0.001, "bare POST", most=5), errors=errors)
        for seconds, errors in ((0.004, 0), (0.006, 2), (0.003, 1))
    ]
    assert report.tables([runs], markdown=True).splitlines()[2:] == [
        "| An order | 4.00 ms | 1.00 ms, bare POST | 4.00 | at most 5 | in 2 of 3 runs | 3 | 3.00 to 6.00 |"
    ]
