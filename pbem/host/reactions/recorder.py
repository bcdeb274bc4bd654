"""Appends to a game's log, and then runs the reactions to that: deadlines, mail, bots and the result."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple

from pbem.engine.play.entries import Entry
from pbem.engine.play.resignation import PHRASE_WHEN_OUT
from pbem.host.creation.factory import GameFactory
from pbem.host.messaging.club_channel import has_channel, post_to_club
from pbem.host.messaging.outbox import Outbox
from pbem.host.messaging.webhook_wording import result_notice
from pbem.host.model.mail_kinds import CLOCK, ENDED, INVITATION, TURN
from pbem.host.model.records import BOT, BOT_NAME
from pbem.host.reactions.results import record_result
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.live_game import LiveGame, TurnStatus
from pbem.host.repository.summary import due_bots, title_of
from pbem.host.seats.plans import PlanStore
from pbem.host.seats.seat_changes import change_seats
from pbem.host.timekeeping import deadlines
from pbem.host.uploads.boxes import secret_part
from pbem.store import games, results, sketches, tournaments
from pbem.store.database import Transaction


class Append(NamedTuple):
    """What a reaction is told. The entries are in the log and `live` stands after them, but `tx` is not committed."""

    tx: Transaction
    live: LiveGame
    entries: Sequence[Entry]
    now: datetime
    before: TurnStatus | None
    """None in a game that has just been created."""
    after: TurnStatus
    news: str
    """Sentences for the players' mail, such as that a clock has run out."""
    sender: str | None
    """The seat whose message this was."""
    answered: bool
    """Whether the sender gets an answer by mail."""


Reaction = Callable[[Append], None]


def all_reactions(outbox: Outbox, plans: PlanStore) -> list[Reaction]:
    """Every reaction, in the order that they run. One that raises rolls the append back."""
    return [
        update_deadlines,
        partial(queue_notices, outbox),
        wake_bots,
        partial(wake_plans, plans),
        move_sketches,
        keep_result,
        wake_tournament,
        post_result,
    ]


def update_deadlines(append: Append) -> None:
    """Starts, moves and stops the seats' deadlines and reminders."""
    live = append.live
    if append.news or append.after != append.before or live.match.ended:
        live.times = deadlines.follow(append.tx, live.id, live.match, live.bots, append.now)


def queue_notices(outbox: Outbox, append: Append) -> None:
    """Queues the mail that an append calls for: invitations, turn notices, news and endings."""
    tx, live, news = append.tx, append.live, append.news
    ended, seats = live.match.ended, live.match.rules.seats
    if append.before is None and not live.origin.upgraded:
        outbox.queue(tx, live.id, INVITATION, seats, news=news)
    elif not ended:
        calls = append.after.calls - (append.before.calls if append.before else frozenset())
        # The answer to a mail tells its sender that they are due.
        called = {seat for seat, _ in calls if not (append.answered and seat == append.sender)}
        if called:
            outbox.queue(tx, live.id, TURN, called, news=news)
        if news:
            outbox.queue(tx, live.id, CLOCK, seats.keys() - called - {append.sender}, news=news)
    elif ended.reason != "forked" and not live.origin.replaced_by:  # a successor's mail is all that the players need
        outbox.queue(tx, live.id, ENDED, seats, news=news)


def wake_bots(append: Append) -> None:
    """Wakes the worker when the computer is due."""
    if due_bots(append.live):
        append.tx.wakes_worker = True


def wake_plans(store: PlanStore, append: Append) -> None:
    """Marks the plan of a seat that has become due as ready. `commands/plans.py` plays it after the commit.

    A fork and a game that goes on after a restore start with no plans. An upgrade keeps them.
    """
    live = append.live
    if append.before is None:
        if live.origin.upgraded and live.origin.parent:
            store.carry_over(append.tx, live.origin.parent.game, live.id)
    elif called := {seat for seat, _ in append.after.calls - append.before.calls}:
        store.wake(append.tx, live, called)


