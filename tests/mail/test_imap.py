"""Polling a real Dovecot, behind a real Postfix that knows no plus-addressing."""

import imaplib
import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import msgspec
import pytest

from pbem.cli import main
from pbem.engine.play.clock import ClockSettings
from pbem.errors import Unavailable
from pbem.host import Bookmarks, Host, back_up, restore
from pbem.mail import imap, receiver
from pbem.mail.compose import compose
from pbem.mail.imap import Poller
from pbem.mail.imap_client import DONE, Mailbox
from pbem.mail.notifier import send_notices
from pbem.mail.reading import MAX_BYTES
from pbem.mail.time_limit import CONVERSATION_SECONDS
from tests.support.hosting import ANN, BOB, started
from tests.support.post_office import JUNK, PASSWORD, TURNS, post_office
from tests.support.replies import letters, reply, written
from tests.support.smtp import free_port
from tests.support.timekeeping import banked, let_pass

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def servers():
    with post_office(plus_addressing=False) as office:
        yield office


@pytest.fixture
def office(servers, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(servers.authority))
    for folder in ("INBOX", JUNK):
        with servers.mailbox(TURNS, folder) as box:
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


@pytest.fixture(params=[True, False], ids=["keywords", "no keywords"])
def keywords(request, monkeypatch):
    """Dovecot always has them, so its word on that is hidden."""
    told = Mailbox._told
    if not request.param:
        monkeypatch.setattr(Mailbox, "_told", lambda box, code: told(box, code) * (code != "PERMANENTFLAGS"))
    return request.param


@pytest.fixture
def fetched(monkeypatch):
    uids, content = [], Mailbox.content
    monkeypatch.setattr(Mailbox, "content", lambda box, folder, uid: uids.append(uid) or content(box, folder, uid))
    return uids


def put(office, raw, folder="INBOX", *, flags=None, arrived=None):
    with office.mailbox(TURNS) as box:
        assert box.append(folder, flags, arrived, raw)[0] == "OK"


def flags(office, folder="INBOX"):
    with office.mailbox(TURNS, folder) as box:
        lines = box.fetch("1:*", "FLAGS")[1]
    return [set(map(bytes.decode, imaplib.ParseFlags(line))) - {"\\Recent"} for line in lines]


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


def test_a_reply_that_the_host_has_opened_is_played_once(host, office, turn, keywords):
    for number in range(2):
        put(office, reply(turn, f"note {number}"), flags="\\Seen")
        assert [Poller(host).poll(), Poller(host).poll(), accepted(host)] == [1, 0, [(f"note {number}",)]]
    assert flags(office) == [{"\\Seen", DONE} if keywords else {"\\Seen"}] * 2


def test_only_replies_to_our_mail_are_marked_and_the_rest_is_fetched_once(host, office, turn, keywords, fetched):
    put(office, written("Before the first game", BOB, TURNS), arrived=host.clock() - timedelta(days=3))
    put(office, written("Dinner on Friday?", "aunt@example.net", TURNS))
    put(office, written("Dinner on Friday?", ANN, TURNS))
    put(office, written("step", ANN, TURNS))  # a player's, but not a reply to us
    put(office, compose(turn, ("", TURNS)).as_bytes())  # the host plays too
    put(office, reply(turn, "step"))
    assert [Poller(host).poll(), Poller(host).poll(), len(fetched)] == [1, 0, 5]
    assert [bool(each) for each in flags(office)] == [False] * 5 + [True]
    assert accepted(host) == [("step",)]  # with no public site, the mailbox may be the host's own


def test_junk_is_obeyed_if_it_unsubscribes_or_has_an_accounts_token(host, office, turn):
    host.accounts.invite(BOB)
    (welcome,) = letters(host)
    put(office, written("", ANN, TURNS, Subject=turn.unsubscribe_subject), folder=JUNK)
    put(office, reply(welcome, "mail daily"), folder=JUNK)
    put(office, written("", ANN, TURNS, Subject="pbem"), folder=JUNK)
    assert Poller(host).poll() == 2 and [letter.address for letter in letters(host)] == [BOB]
    assert [host.contacts.of(turn.seat_view.game, seat).cadence for seat in ("red", "blue")] == ["none", "daily"]


def test_a_site_with_no_game_yet_fetches_nothing(host, office, fetched):
    put(office, written("Dinner on Friday?", ANN, TURNS))
    assert (Poller(host).poll(), fetched, flags(office)) == (0, [], [set()])


def test_junk_is_played_if_it_has_our_token_and_in_its_turn(host, office, turn, keywords):
    now = datetime.now(UTC)
    put(office, reply(turn, "note second"), arrived=now - timedelta(minutes=2))
    put(office, reply(turn, "note first"), JUNK, arrived=now - timedelta(minutes=3))
    put(office, reply(turn, "note third"), JUNK, arrived=now - timedelta(minutes=1))
    put(office, written("step", ANN, TURNS), JUNK)
    put(office, written("step", ANN, TURNS, f"<{'a' * 32}.0@example.org>"), JUNK)
    assert Poller(host).poll() == 3 and accepted(host) == [("note first",), ("note second",), ("note third",)]
    assert [bool(each) for each in flags(office, JUNK)] == [True, True, False, False]
    with office.mailbox(TURNS, JUNK) as box:  # the host rescues them
        box.copy("1:2", "INBOX")
    Poller(host).poll()
    assert letters(host) == []


