"""Changes a seat's address or its player, and revokes the links and confirmed addresses that no longer count."""

from datetime import datetime
from typing import Literal

from pbem.engine.play.clock import ClockSettings
from pbem.engine.play.side_choice import SideChoice
from pbem.host.keyring import Keyring, token_hash
from pbem.host.model.records import HOST
from pbem.host.repository.lineage import same_game
from pbem.host.repository.live_game import LiveGame
from pbem.host.seats.one_side import remember_people
from pbem.store import accounts, contacts, log, outbox, plans, players, seat_moves, sketches
from pbem.store.database import Transaction
from pbem.store.tables import DeadLinkRow, SeatRow

LinkEnd = Literal["passed on", "deleted", "removed", "moved", "signed out", "restored"]

_NEXT_MAIL = "Sign in, or use the link in a later mail about the game."
_WHY_DEAD: dict[str, str] = {
    "passed on": "the seat passed to another player. If that was a mistake, ask the host.",
    "deleted": "its player deleted their account.",
    "removed": "the host removed its player from this site.",
    "moved": f"the seat's mail moved to another address. {_NEXT_MAIL}",
    "signed out": f"its player signed out everywhere. {_NEXT_MAIL}",
    "restored": f"the site was restored from a backup. {_NEXT_MAIL}",
}


def readdress(tx: Transaction, seat: SeatRow, address: str, keys: Keyring, now: datetime, keeping: str = "") -> None:
    """Whoever leaves an address may have lost it, so it, its link and all confirmed from it stop counting."""
    remember_people(tx, seat)
    contacts.drop_claims(tx, [claim.id for claim in contacts.claims(tx, seat) if claim.id != keeping])
    if seat.address:
        renew_link(tx, seat, keys, "moved", now)
    seat.address = address
    clear_bounce(seat)
    outbox.send_now(tx, now, seat)


def unseat(tx: Transaction, seat: SeatRow, keys: Keyring, why: LinkEnd, now: datetime) -> None:
    """Leaves its player no way in, and the next one nothing of theirs."""
    remember_people(tx, seat)
    contacts.drop_claims(tx, [claim.id for claim in contacts.claims(tx, seat)])
    seat.generation, seat.notes, seat.former_name = seat.generation + 1, "", ""
    seat.address = seat.account = None
    seat.held_orders = None
    plans.drop(tx, seat.game, seat.seat)
    sketches.drop_all(tx, seat.game, seat.seat)
    renew_link(tx, seat, keys, why, now)
    clear_bounce(seat)


def renew_link(tx: Transaction, seat: SeatRow, keys: Keyring, why: LinkEnd, now: datetime) -> None:
    """Kills the seat's link, and with it the API token and every browser's cookie."""
    players.add_dead_link(tx, DeadLinkRow(token_hash=seat.token_hash, reason=why, died_at=now))
    seat.link = keys.next_link(seat.link)
    seat.token_hash = token_hash(keys.seat_token(seat.game, seat.token_seat, seat.link))


def why_dead(tx: Transaction, token: str) -> str:
    """For whoever brings a token that opens no seat. Empty if it never did, as far as we know."""
    if not (row := tx.get(DeadLinkRow, token_hash(token))):
        return ""
    return f"This link stopped working on {row.died_at.day} {row.died_at:%b %Y}, when {_WHY_DEAD[row.reason]}"


def address_for_host(tx: Transaction, clock: ClockSettings | None) -> str | None:
    """A seat that the host keeps gets no mail, unless it can run out of time and the host has an address."""
    return host.address if clock and (host := accounts.account(tx, HOST)) else None


def clear_bounce(seat: SeatRow) -> None:
    seat.bounce = seat.bounced_at = None


def change_seats(tx: Transaction, live: LiveGame, choice: SideChoice) -> None:
    """Puts the players into the seats that a lot or their bids have given them, in the transaction that logs that.

    Every link and token goes on proving the same player.
    They move in the games that this one has replaced too, none of which began, since those games' links lead here.
    """
    if not (moves := {old: new for old, new in choice.moves.items() if old != new}):
        return
    assert choice.settled_at
    for game in same_game(tx, live.id):
        tx.lock(game)
        seat_moves.move(tx, game, moves, choice.settled_at if game == live.id else len(log.lines(tx, game, 0)))
    live.bots = frozenset(moves.get(seat, seat) for seat in live.bots)
