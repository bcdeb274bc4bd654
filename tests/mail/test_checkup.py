"""What a host is told about settings that name the wrong kind of server."""

import socketserver
import threading
from contextlib import contextmanager

import pytest

from pbem.host.settings import load_settings
from pbem.mail import imap, transport
from pbem.mail.checkup import check_mail

SMTP, IMAP, SILENT = b"220 ready\r\n", b"* OK ready\r\n", b""


@contextmanager
def scripted(greeting, replies):
    class Talk(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(greeting)
            for line in self.rfile:
                word = line.split()[0]
                capable = b"* CAPABILITY IMAP4rev1\r\n" + word + b" OK done"
                self.wfile.write((capable if greeting == IMAP else replies.get(word.upper(), b"250 ok")) + b"\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Talk) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("url", "greeting", "replies", "told"),
    [
        ("smtp+starttls://", SILENT, {}, "or it expects TLS. Port 465 takes smtps://"),
        ("smtp+starttls://", SMTP, {}, "offers no STARTTLS"),
        ("smtp://", IMAP, {}, "does not speak SMTP"),
        ("smtp://u:secret@", SMTP, {}, "takes no login"),
        ("smtp://", SMTP, {b"MAIL": b"530 Log in first"}, "want a user and password"),
        ("smtp://", SMTP, {b"RCPT": b"554 Relay access denied"}, "want a user and password"),
        ("smtp://", SMTP, {b"MAIL": b"553 Not yours"}, "553 Not yours. PBEM_MAIL_FROM must be"),
        ("imap+starttls://u:secret@", SILENT, {}, "or it expects TLS. Port 993 takes imaps://"),
        ("imap+starttls://u:secret@", IMAP, {}, "offers no STARTTLS"),
        ("imap://u:secret@", SMTP, {}, "does not speak IMAP"),
    ],
)
def test_the_cause_and_the_remedy_are_named(home, monkeypatch, url, greeting, replies, told):
    if greeting == SILENT:
        monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.2)
        monkeypatch.setattr(imap, "TIMEOUT_SECONDS", 0.2)
    setting = f"PBEM_{url[:4].upper()}_URL"
    with scripted(greeting, replies) as port:
        monkeypatch.setenv(setting, f"{url}127.0.0.1:{port}")
        findings = list(check_mail(load_settings(), "ann@example.org", 0))
    (finding,) = (each for each in findings if each.text.endswith(f"({setting})"))
    assert not finding.ok and told in finding.text and "secret" not in finding.text
