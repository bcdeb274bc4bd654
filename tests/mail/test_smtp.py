"""Sending through a real SMTP server on loopback, in good times and bad."""

import socket
import ssl
import threading
from datetime import timedelta

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from pbem.cli.jobs import run_once
from pbem.host import Smtp
from pbem.host.messaging.outbox import GIVE_UP_AFTER
from pbem.mail import time_limit
from pbem.mail.notifier import send_notices
from tests.support.hosting import ANN, BOB, database_bytes, parsed, play, started
from tests.support.smtp import free_port, scripted_server, smtp_server

TLS_SCHEMES = ["smtps", "smtp+starttls"]

# aiosmtpd cannot tell that a connection which began in TLS is in TLS.
pytestmark = [pytest.mark.long, pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")]


@pytest.fixture
def inviting(open_host):
    """A host with one invitation to send."""

    def inviting(port, scheme="smtp", password=""):
        host = open_host(smtp=Smtp(scheme, "127.0.0.1", port, password and "club", password))
        host.create("race", {"red": ANN, "blue": "bot"})
        return host

    return inviting


@pytest.fixture
def authority(tmp_path, monkeypatch):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return trusted


def tls_server(scheme, certificate, logins):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)

    def check(server, session, envelope, mechanism, given):
        logins.append(given.password)
        return AuthResult(success=(given.login, given.password) == (b"club", b"hunter2"), handled=False)

    tls = {"ssl_context": context, "auth_require_tls": False} if scheme == "smtps" else {"tls_context": context}
    return smtp_server(authenticator=check, auth_required=True, **tls)


def trouble(host):
    (only,) = host.mail_queue().troubles
    return only


@pytest.mark.parametrize("scheme", TLS_SCHEMES)
def test_mail_goes_over_verified_tls_with_a_login(inviting, authority, scheme):
    with tls_server(scheme, authority.issue_cert("127.0.0.1"), []) as inbox:
        assert send_notices(inviting(inbox.port, scheme, "hunter2")) == 1
    (envelope,) = inbox.envelopes
    assert (envelope.mail_from, envelope.rcpt_tos) == ("turns@localhost", [ANN])
    assert envelope.content.count(b"\n") == envelope.content.count(b"\r\n")


@pytest.mark.parametrize("scheme", TLS_SCHEMES)
@pytest.mark.parametrize("fault", ["unknown issuer", "wrong name"])
def test_a_bad_certificate_gets_neither_password_nor_mail(inviting, authority, scheme, fault):
    certificate = authority.issue_cert("other.test") if fault == "wrong name" else trustme.CA().issue_cert("127.0.0.1")
    with tls_server(scheme, certificate, logins := []) as inbox:
        host = inviting(inbox.port, scheme, "hunter2")
        assert send_notices(host) == 0
    assert logins == inbox.envelopes == []
    assert "certificate that is not trusted" in trouble(host).error


def test_starttls_never_falls_back_to_the_clear(inviting):
    with smtp_server() as inbox:
        host = inviting(inbox.port, "smtp+starttls")
        assert send_notices(host) == 0
    assert inbox.envelopes == [] and "STARTTLS" in trouble(host).error


def test_a_wrong_password_is_reported_but_never_repeated(inviting, authority, caplog):
    with tls_server("smtps", authority.issue_cert("127.0.0.1"), []) as inbox:
        host = inviting(inbox.port, "smtps", "swordfish")
        assert send_notices(host) == 0
    ours = [record.getMessage() for record in caplog.records if record.name.startswith("pbem")]
    assert "refused the user and password" in trouble(host).error and ours
    assert "swordfish" not in f"{ours} {host.mail_queue()} {host.settings}"


def test_an_outage_blocks_no_play_and_is_retried_with_growing_pauses(inviting, clock):
    host = inviting(port := free_port())
    pauses = []
    for _ in range(12):
        assert send_notices(host) == send_notices(host) == 0
        pauses.append((trouble(host).next_try_at - clock.now).total_seconds())
        clock.now = trouble(host).next_try_at
    assert pauses == [5, 10, 20, 40, 80, 160, 320, 640, 1280, 2560, 3600, 3600]
    play(host, started(host, red="host", blue="host"), "red", "dash")
    with smtp_server(port):
        assert send_notices(host) == 1
    assert host.mail_queue().troubles == ()


