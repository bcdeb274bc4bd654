"""When a lot or bids move the players, all that is theirs goes with them, and nothing opens the opponent's seat."""

import json

import pytest

from pbem.audit.verify import verify
from pbem.engine import registry
from pbem.engine.play.clock import ClockSettings
from pbem.errors import BadRequest, NotForkable, WrongToken
from pbem.host import Host, Settings, describe_terms, rematch_holders
from pbem.mail.notifier import send_notices
from pbem.mail.receiver import receive
from pbem.web import create_app, seat_context
from tests.audit.kit import command_line
from tests.host.commands.test_rolls import notary  # noqa: F401
from tests.mail import test_logged_orders
from tests.support import forking, upgrading
from tests.support.bidding import BID, LOT, MODULES
from tests.support.by_mail import Post, text
from tests.support.dialling import OwnNotary
from tests.support.hosting import ANN, BOB, play, seated, started
from tests.support.people import CY, signed_in
from tests.support.restoring import sites  # noqa: F401
from tests.support.timekeeping import let_pass
from tests.web.visitor import Visitor

pytestmark = [pytest.mark.long, pytest.mark.both_databases]
SEATS = {"red": ANN, "blue": BOB}


@pytest.fixture
def host(open_host):
    return open_host(MODULES)


def exchange(host, game):
    """The player at blue outbids the other for red."""
    play(host, game, "red", "bid red 1")
    return play(host, game, "blue", "bid red 2")


def holders(host, game):
    return {seat.seat: seat.address or seat.holder for seat in host.game(game).seats}


def test_links_notes_and_chat_follow_their_players(host):
    game = started(host, options=BID)
    links = host.all_links(game)
    host.seating.keep_notes(game, "red", "Ann's own")
    play(host, game, "red", "say hello")
    assert exchange(host, game).view.seat == "red"
    assert holders(host, game) == {"red": BOB, "blue": ANN}
    assert host.all_links(game) == {"red": links["blue"], "blue": links["red"]}
    assert (host.admit(game, links["red"].token), host.admit(game, links["blue"].token)) == ("blue", "red")
    assert (host.seating.notes(game, "red"), host.seating.notes(game, "blue")) == ("", "Ann's own")
    assert [(line.seat, line.text) for line in host.chat(game)] == [("blue", "hello")]

    host.substitute(game, "blue", CY)
    with pytest.raises(WrongToken, match="passed to another"):
        host.admit(game, links["red"].token)
    assert host.admit(game, links["blue"].token) == "red"
    with pytest.raises(BadRequest, match="two sides"):
        host.substitute(game, "red", ANN)


def test_a_message_that_was_on_its_way_is_its_senders(host):
    game = started(host, options=BID)
    seat, as_of = host.seat_as_of(game, host.all_links(game)["red"].token)
    exchange(host, game)
    assert host.submit(game, seat, "note mine", via="api", as_of=as_of).view.seat == "blue"
    assert host.seat_view(game, seat, as_of=as_of).seat == "blue"
    assert "mine" not in str(host.seat_view(game, "red").blocks)


def test_the_last_bid_sent_again_gets_its_first_answer(host):
    game = started(host, options=BID)
    client, token = create_app(host).test_client(), host.all_links(game)["blue"].token
    play(host, game, "red", "bid red 1")
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": "k"}
    first, again = (
        client.post(f"/api/v1/games/{game}/orders", json={"text": "bid red 2"}, headers=headers) for _ in "12"
    )
    assert first.json == again.json and first.json["view"]["seat"] == "red"
    assert first.json["view"]["sides"]["points"] == {"blue": 2}
    assert client.get(f"/api/v1/games/{game}/log").data.count(b"bid red") == 2


def test_a_bid_is_secret_until_both_are_in(host):
    game = started(host, options=BID)
    play(host, game, "red", "bid red 731")
    for seat in ("blue", None):
        assert "731 VP" not in str(host.seat_view(game, seat)) + str(host.whole_report(game, seat))
        assert b"bid red" not in host.export(game, seat)


