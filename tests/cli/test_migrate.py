import shutil
from contextlib import closing

import pytest

from pbem.cli import main
from pbem.mail.receiver import receive
from pbem.store import dump
from pbem.store.database import Database
from tests.support.hosting import ANN, play, postgres_of, sql, started, unguard_events
from tests.support.replies import letters, reply
from tests.support.timekeeping import timed

pytestmark = pytest.mark.long


def rows(place):
    with closing(Database(place)) as database, database.read() as tx:
        return list(dump.batches(tx))


def test_a_site_moves_whole_and_its_games_go_on(host, home, open_host, new_database, monkeypatch, capsys):
    game, damaged = timed(host, red=ANN.title()), started(host)
    play(host, game, "red", "say caf\u00e9\npeek\ndone", key="k")
    mail = reply(letters(host)[-1], "say hello\npeek\ndone")
    session, seen = host.sign_ins.by_link(host.sign_in_link().token), host.seat_view(game, "red")
    unguard_events(home)
    sql(home, "DELETE FROM events WHERE game = ? AND seq = 1", damaged)
    sql(home, "UPDATE events SET line = 'text' WHERE game = ? AND seq = 2", damaged)
    sql(home, "UPDATE seats SET notes = ?", "a\0b")
    monkeypatch.setenv("PBEM_DATABASE_URL", new_database())

    assert main(["migrate"]) == 1
    assert "is in use. Stop pbem first" in capsys.readouterr().err
    host.close()
    before = (home / "pbem.db").read_bytes()
    assert main(["migrate"]) == 0
    assert "checked. Games: 2. Events: 8." in capsys.readouterr().out
    with monkeypatch.context() as forgetful:  # as in a mail server's pipe, or a cron job
        forgetful.delenv("PBEM_DATABASE_URL")
        for command in (["order", game, "blue", "dash"], ["backup", str(home / "stale.zip")]):
            assert main(command) == 2
            assert "has moved to PostgreSQL" in capsys.readouterr().err
    assert main(["migrate"]) == 1
    assert "has been moved already" in capsys.readouterr().err
    (home / "pbem.db.moved").unlink()
    assert main(["migrate"]) == 1
    assert "is not empty, so nothing was copied" in capsys.readouterr().err
    assert (home / "pbem.db").read_bytes() == before
    assert rows(postgres_of(home)) == rows(home / "pbem.db")

    moved = open_host()
    assert moved.seat_view(game, "red") == seen and moved.accounts.signed_in(session)
    assert play(moved, game, "red", "say caf\u00e9\npeek\ndone", key="k").view == seen
    assert receive(moved, mail) == "answered"
    assert [line.text for line in moved.chat(game)] == ["caf\u00e9", "hello"]
    moved.sign_ins.ask(ANN, browser="b", client="c")
    assert {letter.kind for letter in letters(moved)} == {"answer", "turn", "sign-in"}
    with pytest.raises(Exception, match="only ever appended"):
        sql(home, "INSERT INTO events VALUES (?, 99, 'x')", game)


def test_a_move_that_cannot_be_right_copies_nothing(host, home, tmp_path, new_database, monkeypatch, capsys):
    def refused(status, words, *file):
        assert main(["migrate", *map(str, file)]) == status
        assert words in capsys.readouterr().err

    started(host)
    host.close()
    refused(2, "Set PBEM_DATABASE_URL")
    monkeypatch.setenv("PBEM_DATABASE_URL", new_database())
    refused(2, "There is no database at", tmp_path / "absent.db")
    for content in (b"", b"my notes " * 100):
        (tmp_path / "notes").write_bytes(content)
        refused(2, "is not a pbem database", tmp_path / "notes")
        assert (tmp_path / "notes").read_bytes() == content
    assert rows(postgres_of(home)) == []
    sql(home, "ALTER TABLE games ALTER module TYPE char(9)")  # which pads
    refused(1, "what was read back differs")
    sql(home, "ALTER TABLE games ALTER module TYPE varchar")
    shutil.rmtree(home / "keys")
    refused(2, "signing.key is missing")
    assert rows(postgres_of(home)) == [] and not (home / "pbem.db.moved").exists()
