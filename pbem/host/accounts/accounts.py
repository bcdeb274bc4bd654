"""An account is a proven address. It holds the seats at that address, and any whose mail it had sent elsewhere.

The host's account also holds the seats that the host kept.
"""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from pbem.errors import BadRequest, HostError, WrongToken
from pbem.host.accounts import limits
from pbem.host.accounts.members import follow_address, follow_name
from pbem.host.accounts.preferences import holiday_end, set_away_at, set_cadence_at, set_hours_at
from pbem.host.accounts.sign_ins import MAILED_LIFETIME, awaited_by, guess
from pbem.host.keyring import Keyring, token_hash
from pbem.host.messaging.cadence import cadence_of
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.addresses import read_address
from pbem.host.model.mail_kinds import MOVED, NEW_ADDRESS, WELCOME
from pbem.host.model.records import HOST, Cadence
from pbem.host.seats.one_side import expect_one_side, forget_person, keeps_secrets
from pbem.host.seats.player_names import player_name
from pbem.host.seats.seat_changes import readdress, renew_link
from pbem.host.storage import Storage
from pbem.host.timekeeping.hours import Hours, hours_of
from pbem.host.wording.clocks import away_text
from pbem.store import accounts, contacts, games, players
from pbem.store.database import COMMON, Transaction
from pbem.store.tables import AccountRow, SeatRow, SignInRow

NEEDS_AN_ADDRESS = "Add your address first: these choices belong to it."


@dataclass(frozen=True)
class Account:
    id: str
    address: str | None
    """Only the host may have none."""
    name: str

    @property
    def is_host(self) -> bool:
        return self.id == HOST

    @property
    def holder(self) -> str:
        """What a seat of a new game is given to, to make it this account's."""
        return self.address or HOST

    @property
    def person(self) -> str:
        """What its member is stored under. The host's does not change with their address."""
        return HOST if self.is_host else self.holder


@dataclass(frozen=True)
class Preferences:
    cadence: Cadence
    hours: Hours
    moving_to: str | None


@dataclass(frozen=True)
class Player:
    """An address that the site knows, for the host's eyes."""

    address: str
    name: str
    games: int
    seen_at: datetime | None
    is_host: bool
    barred: bool


def seats_of(tx: Transaction, account: Account, game: str | None = None) -> Sequence[SeatRow]:
    held = games.seats_held(tx, account.address, HOST if account.is_host else None, game)
    return [*held, *(seat for seat in players.kept_by(tx, account.id, game) if seat not in held)]


