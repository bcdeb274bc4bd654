"""Amendments that the players are asked to agree, where the umpire cannot put a figure right by itself."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from pbem.engine.errors import Malformed
from pbem.engine.forms import write
from pbem.games.umpire.base import AnyContext, AnyRules
from pbem.games.umpire.history import FigureValues, changes, figures
from pbem.games.umpire.orders import Amend
from pbem.games.umpire.state import BaseState, Correction
from pbem.games.umpire.words import listed


class ProposedAmendment(NamedTuple):
    """The amendment that would apply all of a figure's corrections to its present value."""

    field: str
    label: str
    now: str
    value: str
    why: str
    due: bool

    @property
    def line(self) -> str:
        return write(Amend(self.field, self.value))

    @property
    def declining(self) -> str:
        """The amendment that leaves the figure as it is."""
        return write(Amend(self.field, self.now))


def request(ctx: AnyContext, field: str, by: int | str, why: str, number: int = 0) -> None:
    """Records a correction for the players to agree. `by` is what to add to a number, or else the new value."""
    ctx.kit.corrections.append(Correction(field, by, why, number, due=ctx.rules.errata.revision > 1))


def request_reversal(ctx: AnyContext, effects: Iterable[tuple[str, str, str]], why: str, number: int) -> None:
    """Asks to undo some effects. A number is moved back; any other figure is reset only if it has not changed since."""
    now = figures(ctx.rules, ctx.state)
    for key, before, after in effects:
        if before.removeprefix("-").isdigit():
            request(ctx, key, int(before) - int(after), why, number)
        elif now.get(key) == after:
            request(ctx, key, before, why, number)


def allow_for(ctx: AnyContext, before: FigureValues) -> None:
    """Reduces the open corrections by as much as an amendment has already moved their figures."""
    for key, old, new in changes(before, figures(ctx.rules, ctx.state)):
        for each in ctx.kit.corrections:
            if each.field == key and isinstance(each.by, int):
                each.by -= int(new) - int(old)
                break


def drop(ctx: AnyContext, field: str) -> None:
    ctx.kit.corrections = [each for each in ctx.kit.corrections if each.field != field]


def proposed(rules: AnyRules, state: BaseState) -> Iterator[ProposedAmendment]:
    """The amendments to propose, leaving out any that would change nothing or take a figure out of its range."""
    asked = state.kit.corrections
    for figure in rules.amendables(state) if asked else ():
        own, value = [each for each in asked if each.field == figure.key], figure.text
        for each in own:
            value = each.by if isinstance(each.by, str) else str(int(value) + each.by)
        if value != figure.text:
            with suppress(Malformed):
                figure.kind.read(value)
                why = " ".join(dict.fromkeys(each.why for each in own))
                yield ProposedAmendment(
                    figure.key, figure.label, figure.text, value, why, any(each.due for each in own)
                )


def unreported(rules: AnyRules, state: BaseState) -> Iterator[ProposedAmendment]:
    """The amendments to propose, for the figures that no waiting report amends."""
    return (each for each in proposed(rules, state) if not state.kit.is_reported(Amend(each.field, each.value).subject))


def announce(ctx: AnyContext, known: Iterable[ProposedAmendment]) -> None:
    """Reports the proposed amendments that are not among `known`, and drops corrections that no longer need one."""
    lines, now = {each.line for each in known}, list(proposed(ctx.rules, ctx.state))
    ctx.kit.corrections = [each for each in ctx.kit.corrections if any(each.field == left.field for left in now)]
    for why, new in groupby((each for each in now if each.line not in lines), key=lambda each: each.why):
        amendments = [f'"{each.line}" (it is {each.now})' for each in new]
        ctx.tell(f"{why} To put that right, send {listed(amendments)}.")
