"""The lines of a reply that never reach the game: about mail itself, or for what the site has a page or a button."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pbem.engine.errors import Refusal
from pbem.engine.grammar import Grammar
from pbem.engine.language.builtin_orders import OfferFork
from pbem.engine.line import Line
from pbem.engine.orders import Order, Question, Term, Text
from pbem.engine.play.match import Match
from pbem.host.model.records import Cadence

MOST_REQUESTS = 5
"""Lines in one mail that ask for a log, a file, a past position or the like."""
ADDRESS = Term("ADDRESS", "an e-mail address")
GAME = Term("GAME", "a game's id")
_VIEWPOINT = Term("SEAT", 'a seat, or "all"')


class ConfirmAddress(Order, frozen=True):
    """Say yes to a mail that asks about an address."""

    syntax = "confirm"


class Yes(Order, frozen=True):
    """Play the held orders that the mail which you answer shows."""

    syntax = "yes"


class MailTo(Order, frozen=True):
    """Have this game's mail sent to another address, once you confirm it there."""

    syntax = "mail to {address}"
    address: Annotated[str, ADDRESS]


class MailCadence(Order, frozen=True):
    """Choose how often you are told that it is your turn."""

    syntax = "mail {cadence}"
    cadence: Literal["immediate", "daily", "digest", "none", "off"]

    @property
    def chosen(self) -> Cadence:
        word = self.cadence
        return "daily" if word == "digest" else "none" if word == "off" else word


class Request(Question, frozen=True):
    """A line that asks for something to be put into its answer."""


class WantLog(Request, frozen=True):
    """Get the game's log as a file, with all that your side may know."""

    syntax = "mail log"


class WantVerifier(Request, frozen=True):
    """Get the log, and a file that checks it in any browser."""

    syntax = "mail verifier"


class WantReport(Request, frozen=True):
    """Get the whole report as a file, with the number of each event."""

    syntax = "mail report"


class WantChat(Request, frozen=True):
    """Get all the players' messages as a file."""

    syntax = "mail chat"


class WantNotes(Request, frozen=True):
    """Read your private notes."""

    syntax = "mail notes"


class WantFiles(Request, frozen=True):
    """List the files that the players have attached."""

    syntax = "mail files"


class WantFile(Request, frozen=True):
    """Get one of those files, by its id or its name."""

    syntax = "mail file {file}"
    file: Text


class WantTurn(Request, frozen=True):
    """See the position as a turn began."""

    syntax = "mail position turn {turn} [as {viewpoint}]"
    turn: Annotated[str, Term("TURN", "a turn's number")]
    viewpoint: Annotated[str, _VIEWPOINT] = ""


class WantPosition(Request, frozen=True):
    """See the position after an event. Once the game is over, you can see it as another seat did, or "as all"."""

    syntax = "mail position {event} [as {viewpoint}]"
    event: Annotated[str, Term("EVENT", "the number of an event")]
    viewpoint: Annotated[str, _VIEWPOINT] = ""


class AskForAccount(Order, frozen=True):
    """Get a mail about your account, with which you can list your games, start one, or leave."""

    syntax = "mail account"


class DeclineGame(Order, frozen=True):
    """Call off a game that has not begun."""

    syntax = "decline game"


class Rematch(Order, frozen=True):
    """Invite a finished game's players to play it again, on the same sides or swapped."""

    syntax = "rematch [{swapped}]"
    swapped: bool = False


class AddNote(Order, frozen=True):
    """Add a line to your private notes."""

    syntax = "notes add {text}"
    text: Text


class ClearNotes(Order, frozen=True):
    """Erase your private notes. The answer shows them for the last time."""

    syntax = "notes clear"


_REQUESTS = (WantLog, WantVerifier, WantReport, WantChat, WantNotes, WantFiles, WantFile, WantTurn, WantPosition)
_ACTIONS = (AskForAccount, DeclineGame, Rematch, AddNote, ClearNotes)
_GRAMMAR = Grammar((ConfirmAddress, MailTo, MailCadence, *_REQUESTS, *_ACTIONS))
MAIL_ORDERS: tuple[type[Order], ...] = (*_GRAMMAR.orders, Yes)
MAIL_VERBS = frozenset((*_GRAMMAR.verbs, Yes.syntax))

CADENCE_TOLD: dict[Cadence, str] = {
    "immediate": "You will get a mail as soon as it is your turn.",
    "daily": "Turn notices will come once a day, in your morning, in one mail for all the games that wait for you.",
    "none": (
        "You will get no more invitations, turn notices, reminders or news of the clock. "
        "Mail that you send is still answered."
    ),
}


@dataclass
class SortedLines:
    orders: list[str] = field(default_factory=list)
    """The lines for the game."""
    confirms: bool = False
    cadence: Cadence | None = None
    move_to: str | None = None
    requests: list[str] = field(default_factory=list)
    actions: list[Order] = field(default_factory=list)
    """Those of `_ACTIONS`, and in a finished game `offer fork`. They follow the lines for the game."""
    unclear: list[str] = field(default_factory=list)
    """Such as "help mail". They stop nothing."""


def sort_lines(lines: Iterable[str], match: Match) -> SortedLines:
    found = SortedLines()
    for text in lines:
        if _is_for_the_game(text, match.grammar):
            forks = [x for x in match.grammar.understood(text) if isinstance(x, OfferFork)] if match.ended else []
            found.actions += forks
            found.orders += [] if forks else [text]
            continue
        match read_mail_line(text):
            case ConfirmAddress():
                found.confirms = True
            case MailTo(address):
                found.move_to = address
            case MailCadence() as line:
                found.cadence = line.chosen
            case Request():
                found.requests.append(text)
            case None:
                found.unclear.append(text)
            case AskForAccount() as again if again in found.actions:
                pass
            case action:
                found.actions.append(action)
    return found


def _is_for_the_game(text: str, grammar: Grammar) -> bool:
    """A game may share any of our verbs but `mail`. Its own `confirm` names what is confirmed."""
    words = Line(text).words
    asks_help = words[:1] == ["help"]
    verb = "".join(words[1:2] if asks_help else words[:1])
    if verb not in _GRAMMAR.verbs:
        return True
    if verb == "confirm":
        return len(words) > 1
    shared = verb != "mail" and verb in grammar.verbs
    return shared and (asks_help or read_mail_line(text) is None or bool(grammar.understood(text)))


def read_mail_line(text: str) -> Order | None:
    try:
        # Mail programs turn a typed address into "ann@example.org<mailto:ann@example.org>".
        return _GRAMMAR.parse(text.partition("<mailto:")[0])
    except Refusal:
        return None
