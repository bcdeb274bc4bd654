"""What a member's page shows: ratings, results, and how promptly they move."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import accumulate
from typing import NamedTuple

from pbem.engine.contract import Module
from pbem.engine.registry import named
from pbem.host.club.ladder import Ladder, Rating
from pbem.host.club.ratings import Ratings
from pbem.host.model.records import BOT_NAME
from pbem.host.storage import Storage
from pbem.host.timekeeping import pace
from pbem.store import result_lists, results
from pbem.store.members import Member, members_among
from pbem.store.results import ResultRow, ResultSeatRow

PACE_GAMES = 20
"""Promptness is that of so many of the latest games."""
LEAST_DECISIONS = 10

_WITHIN = ("12 hours", "a day", "3 days", "a week")
_HOW = {"resignation": " by resignation", "clock": " on time", "agreement": " by agreement"}


class OwnRating(NamedTuple):
    module: str
    box: str
    title: str
    rating: Rating


class FinishedGame(NamedTuple):
    """One finished game, from one member's side."""

    game: str
    title: str
    day: date
    """With no time, which would tell of the players' hours."""
    public: bool
    outcome: str
    """Such as `Won on time as Italian`."""
    opponents: list[Member | str]
    """Words stand for one who is not to be named."""
    change: int | None
    """Of their rating."""
    note: str


class Profile(NamedTuple):
    member: Member
    ratings: list[OwnRating]
    promptness: str
    played: list[FinishedGame]
    games: int
    """How many the reader may see. The others are not even counted, since two such counts would show who met whom."""


@dataclass(frozen=True)
class Profiles:
    storage: Storage
    modules: Mapping[str, Module]
    ratings: Ratings

    def of(self, member: str, reader: Member | None, skip: int, limit: int) -> Profile | None:
        """None if there is no such member, or the reader is no member and the page is not public."""
        viewer = reader.id if reader else None
        with self.storage.read() as tx:
            who = members_among(tx, [member]).get(member)
            if not (who and who.name and (reader or who.public)):
                return None
            ladders, own = {}, []
            for name, module, box in result_lists.ladders_of(tx, member, private_boxes=bool(reader)):
                ladders[name] = self.ratings.ladder(tx, name)
                if rating := ladders[name].ratings.get(member):  # an umpire has none
                    own.append(OwnRating(module, box, self._title(module, box), rating))
            rows = result_lists.latest_of(tx, member, viewer, skip, limit)
            seats = results.seats_of(tx, [row.game for row in rows])
            people = members_among(tx, [seat.member for each in seats.values() for seat in each])
            people = {key: each for key, each in people.items() if reader or each.public}
            played = [self._played(member, row, seats[row.game], people, ladders.get(row.ladder)) for row in rows]
            seen = result_lists.count_of(tx, member, viewer)
            counts = pace.total(result_lists.paces_of(tx, member, PACE_GAMES))
        return Profile(who, own, promptness(counts), played, seen)

    def ended_at(self, games: Collection[str]) -> dict[str, datetime]:
        """For those of the games that have really ended. It opens none of them."""
        return self.storage.read_once(lambda tx: result_lists.ended_at(tx, games))

    def _title(self, module: str, box: str) -> str:
        return box or (self.modules[module].title if module in self.modules else module)

    def _played(
        self,
        member: str,
        row: ResultRow,
        seats: Sequence[ResultSeatRow],
        people: Mapping[str, Member],
        ladder: Ladder | None,
    ) -> FinishedGame:
        own = [seat for seat in seats if member in (seat.member, seat.substitute)]
        sides, seat = {each.side for each in own}, own[0]
        outcome = f"{seat.outcome.title()}{_HOW.get(row.reason, '')} as {named(seat.side, row.module)}"
        outcome = "Played several sides" if len(sides) > 1 else outcome if seat.outcome else "Was the umpire"
        others = [each for each in seats if each.outcome and each.side not in sides]
        opponents = [BOT_NAME if x.computer else people.get(x.member or "", "another player") for x in others]
        notes = (
            "A fork." * (row.kind == "fork"),
            "As a substitute." if seat.member != member else "Left before the end." * seat.left,
            row.why_unrated and f"Not rated: {row.why_unrated[0].lower()}{row.why_unrated[1:]}",
        )
        return FinishedGame(
            row.game,
            self._title(row.module, row.box),
            row.ended_at.date(),
            row.public,
            outcome,
            list(dict.fromkeys(opponents)),
            ladder.changes.get(row.game, {}).get(member) if ladder else None,
            " ".join(filter(None, notes)),
        )


def promptness(counts: Sequence[int]) -> str:
    """Says in what time half of these decisions were made, and nine in ten."""
    if (whole := sum(counts)) < LEAST_DECISIONS:
        return "Too few moves in finished games to tell."
    half, most = (
        next((words for words, made in zip(_WITHIN, accumulate(counts), strict=False) if made * 10 >= whole * n), "")
        for n in (5, 9)
    )
    if not half:
        return "Most moves take over a week."
    if half == most:
        return f"Nine moves in ten come within {most}."
    rest = f"nine in ten within {most}" if most else "over one in ten take more than a week"
    return f"Half of the moves come within {half}, and {rest}."
