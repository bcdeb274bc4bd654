"""Reads a tournament as it stands, from its own rows and its games' results. It loads no game."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pbem.audit.tournaments.pairings import Schedule, schedule_of
from pbem.audit.tournaments.record import Continuation, Played, Record
from pbem.audit.tournaments.standings import Standing, standings_of
from pbem.errors import NoSuchTournament
from pbem.host.accounts.accounts import Account
from pbem.host.club.tournaments.regulations import Regulations
from pbem.host.model.records import BOT, HOST
from pbem.host.reactions.tournaments import decisions_in
from pbem.host.repository.lineage import lines_from
from pbem.store import games, lineage, members, results, rewinds, tournaments
from pbem.store.database import Transaction
from pbem.store.members import Member, members_among
from pbem.store.results import ResultSeatRow
from pbem.store.tables import SeatRow
from pbem.store.tournaments import TAKING_PART, TournamentRow


class Entrant(NamedTuple):
    member: Member
    name: str
    state: str
    """`invited`, `entered`, `declined`, `removed` or `leaving`."""
    number: int | None


@dataclass(frozen=True)
class Tournament:
    """It holds no address."""

    id: str
    title: str
    state: str
    """`entering`, `running`, `over` or `cancelled`."""
    trouble: str
    listed: bool
    regulations: Regulations
    organiser: str
    """A member's id."""
    organiser_name: str
    entrants: tuple[Entrant, ...]
    """In the order of invitations and entries."""
    record: Record
    """Before the start it has no entrants."""

    @cached_property
    def schedule(self) -> Schedule:
        return schedule_of(self.record) if self.record.entrants else Schedule(())

    @cached_property
    def standings(self) -> tuple[Standing, ...]:
        return standings_of(self.record, self.schedule)

    @cached_property
    def players(self) -> dict[int, Member]:
        """By their numbers."""
        return {each.number: each.member for each in self.entrants if each.number}

    @property
    def path(self) -> str:
        return f"/club/tournaments/{self.id}"

    def entrant(self, member: str | None) -> Entrant | None:
        return next((each for each in self.entrants if each.member.id == member), None)

    def involves(self, member: str | None) -> bool:
        """Whether they organise it, are in it, or are invited."""
        return member == self.organiser or bool((own := self.entrant(member)) and own.state in TAKING_PART)

    def gives_logs_to(self, member: str | None, *, is_host: bool) -> bool:
        return self.record.public or is_host or self.involves(member)


def member_id(tx: Transaction, account: Account) -> str | None:
    """Also of an account with no name, which the host may have entered."""
    row = members.of_person(tx, account.person)
    return row.id if row else None


def row_of(tx: Transaction, id: str) -> TournamentRow:
    if not (id.isascii() and id.isalnum() and (row := tx.get(TournamentRow, id.lower()))):
        raise NoSuchTournament(id)
    return row


def regulations_of(row: TournamentRow) -> Regulations:
    return msgspec.json.decode(row.regulations, type=Regulations)


def read_tournament(tx: Transaction, id: str) -> Tournament:
    """Raises `NoSuchTournament`. Its cost depends on this tournament alone."""
    row = row_of(tx, id)
    regulations, entered, decisions = regulations_of(row), tournaments.entrants(tx, row.id), decisions_in(tx, row.id)
    started = tournaments.pairings(tx, row.id)
    lines = lines_from(tx, [each.game for each in started])
    ended = results.begun_as(tx, list(lines))
    outcomes = results.seats_of(tx, [each.game for each in ended.values()])
    seats: dict[str, list[SeatRow]] = defaultdict(list)
    for seat in games.seats(tx, [game for line in lines.values() for game in line]):
        seats[seat.game].append(seat)

    ids: list[str | None] = [row.organiser, *(each.member for each in entered)]
    ids += [who for each in decisions for who in (each.by, each.former, each.successor)]
    ids += [who for each in outcomes.values() for seat in each for who in (seat.member, seat.substitute)]
    people, host = members_among(tx, ids), members.of_person(tx, HOST)
    names = {"": ""} | {id: each.label for id, each in people.items()}
    names |= {host.id: "The host"} if host and not host.name else {}
    seeded = {each.number: each.member for each in entered if each.number}
    record = Record(
        id=row.id,
        title=row.title,
        format=regulations.format,
        module=regulations.terms.module,
        options=regulations.options,
        seats=regulations.seats,
        sides=regulations.sides,
        public=regulations.terms.public,
        entrants=tuple(names[seeded[number]] for number in sorted(seeded)),
        decisions=tuple(
            replace(each, by=names[each.by], former=names[each.former], successor=names[each.successor])
            for each in decisions
        ),
    )

    played = []
    for each in started:
        line, result, players = lines[each.game], ended.get(each.game), (each.first, each.second)
        swapped = sum(_changed_sides(record, seats[game]) for game in line) % 2 == 1
        holders = dict(zip(record.sides, players[:: -1 if swapped else 1], strict=True))
        others = (
            {holders[one.side]: _other_player(one, seeded[holders[one.side]], names) for one in outcomes[result.game]}
            if result
            else {holders[record.seats[one.seat]]: _present_player(one) for one in seats[line[-1]]}
        )
        played.append(
            Played(
                pairing=each.label,
                players=players,
                game=line[-1],
                ended=result.reason if result else "",
                result=record.result_of(result.reason, result.winner, swapped=swapped) if result else None,
                swapped=swapped,
                continued=tuple(_continuation(tx, *step) for step in pairwise(line)),
                substitutes={number: who for number, who in others.items() if who is not None},
            )
        )
    return Tournament(
        id=row.id,
        title=row.title,
        state=row.state,
        trouble=row.trouble,
        listed=row.listed,
        regulations=regulations,
        organiser=row.organiser,
        organiser_name=names[row.organiser],
        entrants=tuple(Entrant(people[each.member], names[each.member], each.state, each.number) for each in entered),
        record=replace(record, games=tuple(played)),
    )


def _changed_sides(record: Record, seats: Sequence[SeatRow]) -> bool:
    return any(record.seats[seat.token_seat] != record.seats[seat.seat] for seat in seats)


def _continuation(tx: Transaction, game: str, successor: str) -> Continuation:
    if rewinds.of_game(tx, game):
        return "restore"
    if (fork := lineage.fork(tx, successor)) and fork.replaces == game:
        return "upgrade" if fork.upgrade else "take-back"
    return "notary"


def _other_player(seat: ResultSeatRow, entrant: str, names: Mapping[str, str]) -> str | None:
    """Who has played a finished game's seat in place of the entrant. Empty if it was only left, and None if neither."""
    if seat.computer:
        return "the computer"
    if other := next((who for who in (seat.substitute, seat.member) if who not in (None, entrant)), None):
        return names[other]
    return "" if seat.left else None


def _present_player(seat: SeatRow) -> str | None:
    """The same for a running game."""
    if seat.holder == BOT:
        return "the computer"
    if not (seat.generation or seat.left_by):
        return None
    return "a substitute" if seat.address or seat.holder == HOST else ""
