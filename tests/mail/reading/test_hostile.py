"""Limits, and mail that is broken or built to be slow."""

import random

import msgspec
import pytest

from pbem.engine.play.message import order_lines
from pbem.mail.reading import MAX_BYTES, read
from tests.mail.reading.kit import SAMPLES, grammar, reading, sample

pytestmark = pytest.mark.long

PIECES = [
    *(
        b"\r\n",
        b"\n\n",
        b"\r",
        b"\0",
        b"\xff\xfe",
        b"\xed\xa0\x80",
        b"=?utf-7?q?+2AA-?=",
        b"=?\0?b?=?=",
        b"=\r\n",
        b"--",
    ),
    *(b"<", b">", b'"', b"(", b";", b"<blockquote>", b"</div>", b"<!--", b"&#xd800;", b"&#99999999999;", b"<pre>"),
    *(b"; charset*=x''%ff", b"; boundary*0*=a; boundary*=", b"; charset=hex", b"\nContent-Type: multipart/mixed\n"),
    *(b"\nmove ", b"\ntry ", b"\nsay", b"\n_", b"\n- ", b" 1007", b" wrote:", b"#", b"\xc2\x85", b"\xe2\x80\xa8"),
]


def test_two_hundred_orders_are_read_and_more_are_refused_whole():
    assert len(reading("status\n\n" * 200).orders) == 200
    found = reading("status\n" * 201)
    assert (found.kind, found.orders) == ("orders", ()) and "at most 200 orders" in found.refusal


def test_a_mail_over_thirty_megabytes_is_refused_but_its_sender_is_known():
    raw = b"From: ann@example.net\n\ndone\n\n> ".ljust(MAX_BYTES, b"x")
    assert read(raw, grammar()).orders == ("done",)
    found = read(raw + b"x", grammar())
    assert (found.sender, found.orders) == ("ann@example.net", ()) and "30 MB" in found.refusal
    assert read(b"Precedence: bulk\n" + raw).kind == "automatic"


def test_an_overlong_order_is_not_cut_down_to_a_legal_one():
    found = reading("move 3/15p 1107" + " " * 5000 + "1007\ndone")
    assert (found.orders, found.unplayed) == ((), ("done",)) and "at most 2000 characters" in found.slip.reason


@pytest.mark.parametrize(
    ("head", "piece"),
    [
        (b"Content-Type: text/plain", b";a"),
        (b"From: ", b'("'),
        (b"Subject: ", b"=?a?q?"),
        (b"", b"To: a@b\n"),
        (b"", b"Content-Type: multipart/mixed; boundary=a\n\n--a\n"),
        (b"Content-Type: multipart/mixed; boundary=a\n\n", b"--a\n"),
        (b"Content-Type: text/plain; charset=punycode\n\n", b"a"),
        (b"Content-Type: text/plain; format=flowed\n\n", b"a \n"),
        *((b"Content-Type: text/html\n\n", piece) for piece in (b"<a ", b"<!--", b"<div>", b"<style", b"&a")),
        *((b"To: a@b\n\n", piece) for piece in (b"> a\n", b"2027 a@b\n", b"a ", b"-")),
    ],
)
def test_a_megabyte_of_one_thing_is_no_order(head, piece):
    """Any of these would hold the suite up for minutes if it took quadratic time."""
    assert read(head + piece * (2**20 // len(piece)), grammar()).orders == ()


def test_damaged_samples_give_clean_lines_and_never_an_error():
    chance = random.Random(4)
    samples = [sample(file.name) for file in sorted(SAMPLES.glob("*.eml"))]
    kinds = set()
    for _ in range(400):
        raw = bytearray(chance.choice(samples))
        for _ in range(chance.randint(1, 12)):
            at = chance.randrange(len(raw) + 1)
            raw[at : at + chance.choice((0, 0, 1, 30))] = chance.choice([*PIECES, chance.randbytes(3)])
        found = read(bytes(raw), grammar())
        kinds.add(found.kind)
        assert b"\\u0000" not in msgspec.json.encode(found)
        assert order_lines("\n".join(found.orders)) == list(found.orders)
        assert found.kind == "orders" or not found.orders
    assert kinds == {"orders", "empty", "automatic", "bounce"}


def test_a_pasted_picture_does_not_hide_the_orders_after_it():
    page = f'<img src="data:image/png;base64,{"A" * 600_000}"><p>done</p>'
    assert read(b"Content-Type: text/html\n\n" + page.encode(), grammar()).orders == ("done",)


def test_a_novel_is_refused():
    assert "far more text" in reading("Once upon a time.\n" * 3000 + "done").refusal


@pytest.mark.parametrize("tag", ["<p>", "<div>", "<li>", "<font>", "<span><b>"])
def test_unclosed_tags_hide_nothing(tag):
    assert reading(f"<p>status</p>{tag * 400}<br>done", "html").orders == ("status", "done")
    assert reading(f"<blockquote type=cite>{tag * 400}old</blockquote>done", "html").orders == ("done",)


@pytest.mark.parametrize("filler", ["\n" * 30_000, "> " + "x" * 600_000 + "\n"])
def test_text_past_the_limit_is_not_dropped_in_silence(filler):
    found = read(f"To: a@b\n\nstatus\n\n{filler}done".encode(), grammar())
    assert found.orders == ("status",) and "too long" in found.ignored[-1]


def test_parts_past_the_limit_are_not_dropped_in_silence():
    found = read(b"Content-Type: multipart/mixed; boundary=a\n\n" + b"--a\n\nstatus\n" * 150, grammar())
    assert len(found.orders) == 99 and found.not_attached == ("The rest of your mail: more parts than can be read",)