def test_by_mail_every_earlier_mail_speaks_for_its_own_reader(host):
    post, game = Post(host), host.create("race", SEATS, options=BID)
    ann, bob = sorted(post.collect(), key=lambda mail: mail["To"])
    assert "sealed bid" in text(ann) and "Red seat" not in text(ann) and "(red)" not in ann["Subject"]
    post.send(ann, "join one")
    asked = post.send(bob, "join two")
    anns_last = post.send(post.other(ANN), "bid red 1")
    receive(host, last_bid := post.reply(asked, "bid red 2\nstep"))
    assert receive(host, last_bid) == "duplicate"
    to_ann, to_bob = sorted(post.collect(), key=lambda mail: mail["To"])
    assert "will play the Red side" in text(to_ann) and "(blue)" in to_ann["Subject"]
    assert "only just been settled" in text(to_bob) and "Race on" in text(to_bob)
    assert ann["Message-ID"] in to_ann["References"] and ann["Message-ID"][1:33] not in to_bob.as_string()

    for old in (ann, anns_last):
        assert "moved on" in text(answer := post.send(old, "note mine\nstep")) and answer["To"] == ANN
    assert "mine" in str(host.seat_view(game, "blue").blocks) and "mine" not in str(host.seat_view(game, "red").blocks)
    assert "Accepted" in text(post.send(to_bob, "step\nresign confirm"))
    for address, seat, count in ((ANN, "blue", 4), (BOB, "red", 4)):
        verdict = checked(host, game, [mail.as_bytes() for mail in post.all if mail["To"] == address])
        assert verdict.complete and (verdict.orders.seats, verdict.orders.listed) == ([seat], count)
        assert not verdict.orders.unlisted
    unsubscribe = ann["List-Unsubscribe"].partition("/unsubscribe/")[2].partition(">")[0].split("/")
    assert host.contacts.check_unsubscribe(*unsubscribe) == ("blue", 4)


def checked(host, game, mails):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(test_logged_orders, "MODULES", MODULES)
        return test_logged_orders.checked(host, game, mails)


def test_mail_that_is_queued_or_being_sent_stays_with_its_reader(host):
    game = started(host, options=BID)
    links, being_sent = host.all_links(game), host.outbox.lease_next()
    exchange(host, game)
    host.outbox.sent(being_sent)
    mails = Post(host).collect()
    assert {mail["To"] for mail in mails} == {ANN, BOB}
    for mail in mails:
        assert links["blue" if mail["To"] == ANN else "red"].token not in text(mail)


def test_on_the_page(host):
    app, game = create_app(host), started(host, options=BID)
    ann, bob = Visitor(app), Visitor(app)
    anns, bobs = ann.take_seat(host, game, "red"), bob.take_seat(host, game, "blue")
    assert "Send a sealed bid" in anns.html
    ann.send(anns, text="bid red 1")
    assert bob.send(bobs, text="bid red 2").url.endswith("seat=red")
    assert bob.send(bobs, text="bid red 2").url.endswith("seat=red")  # a second tap
    assert ann.get(anns.url).url.endswith("seat=blue")
    assert ann.send(anns, say="from the old page").status == 200 and host.chat(game)[0].seat == "blue"


def test_no_header_or_list_names_a_side_before_it_is_settled(host):
    game, ann = started(host, options=BID), Visitor(create_app(host))
    play(host, game, "red", "bid red 1")
    page, listed = ann.take_seat(host, game, "red"), ann.get("/")
    assert "Race, Player 1" in page.text and "Player 1 (you)" in page.text and "Waiting for Player 2" in page.text
    assert "Player 1 You" in listed.text and "Waiting for Player 2" in listed.text
    play(host, game, "blue", "bid red 2")
    assert "Blue (you)" in ann.get(page.url).text and "Blue You" in ann.get("/").text


def test_a_page_during_which_the_seats_change_is_not_sent(host, monkeypatch):
    game, ann = started(host, options=BID), Visitor(create_app(host))
    url, look = ann.take_seat(host, game, "red").url, seat_context._held_while_seats_may_move

    def overtaken(game):
        found = look(game)
        if not host.moved_at(game):
            exchange(host, game)
            play(host, game, "red", "note secret of Bob")
        return found

    monkeypatch.setattr(seat_context, "_held_while_seats_may_move", overtaken)
    page = ann.get(url)
    assert page.url.endswith("seat=blue") and "secret of Bob" not in page.html


