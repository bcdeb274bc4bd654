"""Mail about an account, and no one game. A reply counts only with the token of a mail that we sent to that account."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from pbem.engine.blocks import Block, Grid, Notes
from pbem.engine.errors import Refusal, SetupError
from pbem.engine.forms import form_of
from pbem.engine.grammar import Grammar
from pbem.engine.orders import Order
from pbem.engine.play.message import Answer, RefusedLine
from pbem.errors import HostError
from pbem.host.accounts import limits
from pbem.host.accounts.accounts import Account, account_for
from pbem.host.keyring import token_hash
from pbem.host.messaging.mail_builder import known_address
from pbem.host.messaging.notices import MailAnswer
from pbem.host.messaging.outbox import LEASE, Outbox
from pbem.host.model.mail_kinds import ACCOUNT, ACCOUNT_NEWS
from pbem.host.model.records import Disposition, IncomingMail
from pbem.host.storage import Storage
from pbem.store import accounts, games, outbox
from pbem.store.database import COMMON, Transaction
from pbem.store.tables import OutboxRow, SignInRow

MOST_ACCOUNT_LINES = 20

AccountLines = dict[type[Order], Callable[[Account, Any], str | Sequence[Block]]]
"""Each line, with the function that carries it out for a proven account.

The function gives a sentence or some blocks for the answer, or raises a `HostError`. No transaction is open around it.
"""

_UNPROVEN = "Your mail was not a reply to a recent one about your account, so nothing in it was done."
_TOO_MANY = f"A mail about your account can hold at most {MOST_ACCOUNT_LINES} lines, so nothing was done."
_INTERRUPTED = 'The server stopped while it read your mail, so part of it may have been done. Send "games" to see.'

_URL_PATH = re.compile(r"(?i)(\.[a-z][a-z0-9-]{0,62}(?::\d{1,5})?/)\S+(?:(?! \w+=).)*")
"""With the words after it, up to a setting, since a mail program may have broken it."""

_log = logging.getLogger(__name__)


class AccountHelp(Order, frozen=True):
    """List these lines."""

    syntax = "help"


@dataclass(frozen=True)
class AccountInbox:
    storage: Storage
    outbox: Outbox
    clock: Callable[[], datetime]
    lines: AccountLines

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar((*self.lines, AccountHelp))

    def knows(self, tokens: Sequence[str]) -> bool:
        """Whether one of these tokens is from a recent mail about an account."""
        if not tokens:
            return False
        with self.storage.read() as tx:
            return self._proven(tx, tokens) is not None

    def send_menu(self, tx: Transaction, address: str) -> None:
        """Queues the mail that lists the lines. A reply to it can use them. Raises `TooOften`."""
        limits.FURTHER_MAILS.spend(tx, address.lower(), self.clock())
        self._answer(tx, address.lower(), MailAnswer(answers=(self._menu(),)), None)

    def link(self, path: str) -> str | None:
        """A page's address, for news. None if players cannot reach the site."""
        return site + path if (site := self.outbox.public_url()) else None

    def send_news(self, tx: Transaction, address: str, news: MailAnswer) -> None:
        """Queues a mail whose reply can use the lines. It waits through quiet hours, unless it brings a download."""
        tx.lock_common()
        self._answer(tx, address.lower(), news, None).kind = ACCOUNT if news.download else ACCOUNT_NEWS

    def receive(self, mail: IncomingMail) -> Disposition:
        """Carries out a proven mail's lines, at most once. An unproven one from a player's address gets the menu."""
        with self.storage.write(COMMON) as tx:
            proven, now = self._proven(tx, mail.tokens), self.clock()
            address = proven or mail.sender.lower()
            row = accounts.account_at(tx, address)
            if not accounts.is_known(tx, address) or (row and row.barred):
                return "ignored"
            if not limits.ACCOUNT_REPEATS.try_to_spend(tx, "\n".join((address, mail.identity, *mail.orders)), now):
                return "duplicate"
            if not (limits.ACCOUNT_ANSWERS if proven else limits.ACCOUNT_MENUS).try_to_spend(tx, address, now):
                return "capped"
            if not proven or not (mail.orders or mail.complaint):
                menu = MailAnswer(answers=(self._menu(),), remarks=(_UNPROVEN,) * bool(mail.orders))
                self._answer(tx, address, replace(menu, ignored=mail.ignored if proven else ()), mail.message_id)
                return "answered"
            if why := _why_refused(tx, address, mail):
                self._answer(tx, address, MailAnswer(refused=RefusedLine("", why)), mail.message_id)
                return "answered"
            row = account_for(tx, address, now)
            row.seen_at, account = now, row.id
            # Each line commits by itself. This answer goes out only if the server dies among them.
            fallback = self._answer(tx, address, MailAnswer(refused=RefusedLine("", _INTERRUPTED)), mail.message_id)
            fallback.next_try_at, number = now + LEASE, fallback.id
        answered = self._carry_out(account, mail)
        with self.storage.write(COMMON) as tx:
            assert number is not None
            if (fallback := outbox.notice(tx, number)).state == "waiting":
                fallback.state, fallback.contents, fallback.address = "dropped", None, None
            row = accounts.account(tx, account)  # a line may have moved or deleted it
            self._answer(tx, (row and row.address) or address, answered, mail.message_id)
        return "answered"

    def _carry_out(self, account_id: str, mail: IncomingMail) -> MailAnswer:
        answers: list[Answer] = []
        for at, line in enumerate(mail.orders):
            try:
                answers.append(self._line(account_id, line))
                continue
            except (HostError, Refusal, SetupError) as error:
                reason = str(error)
            except Exception:  # the mail is recorded, so it would not be tried again
                _log.exception("A line of a mail about an account failed.")
                reason = "The server failed on this line. Please tell the host."
            refused, rest = RefusedLine(line, reason), mail.orders[at + 1 :]
            return MailAnswer(answers=tuple(answers), refused=refused, unplayed=rest, ignored=mail.ignored)
        return MailAnswer(answers=tuple(answers), ignored=mail.ignored)

    def _line(self, account_id: str, line: str) -> Answer:
        if isinstance(order := self.grammar.parse(line), AccountHelp):
            return self._menu()
        with self.storage.read() as tx:
            row = accounts.account(tx, account_id)
        if row is None:
            raise Refusal("Your account had been deleted by then.")
        told = self.lines[type(order)](Account(row.id, row.address, row.name), order)
        return Answer(line, (Notes("Done", (told,)),) if isinstance(told, str) else tuple(told))

    def _menu(self) -> Answer:
        rows = tuple((form.usage, form.help) for form in map(form_of, self.grammar.orders))
        return Answer("", (Grid("What you can send", ("Line", "What it does"), rows),))

    def _proven(self, tx: Transaction, tokens: Sequence[str]) -> str | None:
        """The address that one of the tokens was mailed to."""
        rows = (tx.get(SignInRow, token_hash(token)) for token in tokens)
        return next((row.address for row in rows if row and self.clock() < row.expires_at), None)

    def _answer(self, tx: Transaction, address: str, answered: MailAnswer, in_reply_to: str | None) -> OutboxRow:
        row = self.outbox.add(tx, None, ACCOUNT)
        row.address = address
        self.outbox.put_answer(tx, row, _without_paths(answered), in_reply_to, verbs=tuple(self.grammar.verbs))
        tx.add(row)
        return row


