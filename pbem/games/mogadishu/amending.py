"""The figures that `report amend` can correct. Only units that both sides know are among them."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from pbem.games.mogadishu import units
from pbem.games.mogadishu.sides import NAMES, SNA, US
from pbem.games.mogadishu.state import MOST_MORALE, MOST_PIPS, Nerve, Phase, Place, Posture, Score, State, Unit
from pbem.games.umpire.settings import YES_OR_NO, Amendable, choice, number


def amendables(state: State) -> Iterator[Amendable]:
    def put_political(points: int) -> None:
        state.ledger.append(Score(state.turn, "amended", points - state.political))

    def put_phase(side: str) -> None:
        state.phase = Phase(side)

    yield Amendable("political", "Political score", number(0, 999), put_political, state.political)
    yield Amendable.attribute("motivation", "Motivation", number(1, 6), state, "motivation")
    for side in (US, SNA):
        for key, figures, most in (("morale", state.morale, MOST_MORALE), ("pips", state.pips, MOST_PIPS)):
            put = partial(figures.__setitem__, side)
            yield Amendable(f"{side}-{key}", f"{NAMES[side]} {key}", number(0, most), put, figures[side])
    yield Amendable.attribute("turn", "Turn", number(1, 999), state, "turn")
    yield Amendable("phase", "Whose phase starts afresh (us, sna)", choice(US, SNA), put_phase)
    press = choice("absent", "present", "killed")
    yield Amendable.attribute("press-team", "Press (absent, present, killed)", press, state, "press")
    for crowd in state.crowds:
        label = f"{crowd.id} is on the table (yes, no)"
        yield Amendable.attribute(f"{crowd.id}-present", label, YES_OR_NO, crowd, "present")
    for unit in units.known(state, None):
        if unit.place != "reserve":
            yield from _of_unit(state, unit)


def _of_unit(state: State, unit: Unit) -> Iterator[Amendable]:
    def word(key: str, field: str, *words: str) -> Amendable:
        label = f"{unit.id}: {key} ({', '.join(words)})"
        return Amendable.attribute(f"{unit.id}-{key}", label, choice(*words), unit, field)

    def put_men(count: int) -> None:
        while len(unit.men) > count:
            units.lose_man(unit)
        while len(unit.men) < count:
            units.restore_man(unit)

    def put_place(place: Place) -> None:
        units.detach(state, unit)
        units.move(state, unit, place)

    places = get_args(Place) if unit.side == SNA else ("reserve", "table", "removed")
    yield Amendable(
        f"{unit.id}-place", f"{unit.id}: place ({', '.join(places)})", choice(*places), put_place, unit.place
    )
    if full := len(unit.men) + len(unit.lost):
        yield Amendable(f"{unit.id}-men", f"{unit.id}: men, without leaders", number(0, full), put_men, len(unit.men))
    if unit.rank:
        yield word("leader", "leader", "fit", "wounded", "none")
    if unit.kind == "irregulars":
        yield word("state", "nerve", *get_args(Nerve))
    elif unit.side == US and full:
        yield word("state", "nerve", "pinned", "steady")
    if unit.side == SNA and unit.kind != "crew":
        yield word("arms", "posture", *get_args(Posture))
    if "rpg" in unit.men:
        yield Amendable(f"{unit.id}-rounds", f"{unit.id}: RPG rounds", number(0, 99), partial(setattr, unit, "rounds"))
    for key, applies in (("wrecked", unit.vehicle), ("spotted", unit.kind == "sniper")):
        if applies:
            label = f"{unit.id}: {key} (yes, no)"
            yield Amendable.attribute(f"{unit.id}-{key}", label, YES_OR_NO, unit, key)
