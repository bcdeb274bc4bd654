"""Plays one message inside a transaction, whichever door it came by."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from pbem.engine.message import play_message
from pbem.engine.outlook import Outlook
from pbem.host import submissions
from pbem.host.chat import add_chat
from pbem.host.letters import deciding
from pbem.host.notices import ENDED, TURN
from pbem.host.outbox import Outbox
from pbem.host.rebuild import LiveGame
from pbem.host.records import Via
from pbem.host.shelf import Shelf
from pbem.host.summary import due_bots
from pbem.store.database import Transaction


@dataclass(frozen=True)
class Played:
    verdict: submissions.Verdict
    view: Outlook
    logged: bool
    work: bool
    """Whether a mail or a bot now waits for the worker."""


@dataclass(frozen=True)
class Umpire:
    shelf: Shelf
    outbox: Outbox
    clock: Callable[[], datetime]

    def play(
        self, tx: Transaction, live: LiveGame, seat: str, text: str, *, via: Via, name: str, outdated: bool = False
    ) -> Played:
        """Logs the orders and queues the notices. A `RulesBug` must roll the transaction back."""
        now, match, work = self.clock(), live.match, False
        before = deciding(match)
        with submissions.guarded():
            outcome = play_message(match, seat, text, via=via, dice=live.writer.chains, name=name, outdated=outdated)
        if outcome.bug:
            submissions.log_bug(live.id, outcome.bug)
        if outcome.entries:
            self.shelf.append(tx, live, outcome.entries, now)
            # The answer to a mail tells its sender that they are due.
            called = deciding(match) - before - ({seat} if via == "mail" else set())
            kind, seats = (ENDED, frozenset(match.rules.seats)) if match.ended else (TURN, called)
            work = self.outbox.queue(tx, live.id, kind, seats) or bool(due_bots(live))
        add_chat(tx, live.id, seat, outcome.said, now)
        with submissions.guarded():  # before the commit, so that a position that cannot be shown is never stored
            return Played(submissions.Verdict.of(outcome), live.outlook(seat), bool(outcome.entries), work)
