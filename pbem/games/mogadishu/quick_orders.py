"""The orders that need no figures from the table, and so can be buttons. Callers drop those not legal now."""

from collections.abc import Iterator
from typing import Literal, get_args

from pbem.games.mogadishu import orders, politics, units
from pbem.games.mogadishu.data import Data
from pbem.games.mogadishu.deployment import unspent
from pbem.games.mogadishu.helicopters import CallGunship, Heli, HeliEdge, Strafe
from pbem.games.mogadishu.orders import LabelledOrder
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.snipers import picks
from pbem.games.mogadishu.state import OwedAnswer, State, Unit
from pbem.games.umpire.orders import Confirm, Roll

_EDGES = get_args(orders.Edge)
_MELEES: tuple[Literal["won", "lost", "drawn"], ...] = ("won", "lost", "drawn")


def for_victory(state: State, data: Data, side: str | None) -> Iterator[LabelledOrder]:
    """The other side's declarations on which a political victory rests."""
    for claim in politics.unchecked(state) if politics.is_won(state, data) else ():
        if claim.side != side:
            yield Confirm(claim.number), f"Confirm number {claim.number}, {claim.line}: the SNA wins"


def for_prompt(state: State, owed: OwedAnswer) -> Iterator[LabelledOrder]:
    name = owed.unit
    if owed.kind == "morale":
        level = state.morale[owed.side]
        yield orders.Morale(level), f"Stays at {level}"
        yield from ((orders.Morale(level - fall), f"Falls to {level - fall}") for fall in (1, 2, 3) if fall <= level)
        yield Roll("1d6", "force morale"), "Roll a die"
    elif owed.kind == "sniped":
        yield from ((orders.Hit(name, 1), "A kill"), (orders.Hit(name, 0, 1), "Shock"), (orders.Hit(name), "No effect"))
        yield Roll("1d6", f"the sniper's hit on {name}"), "Roll a die"
    elif owed.kind == "melee":
        yield from ((orders.Hit(name, owed.kills, owed.shock, melee), melee.capitalize()) for melee in _MELEES)
    elif owed.kind == "leader":
        yield from ((orders.LeaderHit(name, "killed"), "Killed"), (orders.LeaderHit(name, "wounded"), "Wounded"))
        yield Roll("1d6", f"the hit on {name}"), "Roll a die"
    elif owed.kind == "specialist":
        yield orders.Specialist(name), "Roll for it"
    elif unit := units.named(state, name):
        yield from ((orders.Specialist(name, pick), units.weapon_name(pick)) for pick in picks(state, unit))


def for_phase(state: State, data: Data, side: str) -> Iterator[LabelledOrder]:
    phase = state.phase
    if phase.side != side:
        return
    if not (phase.rolled or phase.sortie):
        yield orders.Command(), "Roll command dice"
    elif phase.sixes > 1:
        yield orders.EndPhase(again=True), "End phase, take the next"
    if phase.rolled or phase.sortie:
        yield orders.EndPhase(), "End phase, and pass" if phase.sixes > 1 else "End phase"
    if phase.sortie:
        yield from ((Strafe("infantry"), "Strafe infantry"), (Strafe("vehicle"), "Strafe a vehicle"))
    elif side == US and phase.earned and not phase.rolled:
        yield from ((CallGunship(edge), f"Attack helicopter from the {edge}") for edge in _EDGES)
    for die in sorted(set(phase.dice)) if side == US and state.pips[US] else ():
        if die < data.figures.raise_to:
            yield orders.Raise(die, die + 1), f"Raise {die} to {die + 1}"


def for_support(state: State, data: Data, side: str) -> Iterator[LabelledOrder]:
    return ((orders.Use(item.id), f"Use: {item.label}") for item in unspent(state, data, side))


def for_heli(state: State, heli: Unit) -> Iterator[LabelledOrder]:
    if heli.place == "table":
        yield Heli("move"), "Move the helicopter"
    elif state.approach == "ready":
        yield Heli("warn"), "Warn of the helicopter"
    elif state.approach == "warned":
        yield from ((HeliEdge(edge), f"Mark the {edge} edge") for edge in _EDGES)
    else:
        yield Heli("enter"), "Fly the helicopter in"


def for_reserve(unit: Unit) -> Iterator[LabelledOrder]:
    yield orders.Deploy(unit.id), f"Deploy {unit.id}"
    if unit.side == SNA and unit.kind != "crew":
        yield orders.Deploy(unit.id, armed=True), f"{unit.id} armed"


def for_unit(state: State, unit: Unit, side: str | None) -> Iterator[LabelledOrder]:
    """The buttons for a unit on the table, the side's own or the enemy's."""
    name = unit.id
    if unit.side != side:
        if unit.secured_by:
            yield orders.Search(name), "Search"
    elif side == US:
        if unit.nerve == "pinned":
            yield from ((orders.Aid(name, "medic"), "Medic arrives"), (orders.Aid(name, "leader"), "Leader unpins"))
    else:
        if state.phase.side == SNA and unit.kind != "crew":
            yield (orders.Arm(name), "Arm") if unit.posture == "unarmed" else (orders.Cache(name), "Cache weapons")
        if "rpg" in unit.men and unit.posture != "unarmed":
            yield orders.Rpg(name), "Fire RPG"
        if unit.nerve != "steady":
            yield orders.Recover(name), "Test again"
            yield from ((orders.Rally(name, count), f"Rally with {count}") for count in (1, 2, 3))
