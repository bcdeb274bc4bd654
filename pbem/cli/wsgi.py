"""Calls a WSGI app for a request that has arrived whole, and keeps the answer until the client has taken it."""

import logging
import re
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple
from urllib.parse import unquote
from wsgiref.types import WSGIApplication, WSGIEnvironment

from tornado.httputil import HTTPHeaders, RequestStartLine, ResponseStartLine, format_timestamp
from werkzeug.exceptions import InternalServerError
from werkzeug.wsgi import ClosingIterator

IN_MEMORY_BYTES = 2**19
"""A larger body, of a request or of an answer, waits in a temporary file."""

_TARGET = re.compile(r"(?:https?://[^/?#]*)?/*([^?#]*)\??([^#]*)")
_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([^:]*):\d+")

_date = lru_cache(maxsize=1)(format_timestamp)
"""The Date header, which is written once in a second."""

_log = logging.getLogger(__name__)


class Response(NamedTuple):
    start: ResponseStartLine
    headers: HTTPHeaders
    body: IO[bytes]


def environ_of(
    start: RequestStartLine, headers: HTTPHeaders, peer: str, own_address: tuple[str, int], proxy: str | None
) -> WSGIEnvironment:
    """All but the body and its length."""
    target = _TARGET.match(start.path)
    assert target  # every part of the pattern is optional
    # A name with an underscore could pass for one with a hyphen, which the proxy would have replaced.
    environ: WSGIEnvironment = {
        f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers.items() if "_" not in name
    }
    environ.pop("HTTP_CONTENT_LENGTH", None)
    environ.pop("HTTP_TRANSFER_ENCODING", None)
    forwarded_for = environ.pop("HTTP_X_FORWARDED_FOR", "")
    environ |= {
        "REQUEST_METHOD": start.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": "/" + unquote(target[1], "latin-1"),
        "QUERY_STRING": target[2],
        "CONTENT_TYPE": environ.pop("HTTP_CONTENT_TYPE", ""),
        "REMOTE_ADDR": _last_address(forwarded_for) if forwarded_for and peer == proxy else peer,
        "SERVER_NAME": own_address[0],
        "SERVER_PORT": str(own_address[1]),
        "SERVER_PROTOCOL": start.version,
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": False,
        "wsgi.run_once": False,
    }
    return environ


def _last_address(forwarded_for: str) -> str:
    """Only the header's last address was written by the proxy. Some proxies add the port."""
    last = forwarded_for.rpartition(",")[2].strip(' \t"')
    found = _WITH_PORT.fullmatch(last)
    return (found[1] or found[2] or "") if found else last


def call(app: WSGIApplication, environ: WSGIEnvironment) -> Response:
    """Runs the app to the end of its answer, so that a slow client holds no thread."""
    try:
        return _call(app, environ)
    except Exception:
        _log.exception("A request could not be answered.")
        return _call(InternalServerError(), environ)


def _call(app: WSGIApplication, environ: WSGIEnvironment) -> Response:
    body = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 - whoever sends it closes it
    status, headers = "", HTTPHeaders()

    def write(part: bytes) -> None:
        if len(part) > IN_MEMORY_BYTES:
            body.rollover()  # or it would first be copied in memory
        body.write(part)

    def start_response(line: str, fields: list[tuple[str, str]], error: Any = None) -> Callable[[bytes], None]:
        nonlocal status, headers
        status, headers = line, HTTPHeaders(Server="pbem", Date=_date(int(time.time())))
        for name, value in fields:
            headers.add(name, value.strip())
        return write

    try:
        with closing(ClosingIterator(app(environ, start_response))) as parts:
            for part in parts:
                write(part)
        code, _, reason = status.partition(" ")
        if code not in ("204", "304") and environ["REQUEST_METHOD"] != "HEAD":
            headers["Content-Length"] = str(body.tell())
        body.seek(0)
    except BaseException:
        body.close()
        raise
    return Response(ResponseStartLine("HTTP/1.1", int(code), reason), headers, body)
