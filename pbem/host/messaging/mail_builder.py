"""Gathers the contents of a mail from its row in the outbox, and registers the reply token that it will carry."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import TypedDict

import msgspec

from pbem.engine.play.match import Match
from pbem.engine.play.plan_view import plan_view_of
from pbem.engine.play.plans import with_earlier
from pbem.host.keyring import Keyring, token_hash
from pbem.host.messaging import held_orders, tokens
from pbem.host.messaging.cadence import cadence_of
from pbem.host.messaging.logged_orders import LIST_BYTES, OrderList, unmailed_orders
from pbem.host.messaging.mail_lines import MAIL_VERBS
from pbem.host.messaging.notices import AccountMail, Confirmation, Digest, Farewell, MailAnswer, Notice
from pbem.host.model.mail_kinds import (
    ACCOUNT,
    ACCOUNT_NEWS,
    ANSWER,
    CLOCK,
    HANDOVER,
    INVITATION,
    MORE_ORDERS,
    NEW_REVISION,
    PLAN,
    REMINDER,
    STILL_DUE,
    TURN,
    WELCOME,
)
from pbem.host.model.records import IncomingMail, Link
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.log_reader import LogReader
from pbem.host.repository.summary import title_of
from pbem.host.seats.chat import chat_to_mail
from pbem.host.seats.notary_codes import hosts_seats, notary_command
from pbem.host.seats.plans import PlanStore, unmailed
from pbem.host.settings import Settings
from pbem.host.timekeeping.hours import hours_of
from pbem.store import accounts, contacts, games, outbox
from pbem.store.database import Transaction
from pbem.store.tables import ClaimRow, OutboxRow, ReplyTokenRow, SeatRow, SignInRow


class _Envelope(TypedDict):
    """The fields of an `OutgoingMail` but its verbs."""

    id: int
    tries: int
    kind: str
    message_id: str
    date: datetime
    address: str
    reply_to: str


class StoredAnswer(msgspec.Struct, frozen=True):
    """What is kept of an answer until it is sent. A player's lines may quote a token, so it is kept encrypted."""

    answered: MailAnswer
    in_reply_to: str | None
    verbs: tuple[str, ...] = ()
    """Those of a reply, in a mail about an account."""


class StampedMail(msgspec.Struct, frozen=True):
    """A mail with the decisions that its tokens were for. One from an unknown address is stored so until confirmed."""

    mail: IncomingMail
    stamps: frozenset[str]


def deciding(match: Match) -> frozenset[str]:
    """The seats that face a decision in play. Being asked to join is the invitation's business."""
    return frozenset(seat for seat, _ in match.calls)


def verbs_of(match: Match) -> frozenset[str]:
    return MAIL_VERBS.union(match.grammar.verbs)


def known_address(tx: Transaction, seat: SeatRow, address: str | None) -> str | None:
    """As we have it, if it is the seat's own or one that its player has confirmed."""
    own = (seat.address, *contacts.confirmed_addresses(tx, seat))
    return next((known for known in own if known and known.lower() == str(address).lower()), None)


