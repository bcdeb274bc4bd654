"""Finds receipts in whatever a player saved: notes, a web page, one mail or a mailbox."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import message_from_bytes
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32

from pbem.audit.receipts import FoundReceipts, find_receipts
from pbem.engine.encoding import saved_text

_MAX_HEADER = 2000
_MAX_ATTACHED = 3
"""Files attached inside attached files."""

_STARTS_AS_MAIL = re.compile(rb"From |[!-9;-~]{1,80}:")
_MBOX_SEPARATOR = re.compile(rb"^(?=From )", re.MULTILINE)
_SOFT_BREAK = re.compile(r"=[ \t]*+(?:\r\n?|\n)")
_BREAKING_TAG = re.compile(r"</?(?:br|p|div|td|tr|li|pre|blockquote)\b[^<>]*+>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*+>")
_ENTITY = re.compile(r"&#?\w{1,32};")
_SAVED_NAMES = (".eml", ".mbox", ".txt")


class _ShortHeaders(Compat32):
    """The email package takes quadratic time over a header's parameters, so it gets only the start of each."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_MAX_HEADER]


def read_receipts(files: Iterable[bytes]) -> FoundReceipts:
    """Every reading of each file is tried. A wrong one finds nothing, so none needs to be guessed."""
    return find_receipts(text for saved in files for text in _readings(saved, _MAX_ATTACHED))


def _readings(saved: bytes, depth: int) -> Iterator[str]:
    text = _decoded(saved).lstrip()
    yield from _with_markup_removed(_SOFT_BREAK.sub("", text))
    if not _STARTS_AS_MAIL.match(saved := text.encode()):
        return
    for mail in _MBOX_SEPARATOR.split(saved) if saved.startswith(b"From ") else [saved]:
        with suppress(RecursionError, MessageError, ValueError):  # the plain reading above still stands
            for part in message_from_bytes(mail, policy=_ShortHeaders()).walk():
                yield from _part_readings(part, depth)


def _part_readings(part: Message, depth: int) -> Iterator[str]:
    for header in part.get_all("PBEM-Receipt", []):
        with suppress(MessageError):
            pieces = [piece for piece, _ in decode_header(str(header))]
            yield "".join(piece if isinstance(piece, str) else _decoded(piece) for piece in pieces)
    content = part.get_payload(decode=True)
    if not isinstance(content, bytes):
        return
    if depth and (part.get_filename() or "").lower().endswith(_SAVED_NAMES):
        yield from _readings(content, depth - 1)
    elif part.get_content_maintype() == "text":
        yield from _with_markup_removed(_decoded(content))


def _decoded(content: bytes) -> str:
    """A receipt is ASCII, so no charset matters. Without its zero bytes, UTF-16 that lacks a BOM reads as ASCII too."""
    return saved_text(content, "replace").replace("\0", "")


def _with_markup_removed(text: str) -> Iterator[str]:
    yield text
    if "<" in text or "&" in text:
        yield _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", _BREAKING_TAG.sub(" ", text)))
