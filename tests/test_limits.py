"""What people type and send, at its limit, just past it, and at ten times that."""

from contextlib import suppress

import pytest
from click.testing import CliRunner

from pbem.cli.order import MAX_PIPED, order
from pbem.engine.line import MAX_LINE
from pbem.engine.play.message import MAX_LINES, MAX_PHRASE
from pbem.engine.shorthand import MAX_ORDERS_IN_LINE
from pbem.errors import BadRequest, TooOften
from pbem.host import LONGEST_NOTES, check_picks
from pbem.host.accounts import limits
from pbem.host.model.addresses import MAX_ADDRESS
from pbem.host.queries.page_hints import LONGEST_PICK, MOST_PICKS
from pbem.host.seats.player_names import MAX_NAME
from pbem.mail.reading import MAX_BYTES, read
from pbem.store.database import COMMON
from tests.mail.reading.kit import grammar
from tests.support.hosting import ANN, BOB, seated, started
from tests.support.memory import memory_cap

pytestmark = pytest.mark.long


def send(host, text, *, joined=True, name=""):
    game = started(host) if joined else host.create("race", {"red": ANN, "blue": BOB})
    if refused := host.submit(game, "red", text, via="api", name=name).refused:
        raise BadRequest(refused.reason)


def address(length):
    return ("a@" + "example." * length)[: length - 4] + "xorg"


INPUTS = {
    "orders": (MAX_LINES, lambda host, n: send(host, "note x\n" * n), "at most 200 orders"),
    "line": (MAX_LINE, lambda host, n: send(host, "note ".ljust(n, "x")), "at most 2,?000 characters"),
    "orders in a line": (MAX_ORDERS_IN_LINE, lambda host, n: send(host, ";".join(["log"] * n)), "at most 50 orders"),
    "phrase": (MAX_PHRASE, lambda host, n: send(host, f"join {'x' * n}", joined=False), "at most (500|2,?000) char"),
    "name": (MAX_NAME, lambda host, n: send(host, "join x", joined=False, name="x" * n), "at most 60 characters"),
    "notes": (LONGEST_NOTES, lambda host, n: host.seating.keep_notes(started(host), "red", "x" * n), "20,000"),
    "picks": (MOST_PICKS, lambda host, n: check_picks(["x"] * n), "at most 64 picks"),
    "pick": (LONGEST_PICK, lambda host, n: check_picks(["x" * n]), "of 80 characters"),
    "address": (MAX_ADDRESS, lambda host, n: started(host, red=address(n)), "not an e-mail address"),
}


@pytest.mark.parametrize("name", INPUTS)
def test_an_input_is_taken_at_its_limit_and_refused_past_it(host, name):
    limit, attempt, complaint = INPUTS[name]
    with memory_cap(100):
        attempt(host, limit)
        for size in (limit + 1, limit * 10):
            with pytest.raises(BadRequest, match=complaint):
                attempt(host, size)


def test_piped_orders_are_not_read_past_their_limit(open_host):
    host = open_host(None)
    game = seated(host, "tabletop", {"a": ANN, "b": BOB})
    with memory_cap(100):
        for size in (MAX_PIPED + 1, MAX_PIPED * 10):
            refused = CliRunner().invoke(order, [game, "a", "-"], input="pass\n".ljust(size))
            assert refused.exit_code != 0 and "longer than 1 MB, so none was played" in str(refused.exception)
        assert CliRunner().invoke(order, [game, "a", "-"], input="pass\n".ljust(MAX_PIPED)).exit_code == 0
    assert host.seat_view(game, None).due[0].seat == "b"


@pytest.mark.parametrize("name", [name for name, each in vars(limits).items() if isinstance(each, limits.Limit)])
def test_ten_times_an_allowance_gets_the_allowance_and_costs_nothing_later(host, clock, name):
    limit, granted = getattr(limits, name), 0
    with memory_cap(50), host.storage.write(COMMON) as tx:
        for _ in range(50):
            with suppress(TooOften):
                granted += len(limit.spend(tx, "somebody", clock(), limit.most // 5 or 1))
        assert granted == limit.most
        assert len(limit.spend(tx, "somebody", clock() + limit.span, limit.most)) == limit.most


def nested(depth):
    return b"".join(b"Content-Type: multipart/mixed; boundary=b%dx\n\n--b%dx\n" % (n, n) for n in range(depth))


MAILS = {
    "bytes": (MAX_BYTES, lambda n: b"To: a@b\n\ndone\n\n> ".ljust(n, b"x")),
    "parts": (100, lambda n: nested(1) + b"\n\n--b0x\n" * (n - 2) + b"\ndone\n"),
    "depth": (10, lambda n: nested(n - 1) + b"\ndone\n"),
    "own lines": (
        1000,
        lambda n: b"To: a@b\n\n" + b"On Monday, a@b.org wrote:\n> x\n\n" * (n - 1) + b"done",
    ),
    "quoted lines": (20_000, lambda n: b"To: a@b\n\n" + b"> x\n" * (n - 2) + b"\ndone"),
}


@pytest.mark.parametrize("name", MAILS)
def test_a_mail_is_read_at_its_limit_and_at_ten_times_that_says_what_was_not(name):
    limit, written = MAILS[name]
    within, beyond = written(limit), written(limit * 10)
    with memory_cap(100):
        assert read(within, grammar()).orders == ("done",)
        found = read(beyond, grammar())
    assert found.orders == () and (found.refusal or found.ignored or found.not_attached)
