"""A running game goes on under a newer revision, with every side's consent, and nothing else about it changes."""

from dataclasses import replace
from datetime import timedelta

import pytest

from pbem.audit.verify import verify
from pbem.engine import registry
from pbem.engine.contract import Prompt
from pbem.engine.play.clock import ClockSettings
from pbem.errors import DamagedGame, NotForkable
from pbem.host import Host, Settings, back_up, restore
from pbem.host.creation import fork_identities
from pbem.host.creation.factory import GameFactory
from tests.host.commands.test_rolls import Crash, notary  # noqa: F401
from tests.support.forking import SEATS, join, squares, taken_back, under_way, verified
from tests.support.hosting import ANN, BOB, play, seated, sql, started, stored
from tests.support.people import CY, DI
from tests.support.timekeeping import deadline, let_pass
from tests.support.upgrading import RevisedRules, build, upgraded

pytestmark = pytest.mark.long


@pytest.fixture
def old(open_host):
    return open_host(build(1))


@pytest.fixture
def host(open_host):
    return open_host(build(2))


@pytest.fixture
def game(old):
    """Red has walked 2, and blue 1 in a turn that is not over. The last event is 9."""
    return under_way(old)


def refusal(host, game, seat, text):
    return host.submit(game, seat, text, via="api").refused.reason


def orders(home, game):
    return [(e.head.seat, e.body["text"], e.body["via"]) for e in stored(home, game) if e.head.type == "order"]


def formats(host, game):
    return [part.events[0].body["format"] for part in host.lineage(game)]


def test_the_game_goes_on_at_once_under_the_new_rules(host, game, home):
    before = host.seat_view(game, "blue")
    assert (before.revision, before.upgrade.revision, before.upgrade.sides) == (1, 2, ())
    assert before.upgrade.changes == ("Each walk ends with a free square.",)
    offered = play(host, game, "red", "offer upgrade")
    assert (offered.accepted, offered.view.upgrade.sides) == (("offer upgrade 2",), ("red",))
    assert host.game(game).pending.upgrade == ("red",)
    ended = play(host, game, "blue", "accept upgrade").view
    assert (ended.result.reason, ended.result.upgrade, ended.upgrade) == ("forked", 2, None)
    assert orders(home, game)[-2:] == [("red", "offer upgrade 2", "api"), ("blue", "accept upgrade 2", "api")]

    new = ended.replaced_by
    view = host.seat_view(new, "blue")
    assert (view.status, view.revision, view.upgrade, view.upgraded, view.seq) == ("playing", 2, None, True, 0)
    assert (view.blocks, view.due, view.stamp, view.players) == (
        before.blocks,
        before.due,
        before.stamp,
        before.players,
    )
    assert "nothing to undo" in refusal(host, new, "blue", "undo")
    assert "three squares" in refusal(host, new, "blue", "step 3")
    assert squares(play(host, new, "blue", "step 2", stamp=before.stamp).view) == {"red": 2, "blue": 4}
    assert "has been upgraded" in refusal(host, game, "blue", "step")
    assert "which is the newest" in refusal(host, new, "blue", "offer upgrade")
    play(host, new, "red", "resign confirm")
    assert verified(host, new).complete and verified(host, game).replayed
    assert (formats(host, game), formats(host, new), host.check().damaged) == ([1], [1, 2], [])


def test_players_keep_their_links_notes_chat_and_offer_of_a_draw(host, game):
    token = host.all_links(game)["red"].token
    host.seating.keep_notes(game, "red", "Go left.")
    play(host, game, "red", f"say Shall we?\noffer draw\noffer fork {host.fork_points(game)[0]}")
    new = upgraded(host, game)
    view = host.seat_view(new, "red")
    assert (host.admit(new, token), host.seating.notes(new, "red")) == ("red", "Go left.")
    assert [line.text for line in host.chat(new)] == ["Shall we?"]
    assert (view.draw_offers, view.fork_offer) == (("red",), None)
    assert "The offer of a fork lapses." in [line.text for line in view.report]


