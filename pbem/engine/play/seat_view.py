"""All that one seat, or a spectator, is ever shown of a match. Pages, mail and the API start from this."""

from collections.abc import Mapping
from itertools import accumulate

import msgspec

from pbem.engine.blocks import Block
from pbem.engine.contract import UMPIRE, Offer, View
from pbem.engine.play import settling
from pbem.engine.play.clock import ClockView, SeatTimes, clock_view
from pbem.engine.play.entries import Ended
from pbem.engine.play.match import Match, Status
from pbem.engine.play.meta import ForkOffer
from pbem.engine.play.origin import ForkPoint, Imported, NotaryInfo, Restored
from pbem.engine.play.report import ReportLine
from pbem.engine.play.side_choice import SideChoice
from pbem.engine.play.upgrades import Upgrade

MAX_REPORT_LINES = 1000
MAX_REPORT_TEXT = 100_000
"""Characters. A view has the latest lines that fit both limits."""


class Due(msgspec.Struct, frozen=True):
    seat: str
    prompt: str


class SeatView(msgspec.Struct, frozen=True):
    """All that one seat, or a spectator, is shown. Encoded as JSON, this is the API's view."""

    game: str
    module: str
    seq: int
    receipt: str
    status: Status
    seat: str | None
    side: str | None
    players: dict[str, str | None]
    """Each seat's player's name, once they have joined."""
    due: tuple[Due, ...]
    stamp: str | None
    suggestions: tuple[str, ...]
    offers: tuple[Offer, ...]
    """The suggestions, with their labels, places and costs."""
    undo: str | None
    """The order that `undo` would take back."""
    draw_offers: tuple[str, ...]
    result: Ended | None
    blocks: tuple[Block, ...]
    report: tuple[ReportLine, ...]
    """The report from the last order of the seat's previous turn onward."""
    report_omitted: int = 0
    """How many earlier lines of that report were left out for its length. The site has the whole report."""
    clock: ClockView | None = None
    """Null unless the game has a clock and is being played."""
    fork_offer: ForkOffer | None = None
    parent: ForkPoint | None = None
    """Null unless the game is a fork."""
    replaced_by: str | None = None
    """The fork that it goes on as, if its sides agreed to one."""
    imported: Imported | None = None
    notary: NotaryInfo | None = None
    stalled: str | None = None
    """Why the dice have not come, in a game that is `rolling`."""
    restored: Restored | None = None
    """Null unless a restore from a backup stopped this game, or started it in another's place."""
    imported_ancestor: Imported | None = None
    """Null unless the game is a fork of an import, directly or through other forks."""
    revision: int = 1
    """The revision of the rules that the game follows."""
    upgrade: Upgrade | None = None
    """Null unless the game is being played and could go on under a newer revision."""
    upgraded: bool = False
    """Whether it is its parent going on under a newer revision, with the same players, clock and dice."""
    rated: bool = False
    """Whether its players agree, by joining, that its result counts towards their ratings."""
    sides: SideChoice | None = None
    """Null unless this game's sides are chosen by lot or by bid."""

    @property
    def is_provisional(self) -> bool:
        """Whether the game is running, and a lot or bids have yet to settle its sides."""
        return not self.result and self.sides is not None and self.sides.settled_at is None


def view_of(match: Match, seat: str | None) -> View:
    """The rules' view for the seat's side. Once the game is over it shows everything."""
    side = match.rules.seats[seat] if seat else None
    if match.state is None:
        return View(tuple(match.rules.briefing(side)) if side else ())
    opened = match.ended and (match.ended.reason != "forked" or match.unsealed)
    return match.rules.view(match.state, UMPIRE if opened else side).for_seat(seat)


def due_for(match: Match, side: str | None) -> tuple[Due, ...]:
    sides = match.rules.seats
    return tuple(Due(p.seat, p.text if side in (sides[p.seat], UMPIRE) else p.public) for p in match.due)


def offers_of(match: Match, seat: str | None, view: View | None = None) -> tuple[Offer, ...]:
    if seat is None or not match.is_due(seat):
        return ()
    if match.status == "joining":
        # A phrase that the server proposes adds nothing that the server could not foresee.
        return (Offer("join a phrase of my own", "Join (better: choose your own phrase)", stops_undo=True),)
    if match.is_provisional:
        return settling.offers(match.rules)
    return tuple(match.rules.offers_in(view, match.state, seat) if view else match.rules.offers(match.state, seat))


def report_of(match: Match, seat: str | None) -> tuple[ReportLine, ...]:
    side = match.rules.seats[seat] if seat else None
    record = match.meta.seats.get(seat or "")
    start = record.report_from if record and not match.whole_report else 0
    return tuple([line for item in match.meta.report if item.seq >= start and (line := item.read_by(side))])


def recent_report(match: Match, seat: str | None) -> tuple[tuple[ReportLine, ...], int]:
    """The latest lines of the report that fit into a view, and how many come before them."""
    lines = report_of(match, seat)
    lengths = accumulate(len(line.text) for line in reversed(lines[-MAX_REPORT_LINES:]))
    omitted = len(lines) - sum(length <= MAX_REPORT_TEXT for length in lengths)
    return lines[omitted:], omitted


def omitted_text(count: int) -> str:
    return f"Earlier lines are left out ({count:,})."


def build_seat_view(
    match: Match,
    seat: str | None,
    *,
    game: str,
    module: str,
    receipt: str,
    times: Mapping[str, SeatTimes] | None = None,
) -> SeatView:
    sides, meta = match.rules.seats, match.meta
    side, view = sides[seat] if seat else None, view_of(match, seat)
    offers, (report, omitted) = offers_of(match, seat, view), recent_report(match, seat)
    timed = match.clock and match.status == "playing"
    return SeatView(
        game=game,
        module=module,
        seq=match.seq,
        receipt=receipt,
        status=match.status,
        seat=seat,
        side=side,
        players={each: meta.seats[each].name if each in meta.seats else None for each in sides},
        due=due_for(match, side),
        stamp=match.stamp(seat) if seat else None,
        suggestions=tuple(offer.line for offer in offers),
        offers=offers,
        undo=match.undoable(seat) if seat else None,
        draw_offers=() if match.ended else tuple(meta.draw_offers),
        result=match.ended,
        blocks=view.blocks,
        report=report,
        report_omitted=omitted,
        clock=clock_view(match.clock_rules(), seat, times or {}) if timed else None,
        fork_offer=None if match.ended else meta.fork_offer,
        revision=match.rules.revision,
        sides=SideChoice(match.rules.sides_by) if match.is_provisional else meta.sides,
    )
