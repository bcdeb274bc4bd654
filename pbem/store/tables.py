"""The tables. `events` is the truth; `snapshots` and `summaries` are caches of it."""

from datetime import datetime

from sqlalchemy import BigInteger, Index, Integer, Table, text
from sqlmodel import Field, SQLModel

SERIAL = BigInteger().with_variant(Integer(), "sqlite")  # where only that type counts up by itself


def table_of(model: type[SQLModel]) -> Table:
    """The model's table. Statements that every order runs are built on it once, with a `bindparam` for each value."""
    return SQLModel.metadata.tables[str(model.__tablename__)]


class GameRow(SQLModel, table=True):
    """A game, with what the server keeps about it outside its log."""

    __tablename__ = "games"

    id: str = Field(primary_key=True)
    module: str
    public: bool
    created_at: datetime = Field(index=True)
    seed: bytes
    """The seed of its dice chains, encrypted."""
    mailed: bool = True
    """False while one person plays it alone on the site, and needs no mail to say whose turn it is."""
    revision_told: int = Field(default=1, sa_column_kwargs={"server_default": "1"})
    """The newest revision of its rules that its players know of: its own, or one that a mail has announced."""


class EventRow(SQLModel, table=True):
    """One line of a log. Triggers refuse to change, delete or replace it, and it has no rowid to replace it by."""

    __tablename__ = "events"
    __table_args__ = ({"sqlite_with_rowid": False},)

    game: str = Field(primary_key=True, foreign_key="games.id")
    seq: int = Field(primary_key=True)
    line: bytes
    """The event exactly as it was signed."""


class SeatRow(SQLModel, table=True):
    __tablename__ = "seats"
    __table_args__ = (Index("ix_seats_address", text("lower(address)")),)

    game: str = Field(primary_key=True, foreign_key="games.id")
    seat: str = Field(primary_key=True)
    holder: str = Field(index=True)
    """`invited`, `bot` or `host`."""
    address: str | None = None
    """Whoever signs in with it, in any case of letters, holds the seat."""
    account: str | None = Field(default=None, index=True)
    """The account that also holds it, having had this one game's mail sent to another address."""
    generation: int = 0
    """How often it has changed hands. Raising it revokes the old reply addresses, claims and unsent mail."""
    link: int = 0
    """Part of what its token is derived from, so that raising it revokes the old link."""
    token_hash: str = Field(unique=True)
    chat_mailed: int = Field(default=0, sa_type=BigInteger)
    """The id of the last chat line that a mail to this seat carried."""
    orders_mailed: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """The seq up to which mails have listed the seat's orders to its present player."""
    bounce: str | None = None
    """Why a mail came back, until one is known to have got through."""
    bounced_at: datetime | None = None
    notes: str = ""
    """Its player's private notes, which are cleared when the player leaves."""
    held_orders: bytes | None = None
    """The orders of its latest mail that wait for a `yes`, encrypted."""
    former_name: str = ""
    """Its player's name in the game that this one replaced. They join under it, unless they give another."""
    invited_as: str | None = None
    """The seat that its player came from, if a lot or bids have moved them."""
    moved_at: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """The last event at which they had that seat."""
    left_by: str | None = None
    """The member who first left it after joining, and has its result. `bot` if the computer has ever left it."""

    @property
    def token_seat(self) -> str:
        """The name that its links and reply tokens are derived from, so that they stay with a player who is moved."""
        return self.invited_as or self.seat

    def seat_at(self, seq: int) -> str:
        """The seat that its player had just after this event."""
        return self.token_seat if seq < self.moved_at else self.seat


class FormerPlayerRow(SQLModel, table=True):
    """Somebody who could once open a seat, and so may know its side's secrets."""

    __tablename__ = "former_players"

    game: str = Field(primary_key=True, foreign_key="games.id")
    seat: str = Field(primary_key=True)
    generation: int = Field(primary_key=True)
    person: str = Field(primary_key=True, index=True)
    """An address in lower case, `host`, or a keyed hash in place of an address that the site has had to forget."""


