"""Checks that a module's newest rules can take over a game of each earlier revision."""

import random
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from pbem.conformance.probing import Nonconforming
from pbem.conformance.selfplay import Selfplay, SelfplayFailed, logged_data
from pbem.engine import registry
from pbem.engine.contract import Module, Rules
from pbem.engine.errors import SetupError
from pbem.engine.language import builtin_orders
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.known_match import no_dice
from pbem.engine.play.match import Match

_MOST_EVENTS = 1000
"""How many events are played under each earlier revision."""


class _Enough(Exception):
    pass


def check_errata(module: Module) -> None:
    for erratum in module.errata.since(0):
        if not 2 <= erratum.revision <= module.revision:
            raise Nonconforming(
                f'The erratum "{erratum.text}" is for revision {erratum.revision}. '
                f"It must be for one after the first, and the module's newest is {module.revision}."
            )
        if not erratum.text.strip():
            raise Nonconforming(f"An erratum of revision {erratum.revision} has no sentence for the players.")


def check_upgrades(
    module: Module,
    options: Mapping[str, object],
    seats: Collection[str],
    every: int,
    seed: int,
    probe: Callable[[Match], None],
) -> None:
    """Plays a game under each earlier revision, and probes an upgraded copy of about one position in `every`."""
    newest = registry.build(module, module.revision, module.settle(options), logged_data(module), seats)
    chance = random.Random(seed)

    def watch(match: Match) -> None:
        if match.seq > _MOST_EVENTS:
            raise _Enough
        if match.status == "playing" and chance.randrange(every) == 0:
            where = f"Seed {seed}, upgraded from revision {match.rules.revision} after event {match.seq}"
            try:
                probe(upgraded_copy(match, newest))
            except Nonconforming as fault:
                raise Nonconforming(f"{where}: {fault}") from fault
            except Exception as error:
                cause = error.__cause__ if isinstance(error, RulesBug) else error
                raise Nonconforming(f"{where}: the rules failed with {cause!r}") from error

    for revision in range(1, module.revision):
        try:
            Selfplay(replace(module, revision=revision), options, seats=seats).play(seed, watch)
        except SetupError:
            continue  # its games had other options or data, which their logs carry
        except SelfplayFailed as failure:
            if isinstance(failure.__cause__, Nonconforming):  # an earlier revision's own faults must stay as they are
                raise failure.__cause__ from failure.__cause__.__cause__


def upgraded_copy(match: Match, rules: Rules[Any]) -> Match:
    """A copy of the match after every side has agreed to upgrade. Raises `RulesBug` if the new rules fail."""
    copy = match.copy()
    out = copy.meta.dropped_out
    first, *others = sorted({side: seat for seat, side in rules.seats.items()}.items(), key=lambda each: each[0] in out)
    copy.play(first[1], builtin_orders.OfferUpgrade(rules.revision), "api", no_dice)
    for _, seat in others:
        copy.play(seat, builtin_orders.AcceptUpgrade(rules.revision), "api", no_dice)
    copy.upgrade(rules)
    return copy
