"""A log as one reader may have it."""

from collections.abc import Sequence

from pbem.audit.events import Event


def export(events: Sequence[Event], side: str | None) -> bytes:
    """The whole file for a side, or with None a spectator: sealed while the game runs, open once it has ended."""
    opened = bool(events) and opens_the_log(events[-1])
    return b"".join((event if opened or event.is_for(side) else event.sealed()).line + b"\n" for event in events)


def opens_the_log(last: Event) -> bool:
    """A game that ends by being forked goes on elsewhere, so it keeps its secrets."""
    return last.head.type == "ended" and last.body is not None and last.body.get("reason") != "forked"
