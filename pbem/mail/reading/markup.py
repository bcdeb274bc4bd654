"""HTML as the lines that a reader sees, with `>` before those that are quoted.

The standard library's parser takes quadratic time over unclosed tags, so this one is a single pattern.
"""

import html
import re
from dataclasses import dataclass, replace

END = "\x00"
"""A line of its own, where the markup says that only the earlier mail follows."""

_MAX_DEPTH = 300

_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(?P<raw>style|script|title)\b.*?(?:</(?P=raw)\s*+>|\Z)"
    r"|<(?P<close>/?)(?P<name>[a-z][a-z0-9:-]*+)(?P<attributes>[^>]*+)>?"
    r"|<[!?][^>]*+>?"
    r"|(?P<text>[^<]++|<)",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"&#?\w{1,32};?")
_SPACE = re.compile(r"[ \t\n\f\x00]+")
_BLOCKS = frozenset(
    ("address", "article", "blockquote", "body", "center", "dd", "div", "dl", "dt", "footer", "h1", "h2", "h3", "h4",
     "h5", "h6", "header", "hr", "li", "ol", "p", "pre", "section", "table", "tr", "ul")
)  # fmt: skip
_VOID = frozenset(("area", "base", "br", "col", "hr", "img", "input", "link", "meta", "source", "wbr"))
_STRUCK = frozenset(("s", "del", "strike"))
_UNSEEN = re.compile(r"display\s?:\s?none|line-through")
_KEEPS_LINES = re.compile(r"white-space\s?:\s?pre")
_WRAPS_QUOTE = re.compile(r"gmail_quote|yahoo_quoted|protonmail_quote|zmail_extra|moz-forward-container")
_ENDS_REPLY = re.compile(r"divrplyfwdmsg|olk_src_body_section|mail-editor-reference-message-container")


@dataclass
class _Element:
    name: str = ""
    quoted: bool = False
    unseen: bool = False
    keeps_lines: bool = False
    wrapper: "_Element | None" = None
    """The element around an attribution and its quotation."""
    answerable: bool = False
    """Of a wrapper: its quotation is marked, so what follows unmarked is the sender's answer to it."""


class _Page:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.open = [_Element()]
        self._line: list[str] = []
        self._quoted = False

    def write(self, text: str) -> None:
        inside = self.open[-1]
        if inside.unseen:
            return
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        for at, piece in enumerate(text.split("\n") if inside.keeps_lines else [text]):
            if at:
                self.end_line(even_empty=True)
            self._line.append(_SPACE.sub(" ", piece))
            if piece.strip():
                self._quoted |= inside.quoted or bool(inside.wrapper and not inside.wrapper.answerable)

    def end_line(self, *, even_empty: bool = False) -> None:
        line = "".join(self._line).strip(" ")
        if line or even_empty:
            self.lines.append(f"> {line}" if self._quoted else line)
        self._line, self._quoted = [], False

    def start(self, name: str, attributes: str) -> None:
        inside = self.open[-1]
        if name in _BLOCKS or name == "br":
            self.end_line(even_empty=name == "br")
        elif name in ("td", "th"):
            self.write(" ")
        if not inside.quoted and _ENDS_REPLY.search(attributes):
            self.lines.append(END)
        if name in _VOID:
            return
        element = replace(inside, name=name)
        element.quoted |= name == "blockquote"
        element.unseen |= name in _STRUCK or bool(_UNSEEN.search(attributes))
        element.keeps_lines |= name == "pre" or bool(_KEEPS_LINES.search(attributes))
        if name == "blockquote" and inside.wrapper and "gmail_quote" in attributes:
            inside.wrapper.answerable = True
        elif not element.quoted and _WRAPS_QUOTE.search(attributes):
            element.wrapper = _Element()
        self.open.append(element)

    def close(self, name: str) -> None:
        if name in _BLOCKS:
            self.end_line()
        # A stray end tag must not close a quotation, so only its own gets past one.
        for depth in range(len(self.open) - 1, max(0, len(self.open) - 20), -1):
            if self.open[depth].name == name:
                del self.open[depth:]
                return
            if self.open[depth].name == "blockquote":
                return


def lines_of(markup: str) -> list[str]:
    page = _Page()
    for token in _TOKEN.finditer(markup):
        if token["text"]:
            page.write(token["text"])
        elif token["close"]:
            page.close(token["name"].lower())
        elif token["name"]:
            page.start(token["name"].lower(), token["attributes"][:2000].lower())
        if len(page.open) > _MAX_DEPTH:
            return page.lines
    page.end_line()
    return page.lines
