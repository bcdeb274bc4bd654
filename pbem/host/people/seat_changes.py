"""What stops counting when a seat changes its address or its player."""

from datetime import datetime

from pbem.host.keyring import Keyring, token_hash
from pbem.store import contacts, outbox
from pbem.store.database import Transaction
from pbem.store.tables import SeatRow


def readdress(tx: Transaction, seat: SeatRow, address: str, keys: Keyring, now: datetime, keeping: str = "") -> None:
    """Whoever leaves an address may have lost it, so it, its link and all confirmed from it stop counting."""
    contacts.drop_claims(tx, [claim.id for claim in contacts.claims(tx, seat) if claim.id != keeping])
    if seat.address:
        renew_link(seat, keys)
    seat.address = address
    clear_bounce(seat)
    outbox.hurry(tx, now, seat)


def unseat(seat: SeatRow, keys: Keyring) -> None:
    """Leaves its player no way in, and the next one nothing of theirs."""
    seat.generation, seat.notes = seat.generation + 1, ""
    renew_link(seat, keys)
    clear_bounce(seat)


def renew_link(seat: SeatRow, keys: Keyring) -> None:
    """Kills the seat's link, and with it the API token and every browser's cookie."""
    seat.link = keys.next_link(seat.link)
    seat.token_hash = token_hash(keys.seat_token(seat.game, seat.seat, seat.link))


def clear_bounce(seat: SeatRow) -> None:
    seat.bounce = seat.bounced_at = None
