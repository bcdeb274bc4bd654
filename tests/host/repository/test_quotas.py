"""Each side's share of a game's log and dice. Most tests shrink a limit to reach it quickly."""

from dataclasses import replace

import pytest

from pbem.audit.verify import verify
from pbem.engine.play.seat_view import MAX_REPORT_LINES, MAX_REPORT_TEXT
from pbem.errors import BadRequest, NotForkable
from pbem.host.commands import imports
from pbem.host.maintenance import checking
from pbem.host.repository import quotas
from tests.support.hosting import ANN, BOB, play, seated, sql
from tests.support.memory import memory_cap
from tests.support.timekeeping import MODULES, let_pass, timed

pytestmark = [pytest.mark.long, pytest.mark.only_on("sqlite")]

ROLL = "roll 1d6 for luck\n"


@pytest.fixture
def host(open_host):
    return open_host(None)


@pytest.fixture
def game(host):
    return seated(host, "tabletop", {"a": ANN, "b": BOB})


def flood(host, game, seat, text):
    """Sends it until no line is accepted. Gives the reason, and how many lines were accepted."""
    accepted = 0
    for _ in range(200):
        reply = host.submit(game, seat, text, via="api")
        accepted += len(reply.accepted)
        if not reply.accepted:
            return reply.refused.reason, accepted
    raise AssertionError("nothing was refused")


def usage(host, game):
    with host.repository.reading(game) as live:
        return live.usage


def take_back(host, game, at):
    play(host, game, "a", f"offer fork {at}")
    fork = play(host, game, "b", f"accept fork {at}").view.replaced_by
    for seat in "ab":
        play(host, fork, seat, "join again")
    return fork


def test_long_rolls_from_the_waiting_side_leave_a_game_that_goes_on_and_verifies(host, game):
    with memory_cap(150):
        reason, accepted = flood(host, game, "b", f"roll 1d6 for {'x' * 1987}\n" * 160)
        assert "kept for your own turns" in reason and accepted == quotas.MAX_TEXT * quotas.WHILE_WAITING / 2000
        view = play(host, game, "a", ROLL + "pass").view
        assert MAX_REPORT_TEXT - 2100 < sum(len(line.text) for line in view.report) <= MAX_REPORT_TEXT
        assert view.report_omitted + len(view.report) > accepted
        play(host, game, "b", ROLL + "pass")
        assert host.submit(game, "b", "resign confirm", via="api").view.result.winner == "a"
        assert verify(host.export(game, None), host.modules).complete


def test_a_view_and_the_log_question_hold_the_latest_lines_and_count_the_rest(host, game):
    for _ in range(6):
        play(host, game, "b", ROLL * 200)
    reply = play(host, game, "a", "roll 1d6 for the last\nlog")
    assert (len(reply.view.report), reply.view.report_omitted) == (MAX_REPORT_LINES, 202)
    first, *lines = reply.answers[0].blocks[0].lines
    assert "left out (202)" in first and lines == [line.text for line in reply.view.report] and "the last" in lines[-1]


