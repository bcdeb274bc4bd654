"""The contents of each kind of outgoing mail, as `pbem.mail` gets them to write out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Literal

import msgspec

from pbem.engine.blocks import Block
from pbem.engine.contract import Module, Offer
from pbem.engine.play.clock import ClockSettings
from pbem.engine.play.message import RefusedLine
from pbem.engine.play.plan_view import PlanView
from pbem.engine.play.report import ReportLine
from pbem.engine.play.seat_view import SeatView
from pbem.host.messaging.logged_orders import OrderList
from pbem.host.model.records import Cadence, ChatLine, Link
from pbem.host.model.results import SubmitResult

if TYPE_CHECKING:
    from pbem.boxes.box_pictures import BoxPictures


class HeldOrders(msgspec.Struct, frozen=True):
    """How we read a mail from the first line that was in doubt, or else the lines of a preview."""

    stopped_at: RefusedLine
    lines: tuple[str, ...]
    """Exactly what the reply `yes` plays."""
    id: str = ""
    stamp: str = ""
    """The decision that they are for. This and `id` are empty until the orders are stored."""
    previewed_at: int = 0
    """For the lines of a preview: the seq that it showed. Any later event ends them."""


class NewGameWanted(msgspec.Struct, frozen=True):
    """A fork of a finished game after this event, or with None a rematch."""

    fork_at: int | None
    swapped: bool = False


class MailAnswer(SubmitResult, frozen=True):
    """The result of a player's mail, with what only mail needs. The notice's report tells what its orders did.

    While it is `unfinished` and no sender has taken it up, more of the mail may yet be played.
    """

    ignored: tuple[str, ...] = ()
    """The lines that were not taken for orders."""
    remarks: tuple[str, ...] = ()
    """Whole sentences from the host, such as that an address is now confirmed. They come first."""
    since: int = 0
    """The seq of the last event before the mail."""
    results: tuple[ReportLine, ...] = ()
    """What its orders added to the report. A quick opponent can move the report on before the answer is written."""
    slip: tuple[RefusedLine, tuple[str, ...]] | None = None
    """For an unfinished mail: the line in doubt after its orders, and the orders from there on."""
    held: HeldOrders | None = None
    wanted: tuple[str, ...] = ()
    """The lines that ask for a log, a file or the like. That is fetched when the answer is written."""
    new_game: NewGameWanted | None = None
    """Set until the host begins to make it. The answer waits for that."""
    subject: str = ""
    """Of a mail about an account that brings news, and answers nothing."""
    download: str = ""
    """In such a mail, the tournament whose download is attached. That is made when the mail is written."""


@dataclass(frozen=True)
class OutgoingMail:
    """What every mail has. Its Message-ID and its reply address may each hold a token."""

    id: int
    tries: int
    kind: str
    message_id: str = field(repr=False)
    date: datetime
    address: str
    reply_to: str = field(repr=False)
    verbs: frozenset[str]
    """The first words of the lines that a reply may hold. No line of the mail may begin with one."""


@dataclass(frozen=True)
class Notice(OutgoingMail):
    """An invitation, a turn notice, an answer, news or an ending, as the game stands at the time of sending."""

    thread: str = field(repr=False)
    """The Message-ID of the seat's first mail in this game."""
    seat: str
    link: Link | None = field(repr=False)
    """None, like every URL in a mail, if players cannot reach the site."""
    module: Module
    title: str
    """The module's, or the box's."""
    seat_view: SeatView
    receipt: str
    chat: tuple[ChatLine, ...]
    """What the others have said since the seat's last mail, as far as it fits."""
    unsubscribe_url: str | None = field(repr=False)
    """Takes RFC 8058's one-click POST, and shows a person a button."""
    unsubscribe_subject: str = field(default="", repr=False)
    """A mail to us with this subject does the same."""
    chat_waiting: int = 0
    """How many later lines of chat are left for the next mail."""
    cadence: Cadence = "immediate"
    """The player's choice, which they change by the lines `mail immediate`, `mail daily` and `mail none`."""
    answered: MailAnswer | None = None
    """Only in an answer. If the seat is due, the answer is also its turn notice."""
    in_reply_to: str | None = None
    """The Message-ID of the mail answered, with its angle brackets, in printable ASCII."""
    news: str = ""
    """What happened to the clock or to a seat."""
    clock: ClockSettings | None = None
    zone: str = "UTC"
    resigned: bool = False
    """The seat's side has left a game that others play on."""
    examples: tuple[Offer, ...] = ()
    """Orders that are legal now, of which the mail shows a few."""
    logged: tuple[OrderList, ...] = ()
    """The orders logged for the seat since its last mail."""
    mailed_to: int = 0
    """The seq up to which earlier mails have told of the game."""
    host_plays: bool = False
    """Whether the host holds another seat. Only an invitation or news of a substitute says."""
    notary_command: str = field(default="", repr=False)
    """For a player who is asked to run the game's notary, or who does."""
    briefing: tuple[Block, ...] = ()
    """What the module has for a new player. Only in an answer."""
    plan: PlanView | None = None
    """The seat's plan, if it has steps, or has played any that no mail has told of."""
    box_pictures: "BoxPictures | None" = None
    read_attachment: Callable[[str], bytes | None] = lambda path: None
    """The notifier adds these two once the game's lock is released. Without them, a board is drawn plainly."""

    def url(self, query: str = "") -> str | None:
        """The seat's link, with a query that chooses its page."""
        return f"{self.link.url}{query}" if self.link else None


@dataclass(frozen=True)
class Digest(OutgoingMail):
    """A day's notices for one address. Each has its own token, and a reply to the digest itself plays nothing."""

    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class Farewell(OutgoingMail):
    """To a player who has lost a seat, or whose game was `CLOSED`. It holds no token, and nothing of the position."""

    title: str
    game: str
    seat: str
    news: str
    logged: tuple[OrderList, ...] = ()


@dataclass(frozen=True)
class Confirmation(OutgoingMail):
    """Asks about an address. A reply with the line `confirm`, or the button at `url`, says yes.

    `allow` goes to the seat's own address: orders came from `claimed`, and are held until the player says yes.
    `move` goes to `claimed`, which is to become the seat's address. It may be a stranger's, so it names no game.
    """

    purpose: Literal["allow", "move"]
    claimed: str
    url: str | None = field(repr=False)
    expires_at: datetime
    title: str = ""
    game: str = ""
    seat: str = ""
    seat_name: str = ""
    held: tuple[str, ...] = ()
    """The orders that confirming will play."""


@dataclass(frozen=True)
class AccountMail(OutgoingMail):
    """About an account, and no game. Only the kinds `ACCOUNT`, `ACCOUNT_NEWS` and `WELCOME` can be replied to."""

    site: str | None
    token: str = field(default="", repr=False)
    code: str = field(default="", repr=False)
    answered: MailAnswer | None = None
    in_reply_to: str | None = None
    takes_replies: bool = False


SingleMail = Notice | Confirmation | Farewell | AccountMail
"""A mail that has one row in the outbox."""
