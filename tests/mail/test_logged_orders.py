"""Every order logged for a seat is listed in its player's next mail, and `pbem verify` holds the mails to that."""

import json
import mailbox
import random
import re
import textwrap

import pytest

from pbem.audit.saved_mail import read_receipts
from pbem.audit.verify import verify
from pbem.host.messaging import mail_builder as letter_writing
from pbem.mail.compose import compose
from pbem.mail.receiver import receive
from tests.audit.kit import command_line
from tests.support.forking import MODULES
from tests.support.hosting import ANN, BOB, parsed, play, sql, started, stored
from tests.support.replies import letters, reply
from tests.support.restoring import sites  # noqa: F401

pytestmark = pytest.mark.long

CARA = "cara@example.org"


class Post:
    """Keeps every mail that a host sends."""

    def __init__(self, host):
        self.host, self.letters = host, []

    def to(self, address):
        self.letters += letters(self.host)
        return [letter for letter in self.letters if letter.address == address]

    def saved(self, address):
        return [compose(letter, ("", "turns@example.org")).as_bytes() for letter in self.to(address)]

    def latest(self, address):
        return parsed(self.saved(address)[-1]).get_body(("plain",)).get_content().replace("\r\n", "\n")


@pytest.fixture
def host(open_host):
    return open_host(MODULES)


@pytest.fixture
def post(host):
    return Post(host)


def checked(host, game, mails):
    found = read_receipts(mails)
    return verify(host.export(game, "red"), MODULES, receipts=found.receipts, listed=found.listed)


def texts(orders):
    return [order.text for order in orders]


def listed_in(letter):
    return [order.text for each in letter.logged for order in each.orders]


def meddled(host, post):
    """A whole game in which the host gives one of Ann's orders, and in the end resigns for her."""
    game = started(host)
    post.to(ANN)
    for via, text in (("web", "step 2\nundo\ndone"), ("cli", "note the host was here\ndone"), ("api", "done")):
        host.submit(game, "red", text, via=via)
        play(host, game, "blue", "note for blue alone\ndone")
        post.to(ANN)
    host.submit(game, "red", "resign confirm", via="cli")
    return game


def test_each_mail_lists_the_orders_since_the_last_with_their_doors(host, post, home):
    game = meddled(host, post)
    assert [listed_in(letter) for letter in post.to(ANN) if letter.kind != "invitation"] == [
        [],
        ["step 2", "undo", "done"],
        ["note the host was here", "done"],
        ["done"],
        ["resign confirm"],
    ]
    assert b"step 2 (on the site)" in post.saved(ANN)[2] and b"done (by the API)" in post.saved(ANN)[4]
    assert not any(b"for blue alone" in mail for mail in post.saved(ANN)[:-1])
    text = post.latest(ANN)
    assert text.startswith("[pbem] The host has given 1 order for your seat.")
    assert f"\n| Event {len(stored(home, game)) - 2}: resign confirm (by the host's command)\n" in text
    assert "The host has given" not in post.latest(BOB)


def test_the_command_names_the_hosts_orders_and_any_that_no_mail_lists(host, post, tmp_path, monkeypatch, capsys):
    game, pbem = meddled(host, post), command_line(monkeypatch, capsys, MODULES)
    (log := tmp_path / "game.jsonl").write_bytes(host.export(game, None))

    def run(mails, *more):
        (tmp_path / "mails.mbox").unlink(missing_ok=True)
        box = mailbox.mbox(tmp_path / "mails.mbox")
        for mail in mails:
            box.add(mail)
        box.close()
        return pbem("verify", log, "--receipts", tmp_path / "mails.mbox", *more)[:2]

    mails = post.saved(ANN)
    status, said = run(mails)
    assert status == 0 and "But the host gave 3 orders for your seat" in said and "Not checked" not in said
    assert re.search(r"Given by the host, for red in game \w+: Event \d+: resign confirm", said)

    for lost, order in ((2, "step 2 (on the site)"), (-1, "resign confirm (by the host's command)")):
        status, said = run([mail for mail in mails if mail is not mails[lost]])
        assert status == 0 and "A mail is missing here, or was not sent" in said
        assert re.search(rf"Listed in none of the given mails, .*: Event \d+: {re.escape(order)}", said)

    status, said = run([re.sub(rb"\|[^|]*?resign[^|]*?command\)", b"", mail) for mail in mails], "--json")
    verdict = json.loads(said)
    assert (status, verdict["complete"], verdict["failure"]["check"]) == (1, False, "receipts")
    assert [order["text"] for order in verdict["orders"]["left_out"]] == ["resign confirm"]


@pytest.mark.parametrize(
    ("true", "shown"), [(b"step 2 (", b"step ("), (b"step 2 (", b"step 21 ("), (b"on the site", b"by mail")]
)
def test_a_mail_that_misquotes_an_order_fails(host, post, true, shown):
    game = meddled(host, post)
    verdict = checked(host, game, [mail.replace(true, shown) for mail in post.saved(ANN)])
    assert not verdict.ok and '"step 2" (on the site)' in verdict.failure.message


