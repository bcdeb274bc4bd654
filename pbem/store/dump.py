"""Dumps and loads every row of a database, in a form that SQLite and PostgreSQL share."""

import hashlib
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, LargeBinary, MetaData, Table, delete, insert, select

from pbem.store import (  # noqa: F401 - importing them is what makes their tables known
    boxes,
    challenges,
    clocks,
    dial_outs,
    files,
    lineage,
    mail_quota,
    members,
    notaries,
    plans,
    results,
    rewinds,
    sketches,
    tables,
    tournaments,
    webhooks,
)
from pbem.store.backend import StoreError
from pbem.store.database import Database, Transaction
from pbem.store.schema import REVISION, migrate
from pbem.store.sqlite import Sqlite

Value = bool | int | str | bytes | datetime | None

_BATCH = 200
_FILE_PARTS_IN_A_BATCH = 8


class Batch(NamedTuple):
    """Some rows of one table. MessagePack can hold it as it is."""

    table: str
    rows: list[dict[str, Value]]


def batches(tx: Transaction) -> Iterator[Batch]:
    """Streams every row, in an order that can be loaded and that is the same on both kinds of database."""
    for table in _tables():
        binary = {column.name for column in table.columns if isinstance(column.type, LargeBinary)}
        count = _FILE_PARTS_IN_A_BATCH if table is tables.table_of(files.FilePartRow) else _BATCH
        query = select(table).order_by(*table.primary_key).execution_options(yield_per=count)
        with tx.execute(query) as result:
            for rows in result.mappings().partitions(count):
                yield Batch(str(table.name), [{str(k): _plain(v, k in binary) for k, v in row.items()} for row in rows])


def is_empty(tx: Transaction) -> bool:
    return not any(tx.execute(select(table).limit(1)).first() for table in _tables())


def clear(tx: Transaction) -> None:
    """Empties a database that has no games. Events cannot be deleted, so it fails on any other."""
    for table in reversed(_tables()):
        if tx.execute(select(table).limit(1)).first():
            tx.execute(delete(table))


def load(tx: Transaction, source: Iterable[Batch]) -> dict[str, int]:
    """Fills an empty database, reads it back, and gives each table's count of rows. `tx` must lock the whole site."""
    if not is_empty(tx):
        raise StoreError("it is not empty")
    known, connection = {str(table.name): table for table in _tables()}, tx.connection
    counts, given, stored = dict.fromkeys(known, 0), hashlib.sha256(), hashlib.sha256()
    with tx.backend.loading(connection):
        for name, rows in source:
            _insert(connection, known, name, rows)
            counts[name] += len(rows)
            given.update(_encoded(name, rows))
    for batch in batches(tx):
        stored.update(_encoded(*batch))
    if stored.digest() != given.digest():
        raise StoreError("what was read back differs from what was written")
    return counts


@contextmanager
def migrated(source: Iterable[Batch], revision: str, scratch: Path) -> Iterator[Iterable[Batch]]:
    """Migrates an older release's rows, by loading them into its own tables in a file under `scratch`."""
    if revision == REVISION:
        yield source
        return
    with TemporaryDirectory(dir=scratch) as folder:
        file, theirs = Path(folder) / "old.db", MetaData()
        with closing(Sqlite(file)) as old:  # Windows cannot delete a file that is open
            migrate(old, revision)
            with old.migrating() as connection, old.loading(connection):
                with warnings.catch_warnings(action="ignore"):  # of indexes that it cannot describe
                    theirs.reflect(connection)
                for name, rows in source:
                    _insert(connection, theirs.tables, name, rows)
        with closing(Database(file)) as database, database.read() as tx:
            yield batches(tx)


def _insert(connection: Connection, known: Mapping[str, Table], name: str, rows: list[dict[str, Value]]) -> None:
    if name not in known or any(row.keys() != set(known[name].columns.keys()) for row in rows):
        raise StoreError(f'the rows of "{name[:40]}" do not fit its table')
    if rows:
        connection.execute(insert(known[name]), rows)


def _tables() -> list[Table]:
    return tables.GameRow.metadata.sorted_tables


def _plain(value: Value, binary: bool) -> Value:
    """Makes a value portable: a hand-edited SQLite column can hold any type, and PostgreSQL's text holds no NUL."""
    if binary and not isinstance(value, bytes | None):
        return str(value).encode()
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value


def _encoded(table: str, rows: list[dict[str, Value]]) -> bytes:
    return b"".join(msgspec.msgpack.encode((table, row), order="sorted") for row in rows)
