"""Reads a line as players type it: bullets, arrows, abbreviations, "and" in a list, and several orders in a row.

None of this reaches the log, which holds each order's canonical text. So it can change without a new revision.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pbem.engine.errors import Ambiguous, Malformed, Refusal
from pbem.engine.forms import JOINER, Field, Form, Shape, ends_in_text, form_of, innermost, typed_fields, write
from pbem.engine.language.name_parser import TypedNamesParser
from pbem.engine.language.parser import Parser, Reader
from pbem.engine.line import QUOTED_NAME, Line, expect_storable, uncommented
from pbem.engine.orders import Order, Term

MAX_ORDERS_IN_LINE = 50

_THEN, _TO = "then", "to"
_LIST_JOINERS = (JOINER, "&", "+")
_ARROW = re.compile("(?:[-–—]{1,3}|={1,2})?>|[→⇒⇨⟶⟹➔➜➝➞➡⮕]\ufe0f?")
_WORD_OR_ARROW = re.compile(rf"{_ARROW.pattern}|(?:(?!{_ARROW.pattern})[^\s,])+")
_MAY_BE_SHORTHAND = re.compile(rf"[^A-Za-z0-9/@= -]|\b(?:{JOINER}|{_THEN})\b", re.IGNORECASE)
_SEPARATOR = re.compile(
    rf"{QUOTED_NAME}|(?P<between>(?:(?:;|(?<![^\s,;])(?:{JOINER}\s+)?{_THEN}(?=[\s,]))[\s,]*)+)", re.IGNORECASE
)
_LIST_MARK = re.compile(
    r"[\s\ufeff]*(?:(?:[-=]>|[-–—+•·‣⁃◦▪■●○→➢➤]|\*(?=\s)|\(?[0-9]{1,3}(?:[.):]|\s+[-–—]\s)|\(?[a-z]\))\s*)?"
    rf"(?:(?:{JOINER}\s+)?{_THEN}[\s,]+)?",
    re.IGNORECASE,
)
_UNDERLINED = re.compile(r"_(.+)_\.?")


@dataclass(frozen=True)
class Shorthand:
    """The abbreviations and other spellings that a game accepts beside the orders' own syntax."""

    verbs: Mapping[str, str] = field(default_factory=dict)
    """Abbreviations, each with its verb: `{"mv": "move"}`."""
    verbless: Sequence[type[Order]] = ()
    """The orders whose verb may be left out. Each needs a keyword that tells it from talk, as in `XIV to 0113`."""
    vocabulary: Mapping[Term, Reader] = field(default_factory=dict)
    """Readers that take the place of the grammar's own for typed lines.

    One gets up to three words, gives the grammar's canonical spelling or None, and may raise `Ambiguous`.
    """
    fixed_names: bool = False
    """Whether the game's data gives every name. If players make names up, `add lion; map` has two meanings."""


class _ShorthandParser(TypedNamesParser):
    """Parses one order, with the shorthand."""

    def __init__(self, plain: Parser, shorthand: Shorthand) -> None:
        super().__init__(plain.orders, {**plain.vocabulary, **shorthand.vocabulary}, plain.advice)
        self._shorthand = shorthand
        self._verbless = [form_of(order) for order in shorthand.verbless]
        self._plain = plain

    def parse(self, text: str) -> Order:
        order = self._read(text)
        self._plain.expect_loggable(order)
        return order

    def begins_order(self, text: str) -> bool:
        line = self._line(text)
        return bool(line.words) and bool(
            self._verb(line.words[0]) or any(self._begins(form, line, 0) for form in self._verbless)
        )

    def _verb(self, word: str) -> str | None:
        word = word.removesuffix(":")
        return word if word in self.verbs else self._shorthand.verbs.get(word)

    def _line(self, text: str) -> Line:
        line = Line(text, _WORD_OR_ARROW)
        line.words = [_TO if _ARROW.fullmatch(word) else word for word in line.words]
        return line

    def _order(self, line: Line, start: int) -> Order:
        if verb := self._verb(line.words[start]):
            line.words[start] = verb
        elif forms := [form for form in self._verbless if self._begins(form, line, start)]:
            return self._without_verb(forms, line, start)
        return super()._order(line, start)

    def _begins(self, form: Form, line: Line, start: int) -> bool:
        """Whether the line has the form's keywords, and opens with a name of the kind that follows the verb."""
        first = form.clauses[0].parts[1]
        return (
            form.required - {form.verb} <= set(line.words[start:])
            and line.words[start][0].isalnum()  # a vocabulary may overlook the mark of a quoted line
            and not isinstance(first, str)
            and self._name(first.term, line, start, form.keywords) is not None
        )

    def _without_verb(self, forms: Sequence[Form], line: Line, start: int) -> Order:
        orders, refusals = [], []
        for form in forms:
            try:
                orders.append(self._first_fit([form], self._line(f"{form.verb} {line.after(start)}"), 0))
            except Malformed as refusal:
                refusals.append(refusal)
        if len(orders) > 1:
            raise _ambiguity(orders[:1], orders[1:2], "Begin it with its verb.")
        if not orders:
            raise refusals[0]
        return orders[0]

    def _name(self, term: Term, line: Line, at: int, stops: frozenset[str]) -> tuple[str, int] | None:
        words = line.words
        if at >= len(words) or words[at] in (JOINER, _THEN, _TO, *stops):
            return None
        read = self._shorthand.vocabulary.get(term)
        if read and at + 2 < len(words) and (name := read(" ".join(words[at : at + 3]))):
            return name, at + 3
        return super()._name(term, line, at, stops)

    def _next_in_list(self, words: list[str], at: int, stops: frozenset[str]) -> int:
        return at + (at < len(words) and words[at] in _LIST_JOINERS and words[at] not in stops)


