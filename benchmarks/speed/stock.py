"""Fills a site with games: some played through the host, and then as many copies of their rows as are wanted."""

import dataclasses
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import cycle
from pathlib import Path
from typing import Any

from sqlalchemy import Table, insert, select
from sqlmodel import SQLModel

from benchmarks.speed.rehearsal import new_game
from pbem.host import Host, Settings
from pbem.store.database import Database, Transaction

_COPIED = ("games", "seats", "events", "clocks", "submissions", "outbox", "results", "result_seats")
_OPENING = 4
"""Orders played in each game."""

Change = Callable[[dict[str, Any], int], dict[str, Any]]
"""Alters a row for the copy of this number."""


def played(host: Host, names: Sequence[str]) -> list[str]:
    """Every other one is then resigned."""
    games = []
    for number, name in enumerate(names):
        games.append(game := new_game(host, name, mailed=False))
        for order in range(_OPENING):
            seat = host.seat_view(game, None).due[0].seat
            host.submit(game, seat, host.seat_view(game, seat).suggestions[0], via="api", key=str(order))
        if number % 2:
            host.submit(game, seat, "resign confirm", via="api")
    while letter := host.outbox.lease_next():
        host.outbox.sent(letter)
    return games


def copy(home: Path, games: Sequence[str], count: int, change: Change = lambda row, number: row) -> None:
    """The copies are older, and have other players. They can be listed, but not opened: their logs are not theirs."""
    settings = Settings(home)
    database, tables = Database(settings.usual_database), [SQLModel.metadata.tables[name] for name in _COPIED]
    numbers: dict[str, list[int]] = {game: [] for game in games}
    for number, game in zip(range(count), cycle(games)):
        numbers[game].append(number)
    with Host(settings) as host:
        for game in games:
            with host.repository.reading(game) as live, database.write() as tx:
                for table in tables:
                    _copy_rows(tx, table, game, numbers[game], change)
                for number in numbers[game]:
                    twin = dataclasses.replace(live, id=_id(game, number), snapshot_seq=live.last.head.seq)
                    host.repository.append(tx, twin, [], host.clock())  # its summary, which is sealed with its id
    database.close()


def _id(game: str, number: int) -> str:
    return f"{game}{number}"


def _copy_rows(tx: Transaction, table: Table, game: str, numbers: Sequence[int], change: Change) -> None:
    column = "id" if table.name == "games" else "game"
    rows = tx.execute(select(table).where(table.c[column] == game).order_by(*table.primary_key))
    originals = [dict(row) for row in rows.mappings()]
    ids = [column, *({"first_game"} & set(table.c.keys()))]
    copies = [
        change(_changed(row, number), number) | dict.fromkeys(ids, _id(game, number))
        for number in numbers
        for row in originals
    ]
    if copies:
        tx.execute(insert(table), copies)


def _changed(row: dict[str, Any], number: int) -> dict[str, Any]:
    copied = {name: value for name, value in row.items() if name != "id"}
    for name in ("address", "token_hash"):
        if row.get(name):
            copied[name] = f"{number}.{row[name]}"
    if "created_at" in row:
        copied["created_at"] -= timedelta(minutes=60 + number)
    return copied
