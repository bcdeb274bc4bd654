"""The one way in for a player's message, whichever door it came by."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar

from pbem.engine.play.faults import RulesBug
from pbem.errors import InDoubt, Unavailable
from pbem.host.commands import previews
from pbem.host.commands.rolls import Rolls
from pbem.host.creation.fork_identities import ForkIdentities
from pbem.host.keyring import Keyring
from pbem.host.messaging import held_orders
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.live_game import LiveGame
from pbem.host.rules_bugs import log_bug
from pbem.host.storage import Storage
from pbem.store import games
from pbem.store.database import Transaction

T = TypeVar("T")


class Message(Protocol[T]):
    """The part that depends on the door: how a sender and a repeat are recognised, and where the answer is stored.

    `DirectMessage` is one whose sender waits for the answer, and `MailMessage` one that is answered by mail.
    """

    game: str
    seat: str
    as_of: int | None
    """A seq at which its sender had that seat, if known. Both are kept up to date, since a lot or bids move players."""
    text: str
    by_mail: bool

    def play(self, tx: Transaction, live: LiveGame, failed: bool) -> T:
        """Checks the message, gives its orders to the `CommandHandler`, and stores the answer.

        With `failed`, the rules have crashed on it, and it only answers that nothing was played.
        """

    def waits_for_dice(self, answer: T) -> bool: ...

    def resume(self, tx: Transaction, live: LiveGame, answer: T, failed: bool) -> T:
        """Calls `CommandHandler.resume`, unless a repeat of the message has done so, and updates the stored answer."""


@dataclass(frozen=True)
class SubmitService:
    storage: Storage
    keys: Keyring
    repository: GameRepository
    fork_identities: ForkIdentities
    rolls: Rolls

    def submit(self, message: Message[T]) -> T:
        """Plays the message under its game's lock, in one transaction, or more if it must wait for a notary's dice."""
        game, by_mail, notary_failed = message.game, message.by_mail, False
        self.fork_identities.prepare(game, self._text_meant(message))
        try:
            with self._writing(message) as (tx, live):
                if not (dice_first := live.match.status == "rolling" and not by_mail):
                    answer = message.play(tx, live, False)
            if dice_first:
                notary_failed = not self.rolls.fetch(game, late=True)
                with self._writing(message) as (tx, live):
                    answer = message.play(tx, live, False)
        except RulesBug as bug:
            log_bug(game, bug)
            with self._writing(message) as (tx, live):
                answer = message.play(tx, live, True)
        try:
            while message.waits_for_dice(answer):
                if not notary_failed:  # a repeat of the message has tried for them just now
                    self.rolls.fetch(game, sender_by_mail=message.seat if by_mail else None)
                answer, notary_failed = self._resume(message, answer), False
        except Unavailable as error:
            # What was committed stands, and so does the answer so far, unless a commit in doubt has played more.
            if isinstance(error, InDoubt) and not by_mail:  # a mail's answer is in that same commit
                raise
        return answer

    def _text_meant(self, message: Message[T]) -> str:
        """A `yes` stands for the lines that were previewed."""
        if previews.yes_in(message.text) is None:
            return message.text
        with self.storage.read() as tx:
            rows = (row for row in games.seats(tx, message.game) if row.seat == message.seat.strip().lower())
            held = next((held_orders.stored(self.keys, row) for row in rows), None)
        return "\n".join(held.lines) if held else message.text

    def _resume(self, message: Message[T], answer: T) -> T:
        try:
            with self._writing(message) as (tx, live):
                return message.resume(tx, live, answer, False)
        except RulesBug as bug:
            log_bug(message.game, bug)
            with self._writing(message) as (tx, live):
                return message.resume(tx, live, answer, True)

    @contextmanager
    def _writing(self, message: Message[T]) -> Iterator[tuple[Transaction, LiveGame]]:
        with self.repository.writing(message.game) as (tx, live):
            _follow_sender(message, live)
            yield tx, live
            _follow_sender(message, live)


def _follow_sender(message: Message[T], live: LiveGame) -> None:
    if message.as_of is not None:
        message.seat = live.match.seat_since(message.seat.strip().lower(), message.as_of)
    message.as_of = live.match.seq
