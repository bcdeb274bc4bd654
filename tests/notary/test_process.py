import random
import shutil
import socket
import threading
from contextlib import suppress

import pytest

from pbem.notary.client import NotaryClient, NotaryDown, NotaryRefused
from pbem.notary.ledger import Ledger
from tests.audit.kit import KEY, command_line
from tests.notary.kit import notary_process
from tests.support.serving import PATIENCE

pytestmark = pytest.mark.long


def test_killed_at_random_moments_it_keeps_every_answer(home):
    rng, given = random.Random(6), []
    for _ in range(3):
        with notary_process(home) as running, pytest.raises(NotaryDown):
            client = NotaryClient(running.url, KEY)
            notary = client.register(client.identity().key, "somegame", ["red"])
            if given:
                assert client.link(notary, "somegame", "all", len(given), f"{len(given):064x}") == given[-1]
                with pytest.raises(NotaryRefused):
                    client.link(notary, "somegame", "all", len(given), "f" * 64)
            killer = threading.Timer(rng.uniform(0, 0.1), running.process.kill)
            while True:
                given.append(client.link(notary, "somegame", "all", len(given) + 1, f"{len(given) + 1:064x}"))
                if killer.ident is None:
                    killer.start()
    assert len(given) >= 3


def test_it_refuses_a_large_request_unread_and_answers_the_one_in_hand_before_it_stops(home):
    head = "POST /v1/links HTTP/1.1\r\nContent-Length: {}\r\nExpect: 100-continue\r\n\r\n"
    with notary_process(home) as running:
        address = ("127.0.0.1", running.port)
        with socket.create_connection(address, PATIENCE) as line, line.makefile("rb") as answer:
            line.sendall(head.format(10**6).encode())
            assert b" 413 " in answer.readline()
        with socket.create_connection(address, PATIENCE) as line, line.makefile("rb") as answer:
            line.sendall(head.format(2).encode())
            assert b" 100 " in answer.readline()
            running.process.terminate()
            with suppress(ConnectionError):
                while True:
                    socket.create_connection(address, PATIENCE).close()
            line.sendall(b"{}")
            assert b"HTTP/1.1 400 " in answer.read()
        assert running.process.wait(PATIENCE) == 0


def test_after_a_restore_it_starts_only_once_told_so(home, tmp_path, monkeypatch, capsys):
    pbem = command_line(monkeypatch, capsys)
    assert pbem("notary", "--restored")[0] == 2
    ledger = Ledger(home / "notary")
    shutil.copy(home / "notary" / "notary.db", tmp_path)
    assert pbem("notary", "--moved")[0] == 0
    shutil.copy(tmp_path / "notary.db", home / "notary")
    status, _, errors = pbem("notary", "--port", 0)
    assert status == 1 and "pbem notary --restored" in errors
    assert pbem("notary", "--restored")[:2] == (0, "The notary will serve new games only. Earlier games given up: 0.\n")
    ledger.check()
