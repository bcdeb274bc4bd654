"""Games with a notary, which is a real one on loopback."""

import shutil
import threading
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from flask import request
from werkzeug.serving import make_server

from pbem.engine.contract import Prompt
from pbem.engine.play.clock import ClockSettings
from pbem.errors import Unavailable
from pbem.host import Host, Settings
from pbem.host.commands.rolls import Rolls
from pbem.host.repository.live_game import LiveGame
from pbem.mail.notifier import send_notices
from pbem.mail.receiver import receive
from pbem.notary.ledger import Ledger
from pbem.notary.service import create_app
from pbem.store import dump
from pbem.store.database import Database
from tests.support.forking import MODULES, SEATS, SealedRules, finished, join, squares, taken_back, under_way, verified
from tests.support.hosting import ANN, BOB, play, sql, started, stored, take_mail
from tests.support.replies import letters, reply
from tests.support.timekeeping import by_the_clock, deadline, let_pass, told
from tests.support.toy import Fail


class Notary:
    """`on_ask` is called with each request for dice. While `down`, it answers nothing but errors."""

    def __init__(self, folder):
        self.down, self.on_ask = False, lambda ask: None
        self.app = create_app(Ledger(folder), "The club")
        self.app.before_request(self._first)
        self.server = make_server("127.0.0.1", 0, self.app, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.port}"
        threading.Thread(target=self.server.serve_forever, args=[0.005]).start()

    def _first(self):
        if request.path == "/v1/links":
            self.on_ask(request.get_json())
        return ("", 503) if self.down else None


@pytest.fixture
def notary(tmp_path):
    notary = Notary(tmp_path / "notary")
    yield notary
    notary.server.shutdown()


@pytest.fixture
def host(open_host, notary):
    return open_host(MODULES, notary_url=notary.url)


class Crash(BaseException):
    pass


def crash_before_the_dice(monkeypatch, action):
    def fetch(*_, **__):
        raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(Rolls, "fetch", fetch)
        action()


def collect(host):
    host.clock.advance(seconds=10)
    host.rolls.collect()


def orders(home, game):
    return [event.body["text"] for event in stored(home, game) if event.head.type == "order"]


def test_the_order_is_on_disk_and_the_database_free_before_the_notary_is_asked(host, notary, home, open_host):
    game, seen, other = started(host), [], open_host().storage

    def on_ask(ask):
        with other.write():  # it would wait for any transaction that was open
            pass
        cause = [event for event in stored(home, game) if event.head.type != "roll"][-1]
        seen.append((ask["cause"] == cause.hash, cause.body["text"], ask["audience"]))

    notary.on_ask = on_ask
    assert play(host, game, "red", "volley").view.status == "playing"
    assert seen == [(True, "volley", audience) for audience in ("all", "red", "none")]
    play(host, game, "red", "resign confirm")
    verdict, who = verified(host, game), host.seat_view(game, None).notary
    assert verdict.complete and (verdict.games[0].notary, who.name, who.url) == (who.key, "The club", notary.url)


@pytest.mark.parametrize(
    "text", ["scout\ntry step 3\nvolley\nstatus\nstep\ndash\nstep\nsay hello", "peek\nnonsense\nstep"]
)
def test_a_message_gets_the_answer_that_it_would_without_a_notary(host, open_host, text):
    def answer(host):
        got = host.submit(started(host), "red", text, via="api", key="k")
        assert host.submit(got.view.game, "red", text, via="api", key="k") == got
        assert any("You peek" in line.text for line in got.view.report)
        return got.accepted, got.refused, got.skipped, got.unplayed, got.answers, got.view.due, got.view.stamp

    assert answer(host) == answer(open_host(MODULES))


def test_a_roll_calls_nobody_who_was_due_already(host):
    game = started(host)
    letters(host)
    play(host, game, "red", "peek")
    assert told(host) == []
    play(host, game, "red", "dash")
    assert told(host) == [(BOB, "turn")]


