"""How a seat's player is reached: how often, at which address, and whether mail gets there."""

import hmac
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec

from pbem.errors import BadRequest, TooOften, WrongToken
from pbem.host.accounts import limits
from pbem.host.accounts.preferences import NO_ADDRESS, set_cadence_at, set_hours
from pbem.host.keyring import Keyring
from pbem.host.messaging.cadence import cadence_of
from pbem.host.messaging.mail_builder import StampedMail
from pbem.host.messaging.mail_queue import bounce_of
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.addresses import expect_address
from pbem.host.model.mail_kinds import CONFIRM
from pbem.host.model.records import Bounce, Cadence
from pbem.host.seats.one_side import expect_one_side
from pbem.host.seats.seat_changes import clear_bounce, readdress
from pbem.host.storage import Storage
from pbem.host.timekeeping.hours import Hours, hours_of, put_hours
from pbem.store import accounts, contacts, games, outbox
from pbem.store.database import Transaction
from pbem.store.tables import ClaimRow, SeatRow

CLAIM_LIFETIME = timedelta(days=7)
CONFIRMATIONS_A_DAY = 5
"""For one seat. It bounds the mail that a player, or whoever has found their token, can make us send."""


class Contact(msgspec.Struct, frozen=True):
    """How a seat's player is reached, for their own eyes."""

    address: str | None
    cadence: Cadence
    hours: Hours
    also_from: tuple[str, ...]
    moving_to: str | None
    bounce: Bounce | None
    undelivered: bool
    """Whether the latest mail could not be sent."""
    mailed: bool = True
    """False in a game that its one player has asked no mail of."""