@dataclass(frozen=True)
class Accounts:
    """A method that takes an account trusts its caller, who got it from `signed_in`."""

    storage: Storage
    keys: Keyring
    outbox: Outbox
    clock: Callable[[], datetime]

    def signed_in(self, session: str) -> Account | None:
        with self.storage.read() as tx:
            row = accounts.signed_in(tx, token_hash(session), self.clock())
        return Account(row.id, row.address, row.name) if row else None

    def sign_out(self, session: str) -> None:
        with self.storage.write(COMMON) as tx:
            accounts.end_session(tx, token_hash(session))

    def sign_out_everywhere(self, account: Account) -> None:
        """Ends all that a lost device or a forwarded link can do on the site. A game's mails go on working."""
        with self.storage.write() as tx:
            lock_out(tx, account)
            for seat in seats_of(tx, account):
                renew_link(tx, seat, self.keys, "signed out", self.clock())
                contacts.drop_claims(tx, [claim.id for claim in contacts.claims(tx, seat) if not claim.confirmed])

    # Settings

    def preferences(self, account: Account) -> Preferences:
        with self.storage.read() as tx:
            moving_to = awaited_by(tx, account.id, self.clock())
            return Preferences(cadence_of(tx, account.address), hours_of(tx, account.address), moving_to)

    def rename(self, account: Account, name: str) -> None:
        """For the club, and for games that it joins from now on. A log keeps the name that it has."""
        with self.storage.write(COMMON) as tx:
            (row := _row(tx, account)).name = player_name(name)
            follow_name(tx, row, self.clock())

    def choose(self, account: Account, cadence: Cadence, hours: Hours) -> None:
        if account.address is None:
            raise BadRequest(NEEDS_AN_ADDRESS)
        with self.storage.write(COMMON) as tx:
            set_cadence_at(tx, account.address, cadence, self.clock())
            set_hours_at(tx, account.address, hours, self.clock())

    def take_holiday(self, account: Account, days: int | None) -> str:
        """In all its games, from now. None ends it. Returns a sentence that says so."""
        if account.address is None:
            raise BadRequest(NEEDS_AN_ADDRESS)
        until = None if days is None else holiday_end(days, self.clock())
        with self.storage.write(COMMON) as tx:
            set_away_at(tx, account.address, until, self.clock())
            return away_text(until, hours_of(tx, account.address).zone)

    def ask_to_move(self, account: Account, typed: str) -> None:
        """Mails a code and no link: a press by the address's real owner must not hand over that owner's seats."""
        address, now = read_address(typed), self.clock()
        if address == account.address:
            raise BadRequest(f"Your address is {address} already.")
        with self.storage.write(COMMON) as tx:
            limits.ADDRESS_CHANGES.spend(tx, account.id, now)
            accounts.drop_sign_ins_of(tx, account.id)
            # The code must come with a later mail's token, or one forwarded mail would be enough to take the account.
            accounts.drop_mail_tokens(tx, account.holder)
            row = SignInRow(
                id=secrets.token_hex(16),
                token_hash=None,
                address=address,
                asker=account.id,
                expires_at=now + MAILED_LIFETIME,
            )
            tx.add(row)
            self.outbox.to_address(tx, address, NEW_ADDRESS, sign_in=row.id)

    def move(self, account: Account, code: str, *, session: str) -> None:
        """The account and its seats go to the new address. Only this session and no old link outlives that."""
        with self.storage.write() as tx:
            found = guess(tx, self.keys, account.id, code, self.clock())
            if isinstance(found, SignInRow):
                assert found.address
                self._move(tx, account, found.address)
                lock_out(tx, account, but=token_hash(session))
        if isinstance(found, BadRequest):
            raise found  # after the commit, so that the guess is counted

    def _move(self, tx: Transaction, account: Account, address: str) -> None:
        seats = seats_of(tx, account)
        if accounts.account_at(tx, address):
            raise BadRequest(f"{address} has an account of its own, so your address has not changed.")
        others = [seat for seat in games.seats_held(tx, address, None) if seat not in seats]
        if shared := sorted({seat.game for seat in others} & {seat.game for seat in seats}):
            raise BadRequest(f"{address} has another seat in game {shared[0]}, so your address has not changed.")
        try:
            for seat, person in (*((seat, address) for seat in seats), *((seat, account.holder) for seat in others)):
                if keeps_secrets(tx, seat.game):
                    expect_one_side(tx, self.keys, seat, person)
        except BadRequest as error:
            raise BadRequest(f"Your address has not changed. {error}") from None
        for seat in seats:
            # A seat that the host kept gets mail from now on, unless its mail goes elsewhere already.
            if seat.address is None or seat.address.lower() == account.address:
                readdress(tx, seat, address, self.keys, self.clock())
        follow_address(tx, _row(tx, account), address, self.clock())
        if account.address:
            set_cadence_at(tx, address, cadence_of(tx, account.address), self.clock())
            set_hours_at(tx, address, hours := hours_of(tx, account.address), self.clock())
            if hours.away_until:
                set_away_at(tx, address, hours.away_until, self.clock())
            for former in players.former_seats_of(tx, account.address):
                players.add_former(tx, former.game, former.seat, former.generation, address)
                forget_person(tx, self.keys, former)
            accounts.forget(tx, account.address)
            self.outbox.to_address(tx, account.address, MOVED)
        _row(tx, account).address = address

    # Limits

    @contextmanager
    def starting_a_game(self, account: Account, invitations: int) -> Iterator[None]:
        """Raises `TooOften`. A game that is refused costs nothing."""
        now = self.clock()
        with self.storage.write(COMMON) as tx:
            spent = [] if account.is_host else limits.GAMES.spend(tx, account.holder, now)
            spent += spend_invitations(tx, account, invitations, now)
        try:
            yield
        except HostError:
            with self.storage.write(COMMON) as tx:
                accounts.drop_attempts(tx, spent)
            raise

    # For the host

    def players(self, skip: int, limit: int) -> list[Player]:
        """A page of the accounts, and of those who play without one."""
        with self.storage.read() as tx:
            return [
                Player(address, row.name, count, row.seen_at, row.id == HOST, row.barred)
                if row
                else Player(address, "", count, None, False, False)
                for address, row, count in accounts.players(tx, skip, limit)
            ]

    def invite(self, typed: str) -> str:
        """Lets an address sign in, even one that was removed, and tells it so. Gives it as it was read."""
        address = read_address(typed)
        with self.storage.write(COMMON) as tx:
            limits.HOSTS_INVITATIONS.spend(tx, HOST, self.clock())
            account_for(tx, address, self.clock()).barred = False
            self.outbox.to_address(tx, address, WELCOME)
        return address


def spend_invitations(tx: Transaction, account: Account, count: int, now: datetime) -> list[int]:
    """As `Limit.spend`. A player's limits go by address, so deleting the account and signing in again wins nothing."""
    if account.is_host:
        return limits.HOSTS_INVITATIONS.spend(tx, HOST, now, count)
    return limits.INVITATIONS.spend(tx, account.holder, now, count) + limits.ALL_INVITATIONS.spend(tx, "", now, count)


def account_for(tx: Transaction, address: str, now: datetime) -> AccountRow:
    if not (row := accounts.account_at(tx, address)):
        tx.add(row := AccountRow(id=secrets.token_hex(8), address=address, created_at=now))
    return row


def lock_out(tx: Transaction, account: Account, *, but: str = "") -> None:
    """Ends its sessions, and kills the links and codes that could begin one, and its mails' power over the account."""
    accounts.end_sessions(tx, account.id, but=but)
    accounts.drop_sign_ins_of(tx, account.id)
    if account.address:
        accounts.drop_sign_ins(tx, account.address)
        accounts.drop_mail_tokens(tx, account.address)
    if account.is_host:
        accounts.drop_sign_ins(tx, None)


def _row(tx: Transaction, account: Account) -> AccountRow:
    if row := accounts.account(tx, account.id):
        return row
    raise WrongToken("This account has been deleted.")
