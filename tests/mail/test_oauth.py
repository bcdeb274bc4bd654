"""Logging in by XOAUTH2 to a real Postfix and Dovecot, with tokens that a command prints and that expire."""

import sys
from base64 import b64encode
from dataclasses import replace

import psutil
import pytest

from pbem.host import Imap, Settings, Smtp
from pbem.mail import oauth, token_command
from pbem.mail.checkup import check_mail
from pbem.mail.imap import Poller
from pbem.mail.login_errors import NoToken
from pbem.mail.notifier import send_notices
from pbem.mail.token_command import token_from
from tests.support.hosting import ANN, database_bytes, parsed
from tests.support.oauth import token_service
from tests.support.post_office import TURNS, post_office
from tests.support.replies import written
from tests.support.serving import PATIENCE
from tests.support.smtp import scripted_server

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def servers():
    with token_service(TURNS) as service, post_office(token_service=service.address) as office:
        yield office, service


@pytest.fixture
def site(servers, monkeypatch):
    office, service = servers
    monkeypatch.setenv("SSL_CERT_FILE", str(office.authority))
    service.issued, service.refused, service.user = [], [], TURNS
    service.expire()
    settings = {
        "mail_from": ("", TURNS),
        "smtp": Smtp("smtp+starttls", "127.0.0.1", office.ports["submission"], TURNS),
        "imap": Imap("imaps", "127.0.0.1", office.ports["imaps"], TURNS, ""),
        "oauth_command": service.command,
    }
    return office, service, settings


def python(code):
    return (sys.executable, "-IS", "-c", code)


def test_a_game_goes_on_while_each_token_expires_before_its_next_use(site, open_host, home, caplog):
    office, service, settings = site
    host = open_host(**settings)
    game = host.create("race", {"red": ANN, "blue": "bot"})
    for count, order in enumerate(("join my phrase", "step"), office.count(ANN) + 1):
        assert send_notices(host) == 1
        office.wait_for(ANN, count)
        with office.mailbox(ANN) as box:
            mail = parsed(box.fetch(str(count), "(BODY[])")[1][0][1])
        to = mail["Reply-To"].addresses[0].addr_spec
        office.send(ANN, to, written(order, ANN, to, mail["Message-ID"]))
        service.expire()
        assert Poller(host).poll() == 1
        service.expire()
    assert send_notices(host) == 1 and host.game(game).status == "playing"
    assert len(service.issued) == 5 and service.refused == service.issued[:-1]
    assert (host.mail_queue().troubles, host.mail_queue().incoming) == ((), None)
    assert host.login_pause("smtp").reason() is host.login_pause("imap").reason() is None
    assert "sesame-" not in caplog.text and b"sesame-" not in database_bytes(home)


def test_one_token_serves_both_servers_until_it_is_old(site, home, monkeypatch):
    _, service, settings = site
    assert all(finding.ok for finding in check_mail(Settings(home, **settings), "bob@example.org", PATIENCE))
    assert len(service.issued) == 1
    later = oauth.time.time() + oauth.REUSE_SECONDS
    monkeypatch.setattr(oauth, "time", type("Later", (), {"time": lambda: later}))
    assert next(check_mail(Settings(home, **settings), "bob@example.org", 0)).ok
    assert (len(service.issued), service.refused) == (2, [])


def test_when_a_new_token_is_refused_too_the_servers_are_left_alone_for_a_while(site, open_host, clock):
    _, service, settings = site
    service.user = "somebody.else@example.org"
    host = open_host(**settings)
    host.create("race", {"red": "bob@example.org", "blue": "bot"})
    for _ in range(2):
        assert send_notices(host) == Poller(host).poll() == 0
        clock.advance(seconds=30)
    assert len(service.issued) == 3
    for told in (host.mail_queue().troubles[0].error, host.mail_queue().incoming):
        assert "refused the OAuth token" in told and "PBEM_OAUTH_COMMAND must" in told and "password" not in told
    service.user = TURNS
    clock.advance(minutes=2)
    assert send_notices(host) == 1