def test_chat_sent_to_a_replaced_game_reaches_the_one_that_goes_on(host, game):
    new = upgraded(host, game)
    play(host, game, "red", "say Still there?")
    last = taken_back(host, new, 0)
    play(host, game, "blue", "say Yes.")
    host.substitute(last, "red", CY)
    play(host, game, "red", "say This seat is no longer mine.")
    assert [line.text for line in host.chat(last)] == ["Still there?", "Yes."]


def test_a_key_plays_once_across_the_upgrade(host, game):
    first = play(host, game, "red", "say Hello\noffer draw", key="lost answer")
    new = upgraded(host, game)
    again = play(host, new, "red", "say Hello\noffer draw", key="lost answer")
    assert (again.accepted, again.view.game, again.view.seq, len(host.chat(new))) == (first.accepted, new, 0, 1)
    assert host.submit(game, "blue", "step", via="api", key="too late").refused
    assert play(host, new, "blue", "step", key="too late").view.seq == 1


def test_a_build_that_scores_otherwise_stops_an_upgraded_game(open_host, host, game, home):
    class Rescored(RevisedRules):
        def scores(self, state):
            return {side: score + 1 for side, score in super().scores(state).items()}

    new = upgraded(host, game)
    sql(home, "DELETE FROM snapshots")
    changed = open_host(build(2, Rescored))
    with pytest.raises(DamagedGame, match=f"Game {new} is stopped, because the rules of race"):
        changed.seat_view(new, "red")
    assert new in [each.game for each in changed.check().damaged]
    changed.seating.abandon(new)
    assert changed.seat_view(new, "red").result.reason == "abandoned"


def test_the_dice_are_those_that_the_game_would_have_had(host, game, home, tmp_path, clock):
    def rolled(on, at):
        play(on, at, "blue", "volley\npeek\ndash")
        play(on, at, "red", "peek\nvolley")
        rolls = [event for part in on.lineage(at) for event in part.events if event.head.type == "roll"]
        return [(event.head.audience, event.body) for event in rolls]

    twin = Settings(tmp_path / "twin")
    back_up(host.settings, tmp_path / "backup.zip", clock(), lambda done: None)
    restore(twin, tmp_path / "backup.zip", clock(), current=True, progress=lambda done: None)
    with Host(twin, build(2), clock) as other:
        assert rolled(host, upgraded(host, game)) == rolled(other, game)


def test_no_secret_opens_until_the_upgraded_game_ends(host, game):
    play(host, game, "blue", "seal the hidden word")
    new = upgraded(host, game)
    for each in (game, new):
        for seat, secrets in (("red", (b"azure", b"hidden word")), ("blue", (b"crimson",)), (None, (b"plan", b"peek"))):
            shown = host.export(each, seat) + str((host.seat_view(each, seat), host.whole_report(each, seat))).encode()
            assert not any(secret in shown.replace(b"A peek", b"") for secret in secrets)
            assert verified(host, each, seat).sealed
    with pytest.raises(NotForkable, match="keeps its secrets"):
        host.fork(game, 4, SEATS)
    play(host, new, "blue", "unseal")
    assert b"hidden word" in host.export(new, "red") and b"azure" not in host.export(new, "red")
    play(host, new, "red", "resign confirm")
    assert b"azure" in host.export(game, None)


def test_an_offer_stands_through_play_until_it_is_answered(host, game):
    assert "No upgrade is on offer" in refusal(host, game, "red", "accept upgrade")
    assert "No upgrade is on offer" in refusal(host, game, "red", "decline upgrade")
    play(host, game, "red", "offer upgrade")
    play(host, game, "blue", "dash")
    play(host, game, "red", "dash")
    assert "agreed to this upgrade already" in refusal(host, game, "red", "offer upgrade")
    view = play(host, game, "blue", "decline upgrade").view
    assert (view.upgrade.sides, view.upgrade.declined, view.revision) == ((), True, 1)
    play(host, game, "red", "offer upgrade\ndecline upgrade")
    assert "No upgrade is on offer" in refusal(host, game, "blue", "accept upgrade 2")
    play(host, game, "red", "resign confirm")
    assert verified(host, game).complete and formats(host, game) == [1]


