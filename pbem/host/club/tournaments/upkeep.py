"""The job that starts a tournament's games, forfeits those that nobody joins, and ends it.

Every step checks its grounds again under the locks, so any number of workers may run it, and be stopped anywhere.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from pbem.audit.tournaments import wording
from pbem.audit.tournaments.pairings import Pairing
from pbem.audit.tournaments.record import Result
from pbem.errors import BadRequest, DamagedGame, Unavailable
from pbem.host.accounts.members import holder_of, member_at
from pbem.host.club.tournaments.decisions import decide_game, record_cancellation, record_withdrawal
from pbem.host.club.tournaments.notices import tell
from pbem.host.club.tournaments.tournament import Tournament, read_tournament, row_of
from pbem.host.commands.account_inbox import AccountInbox
from pbem.host.commands.new_games import NewGames
from pbem.host.commands.seating import SeatService
from pbem.host.creation.notaries import NotRegistered
from pbem.host.messaging.club_channel import post_to_club
from pbem.host.messaging.late_notices import INCOMING
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.mail_kinds import CLOCK, INVITATION
from pbem.host.model.records import HOST
from pbem.host.queries.catalogue import Catalogue
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.live_game import LiveGame
from pbem.host.storage import Storage
from pbem.host.timekeeping.downtime import Downtime, mailbox_read_at
from pbem.host.timekeeping.hours import hours_of
from pbem.store import games, outbox, results, site, tournaments
from pbem.store.database import COMMON, Transaction
from pbem.store.tournaments import PairingRow

WARNING = timedelta(days=2)
"""Nobody forfeits a game by not joining until the site has been up for so long since it reminded them."""
STALLED = timedelta(days=14)
"""The organiser is told of a game in which nothing has happened for so long. A clock does not end every such game."""

_NO_NOTARY = "The site's notary does not answer, and no game starts without it."
_log = logging.getLogger(__name__)


class _Overtaken(Exception):
    """Another worker has started the game, or it is no longer wanted."""


@dataclass(frozen=True)
class TournamentUpkeep:
    storage: Storage
    repository: GameRepository
    catalogue: Catalogue
    new_games: NewGames
    seating: SeatService
    outbox: Outbox
    inbox: AccountInbox
    reads_mailbox: bool
    clock: Callable[[], datetime]

    def advance(self, stopping: Callable[[], bool] = lambda: False, *, every: bool = False) -> None:
        """Looks at the tournaments in which something has happened, or at `every` one that is running."""
        notary_is_up = True
        for id in self.storage.read_once(partial(tournaments.to_look_at, every=every)):
            if stopping():
                return
            try:
                notary_is_up = self.look_at(id, stopping, notary_is_up=notary_is_up)
            except Unavailable:
                raise
            except Exception:  # one tournament must not hold up the others
                _log.exception("Tournament %s could not go on, and waits to be tried again.", id)

    def look_at(self, id: str, stopping: Callable[[], bool] = lambda: False, *, notary_is_up: bool = True) -> bool:
        """Gives whether the notary can still be taken to be up, so that one pass waits for it only once."""
        with self.storage.write(COMMON) as tx:
            row_of(tx, id).wanted = False  # first, so that whatever happens from here on brings another look
            tournament = self._without_the_gone(tx, id)
        running = {
            each.played.game: each for each in tournament.schedule.pairings if each.played and not each.played.ended
        }
        for info in self.catalogue.listed(running):
            pairing, waited = running[info.id], self.clock() - info.created_at
            late = waited >= timedelta(days=tournament.regulations.join_days) - WARNING
            unwanted = pairing.decision is not None or tournament.record.cancelled
            if (info.status == "joining" and (late or unwanted)) or (info.status == "playing" and pairing.decision):
                try:
                    self._attend(id, pairing.label, info.id, info.created_at)
                except DamagedGame:  # the organiser can rule on it
                    continue
            elif info.status in ("playing", "rolling") and not unwanted and info.updated_at:
                self._tell_if_stalled(tournament, pairing, info.updated_at)
        trouble = self._start_games(id, stopping, notary_is_up=notary_is_up)
        with self.storage.write(COMMON) as tx:
            self._conclude(tx, read_tournament(tx, id), trouble)
        return notary_is_up and trouble != _NO_NOTARY

    def _without_the_gone(self, tx: Transaction, id: str) -> Tournament:
        """Withdraws whoever has deleted their account, or been removed by the host."""
        tournament = read_tournament(tx, id)
        if tournament.state in ("entering", "running") and not holder_of(tx, tournament.organiser):
            self._do_without_organiser(tx, tournament)
            tournament = read_tournament(tx, id)
        for number, holder in _holders(tx, tournament).items() if tournament.state == "running" else ():
            owes = any(each.is_open for each in tournament.schedule.of(number))
            if not holder and owes and number not in tournament.record.withdrawn:
                record_withdrawal(tx, tournament, number, self.clock(), reason="They have left this site.")
                tournament = read_tournament(tx, id)
        return tournament

    def _do_without_organiser(self, tx: Transaction, tournament: Tournament) -> None:
        """Nobody would ever start it, or hear that one of its games needs a ruling."""
        why = "Its organiser has left this site."
        if tournament.state == "entering":
            whom = record_cancellation(tx, tournament, self.clock(), reason=why)
            tell(self.inbox, tx, tournament, whom, f"It is cancelled. {why}")
        else:
            row_of(tx, tournament.id).organiser = host = member_at(tx, HOST, self.clock()).id
            tell(self.inbox, tx, tournament, [host], f"{why} You organise it now: see whether a game needs a ruling.")

    def _tell_if_stalled(self, tournament: Tournament, pairing: Pairing, since: datetime) -> None:
        if self.clock() - since < STALLED:
            return
        with self.storage.write(COMMON) as tx:
            if (row := tx.get(PairingRow, (tournament.id, pairing.label))) and (row.warned_at or since) <= since:
                row.warned_at = self.clock()
                text = (
                    f"Nothing has happened for {STALLED.days} days in game {pairing.label}, "
                    f"{wording.versus(tournament.record, pairing)}. You can rule on it."
                )
                tell(self.inbox, tx, tournament, [tournament.organiser], text)

    def _attend(self, id: str, label: str, game: str, created_at: datetime) -> None:
        """Forfeits a game that is not joined in time, and closes one that no longer counts."""
        with self.repository.writing(game) as (tx, live):
            tx.lock_common()
            tournament = read_tournament(tx, id)
            pairing = tournament.schedule.find(label)
            if not pairing or not pairing.played or live.match.ended:
                return
            record, decision, joining = tournament.record, pairing.decision, live.match.status == "joining"
            if joining and (decision or record.cancelled):
                why = wording.decision_text(record, decision) if decision else "The tournament was cancelled."
                if not live.origin.parent:  # a take-back's secrets stay with its players
                    self.seating.abandon_within(tx, live, why)
            elif joining:
                self._press_to_join(tx, tournament, pairing, live, created_at)
            elif decision and decision.kind == "forfeit" and live.match.status == "playing":
                loser = pairing.players[decision.result == "first"]
                chose = any(
                    each.entrant == loser and each.kind == "withdrawal" and not each.reason for each in record.decisions
                )
                if chose and loser not in pairing.played.substitutes:  # nobody resigns in another's name
                    news = f"{record.name(loser)} has withdrawn from the tournament."
                    self.seating.resign_for(tx, live, pairing.seats(tournament.record, loser)[0], news)

    def _press_to_join(
        self, tx: Transaction, tournament: Tournament, pairing: Pairing, live: LiveGame, created_at: datetime
    ) -> None:
        row, now = tx.get(PairingRow, (tournament.id, pairing.label)), self.clock()
        assert row
        missing = [seat for seat in games.seats(tx, live.id) if not live.match.has_joined(seat.seat)]
        allowed = timedelta(days=tournament.regulations.join_days)
        undelivered = any(seat.address and outbox.last_try_failed(tx, seat) for seat in missing)
        cut_off = undelivered or site.fact(tx, INCOMING)
        if any(_is_away(tx, seat.address, now) for seat in missing):
            row.warned_at = None
        elif not row.warned_at or row.warned_at < created_at:
            row.warned_at = now
            news = f'Join within {WARNING.days} days, or you forfeit game {pairing.label} of "{tournament.title}".'
            self.outbox.queue(tx, live.id, INVITATION, [seat.seat for seat in missing], news=news)
        elif self._time_up_since(tx, row.warned_at, now) >= WARNING and not (
            cut_off and now < created_at + 2 * allowed
        ):
            first, second = (
                any(seat.seat in pairing.seats(tournament.record, one) for seat in missing) for one in pairing.players
            )
            result: Result = "neither" if first and second else "second" if first else "first"
            decide_game(tx, tournament, pairing, now, kind="absence", result=result)
            record = read_tournament(tx, tournament.id).record
            news = wording.decision_text(record, record.decisions[-1])
            if live.origin.parent:
                self.outbox.queue(tx, live.id, CLOCK, record.seats, news=f"{news} The game no longer counts.")
            else:
                self.seating.abandon_within(tx, live, news)

    def _time_up_since(self, tx: Transaction, since: datetime, now: datetime) -> timedelta:
        """For how long the site is known to have been running, and reading its mail."""
        downtime = Downtime.of(tx)
        until = min(now, downtime.last_run or now, mailbox_read_at(tx) if self.reads_mailbox else now)
        lost = (min(end, until) - max(start, since) for start, end in downtime.outages)
        return until - since - sum((each for each in lost if each > timedelta()), timedelta())

    def _start_games(self, id: str, stopping: Callable[[], bool], *, notary_is_up: bool) -> str:
        """Gives what keeps the next one from starting, if anything does."""
        while not stopping():
            with self.storage.read() as tx:
                tournament = read_tournament(tx, id)
                if not (found := self._next(tx, tournament)):
                    break
            if not notary_is_up:
                return _NO_NOTARY
            pairing, holders = found
            news = (
                f'It is game {pairing.label} of the tournament "{tournament.title}": '
                f"{wording.versus(tournament.record, pairing)}. "
                f"Join within {tournament.regulations.join_days} days, or you forfeit it."
            )
            try:
                self.new_games.start(
                    tournament.regulations.terms,
                    holders,
                    news=news,
                    pairing=tournament.record.logged(pairing.label, pairing.players),
                    also=partial(self._store_pairing, id, pairing, holders),
                )
            except _Overtaken:
                continue
            except NotRegistered:
                return _NO_NOTARY
            except BadRequest as error:
                _log.warning("Tournament %s: game %s could not be created: %s", id, pairing.label, error)
                return f"Game {pairing.label} cannot be created: its module or its box is gone, or has changed."
        return ""

    def _next(self, tx: Transaction, tournament: Tournament) -> tuple[Pairing, dict[str, str]] | None:
        """The pairing to start now, and who gets each seat. Nobody gets a game while on holiday."""
        if tournament.state != "running":
            return None
        holders = _holders(tx, tournament)
        away = [number for number, holder in holders.items() if not holder or _is_away(tx, holder, self.clock())]
        for pairing in tournament.schedule.ready(tournament.regulations.at_once, away):
            return pairing, {
                seat: str(holders[one]) for one in pairing.players for seat in pairing.seats(tournament.record, one)
            }
        return None

    def _store_pairing(self, id: str, pairing: Pairing, holders: dict[str, str], tx: Transaction, game: str) -> None:
        tx.lock_common()
        if self._next(tx, read_tournament(tx, id)) != (pairing, holders):
            raise _Overtaken
        first, second = pairing.players
        tx.add(PairingRow(tournament=id, label=pairing.label, game=game, first=first, second=second))

    def _conclude(self, tx: Transaction, tournament: Tournament, trouble: str) -> None:
        """Tells the organiser what needs them, once, and everybody the end."""
        if tournament.state != "running":
            return
        row, now = row_of(tx, tournament.id), self.clock()
        if trouble and trouble != row.trouble:
            tell(self.inbox, tx, tournament, [tournament.organiser], f"{trouble} It is tried again by itself.")
        row.trouble = trouble
        for each in tournament.schedule.pairings:
            if each.state == "unsettled" and (started := tx.get(PairingRow, (row.id, each.label))):
                result = results.begun_as(tx, [started.game])[started.game]
                if not started.warned_at or started.warned_at < result.ended_at:
                    started.warned_at = now
                    text = f"Game {wording.pairing_line(tournament.record, each)}"
                    tell(self.inbox, tx, tournament, [tournament.organiser], text)
        if tournament.schedule.is_over:
            text = "After a ruling: " if row.ended_at else "It is over. "
            text += wording.outcome_text(tournament.record, tournament.schedule, tournament.standings)
            row.state, row.ended_at = "over", row.ended_at or now
            everybody = [tournament.organiser, *(each.id for each in tournament.players.values())]
            tell(self.inbox, tx, tournament, everybody, text)
            if tournament.record.public:
                post_to_club(tx, tournament.title, text, tournament.path, now)


def _holders(tx: Transaction, tournament: Tournament) -> dict[int, str | None]:
    """What each entrant's seats are given to. None for one who has left the site, or is leaving it."""
    seeded = ((each.number, each) for each in tournament.entrants if each.number)
    return {number: holder_of(tx, each.member.id) if each.state == "entered" else None for number, each in seeded}


def _is_away(tx: Transaction, address: str | None, now: datetime) -> bool:
    return bool(address != HOST and (until := hours_of(tx, address).away_until) and until > now)
