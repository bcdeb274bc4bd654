"""The HTTP server. One event loop keeps all the connections, and a few threads run the app for whole requests."""

import asyncio
import errno
import logging
import socket
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, TypeVar

from flask import Flask

from pbem.cli import wsgi
from pbem.cli.http_connection import Connection, Serving
from pbem.cli.output import CommandError
from pbem.threads import settle

THREADS = 8
GRACE_SECONDS = 20
"""How long a server that is stopping waits for the requests in hand."""

_CONNECTIONS = 500
_LARGEST_HEADERS = 2**16
_POLL_SECONDS = 0.2

_T = TypeVar("_T")
_Job = tuple[Callable[[], Any], Future[Any]]

_log = logging.getLogger(__name__)


def listen(address: str, port: int) -> socket.socket:
    """Opens the listening socket, on IPv4 if the name has both kinds of address."""
    try:
        found = socket.getaddrinfo(address.strip("[] "), port, type=socket.SOCK_STREAM)
        family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
        return socket.create_server(place[:2], family=family)
    except UnicodeError:
        raise CommandError(f'"{address}" is not an address to listen on.') from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} on {address} is taken. Stop what uses it, or choose another by --port."
            ) from None
        raise CommandError(f"Cannot listen on {address}, port {port}: {error.strerror}.") from None


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


class HttpServer:
    def __init__(
        self,
        app: Flask,
        listener: socket.socket,
        proxy: str | None,
        stopping: Callable[[], bool],
        *,
        larger: Callable[[Flask, str, Mapping[str, str]], int] = lambda app, path, headers: 0,
        idle_seconds: float = 120,
    ) -> None:
        """`larger` gives the bytes that a request may have, if that is more than the app's usual limit."""
        self._listener, self._stopping, self._idle_seconds = listener, stopping, idle_seconds
        self._connections: dict[asyncio.Task[None], Connection] = {}
        self._stopped = False
        self._threads = threads = _Threads()
        usual: int = app.config["MAX_CONTENT_LENGTH"]
        self._serving = Serving(
            environ_of=partial(wsgi.environ_of, own_address=listener.getsockname()[:2], proxy=proxy),
            answer=lambda environ: threads.run(lambda: wsgi.call(app, environ)),
            largest_headers=_LARGEST_HEADERS,
            usual_body=usual,
            largest_body=lambda path, headers: threads.run(lambda: max(usual, larger(app, path, headers))),
            stopping=lambda: self._stopped,
        )

    def run(self) -> None:
        """Serves until `stopping`. Then it closes the listener, and answers the requests that it has."""
        # Windows' default loop cannot watch a socket.
        with self._threads, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()
        self._listener.setblocking(False)
        while not self._stopping():
            loop.add_reader(self._listener, self._accept)
            await asyncio.sleep(_POLL_SECONDS)
            for connection in self._connections.values():
                if connection.silent_seconds() > self._idle_seconds:
                    connection.drop()
        self._stopped = True
        self._accept()  # those that the system has already accepted for us
        loop.remove_reader(self._listener)
        self._listener.close()
        deadline = time.monotonic() + GRACE_SECONDS
        while (busy := self._busy()) and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS / 10)
        if busy:
            _log.warning("Requests cut off after %d seconds: %d.", GRACE_SECONDS, busy)
        for connection in self._connections.values():
            connection.drop()

    def _accept(self) -> None:
        """Takes the connections that wait. With no room, or no file descriptor, it pauses until the next poll."""
        with suppress(OSError):
            while len(self._connections) < _CONNECTIONS:
                try:
                    client, (peer, *_) = self._listener.accept()
                except (BlockingIOError, ConnectionError):
                    return
                connection = Connection(client, peer, self._serving)
                task = asyncio.create_task(connection.serve())
                self._connections[task] = connection
                task.add_done_callback(self._connections.pop)
        asyncio.get_running_loop().remove_reader(self._listener)

    def _busy(self) -> int:
        """Counts the connections with a request under way, or likely to follow because they were active just now."""
        connections = self._connections.values()
        return sum(each.stream.under_way or each.silent_seconds() < _POLL_SECONDS for each in connections)


class _Threads:
    """A pool whose threads, unlike a `ThreadPoolExecutor`'s, do not keep the process alive for a request that hangs.

    A job goes to the thread that was busy last, which is quicker than taking the threads in turn.
    """

    def __init__(self) -> None:
        self._idle: list[SimpleQueue[_Job | None]] = []
        """The queue on which each idle thread waits."""
        self._waiting: deque[_Job | None] = deque()
        """The jobs that found no thread idle. None ends a thread."""
        self._lock = Lock()

    def __enter__(self) -> None:
        for number in range(THREADS):
            Thread(target=self._work, name=f"http {number}", daemon=True).start()

    def __exit__(self, *error: object) -> None:
        for _ in range(THREADS):
            self._give(None)

    def run(self, job: Callable[[], _T]) -> asyncio.Future[_T]:
        outcome = Future[_T]()
        self._give((job, outcome))
        return asyncio.wrap_future(outcome)

    def _give(self, job: _Job | None) -> None:
        with self._lock:
            if self._idle:
                self._idle.pop().put(job)
            else:
                self._waiting.append(job)

    def _take(self, own: SimpleQueue[_Job | None]) -> _Job | None:
        with self._lock:
            if self._waiting:
                return self._waiting.popleft()
            self._idle.append(own)
        return own.get()

    def _work(self) -> None:
        for job, outcome in iter(partial(self._take, SimpleQueue()), None):
            settle(outcome, job)
