"""Open challenges: who may take one, that it makes one game, and how it ends if it makes none."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest

from pbem.engine import registry
from pbem.errors import BadRequest, NoSuchChallenge, TooOften, Unavailable
from pbem.host import Terms, clock_from
from pbem.host.accounts import limits
from pbem.host.club.challenges import LONGEST_CHALLENGE_NOTE, MOST_OPEN
from pbem.host.commands.new_games import NewGames
from pbem.host.creation.notaries import Notaries
from pbem.host.messaging.sending_quota import SendingQuota
from tests.support import pictured_box, toy
from tests.support.by_mail import Post, text
from tests.support.club import account_of, beat, join_club, result_of
from tests.support.hosting import ANN, BOB, play, sql

CAT, DAN = "cat@example.org", "dan@example.org"
RACE, TRIO = Terms("race"), Terms("tabletop", {"sides": "north south west"})


@pytest.fixture
def host(open_host):
    return open_host(toy.MODULES | {"tabletop": registry.installed()["tabletop"]}, mail_pictures=False)


def member(host, address):
    join_club(host, address)
    return account_of(host, address)


@pytest.fixture
def ann(host):
    return member(host, ANN)


@pytest.fixture
def bob(host):
    return member(host, BOB)


@pytest.fixture
def cat(host):
    return member(host, CAT)


def seats(host, game):
    return {seat.seat: seat.address for seat in host.game(game).seats}


def mails(host):
    return {mail["To"]: f"{mail['Subject']} {text(mail)}" for mail in Post(host).collect()}


def test_the_game_has_the_terms_and_the_seats_that_were_shown(host, ann, bob):
    beat(host, ANN, BOB)
    beat(host, BOB, ANN, rated=False, public=False)
    terms = Terms("race", clock=clock_from({"time": "3d"}), rated=True)
    posted = host.challenges.post(ann, terms, "Blue", note="  Evenings\nonly ")
    (seen,) = host.challenge_list.newest()
    assert (seen.note, seen.seating) == ("Evenings only", "Ann has the Blue seat. Wanted: 1 player, as Red.")
    assert "Rated 1" in seen.record and "won 1, drew 0, lost 0." in seen.record
    info = host.game(game := host.challenges.take(bob, posted.id.upper()).game)
    assert seats(host, game) == {"red": BOB, "blue": ANN}
    assert (info.rated, info.public, info.clock) == (True, False, terms.clock)
    assert host.challenge_list.newest() == []


def test_the_taker_chooses_unless_the_lot_does(host, ann, bob):
    free = host.challenges.post(ann, RACE).id
    with pytest.raises(BadRequest, match="Say which seat you want: red, blue, or any"):
        host.challenges.take(bob, free)
    assert seats(host, host.challenges.take(bob, free, "red").game) == {"red": BOB, "blue": ANN}
    by_lot = Terms("race", {"sides-by": "lot"})
    with pytest.raises(BadRequest, match="cannot choose your seat"):
        host.challenges.post(ann, by_lot, "red")
    drawn = host.challenges.post(ann, by_lot).id
    with pytest.raises(BadRequest, match="cannot choose a seat"):
        host.challenges.take(bob, drawn, "red")
    assert host.seat_view(host.challenges.take(bob, drawn).game, None).sides.by == "lot"


def test_a_larger_game_fills_up_and_a_seat_that_is_given_up_is_free_again(host, ann, bob, cat):
    id, dan = host.challenges.post(ann, TRIO, "umpire").id, member(host, DAN)
    host.challenges.take(bob, id, "north")
    with pytest.raises(BadRequest, match=r"Somebody else has the seat north. You can have: south, west, or any"):
        host.challenges.take(cat, id, "north")
    host.challenges.withdraw(bob, id)
    host.challenges.take(bob, id, "any")
    assert host.challenges.take(cat, id, "north").game is None and host.games() == []
    game = host.challenges.take(dan, id, "south").game
    assert seats(host, game) == {"north": CAT, "south": DAN, "west": BOB, "umpire": ANN}


@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_order_everybody_gets_the_seat_that_they_chose(host, ann, bob, cat, seed):
    chance, chosen = random.Random(seed), {}
    seen = host.challenges.post(ann, TRIO, own := chance.choice(["", "west"]))
    while not seen.game:
        if (who := chance.choice([bob, cat])).address in chosen:
            host.challenges.withdraw(who, seen.id)
            del chosen[who.address]
        else:
            chosen[who.address] = seat = chance.choice([*host.challenge_list.one(seen.id).choices, "any"])
            seen = host.challenges.take(who, seen.id, seat)
    held = {address: seat for seat, address in seats(host, seen.game).items()}
    assert len(held) == 3 and all(seat in ("", "any", held[who]) for who, seat in (chosen | {ANN: own}).items())


def test_nobody_takes_their_own_challenge_or_two_seats(host, ann, bob):
    id = host.challenges.post(ann, TRIO).id
    host.challenges.take(bob, id, "any")
    others = member(host, "ann+x@example.org"), member(host, "bob+x@example.org")
    for who, why in zip((ann, *others), ("your own", "your own", "a seat of yours"), strict=True):
        with pytest.raises(BadRequest, match=why) as refusal:
            host.challenges.take(who, id, "any")
        assert "@" not in str(refusal.value)
    with pytest.raises(BadRequest, match="Give yourself a name"):
        host.challenges.take(account_of(host, CAT), id, "any")


@pytest.mark.parametrize("twice", [False, True], ids=["two takers", "a double tap"])
def test_two_at_once_make_one_game(host, open_host, ann, bob, cat, monkeypatch, twice):
    id, both, start = host.challenges.post(ann, RACE, "red").id, Barrier(2, timeout=60), NewGames.start

    def together(*given, **named):
        both.wait()  # each has found the challenge open
        return start(*given, **named)

    def take(worker, who):
        try:
            return worker.challenges.take(who, id).game
        except BadRequest as refusal:
            return str(refusal)

    monkeypatch.setattr(NewGames, "start", together)
    with ThreadPoolExecutor(2) as pool:
        told = set(pool.map(take, (host, open_host()), (bob, bob if twice else cat)))
    (info,) = host.games()
    lost = "This challenge is closed. It has been taken, and its game is made."
    assert told == ({info.id} if twice else {info.id, lost})


@pytest.mark.parametrize("meanwhile", ["withdrawn", "removed"])
def test_no_game_is_made_for_a_poster_who_went_while_it_was_being_built(host, ann, bob, monkeypatch, meanwhile):
    id, start = host.challenges.post(ann, RACE, "red").id, NewGames.start

    def late(*given, **named):
        host.challenges.withdraw(ann, id) if meanwhile == "withdrawn" else host.seating.remove(ANN)
        return start(*given, **named)

    monkeypatch.setattr(NewGames, "start", late)
    with pytest.raises(BadRequest, match=r"has withdrawn it|has left the club"):
        host.challenges.take(bob, id)
    assert host.games() == []


def test_a_notary_that_is_down_leaves_the_challenge_open_and_costs_nothing(host, ann, bob, monkeypatch):
    def down(*_):
        raise Unavailable("The notary does not answer.")

    id = host.challenges.post(ann, RACE, "red").id
    monkeypatch.setattr(limits, "GAMES", replace(limits.GAMES, most=1))
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(Notaries, "register", down)
        host.challenges.take(bob, id)
    assert host.challenges.take(bob, id).game == host.challenges.take(bob, id).game == host.games()[0].id
    for who in (ann, bob):
        with pytest.raises(TooOften):
            host.challenges.post(who, RACE)


def test_the_host_who_plays_is_still_offered_a_notary_and_can_withdraw_any_challenge(open_host, ann, bob):
    host = open_host(base_url="https://games.example.org")
    boss = host.accounts.signed_in(host.sign_ins.by_link(host.sign_in_link().token))
    host.accounts.rename(boss, "Hilda")
    game = host.challenges.take(bob, host.challenges.post(boss, RACE, "red").id).game
    assert host.dial_outs.command(game, "blue").startswith("pbem notary https://games.example.org")
    id = host.challenges.post(ann, RACE).id
    with pytest.raises(BadRequest, match="no seat in this challenge"):
        host.challenges.withdraw(bob, id)
    host.challenges.withdraw(boss, id)
    assert "The host has withdrawn it." in mails(host)[ANN]


def test_it_lapses_after_ten_days_is_told_once_and_can_be_posted_again(host, clock, ann, bob, cat):
    id = host.challenges.post(ann, TRIO, "west", note="Hello").id
    host.challenges.take(bob, id, "any")
    silent = host.challenges.post(cat, RACE).id
    host.accounts.choose(cat, "none", host.accounts.preferences(cat).hours)
    clock.advance(days=10, seconds=-1)
    host.challenge_upkeep.run()
    assert host.challenge_list.count() == 2 and mails(host) == {}
    clock.advance(seconds=1)
    assert host.challenge_list.newest() == []
    with pytest.raises(BadRequest, match="It lapsed"):
        host.challenges.take(bob, silent, "any")
    host.challenge_upkeep.run()
    told = mails(host)
    assert told.keys() == {ANN, BOB} and f"repost challenge {id}" in told[ANN] and "from Ann" in told[BOB]
    host.challenge_upkeep.run()
    assert mails(host) == {}
    again = host.challenges.repost(ann, id)
    assert (again.note, again.free, again.wanted) == ("Hello", ["north", "south"], 2)
    assert host.challenges.repost(ann, id).id == again.id != id
    clock.advance(days=31)
    host.challenge_upkeep.run()
    with pytest.raises(NoSuchChallenge):
        host.challenge_list.one(id)


@pytest.mark.parametrize("how", ["removed", "deleted"])
def test_one_who_leaves_takes_their_challenges_and_seats_along(host, home, ann, bob, cat, how):
    own, other = host.challenges.post(ann, TRIO, note="my-own-words").id, host.challenges.post(bob, TRIO).id
    host.challenges.take(cat, own, "any")
    host.challenges.take(ann, other, "north")
    host.seating.remove(ANN) if how == "removed" else host.seating.delete(ann)
    assert [(each.id, each.wanted) for each in host.challenge_list.newest()] == [(other, 2)]
    assert host.challenge_list.one(own).note == ""
    assert ("my-own-words" in str(sql(home, "SELECT * FROM challenges"))) == (how == "removed")
    host.challenge_upkeep.run()
    told = mails(host)
    assert told.keys() == {CAT} and "has left the club" in told[CAT]
    host.challenges.take(cat, other, "north")
    if how == "removed":
        host.accounts.invite(ANN), host.accounts.rename(ann, "Ann")
        assert [who.name for who in host.challenge_list.one(other).players if who.name == "Ann"] == []


def test_a_box_must_be_the_posters_until_the_game_is_made(host, ann, bob, cat):
    box = pictured_box.keep(host, ann.id)
    terms = host.read_terms(host.modules["tabletop"], ann.id, {}, {"box": box})
    with pytest.raises(BadRequest, match="no longer have the box"):
        host.challenges.post(bob, terms)
    first, second = (host.challenges.post(ann, terms, note=note) for note in "12")
    assert "The poster brings the box" in first.description
    assert host.boxes.of_game(host.challenges.take(bob, first.id, "any").game) == box
    assert not host.boxes.owns(bob.id, box)
    host.boxes.remove(ann.id, box)
    with pytest.raises(BadRequest, match="no longer has its box"):
        host.challenges.take(cat, second.id, "any")
    assert len(host.games()) == 1 and host.challenge_list.count() == 0


def test_a_game_that_somebody_never_joins_is_called_off_with_no_loser(host, clock, ann, bob, cat):
    stuck, begun = (host.challenges.take(who, host.challenges.post(ann, RACE, "red").id) for who in (bob, cat))
    for game, seat in ((stuck.game, "red"), (begun.game, "red"), (begun.game, "blue")):
        play(host, game, seat, "join some words")
    clock.advance(days=7, seconds=-1)
    host.challenge_upkeep.run()
    assert "called off unless everybody joins within 7 days" in mails(host)[BOB]
    assert host.game(stuck.game).status == "joining"
    clock.advance(seconds=1)
    host.challenge_upkeep.run()
    told = mails(host)
    assert told.keys() == {ANN, BOB} and "since Blue did not join" in told[ANN] and stuck.id in told[ANN]
    assert {seat.outcome for seat in result_of(host, stuck.game)[1].values()} == {""}
    assert host.game(begun.game).status == "playing"


def test_a_take_back_that_waits_to_be_joined_is_not_called_off(host, clock, ann, bob):
    game = host.challenges.take(bob, id := host.challenges.post(ann, RACE, "red").id).game
    for seat in ("red", "blue"):
        play(host, game, seat, "join some words")
    play(host, game, "red", "step\ndone")
    at = host.fork_points(game)[0]
    play(host, game, "red", f"offer fork {at}")
    play(host, game, "blue", f"accept fork {at}")
    clock.advance(days=7)
    host.challenge_upkeep.run()
    assert game != host.challenge_list.one(id).game == host.latest(game)
    assert host.game(host.latest(game)).status == "joining"


def test_no_game_is_called_off_while_a_join_may_lie_in_the_mailbox(host, clock, ann, bob):
    game = host.challenges.take(bob, host.challenges.post(ann, RACE, "red").id).game
    upkeep = replace(host.challenge_upkeep, reads_mailbox=True)
    clock.advance(days=8)
    upkeep.run()
    assert host.game(game).status == "joining"
    host.clocks.mailbox_was_read(clock())
    upkeep.run()
    assert host.game(game).result.reason == "abandoned"


def test_bad_notes_seats_and_too_many_are_refused(host, ann):
    for given, why in (
        ({"note": "x" * (LONGEST_CHALLENGE_NOTE + 1)}, "300 characters"),
        ({"note": "Write to ann@example.org"}, "e-mail address"),
        ({"note": "Write to ann\uff20example\uff0eorg"}, "e-mail address"),
        ({"note": "a\x00b"}, "not text"),
        ({"seat": "green"}, 'no seat "green"'),
        ({"optional": ["umpire"]}, 'no seat "umpire"'),
    ):
        with pytest.raises(BadRequest, match=why):
            host.challenges.post(ann, RACE, **given)
    posted = [host.challenges.post(ann, RACE, note=str(n)).id for n in range(MOST_OPEN)]
    assert host.challenges.post(ann, RACE, note="0").id == posted[0]
    with pytest.raises(BadRequest, match="Withdraw one first"):
        host.challenges.post(ann, RACE)


def test_new_ones_are_announced_to_those_who_asked_a_few_times_a_day(host, clock, ann, bob, cat):
    def announced(note=None, **span):
        clock.advance(**span)
        posted = note and host.challenges.post(ann, RACE, note=note)
        host.challenge_upkeep.run()
        return mails(host), posted

    for who in (ann, bob):
        host.challenge_mail.subscribe(who, wanted=True)
    told, first = announced("first", minutes=1)
    assert told.keys() == {BOB} and f"accept challenge {first.id}" in told[BOB]
    assert announced("second", hours=1)[0] == {}
    told, gone = announced("third", hours=1)
    host.challenges.withdraw(ann, gone.id)
    told = announced(hours=4)[0][BOB]
    assert "second" in told and "first" not in told and "third" not in told
    assert announced(hours=7)[0] == {}
    host.accounts.choose(bob, "none", host.accounts.preferences(bob).hours)
    assert announced("fourth", hours=1)[0] == {}
    with pytest.raises(BadRequest, match="turned your mail off"):
        host.challenge_mail.subscribe(bob, wanted=True)


def test_announcements_take_at_most_half_of_the_quota(host, clock, ann, bob, cat):
    for who in (bob, cat, member(host, DAN)):
        host.challenge_mail.subscribe(who, wanted=True)
    clock.advance(minutes=1)
    host.challenges.post(ann, RACE)
    limited = replace(host.challenge_mail, quota=SendingQuota(per_day=4, per_minute=10))
    limited.announce()
    limited.announce()
    first = mails(host)
    limited.announce()
    assert len(first) == 2 and mails(host).keys() == {BOB, CAT, DAN} - first.keys()
