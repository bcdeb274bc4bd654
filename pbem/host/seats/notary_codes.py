"""The code in an invitation that lets a player, or their friend, run the game's notary. It opens no seat."""

from hmac import compare_digest

from pbem.host.keyring import Keyring
from pbem.host.model.records import HOST
from pbem.host.repository.live_game import LiveGame
from pbem.notary.polls import KEY_DIGITS
from pbem.store import accounts, dial_outs, games
from pbem.store.database import Transaction
from pbem.store.dial_outs import ProposalRow


def hosts_seats(tx: Transaction, game: str) -> set[str]:
    """Those that the host has kept, or that are at their account's address."""
    account = accounts.account(tx, HOST)
    address = account.address if account else None
    seats = games.seats(tx, game)
    return {row.seat for row in seats if row.holder == HOST or (row.address and row.address.lower() == address)}


def invited_holders(tx: Transaction, game: str) -> dict[str, int]:
    """The generation of each seat whose player could be asked to run a notary."""
    hosts = hosts_seats(tx, game)
    return {row.seat: row.generation for row in games.seats(tx, game) if row.address and row.seat not in hosts}


def seat_with_code(tx: Transaction, keys: Keyring, proposal: ProposalRow, code: str) -> tuple[str, int] | None:
    """The seat and generation whose code this is. The one that was used stays good if its seat changes hands."""
    holders = list(invited_holders(tx, proposal.game).items())
    if proposal.seat is not None and proposal.generation is not None:
        holders.append((proposal.seat, proposal.generation))
    token = code.split("-")[1]
    return next((each for each in holders if compare_digest(_token(tx, keys, proposal.game, *each), token)), None)


def _token(tx: Transaction, keys: Keyring, game: str, seat: str, generation: int) -> str:
    return keys.notary_token(game, games.seat(tx, game, seat).token_seat, generation)


def notary_command(tx: Transaction, keys: Keyring, live: LiveGame, seat: str, site: str | None) -> str:
    """What this seat's player runs to accept the game's proposal, or to start their notary again. Often empty."""
    notary, match, generation = live.origin.notary, live.match, None
    game = notary.proposed_in if notary else live.id if match.status == "joining" else None
    if not (site and game and (proposal := dial_outs.proposal(tx, game))):
        return ""
    if not notary:
        generation = invited_holders(tx, game).get(seat)
    elif proposal.seat == seat:
        generation = proposal.generation
    if generation is None:
        return ""
    return f"pbem notary {site} {game}-{_token(tx, keys, game, seat, generation)}-{live.created.key[:KEY_DIGITS]}"
