"""Reads `if`, `else` and `plan` lines, whose text holds other orders. None of them ever reaches the log."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pbem.engine.errors import Malformed, Refusal
from pbem.engine.forms import ends_in_text, form_of, innermost, write
from pbem.engine.language.builtin_orders import Else, If, PlanLine, Try
from pbem.engine.language.conditions import EXAMPLE, outside_quotes, read_condition
from pbem.engine.orders import Order

Read = Callable[[str], tuple[Order, ...]]

MAX_BRANCHES_IN_LINE = 10
PLANNING_LINES = (If, Else, PlanLine)

_HEADING = re.compile(
    r"(?P<add>add )?(?:step )?(?:[0-9]{1,2} )?(?:for )?(?:(?:my|the|your) )?"
    r"(?:(?!(?:next|any|this) turn |in |turn [0-9])(?:next )?(?P<decision>[a-z][a-z-]{2,30}) )??"
    r"(?:(?:in |of )?(?:turn (?P<number>[1-9][0-9]{0,3})|(?P<which>next|any|this) turn) )?"
)
_COMMAND = re.compile(
    r"show|clear|pause|resume|drop [0-9]{1,3}|swap [0-9]{1,3} [0-9]{1,3}|version [0-9a-f]{1,16}|despite(?: [a-z]+)+"
)
_OTHER_WORDS = {"cancel": "clear", "delete": "clear", "off": "clear", "stop": "pause", "list": "show"}
_PLAN_USAGE = 'Write "plan" on a line of its own, and the orders below it. "help plan" has the rest.'


class Branch(NamedTuple):
    """An `if` or an `else`."""

    condition: str
    """Empty for a plain `else`."""
    body: str


class Heading(NamedTuple):
    """A `plan` line that begins a step."""

    decision: str
    turn: str
    """A number, `this`, `next` or `any`. Like `decision`, it is empty if it was left out."""
    adds: bool


def with_inner_orders(orders: tuple[Order, ...], read: Read) -> tuple[Order, ...]:
    """A line's orders, with any `if`, `else` or `plan` at its end checked and split up. Raises a `Refusal`."""
    *before, last = orders
    if isinstance(last, PlanLine):
        heading, inner = _plan_line(last.text, read)
        if not inner:
            return (*before, heading)
        before, last = [*before, heading, *inner[:-1]], inner[-1]
        if isinstance(last, PlanLine):
            raise Malformed('Begin each step with "plan" on a new line.')
    for _ in range(MAX_BRANCHES_IN_LINE):
        if not isinstance(last, If | Else):
            _expect_not_wrapped(last)
            return (*before, last)
        line, following = _branch_line(last, read)
        before.append(line)
        if following is None:
            return tuple(before)
        last = following
    raise Malformed(f'A line can hold at most {MAX_BRANCHES_IN_LINE} of "if" and "else".')


def branch_of(order: If | Else) -> Branch:
    text = order.text.lstrip(":, ")
    if isinstance(order, Else):
        if text.lower().split()[:1] != ["if"]:
            return Branch("", text)
        text = text[2:]
    if not (ends := outside_quotes(r"(?<![0-9]):|:(?![0-9]{2}\b)|(?<=[\s,])then\b:?", text)):
        raise Malformed(f"A colon must follow the condition. {EXAMPLE}")
    return Branch(text[: ends[0].start()].strip(" ,"), text[ends[0].end() :].strip())


def command_of(line: PlanLine) -> list[str]:
    """The words of a line such as `plan drop 2`. Empty for one that begins a step."""
    words = [word for word in _words(line.text).split() if word not in ("and", "with", "step")]
    words[:1] = [_OTHER_WORDS.get(word, word) for word in words[:1]]
    return words if _COMMAND.fullmatch(" ".join(words)) else []


def heading_of(line: PlanLine) -> Heading | None:
    found = None if command_of(line) else _HEADING.fullmatch(f"{_words(line.text)} ".lstrip())
    return found and Heading(found["decision"] or "", found["number"] or found["which"] or "", bool(found["add"]))


def takes_lines_below(order: object) -> bool:
    """Whether it is a `plan` line after which nothing is played at once."""
    return isinstance(order, PlanLine) and command_of(order)[:1] in ([], ["despite"])


def _words(text: str) -> str:
    return " ".join(re.sub(r"[,:.!*]", " ", text.partition("#")[0].lower()).split())


def _plan_line(text: str, read: Read) -> tuple[PlanLine, tuple[Order, ...]]:
    """The `plan` line alone, and the orders that follow on the same line."""
    if command := command_of(PlanLine(text)):
        return PlanLine(" ".join(command)), ()
    head, *rest = re.split("[:;]", text, maxsplit=1)
    if len(head.split()) == 1 or head.lower().startswith("step"):
        with suppress(Refusal):  # "plan pass", or a game's own "step"
            read(head)
            return PlanLine(), read(text)
    if heading_of(PlanLine(head)):
        return PlanLine(_words(head)), read(rest[0]) if rest and _words(rest[0]) else ()
    try:
        return PlanLine(), read(text)
    except Refusal as refusal:
        raise Malformed(f"{refusal} {_PLAN_USAGE}") from None


def _branch_line(order: If | Else, read: Read) -> tuple[If | Else, Order | None]:
    """The branch with its orders spelled out, and the `else` that follows on the same line, if one does."""
    condition, body = branch_of(order)
    if condition or isinstance(order, If):
        read_condition(condition)
    if not _words(body):
        raise Malformed(f"The orders that depend on it are missing. {EXAMPLE}")
    following: Order | None = None
    for found in outside_quotes(r"(?<=[\s;,])else\b", body)[:1]:
        before = read(head := body[: found.start()].rstrip(";, "))[-1]
        if isinstance(before, PLANNING_LINES) or not ends_in_text(before):
            body, following = head, Else(body[found.end() :].lstrip(":, "))
    orders = read(body)
    if isinstance(orders[-1], PLANNING_LINES):
        raise Malformed('An "if" holds only plain orders. Join conditions with "and", and give "plan" its own line.')
    _expect_not_wrapped(orders[-1])
    with suppress(Refusal):
        body = spelled if read(spelled := "; ".join(map(write, orders))) == orders else body
    if isinstance(order, If):
        return If(f"{condition}: {body}"), following
    return Else(f"if {condition}: {body}" if condition else body), following


def _expect_not_wrapped(order: Order) -> None:
    """Refuses `try if ...`, and the same of a game's own orders that hold another."""
    if isinstance(held := innermost(order), PLANNING_LINES):
        verb, inner = form_of(type(order)).verb, form_of(type(held)).verb
        raise Malformed(f'"{inner}" must begin its line. Put "{verb}" just before the order that it is for.')


def verbs_in(orders: Sequence[Order], read: Read) -> list[str]:
    """The verbs of the plain orders among these, and within them."""
    return [form_of(type(order)).verb for order in plain_orders(orders, read)]


def plain_orders(orders: Sequence[Order], read: Read) -> list[Order]:
    """The orders that these may come to, out of their `if`, `else` and `try`."""
    found: list[Order] = []
    for order in orders:
        if isinstance(order, If | Else):
            found += plain_orders(read(branch_of(order).body), read)
        else:
            found += plain_orders([order.order], read) if isinstance(order, Try) else [order]
    return found