def test_a_silent_server_is_given_up_on(inviting, monkeypatch):
    monkeypatch.setattr(time_limit, "SILENCE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host = inviting(silent.getsockname()[1])
        assert send_notices(host) == 0
    assert "timed out" in trouble(host).error


def test_an_address_that_is_put_off_holds_up_no_other_and_is_tried_for_a_month(inviting, clock):
    with smtp_server() as inbox:
        inbox.refused_addresses[ANN] = reply = "450 Try later"
        host = inviting(inbox.port)
        host.create("race", {"red": BOB, "blue": "bot"})
        assert send_notices(host) == 1
        assert (trouble(host).address, reply in trouble(host).error, host.mail_queue().waiting) == (ANN, True, 1)
        clock.now += GIVE_UP_AFTER / 2
        assert (send_notices(host), host.mail_queue().waiting) == (0, 1)
        clock.now += GIVE_UP_AFTER
        send_notices(host)
    assert (host.mail_queue().waiting, host.mail_queue().failed, trouble(host).next_try_at) == (0, 1, None)


@pytest.mark.parametrize(
    "fault",
    [
        {"refused_addresses": {ANN: "550 5.1.1 No such user"}},
        {"refused_addresses": {ANN: "550 5.1.1 <daily.limit@authenticate.example>: Recipient address rejected"}},
        {"refused_addresses": {ANN: "552 5.2.2 The account that you tried to reach is over quota"}},
        {"data_reply": "552 5.3.4 Your message exceeded our message size limits"},
        {"data_reply": "554 5.7.1 Spam"},
    ],
)
def test_a_permanent_refusal_gets_one_more_try_a_day_later(inviting, clock, fault):
    with smtp_server() as inbox:
        vars(inbox).update(fault)
        host = inviting(inbox.port)
        send_notices(host)
        assert trouble(host).next_try_at == clock.now + timedelta(days=1)
        clock.advance(days=1)
        send_notices(host)
    assert (trouble(host).tries, trouble(host).next_try_at, host.mail_queue().failed) == (2, None, 1)


@pytest.mark.parametrize(
    "fault",
    [
        {"data_reply": "550 5.4.5 Daily user sending limit exceeded."},
        {"refused_addresses": dict.fromkeys((ANN, BOB), "550 5.4.5 Daily sending quota exceeded.")},
        {"data_reply": "550 5.7.1 Daily SMTP relay limit exceeded for user."},
        {"data_reply": "454 Throttling failure: Daily message quota exceeded"},
        {"data_reply": "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException"},
        {"data_reply": "550 5.7.1 <DATA>: Data command rejected: only 10 messages per day"},
        {"data_reply": "550 sorry, too many emails (#5.7.1)"},
        {"data_reply": "550 exceeded hour limit"},
        {"data_reply": "554 5.7.1 Recipient address rejected: You have exceeded your mail quota."},
    ],
)
def test_a_spent_quota_is_an_outage_that_loses_no_mail(inviting, clock, fault):
    with smtp_server() as inbox:
        vars(inbox).update(fault)
        host = inviting(inbox.port)
        host.create("race", {"red": BOB, "blue": "bot"})
        for _ in range(3):
            assert send_notices(host) == send_notices(host) == 0
            clock.advance(days=1)
    assert "outbox" in host.stalled_jobs()
    assert ["takes no more mail from this account" in each.error for each in host.mail_queue().troubles] == [True] * 2
    with smtp_server(inbox.port):
        assert send_notices(host) == 2


@pytest.mark.parametrize(
    "reply",
    [
        "421 4.7.0 Try again later",
        "553 5.7.1 <turns@localhost>: Sender address rejected: not owned by user",
        "554 Message rejected: Email address is not verified.",
    ],
)
def test_a_refusal_of_the_site_is_not_held_against_the_mail(inviting, clock, reply):
    with smtp_server() as inbox:
        inbox.refused_addresses[ANN] = reply
        host = inviting(inbox.port)
        clock.advance(days=2)
        send_notices(host)
    assert trouble(host).next_try_at == clock.now + timedelta(seconds=5) and "outbox" in host.stalled_jobs()


def test_after_a_refused_login_no_worker_tries_another_for_a_growing_while(inviting, open_host, authority, clock):
    with tls_server("smtps", authority.issue_cert("127.0.0.1"), logins := []) as inbox:
        workers = inviting(inbox.port, "smtps", "swordfish"), inviting(inbox.port, "smtps", "swordfish")
        tried_at = []
        for minute in range(16):
            before = len(logins)
            for worker in workers:
                send_notices(worker)
            workers[0].create("race", {"red": BOB, "blue": "bot"})
            tried_at += [minute] * (len(logins) > before)
            clock.advance(minutes=1)
        assert tried_at == [0, 2, 6, 14] and len(logins) == 2 * 4  # by PLAIN, then by LOGIN
        assert all(
            '"535 5.7.8 Authentication credentials invalid"' in t.error for t in workers[0].mail_queue().troubles
        )
        mended = open_host(smtp=Smtp("smtps", "127.0.0.1", inbox.port, "club", "hunter2"))
        assert send_notices(mended) == 0
        mended.outbox.hurry()
        assert send_notices(mended) == 18


def test_a_worker_run_by_cron_keeps_off_after_a_refused_login_until_it_is_mended(inviting, open_host, authority, clock):
    with tls_server("smtps", authority.issue_cert("127.0.0.1"), logins := []) as inbox:
        host, tried_at = inviting(inbox.port, "smtps", "swordfish"), []
        for minute in range(0, 60, 5):
            before = len(logins)
            run_once(host)
            tried_at += [minute] * (len(logins) > before)
            clock.advance(minutes=5)
        assert tried_at == [0, 5, 10, 20, 40]
        assert run_once(open_host(smtp=Smtp("smtps", "127.0.0.1", inbox.port, "club", "hunter2")))[2] == 1


@pytest.mark.parametrize(("reply", "tries"), [("554 5.7.1 Spam", 1), ("450 Try later", 3)])
def test_a_worker_run_by_cron_tries_again_at_once_unless_the_refusal_was_permanent(inviting, reply, tries):
    with smtp_server() as inbox:
        inbox.data_reply = reply
        host = inviting(inbox.port)
        for _ in range(3):
            run_once(host)
    assert trouble(host).tries == tries


def test_the_reason_for_a_refused_login_is_kept_if_the_server_then_hangs_up(inviting):
    def talk(client, lines):
        client.sendall(b"220 ready\r\n")
        for answer in (b"250-Hello\r\n250 AUTH PLAIN LOGIN", b"535 5.7.0 Too many bad attempts"):
            next(lines)
            client.sendall(answer + b"\r\n")

    with scripted_server(talk) as port:
        send_notices(host := inviting(port, password="swordfish"))
    assert "535 5.7.0 Too many bad attempts" in trouble(host).error


def test_a_link_that_the_server_quotes_is_not_stored(inviting, home, caplog):
    with smtp_server() as inbox:
        host = inviting(inbox.port)
        link = host.all_links(host.games()[0].id)["red"]
        inbox.data_reply = f"554 Spam: {link.url}"
        send_notices(host)
    assert "554 Spam" in trouble(host).error
    assert link.token.encode() not in database_bytes(home) and link.token not in caplog.text


def test_a_line_dropped_before_the_answer_gives_a_second_copy_with_the_same_id(inviting, clock):
    with smtp_server() as inbox:
        inbox.hang_up_after_data = True
        host = inviting(inbox.port)
        assert send_notices(host) == 0
        inbox.hang_up_after_data = False
        clock.advance(minutes=1)
        assert send_notices(host) == 1
    first, second = (parsed(envelope.content)["Message-ID"] for envelope in inbox.envelopes)
    assert first == second


def test_the_senders_own_work_does_not_count_as_other_threads_for_which_it_rests(inviting, authority, monkeypatch):
    with tls_server("smtps", authority.issue_cert("127.0.0.1"), []) as inbox:
        threads, load = [], ssl.create_default_context
        monkeypatch.setattr(ssl, "create_default_context", lambda: threads.append(threading.current_thread()) or load())
        assert send_notices(inviting(inbox.port, "smtps", "hunter2")) == 1
    assert threads == [threading.current_thread()]
