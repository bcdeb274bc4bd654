"""The vectors of log format 2 in both verifiers, and what only a replay can find."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from pbem.audit.derivation import derivation_of
from pbem.audit.receipts import find_receipts
from pbem.audit.saved_mail import read_receipts
from pbem.audit.verdict_words import findings, summary
from pbem.audit.verify import verify
from tests.audit import format_two
from tests.audit.format_two import ACCEPT, FIRST, FOLDER, OFFER, SECOND, example
from tests.audit.kit import failure_of
from tests.audit.test_verifier import give, in_both, opened, page  # noqa: F401
from tests.mail.test_logged_orders import Post
from tests.support.hosting import ANN, play, started
from tests.support.people import CY
from tests.support.upgrading import build, upgraded
from tests.web.browsing import browser, tabs  # noqa: F401

EXPECTED = json.loads((FOLDER / "expected.json").read_text())
MODULES = {"example": example(3)}


def vector(name):
    return (FOLDER / f"{name}.jsonl").read_bytes()


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.jsonl")))
def test_vector(name):
    verdict, expected = verify(vector(name), MODULES), EXPECTED[name]
    got = verdict.failure and (verdict.failure.check, verdict.failure.game, verdict.failure.seq)
    assert got == (None if expected["ok"] else (expected["check"], expected["game"], expected["seq"]))
    assert verdict.complete == (name in ("good", "good-notary"))


def test_the_writer_still_gives_the_vectors_to_the_byte():
    assert {name: log for name, (log, *_) in format_two.logs().items()} == {name: vector(name) for name in EXPECTED}


def test_the_page_gives_the_same_answers_in_the_same_words(page):
    for name, expected in EXPECTED.items():
        assert in_both(page, vector(name)) == (None if expected["ok"] else (expected["check"], expected["seq"])), name
    for name in ("good", "good-twice-and-forked"):
        verdict = verify(vector(name), {})
        give(page, log=vector(name))
        expect(page.locator(".bear-in-mind li")).to_have_text(findings(verdict)["Bear in mind"])
        expect(page.locator("#answer")).to_contain_text(summary(verdict).partition(":")[0])


def withheld_play():
    """Receipts of a game in which red's offer stood, and blue rolled. `good` has blue's consent there instead."""
    game = format_two.consents(format_two.begun(), 2, OFFER).play("blue", "dash").play("red", "step")
    return [event.receipt for event in game.events[format_two.ENDING - 1 :]]


@pytest.mark.parametrize("receipt", withheld_play(), ids=["the order", "its roll", "a later order"])
def test_a_host_cannot_take_play_back_by_an_upgrade(receipt):
    assert failure_of(vector("good"), MODULES, receipts=find_receipts([receipt]).receipts)[0] == "receipts"


def test_the_page_refuses_that_host_too(page):
    for receipt in reversed(withheld_play()):  # the page keeps its files, and names the earliest fault
        give(page, log=vector("good"), **{"mail.eml": receipt.encode()})
        expect(page.locator("#answer")).to_contain_text(f"Event {receipt.split()[2]} of game {FIRST}: ")


def handed_on(open_host):
    """An upgraded game whose red seat has since passed on: its log, and the mails of red's first player."""
    game, host = started(open_host(build(1))), open_host(build(2))
    post, game = Post(host), upgraded(host, game)
    play(host, game, "red", "step")
    post.to(ANN)
    host.substitute(game, "red", CY)
    play(host, game, "red", "step\ndone")
    return host.export(game, "red"), post.saved(ANN)


def test_a_players_mails_list_their_orders_across_the_upgrade_and_not_a_substitutes(open_host):
    log, mails = handed_on(open_host)
    orders = verify(log, {}, listed=read_receipts(mails).listed).orders
    assert (orders.listed, orders.unlisted, orders.by_substitutes) == (3, [], 2)


def test_the_page_reads_those_lists_alike(page, open_host):
    log, mails = handed_on(open_host)
    give(page, log=log, **{f"{at}.eml": mail for at, mail in enumerate(mails)})
    expect(page.locator("#answer")).to_contain_text("Your mails list 3 orders")
    expect(page.locator("#answer")).to_contain_text("2 orders from after your seat passed on")


def test_the_verdict_tells_an_upgrade_from_a_fork():
    verdict = verify(vector("good"), MODULES)
    told = " ".join(findings(verdict)["Bear in mind"])
    assert f"upgraded from {FIRST}" in summary(verdict) and "fresh dice" not in told
    assert f"After event 10 of game {FIRST}, every side had agreed to go on under revision 2" in told


def test_the_working_of_a_roll_after_the_upgrade_leads_to_its_dice():
    rolls = [roll for roll in verify(vector("good-notary"), {}, list_rolls=True).every_roll if roll.game == SECOND]
    assert [roll.body.n for roll in rolls] == [2, 2]
    for roll in rolls:
        dice = [die for block in derivation_of(roll, roll.body).blocks for _, die in block.words if die]
        assert dice == list(roll.body.values)


def test_orders_are_replayed_under_the_revision_of_their_own_game():
    same_rules = replace(example(2), build=lambda revision, *rest: example(1).build(1, *rest))
    assert failure_of(vector("good"), {"example": same_rules})[0] == "rules"


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        ((("red", "accept upgrade 2"), ACCEPT), "No upgrade is on offer"),
        ((("red", "offer upgrade"), OFFER, ACCEPT), "names its revision"),
        ((OFFER, ACCEPT, ("red", "accept upgrade 2")), "the log goes on where the rules lead to an ending"),
    ],
)
def test_a_replay_holds_the_consent_to_its_rules(lines, why):
    check, _, message = failure_of(format_two.after(*lines), MODULES)
    assert check == "rules" and why in message
