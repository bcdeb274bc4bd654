"""Who plays whom, what each pairing has come to, and which games may start."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from pbem.audit.tournaments.record import POINTS, Decision, Played, Players, Record, Result

MOST_DRAWS = 3
"""After so many in a knockout, the better seed goes on."""
_REPLAYS = ("", *"bcdefghijklmnopqrstuvwxyz")

State = Literal["waiting", "running", "unsettled", "scored", "replayed"]


@dataclass(frozen=True)
class Pairing:
    """One game that the tournament calls for, begun or not."""

    label: str
    round: int
    players: Players
    state: State
    """`unsettled` is a game that was abandoned, and waits for a ruling."""
    result: Result | None = None
    played: Played | None = None
    decision: Decision | None = None
    """What its result rests on, if not on its game."""

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "running", "unsettled")

    def points(self, entrant: int) -> int:
        return POINTS[self.result][self.players.index(entrant)] if self.result else 0

    def side(self, record: Record, entrant: int) -> str:
        """In a knockout it is provisional until the lot or the bids."""
        return record.sides[self.players.index(entrant) ^ bool(self.played and self.played.swapped)]

    def seats(self, record: Record, entrant: int) -> list[str]:
        return [seat for seat, side in record.seats.items() if side == self.side(record, entrant)]

    def opponent(self, entrant: int) -> int:
        return sum(self.players) - entrant


@dataclass(frozen=True)
class Schedule:
    pairings: tuple[Pairing, ...]
    """In the order of play. A knockout has only those whose players are known."""
    byes: tuple[tuple[int, int], ...] = ()
    """In a knockout, each round with an entrant who had no opponent in it."""
    reached: tuple[tuple[int, int], ...] = ()
    """In a knockout, each entrant with the last round that they have got to. The winner's is one past the final."""

    @property
    def is_over(self) -> bool:
        return not any(each.is_open for each in self.pairings)

    def of(self, entrant: int) -> list[Pairing]:
        return [each for each in self.pairings if entrant in each.players]

    def find(self, label: str) -> Pairing | None:
        return next((each for each in self.pairings if each.label == label), None)

    def ready(self, at_once: int, away: Collection[int] = ()) -> Iterator[Pairing]:
        """The earliest waiting pairings that can all start now, and leave nobody with more than `at_once` games.

        A player's games come in order, unless waiting for a busy opponent would leave them with none.
        """
        busy = Counter(player for each in self.pairings if each.state == "running" for player in each.players)
        kept_waiting: set[int] = set()
        for each in self.pairings:
            if each.state != "waiting" or any(one in away for one in each.players):
                continue
            if all(busy[one] < (1 if one in kept_waiting else at_once) for one in each.players):
                busy.update(each.players)
                yield each
            else:
                kept_waiting.update(each.players)


def schedule_of(record: Record) -> Schedule:
    outcomes = _Outcomes(record)
    if record.format == "knockout":
        return _knockout(outcomes, len(record.entrants))
    pairings = []
    for number, pairs in enumerate(round_robin(len(record.entrants)), 1):
        for place, players in enumerate(pairs, 1):
            pairings += outcomes.games(number, place, players, most_draws=1)
    return Schedule(tuple(pairings))


def stray(record: Record, schedule: Schedule) -> str | None:
    """The label of a game or a decision that the schedule has no place for."""
    places = {(each.label, each.players) for each in schedule.pairings}
    named = [(each.pairing, each.players) for each in record.games]
    named += [(each.pairing, each.players) for each in record.decisions if each.pairing and each.players]
    return next((label for label, players in named if (label, players) not in places), None)


def round_robin(count: int) -> list[list[Players]]:
    """The rounds, by the circle method. The second half repeats the first with the sides changed."""
    ring, rounds = list(range(1 - count % 2, count + 1)), []  # whoever meets 0 has no game in that round
    for number in range(len(ring) - 1):
        pairs = [(ring[at], ring[-1 - at]) for at in range(len(ring) // 2)]
        turned = [(b, a) if (at or number) % 2 else (a, b) for at, (a, b) in enumerate(pairs)]
        rounds.append([pair for pair in turned if all(pair)])
        ring = [ring[0], ring[-1], *ring[1:-1]]
    return rounds + [[(b, a) for a, b in pairs] for pairs in rounds]


def bracket(count: int) -> list[int]:
    """The seeds from top to bottom, with 0 for a bye. The best get the byes, and meet as late as they can."""
    seeds = [1]
    while len(seeds) < count:
        seeds = [each for seed in seeds for each in (seed, 2 * len(seeds) + 1 - seed)]
    return [seed if seed <= count else 0 for seed in seeds]


class _Outcomes:
    """A record's games and decisions, by pairing."""

    def __init__(self, record: Record) -> None:
        self._played = {(each.pairing, each.players): each for each in record.games}
        self._decided = {(each.pairing, each.players): each for each in record.decisions if each.result}
        self._withdrawals = [each for each in record.decisions if each.kind == "withdrawal"]

    def games(self, number: int, place: int, players: Players, most_draws: int) -> list[Pairing]:
        """A pairing, and the replays that rulings or draws have called for."""
        found: list[Pairing] = []
        for letter in _REPLAYS:
            found.append(last := self._pairing(f"{number}.{place}{letter}", number, players))
            draws = sum(each.result == "draw" for each in found)
            if last.state != "replayed" and (last.result != "draw" or draws >= most_draws):
                break
        return found

    def _pairing(self, label: str, number: int, players: Players) -> Pairing:
        played, decision = self._played.get((label, players)), self._decided.get((label, players))
        if decision and decision.result and decision.result != "played":
            if decision.result == "replay":
                return Pairing(label, number, players, "replayed", None, played, decision)
            return Pairing(label, number, players, "scored", decision.result, played, decision)
        if played and (played.result or not played.ended):
            return Pairing(label, number, players, "scored" if played.result else "running", played.result, played)
        if gone := next((each for each in self._withdrawals if each.entrant in players), None):
            result: Result = "second" if gone.entrant == players[0] else "first"
            return Pairing(label, number, players, "scored", result, played, gone)
        return Pairing(label, number, players, "unsettled" if played else "waiting", None, played)


def _knockout(outcomes: _Outcomes, count: int) -> Schedule:
    left: list[int | None] = list(bracket(count))
    """None is a place whose player is not known yet, and 0 one that stays empty."""
    pairings, byes, reached, number = [], [], dict.fromkeys(range(1, count + 1), 1), 1
    while len(left) > 1:
        onward: list[int | None] = []
        for place, (a, b) in enumerate(zip(left[::2], left[1::2], strict=True), 1):
            if a is None or b is None:
                onward.append(None)
            elif a and b:
                better, worse = sorted((a, b))
                pairings += outcomes.games(number, place, (better, worse), MOST_DRAWS)
                winners = {"first": better, "draw": better, "second": worse, "neither": 0, None: None}
                onward.append(winners[pairings[-1].result])
            else:
                byes += [(number, a or b)] * bool(a or b)
                onward.append(a or b)
        left, number = onward, number + 1
        reached |= {each: number for each in left if each}
    return Schedule(tuple(pairings), tuple(byes), tuple(reached.items()))