def test_while_the_notary_is_down_the_game_waits_and_then_goes_on_by_itself(host, open_host, notary, home):
    game = started(host)
    letters(host)
    notary.down = True
    answer = host.submit(game, "red", "peek\nstep\ndone", via="api", key="k")
    assert (answer.accepted, answer.refused.line, answer.unplayed) == (("peek",), "step", ("done",))
    assert (answer.view.status, answer.view.due) == ("rolling", ()) and "goes on by itself" in answer.view.stalled
    for seat, text in (("red", "step"), ("blue", "note x"), ("blue", "resign confirm")):
        assert "waiting for dice" in host.submit(game, seat, text, via="api").refused.reason
    restarted = open_host(MODULES)  # with no notary set: the game keeps its own
    collect(restarted)
    assert stored(home, game)[-1].body["text"] == "peek" and verified(host, game, "red").rolls == 0

    notary.down = False
    collect(restarted)
    view = host.seat_view(game, "red")
    assert (view.status, view.stalled) == ("playing", None) and "You peek" in view.report[-1].text
    assert sorted(told(host)) == [(ANN, "turn"), (BOB, "clock")]
    assert host.submit(game, "red", "peek\nstep\ndone", via="api", key="k").unplayed == ("done",)
    assert orders(home, game) == ["peek"] and sql(home, "SELECT * FROM waits") == []


def test_after_a_crash_the_same_key_finishes_the_message_once(host, open_host, home, monkeypatch):
    game, text = started(host), "peek\nstep\nvolley\ndone"
    crash_before_the_dice(monkeypatch, lambda: host.submit(game, "red", text, via="api", key="k"))
    for _ in range(2):
        assert play(open_host(MODULES), game, "red", text, key="k").accepted == tuple(text.split())
    assert orders(home, game) == text.split()


def test_a_message_is_not_finished_once_the_game_has_moved_on(host, home, monkeypatch):
    game = started(host)
    crash_before_the_dice(monkeypatch, lambda: host.submit(game, "red", "peek\nstep", via="api", key="k"))
    play(host, game, "red", "step 2")
    assert host.submit(game, "red", "peek\nstep", via="api", key="k").refused.line == "step"
    assert orders(home, game) == ["peek", "step 2"]


def test_a_repeat_that_overtakes_its_message_plays_no_line_twice(host, open_host, notary, home):
    game, text, second, answers = started(host), "peek\nstep\npeek\nstep", open_host(MODULES), []

    def overtake(ask):
        notary.on_ask = lambda ask: None
        answers.append(play(second, game, "red", text, key="k"))

    notary.on_ask = overtake
    assert [play(host, game, "red", text, key="k")] == answers
    assert orders(home, game) == text.split() and verified(host, game, "red").rolls == 2


@pytest.mark.parametrize("down", [False, True])
def test_a_mail_gets_one_answer_that_says_what_was_played(host, notary, home, down):
    game = started(host)
    turn = letters(host)[-1]
    notary.down, notary.on_ask = down, lambda ask: sent.extend(letters(host))
    sent = []
    receive(host, reply(turn, "peek\nstep\npeek\nstpe 2\ndone"))
    (answer,) = letters(host)
    got = answer.answered
    assert not sent and orders(home, game) == list(got.accepted)
    if down:
        assert (got.accepted, got.refused.line, got.held) == (("peek",), "step", None)
        assert got.unplayed == ("peek", "stpe 2", "step 2", "done")
    else:
        assert (got.accepted, got.held.lines) == (("peek", "step", "peek"), ("step 2", "done"))
        assert sum("You peek" in line.text for line in got.results) == 2
        receive(host, reply(answer, "yes"))
        assert orders(home, game)[-2:] == ["step 2", "done"]


def test_once_a_mails_answer_has_gone_out_the_rest_is_not_played(host, notary, home):
    game, sent = started(host), []
    turn = letters(host)[-1]
    notary.on_ask = lambda ask: (host.outbox.hurry(), sent.extend(letters(host)))
    receive(host, reply(turn, "peek\nstep"))
    assert sent[0].answered.refused.line == "step" and orders(home, game) == ["peek"]
    assert told(host) == [(ANN, "turn")]


def test_a_mail_cut_off_by_a_crash_is_answered_truly(host, home, monkeypatch):
    game = started(host)
    mail = reply(letters(host)[-1], "peek\nstep")
    crash_before_the_dice(monkeypatch, lambda: receive(host, mail))
    host.clock.advance(minutes=1)
    send_notices(host)
    (answer,) = take_mail(home)
    words = " ".join(answer.get_body(("plain",)).get_content().split())
    assert "waiting for its dice" in words and "were not played" in words and '"The club"' in words
    collect(host)
    receive(host, mail)
    assert orders(home, game) == ["peek"] and (ANN, "turn") in told(host)


