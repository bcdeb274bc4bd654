"""Games whose notary is the opponent's, and dials out."""

import json
import re
from datetime import timedelta

import msgspec
import pytest

from pbem.audit.dice_check import anchors_text
from pbem.engine.play.clock import ClockSettings
from pbem.errors import WrongToken
from pbem.host.creation import relay
from pbem.mail.notifier import send_notices
from pbem.mail.receiver import receive
from pbem.notary.polls import Poll
from pbem.store import results
from tests.support import upgrading
from tests.support.dialling import OwnNotary
from tests.support.forking import MODULES, join, taken_back, verified
from tests.support.hosting import ANN, BOB, play, sql, stored, take_mail
from tests.support.replies import letters, reply
from tests.support.restoring import sites  # noqa: F401
from tests.support.timekeeping import by_the_clock, deadline, let_pass

pytestmark = pytest.mark.long

CAT = "cat@example.org"
SEATS = {"red": "host", "blue": BOB}


@pytest.fixture
def host(open_host):
    return open_host(MODULES, mail_pictures=False)


@pytest.fixture
def notary(host, tmp_path):
    return OwnNotary(tmp_path / "notary", host)


def proposed(host, seats=SEATS):
    return host.create("race", seats, propose_notary=None)


def mails(host, home):
    send_notices(host)
    return [" ".join(mail.get_body(("plain",)).get_content().split()) for mail in take_mail(home)]


def test_the_invitations_command_brings_a_game_whose_log_names_the_players_notary(host, notary, home):
    first = proposed(host)
    host.submit(first, "red", "join mine", via="web", name="Hal")
    (invitation,) = mails(host, home)
    assert "If you join now, you waive the notary" in invitation
    notary.run_command(command := re.search(r"pbem notary http\S+ \S+", invitation)[0])
    game = host.latest(first)
    created = stored(home, game)[0]
    assert created.body["notary"]["key"] == notary.ledger.key.public and f"  {created.receipt}" in notary.said
    (second,) = mails(host, home)
    assert created.receipt in second and f"takes the place of game {first}" in second and "waive" not in second
    assert host.seat_view(game, None).players == {"red": "Hal", "blue": None}
    assert verified(host, first).result.reason == "abandoned"
    for token in command.split()[-1].split("-")[1], command.split()[-1]:
        with pytest.raises(WrongToken):
            host.seat_for(token)


def test_a_phrase_sent_to_the_first_invitation_joins_nothing(host, notary, home):
    first = proposed(host)
    (invitation,) = letters(host)
    game = notary.accept(first)
    letters(host)
    receive(host, reply(invitation, "join chosen before the anchors came"))
    assert f"your notary has printed this game's id, {game}" in mails(host, home)[0]
    assert host.seat_view(game, None).players["blue"] is None


def test_joining_waives_it_and_declining_ends_it(host, notary):
    waived, declined = proposed(host), proposed(host)
    commands = [host.dial_outs.command(game, "blue") for game in (waived, declined)]
    join(host, waived)
    host.seating.decline(declined, "blue")
    for command in commands:
        notary.run_command(command)
    assert "has begun with no notary" in notary.said[1] and "is over" in notary.said[2]
    assert notary.ledger.invitations() == [] and host.latest(waived) == waived and notary.refused


def test_it_is_proposed_only_to_those_who_play_a_host_that_they_can_reach(host, open_host):
    def asked(host, game):
        return [seat for seat in SEATS if host.dial_outs.command(game, seat)]

    people, mail_only = {"red": ANN, "blue": BOB}, open_host(MODULES, base_url="none")
    assert asked(host, proposed(host)) == ["blue"]
    assert asked(host, host.create("race", people, propose_notary=True)) == ["red", "blue"]
    assert asked(host, host.create("race", SEATS)) == asked(host, proposed(host, people)) == []
    assert asked(host, proposed(mail_only)) == asked(host, proposed(host, {"red": "host", "blue": "bot"})) == []


def test_a_wrong_code_or_a_second_notary_gets_nothing(host, notary, tmp_path):
    first = proposed(host)
    command, other = host.dial_outs.command(first, "blue"), OwnNotary(tmp_path / "other", host)
    other.run_command(re.sub(r"-[a-z2-7]{32}-", f"-{'a' * 32}-", command))
    assert "no invitation with this code" in other.said[-1] and host.latest(first) == first
    game = notary.accept(first)
    other.run_command(command)
    assert "has another notary" in other.said[-1] and host.latest(first) == game


