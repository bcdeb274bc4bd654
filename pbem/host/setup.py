"""Checks a request for a new game, and signs its first event."""

import re
import secrets
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path

from pbem.audit.bodies import created_of
from pbem.audit.dice import Chains
from pbem.audit.keys import SigningKey
from pbem.audit.writer import Writer
from pbem.engine import registry
from pbem.engine.clock import MOST_DAYS, Clock
from pbem.engine.contract import Module
from pbem.engine.errors import SetupError
from pbem.engine.match import Match
from pbem.host.addresses import mailbox
from pbem.host.clock_words import TIMEOUTS
from pbem.host.errors import BadRequest
from pbem.host.rebuild import LiveGame, seat_in
from pbem.host.records import BOT, HOST

_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is easily read as another
_ID_LENGTH = 10


def new_game(
    module: Module,
    seats: Mapping[str, str],
    options: Mapping[str, object],
    folder: Path | None,
    key: SigningKey,
    now: datetime,
    clock: Clock | None,
) -> tuple[LiveGame, dict[str, str]]:
    """A game that is not stored yet, and who holds each seat: `BOT`, `HOST` or an address."""
    game = "".join(secrets.choice(_ID_LETTERS) for _ in range(_ID_LENGTH))
    writer = Writer(key, Chains(game, secrets.token_bytes(32)))
    try:
        settled, data = module.settle(options), module.load_data(folder)
        sides = registry.build(module, module.revision, settled, data).seats
        holders = _holders(module, sides, seats)
        first = writer.create(
            module=module.id, revision=module.revision, options=settled, data=data, seats=sides, now=now, clock=clock
        )
        # Logging sorts keys. Rules built from the log's own copy are the very rules that every replay will build.
        created = created_of(first)
        rules = registry.build(module, created.revision, created.options, created.data)
    except SetupError as error:
        raise BadRequest(str(error)) from None
    bots = frozenset(seat for seat, holder in holders.items() if holder == BOT)
    return LiveGame(game, module, created, first.receipt, bots, writer, Match(rules, clock=clock), first), holders


def read_clock(time: str, timeout: str = "", holiday_days: str = "") -> Clock | None:
    """From what a host types: `3d`, `36 hours`, `1 week` or `none`. What is left empty takes its default."""
    time, timeout, days = (each.strip().lower() for each in (time, timeout, holiday_days))
    if time in ("", "none"):
        if timeout not in ("", "wait"):
            raise BadRequest("With no time for a decision, time cannot run out. Choose a time too.")
        return None
    found = re.fullmatch(r"([0-9]{1,5})\s*(h|hours?|d|days?|w|weeks?)", time)
    hours = int(found[1]) * {"h": 1, "d": 24, "w": 168}[found[2][0]] if found else 0
    if not 1 <= hours <= MOST_DAYS * 24:
        raise BadRequest(
            f'The time for a decision cannot be "{time[:40]}". Give one such as 36h or 3d, up to {MOST_DAYS}d.'
        )
    rule = next((each for each in TIMEOUTS if each == (timeout or "wait")), None)
    if rule is None:
        raise BadRequest(f'A time-out cannot be "{timeout[:40]}". Choose from: {", ".join(TIMEOUTS)}.')
    if days and days not in map(str, range(MOST_DAYS + 1)):
        raise BadRequest(f"The days of holiday must be a number from 0 to {MOST_DAYS}.")
    return Clock(hours, rule, int(days)) if days else Clock(hours, rule)


def _holders(module: Module, wanted: Collection[str], given: Mapping[str, str]) -> dict[str, str]:
    holders: dict[str, str] = {}
    choices = f'an e-mail address, "{BOT}" for the computer, or "{HOST}" to keep it yourself'
    for typed, holder in given.items():
        seat = seat_in(module.title, wanted, typed)
        if seat in holders:
            raise BadRequest(f"The seat {seat} is given twice.")
        if (word := holder.strip().lower()) in (BOT, HOST):
            holders[seat] = word
        elif found := mailbox(holder):
            holders[seat] = found[1]
        elif word:
            raise BadRequest(f"{holder[:80]!r} is not an e-mail address. The seat {seat} needs {choices}.")
    if missing := [seat for seat in wanted if seat not in holders]:
        raise BadRequest(f"Nobody has the seat {' or '.join(missing)}. Each seat needs {choices}.")
    return {seat: holders[seat] for seat in wanted}
