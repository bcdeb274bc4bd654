"""What a reply may do, and the one answer that it gets."""

import re
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes, policy

import pytest

from pbem.errors import Unavailable
from pbem.games import tabletop
from pbem.host.commands.inbox import IDLE_ANSWERS_AN_HOUR
from pbem.host.messaging.outbox import Outbox
from pbem.mail.reading import MAX_BYTES
from pbem.mail.receiver import receive
from tests.support import toy
from tests.support.hosting import ANN, BOB, database_bytes, play, seated, sql, started, stored
from tests.support.replies import bounce, letters, reply, written


@pytest.fixture
def game(host):
    return started(host)


@pytest.fixture
def mails(host, game):
    return {(letter.seat, letter.kind): letter for letter in letters(host)}


@pytest.fixture
def turn(mails):
    """The notice to Ann, who is due."""
    return mails["red", "turn"]


def answer(host, raw):
    assert receive(host, raw) == "answered"
    (only,) = [letter for letter in letters(host) if letter.kind == "answer"]
    return only


def test_a_reply_is_played_and_answered_once_and_the_opponent_is_called(host, home, game, turn):
    receive(host, reply(turn, "Hello,\n\nStep 2\npeek\ndone\n\n> resign confirm", Message_ID="<one@player.test>"))
    called, told = letters(host)
    assert (called.kind, called.address, told.kind, told.address) == ("turn", BOB, "answer", ANN)
    assert (told.answered.accepted, told.answered.ignored) == (("step 2", "peek", "done"), ("Hello,",))
    assert told.in_reply_to == "<one@player.test>" and told.receipt == stored(home, game)[-1].receipt
    assert b'"via":"mail"' in stored(home, game)[-1].line


def test_joining_logs_the_senders_name_and_the_answer_stands_in_for_the_turn_notice(host):
    host.create("race", {"red": ANN, "blue": BOB})
    blue, red = letters(host)
    answer(host, reply(blue, "join b", f'"{BOB}" <{BOB}>'))
    receive(host, reply(red, "Join My Phrase", f"Änn Lee <{ANN.upper()}>"))
    (only,) = letters(host)
    assert (only.kind, only.seat_view.players) == ("answer", {"red": "Änn Lee", "blue": "blue"})
    assert answer(host, reply(only, "step")).answered.accepted == ("step",)


def test_an_answer_sent_after_the_opponents_move_stands_in_too_and_keeps_its_results(host, game, turn):
    receive(host, reply(turn, "step\nstep 2\ndone"))
    play(host, game, "blue", "step 3\ndone")
    (only,) = letters(host)
    assert (only.kind, [due.seat for due in only.seat_view.due]) == ("answer", ["red"])
    told = [line.text for line in only.seat_view.report if line.seq > only.answered.since]
    assert told == ["red walks 1.", "red walks 2.", "blue walks 3."]


def test_either_the_address_or_a_referenced_id_is_enough_in_any_case(host, turn):
    told = answer(host, written("step", ANN, turn.reply_to.upper()))
    told = answer(host, written("step", ANN, "turns@localhost", told.message_id))
    told = answer(host, written("step", ANN, "turns@localhost", References=f"{turn.message_id} {told.message_id}"))
    assert told.seat_view.due[0].prompt == "Race on: 3 walked."


@pytest.mark.parametrize(
    ("local", "plus", "tagged"), [("t" * 31, True, True), ("t" * 32, True, False), ("t", False, False)]
)
def test_the_reply_address_has_a_token_only_where_it_can(open_host, local, plus, tagged):
    host = open_host(mail_from=("", f"{local}@example.org"), plus_addressing=plus)
    host.create("race", {"red": ANN, "blue": "bot"})
    (invitation,) = letters(host)
    assert re.fullmatch(local + r"\+[a-z2-7]{32}" * tagged + "@example.org", invitation.reply_to)
    assert answer(host, reply(invitation, "join x")).seat_view.status == "playing"


def test_no_token_rests_in_the_database_even_if_a_player_quotes_it(host, home, turn):
    token = turn.message_id[1:33]
    receive(host, reply(turn, f"step\n\nMy code is {token}, I think"))
    receive(host, reply(turn, f"note {token}", "eve@example.net"))
    receive(host, bounce(turn.message_id, ANN))
    assert token.encode() not in database_bytes(home)
    assert token in letters(host)[0].answered.ignored[0]


