"""What only PostgreSQL can do wrong."""

import select
import socket
import sys
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import pytest

from pbem.errors import InDoubt, Misconfigured, Unavailable, WrongToken
from pbem.store import dump, games, mail_quota, site
from pbem.store.database import COMMON, Database
from pbem.web import create_app
from tests.support.hosting import play, postgres_of, settings_from, sql, started, stored
from tests.support.replies import letters
from tests.support.smtp import free_port

pytestmark = pytest.mark.only_on("postgresql")


@contextmanager
def relay(port, cutting):
    """Passes one connection at a time on to a port. While `cutting` is set, a commit's answer is lost."""

    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", port)) as far:
                    written = False
                    while data := (source := select.select([near, far], [], [])[0][0]).recv(2**16):
                        written |= b"advisory" in data
                        if source is far and b"COMMIT" in data:
                            if written and cutting.is_set():
                                break
                            written = False
                        (far if source is near else near).sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)


def cut_connections(home):
    sql(
        home,
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()",
    )


def test_a_commit_whose_answer_is_lost_is_not_denied_and_its_key_settles_it(host, home, open_host):
    game, cutting, address = started(host), threading.Event(), postgres_of(home)
    host.seat_view(game, "red")
    with relay(address.port, cutting) as port:
        far = open_host(database=replace(address, port=port))
        cutting.set()
        with pytest.raises(InDoubt, match="may or may not have been done"):
            far.submit(game, "red", "peek", via="api", key="k")
        headers = {"Authorization": f"Bearer {host.all_links(game)['red'].token}"}
        answer = (
            create_app(far).test_client().post(f"/api/v1/games/{game}/orders", json={"text": "step"}, headers=headers)
        )
        assert answer.status_code == 503 and "may or may not" in answer.json["detail"]
        cutting.clear()
        assert play(far, game, "red", "peek", key="k").accepted == ("peek",)
    assert [event.head.type for event in stored(home, game)[3:]] == ["order", "roll", "order"]


def test_connections_that_were_lost_while_idle_cost_no_request(host, home):
    game = started(host)
    for ask in (lambda: play(host, game, "red", "done").view, lambda: host.seat_view(game, "red")):
        cut_connections(home)
        assert ask().seq == 3
    token = host.all_links(game)["red"].token
    cut_connections(home)
    assert host.seat_for(token).seat == "red"


def test_a_connection_that_is_lost_in_a_transaction_changes_nothing(host, home):
    with pytest.raises(Unavailable, match="Nothing was changed"), host.storage.write(COMMON) as tx:
        site.put_fact(tx, "first", "yes")
        tx.flush()
        cut_connections(home)
        site.put_fact(tx, "second", "yes")
    assert sql(home, "SELECT * FROM facts WHERE value = 'yes'") == []
    assert host.healthy()


def test_a_failed_statement_that_somebody_swallowed_is_no_commit(host):
    denied = pytest.raises(Unavailable, match="Nothing was changed")
    with denied, host.storage.write(COMMON) as tx, suppress(Exception):
        tx.connection.exec_driver_sql("SELECT 1 / 0")


def test_commits_are_durable_whatever_the_servers_default(home, cluster):
    address = postgres_of(home)
    cluster.run(f"ALTER DATABASE {address.name} SET synchronous_commit = off")
    with closing(Database(address)) as database, database.write() as tx:
        assert tx.connection.exec_driver_sql("SHOW synchronous_commit").scalar() == "on"


def test_nul_and_large_numbers_do_no_harm(host, home):
    sql(home, "SELECT setval('chat_id_seq', 5000000000), setval('outbox_id_seq', 5000000000)")
    game = started(host)
    play(host, game, "blue", "say hello")
    host.outbox.failed(host.outbox.lease_next(), "550 no\0such user")
    assert host.mail_queue().troubles[0].error == "550 no\ufffdsuch user"
    assert [line.text for letter in letters(host) for line in letter.chat] == ["hello"]
    with pytest.raises(WrongToken):
        host.contacts.check_unsubscribe("a\0b", "red", "token")


def test_new_rows_are_numbered_after_those_that_were_loaded(home, tmp_path, clock):
    with closing(Database(tmp_path / "old.db")) as old, old.write() as tx:
        mail_quota.add(tx, 1, 1, clock())
        tx.flush()
        rows = list(dump.batches(tx))
    with closing(Database(postgres_of(home))) as database:
        with database.write() as tx:
            dump.load(tx, rows)
        with database.write() as tx:
            mail_quota.add(tx, 2, 1, clock())
        with database.read() as tx:
            assert [len(batch.rows) for batch in dump.batches(tx) if batch.table == "counted_mails"] == [2]


def test_the_tests_notice_a_change_without_its_lock(host):
    game, other = started(host), started(host)
    with pytest.raises(Unavailable, match="without the lock"), host.storage.write(other) as tx:
        games.seat(tx, game, "red").notes = "mine"


def test_what_stops_the_start_is_named_and_the_password_is_not(home, open_host, new_database, monkeypatch):
    address = postgres_of(home)
    latin = settings_from({"PBEM_HOME": str(home), "PBEM_DATABASE_URL": new_database(options="ENCODING 'LATIN1'")})
    for wrong, reason in (
        (replace(address, password="hunter2 is wrong"), "password authentication failed"),
        (replace(address, name="absent"), '"absent" does not exist'),
        (replace(address, port=free_port()), "Connection refused"),
        (replace(address, options=(("colour", "red"),)), 'invalid connection option "colour"'),
        (latin.database, "its encoding is LATIN1"),
    ):
        with pytest.raises(Misconfigured, match=f"on 127.0.0.1:.* cannot be used: .*{reason}") as caught:
            open_host(database=wrong)
        assert "hunter2" not in str(caught.value)
    monkeypatch.delitem(sys.modules, "pbem.store.postgresql")
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(Misconfigured, match=r"driver for PostgreSQL is not installed.*\[postgres\]"):
        open_host()
