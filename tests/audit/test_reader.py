"""Files as people and programs leave them, and as nobody should."""

import codecs
import random
import re
import textwrap

import pytest

from pbem.audit.events import MAX_EVENT_BYTES
from pbem.audit.reader import MAX_FILE, MAX_LOG, read_events
from pbem.audit.saved_mail import read_receipts
from pbem.audit.verify import verify
from tests.audit.kit import VECTORS, Game, as_dicts, as_log, failure_of, opening, signed_again
from tests.support.toy import MODULES

GOOD = (VECTORS / "good.jsonl").read_bytes()
LINES = GOOD.split(b"\n")[:-1]


def backwards(value):
    return {key: backwards(value[key]) for key in reversed(value)} if isinstance(value, dict) else value


def cut(width, between):
    return b"".join(between.join(re.findall(b".{1,%d}" % width, line)) + b"\n" for line in LINES)


def wrapped(width, **how):
    """As a mail program wraps text, which knows no white space but the ASCII space."""
    return "".join(f"{textwrap.fill(line.decode(), width, **how)}\n" for line in LINES).encode()


def quoted(log, marks=b"> "):
    return b"".join(marks + line + b"\r\n" for line in log.split(b"\n"))


SAME = {
    "quoted": quoted(GOOD),
    "quoted twice": quoted(GOOD, b">> "),
    "cut at 76 bytes": cut(76, b"\r\n"),
    "cut and quoted": quoted(cut(72, b"\n"), b"> > "),
    "cut by a mail server": cut(200, b"\r\n "),
    "flowed with DelSp": cut(70, b" \r\n"),
    "wrapped at spaces": wrapped(72, break_long_words=False, break_on_hyphens=False),
    "wrapped anywhere, and quoted": quoted(wrapped(76)),
    "BOM": codecs.BOM_UTF8 + GOOD,
    "CRLF": GOOD.replace(b"\n", b"\r\n"),
    "CR CR LF": GOOD.replace(b"\n", b"\r\r\n"),
    "blank lines": b"\n \r\n" + GOOD.replace(b"\n", b"\n\t\n\n"),
    "no last LF": GOOD[:-1],
    "key order, spaces and escapes": as_log(map(backwards, as_dicts(GOOD))),
    "PowerShell": GOOD.decode().replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("log", SAME.values(), ids=SAME)
def test_ordinary_variations_give_the_same_events(log):
    assert [event.line for event in read_events(log)] == LINES


def test_folding_hides_no_change():
    check, seq, message = failure_of(cut(76, b"\n").replace(b"attack", b"defend"))
    assert (check, seq) == ("chain", 3) and "ask for the log as an attached file" in message


def test_key_order_never_reaches_the_rules():
    created = next(read_events(SAME["key order, spaces and escapes"]))
    assert list(created.body["seats"]) == ["blue", "red"]


def test_only_lf_ends_a_line():
    assert "\u2028".encode() in LINES[2]
    assert failure_of(GOOD.replace(b"\n", b"\r"))[:2] == ("chain", 0)


@pytest.mark.parametrize(
    ("line", "seq", "start"),
    [
        (LINES[3][:-40], 3, "Event 3 of game vector0001 (line 5): it is cut short"),
        (LINES[3][:30], None, "Line 5: it is cut short"),
        (LINES[3].replace(b'"via"', b'"text":"x","via"'), 3, "Event 3 of game vector0001 (line 5): it repeats"),
        (LINES[3].replace(b"attack", b"att\xe9ck"), 3, "Event 3 of game vector0001 (line 5): it is not UTF-8"),
        (LINES[3].replace(b'"seq":3', b'"seq":3.0'), None, "Line 5: it holds a number"),
        (LINES[3].replace(b'"seq":3', b'"seq":"3"'), None, "Line 5: it breaks the log format"),
        (b"[]", None, "Line 5: it breaks the log format"),
        (b"[" * 500_000, None, "Line 5: it is nested"),
        (LINES[3] + b" " * MAX_EVENT_BYTES, 3, "Event 3 of game vector0001 (line 5): it is longer than 1 MB"),
    ],
    ids=range(9),
)
def test_damage_names_the_event_or_else_the_line(line, seq, start):
    check, at, message = failure_of(b"\n".join([b"", *LINES[:3], line, *LINES[4:]]))
    assert (check, at) == ("chain", seq) and message.startswith(start)


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (b"", "empty"),
        (b"[" + LINES[0] + b"]", "one JSON document"),
        (b'{\n  "body"', "one JSON document"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b"%PDF-1.7\0", "not a game log"),
        (b"\xff\xfe{", "UTF-16"),
    ],
)
def test_what_is_no_log_at_all(log, cause):
    verdict = verify(log, MODULES)
    assert not verdict.ok and not verdict.readable and cause in verdict.failure.message


