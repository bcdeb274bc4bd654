"""PostgreSQL: many writers, kept apart by advisory locks.

A writer shares the site's lock, and has its games' locks to itself. Each of its statements sees all that has been
committed, so once it has a lock it sees what the last holder did.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

import psycopg
from psycopg.adapt import Dumper
from psycopg.pq import TransactionStatus
from sqlalchemy import Connection, create_engine, event
from sqlalchemy.exc import DBAPIError
from sqlmodel import SQLModel

from pbem.store.address import Postgres
from pbem.store.backend import LOCK_TIMEOUT, CommitInDoubt, StoreError, Unreachable, pooled_connection

_SITE = "the site"
_CONNECTION = {
    "application_name": "pbem",
    "connect_timeout": 10,
    # With these, a server that has vanished is noticed within about half a minute.
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_SESSION = (
    f"SET timezone = 'UTC'; SET lock_timeout = '{LOCK_TIMEOUT}s'; "
    "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; "
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
)
# A process that freezes in mid-transaction loses its locks.
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '2min'"


class Postgresql:
    locks_games = True

    def __init__(self, address: Postgres) -> None:
        named = {"host": address.host, "port": address.port, "user": address.user, "password": address.password}
        given = {name: value for name, value in named.items() if value} | dict(address.options)
        self.engine = create_engine(
            "postgresql+psycopg://",
            connect_args=_CONNECTION | given | {"dbname": address.name, "client_encoding": "utf8"},
            isolation_level="AUTOCOMMIT",
            use_native_hstore=False,
            hide_parameters=True,
            pool_size=8,
            max_overflow=-1,
            pool_use_lifo=True,
        )
        event.listen(self.engine, "connect", _prepare)

    def begin_reading(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def begin_writing(self, connection: Connection, names: Sequence[str]) -> None:
        site = f"SELECT pg_advisory_xact_lock{'_shared' if names else ''}({_key(_SITE)})"
        connection.exec_driver_sql("; ".join((_BEGIN, site, *map(_lock, names))))

    def writer(self) -> AbstractContextManager[Connection]:
        return pooled_connection(self.engine)

    def lock(self, connection: Connection, name: str) -> None:
        connection.exec_driver_sql(_lock(name))

    @contextmanager
    def one_at_a_time(self, name: str) -> Iterator[None]:
        """Takes no share of the site's lock, or a writer waiting for that would block the transactions within."""
        with pooled_connection(self.engine) as connection:
            connection.exec_driver_sql(f"{_BEGIN}; {_lock(f'task {name}')}")
            yield

    def commit(self, connection: Connection) -> None:
        driver = connection.connection.driver_connection
        if driver is None or driver.info.transaction_status != TransactionStatus.INTRANS:
            raise StoreError("a statement had failed")  # COMMIT would roll back, and not say so
        try:
            connection.exec_driver_sql("COMMIT")
        except DBAPIError as error:
            raise CommitInDoubt(str(self.store_error(error))) from error

    def store_error(self, error: DBAPIError) -> StoreError:
        """Keeps only the first line of the message, since the details quote rows."""
        cause = error.orig
        if isinstance(cause, psycopg.Error) and cause.diag.message_primary:
            return StoreError(cause.diag.message_primary)
        return Unreachable(" ".join(str(cause).partition("\n")[0].split()).rstrip("."))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            self.begin_writing(connection, ())
            if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
                raise StoreError(f"its encoding is {encoding}. Make it with createdb -E UTF8 -T template0")
            yield connection

    @contextmanager
    def loading(self, connection: Connection) -> Iterator[None]:
        run = connection.exec_driver_sql
        run("SET LOCAL idle_in_transaction_session_timeout = 0")
        triggers = run(
            "SELECT tgrelid::regclass::text, tgname FROM pg_trigger "
            "WHERE tgname ~ '_in_order$' AND pg_table_is_visible(tgrelid)"
        ).all()
        for table, name in triggers:
            run(f"ALTER TABLE {table} DISABLE TRIGGER {name}")
        yield
        for table, name in triggers:
            run(f"ALTER TABLE {table} ENABLE TRIGGER {name}")
        for name, model in SQLModel.metadata.tables.items():
            if (key := model.autoincrement_column) is not None:
                run(f"SELECT setval(pg_get_serial_sequence('{name}', '{key.name}'), max({key.name})) FROM {name}")


def in_use(address: Postgres) -> bool:
    """Whether any pbem process is connected."""
    with closing(Postgresql(address)) as backend, backend.engine.connect() as connection:
        others = connection.exec_driver_sql(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() "
            "AND application_name = current_setting('application_name')"
        )
        return others.first() is not None


class _TextDumper(Dumper):
    """PostgreSQL's text cannot hold NUL, which a mail or an address bar can."""

    def dump(self, obj: str) -> bytes:
        return obj.replace("\0", "\ufffd").encode(errors="replace")


def _prepare(connection: psycopg.Connection[Any], _record: object) -> None:
    connection.adapters.register_dumper(str, _TextDumper)
    connection.execute(_SESSION)


def _lock(name: str) -> str:
    return f"SELECT pg_advisory_xact_lock({_key(name)})"


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:7])
