"""Wins by side: which games are counted together, who may see which, and what they are said to show."""

import pytest

from pbem.host.club.statistics import SideRecord, Tally, Variant, interval
from tests.support import forking, upgrading
from tests.support.club import account_of, beat, join_club, ratings_of
from tests.support.hosting import ANN, BOB, play, seated, started


def counts(host, module="race", box="", *, for_member=True):
    tallies = host.statistics.of(host.modules[module], box, for_member=for_member)
    return [(each.variant, [tuple(side) for side in each.sides]) for each in tallies]


def test_wilsons_interval_has_its_known_values():
    assert interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)
    assert interval(5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)


@pytest.mark.parametrize(
    ("red", "blue", "words"),
    [
        (0, 0, "None has had a winner"),
        (3, 0, "Too few to show"),
        (8, 2, "Too few to show"),
        (9, 1, "Red wins more often"),
        (55, 45, "They do not show"),
    ],
)
def test_a_side_is_called_favoured_only_beyond_chance(red, blue, words):
    sides = [SideRecord("Blue", blue, 1, red), SideRecord("Red", red, 1, blue)]
    assert words in Tally(Variant("", (), 1), sides, red + blue + 1, 0).verdict


def test_games_are_counted_apart_by_revision_data_and_opponent(open_host):
    beat(open_host(upgrading.build(1)), ANN, BOB)
    host = open_host(upgrading.build(2))
    won, _ = beat(host, ANN, BOB), beat(host, BOB, ANN, public=False)
    beat(host, ANN, BOB, data={"goal": 7}), beat(host, ANN, BOB, data={"goal": 8}, public=False)
    play(host, started(host, blue="bot"), "red", "resign confirm")
    beat(host, ANN, ANN, rated=False), host.seating.abandon(started(host))
    forking.join(host, fork := host.fork(won, host.fork_points(won)[0], forking.SEATS))
    play(host, fork, "red", "resign confirm")
    found = counts(host)
    assert [(each.computer, each.revision, "changed data" in str(each.choices), sides[1]) for each, sides in found] == [
        ("", 2, False, ("Red", 2, 0, 0)),
        ("", 1, False, ("Red", 1, 0, 0)),
        ("", 2, True, ("Red", 1, 0, 0)),
        ("Blue", 2, False, ("Red", 0, 0, 1)),
    ]
    assert sum(sides[1][1] for _, sides in counts(host, for_member=False)) == 3
    beat(host, ANN, BOB)
    assert counts(host)[0][1] == [("Blue", 0, 0, 3), ("Red", 3, 0, 0)]


@pytest.mark.long
@pytest.mark.only_on("sqlite")
def test_a_box_has_its_own_figures_and_a_private_unrated_game_does_not_show_its_title(open_host):
    host = open_host(None)
    ann, tabletop, box = join_club(host, ANN), host.modules["tabletop"], host.boxes.choose("", "sample")
    first, second = box.contents.components.sides

    def finish(**terms):
        play(host, seated(host, "tabletop", {first: ANN, second: BOB}, box=box, **terms), second, "resign confirm")
        return [list(host.statistics.boxes(tabletop, for_member=each)) for each in (True, False)]

    assert finish(public=False) == [[], []]
    assert finish(public=False, rated=True) == [["Alder Bridge"], []]
    assert counts(host, "tabletop", "Alder Bridge") == []
    assert ratings_of(host, "tabletop", "alder  bridge")[ann.id].won == 1 and ratings_of(host, "tabletop") == {}
    host.members.show_page(account_of(host, ANN), to_anybody=True)
    assert [len(host.profiles.of(ann.id, reader, 0, 9).ratings) for reader in (ann, None)] == [1, 0]
    assert finish(rated=True) == [["Alder Bridge"]] * 2
    assert [each.title for each in host.profiles.of(ann.id, None, 0, 9).ratings] == ["Alder Bridge"]
    ((variant, _),) = counts(host, "tabletop", "Alder Bridge")
    assert variant.choices == (f"Set-up: {box.contents.setups[0].public.name}",)
