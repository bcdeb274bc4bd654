"""Writes a game's result when it ends. Ratings, statistics and standings read that, and never load a game."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

import msgspec

from pbem.audit.bodies import CreatedBody, EndedBody, created_of, data_hash
from pbem.audit.events import Event
from pbem.engine.box_fields import box_text
from pbem.engine.contract import UMPIRE
from pbem.engine.play.match import Match
from pbem.host.accounts.members import member_in
from pbem.host.model.records import BOT
from pbem.host.repository.lineage import replacement, same_game
from pbem.host.timekeeping import pace
from pbem.store import boxes, games, log, results
from pbem.store.database import Transaction
from pbem.store.results import ResultRow, ResultSeatRow
from pbem.store.tables import SeatRow

_WHY_UNRATED = {
    "computer": "The computer played a seat.",
    "solo": "One person played two sides.",
    "fork": "It is a fork of a finished game.",
}


def ending_of(tx: Transaction, game: str) -> EndedBody | None:
    """How the game has ended, unless it is running or goes on as another."""
    last = Event.from_line(log.last(tx, game))
    if last.head.type != "ended" or (ended := msgspec.convert(last.body, EndedBody)).reason == "forked":
        return None
    return None if replacement(tx, game) else ended


def record_result(tx: Transaction, game: str, match: Match | None, now: datetime) -> ResultRow | None:
    """Gives the new row: none if the game has one, or has not really ended. `tx` must lock the game.

    The `match` is needed only to tell which of three sides or more gave up.
    """
    if not (ended := ending_of(tx, game)) or results.of_game(tx, game):
        return None
    line, row = same_game(tx, game), games.game(tx, game)
    assert row
    created, first = (created_of(Event.from_line(log.line(tx, each, 0))) for each in (game, line[0]))
    last = Event.from_line(log.last(tx, game)).head
    gave_up, paces = _gave_up(tx, game, last.seq, match) if match else (), pace.in_games(tx, line)
    seats = [
        _seat(tx, seat, side := created.seats[seat.seat], _outcome(ended, side, gave_up), paces.get(seat.seat, ""), now)
        for seat in games.seats(tx, game)
    ]
    kind = "fork" if first.parent else _kind(seats)
    why = _why_unrated(kind, ended, seats) if created.is_rated else ""
    box, setup = _box_names(created) if boxes.of_game(tx, game) or created.data.keys() == {"box"} else ("", "")
    result = ResultRow(
        game=game,
        first_game=line[0],
        module=created.module,
        box=box,
        setup=setup,
        ladder=ladder_of(created.module, box),
        options=msgspec.json.encode(created.options, order="sorted").decode(),
        revision=created.revision,
        data_hash="" if box else data_hash(created.data),
        public=row.public,
        kind=kind,
        began=ended.reason != "abandoned" and not (match and match.is_provisional),
        rated=created.is_rated and not why,
        why_unrated=why,
        reason=ended.reason,
        winner=ended.winner,
        ended_at=datetime.fromisoformat(last.time),
    )
    for each in (result, *seats):
        tx.add(each)
    return result


def ladder_of(module: str, box: str) -> str:
    """A box goes by its title, since its hash changes with every set-up that is saved in it."""
    return f"{module}/{' '.join(box.casefold().split())}" if box else module


def _box_names(created: CreatedBody) -> tuple[str, str]:
    match created.data:
        case {"box": {"components": {"title": str(title)}, "setup": dict(setup)}}:
            return box_text(title), box_text(str(setup.get("name", "")))
    return "", ""


def _gave_up(tx: Transaction, game: str, last: int, match: Match) -> set[str]:
    """The sides that resigned or lost on time."""
    sides, found = match.rules.seats, set(match.meta.dropped_out)
    if match.ended and match.ended.reason == "resignation":
        found.add(sides[str(Event.from_line(log.line(tx, game, last - 1)).head.seat)])
    elif match.ended and match.ended.reason == "clock":
        found.update(sides[seat] for seat, timer in match.meta.timing.timers.items() if timer.overdue)
    return found


def _outcome(ended: EndedBody, side: str, gave_up: Collection[str]) -> str:
    if side == UMPIRE or ended.reason == "abandoned":
        return ""
    if ended.winner:
        return "won" if side == ended.winner else "lost"
    return "lost" if side in gave_up else "drew"


def _seat(tx: Transaction, seat: SeatRow, side: str, outcome: str, took: str, now: datetime) -> ResultSeatRow:
    last = member_in(tx, seat, now)
    first = None if seat.left_by == BOT else seat.left_by or last
    return ResultSeatRow(
        game=seat.game,
        seat=seat.seat,
        side=side,
        outcome=outcome,
        member=first,
        substitute=last if last != first else None,
        left=seat.left_by is not None,
        computer=BOT in (seat.holder, seat.left_by),
        pace="" if seat.left_by else took,
    )


def _kind(seats: Sequence[ResultSeatRow]) -> str:
    sides_of = defaultdict(set)
    for seat in seats:
        for member in filter(None, (seat.member, seat.substitute)):
            sides_of[member].add(seat.side)
    playing = [seat for seat in seats if seat.side != UMPIRE]
    if any(len(sides) > 1 for sides in sides_of.values()) or all(seat.computer for seat in playing):
        return "solo"
    return "computer" if any(seat.computer for seat in seats) else "people"


def _why_unrated(kind: str, ended: EndedBody, seats: Sequence[ResultSeatRow]) -> str:
    if ended.reason == "abandoned":
        return "It was abandoned."
    if kind != "people":
        return _WHY_UNRATED[kind]
    # Leaving a seat must neither escape a loss nor let a stronger friend win the game.
    if any(seat.left and seat.outcome in ("won", "drew") for seat in seats):
        return "A side that did not lose had changed its player."
    if any(seat.outcome and not seat.member for seat in seats):
        return "One of its players is not known."
    return ""
