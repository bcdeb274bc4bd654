"""How far the set-up on the host's page has got. It is stored, so that any process can show it."""

from dataclasses import dataclass

from pbem.host.storage import Storage
from pbem.store import site
from pbem.store.database import COMMON

_FACT = "setup report"


@dataclass(frozen=True)
class SetupReports:
    """Only the latest attempt has a report. Its text is the page's own, and holds no password."""

    storage: Storage

    def latest(self) -> str:
        return self.storage.fact(_FACT).partition(" ")[2]

    def begin(self, attempt: str, report: str) -> None:
        self.storage.put_fact(_FACT, f"{attempt} {report}")

    def update(self, attempt: str, report: str) -> bool:
        """False if another attempt has begun since."""
        with self.storage.write(COMMON) as tx:
            if is_latest := (site.fact(tx, _FACT) or "").partition(" ")[0] == attempt:
                site.put_fact(tx, _FACT, f"{attempt} {report}")
        return is_latest
