"""Short ways to set up and inspect games on a host, for tests."""

import mailbox
import os
import re
import sqlite3
from contextlib import closing, contextmanager
from email import message_from_bytes, policy

import pytest

from pbem.audit.events import Event
from pbem.host import load_settings

ANN, BOB = "ann@example.org", "bob@example.org"
_BOOKKEEPING = {"snapshots", "summaries", "sent_forms"}


def settings_from(variables):
    """The settings that these environment variables give, with no other of pbem's set."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PBEM_")]:
            patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)
        return load_settings()


def started(host, red=ANN, blue=BOB, **extra):
    return seated(host, "race", {"red": red, "blue": blue}, **extra)


def seated(host, module, seats, **extra):
    """A game that every seat has joined."""
    game = host.create(module, seats, **extra)
    for seat, holder in seats.items():
        if holder != "bot":
            play(host, game, seat, f"join phrase of {seat}")
    return game


def play(host, game, seat, text, **extra):
    """Submits orders that must all be accepted."""
    reply = host.submit(game, seat, text, via="api", **extra)
    assert reply.refused is None, reply.refused
    return reply


def postgres_of(home):
    """The PostgreSQL database that goes with this data folder, or None."""
    url = os.environ.get("PBEM_DATABASE_URL", "")
    return load_settings().database if url.startswith("postgres") and os.environ["PBEM_HOME"] == str(home) else None


def sql(home, statement, *values):
    """Runs a statement as a hand with the database's shell would: on a connection with none of our settings."""
    with _shell(home) as run:
        return run(statement, *values)


@contextmanager
def _shell(home):
    if postgres_of(home):
        import psycopg

        def run(statement, *values):
            cursor = connection.execute(statement.replace("?", "%s"), values or None)
            return cursor.fetchall() if cursor.description else []

        with psycopg.connect(os.environ["PBEM_DATABASE_URL"]) as connection:
            yield run
    else:
        with closing(sqlite3.connect(home / "pbem.db", timeout=30)) as connection, connection:
            yield lambda statement, *values: connection.execute(statement, values).fetchall()


def refused_as_no_append():
    import psycopg

    return pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError), match="only ever appended")


def unguard_events(home):
    """Lets `sql` change and delete events."""
    for trigger in ("events_no_update", "events_no_delete"):
        sql(home, f"DROP TRIGGER {trigger}" + (" ON events" if postgres_of(home) else ""))


def put_fact(home, name, value):
    sql(home, "INSERT INTO facts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value", name, value)


def stored(home, game):
    return [Event.from_line(line) for (line,) in sql(home, "SELECT line FROM events WHERE game = ? ORDER BY seq", game)]


def tables_in(home):
    """The rows of every table, by its name."""
    postgresql = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    sqlite = "SELECT name FROM sqlite_master WHERE type = 'table'"
    with _shell(home) as run:
        return {name: run(f"SELECT * FROM {name}") for (name,) in run(postgresql if postgres_of(home) else sqlite)}


def without_bookkeeping(home):
    """The tables but those that a mere visit or a repeated form may change."""
    return {name: rows for name, rows in tables_in(home).items() if name not in _BOOKKEEPING}


def database_bytes(home):
    if postgres_of(home):
        values = (value for rows in tables_in(home).values() for row in rows for value in row)
        return b"".join(value if isinstance(value, bytes) else str(value).encode() for value in values)
    return b"".join(file.read_bytes() for file in home.glob("pbem.db*"))


def parsed(raw):
    return message_from_bytes(raw, policy=policy.default)


def topic(mail):
    """What a mail is about. A game's mails share one subject, so its first sentences tell."""
    lead = " ".join(re.split(r"\n\s*\n", mail.get_body(("plain",)).get_content())[0].split())
    return next((words for words in ("invited", "is over", "your turn") if words in lead), lead)


def take_mail(home):
    """Empties the Maildir, and gives its mails by recipient, then by first words, then oldest first."""
    if not (home / "mail" / "cur").exists():  # the last of its folders to be made
        return []
    box = mailbox.Maildir(home / "mail", factory=lambda file: parsed(file.read()))
    keys = sorted(box.iterkeys(), key=lambda key: [int(number) for number in re.findall(r"\d+", key)])
    return sorted(
        map(box.pop, keys),
        key=lambda mail: (mail["To"], topic(mail) != "invited", topic(mail)),
    )
