"""Compiles an order's declaration into its syntax, which the parser, the help and web forms share."""

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec

from pbem.engine.made_up import in_order
from pbem.engine.orders import Counts, Labels, Order, Phrase, Quoted, Term, Text

JOINER = "and"
P = TypeVar("P", bound=Phrase)


class Shape(StrEnum):
    """The kind of value that a field holds. `pbem.engine.orders` lists how each is declared."""

    WORD = "word"
    WORDS = "words"
    NUMBER = "number"
    CHOICE = "choice"
    TEXT = "text"
    FLAG = "flag"
    QUOTED = "quoted"
    COUNTS = "counts"
    LABELS = "labels"
    ORDER = "order"
    PHRASES = "phrases"


@dataclass(frozen=True)
class Field:
    name: str
    shape: Shape
    term: Term
    default: object = None
    choices: tuple[str, ...] = ()
    phrase: "Form | None" = None


@dataclass(frozen=True)
class Clause:
    """Keywords and fields that must be given together, or, if `optional`, left out together."""

    parts: tuple[str | Field, ...]
    optional: bool

    @cached_property
    def movable(self) -> bool:
        """Whether it may swap places with a movable neighbour. It may if its first word identifies it."""
        first = self.parts[0]
        return self.optional and (isinstance(first, str) or first.shape is Shape.FLAG)


@dataclass(frozen=True)
class Form:
    """The syntax of one order class. A verb may have several such forms."""

    type: type[Phrase]
    clauses: tuple[Clause, ...]
    keywords: frozenset[str]
    """The words after the verb that end a list of names."""

    @cached_property
    def verb(self) -> str:
        return self.type.syntax.split()[0]

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return tuple(part for clause in self.clauses for part in clause.parts if isinstance(part, Field))

    @cached_property
    def required(self) -> frozenset[str]:
        """The keywords that cannot be left out."""
        parts = (part for clause in self.clauses if not clause.optional for part in clause.parts)
        return frozenset(part for part in parts if isinstance(part, str))

    @property
    def help(self) -> str:
        return " ".join(inspect.cleandoc(self.type.__doc__ or "").split())

    @property
    def usage(self) -> str:
        shown = []
        for clause in self.clauses:
            words = " ".join(part if isinstance(part, str) else part.term.label for part in clause.parts)
            shown.append(f"[{words}]" if clause.optional else words)
        return " ".join(shown)


@cache
def form_of(declared: type[Phrase]) -> Form:
    hints = get_type_hints(declared, include_extras=True)
    defaults = {field.name: field.default for field in msgspec.structs.fields(declared)}

    def part(word: str) -> str | Field:
        if not word.startswith("{"):
            return word
        name = word.strip("{}")
        return _field(name, hints[name], defaults[name])

    clauses = tuple(
        Clause(tuple(part(word) for word in (optional or required).split()), bool(optional))
        for optional, required in re.findall(r"\[([^]]+)]|([^[\s][^[]*)", declared.syntax)
    )
    parts = [part for clause in clauses for part in clause.parts]
    flags = {part.term.label for part in parts if isinstance(part, Field) and part.shape is Shape.FLAG}
    return Form(declared, clauses, frozenset(part for part in parts[1:] if isinstance(part, str)) | flags)


def _field(name: str, hint: Any, default: object) -> Field:
    if get_origin(hint) is Annotated:
        base, term = get_args(hint)
        by_hint = {Text: Shape.TEXT, Quoted: Shape.QUOTED}
        by_type = {str: Shape.WORD, Counts: Shape.COUNTS, Labels: Shape.LABELS}
        return Field(name, by_hint.get(hint) or by_type.get(base, Shape.WORDS), term, default)
    if hint is bool:
        word = name.replace("_", "-")
        return Field(name, Shape.FLAG, Term(word, f'"{word}"'), default)
    if hint in (int, int | None):
        return Field(name, Shape.NUMBER, Term(name.upper(), "a number"), default)
    if hint is Order:
        return Field(name, Shape.ORDER, Term("ORDER", "an order"), default)
    if get_origin(hint) is Union:
        return _field(name, get_args(hint)[0], default)
    if get_origin(hint) is Literal:
        choices = get_args(hint)
        term = Term("|".join(choices), "one of " + ", ".join(choices))
        return Field(name, Shape.CHOICE, term, default, choices)
    if get_origin(hint) is tuple:
        phrase = form_of(get_args(hint)[0])
        return Field(name, Shape.PHRASES, Term(f"{phrase.usage} [{JOINER} ...]", ""), default, phrase=phrase)
    raise TypeError(f"the field {name} has a type that orders cannot hold: {hint!r}")


def typed_fields(phrase: Phrase) -> Iterator[Field]:
    """The fields that hold a player's own words, with their case and commas."""
    for part in form_of(type(phrase)).fields:
        if value := getattr(phrase, part.name):
            if part.shape is Shape.ORDER:
                yield from typed_fields(value)
            elif part.shape in (Shape.TEXT, Shape.QUOTED, Shape.LABELS) or part.term.made_up or part.term.as_typed:
                yield part


def ends_in_text(order: Order) -> bool:
    """Whether the rest of its line is free text."""
    return any(field.shape is Shape.TEXT for field in typed_fields(order))


def innermost(order: Order) -> Order:
    """The order that it holds, as `try` holds one, or else the order itself."""
    while (fields := form_of(type(order)).fields) and fields[-1].shape is Shape.ORDER:
        order = getattr(order, fields[-1].name)
    return order


def renamed(phrase: P, rename: Callable[[str], str]) -> P:
    """A copy of the order with each of its made-up names replaced."""
    changes: dict[str, object] = {}
    for field in form_of(type(phrase)).fields:
        if field.term.made_up and (value := getattr(phrase, field.name)):
            if field.shape is Shape.WORD:
                changes[field.name] = rename(value)
            elif field.shape is Shape.WORDS:
                changes[field.name] = tuple(map(rename, value))
            else:
                changes[field.name] = tuple((rename(name), held) for name, held in value)
    return msgspec.structs.replace(phrase, **changes)


@lru_cache(maxsize=1024)  # the same offers come up order after order
def write(phrase: Phrase) -> str:
    """The canonical text, which parses back to an equal order."""
    words = []
    for clause in form_of(type(phrase)).clauses:
        if clause.optional and all(
            isinstance(part, str) or getattr(phrase, part.name) == part.default for part in clause.parts
        ):
            continue
        for part in clause.parts:
            words.append(part if isinstance(part, str) else _written(part, getattr(phrase, part.name)))
    return " ".join(words)


def _written(field: Field, value: Any) -> str:
    spell: Callable[[str], str] = in_order if field.term.made_up else str
    match field.shape:
        case Shape.WORDS if field.term.made_up and value[1:]:  # a bare number could be the end of the name before it
            return " ".join(f'"{name}"' if name.isdigit() else spell(name) for name in value)
        case Shape.WORDS:
            return " ".join(map(spell, value))
        case Shape.WORD:
            return spell(value)
        case Shape.FLAG:
            return field.term.label
        case Shape.QUOTED:
            return f'"{value}"'
        case Shape.COUNTS:
            return " ".join(f"{spell(word)}={count}" for word, count in value)
        case Shape.LABELS:
            return " ".join(f'{spell(word)}="{label}"' for word, label in value)
        case Shape.PHRASES:
            return f" {JOINER} ".join(map(write, value))
        case Shape.ORDER:
            return write(value)
        case _:
            return str(value)
