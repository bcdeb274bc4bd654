"""`serve` and `worker` as real processes."""

import json
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import pytest

from pbem.cli import main
from pbem.host.service import Host
from pbem.host.settings import Settings
from tests import toy
from tests.hosting import ANN, parsed, play, topic
from tests.serving import PATIENCE, TOY_PBEM, process, run, serving
from tests.smtp import smtp_server


@pytest.fixture
def inbox(monkeypatch):
    with smtp_server() as inbox:
        monkeypatch.setenv("PBEM_SMTP_URL", f"smtp://127.0.0.1:{inbox.port}")
        yield inbox


def next_mail(inbox):
    return parsed(inbox.arrivals.get(timeout=PATIENCE).content)


def test_a_server_signs_the_host_in_plays_bots_sends_mail_and_stops_cleanly(inbox):
    with serving(command=TOY_PBEM, stderr=subprocess.PIPE) as server:
        address = f"http://127.0.0.1:{server.port}"
        assert server.sign_in.startswith(f"{address}/signin/")
        server.get(urlsplit(server.sign_in).path)
        server.get("/healthz")

        new = ("new", "race", "--seat", f"red={ANN}", "--seat", "blue=bot", "--option", "first=blue", "--json")
        made = json.loads(run(*new, command=TOY_PBEM))
        game, red = made["game"], made["seats"]["red"]
        assert red["url"] == f"{address}/play/{red['token']}"
        assert red["url"] in next_mail(inbox).get_body(("plain",)).get_content()

        server.order(game, red["token"], "join my phrase")
        mail = next_mail(inbox)  # the bot has had its turn, or by great luck has won
        assert mail["PBEM-Receipt"] == server.view(game)["receipt"]
        assert server.view(game)["seq"] > 2

        server.process.send_signal(signal.SIGTERM)
        assert (server.process.communicate(timeout=PATIENCE)[1], server.process.returncode) == ("", 0)


def test_a_worker_does_what_other_processes_left_and_stops_cleanly(inbox, home):
    with process("worker", command=TOY_PBEM, stderr=subprocess.PIPE) as worker:
        assert "running" in worker.stdout.readline()
        with Host(Settings(home), toy.MODULES) as host:
            game = host.create("race", {"red": ANN, "blue": "host"})
            play(host, game, "red", "join a")
            play(host, game, "blue", "join b")
        assert topic(next_mail(inbox)) == "invited"
        assert topic(next_mail(inbox)) == "your turn"
        worker.send_signal(signal.SIGTERM)
        assert (worker.communicate(timeout=PATIENCE)[1], worker.returncode) == ("", 0)


def test_a_taken_port_is_explained_before_anything_is_made(capsys, home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 2
    assert f"Port {port} on 127.0.0.1 is taken" in capsys.readouterr().err
    assert not home.exists()
