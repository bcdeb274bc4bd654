"""Keeps each person to one side of a game, since whoever can open a seat reads its side's secrets.

A game that was created with one person on several sides stays as it was made. Nobody gains a second side later.
"""

import re
from collections import defaultdict
from collections.abc import Mapping

from pbem.audit.bodies import created_of
from pbem.audit.events import Event
from pbem.engine.contract import UMPIRE
from pbem.errors import BadRequest
from pbem.host.keyring import Keyring
from pbem.host.model.records import HOST
from pbem.host.repository.lineage import latest_of, same_game
from pbem.store import accounts, contacts, games, log, players
from pbem.store.database import Transaction
from pbem.store.tables import FormerPlayerRow, SeatRow

_Tenure = tuple[str, int]
"""One player's time in a seat: the seat, and its generation."""


def people_in(tx: Transaction, seat: SeatRow) -> set[str]:
    """Each address from which the seat can be opened or played now, and `HOST` if the host keeps it."""
    keeper = accounts.account(tx, seat.account) if seat.account else None
    confirmed = contacts.confirmed_addresses(tx, seat)
    host = HOST if HOST in (seat.holder, seat.account) else None
    return {person.lower() for person in (seat.address, keeper and keeper.address, host, *confirmed) if person}


def remember_people(tx: Transaction, seat: SeatRow) -> None:
    """Call it before the seat changes its player or its address."""
    for person in people_in(tx, seat):
        players.add_former(tx, seat.game, seat.seat, seat.generation, person)


def hashed(keys: Keyring, person: str) -> str:
    """Stands for a person without naming them. `ann+red@example.org` is the same person as `ann@example.org`."""
    if "@" not in person:
        return person
    return keys.seal(b"person", re.sub(r"(?<=.)\+[^@]*", "", person.lower()).encode()).hex()


def keeps_secrets(tx: Transaction, game: str) -> bool:
    return Event.from_line(log.last(tx, latest_of(tx, [game])[game])).head.type != "ended"


def forget_person(tx: Transaction, keys: Keyring, former: FormerPlayerRow) -> None:
    """Their address goes, and they are still known again if they come back to the game."""
    if (unnamed := hashed(keys, former.person)) != former.person:
        players.add_former(tx, former.game, former.seat, former.generation, unnamed)
        tx.delete(former)


def expect_one_side(tx: Transaction, keys: Keyring, seat: SeatRow, person: str) -> None:
    """Raises `BadRequest` if opening the seat to an address, or to `HOST`, would show them a second side."""
    sides = created_of(Event.from_line(log.line(tx, seat.game, 0))).seats
    host = accounts.account(tx, HOST)
    hosts_address = hashed(keys, host.address) if host and host.address else None

    def identity(name: str) -> str:
        found = hashed(keys, name)
        return HOST if found == hosts_address else found

    line, tenures = same_game(tx, seat.game), defaultdict[_Tenure, set[str]](set)
    for former in players.former_in(tx, line):
        tenures[former.seat, former.generation].add(identity(former.person))
    for row in games.seats(tx, line):
        tenures[row.seat, row.generation].update(map(identity, people_in(tx, row)))
    theirs, side = _tenures_of(identity(person), tenures), sides[seat.seat]
    other_sides = {sides[each] for each, _ in theirs} - {side}
    on_this_side = {tenure for tenure, people in tenures.items() if people and sides[tenure[0]] == side}
    nothing_new = (seat.seat, seat.generation) in theirs or (on_this_side and on_this_side <= theirs)
    if other_sides and not nothing_new:
        who = "The host" if person == HOST else person
        what = "the umpire's seat" if other_sides == {UMPIRE} else "another side's seat"
        raise BadRequest(f"{who} has or has had {what} in game {seat.game}, and nobody may see two sides' secrets.")


def _tenures_of(person: str, tenures: Mapping[_Tenure, set[str]]) -> set[_Tenure]:
    """Under any of their addresses: those that share a tenure are one person's."""
    names, found = {person}, set[_Tenure]()
    while more := {tenure for tenure, people in tenures.items() if people & names} - found:
        found |= more
        names.update(*(tenures[tenure] for tenure in more))
    return found
