"""A card for each unit on the table, and the lists of those that are not."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from pbem.engine.blocks import Action, Block, Card, Cards, Grid, Tone
from pbem.engine.contract import UMPIRE
from pbem.games.mogadishu import quick_orders, units
from pbem.games.mogadishu.data import Data
from pbem.games.mogadishu.engagement import is_secured, threat
from pbem.games.mogadishu.orders import LabelledOrder
from pbem.games.mogadishu.politics import escort
from pbem.games.mogadishu.sides import NAMES, SNA, US
from pbem.games.mogadishu.state import State, Unit
from pbem.games.umpire.words import counted, upper_first

Buttons = Callable[[Iterable[LabelledOrder]], tuple[Action, ...]]
"""Turns orders into buttons, keeping only those that the viewer could send now."""

_POSTURES = {"unarmed": "Unarmed", "armed": "Armed", "fired": "Has attacked"}
_FOR_THE_US: dict[str, Tone] = {"none": "bad", "armed": "warn", "open": "good"}
_NERVES: dict[str, Tone] = {"steady": "plain", "pinned": "warn", "broken": "bad"}


def blocks(state: State, data: Data, viewer: str | None, buttons: Buttons) -> Iterator[Block]:
    for side in (SNA, US) if viewer == SNA else (US, SNA):
        there = [unit for unit in units.independent(state, side) if unit.kind != "helicopter"]
        cards = [_card(state, data, unit, viewer, buttons) for unit in there]
        cards += _off_table(state, data, side, viewer, buttons)
        if cards:
            yield Cards(f"{NAMES[side]} force", tuple(cards))
    gone = [unit for unit in units.known(state, viewer) if unit.place in ("retired", "removed")]
    if gone:
        yield Grid(
            "Out of the battle", ("Unit", "How"), tuple((_title(unit), unit.fate or unit.place) for unit in gone)
        )


def _title(unit: Unit) -> str:
    return f"{unit.id} · {unit.name}"


def _secrets(data: Data, unit: Unit, viewer: str | None) -> list[str]:
    if viewer not in (unit.side, UMPIRE):
        return ["khat"] * unit.khat_shown
    rounds = [counted(units.rounds_of(data, unit), "RPG round")] if "rpg" in unit.men else []
    return [*rounds, *["khat" if unit.khat_shown else "khat, still secret"] * unit.khat]


def _card(state: State, data: Data, unit: Unit, viewer: str | None, buttons: Buttons) -> Card:
    lines, tone = [units.roster(state, unit)], _NERVES[unit.nerve]
    status: list[str] = [] if unit.nerve == "steady" else [unit.nerve]
    if unit.side == SNA:
        facts = [unit.quality.capitalize(), *_secrets(data, unit, viewer)]
        if unit.regulars:
            facts.insert(1, f"{unit.regulars} made Regular")
        if unit.kind == "irregulars":
            size = units.size_of(state, data, unit)
            lines.append(f"{size.name.capitalize()} ({units.strength(state, unit)}): tests at {size.test} shock")
        posture = "Always a threat" if unit.kind == "crew" else _POSTURES[unit.posture]
        if viewer == US:
            status, tone = [units.BADGES[threat(unit)], *status], _FOR_THE_US[threat(unit)]
            lines.append(", ".join([*facts, posture.lower()]))
        else:
            status.insert(0, posture)
            lines += [", ".join(facts), f"US troops: {units.BADGES[threat(unit)]}"]
    if is_secured(state, unit):
        lines.append(f"Secured by {unit.secured_by}{', and cannot move away' * unit.held}")
    if unit.side == US and unit.nerve == "pinned":
        lines.append("Tending a critical wound")
    if unit.wrecked:
        lines.append("Vehicle destroyed: on foot")
    if unit.kind == "sniper":
        status.append("spotted" if unit.spotted else "not spotted: no fire at him")
        lines += [f"{counted(count, 'shot')} at {name}" for name, count in sorted(unit.shots.items())]
    if unit is escort(state):
        lines.append("The press is with him")
    actions = buttons(quick_orders.for_unit(state, unit, viewer))
    return Card(_title(unit), upper_first(", ".join(status)), tone, tuple(lines), actions=actions)


def _off_table(state: State, data: Data, side: str, viewer: str | None, buttons: Buttons) -> Iterator[Card]:
    def line(unit: Unit) -> str:
        where = [f"left at {unit.jop}"] if unit.place == "melted" and unit.jop else []
        where += [unit.nerve] * (unit.nerve != "steady")
        figures = [] if unit.kind == "leader" and unit.leader == "fit" else [units.roster(state, unit)]
        return ": ".join(filter(None, (_title(unit), ", ".join([*figures, *_secrets(data, unit, viewer), *where]))))

    mine = viewer == side
    known = [unit for unit in units.known(state, viewer) if unit.side == side and not unit.attached]
    if melted := [unit for unit in known if unit.place == "melted"]:
        yield Card("Melted away", lines=tuple(map(line, melted)))
    if waiting := [unit for unit in known if unit.place == "reserve" and unit.kind != "helicopter"]:
        platoon = [unit for unit in waiting if side == US and not unit.item]
        lines = [f"Platoon: {', '.join(unit.id for unit in platoon)}"] if platoon else []
        lines += [line(unit) for unit in waiting if unit not in platoon]
        actions = buttons(tap for unit in waiting if mine for tap in quick_orders.for_reserve(unit))
        yield Card("Not deployed", lines=tuple(lines), actions=actions)
    used, support = Counter(state.used[side]), data.forces.of(side).support
    if viewer in (side, UMPIRE):
        bought = Counter(state.bought[side])
        lines = [
            f"{item.label}{f' × {bought[item.id]}' * (bought[item.id] > 1)}"
            + (f": {used[item.id]} used" if used[item.id] else "")
            for item in support
            if bought[item.id]
        ]
    else:
        lines = [f"{item.label}: {used[item.id]} used" for item in support if used[item.id]]
    if lines:
        yield Card(
            "Support", lines=tuple(lines), actions=buttons(quick_orders.for_support(state, data, side) if mine else ())
        )
