"""Posts, takes and withdraws challenges. The game is made in the transaction that marks its challenge as taken."""

import logging
import secrets
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

import msgspec

from pbem.engine import registry
from pbem.engine.contract import Module
from pbem.engine.errors import SetupError
from pbem.errors import BadRequest, HostError
from pbem.host.accounts import limits
from pbem.host.accounts.accounts import Account, Accounts
from pbem.host.accounts.members import holder_of
from pbem.host.club.challenge_list import LIFETIME, Challenge, ChallengeList, find, seats_are_alike
from pbem.host.club.challenge_mail import ChallengeMail
from pbem.host.club.members import Members
from pbem.host.commands.new_games import NewGames
from pbem.host.creation.setup import set_up_game, why_not_rated
from pbem.host.creation.terms import Terms
from pbem.host.keyring import Keyring
from pbem.host.model.records import HOST
from pbem.host.model.typed_text import holds_an_address, is_plain_text
from pbem.host.repository.live_game import seat_in
from pbem.host.seats.one_side import hashed
from pbem.host.storage import Storage
from pbem.host.uploads.boxes import BoxChoice, Boxes
from pbem.store import challenges
from pbem.store.challenges import CLOSED, OPEN, TAKEN, ChallengeRow
from pbem.store.database import COMMON, Transaction
from pbem.store.members import Member

LONGEST_CHALLENGE_NOTE = 300
MOST_OPEN = 10
"""Of one member's challenges."""
TIME_TO_JOIN = timedelta(days=7)
ANY_SEAT = "any"

_BOX_GONE = "Its poster no longer has its box."

_log = logging.getLogger(__name__)


class _Changed(HostError):
    """Somebody else got to the challenge since it was read."""


