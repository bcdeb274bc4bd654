"""Reads a clock as a person chooses it, in a form or on the command line."""

import re
from collections.abc import Mapping

from pbem.engine.play.clock import MOST_DAYS, ClockSettings, span_text
from pbem.errors import BadRequest
from pbem.host.wording.clocks import TIMEOUTS

CLOCK_FIELDS = ("time", "timeout", "holidays", "increment", "bank", "weekends")
"""The names of the form's fields and of the command line's flags, in the order that `clock_from` reads them."""


def clock_from(fields: Mapping[str, str]) -> ClockSettings | None:
    """Times are written as `3d`, `36 hours`, `1 week` or `none`. What is left empty takes its default."""
    time, timeout, holidays, increment, bank, weekends = (fields.get(name, "").strip().lower() for name in CLOCK_FIELDS)
    hours = _hours(time, "The time for a decision")
    earned, most = _hours(increment, "The time added for a move"), _hours(bank, "The most time that can be saved")
    if weekends not in ("", "count", "off"):
        raise BadRequest(f'Weekends cannot be "{weekends[:40]}". Choose from: count, off.')
    if not hours:
        if timeout not in ("", "wait") or earned or most or weekends == "off":
            raise BadRequest("With no time for a decision, time cannot run out. Choose a time too.")
        return None
    rule = next((each for each in TIMEOUTS if each == (timeout or "wait")), None)
    if rule is None:
        raise BadRequest(f'A time-out cannot be "{timeout[:40]}". Choose from: {", ".join(TIMEOUTS)}.')
    if holidays and holidays not in map(str, range(MOST_DAYS + 1)):
        raise BadRequest(f"The days of holiday must be a number from 0 to {MOST_DAYS}.")
    if bool(earned) != bool(most):
        raise BadRequest(
            "A bank needs both the time added for a move and the most that can be saved, such as 1d and 7d."
        )
    if most and most < (least := max(hours, earned)):
        raise BadRequest(
            f"The most time that can be saved must be at least {span_text(least)}, "
            "to hold what a player begins with and what a move adds."
        )
    days = int(holidays) if holidays else ClockSettings(hours).holiday_days
    return ClockSettings(hours, rule, days, earned, most, weekends == "off")


def _hours(typed: str, what: str) -> int:
    """0 for none."""
    if typed in ("", "none"):
        return 0
    found = re.fullmatch(r"\+?([0-9]{1,5})\s*(h|hours?|d|days?|w|weeks?)", typed)
    hours = int(found[1]) * {"h": 1, "d": 24, "w": 168}[found[2][0]] if found else 0
    if not 1 <= hours <= MOST_DAYS * 24:
        raise BadRequest(f'{what} cannot be "{typed[:40]}". Give one such as 36h or 3d, up to {MOST_DAYS}d.')
    return hours