@pytest.mark.parametrize("misdated_days", [0, 365])
def test_a_roll_gives_no_time_and_a_wait_takes_none(host, notary, home, misdated_days):
    host.clock.advance(days=misdated_days)
    game = started(host, clock=ClockSettings(48, "forfeit"))
    host.clock.advance(days=-misdated_days)
    host.clocks.tick()
    first = deadline(host, game)
    let_pass(host, hours=40)
    play(host, game, "red", "peek")
    assert deadline(host, game) == first
    notary.down = True
    play(host, game, "red", "peek")
    let_pass(host, hours=100)
    notary.down = False
    host.rolls.collect()
    let_pass(host, hours=1)
    assert deadline(host, game) == first + timedelta(hours=100) and by_the_clock(home, game) == []


def test_the_clocks_own_orders_get_their_dice_and_go_on(open_host, notary, home):
    class Wary(SealedRules):
        def due(self, state):
            return [Prompt(state.turn, "Go.", "Going.", "done" if state.walked else "peek")]

        def apply(self, state, seat, order, table):
            super().apply(state, seat, order, table)
            state.walked += state.turn == seat

    host = open_host({"race": replace(MODULES["race"], build=Wary)}, notary_url=notary.url)
    game = started(host, clock=ClockSettings(48, "play"))
    let_pass(host, hours=49)
    assert by_the_clock(home, game) == ["clock expired", "peek", "done"] and verified(host, game, "red").replayed


def test_a_wait_is_given_back_once_when_the_clocks_next_order_needs_dice_too(open_host, notary, home):
    class BothDue(SealedRules):
        def due(self, state):
            red = Prompt("red", "Go.", "Going.", "peek")
            return [red] * (state.walked < 2) + [Prompt("blue", "Go.", "Going.")]

        def apply(self, state, seat, order, table):
            super().apply(state, seat, order, table)
            state.walked += state.turn == seat

    host = open_host({"race": replace(MODULES["race"], build=BothDue)}, notary_url=notary.url)
    game = started(host, clock=ClockSettings(48, "play"))
    play(host, game, "red", "extend 1")
    first, notary.down = deadline(host, game, "blue"), True
    let_pass(host, hours=49)
    let_pass(host, hours=100)
    notary.down = False
    host.rolls.collect()
    assert by_the_clock(home, game) == ["clock expired", "peek", "peek"]
    assert deadline(host, game, "blue") == first + timedelta(hours=100)


def test_the_roll_that_starts_a_game_waits_too(host, notary):
    game = host.create("race", SEATS, options={"first": "dice"})
    play(host, game, "red", "join one")
    letters(host)
    notary.down = True
    assert play(host, game, "blue", "join two").view.status == "rolling"
    notary.down = False
    collect(host)
    assert host.game(game).status == "playing" and "turn" in dict(told(host)).values()
    alone = host.create("race", {"red": "bot", "blue": "bot"}, options={"first": "dice"})
    assert host.bots.waiting() == [alone]


def test_the_computer_plays_a_whole_game(open_host, notary):
    host = open_host(notary_url=notary.url)
    game = host.create("race", {"red": "bot", "blue": "bot"})
    host.bots.play()
    assert verified(host, game).complete


def test_rules_that_crash_on_a_logged_order_show_no_die_and_go_on_once_mended(host, open_host, notary, home):
    class Mended(SealedRules):
        def apply(self, state, seat, order, table):
            table.roll("dash") if isinstance(order, Fail) else super().apply(state, seat, order, table)

    game = started(host)
    letters(host)
    view = play(host, game, "red", "fail crash").view
    assert view.status == "rolling" and "rules failed" in view.stalled
    host.rolls.try_again()
    collect(host)
    assert stored(home, game)[-1].head.type == "order" and sorted(told(host)) == [(ANN, "clock"), (BOB, "clock")]
    mended = open_host({"race": replace(MODULES["race"], build=Mended)})
    collect(mended)
    assert mended.game(game).status == "playing" and verified(mended, game, "red").rolls == 1


