"""Reads a stranger's file into events. It may refuse, but takes linear time and never crashes."""

import codecs
import re
from collections.abc import Callable, Iterator

import msgspec

from pbem.audit.canon import NotCanonical, parse
from pbem.audit.events import MAX_LINE, Event
from pbem.audit.faults import Fault, NotALog

MAX_LOG = 64 * 2**20

Progress = Callable[[float], None]
"""Told how much of the work is done, from 0 to 1."""

_LINE = re.compile(rb"[^ \t\r\n][^\n]*")
_ONE_DOCUMENT = re.compile(rb"\s*+(?:\[\s*+\{|\{\r?\n)")
_HEAD = re.compile(rb'"head"\s*+:\s*+\{([^{}]*)')
_GAME = re.compile(rb'"game"\s*+:\s*+"([a-z0-9]{6,32})"')
_SEQ = re.compile(rb'"seq"\s*+:\s*+([0-9]{1,15})\s*+(?:,|\Z)')


def read_events(log: bytes, progress: Progress | None = None) -> Iterator[Event]:
    """Each line's event, well formed but not yet checked against the others, or a `Fault`."""
    log = _as_utf8(log)
    for found in _LINE.finditer(log):
        try:
            event = _event(found.group().removesuffix(b"\r"))
        except NotCanonical as error:
            raise _damage(found.group(), log.count(b"\n", 0, found.start()) + 1, str(error)) from None
        yield event
        if progress:
            progress(found.end() / len(log))


def broken_form(error: msgspec.ValidationError) -> str:
    """msgspec's complaint as a clause, without its regular expressions."""
    complaint = re.sub(r"^Expected `str` matching regex .*?(?= - at |\Z)", "Text not in the required form", str(error))
    return f"it breaks the log format ({complaint.replace('`$.', '`').replace(' - at ', ', at ')})"


def _as_utf8(log: bytes) -> bytes:
    if len(log) > MAX_LOG:
        raise NotALog(f"The file is larger than {MAX_LOG // 2**20} MB, the most that a log can be.")
    if log.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as Windows PowerShell's ">" writes it
        try:
            log = log.decode("utf-16").encode()
        except UnicodeDecodeError:
            raise NotALog("The file starts as UTF-16 text, but is damaged or cut short.") from None
    log = log.removeprefix(codecs.BOM_UTF8)
    if not log.strip():
        raise NotALog("The file is empty.")
    if _ONE_DOCUMENT.match(log):
        raise NotALog("The file was laid out again as one JSON document. A log has one whole event on each line.")
    if b'"head"' not in log and not log.lstrip().startswith(b"{"):
        raise NotALog("The file is not a game log: no line of it is an event.")
    return log


def _event(line: bytes) -> Event:
    if len(line) > MAX_LINE:
        raise NotCanonical(f"it is longer than {MAX_LINE // 2**20} MB, the most that a line can be")
    fields = parse(line)
    try:
        event = msgspec.convert(fields, Event)
    except msgspec.ValidationError as error:
        raise NotCanonical(broken_form(error)) from None
    if ("salt" in fields or "body" in fields) and (event.salt is None or event.body is None):
        raise NotCanonical("it must have both a salt and a body, or neither")
    return event


def _damage(line: bytes, number: int, clause: str) -> Fault:
    """Names the event if its head can still be made out."""
    head = _HEAD.search(line, 0, MAX_LINE)
    found_game, found_seq = (pattern.search(head[1]) if head else None for pattern in (_GAME, _SEQ))
    game = found_game[1].decode() if found_game else None
    if found_seq is None:
        return Fault("chain", game, None, f"Line {number}: {clause}.")
    seq = int(found_seq[1])
    return Fault("chain", game, seq, f"Event {seq}{f' of game {game}' if game else ''} (line {number}): {clause}.")
