"""A backup of each day on which a server or worker runs. It has no set hour, which a computer might sleep through."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pbem.errors import BackupRefused, BadRequest, Misconfigured
from pbem.host.keyring import Keyring
from pbem.host.maintenance.backups import back_up
from pbem.host.maintenance.health import Stopping
from pbem.host.settings import Settings
from pbem.host.storage import Storage

BACKUPS_KEPT = 14
"""A count and not an age, so that a computer which was off for a month keeps them all."""

_PAUSE_AFTER_FAILURE = timedelta(hours=1)
_TROUBLE = "backup trouble"
_DATE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"

_log = logging.getLogger(__name__)


class _Stopped(Exception):
    pass


class DailyBackups:
    def __init__(self, settings: Settings, storage: Storage, keys: Keyring, clock: Callable[[], datetime]) -> None:
        self._settings, self._storage, self._keys, self._clock = settings, storage, keys, clock
        self._failed_at: datetime | None = None

    def make_if_due(self, stopping: Stopping = lambda: False) -> None:
        """Old backups are deleted only once today's has been written and read back."""
        folder, now = self._settings.backup_folder, self._clock().astimezone(UTC)
        if folder is None or (self._failed_at and abs(now - self._failed_at) < _PAUSE_AFTER_FAILURE):
            return

        def stop_if_asked(done: float) -> None:
            if stopping():
                raise _Stopped

        file = folder / self._name(now.date().isoformat())
        try:
            if not file.exists():
                back_up(self._settings, file, now, stop_if_asked)
                self._prune(file)
        except _Stopped:
            return
        except (BackupRefused, BadRequest, Misconfigured, OSError) as error:
            self._failed_at = now
            if not (isinstance(error, BackupRefused) and file.exists()):  # else another worker was quicker
                trouble = f"The daily backup failed, and will be tried again within an hour. {error}"
                if trouble != self.trouble():
                    _log.warning("%s", trouble)
                self._storage.put_fact(_TROUBLE, trouble)
                return
        self._storage.put_fact(_TROUBLE, "")

    def newest(self) -> Path | None:
        with suppress(OSError):
            return max(self._files(), default=None)
        return None

    def trouble(self) -> str:
        """Why the last try failed. Empty if it did not."""
        return self._storage.fact(_TROUBLE)

    def _name(self, date: str) -> str:
        """It has the start of the site's first public key, so that sites which share a folder keep their own."""
        with self._storage.read() as tx:
            return f"pbem-daily-{self._keys.signers(tx)[0].public[:8]}-{date}.zip"

    def _files(self) -> list[Path]:
        folder = self._settings.backup_folder
        return sorted(folder.glob(self._name(_DATE))) if folder else []

    def _prune(self, newest: Path) -> None:
        """A later date is from a clock that was wrong, then or now, so that file is neither counted nor deleted."""
        old = [file for file in self._files() if file <= newest][:-BACKUPS_KEPT]
        cut_off = [
            file for file in newest.parent.glob(f".{self._name(_DATE)}.*.partial") if newest.name not in file.name
        ]
        for file in (*old, *cut_off):
            file.unlink(missing_ok=True)