@pytest.mark.parametrize("to", ["turns@localhost", f"turns+{'a' * 32}@localhost"])
def test_a_from_line_alone_plays_nothing_and_a_stranger_hears_nothing(host, home, game, turn, to):
    before = stored(home, game)
    assert receive(host, written("resign confirm", "eve@example.net", to)) == "ignored"
    assert receive(host, written("Lunch on Friday?", ANN, to)) == "ignored"
    told = answer(host, written("resign confirm", ANN, to, Reply_To="eve@example.net"))
    assert (told.address, told.answered.unplayed, stored(home, game)) == (ANN, ("resign confirm",), before)
    assert "not a reply" in told.answered.refused.reason


@pytest.mark.parametrize("to", ["turns@localhost", f"turns+{'a' * 32}@localhost"])
@pytest.mark.parametrize("other_is_lost", [False, True])
def test_orders_with_no_living_token_are_answered_in_the_kind_of_game_that_has_them(open_host, to, other_is_lost):
    host = open_host(modules := {**toy.MODULES, tabletop.MODULE.id: tabletop.MODULE})
    race, table = started(host), seated(host, tabletop.MODULE.id, {"a": ANN, "b": BOB})
    letters(host)
    if other_is_lost:
        host = open_host(toy.MODULES)
    told = answer(host, written("step", ANN, to))
    assert (told.seat_view.game, told.answered.unplayed) == (race, ("step",))
    assert answer(open_host(modules), written("roll 2d6 for luck", ANN, to)).seat_view.game == table


def test_a_token_is_for_its_own_seat_whoever_sends_it(host, home, game, mails):
    before = stored(home, game)
    assert receive(host, reply(mails["blue", "invitation"], "resign confirm", ANN)) == "held"
    assert [letter.address for letter in letters(host)] == [BOB] and stored(home, game) == before


def test_tokens_and_unsent_mail_die_with_the_seats_generation(host, home, game, turn):
    receive(host, reply(turn, "status"))
    sql(home, "UPDATE seats SET generation = 1, address = 'sue@example.org' WHERE seat = 'red'")
    assert receive(host, reply(turn, "step")) == receive(host, bounce(turn.message_id, ANN)) == "ignored"
    assert letters(host) == []
    assert answer(host, reply(turn, "step", "sue@example.org")).answered.accepted == ()


def test_an_outdated_token_serves_questions_talk_and_standing_orders_only(host, game, turn):
    play(host, game, "red", "done")
    play(host, game, "blue", "done")
    told = answer(host, reply(turn, "status\nhelp\nlog\nmap\nsay Hello\nnote Keep left\ntry dash\ndone"))
    assert told.answered.accepted == ("status", "help", "log", "map", "say Hello", "note Keep left")
    assert (told.answered.refused.line, told.answered.unplayed) == ("try dash", ("done",))
    for line in ("undo", "resign confirm", "step"):
        assert "moved on" in answer(host, reply(turn, line)).answered.refused.reason
    assert answer(host, reply(told, "step\nundo")).answered.accepted == ("step", "undo")


def test_a_player_who_is_not_due_can_ask_talk_and_resign(host, mails):
    told = answer(host, reply(mails["blue", "invitation"], "status\nsay Hurry up\nnote Wait"))
    assert len(told.answered.accepted) == 3
    assert answer(host, reply(told, "resign confirm")).seat_view.result.winner == "red"


@pytest.mark.parametrize("headers", [{}, {"Message_ID": None, "Date": "Mon, 03 Aug 2026 05:30:00 +0000"}])
def test_copies_of_a_mail_apply_once_and_get_one_answer(host, open_host, turn, headers):
    raw = reply(turn, "say Hello\nnote Once", **headers)
    copies = [b"Received: by hop%d\n" % hop + raw for hop in range(4)]
    with ThreadPoolExecutor(4) as pool:
        fates = pool.map(receive, [host, open_host()] * 2, copies)
    assert sorted(fates) == ["answered", "duplicate", "duplicate", "duplicate"]
    (told,) = letters(host)
    assert told.seat_view.blocks[1].lines == ("Once",) and len(host.chat(told.seat_view.game)) == 1


@pytest.mark.parametrize("headers", [{"Auto_Submitted": "auto-replied"}, {"Precedence": "bulk"}])
def test_automatic_mail_is_neither_obeyed_nor_answered(host, home, game, turn, headers):
    before = stored(home, game)
    assert receive(host, reply(turn, "done", **headers)) == "ignored"
    assert letters(host) == [] and stored(home, game) == before


@pytest.mark.parametrize(
    ("text", "padding", "told"),
    [("note x\n" * 201, 0, "200"), ("step\n\n", MAX_BYTES, "30 MB"), ("Hm.", 0, "No order")],
)
def test_a_mail_too_large_or_without_orders_is_refused_whole(host, turn, text, padding, told):
    answered = answer(host, reply(turn, text) + b"x" * padding).answered
    assert answered.accepted == () and told in answered.refused.reason


