"""The lines that do by mail what the front page and an account's settings do. Each docstring is the line's help."""

import hmac
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pbem.engine.blocks import Block, Grid, Notes
from pbem.engine.language.builtin_orders import HolidayEverywhere, HolidayOffEverywhere
from pbem.engine.orders import Order, Term, Text
from pbem.errors import BadRequest
from pbem.host.accounts import limits
from pbem.host.accounts.accounts import Account, Accounts
from pbem.host.commands.account_inbox import AccountLines
from pbem.host.commands.seating import SeatService
from pbem.host.keyring import Keyring
from pbem.host.messaging.mail_lines import ADDRESS, CADENCE_TOLD, GAME, MailCadence
from pbem.host.messaging.notices import MailAnswer
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.records import GameInfo
from pbem.host.queries.catalogue import Catalogue
from pbem.host.storage import Storage
from pbem.store import games

MOST_GAMES_LISTED = 100

_CODE = Term("CODE", "the code from our mail")


class ListGames(Order, frozen=True):
    """List your games, and whom each waits for."""

    syntax = "games"


class ShowGame(Order, frozen=True):
    """Get a new mail about one of your games, to which you can reply with orders."""

    syntax = "game {game}"
    game: Annotated[str, GAME]


class SetName(Order, frozen=True):
    """Choose the name that others know you by. It makes you a member of the club."""

    syntax = "set name {name}"
    name: Text


class SetAddress(Order, frozen=True):
    """Move your account and all its games to another address. A code is mailed there."""

    syntax = "set address {address}"
    address: Annotated[str, ADDRESS]


class GiveCode(Order, frozen=True):
    """Finish a change of address, with the code that came to the new one."""

    syntax = "code {code}"
    code: Annotated[str, _CODE]


class SignOut(Order, frozen=True):
    """Lock out every browser, and whoever has an earlier mail about your account. A game's mails go on working."""

    syntax = "sign out everywhere"


class DeleteAccount(Order, frozen=True):
    """Resign all your running games, and have your address forgotten, for good. The answer has a code to confirm it."""

    syntax = "delete account [{code}]"
    code: Annotated[str, _CODE] = ""


@dataclass(frozen=True)
class AccountCommands:
    storage: Storage
    keys: Keyring
    outbox: Outbox
    accounts: Accounts
    seating: SeatService
    catalogue: Catalogue
    clock: Callable[[], datetime]

    def lines(self) -> AccountLines:
        return {
            ListGames: self._games,
            ShowGame: self._game,
            MailCadence: self._cadence,
            HolidayOffEverywhere: lambda account, _: self.accounts.take_holiday(account, None),
            HolidayEverywhere: lambda account, line: self.accounts.take_holiday(account, line.days),
            SetName: self._name,
            SetAddress: self._address,
            GiveCode: self._code,
            SignOut: self._sign_out,
            DeleteAccount: self._delete,
        }

    def _games(self, account: Account, _: ListGames) -> Sequence[Block]:
        seats: dict[str, list[str]] = {}
        for seat_ref in self.seating.held(account):
            seats.setdefault(seat_ref.game, []).append(seat_ref.seat)
        infos = sorted(self.catalogue.listed(seats), key=lambda info: info.result is not None)
        rows = tuple(
            (info.id, info.title, _seats(info, seats[info.id]), _state(info, seats[info.id]))
            for info in infos[:MOST_GAMES_LISTED]
        )
        listed = Grid("Your games", ("Id", "Game", "Seat", "State"), rows)
        left_out = len(infos) - len(rows)
        return (listed, Notes("Not listed", (f"Older games: {left_out:,}.",))) if left_out else (listed,)

    def _game(self, account: Account, line: ShowGame) -> str:
        if not (held := self.seating.held(account, line.game)):
            raise BadRequest(f'You have no seat in game {line.game[:40]}. Send "games" for a list of yours.')
        with self.storage.write(line.game) as tx:
            seats = [seat for ref in held if (seat := games.seat(tx, ref.game, ref.seat)).address]
            if not seats:
                raise BadRequest("Your seat in that game has no address, so it gets no mail.")
            limits.FURTHER_MAILS.spend(tx, account.holder, self.clock(), len(seats))
            for seat in seats:
                self.outbox.answer(tx, seat, MailAnswer(remarks=("You asked for this mail.",)), None, None)
        return f"A mail about game {line.game} is on its way."

    def _cadence(self, account: Account, line: MailCadence) -> str:
        self.accounts.choose(account, line.chosen, self.accounts.preferences(account).hours)
        return CADENCE_TOLD[line.chosen]

    def _name(self, account: Account, line: SetName) -> str:
        self.accounts.rename(account, line.name)
        return "Your name is saved."

    def _address(self, account: Account, line: SetAddress) -> str:
        self.accounts.ask_to_move(account, line.address)
        return f'A code is on its way to {line.address}. Within an hour, reply to this mail with "code" and that code.'

    def _code(self, account: Account, line: GiveCode) -> str:
        self.accounts.move(account, line.code, session="")
        return 'This is your address now, for all your games. For a new mail about one, send "game" and its id.'

    def _sign_out(self, account: Account, _: SignOut) -> str:
        self.accounts.sign_out_everywhere(account)
        return "Every browser is signed out, and our earlier mails about your account no longer work."

    def _delete(self, account: Account, line: DeleteAccount) -> str:
        """Only the answer has the code, so a forwarded mail and a forged sender are not enough."""
        code = self.keys.sign_in_code(f"delete {account.id} {account.address}")
        if not hmac.compare_digest(line.code.upper().encode(errors="replace"), code.encode()):
            raise BadRequest(
                "Nothing is deleted yet. It resigns all your running games, and cannot be undone. "
                f'To go ahead, reply "delete account {code}".'
            )
        self.seating.delete(account)
        return "Your account is deleted. This is our last mail to you."


def _seats(info: GameInfo, own: Sequence[str]) -> str:
    return "not settled" if info.pending.provisional else ", ".join(own)


def _state(info: GameInfo, own: Sequence[str]) -> str:
    if info.replaced_by:
        return f"Goes on as game {info.replaced_by}"
    if info.result:
        return "Over"
    if info.problem:
        return "Cannot be opened"
    if any(due.seat in own for due in info.due):
        return "Waits for you to join" if info.status == "joining" else "Your turn"
    return "Waits for " + (", ".join(info.seat_name(due.seat) for due in info.due) or "its dice")
