import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from msgspec.structs import asdict
from sqlalchemy import insert, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from pbem import resources
from pbem.errors import Misconfigured
from pbem.store import clocks, dump, outbox, site
from pbem.store.backend import StoreError
from pbem.store.database import COMMON, Database, in_use
from pbem.store.schema import REVISION
from pbem.store.tables import FactRow, GameRow, OutboxRow
from tests.support.hosting import postgres_of, refused_as_no_append, sql, started, stored

ADD_FACT = insert(FactRow)


def add_fact(tx, **values):
    tx.execute(ADD_FACT, values)


def facts(database):
    return database.read_once(lambda tx: [list(row) for row in tx.execute(select(FactRow.name, FactRow.value))])


@pytest.fixture
def database(home, tmp_path):
    with closing(Database(postgres_of(home) or tmp_path / "pbem.db")) as database:
        yield database


@pytest.mark.filterwarnings("ignore:.*expression-based index")
def test_the_migration_makes_the_tables_that_the_models_describe(database):
    with database.read() as tx:
        context = MigrationContext.configure(tx.connection, opts={"compare_type": True})
        assert compare_metadata(context, GameRow.metadata) == []
        assert context.get_current_revision() == REVISION
        assert dump.is_empty(tx)
    assert ScriptDirectory(str(resources.folder("migrations"))).get_heads() == [REVISION]


@pytest.mark.only_on("sqlite")
def test_a_commit_is_made_durable(database):
    with database.write() as tx:
        pragmas = [
            tx.connection.exec_driver_sql(f"PRAGMA {name}").scalar()
            for name in ("journal_mode", "synchronous", "fullfsync", "foreign_keys")
        ]
    assert pragmas == ["wal", 2, 1, 1]


def test_events_are_only_ever_appended(host, home):
    game = started(host)
    before = stored(home, game)
    for statement in (
        "UPDATE events SET line = 'x'",
        "DELETE FROM events",
        "TRUNCATE games CASCADE" if postgres_of(home) else f"REPLACE INTO events VALUES ('{game}', 2, 'x')",
        f"INSERT INTO events VALUES ('{game}', 1, 'x') ON CONFLICT (game, seq) DO UPDATE SET line = 'x'",
        f"INSERT INTO events VALUES ('{game}', 4, 'x')",
    ):
        with refused_as_no_append():
            sql(home, statement)
    assert stored(home, game) == before


def test_writers_on_separate_connections_lose_no_update(database):
    def count(each, locks):
        for _ in range(15):
            with each.write(*locks) as tx:
                tx.lock_common()
                site.put_fact(tx, "n", str(int(site.fact(tx, "n") or 0) + 1))

    with closing(Database(database.place)) as other, ThreadPoolExecutor(6) as pool:
        list(pool.map(count, [database, other] * 3, [(), (COMMON,), ("a",), ("a", "b"), ("b", "a"), (COMMON, "b")]))
    with database.read() as tx:
        assert site.fact(tx, "n") == "90"


def test_a_writer_that_fails_leaves_nothing_to_the_next(database):
    with pytest.raises(KeyError), database.write() as tx:
        add_fact(tx, name="a", value="lost")
        raise KeyError
    with database.write() as tx:
        add_fact(tx, name="b", value="kept")
    assert facts(database) == [["b", "kept"]]


def test_an_interrupt_in_a_statement_is_not_taken_for_a_failure_of_the_database(database):
    with pytest.raises(KeyboardInterrupt), database.write() as tx:
        add_fact(tx, name="a", value="lost")
        tx.connection.invalidate()  # as SQLAlchemy does when a statement is interrupted
        raise KeyboardInterrupt
    with database.write() as tx:
        add_fact(tx, name="b", value="kept")
    assert facts(database) == [["b", "kept"]]


