"""The forms of the battle. One that would have nothing to choose from is left out."""

from collections.abc import Iterable, Iterator, Mapping

from pbem.engine.blanks import Blank
from pbem.games.mogadishu import orders, settings, units
from pbem.games.mogadishu.civilians import CiviliansDispersed, CiviliansKilled, CiviliansMove, Collateral
from pbem.games.mogadishu.data import Data
from pbem.games.mogadishu.deployment import twin_before, unspent
from pbem.games.mogadishu.engagement import is_secured, threat
from pbem.games.mogadishu.forces import takes_leaders
from pbem.games.mogadishu.helicopters import AntiAir, CallGunship, Heli, HeliEdge, Strafe
from pbem.games.mogadishu.sides import NAMES, SNA, US
from pbem.games.mogadishu.state import State, Unit
from pbem.games.umpire.offers import fillable
from pbem.games.umpire.settings import AgreedSettings
from pbem.games.umpire.words import as_written

_FIRE, _LOSSES, _UNITS, _AIR = "Fire and close combat", "Losses and morale", "Your units", "Helicopters"
_PEOPLE, _COURSE = "Civilians", "Phase, turn and result"
_GROUPS = (_FIRE, _LOSSES, _UNITS, _AIR, _PEOPLE, _COURSE)
_TARGET = 'Target: no fire within 2" of civilians, no covering fire within 4"'


def _named(some: Iterable[Unit]) -> dict[str, str]:
    """A form's choices among units. Lone leaders come last, since a select starts on its first choice."""
    return {unit.id: f"{unit.id}: {unit.name}" for unit in sorted(some, key=lambda unit: unit.kind == "leader")}


def _numbers(numbers: Iterable[int]) -> Mapping[str, str]:
    return as_written(map(str, numbers))


def forms(state: State, data: Data, agreed: AgreedSettings, side: str) -> list[Blank]:
    support = {item.id: item.label for item in unspent(state, data, side)}
    if state.stage == "start":
        labels = {"us": "US force morale", "sna": "SNA force morale, rolled as Regulars", "first": "First phase"}
        blanks = [
            Blank(orders.Start, "Start the battle", _COURSE, {"first": NAMES}, labels=labels),
            Blank(orders.Use, "Use support", _COURSE, {"item": support}),
        ]
    else:
        blanks = [
            *(_for_us(state, data) if side == US else _for_sna(state)),
            *_for_both(state, data, agreed, side),
            Blank(orders.Use, "Use support", _UNITS, {"item": support}),
        ]
    return sorted(fillable(blanks, "losing", "targets", "pick"), key=lambda blank: _GROUPS.index(blank.group))


def _deployable(state: State, side: str, place: str) -> dict[str, str]:
    waiting = (unit for unit in state.units if (unit.side, unit.place) == (side, place) and not unit.attached)
    return _named(unit for unit in waiting if unit.kind != "helicopter" and not twin_before(state, unit))