def test_a_folder_with_a_usual_name_is_junk_too(host, office, turn):
    with office.mailbox(TURNS) as box:
        for name in ("Spam", "Archive"):
            box.create(name)
            put(office, reply(turn, f"note {name}"), name)
        Poller(host).poll()
        box.delete("Spam")
    assert accepted(host) == [("note Spam",)]


def test_a_site_that_went_by_flags_alone_repeats_no_reply_and_loses_none(host, office, turn, keywords, clock):
    """As release 0.1.0 left things. Its record of a mail is of no use if the mail is now read as other orders."""
    clock.now = datetime.now(UTC) - timedelta(hours=1)
    before = clock.now - timedelta(minutes=1)
    receiver.receive(host, reply(turn, "step"))
    (answer,) = letters(host)
    put(office, reply(answer, "note played"), flags="\\Seen" + f" {DONE}" * keywords, arrived=before)
    put(office, reply(turn, "note thought better of"), JUNK, arrived=before)
    put(office, reply(answer, "note junked"), JUNK, arrived=before)
    put(office, reply(answer, "note waiting"), arrived=before + timedelta(seconds=1))
    put(office, reply(answer, "note opened during the upgrade"), flags="\\Seen")
    assert Poller(host).poll() == 3
    assert accepted(host) == [("note junked",), ("note waiting",), ("note opened during the upgrade",)]


def test_a_folder_that_is_numbered_anew_is_read_again_and_nothing_is_played_twice(open_host, office, turn, keywords):
    host = open_host(imap=replace(office.settings["imap"], folder="Moving"))
    with office.mailbox(TURNS) as box:
        box.create("Moving")
        for raw in (*(written("Hello", "aunt@example.net", TURNS) for _ in range(2)), first := reply(turn, "note 1")):
            put(office, raw, "Moving")
        assert Poller(host).poll() == 1
        box.delete("Moving")
        box.create("Moving")
        for raw in (first, *(reply(turn, f"note {number}") for number in (2, 3, 4))):
            put(office, raw, "Moving")
        Poller(host).poll()
        box.delete("Moving")
    assert accepted(host) == [(f"note {number}",) for number in (1, 2, 3, 4)]


def test_a_server_that_was_put_back_under_the_same_uidvalidity_is_read_again(host, office, turn):
    Poller(host).poll()
    bookmarks = host.bookmarks(host.settings.imap)
    bookmarks.put("INBOX", msgspec.structs.replace(bookmarks.of("INBOX"), last_uid=10**6))
    put(office, reply(turn, "step"))
    assert Poller(host).poll() == 1 and accepted(host) == [("step",)]


@pytest.mark.parametrize("current", [False, True])
def test_a_restored_site_repeats_no_reply_and_reads_on(host, office, turn, keywords, tmp_path, current):
    Poller(host).poll()
    now, moved = datetime.now(UTC), replace(host.settings, home=tmp_path / "new", database=None)
    if not current:
        back_up(host.settings, tmp_path / "site.zip", now, lambda done: None)
    put(office, reply(turn, "say once"), arrived=now - timedelta(minutes=2))
    assert Poller(host).poll() == 1 and accepted(host) == [("say once",)]
    if current:
        back_up(host.settings, tmp_path / "site.zip", now, lambda done: None)
    put(office, reply(turn, "say while it was down"), arrived=now - timedelta(minutes=1))
    restore(moved, tmp_path / "site.zip", now, current=current, progress=lambda done: None)
    with Host(moved, host.modules, host.clock) as again:
        again.restored_games.carry_on()
        letters(again)
        assert Poller(again).poll() == 1 and accepted(again) == [("say while it was down",)]


@pytest.mark.parametrize("step", [(imap, "deliver"), (Mailbox, "mark_done"), (Bookmarks, "put")], ids=lambda s: s[1])
def test_a_failure_before_or_after_the_commit_loses_and_repeats_nothing(
    host, office, turn, monkeypatch, keywords, step
):
    def fail(*_):
        raise Unavailable

    Poller(host).poll()
    office.send(ANN, TURNS, reply(turn, "note once"))
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(*step, fail)
        Poller(host).poll()
    Poller(host).poll()
    assert accepted(host) == [("note once",)]