@dataclass(frozen=True)
class Challenges:
    """Posting and taking each count as a new game of that account's. Neither is an invitation, since all agreed."""

    storage: Storage
    keys: Keyring
    modules: Mapping[str, Module]
    listed: ChallengeList
    mail: ChallengeMail
    members: Members
    accounts: Accounts
    boxes: Boxes
    new_games: NewGames
    clock: Callable[[], datetime]

    def post(
        self, account: Account, terms: Terms, seat: str = "", optional: Collection[str] = (), note: str = ""
    ) -> Challenge:
        """With no `seat` the takers choose. The `optional` seats are filled too.

        If the member has the very same challenge open, it gives that one.
        """
        member, note = self.members.expect(account), _read_note(note)
        sides, seat = self._seats(account, terms, seat, optional)
        said = terms.stored(), msgspec.json.encode(sides).decode(), note
        with self.storage.write(COMMON) as tx:
            own = challenges.open_of(tx, member.id, (now := self.clock()) - LIFETIME)
            chosen = challenges.players(tx, [row.id for row in own])
            for row in own:
                if (row.terms, row.seats, row.note) == said and chosen[row.id].get(member.id) == seat:
                    return self.listed.shown(tx, [row])[0]
            if len(own) >= MOST_OPEN:
                raise BadRequest(f"You can have {MOST_OPEN} open challenges. Withdraw one first.")
            if not account.is_host:
                limits.GAMES.spend(tx, account.holder, now)
            row = ChallengeRow(
                id=secrets.token_hex(5),
                poster=member.id,
                account=account.id,
                terms=said[0],
                seats=said[1],
                note=note,
                posted_at=now,
            )
            tx.add(row)
            challenges.put_players(tx, row.id, {member.id: seat})
        return self.listed.one(row.id)

    def repost(self, account: Account, typed: str) -> Challenge:
        """A new challenge like an earlier one of the member's."""
        member, old = self.members.expect(account), self.listed.one(typed)
        if old.poster.id != member.id:
            raise BadRequest("Only its poster can post a challenge again.")
        return self.post(account, old.terms, old.players.get(old.poster, ""), old.sides, old.note)

    def take(self, account: Account, typed: str, seat: str = "") -> Challenge:
        """The last player makes the game. To take it again changes nothing, and gives the same answer."""
        member = self.members.expect(account)
        while True:
            with suppress(_Changed):
                self._take(account, member, typed, seat)
                return self.listed.one(typed)

    def withdraw(self, account: Account, typed: str) -> str:
        """Gives up a taker's seat. For the poster, and for a host with no seat in it, it closes the challenge."""
        member = self.members.expect(account)
        with self.storage.write(COMMON) as tx:
            (seen,) = self.listed.shown(tx, [row := find(tx, typed)])
            if not (seen.has(member) or account.is_host):
                raise BadRequest("You have no seat in this challenge.")
            if seen.game:
                raise BadRequest(f"It has become game {seen.game}. You can call that off until it begins.")
            if seen.why_closed:
                return f"This challenge is closed. {seen.why_closed}"
            if member.id != row.poster and seen.has(member):
                others = {who.id: seat for who, seat in seen.players.items() if who.id != member.id}
                challenges.put_players(tx, row.id, others)
                return "You have given up your seat."
            why = f"{'Its poster' if member.id == row.poster else 'The host'} has withdrawn it."
            self._close(tx, row, seen, why, but=member.id)
        return "The challenge is withdrawn."

    def close_if_dead(self, typed: str) -> None:
        """Closes an open challenge that can no longer be taken, and tells its players why."""
        with self.storage.read() as tx:
            (seen,) = self.listed.shown(tx, [row := find(tx, typed)])
        box = seen.terms.box
        why = seen.why_closed or _BOX_GONE * bool(box and not self.boxes.owns(row.account, box.hash))
        if why and row.state == OPEN:
            with self.storage.write(COMMON) as tx:
                if (row := find(tx, typed)).state == OPEN:
                    self._close(tx, row, self.listed.shown(tx, [row])[0], why)

    def _close(self, tx: Transaction, row: ChallengeRow, seen: Challenge, why: str, *, but: str = "") -> None:
        row.state, row.closed_at, row.why_closed = CLOSED, self.clock(), why
        self.mail.tell_closed(tx, seen, why, but=but)

    def _seats(
        self, account: Account, terms: Terms, seat: str, optional: Collection[str]
    ) -> tuple[dict[str, str], str]:
        """Each seat's side, and the poster's seat. It sets the game up, so that no taker meets the poster's mistake."""
        box = None
        if terms.box:
            if not self.boxes.owns(account.id, terms.box.hash):
                raise BadRequest(f"You no longer have the box {terms.box.title}.")
            box = BoxChoice(terms.box.hash, terms.box.setup, self.boxes.contents(terms.box.hash))
        try:
            module = registry.find(terms.module, self.modules)
            seating = module.seats_for(terms.all_options)
            read = partial(seat_in, module.title, (*seating.required, *seating.optional))
            seat = "" if seat.strip().lower() in ("", ANY_SEAT) else read(seat)
            wanted = {*seating.required, *map(read, optional), seat}
            seats = {each: HOST for each in (*seating.required, *seating.optional) if each in wanted}
            setup, _ = set_up_game(module, seats, terms.options, None, terms.clock, box)
        except SetupError as error:
            raise BadRequest(str(error)) from None
        sides = {each: setup.seats[each] for each in seats}
        if len(sides) < 2:
            raise BadRequest("This game would have only one seat, so there is none for anybody to take.")
        if terms.rated and (why := why_not_rated(sides, {each: each for each in sides}, str)):
            raise BadRequest(f"{why} Make it unrated.")
        if seat and seats_are_alike(terms, sides):
            raise BadRequest(f"With sides by {terms.sides_by} you cannot choose your seat. Leave it to the taker.")
        return sides, seat

    def _take(self, account: Account, member: Member, typed: str, seat: str) -> None:
        self.close_if_dead(typed)
        with self.storage.read() as tx:
            (seen,) = self.listed.shown(tx, [find(tx, typed)])
            before = {who.id: chosen for who, chosen in seen.players.items()}
            holders = _holders(tx, {*before, member.id})
        if member.id == seen.poster.id:
            raise BadRequest("This is your own challenge.")
        if seen.why_closed and not (seen.game and member.id in before):
            raise BadRequest(f"This challenge is closed. {seen.why_closed}")
        if member.id in before:
            return
        same = [each for each in before if hashed(self.keys, holders[each]) == hashed(self.keys, holders[member.id])]
        if same:
            what = "is your own" if seen.poster.id in same else "has a seat of yours already"
            raise BadRequest(f"This challenge {what}, under another form of your address.")
        players = before | {member.id: _chosen_seat(seen, seat)}

        def mark(tx: Transaction, game: str | None) -> None:
            tx.lock_common()
            row = find(tx, typed)
            same_players = challenges.players(tx, [row.id])[row.id] == before
            if row.state != OPEN or not same_players or _holders(tx, players) != holders:
                raise _Changed
            challenges.put_players(tx, row.id, players)
            if game:
                row.state, row.closed_at, row.first_game = TAKEN, self.clock(), game
                row.why_closed = "It has been taken, and its game is made."

        with self.accounts.starting_a_game(account, 0):
            if len(players) < len(seen.sides):
                with self.storage.write(COMMON) as tx:
                    mark(tx, None)
            else:
                self._start(seen, member, {holders[each]: chosen for each, chosen in players.items()}, mark)

    def _start(
        self, seen: Challenge, last: Member, chosen: Mapping[str, str], mark: Callable[[Transaction, str], None]
    ) -> None:
        left = (seat for seat in seen.sides if seat not in chosen.values())
        seats = {seat or next(left): holder for holder, seat in chosen.items()}
        takers = ", ".join(who.label for who in (*seen.players, last) if who.id != seen.poster.id)
        news = (
            f"It comes of a challenge that {seen.poster.label} posted and {takers} took. "
            f"It is called off unless everybody joins within {TIME_TO_JOIN.days} days."
        )
        try:
            self.new_games.start(seen.terms, {seat: seats[seat] for seat in seen.sides}, news=news, also=mark)
        except BadRequest as error:  # its words may name a player's address, or the poster's box
            _log.warning("Challenge %s: its game could not be made. %s", seen.id, error)
            raise BadRequest("The game could not be made, so nothing has changed. Please tell the host.") from None