def test_another_players_code_cannot_answer_in_the_notarys_place(host, notary):
    first = host.create("race", {"red": ANN, "blue": BOB}, propose_notary=True)
    anns, game = host.dial_outs.command(first, "red").split()[-1], notary.accept(first)
    with notary.running():
        join(host, game)
    play(host, game, "red", "peek")
    key, bobs = notary.ledger.key.public, notary.ledger.invitations()[0].code
    (request,) = host.dial_outs.poll(Poll(key, [bobs])).invitations[bobs].requests
    standing = host.dial_outs.poll(Poll(key, [anns], {request.id: "{}"})).invitations[anns]
    assert (standing.state, standing.requests) == ("taken", [])
    notary.catch_up()
    assert host.game(game).status == "playing"


def test_while_it_runs_a_message_is_played_whole_through_either_door(host, notary):
    game = notary.started()
    with notary.running():
        assert play(host, game, "red", "volley\npeek\nstep\ndone").accepted == ("volley", "peek", "step", "done")
        receive(host, reply(letters(host)[-1], "volley\nstep\ndone"))
    assert letters(host)[0].answered.accepted == ("volley", "step", "done")
    assert verified(host, game).rolls == 7


def test_while_it_is_off_the_game_says_so_its_player_is_mailed_and_no_clock_runs(host, notary, home):
    game = notary.started(clock=ClockSettings(24, "forfeit"))
    due, _ = deadline(host, game), letters(host)
    assert play(host, game, "red", "peek").view.stalled.startswith("The Blue player's notary is not answering.")
    told = []
    for span in (timedelta(minutes=9), timedelta(minutes=2), timedelta(hours=1), timedelta(days=1)):
        let_pass(host, seconds=span.total_seconds())
        host.rolls.collect()
        told.append([mail for mail in mails(host, home) if "waiting for your notary" in mail])
    assert list(map(len, told)) == [0, 1, 0, 1] and host.dial_outs.command(game, "blue") in told[1][0]
    notary.catch_up()
    assert host.game(game).status == "playing" and by_the_clock(home, game) == []
    assert deadline(host, game) >= due + timedelta(days=1, hours=1, minutes=11)


@pytest.mark.parametrize("forged", [{}, {"reason": "bound"}])
def test_a_notary_cannot_choose_its_share(host, notary, home, forged):
    def forge(poll):
        answers = {id: json.dumps(json.loads(text) | forged | {"link": "0" * 64}) for id, text in poll.answers.items()}
        return msgspec.structs.replace(poll, answers=answers)

    game = notary.started()
    play(host, game, "red", "peek")
    notary.tamper = forge
    notary.catch_up()
    assert "The Blue player's notary answered with" in host.seat_view(game, None).stalled
    assert stored(home, game)[-1].head.type == "order"
    notary.tamper = lambda poll: poll
    host.rolls.collect()
    notary.catch_up()
    assert verified(host, game).rolls == 1


def test_a_notary_is_sent_no_order_and_no_link_of_the_hosts(host, notary):
    game = notary.started()
    play(host, game, "red", "note crimson plan\npeek")
    poll = Poll(notary.ledger.key.public, [notary.ledger.invitations()[0].code], checked=[game])
    (standing,) = host.dial_outs.poll(poll).invitations.values()
    (request,) = standing.requests
    assert json.loads(request.body).keys() == {"game", "host", "audience", "n", "cause", "sig"} and not standing.created


def test_no_more_threads_wait_for_notaries_than_the_limit(host, notary):
    game = notary.started()
    for _ in range(relay.MOST_WAITING):
        host.rolls.notaries.relay._waiting.acquire()
    with notary.running():
        assert host.submit(game, "red", "peek\nstep", via="api").refused.line == "step"


def test_a_take_back_keeps_the_notary_whatever_the_site_has_set_since(open_host, notary, home):
    game = notary.started()
    assert "notary is not answering" in notary.host.submit(game, "red", "offer fork 2", via="api").refused.reason
    notary.host = host = open_host(MODULES, notary_url="http://127.0.0.1:1")
    host.add_signing_key()
    with notary.running():
        play(host, game, "red", "peek")
        fork = taken_back(host, game, 2)
        play(host, fork, "red", "peek")
    assert {each.notary for each in verified(host, fork).games} == {notary.ledger.key.public}
    assert f"  {stored(home, fork)[0].receipt}" in notary.said


def test_a_notary_cannot_spoil_a_log_with_a_chain_that_it_has_already(host, notary, home):
    game, key = notary.started(), notary.ledger.key
    created = stored(home, game)[0].body

    def register(request, dialled):
        anchors = created["anchors"]
        return {
            "key": key.public,
            "anchors": anchors,
            "sig": key.sign(anchors_text(request.game, request.host, anchors)),
        }

    notary.ledger.register = register
    with notary.running():
        assert "dice that were used before" in host.submit(game, "red", "offer fork 2", via="api").refused.reason