def test_neither_a_poison_mail_nor_a_huge_one_blocks_the_rest(host, office, turn, monkeypatch):
    office.send(ANN, TURNS, reply(turn, "say poison"))
    office.send(ANN, TURNS, reply(turn, "dash\n\n") + (b"x" * 899 + b"\n") * (MAX_BYTES // 890))
    office.send(ANN, TURNS, written("Buy now", "spam@example.net", TURNS))
    office.send(ANN, TURNS, reply(turn, "step"))
    poller = Poller(host)
    with monkeypatch.context() as patch:
        patch.setattr(imap, "deliver", lambda host, m: 1 / 0 if b"poison" in m.raw else receiver.deliver(host, m))
        assert poller.poll() == 2
    assert sorted(accepted(host)) == [(), ("step",)] and "failed on" in host.mail_queue().incoming
    assert poller.poll() == 0
    poller.try_again()
    assert (poller.poll(), accepted(host), host.mail_queue().incoming) == (1, [("say poison",)], None)


def test_a_mail_that_failed_is_forgotten_once_it_is_deleted(host, office, turn, monkeypatch):
    monkeypatch.setattr(imap, "deliver", lambda host, mail: 1 / 0)
    put(office, reply(turn, "step"))
    assert Poller(host).poll() == 0 and "failed on" in host.mail_queue().incoming
    with office.mailbox(TURNS) as box:
        box.store("1", "+FLAGS", "\\Deleted")
        box.expunge()
    assert Poller(host).poll() == 0 and host.mail_queue().incoming is None


def test_a_backlog_outlasts_the_time_limit_and_a_mail_that_never_comes_holds_up_no_other(
    host, office, turn, monkeypatch
):
    """Each connection runs out of time at its third mail, or at the slow one."""
    content = Mailbox.content

    def slowly(box, folder, uid):
        box.count = getattr(box, "count", 0) + 1
        if box.count == 3 or b"slow" in content(box, folder, uid):
            box.limit._expire()
        return content(box, folder, uid)

    notes = [f"note {word}" for word in ("a", "b", "c", "d", "e", "slow", "f")]
    for note in notes:
        put(office, reply(turn, note))
    poller = Poller(host)
    monkeypatch.setattr(imap, "_BATCH", 4)
    with monkeypatch.context() as patch:
        patch.setattr(Mailbox, "content", slowly)
        assert poller.poll() == 5 and "too slow" in host.mail_queue().incoming
        assert poller.poll() == 1 and "failed on" in host.mail_queue().incoming
    assert Poller(host).poll() == 1 and accepted(host) == [(note,) for note in (*notes[:5], "note f", "note slow")]


def test_the_mail_in_hand_when_the_time_is_up_is_fetched_played_and_marked(host, office, turn, monkeypatch):
    content, connections = Mailbox.content, set()

    def slowly(box, folder, uid):
        connections.add(box)
        box.limit._began -= CONVERSATION_SECONDS
        box.limit._check()
        return content(box, folder, uid)

    for word in "ab":
        put(office, reply(turn, f"note {word}"))
    monkeypatch.setattr(Mailbox, "content", slowly)
    assert (Poller(host).poll(), host.mail_queue().incoming, len(connections)) == (2, None, 2)
    assert accepted(host) == [("note a",), ("note b",)] and flags(office) == [{"\\Seen", DONE}] * 2


def test_a_junk_folder_that_cannot_be_written_is_read_and_holds_up_no_other(host, office, turn, request):
    put(office, reply(turn, "note second"))
    folder = office.root / "boxes" / "turns" / ".Junk"
    request.addfinalizer(lambda: shutil.rmtree(folder))
    with office.mailbox(TURNS) as box:
        box.create("Junk")
    put(office, reply(turn, "note first"), "Junk", arrived=datetime.now(UTC) - timedelta(minutes=1))
    for part in ("cur", "new", "tmp"):
        (folder / part).chmod(0o555)
    assert [Poller(host).poll(), Poller(host).poll(), host.mail_queue().incoming] == [2, 0, None]
    assert accepted(host) == [("note first",), ("note second",)]


def test_a_refused_login_is_quoted_and_not_tried_again_for_a_while(open_host, office, clock):
    wrong, right = (open_host(imap=replace(office.settings["imap"], password=word)) for word in ("swordfish", PASSWORD))
    Poller(wrong).poll()
    clock.advance(seconds=119)
    Poller(right).poll()
    assert '"[AUTHENTICATIONFAILED] Authentication failed."' in right.mail_queue().incoming
    clock.advance(seconds=1)
    Poller(right).poll()
    assert right.mail_queue().incoming is None
    Poller(wrong).poll()
    right.outbox.hurry()
    Poller(right).poll()
    assert right.mail_queue().incoming is None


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


@pytest.mark.parametrize("replied", [False, True])
def test_a_reply_counts_from_when_the_mailbox_got_it_though_the_network_is_slow_to_wake(
    host, open_host, office, clock, replied
):
    game = started(host, clock=ClockSettings(4, "forfeit", increment_hours=1, bank_hours=9))
    turn, began = letters(host)[-1], clock()
    if replied:
        put(office, reply(turn, "done", Date=format_datetime(began)), arrived=began + timedelta(hours=3))
    offline = open_host(imap=replace(host.settings.imap, port=free_port()))
    for _ in range(6):
        Poller(offline).poll()
        let_pass(offline, hours=5)
    assert host.game(game).result is None
    assert Poller(host).poll() == replied
    host.clocks.tick()
    assert banked(host, game) == timedelta(hours=2) if replied else host.game(game).result.reason == "clock"
