"""An example of each kind of order in the battle, the likeliest first. The kit leaves out those not legal now."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeVar

from pbem.games.mogadishu import orders, quick_orders, units
from pbem.games.mogadishu.civilians import CiviliansMove, Collateral
from pbem.games.mogadishu.data import Data
from pbem.games.mogadishu.engagement import threat
from pbem.games.mogadishu.helicopters import AntiAir
from pbem.games.mogadishu.orders import LabelledOrder
from pbem.games.mogadishu.sides import NAMES, SNA, US
from pbem.games.mogadishu.state import State, Unit

T = TypeVar("T")

_LONG_TURN, _LONG_BATTLE = 6, 4
"""The phases after which ending a turn is suggested, and the turns after which ending the battle is."""


def _one(state: State, things: Sequence[T]) -> Sequence[T]:
    """Picks at most one of the things, and a different one as the battle goes on."""
    return [things[state.kit.last_number % len(things)]] if things else []


def examples(state: State, data: Data, side: str) -> Iterator[LabelledOrder]:
    yield from quick_orders.for_victory(state, data, side)
    if state.stage == "start":
        for first in (US, SNA):
            yield orders.Start(9, 8, first), f"Start with morale US 9, SNA 8, and {NAMES[first]} first"
        yield from quick_orders.for_support(state, data, side)
        return
    if owed := next((owed for owed in state.owed if owed.side == side), None):
        yield from quick_orders.for_prompt(state, owed)
        return
    phase = state.phase
    yield from islice(quick_orders.for_phase(state, data, side), 3)
    if side == US and (heli := units.named(state, "heli")):
        yield from islice(quick_orders.for_heli(state, heli), 1)
    if phase.side == side and not phase.rolled and not phase.sortie:
        return
    if phase.sixes > 2 or state.phases - state.turn_began >= _LONG_TURN:
        yield orders.EndTurn(), "Report the end of the turn"
    if state.turn >= _LONG_BATTLE or not all(state.morale.values()):
        best = max((US, SNA), key=state.morale.__getitem__)
        yield orders.Outcome("us" if best == US else "sna"), f"Report a win for the {NAMES[best]}"
    waiting = [unit for unit in state.units if unit.side == side and unit.place == "reserve" and not unit.attached]
    for unit in (*_one(state, waiting), *[unit for unit in waiting if unit.item and unit.kind != "helicopter"][:1]):
        yield orders.Deploy(unit.id), f"Deploy {unit.id}: {unit.name}"
    yield orders.Pips("+1"), "Add a pip"
    yield from _one(state, list(quick_orders.for_support(state, data, side)))
    yield from _for_us(state) if side == US else _for_sna(state, waiting)


def _for_us(state: State) -> Iterator[LabelledOrder]:
    mine, theirs = [unit for unit in units.independent(state, US) if unit.men], units.independent(state, SNA)
    for target in _one(state, [unit for unit in theirs if threat(unit) != "none"]):
        for unit in _one(state, mine):
            order = orders.Fire(unit.id, target.id, leader=threat(target) == "armed")
            yield order, f"{unit.id} fires at {target.id}"
        for unit in units.independent(state, US):
            if unit.kind in ("sniper", "helicopter"):
                yield orders.Snipe(unit.id, target.id, unit.kind == "sniper"), f"{unit.id} snipes at {target.id}"
    for target in theirs:
        yield from ((order, f"{label} {target.id}") for order, label in quick_orders.for_unit(state, target, US))
    for unit in _one(state, mine):
        for target in _one(state, [each for each in theirs if threat(each) == "none"]):
            yield orders.Secure(target.id, unit.id), f"{unit.id} secures {target.id}"
        for target in (each for each in theirs if units.did(state, each, "armed")):
            yield orders.React(unit.id, target.id), f"{unit.id} reacts to {target.id}"
    for unit in mine:
        yield from ((order, f"{unit.id}: {label}") for order, label in quick_orders.for_unit(state, unit, US))
    if any(threat(unit) == "open" for unit in theirs):
        yield from _us_losses(state, mine)


def _us_losses(state: State, mine: list[Unit]) -> Iterator[LabelledOrder]:
    for unit in _one(state, mine):
        yield orders.Hit(unit.id, 2, 1), f"{unit.id} takes 2 kills and 1 shock"
        if len(unit.men) == 1:
            yield orders.Pow(unit.id, 1), f"A man of {unit.id} is captured"
    for unit in _one(state, [unit for unit in units.independent(state, US) if unit.kind == "leader" or unit.vehicle]):
        if unit.vehicle:
            yield orders.Lost(unit.id), f"{unit.id} is lost"
        else:
            yield orders.LeaderHit(unit.id, "wounded"), f"{unit.id} is wounded"


def _for_sna(state: State, waiting: list[Unit]) -> Iterator[LabelledOrder]:
    mine, theirs = units.independent(state, SNA), units.independent(state, US)
    for unit in _one(state, [unit for unit in waiting if unit.kind == "irregulars"]):
        yield orders.Deploy(unit.id, armed=True), f"Deploy {unit.id} armed"
    for unit in _one(state, [unit for unit in state.units if unit.place == "melted" and not unit.attached]):
        jop = "jop2" if unit.jop == "jop1" else "jop1"
        yield orders.Deploy(unit.id, jop=jop), f"{unit.id} returns at {jop}"
    for unit in (*_one(state, mine), *[unit for unit in mine if unit.nerve != "steady"][:1]):
        yield from (
            (order, f"{unit.id}: {label}") for order, label in islice(quick_orders.for_unit(state, unit, SNA), 4)
        )
    for unit in _one(state, [unit for unit in mine if unit.men and threat(unit) != "none"]):
        yield from _fighting(state, unit, theirs)
    for unit in _one(state, mine):
        for leader in _one(state, [each for each in units.on_table(state, SNA) if each.kind == "leader"]):
            if leader.attached:
                yield orders.Detach(leader.id), f"{leader.id} leaves {leader.attached}"
            else:
                yield orders.Lead(leader.id, unit.id), f"{leader.id} joins {unit.id}"
        yield orders.Melt(unit.id, "jop1"), f"{unit.id} melts away at jop1"
        if state.ledger:
            yield orders.Retire(unit.id, "jop"), f"{unit.id} retires by a jump-off point"
    for crowd in _one(state, [crowd for crowd in state.crowds if crowd.present and 1 in state.phase.dice]):
        yield CiviliansMove(crowd.id, 2), f"Move {crowd.id} two dice"


def _fighting(state: State, unit: Unit, theirs: list[Unit]) -> Iterator[LabelledOrder]:
    for target in _one(state, theirs):
        yield orders.Fire(unit.id, target.id), f"{unit.id} fires at {target.id}"
        yield orders.Hit(unit.id, 1, 2), f"{unit.id} takes 1 kill and 2 shock"
        if unit.posture == "fired":
            yield orders.Melee(unit.id, 2 * len(unit.men)), f"{unit.id} in close combat"
            yield orders.MeleeRoll(len(unit.men), target.id), f"Roll close combat at {target.id}"
            if target.vehicle:
                yield Collateral(1), "Roll for collateral damage"
    if state.gunship or any(each.kind == "helicopter" for each in theirs):
        order = AntiAir(unit.id, "gunship" if state.gunship else "heli", "rpg" if "rpg" in unit.men else "other")
        yield order, f"{unit.id} fires at the helicopter"