def test_lines_that_the_rules_fail_on_after_the_dice_are_refused_and_the_rest_stands(host, home, monkeypatch):
    game, seat_view = started(host), LiveGame.seat_view

    def failing_after_a_step(live, seat):
        if live.last.body.get("text") == "step":
            raise ZeroDivisionError
        return seat_view(live, seat)

    monkeypatch.setattr(LiveGame, "seat_view", failing_after_a_step)
    got = host.submit(game, "red", "peek\nstep\nsay hello", via="api", key="k")
    assert (got.accepted, got.refused.line, got.unplayed) == (("peek",), "step", ("say hello",))
    assert "failed on this line or one after it" in got.refused.reason
    assert host.submit(game, "red", "peek\nstep\nsay hello", via="api", key="k") == got
    assert orders(home, game) == ["peek"] and not host.chat(game)


def test_a_host_that_asks_again_under_another_order_is_refused_and_can_only_end_the_game(
    host, notary, home, tmp_path, clock
):
    game = started(host)
    play(host, game, "red", "step")
    shutil.copytree(home, tmp_path / "copy", ignore=shutil.ignore_patterns("pbem.db*"))
    with (
        closing(Database(tmp_path / "copy" / "pbem.db")) as copy,
        copy.write() as new,
        host.storage.read() as old,
    ):
        dump.load(new, dump.batches(old))
    play(host, game, "red", "dash")
    with Host(Settings(tmp_path / "copy", notary_url=notary.url), MODULES, clock) as cheat:
        view = play(cheat, game, "red", "step\ndash").view
        assert view.status == "rolling" and "already gave this roll for another order" in view.stalled
        cheat.seating.abandon(game)
        verdict = verified(cheat, game)
        assert verdict.complete and verdict.rolls == 0
        fork = join(cheat, cheat.fork(game, 4, SEATS))
        assert squares(play(cheat, fork, "red", "dash").view)["red"] > 2


def test_no_game_starts_without_the_notary(host, notary):
    parent = finished(host)
    notary.down = True
    for start in (lambda: host.create("race", SEATS), lambda: host.fork(parent, 4, SEATS)):
        with pytest.raises(Unavailable, match=f"notary at {notary.url}"):
            start()
    assert len(host.games()) == 1


def test_a_take_back_keeps_the_notary_or_waits_for_it(host, open_host, notary):
    parent, unset = under_way(host), open_host(MODULES)
    play(unset, parent, "red", "offer fork 4")
    host.clock.advance(hours=1)
    notary.down = True
    assert "try again later" in unset.submit(parent, "blue", "accept fork 4", via="api").refused.reason
    notary.down = False
    fork = join(unset, play(unset, parent, "blue", "accept fork 4").view.replaced_by)
    last = taken_back(host, fork, 2)
    play(host, last, "red", "peek\nresign confirm")
    verdict = verified(host, last)
    assert verdict.complete and {game.notary for game in verdict.games} == {host.game(parent).notary.key}


def test_the_notary_hears_of_a_previewed_consent_only_when_it_is_sent(host, notary, monkeypatch):
    monkeypatch.setattr(SealedRules, "known_state", lambda rules, state, side: state)
    game = under_way(host)
    play(host, game, "red", "offer fork 4")
    host.clock.advance(hours=1)
    asked = []
    notary.app.before_request_funcs[None].append(lambda: asked.append(request.path))
    assert host.submit(game, "blue", "preview\naccept fork 4", via="api").preview.can_send and not asked
    assert play(host, game, "blue", "yes").view.replaced_by and asked


def test_a_notary_that_has_moved_is_known_by_its_key(host, open_host, notary, tmp_path):
    game, stranger = started(host), Notary(tmp_path / "stranger")
    moved = make_server("127.0.0.1", 0, notary.app)
    threading.Thread(target=moved.serve_forever, args=[0.005]).start()
    notary.server.shutdown()
    notary.server.server_close()
    try:
        assert play(open_host(MODULES, notary_url=stranger.url), game, "red", "peek").view.status == "rolling"
        collect(open_host(MODULES, notary_url=f"http://127.0.0.1:{moved.port}"))
    finally:
        stranger.server.shutdown()
        moved.shutdown()
    assert host.game(game).status == "playing"