def test_two_offers_of_the_same_revision_agree(host, game):
    play(host, game, "red", "offer upgrade")
    assert verified(host, play(host, game, "blue", "offer upgrade").view.replaced_by).games[-1].upgraded


def test_a_substitute_is_not_bound_by_the_last_players_consent(host, game):
    play(host, game, "red", f"offer upgrade\nsubstitute {CY} confirm")
    assert "No upgrade is on offer" in refusal(host, game, "blue", "accept upgrade")
    assert "consent to the upgrade lapses" in host.seat_view(game, "blue").report[-1].text
    new = upgraded(host, game)
    host.substitute(new, "red", DI)
    play(host, new, "blue", "dash")
    assert verified(host, new, "red").rolls > 1


def test_an_offer_keeps_its_revision_in_a_later_build(open_host, host, game):
    play(host, game, "red", "offer upgrade")
    later = open_host(build(3))
    assert len(later.seat_view(game, "blue").upgrade.changes) == 1
    assert "is to revision 2, not 3" in refusal(later, game, "blue", "accept upgrade 3")
    second = play(later, game, "blue", "accept upgrade").view.replaced_by
    assert squares(play(later, second, "blue", "step").view)["blue"] == 3
    third = upgraded(later, second)
    assert squares(play(later, third, "blue", "step\npeek").view)["blue"] == 6
    with later.repository.reading(third) as live:
        assert live.match.state.upgraded_from == (1, 2)
    play(later, third, "red", "resign confirm")
    assert [each.revision for each in verified(later, third).games] == [1, 2, 3]
    unknown = verify(later.export(third, None), build(2))
    assert unknown.ok and not unknown.complete and "only up to revision 2" in " ".join(unknown.not_checked)


def test_an_answer_never_counts_for_another_revision(open_host, host, game):
    later = open_host(build(3))
    play(host, game, "red", "offer upgrade")
    assert len(play(later, game, "red", "offer upgrade").view.upgrade.changes) == 2
    assert "is to revision 3, not 2" in refusal(later, game, "blue", "accept upgrade 2")
    assert '"accept upgrade 3"' in refusal(later, game, "blue", "accept upgrade")
    assert "only up to revision 3" in refusal(later, game, "blue", "offer upgrade 4")
    assert "only to a later one" in refusal(later, game, "blue", "offer upgrade 1")
    assert "only up to revision 2" in refusal(host, game, "blue", "accept upgrade 3")
    assert later.seat_view(play(later, game, "blue", "accept upgrade 3").view.replaced_by, None).revision == 3


def test_there_is_no_upgrade_before_the_start_or_after_the_end(old, host, game):
    assert "Join the game first" in refusal(host, old.create("race", SEATS), "red", "offer upgrade")
    assert play(host, game, "red", "offer upgrade\nresign confirm").view.upgrade is None
    assert "game is over" in refusal(host, game, "blue", "accept upgrade")


def test_the_computer_consents_and_plays_on(old, host, home):
    game = started(old, blue="bot")
    new = play(host, game, "red", "done\noffer upgrade").view.replaced_by
    assert orders(home, game)[-1] == ("blue", "accept upgrade 2", "bot")
    assert host.bots.play() and host.seat_view(new, None).due[0].seat == "red"


def test_the_computer_waits_while_a_seat_passes_on(old, host):
    game = started(old, blue="bot")
    view = play(host, game, "red", f"offer upgrade\nsubstitute {CY} confirm").view
    assert (view.status, view.upgrade.sides) == ("playing", ())


