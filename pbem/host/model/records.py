"""The records that the host gives to the doors, and takes from them."""

from datetime import datetime
from typing import Literal

import msgspec

from pbem.engine.contract import Json
from pbem.engine.play.clock import ClockSettings
from pbem.engine.play.entries import Ended
from pbem.engine.play.match import Status
from pbem.engine.play.message import RefusedLine
from pbem.engine.play.origin import ForkPoint, Imported, NotaryInfo, Restored
from pbem.engine.play.seat_view import Due, SeatView
from pbem.engine.play.side_choice import provisional_name
from pbem.engine.registry import named

BOT = "bot"
"""In place of an address: the computer plays the seat."""
HOST = "host"
"""In place of an address: whoever creates the game keeps the seat. It gets mail only in a game with a clock."""
INVITED = "invited"
BOT_NAME = "Computer"

Via = Literal["web", "mail", "api", "cli", "bot", "clock"]
Disposition = Literal["answered", "held", "duplicate", "capped", "bounce", "ignored"]
"""What became of a mail that came in."""
Cadence = Literal["immediate", "daily", "none"]
"""How often a player is told that they are due."""


class Link(msgspec.Struct, frozen=True):
    """A secret token, and the address that holds it."""

    token: str
    url: str


class SeatRef(msgspec.Struct, frozen=True):
    """One seat of one game."""

    game: str
    seat: str


class SeatInfo(msgspec.Struct, frozen=True):
    seat: str
    holder: str
    """`INVITED`, `BOT` or `HOST`."""
    address: str | None
    """For the host's eyes only."""
    name: str | None
    """The player's, once they have joined."""
    former_name: str = ""
    """Theirs in the game that this one replaced."""

    @property
    def empty(self) -> bool:
        """Its player has left the site, and the host has not filled it."""
        return self.holder == INVITED and self.address is None


class Pending(msgspec.Struct, frozen=True):
    """The open offers and the clock's state in a running game. Everybody may know all of it."""

    sides: dict[str, str] = {}
    """Each seat's."""
    dropped_out: tuple[str, ...] = ()
    draw: tuple[str, ...] = ()
    fork: tuple[str, ...] = ()
    upgrade: tuple[str, ...] = ()
    pause: tuple[str, ...] = ()
    """These four are the sides that have offered or agreed so far."""
    paused: bool = False
    overdue: tuple[str, ...] = ()
    away: tuple[str, ...] = ()
    """These two are seats."""
    provisional: bool = False
    """Whether a lot or bids have yet to settle the sides."""


class GameInfo(msgspec.Struct, frozen=True):
    """A game as lists show it."""

    id: str
    module: str
    title: str
    public: bool
    created_at: datetime
    seats: tuple[SeatInfo, ...]
    status: Status | Literal["damaged"]
    options: Json = {}
    updated_at: datetime | None = None
    due: tuple[Due, ...] = ()
    """In the words that a spectator reads."""
    result: Ended | None = None
    """A damaged game has one too, if its log has ended."""
    clock: ClockSettings | None = None
    problem: str | None = None
    """What is wrong with a damaged game."""
    open: bool = False
    """Whether its secrets are. A game that was replaced by a fork keeps them until that ends."""
    parent: ForkPoint | None = None
    replaced_by: str | None = None
    imported: Imported | None = None
    notary: NotaryInfo | None = None
    restored: Restored | None = None
    pending: Pending = Pending()
    imported_ancestor: Imported | None = None
    upgraded: bool = False
    rated: bool = False
    """Whether its players agree to a rating by joining."""

    @property
    def took_a_notary(self) -> bool:
        """Whether it ended unplayed, so that the same game with a player's notary could take its place."""
        return bool(self.replaced_by and self.result and self.result.reason == "abandoned")

    def seat_name(self, seat: str) -> str:
        return provisional_name(self.pending.sides, seat) if self.pending.provisional else named(seat, self.module)


def seat_name(view: SeatView, seat: str) -> str:
    return provisional_name(view.players, seat) if view.is_provisional else named(seat, view.module)


class ChatLine(msgspec.Struct, frozen=True):
    id: int
    seat: str
    time: datetime
    text: str
    name: str | None = None
    """The speaker's when they said it."""
    earlier: bool = False
    """Whether the speaker has since left the seat."""

    def speaker(self, view: SeatView) -> str:
        seat, name = seat_name(view, self.seat), self.name if self.earlier else view.players[self.seat] or self.name
        name = None if name == self.seat else name
        if self.earlier:
            return f"{name} (earlier {seat} player)" if name else f"An earlier {seat} player"
        return name or seat


class IncomingMail(msgspec.Struct, frozen=True):
    """A mail that a person wrote, as the mail door has read it."""

    sender: str
    """The address in its From line, which anybody can forge."""
    identity: str
    """The same in every copy of it."""
    tokens: tuple[str, ...] = ()
    """Those that it may carry, the likeliest first."""
    name: str = ""
    message_id: str | None = None
    orders: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    mistyped: RefusedLine | None = None
    """The line after `orders` that is in doubt."""
    unplayed: tuple[str, ...] = ()
    """How that line and those after it were read."""
    complaint: str = ""
    """Why it is refused whole."""
    attaching: tuple[str, ...] = ()
    """The lines that attach its files, which are stored already. They follow its orders."""
    not_attached: tuple[str, ...] = ()
    """A sentence for each of its other files."""
    arrived: datetime | None = None
    """When our own mailbox got it, by the mail server's clock. Never the date that its sender wrote."""


class AddressClaim(msgspec.Struct, frozen=True):
    """An address that waits to be confirmed: as one more that orders may come from, or as the seat's own."""

    address: str
    purpose: Literal["allow", "move"]


class Bounce(msgspec.Struct, frozen=True):
    game: str
    seat: str
    address: str
    time: datetime
    reason: str


class MailTrouble(msgspec.Struct, frozen=True):
    game: str
    seat: str
    address: str
    tries: int
    error: str
    next_try_at: datetime | None
    """None once we have given up."""


class WaitingMail(msgspec.Struct, frozen=True):
    game: str
    seat: str
    address: str
    kind: str
    goes_at: datetime
    """If no more urgent mail comes."""


class QuotaUse(msgspec.Struct, frozen=True):
    used: int
    """In the last 24 hours."""
    per_day: int | None
    held: int
    first_held: tuple[WaitingMail, ...]
    last_at: datetime | None
    """When the last of the held mails should go."""


class MailQueue(msgspec.Struct, frozen=True):
    waiting: int
    sent: int
    dropped: int
    """Not sent, because the decision was past by then."""
    failed: int
    oldest_waiting: datetime | None
    troubles: tuple[MailTrouble, ...]
    bounces: tuple[Bounce, ...]
    incoming: str | None
    """What is wrong with the mail that comes in, if anything."""
    maildir: str | None
    """The folder that mail goes to, where no SMTP server is set."""
    quota: QuotaUse | None = None
    """None where sending has no limit."""
