"""Challenges as members see them. Nothing here holds an address."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial

import msgspec

from pbem.engine import registry
from pbem.engine.contract import BY_CHOICE, UMPIRE, Module
from pbem.engine.errors import SetupError
from pbem.errors import NoSuchChallenge
from pbem.host.club.profiles import PACE_GAMES, promptness
from pbem.host.club.ratings import Ratings
from pbem.host.creation.terms import Terms, describe_terms
from pbem.host.reactions.results import ladder_of
from pbem.host.repository.lineage import latest_of
from pbem.host.storage import Storage
from pbem.host.timekeeping import pace
from pbem.store import challenges, result_lists
from pbem.store.challenges import OPEN, ChallengeRow
from pbem.store.database import Transaction
from pbem.store.members import Member, members_among
from pbem.words import counted

LIFETIME = timedelta(days=10)
CHALLENGES_ON_A_PAGE = 20
OWN_CHALLENGES_SHOWN = 30

LAPSED = f"It lapsed, since it was not filled within {LIFETIME.days} days."
_POSTER_GONE = "Its poster has left the club."
_CANNOT_BE_PLAYED = "This site can no longer start a game on its terms."
_POSTERS_BOX = (
    "The poster brings the box. You see it once the game is made, and they may know any secret part of its set-up."
)


@dataclass(frozen=True)
class Challenge:
    id: str
    poster: Member
    record: str
    """The poster's."""
    terms: Terms
    title: str
    description: str
    note: str
    sides: dict[str, str]
    """Of each seat that is to be filled."""
    players: dict[Member, str]
    """With the poster. Each has the seat that they chose, or "" for whichever is left."""
    lapses_at: datetime
    why_closed: str
    """Empty while it can be taken."""
    game: str | None
    """Its game as that goes on now. Show it only to the players."""

    @property
    def wanted(self) -> int:
        return len(self.sides) - len(self.players)

    @property
    def free(self) -> list[str]:
        """The seats that nobody has chosen."""
        return [seat for seat in self.sides if seat not in self.players.values()]

    @property
    def choices(self) -> list[str]:
        """The seats of which a taker may name one."""
        return [] if seats_are_alike(self.terms, self.sides) else self.free

    @property
    def seating(self) -> str:
        """Says who has which seat, and what is left for a taker."""
        module, choices = self.terms.module, self.choices
        said = [
            f"{who.label} has {f'the {registry.named(seat, module)} seat' if seat else 'whichever seat is left'}."
            for who, seat in self.players.items()
            if choices or seat
        ]
        if not self.why_closed:
            names = " or ".join(registry.named(seat, module) for seat in choices)
            said.append(f"Wanted: {counted(self.wanted, 'player')}{f', as {names}' * bool(names)}.")
        if choices and self.terms.sides_by != BY_CHOICE:
            said.append(f"The {self.terms.sides_by} may give you another side, with the same partners.")
        return " ".join(said)

    def has(self, member: Member) -> bool:
        return any(who.id == member.id for who in self.players)


def seats_are_alike(terms: Terms, sides: Mapping[str, str]) -> bool:
    """Whether a lot or a bid leaves nothing to choose: there is no umpire, and nobody has a partner."""
    return terms.sides_by != BY_CHOICE and len(set(sides.values()) - {UMPIRE}) == len(sides)


@dataclass(frozen=True)
class ChallengeList:
    storage: Storage
    modules: Mapping[str, Module]
    ratings: Ratings
    clock: Callable[[], datetime]

    def count(self) -> int:
        return self.storage.read_once(lambda tx: challenges.count_open(tx, self.clock() - LIFETIME))

    def newest(self, skip: int = 0, limit: int = CHALLENGES_ON_A_PAGE) -> list[Challenge]:
        """Of those that are open."""
        with self.storage.read() as tx:
            return self.shown(tx, challenges.newest_open(tx, self.clock() - LIFETIME, skip, limit))

    def of(self, member: Member) -> list[Challenge]:
        """The latest that they have posted or taken, open ones first."""
        with self.storage.read() as tx:
            return self.shown(tx, challenges.with_player(tx, member.id, OWN_CHALLENGES_SHOWN))

    def one(self, typed: str) -> Challenge:
        with self.storage.read() as tx:
            return self.shown(tx, [find(tx, typed)])[0]

    def shown(self, tx: Transaction, rows: Sequence[ChallengeRow]) -> list[Challenge]:
        if not rows:
            return []
        players, posters = challenges.players(tx, [row.id for row in rows]), {row.poster for row in rows}
        people = members_among(tx, posters.union(*players.values()))
        records, games = _records(tx, posters), latest_of(tx, [row.first_game for row in rows if row.first_game])
        found, ladder = [], cache(partial(self.ratings.ladder, tx))
        for row in rows:
            terms, poster = Terms.from_stored(row.terms), people[row.poster]
            module, box = self.modules.get(terms.module), terms.box_title
            rating = ladder(ladder_of(terms.module, box)).ratings.get(poster.id)
            description = _described(terms, module)
            obstacles = (
                row.why_closed * (row.state != OPEN),
                _POSTER_GONE * (not poster.name),
                LAPSED * (row.posted_at + LIFETIME <= self.clock()),
                _CANNOT_BE_PLAYED * (not description),
            )
            found.append(
                Challenge(
                    id=row.id,
                    poster=poster,
                    record=f"{f'Rated {rating}' if rating else 'No rating'} in this game. {records[poster.id]}",
                    terms=terms,
                    title=box or (module.title if module else terms.module),
                    description=description,
                    note=row.note if poster.name else "",
                    sides=msgspec.json.decode(row.seats, type=dict[str, str]),
                    players={people[member]: seat for member, seat in players[row.id].items()},
                    lapses_at=row.posted_at + LIFETIME,
                    why_closed=next(filter(None, obstacles), ""),
                    game=games.get(row.first_game or ""),
                )
            )
        return found


def find(tx: Transaction, typed: str) -> ChallengeRow:
    if typed.isascii() and typed.isalnum() and (row := tx.get(ChallengeRow, typed.lower())):
        return row
    raise NoSuchChallenge(f'There is no challenge "{typed[:40]}".')


def _described(terms: Terms, module: Module | None) -> str:
    """Empty if the module has gone, or has lost one of the options."""
    try:
        return describe_terms(terms, module) + f" {_POSTERS_BOX}" * bool(terms.box) if module else ""
    except SetupError:
        return ""


def _records(tx: Transaction, members: Collection[str]) -> dict[str, str]:
    counts = {member: Counter[str]() for member in members}
    for member, outcome, reason, games in challenges.endings(tx, members):
        counts[str(member)].update({outcome: games, "late": games * (outcome == "lost" and reason == "clock")})
    records = {}
    for member, count in counts.items():
        late = f" ({count['late']} on time)" * bool(count["late"])
        results = f"Rated and public games: won {count['won']}, drew {count['drew']}, lost {count['lost']}{late}."
        prompt = promptness(pace.total(result_lists.paces_of(tx, member, PACE_GAMES)))
        records[member] = f"{results if count else 'No rated or public game finished yet.'} {prompt}"
    return records
