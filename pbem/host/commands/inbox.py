"""Finds the seat that an incoming mail speaks for, checks its sender, and submits it. Each mail gets one answer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from pbem.engine.grammar import Grammar
from pbem.engine.play.message import RefusedLine
from pbem.errors import BadRequest, DamagedGame, WrongToken
from pbem.host.accounts.contacts import Contacts
from pbem.host.commands import previews
from pbem.host.commands.handler import CommandHandler
from pbem.host.commands.mail_message import MailMessage, answer_of, reported
from pbem.host.commands.plans import Plans
from pbem.host.commands.seat_lines import SeatLines
from pbem.host.commands.submit import SubmitService
from pbem.host.keyring import Keyring, text_hash
from pbem.host.messaging import held_orders
from pbem.host.messaging.mail_builder import StampedMail, known_address
from pbem.host.messaging.mail_lines import CADENCE_TOLD, MAIL_ORDERS, MOST_REQUESTS, SortedLines, Yes, sort_lines
from pbem.host.messaging.names_in_play import names_in_play
from pbem.host.messaging.notices import MailAnswer
from pbem.host.messaging.outbox import Outbox
from pbem.host.messaging.tokens import living_tokens, without_tokens
from pbem.host.model.records import AddressClaim, Disposition, IncomingMail, SeatRef
from pbem.host.model.results import FAILED, SubmitResult
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.lineage import same_game
from pbem.host.repository.live_game import LiveGame
from pbem.host.seats.player_names import player_name
from pbem.host.seats.seat_changes import clear_bounce
from pbem.host.storage import Storage
from pbem.host.timekeeping import deadlines
from pbem.host.uploads.attachments import file_names
from pbem.store import accounts, contacts, games, inbox, members
from pbem.store.database import Transaction
from pbem.store.tables import ClaimRow, ReceivedRow, ReplyTokenRow, SeatRow
from pbem.words import on_one_line

IDLE_ANSWERS_AN_HOUR = 20
"""To one sender, for mail that adds nothing to a log. It ends a loop with a robot that does not say it is one."""


_LONGEST_BOUNCE = 400
_NO_ORDER = "No order was found in your mail. Write each on a line of its own, above the quoted mail."
_NO_TOKEN = (
    "Your mail was not a reply to one of ours about a single game, and a sender's address alone proves nothing, "
    "so none of it was played. Send it again as a reply to this mail, or to the latest about the game that you meant."
)
_MAIL_USAGE = 'To change your mail, write "mail immediate", "mail daily", "mail none" or "mail to ADDRESS".'
_MORE_LINES = 'For all the lines that a mail can hold, send "help".'
_NOT_CONFIRMED = 'Nothing was confirmed: "confirm" counts only in a reply to the mail that asks for it.'
_BY_NUMBER = ' A report is confirmed by its number, as in "confirm 3".'
_LAST_ANSWER = "That makes many mails with no move in them. For up to an hour, only a mail with a move is answered."
_SPENT = "That request was confirmed already, withdrawn, or is more than a week old. Nothing was changed."


@dataclass(frozen=True)
class Inbox:
    storage: Storage
    keys: Keyring
    repository: GameRepository
    outbox: Outbox
    contacts: Contacts
    handler: CommandHandler
    submit_service: SubmitService
    plans: Plans
    seat_lines: SeatLines
    clock: Callable[[], datetime]

    def grammars(self, tokens: Sequence[str], sender: str) -> dict[SeatRef, tuple[Grammar, frozenset[str]]]:
        """The seats that a mail may be about, the likeliest first, each with its grammar and its pieces' names."""
        found, damage = {}, None
        for seat_ref in self._whose(tokens, sender):
            try:
                with self.repository.reading(seat_ref.game) as live:
                    found[seat_ref] = live.match.grammar.extended(MAIL_ORDERS), names_in_play(live.match, seat_ref.seat)
            except DamagedGame as error:
                damage = error
        if damage and not found:
            raise damage
        return found

    def knows(self, tokens: Sequence[str], *, for_this_decision: bool = False) -> bool:
        """Whether any of these tokens is one of ours, and if asked, one that its seat could still move with."""
        with self.storage.read() as tx:
            found = living_tokens(tx, tokens)
        if not (found and for_this_decision):
            return bool(found)
        with self.repository.reading(found[0].game) as live:
            return any(each.game == live.id and each.stamp == live.match.stamp(each.seat) for each in found)

    def is_a_players(self, address: str) -> bool:
        with self.storage.read() as tx:
            return accounts.is_known(tx, address)

    def speaks_for(self, tokens: Sequence[str], seat_ref: SeatRef) -> bool:
        """Whether one of the tokens is from a notice to this seat."""
        with self.storage.read() as tx:
            return any(each.stamp and SeatRef(each.game, each.seat) == seat_ref for each in living_tokens(tx, tokens))

    def receive(self, seat_ref: SeatRef, mail: IncomingMail) -> Disposition:
        """Takes a mail that a person wrote. When it returns, all is on disk and the mail may be thrown away."""
        with self.storage.read() as tx:
            row = games.seat(tx, seat_ref.game, seat_ref.seat)
            if row.moved_at:  # a lot or bids may have moved its sender since the mail was first looked at
                own = [each.seat for each in living_tokens(tx, mail.tokens) if each.game == row.game and _proves(each)]
                row = games.seat(tx, row.game, own[0]) if own else row
        held = held_orders.stored(self.keys, row) if Yes.syntax in mail.orders else None
        text = "\n".join((*mail.orders, *(held.lines if held else ())))
        return self._submit(row.game, row.seat, row.moved_at, text, partial(self._take, mail))

    def bounced(self, tokens: Sequence[str], reason: str) -> Disposition:
        """Only a report that quotes one of our tokens is believed."""
        with self.storage.read() as tx:
            if not (found := living_tokens(tx, tokens)):
                return "ignored"
        with self.storage.write(game := found[0].game) as tx:
            if not (found := [each for each in living_tokens(tx, tokens) if each.game == game]):
                return "ignored"  # the seat has just changed hands
            seat = games.seat(tx, found[0].game, found[0].seat)
            seat.bounce, seat.bounced_at = without_tokens(on_one_line(reason))[:_LONGEST_BOUNCE], self.clock()
        return "bounce"

    def claim_for(self, token: str) -> AddressClaim:
        """What a link from a confirmation mail asks, or `WrongToken`."""
        with self.storage.read() as tx:
            claim = self._expect_claim(tx, token)
        return AddressClaim(claim.address, "allow" if claim.held else "move")

    def confirm(self, token: str) -> None:
        """Says yes by the link, as the line `confirm` does by reply."""
        with self.storage.read() as tx:
            claim = self._expect_claim(tx, token)
        self._submit(claim.game, claim.seat, None, "", partial(self._confirm, token))

    def _submit(
        self,
        game: str,
        seat: str,
        as_of: int | None,
        text: str,
        take: Callable[[str, Transaction, LiveGame, bool], Disposition],
    ) -> Disposition:
        message = MailMessage(self.storage, self.keys, self.outbox, self.handler, game, seat, as_of, text, take)
        done = self.submit_service.submit(message)
        self.plans.play_woken(game)
        self.seat_lines.start_wanted_game(game, message.seat)
        return done

    def _confirm(self, token: str, _: str, tx: Transaction, live: LiveGame, failed: bool) -> Disposition:
        claim, since = self._expect_claim(tx, token), live.match.seq
        seat = games.seat(tx, live.id, claim.seat)
        answered = self._settle(tx, live, seat, claim, failed)
        if seat.generation == claim.generation:  # as in `_dispatch`
            self.outbox.answer(tx, seat, reported(answered, live, seat.seat, since), None, None)
        return "answered"

    def _whose(self, tokens: Sequence[str], sender: str) -> list[SeatRef]:
        """With no token for a single game, the sender's latest game of each kind: not to play in, but to say so."""
        with self.storage.read() as tx:
            found = living_tokens(tx, tokens)[:1]
            seat_refs = [SeatRef(each.game, each.seat) for each in found]
            if any(map(_proves, found)) or not sender:
                return seat_refs
            return seat_refs + [SeatRef(seat.game, seat.seat) for seat in contacts.latest_of_each_module(tx, sender)]

    def _open_claim(self, tx: Transaction, token: ReplyTokenRow) -> ClaimRow | None:
        claim = tx.get(ClaimRow, token.claim or "")
        return claim if claim and not claim.confirmed and self.clock() < claim.expires_at else None

    def _expect_claim(self, tx: Transaction, token: str) -> ClaimRow:
        found = living_tokens(tx, [token])
        if claim := found and self._open_claim(tx, found[0]):
            self.contacts.expect_allowed(tx, claim)
            return claim
        raise WrongToken(_SPENT)

    def _take(self, mail: IncomingMail, seat: str, tx: Transaction, live: LiveGame, failed: bool) -> Disposition:
        row = games.seat(tx, live.id, seat)

        def key(game: str) -> str:
            held = row if game == live.id else games.seat(tx, game, seat)
            return text_hash("\n".join((game, held.token_seat, mail.identity, *mail.orders)))

        # Its first copy may have been played in a game that this one has replaced since.
        if any(
            tx.get(ReceivedRow, key(each)) for each in (same_game(tx, live.id) if live.origin.parent else [live.id])
        ):
            return "duplicate"
        received = ReceivedRow(
            key_hash=key(live.id), game=live.id, sender=mail.sender.lower(), received_at=self.clock()
        )
        disposition = self._dispatch(tx, live, row, mail, received, failed)
        tx.add(received)
        return disposition

    def _dispatch(
        self, tx: Transaction, live: LiveGame, seat: SeatRow, mail: IncomingMail, received: ReceivedRow, failed: bool
    ) -> Disposition:
        # Looked up again under the lock, in case the seat has just changed hands.
        found = [each for each in living_tokens(tx, mail.tokens) if (each.game, each.seat) == (seat.game, seat.seat)]
        found = list(filter(_proves, found))
        known, since = known_address(tx, seat, mail.sender), live.match.seq
        stamps = frozenset(each.stamp for each in found if each.stamp)
        if not found:
            if not known or not (mail.orders or mail.mistyped or mail.not_attached):
                return "ignored"
            answered, changed = MailAnswer(refused=RefusedLine("", _NO_TOKEN), unplayed=mail.orders), False
        elif not found[0].claim:
            if not known:
                return "held" if self.contacts.ask_to_allow(tx, seat, StampedMail(mail, stamps)) else "capped"
            if known == seat.address and live.match.stamp(seat.seat) in stamps:
                clear_bounce(seat)  # our latest mail got through
            if live.match.stamp(seat.seat) in stamps:
                deadlines.owe_for_reply(tx, live.id, seat.seat, mail.arrived, self.clock())
            answered, changed = self._play_lines(tx, live, seat, StampedMail(mail, stamps), failed)
        elif not (claim := self._open_claim(tx, found[0])):
            if not known:
                return "ignored"
            answered, changed = MailAnswer(remarks=(_SPENT,), ignored=mail.orders), False
        elif (lines := sort_lines(mail.orders, live.match)).confirms:
            # Only the mailbox that was asked has this token, so it proves the word from whatever address it comes.
            answered, changed = self._settle(tx, live, seat, claim, failed), True
            answered = replace(answered, ignored=(*answered.ignored, *lines.orders))
        else:
            return "held" if self.contacts.ask_again(tx, seat, claim) else "capped"
        if found and seat.generation != found[0].generation:
            return "answered"  # the mail gave the seat away: the farewell answers it, with no token and no view
        if not changed:
            tx.lock_common()  # a sender's answers are counted over all games
            idle = inbox.count_idle(tx, received.sender, self.clock() - timedelta(hours=1))
            if idle >= IDLE_ANSWERS_AN_HOUR:
                return "capped"
            if idle == IDLE_ANSWERS_AN_HOUR - 1:
                answered = replace(answered, remarks=(*answered.remarks, _LAST_ANSWER))
            received.idle_answer = True
        self.outbox.answer(tx, seat, reported(answered, live, seat.seat, since), mail.sender, mail.message_id)
        return "answered"

    def _settle(self, tx: Transaction, live: LiveGame, seat: SeatRow, claim: ClaimRow, failed: bool) -> MailAnswer:
        try:
            held = self.contacts.settle(tx, seat, claim)
        except BadRequest as error:
            contacts.drop_claims(tx, [claim.id])
            return MailAnswer(refused=RefusedLine("", f"Nothing was changed. {error}"))
        if held:
            answered, _ = self._play_lines(tx, live, seat, held, failed)
            remark = f"From now on, your orders in this game may also come from {claim.address}."
            return replace(answered, remarks=(remark, *answered.remarks))
        return MailAnswer(remarks=(f"From now on, this game's mail comes to {claim.address}.",))

    def _play_lines(
        self, tx: Transaction, live: LiveGame, seat: SeatRow, held: StampedMail, failed: bool
    ) -> tuple[MailAnswer, bool]:
        """Gives the answer, and whether the log has grown."""
        keys, match, mail = self.keys, live.match, held.mail
        if not (failed or mail.complaint) and (previewed := previews.answer_to(keys, seat, live, mail)):
            return previewed, False
        was_held = held_orders.stored(keys, seat)
        if not (failed or mail.complaint):
            mail = held_orders.resolve(keys, seat, match, mail, living_tokens(tx, mail.tokens))
        if failed or mail.complaint:
            refused = FAILED.refused if failed else RefusedLine("", mail.complaint)
            remarks, waiting = _not_attached(mail.attaching, mail), held_orders.waiting(keys, seat, match)
            return MailAnswer(refused=refused, remarks=remarks, held=waiting), False
        mail = held_orders.with_files(match, mail)
        lines, outdated = sort_lines(mail.orders, match), live.match.stamp(seat.seat) not in held.stamps
        remarks = self._apply_mail_lines(tx, live, seat, lines, outdated)
        result, last, generation = SubmitResult(), live.last, seat.generation
        if lines.orders:
            text, name = "\n".join(lines.orders), _name(mail.name)
            if not (name or match.has_joined(seat.seat) or seat.former_name):
                member = members.of_person(tx, (seat.address or "").lower())
                name = _name(member.name) if member else ""
            result, _ = self.handler.play(tx, live, seat.seat, text, via="mail", name=name, outdated=outdated)
        if not (lines.orders or lines.requests or lines.actions or mail.mistyped or remarks):
            result = replace(result, refused=RefusedLine("", _NO_ORDER))
        replaced = was_held and ((mail.mistyped and mail.unplayed) or not seat.held_orders)
        dropped = was_held.lines if was_held and replaced else ()
        remarks += _not_attached([line for line in dropped if line not in (*mail.orders, *mail.unplayed)], mail)
        wanted = tuple(dict.fromkeys(lines.requests))[:MOST_REQUESTS]
        answered = MailAnswer(ignored=(*lines.unclear, *mail.ignored), remarks=remarks, wanted=wanted)
        for action in lines.actions if seat.generation == generation else ():
            answered = self.seat_lines.carry_out(tx, live, seat, action, answered, stopped=bool(result.refused))
        slip = (mail.mistyped, mail.unplayed) if mail.mistyped else None
        answered = held_orders.keep(keys, seat, match, answer_of(result, answered, slip, outdated=outdated))
        return replace(answered, held=answered.held or held_orders.waiting(keys, seat, match)), live.last is not last

    def _apply_mail_lines(
        self, tx: Transaction, live: LiveGame, seat: SeatRow, lines: SortedLines, outdated: bool
    ) -> tuple[str, ...]:
        """Carries out the lines about mail, and gives the remarks that say so."""
        remarks = []
        if lines.cadence:
            self.contacts.set_cadence(tx, seat, lines.cadence)
            remarks.append(CADENCE_TOLD[lines.cadence])
        if lines.move_to and outdated:
            remarks.append("Your address was not changed: that takes a reply to the latest mail, such as this one.")
        elif lines.move_to:
            try:
                address = self.contacts.ask_to_move(tx, seat, lines.move_to)
                remarks.append(f"This game's mail will go to {address} once you confirm the mail that we sent there.")
            except BadRequest as error:
                remarks.append(f"Your address was not changed. {error}")
        if lines.confirms:
            remarks.append(_NOT_CONFIRMED + _BY_NUMBER * ("confirm" in live.match.grammar.verbs))
        if lines.unclear or "help" in lines.orders:
            remarks.append(f"{_MAIL_USAGE} {_MORE_LINES}" if lines.unclear else _MAIL_USAGE)
        if left_out := list(dict.fromkeys(lines.requests))[MOST_REQUESTS:]:
            remarks.append(f'A mail can ask for {MOST_REQUESTS} things. Ask again, from "{left_out[0][:80]}" on.')
        return tuple(remarks)


def _not_attached(unplayed: Sequence[str], mail: IncomingMail) -> tuple[str, ...]:
    """Remarks on the files of these lines, and on those of the mail that were never stored."""
    again = "was not attached, since the orders that it came with were not played. Send it again if you want it."
    return (*(f'"{name}" {again}' for name in file_names(unplayed)), *mail.not_attached)


def _proves(token: ReplyTokenRow) -> bool:
    """A digest's own token proves nothing."""
    return bool(token.stamp or token.claim)


def _name(in_from_line: str) -> str:
    """The name that a `join` logs. One that the log may not hold gives way to the seat's."""
    with suppress(BadRequest):
        return player_name(in_from_line)
    return ""
