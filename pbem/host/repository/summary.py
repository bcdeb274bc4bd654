"""The read model: how each game stands, so that lists and the bots' queue need no replay."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from pbem.engine.box_fields import box_text
from pbem.engine.contract import Json
from pbem.engine.play.clock import ClockSettings
from pbem.engine.play.entries import Ended
from pbem.engine.play.match import Match, Status
from pbem.engine.play.origin import Origin
from pbem.engine.play.seat_view import Due, due_for
from pbem.errors import DamagedGame
from pbem.host.model.records import GameInfo, Pending, SeatInfo
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.loader import GameLoader
from pbem.store import log, notaries
from pbem.store.database import Transaction
from pbem.store.tables import GameRow, SeatRow, SummaryRow


class Summary(msgspec.Struct, frozen=True):
    seq: int
    status: Status
    options: Json
    updated_at: datetime
    players: dict[str, str | None]
    due: tuple[Due, ...]
    result: Ended | None
    clock: ClockSettings | None
    origin: Origin
    pending: Pending
    title: str = ""
    """In place of the module's."""
    rated: bool = False


def summary_of(live: LiveGame) -> Summary:
    match = live.match
    names = {seat: record.name for seat, record in match.meta.seats.items()}
    return Summary(
        seq=live.last.head.seq,
        status=match.status,
        options=live.created.options,
        updated_at=datetime.fromisoformat(live.last.head.time),
        players={seat: names.get(seat) for seat in match.rules.seats},
        due=due_for(match, None),
        result=match.ended,
        clock=match.clock,
        origin=live.origin,
        pending=_pending(match),
        title=_box_title(live),
        rated=live.created.is_rated and not live.origin.imported,
    )


def title_of(live: LiveGame) -> str:
    return _box_title(live) or live.module.title


def _box_title(live: LiveGame) -> str:
    """A game that has no data but a box is known by the box's title."""
    match data := live.created.data:
        case {"box": {"components": {"title": str(title)}}} if len(data) == 1 and live.module.takes_box:
            return box_text(title)
    return ""


def _pending(match: Match) -> Pending:
    meta, sides = match.meta, dict(match.rules.seats)
    if match.ended:
        return Pending(sides)
    return Pending(
        sides,
        dropped_out=tuple(meta.dropped_out),
        draw=tuple(meta.draw_offers),
        fork=meta.fork_offer.sides if meta.fork_offer else (),
        upgrade=meta.upgrade_offer.sides if meta.upgrade_offer else (),
        pause=meta.timing.pause_offers,
        paused=meta.timing.paused,
        overdue=tuple(seat for seat, timer in meta.timing.timers.items() if timer.overdue),
        away=tuple(seat for seat, timer in meta.timing.timers.items() if timer.away),
        provisional=match.is_provisional,
    )


def due_bots(live: LiveGame) -> list[str]:
    """With any side that is out of the game and has yet to join its fork, as in those that release 0.1.0 made."""
    match = live.match
    out = match.meta.dropped_out if match.status == "joining" else ()
    return [each.seat for each in match.due if each.seat in live.bots or match.rules.seats[each.seat] in out]


def save_summary(tx: Transaction, loader: GameLoader, live: LiveGame, now: datetime | None = None) -> None:
    """An append gives `now` as the start of a wait for dice: a wrong system clock can leave events dated ahead."""
    data, bot_due = msgspec.msgpack.encode(summary_of(live)), bool(due_bots(live))
    log.upsert(tx, SummaryRow, live.id, bot_due=bot_due, data=data, seal=_seal(loader, live.id, bot_due, data))
    if live.match.status == "rolling":
        notaries.start_wait(tx, live.id, now or datetime.fromisoformat(live.last.head.time))
    elif live.created.notary:
        notaries.end_wait(tx, live.id)


def sound_summary(loader: GameLoader, row: SummaryRow | None, head: int | None) -> Summary | None:
    """None if the stored one is missing, corrupt, behind the log or another build's."""
    if row is None or not isinstance(row.data, bytes) or row.seal != _seal(loader, row.game, row.bot_due, row.data):
        return None
    summary = msgspec.msgpack.decode(row.data, type=Summary)
    return summary if summary.seq == head else None


def game_info(
    row: GameRow, title: str, seats: Sequence[SeatRow], summary: Summary | DamagedGame, *, is_open: bool
) -> GameInfo:
    by_name = {seat.seat: seat for seat in seats}
    if isinstance(summary, Summary) and summary.players.keys() - by_name.keys():
        summary = DamagedGame(f"Game {row.id} is damaged: one of its seats is missing.")
    players = summary.players if isinstance(summary, Summary) else dict.fromkeys(by_name)
    rows = [by_name[seat] for seat in players]
    held = tuple(SeatInfo(each.seat, each.holder, each.address, players[each.seat], each.former_name) for each in rows)
    title = summary.title if isinstance(summary, Summary) and summary.title else title
    known = (row.id, row.module, title, row.public, row.created_at, held)
    if isinstance(summary, DamagedGame):
        return GameInfo(*known, "damaged", problem=str(summary))
    state = (summary.status, summary.options, summary.updated_at, summary.due, summary.result, summary.clock)
    origin = msgspec.structs.asdict(summary.origin)
    return GameInfo(*known, *state, open=is_open, pending=summary.pending, rated=summary.rated, **origin)


def _seal(loader: GameLoader, game: str, bot_due: bool, data: bytes) -> bytes:
    return loader.seal(f"summary {game} {bot_due}".encode(), data)