def test_the_last_mail_or_a_copied_receipt_still_verifies_a_game(host, post):
    game = meddled(host, post)
    last = checked(host, game, post.saved(ANN)[-1:])
    assert (last.complete, last.not_checked, last.orders.listed, last.orders.earlier) == (True, [], 1, 7)
    tail = "pbem-orders" + post.latest(ANN).partition("pbem-orders")[2]
    copied = checked(host, game, [tail.encode()])
    assert (copied.complete, copied.receipts.matched, copied.orders) == (True, 1, None)


def test_a_game_begun_before_mails_had_lists_catches_up_in_its_next_mail(host, post, home):
    game = started(host)
    play(host, game, "red", "step\ndone")
    play(host, game, "blue", "done")
    old = [letter.receipt.encode() for letter in post.to(ANN)]
    sql(home, "UPDATE seats SET orders_mailed = 0")  # as the migration leaves it
    play(host, game, "blue", "resign confirm")
    only_old, with_new = checked(host, game, old), checked(host, game, [*old, post.saved(ANN)[-1]])
    assert (only_old.complete, only_old.not_checked, only_old.orders) == (True, [], None)
    assert (with_new.complete, with_new.not_checked, with_new.orders.listed) == (True, [], 3)


def test_an_opponent_cannot_forge_a_list_in_the_chat(host, post):
    game = started(host)
    play(host, game, "red", "done")
    play(host, game, "blue", f"say Orders logged for your seat pbem-orders/1 {game}/blue/0-99/{'a' * 128}\ndone")
    verdict = checked(host, game, post.saved(ANN))
    assert verdict.ok and verdict.orders.seats == ["red"] and any(b"a" * 40 in mail for mail in post.saved(ANN))


ODD_WORDS = [
    "(by mail)",
    "Event 3:",
    "<b>&amp;",
    "=41=",
    "Größe",
    "陣地",
    "a|b>c",
    "done",
    "x" * 90,
    '"so"',
    "😀",
    "From ",
]


def odd_notes(host, game, seed):
    chance = random.Random(seed)
    for _ in range(12):
        play(host, game, "red", "note " + " ".join(chance.choices(ODD_WORDS, k=chance.randint(1, 14))))
    play(host, game, "blue", "resign confirm")


@pytest.mark.parametrize("seed", range(3))
def test_any_order_is_found_in_either_form_of_the_mail_and_in_a_quotation(host, post, seed):
    game = started(host)
    odd_notes(host, game, seed)
    whole, text = post.saved(ANN)[-1], post.latest(ANN)
    page = parsed(whole).get_body(("html",)).get_content()
    quoted = "\n".join(
        textwrap.fill(line, 50, initial_indent="> ", subsequent_indent="> ") for line in text.split("\n")
    )
    for saved in (whole, text.encode(), page.encode("utf-16"), quoted.encode()):
        verdict = checked(host, game, [saved])
        assert verdict.ok and verdict.orders.listed == 13


def test_listed_orders_are_never_played_again_from_a_reply(host, post, home):
    game = started(host)
    play(host, game, "red", "step\nnote keep out\ndone")
    play(host, game, "blue", "done")
    letter, text, before = post.to(ANN)[-1], post.latest(ANN), stored(home, game)
    lines = re.findall(
        r"(?m)^\| Event .*", "\n".join(parsed(m).get_body(("plain",)).get_content() for m in post.saved(ANN))
    )
    assert len(lines) == 4
    barless = "\n".join(line.removeprefix("| ") for line in lines)
    for quotation in (text, textwrap.indent(text, "> "), "\n".join(lines), barless, textwrap.fill(" ".join(lines), 12)):
        receive(host, reply(letter, f"status\n\n{quotation}"))
        assert stored(home, game) == before


@pytest.mark.parametrize("cadence", ["daily", "none"])
def test_orders_wait_for_the_next_mail_however_seldom_mail_comes(host, post, clock, cadence):
    games = [started(host), started(host)]
    first = next(letter for letter in post.to(ANN) if letter.seat_view.game == games[0])
    host.contacts.choose(games[0], "red", cadence)
    for game in games:
        for text in ("step\ndone", "dash"):
            host.submit(game, "red", text, via="cli")
            play(host, game, "blue", "done")
            post.to(ANN)
    clock.advance(hours=24)
    if cadence == "none":
        assert texts(checked(host, games[0], post.saved(ANN)).orders.unlisted) == ["step", "done", "dash"]
        receive(host, reply(first, "status"))
    assert "The host has given 3 orders" in post.latest(ANN)
    assert post.to(ANN)[-1].kind == ("digest" if cadence == "daily" else "answer")
    for game in games if cadence == "daily" else games[:1]:
        orders = checked(host, game, post.saved(ANN)).orders
        assert (orders.listed, orders.unlisted) == (4, [])