def test_a_command_that_fails_starts_no_pause_and_loses_no_mail(site, open_host, clock):
    settings = site[2]
    host = open_host(**settings | {"oauth_command": python("print('sesame-9'); raise SystemExit('sesame-9')")})
    host.create("race", {"red": "bob@example.org", "blue": "bot"})
    assert send_notices(host) == Poller(host).poll() == 0
    assert "failed with status 1" in host.mail_queue().incoming and "sesame" not in str(host.mail_queue())
    clock.advance(seconds=5)
    assert send_notices(open_host(**settings)) == 1


@pytest.mark.parametrize("protocol", ["smtp", "imap"])
def test_a_refusal_that_comes_as_a_challenge_is_answered_and_repeats_no_token(home, protocol):
    """As Gmail refuses. The same token again is no reason for a second try."""
    heard = []

    def talk(client, lines):
        def answer(reply):
            client.sendall(reply + b"\r\n")
            return next(lines).strip()

        reasons = b64encode(b'{"status":"400"}')
        if protocol == "smtp":
            answer(b"220 ready")
            answer(b"250-Hello\r\n250 AUTH XOAUTH2")
            sent = answer(b"334 ")
            heard.append((sent, answer(b"334 " + reasons)))
            answer(b"535 Not sesame, nor " + sent)
        else:
            tag = answer(b"* OK ready").split()[0]
            tag = answer(b"* CAPABILITY IMAP4rev1 AUTH=XOAUTH2\r\n" + tag + b" OK done").split()[0]
            sent = answer(b"+ ")
            heard.append((sent, answer(b"+ " + reasons)))
            answer(tag + b" NO Not sesame, nor " + sent)

    with scripted_server(talk) as port:
        server = (Smtp if protocol == "smtp" else Imap)(protocol, "127.0.0.1", port, "u", "")
        settings = replace(Settings(home, oauth_command=python("print('sesame')")), **{protocol: server})
        told = " ".join(finding.text for finding in check_mail(settings, ANN, 0))
    assert heard == [(b64encode(b"user=u\1auth=Bearer sesame\1\1"), b"")] and "Not ..., nor ..." in told


@pytest.mark.parametrize("printed", [b"tok.en\n", b"tok.en", b"\xef\xbb\xbf tok.en \r\n", b"tok.en\nexpires: soon\n"])
def test_the_token_is_the_first_line(printed):
    assert token_from(python(f"import sys; sys.stdout.buffer.write({printed!r})")) == "tok.en"


def test_no_shell_reads_the_arguments():
    assert token_from((*python("import sys; print(sys.argv[1])"), "$(id);`id`*")) == "$(id);`id`*"


@pytest.mark.parametrize(
    ("command", "told"),
    [
        (python(""), "alone on its first line"),
        (python("print('Bearer sesame')"), "alone on its first line"),
        (python("""print('{"access_token":"sesame"}')"""), "alone on its first line"),
        (python("while True: print('sesame' * 999, end='')"), "over 12,000 characters"),
        (python("input('sesame')"), "status 1"),
        (("/nowhere/sesame",), "cannot be run: No such file"),
    ],
)
def test_a_command_that_gives_no_token_is_never_quoted(command, told, capfd):
    with pytest.raises(NoToken, match=told) as caught:
        token_from(command)
    assert "sesame" not in f"{caught.value} {capfd.readouterr()}"


def test_a_command_that_hangs_is_ended(monkeypatch):
    monkeypatch.setattr(token_command, "COMMAND_SECONDS", 0.2)
    before = set(psutil.Process().children())
    with pytest.raises(NoToken, match="did not finish"):
        token_from(python(f"import time; time.sleep({PATIENCE})"))
    assert set(psutil.Process().children()) <= before