def all_that_is_kept_for(host, game, seat):
    view = host.seat_view(game, seat)
    own = host.seating.notes(game, seat), host.sketches.of(game, seat), host.plans.of(game, seat).steps
    return (
        *own,
        host.contacts.of(game, seat),
        bool(view.fork_offer and seat in view.fork_offer.sides),
        "mine" in str(view),
    )


def test_a_form_that_the_change_of_seats_overtakes_is_still_its_senders(host, monkeypatch):
    ann, look, before, looks = Visitor(create_app(host)), seat_context._held_while_seats_may_move, {}, []

    def overtaken(game):
        found = look(game)
        if looks and looks.pop():
            exchange(host, game)
            before.update({seat: all_that_is_kept_for(host, game, seat) for seat in SEATS})
        return found

    monkeypatch.setattr(seat_context, "_held_while_seats_may_move", overtaken)
    for page, form in (
        ("", {"say": "hello", "browser-zone": "Asia/Tokyo"}),
        ("/notes", {"notes": "mine"}),
        ("/mail", {"cadence": "none"}),
        ("/mail", {"zone": "Europe/Rome", "reminders": "1"}),
        ("/sketch", {"drawn": '{"id": "abcdef012345", "name": "mine"}', "keep": "1"}),
        ("/plan", {"steps": "plan\nstep"}),
        ("/files", {"text": "note mine"}),
        ("/fork", {"at": "4"}),
    ):
        game = started(host, options=BID)
        token = ann.take_seat(host, game, "red").forms[0]["fields"]["csrf_token"]
        fields = form | {"csrf_token": token, "version": host.plans.of(game, "red").version}
        looks += [True, False] if page == "/files" else [True]  # an upload's limit looks at the seat first
        ann.post({"action": f"/games/{game}{page}?seat=red", "fields": fields})
        changed = [seat for seat in SEATS if all_that_is_kept_for(host, game, seat) != before[seat]]
        assert changed == ["blue"] and holders(host, game)["blue"] == ANN, form


def test_the_computer_bids_and_moves_in_every_process(host, open_host):
    other, game = open_host(MODULES), started(host, blue="bot", options=BID)
    assert other.bots.play() == 1
    play(host, game, "red", "bid blue 1")
    assert holders(host, game) == {"red": "bot", "blue": ANN}
    assert other.bots.play() and not host.bots.waiting()
    assert all(due.seat == "blue" for due in host.seat_view(game, None).due)


def test_a_silent_bidder_bids_nothing_by_the_clock_and_a_holiday_follows_its_player(host):
    game = started(host, options=BID, clock=ClockSettings(24, "play"))
    play(host, game, "red", "bid blue 1\nholiday 5")
    send_notices(host)
    let_pass(host, hours=25)
    view = host.seat_view(game, None)
    assert holders(host, game) == {"red": BOB, "blue": ANN} and view.sides.points == {"red": 1}
    red, blue = view.clock.seats["red"], view.clock.seats["blue"]
    assert (red.holiday_days_left, red.holiday_until, red.overdue) == (21, None, False) and red.deadline
    assert blue.holiday_days_left == 16 and blue.holiday_until
    assert verify(host.export(game, None), MODULES).ok


def test_a_player_who_never_bids_can_lose_on_time_and_nothing_can_be_forked(host):
    game = started(host, options=BID, clock=ClockSettings(24, "forfeit"))
    play(host, game, "red", "bid blue 1")
    send_notices(host)
    let_pass(host, hours=25)
    assert host.game(game).result.winner == "red" and holders(host, game) == SEATS
    assert verify(host.export(game, None), MODULES).complete
    with pytest.raises(NotForkable, match="never began"):
        host.fork(game, 3, SEATS)
    assert Visitor(create_app(host)).get(f"/games/{game}/replay").status == 200


def test_a_substitute_takes_over_a_bid_and_the_former_player_stays_tied_to_that_seat(host):
    game = started(host, options=BID)
    play(host, game, "red", "bid red 1")
    host.substitute(game, "red", CY)
    play(host, game, "blue", "bid red 2")
    assert holders(host, game) == {"red": BOB, "blue": CY}
    with pytest.raises(BadRequest, match="two sides"):
        host.substitute(game, "red", ANN)
    host.substitute(game, "blue", ANN)


