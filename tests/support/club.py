"""Members and finished games, for tests of the club."""

from pbem.host import Account
from pbem.host.accounts.accounts import account_for
from pbem.host.club.ratings import Ratings
from pbem.host.reactions.results import ladder_of
from pbem.store import results
from pbem.store.database import COMMON
from tests.support.hosting import play, seated


def account_of(host, address):
    with host.storage.write(COMMON) as tx:
        row = account_for(tx, address, host.clock())
        return Account(row.id, address, row.name)


def join_club(host, address, name=None):
    """Makes the address a member's, by default under its first word. Gives the `Member`."""
    host.accounts.rename(account := account_of(host, address), name or address.partition("@")[0].title())
    return host.members.of(account)


def beat(host, winner, loser, *, rated=True, **extra):
    """A game of `race` that Red has won, an hour later than the last."""
    host.clock.advance(hours=1)
    game = seated(host, "race", {"red": winner, "blue": loser}, rated=rated, **extra)
    play(host, game, "blue", "resign confirm")
    return game


def ratings_of(host, module, box="", *, afresh=False):
    """Each rated player's rating, by their id. With `afresh`, the ladders that the host keeps are not used."""
    with host.storage.read() as tx:
        return (Ratings(host.storage) if afresh else host.ratings).ladder(tx, ladder_of(module, box)).ratings


def result_of(host, game):
    """The result's row and its seats' rows by seat, or two Nones."""
    with host.storage.read() as tx:
        row = results.of_game(tx, game)
        return row, row and {seat.seat: seat for seat in results.seats_of(tx, [game])[game]}
