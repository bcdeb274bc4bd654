"""Polling a real Dovecot, behind a real Postfix that knows no plus-addressing."""

import json
from dataclasses import replace

import pytest

from pbem.cli import main
from pbem.host.errors import Unavailable
from pbem.mail import imap, receiver
from pbem.mail.imap import Poller
from pbem.mail.notifier import send_notices
from pbem.mail.reading import MAX_BYTES
from tests.hosting import ANN, started
from tests.post_office import PASSWORD, TURNS, post_office
from tests.replies import letters, reply, written
from tests.smtp import free_port


@pytest.fixture(scope="module")
def servers():
    with post_office(plus_addressing=False) as office:
        yield office


@pytest.fixture
def office(servers, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(servers.authority))
    with servers.mailbox(TURNS) as box:
        if box.search(None, "ALL")[1][0]:
            box.store("1:*", "+FLAGS", "\\Deleted")
            box.expunge()
    return servers


@pytest.fixture
def host(open_host, office):
    return open_host(**office.settings, plus_addressing=False)


@pytest.fixture
def turn(host):
    started(host)
    return letters(host)[-1]


def accepted(host):
    return [letter.answered.accepted for letter in letters(host)]


@pytest.mark.parametrize(("scheme", "port"), [("imaps", "imaps"), ("imap+starttls", "imap")])
def test_a_reply_is_played_once_even_if_the_host_has_read_it(open_host, office, turn, scheme, port):
    office.send(ANN, TURNS, reply(turn, "step"))
    with office.mailbox(TURNS) as box:
        box.store("1", "+FLAGS", "\\Seen")
    host = open_host(imap=replace(office.settings["imap"], scheme=scheme, port=office.ports[port]))
    assert [Poller(host).poll(), Poller(host).poll()] == [1, 0]
    assert accepted(host) == [("step",)]


def test_a_server_without_keywords_gets_by_with_seen(host, office, turn, monkeypatch):
    monkeypatch.setattr(imap, "_keeps_keywords", lambda box: False)
    office.send(ANN, TURNS, reply(turn, "step"))
    assert [Poller(host).poll(), Poller(host).poll(), accepted(host)] == [1, 0, [("step",)]]


@pytest.mark.parametrize("step", ["receive", "_mark"])
def test_a_failure_before_or_after_the_commit_loses_and_repeats_nothing(host, office, turn, monkeypatch, step):
    def fail(*_):
        raise Unavailable

    office.send(ANN, TURNS, reply(turn, "note once"))
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(imap, step, fail)
        Poller(host).poll()
    assert Poller(host).poll() == 1 and accepted(host) == [("note once",)]


def test_neither_a_poison_mail_nor_a_huge_one_blocks_the_rest(host, office, turn, monkeypatch):
    office.send(ANN, TURNS, reply(turn, "say poison"))
    office.send(ANN, TURNS, reply(turn, "dash\n\n") + (b"x" * 899 + b"\n") * (MAX_BYTES // 890))
    office.send(ANN, TURNS, written("Buy now", "spam@example.net", TURNS))
    office.send(ANN, TURNS, reply(turn, "step"))
    poller = Poller(host)
    with monkeypatch.context() as patch:
        patch.setattr(imap, "receive", lambda host, raw: 1 / 0 if b"poison" in raw else receiver.receive(host, raw))
        assert poller.poll() == 3
    assert sorted(accepted(host)) == [(), ("step",)] and "failed on" in host.mail_queue().incoming
    assert poller.poll() == 0
    poller.try_again()
    assert (poller.poll(), accepted(host), host.mail_queue().incoming) == (1, [("say poison",)], None)


def test_a_bounce_from_postfix_finds_its_seat(host, office):
    game = host.create("race", {"red": "nobody@example.org", "blue": "bot"})
    assert send_notices(host) == 1
    office.wait_for(TURNS, 1)
    Poller(host).poll()
    assert "unknown user" in host.contacts.of(game, "red").bounce.reason


@pytest.mark.parametrize("scheme", ["imaps", "imap+starttls"])
def test_a_certificate_that_is_not_trusted_is_refused(open_host, office, monkeypatch, scheme):
    monkeypatch.delenv("SSL_CERT_FILE")
    port = office.ports[scheme.partition("+")[0]]
    host = open_host(imap=replace(office.settings["imap"], scheme=scheme, port=port))
    assert Poller(host).poll() == 0 and "not trusted" in host.mail_queue().incoming


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("PLUS_ADDRESSING", "No", None),
        ("PLUS_ADDRESSING", "yes", "set PBEM_PLUS_ADDRESSING"),
        ("IMAP_URL", "imaps://turns:swordfish@127.0.0.1:{imaps}", "refused the user and password"),
        ("IMAP_URL", "imaps://turns:{password}@127.0.0.1:{imaps}/Spiele%20%C3%A4", 'no folder "Spiele ä"'),
        ("IMAP_URL", "imaps://turns:{password}@127.0.0.1:{imap}", "does not speak TLS"),
        ("SMTP_URL", "smtps://127.0.0.1:{smtp}", "does not speak TLS"),
        ("SMTP_URL", "smtp://127.0.0.1:{closed}", "Connection refused"),
        ("SMTP_URL", "", "PBEM_SMTP_URL is not set"),
    ],
)
def test_the_test_command_says_what_is_wrong(office, monkeypatch, capsys, name, value, told):
    good = {
        "MAIL_FROM": TURNS,
        "SMTP_URL": "smtp://127.0.0.1:{smtp}",
        "IMAP_URL": "imaps://turns%40example.org:{password}@127.0.0.1:{imaps}",
        "PLUS_ADDRESSING": "no",
    }
    for key, text in (good | {name: value}).items():
        monkeypatch.setenv(f"PBEM_{key}", text.format(password=PASSWORD, closed=free_port(), **office.ports))
    status = main(["mail", "test", ANN, "--json", "--wait", "1" if told else "120"])
    output = capsys.readouterr().out
    wrong = [finding["text"] for finding in json.loads(output)["findings"] if not finding["ok"]]
    assert (status, [told in text for text in wrong]) == ((1, [True]) if told else (0, []))
    assert "swordfish" not in output and PASSWORD not in output
    if value == "yes":
        office.wait_for(TURNS, 1)  # its bounce, which the next test must not meet
