"""One HTTP request to another server, with limits on its time and on the answer's size.

This loads tornado and asyncio, so import it in the function that makes the request.
"""

import asyncio
import logging
import socket
import ssl
import sys
from collections.abc import Mapping
from contextlib import closing
from typing import Any, NamedTuple

from tornado.httpclient import HTTPClientError
from tornado.httputil import HTTPInputError
from tornado.netutil import DefaultLoopResolver
from tornado.simple_httpclient import SimpleAsyncHTTPClient
from werkzeug.urls import iri_to_uri

from pbem.threads import in_thread

logging.getLogger("tornado.general").setLevel(logging.ERROR)  # it warns of failures that the caller is told of


class Answer(NamedTuple):
    status: int
    body: bytes | None
    """None if it was longer than allowed."""


class NoAnswer(Exception):
    """The request may or may not have arrived. The text is a few words on the cause, and never has the URL's path."""


def fetch(
    url: str,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    *,
    seconds: float,
    most_bytes: int,
    address: str | None = None,
    answer_headers: dict[str, str] | None = None,
) -> Answer:
    """POSTs `body`, or GETs if there is none. It follows no redirect, and uses no proxy.

    `seconds` covers everything from looking up the name to the answer's last byte. With `address`, it connects to that
    IP address and looks nothing up, but the certificate must still be for the URL's name. `answer_headers` is filled
    with those of the answer, under names in lower case.
    """
    status, received = 0, bytearray()

    # The answer is collected as it comes, so that the status of one that is too long is still known.
    def take_header(line: str) -> None:
        nonlocal status
        if line.startswith("HTTP/"):
            status = int(line.split()[1])
        elif answer_headers is not None and ":" in line:
            name, _, value = line.partition(":")
            answer_headers[name.lower()] = value.strip()

    def take_body(part: bytes) -> None:
        received.extend(part)
        if len(received) > most_bytes:
            raise HTTPInputError("too long")  # which hangs up

    async def exchange() -> None:
        resolver, uri = _FixedAddress(address=address) if address else None, iri_to_uri(url)
        with closing(
            SimpleAsyncHTTPClient(force_instance=True, resolver=resolver, max_body_size=sys.maxsize)
        ) as client:
            await client.fetch(
                uri,
                method="GET" if body is None else "POST",
                headers={"User-Agent": "pbem", **(headers or {})},
                body=body,
                connect_timeout=seconds + 1,  # to hang up once the caller has stopped waiting
                request_timeout=seconds + 1,
                follow_redirects=False,
                decompress_response=False,
                ssl_options=ssl.create_default_context() if uri.startswith("https:") else None,
                header_callback=take_header,
                streaming_callback=take_body,
                raise_error=False,
            )

    try:
        in_thread(lambda: asyncio.run(exchange())).result(seconds)
    except (OSError, HTTPClientError, HTTPInputError, ValueError) as error:
        if len(received) <= most_bytes:
            raise NoAnswer(_cause(error)) from None
    return Answer(status, bytes(received) if len(received) <= most_bytes else None)


class _FixedAddress(DefaultLoopResolver):
    def initialize(self, address: str) -> None:
        self._address = address

    async def resolve(
        self, host: str, port: int, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[tuple[int, Any]]:
        return await super().resolve(self._address, port, family)


def _cause(error: Exception) -> str:
    match error:
        case TimeoutError():
            return "no answer in time"
        case ssl.SSLCertVerificationError():
            return f"its certificate is not valid: {error.verify_message.rstrip('.')}"
        case ssl.SSLError():
            return "no secure connection"
        case OSError(strerror=str(words)):
            return words
        case ValueError():
            return "not a valid address"
    return "a broken answer"
