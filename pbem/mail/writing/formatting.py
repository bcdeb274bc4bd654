"""Formats a mail as plain text and as HTML, so that no line of either reads as an order.

Three things ensure that. No line begins with a verb. Where possible, a no-break space joins a verb to the word before
it, so that wrapping does not bring it to the front. And the mail begins with a mark at which the reader stops.
"""

import html
import quopri
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import pairwise

import jinja2

from pbem import resources
from pbem.engine.line import Line
from pbem.engine.shorthand import without_list_mark
from pbem.mail.reading.markup import OUR_MARK
from pbem.mail.writing.parts import (
    Bullets,
    Button,
    Heading,
    LoggedLines,
    MailContent,
    OrderLines,
    Part,
    Picture,
    Prose,
    TextTable,
    Verbatim,
)
from pbem.render.text import table_lines, wrapped

_NO_BREAK = "\u00a0"
_BAR = "| "
_BULLET = "›" + _NO_BREAK
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffc\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069]")
_SIGNED_TAG = re.compile("pbem(?:event|orders)/1")


def _without_signed_tags(text: str, listed: bool) -> str:
    """Breaks up what `pbem verify` would take for a receipt or the end of a list, in any spelling that it decodes.

    A line of a list may only gain spaces, since it is compared with the log.
    """
    decoded = quopri.decodestring(text.encode("ascii", "ignore")).decode("latin-1")
    readings = (text, *(html.unescape(re.sub("<[^<>]*>", "", each)) for each in (text, decoded)), decoded)
    if not any(_SIGNED_TAG.search(re.sub("[^a-z0-9/]", "", each.lower())) for each in readings):
        return text
    spaced = re.sub("[-=&]", r"\g<0> ", text)
    return spaced if listed else spaced.replace("/", "\N{DIVISION SLASH}")


class _OrderGuard:
    """Rewrites text so that it cannot be read as an order when a reply quotes it."""

    def __init__(self, verbs: Collection[str]) -> None:
        self._is_verb = cache(lambda text: any(word in verbs for word in Line(text).words[:1]))

    def inline(self, text: str, listed: bool = False) -> str:
        """The text as one line, with a no-break space before each verb. A run of verbs gets one, or could not wrap."""
        words = _without_signed_tags(_CONTROL.sub(" ", text), listed).split()
        verbs = [self._is_verb(word) for word in words]
        gaps = ["", *(_NO_BREAK if verb and not before else " " for before, verb in pairwise(verbs))]
        return "".join(gap + word for gap, word in zip(gaps, words, strict=False))

    def line(self, text: str) -> str:
        """A finished line, after a bar if it begins with a verb."""
        words = without_list_mark(" ".join(text.split()))
        is_sentence = words.startswith("If ") and not re.search(r"(?i):|\bthen\b", words)  # a condition has either
        return _BAR + text if self._is_verb(words) and not is_sentence else text

    def block(self, text: str) -> str:
        """An HTML paragraph, item or cell, after a bullet if it begins with a verb. Any may become a line."""
        text = self.inline(text)
        return _BULLET + text if self.line(text) != text else text

    def cells(self, table: TextTable) -> list[list[str]]:
        """A table's cells. If one needs a bullet, its whole column has them, which looks like a list and no fault."""
        rows = [[self.inline(cell) for cell in row] for row in table.rows]
        marked = {at for row in rows for at, cell in enumerate(row) if self.line(cell) != cell}
        return [[_BULLET + cell if cell and at in marked else cell for at, cell in enumerate(row)] for row in rows]


def as_text(written: MailContent, verbs: Collection[str]) -> str:
    guard = _OrderGuard(verbs)
    lines = wrapped(f"{OUR_MARK} {guard.inline(written.lead)}")
    parts = [part for part in written.parts if not isinstance(part, Picture)]
    for before, part in zip([None, *parts], parts, strict=False):
        if not isinstance(before, Heading) or isinstance(part, Heading):
            lines.append("")
        lines += _text_lines(part, guard)
    return "".join(guard.line(line.replace(_NO_BREAK, " ").rstrip()) + "\n" for line in lines)


def _text_lines(part: Part, guard: _OrderGuard) -> Iterator[str]:
    match part:
        case Heading():
            rule = "--" if part.minor else "=="
            yield from wrapped(f"{rule} {guard.inline(part.text)} {rule}")
        case Prose():
            yield from wrapped(guard.inline(part.text))
        case Bullets():
            yield from (line for text in part.lines for line in wrapped(guard.inline(text), "- ", "  "))
        case OrderLines():
            for order, note in part.lines:
                yield from wrapped(guard.inline(order), _BAR, _BAR + "  ")
                yield from wrapped(guard.inline(note), _BAR + "    ", _BAR + "    ") if note else ()
        case LoggedLines():
            yield from (
                line for text in part.lines for line in wrapped(guard.inline(text, listed=True), _BAR, _BAR + "  ")
            )
        case TextTable():
            rows = table_lines([[guard.inline(cell) for cell in row] for row in part.rows], part.heads)
            # One bar for all keeps the columns.
            bar = _BAR if any(guard.line(row) != row for row in rows) else ""
            yield from (bar + row for row in rows)
        case Button():
            yield from (*wrapped(f"{guard.inline(part.label)}:"), part.url)
        case Verbatim():
            yield part.text


def as_html(written: MailContent, verbs: Collection[str], sources: Mapping[bytes, str]) -> str:
    """The mail as an HTML page. `sources` gives each picture's address."""
    guard = _OrderGuard(verbs)
    parts = [(type(part).__name__, part) for part in written.parts]
    return _template().render(written=written, parts=parts, mark=OUR_MARK, guard=guard, sources=sources)


@cache
def _template() -> jinja2.Template:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.folder("templates")),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("mail/message.html")
