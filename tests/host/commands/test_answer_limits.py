"""The answers to questions: how much of them one message gets, and how much is stored for a repeat."""

import msgspec
import pytest

from pbem.engine.blocks import HexMap
from pbem.errors import KeyReused
from pbem.host.commands.idempotency import ANSWERS_KEPT, MAX_LASTING_ANSWER
from pbem.host.model.results import MAX_ANSWERS, MAX_MAPS
from pbem.mail.receiver import receive
from tests.support.hosting import ANN, BOB, play, seated, sql, started
from tests.support.memory import memory_cap
from tests.support.replies import letters, reply


def stored_answers(home):
    tables = ("submissions", "recent_answers")
    return [[size for (size,) in sql(home, f"SELECT length(answer) FROM {table}")] for table in tables]


@pytest.fixture
def host(open_host):
    return open_host()


@pytest.fixture
def real(open_host):
    return open_host(None)


def test_a_repeated_question_is_answered_once_unless_its_answer_has_changed(host):
    answered = play(host, started(host), "red", "status\nSTATUS\nhelp\nstatus\nstep\nstatus")
    assert [each.line for each in answered.answers] == ["status", "help", "status"]
    assert len(answered.accepted) == 6


@pytest.mark.only_on("sqlite")
def test_two_hundred_maps_are_one_by_every_door(real, home):
    game = seated(real, "somaliland", {"italian": ANN, "british": BOB})
    notice = next(each for each in letters(real) if each.address == ANN)
    with memory_cap(100):
        (answer,) = play(real, game, "italian", "map\n" * 200, key="k").answers
        receive(real, reply(notice, "map\n" * 200))
        (mailed,) = letters(real)
    assert mailed.answered.answers == (answer,)
    lasting, (recent,) = stored_answers(home)
    assert lasting == [] and recent < 20_000


@pytest.mark.only_on("sqlite")
def test_a_message_gets_few_maps_however_its_orders_change_them(real):
    game = seated(real, "somaliland", {"italian": "host", "british": "host"})
    seat, lines = real.seat_view(game, None).due[0].seat, []
    for _ in range(MAX_MAPS + 1):
        lines.append(next(line for line in real.seat_view(game, seat).suggestions if line.startswith("place")))
        play(real, game, seat, lines[-1])
    play(real, game, seat, "undo all")
    answers = play(real, game, seat, "".join(f"{line}\nmap\n" for line in lines)).answers
    assert [isinstance(each.blocks[0], HexMap) for each in answers] == [True] * MAX_MAPS + [False]
    assert "Ask this again by itself" in answers[-1].blocks[0].lines[0]


@pytest.mark.only_on("sqlite")
def test_long_answers_are_capped_and_the_orders_between_them_are_played(real):
    game = seated(real, "tabletop", {"a": ANN, "b": BOB})
    with memory_cap(100):
        answered = play(real, game, "b", f"roll 1d6 for {'x' * 900}\nlog\n" * 100)
    assert len(answered.accepted) == 200
    given = [each for each in answered.answers if each.blocks[0].title != "Not answered"]
    assert len(answered.answers) == 100 and MAX_ANSWERS * 0.9 < len(msgspec.json.encode(given)) < MAX_ANSWERS


@pytest.mark.parametrize("changing", ["step", "say hello"])
def test_a_message_that_changed_the_game_is_never_played_again(host, home, clock, changing):
    game, text = started(host), f"{changing}\n" + "help\n" + "".join(f"try step {n}\n" for n in range(4, 100))
    first = play(host, game, "red", text, key="k")
    clock.advance(days=29)
    host.prune()
    assert play(host, game, "red", text, key="k") == first
    clock.advance(days=1)
    host.prune()
    again = play(host, game, "red", text, key="k")
    assert (again.accepted, again.skipped, again.view) == (first.accepted, first.skipped, first.view)
    assert "no longer kept" in again.answers[0].blocks[0].lines[0]
    assert len(host.chat(game)) == (changing == "say hello") and stored_answers(home)[1] == []
    with pytest.raises(KeyReused):
        play(host, game, "red", "done", key="k")


def test_a_short_answer_is_stored_once_and_whole_for_good(host, home, clock):
    game = started(host)
    first = play(host, game, "red", "step\nstatus", key="k")
    (lasting,), recent = stored_answers(home)
    assert lasting < MAX_LASTING_ANSWER and recent == []
    clock.advance(days=1000)
    host.prune()
    assert play(host, game, "red", "step\nstatus", key="k") == first


def test_only_a_seats_latest_questions_are_kept_and_another_seats_are_left_alone(host, home):
    game = started(host)
    refused = host.submit(game, "blue", "step", via="api", key="early").refused
    for number in range(ANSWERS_KEPT + 5):
        play(host, game, "red", "status", key=str(number))
    assert [len(sizes) for sizes in stored_answers(home)] == [0, ANSWERS_KEPT + 1]
    play(host, game, "red", "done")
    assert host.submit(game, "blue", "step", via="api", key="early").refused == refused
