"""What members and organisers do to a tournament. Each command is one transaction, and checks who asks."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import msgspec

from pbem.audit.tournaments import wording
from pbem.audit.tournaments.pairings import stray
from pbem.audit.tournaments.record import FORMATS, MOST_ENTRANTS
from pbem.engine.contract import Module
from pbem.errors import BadRequest, NoSuchTournament
from pbem.host.accounts import limits
from pbem.host.accounts.accounts import Account, spend_invitations
from pbem.host.accounts.members import holder_of, member_at
from pbem.host.club.members import NEEDS_A_NAME, member_named
from pbem.host.club.ratings import Ratings
from pbem.host.club.tournaments.decisions import decide_game, record_cancellation, record_withdrawal
from pbem.host.club.tournaments.notices import tell
from pbem.host.club.tournaments.regulations import (
    LONGEST_REASON,
    LONGEST_TITLE,
    describe_regulations,
    read_regulations,
    read_text,
)
from pbem.host.club.tournaments.tournament import Tournament, read_tournament, row_of
from pbem.host.commands.account_inbox import AccountInbox
from pbem.host.creation.notaries import new_id
from pbem.host.creation.terms import Terms
from pbem.host.queries.catalogue import Catalogue
from pbem.host.reactions.results import ladder_of
from pbem.host.reactions.tournaments import decide
from pbem.host.storage import Storage
from pbem.host.uploads.boxes import BoxChoice, contents_of
from pbem.store import tournaments
from pbem.store.database import COMMON, Transaction
from pbem.store.tournaments import TAKING_PART, EntrantRow, TournamentRow

TOURNAMENTS = limits.Limit("tournaments", 3, timedelta(days=1), "You can announce {most} tournaments a day.")
RULINGS = limits.Limit("rulings", 50, timedelta(days=1), "You can make {most} decisions as an organiser a day.")
MOST_RULINGS = 500
MOST_INVITED = 200
RULINGS_AFTER_THE_END = timedelta(days=14)


@dataclass(frozen=True)
class TournamentCommands:
    """The host may do all that an organiser may, and may also name a player by address."""

    storage: Storage
    modules: Mapping[str, Module]
    catalogue: Catalogue
    ratings: Ratings
    inbox: AccountInbox
    clock: Callable[[], datetime]

    def announce(
        self,
        account: Account,
        terms: Terms,
        fields: Mapping[str, str],
        players: Sequence[str] = (),
        *,
        start: bool = False,
    ) -> str:
        """Gives the new tournament's id. Only the host may enter `players` unasked, and `start` with them at once."""
        module, box = self.modules[terms.module], None
        if terms.box:
            with self.storage.read() as tx:
                box = BoxChoice(terms.box.hash, terms.box.setup, contents_of(tx, terms.box.hash))
        regulations = read_regulations(module, terms, box, fields)
        usual = f"{terms.box_title or module.title}: {FORMATS[regulations.format].lower()}"
        title = read_text(fields.get("title", "").strip() or usual[:LONGEST_TITLE], "a title", LONGEST_TITLE)
        if players and not account.is_host:
            raise BadRequest("Only the host can enter players. Invite them.")
        with self.storage.write(COMMON) as tx:
            organiser, now = member_at(tx, account.holder, self.clock()), self.clock()
            if not account.is_host:
                if not organiser.name:
                    raise BadRequest(NEEDS_A_NAME)
                TOURNAMENTS.spend(tx, account.holder, now)
            row = TournamentRow(
                id=new_id(),
                title=title,
                organiser=organiser.id,
                regulations=msgspec.json.encode(regulations).decode(),
                listed=terms.public or regulations.sign_up,
                created_at=now,
            )
            tx.add(row)
            for typed in players:
                tournament, member = read_tournament(tx, row.id), member_named(tx, account, typed, now)
                if tournament.entrant(member):
                    raise BadRequest(f"{typed[:80]} is given twice.")
                _admit(tx, tournament, member)
            if start:
                self._start(tx, read_tournament(tx, row.id))
        return row.id

    # For players

    def enter(self, account: Account, id: str) -> str:
        """Signs up, or accepts an invitation. Gives a sentence."""
        with self._changing(account, id) as (tx, tournament, me):
            own = tournament.entrant(me)
            if own and own.state == "entered":
                return f"You are in {tournament.title} already."
            _expect_state(tournament, "entering")
            open_to_them = tournament.regulations.sign_up or me == tournament.organiser or account.is_host
            if (own and own.state == "removed") or not (own or open_to_them):
                raise BadRequest("You can enter this tournament only if its organiser invites you.")
            if not (own or member_at(tx, account.holder, self.clock()).name):
                raise BadRequest(NEEDS_A_NAME)
            _admit(tx, tournament, me)
        return f"You are in {tournament.title}. Its games come by themselves once the organiser has started it."

    def withdraw(self, account: Account, id: str, *, confirmed: bool) -> str:
        """Also declines an invitation. After the start it is final, and must be `confirmed`. Gives a sentence."""
        with self._changing(account, id) as (tx, tournament, me):
            own = tournament.entrant(me)
            if not own or own.state not in TAKING_PART or own.number in tournament.record.withdrawn:
                return f"You are not in {tournament.title}."
            if tournament.state == "entering":
                _set_state(tx, tournament, me, "declined")
            elif tournament.state != "running" or not own.number:
                raise BadRequest("The tournament is over.")
            elif not confirmed:
                raise BadRequest(
                    "The tournament has begun. Withdrawing resigns your running games in it and forfeits the rest, "
                    f'for good. To do that, send "tournament withdraw {tournament.id} confirm".'
                )
            else:
                record_withdrawal(tx, tournament, own.number, self.clock())
                tell(self.inbox, tx, tournament, {tournament.organiser} - {me}, f"{own.name} has withdrawn.")
        return f"You are out of {tournament.title}."

    # For the organiser

    def invite(self, account: Account, id: str, names: Sequence[str]) -> str:
        """All of them or none. Nobody is asked twice. Gives a sentence."""
        with self._organising(account, id) as (tx, tournament, _):
            _expect_state(tournament, "entering")
            if not names or len(tournament.entrants) + len(names) > MOST_INVITED:
                raise BadRequest(f"Name at least one member. A tournament can ask {MOST_INVITED} in all.")
            named = dict.fromkeys(member_named(tx, account, typed, self.clock()) for typed in names)
            new = [each for each in named if not (own := tournament.entrant(each)) or own.state == "removed"]
            spend_invitations(tx, account, len(new), self.clock())
            for member in new:
                _set_state(tx, tournament, member, "invited")
            answer = f'To accept, reply with "tournament enter {id}". To decline: "tournament withdraw {id}".'
            terms = describe_regulations(tournament.regulations, self.modules.get(tournament.record.module))
            tell(self.inbox, tx, tournament, new, f"{tournament.organiser_name} invites you. {terms} {answer}")
        return f"Invited: {len(new)}." + f" Asked or entered before: {len(named) - len(new)}." * (len(new) < len(named))

    def start(self, account: Account, id: str) -> None:
        with self._organising(account, id) as (tx, tournament, _):
            _expect_state(tournament, "entering")
            self._start(tx, tournament)

    def remove(self, account: Account, id: str, player: str, reason: str) -> None:
        """After the start it is a withdrawal, and needs a reason."""
        with self._organising(account, id) as (tx, tournament, me):
            own = tournament.entrant(member_named(tx, account, player, self.clock()))
            if not own or own.state not in TAKING_PART or own.number in tournament.record.withdrawn:
                raise BadRequest("That member is not in the tournament.")
            if tournament.state == "entering":
                _set_state(tx, tournament, own.member.id, "removed")
                tell(self.inbox, tx, tournament, {own.member.id} - {me}, "The organiser has taken you off the list.")
                return
            _expect_state(tournament, "running")
            assert own.number
            record_withdrawal(tx, tournament, own.number, self.clock(), **self._signed(tx, account, tournament, reason))
            self._tell_of_last(tx, tournament, [own.member.id])

    def substitute(self, account: Account, id: str, player: str, successor: str, reason: str) -> None:
        """Gives an entrant's place and points to another member. A game that has begun stays with its player."""
        with self.storage.read() as tx:
            running = [each.game for each in read_tournament(tx, id).record.games if not each.ended]
        unbegun = {info.id for info in self.catalogue.listed(running) if info.status == "joining" and not info.parent}
        with self._organising(account, id) as (tx, tournament, _):
            _expect_state(tournament, "running")
            old = tournament.entrant(member_named(tx, account, player, now := self.clock()))
            new = member_named(tx, account, successor, now)
            if not old or not old.number or old.number in tournament.record.withdrawn:
                raise BadRequest("That member is not in the tournament.")
            if any(each.id == new for each in tournament.players.values()):
                raise BadRequest("The substitute has a place in the tournament already.")
            signed = self._signed(tx, account, tournament, reason)
            for row in tournaments.entrants(tx, tournament.id):
                if row.member == new:
                    tx.delete(row)
                elif row.number == old.number:
                    row.member = new
            for each in tournament.schedule.of(old.number):
                if each.state == "running" and each.played and each.played.game in unbegun:
                    decide_game(tx, tournament, each, now, kind="ruling", result="replay", **signed)
            change = {"entrant": old.number, "former": old.member.id, "successor": new}
            decide(tx, tournament.id, now, kind="substitution", **change, **signed)
            self._tell_of_last(tx, tournament, [old.member.id, new])

    def rule(self, account: Account, id: str, label: str, result: str, reason: str) -> None:
        """A game that has begun is not ended by it, since that would open its secrets. It no longer counts."""
        if result not in wording.RULINGS:
            raise BadRequest(f"A ruling is one of: {', '.join(wording.RULINGS)}.")
        with self._organising(account, id) as (tx, tournament, _):
            _expect_state(tournament, "running", "over")
            row = row_of(tx, tournament.id)
            if row.state == "over" and row.ended_at and self.clock() > row.ended_at + RULINGS_AFTER_THE_END:
                raise BadRequest(f"The results became final {RULINGS_AFTER_THE_END.days} days after the end.")
            if not (pairing := tournament.schedule.find(label.strip().lower())):
                raise BadRequest(f'The tournament has no game "{label[:20]}".')
            if result == "played" and not (pairing.decision and pairing.decision.pairing):
                raise BadRequest(f"There is no ruling or forfeit in game {pairing.label} to lift.")
            if result == "replay" and (not pairing.played or pairing.label.endswith("z")):
                raise BadRequest(f"Game {pairing.label} has not been started, or has been played too often.")
            signed = self._signed(tx, account, tournament, reason)
            decide_game(tx, tournament, pairing, self.clock(), kind="ruling", result=result, **signed)
            after = read_tournament(tx, tournament.id)
            if later := stray(after.record, after.schedule):
                raise BadRequest(
                    f"Game {later} followed from the present result of game {pairing.label}, so that stands."
                )
            row.state = "running"
            self._tell_of_last(tx, tournament, [tournament.players[each].id for each in pairing.players])

    def cancel(self, account: Account, id: str, reason: str) -> None:
        """Games that have begun go on outside it."""
        with self._organising(account, id) as (tx, tournament, _):
            _expect_state(tournament, "entering", "running")
            whom = record_cancellation(tx, tournament, self.clock(), **self._signed(tx, account, tournament, reason))
            self._tell_of_last(tx, tournament, whom)

    def _start(self, tx: Transaction, tournament: Tournament) -> None:
        regulations, terms = tournament.regulations, tournament.regulations.terms
        rows = tournaments.entrants(tx, tournament.id)
        playing = [row for row in rows if row.state == "entered" and holder_of(tx, row.member)]
        if len(playing) < 2:
            raise BadRequest(f"A tournament needs at least 2 players, and this has {len(playing)}.")
        if regulations.seeding == "lot":
            secrets.SystemRandom().shuffle(playing)
        elif regulations.seeding == "rating":
            rated = self.ratings.ladder(tx, ladder_of(terms.module, terms.box_title)).best_first
            playing.sort(key=lambda row: rated.index(row.member) if row.member in rated else len(rated))
        for row in rows:
            row.state = "declined" if row.state in TAKING_PART else row.state
        for number, row in enumerate(playing, 1):
            row.state, row.number = "entered", number
        started = row_of(tx, tournament.id)
        started.state, started.listed = "running", terms.public
        tournaments.want(tx, tournament.id)
        said = describe_regulations(regulations, self.modules.get(terms.module))
        for row in playing:
            own = tournament.entrant(row.member)
            assert own
            nameless = f' Others see you as "{own.name}" until you reply with "set name" and a name.'
            naming = "" if own.member.name else nameless
            text = (
                f"It has begun, and you are player {row.number} of {len(playing)}. {said} "
                f'Each game sends its own invitation.{naming} To leave, send "tournament withdraw {tournament.id}".'
            )
            tell(self.inbox, tx, tournament, [row.member], text)

    def _signed(self, tx: Transaction, account: Account, tournament: Tournament, reason: str) -> dict[str, Any]:
        """The fields that every decision of an organiser's has."""
        reason = read_text(reason, "a reason", LONGEST_REASON)
        if not account.is_host:
            RULINGS.spend(tx, account.holder, self.clock())
        if sum(bool(each.by) for each in tournament.record.decisions) >= MOST_RULINGS:
            raise BadRequest(f"A tournament can have {MOST_RULINGS} decisions of its organiser's.")
        me = member_at(tx, account.holder, self.clock()).id
        return {"reason": reason, "by": me, "by_entrant": (own := tournament.entrant(me)) and own.number}

    def _tell_of_last(self, tx: Transaction, tournament: Tournament, whom: Sequence[str]) -> None:
        record = read_tournament(tx, tournament.id).record
        last = next(each for each in reversed(record.decisions) if each.kind != "forfeit")
        text = f"Game {last.pairing}: " * bool(last.pairing) + wording.decision_text(record, last)
        tell(self.inbox, tx, tournament, whom, text + "." * (text[-1] not in ".!?"))

    @contextmanager
    def _changing(self, account: Account, id: str) -> Iterator[tuple[Transaction, Tournament, str]]:
        """Gives the tournament, and the account's id as a member."""
        with self.storage.write(COMMON) as tx:
            tournament, me = read_tournament(tx, id), member_at(tx, account.holder, self.clock()).id
            if not (account.is_host or tournament.listed or tournament.involves(me) or tournament.entrant(me)):
                raise NoSuchTournament(id)
            yield tx, tournament, me

    @contextmanager
    def _organising(self, account: Account, id: str) -> Iterator[tuple[Transaction, Tournament, str]]:
        with self._changing(account, id) as (tx, tournament, me):
            if not account.is_host and me != tournament.organiser:
                raise BadRequest("Only the tournament's organiser, or the host, can do that.")
            yield tx, tournament, me


def _expect_state(tournament: Tournament, *states: str) -> None:
    if tournament.state not in states:
        how = {"entering": "has not begun", "running": "has begun"}.get(tournament.state, "is over")
        raise BadRequest(f"The tournament {how}.")


def _admit(tx: Transaction, tournament: Tournament, member: str) -> None:
    format = tournament.regulations.format
    if sum(each.state == "entered" and not each.member.former for each in tournament.entrants) >= MOST_ENTRANTS[format]:
        raise BadRequest(f"A {FORMATS[format].lower()} has room for {MOST_ENTRANTS[format]} players.")
    _set_state(tx, tournament, member, "entered")


def _set_state(tx: Transaction, tournament: Tournament, member: str, state: str) -> None:
    rows = tournaments.entrants(tx, tournament.id)
    if row := next((each for each in rows if each.member == member), None):
        row.state = state
    else:
        place = rows[-1].place + 1 if rows else 0
        tx.add(EntrantRow(tournament=tournament.id, place=place, member=member, state=state))