def test_three_sides_and_an_umpire_all_consent_but_a_side_that_is_out_has_no_say(open_host, home):
    newest = registry.installed()["tabletop"]
    seats = {"red": ANN, "blue": BOB, "green": CY, "umpire": DI}
    game = seated(open_host({"tabletop": replace(newest, revision=1)}), "tabletop", seats)
    host = open_host({"tabletop": newest})
    play(host, game, "green", "resign confirm")
    assert "has resigned" in refusal(host, game, "green", "offer upgrade")
    play(host, game, "red", "offer upgrade")
    assert "has resigned" in refusal(host, game, "green", "decline upgrade")
    assert host.seat_view(game, "green").upgrade is None
    assert play(host, game, "blue", "accept upgrade").view.upgrade.sides == ("red", "blue")
    new = play(host, game, "umpire", "accept upgrade").view.replaced_by
    assert orders(home, game)[-1] == ("green", "accept upgrade 2", "bot")
    assert host.game(new).pending.dropped_out == ("green",)
    assert play(host, new, "red", "resign confirm").view.result.winner == "blue" and verified(host, new).complete


def test_nobody_gains_a_minute_or_a_day_of_holiday(old, host, clock):
    game = started(old, clock=ClockSettings(72, "forfeit"))
    play(host, game, "blue", "holiday 5")
    let_pass(host, hours=71)
    before = host.seat_view(game, "red").clock
    new = upgraded(host, game)
    assert host.seat_view(new, "red").clock == before and before.seats["blue"].holiday_days_left == 16
    let_pass(host, hours=1)
    assert host.game(new).result.winner == "blue" and verified(host, new).complete


def test_a_pause_and_lateness_go_on(old, host, clock):
    paused, late = (started(old, clock=ClockSettings(72)) for _ in range(2))
    let_pass(host, hours=24)
    for seat in SEATS:
        play(host, paused, seat, "pause")
    let_pass(host, hours=48)
    paused, late = upgraded(host, paused), upgraded(host, late)
    assert play(host, late, "blue", "claim win").view.result.winner == "blue"
    assert deadline(host, paused) is None
    play(host, paused, "blue", "resume")
    assert deadline(host, paused) == clock() + timedelta(hours=48)


def test_a_hand_off_in_the_same_message_starts_the_other_clock(old, host, clock):
    game = started(old, clock=ClockSettings(72))
    play(host, game, "blue", "offer upgrade")
    let_pass(host, hours=10)
    new = play(host, game, "red", "done\naccept upgrade").view.replaced_by
    assert (deadline(host, new), deadline(host, new, "blue")) == (None, clock() + timedelta(hours=72))


def test_the_notary_goes_on_with_its_chains_and_is_not_asked_to_upgrade(open_host, notary):
    game = under_way(open_host(build(1), notary_url=notary.url))
    host = open_host(build(2))
    host.add_signing_key()
    notary.down = True
    new = upgraded(host, game)
    assert host.submit(new, "blue", "peek", via="api").view.status == "rolling"
    notary.down = False
    play(open_host(build(2)), new, "blue", "volley\ndone")
    play(host, new, "red", "peek\nresign confirm")
    parent, own = (verdict := verified(host, new)).games
    assert verdict.complete and own.notary and (own.key, own.notary) == (parent.key, parent.notary)


def test_a_repeated_consent_makes_one_game(host, game):
    play(host, game, "red", "offer upgrade")
    first, again = (play(host, game, "blue", "accept upgrade", key="tap") for _ in range(2))
    assert first == again and "has been upgraded" in refusal(host, game, "blue", "accept upgrade")
    assert len(host.games()) == 2


def test_a_crash_before_the_new_game_is_stored_leaves_the_old_one_running(open_host, host, game, monkeypatch):
    def crash(*_, **__):
        raise Crash

    play(host, game, "red", "offer upgrade")
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(GameFactory, "store", crash)
        host.submit(game, "blue", "accept upgrade", via="api")
    for each in (host, open_host(build(2))):
        assert [(info.status, info.pending.upgrade) for info in each.games()] == [("playing", ("red",))]
    assert play(host, game, "blue", "accept upgrade").view.replaced_by


class Crashing(RevisedRules):
    def upgrade(self, state, revision):
        raise KeyError(state.notes["blue"][0])


class PassingTheTurn(RevisedRules):
    def due(self, state):
        return [Prompt("red", "", "")] if state.upgraded_from else super().due(state)