@dataclass(frozen=True)
class MailBuilder:
    settings: Settings
    keys: Keyring
    reader: LogReader
    plans: PlanStore
    clock: Callable[[], datetime]
    link: Callable[[SeatRow, str], Link]

    def notice(
        self, tx: Transaction, row: OutboxRow, live: LiveGame, site: str | None, games_in_mail: int
    ) -> Notice | None:
        """None if it has nothing left to tell. The games of a digest share one mail's room."""
        seat, match = games.seat(tx, row.game, row.seat), live.match
        stamp = match.stamp(row.seat)
        if seat.generation != row.generation or seat.address is None or _overtaken(tx, row, live):
            return None
        plan = self.plans.load(tx, row.game, row.seat)
        if row.kind in (TURN, PLAN) and plan.ready:
            return None  # the plan queues another when it has done what it can
        plan = unmailed(plan, seat.orders_mailed)
        logged = self.unmailed_orders(tx, seat, LIST_BYTES // games_in_mail)
        if row.kind == MORE_ORDERS and not any(each.orders for each in logged):
            return None
        # A mail that may have arrived keeps its Message-ID, and with it the decision that the id is for.
        row.stamp = row.stamp if row.in_doubt and row.stamp else stamp
        token = self.keys.reply_token(row.game, seat.token_seat, row.generation, stamp)
        self._register(tx, row, token, stamp=stamp)
        id_token = self._id_token(row, seat)
        stored = self.keys.decrypt_struct(row.contents, StoredAnswer) if row.contents else None
        answered = held_orders.as_of_now(self.keys, seat, match, stored.answered) if stored else None
        if answered and answered.held:
            token = id_token = held_orders.token_for(self.keys, seat, answered.held)
            self._register(tx, row, token, stamp=stamp)
        view = live.seat_view(row.seat)
        in_play = view.offers and match.status == "playing" and not match.is_provisional
        chat, chat_waiting = chat_to_mail(tx, seat)
        unsubscribe = self.keys.unsubscribe_token(row.game, row.seat, seat.address)
        first = outbox.first_sent(tx, seat) or row
        return Notice(
            **self._envelope(row, known_address(tx, seat, row.address) or seat.address, id_token, token),
            verbs=verbs_of(match),
            thread=tokens.message_id(self.settings, self._id_token(first, seat), first.nonce),
            seat=row.seat,
            link=self.link(seat, site) if site else None,
            module=live.module,
            title=title_of(live),
            seat_view=with_earlier(with_earlier(view, plan.report), answered.results if answered else ()),
            receipt=live.first_receipt if row.kind == INVITATION else live.last.receipt,
            chat=chat,
            chat_waiting=chat_waiting,
            unsubscribe_url=site and f"{site}/unsubscribe/{row.game}/{row.seat}/{unsubscribe}",
            unsubscribe_subject=tokens.unsubscribe_subject(row.game, row.seat, unsubscribe),
            cadence=cadence_of(tx, seat.address),
            answered=answered,
            in_reply_to=stored.in_reply_to if stored else None,
            news=row.news or "",
            clock=match.clock,
            zone=hours_of(tx, seat.address).zone,
            resigned=match.rules.seats[row.seat] in match.meta.dropped_out,
            examples=tuple(match.rules.mail_examples(match.state, row.seat, view.offers)) if in_play else view.offers,
            plan=plan_view_of(match, row.seat, plan) if plan.steps or plan.played else None,
            logged=logged,
            mailed_to=seat.orders_mailed,
            host_plays=row.kind in (INVITATION, HANDOVER) and _host_plays(tx, seat),
            notary_command=notary_command(tx, self.keys, live, row.seat, site),
            briefing=tuple(match.rules.briefing(match.rules.seats[row.seat])) if answered else (),
        )

    def unmailed_orders(self, tx: Transaction, seat: SeatRow, room: int = LIST_BYTES) -> tuple[OrderList, ...]:
        return unmailed_orders(tx, seat, self.reader.signer, room)

    def digest(self, tx: Transaction, notices: Sequence[Notice]) -> Digest:
        """Its own token is for no decision. It serves only to believe a bounce."""
        first = outbox.notice(tx, notices[0].id)
        seat = games.seat(tx, first.game, first.seat)
        token = self.keys.reply_token(first.game, seat.token_seat, first.generation, "digest")
        self._register(tx, first, token)
        # Sent again it keeps its id, unless it tells more: a mail program would hide the news as a duplicate.
        nonce = sha256(" ".join(each.message_id for each in notices).encode()).hexdigest()[:10]
        return Digest(
            id=notices[0].id,
            tries=notices[0].tries,
            kind="digest",
            message_id=tokens.message_id(self.settings, token, nonce),
            date=self.clock(),
            address=notices[0].address,
            reply_to=self.settings.mail_from[1],
            verbs=frozenset().union(*(each.verbs for each in notices)),
            notices=tuple(notices),
        )

    def farewell(self, row: OutboxRow, live: LiveGame) -> Farewell:
        assert row.address and row.news
        kept = self.keys.decrypt_bytes(row.contents) if row.contents else None
        logged = msgspec.msgpack.decode(kept, type=tuple[OrderList, ...]) if kept else ()
        envelope, title, verbs = self._envelope(row, row.address, row.game), title_of(live), verbs_of(live.match)
        return Farewell(
            **envelope, verbs=verbs, title=title, game=row.game, seat=row.seat, news=row.news, logged=logged
        )

    def closing(self, tx: Transaction, row: OutboxRow) -> Farewell | None:
        """None if the seat's player has left since."""
        seat, game = games.seat(tx, row.game, row.seat), games.game(tx, row.game)
        assert game and row.news
        if seat.address is None or seat.generation != row.generation:
            return None
        envelope = self._envelope(row, seat.address, row.game)
        return Farewell(**envelope, verbs=MAIL_VERBS, title=game.module, game=row.game, seat=row.seat, news=row.news)

    def confirmation(self, tx: Transaction, row: OutboxRow, live: LiveGame, site: str | None) -> Confirmation | None:
        """None if the question is settled, withdrawn or too old."""
        seat, claim = games.seat(tx, row.game, row.seat), tx.get(ClaimRow, row.claim or "")
        if not claim or claim.confirmed or claim.generation != seat.generation or claim.expires_at <= self.clock():
            return None
        token = self.keys.claim_token(claim.id)
        self._register(tx, row, token, claim=claim.id)
        held = self.keys.decrypt_struct(claim.held, StampedMail) if claim.held else None
        address = seat.address if held else claim.address
        assert address is not None
        return Confirmation(
            **self._envelope(row, address, token, token),
            verbs=verbs_of(live.match),
            purpose="allow" if held else "move",
            claimed=claim.address,
            url=site and f"{site}/confirm/{token}",
            expires_at=claim.expires_at,
            title=title_of(live) if held else "",
            game=row.game if held else "",
            seat=row.seat if held else "",
            seat_name=live.match.rules.named(row.seat) if held else "",
            held=(*held.mail.orders, *held.mail.attaching) if held else (),
        )

    def about_account(self, tx: Transaction, row: OutboxRow, site: str | None) -> AccountMail | None:
        """None if its link or code is used up, withdrawn or too old."""
        asked = tx.get(SignInRow, row.claim) if row.claim else None
        if not row.address or (row.claim and not (asked and self.clock() < asked.expires_at)):
            return None
        stored = self.keys.decrypt_struct(row.contents, StoredAnswer) if row.contents else None
        token = self._account_token(tx, row, row.address) if row.kind in (ACCOUNT, ACCOUNT_NEWS, WELCOME) else ""
        return AccountMail(
            **self._envelope(row, row.address, token or f"account{row.id}", token),
            verbs=frozenset(stored.verbs if stored else ()),
            site=site,
            token=self.keys.sign_in_token(asked.id) if asked and asked.token_hash else "",
            code=self.keys.sign_in_code(asked.id) if asked else "",
            answered=stored.answered if stored else None,
            in_reply_to=stored.in_reply_to if stored else None,
            takes_replies=bool(token),
        )

    def _account_token(self, tx: Transaction, row: OutboxRow, address: str) -> str:
        """It is kept as a sign-in with no link and no code, whose id is its hash. Empty if the account has gone."""
        if not accounts.is_known(tx, address):
            return ""
        token = self.keys.account_token(f"{row.id} {row.nonce} {address}")
        if not tx.get(SignInRow, name := token_hash(token)):
            until = self.clock() + tokens.ACCOUNT_TOKEN_LIFETIME
            tx.add(SignInRow(id=name, token_hash=None, address=address, asker=None, expires_at=until))
        return token

    def _envelope(self, row: OutboxRow, address: str, id_token: str, reply_token: str = "") -> _Envelope:
        """The tokens are for the mail's Message-ID and its reply address."""
        assert row.id is not None
        return {
            "id": row.id,
            "tries": row.tries,
            "kind": row.kind,
            "message_id": tokens.message_id(self.settings, id_token, row.nonce),
            "date": self.clock(),
            "address": address,
            "reply_to": tokens.reply_address(self.settings, reply_token) if reply_token else self.settings.mail_from[1],
        }

    def _id_token(self, row: OutboxRow, seat: SeatRow) -> str:
        return self.keys.reply_token(row.game, seat.token_seat, row.generation, row.stamp or "")

    def _register(
        self, tx: Transaction, row: OutboxRow, token: str, *, stamp: str | None = None, claim: str | None = None
    ) -> None:
        entry = ReplyTokenRow(
            token_hash=token_hash(token),
            game=row.game,
            seat=row.seat,
            generation=row.generation,
            stamp=stamp,
            claim=claim,
        )
        tx.put(entry)


def _host_plays(tx: Transaction, seat: SeatRow) -> bool:
    """In another seat."""
    held = hosts_seats(tx, seat.game)
    return bool(held) and seat.seat not in held


def _overtaken(tx: Transaction, row: OutboxRow, live: LiveGame) -> bool:
    match = live.match
    if row.kind == TURN:
        return (
            row.seat not in deciding(match)
            or outbox.has_later(tx, row)
            or outbox.was_sent(tx, row.game, row.seat, ANSWER, match.stamp(row.seat))
        )
    if row.kind == PLAN:
        told = outbox.has_later(tx, row) or outbox.was_sent(tx, row.game, row.seat, ANSWER, match.stamp(row.seat))
        return told or row.seat in deciding(match) or match.ended is not None
    if row.kind == STILL_DUE:
        return row.seat not in deciding(match)
    if row.kind in (CLOCK, REMINDER):
        return match.ended is not None or outbox.has_later(tx, row)
    if row.kind == NEW_REVISION:  # an offer's own mail has told of it
        upgrade = live.seat_view(row.seat).upgrade
        return upgrade is None or bool(upgrade.sides) or upgrade.declined
    if row.kind == INVITATION:
        unwanted = cadence_of(tx, games.seat(tx, row.game, row.seat).address) == "none"
        return match.ended is not None or (unwanted and not live.origin.restored)  # a restore kills the old link
    return False
