"""Copies a site into one file, and brings it back."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pbem.errors import BackupRefused, BadRequest
from pbem.host import files
from pbem.host.keyring import RESTORING, Keyring, has_keys
from pbem.host.maintenance.backup_file import KEYS, SETTINGS, read_backup, write_backup
from pbem.host.maintenance.restored_games import revoke_access, stop_running_games
from pbem.host.maintenance.restored_settings import put_back_settings
from pbem.host.messaging.bookmarks import forget_bookmarks
from pbem.host.settings import Settings
from pbem.host.storage import Storage
from pbem.store import dump, games, site
from pbem.store.database import Transaction, in_use


@dataclass(frozen=True)
class Restoration:
    games: int
    taken_at: datetime
    notes: list[str]
    """What became of the files that were in the data folder."""


def back_up(settings: Settings, file: Path, now: datetime, progress: Callable[[float], None]) -> int:
    """Gives the count of games. It holds up nobody, and opens no game, so a damaged one is copied as it is."""
    home = settings.home
    exists = BackupRefused(f"{file} exists, and a backup overwrites nothing. Choose another name.")
    no_site = BadRequest(f"There is no site in {home} to back up. Set PBEM_HOME to its data folder.")
    if os.path.lexists(file):
        raise exists
    if not home.exists():
        raise no_site
    with closing(Storage(settings)) as storage, storage.read() as tx:
        if not has_keys(tx):
            raise no_site
        Keyring(tx, home / "keys")  # a backup with the wrong keys would be worth nothing
        held = {name: (home / name).read_bytes() for name in (*KEYS, SETTINGS) if (home / name).exists()}
        ids = games.all_ids(tx)
        try:
            with files.draft_of(file) as (stream, draft):
                write_backup(stream, _with_progress(dump.batches(tx), ids, progress), held, now)
                files.finish(stream)
                _read_back(draft, file)
                files.put_new(draft, file)
        except FileExistsError:
            raise exists from None
        except (FileNotFoundError, NotADirectoryError):
            raise BadRequest(f"There is no folder {file.parent} to put the backup in.") from None
        except OSError as error:
            raise BackupRefused(f"{file} could not be written: {error.strerror}. No backup was made.") from None
    return len(ids)


def restore(
    settings: Settings, file: Path, now: datetime, *, current: bool, progress: Callable[[float], None]
) -> Restoration:
    """Unless the backup is `current`, its running games are stopped. `RestoredGames.carry_on` then replaces them."""
    with read_backup(file) as backup:
        if in_use(settings.database or settings.usual_database):
            raise BackupRefused("This site is being served, or another pbem command is using it. Stop that first.")
        with closing(Storage(settings)) as storage:
            with storage.write() as tx:
                _expect_no_games(tx, settings)
                site.put_fact(tx, RESTORING, "yes")
            notes = list(_put_back(settings.home, backup.files))
            with storage.write() as tx:
                _expect_no_games(tx, settings)
                dump.clear(tx)
                with dump.migrated(backup.batches(progress), backup.schema, settings.home) as rows:
                    counts = dump.load(tx, rows)
                if not current:
                    stop_running_games(tx, backup.taken_at)
                    revoke_access(tx, settings.home / "keys", now)
                    forget_bookmarks(tx, now)
    return Restoration(counts["games"], backup.taken_at, notes)


def _read_back(draft: Path, file: Path) -> None:
    try:
        with read_backup(draft):
            return
    except (BackupRefused, BadRequest):
        raise BackupRefused(f"{file} did not read back as it was written. No backup was made.") from None


def _expect_no_games(tx: Transaction, settings: Settings) -> None:
    if games.all_ids(tx):
        raise BackupRefused(
            f"The database {settings.database or settings.usual_database} holds games, which a restore would lose. "
            "Restore into a new data folder, or into a new database."
        )


def _put_back(home: Path, held: Mapping[str, bytes]) -> Iterator[str]:
    """No key is ever destroyed, and this machine's settings stay in force."""
    for name in KEYS:
        key = home / name
        if key.exists() and key.read_bytes() != held[name]:
            aside = key.rename(key.with_suffix(f".{secrets.token_hex(4)}.old"))
            yield f"The other key that was at {key} is now {aside.name}."
        files.write_private(key, held[name])
    if SETTINGS in held:
        yield from put_back_settings(home / SETTINGS, held[SETTINGS])


def _with_progress(
    batches: Iterable[dump.Batch], ids: list[str], progress: Callable[[float], None]
) -> Iterator[dump.Batch]:
    """Nearly all of a database is its events, which come game by game."""
    shares: dict[object, float] = {game: place / len(ids) for place, game in enumerate(ids)}
    for batch in batches:
        if batch.table == "events":
            progress(shares.get(batch.rows[-1]["game"], 0))
        yield batch
