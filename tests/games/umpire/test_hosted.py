"""Each umpired game on a real host: by mail and API, then verified, replayed and forked."""

import random

import pytest

from pbem.audit.verify import verify
from pbem.engine.play.clock import ClockSettings
from pbem.mail.compose import compose
from pbem.mail.receiver import receive
from pbem.web import create_app
from tests.games.umpire.club import MODULES
from tests.support.hosting import ANN, BOB, play, seated, stored
from tests.support.replies import letters, reply
from tests.support.timekeeping import by_the_clock, let_pass

pytestmark = pytest.mark.long


def two_seated(host, name, **terms):
    seats = dict(zip(MODULES[name].seats, (ANN, BOB), strict=True))
    return seated(host, name, seats, **terms), seats


@pytest.mark.parametrize("name", MODULES)
def test_a_game_by_mail_and_api_verifies_replays_and_forks(open_host, home, name):
    host, chance = open_host(MODULES), random.Random(1)
    game, seats = two_seated(host, name)
    client, links, newest = create_app(host).test_client(), host.all_links(game), {}
    for step in range(40):
        newest |= {letter.seat: letter for letter in letters(host)}
        if not (due := host.seat_view(game, None).due):
            break
        seat = chance.choice(due).seat
        view = host.seat_view(game, seat)
        line = chance.choice(view.suggestions)
        if step % 2 and newest[seat].seat_view.stamp == view.stamp:
            text = " ".join(compose(newest[seat], ("", ANN)).get_body(("plain",)).get_content().split())
            assert newest[seat].seat_view.suggestions[0] in text
            receive(host, reply(newest[seat], f"Hello,\n\n{line}\n\nRegards"))
        else:
            headers = {"Authorization": f"Bearer {links[seat].token}"}
            client.post(f"/api/v1/games/{game}/orders", json={"text": line}, headers=headers)
        assert host.seat_view(game, seat).seq > view.seq, line
    assert {event.body.get("via") for event in stored(home, game)} == {"mail", "api", None}
    if host.seat_view(game, None).status != "ended":
        play(host, game, seat, "resign confirm")
    assert verify(host.export(game, None), MODULES).complete
    assert client.get(f"/games/{game}/replay").status_code == client.get(f"/games/{game}/audit").status_code == 200

    fork = host.fork(game, host.fork_points(game)[-2], seats)
    for seat in seats:
        play(host, fork, seat, "join afresh")
    seat = host.seat_view(fork, None).due[0].seat
    play(host, fork, seat, host.seat_view(fork, seat).suggestions[0])
    host.submit(fork, seat, "resign confirm", via="api")
    assert verify(host.export(fork, None), MODULES).complete


def test_nobody_is_chased_at_the_table_but_a_report_is_mailed_and_timed(open_host, home):
    host = open_host(MODULES)
    game, _ = two_seated(host, "compass", clock=ClockSettings(24, "play"))
    play(host, game, "british", "set silence yes\naccept")
    play(host, game, "italian", "accept\nreport battle")
    play(host, game, "british", "confirm 1")
    letters(host)
    play(host, game, "british", "turn 1\nroll 2d6 for a shot")
    let_pass(host, days=30)
    assert letters(host) == [] and by_the_clock(home, game) == []

    play(host, game, "british", "report result draw")
    assert [(letter.address, letter.kind) for letter in letters(host)] == [(BOB, "turn")]
    let_pass(host, hours=25)
    let_pass(host, minutes=1)
    assert by_the_clock(home, game)[-1] == "confirm 3"
    assert host.seat_view(game, None).blocks[0].tracks[-1].value == 2


def test_a_revealed_note_is_open_in_the_enemys_export_and_the_others_stay_sealed(open_host):
    host = open_host(MODULES)
    game, _ = two_seated(host, "tabletop")
    play(host, game, "red", "note Mines at the ford\nnote Guns on the ridge")
    assert b"ford" not in host.export(game, "blue")
    play(host, game, "red", "reveal 1")
    log = host.export(game, "blue")
    assert b"ford" in log and b"ridge" not in log and verify(log, MODULES).ok
