"""What stays and what goes when a player leaves a seat, an address or the site."""

from dataclasses import replace

import pytest

from pbem.audit.verify import verify
from pbem.engine.play.clock import ClockSettings
from pbem.errors import BadRequest, WrongToken
from pbem.host import SeatRef, rematch_holders
from pbem.mail.receiver import receive
from pbem.render.text import result_text
from tests.support.hosting import ANN, BOB, play, sql, started, tables_in
from tests.support.people import CY, DI, moved_to, signed_in
from tests.support.replies import letters, reply
from tests.support.toy import MODULES

pytestmark = pytest.mark.long

WORK = "ann@work.example"


def tables_holding(home, text):
    return [table for table, rows in tables_in(home).items() if text in str(rows).lower()]


def said(host, game):
    return [line.text for line in host.chat(game)]


@pytest.mark.parametrize("sent", [True, False])
@pytest.mark.parametrize("history", ["", "gave", "gave moved", "moved gave", "mail", "mail gave", "gave forked"])
def test_a_deleted_account_leaves_no_chat_and_no_address(host, home, history, sent):
    game, account = started(host), signed_in(host, ANN)
    play(host, game, "red", "say mine")
    play(host, game, "blue", "say his")
    for step in history.split():
        if step == "gave":
            play(host, game, "red", f"substitute {CY} confirm")
            play(host, game, "red", "say hers")
        elif step == "moved":
            moved_to(host, account, None, WORK)
            account = replace(account, address=WORK)
        elif step == "mail":
            moved_to(host, game, "red", WORK)
        else:
            play(host, game, "red", f"offer fork {(at := host.fork_points(game)[0])}")
            play(host, game, "blue", f"accept fork {at}")
    if sent:
        letters(host)
    host.seating.delete(account)
    if "moved" in history:
        letters(host)  # the old address is still told that the account left it
    chat = [text for info in host.games() for text in said(host, info.id)]
    assert sorted(set(chat)) == ["(deleted)", *["hers"] * ("gave" in history), "his"]
    assert tables_holding(home, "ann@") == []


@pytest.mark.parametrize("confirmed", [False, True])
def test_a_deleted_account_leaves_no_second_address_that_it_wrote_from(host, home, confirmed):
    started(host)
    notice = next(each for each in reversed(letters(host)) if each.address == ANN)
    receive(host, reply(notice, "step", sender=WORK))
    if confirmed:
        receive(host, reply(letters(host)[-1], "confirm"))
    assert "received" in tables_holding(home, WORK)
    host.seating.delete(signed_in(host, ANN))
    assert tables_holding(home, "ann@") == []


@pytest.mark.parametrize("then_gives", [False, True])
def test_a_substitute_who_leaves_takes_only_their_own_chat_and_address(host, home, then_gives):
    game, giving = started(host), f"say mine\nstatus\nsubstitute {CY.title()} confirm"
    play(host, game, "red", giving, key="k")
    play(host, game, "red", "say hers" + f"\nsubstitute {DI} confirm" * then_gives)
    host.seating.delete(signed_in(host, CY))
    assert said(host, game) == ["mine", "(deleted)"] and tables_holding(home, "cy@") == []
    assert play(host, game, "red", giving, key="k").accepted[-1] == f"substitute {'*' * len(CY)} confirm"


def test_old_chat_stays_its_speakers(host):
    game = host.create("race", {"red": ANN, "blue": BOB})
    play(host, game, "red", "join x\nsay one", name="Ann")
    play(host, game, "blue", "join y\nsay two")
    for seat, address in (("red", CY), ("blue", DI)):
        host.substitute(game, seat, address)
    play(host, game, "red", "say three")
    speakers = [line.speaker(host.seat_view(game, None)) for line in host.chat(game)]
    assert speakers == ["Ann (earlier Red player)", "An earlier Blue player", "Substitute"]


def test_a_game_whose_mail_moves_stays_in_its_account_and_so_does_its_rematch(host):
    game, account = started(host), signed_in(host, ANN)
    moved_to(host, game, "red", WORK)
    moved_to(host, game, "red", CY)
    assert host.seating.held(account) == [SeatRef(game, "red")]
    play(host, game, "red", "resign confirm")
    again = host.rematches.start(host.game(game), rematch_holders(host.game(game), swap=True), mailed=True)
    assert host.seating.held(account, again) == [SeatRef(again, "blue")] and host.game(again).seats[1].address == CY
    host.substitute(again, "blue", DI)
    assert host.seating.held(account, again) == []


def test_an_address_that_nobody_has_signed_in_with_keeps_nothing(host):
    game = started(host)
    moved_to(host, game, "red", WORK)
    assert host.seating.held(signed_in(host, ANN)) == []


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (lambda host, game: host.substitute(game, "red", CY), "the seat passed to another player"),
        (lambda host, game: host.seating.remove(ANN), "the host removed its player"),
        (lambda host, game: host.seating.delete(signed_in(host, ANN)), "its player deleted their account"),
        (lambda host, game: host.accounts.sign_out_everywhere(signed_in(host, ANN)), "signed out everywhere"),
        (lambda host, game: moved_to(host, game, "red", WORK), "mail moved to another address"),
        (lambda host, game: moved_to(host, signed_in(host, ANN), None, WORK), "mail moved to another address"),
    ],
)
def test_a_dead_link_says_why(host, cause, words):
    game = started(host)
    token = host.all_links(game)["red"].token
    cause(host, game)
    with pytest.raises(WrongToken, match=f"stopped working on . Aug 2026, when .*{words}"):
        host.seat_for(token.upper())
    with pytest.raises(WrongToken, match="copied whole"):
        host.seat_for(token[:-1])


def test_the_opponent_reads_that_a_player_has_left_and_not_that_they_resigned(host, open_host):
    game = started(host)
    host.seating.delete(signed_in(host, ANN))
    for reader in (host, open_host()):
        told = "The Red player has left this site. Their side is out of the game."
        assert reader.whole_report(game, "blue")[-1].text == told and reader.game(game).result.winner == "blue"
        for result in (reader.game(game).result, reader.seat_view(game, "blue").result):
            assert result_text(result, "race") == "The Blue side wins, since a player has left the site."
    verdict = verify(host.export(game, None), MODULES)
    assert verdict.complete and [order.seat for order in verdict.resigned_by_server] == ["red"]


@pytest.mark.parametrize("door", ["page", "mail"])
def test_a_substitute_gives_a_name_once_and_nothing_else_changes(host, open_host, home, door):
    game, other = started(host, clock=ClockSettings(72)), open_host()
    host.substitute(game, "red", CY)
    welcome = next(each for each in letters(host) if each.address == CY)
    assert "no standing orders" not in welcome.news and "the game's defaults" in welcome.news
    host.clock.advance(hours=5)
    before = other.seat_view(game, "red")
    if door == "page":
        host.seating.name_substitute(game, "red", " Cy ")
    else:
        receive(host, reply(welcome, "status", sender=f"Cy <{CY}>"))
    after = other.seat_view(game, "red")
    assert after.players["red"] == host.game(game).seats[0].name == "Cy"
    assert (after.stamp, after.clock, after.report) == (before.stamp, before.clock, before.report)
    with pytest.raises(BadRequest, match="once"):
        host.seating.name_substitute(game, "red", "Di")
    play(host, game, "red", "done", name="Di")
    host.substitute(game, "blue", DI)
    play(host, game, "blue", "resign confirm")
    sql(home, "DELETE FROM snapshots")
    assert open_host().seat_view(game, None).players == {"red": "Cy", "blue": "Substitute"}
    assert verify(host.export(game, None), MODULES).complete
