"""Posts one request to a webhook. Of the answer, only its status and its Retry-After are looked at."""

import re
import socket
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Literal, NamedTuple

from pbem.host.webhooks.payloads import WebhookRequest
from pbem.host.webhooks.public_addresses import checked_address
from pbem.host.webhooks.urls import WebhookUrl
from pbem.threads import in_thread

PATIENCE_SECONDS = 10
"""For looking the name up, and again for the request."""
LONGEST_WAIT = timedelta(days=1)
"""The most that a Retry-After is believed."""

_USUAL_WAIT, _SHORTEST_WAIT = timedelta(minutes=5), timedelta(seconds=1)
_MOST_BYTES = 16_384


class DeliveryResult(NamedTuple):
    kind: Literal["delivered", "busy", "failed", "dead"]
    trouble: str | None = None
    """A fixed sentence of ours, since the player reads it."""
    wait: timedelta = timedelta()
    """How long a busy service wants to be left alone."""


UNREACHABLE = DeliveryResult("failed", "The service could not be reached.")


def deliver(url: WebhookUrl, request: WebhookRequest, failures: int, now: datetime) -> DeliveryResult:
    """Looks the name up afresh, and connects to the very address that it has checked."""
    from pbem.http_client import NoAnswer, fetch

    if not (addresses := _addresses_of(url)):
        return UNREACHABLE
    if not (address := checked_address(addresses, failures)):
        return DeliveryResult(
            "failed", "The service's name leads to an address that is not public, so nothing was sent."
        )
    headers: dict[str, str] = {}
    try:
        status, _ = fetch(
            *request, seconds=PATIENCE_SECONDS, most_bytes=_MOST_BYTES, address=address, answer_headers=headers
        )
    except NoAnswer:
        return UNREACHABLE
    if 200 <= status < 300:
        return DeliveryResult("delivered")
    if status == 429:
        return DeliveryResult(
            "busy", "The service has asked us to wait.", retry_after(headers.get("retry-after", ""), now)
        )
    if 300 <= status < 500 and status != 408:
        return DeliveryResult("dead", "The service refuses it. It may have been deleted there, or copied wrongly.")
    return UNREACHABLE


def retry_after(header: str, now: datetime) -> timedelta:
    """The header has seconds or a date. ntfy sends none."""
    wait = _USUAL_WAIT
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", header):
        wait = timedelta(seconds=float(header))
    else:
        with suppress(ValueError, OverflowError):
            wait = parsedate_to_datetime(header).replace(tzinfo=UTC) - now
    return min(max(wait, _SHORTEST_WAIT), LONGEST_WAIT)


def _addresses_of(url: WebhookUrl) -> list[str]:
    """Empty if the look-up fails. It runs in a thread, since it has no time limit of its own."""
    look_up = in_thread(lambda: socket.getaddrinfo(url.host, url.port, type=socket.SOCK_STREAM))
    try:
        return [str(answer[4][0]) for answer in look_up.result(PATIENCE_SECONDS)]
    except (OSError, UnicodeError):  # which a time-out is too
        return []
