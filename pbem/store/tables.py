"""The tables. `events` is the truth; `snapshots` and `summaries` are caches of it."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel


class GameRow(SQLModel, table=True):
    """What a server knows of a game beside its log."""

    __tablename__ = "games"

    id: str = Field(primary_key=True)
    module: str
    public: bool
    created_at: datetime = Field(index=True)
    seed: bytes
    """What its dice chains grow from, encrypted."""


class EventRow(SQLModel, table=True):
    """Triggers refuse to change, delete or replace one. With no rowid there is no second key to replace it by."""

    __tablename__ = "events"
    __table_args__ = ({"sqlite_with_rowid": False},)

    game: str = Field(primary_key=True, foreign_key="games.id")
    seq: int = Field(primary_key=True)
    line: bytes
    """The event exactly as it was signed."""


class SeatRow(SQLModel, table=True):
    __tablename__ = "seats"

    game: str = Field(primary_key=True, foreign_key="games.id")
    seat: str = Field(primary_key=True)
    holder: str
    """`invited`, `bot` or `host`."""
    address: str | None = None
    generation: int = 0
    """Part of what its token is derived from, so that raising it kills the old links."""
    token_hash: str = Field(unique=True)
    chat_mailed: int = 0
    """The id of the last chat line that a mail to this seat carried."""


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


class SubmissionRow(SQLModel, table=True):
    """The first answer to a message that carried an idempotency key."""

    __tablename__ = "submissions"

    game: str = Field(primary_key=True, foreign_key="games.id")
    seat: str = Field(primary_key=True)
    key_hash: str = Field(primary_key=True)
    text_hash: str
    answer: bytes


class ChatRow(SQLModel, table=True):
    __tablename__ = "chat"
    __table_args__ = (Index("ix_chat_game", "game", "id"),)

    id: int | None = Field(default=None, primary_key=True)
    game: str = Field(foreign_key="games.id")
    seat: str
    said_at: datetime
    text: str


class NoticeRow(SQLModel, table=True):
    """A mail that is owed. Its words and its link are made when it is sent, so no token rests here."""

    __tablename__ = "outbox"
    __table_args__ = (Index("ix_outbox_state", "state", "next_try_at"), Index("ix_outbox_seat", "game", "seat", "id"))

    id: int | None = Field(default=None, primary_key=True)
    game: str = Field(foreign_key="games.id")
    seat: str
    kind: str
    """`invitation`, `turn` or `ended`."""
    message_id: str = Field(unique=True)
    state: str = "waiting"
    """Then `sent`, `dropped` or `failed`."""
    queued_at: datetime
    next_try_at: datetime
    leased_until: datetime | None = None
    tries: int = 0
    error: str | None = None


class SignInRow(SQLModel, table=True):
    __tablename__ = "sign_ins"

    token_hash: str = Field(primary_key=True)
    expires_at: datetime


class FactRow(SQLModel, table=True):
    """Something about the site as a whole, such as the address last served."""

    __tablename__ = "facts"

    name: str = Field(primary_key=True)
    value: str