class DeadLinkRow(SQLModel, table=True):
    """A seat's link that has been replaced, kept so that whoever opens it can be told why."""

    __tablename__ = "dead_links"

    token_hash: str = Field(primary_key=True)
    reason: str
    died_at: datetime


class SnapshotRow(SQLModel, table=True):
    __tablename__ = "snapshots"

    game: str = Field(primary_key=True, foreign_key="games.id")
    seq: int
    data: bytes
    seal: bytes


class SummaryRow(SQLModel, table=True):
    __tablename__ = "summaries"

    game: str = Field(primary_key=True, foreign_key="games.id")
    bot_due: bool = Field(index=True)
    data: bytes
    seal: bytes


class PositionRow(SQLModel, table=True):
    """What a new build's replay of a game is checked against. Unlike a cache, it is trusted by every build."""

    __tablename__ = "positions"

    game: str = Field(primary_key=True, foreign_key="games.id")
    data: bytes
    seal: bytes


class SubmissionRow(SQLModel, table=True):
    """The first answer to a message that carried an idempotency key and changed its game."""

    __tablename__ = "submissions"

    game: str = Field(primary_key=True, foreign_key="games.id")
    seat: str = Field(primary_key=True)
    key_hash: str = Field(primary_key=True)
    text_hash: str
    answer: bytes


class RecentAnswerRow(SQLModel, table=True):
    """The first answer to a keyed message that changed nothing, or the whole of one too long to keep for good."""

    __tablename__ = "recent_answers"

    game: str = Field(primary_key=True, foreign_key="games.id")
    seat: str = Field(primary_key=True)
    key_hash: str = Field(primary_key=True)
    number: int = Field(sa_type=BigInteger)
    """Counts up for each seat."""
    expires_at: datetime = Field(index=True)
    text_hash: str
    answer: bytes


class ChatRow(SQLModel, table=True):
    __tablename__ = "chat"
    __table_args__ = (Index("ix_chat_game", "game", "id"),)

    id: int | None = Field(default=None, primary_key=True, sa_type=SERIAL)
    game: str = Field(foreign_key="games.id")
    seat: str
    generation: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """The seat's generation when this was said, which tells its players apart."""
    name: str | None = None
    """The speaker's name at the time."""
    said_at: datetime
    text: str


class OutboxRow(SQLModel, table=True):
    """An outgoing mail. Its words and its link are made when it is sent, so no token is stored here."""

    __tablename__ = "outbox"
    __table_args__ = (Index("ix_outbox_state", "state", "next_try_at"), Index("ix_outbox_seat", "game", "seat", "id"))

    id: int | None = Field(default=None, primary_key=True, sa_type=SERIAL)
    game: str
    """Empty, like the seat, in a mail about an account."""
    seat: str
    generation: int
    kind: str
    """One of those in `pbem.host.model.mail_kinds`."""
    news: str | None = None
    """What happened to the clock or to a seat, in words that every player may read."""
    nonce: str
    stamp: str | None = None
    """The decision that it was last written for. Its Message-ID is made from this and the nonce."""
    in_doubt: bool = False
    """Whether a try that failed may yet have delivered it."""
    address: str | None = None
    """Where a mail with no seat goes. An answer goes there only if that is an address of the seat's."""
    contents: bytes | None = None
    """An answer's own part, encrypted."""
    claim: str | None = None
    """The claim or the sign-in that it asks about."""
    state: str = "waiting"
    """Then `sent`, `dropped` or `failed`."""
    queued_at: datetime
    next_try_at: datetime
    leased_until: datetime | None = None
    tries: int = 0
    error: str | None = None


class ReplyTokenRow(SQLModel, table=True):
    """A token that a mail has carried: for one of a seat's decisions, or for one claim."""

    __tablename__ = "reply_tokens"

    token_hash: str = Field(primary_key=True)
    game: str = Field(foreign_key="games.id", index=True)
    seat: str
    generation: int
    stamp: str | None = None
    claim: str | None = None


