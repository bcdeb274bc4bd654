"""Carries out the lines of a reply that do what a game's page has a button for: notes, calling off, a rematch."""

from dataclasses import dataclass

from msgspec.structs import replace

from pbem.engine.forms import write
from pbem.engine.language.builtin_orders import OfferFork
from pbem.engine.orders import Order
from pbem.errors import BadRequest, HostError, TooOften
from pbem.host.accounts.accounts import Account
from pbem.host.commands.account_inbox import AccountInbox
from pbem.host.commands.games_by_mail import GamesByMail
from pbem.host.commands.mail_message import untried_answers
from pbem.host.commands.seating import LONGEST_NOTES, SeatService
from pbem.host.keyring import Keyring
from pbem.host.messaging.mail_builder import StoredAnswer
from pbem.host.messaging.mail_lines import AddNote, AskForAccount, ClearNotes, DeclineGame, Rematch
from pbem.host.messaging.notices import MailAnswer, NewGameWanted
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.records import HOST
from pbem.host.repository.live_game import LiveGame
from pbem.host.storage import Storage
from pbem.store import accounts, games, outbox
from pbem.store.database import Transaction
from pbem.store.tables import SeatRow

_MAY_NOT_HAVE_STARTED = "The server stopped as it was starting your game. If no invitation comes, ask again."


@dataclass(frozen=True)
class SeatLines:
    storage: Storage
    keys: Keyring
    outbox: Outbox
    seating: SeatService
    games_by_mail: GamesByMail
    account_inbox: AccountInbox

    def carry_out(
        self, tx: Transaction, live: LiveGame, seat: SeatRow, line: Order, answered: MailAnswer, *, stopped: bool
    ) -> MailAnswer:
        """Adds what came of one of `SortedLines.actions` to the answer. A new game is left to `start_wanted_game`."""
        try:
            match line:
                case _ if stopped:
                    raise BadRequest("An order in the same mail was not played.")
                case DeclineGame():
                    self.seating.call_off(tx, live, seat.seat)
                    remark = "The game is called off."
                case AddNote(text):
                    remark = _add_note(seat, text)
                case ClearNotes():
                    remark = f"Your notes are cleared. They were: {seat.notes}" if seat.notes else "You have no notes."
                    seat.notes = ""
                case AskForAccount() if seat.address:
                    self.account_inbox.send_menu(tx, seat.address)
                    remark = f"A mail about your account is on its way to {seat.address}."
                case Rematch() | OfferFork() if not answered.new_game:
                    wanted = (
                        NewGameWanted(line.event) if isinstance(line, OfferFork) else NewGameWanted(None, line.swapped)
                    )
                    answered, remark = replace(answered, new_game=wanted), _MAY_NOT_HAVE_STARTED
                case _:
                    raise BadRequest("A mail can start only one game.")
        except (BadRequest, TooOften) as error:
            remark = f'"{write(line)[:40]}" was not done. {error}'
        return replace(answered, remarks=(*answered.remarks, remark))

    def start_wanted_game(self, game: str, seat: str) -> None:
        """Starts the game that a waiting answer asks for, at most once, and lets the answer tell what came of it.

        It follows the mail's own transaction, since making a game takes another lock and may wait for a notary.
        """
        with self.storage.read() as tx:
            if not self._waiting(tx, game, seat):
                return
        with self.storage.write(game) as tx:
            if not (found := self._waiting(tx, game, seat)):
                return
            number, stored = found
            wanted, answered = stored.answered.new_game, replace(stored.answered, new_game=None)
            outbox.notice(tx, number).contents = self.keys.encrypt_struct(replace(stored, answered=answered))
            account = _account_of(tx, games.seat(tx, game, seat))
        assert wanted
        try:
            if wanted.fork_at is None:
                told = self.games_by_mail.rematch(account, game, swap=wanted.swapped)
            else:
                told = self.games_by_mail.fork_with_its_players(account, game, wanted.fork_at)
        except HostError as error:
            told = f"No game was started. {error}"
        remarks = tuple(told if each == _MAY_NOT_HAVE_STARTED else each for each in answered.remarks)
        with self.storage.write(game) as tx:
            if (row := outbox.notice(tx, number)).state == "waiting":
                self.outbox.put_answer(tx, row, replace(answered, remarks=remarks), stored.in_reply_to)

    def _waiting(self, tx: Transaction, game: str, seat: str) -> tuple[int, StoredAnswer] | None:
        for row, stored in untried_answers(tx, self.keys, game, seat):
            if row.id is not None and stored.answered.new_game and not stored.answered.unfinished:
                return row.id, stored
        return None


def _add_note(seat: SeatRow, text: str) -> str:
    notes = f"{seat.notes}\n{text}" if seat.notes else text
    if len(notes) > LONGEST_NOTES:
        raise BadRequest(f"Notes can be {LONGEST_NOTES:,} characters long, and these would be {len(notes):,}.")
    seat.notes = notes
    return 'That is added to your notes. To read them, send "mail notes".'


def _account_of(tx: Transaction, seat: SeatRow) -> Account:
    """Whose limits a new game counts against. Those of an address are the same with or without an account."""
    address, keeper = (seat.address or "").lower(), HOST if seat.holder == HOST else seat.account
    row = accounts.account(tx, keeper) if keeper else accounts.account_at(tx, address)
    return Account(row.id, row.address, row.name) if row else Account(keeper or "", address, "")
