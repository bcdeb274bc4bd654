"""Who gets a mail, when, and what is in it."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from pbem.engine.line import Line
from pbem.host.messaging.outbox import LEASE
from pbem.mail.notifier import send_notices
from tests.support.hosting import ANN, BOB, play, sql, started, stored, take_mail, topic


@pytest.fixture
def post(host, home):
    def post():
        send_notices(host)
        return take_mail(home)

    return post


def kinds(mails):
    return [(mail["To"], topic(mail)) for mail in mails]


def test_an_invitation_carries_the_receipt_of_created_and_a_link_that_works(host, home, post):
    game = host.create("race", {"red": ANN, "blue": "bot"})
    (mail,) = post()
    body, created = mail.get_body(("plain",)).get_content(), stored(home, game)[0]
    assert kinds([mail]) == [(ANN, "invited")]
    assert mail["PBEM-Receipt"] == created.receipt and created.receipt in body.splitlines()
    assert host.admit(game, re.search(r"http://127\.0\.0\.1:8000/play/(\w+)", body)[1]) == "red"
    assert "A game for tests." in body


def test_seats_that_the_host_keeps_get_no_mail(host, post):
    play(host, started(host, red="host", blue="host"), "red", "done\n")
    assert post() == []


def test_each_hand_off_gives_one_mail_and_the_end_one_to_all(host, home, post):
    game = host.create("race", {"red": ANN, "blue": BOB})
    subjects = {mail["To"]: mail["Subject"] for mail in post()}
    assert subjects == {ANN: f"[The Race {game}] Your game (red)", BOB: f"[The Race {game}] Your game (blue)"}
    for seat, text, expected in [
        ("blue", "join b", []),
        ("red", "join a", [(ANN, "your turn")]),
        ("red", "step\npeek", []),
        ("blue", "note out of turn", []),
        ("red", "done", [(BOB, "your turn")]),
        ("blue", "step\ndone", [(ANN, "your turn")]),
        ("blue", "resign confirm", [(ANN, "is over"), (BOB, "is over")]),
        ("red", "say well played", []),
    ]:
        play(host, game, seat, text)
        mails = post()
        assert kinds(mails) == expected, text
        assert all(mail["Subject"] == subjects[mail["To"]] for mail in mails)
        assert all(mail["PBEM-Receipt"] == stored(home, game)[-1].receipt for mail in mails)


def test_a_notice_has_the_report_the_prompt_and_the_chat_and_no_secret(host, post):
    game = started(host)
    post()
    play(host, game, "red", "note ambush\npeek\nstep 2\nsay Your move.\ndone")
    body = post()[0].get_body(("plain",)).get_content()
    for wanted in (
        "red walks 2.",
        "A peek.",
        "Race on: 0 walked.",
        "Red: Your move.",
        host.all_links(game)["blue"].url,
    ):
        assert wanted in body
    for secret in ("ambush", "You peek", host.all_links(game)["red"].token, ANN):
        assert secret not in body
    for seat in ("blue", "red"):
        play(host, game, seat, "done")
        assert "Your move." not in post()[0].get_body(("plain",)).get_content()


def test_headers_date_the_mail_mark_it_automatic_and_keep_one_thread(open_host, home, clock):
    host = open_host(mail_from=("Zoë's Club, Ltd", "turns@" + "a-long-name." * 6 + "example.org"))
    started(host, blue="host")
    send_notices(host)
    raw = b"".join(file.read_bytes() for file in (home / "mail" / "new").iterdir())
    invitation, turn = take_mail(home)
    assert turn["Date"].datetime == clock.now
    assert turn["From"].addresses[0].display_name == "Zoë's Club, Ltd"
    assert turn["Auto-Submitted"] == invitation["Auto-Submitted"] == "auto-generated"
    assert turn["In-Reply-To"] == invitation["References"] == invitation["Message-ID"] != turn["Message-ID"]
    assert turn["References"] == f"{invitation['Message-ID']} {turn['Message-ID']}"
    assert "In-Reply-To" not in invitation
    for name in ("References", "PBEM-Receipt"):
        assert f"\n{name}: {turn[name]}\n".encode() in raw


def test_what_players_type_reaches_no_header_and_no_line_reads_as_an_order(host, home, post):
    game = host.create("race", {"red": ANN, "blue": BOB})
    play(host, game, "red", "join x", name="done\r\nBcc: mallory é")
    play(host, game, "blue", "join y\nnote " + "resign confirm " * 20)
    play(host, game, "red", "say " + "done " * 40 + "\u2028dash\x85dash\u2029" + "é" * 1500 + "\ndone")
    mails = post()
    play(host, game, "blue", "resign confirm")
    send_notices(host)
    for file in (home / "mail" / "new").iterdir():
        head, _, body = file.read_bytes().partition(b"\n\n")
        assert head.isascii() and body.isascii() and max(map(len, body.splitlines())) <= 998
        assert b"quoted-printable" not in head or max(map(len, body.splitlines())) <= 78
    mails += take_mail(home)
    with host.repository.reading(game) as live:
        verbs = set(live.match.grammar.verbs)
    assert len(mails) == 5 and any("done done" in mail.get_body(("plain",)).get_content() for mail in mails)
    for mail in mails:
        assert not any("mallory" in value for value in mail.values()) and "Bcc" not in mail
        assert [
            line for line in mail.get_body(("plain",)).get_content().splitlines() if verbs & set(Line(line).words[:1])
        ] == []


def test_after_an_outage_only_the_decision_still_open_is_announced(host, post):
    game = started(host)
    for seat in ("red", "blue", "red", "blue"):
        play(host, game, seat, "done")
    play(host, game, "red", "step")
    assert kinds(post()) == [(ANN, "invited"), (ANN, "your turn"), (BOB, "invited")]
    queue = host.mail_queue()
    assert (queue.waiting, queue.sent, queue.dropped) == (0, 3, 4)


def test_a_notice_held_by_a_sender_that_died_goes_out_later_under_the_same_id(host, clock, post):
    host.create("race", {"red": ANN, "blue": "bot"})
    held = host.outbox.lease_next()
    host.outbox.hurry()
    assert post() == []
    clock.now += LEASE
    assert [mail["Message-ID"] for mail in post()] == [held.message_id]
    host.outbox.failed(held, "It woke up late.")
    assert host.mail_queue().waiting == 0


def test_workers_side_by_side_send_each_notice_once(host, home, open_host):
    for _ in range(5):
        started(host)
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(send_notices, [host, open_host(), open_host()])) == 15
    assert len({mail["Message-ID"] for mail in take_mail(home)}) == 15


def test_a_damaged_game_holds_up_nobody_elses_mail(host, home, open_host):
    damaged, _ = started(host), started(host)
    sql(home, "UPDATE games SET seed = ? WHERE id = ?", b"\0", damaged)
    again = open_host()
    assert send_notices(again) == 3
    assert {(trouble.game, "damaged" in trouble.error) for trouble in again.mail_queue().troubles} == {(damaged, True)}
