"""Plays a message's lines inside the caller's transaction, and records what they did."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from pbem.audit.events import Event
from pbem.engine.blocks import Block
from pbem.engine.errors import Illegal, Refusal
from pbem.engine.language.builtin_orders import ClaimWin
from pbem.engine.orders import Order
from pbem.engine.play.entries import Entry
from pbem.engine.play.message import JUST_SETTLED, HostHooks, RefusedLine, play_message
from pbem.engine.play.plan_editor import PlanEditor
from pbem.engine.play.plans import SeatPlan
from pbem.engine.play.seat_view import SeatView
from pbem.engine.play.surprises import WrittenFrom, outlook_of
from pbem.host.accounts.preferences import set_away_at, set_hours
from pbem.host.commands.handover import hand_over
from pbem.host.commands.host_commands import HostCommands
from pbem.host.commands.server_orders import agree_to_fork, agree_to_pause, agree_to_upgrade
from pbem.host.creation import upgrading
from pbem.host.creation.fork_identities import ForkIdentities
from pbem.host.keyring import Keyring
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.records import Via
from pbem.host.model.results import SubmitResult, Unfinished
from pbem.host.reactions.recorder import Recorder
from pbem.host.repository.lineage import carried_on
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.loader import GameLoader
from pbem.host.repository.quotas import Quota
from pbem.host.rules_bugs import guarded, log_bug
from pbem.host.seats.chat import add_chat
from pbem.host.seats.plans import PlanStore
from pbem.host.seats.player_names import take_name
from pbem.host.timekeeping.downtime import OUTAGE, mailbox_read_at
from pbem.host.uploads.attachments import expect_sent, keep_attached
from pbem.host.uploads.boxes import secret_part
from pbem.store import games, log
from pbem.store.database import Transaction

_FAILED_ON_REST = "The server failed on this line or one after it, so none of them was played. Please tell the host."
_MAY_PLAN = re.compile(r"(?i)\bplan\b")


Played = tuple[SubmitResult, SeatView]
"""A message's result, and its sender's view after it."""


@dataclass(frozen=True)
class CommandHandler:
    keys: Keyring
    loader: GameLoader
    recorder: Recorder
    outbox: Outbox
    fork_identities: ForkIdentities
    plans: PlanStore
    reads_mailbox: bool
    clock: Callable[[], datetime]

    def play(
        self,
        tx: Transaction,
        live: LiveGame,
        seat: str,
        text: str,
        *,
        via: Via,
        name: str,
        outdated: bool = False,
        was_due: bool = False,
        before_line: Callable[[], None] = lambda: None,
        written_from: WrittenFrom | None = None,
    ) -> Played:
        """Logs the orders and queues the notices. A `RulesBug` must roll the transaction back."""
        now, match = self.clock(), live.match
        commands = HostCommands(tx, self.keys, live, seat, now)
        if name and (naming := take_name(match, seat, name)):
            self.recorder.record(tx, live, naming)
        began_at = match.seq
        former_name = "" if match.has_joined(seat) else games.seat(tx, live.id, seat).former_name
        quota = Quota(live.usage, match, seat, lambda: games.count_chat(tx, live.id, seat))

        def admit(order: Order, played: Sequence[Entry]) -> None:
            quota.admit(order, played)
            expect_sent(tx, live.id, seat, order, played)
            if isinstance(order, ClaimWin) and via != "mail" and self.reads_mailbox:
                _expect_mailbox_read(tx, now)

        if not written_from and match.status == "playing" and not match.is_provisional and _MAY_PLAN.search(text):
            written_from = self._written_from(tx, live, seat, via)
        editor = PlanEditor(match, seat, via=via, outdated=outdated, written_from=written_from)
        stored_plan: SeatPlan | None = None

        def on_plan(orders: Sequence[Order | Refusal]) -> tuple[Block, ...]:
            nonlocal stored_plan
            if stored_plan is None:  # most messages have no `plan` line, and need no query
                editor.plan = stored_plan = self.plans.load(tx, live.id, seat)
            return editor.take(orders)

        with guarded():
            hooks = HostHooks(
                run_command=commands.take,
                on_plan=on_plan,
                before_line=before_line,
                admit=admit,
                at_start=partial(secret_part, tx, live),
                fork_obstacle=partial(self.fork_identities.obstacle, live),
                upgrade_obstacle=partial(upgrading.obstacle, live),
                newest=live.module.revision,
            )
            dice, name_to_log = live.writer.chains, name or former_name
            outcome = play_message(
                match, seat, text, via=via, dice=dice, name=name_to_log, outdated=outdated, was_due=was_due, hooks=hooks
            )
        if outcome.bug:
            log_bug(live.id, outcome.bug)
        if commands.hours is not None:
            set_hours(tx, games.seat(tx, live.id, seat), commands.hours, now)
        if commands.holiday and (address := games.address(tx, live.id, seat)):
            set_away_at(tx, address, commands.holiday.away_until, now)
        new_seat = match.seat_since(seat, began_at)  # the stored seats change when the orders are recorded
        if outcome.said:  # before the orders are logged, since a fork that they agree to takes the chat with it
            speaker = match.meta.seats[new_seat].name if match.has_joined(new_seat) else former_name or None
            _keep_chat(tx, live, seat, seat if speaker == new_seat else speaker, outcome.said, now)
        if outcome.entries:
            keep_attached(tx, live.id, seat, match.grammar, outcome.entries)
            # A seat that is about to pass on needs this game to be still running.
            entries = [*outcome.entries, *self._consents(live, may_end=not commands.successor)]
            self.recorder.record(tx, live, entries, sender=new_seat, answered=via == "mail")
        seat = new_seat
        if stored_plan is not None and editor.plan != stored_plan:
            self.plans.save(tx, live.id, seat, editor.plan)
        if commands.successor:
            joining = hand_over(tx, live, self.outbox, self.keys, seat, commands.successor, self.clock(), by_host=False)
            self.recorder.record(tx, live, joining)
        with guarded():  # before the commit, so that a position that cannot be shown is never stored
            view = live.seat_view(None if commands.successor else seat)
        unfinished = (
            Unfinished(outcome.rest, seat, via, name, outdated, match.seq, written_from) if outcome.rest else None
        )
        return SubmitResult.of(outcome, unfinished), view

    def _consents(self, live: LiveGame, *, may_end: bool) -> list[Entry]:
        """Agrees to the open offers for the seats that have no say. A fork or an upgrade ends this game."""
        match, entries = live.match, []
        if match.meta.timing.pause_offers:
            entries += agree_to_pause(live)
        if may_end and match.meta.fork_offer and not self.fork_identities.obstacle(live):
            entries += agree_to_fork(live)
        if may_end and match.meta.upgrade_offer:
            entries += agree_to_upgrade(live, match.meta.upgrade_offer)
        return entries

    def _written_from(self, tx: Transaction, live: LiveGame, seat: str, via: Via) -> WrittenFrom:
        """A page follows the game, but a player by mail knows nothing of what has happened since their last mail."""
        seq = games.seat(tx, live.id, seat).orders_mailed if via == "mail" else live.match.seq
        earlier = self.loader.match_at(tx, live.id, seq) if seq < live.last.head.seq else None
        with guarded():
            now = outlook_of(live.match, seat).seen
            return WrittenFrom(outlook_of(earlier, seat).seen if earlier else now, now)

    def resume(self, tx: Transaction, live: LiveGame, result: SubmitResult, failed: bool) -> Played:
        """Plays the lines that waited for dice, if those have come and nothing else has happened since.

        With `failed`, the rules have crashed on them, and it only refuses them.
        """
        held = result.unfinished
        assert held
        seat = live.match.seat_since(held.seat, held.seq)
        since = (Event.from_line(line).head.type for line in log.lines(tx, live.id, held.seq + 1))
        if not failed and (not held.rest.lines or live.match.status == "rolling" or set(since) - {"roll", "ended"}):
            return result.final(), live.seat_view(seat)
        if failed or ((sides := live.match.meta.sides) and held.seq <= (sides.settled_at or 0)):
            refused = result.refused and RefusedLine(result.refused.line, _FAILED_ON_REST if failed else JUST_SETTLED)
            return result.then(SubmitResult(refused=refused, unplayed=result.unplayed)), live.seat_view(seat)
        play = partial(self.play, via=held.via, name=held.name, outdated=held.outdated, written_from=held.written_from)
        more, view = play(tx, live, seat, "\n".join(held.rest.lines), was_due=held.rest.was_due)
        return result.then(more), view


def _keep_chat(
    tx: Transaction, live: LiveGame, seat: str, speaker: str | None, said: Sequence[str], now: datetime
) -> None:
    add_chat(tx, live.id, seat, speaker, said, now)
    if live.origin.replaced_by and (onward := carried_on(tx, live.id, seat)[-1].game) != live.id:
        # The chat has moved to the game that goes on, and the others read it only there.
        tx.in_game(onward, lambda tx: add_chat(tx, onward, seat, speaker, said, now))


def _expect_mailbox_read(tx: Transaction, now: datetime) -> None:
    """A late player's move counts from when the mailbox got it, so a claim must not overtake it there."""
    if now - mailbox_read_at(tx) > OUTAGE:
        raise Illegal(
            "The server has not read its mailbox lately, and a move may be lying there. "
            "Try again in a few minutes, or send your claim by mail."
        )
