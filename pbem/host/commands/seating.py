"""Commands about seats and their holders: notes, substitutes, calling a game off, and leaving the site."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pbem.audit.dice import chains_for
from pbem.audit.writer import LogWriter
from pbem.engine.contract import UMPIRE
from pbem.engine.errors import Refusal
from pbem.engine.language import builtin_orders
from pbem.engine.play.entries import VIA_SERVER, Ended
from pbem.engine.play.faults import RulesBug
from pbem.errors import BadRequest, DamagedGame
from pbem.host.accounts.accounts import Account, account_for, lock_out, seats_of
from pbem.host.accounts.members import follow_name, note_leaving
from pbem.host.commands.handover import hand_over, successor
from pbem.host.keyring import Keyring
from pbem.host.messaging.outbox import Outbox
from pbem.host.model.addresses import read_address
from pbem.host.model.mail_kinds import CLOSED, HANDOVER
from pbem.host.model.records import HOST, SeatRef
from pbem.host.reactions.recorder import Recorder
from pbem.host.reactions.results import record_result
from pbem.host.reactions.tournaments import note_refusal
from pbem.host.repository.game_repository import GameRepository, game_id
from pbem.host.repository.lineage import has_ended, same_game
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.log_reader import LogReader
from pbem.host.rules_bugs import log_bug
from pbem.host.seats.notes import cleaned_notes, merged
from pbem.host.seats.one_side import forget_person
from pbem.host.seats.player_names import UNNAMED, player_name, take_name
from pbem.host.seats.seat_changes import LinkEnd, unseat
from pbem.host.storage import Storage
from pbem.host.timekeeping import deadlines
from pbem.host.uploads.attachments import address_owner
from pbem.host.uploads.boxes import forget_owner
from pbem.store import (
    accounts,
    challenges,
    clocks,
    games,
    lineage,
    log,
    notaries,
    outbox,
    players,
    rewinds,
    submissions,
    tournaments,
    webhooks,
)
from pbem.store.database import COMMON, Transaction
from pbem.store.tables import SeatRow

LONGEST_NOTES = 20_000

_DELETED_CHAT = "(deleted)"
_CLOSED_NEWS = "The host has ended the game, with no winner, since the server can no longer open it."


@dataclass(frozen=True)
class SeatService:
    """A method that takes a game and a seat trusts its caller, as the host's do. `as_of` is as for `submit`."""

    storage: Storage
    keys: Keyring
    reader: LogReader
    repository: GameRepository
    outbox: Outbox
    recorder: Recorder
    clock: Callable[[], datetime]

    def held(self, account: Account, game: str | None = None) -> list[SeatRef]:
        with self.storage.read() as tx:
            return [SeatRef(row.game, row.seat) for row in seats_of(tx, account, game)]

    def newest_public(self, limit: int) -> Sequence[str]:
        with self.storage.read() as tx:
            return games.newest_public(tx, limit)

    def deadline(self, game: str, seat: str) -> datetime | None:
        with self.storage.read() as tx:
            row = clocks.of_game(tx, game).get(seat)
        return row.deadline if row else None

    def notes(self, game: str, seat: str) -> str:
        with self.storage.read() as tx:
            return games.seat(tx, game, seat).notes

    def keep_notes(
        self, game: str, seat: str, typed: str, *, known: Sequence[str] | None = None, as_of: int | None = None
    ) -> str:
        """Gives what is now stored. With the versions `known` to the writer, what they have not seen is kept too."""
        with self.storage.write(game) as tx:
            row, text = games.seat_since(tx, game, seat, as_of), cleaned_notes(typed)
            if known is not None and len(text) <= LONGEST_NOTES:
                text = merged(row.notes, text, known)
            if len(text) > LONGEST_NOTES:
                both = "" if text == cleaned_notes(typed) else " with what another device has saved"
                raise BadRequest(f"Notes can be {LONGEST_NOTES:,} characters long, and these are {len(text):,}{both}.")
            row.notes = text
        return text

    def decline(self, game: str, seat: str) -> None:
        """Calls off a game that has not begun."""
        with self.repository.writing(game) as (tx, live):
            self.call_off(tx, live, seat)

    def call_off(self, tx: Transaction, live: LiveGame, seat: str) -> None:
        """As `decline`, within somebody else's transaction."""
        if live.match.status != "joining":
            raise BadRequest("The game is over." if live.match.ended else "The game has begun. You can resign it.")
        if _replaces_a_game(tx, live):
            raise BadRequest("This fork replaces a game in play, so it cannot be called off. Join, and then resign.")
        note_refusal(tx, live, seat, self.clock())
        self.abandon_within(tx, live, f"The {live.match.rules.named(seat)} player has called off the game.")

    def abandon(self, game: str) -> None:
        """On the host's word, ends a game with no winner."""
        try:
            with self.repository.writing(game) as (tx, live):
                if live.match.ended:
                    raise BadRequest("The game is over.")
                self.abandon_within(tx, live, "The host has ended the game.")
        except DamagedGame:
            with self.storage.write(game := game_id(game)) as tx:
                self._abandon_unopened(tx, game)

    def substitute(self, game: str, seat: str, holder: str) -> None:
        """On the host's word, passes a seat to an e-mail address, to `BOT` or to `HOST`."""
        try:
            with self.repository.writing(game) as (tx, live):
                row = games.seat(tx, live.id, live.seat(seat))
                to = successor(tx, self.keys, live, row, holder, by_host=True)
                joining = hand_over(tx, live, self.outbox, self.keys, row.seat, to, self.clock(), by_host=True)
                self.recorder.record(tx, live, joining)
        except RulesBug as bug:
            log_bug(game, bug)
            raise BadRequest("The game's rules failed on the substitute, so the seat has not changed hands.") from None

    def name_substitute(self, game: str, seat: str, typed: str, *, as_of: int | None = None) -> None:
        """Raises `BadRequest` unless the seat's player is a substitute who has given no name yet."""
        if (name := player_name(typed)) in ("", UNNAMED):
            raise BadRequest("Type the name that the other players should see.")
        with self.repository.writing(game) as (tx, live):
            seat = games.seat_since(tx, live.id, live.seat(seat), as_of).seat
            if not (entries := take_name(live.match, seat, name)):
                raise BadRequest("Only a substitute can give a name, once, and not while the game waits for dice.")
            self.recorder.record(tx, live, entries)

    def delete(self, account: Account) -> None:
        """Resigns its games, and forgets its address. The account goes last, so a failure can be tried again."""
        if account.is_host or account.address is None:
            raise BadRequest("The host's account cannot be deleted.")
        with self.storage.write(COMMON) as tx:
            tournaments.note_leaving(tx, account.address)
        self._leave(account, resigning=True)
        with self.storage.write() as tx:
            tournaments.note_leaving(tx, account.address)  # again, as the worker may have looked while they were here
            lock_out(tx, account)
            self._forget_seats(tx, account.address)
            challenges.forget(tx, account.address)
            accounts.forget(tx, account.address)
            webhooks.remove(tx, account.id)
            forget_owner(tx, account.id)
            forget_owner(tx, address_owner(account.address))
            if row := accounts.account(tx, account.id):
                tx.delete(row)

    def remove(self, typed: str) -> str:
        """On the host's word, bars an address and empties its seats. Gives it as it was read."""
        address = read_address(f"{typed.strip().removesuffix('.')}.")  # a mistyped address can be removed too
        with self.storage.write(COMMON) as tx:
            row = account_for(tx, address, self.clock())
            if row.id == HOST:
                raise BadRequest("The host cannot be removed.")
            row.barred, account = True, Account(row.id, address, row.name)
            follow_name(tx, row, self.clock())
            tournaments.note_leaving(tx, address.lower())
            lock_out(tx, account)
        self._leave(account, resigning=False)
        return address

    def _forget_seats(self, tx: Transaction, address: str) -> None:
        """Wipes what a person said and was sent in each seat that they have ever had, under any of their addresses."""
        for game, seat, generation in [(x.game, x.seat, x.generation) for x in players.former_seats_of(tx, address)]:
            line, gone = same_game(tx, game), {address}
            players.replace_chat_text(tx, line, seat, generation, _DELETED_CHAT)
            former = [x for x in players.former_in(tx, line) if (x.seat, x.generation) == (seat, generation)]
            # Otherwise the seat left this account when its mail moved, and is still played from the new address.
            if (now := games.seat_if_any(tx, line[-1], seat)) and now.generation > generation:
                players.forget_mail(tx, line, seat, generation)
                gone.update(row.person for row in former)
            for row in former:
                if row.person in gone:
                    if not accounts.is_known(tx, row.person):
                        accounts.forget(tx, row.person)
                    submissions.blank_address(tx, line, seat, row.person)
                    forget_person(tx, self.keys, row)

    def _leave(self, account: Account, *, resigning: bool) -> None:
        why: LinkEnd = "deleted" if resigning else "removed"
        for game in sorted({seat_ref.game for seat_ref in self.held(account)}):
            try:
                with self.repository.writing(game) as (tx, live):
                    if seats := self._emptied(tx, account, game, why):
                        self._go_on_without(tx, live, seats, resigning=resigning)
            except DamagedGame:
                with self.storage.write(game) as tx:
                    self._emptied(tx, account, game, why)

    def _emptied(self, tx: Transaction, account: Account, game: str, why: LinkEnd) -> Sequence[SeatRow]:
        seats = seats_of(tx, account, game)
        for seat in seats:
            if not has_ended(tx, game):
                note_leaving(tx, seat, self.clock())
            unseat(tx, seat, self.keys, why, self.clock())
        return seats

    def _go_on_without(self, tx: Transaction, live: LiveGame, seats: Sequence[SeatRow], *, resigning: bool) -> None:
        """Nobody resigns in another's name: not the host for a player, nor a player for their partners."""
        match, seat = live.match, seats[0].seat
        if match.ended:
            return
        sides = match.rules.seats
        staying = [row.seat for row in games.seats(tx, live.id) if row.address or row.holder == HOST]
        news = f"The {match.rules.named(seat)} player has {'left' if resigning else 'been removed from'} this site."
        if (match.status == "joining" and not _replaces_a_game(tx, live)) or not staying:
            self.abandon_within(tx, live, news)
            return
        began_at = match.seq
        manned = {UMPIRE, *(sides[each] for each in staying)}
        for row in seats:
            if resigning and match.status == "playing" and sides[row.seat] not in (*manned, *match.meta.dropped_out):
                self.resign_for(tx, live, row.seat, news)
        if match.status == "ended":
            outbox.add_news(tx, live.id, news)
            return
        if any(sides[row.seat] not in match.meta.dropped_out for row in seats):
            news += " The host can give the seat to another." + " Its clock is stopped until then." * bool(match.clock)
        live.times = deadlines.follow(tx, live.id, match, live.bots, self.clock())
        if match.seq == began_at:  # a resignation has been mailed
            self.outbox.queue(tx, live.id, HANDOVER, staying, news=news)

    def resign_for(self, tx: Transaction, live: LiveGame, seat: str, news: str) -> None:
        """For a player who has chosen to leave. If the rules do not allow it, the seat waits for a substitute."""
        detail = f"{news} Their side is out of the game."
        try:
            entries = live.match.play(seat, builtin_orders.Resign(), VIA_SERVER, live.writer.chains, detail=detail)
        except Refusal:
            return
        except RulesBug as bug:
            log_bug(live.id, bug)
            return
        self.recorder.record(tx, live, entries)

    def abandon_within(self, tx: Transaction, live: LiveGame, news: str) -> None:
        """Ends a game with no winner, within somebody else's transaction."""
        self.recorder.record(tx, live, live.match.abandon())
        outbox.add_news(tx, live.id, news)

    def _abandon_unopened(self, tx: Transaction, game: str) -> None:
        """Ends a game that cannot be opened, such as one whose module is gone. It needs only the log's last event.

        With no rules to ask, it logs no scores. Raises `DamagedGame` if the events themselves are unsound.
        """
        last, now = self.reader.events(tx, game)[-1], self.clock()
        if last.head.type == "ended" or rewinds.of_game(tx, game):
            raise BadRequest("The game is over.")
        writer = LogWriter(self.reader.signer(tx, game), chains_for(game, bytes(32), None))  # an ending uses no dice
        (ending,) = writer.append(last.tip, [Ended("abandoned", None, {})], now)
        log.append(tx, game, ending.head.seq, [ending.line])
        record_result(tx, game, None, now)
        notaries.end_wait(tx, game)
        for row in clocks.of_game(tx, game).values():
            clocks.put(tx, clocks.SeatClock(game, row.seat))
        for seat in games.seats(tx, game):
            for unwritable in outbox.unleased(tx, seat, now):
                unwritable.state, unwritable.contents = "dropped", None
            if seat.address and games.is_mailed(tx, game):
                self.outbox.add(tx, seat, CLOSED, news=_CLOSED_NEWS)


def _replaces_a_game(tx: Transaction, live: LiveGame) -> bool:
    return bool((fork := lineage.fork(tx, live.id)) and fork.replaces)