def _without_paths(answered: MailAnswer) -> MailAnswer:
    """Cuts each URL short wherever the sender's own lines are repeated, since a webhook's is a secret."""

    def cut(line: str) -> str:
        return _URL_PATH.sub(r"\1…", line)

    if refused := answered.refused:
        reason = re.sub('"[^"]*"', lambda quoted: cut(quoted[0][:-1]) + '"', refused.reason)
        refused = replace(refused, line=cut(refused.line), reason=reason)
    return replace(
        answered,
        answers=tuple(replace(each, line=cut(each.line)) for each in answered.answers),
        refused=refused,
        unplayed=tuple(map(cut, answered.unplayed)),
        ignored=tuple(map(cut, answered.ignored)),
    )


def _why_refused(tx: Transaction, address: str, mail: IncomingMail) -> str:
    """A reply may come from the account's address, or from one that its player has confirmed in a game."""
    seats = games.seats_held(tx, address, None)
    if mail.sender.lower() != address and not any(known_address(tx, seat, mail.sender) for seat in seats):
        return (
            f"A reply about your account came from {mail.sender}, so nothing in it was done. If it was yours, send it "
            f'from {address}. If not, somebody else has seen one of your mails: reply "sign out everywhere".'
        )
    return mail.complaint or _TOO_MANY * (len(mail.orders) > MOST_ACCOUNT_LINES)
