"""What each side may know, and the conformance kit."""

from dataclasses import replace

import pytest

from pbem import conformance
from pbem.conformance.probing import shown
from pbem.games.keren import MODULE
from pbem.games.keren.state import FirePlan, Flight
from tests.games.keren.staff import EVERYBODY, GB, IT, Keren

pytestmark = pytest.mark.long


def disguise(state, side, chance):
    waiting = [word for item in state.kit.pending for word in item.line.split()]
    for other, staff in state.staffs.items():
        if other == side:
            continue
        seats = sorted({posting.seat for posting in staff.placements.values()})
        ids = list(staff.placements)
        for id, posting in staff.placements.items():
            if id in waiting or ("flak" in waiting and ("-aa" in id or "bofors" in id)):
                continue  # a report that waits has told everybody that its author could make it
            posting.seat, posting.table = chance.choice(seats), chance.choice(["", "1C", "1D", "3A", "3B"])
            posting.parent, posting.quality = chance.choice(["", ids[0]]), chance.choice(["", "green", "veteran"])
        for marker in staff.markers:
            marker.status, marker.to = "travelling", chance.choice(ids)
        staff.fire_plans = [FirePlan("P9", (0, 1), ids[0], "1C", "a secret", 1400, 1430, "ai")]
        staff.flight_plans = [Flight(other, "cap", 1400, [], ["1C"], id="P8")]
        staff.plans_filed += 9
        state.kit.drafts[other] = []
        state.kit.secrets[other] = [each for each in state.kit.secrets.get(other, []) if each.shown]


def test_conformance():
    verbs = conformance.check(MODULE, games=1, disguise=disguise, every=60)
    assert set(verbs) >= {"bombard", "fly", "supply", "report", "show", "reserve", "halt", "done"}


def test_conformance_with_every_seat_and_an_italian_air_force(tmp_path):
    settings = next(path for path in MODULE.data_files if path.stem == "settings").read_text()
    for old, new in (("ers = 0", "ers = 2"), ('aa = "none"', 'aa = "40 20"'), ('"18:00"', '"10:00"')):
        settings = settings.replace(old, new)
    (tmp_path / "settings.toml").write_text(settings)
    module = replace(MODULE, load_data=lambda _: MODULE.load_data(tmp_path))
    assert conformance.check(module, games=1, seats=EVERYBODY, disguise=disguise, every=25)["fly"]


def outsiders_see(game, *seats):
    return [shown(game.match, seat) for seat in (*seats, None)]


def test_two_quite_different_british_plans_look_alike_to_everybody_else():
    one = Keren(seats=EVERYBODY, british="deploy matilda1 with 4div-inf1")
    other = Keren(seats=EVERYBODY, british="deploy 4div-inf1 4div-inf2 4div-art1 with gb-5div")
    one.orders("bombard medium 1D fort at 07:00\nsupply send S1 to medium")
    other.orders("fly bomber bomb route 1C feature sanchil at 08:00\nsupply send S2 to 5div-inf1")
    one.play(GB, "supply arrived S1")
    other.play("gb-5div", "move 4div-inf1 3A")
    assert outsiders_see(one, IT, "it-field") == outsiders_see(other, IT, "it-field")
    assert "Plan P1" in one.page("umpire") and "Plan P1" in one.page("gb-4div")


def test_the_british_cannot_tell_which_reserve_was_called_even_from_the_log():
    games = [Keren().at_tables(), Keren().at_tables()]
    games[0].play(IT, "reserve savoy 3A", dice=[2])
    games[1].play(IT, "reserve blackshirts 1D", dice=[6])
    assert outsiders_see(games[0], GB) == outsiders_see(games[1], GB)
    assert [(type(each), each.audience) for each in games[0].entries[-2:]] == [
        (type(each), each.audience) for each in games[1].entries[-2:]
    ]


def test_where_the_guns_are_changes_nothing_for_the_attacker():
    games = [Keren("it-aa 40", italian=f"deploy it-aa1 {table}") for table in ("1C", "3B")]
    for game in games:
        game.orders("fly bomber bomb route 1C")
    assert outsiders_see(games[0], GB) == outsiders_see(games[1], GB)
    assert games[0].card(IT, "F1") != games[1].card(IT, "F1")


def test_the_outcome_does_not_depend_on_who_sealed_first():
    drafts = {
        GB: "fly bomber bomb route 1D,3B escort f1\nbombard medium 1D fort at 07:00",
        IT: "fly it-f1 cap 3B\nfly it-bomber1 bomb route 3A,1C",
    }
    games = [Keren("it-fighters 1", "it-bombers 1") for _ in drafts]
    for game, seats in zip(games, ((GB, IT), (IT, GB)), strict=True):
        for seat, draft in drafts.items():
            game.play(seat, draft)
        for seat in seats:
            game.play(seat, "seal")
    assert games[0].state == games[1].state and games[0].flying() == ["bomber", "it-bomber1"]
