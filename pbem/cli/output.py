"""A command's output: text or one JSON object, and an exit status. Never a traceback."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import StringIO, TextIOWrapper

import click
import msgspec

from pbem.cli import system
from pbem.engine.errors import SetupError
from pbem.errors import BadRequest, HostError, Misconfigured, NoSuchGame

DONE = 0
REFUSED = 1
"""Refused, or failed to verify."""
BAD_USAGE = 2
"""Wrong arguments or settings, or unreadable input."""

CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"  # C0 and C1 controls, but for tab and line feed
    r"\u2028\u2029"  # line and paragraph separators
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"  # text direction, which can make a line read as another
)

json_option = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    callback=lambda context, option, given: context.meta.update(json=given),
    help="Print one JSON object and nothing else.",
)
"""A command with this option gives its result both to `say` and to `say_json`, and only one of them prints it."""


class CommandError(Exception):
    """Ends a command with a message: on standard error, or as `{"error": message}` under --json."""

    def __init__(self, message: str, status: int = BAD_USAGE) -> None:
        super().__init__(message)
        self.status = status


def wants_json() -> bool:
    context = click.get_current_context(silent=True)
    return bool(context and context.meta.get("json"))


def say(text: str = "", *, err: bool = False) -> None:
    """Prints and flushes text, under --json only to standard error. Players wrote some, so controls are replaced."""
    if err or not wants_json():
        print(CONTROL.sub("\ufffd", text), file=sys.stderr if err else sys.stdout, flush=True)


def say_json(value: object) -> None:
    if wants_json():
        print_json(value)


def print_json(value: object) -> None:
    """Prints dicts, lists and structs as one line of JSON, in ASCII so that any console carries it."""
    print(json.dumps(msgspec.to_builtins(value)), flush=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the share done, from 0 to 1. The bar shows only on a terminal."""
    shown = 0

    def advance(done: float) -> None:
        nonlocal shown
        bar.update(int(done * 100) - shown)
        shown = int(done * 100)

    with click.progressbar(length=100, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield advance
        advance(1)


def run(command: Callable[[], int], *, as_json: bool) -> int:
    """Runs a command, and turns whatever it raises into a message and an exit status."""
    system.prepare()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            status = command()
        except BrokenPipeError:
            raise
        except (Exception, KeyboardInterrupt) as error:
            message, status = _explain(error)
            if as_json:
                print_json({"error": message})
            elif isinstance(error, click.ClickException):
                error.show(shown := StringIO())
                say(shown.getvalue().rstrip(), err=True)
            else:
                say(f"pbem: {message}", err=True)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would complain of the same stream.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            say(f"pbem: The output could not be written: {error.strerror}.", err=True)
        return REFUSED
    return status


def _explain(error: BaseException) -> tuple[str, int]:
    match error:
        case CommandError():
            return str(error), error.status
        case click.ClickException():
            return error.format_message(), BAD_USAGE
        case click.Abort() | KeyboardInterrupt():
            return "Interrupted.", REFUSED
        case SetupError() | Misconfigured() | BadRequest() | NoSuchGame():
            return str(error), BAD_USAGE
        case HostError():
            return str(error), REFUSED
        case OSError(filename=str() | os.PathLike() as name):
            return f"{os.fspath(name)}: {error.strerror}.", BAD_USAGE
    return f"Something went wrong inside pbem: {type(error).__name__}: {error}", REFUSED
