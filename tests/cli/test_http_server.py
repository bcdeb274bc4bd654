"""Large requests, slow clients and stopping, over real sockets."""

import json
import re
import socket
import threading
import tracemalloc
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPResponse
from types import SimpleNamespace

import pytest
from flask import Flask, Response, request

from pbem.audit.reader import MAX_LOG
from pbem.cli import http_connection, http_server
from pbem.cli.http_server import HttpServer
from pbem.web import create_app
from pbem.web.upload_limit import FORM_BYTES, allowed_for_upload
from tests.support.hosting import started
from tests.support.serving import PATIENCE


@pytest.fixture
def stop():
    return threading.Event()


@pytest.fixture
def address(host, stop):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = HttpServer(create_app(host), listener, None, stop.is_set, larger=allowed_for_upload)
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        yield listener.getsockname()
        stop.set()
        thread.join(PATIENCE)
        assert not thread.is_alive()


def announce(address, path, size, cookie="", token=""):
    """Sends only the headers, and gives the first status: 100 if the server wants the body."""
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\nCookie: {cookie}\r\n"
    head += f"Authorization: Bearer {token}\r\n" if token else ""
    head += "Content-Type: multipart/form-data; boundary=x\r\nExpect: 100-continue\r\n\r\n"
    with socket.create_connection(address, PATIENCE) as line, line.makefile("rb") as answer:
        line.sendall(head.encode())
        return int(answer.readline().split()[1])


def test_only_an_import_by_somebody_signed_in_may_be_large(address, host):
    cookie = f"pbem-account={host.sign_ins.by_link(host.sign_in_link().token)}"
    assert announce(address, "/signin", 1_000_000) == 100
    assert announce(address, "/signin", 1_000_001, cookie) == 413
    assert announce(address, "/import", MAX_LOG + FORM_BYTES, cookie) == 100
    assert announce(address, "/import", MAX_LOG + FORM_BYTES + 1, cookie) == 413
    assert announce(address, "/import", 1_000_001, "pbem-account=forged") == 303


def test_only_a_player_may_send_a_large_file(address, host):
    token = host.all_links(game := started(host))["red"].token
    assert announce(address, f"/api/v1/games/{game}/files", 20_000_000, token=token) == 100
    assert announce(address, f"/api/v1/games/{game}/files", 23_000_000, token=token) == 413
    assert announce(address, f"/api/v1/games/{game}/files", 20_000_000, token="forged") == 401


@pytest.mark.parametrize("chunked", [False, True])
def test_a_client_that_sends_it_all_the_same_gets_the_reason(address, host, chunked):
    game = started(host)
    headers = {"Authorization": f"Bearer {host.all_links(game)['red'].token}"}
    body = b'{"text": "step"}' + b" " * 20_000_000
    with closing(HTTPConnection(*address, timeout=PATIENCE)) as client:
        client.request("POST", f"/api/v1/games/{game}/orders", iter([body]) if chunked else body, headers)
        answer = client.getresponse()
        assert (answer.status, answer.will_close) == (413, True)
        assert "too much to send" in json.load(answer)["detail"]
    assert host.seat_view(game, None).seq == 2


def test_a_refused_body_is_not_read_as_a_request(address):
    with socket.create_connection(address, PATIENCE) as line, line.makefile("rb") as answers:
        line.sendall(b"POST /healthz HTTP/1.1\r\nContent-Length: 2000000\r\n\r\nGET /healthz HTTP/1.1\r\n\r\n")
        assert answers.read().count(b"HTTP/1.1 ") == 1


def test_a_client_that_never_finishes_cannot_keep_the_server_from_stopping(address, stop, monkeypatch, caplog):
    monkeypatch.setattr(http_server, "GRACE_SECONDS", 0.3)
    with socket.create_connection(address, PATIENCE) as line:
        line.sendall(b"POST /signin HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf")
        stop.set()
        with pytest.raises(ConnectionError):
            HTTPResponse(line).begin()
    assert "Requests cut off" in caplog.text


LARGE = 20_000_000