def test_idle_answers_are_capped_but_a_move_is_always_answered(host, clock, turn):
    fates = [receive(host, reply(turn, "I am away.")) for _ in range(IDLE_ANSWERS_AN_HOUR + 2)]
    assert fates == ["answered"] * IDLE_ANSWERS_AN_HOUR + ["capped"] * 2
    assert [bool(told.answered.remarks) for told in letters(host)] == [False] * (IDLE_ANSWERS_AN_HOUR - 1) + [True]
    assert answer(host, reply(turn, "step")).answered.accepted == ("step",)
    clock.advance(hours=1)
    assert receive(host, reply(turn, "status")) == "answered"


def test_orders_and_their_answer_are_stored_together_or_not_at_all(host, home, game, turn, monkeypatch):
    def full_disk(*_):
        raise Unavailable

    before, raw = stored(home, game), reply(turn, "dash")
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(Outbox, "answer", full_disk)
        receive(host, raw)
    assert stored(home, game) == before and letters(host) == []
    assert answer(host, raw).answered.accepted == ("dash",)


def test_rules_that_cannot_show_the_result_play_nothing_and_the_player_is_told(host, home, game, turn, monkeypatch):
    view, before = toy.RaceRules.view, stored(home, game)
    monkeypatch.setattr(toy.RaceRules, "view", lambda *given: 1 / 0 if given[1].walked else view(*given))
    assert "The server failed" in answer(host, reply(turn, "step")).answered.refused.reason
    assert stored(home, game) == before


def test_a_bounce_is_believed_only_with_a_token_and_lasts_until_a_mail_gets_through(host, game, turn):
    assert receive(host, bounce("<guess@localhost>", ANN)) == "ignored"
    assert receive(host, bounce(turn.message_id, ANN)) == "bounce"
    (shown,) = host.mail_queue().bounces
    assert "Mailbox full" in shown.reason and host.contacts.of(game, "red").bounce == shown and letters(host) == []
    receive(host, reply(turn, "status"))
    assert host.mail_queue().bounces == ()


@pytest.mark.parametrize("in_doubt", [True, False])
def test_a_mail_tried_again_has_a_current_token_and_keeps_its_id_if_it_may_have_arrived(host, game, clock, in_doubt):
    while (first := host.outbox.lease_next()).kind != "turn":
        host.outbox.sent(first)
    host.outbox.failed(first, "Down.", in_doubt=in_doubt)
    play(host, game, "red", "step")
    clock.advance(minutes=1)
    (second,) = letters(host)
    assert (second.message_id == first.message_id) == in_doubt
    assert answer(host, reply(first, "step")).answered.accepted == ()
    assert answer(host, reply(second, "step")).answered.accepted == ("step",)


def test_a_reply_is_played_when_our_address_is_a_group(host, turn):
    raw = written("step", ANN, "turns@localhost", turn.message_id, List_Id="<turns.localhost>", Precedence="list")
    assert answer(host, raw).answered.accepted == ("step",)


@pytest.mark.parametrize(
    ("subject", "headers", "living", "fate"),
    [
        ("Re: Your game", {}, True, "answered"),
        ("[staff] AW: Your game", {"X_Original_From": ANN, "From": "staff@club.example"}, True, "answered"),
        ("Re: Your game", {}, False, "ignored"),
        ("[staff] Your game", {}, True, "ignored"),
        ("Re: Your game", {"Auto_Submitted": "auto-replied"}, True, "ignored"),
        ("Out of office: Your game", {}, True, "ignored"),
    ],
)
def test_a_living_token_proves_a_reply_through_a_group_of_any_name(host, turn, subject, headers, living, fate):
    answers = turn.message_id if living else "<other@club.example>"
    mail = message_from_bytes(written("step", ANN, "turns@localhost", answers), policy=policy.default)
    for name, value in {"Subject": subject, "List_Id": "<staff.club.example>", "Precedence": "list", **headers}.items():
        del mail[name.replace("_", "-")]
        mail[name.replace("_", "-")] = value
    assert receive(host, mail.as_bytes()) == fate
    assert [letter.answered.accepted for letter in letters(host)] == [("step",)] * (fate == "answered")


def test_a_file_that_may_hold_the_orders_is_not_shown_to_the_opponent_unasked(host, turn):
    mail = message_from_bytes(reply(turn, "My orders are attached."), policy=policy.default)
    mail.add_attachment("step\ndone\n", filename="Züge.txt")
    answered = answer(host, mail.as_bytes()).answered
    assert answered.accepted == () and answered.held.stopped_at.line == "Züge.txt"