class LineReader:
    """Finds the orders in a typed line."""

    def __init__(self, plain: Parser, parse: Callable[[str], Order], shorthand: Shorthand) -> None:
        """`parse` is `plain.parse` with a cache."""
        self._plain, self._parse = plain, parse
        self._fixed_names = shorthand.fixed_names
        self._parser = _ShorthandParser(plain, shorthand)

    def read(self, line: str) -> tuple[Order, ...]:
        return _check_text_start(self._read(line), line)

    def read_known(self, line: str) -> tuple[Order, ...]:
        """As `read`, but refuses a name that the shorthand's vocabulary does not know."""
        return _check_text_start(self._read_known(line), line)

    def _read(self, line: str) -> tuple[Order, ...]:
        if not _MAY_BE_SHORTHAND.search(line):
            with suppress(Malformed):
                if not _has_made_up_name(order := self._parse(line)):
                    return (order,)
        try:
            return self._read_known(line)
        except Malformed:
            with suppress(Malformed):
                if not _has_made_up_name(order := self._parse(line)) or (write(order) == line and '"' not in line):
                    return (order,)
            raise

    def read_field(self, field: Field, text: str) -> object:
        try:
            return self._parser.parse_field(field, text)
        except Malformed:
            if field.term.made_up:
                raise
        return self._plain.parse_field(field, text)

    def _read_known(self, line: str) -> tuple[Order, ...]:
        expect_storable(line)
        unmarked = without_list_mark(line)
        if unmarked == line or not line.lstrip()[0].isdigit():
            return self._orders(unmarked)
        # A number may be that of a list, or the beginning of a name: "2.BW to 1007".
        try:
            with_number = self._orders(line)
        except Malformed:
            return self._orders(unmarked)
        with suppress(Malformed):
            if (without := self._orders(unmarked)) != with_number:
                raise _ambiguity(with_number, without, "Begin it with its verb.")
        return with_number

    def _orders(self, line: str) -> tuple[Order, ...]:
        parts = self._parts(line)
        whole = self._try_one(line)
        if whole and (len(parts) == 1 or ends_in_text(whole)):
            return (whole,)
        try:
            orders = self._each(line, parts)
        except Malformed:
            if whole:
                return (whole,)
            raise
        # A semicolon may also part the names of a list, and a lone verb may be somebody's name for a piece.
        lone_verbs = all(len(Line(line[start:end]).words) == 1 for start, end in parts[1:])
        if whole and lone_verbs and not self._fixed_names:
            raise _ambiguity([whole], orders, "Put each order on a line of its own, and commas between names.")
        return orders

    def _parts(self, line: str) -> list[tuple[int, int]]:
        """The spans between separators. What does not begin like an order stays with the span before it."""
        cuts = [found.span() for found in _SEPARATOR.finditer(uncommented(line)) if found["between"]]
        starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(line)]
        parts = [(0, ends[0])]
        for start, end in zip(starts[1:], ends[1:], strict=True):
            if self._parser.begins_order(line[start:end]):
                parts.append((start, end))
            else:
                parts[-1] = (parts[-1][0], end)
        return parts

    def _each(self, line: str, parts: Sequence[tuple[int, int]]) -> tuple[Order, ...]:
        orders: list[Order] = []
        for start, end in parts:
            if len(orders) == MAX_ORDERS_IN_LINE:
                raise Malformed(f"A line can hold at most {MAX_ORDERS_IN_LINE} orders. None of this one's was played.")
            if (last := self._try_one(line[start:])) and ends_in_text(last):
                return (*orders, last)
            try:
                orders.append(self._one(line[start:end]))
            except Refusal as refusal:
                if len(parts) == 1:
                    raise
                raise type(refusal)(f'In "{line[start:end].strip()[:60]}": {refusal}') from None
        return tuple(orders)

    def _try_one(self, text: str) -> Order | None:
        try:
            return self._one(text)
        except Refusal:
            return None

    def _one(self, text: str) -> Order:
        """Free text is never shorthand: in `pass -> red`, the arrow begins a note."""
        with suppress(Malformed):
            if ends_in_text(order := self._parse(text)) and not _has_made_up_name(order):
                return order
        return self._parser.parse(text)


def without_list_mark(line: str) -> str:
    mark = _LIST_MARK.match(line)
    text = line[mark.end() :] if mark else line
    return underlined[1] if (underlined := _UNDERLINED.fullmatch(text)) else text


def _check_text_start(orders: tuple[Order, ...], line: str) -> tuple[Order, ...]:
    """Refuses a line whose free text may begin at another word, as in `report result major Italian line broke`."""
    order = innermost(orders[-1])
    fields = form_of(type(order)).fields
    order.check_line(line)
    if [field.shape for field in fields[-2:]] == [Shape.CHOICE, Shape.TEXT] and fields[-2].default is None:
        choice, text = (getattr(order, field.name) for field in fields[-2:])
        typed = line[: line.rfind(text)].split()[-1] if choice and text[:1].isalnum() else "."
        if typed[-1].isalpha() and not (typed == choice and text[0].isupper()):
            word, rest = (field.name for field in fields[-2:])
            raise Ambiguous(
                f'Is "{typed[:40]}" the {word}, or does it begin the {rest}? Put a dash before the {rest}, and the '
                f"{word}, if there is one, before the dash."
            )
    return orders


def _has_made_up_name(order: Order) -> bool:
    return any(field.term.made_up for field in typed_fields(order))


def _ambiguity(one: Sequence[Order], other: Sequence[Order], advice: str) -> Ambiguous:
    first, second = (" and then ".join(f'"{write(order)[:80]}"' for order in each[:3]) for each in (one, other))
    return Ambiguous(f"This could mean {first}, or {second}. {advice}")