def test_a_take_back_keeps_the_sides_and_old_links_lead_on(host):
    game = started(host, options=BID)
    token = host.all_links(game)["red"].token
    exchange(host, game)
    assert "first event to fork at is 4" in host.submit(game, "red", "offer fork 3", via="api").refused.reason
    fork = forking.taken_back(host, game, 4)
    view = host.seat_view(fork, host.admit(fork, token))
    assert (view.seat, view.sides, forking.squares(view)) == ("blue", None, {"red": 0, "blue": 2})
    assert holders(host, fork) == {"red": BOB, "blue": ANN} and forking.verified(host, fork)


def test_a_rematch_is_bid_for_again_unless_the_players_swap(host):
    game = started(host, options=BID)
    exchange(host, game)
    play(host, game, "red", "resign confirm")
    for swap, options in ((False, {"first": "red"} | BID), (True, {"first": "red"})):
        again = host.rematches.start(host.game(game), rematch_holders(host.game(game), swap=swap), mailed=True)
        assert host.game(again).options == options
    assert holders(host, again) == SEATS


def test_the_form_and_the_command_choose_it_and_the_terms_say_so(host, monkeypatch, capsys):
    ann = Visitor(create_app(host))
    ann.sign_in(host)
    page = ann.send(ann.get("/new/race"), sides_by="bid", holder_red="me", holder_blue="invite", address_blue=BOB)
    assert "By sealed bid" in page.html and "Join as" not in page.html
    pbem = command_line(monkeypatch, capsys, MODULES)
    status, output, _ = pbem(
        "new", "race", "--seat", f"red={ANN}", "--seat", f"blue={BOB}", "--sides-by", "Lot", "--json"
    )
    assert status == 0 and host.game(json.loads(output)["game"]).options["sides-by"] == "lot"
    terms = host.read_terms(MODULES["race"], "host", {}, LOT)
    assert terms.sides_by == "lot" and "Sides: By lot." in describe_terms(terms, MODULES["race"])
    with pytest.raises(BadRequest, match="Choose from: choice, lot, bid"):
        host.read_terms(MODULES["race"], "host", {}, {"sides-by": "duel"})


def test_a_lot_moves_the_players_as_its_die_says(host):
    for _ in range(4):
        game = started(host, options=LOT | {"first": "dice"})
        verdict = verify(host.export(game, None), MODULES)
        assert verdict.ok and holders(host, game) == {verdict.sides.moves[seat]: who for seat, who in SEATS.items()}
        assert {mail["To"] for mail in Post(host).collect() if "will play" in text(mail)} >= {ANN}


def test_with_a_players_own_notary(host, tmp_path):
    own = OwnNotary(tmp_path / "notary", host)
    first = host.create("race", SEATS, options=BID | {"first": "dice"}, propose_notary=True)
    token, command = host.all_links(first)["blue"].token, host.dial_outs.command(first, "blue")
    game = forking.join(host, own.accept(first))
    play(host, game, "blue", "say mine")
    play(host, game, "red", "bid red 1")
    with own.running():
        assert play(host, game, "blue", "bid red 2").view.seat == "red"
    assert host.admit(game, token) == "red" and holders(host, game) == {"red": BOB, "blue": ANN}
    assert (host.dial_outs.command(game, "red"), host.dial_outs.command(game, "blue")) == (command, "")
    host.seating.delete(signed_in(host, ANN))
    assert host.chat(game)[0].text == "mine"


def test_a_lot_that_waits_for_its_notary_answers_each_sender_from_their_new_seat(host, tmp_path):
    own = OwnNotary(tmp_path / "notary", host)
    game = own.accept(host.create("race", SEATS, options=LOT, propose_notary=True))
    play(host, game, "red", "join one")
    with own.running():
        reply = host.submit(game, "blue", "join two\nnote too soon", via="api")
    assert holders(host, game)[reply.view.seat] == BOB and "only just been settled" in reply.refused.reason
    assert reply.view.status == "playing" and forking.verified(host, game)


def test_a_listening_notary_draws_the_lot_when_it_is_back(open_host, notary):
    host = open_host(MODULES, notary_url=notary.url)
    game = host.create("race", SEATS, options=LOT)
    links, notary.down = host.all_links(game), True
    assert forking.join(host, game) and host.game(game).status == "rolling" and holders(host, game) == SEATS
    notary.down = False
    play(host, game, "red", "status")
    moves = forking.verified(host, game).sides.moves
    assert {seat: host.admit(game, link.token) for seat, link in links.items()} == moves
    assert host.game(game).status == "playing" and {mail["To"] for mail in Post(host).collect()} == {ANN, BOB}