class ReceivedRow(SQLModel, table=True):
    """An incoming mail that has been handled, kept so that a repeat of it is recognised."""

    __tablename__ = "received"
    __table_args__ = (Index("ix_received_sender", "sender", "received_at"),)

    key_hash: str = Field(primary_key=True)
    game: str = Field(foreign_key="games.id", index=True)
    sender: str
    received_at: datetime
    idle_answer: bool = False
    """It added nothing to a log, and was answered."""


class ClaimRow(SQLModel, table=True):
    """A claim that an address belongs to a seat's player. Once it is confirmed, orders may come from there."""

    __tablename__ = "claims"

    id: str = Field(primary_key=True)
    game: str = Field(foreign_key="games.id", index=True)
    seat: str
    generation: int
    address: str
    held: bytes | None = None
    """The mail that came from it, encrypted. An open claim with none asks to become the seat's own address."""
    expires_at: datetime
    confirmed: bool = False
    account: str | None = None
    """The account that keeps the seat, once its mail goes to this address."""


class PlayerRow(SQLModel, table=True):
    """The mail preferences of an address, for all its games."""

    __tablename__ = "players"

    address: str = Field(primary_key=True)
    """In lower case."""
    cadence: str = "immediate"
    zone: str = "UTC"
    quiet_from: int | None = None
    quiet_until: int | None = None
    """Minutes after midnight in their zone."""
    reminders: int | None = None
    """None for the usual number."""
    away_until: datetime | None = None
    """The end of a holiday from all their games."""


class AccountRow(SQLModel, table=True):
    __tablename__ = "accounts"

    id: str = Field(primary_key=True)
    address: str | None = Field(unique=True)
    """In lower case. Only the host's account may have none."""
    name: str = ""
    created_at: datetime
    seen_at: datetime | None = None
    """Its latest sign-in. None for somebody whom the host has invited, and who has not come yet."""
    barred: bool = False


class SessionRow(SQLModel, table=True):
    """A browser that is signed in."""

    __tablename__ = "sessions"

    token_hash: str = Field(primary_key=True)
    account: str = Field(foreign_key="accounts.id", index=True)
    expires_at: datetime


class SignInRow(SQLModel, table=True):
    """A sign-in link and code that are still valid. Both are derived from its id, so neither is stored."""

    __tablename__ = "sign_ins"

    id: str = Field(primary_key=True)
    token_hash: str | None = Field(unique=True)
    """None where there is only a code, for an account's new address."""
    address: str | None
    """None for the host's printed link."""
    asker: str | None = Field(index=True)
    """Who may type the code: the hash of a browser's secret, or an account."""
    guesses: int = 0
    onward: str | None = None
    """The page that was asked for. The link leads there, in whichever browser it is opened."""
    expires_at: datetime


class AttemptRow(SQLModel, table=True):
    """One attempt that counts against a rate limit."""

    __tablename__ = "attempts"

    id: int | None = Field(default=None, primary_key=True, sa_type=SERIAL)
    key_hash: str = Field(index=True)
    expires_at: datetime = Field(index=True)


class SentFormRow(SQLModel, table=True):
    """A form that was posted to the site, kept so that a repeat of it is not carried out again."""

    __tablename__ = "sent_forms"

    id: str = Field(primary_key=True)
    outcome: bytes | None = None
    """Encrypted with a key that only the same browser's repeat can supply. None until the form has been answered."""
    expires_at: datetime = Field(index=True)


class RematchRow(SQLModel, table=True):
    __tablename__ = "rematches"

    game: str = Field(primary_key=True, foreign_key="games.id")
    rematch: str = Field(foreign_key="games.id")


class FactRow(SQLModel, table=True):
    """A named value for the site as a whole, such as the address last served."""

    __tablename__ = "facts"

    name: str = Field(primary_key=True)
    value: str
