"""The engine's own data about a match, as opposed to the rules' state."""

import msgspec

from pbem.engine.contract import ALL, OrderRef, Prompt
from pbem.engine.play.clock import Timing
from pbem.engine.play.entries import Ended, Rolled
from pbem.engine.play.report import ReportItem
from pbem.engine.play.side_choice import Bid, SideChoice

_ANNOUNCEMENTS_KEPT = 5


class PlayedOrder(msgspec.Struct, array_like=True):
    """An order that was given to the rules. With no text, it is the start of the game."""

    seq: int
    seat: str
    text: str
    audience: str = ALL
    in_turn: bool = False
    detail: str = ""
    undo_barred: bool = False
    """Whether only the replay of an older log may undo it. See `Table.bar_undo`."""


class SeatRecord(msgspec.Struct):
    name: str
    stamp: int = 0
    last_order: int = 0
    """The seq of its latest order in turn."""
    report_from: int = 0
    """The seq at which its report starts."""
    while_waiting: int = 0
    picture: str = ""
    """The `Attachment.path` of the last picture that it attached."""


class ForkOffer(msgspec.Struct, frozen=True):
    seq: int
    """The last event that the fork would keep."""
    sides: tuple[str, ...]
    """The sides that have agreed."""


class UpgradeOffer(msgspec.Struct, frozen=True):
    revision: int
    sides: tuple[str, ...]
    """The sides that have agreed."""
    seq: int
    """The seq of the order that made the offer."""


class MatchMeta(msgspec.Struct):
    """Seats, report, offers, clock and undo history. Encoded, it is a snapshot: `at_stop` holds the rules' state."""

    seq: int = 0
    seats: dict[str, SeatRecord] = {}
    phrases: dict[str, str] = {}
    rolls: dict[str, int] = {}
    due: tuple[Prompt, ...] = ()
    report: list[ReportItem] = []
    handoffs: int = 0
    forks: int = 0
    opened: list[OrderRef] = []
    draw_offers: list[str] = []
    draw_offers_out_of_turn: dict[str, bool] = {}
    """For each side whose latest offer was made out of turn, whether the game has come back to it since."""
    dropped_out: list[str] = []
    """The sides that have resigned from a game that goes on."""
    dropped_at: dict[str, int] = {}
    """The seq at which each of them did, unless that was in a game that this one was forked from."""
    fork_offer: ForkOffer | None = None
    fork_points: list[int] = []
    """The seqs at which the game can be forked: it was in play, and no order was waiting for dice."""
    upgrade_offer: UpgradeOffer | None = None
    declined_upgrade: int = 0
    """The revision of the latest offer that was declined or withdrawn."""
    timing: Timing = Timing()
    announcements: list[ReportItem] = []
    """The latest report lines about time, a draw, a fork or an upgrade, which are mailed at once."""
    ended: Ended | None = None
    at_stop: bytes = b""
    """The encoded state at the last stop: a die, a reveal or a hand-off. Undo and roll-back start from here."""
    since_stop: list[PlayedOrder] = []
    waiting: PlayedOrder | None = None
    """An order that is logged but still lacks dice."""
    waiting_rolls: list[Rolled] = []
    bids: dict[str, tuple[int, Bid]] = {}
    """Each provisional side's bid, after its seq."""
    sides: SideChoice | None = None
    """What came of this game's own lot or bids. A fork has none."""

    def tell(self, text: str, seq: int | None = None) -> None:
        """Adds a public line to the report, by default for the event that is about to be logged."""
        self.report.append(ReportItem(self.seq + 1 if seq is None else seq, ALL, text))

    def announce(self, text: str, seq: int | None = None) -> None:
        """As `tell`, for a line that is also mailed at once."""
        self.tell(text, seq)
        self.add_announcement(text)

    def add_announcement(self, text: str) -> None:
        """Has a line mailed at once that the report has already."""
        self.announcements = [*self.announcements, ReportItem(self.seq + 1, ALL, text)][-_ANNOUNCEMENTS_KEPT:]