def test_nothing_is_written_after_a_failed_flush_that_somebody_swallowed(database):
    with database.write() as tx:
        add_fact(tx, name="a", value="first")
    with pytest.raises(StoreError, match="had failed"), database.write() as tx:
        tx.session.add(FactRow(name="a", value="again"))
        with suppress(IntegrityError):
            tx.flush()
        add_fact(tx, name="b", value="outside any transaction")
    assert facts(database) == [["a", "first"]]


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("plain", [True, False])
def test_nothing_is_written_after_a_statement_met_a_full_disk_and_somebody_swallowed_that(database, plain):
    with pytest.raises(StoreError, match="had failed"), database.write() as tx:
        tx.connection.exec_driver_sql("PRAGMA max_page_count=1")
        with suppress(DBAPIError):
            add_fact(tx, name="a", value="x" * 10**6)
        if plain:
            add_fact(tx, name="b", value="outside any transaction")
        else:
            tx.session.exec(ADD_FACT.values(name="b", value="outside any transaction"))
    assert not facts(database)


def test_a_statement_sees_the_sessions_changes_and_fails_in_the_stores_terms(database):
    with pytest.raises(StoreError, match=r"(?i)unique") as failure, database.write() as tx:
        tx.session.add(FactRow(name="a", value="first"))
        add_fact(tx, name="a", value="a secret")
    assert "secret" not in str(failure.value)
    assert not facts(database)


def test_statements_on_tables_store_what_the_session_would(database):
    now = datetime(2031, 5, 6, 7, 8, 9, 10, timezone(timedelta(hours=2)))
    clock = clocks.SeatClock("game", "red", hours=72, deadline=now, overdue=True, seconds_left=2**40)
    with database.write() as tx:
        tx.add(GameRow(id="game", module="race", public=True, created_at=now, seed=b""))
        clocks.add(tx, clocks.SeatClock("game", "red"))
        clocks.put(tx, clock)
        outbox.add_simple(tx, "game", "red", 3, "turn", "", "nonce", now)
    notice = OutboxRow(
        id=1, game="game", seat="red", generation=3, kind="turn", nonce="nonce", queued_at=now, next_try_at=now
    )
    with database.read() as tx:
        assert clocks.of_game(tx, "game") == {"red": clock}
        assert tx.execute(select(clocks.CLOCKS)).one()._asdict() == asdict(clock)
        assert outbox.next_ready(tx, now).model_dump() == notice.model_dump()
        assert outbox.next_ready(tx, now - timedelta(microseconds=1)) is None


def test_a_reader_sees_one_moment(database):
    with database.read() as reading:
        assert site.fact(reading, "a") is None
        with database.write(COMMON) as tx:
            site.put_fact(tx, "b", "new")
        assert site.fact(reading, "b") is None


def test_a_database_is_in_use_while_it_is_open(database):
    assert in_use(database.place)
    database.close()
    assert any(not in_use(database.place) for _ in range(500))  # PostgreSQL takes a moment to notice


@pytest.mark.both_databases
def test_processes_that_start_at_once_share_one_database_and_one_key(home, database_kind, request, monkeypatch):
    if database_kind == "postgresql":
        monkeypatch.setenv("PBEM_DATABASE_URL", request.getfixturevalue("new_database")())
    script = (
        "import alembic.command; from pbem.host.service import Host; from pbem.host.settings import load_settings;"
        "print(flush=True); input(); print(Host(load_settings(), {}).session_secret.hex())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    secrets = {process.communicate(timeout=60)[0] for process in processes}
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert len(secrets) == 1


def test_a_database_from_a_newer_release_stops_the_start(host, home, open_host):
    sql(home, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Misconfigured, match="newer release of pbem"):
        open_host()


@pytest.mark.only_on("sqlite")
def test_a_file_that_is_no_database_is_named_and_left_alone(home, open_host):
    home.mkdir()
    (home / "pbem.db").write_text("my notes " * 100)
    with pytest.raises(Misconfigured, match=r"pbem\.db cannot be used: file is not a database"):
        open_host()
    assert (home / "pbem.db").read_text() == "my notes " * 100