def test_somaliland_from_the_invitation_to_the_audit_by_mail_and_page(open_host, caplog):
    host = open_host(registry.installed(), mail_pictures=False)
    post, options = Post(host), BID | {"scenario": "tug-argan"}
    game = host.create("somaliland", {"italian": ANN, "british": BOB}, options=options)
    ann, bob = sorted(post.collect(), key=lambda mail: mail["To"])
    post.send(ann, "join one")
    assert "bid italian 0" in text(asked := post.send(bob, "join two"))
    anns = post.other(ANN)
    assert "Bid for british or italian" in text(asked := post.send(asked, "bid italy 5"))
    assert "Refused" not in text(post.send(anns, "help\nstatus\nBid Italian 2 VP"))
    visitor = Visitor(create_app(host))
    visitor.take_seat(host, game, "british")
    pages = [f"/games/{game}{tail}" for tail in ("", "/replay", "/audit", "/report", "/plan")]
    assert {(page.status, "2 VP for" in page.html) for page in map(visitor.get, pages)} == {(200, False)}
    assert "Britain +5 VP for the opponent's bid" in text(answer := post.send(asked, "bid italian 5"))
    assert "British 5" in text(post.send(answer, "resign confirm"))
    assert {visitor.get(url).status for url in pages} == {200} and not caplog.records
    assert verify(host.export(game, None), host.modules).complete


def test_a_lot_works_for_every_module(open_host):
    host = open_host(registry.installed())
    for module in host.modules.values():
        seats = {seat: f"{seat}@example.org" for seat in module.seats}
        verdict = verify(
            host.export(game := seated(host, module.id, seats, options=LOT), module.seats[0]), host.modules
        )
        assert verdict.ok and host.game(game).due, module.id
        assert holders(host, game) == {verdict.sides.moves.get(seat, seat): who for seat, who in seats.items()}


def test_a_restore_while_bidding_starts_afresh_and_a_later_one_keeps_the_sides(host, sites):
    game = started(host, options=BID)
    play(host, game, "red", "bid red 1")
    early = sites.back_up(host)
    play(host, game, "blue", "bid red 2")
    for file, wanted, settled in ((early, SEATS, False), (sites.back_up(host), {"red": BOB, "blue": ANN}, True)):
        sites.load(file, settings := sites.blank())
        (restored := sites.open(settings, MODULES)).restored_games.carry_on()
        onward = forking.join(restored, restored.latest(game))
        assert holders(restored, onward) == wanted and (restored.seat_view(onward, None).sides is None) == settled


def test_an_upgrade_keeps_the_sides(open_host):
    old = open_host(upgrading.build(1))
    game = old.create("race", SEATS, options=LOT)
    token = old.all_links(game)["red"].token
    forking.join(old, game)
    new = open_host(upgrading.build(2))
    onward = upgrading.upgraded(new, game)
    assert holders(new, onward)[new.admit(onward, token)] == ANN and forking.verified(new, onward).sides.settled_at == 3


def test_an_import_shows_each_seat_as_the_player_who_ended_in_it_saw_it(host, tmp_path, clock):
    with Host(Settings(tmp_path / "other"), MODULES, clock) as other:
        game = other.create("race", SEATS, options=BID)
        for seat, name in (("red", "Ann"), ("blue", "Bob")):
            play(other, game, seat, f"join phrase of {name}", name=name)
        exchange(other, game)
        play(other, game, "red", "note crimson plan\nresign confirm")
        host.import_log(other.export(game, None), owner=CY)
        for seat, link in host.all_links(game).items():
            assert host.admit(game, link.token) == seat
            assert host.seat_view(game, seat).blocks == other.seat_view(game, seat).blocks
            assert host.history.report(game, seat) == other.history.report(game, seat)
    assert {seat.seat: seat.name for seat in host.game(game).seats} == {"red": "Bob", "blue": "Ann"}
    importer = Visitor(create_app(host))
    importer.sign_in(host, CY)
    pages = (importer.get(f"/games/{game}/replay?as={seat}&at=5") for seat in SEATS)
    assert ["crimson plan" in page.text for page in pages] == [True, False]