def move_sketches(append: Append) -> None:
    """Takes the seats' sketches along into an upgraded game. A fork starts with none."""
    origin = append.live.origin
    if append.before is None and origin.upgraded and origin.parent:
        sketches.move(append.tx, origin.parent.game, append.live.id)


def keep_result(append: Append) -> None:
    """Writes the result of a game that has ended, unless it goes on as another."""
    if append.live.match.ended and not append.live.origin.replaced_by:
        record_result(append.tx, append.live.id, append.live.match, append.now)


def wake_tournament(append: Append) -> None:
    """Tells a tournament that one of its games has ended. The worker then starts those that have become possible."""
    if append.live.match.ended and (pairing := append.live.created.pairing):
        append.tx.lock_common()
        tournaments.want(append.tx, pairing["tournament"])


def post_result(append: Append) -> None:
    """Posts what `keep_result` wrote to the club's channel, if the game is public and people played it out."""
    tx, live = append.tx, append.live
    result = results.of_game(tx, live.id) if live.match.ended and has_channel(tx) else None
    if result and result.public and result.kind == "people" and result.reason != "abandoned":
        notice = result_notice(title_of(live), live.seat_view(None))
        post_to_club(tx, notice.title, notice.text, notice.path, append.now)


@dataclass(frozen=True)
class Recorder:
    repository: GameRepository
    factory: GameFactory
    reactions: Sequence[Reaction]
    clock: Callable[[], datetime]

    def record(
        self,
        tx: Transaction,
        live: LiveGame,
        entries: Sequence[Entry],
        *,
        sender: str | None = None,
        answered: bool = False,
        news: str = "",
        call_again: bool = False,
    ) -> None:
        """Logs what the match has just played. If that ends it for a fork or an upgrade, the new game starts too.

        `live` comes from `GameRepository.writing`, or is a new game. With `call_again`, the seats that were due
        already are treated as if they had just become so.
        """
        now, before = self.clock(), live.recorded
        if before:
            news = " ".join(filter(None, (news, *live.match.announcements(since=live.last.head.seq))))
        if (sides := live.match.meta.sides) and (sides.settled_at or 0) > live.last.head.seq:
            change_seats(tx, live, sides)
            call_again = True
        if before and call_again:
            before = before._replace(calls=frozenset())
        self.repository.append(tx, live, entries, now)
        successor = self.factory.successor(tx, live)
        live.recorded = TurnStatus.of(live.match)
        append = Append(tx, live, entries, now, before, live.recorded, news, sender, answered)
        for react in self.reactions:
            react(append)
        if successor and successor.origin.upgraded:
            news = f"{news} The game goes on under the new rules, as game {successor.id}.".lstrip()
            self.record(tx, successor, [], news=news)
        elif successor:
            self.start(tx, successor)

    def start(self, tx: Transaction, live: LiveGame, news: str = "", joined: Mapping[str, str] = {}) -> None:
        """Makes the first append to a game that has just been stored, and that its players must join.

        `joined` has the name for each seat of the host's that the server joins for them.
        """
        match, chains = live.match, live.writer.chains
        entries: list[Entry] = []
        # The server joins for the computer and for any side that is out: first, so the last phrase is never its own.
        for seat in sorted(games.seats(tx, live.id), key=lambda seat: seat.seat):
            if seat.holder == BOT or seat.seat in joined:
                entries += match.join(seat.seat, joined.get(seat.seat, BOT_NAME), secrets.token_hex(16), chains)
            elif match.rules.seats[seat.seat] in match.meta.dropped_out:
                entries += match.join(seat.seat, seat.former_name or seat.seat, PHRASE_WHEN_OUT, chains)
        if match.status == "playing" and not live.origin.parent:
            entries += secret_part(tx, live)
        self.record(tx, live, entries, news=news)
