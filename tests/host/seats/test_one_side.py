"""Nobody comes to hold seats of two sides, by any door, unless the game was made so."""

import random

import pytest

from pbem.engine import registry
from pbem.errors import BadRequest
from pbem.mail.receiver import receive
from tests.support.hosting import ANN, BOB, play, seated, started, stored
from tests.support.people import CY, DI, moved_to, signed_in
from tests.support.replies import letters, reply
from tests.support.toy import MODULES

pytestmark = pytest.mark.long

REFUSED = "nobody may see two sides' secrets"


@pytest.fixture
def host(open_host):
    return open_host({**MODULES, "tabletop": registry.installed()["tabletop"]})


def addresses(host, game):
    return {seat.seat: seat.address or seat.holder for seat in host.game(game).seats}


def table(host, **seats):
    return seated(host, "tabletop", {seat.replace("_", "-"): holder for seat, holder in seats.items()})


@pytest.mark.parametrize("typed", [BOB, "BOB@Example.org", "Bob <bob@example.org>", "bob+red@example.org"])
def test_neither_a_player_nor_the_host_passes_a_seat_to_the_opponent(host, home, typed):
    game = started(host)
    before = len(stored(home, game))
    if " " not in typed:
        assert REFUSED in host.submit(game, "red", f"substitute {typed} confirm", via="api").refused.reason
    with pytest.raises(BadRequest, match=REFUSED):
        host.substitute(game, "red", typed)
    assert addresses(host, game) == {"red": ANN, "blue": BOB} and len(stored(home, game)) == before


def test_a_substitution_by_mail_is_refused_in_its_answer(host):
    game = started(host)
    turn = next(each for each in letters(host) if each.kind == "turn")
    receive(host, reply(turn, f"substitute {BOB} confirm"))
    (answer,) = letters(host)
    assert REFUSED in answer.answered.refused.reason and addresses(host, game)["red"] == ANN


def test_the_umpire_and_the_players_keep_apart_and_partners_need_not(host):
    game = table(host, a=ANN, a_2=DI, b=BOB, umpire=CY)
    with pytest.raises(BadRequest, match="has had the umpire's seat"):
        host.substitute(game, "a", CY)
    with pytest.raises(BadRequest, match="has had another side's seat"):
        host.substitute(game, "umpire", ANN)
    host.substitute(game, "a-2", ANN)
    assert addresses(host, game) == {"a": ANN, "a-2": ANN, "b": BOB, "umpire": CY}


@pytest.mark.parametrize("left_by", ["substitute", "address", "removal", "deletion", "account's address"])
@pytest.mark.parametrize("take_back", [False, True])
def test_whoever_had_the_other_side_earlier_is_refused(host, home, left_by, take_back):
    game = started(host)
    if left_by == "address":
        moved_to(host, game, "red", CY)
    elif left_by == "removal":
        host.seating.remove(ANN)
    elif left_by != "address":
        host.substitute(game, "red", CY)
    if left_by == "deletion":
        host.seating.delete(signed_in(host, ANN))
    elif left_by == "account's address":
        moved_to(host, signed_in(host, ANN), None, DI)
    if take_back:
        play(host, game, "red", f"offer fork {(at := host.fork_points(game)[0])}")
        game = play(host, game, "blue", f"accept fork {at}").view.replaced_by
    for address in (ANN, DI) if left_by == "account's address" else (ANN,):
        with pytest.raises(BadRequest, match=REFUSED):
            host.substitute(game, "blue", address)
    host.substitute(game, "red", ANN)


def test_a_seat_that_is_not_joined_yet_counts_since_its_briefing_may_be_secret(host):
    game = host.create("race", {"red": ANN, "blue": BOB})
    host.substitute(game, "red", CY)
    with pytest.raises(BadRequest, match=REFUSED):
        host.substitute(game, "blue", ANN)


def test_the_host_is_one_person_by_word_and_by_address(host):
    kept, invited = started(host, red="host"), started(host, red=CY)
    with pytest.raises(BadRequest, match="The host has or has had"):
        host.substitute(kept, "blue", "host")
    host.substitute(kept, "red", ANN)
    moved_to(host, signed_in(host), None, CY)
    for game, holder in ((kept, "host"), (kept, CY), (invited, "host")):
        with pytest.raises(BadRequest, match=REFUSED):
            host.substitute(game, "blue", holder)
    host.substitute(started(host), "blue", "host")


@pytest.mark.parametrize("by", ["link", "reply"])
def test_a_games_mail_cannot_move_to_the_opponent(host, by):
    game = started(host)
    host.contacts.move(game, "red", BOB)
    asked = next(each for each in letters(host) if each.kind == "confirm")
    if by == "link":
        with pytest.raises(BadRequest, match=REFUSED):
            host.inbox.confirm(asked.url.rpartition("/")[2])
    else:
        receive(host, reply(asked, "confirm"))
        assert REFUSED in letters(host)[0].answered.refused.reason
    assert addresses(host, game) == {"red": ANN, "blue": BOB}


def test_the_opponents_address_cannot_be_allowed_to_give_a_seats_orders(host):
    game = started(host)
    turn = next(each for each in letters(host) if each.kind == "turn")
    receive(host, reply(turn, "status", sender=BOB))
    receive(host, reply(letters(host)[0], "confirm"))
    assert [each.address for each in letters(host)] == [ANN] and host.contacts.of(game, "red").also_from == ()


def test_a_second_address_of_the_opponents_is_the_opponent(host):
    game = started(host)
    turn = next(each for each in letters(host) if each.kind == "turn")
    receive(host, reply(turn, "status", sender=CY))
    receive(host, reply(letters(host)[0], "confirm"))
    with pytest.raises(BadRequest, match=REFUSED):
        host.substitute(game, "blue", CY)


@pytest.mark.parametrize(("mover", "to"), [(ANN, BOB), (BOB, ANN)])
def test_an_account_cannot_move_between_a_former_player_and_their_opponent(host, mover, to):
    game = started(host)
    account = signed_in(host, mover)
    host.substitute(game, "red", CY)
    with pytest.raises(BadRequest, match=REFUSED):
        moved_to(host, account, None, to)
    play(host, game, "red", "resign confirm")
    moved_to(host, account, None, to)


def test_a_game_made_for_one_person_stays_so_until_somebody_else_has_played(host):
    game = started(host, blue=ANN)
    for seat in ("red", "blue"):
        moved_to(host, game, seat, CY)
    host.substitute(game, "blue", "bot")
    host.substitute(game, "blue", CY)
    host.substitute(game, "blue", BOB)
    with pytest.raises(BadRequest, match=REFUSED):
        host.substitute(game, "blue", CY)


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("seed", range(3))
def test_no_run_of_changes_shows_anybody_two_sides(host, seed):
    chance, people = random.Random(seed), [f"p{number}@example.org" for number in range(7)]
    game = table(host, a=people[0], a_2=people[1], b=people[2], umpire=people[3])
    seen, changes = {}, 0
    for _ in range(40):
        for seat, holder in addresses(host, game).items():
            assert seen.setdefault(holder, seat[0]) == seat[0]
        seat, to = chance.choice(["a", "a-2", "b", "umpire"]), chance.choice([*people, "host"])
        try:
            host.substitute(game, seat, to) if to == "host" or chance.random() < 0.6 else moved_to(host, game, seat, to)
            changes += 1
        except BadRequest:
            assert seen.get(to) is not None
    assert changes > 3
