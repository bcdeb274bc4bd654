"""The vectors, and what a verdict says."""

import json

import pytest

from pbem.audit.saved_mail import read_receipts
from pbem.audit.verdict_words import verdict_text
from pbem.audit.verify import verify
from tests.audit.kit import KEY, VECTORS, Game, as_dicts, failure_of, opening, signed_again
from tests.support.toy import MODULES

EXPECTED = json.loads((VECTORS / "expected.json").read_text())


def vector(name):
    saved = VECTORS / f"{name}.receipts.txt"
    receipts = read_receipts([saved.read_bytes()]).receipts if saved.exists() else ()
    return verify((VECTORS / f"{name}.jsonl").read_bytes(), MODULES, receipts=receipts)


def receipts_of(*events):
    return read_receipts(["\n".join(event.receipt for event in events).encode()]).receipts


@pytest.mark.parametrize("name", sorted(path.stem for path in VECTORS.glob("*.jsonl")))
def test_vector(name):
    verdict, expected = vector(name), EXPECTED[name]
    failure = verdict.failure
    got = (verdict.ok, failure and failure.check, failure and failure.seq)
    assert got == (expected["ok"], expected["check"], expected["seq"])
    assert not verdict.complete
    if failure:
        assert f"Event {failure.seq} of game {failure.game}" in verdict_text(verdict)
    else:
        assert 'The rules: the game "example" is not installed here.' in verdict.not_checked


def test_a_fork_shows_each_key_and_passes_over_other_receipts():
    verdict = vector("good-fork")
    assert (verdict.receipts.matched, verdict.receipts.passed_over) == (1, 2)
    assert verdict.key.startswith("89ea2357")
    text = verdict_text(verdict)
    assert "Host of vector0001: 917c c3f7 " in text and "Host of vector0003: 89ea 2357 " in text
    assert "origin and end are unchecked" in text  # only the parent has a receipt
    assert vector("bad-fork-parent").failure.game == "vector0003"


def test_the_notary_is_named():
    text = verdict_text(vector("good-notary"))
    assert "Notary of vector0002: ff6a b77d " in text and "With no notary" not in text


def test_a_whole_game_with_its_last_receipt_leaves_nothing_unchecked():
    game = opening().finish()
    verdict = verify(game.log(), MODULES, receipts=receipts_of(game.events[-1]))
    assert (verdict.ok, verdict.complete, verdict.not_checked, verdict.key) == (True, True, [], KEY.public)
    rolls = sum(event.head.type == "roll" for event in game.events)
    assert (verdict.events, verdict.rolls, verdict.sealed) == (len(game.events), rolls, 0)
    text = verdict_text(verdict)
    assert text.startswith("VERIFIED, COMPLETE") and f"Won by {game.match.ended.winner.title()}" in text
    assert "host's word" not in text and "differ" not in text


def test_origin_needs_a_receipt_or_the_key():
    game = opening().finish()

    def said(**given):
        return verdict_text(verify(game.log(), MODULES, **given))

    assert "origin and end are unchecked" in said()
    assert "origin and end are unchecked" in said(receipts=receipts_of(Game("another").events[0]))
    assert "origin" not in said(key=KEY.public) and "Without a receipt" in said(key=KEY.public)
    assert "Your newest receipt is for event 5" in said(receipts=receipts_of(*game.events[:6]))
    assert failure_of(game.log(), key="0" * 64)[:2] == ("signatures", 0)


def test_a_running_or_sealed_game_is_never_complete():
    running = verify(opening().log(), MODULES, key=KEY.public)
    assert (running.ok, running.complete, running.replayed) == (True, False, True)
    assert running.not_checked == ["The result: the log stops before the end of the game."]

    sealed = verify(opening().log("blue"), MODULES)
    assert (sealed.ok, sealed.complete, sealed.replayed, sealed.sealed) == (True, False, False, 5)
    assert "The rules from event 3 of game racegame on: it is sealed." in sealed.not_checked
    assert "Played again" not in verdict_text(sealed)


@pytest.mark.parametrize("withheld", [3, 11])
def test_an_ended_game_with_anything_withheld_is_never_complete(withheld):
    events = as_dicts(opening().sign("memo", None, "none", {}).finish().log())
    del events[withheld]["salt"], events[withheld]["body"]
    verdict = verify(signed_again(events), MODULES)
    assert (verdict.ok, verdict.complete) == (True, False)
    assert "ask the host for the open log" in verdict_text(verdict)


def test_a_newer_revision_is_not_checked():
    events = as_dicts(opening().finish().log())
    events[0]["body"]["revision"] = 2
    verdict = verify(signed_again(events), MODULES)
    assert (verdict.ok, verdict.complete) == (True, False)
    assert "only up to revision 1" in verdict_text(verdict)


def test_data_of_the_hosts_own_is_pointed_out():
    events = as_dicts(opening().log())
    events[0]["body"]["data"]["goal"] = 99
    assert "differ from those installed here" in verdict_text(verify(signed_again(events), MODULES))


def test_the_host_cannot_write_lines_into_a_verdict():
    events = as_dicts(opening().log())
    events[6]["body"]["purpose"] = "x\nVERIFIED, COMPLETE"
    assert "\nVERIFIED" not in verdict_text(verify(signed_again(events), MODULES))
    events[0]["body"]["module"] = "x\nVERIFIED, COMPLETE"
    assert "\nVERIFIED" not in verdict_text(verify(signed_again(events), MODULES))