def _for_both(state: State, data: Data, agreed: AgreedSettings, side: str) -> Iterator[Blank]:
    mine = [unit for unit in units.independent(state, side) if unit.kind != "helicopter"]
    theirs = units.independent(state, SNA if side == US else US)
    fighting = [unit for unit in units.independent(state, SNA) if threat(unit) != "none"]
    militia = _named(unit for unit in fighting if unit.kind == "irregulars")
    labels = {"dice": "Its dice, before any penalty"}
    yield Blank(orders.Melee, "Irregulars' close combat dice", _FIRE, {"unit": militia}, labels=labels)
    if agreed[settings.EDITION] == "ww2":
        targets = _named(fighting if side == US else (unit for unit in theirs if unit.kind != "helicopter"))
        yield Blank(orders.MeleeRoll, "Roll close combat", _FIRE, {"target": targets})
    weapons = {weapon: units.weapon_name(weapon) for unit in mine for weapon in unit.men if weapon != unit.men[-1]}
    yield Blank(
        orders.Hit,
        "My unit is hit",
        _LOSSES,
        {"unit": _named(unit for unit in mine if unit.figures), "losing": weapons},
        labels={
            "kills": "Kills, before body armour" if side == US else "Kills, from all of one section's fire",
            "melee": "If in close combat, it",
            "losing": "Special weapons among the fallen",
        },
    )
    leaders = _named(unit for unit in units.on_table(state, side) if unit.leader != "none")
    with_loss = _named(unit for unit in mine if units.did(state, unit, "casualty"))
    yield Blank(
        orders.LeaderHit,
        "My leader is hit",
        _LOSSES,
        {"leader": leaders} | ({"unit": with_loss} if with_loss else {}),
        labels={"leader": "The leader, or his team", "unit": "In place of a man just lost by"},
        fixed=frozenset(() if with_loss else {"unit"}),
    )
    yield Blank(orders.Morale, "Force morale", _LOSSES, values={"level": str(state.morale[side])})
    yield Blank(
        orders.Lost,
        "Vehicle destroyed, or unit routs",
        _LOSSES,
        {"unit": _named(mine)},
        labels={"armoured": "The scenario makes it fully armoured"},
        fixed=frozenset(() if side == US else {"armoured"}),
    )
    if side == US:
        yield Blank(orders.Pow, "Men taken prisoner", _LOSSES, {"unit": _named(each for each in mine if each.figures)})
    crowds = {"crowd": as_written(crowd.id for crowd in state.crowds if crowd.present)}
    if side == SNA and state.phase.side == SNA:
        yield Blank(CiviliansMove, "Move a crowd", _PEOPLE, crowds | {"dice": _numbers((1, 2))})
    yield Blank(CiviliansKilled, "Civilians killed", _PEOPLE, crowds | {"side": NAMES}, labels={"side": "By"})
    yield Blank(CiviliansDispersed, "A US unit disperses a crowd", _PEOPLE, crowds)
    yield Blank(orders.Breach, "Report a breach of a fire zone", _PEOPLE)
    if units.named(state, "heli"):
        labels = {"inches": "Inches of building crossed"}
        yield Blank(orders.DeadGround, "Dead ground", _AIR, values={"storeys": "1"}, labels=labels)
    if state.phase.side == side:
        if state.phase.rolled or state.phase.sortie:
            fixed = frozenset(() if state.phase.sixes > 1 else {"again"})
            yield Blank(orders.EndPhase, "End the phase", _COURSE, labels={"again": "Take the next too"}, fixed=fixed)
        else:
            dice = {"dice": _numbers(range(data.forces.of(side).dice - 1, 0, -1))}
            yield Blank(orders.Command, "Roll fewer command dice", _COURSE, dice)
    yield Blank(orders.Pips, "Pips", _COURSE, values={"change": "+1"})
    yield Blank(orders.EndTurn, "Report the end of the turn", _COURSE)
    yield Blank(orders.Outcome, "Report the result", _COURSE, {"winner": NAMES | {"draw": "A draw"}})


def _for_us(state: State, data: Data) -> Iterator[Blank]:
    mine, theirs, phase = units.independent(state, US), units.independent(state, SNA), state.phase
    afoot = _named(unit for unit in mine if unit.figures and unit.kind != "sniper")
    targets = {unit.id: f"{unit.id}: {units.BADGES[threat(unit)]}" for unit in theirs if threat(unit) != "none"}
    labels = {
        "target": _TARGET,
        "leader": "A leader ordered it",
        "single": 'Single shots, no MG or HE (or hits spread 4")',
    }
    yield Blank(orders.Fire, "Fire", _FIRE, {"unit": afoot, "target": targets}, labels=labels)
    snipers = _named(unit for unit in mine if unit.kind in ("sniper", "helicopter"))
    labels = {"overwatch": "The target is on overwatch", "interrupt": "As an interrupt, without a 1"}
    yield Blank(orders.Snipe, "Snipe", _FIRE, {"unit": snipers, "target": targets}, labels=labels)
    picked = as_written(owed.unit for owed in state.owed if owed.kind in ("specialist", "pick"))
    yield Blank(orders.Specialist, "Sniper's pick", _FIRE, {"target": picked})
    arming = _named(unit for unit in theirs if units.did(state, unit, "armed"))
    yield Blank(orders.React, "React to arming", _FIRE, {"unit": afoot, "target": arming})
    fixed = frozenset({"armed", "jop"})
    yield Blank(orders.Deploy, "Deploy", _UNITS, {"unit": _deployable(state, US, "reserve")}, fixed=fixed)
    if (heli := units.named(state, "heli")) and heli.place != "removed":
        if heli.place == "reserve" and state.approach == "warned":
            yield Blank(HeliEdge, "Mark the helicopter's edge", _AIR)
        else:
            step = "move" if heli.place == "table" else "warn" if state.approach == "ready" else "enter"
            yield Blank(Heli, f"Helicopter: {step}", _AIR, values={"step": step}, fixed=frozenset({"step"}))
    if phase.side != US:
        return
    unarmed = _named(unit for unit in theirs if threat(unit) == "none")
    yield Blank(orders.Secure, "Secure unarmed men", _FIRE, {"target": unarmed, "unit": afoot}, labels={"unit": "By"})
    yield Blank(orders.Search, "Search", _FIRE, {"target": _named(each for each in theirs if is_secured(state, each))})
    pinned = _named(unit for unit in mine if unit.nerve == "pinned")
    yield Blank(orders.Aid, "Tend a critical wound", _UNITS, {"unit": pinned})
    top = data.figures.raise_to
    dice = {"die": _numbers(die for die in phase.dice if die < top), "face": _numbers(range(2, top + 1))}
    yield Blank(orders.Raise, "Raise a command die", _COURSE, dice, labels={"face": "To"})
    if phase.sortie:
        yield Blank(Strafe, "Strafe", _AIR, {"targets": targets}, labels={"doorgun": "With door guns"})
    elif phase.sixes > 1 or (phase.earned and not phase.rolled):
        yield Blank(CallGunship, "Call the attack helicopter", _AIR, labels={"edge": "From"})