def test_neither_side_can_fill_the_others_share_of_the_log(host, game, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_PLAY", 400_000)
    assert "kept for your own turns" in flood(host, game, "b", ROLL * 200)[0]
    assert len(host.export(game, "b")) < 200_000
    play(host, game, "a", "pass")
    assert "has used its share of the log" in flood(host, game, "b", ROLL * 200)[0]
    assert flood(host, game, "a", ROLL * 200)[1] > 100
    assert len(host.export(game, "b")) < 400_000 + 3000
    play(host, game, "b", "offer draw")
    assert play(host, game, "a", "accept draw").view.result.reason == "agreement"


def test_neither_side_can_use_up_the_open_dice_and_a_fork_brings_new_ones(host, game, monkeypatch):
    monkeypatch.setattr(quotas, "CHAIN_LENGTH", 200)
    assert flood(host, game, "b", ROLL * 200)[1] == 90
    reason, accepted = flood(host, game, "a", ROLL * 200)
    at = host.seat_view(game, None).seq
    assert accepted == 100 and f'send "offer fork {at}"' in reason
    assert host.submit(game, "a", "pass", via="api").refused.reason == reason  # whether it would roll is not told
    play(host, take_back(host, game, at), "a", ROLL * 100)


def ten_times(host, game, seat, text, share):
    """Sends ten times the lines that a share holds. Gives how many were accepted."""
    replies = (host.submit(game, seat, text * 200, via="api") for _ in range(10 * share // 200))
    return sum(len(reply.accepted) for reply in replies)


def test_the_real_shares_of_the_dice_hold_against_ten_times_as_many_rolls(host, game):
    with memory_cap(300):
        assert [ten_times(host, game, seat, ROLL, 8192) for seat in "ba"] == [7373, 8192]
        play(host, game, "b", "resign confirm")
        assert verify(host.export(game, None), host.modules).complete


def test_secret_rolls_and_the_umpires_have_no_share(host, monkeypatch):
    monkeypatch.setattr(quotas, "CHAIN_LENGTH", 30)
    game = seated(host, "tabletop", {"a": ANN, "b": BOB, "umpire": "cat@example.org"})
    play(host, game, "umpire", ROLL * 25)
    play(host, game, "a", "roll 1d6 secret for luck\n" * 25)
    assert flood(host, game, "a", ROLL * 25)[1] == 10


def test_the_clock_and_the_computer_play_on_beside_a_side_that_has_used_its_shares(open_host, monkeypatch):
    host = open_host({"race": replace(MODULES["race"], bot=lambda view, offers: "done")})  # at random it could win
    game = timed(host, timeout="play", blue="bot")
    monkeypatch.setattr(quotas, "MAX_TEXT", 500)
    assert "has used its share" in flood(host, game, "red", f"note {'x' * 200}")[0]
    let_pass(host, days=3)
    assert host.seat_view(game, None).due[0].seat == "blue"
    assert host.bots.play() and host.seat_view(game, None).due[0].seat == "red"
    assert play(host, game, "red", "resign confirm").view.result.winner == "blue"


def test_usage_is_the_exact_size_of_the_log_however_the_game_was_opened(host, game, open_host, home):
    play(host, game, "a", "roll 2d6 for Tobruk é\nnote hidden\npass")
    fork = take_back(host, game, host.seat_view(game, None).seq)
    play(host, fork, "b", ROLL * 20 + "offer draw\nresign confirm")
    counted = usage(host, fork)
    assert counted.size == len(host.export(fork, None))
    assert (counted.sides["b"].rolls, counted.sides["b"].requests, counted.sides["a"].rolls) == (20, 1, 0)
    assert usage(open_host(None), fork) == counted
    sql(home, "DELETE FROM snapshots")
    assert usage(open_host(None), fork) == counted


def test_a_fork_shares_out_only_what_its_ancestors_left(host, game, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_PLAY", 400_000)
    monkeypatch.setattr(quotas, "MAX_INHERITED", 280_000)
    flood(host, game, "a", ROLL * 200)
    fork = take_back(host, game, host.seat_view(game, None).seq)
    flood(host, fork, "a", ROLL * 200)
    assert 280_000 < usage(host, fork).size < 305_000
    late = host.seat_view(fork, None).seq
    assert "begins with its parent's" in host.submit(fork, "a", f"offer fork {late}", via="api").refused.reason
    play(host, fork, "a", "resign confirm")
    with pytest.raises(NotForkable, match="at an earlier event"):
        host.fork(fork, late, {"a": ANN, "b": BOB})
    assert host.fork(fork, 2, {"a": ANN, "b": BOB})


def test_offers_and_withdrawals_cannot_flood_the_opponents_mail(host, game, monkeypatch):
    reason, accepted = flood(host, game, "b", "offer draw\ndecline draw\n" * 100)
    assert accepted == quotas.MAX_REQUESTS_IN_A_ROW and "Wait for another side's order" in reason
    monkeypatch.setattr(quotas, "MAX_REQUESTS", accepted + 4)
    play(host, game, "a", "pass")
    assert flood(host, game, "b", "offer draw\ndecline draw")[1] == 4
    play(host, game, "a", "offer draw")
    assert play(host, game, "b", "accept draw").view.result.reason == "agreement"


def test_a_seat_that_has_said_too_much_can_still_play_and_be_spoken_to(host, game, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_CHAT", 30)
    assert flood(host, game, "a", "say hello\n" * 20)[1] == 30
    play(host, game, "b", "say enough")
    play(host, game, "a", "pass")


def test_what_no_share_covers_is_refused_before_the_log_passes_its_limit(host, game, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_LOG", usage(host, game).size + quotas._LAST_EVENTS + 100)
    with pytest.raises(BadRequest, match="would take the game's log past"):
        host.substitute(game, "b", "cat@example.org")
    assert play(host, game, "a", "resign confirm").view.result.winner == "b"


def test_a_game_whose_log_is_already_too_large_opens_is_named_and_can_end(host, game, open_host, monkeypatch):
    for _ in range(3):
        play(host, game, "b", ROLL * 100)
    for module in (quotas, checking, imports):
        monkeypatch.setattr(module, "MAX_LOG", 200_000)
    monkeypatch.setattr(quotas, "MAX_PLAY", 150_000)
    host = open_host(None)
    assert host.check() == checking.CheckReport(ok=True, games=1, damaged=[], oversized=[game])
    assert host.audits.of(host.game(game), "a").verdict.ok
    assert "log is full" in host.submit(game, "a", "pass", via="api").refused.reason
    play(host, game, "b", "offer draw")
    assert play(host, game, "a", "accept draw").view.result.reason == "agreement"
    log = host.export(game, None)
    assert verify(log, host.modules).complete
    with pytest.raises(BadRequest, match="the most that a site takes"):
        host.import_log(log)
