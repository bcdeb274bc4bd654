"""Plays one message inside a transaction, whichever door it came by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pbem.engine import platform
from pbem.engine.clock import Timing
from pbem.engine.entries import Entry
from pbem.engine.message import play_message
from pbem.engine.outlook import Outlook
from pbem.host import deadlines, submissions
from pbem.host.chat import add_chat
from pbem.host.contacts import set_hours
from pbem.host.errands import Errands
from pbem.host.handover import hand_over
from pbem.host.letters import deciding
from pbem.host.notices import CLOCK, ENDED, TURN
from pbem.host.outbox import Outbox
from pbem.host.rebuild import LiveGame
from pbem.host.records import Via
from pbem.host.shelf import Shelf
from pbem.host.summary import due_bots
from pbem.store import games
from pbem.store.database import Transaction


@dataclass(frozen=True)
class Played:
    verdict: submissions.Verdict
    view: Outlook
    logged: bool
    work: bool
    """Whether a mail or a bot now waits for the worker."""


@dataclass(frozen=True)
class Standing:
    """What notices and deadlines depend on."""

    deciding: frozenset[str]
    timing: Timing

    @classmethod
    def of(cls, live: LiveGame) -> "Standing":
        return cls(deciding(live.match), live.match.books.timing)


@dataclass(frozen=True)
class Umpire:
    shelf: Shelf
    outbox: Outbox
    clock: Callable[[], datetime]

    def play(
        self, tx: Transaction, live: LiveGame, seat: str, text: str, *, via: Via, name: str, outdated: bool = False
    ) -> Played:
        """Logs the orders and queues the notices. A `RulesBug` must roll the transaction back."""
        now, before, errands, dice = self.clock(), Standing.of(live), Errands(tx, live, seat), live.writer.chains
        with submissions.guarded():
            outcome = play_message(
                live.match, seat, text, via=via, dice=dice, name=name, outdated=outdated, errand=errands.take
            )
        if outcome.bug:
            submissions.log_bug(live.id, outcome.bug)
        if work := errands.hours is not None:
            set_hours(tx, games.seat(tx, live.id, seat), errands.hours, now)
        if outcome.entries:
            entries = [*outcome.entries, *_bots_agree(live)]
            work |= self.record(tx, live, entries, before, sender=seat, answered=via == "mail")
        add_chat(tx, live.id, seat, outcome.said, now)
        if errands.successor:
            self.substitute(tx, live, seat, errands.successor, by_host=False)
        with submissions.guarded():  # before the commit, so that a position that cannot be shown is never stored
            view = live.outlook(None if errands.successor else seat)
        return Played(submissions.Verdict.of(outcome), view, bool(outcome.entries), work or bool(errands.successor))

    def substitute(self, tx: Transaction, live: LiveGame, seat: str, to: str, *, by_host: bool) -> None:
        before = Standing.of(live)
        self.record(tx, live, hand_over(tx, live, self.outbox, seat, to, by_host=by_host), before)

    def record(
        self,
        tx: Transaction,
        live: LiveGame,
        entries: Sequence[Entry],
        before: Standing,
        *,
        sender: str | None = None,
        answered: bool = False,
    ) -> bool:
        """Logs what the match has just played, moves the deadlines and queues the mail. True if there is work."""
        now, match, after = self.clock(), live.match, Standing.of(live)
        news = " ".join(match.clock_news(since=live.last.head.seq))
        self.shelf.append(tx, live, entries, now)
        if news or after != before:
            live.times = deadlines.follow(tx, live.id, match, live.bots, now)
        if match.ended:
            return self.outbox.queue(tx, live.id, ENDED, match.rules.seats, news=news)
        # The answer to a mail tells its sender that they are due.
        called = after.deciding - before.deciding - ({sender} if answered else set())
        work = self.outbox.queue(tx, live.id, TURN, called, news=news)
        if news:
            others = (seat for seat in match.rules.seats if seat != sender and seat not in called)
            work |= self.outbox.queue(tx, live.id, CLOCK, others, news=news)
        return work or bool(due_bots(live))


def _bots_agree(live: LiveGame) -> list[Entry]:
    """The computer is in no hurry, so it joins any player who asks for a pause."""
    match, entries = live.match, []
    for seat in sorted(live.bots):
        offers = match.books.timing.pause_offers
        people = {side for each, side in match.rules.seats.items() if each not in live.bots}
        if offers and match.status == "playing" and people <= set(offers) and match.rules.seats[seat] not in offers:
            entries += match.play(seat, platform.Pause(), "bot", live.writer.chains)
    return entries
