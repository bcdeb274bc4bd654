"""`serve` and `worker` as real processes."""

import asyncio
import json
import re
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from pbem.cli import main
from pbem.host import Host, Settings
from pbem.host.accounts.limits import SIGN_INS_OF_A_CLIENT
from tests.support import toy
from tests.support.hosting import ANN, parsed, play, started, topic
from tests.support.serving import PATIENCE, TOY_PBEM, Server, process, run, serving
from tests.support.smtp import Inbox, smtp_server

pytestmark = pytest.mark.long

FORM = "application/x-www-form-urlencoded"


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
        invitation = next_mail(inbox).get_body(("plain",)).get_content()
        assert "You are invited" in invitation and "http" not in invitation  # no player could open a loopback link

        server.order(game, red["token"], "join my phrase")
        mail = next_mail(inbox)  # the bot has had its turn, or by great luck has won
        assert mail["PBEM-Receipt"] == server.view(game)["receipt"]
        assert server.view(game)["seq"] > 2

        server.process.send_signal(signal.SIGTERM)
        assert (server.process.communicate(timeout=PATIENCE)[1], server.process.returncode) == ("", 0)


@pytest.mark.parametrize(("proxy", "statuses"), [("127.0.0.1", [429, 303]), ("", [303, 303])])
def test_only_the_proxy_is_believed_about_a_client_and_a_new_link_needs_no_restart(
    home, monkeypatch, capsys, proxy, statuses
):
    monkeypatch.setenv("PBEM_PROXY", proxy)
    with serving(command=TOY_PBEM) as server, Host(Settings(home), toy.MODULES) as host:
        for number in range(SIGN_INS_OF_A_CLIENT.most):
            host.sign_ins.ask(f"n{number}@example.org", browser="b", client="192.0.2.1")
        assert main(["signin"]) == 0
        connection = HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
        connection.request("GET", urlsplit(capsys.readouterr().out.strip()).path)
        page = connection.getresponse()
        html = page.read().decode()
        assert "Sign in as the host" in html
        form = urlencode({"csrf_token": re.search(r'"csrf_token" value="(.*?)"', html)[1], "address": ANN})
        headers = {"Cookie": page.headers["Set-Cookie"].split(";")[0], "Content-Type": FORM}
        for claimed, status in zip(("192.0.2.2, 192.0.2.1", "192.0.2.2"), statuses, strict=True):
            connection.request("POST", "/signin", form, headers | {"X-Forwarded-For": claimed})
            answer = connection.getresponse()
            assert (answer.status, bool(answer.read())) == (status, True)
        connection.close()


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


def wait_until(done):
    deadline = time.monotonic() + PATIENCE
    while not done():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def refuses(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_sigterm_lets_the_order_and_the_mail_in_hand_finish(host, home, monkeypatch):
    in_hand, let_go, take = threading.Event(), threading.Event(), Inbox.handle_DATA

    async def take_slowly(inbox, server, session, envelope):
        in_hand.set()
        await asyncio.to_thread(let_go.wait, PATIENCE)
        return await take(inbox, server, session, envelope)

    monkeypatch.setattr(Inbox, "handle_DATA", take_slowly)
    game = started(host)
    headers = {"Authorization": f"Bearer {host.all_links(game)['red'].token}"}
    with smtp_server() as inbox:
        monkeypatch.setenv("PBEM_SMTP_URL", f"smtp://127.0.0.1:{inbox.port}")
        with (
            serving(command=TOY_PBEM, stderr=subprocess.PIPE) as server,
            closing(HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)) as client,
            closing(sqlite3.connect(home / "pbem.db", timeout=PATIENCE)) as rival,
        ):
            assert in_hand.wait(PATIENCE)
            rival.execute("BEGIN IMMEDIATE")  # so that the order cannot finish before the signal
            client.request("POST", f"/api/v1/games/{game}/orders", '{"text": "step"}', headers)
            server.process.send_signal(signal.SIGTERM)
            wait_until(lambda: refuses(server.port))
            rival.rollback()
            assert json.load(client.getresponse())["accepted"] == ["step"]
            assert server.process.poll() is None
            let_go.set()
            assert (server.process.communicate(timeout=PATIENCE)[1], server.process.returncode) == ("", 0)
    assert host.mail_queue().sent == len(inbox.envelopes) >= 1


def test_a_service_without_a_worker_shows_the_stall_keeps_its_limits_and_logs_no_secret(host, monkeypatch):
    monkeypatch.setenv("PBEM_RATE_LIMITS", "0.1")
    game = started(host)
    token = host.all_links(game)["red"].token
    with process("serve", "--port=0", "--no-worker", "--no-link", command=TOY_PBEM, stderr=subprocess.STDOUT) as child:
        server = Server(child, int(child.stdout.readline().rpartition(":")[2]), "")
        assert json.loads(server.get("/healthz"))["stalled"] == ["mail", "bots", "dice", "clocks", "outbox"]
        assert server.request("/healthz?strict")[0] == 503
        run("worker", "--once", command=TOY_PBEM)
        assert json.loads(server.get("/healthz?strict")) == {"status": "ok", "stalled": []}

        assert [server.request(f"/api/v1/games/{game}", "x")[0] for _ in range(5)][::4] == [401, 429]
        assert server.request(f"/api/v1/games/{game}/orders", token, {"text": "fail crash"})[0] == 422
        child.terminate()
        logged = child.stdout.read()
    assert "ZeroDivisionError" in logged and "toy.py" in logged
    assert not any(secret in logged for secret in ("/signin/", "fail crash", token))


def test_a_taken_port_is_explained_before_anything_is_made(capsys, home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 2
    assert f"Port {port} on 127.0.0.1 is taken" in capsys.readouterr().err
    assert not home.exists()