def _for_sna(state: State) -> Iterator[Blank]:
    mine, theirs = units.independent(state, SNA), units.independent(state, US)
    armed = [unit for unit in mine if threat(unit) != "none"]
    targets = _named(unit for unit in theirs if unit.spotted or unit.kind not in ("sniper", "helicopter"))
    yield Blank(
        orders.Fire,
        "Fire",
        _FIRE,
        {"unit": _named(armed), "target": targets},
        labels={"target": _TARGET},
        fixed=frozenset({"leader", "single"}),
    )
    yield Blank(orders.Rpg, "Fire an RPG", _FIRE, {"unit": _named(unit for unit in armed if "rpg" in unit.men)})
    yield from _anti_air(state, _named(unit for unit in armed if unit.nerve == "steady"))
    labels = {"kills": "Kills in a building by .50s, rockets or missiles"}
    yield Blank(Collateral, "Collateral damage", _PEOPLE, labels=labels)
    yield Blank(orders.Deploy, "Deploy", _UNITS, {"unit": _deployable(state, SNA, "reserve")}, fixed=frozenset({"jop"}))
    jop = {"jop": "Jump-off point"}
    yield Blank(orders.Deploy, "Return after melting", _UNITS, {"unit": _deployable(state, SNA, "melted")}, labels=jop)
    leaders = [unit for unit in units.on_table(state, SNA) if unit.kind == "leader"]
    free = [unit for unit in leaders if not (unit.bound and unit.attached)]
    led = _named(unit for unit in mine if takes_leaders(unit))
    yield Blank(orders.Lead, "A leader joins a unit", _UNITS, {"leader": _named(free), "unit": led})
    yield Blank(orders.Detach, "A leader leaves", _UNITS, {"leader": _named(each for each in free if each.attached)})
    if state.phase.side != SNA:
        return
    yield Blank(orders.Arm, "Arm", _UNITS, {"unit": _named(unit for unit in mine if unit not in armed)})
    yield Blank(orders.Cache, "Cache weapons", _UNITS, {"unit": _named(unit for unit in armed if unit.kind != "crew")})
    shaken = {"unit": _named(unit for unit in mine if unit.nerve != "steady")}
    yield Blank(orders.Rally, "Rally", _UNITS, shaken, {"initiatives": "2"})
    yield Blank(orders.Recover, "Test again", _UNITS, shaken)
    yield Blank(
        orders.Melt,
        "Melt away",
        _UNITS,
        {"unit": _named(mine)} | ({"leader": _named(leaders)} if leaders else {}),
        {"jop": "jop1"},
        {"jop": 'Jump-off point, unseen by enemy within 12"', "leader": "Sent by a leader who stays"},
        frozenset(() if leaders else {"leader"}),
    )
    ways = {"unit": _named(mine), "way": {"jop": "A jump-off point", "edge": "A table edge"}}
    yield Blank(orders.Retire, "Retire for good", _UNITS, ways, labels={"way": 'Unseen by enemy within 12", by'})


def _anti_air(state: State, firers: Mapping[str, str]) -> Iterator[Blank]:
    weapons = {"rpg": "RPG", "light": "Light AA (12.7mm)", "other": "Anything else", "heavy": "Heavy AA, by scenario"}
    labels = {
        "unit": "Unit, if not suppressed",
        "shock": "Its shock, if not irregular",
        "stationary": "The helicopter is stationary",
        "doorgun": "The firer is under door-gun fire",
        "loaded": "The helicopter is overloaded",
    }
    heli = units.named(state, "heli")
    for aircraft, there, label, idle in (
        ("heli", heli and heli.place == "table", "Fire at the sniper's helicopter", ("doorgun", "loaded")),
        ("gunship", state.gunship, "Fire at the attack helicopter", ("stationary",)),
    ):
        if there:
            choices, fixed = {"unit": firers, "weapon": weapons}, frozenset({"aircraft", *idle})
            yield Blank(AntiAir, label, _AIR, choices, {"aircraft": aircraft}, labels, fixed)