@pytest.mark.parametrize("rules", [Crashing, PassingTheTurn])
def test_rules_that_cannot_take_the_game_over_refuse_and_lose_nothing(open_host, host, game, rules):
    play(host, game, "red", "offer upgrade")
    faulty = open_host(build(2, rules))
    reason = refusal(faulty, game, "blue", "accept upgrade")
    assert "cannot take over this game" in reason and "azure" not in reason
    faulty.substitute(game, "blue", "bot")
    assert play(faulty, game, "red", "note still here").view.status == "playing"
    assert play(host, game, "red", "note mended").view.replaced_by


def test_an_upgrade_counts_towards_the_limit_on_forks(host, game, monkeypatch):
    monkeypatch.setattr(fork_identities, "MOST_ANCESTORS", 0)
    assert refusal(host, game, "red", "offer upgrade").startswith("An upgrade is a fork. This game already comes")


def test_the_log_alone_gives_the_same_game_with_the_same_shares_of_dice(open_host, host, game, home):
    def inside(on):
        with on.repository.reading(new) as live:
            return live.match.snapshot(), live.usage.size, {side: each.rolls for side, each in live.usage.sides.items()}

    play(host, game, "blue", "volley")
    new = upgraded(host, game)
    play(host, new, "blue", "volley\nstep")
    before = inside(host), host.game(game), host.game(new)
    for cache in ("snapshots", "summaries"):
        sql(home, f"DELETE FROM {cache}")
    again = open_host(build(2))
    assert (inside(again), again.game(game), again.game(new)) == before and before[0][2]["blue"] == 4


def test_a_take_back_can_go_as_far_as_the_upgrade_and_has_fresh_dice(host, game):
    new = upgraded(host, game)
    play(host, new, "blue", "dash")
    fork = taken_back(host, new, 0)
    assert squares(play(host, fork, "blue", "step\npeek").view) == {"red": 2, "blue": 3}
    play(host, fork, "red", "resign confirm")
    assert verified(host, fork).complete and formats(host, fork) == [1, 2, 1]
    anchors = [part.events[0].body["anchors"] for part in host.lineage(fork)]
    assert anchors[0] == anchors[1] != anchors[2]


def test_an_import_is_replayed_and_forked_under_the_revision_of_each_moment(host, game, tmp_path, clock):
    new = upgraded(host, game)
    play(host, new, "blue", "\n".join(["step", *(f"note {n}" for n in range(40)), "step", "resign confirm"]))
    with Host(Settings(tmp_path / "other"), build(2), clock) as other:
        assert other.import_log(host.export(new, None)).game == new
        timeline = other.history.with_everything(new)
        walked = [int(timeline.frame(at).blocks[0].tracks[1].value) for at in range(len(timeline.moments))]
        assert list(dict.fromkeys(walked)) == [0, 1, 3, 5]
        assert [(each.game, each.seq, each.upgrade) for each in timeline.moments if each.upgrade] == [(new, 0, 2)]
        for place, revision, walks_to in (({"at": 9, "ancestor": game}, 1, 2), ({"at": 0}, 2, 3)):
            fork = join(other, other.fork(new, seats=SEATS, **place))
            view = play(other, fork, "blue", "step").view
            assert (view.revision, squares(view)["blue"]) == (revision, walks_to)
            if revision == 1:
                fork = upgraded(other, fork)
            play(other, fork, "red", "resign confirm")
            assert verified(other, fork).complete
        assert other.check().damaged == []


def test_after_an_old_backup_is_restored_the_upgraded_game_gets_fresh_dice(host, game, tmp_path, clock):
    new, other = upgraded(host, game), Settings(tmp_path / "other")
    back_up(host.settings, tmp_path / "backup.zip", clock(), lambda done: None)
    restore(other, tmp_path / "backup.zip", clock(), current=False, progress=lambda done: None)
    with Host(other, build(2), clock) as restored:
        ((stopped, fork),) = restored.restored_games.carry_on().successors.items()
        view = play(restored, join(restored, fork), "blue", "step\npeek\nresign confirm").view
        assert (stopped, view.revision, squares(view)["blue"]) == (new, 2, 3)
        assert verified(restored, fork).complete and formats(restored, fork) == [1, 2, 1]
