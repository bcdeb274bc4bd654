"""Shows how long work is getting on, but only on a terminal and only once it has proved long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

_SECONDS_BETWEEN = 0.25


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share done, from 0 to 1. The line is wiped at the end."""
    on_terminal = sys.stderr.isatty()
    drawn_at, line = monotonic(), ""

    def draw(done: float) -> None:
        nonlocal drawn_at, line
        if on_terminal and (now := monotonic()) - drawn_at >= _SECONDS_BETWEEN:
            drawn_at, line = now, f"{label} [{'#' * int(done * 30):-<30}] {done:4.0%}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
