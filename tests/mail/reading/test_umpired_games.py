"""Orders of the umpired games come through mail with their meaning."""

import pytest

from pbem.engine import registry
from pbem.engine.outlook import offers_of
from pbem.host.playing.selfplay import Selfplay
from pbem.mail.reading import read
from tests.games.umpire.old_games import MODULES


def grammar_of(name):
    return registry.build(MODULES[name], 1, MODULES[name].settle({}), MODULES[name].load_data(None)).grammar


def orders(grammar, body):
    return read(b"From: a@example.org\nContent-Type: text/plain; charset=utf-8\n\n" + body.encode(), grammar).orders


@pytest.mark.parametrize("name", MODULES)
def test_every_suggestion_is_read_as_itself(name):
    lines = set()

    def collect(match):
        if match.status == "playing" and match.seq % 3 == 0:
            lines.update(offer.line for prompt in match.due for offer in offers_of(match, prompt.seat))

    grammar = Selfplay(MODULES[name], {}, seats=["umpire"]).play(1, collect).match.grammar
    assert len(lines) > 15
    for line in lines:
        found = orders(grammar, f"Hello,\n\n{line}\n\nRegards")
        assert [grammar.parse(order) for order in found] == [grammar.parse(line)], line


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('Report battle "Tally Ho, #2" going', ['report battle "Tally Ho, #2" going']),
        ("Dispute 3 I think it was a draw, wasn't it?", ["dispute 3 I think it was a draw, wasn't it?"]),
        ("Roll 2d6 for Morale, B Company", ["roll 2d6 for Morale, B Company"]),
        ("proxy italian note Guns, two", ["proxy italian note Guns, two"]),
        ("set breakdown 1-3 stuck, 4+ minor", ["set breakdown 1-3 stuck, 4+ minor"]),
        ("Roll on Saturday!", []),
        ("Set the table up before I get there", []),
        ("Report to follow when I have counted the dead.", []),
        ("Turn out well, I hope", []),
        (
            "dispute 3 The second Matilda was still on the table when we stopped, and\nso it was no major win",
            ["dispute 3 The second Matilda was still on the table when we stopped, and so it was no major win"],
        ),
    ],
)
def test_own_words_keep_their_case_and_talk_is_no_order(body, expected):
    assert list(orders(grammar_of("compass"), body)) == expected


def test_a_common_word_that_an_order_names_is_no_talk():
    assert orders(grammar_of("desert-1942"), "Keep none\n\nKeep well") == ("keep none",)


def test_regards_do_not_pass_the_turn():
    grammar = grammar_of("tabletop")
    assert orders(grammar, "Pass on my best wishes to Jean.") == orders(grammar, "Pass my regards to her") == ()
    assert orders(grammar, "Pass My tanks are in Kiev") == ("pass My tanks are in Kiev",)
