"""`backup`, `export`, `check` and `show` on a data folder that cannot be written."""

import gzip
import json
import os
import shutil
import subprocess

import pytest

from pbem.host import Settings, for_reading
from tests.audit.kit import command_line
from tests.releases.keep import FOLDER
from tests.support.hosting import play, sql, started
from tests.support.serving import PATIENCE, PBEM, TOY_PBEM

pytestmark = pytest.mark.long


# Root may write anywhere, unless it gives up the right to.
OBEYING = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override") if os.geteuid() == 0 else ()


@pytest.fixture
def locked(home, tmp_path, monkeypatch):
    """Runs a command while the data folder is read-only, and checks that it leaves nothing behind."""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))

    def locked(*words, command=TOY_PBEM):
        before = sorted(home.rglob("*"))
        subprocess.run(["chmod", "-R", "a-w", home], check=True)
        try:
            done = subprocess.run([*OBEYING, *command, *words], capture_output=True, text=True, timeout=PATIENCE)
        finally:
            subprocess.run(["chmod", "-R", "u+w", home], check=True)
        assert sorted(home.rglob("*")) == before and not any(scratch.iterdir())
        return done.returncode, done.stdout or done.stderr

    return locked


def test_the_commands_that_read_work_and_one_that_writes_says_why_not(
    host, home, locked, tmp_path, monkeypatch, capsys
):
    pbem, game = command_line(monkeypatch, capsys), started(host)
    play(host, game, "red", "step 2")
    host.close()
    commands = [("export", game), ("show", game, "--as", "red"), ("check", "--json")]
    expected = [pbem(*words)[:2] for words in commands]
    sql(home, "DELETE FROM summaries")
    assert [locked(*words) for words in commands] == expected
    status, told = locked("order", game, "red", "step")
    assert status == 2 and "pbem.db cannot be used" in told
    assert locked("backup", tmp_path / "site.zip")[0] == 0
    monkeypatch.setenv("PBEM_HOME", str(tmp_path / "new"))
    assert pbem("restore", tmp_path / "site.zip", "--current")[0] == 0 and pbem("export", game)[:2] == expected[0]


@pytest.mark.parametrize("server", ["is running", "crashed", "was copied without its -shm file"])
def test_commits_that_are_only_in_the_write_ahead_log_are_read(host, home, locked, tmp_path, server):
    game = started(host)
    log = host.export(game, None).decode()
    if server != "is running":
        subprocess.run(["cp", "-a", home, tmp_path / "left"], check=True)
        host.close()
        shutil.rmtree(home)
        (tmp_path / "left").rename(home)
    if "-shm" in server:
        (home / "pbem.db-shm").unlink()
    assert (home / "pbem.db-wal").stat().st_size and locked("export", game) == (0, log)


def test_a_database_of_an_older_release_is_read_without_being_migrated(home, locked):
    shutil.copytree(FOLDER / "0.1.0/keys", home / "keys")
    (home / "pbem.db").write_bytes(old := gzip.decompress((FOLDER / "0.1.0/pbem.db.gz").read_bytes()))
    game = json.loads((FOLDER / "0.1.0/record.json").read_text())["games"]["timed"]
    status, shown = locked("show", game, "--json", command=PBEM)
    assert (status, json.loads(shown)["game"]) == (0, game) and (home / "pbem.db").read_bytes() == old


def test_only_a_folder_that_cannot_be_written_is_copied_and_a_full_disk_is_one(host, home, monkeypatch):
    with for_reading(Settings(home)) as settings:
        assert settings.database is None
    full = shutil.disk_usage(home)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    host.close()
    with for_reading(Settings(home)) as settings:
        assert settings.database.read_bytes() == (home / "pbem.db").read_bytes() and settings.database.parent != home