@dataclass(frozen=True)
class Contacts:
    """A method that takes a game and a seat trusts its caller, as the host's do. `as_of` is as for `submit`."""

    storage: Storage
    outbox: Outbox
    keys: Keyring
    clock: Callable[[], datetime]

    def of(self, game: str, seat: str) -> Contact:
        with self.storage.read() as tx:
            row = games.seat(tx, game, seat)
            claims = contacts.claims(tx, row)
            moves = [c.address for c in claims if not (c.confirmed or c.held) and c.expires_at > self.clock()]
            return Contact(
                address=row.address,
                cadence=cadence_of(tx, row.address),
                hours=hours_of(tx, row.address),
                also_from=tuple(sorted({c.address for c in claims if c.confirmed} - {row.address or ""})),
                moving_to=moves[-1] if moves else None,
                bounce=bounce_of(row),
                undelivered=outbox.last_try_failed(tx, row),
                mailed=games.is_mailed(tx, game),
            )

    def choose(self, game: str, seat: str, cadence: Cadence, *, as_of: int | None = None) -> None:
        with self.storage.write(game) as tx:
            self.set_cadence(tx, games.seat_since(tx, game, seat, as_of), cadence)

    def choose_hours(self, game: str, seat: str, hours: Hours, *, as_of: int | None = None) -> None:
        with self.storage.write(game) as tx:
            set_hours(tx, games.seat_since(tx, game, seat, as_of), hours, self.clock())

    def adopt_zone(self, game: str, seat: str, zone: str, *, as_of: int | None = None) -> None:
        """Takes a browser's time zone for the seat's address, unless its player has chosen their hours."""
        with self.storage.write(game) as tx:
            row = games.seat_since(tx, game, seat, as_of)
            tx.lock_common()
            if row.address and not _chose_hours(tx, row.address):
                set_hours(tx, row, Hours(zone), self.clock())

    def move(self, game: str, seat: str, address: str, *, keep_account: bool = True, as_of: int | None = None) -> None:
        """Asks the new address to confirm. Until it does, nothing changes."""
        with self.storage.write(game) as tx:
            row = games.seat_since(tx, game, seat, as_of)
            self.ask_to_move(tx, row, address, keep_account=keep_account)

    def dismiss_bounce(self, game: str, seat: str, *, as_of: int | None = None) -> None:
        with self.storage.write(game) as tx:
            clear_bounce(games.seat_since(tx, game, seat, as_of))

    def check_unsubscribe(self, game: str, seat: str, token: str) -> tuple[str, int]:
        """Gives the seat and its `as_of`, or raises `WrongToken` unless the token is from a mail to its address."""
        with self.storage.read() as tx:
            rows = [row for row in games.seats(tx, game) if seat in (row.seat, row.invited_as) and row.address]
        for row in rows:
            wanted = self.keys.unsubscribe_token(game, seat, row.address)
            if hmac.compare_digest(wanted.encode(), token.lower().encode(errors="replace")):
                return row.seat, row.moved_at
        raise WrongToken("This link is not from a mail to the seat's present address, or was not copied whole.")

    # Within somebody else's transaction

    def set_cadence(self, tx: Transaction, seat: SeatRow, cadence: Cadence) -> None:
        """For every game of that address. In a game that sends no mail, it also asks for some."""
        if seat.address is None:
            raise BadRequest(NO_ADDRESS)
        set_cadence_at(tx, seat.address, cadence, self.clock())
        games.start_mailing(tx, seat.game)

    def ask_to_move(self, tx: Transaction, seat: SeatRow, typed: str, *, keep_account: bool = True) -> str:
        """Gives the address as it was read. Only the latest request can be confirmed.

        Without `keep_account` the seat leaves its account too, as it must if the account's address has been lost.
        """
        address = expect_address(typed)
        if address.lower() == (seat.address or "").lower():
            raise BadRequest(f"This seat's mail already goes to {seat.address}.")
        if not self._may_ask(tx, seat):
            raise BadRequest(f"A seat can ask for {CONFIRMATIONS_A_DAY} confirmations a day. Try again tomorrow.")
        try:  # a player can make any number of seats
            limits.SEAT_MOVES.spend(tx, (seat.address or "").lower(), self.clock())
        except TooOften as error:
            raise BadRequest(str(error)) from None
        contacts.drop_claims(tx, [c.id for c in contacts.claims(tx, seat) if not (c.confirmed or c.held)])
        self._claim(tx, seat, address, None, _account_of(tx, seat) if keep_account else None)
        return address

    def ask_to_allow(self, tx: Transaction, seat: SeatRow, held: StampedMail) -> bool:
        if asking := self._may_ask(tx, seat):
            self._claim(tx, seat, held.mail.sender, self.keys.encrypt_struct(held))
        return asking

    def ask_again(self, tx: Transaction, seat: SeatRow, claim: ClaimRow) -> bool:
        if asking := self._may_ask(tx, seat):
            self.outbox.add(tx, seat, CONFIRM, claim=claim.id)
        return asking

    def expect_allowed(self, tx: Transaction, claim: ClaimRow) -> None:
        """Raises `BadRequest`. It is not asked before the address answers, or it would confirm guesses at others'."""
        expect_one_side(tx, self.keys, games.seat(tx, claim.game, claim.seat), claim.address)

    def settle(self, tx: Transaction, seat: SeatRow, claim: ClaimRow) -> StampedMail | None:
        """Does what was asked, or raises `BadRequest`. Gives the mail that was waiting for it, if any."""
        self.expect_allowed(tx, claim)
        claim.confirmed = True
        if claim.held:
            held, claim.held = claim.held, None
            return self.keys.decrypt_struct(held, StampedMail)
        tx.lock_common()
        if seat.address and contacts.player(tx, claim.address) is None:
            contacts.player_for_update(tx, claim.address).cadence = cadence_of(tx, seat.address)
            if _chose_hours(tx, seat.address):
                put_hours(tx, claim.address, hours_of(tx, seat.address))
        readdress(tx, seat, claim.address, self.keys, self.clock(), keeping=claim.id)
        seat.account = claim.account
        games.start_mailing(tx, seat.game)
        return None

    def _may_ask(self, tx: Transaction, seat: SeatRow) -> bool:
        return outbox.count_since(tx, seat, CONFIRM, self.clock() - timedelta(days=1)) < CONFIRMATIONS_A_DAY

    def _claim(
        self, tx: Transaction, seat: SeatRow, address: str, held: bytes | None, account: str | None = None
    ) -> None:
        claim = ClaimRow(
            id=secrets.token_hex(16),
            game=seat.game,
            seat=seat.seat,
            generation=seat.generation,
            address=address,
            held=held,
            account=account,
            expires_at=self.clock() + CLAIM_LIFETIME,
        )
        tx.add(claim)
        self.outbox.add(tx, seat, CONFIRM, claim=claim.id)


def _chose_hours(tx: Transaction, address: str) -> bool:
    """Every choice of hours stores a number of reminders."""
    return (player := contacts.player(tx, address)) is not None and player.reminders is not None


def _account_of(tx: Transaction, seat: SeatRow) -> str | None:
    """The account that holds the seat, if anybody has ever signed in to it."""
    found = accounts.account_at(tx, seat.address) if seat.address else None
    return seat.account or (found.id if found and found.seen_at else None)
