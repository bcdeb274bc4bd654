"""Lists tournaments, says who may see one, and writes its download."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from pbem.audit.bodies import created_of
from pbem.audit.events import Event
from pbem.audit.tournaments import download, wording
from pbem.audit.tournaments.record import FORMATS
from pbem.errors import BadRequest, NoSuchTournament, Unavailable
from pbem.host.accounts.accounts import Account
from pbem.host.accounts.members import holder_of
from pbem.host.club.tournaments.tournament import Tournament, member_id, read_tournament, regulations_of
from pbem.host.keyring import Keyring
from pbem.host.queries.catalogue import Catalogue
from pbem.host.storage import Storage
from pbem.store import tournaments
from pbem.store.members import MemberRow
from pbem.store.tournaments import TournamentRow

MOST_DOWNLOADS = 2

_STATES = {"entering": "Not begun", "running": "Running", "over": "Over", "cancelled": "Cancelled"}


class ListedTournament(NamedTuple):
    id: str
    title: str
    format: str
    state: str
    """Both in words."""


@dataclass(frozen=True)
class TournamentCatalogue:
    storage: Storage
    keys: Keyring
    catalogue: Catalogue
    _places: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MOST_DOWNLOADS))

    def get(self, id: str, account: Account | None) -> tuple[Tournament, str | None]:
        """With the account's id as a member. Raises `NoSuchTournament`, also for one that it may not see."""
        with self.storage.read() as tx:
            tournament, me = read_tournament(tx, id), member_id(tx, account) if account else None
            is_member = bool(me and (row := tx.get(MemberRow, me)) and row.name)
        to_anybody = tournament.record.public and tournament.players
        if to_anybody or (is_member and tournament.listed) or tournament.involves(me) or (account and account.is_host):
            return tournament, me
        raise NoSuchTournament(id)

    def current(self, account: Account, limit: int) -> list[ListedTournament]:
        """The account's own unfinished ones, and then those that have not begun."""
        with self.storage.read() as tx:
            own = tournaments.unfinished_of(tx, member_id(tx, account) or "", limit)
            return _listed([*own, *(row for row in tournaments.taking_entries(tx, limit) if row not in own)][:limit])

    def newest(self, account: Account, skip: int, limit: int) -> list[ListedTournament]:
        with self.storage.read() as tx:
            return _listed(
                tournaments.newest(tx, None if account.is_host else member_id(tx, account) or "-", skip, limit)
            )

    def addresses(self, tournament: Tournament) -> dict[int, str | None]:
        """For the host's eyes only. None for an entrant who has left the site."""
        with self.storage.read() as tx:
            return {number: holder_of(tx, member.id) for number, member in tournament.players.items()}

    def write_download(self, id: str, to: IO[bytes]) -> None:
        """It trusts its caller, who has asked `get` and `gives_logs_to`."""
        download.write(to, self._files(id))

    def write_download_unless_busy(self, id: str, to: IO[bytes]) -> None:
        """For the site, where anybody may ask, so that reloading cannot take the server's threads from play."""
        if not self._places.acquire(blocking=False):
            raise Unavailable("The server is busy packing logs. Try again in a few seconds.")
        try:
            self.write_download(id, to)
        finally:
            self._places.release()

    def _files(self, id: str) -> Iterator[tuple[str, bytes]]:
        tournament, running = self._with_running_logs(id)
        record, last_events, used = tournament.record, {}, set()
        if not record.entrants:
            raise BadRequest("The tournament has not begun, so it has no logs.")
        for played in record.games:
            if log := self.catalogue.export(played.game, None) if played.ended else running.get(played.game):
                last_events[played.pairing] = Event.from_line(log.rstrip().rpartition(b"\n")[2]).hash
                used |= {created_of(part.events[0]).key for part in self.catalogue.lineage(played.game)}
                yield download.log_name(played.pairing), log
        with self.storage.read() as tx:
            *older, newest = self.keys.signers(tx)
        summary = download.Summary(1, record, tournament.standings, last_events)
        yield download.SUMMARY, download.signed(summary, [*(key for key in older if key.public in used), newest])
        yield download.REPORT, (wording.report(record, tournament.schedule, tournament.standings) + "\n").encode()

    def _with_running_logs(self, id: str) -> tuple[Tournament, dict[str, bytes]]:
        """A spectator's logs of the public games that are running, and a record that agrees with them."""
        record, logs = None, dict[str, bytes]()
        while True:
            with self.storage.read() as tx:
                tournament = read_tournament(tx, id)
            if tournament.record == record:
                return tournament, logs
            record = tournament.record
            running = [each.game for each in record.games if record.public and not each.ended]
            logs = {game: self.catalogue.export(game, None) for game in running}


def _listed(rows: Sequence[TournamentRow]) -> list[ListedTournament]:
    return [
        ListedTournament(row.id, row.title, FORMATS[regulations_of(row).format], _STATES[row.state]) for row in rows
    ]
