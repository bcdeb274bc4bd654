"""Tournaments, from the announcement to the end."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from pbem.audit.tournaments import wording
from pbem.audit.tournaments.checking import verify_tournament
from pbem.engine.play.clock import ClockSettings
from pbem.errors import BadRequest, NoSuchTournament, TooOften
from pbem.host import Terms
from pbem.host.creation.notaries import Notaries
from pbem.host.messaging import club_channel
from pbem.notary.client import NotaryClient, NotaryDown
from pbem.store.database import COMMON
from tests.support import forking, upgrading
from tests.support.by_mail import Post, files, text
from tests.support.club import account_of, beat, join_club
from tests.support.dialling import OwnNotary
from tests.support.hosting import play, sql, started
from tests.support.restoring import sites  # noqa: F401
from tests.support.timekeeping import let_pass, sleep
from tests.support.tournaments import PEOPLE, THE_HOST, begun, finish, game_of, join, pairing, seat_of, state, verified
from tests.support.toy import RACE

ANN, BOB, CAT, DAN, EVE, FAY = PEOPLE
PUBLIC = Terms("race", public=True)

CROSSTABLE = """
        Ann  Bob  Cat  Dan  Eve  Fay   points  SB
1  Ann  --   20   12   22   01   22    14      58
2  Bob  02   --   21   20   12   02    12      59
3  Eve  21   10   02   01   --   22    11      51.5
4  Cat  10   01   --   22   20   12    11      45.5
5  Dan  00   02   00   --   21   02    7       33.5
6  Fay  00   20   10   20   00   --    5       24.5
"""
"""Each cell has the points from the first half's game, and from the second's. Fay withdraws after her first half."""


def members(host, count=6):
    for address in PEOPLE[:count]:
        join_club(host, address)
    return [account_of(host, address) for address in PEOPLE[:count]]


def told(host, id, label):
    tournament = state(host, id)
    found = tournament.schedule.find(label)
    return wording.score(found), wording.marks(found), wording.account_of(tournament.record, found)


def days_pass(host, days):
    let_pass(host, days=days)
    host.running_tournaments.advance(every=True)


def test_six_play_to_the_end_with_a_withdrawal_a_loss_on_time_and_a_restart(open_host, home, tmp_path):
    header, *rows = (line.split() for line in CROSSTABLE.strip().splitlines())
    cells = {(header.index(row[1]) + 1, column + 1): row[2 + column] for row in rows for column in range(6)}
    host = open_host()
    accounts = members(host)
    id = begun(host, 6, Terms("race", clock=ClockSettings(24, "forfeit"), public=True))
    for done in range(25):
        running = [each for each in state(host, id).schedule.pairings if each.state == "running"]
        assert max(Counter(one for each in running for one in each.players).values()) <= 2
        each = next(each for each in running if each.round <= 5 or 6 not in each.players)
        if done == 7:
            host.close()
            (host := open_host()).running_tournaments.advance(every=True)
        if set(each.players) == {1, 5} and each.round <= 5:
            if seat_of(host, late := join(host, game_of(host, id, each.label)), 1) == "blue":
                play(host, late, "red", "done")
            let_pass(host, hours=25)
            host.running_tournaments.advance()
            assert told(host, id, each.label)[1:] == ("T", "Eve won the game on time.")
        else:
            winner = {"2": each.players[0], "1": None, "0": each.players[1]}[cells[each.players][each.round > 5]]
            finish(host, id, each.label, winner)
        fays = state(host, id).schedule.of(6)
        if [x.state for x in fays].count("scored") == 5:
            game = join(host, next(x for x in fays if x.state == "running").played.game)
            host.organising.withdraw(accounts[5], id, confirmed=True)
            host.running_tournaments.advance()
            assert host.game(game).result.reason == "resignation"

    tournament = state(host, id)
    assert tournament.state == "over"
    assert [
        [
            str(row.place),
            row.name,
            *(
                "".join(
                    str(x.points(row.entrant))
                    for x in tournament.schedule.of(row.entrant)
                    if x.opponent(row.entrant) == rival
                )
                or "--"
                for rival in range(1, 7)
            ),
            str(row.points),
            f"{row.sonneborn_berger:g}",
        ]
        for row in tournament.standings
    ] == rows
    assert sorted(game for (game,) in sql(home, "SELECT id FROM games")) == sorted(
        x.game for x in tournament.record.games
    )
    assert len({each.players for each in tournament.record.games}) == len(tournament.record.games)
    found = verified(host, id, tmp_path)
    assert [each.unproven for each in found.standings] == [2, 2, 2, 2, 2, 0]
    assert len(found.on_the_organisers_word) == 5 and found.over


def test_two_workers_that_build_the_same_games_at_once_store_each_once(open_host, home, monkeypatch):
    hosts = open_host(), open_host()
    id = hosts[0].organising.announce(THE_HOST, PUBLIC, {}, PEOPLE, start=True)
    both, register, calls = threading.Barrier(2), Notaries.register, []

    def side_by_side(notaries, *given):
        calls.append(None)
        if len(calls) <= 2:
            both.wait(60)  # each has chosen game 1.1, and neither has stored it
        return register(notaries, *given)

    monkeypatch.setattr(Notaries, "register", side_by_side)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda host: host.running_tournaments.look_at(id), hosts))
    assert [each.pairing for each in state(hosts[0], id).record.games] == ["1.1", "1.2", "1.3", "2.1", "2.2", "2.3"]
    assert sql(home, "SELECT count(*) FROM games") == [(6,)] and len(calls) > 6


def test_a_crash_while_a_game_is_stored_leaves_no_trace_of_it(host, home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("pbem.host.reactions.recorder.Recorder.start", lambda *given: 1 / 0)
        id = begun(host)
    assert (state(host, id).record.games, sql(home, "SELECT id FROM games")) == ((), [])
    host.running_tournaments.advance(every=True)
    assert len(state(host, id).record.games) == len(sql(home, "SELECT id FROM games")) == 2


@pytest.mark.only_on("sqlite")
def test_a_notary_that_is_down_is_asked_once_in_a_pass_and_the_organiser_is_told_once(open_host, monkeypatch):
    asked = []

    def down(client):
        asked.append(client)
        raise NotaryDown("It did not answer.")

    monkeypatch.setattr(NotaryClient, "identity", down)
    host = open_host(notary_url="http://127.0.0.1:9")
    ann, bob = members(host, 2)
    ids = [host.organising.announce(ann, PUBLIC, {}) for _ in range(2)]
    for id in ids:
        for account in (ann, bob):
            host.organising.enter(account, id)
        host.organising.start(ann, id)
    host.running_tournaments.advance()
    host.running_tournaments.advance()
    assert len(asked) == 1 and all("notary" in state(host, id).trouble for id in ids)
    days_pass(host, 30)
    assert sum("notary does not answer" in text(mail) for mail in Post(host).collect()) == 2
    (host := open_host()).running_tournaments.advance(every=True)
    assert (state(host, ids[0]).trouble, len(state(host, ids[0]).record.games)) == ("", 2)


@pytest.mark.long
def test_who_never_joins_is_reminded_and_then_forfeits(host, tmp_path):
    members(host, 2)
    id, post = begun(host), Post(host)
    play(host, game_of(host, id, "1.1"), "red", "join a phrase")
    post.collect()
    days_pass(host, 5)
    assert sorted(mail["To"] for mail in post.collect() if "Join within 2 days" in text(mail)) == [ANN, BOB, BOB]
    days_pass(host, 1)
    assert pairing(host, id, "1.1").state == "running"
    days_pass(host, 1)
    assert told(host, id, "1.1") == ("2-0", "F", "Bob did not join in time.")
    assert told(host, id, "2.1") == ("0-0", "F", "Neither player joined in time.")
    assert host.game(game_of(host, id, "1.1")).result.reason == "abandoned"
    assert verified(host, id, tmp_path).over


def test_nobody_forfeits_while_the_site_is_down_or_they_are_on_holiday(host):
    ann, _, cat = members(host, 3)
    id = begun(host, 3, at_once="1")
    days_pass(host, 5)
    sleep(host, days=10)
    host.running_tournaments.advance(every=True)
    assert pairing(host, id, "1.1").state == "running"
    host.accounts.take_holiday(cat, 10)
    host.accounts.take_holiday(ann, 10)
    days_pass(host, 5)
    assert [each.state for each in state(host, id).schedule.pairings].count("waiting") == 5
    days_pass(host, 6)
    assert pairing(host, id, "1.1").state == "running"
    days_pass(host, 2)
    assert pairing(host, id, "1.1").result == "neither"


def test_who_declines_loses_even_after_joining_and_an_abandoned_game_waits_for_a_ruling(host, tmp_path):
    members(host, 2)
    id = begun(host)
    play(host, game := game_of(host, id, "1.1"), "red", "join a phrase")
    host.seating.decline(game, "red")
    assert told(host, id, "1.1") == ("0-2", "F", "Ann declined the game.")
    host.seating.abandon(join(host, game_of(host, id, "2.1")))
    host.running_tournaments.advance()
    assert told(host, id, "2.1") == ("", "A", "The game was abandoned. It waits for the organiser's ruling.")
    assert not verified(host, id, tmp_path).over
    host.organising.rule(THE_HOST, id, "2.1", "replay", "The notary was lost.")
    host.running_tournaments.advance()
    finish(host, id, "2.1b", 2)
    assert [(each.name, each.points, each.unproven) for each in verified(host, id, tmp_path).standings] == [
        ("Bob", 4, 2),
        ("Ann", 0, 0),
    ]


@pytest.mark.long
def test_a_ruling_shows_its_reason_and_that_the_organiser_plays_and_can_be_lifted(host, tmp_path):
    ann, bob = members(host, 2)
    id = host.organising.announce(ann, PUBLIC, {})
    for account in (ann, bob):
        host.organising.enter(account, id)
    host.organising.start(ann, id)
    host.running_tournaments.advance()
    game = join(host, game_of(host, id, "1.1"))
    for who, reason, why in (
        (bob, "Mine", "Only the tournament's organiser"),
        (ann, " ", "Give a reason"),
        (ann, f"Ask {BOB}", "no e-mail address"),
    ):
        with pytest.raises(BadRequest, match=why):
            host.organising.rule(who, id, "1.1", "first", reason)
    host.organising.rule(ann, id, "1.1", "first", "Bob stalls.")
    finish(host, id, "2.1", None)
    assert told(host, id, "1.1") == (
        "2-0",
        "R",
        "Ann, who plays in this game, ruled a win for Ann. Reason: Bob stalls.",
    )
    assert (state(host, id).state, host.game(game).status) == ("over", "playing")
    assert "who plays in this game" in verified(host, id, tmp_path).on_the_organisers_word[0]
    host.organising.rule(THE_HOST, id, "1.1", "played", "He did not.")
    finish(host, id, "1.1", 2)
    assert "After a ruling: Bob has won, with 3 points." in " ".join(map(text, Post(host).collect()))
    host.clock.advance(days=15)
    with pytest.raises(BadRequest, match="became final"):
        host.organising.rule(ann, id, "1.1", "first", "Again.")


def test_a_result_follows_a_take_back_an_upgrade_a_restore_and_a_substitute(open_host, sites, tmp_path):
    host = open_host(upgrading.build(1))
    members(host, 3)
    id = begun(host)
    play(host, game := join(host, game_of(host, id, "1.1")), "red", "step\ndone")
    game = forking.taken_back(host, game, 3)
    host = open_host(upgrading.build(2))
    upgrading.upgraded(host, game)
    host.substitute(join(host, game_of(host, id, "2.1")), "red", CAT)
    assert told(host, id, "2.1") == ("", "S", "Bob's side passed to a substitute. Being played.")
    verified(host, id, tmp_path)
    sites.load(sites.back_up(host), blank := sites.blank())
    (host := sites.open(blank, upgrading.build(2))).restored_games.carry_on()
    for label in ("1.1", "2.1"):
        play(host, forking.join(host, game_of(host, id, label)), "blue", "resign confirm")
    host.running_tournaments.advance()
    assert pairing(host, id, "1.1").played.continued == ("take-back", "upgrade", "restore")
    assert told(host, id, "1.1")[:2] == ("2-0", "C")
    assert told(host, id, "2.1")[:2] == ("2-0", "SC") and "Bob's side passed to Cat." in told(host, id, "2.1")[2]
    assert verified(host, id, tmp_path).over
    fork = host.fork(game_of(host, id, "2.1"), host.fork_points(game_of(host, id, "2.1"))[-1], forking.SEATS)
    host.seating.decline(fork, "red")
    assert not state(host, id).record.decisions


def test_the_organiser_gives_a_place_to_a_substitute(host, tmp_path):
    members(host, 3)
    id = begun(host)
    begun_game, unbegun = join(host, game_of(host, id, "1.1")), game_of(host, id, "2.1")
    with pytest.raises(BadRequest, match="has a place"):
        host.organising.substitute(THE_HOST, id, "Bob", "Ann", "Ill.")
    host.organising.substitute(THE_HOST, id, "bob", CAT, "Ill.")
    host.running_tournaments.advance()
    assert host.game(unbegun).result.reason == "abandoned"
    assert {seat.address for seat in host.game(game_of(host, id, "2.1b")).seats} == {ANN, CAT}
    play(host, begun_game, "red", "resign confirm")
    assert told(host, id, "1.1")[:2] == ("0-2", "S") and state(host, id).standings[0].name == "Cat"
    assert "The host gave the place of Bob to Cat." in wording.decision_text(
        state(host, id).record, state(host, id).record.decisions[-1]
    )
    verified(host, id, tmp_path)


def test_after_an_account_is_deleted_the_crosstable_adds_up_and_forgets_it(host, home, tmp_path, monkeypatch):
    bob = members(host, 3)[1]
    id = begun(host, 3)
    finish(host, id, "1.1", 2)
    join(host, next(x for x in state(host, id).schedule.of(2) if x.state == "running").played.game)
    leave = type(host.seating)._leave

    def with_the_worker_between(*given, **named):
        leave(*given, **named)
        host.running_tournaments.advance()

    monkeypatch.setattr(type(host.seating), "_leave", with_the_worker_between)
    host.seating.delete(bob)
    while running := [each for each in state(host, id).schedule.pairings if each.state == "running"]:
        finish(host, id, running[0].label, None)
    found = verified(host, id, tmp_path)
    assert [(each.name[:6], each.points, each.withdrawn) for each in found.standings] == [
        ("Cat", 6, False),
        ("Ann", 4, False),
        ("Former", 2, True),
    ]
    assert found.over and "Bob" not in repr(state(host, id))
    assert not sql(home, "SELECT game FROM seats WHERE address = ?", BOB)


@pytest.mark.long
def test_a_knockout_has_byes_lots_and_replays_and_its_end_goes_to_the_channel(host, tmp_path, monkeypatch):
    posted = []
    monkeypatch.setattr(club_channel, "has_channel", lambda tx: True)
    monkeypatch.setattr(club_channel.webhooks, "queue", lambda *given, contents: posted.append(contents))
    members(host, 5)
    id = begun(host, 5, format="knockout")
    assert [(each.label, each.players) for each in state(host, id).schedule.pairings] == [
        ("1.2", (4, 5)),
        ("2.2", (2, 3)),
    ]
    finish(host, id, "1.2", 5)
    with pytest.raises(BadRequest, match=r"Game 2\.1 followed"):
        host.organising.rule(THE_HOST, id, "1.2", "first", "Too late.")
    for label, winner in (("2.2", None), ("2.2b", None), ("2.2c", None), ("2.1", None), ("2.1b", 5), ("3.1", 5)):
        finish(host, id, label, winner)
    found = verified(host, id, tmp_path)
    assert [(each.place, each.name) for each in found.standings] == [
        (1, "Eve"),
        (2, "Bob"),
        (3, "Ann"),
        (3, "Cat"),
        (5, "Dan"),
    ]
    host.running_tournaments.advance(every=True)
    assert sum(b"It is over. Eve has won." in each for each in posted) == 1


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("wanted", ["red", "blue"])
def test_a_knockouts_result_follows_the_player_whom_bids_have_moved(open_host, tmp_path, wanted):
    class WithPoints(forking.SealedRules):
        def give_points(self, state, side, points, table):
            state.at[side] += points

    host = open_host({"race": replace(RACE, build=WithPoints, takes_bids=True)})
    id = begun(host, 2, Terms("race", {"sides-by": "bid"}, public=True), format="knockout")
    play(host, game := join(host, game_of(host, id, "1.1")), "red", f"bid {wanted} 2")
    play(host, game, "blue", f"bid {wanted} 1")
    play(host, game, wanted, "note something")
    forking.taken_back(host, game, host.fork_points(game)[0])
    finish(host, id, "1.1", 1)
    assert (pairing(host, id, "1.1").result, pairing(host, id, "1.1").played.swapped) == ("first", wanted == "blue")
    assert verified(host, id, tmp_path).standings[0].entrant == 1


@pytest.mark.long
def test_members_enter_accept_and_withdraw_by_mail_and_see_no_address(host):
    ann, _, _, dan = members(host, 4)
    post = Post(host)
    for _ in range(2):
        beat(host, CAT, BOB)
    id = host.organising.announce(ann, Terms("race"), {"title": "Cup", "format": "knockout", "entry": "invited"})
    with pytest.raises(NoSuchTournament):
        host.organising.enter(dan, id)
    post.collect()
    assert host.organising.invite(ann, id, ["bob", " Cat ", "Dan", "Bob"]) == "Invited: 3."
    mails = {mail["To"]: mail for mail in post.collect()}
    for address in (BOB, CAT):
        assert "You are in Cup." in text(post.send(mails[address], f"tournaments\ntournament enter {id.upper()}"))
    assert "You are out of Cup." in text(post.send(mails[DAN], f"tournament withdraw {id}"))
    assert host.organising.invite(ann, id, ["Dan"]) == "Invited: 0. Asked or entered before: 1."
    host.organising.start(ann, id)
    host.running_tournaments.advance()
    assert state(host, id).record.entrants == ("Cat", "Bob")
    post.collect()
    assert f"tournament withdraw {id} confirm" in text(post.send(mails[BOB], f"tournament withdraw {id}"))
    post.send(mails[BOB], f"tournament withdraw {id} confirm")
    host.running_tournaments.advance()
    assert "Cat has won." in text(post.send(mails[CAT], f"tournament show {id}"))
    assert not [mail for mail in post.all for address in PEOPLE if address != mail["To"] and address in text(mail)]


@pytest.mark.only_on("sqlite")
def test_bad_choices_are_refused_and_leave_nothing(host, home):
    ann, _ = members(host, 2)
    join_club(host, CAT, "Bob")
    for terms, fields, players, why in (
        (Terms("race", {"sides-by": "lot"}), {}, [], "no lot and no bidding"),
        (PUBLIC, {"at-once": "7"}, [], "from 1 to 6"),
        (PUBLIC, {"join-days": "٣"}, [], "from 3 to 30"),
        (PUBLIC, {"format": "swiss"}, [], "one of: round-robin, knockout"),
        (PUBLIC, {"title": "x" * 81}, [], "1 to 80"),
        (PUBLIC, {}, [ANN], "at least 2"),
        (PUBLIC, {}, [ANN, ANN.upper()], "given twice"),
        (PUBLIC, {}, [ANN, "Bob"], "Several members"),
        (PUBLIC, {}, [f"player{number}@example.org" for number in range(25)], "room for 24"),
    ):
        with pytest.raises(BadRequest, match=why):
            host.organising.announce(THE_HOST, terms, fields, players, start=True)
    assert not sql(home, "SELECT id FROM tournaments") and not sql(home, "SELECT id FROM outbox")
    id, _, _ = (host.organising.announce(ann, PUBLIC, {}) for _ in range(3))
    with pytest.raises(TooOften):
        host.organising.announce(ann, PUBLIC, {})
    with pytest.raises(BadRequest, match="not by address"):
        host.organising.invite(ann, id, [BOB])
    assert host.organising.invite(ann, id, [host.members.of(account_of(host, CAT)).label]) == "Invited: 1."


def test_a_label_means_its_member_and_not_one_who_has_taken_it_for_a_name(host):
    join_club(host, ANN, "Bob")
    bob = join_club(host, BOB)
    join_club(host, CAT, bob.label)
    id = host.organising.announce(THE_HOST, PUBLIC, {}, [bob.label])
    assert [each.member for each in host.tournaments.get(id, THE_HOST)[0].entrants] == [bob]
    assert host.members.called(bob.label) == [bob]


def test_cancelling_calls_off_only_the_games_that_have_not_begun(host, tmp_path):
    id = begun(host)
    playing, waiting = join(host, game_of(host, id, "1.1")), game_of(host, id, "2.1")
    host.organising.cancel(THE_HOST, id, "No time.")
    host.running_tournaments.advance()
    assert (host.game(playing).status, host.game(waiting).status) == ("playing", "ended")
    assert told(host, id, "2.1")[2] == "The game was not played out."
    assert (found := verified(host, id, tmp_path)).over and "cancelled the tournament" in found.decisions[0]


def test_a_game_that_a_ruling_calls_off_is_not_shown_as_abandoned(host):
    id = begun(host)
    host.organising.rule(THE_HOST, id, "1.1", "draw", "Agreed.")
    host.running_tournaments.advance()
    assert told(host, id, "1.1") == ("1-1", "R", "The game was not played out. The host ruled a draw. Reason: Agreed.")


def test_the_organiser_is_told_once_of_a_game_that_stands_still(host):
    organiser, post = members(host, 3)[2], Post(host)
    id = host.organising.announce(organiser, Terms("race"), {"format": "knockout"})
    for address in (ANN, BOB):
        host.organising.enter(account_of(host, address), id)
    host.organising.start(organiser, id)
    host.running_tournaments.advance()
    days_pass(host, 5)
    join(host, game_of(host, id, "1.1"))
    for days, expected in ((13, []), (1, [CAT]), (20, [])):
        days_pass(host, days)
        assert [mail["To"] for mail in post.collect() if "Nothing has happened" in text(mail)] == expected


@pytest.mark.long
def test_the_download_and_every_decision_come_by_mail_to_those_who_may_see_them(host, tmp_path):
    members(host, 3)
    id, post = begun(host, 2, Terms("race")), Post(host)
    mail = next(each for each in post.collect() if each["To"] == ANN and "Tournament:" in each["Subject"])
    finish(host, id, "1.1", 1)
    for result in ("second", "played"):
        host.organising.rule(THE_HOST, id, "1.1", result, "A slip.")
    assert "The host ruled a win for Bob." in text(post.send(mail, f"tournament show {id}"))
    post.send(mail, f"tournament logs {id}")
    (path := tmp_path / "mailed.zip").write_bytes(files(post.other(ANN))[f"tournament-{id}.zip"])
    assert (found := verify_tournament(path, host.modules)).ok and found.logs == 1
    with host.storage.write(COMMON) as tx:
        host.account_inbox.send_menu(tx, CAT)
    assert "There is no tournament" in text(post.send(post.to(CAT), f"tournament logs {id}")) and not post.others


def test_a_newcomer_whom_the_host_invites_by_address_can_accept_by_mail(host):
    id, post = host.organising.announce(THE_HOST, PUBLIC, {"title": "Cup", "entry": "invited"}), Post(host)
    host.organising.invite(THE_HOST, id, [ANN])
    assert "You are in Cup." in text(post.send(post.to(ANN), f"tournament enter {id}"))


def test_the_organiser_is_told_of_a_game_whose_notary_has_stopped_and_can_rule_on_it(host, tmp_path):
    organiser, post = members(host, 3)[2], Post(host)
    id = host.organising.announce(organiser, PUBLIC, {})
    host.organising.invite(THE_HOST, id, ["host"])
    for account in (THE_HOST, account_of(host, BOB)):
        host.organising.enter(account, id)
    host.organising.start(organiser, id)
    host.running_tournaments.advance()
    notary, first = OwnNotary(tmp_path / "notary", host), game_of(host, id, "1.1")
    game = notary.accept(first, seat_of(host, first, 2))
    with notary.running():
        forking.join(host, game)
    assert play(host, game, "red", "peek").view.status == "rolling"
    days_pass(host, 14)
    assert [mail["To"] for mail in post.collect() if "Nothing has happened" in text(mail)] == [CAT]
    host.organising.rule(organiser, id, "1.1", "draw", "The notary is gone.")
    assert told(host, id, "1.1")[0] == "1-1"


def test_news_and_invitations_wait_through_quiet_hours_and_a_restart_but_an_answer_does_not(host, clock):
    post, game = Post(host), started(host)
    play(host, game, "red", f"quiet {clock().hour} to {(clock().hour + 5) % 24}")
    play(host, game, "red", "resign confirm")
    post.collect()
    id = begun(host, at_once="1")
    for _ in range(2):
        assert ANN not in [mail["To"] for mail in post.collect()]
        host.outbox.hurry()
    with host.storage.write(COMMON) as tx:
        host.account_inbox.send_menu(tx, ANN)
    post.send(post.to(ANN), f"tournament logs {id}")
    assert len(post.others) == 1 and files(post.other(ANN))
    clock.advance(hours=5)
    waited = [text(mail) for mail in post.collect() if mail["To"] == ANN]
    assert all(any(words in each for each in waited) for words in ("It has begun", "It is game 1.1"))


@pytest.mark.both_databases
@pytest.mark.parametrize("removed", [False, True])
def test_when_an_organiser_leaves_what_has_not_begun_is_cancelled_and_the_host_gets_the_rest(
    host, monkeypatch, removed
):
    ann, bob, cat = members(host, 3)
    unstarted, running = (host.organising.announce(cat, PUBLIC, {"title": title}) for title in ("Cup", "League"))
    for id in (unstarted, running):
        host.organising.enter(ann, id)
        host.organising.enter(bob, id)
    host.organising.start(cat, running)
    leave = type(host.seating)._leave

    def with_the_worker_between(*given, **named):
        leave(*given, **named)
        host.running_tournaments.advance()

    monkeypatch.setattr(type(host.seating), "_leave", with_the_worker_between)
    host.seating.remove(CAT) if removed else host.seating.delete(cat)
    for _ in range(2):
        host.running_tournaments.advance()
    assert (state(host, unstarted).state, state(host, running).state) == ("cancelled", "running")
    assert state(host, running).organiser_name == "The host"
    assert wording.decision_lines(state(host, unstarted).record)[0].endswith(
        "The tournament was cancelled. Reason: Its organiser has left this site."
    )
    assert [mail["To"] for mail in Post(host).collect() if "It is cancelled" in text(mail)] == [ANN, BOB]
