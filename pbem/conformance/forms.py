"""Checks that a form gives the order that its fields describe, and that no button sends words of its own."""

import random
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Action, cards_in
from pbem.engine.errors import BadField, Refusal
from pbem.engine.form_input import FormValues, order_from
from pbem.engine.forms import Field, Shape, form_of, renamed, write
from pbem.engine.grammar import Grammar
from pbem.engine.made_up import name_key
from pbem.engine.orders import Order
from pbem.engine.play.match import Match
from pbem.engine.play.seat_view import offers_of, view_of
from pbem.engine.pointing import Offer

CANARY = "canary7"
"""Goes into free text, so that a private order's words can be looked for in what others are shown."""
ODD_WORDS = ("0", "1", "2", "7", "999999999", "-1", "x", "3d6", "07:00", "a=0", "é")

_TEXTS = (Shape.TEXT, Shape.QUOTED)
_ODD_NAMES = ("Rolls Royce", "M13/40", "Légion d'Orient", "Road to Open Country", 'the 6" gun #2', "At, Then; From")


def filled(blank: Blank, chance: random.Random) -> dict[str, list[str]]:
    """The form as a careless player might send it. Free text may begin or end with one of the order's own words."""
    values: dict[str, list[str]] = {}
    for clause in form_of(blank.order).clauses:
        left_empty = clause.optional and chance.random() < 0.5
        for field in (part for part in clause.parts if isinstance(part, Field)):
            if field.name in blank.fixed:
                values[field.name] = [blank.values.get(field.name, "")]
            elif not left_empty or field.name in blank.required:
                values |= _field_values(blank, field, chance)
    return values


def _field_values(blank: Blank, field: Field, chance: random.Random) -> dict[str, list[str]]:
    choices = list(blank.choices.get(field.name, field.choices))
    several = chance.sample(choices, min(len(choices), chance.randint(1, 3)))
    if field.name in blank.values and chance.random() < 0.5:
        return {field.name: [blank.values[field.name]]}
    if field.shape is Shape.FLAG:
        return {field.name: [field.term.label]}
    if field.shape in (Shape.COUNTS, Shape.LABELS):
        counted = field.shape is Shape.COUNTS
        return {f"{field.name}.{key}": [str(chance.randint(0, 4)) if counted else CANARY] for key in several}
    if field.name in blank.choices or choices:
        return {field.name: several if field.shape is Shape.WORDS and field.name not in blank.single else several[:1]}
    if field.shape in _TEXTS:
        form = form_of(blank.order)
        word = chance.choice(sorted({"to", *form.keywords}.union(*(each.choices for each in form.fields))))
        return {field.name: [chance.choice((CANARY, f"{word} {CANARY}", f"{CANARY} {word}", "1", "yes"))]}
    if field.term.made_up and chance.random() < 0.5:
        return {field.name: [chance.choice(_ODD_NAMES)]}
    numbers = field.shape is Shape.NUMBER
    return {field.name: [str(chance.choice((0, 1, 2, 3, 6, 100))) if numbers else chance.choice(ODD_WORDS)]}


def sent(grammar: Grammar, blank: Blank, values: FormValues) -> Order | None:
    """The order that a form gives, or None if a field is refused."""
    try:
        return order_from(grammar, blank.order, values, blank.required)
    except BadField:
        return None


def form_fault(match: Match, seat: str, blank: Blank, values: FormValues) -> str | None:
    """What is wrong, unless the form gives the order that its values describe or rightly refuses one field."""
    about = f'the form "{blank.label}"'
    try:
        order = order_from(match.grammar, blank.order, values, blank.required)
    except BadField as refusal:
        own = {*blank.choices.get(refusal.field, ()), blank.values.get(refusal.field, "")} - {""}
        held = values.get(refusal.field, ())
        if refusal.field not in blank.order.__struct_fields__ or refusal.field in blank.fixed:
            return f"{about} is refused for something that its player cannot change: {refusal}"
        return f"{about} is refused for what it offers itself: {refusal}" if held and own.issuperset(held) else None
    try:
        played = match.rules.expand(match.state, seat, order)
    except Refusal:
        return None
    for each in (each for each in played if type(each) is type(order)):
        described, meant = renamed(order, name_key), renamed(each, name_key)
        for field in form_of(type(order)).fields:
            exact = field.shape is not Shape.TEXT and not field.term.as_typed
            if exact and getattr(described, field.name) != getattr(meant, field.name):
                return f'{about} describes "{write(order)}", and "{write(each)}" would be played'
    return None


def button_fault(match: Match, seat: str) -> str | None:
    """A link to a form that is not there, or a button that would send words which its player has not been shown."""
    offers, blocks = offers_of(match, seat), view_of(match, seat).blocks
    forms = {blank.label for blank in match.rules.blanks(match.state, seat)}
    for offer in offers:
        if offer.form and offer.form not in forms:
            return f'"{offer.line}" opens the form "{offer.form}", which {seat} does not have'
    buttons: list[Offer | Action] = [*offers, *(action for card in cards_in(blocks) for action in card.actions)]
    page = None
    for button in (button for button in buttons if not button.form):
        with suppress(Refusal):
            for text in _players_words(match.grammar.parse(button.line)):
                page = page or " ".join(_texts(msgspec.to_builtins(blocks)))
                if text.lower() not in f"{button.label} {page}".lower():
                    return f'the button "{button.label}" would send the sample text "{text}"; give it a `form`'
    return None


def _texts(value: object) -> Iterator[str]:
    """All the text in some blocks, but for the lines behind their buttons."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([inner for key, inner in value.items() if key != "line"])
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts(inner)


def _players_words(order: Order) -> Iterator[str]:
    """Its free text, and the names in it that players make up."""
    for field in form_of(type(order)).fields:
        value = getattr(order, field.name)
        if field.shape is Shape.ORDER:
            yield from _players_words(value)
        elif field.shape is Shape.LABELS:
            yield from (label for _, label in value)
        elif field.shape in _TEXTS or (field.term.made_up and field.shape is not Shape.COUNTS):
            yield from value if field.shape is Shape.WORDS else [value]
