"""A notice holds what one decision needs, and `status` brings the rest."""

import random
import re
from dataclasses import replace
from statistics import median

import pytest

from pbem.conformance.selfplay import Selfplay
from pbem.engine import registry
from pbem.engine.play.match import Match
from pbem.engine.play.message import play_message
from pbem.engine.play.seat_view import build_seat_view
from pbem.mail.compose import compose
from pbem.mail.receiver import receive
from pbem.render.png import action_png
from tests.games.somaliland import chaos
from tests.games.somaliland.disguises import DISGUISES, disguised, twin_of
from tests.mail.test_compose import body, notice
from tests.support.hosting import ANN, BOB, play, seated
from tests.support.memory import memory_cap
from tests.support.replies import letters, reply

pytestmark = pytest.mark.long

MODULES = registry.installed()


def text_of(letter):
    return body(compose(letter, ("", "turns@example.org"), pictures=False))


def examples_in(text):
    block = re.search(r"\n== Your orders ==\n.*?\n\n(\|.*?)\n\n", text, re.DOTALL)[1]
    return re.findall(r"(?m)^\| (\S.*)", re.sub(r"\n\|   (?=\S)", " ", block))


def turn_notice(match, seat, module):
    view = build_seat_view(match, seat, game="abc123", module=module.id, receipt="")
    examples = tuple(match.rules.mail_examples(match.state, seat, view.offers))
    return replace(notice("turn", view, examples=examples), module=module, verbs=frozenset(match.grammar.verbs))


@pytest.mark.parametrize("module", MODULES.values(), ids=MODULES)
def test_through_a_whole_game_notices_are_short_and_each_example_is_legal(module):
    lengths, chance = [], random.Random(1)

    def look(match):
        if match.status != "playing" or chance.random() > 0.12:
            return
        seat = match.due[0].seat
        text = text_of(turn_notice(match, seat, module))
        lengths.append(len(re.sub(r"(?m)^(\| )?(- |  |-- ).*\n", "", text).splitlines()))
        lines = examples_in(text)
        assert 1 <= len(lines) <= 8
        for line in lines:
            copy = Match.restore(match.rules, match.snapshot())
            outcome = play_message(copy, seat, line, via="mail", dice=chaos.SeededDice(1))
            assert outcome.accepted and not outcome.refused, (line, outcome.refused)

    Selfplay(module, {}, module.bot).play(2, look)
    assert len(lengths) > 5 and median(lengths) <= 50 and max(lengths) <= 70, "without the report's own lines"


def test_the_picture_and_the_examples_depend_on_no_secret():
    chance, compared = random.Random(4), 0
    for at, (match, seat, _) in enumerate(chaos.wander(chaos.rules_for("historical"), 2)):
        if at % 25 == 24:
            worlds = (twin_of(match), disguised(match, seat, DISGUISES, chance))
            assert chaos.frozen(worlds[0].state) != chaos.frozen(worlds[1].state)
            mails = [compose(turn_notice(world, seat, MODULES["somaliland"]), ("", "a@b.org")) for world in worlds]
            one, other = ([part.get_content() for part in mail.walk() if not part.is_multipart()] for mail in mails)
            assert one == other and one[-1].startswith(b"\x89PNG")
            if (compared := compared + 1) == 6:
                break
    assert compared == 6


@pytest.fixture
def italy(open_host):
    """Gives a function that replies to Italy's latest mail, and that mail: the first notice of a game."""
    host = open_host(MODULES)
    game = seated(host, "somaliland", {"italian": ANN, "british": BOB})
    for seat in ("british", "italian"):
        if "setup default" in host.seat_view(game, seat).suggestions:
            play(host, game, seat, "setup default")
        if "Set up" in host.seat_view(game, seat).due[0].prompt:
            play(host, game, seat, "done")
    mails = [letter for letter in letters(host) if letter.seat == "italian"]

    def send(text):
        receive(host, reply(mails[-1], text))
        mails.extend(letter for letter in letters(host) if letter.seat == "italian")
        return text_of(mails[-1])

    return send, mails[-1]


def test_the_first_notice_shows_how_to_activate_and_crops_the_map(italy):
    send, first = italy
    assert examples_in(text_of(first))[0] == "activate desimone" and len(text_of(first).splitlines()) < 60
    *_, picture = compose(first, ("", "turns@example.org")).walk()
    places = [place for example in first.examples for place in example.places]
    assert picture.get_content() == action_png(first.seat_view.blocks[0], first.seat_view.report, "italian", places)
    assert "Italy has" in send("activate desimone").partition("== What came of it ==")[2]


def test_status_brings_what_a_notice_leaves_out_and_help_the_rules(italy):
    send, first = italy
    whole = send("status")
    for left_out in (
        "XIV Colonial Brigade, 4th battalion",
        "British units that you can see",
        "| set all ask",
        "mail daily",
    ):
        assert left_out in whole and left_out not in text_of(first)
    assert "Italy has set up" not in whole
    assert "== How to win ==" in send("help")


def test_a_long_report_is_cut_and_links_to_the_whole(open_host):
    host = open_host(MODULES)
    game = seated(host, "tabletop", {"red": ANN, "blue": BOB})
    play(host, game, "red", "pass")
    letters(host)
    for batch in range(6):
        play(host, game, "blue", "\n".join(f"roll 1d6 for shot {batch}-{n} {'at the hill ' * 6}" for n in range(100)))
    play(host, game, "blue", "pass")
    with memory_cap(60):
        letter = next(letter for letter in letters(host) if letter.seat == "red")
        raw, text = compose(letter, ("", "turns@example.org")).as_bytes(), text_of(letter)
    omitted = int(re.search(r"The whole report, with (\d+) earlier lines:\n(\S+)", text)[1])
    assert len(raw) < 60_000 and "shot 5-99 " in text and f"\n{letter.link.url}?page=report\n" in text
    shown = len(re.findall(r"(?m)^(?:\| )?--? ", text.partition("The whole report")[0]))
    assert shown <= 100 and omitted + shown == len(letter.seat_view.report) + letter.seat_view.report_omitted > 600


def test_a_player_who_is_asked_to_accept_the_settings_sees_them(open_host):
    host = open_host(MODULES)
    game = seated(host, "compass", {"british": ANN, "italian": BOB})
    assert "== Settings ==" in text_of(letters(host)[-1])
    for seat in ("british", "italian"):
        play(host, game, seat, "accept")
    assert "== Settings ==" not in text_of(letters(host)[-1])
