"""Previews in the umpired games: the odds of a table, and what is left to real play."""

import pytest

from pbem.conformance.selfplay import Selfplay
from pbem.engine.errors import Refusal
from pbem.engine.play.known_match import KnownMatch, no_dice
from pbem.engine.play.message import play_message
from pbem.engine.play.preview import preview_message
from pbem.engine.play.seat_view import offers_of, view_of
from pbem.games import compass, keren
from pbem.games.umpire.base import BaseRules
from pbem.games.umpire.dice_tables import chance_table
from tests.support.small_box import Game


class Found(BaseException):
    pass


def first_preview(module, verb):
    """Of the first suggestion with this verb in a seeded game, with its match."""

    def watch(match):
        for prompt in match.due if match.status == "playing" else ():
            for line in (offer.line for offer in offers_of(match, prompt.seat) if offer.line.startswith(verb)):
                raise Found(preview_message(match, prompt.seat, [line, "reach Tank"]).preview, match)

    with pytest.raises(Found) as found:
        Selfplay(module, {}).play(0, watch)
    return found.value.args


def test_the_chances_of_two_dice():
    (table,) = chance_table("T", 2, 6, lambda total: "low" if total < 7 else "seven" if total == 7 else "high")
    assert table.rows == (("low", "42%"), ("seven", "17%"), ("high", "42%"))


def test_a_roll_on_a_box_s_table_stops_with_its_odds():
    match = Game().match
    line = next(offer.line for offer in offers_of(match, "red") if offer.line.startswith("roll on"))
    stop = preview_message(match, "red", [line]).preview.stop
    assert stop.cause == "die" and abs(sum(int(row[1][:-1]) for row in stop.odds[0].rows) - 100) < 3


def test_a_report_is_previewed_as_waiting_and_reach_says_what_is_not_known():
    shown, _ = first_preview(compass.MODULE, "report battle")
    assert shown.played and not shown.stop and "does not know how far" in shown.answers[0].blocks[0].lines[0]


def test_a_preview_stops_at_a_retraction_and_says_of_a_waiting_one_what_the_page_does():
    def watch(match):
        if match.status == "playing" and match.state.kit.declared and not match.state.kit.waiting:
            raise Found(match)

    with pytest.raises(Found) as found:
        Selfplay(compass.MODULE, {}).play(0, watch)
    (match,) = found.value.args
    claim = match.state.kit.declared[-1]
    line = f"report retract {claim.number}"
    assert preview_message(match, claim.seat, [line]).preview.stop.line == line
    assert not play_message(match, claim.seat, line, via="api", dice=no_dice).refused
    assert match.status == "playing"
    shown = view_of(KnownMatch(match, claim.seat), claim.seat).blocks
    assert shown == view_of(match, claim.seat).blocks and "If it falls, all that it did is taken back" in repr(shown)


def test_a_seal_is_left_to_real_play():
    shown, _ = first_preview(keren.MODULE, "seal")
    assert shown.stop.line.startswith("seal") and not shown.played


def test_a_game_that_does_not_say_what_is_secret_has_no_previews(monkeypatch):
    _, match = first_preview(compass.MODULE, "accept")
    monkeypatch.setattr(type(match.rules), "forget_secrets", BaseRules.forget_secrets)
    with pytest.raises(Refusal, match="no previews"):
        KnownMatch(match, "british")
