"""The pieces of a mail. Each kind of mail is written once from these, and then formatted as text and as HTML."""

from typing import Literal, Self

import msgspec


class Heading(msgspec.Struct, frozen=True):
    text: str
    minor: bool = False


class Prose(msgspec.Struct, frozen=True):
    text: str
    tone: Literal["plain", "asked", "warning", "small"] = "plain"


class Bullets(msgspec.Struct, frozen=True):
    lines: tuple[str, ...]


class OrderLines(msgspec.Struct, frozen=True):
    """Order lines, each with a note. Each is shown after a "|", so that none is played when it is quoted."""

    lines: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, *lines: str) -> Self:
        """With no notes."""
        return cls(tuple((line, "") for line in lines))


class LoggedLines(msgspec.Struct, frozen=True):
    """Logged orders in small print, each after a "|"."""

    lines: tuple[str, ...]


class TextTable(msgspec.Struct, frozen=True):
    rows: tuple[tuple[str, ...], ...]
    heads: tuple[str, ...] = ()


class Button(msgspec.Struct, frozen=True):
    label: str
    url: str


class Verbatim(msgspec.Struct, frozen=True):
    """A line that is never wrapped."""

    text: str


class Picture(msgspec.Struct, frozen=True):
    """A PNG or a JPEG. The plain text has neither it nor its caption."""

    content: bytes
    alt: str
    caption: str = ""


Part = Heading | Prose | Bullets | OrderLines | LoggedLines | TextTable | Button | Verbatim | Picture


def link(label: str, url: str | None, otherwise: str = "") -> list[Part]:
    """The one way to point to the site. Where players cannot reach it, `otherwise` tells the way by mail."""
    return [Button(label, url)] if url else [Prose(otherwise, "small")] if otherwise else []


class File(msgspec.Struct, frozen=True):
    name: str
    content: bytes


class Extras(msgspec.Struct, frozen=True):
    """The parts that go before a mail's own and after them, and the files that those speak of."""

    first: tuple[Part, ...] = ()
    last: tuple[Part, ...] = ()
    files: tuple[File, ...] = ()


class MailContent(msgspec.Struct, frozen=True):
    """What a mail says, before it is formatted."""

    subject: str
    lead: str
    """The first sentence, which a phone shows beside the subject."""
    parts: tuple[Part, ...]
