"""What an organiser chooses for a tournament, which never changes afterwards."""

import re
from collections.abc import Mapping
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from pbem.audit.tournaments.pairings import MOST_DRAWS
from pbem.audit.tournaments.record import FORMATS, Format
from pbem.engine.contract import BY_CHOICE, BY_LOT, SIDES_BY, UMPIRE, Json, Module
from pbem.engine.errors import SetupError
from pbem.errors import BadRequest
from pbem.host.creation.setup import set_up_game
from pbem.host.creation.terms import Terms, describe_terms
from pbem.host.model.records import HOST
from pbem.host.model.typed_text import holds_an_address, is_plain_text
from pbem.host.uploads.boxes import BoxChoice

LONGEST_TITLE, LONGEST_REASON = 80, 300
MOST_AT_ONCE = 6
FEWEST_JOIN_DAYS, MOST_JOIN_DAYS = 3, 30
TOURNAMENT_CLOCK = {"time": "7 days", "timeout": "forfeit"}
"""The clock's fields unless the organiser chooses a time, since one silent player would hold up all the others."""

Seeding = Literal["rating", "entry", "lot"]
SEEDINGS: dict[Seeding, str] = {"rating": "By rating", "entry": "In the order of entry", "lot": "By lot"}
_Word = TypeVar("_Word", bound=str)


class Regulations(msgspec.Struct, frozen=True):
    format: Format
    terms: Terms
    sign_up: bool
    """Whether any member may enter, and not only those invited."""
    seeding: Seeding
    at_once: int
    """The most games of it that a player has running."""
    join_days: int
    options: Json
    """As its games' logs have them."""
    seats: dict[str, str]
    """Each seat's side."""
    sides: tuple[str, str]


def read_regulations(module: Module, terms: Terms, box: BoxChoice | None, fields: Mapping[str, str]) -> Regulations:
    """Reads `format`, `entry`, `seeding`, `at-once` and `join-days` as they were typed. Raises `BadRequest`."""
    format = _one_of(fields, "format", FORMATS)
    if format == "round-robin" and terms.sides_by != BY_CHOICE:
        raise BadRequest("In a double round robin each pair plays both sides, so there is no lot and no bidding.")
    if format == "knockout" and terms.sides_by == BY_CHOICE:
        terms = replace(terms, options=terms.options | {SIDES_BY: BY_LOT})
    try:
        holders = dict.fromkeys(module.seats_for(terms.all_options).required, HOST)
        setup, _ = set_up_game(module, holders, terms.options, None, terms.clock, box)
    except SetupError as error:
        raise BadRequest(str(error)) from None
    sides = list(dict.fromkeys(setup.seats.values()))
    if len(sides) != 2 or UMPIRE in sides:
        raise BadRequest(f"A tournament needs a game of two sides and no umpire. This one has: {', '.join(sides)}.")
    return Regulations(
        format=format,
        terms=terms,
        sign_up=_one_of(fields, "entry", {"open": "", "invited": ""}) == "open",
        seeding=_one_of(fields, "seeding", SEEDINGS),
        at_once=_number(fields.get("at-once") or "2", "The games at a time", 1, MOST_AT_ONCE),
        join_days=_number(fields.get("join-days") or "7", "The days to join", FEWEST_JOIN_DAYS, MOST_JOIN_DAYS),
        options=setup.options,
        seats=dict(setup.seats),
        sides=(sides[0], sides[1]),
    )


def read_text(typed: str, what: str, longest: int) -> str:
    """A title or a reason, on one line."""
    text = " ".join(typed.split())
    if not text or len(text) > longest:
        raise BadRequest(f"Give {what} of 1 to {longest} characters.")
    if not is_plain_text(text):
        raise BadRequest(f"Give {what} that holds only text.")
    if holds_an_address(text):
        raise BadRequest(f"Give {what} with no e-mail address in it, since others will read it.")
    return text


def describe_regulations(regulations: Regulations, module: Module | None) -> str:
    """All that somebody agrees to by entering."""
    scoring = (
        f"Each pair plays both sides, and you have up to {regulations.at_once} of its games at a time. "
        "A win is 2 points and a draw 1."
        if regulations.format == "round-robin"
        else f"Seeding: {SEEDINGS[regulations.seeding].lower()}. A drawn game is played again, "
        f"and after {MOST_DRAWS} draws the better seed goes on."
    )
    said = (
        f"{FORMATS[regulations.format]}.",
        describe_terms(regulations.terms, module) if module else "Its module is no longer installed.",
        scoring,
        f"A game that you have not joined within {regulations.join_days} days is lost.",
        "The organiser and all entrants can read a game's log when it has ended." * (not regulations.terms.public),
    )
    return " ".join(filter(None, said))


def _one_of(fields: Mapping[str, str], name: str, choices: Mapping[_Word, str]) -> _Word:
    """By default, the first."""
    typed = fields.get(name, "").strip().lower()
    for choice in choices:
        if typed in ("", choice):
            return choice
    raise BadRequest(f"The {name} must be one of: {', '.join(choices)}.")


def _number(typed: str, what: str, least: int, most: int) -> int:
    if not (re.fullmatch("[0-9]{1,3}", typed := typed.strip()) and least <= int(typed) <= most):
        raise BadRequest(f"{what} must be a number from {least} to {most}.")
    return int(typed)
