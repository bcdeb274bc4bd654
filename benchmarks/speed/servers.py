"""Servers in processes of their own on the loopback address, and a client for them."""

import json
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from time import perf_counter

from benchmarks.speed.rehearsal import Move, Script


class WrongAnswer(Exception):
    pass


class Client:
    """One connection, kept open."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=60)
        self.answer = b""

    def close(self) -> None:
        self._connection.close()

    def request(self, path: str, headers: Mapping[str, str], body: bytes | None = None) -> float:
        """The seconds until the whole answer has come."""
        start = perf_counter()
        self._connection.request("GET" if body is None else "POST", path, body, headers)
        response = self._connection.getresponse()
        self.answer = response.read()
        seconds = perf_counter() - start
        if response.status != 200:
            raise WrongAnswer(f"{path} was answered with {response.status}: {self.answer[:300]!r}")
        return seconds

    def post(self, path: str, move: Move) -> float:
        headers = {
            "Authorization": f"Bearer {move.token}",
            "Idempotency-Key": secrets.token_hex(16),
            "Content-Type": "application/json",
        }
        return self.request(path, headers, json.dumps({"text": move.text, "stamp": move.stamp}).encode())

    def order(self, game: str, move: Move) -> float:
        return self.post(f"/api/v1/games/{game}/orders", move)

    def play(self, script: Script) -> list[float]:
        times = [self.order(script.game, move) for move in script.moves]
        self.expect_end(script)
        return times

    def expect_end(self, script: Script) -> None:
        if (seq := json.loads(self.answer)["view"]["seq"]) != script.moves[-1].seq:
            raise WrongAnswer(f"Game {script.game} stands at event {seq}, not {script.moves[-1].seq}.")


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    def client(self) -> AbstractContextManager[Client]:
        return closing(Client(self.port))

    def peak_megabytes(self) -> float | None:
        """None except on Linux."""
        status = Path(f"/proc/{self.pid}/status")
        found = re.search(r"VmHWM:\s*(\d+) kB", status.read_text()) if status.exists() else None
        return int(found[1]) * 1024 / 1e6 if found else None


def site(home: Path, *, worker: bool = True) -> AbstractContextManager[Server]:
    """The real `pbem serve`, with none of the user's own settings and no limit on a client's rate."""
    return _running(["pbem", "serve", "--port", "0", "--no-link", *["--no-worker"] * (not worker)], home)


def bare(home: Path) -> AbstractContextManager[Server]:
    return _running(["benchmarks.speed.bare", str(home)], home)


@contextmanager
def _running(module: Sequence[str], home: Path) -> Iterator[Server]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PBEM_")}
    with subprocess.Popen(
        [sys.executable, "-m", *module],
        cwd=Path(__file__).parents[2],
        env=environment | {"PBEM_HOME": str(home), "PBEM_RATE_LIMITS": "off"},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert process.stdout
            found = re.search(r"serving on http://127\.0\.0\.1:(\d+)", process.stdout.readline())
            if found is None:
                raise RuntimeError(f"{module[0]} did not start.")
            yield Server(int(found[1]), process.pid)
        finally:
            process.terminate()