@contextmanager
def plain_server(stop, **options):
    """Serves an app that tells what it was given. Yields the address, and the app for a test to add routes to."""
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 100

    @app.route("/echo/<path:rest>", methods=["GET", "POST"])
    def echo(rest):
        key = request.headers.get("Idempotency-Key")
        return {
            "rest": rest,
            "args": request.args,
            "from": request.remote_addr,
            "key": key,
            "body": request.get_data(as_text=True),
        }

    app.add_url_rule("/large", "large", lambda: Response(bytes(LARGE // 200) for _ in range(200)))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        server = HttpServer(app, listener, "127.0.0.1", stop.is_set, **options)
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        try:
            yield address, app
        finally:
            stop.set()
            thread.join(PATIENCE)
        assert not thread.is_alive()


def exchange(address, sent):
    """All that the server sends until it hangs up."""
    with socket.create_connection(address, PATIENCE) as line, line.makefile("rb") as answers:
        line.sendall(sent)
        return answers.read()


def echoed(address, target="/echo/x", headers="", body=""):
    sent = f"POST {target} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n{body}"
    return json.loads(exchange(address, sent.encode()).partition(b"\r\n\r\n")[2])


def test_the_app_gets_the_request_as_it_was_meant(stop):
    with plain_server(stop) as (address, _):
        for target in ("/echo/d%C3%A9s+1?a=%26", "//echo/dés+1?a=%26", "http://site.test/echo/dés+1?a=%26"):
            assert echoed(address, target).items() >= {"rest": "dés+1", "args": {"a": "&"}}.items()
        chunks = "2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
        assert echoed(address, headers="Transfer-Encoding: chunked\r\n", body=chunks)["body"] == "abc"
        assert echoed(address, headers="Idempotency-Key: a\r\nIdempotency_Key: b\r\n")["key"] == "a"
        for last, client in [
            ("192.0.2.1", "192.0.2.1"),
            ("192.0.2.1:50", "192.0.2.1"),
            ("2001:db8::1", "2001:db8::1"),
            ("[2001:db8::1]:50", "2001:db8::1"),
        ]:
            headers = f"X-Forwarded-For: 192.0.2.8\r\nX-Forwarded-For: 192.0.2.9, {last}\r\n"
            assert echoed(address, headers=headers)["from"] == client


def test_requests_on_one_connection_are_answered_in_order_up_to_the_last(stop):
    with plain_server(stop) as (address, app):
        played = []
        app.add_url_rule("/play/<n>", "play", lambda n: played.append(n) or f"<{n}>")
        sent = "GET /play/1 HTTP/1.1\r\n\r\nHEAD /play/2 HTTP/1.1\r\n\r\n"
        sent += "GET /play/3 HTTP/1.1\r\nConnection: close\r\n\r\nGET /play/4 HTTP/1.1\r\n\r\n"
        answers = exchange(address, sent.encode())
        assert re.findall(rb"Length: 3|<\d>", answers) == [b"Length: 3", b"<1>", b"Length: 3", b"Length: 3", b"<3>"]
        refused = b"POST /echo/x HTTP/1.1\r\nContent-Length: 101\r\n\r\n" + bytes(101)
        assert exchange(address, refused + b"GET /play/5 HTTP/1.1\r\n\r\n").startswith(b"HTTP/1.1 413")
    assert played == ["1", "2", "3"]


def test_a_client_that_closes_its_sending_half_gets_its_answer_but_half_a_request_is_not_played(stop, monkeypatch):
    monkeypatch.setattr(http_server, "_CONNECTIONS", 1)  # so each is served only if the one before was closed
    with plain_server(stop) as (address, app):
        played = []
        app.add_url_rule("/play", "play", lambda: played.append(request.get_data()) or "played", methods=["POST"])

        def half_closed(sent):
            with socket.create_connection(address, PATIENCE) as line, line.makefile("rb") as answers:
                line.sendall(sent)
                line.shutdown(socket.SHUT_WR)
                return answers.read()

        post = b"POST /play HTTP/1.1\r\nContent-Length: 4\r\n\r\n"
        assert half_closed(post + b"mov") == b""
        assert half_closed(post + b"move" + post + b"done").count(b"played") == 2
        assert half_closed(b"GET /large HTTP/1.0\r\n\r\n").partition(b"\r\n\r\n")[2] == bytes(LARGE)
    assert played == [b"move", b"done"]


def test_a_bad_request_gets_its_status_even_if_much_follows_and_nothing_is_logged(stop, caplog):
    with plain_server(stop) as (address, _):
        assert echoed(address, headers=f"Cookie: {'x' * 65_000}\r\n")
        for head, status in [
            (f"GET / HTTP/1.1\r\nCookie: {'x' * 2**16}", 431),
            (f"GET /{'x' * 5_000_000} HTTP/1.1", 431),
            ("hello", 400),
            ("POST / HTTP/1.1\r\nContent-Length: -1", 400),
            (f"POST / HTTP/1.1\r\nContent-Length: {'9' * 5000}", 400),
            (f"POST /echo/x HTTP/1.1\r\nContent-Length: {'9' * 50}", 413),
            ("POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked", 400),
        ]:
            assert exchange(address, f"{head}\r\n\r\n".encode() + bytes(5_000_000)).split()[1] == b"%d" % status
    assert not caplog.text


def test_an_answer_that_breaks_off_is_an_error_and_not_half_a_page(stop, caplog):
    with plain_server(stop) as (address, app):
        app.add_url_rule("/broken", "broken", lambda: Response(b"half" * (1 // n) for n in (1, 0)))
        assert exchange(address, b"GET /broken HTTP/1.0\r\n\r\n").startswith(b"HTTP/1.1 500")
    assert "ZeroDivisionError" in caplog.text


STALLS = (b"", b"GET / HT", b"POST /echo/x HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf", b"GET /large HTTP/1.1\r\n\r\n")


def test_slow_clients_hold_no_thread(stop, monkeypatch):
    monkeypatch.setattr(http_server, "THREADS", 1)
    with plain_server(stop) as (address, _), ExitStack() as lines:
        for sent in STALLS:
            (line := lines.enter_context(socket.create_connection(address, PATIENCE))).sendall(sent)
        assert line.recv(12) == b"HTTP/1.1 200"
        assert echoed(address)


def test_every_thread_works_and_the_requests_beyond_them_wait_their_turn(stop, monkeypatch):
    monkeypatch.setattr(http_server, "THREADS", 2)
    both, threads = threading.Barrier(2, timeout=PATIENCE), set()
    with plain_server(stop) as (address, app), ExitStack() as stack:

        @app.get("/together")
        def together():
            threads.add(threading.current_thread())
            return str(both.wait())

        lines = [stack.enter_context(socket.create_connection(address, PATIENCE)) for _ in range(6)]
        for line in lines:
            line.sendall(b"GET /together HTTP/1.1\r\n\r\n")
        assert [line.recv(12) for line in lines] == [b"HTTP/1.1 200"] * 6
    for thread in threads:
        thread.join(PATIENCE)
    assert [thread.is_alive() for thread in threads] == [False, False]


@pytest.mark.parametrize("sent", STALLS)
def test_a_silent_client_is_closed(stop, monkeypatch, sent):
    monkeypatch.setattr(http_server, "_CONNECTIONS", 1)  # so the second is closed only after the first
    monkeypatch.setattr(http_server, "_POLL_SECONDS", 0.02)
    with (
        plain_server(stop, idle_seconds=0.1) as (address, _),
        socket.create_connection(address, PATIENCE) as line,
        line.makefile("rb") as answer,
    ):
        line.sendall(sent)
        assert exchange(address, b"") == b""
        with suppress(ConnectionResetError):
            assert len(answer.read()) < LARGE


def test_a_client_that_waits_for_the_app_is_not_silent(stop, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(http_connection, "time", clock)
    with plain_server(stop) as (address, app), socket.create_connection(address, PATIENCE) as silent:

        @app.get("/slow")
        def slow():
            clock.monotonic = lambda: 121
            return silent.recv(1) + b"outlasted the silent one"

        assert exchange(address, b"GET /slow HTTP/1.0\r\n\r\n").endswith(b"outlasted the silent one")
        clock.monotonic = lambda: 122


def test_a_connection_past_the_limit_waits_its_turn(stop, monkeypatch):
    monkeypatch.setattr(http_server, "_CONNECTIONS", 1)
    with plain_server(stop) as (address, app), ExitStack() as clients:
        played = []
        app.add_url_rule("/play/<n>", "play", lambda n: played.append(n) or "")
        first, second = (clients.enter_context(closing(HTTPConnection(*address, timeout=PATIENCE))) for _ in "12")
        first.connect()
        second.request("GET", "/play/2")
        for _ in range(3):
            first.request("GET", "/play/1")
            first.getresponse().read()
        first.close()
        assert (second.getresponse().status, played) == (200, ["1", "1", "1", "2"])


def test_large_bodies_are_not_held_in_memory(stop):
    with plain_server(stop, larger=lambda *given: LARGE) as (address, app):
        app.add_url_rule("/count", "count", lambda: [request.input_stream.seek(0, 2)], methods=["POST"])
        tracemalloc.start()
        try:
            with closing(HTTPConnection(*address, timeout=PATIENCE)) as client:
                client.request("POST", "/count", (bytes(LARGE // 200) for _ in range(200)))
                assert json.load(client.getresponse()) == [LARGE]
                client.request("GET", "/large")
                answer = client.getresponse()
                assert sum(map(len, iter(lambda: answer.read(2**16), b""))) == LARGE
            assert tracemalloc.get_traced_memory()[1] < LARGE / 4
        finally:
            tracemalloc.stop()


def test_a_request_that_hangs_cannot_keep_the_server_from_stopping(stop, monkeypatch, caplog):
    monkeypatch.setattr(http_server, "GRACE_SECONDS", 0.1)
    over = threading.Event()
    with plain_server(stop) as (address, app):
        app.add_url_rule("/hang", "hang", lambda: [stop.set(), over.wait()])
        assert exchange(address, b"GET /hang HTTP/1.1\r\n\r\n") == b""
    over.set()
    assert caplog.messages == ["Requests cut off after 0 seconds: 1."]