def test_an_upgraded_game_goes_on_with_the_notary(open_host, tmp_path):
    notary = OwnNotary(tmp_path / "notary", open_host(upgrading.build(1)))
    game = notary.started()
    notary.host = host = open_host(upgrading.build(2))
    play(host, game, "red", "offer upgrade")
    upgraded = play(host, game, "blue", "accept upgrade").view.replaced_by
    with notary.running():
        assert play(host, upgraded, "red", "peek").view.status == "playing"
    assert verified(host, upgraded).rolls == 1 and not any("WARNING" in line for line in notary.said)


def test_a_rematch_and_a_fork_of_the_finished_game_propose_it_again(host, notary):
    game = notary.started()
    play(host, game, "red", "resign confirm")
    notary.poll()
    assert notary.ledger.invitations() == []
    rematch = notary.accept(host.rematches.start(host.game(game), SEATS, mailed=True))
    fork = notary.accept(host.fork(game, 2, SEATS, propose_notary=None))
    assert host.rematches.of(game) == rematch and host.game(fork).parent.game == game
    for each in (rematch, fork):
        assert verified(host, join(host, each)).games[-1].notary == notary.ledger.key.public


def test_after_a_substitute_the_notary_stays_and_both_players_hear_of_a_wait(host, notary):
    game = notary.started()
    letters(host)
    host.substitute(game, "blue", CAT)
    assert any("still need your notary" in letter.news for letter in letters(host) if letter.address == BOB)
    play(host, game, "red", "peek")
    host.clock.advance(minutes=11)
    host.rolls.collect()
    assert {letter.address for letter in letters(host) if "notary" in letter.news} == {BOB, CAT}
    notary.catch_up()
    assert host.game(game).status == "playing"


def test_a_substitute_whose_notary_is_gone_goes_on_in_a_fork_with_their_own(host, notary, tmp_path):
    game, cats = notary.started(), OwnNotary(tmp_path / "cat", host)
    host.substitute(game, "blue", CAT)
    play(host, game, "red", "peek")
    host.seating.abandon(game)
    fork = cats.accept(host.fork(game, host.fork_points(game)[-1], SEATS | {"blue": CAT}, propose_notary=None))
    with cats.running():
        assert play(host, join(host, fork), "red", "peek").view.status == "playing"


def test_a_substitute_before_the_start_has_a_code_of_their_own(host, notary):
    first = proposed(host)
    old = host.dial_outs.command(first, "blue")
    host.substitute(first, "blue", CAT)
    notary.run_command(old)
    assert host.latest(first) == first and notary.accept(first) != first


def test_after_a_restore_the_notarys_next_polls_bring_fresh_dice(host, notary, sites):
    game, unanswered = notary.started(), proposed(host)
    host.submit(game, "red", "offer fork 2", via="api")  # which leaves a request to register a game
    backup = sites.back_up(host)
    with notary.running():
        lost = taken_back(host, game, 2)
    notary.host = restored = sites.restored(backup)
    assert restored.latest(game) == game
    notary.poll()
    notary.poll()
    successor = restored.latest(game)
    assert successor not in (game, lost)
    with notary.running():
        assert play(restored, join(restored, successor), "red", "peek").view.status == "playing"
    assert restored.game(notary.accept(restored.latest(unanswered))).notary


def test_requests_do_not_pile_up(host, home):
    code = host.dial_outs.command(proposed(host), "blue").split()[-1]
    for number in range(6):
        host.dial_outs.poll(Poll(f"{number:064x}", [code]))
    assert sql(home, "SELECT count(*) FROM notary_requests") == [(4,)]


def test_after_a_week_the_opponent_is_told_once_how_to_go_on_without_the_notary(host, notary, home):
    game = notary.accept(host.create("race", {"red": ANN, "blue": BOB}, propose_notary=True))
    with notary.running():
        join(host, game)
    play(host, game, "red", "peek")
    letters(host)
    told = []
    for days in (6, 1, 9):
        let_pass(host, days=days)
        host.rolls.collect()
        host.rolls.fetch(game)
        told.append(sorted(each.address for each in letters(host) if "can end the game" in each.seat_view.stalled))
    assert told == [[], [ANN, BOB], []]
    notary.catch_up()
    assert host.game(game).status == "playing"


def test_the_sweep_looks_for_no_result_of_a_game_that_gave_way_to_one_with_a_notary(host, notary):
    game, unanswered = notary.accept(proposed(host)), proposed(host)
    with host.storage.read() as tx:
        assert set(results.games_without(tx)) == {game, unanswered}
