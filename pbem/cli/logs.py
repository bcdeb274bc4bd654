"""Keeps secrets out of the server's log. The host, who reads it and may pass it on, may be a player."""

import logging
import re
import traceback
from collections.abc import Iterator

from pbem.cli.output import CONTROL
from pbem.engine.errors import SetupError
from pbem.engine.play.faults import RulesBug
from pbem.errors import HostError

_SECRET = re.compile(
    r"""(?ix)
    (?<!\S) \S*@\S*                                    # an address, or a URL with a login
    | (?<=password=) \S+
    | (?: (?<=/play/) | (?<=/signin/) | (?<=/confirm/) | (?<=/unsubscribe/) ) (?!<) \S+
    | [a-z2-7]{32,}                                    # a token
    """
)
_SAFE_ERRORS = (HostError, SetupError, OSError, ImportError, NameError)
"""Errors whose messages are public, or are about the machine. Any other may quote an order, a unit or a die."""


def log_to_stderr(*, tracebacks: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(tracebacks=tracebacks))
    logging.basicConfig(handlers=[handler])


class RedactingFormatter(logging.Formatter):
    """Removes addresses, tokens and game secrets. A server logs tracebacks; a single command prints one line."""

    def __init__(self, *, tracebacks: bool) -> None:
        super().__init__()
        self._tracebacks = tracebacks

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        if not self._tracebacks:
            return f"pbem: {_message(record)}" + (f" ({_describe_error(error)})" if error else "")
        return "".join((f"{self.formatTime(record)} {record.levelname} {_message(record)}", *_traceback(error)))


def _message(record: logging.LogRecord) -> str:
    given = record.args
    if isinstance(given, tuple):
        given = tuple(
            _safe_message(each) or type(each).__name__ if isinstance(each, Exception) else each for each in given
        )
    return _redact(str(record.msg) % given if given else str(record.msg))


def _traceback(error: BaseException | None) -> Iterator[str]:
    """The last error first, then each one's cause."""
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        yield f"\n{'Caused by ' * bool(seen)}{_describe_error(error)}"
        yield from (f"\n{frame.rstrip()}" for frame in traceback.format_tb(error.__traceback__))
        seen.add(id(error))
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _describe_error(error: BaseException) -> str:
    return ": ".join(filter(None, (type(error).__name__, _redact(_safe_message(error)))))


def _safe_message(error: BaseException) -> str:
    if isinstance(error, RulesBug):
        return "the rules failed"
    # The store and the notary word their own errors, and know no game's rules.
    ours = type(error).__module__.startswith(("pbem.store.", "pbem.notary."))
    return str(error) if ours or isinstance(error, _SAFE_ERRORS) else ""


def _redact(text: str) -> str:
    """Removes secrets, and line breaks so that a user's text cannot pass for another entry."""
    return _SECRET.sub("...", CONTROL.sub(" ", text).replace("\n", " "))
