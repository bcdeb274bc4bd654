"""Parses one order in the language of the log. Stored games depend on it, so what it accepts must never change."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import cast

from pbem.engine.errors import Malformed
from pbem.engine.forms import JOINER, Clause, Field, Form, Shape, form_of, write
from pbem.engine.line import Line, expect_storable, plain_word, uncommented
from pbem.engine.made_up import LONGEST_NAME, PLAIN_NAME
from pbem.engine.orders import Order, Phrase, Term

_MOST_NESTED = 2

Reader = Callable[[str], str | None]
"""Gives the canonical spelling of a lower-case word (or two), or None if it is not in the term's vocabulary."""

_NAME = r"""(?:["“„«]([^"“”«»]*)["“”»]|([^\s,#"“”„«»]+))"""
_GAP, _BOUNDARY = r"[\s,]*", r"(?=[.;!`*]*(?:[\s,#]|$))"
_KEY = r"([^\s,=@#]+)"
_QUOTED = re.compile(_GAP + _NAME + _BOUNDARY)
_MADE_UP = re.compile(_GAP + '("[^"]*")' + _BOUNDARY)


def pair_patterns(key: str) -> dict[Shape, re.Pattern[str]]:
    return {
        Shape.COUNTS: re.compile(_GAP + key + r"""(?:\s*[=@]\s*|\s+)([0-9]{1,9})["”]?""" + _BOUNDARY),
        Shape.LABELS: re.compile(_GAP + key + r"\s*=\s*" + _NAME + _BOUNDARY),
    }


_PAIRS, _MADE_UP_PAIRS = pair_patterns(_KEY), pair_patterns(r'("[^"]*"|[^\s,=@#]+)')


@cache
def _up_to(stops: frozenset[str]) -> re.Pattern[str]:
    """Matches text as far as one of these words, an arrow that stands for "to", or the start of another order."""
    words = "|".join(map(re.escape, sorted(stops | {"then", "and then"})))
    arrow = "|[-–—=]{0,3}>|[→⇒➔➡]" if "to" in stops else ""
    in_quotes = r"""(?<![^\s,])["“„«][^"“”«»]*["“”»]"""
    return re.compile(rf"(?:{in_quotes}|(?!(?<!\S)(?:{words})[.,!]?(?!\S){arrow})[^#;])+", re.IGNORECASE)


class _Mismatch(Exception):
    def __init__(self, at: int, wanted: str) -> None:
        self.at = at
        self.wanted = wanted


