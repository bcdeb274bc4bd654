import json

import pytest

from pbem.mail.reading import Bounce, read
from tests.mail.reading.kit import SAMPLES, grammar, sample

EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_gives_what_is_expected(name):
    raw = sample(name)
    # The second reading is of the plain part alone.
    plain = raw.replace(b"text/html", b"text/other") if b"text/plain" in raw else raw
    for version in (raw, plain, raw.replace(b"\r\n", b"\n"), b"\xef\xbb\xbf" + raw, b"From x Wed Mar 10\n" + raw):
        found = read(version, grammar())
        assert (found.kind, list(found.orders)) == (EXPECTED[name]["kind"], EXPECTED[name]["orders"])
        assert (found.slip, found.unplayed) == (None, ())
        assert not [line for line in found.ignored if "Turn Server" in line or "2KAR" in line]


def test_a_bounce_names_the_address_the_status_and_the_mail():
    bounce = read(sample("o28-bounce-dsn.eml")).bounce
    assert bounce == Bounce("player@example.net", "5.1.1", "550 5.1.1 no such mailbox", "<notice-12-3@example.org>")