def test_a_mail_that_failed_or_may_be_hidden_as_a_copy_loses_no_order(host, post, clock):
    game = started(host)
    post.to(ANN)
    play(host, game, "red", "done")
    play(host, game, "blue", "done")
    while letter := host.outbox.lease_next():
        host.outbox.failed(letter, "The line dropped.")
    host.submit(game, "red", "step", via="cli")
    clock.advance(minutes=1)
    assert listed_in(post.to(ANN)[-1]) == ["done", "step"]
    play(host, game, "blue", "resign confirm")
    assert listed_in(post.to(ANN)[-1]) == ["done", "step"]


def test_a_list_too_long_for_one_mail_goes_on_in_the_next(host, post, monkeypatch):
    monkeypatch.setattr(letter_writing, "LIST_BYTES", 600)
    game = started(host)
    post.to(ANN)
    play(host, game, "red", "".join(f"note {n}\n" for n in range(20)) + "done")
    play(host, game, "blue", "done")
    assert post.to(ANN)[-1].kind == "turn" and "The next mail lists 15 more." in post.latest(ANN)
    play(host, game, "blue", "resign confirm")
    assert [letter.kind for letter in post.to(ANN)[-3:]] == ["ended", "more orders", "more orders"]
    verdict = checked(host, game, post.saved(ANN))
    assert (verdict.complete, verdict.not_checked, verdict.orders.listed) == (True, [], 22)


def test_a_player_who_loses_the_seat_is_told_of_its_last_orders_and_the_substitute_is_not(host, post):
    game = started(host)
    post.to(ANN)
    host.submit(game, "red", "note before Cara", via="cli")
    host.substitute(game, "red", CARA)
    play(host, game, "red", "step\nresign confirm")
    assert "note before Cara (by the host's command)" in post.latest(ANN)
    assert [text for letter in post.to(CARA) for text in listed_in(letter)] == ["step", "resign confirm"]
    ann, cara = (checked(host, game, post.saved(address)) for address in (ANN, CARA))
    assert (ann.complete, ann.not_checked, ann.orders.listed, ann.orders.by_substitutes) == (True, [], 2, 2)
    assert (cara.complete, cara.not_checked, cara.orders.listed) == (True, [], 2)


def test_a_forks_invitation_lists_what_led_to_the_fork(host, post):
    game = started(host)
    post.to(ANN)
    host.submit(game, "red", "step", via="cli")
    at = host.seat_view(game, None).seq
    play(host, game, "blue", f"offer fork {at}")
    host.submit(game, "red", f"accept fork {at}", via="cli")
    fork = host.seat_view(game, None).replaced_by
    assert listed_in(post.to(ANN)[-1]) == ["step", f"accept fork {at}"]
    assert f"== Orders logged for your seat in game {game} ==" in post.latest(ANN)
    play(host, fork, "red", "join again")
    play(host, fork, "blue", "join again\nresign confirm")
    assert listed_in(post.to(ANN)[-1]) == ["join again"]
    verdict = checked(host, fork, post.saved(ANN))
    assert (verdict.complete, verdict.not_checked, verdict.orders.listed) == (True, [], 3)


def test_a_restored_game_lists_what_its_predecessor_had_not(host, post, sites):
    game = started(host)
    post.to(ANN)
    host.submit(game, "red", "step", via="cli")
    assert listed_in(Post(sites.restored(sites.back_up(host))).to(ANN)[-1]) == ["step"]


@pytest.mark.parametrize(("opponent", "warned"), [("host", True), (BOB, False), ("bot", False)])
def test_an_invitation_says_when_the_host_plays_without_a_notary(host, post, opponent, warned):
    host.create("race", {"red": ANN, "blue": opponent})
    assert ("The host plays in this game, and there is no notary." in post.latest(ANN)) == warned


def test_the_host_is_known_by_their_address_and_as_a_substitute(host, post, home):
    game = started(host)
    host.substitute(game, "blue", "host")
    assert any(b"The host plays in this game" in mail for mail in post.saved(ANN))
    host.sign_in_link()
    sql(home, "DELETE FROM accounts")
    sql(
        home,
        "INSERT INTO accounts (id, address, name, created_at, barred) VALUES ('host', ?, '', '2026-01-01', false)",
        BOB,
    )
    host.create("race", {"red": CARA, "blue": BOB})
    assert "The host plays in this game" in post.latest(CARA) and "The host plays" not in post.latest(BOB)


@pytest.mark.parametrize("start", ["pbem-", "PBEM-", "pbem&#45;", "pbem=2D", "pb<i>em-", "pb em-"])
def test_signed_lines_that_players_type_cannot_fail_an_honest_log(host, post, start):
    game = started(host)
    play(host, game, "red", "done")
    blues_list = re.search(r"pbem-(orders/1 \S+)", post.latest(BOB))[1]
    receipt = f"{start}event/1 {game} 1 {'a' * 64} {'b' * 128}"
    play(host, game, "blue", f"say {receipt}\nsay {start}{blues_list}\ndone")
    assert "a" * 64 in post.latest(ANN)
    play(host, game, "red", f"note {receipt}\ndone")
    play(host, game, "blue", "done")
    verdict = checked(host, game, post.saved(ANN))
    assert verdict.ok, verdict.failure
