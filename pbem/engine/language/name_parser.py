"""Parses made-up names as players type them: with capitals, in any kind of quotes, or as several bare words."""

import re
from collections.abc import Mapping
from functools import cached_property

from pbem.engine.errors import Malformed
from pbem.engine.forms import JOINER, Field, Form, Shape
from pbem.engine.language.parser import Parser, pair_patterns
from pbem.engine.line import DECORATION, Line, plain_word
from pbem.engine.made_up import IN_QUOTES, PLAIN_NAME, QUOTES, SHORT_ID, hyphenated, in_doubt, one_or_several, tidied
from pbem.engine.orders import Term

_MOST_WORDS = 8
_QUOTED_NAME = f"""[{QUOTES}][^{QUOTES}]*[{QUOTES}]|['‘][^{QUOTES}]{{1,80}}?['’](?!\\w)"""
_QUOTED = re.compile(rf"[\s,;]*({_QUOTED_NAME})(?=[.:;!`*]*(?:[\s,#]|$))")
_PAIRS = pair_patterns(rf"({_QUOTED_NAME}|[^\s,=@#]+(?: +[^\s,=@#]+){{0,{_MOST_WORDS - 1}}}?)")
_BETWEEN_NAMES = frozenset({JOINER, "&", "+"})
_ONE_WORD = (Shape.WORD, Shape.NUMBER, Shape.CHOICE)


class TypedNamesParser(Parser):
    @cached_property
    def _words_after(self) -> dict[int, int | None]:
        forms = (form for forms in self.verbs.values() for form in forms)
        return {id(field): _words_after(form, field) for form in forms for field in form.fields if field.term.made_up}

    def _value(self, field: Field, line: Line, at: int, stops: frozenset[str]) -> tuple[object, int]:
        if not field.term.made_up or field.shape not in (Shape.WORD, Shape.WORDS):
            return super()._value(field, line, at, stops)
        ends = stops | _BETWEEN_NAMES | {"then"}
        if field.shape is Shape.WORD:
            names, end = _one_name(line, at, ends, self._words_after.get(id(field)))
        else:
            names, end = _several_names(line, at, ends, _BETWEEN_NAMES - stops)
        if not names:
            return super()._value(field, line, at, ends)  # for its complaint
        canonical = tuple(self._canonical(field.term, name) for name in names)
        return canonical if field.shape is Shape.WORDS else canonical[0], end

    def _pair_patterns(self, term: Term) -> Mapping[Shape, re.Pattern[str]]:
        return _PAIRS if term.made_up else super()._pair_patterns(term)

    def _key(self, term: Term, typed: str, stops: frozenset[str]) -> str | None:
        if not term.made_up:
            return super()._key(term, typed, stops)
        if re.fullmatch(_QUOTED_NAME, typed):
            return self._canonical(term, typed[1:-1])
        return self._canonical(term, _bare(typed)) if stops.isdisjoint(map(plain_word, typed.split())) else None

    def _canonical(self, term: Term, typed: str) -> str:
        name = tidied(typed)
        if self.keeps_as_written(term):
            return name
        if read := self.vocabulary[term](hyphenated(name)):
            return read
        raise Malformed(f'"{name}" cannot be a name in this game. Use up to 32 letters from a to z, and digits.')


def _words_after(form: Form, field: Field) -> int | None:
    """How many words follow the field before a keyword or the line's end, or None if that is not known."""
    parts = [(part, clause.optional) for clause in form.clauses for part in clause.parts]
    at = next(at for at, (part, _) in enumerate(parts) if part is field)
    for count, (part, optional) in enumerate(parts[at + 1 :]):
        if isinstance(part, str) or part.shape is Shape.FLAG:
            return count
        if optional or part.shape not in _ONE_WORD or part.term.made_up:
            return None
    return len(parts) - at - 1


def _one_name(line: Line, at: int, ends: frozenset[str], words_after: int | None) -> tuple[list[str], int]:
    """Reads one name. It takes several bare words only where the order's syntax shows how many."""
    if quoted := line.read(_QUOTED, at):
        return [quoted[0][1][1:-1]], quoted[1]
    end = _end_of_words(line, at, ends)
    if end == at:
        return [], at
    end = at + 1 if words_after is None or SHORT_ID.fullmatch(line.typed(at, at + 1)) else end - words_after
    end = max(end, at + 1)
    return [_bare(line.typed(at, end))], end


def _several_names(line: Line, at: int, ends: frozenset[str], joiners: frozenset[str]) -> tuple[list[str], int]:
    """Reads a list of names. Commas separate them; with no commas each word is a name, unless that is ambiguous."""
    runs: list[tuple[str, bool]] = []
    start = at
    while start < len(line.words):
        if quoted := line.read(_QUOTED, start):
            at = quoted[1]
            runs.append((quoted[0][1][1:-1], True))
        elif (end := _end_of_words(line, start, ends)) > start:
            at = end
            runs.append((_bare(line.typed(start, end)), False))
        else:
            break
        start = at + (at < len(line.words) and line.words[at] in joiners)
    split = one_or_several if runs[1:] and _has_separator(line, runs) else _words_as_names
    return [name for text, is_quoted in runs for name in ([text] if is_quoted else split(text))], at


def _has_separator(line: Line, runs: list[tuple[str, bool]]) -> bool:
    outside_quotes = IN_QUOTES.sub("", line.raw)
    return not any(is_quoted for _, is_quoted in runs) or bool(re.search("[,;]", outside_quotes))


def _words_as_names(text: str) -> list[str]:
    words = text.split()
    plain = all(PLAIN_NAME.fullmatch(word) and not word.isdigit() for word in words)
    if words[1:] and not (plain or all(map(str.isdigit, words)) or all(map(SHORT_ID.fullmatch, text.lower().split()))):
        raise in_doubt(text)
    return words


def _end_of_words(line: Line, at: int, ends: frozenset[str]) -> int:
    """Where the bare words from `at` reach a keyword, a comma, a semicolon or a name in quotes."""
    for end in range(at, len(line.words)):
        if line.words[end] in ends:
            return end
        if end > at and (re.search("[,;]", line.typed(end - 1, end + 1).rstrip(";")) or line.read(_QUOTED, end)):
            return end
    return len(line.words)


def _bare(typed: str) -> str:
    if typed[0] in QUOTES:
        raise Malformed(f"The name {typed[:40]} lacks its closing quote, or the space after that.")
    if ";" in (name := typed.strip(DECORATION + ":")):
        raise Malformed(f'Put a comma between names, and double quotes around a name such as "{name[:40]}".')
    return name
