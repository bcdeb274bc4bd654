"""A mail server that never falls silent, and never finishes, is cut off."""

import ssl
import time

import pytest
import trustme

from pbem.host import Imap, Smtp
from pbem.mail import time_limit
from pbem.mail.imap import Poller
from pbem.mail.notifier import send_notices
from tests.support.hosting import ANN, sql
from tests.support.serving import PATIENCE
from tests.support.smtp import scripted_server

pytestmark = pytest.mark.long


@pytest.fixture(autouse=True)
def short_limit(monkeypatch):
    monkeypatch.setattr(time_limit, "CONVERSATION_SECONDS", 1)


@pytest.fixture
def tls(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return lambda client: context.wrap_socket(client.dup(), server_side=True)


def drip(client, line):
    with client:
        for _ in range(PATIENCE * 20):
            client.sendall(line)
            time.sleep(0.05)


@pytest.mark.parametrize("scheme", ["smtp", "smtps", "smtp+starttls"])
def test_smtp_before_the_mail(open_host, home, tls, scheme):
    def talk(client, lines):
        if scheme == "smtp+starttls":
            for answer in (b"220 ready\r\n", b"250-Hello\r\n250 STARTTLS\r\n"):
                client.sendall(answer)
                next(lines)
            client.sendall(b"220 go on\r\n")
        drip(client if scheme == "smtp" else tls(client), b"220-wait\r\n")

    with scripted_server(talk) as port:
        host = open_host(smtp=Smtp(scheme, "127.0.0.1", port))
        host.create("race", {"red": ANN, "blue": "bot"})
        assert send_notices(host) == 0
    assert "cut off after 1 s" in host.mail_queue().troubles[0].error


@pytest.mark.parametrize(("last_line", "sent", "in_doubt"), [(b".\r\n", 0, True), (b"quit\r\n", 1, False)])
def test_smtp_after_the_mail(open_host, home, monkeypatch, last_line, sent, in_doubt):
    limits, watch = [], time_limit.TimeLimit.watch
    monkeypatch.setattr(time_limit, "CONVERSATION_SECONDS", PATIENCE)
    monkeypatch.setattr(time_limit.TimeLimit, "watch", lambda *given: (limits.append(given[0]), watch(*given)))

    def talk(client, lines):
        client.sendall(b"220 ready\r\n")
        in_mail = False
        while (line := next(lines).lower()) != last_line:
            if not in_mail or line == b".\r\n":
                in_mail = line == b"data\r\n"
                client.sendall(b"354 go on\r\n" if in_mail else b"250 ok\r\n")
        limits[0]._expire()
        drip(client, b"250-wait\r\n")

    with scripted_server(talk) as port:
        host = open_host(smtp=Smtp("smtp", "127.0.0.1", port))
        host.create("race", {"red": ANN, "blue": "bot"})
        assert send_notices(host) == sent
    assert sql(home, "SELECT in_doubt FROM outbox") == [(in_doubt,)]


@pytest.mark.parametrize(
    ("answer", "stop", "longest", "error"),
    [
        (b"250 ok", False, PATIENCE, None),
        (b"554 Spam", False, PATIENCE, "refused the mail: 554 Spam"),
        (None, True, PATIENCE, "cut off after 1 s"),
        (None, False, 2, "cut off after 2 s"),
    ],
)
def test_a_server_that_has_the_mail_gets_longer_to_answer(open_host, monkeypatch, answer, stop, longest, error):
    monkeypatch.setattr(time_limit, "EXTENDED_SECONDS", longest)
    monkeypatch.setattr(time_limit, "SILENCE_SECONDS", 1)
    taken = []

    def talk(client, lines):
        client.sendall(b"220 ready\r\n")
        while next(lines).lower() != b"data\r\n":
            client.sendall(b"250 ok\r\n")
        client.sendall(b"354 go on\r\n")
        taken.append(list(iter(lines.__next__, b".\r\n")))
        if answer:
            time.sleep(1.5)
            client.sendall(answer + b"\r\n")
        next(lines)

    with scripted_server(talk) as port:
        host = open_host(smtp=Smtp("smtp", "127.0.0.1", port))
        host.create("race", {"red": ANN, "blue": "bot"})
        assert send_notices(host, lambda: stop and bool(taken)) == (error is None)
    assert [error in each.error for each in host.mail_queue().troubles] == [True] * bool(error)


@pytest.mark.parametrize("scheme", ["imap", "imaps"])
@pytest.mark.parametrize("line", [b"* OK wait\r\n", b"*"])
def test_imap(open_host, tls, scheme, line):
    with scripted_server(lambda client, lines: drip(client if scheme == "imap" else tls(client), line)) as port:
        host = open_host(imap=Imap(scheme, "127.0.0.1", port, "turns", "swordfish"))
        assert Poller(host).poll() == 0
    assert "cut off after 1 s" in host.mail_queue().incoming