def test_the_size_limit():
    assert "larger than 256 MB" in failure_of(bytes(MAX_FILE + 1))[2]
    assert verify(GOOD.ljust(MAX_LOG + 1, b"\n"), MODULES).ok


def forked_game():
    return Game("forkgame", parent=opening()).join().finish()


def test_any_change_to_the_bytes_is_refused_or_means_the_same():
    game, chance = forked_game(), random.Random(1)
    log, receipts = game.log(), read_receipts([game.events[-1].receipt.encode()]).receipts
    scraps = [b"", b"\n", b" ", b"0", b"a", b'"', b"\\", b"{", b"]", b"\xff", b"\0", b"null", b"\\ud800", b"-", b".5"]
    refused = 0
    for _ in range(400):
        if chance.random() < 0.7:
            at = chance.randrange(len(log))
            changed = log[:at] + chance.choice(scraps) + log[at + chance.choice([0, 1, 1, 5, 900, len(log)]) :]
        else:
            lines = log.splitlines(keepends=True)
            one, other = chance.randrange(len(lines)), chance.randrange(len(lines))
            lines[one], lines[other] = chance.choice(
                [(lines[other], lines[one]), (b"", b""), (lines[one], lines[one] + lines[other])]
            )
            changed = b"".join(lines)
        verdict = verify(changed, MODULES, receipts=receipts)
        if verdict.complete:
            assert b"".join(event.line + b"\n" for event in read_events(changed)) == log
        elif verdict.ok:  # cut back to the parent alone, for which no receipt was given
            assert log.startswith(changed.rstrip()) and "origin and end are unchecked" in verdict.not_checked[0]
        else:
            refused += 1
    assert refused > 300


def scrambled(chance):
    """A log in any of its forms, with some bytes put in, taken out or repeated."""
    log = chance.choice(list(SAME.values()))
    scraps = [b"\n", b"\r", b"> ", b" ", b"-", b'"', b"\\", b"{", b"[" * 40, b"\xff\xfe", b"\0", b"1e9", b'\n{"sig"']
    for _ in range(chance.choice([1, 1, 3])):
        at = chance.randrange(len(log) + 1)
        log = log[:at] + chance.choice(scraps) + log[max(0, at + chance.choice([0, 0, 0, 0, 1, 30, -30, -700])) :]
    return log


def test_the_reader_may_refuse_but_never_crashes_or_misreads():
    chance, passed = random.Random(4), 0
    for _ in range(500):
        log = scrambled(chance)
        if verify(log, MODULES).ok:
            passed += 1
            lines = [event.line for event in read_events(log)]
            assert lines == LINES[: len(lines)]
    assert 5 < passed < 250


def test_no_value_that_a_host_signs_crashes_the_verifier():
    log, chance = forked_game().log(), random.Random(2)
    values = [None, True, 0, -1, 1, 7, 2**53 - 1, "", "red", "all", "roll", "created", "ended", [], [0], {}, {"a": 1}]
    checks = set()
    for at, event in enumerate(as_dicts(log)[:12]):
        for part, key in [(half, name) for half in ("head", "body") for name in event[half]]:
            for value in ["ab" * 32, *chance.sample(values, 3)]:
                events = as_dicts(log)[: at + 1]
                events[at][part][key] = value
                if failure := verify(signed_again(events), MODULES).failure:
                    assert failure.message.startswith(("Event ", "Line "))
                    checks.add(failure.check)
    assert checks == {"chain", "signatures", "dice", "rules"}