class Parser:
    """Parses a line by trying each form of its verb. The first that fits wins."""

    def __init__(
        self, orders: Iterable[type[Order]], vocabulary: Mapping[Term, Reader], advice: Mapping[str, str]
    ) -> None:
        self.orders = tuple(orders)
        self.vocabulary = vocabulary
        self.advice = advice
        self.verbs: dict[str, list[Form]] = {}
        for order in self.orders:
            form = form_of(order)
            self.verbs.setdefault(form.verb, []).append(form)

    def forms(self, verb: str) -> list[Form]:
        if verb in self.verbs:
            return self.verbs[verb]
        advice = _guess(verb, tuple(self.verbs))
        raise Malformed(f'There is no order "{verb[:40]}". {self.advice.get(verb, advice)}')

    def parse(self, text: str) -> Order:
        """Parses one order. Its canonical text must parse back the same, since replay gets only that text."""
        order = self._read(text)
        if write(order) != text:
            self.expect_loggable(order)
        return order

    def expect_loggable(self, order: Order) -> None:
        with suppress(Malformed):
            if self._read(write(order)) == order:
                return
        raise Malformed("The line is too long, or has a name that could be read in two ways. Use the units' ids.")

    def parse_field(self, field: Field, text: str) -> object:
        """The value of one field, from a text that holds nothing else."""
        line = self._line(f"field {text}")
        with suppress(_Mismatch):
            value, end = self._value(field, line, 1, frozenset())
            if end == len(line.words) and uncommented(line.raw) == line.raw:
                return value
        raise Malformed(f'"{text[:40]}" is not {field.term.hint or field.term.label}.')

    def _read(self, text: str) -> Order:
        expect_storable(text)
        line = self._line(text)
        if not line.words:
            raise Malformed("The line holds no order.")
        return self._order(line, 0)

    def _line(self, text: str) -> Line:
        return Line(text)

    def _order(self, line: Line, start: int) -> Order:
        return self._first_fit(self.forms(line.words[start]), line, start)

    def _first_fit(self, forms: Sequence[Form], line: Line, start: int) -> Order:
        failures = {}
        # A form whose keywords are not all there cannot fit, and is tried only for the sake of the complaint.
        for form in sorted(forms, key=lambda form: not form.required.issubset(line.words)) if forms[1:] else forms:
            try:
                order, end = self._phrase(form, line, start, form.keywords)
                if end == len(line.words):
                    return cast(Order, order)
                failures[form.type] = _Mismatch(end, "")
            except _Mismatch as mismatch:
                failures[form.type] = mismatch.with_traceback(None)  # or each would be a cycle for the collector
        usage = ", or ".join(form.usage for form in forms)
        raise Malformed(f"{_complaint(line, [failures[form.type] for form in forms])} Write: {usage}")

    def _phrase(self, form: Form, line: Line, at: int, stops: frozenset[str]) -> tuple[Phrase, int]:
        values: dict[str, object] = {}
        passed: list[Clause] = []
        for clause in form.clauses:
            start, at = at, self._clause(clause, line, at, stops, values)
            if not clause.movable:
                passed = []
            elif at == start:
                passed.append(clause)
            else:
                at = self._out_of_order(passed, line, at, stops, values)
        return form.type(**values), at

    def _clause(self, clause: Clause, line: Line, at: int, stops: frozenset[str], values: dict[str, object]) -> int:
        start = at
        try:
            for part in clause.parts:
                if isinstance(part, Field):
                    values[part.name], at = self._value(part, line, at, stops)
                elif line.words[at : at + 1] == [part]:
                    at += 1
                else:
                    raise _Mismatch(at, f'"{part}"')
        except _Mismatch:
            if not clause.optional or at > start:
                raise
        return at

    def _out_of_order(
        self, passed: list[Clause], line: Line, at: int, stops: frozenset[str], values: dict[str, object]
    ) -> int:
        """Parses any of the skipped optional clauses that come now, and removes them from `passed`."""
        for clause in passed:
            if (end := self._clause(clause, line, at, stops, values)) > at:
                passed.remove(clause)
                return self._out_of_order(passed, line, end, stops, values)
        return at

    def _value(self, field: Field, line: Line, at: int, stops: frozenset[str]) -> tuple[object, int]:
        word = line.words[at] if at < len(line.words) else ""
        match field.shape:
            case Shape.WORD if field.term.as_typed:
                if (span := line.read(_up_to(stops), at)) and (text := span[0][0].strip().strip(".,!*` ")):
                    return text, span[1]
            case Shape.WORDS:
                names, start = [], at
                while found := self._name(field.term, line, start, stops):
                    name, at = found
                    names.append(name)
                    start = self._next_in_list(line.words, at, stops)
                if names:
                    return tuple(names), at
            case Shape.WORD if found := self._name(field.term, line, at, stops):
                return found
            case Shape.TEXT if text := line.after(at):
                return text, len(line.words)
            case Shape.NUMBER if word.isascii() and word.isdigit() and len(word) < 10:
                return int(word), at + 1
            case Shape.CHOICE if word in field.choices:
                return word, at + 1
            case Shape.FLAG if word == field.term.label:
                return True, at + 1
            case Shape.QUOTED if quoted := line.read(_QUOTED, at):
                named, end = quoted
                if named[1] or word not in stops:
                    return _label(named[1] or named[2]), end
            case Shape.COUNTS | Shape.LABELS if pairs := self._pairs(field, line, at, stops):
                return pairs
            case Shape.ORDER if word and at <= _MOST_NESTED:
                return self._order(line, at), len(line.words)
            case Shape.PHRASES if field.phrase:
                phrases = []
                while True:
                    phrase, at = self._phrase(field.phrase, line, at, stops | field.phrase.keywords | {JOINER})
                    phrases.append(phrase)
                    if line.words[at : at + 1] != [JOINER]:
                        return tuple(phrases), at
                    at += 1
        raise _Mismatch(at, field.term.hint)

    def _pairs(self, field: Field, line: Line, at: int, stops: frozenset[str]) -> tuple[object, int] | None:
        pairs, start = [], at
        while pair := line.read(self._pair_patterns(field.term)[field.shape], start):
            found, end = pair
            if not (key := self._key(field.term, found[1], stops)):
                break
            pairs.append((key, int(found[2]) if field.shape is Shape.COUNTS else _label(found[2] or found[3] or "")))
            at, start = end, self._next_in_list(line.words, end, stops)
        return (tuple(pairs), at) if pairs else None

    def keeps_as_written(self, term: Term) -> bool:
        return term.made_up and term not in self.vocabulary

    def _pair_patterns(self, term: Term) -> Mapping[Shape, re.Pattern[str]]:
        return _MADE_UP_PAIRS if self.keeps_as_written(term) else _PAIRS

    def _key(self, term: Term, typed: str, stops: frozenset[str]) -> str | None:
        if self.keeps_as_written(term):
            return _made_up(typed, stops)
        return None if (word := plain_word(typed)) in stops else self.vocabulary.get(term, str)(word)

    def _name(self, term: Term, line: Line, at: int, stops: frozenset[str]) -> tuple[str, int] | None:
        words = line.words
        if at < len(words) and self.keeps_as_written(term):
            quoted = line.read(_MADE_UP, at)
            typed, end = (quoted[0][1], quoted[1]) if quoted else (words[at], at + 1)
            return (made_up, end) if (made_up := _made_up(typed, stops)) else None
        if at >= len(words) or (word := words[at]) in stops:
            return None
        if (read := self.vocabulary.get(term)) is None:
            return word, at + 1
        if at + 1 < len(words) and (name := read(f"{word} {words[at + 1]}")):
            return name, at + 2
        name = read(word)
        return (name, at + 1) if name else None

    def _next_in_list(self, words: list[str], at: int, stops: frozenset[str]) -> int:
        """Where the next item of a list would begin, if the last one ended at `at`."""
        return at


@lru_cache(maxsize=256)  # each line of a mail's prose is tried as an order several times
def _guess(word: str, verbs: tuple[str, ...]) -> str:
    close = difflib.get_close_matches(word, verbs, n=1)
    return f'Did you mean "{close[0]}"?' if close else 'Send "help" for the list.'


def _made_up(typed: str, stops: frozenset[str]) -> str | None:
    if typed[0] == typed[-1] == '"':
        return name if len(name := _label(typed[1:-1])) <= LONGEST_NAME else None
    return word if PLAIN_NAME.fullmatch(word := plain_word(typed)) and word not in stops else None


def _label(typed: str) -> str:
    return " ".join(typed.split())


def _complaint(line: Line, failures: list[_Mismatch]) -> str:
    """The error message, from the forms that matched furthest."""
    at = max(failure.at for failure in failures)
    wanted = " or ".join(dict.fromkeys(f.wanted for f in failures if f.at == at and f.wanted))
    if at == len(line.words):
        return f'After "{line.words[-1][:40]}" comes {wanted}.'
    word = line.words[at][:40]
    return f'Expected {wanted}, but found "{word}".' if wanted else f'"{word}" does not belong there.'
