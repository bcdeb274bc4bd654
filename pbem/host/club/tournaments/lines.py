"""The lines of account mail for tournaments. Each docstring is the line's help."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pbem.audit.tournaments import wording
from pbem.engine.blocks import Block, Grid, Notes
from pbem.engine.contract import Module
from pbem.engine.orders import Order, Term
from pbem.errors import BadRequest
from pbem.host.accounts import limits
from pbem.host.accounts.accounts import Account
from pbem.host.club.tournaments.catalogue import TournamentCatalogue
from pbem.host.club.tournaments.commands import TournamentCommands
from pbem.host.club.tournaments.regulations import describe_regulations
from pbem.host.commands.account_inbox import AccountInbox, AccountLines
from pbem.host.messaging.notices import MailAnswer
from pbem.host.storage import Storage
from pbem.store.database import COMMON

MOST_LISTED = 50

_TOURNAMENT = Term("ID", "a tournament's id")


class ListTournaments(Order, frozen=True):
    """List your tournaments, and those that have not begun."""

    syntax = "tournaments"


class ShowTournament(Order, frozen=True):
    """Get a tournament's terms, standings and games."""

    syntax = "tournament show {tournament}"
    tournament: Annotated[str, _TOURNAMENT]


class TournamentLogs(Order, frozen=True):
    """Get a tournament's download: a zip of its logs and standings, which "pbem tournament verify" checks."""

    syntax = "tournament logs {tournament}"
    tournament: Annotated[str, _TOURNAMENT]


class EnterTournament(Order, frozen=True):
    """Sign up for a tournament, or accept an invitation to one."""

    syntax = "tournament enter {tournament}"
    tournament: Annotated[str, _TOURNAMENT]


class LeaveTournament(Order, frozen=True):
    """Decline an invitation, or leave a tournament. Once it has begun, that forfeits all your games to come."""

    syntax = "tournament withdraw {tournament} [{confirm}]"
    tournament: Annotated[str, _TOURNAMENT]
    confirm: bool = False


@dataclass(frozen=True)
class TournamentLines:
    storage: Storage
    modules: Mapping[str, Module]
    commands: TournamentCommands
    catalogue: TournamentCatalogue
    inbox: AccountInbox
    clock: Callable[[], datetime]

    def lines(self) -> AccountLines:
        return {
            ListTournaments: self._list,
            ShowTournament: self._show,
            TournamentLogs: self._logs,
            EnterTournament: lambda account, line: self.commands.enter(account, line.tournament),
            LeaveTournament: lambda account, line: self.commands.withdraw(
                account, line.tournament, confirmed=line.confirm
            ),
        }

    def _list(self, account: Account, _: ListTournaments) -> str | Sequence[Block]:
        if not (rows := self.catalogue.current(account, MOST_LISTED)):
            return "You are in no tournament, and none is taking entries."
        return (Grid("Tournaments", ("Id", "Title", "Format", "State"), tuple(map(tuple, rows))),)

    def _logs(self, account: Account, line: TournamentLogs) -> str:
        tournament, me = self.catalogue.get(line.tournament, account)
        if not tournament.players:
            raise BadRequest("The tournament has not begun, so it has no logs.")
        if not tournament.gives_logs_to(me, is_host=account.is_host):
            raise BadRequest("A private tournament's logs are for its players and its organiser.")
        assert account.address
        with self.storage.write(COMMON) as tx:
            limits.FURTHER_MAILS.spend(tx, account.holder, self.clock())
            logs = MailAnswer(subject=f"The logs of {tournament.title}", download=tournament.id)
            self.inbox.send_news(tx, account.address, logs)
        return "A mail with the logs is on its way."

    def _show(self, account: Account, line: ShowTournament) -> Sequence[Block]:
        tournament, _ = self.catalogue.get(line.tournament, account)
        record, schedule = tournament.record, tournament.schedule
        said = [describe_regulations(tournament.regulations, self.modules.get(record.module)), tournament.trouble]
        if tournament.state in ("over", "cancelled"):
            said.append(wording.outcome_text(record, schedule, tournament.standings))
        about = Notes(tournament.title, (f"Organiser: {tournament.organiser_name}.", *filter(None, said)))
        if not record.entrants:
            entered = tuple(each.name for each in tournament.entrants if each.state == "entered")
            return about, Notes("Entered", entered or ("Nobody yet.",))
        decided = wording.decision_lines(record)
        return (
            about,
            Grid("Standings", wording.COLUMNS, tuple(map(wording.standing_cells, tournament.standings))),
            Notes("Games", tuple(wording.pairing_line(record, each) for each in schedule.pairings)),
            *[Notes("Rulings, forfeits and withdrawals", tuple(decided))] * bool(decided),
        )