def _holders(tx: Transaction, members: Collection[str]) -> dict[str, str]:
    found = {member: holder for member in members if (holder := holder_of(tx, member))}
    if len(found) < len(members):
        raise BadRequest("One of its players has just left the club, so nothing has changed.")
    return found


def _chosen_seat(seen: Challenge, typed: str) -> str:
    """Empty for whichever is left."""
    choices, word = seen.choices, typed.strip().lower()
    if word == ANY_SEAT or (not word and len(choices) < 2):
        return choices[0] if len(choices) == 1 else ""
    if not choices:
        raise BadRequest(f"Its sides go by {seen.terms.sides_by}, so you cannot choose a seat.")
    left = f"{', '.join(choices)}{f', or {ANY_SEAT}' * (len(choices) > 1)}"
    if not word:
        raise BadRequest(f"Say which seat you want: {left}.")
    if (seat := seat_in(seen.title, seen.sides, typed)) not in choices:
        raise BadRequest(f"Somebody else has the seat {seat}. You can have: {left}.")
    return seat


def _read_note(typed: str) -> str:
    note = " ".join(typed.split())
    if len(note) > LONGEST_CHALLENGE_NOTE:
        raise BadRequest(f"A note can be {LONGEST_CHALLENGE_NOTE} characters long, and this one is {len(note):,}.")
    if not is_plain_text(note):
        raise BadRequest("The note holds a character that is not text.")
    if holds_an_address(note):
        raise BadRequest("Every member reads the note, so it cannot hold an e-mail address. Talk in the game's chat.")
    return note
