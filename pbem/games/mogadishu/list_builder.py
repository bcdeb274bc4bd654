"""The page, suggestions and forms for a player who is writing his force list."""

from collections import Counter
from collections.abc import Iterator

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Action, Block, Card, Cards, Gauge, Grid, Notes
from pbem.engine.forms import write
from pbem.games.mogadishu import orders, settings
from pbem.games.mogadishu.data import Data, SupportItem
from pbem.games.mogadishu.errata import Errata
from pbem.games.mogadishu.forces import WEAPONS, Attach, Buy, ForceList, Group, Squads, men_of, takes_leaders
from pbem.games.mogadishu.sides import NAMES, SNA, US
from pbem.games.mogadishu.units import men_text, weapon_name
from pbem.games.umpire.words import as_written

_LIST = "Your list"


def ratings(data: Data) -> Notes:
    forces = data.forces
    lines = (
        f"The Rangers rate {forces.us.rating:+}, or {forces.platoon.short_rating:+} a squad short. "
        f"The SNA rates {forces.sna.rating:+}.",
        f"So the gap is {forces.gap(short=False)}, or {forces.gap(short=True)}. "
        "Take both sides' support points from your scenario, and set them before you accept.",
    )
    return Notes("Force ratings", lines)


def _purchases(force: ForceList) -> list[SupportItem]:
    return [item for item in force.data.forces.of(force.side).support if force.affords(item) and not item.khat]


def _next_group(force: ForceList) -> Group | None:
    """The next group to suggest: an even share of the men who are left."""
    left, militia = force.ungrouped, force.data.forces.militia
    if left.total() < militia.least:
        return None
    groups = -(-left.total() // militia.usual)
    men = Counter(list(left.elements())[: left.total()][::groups])
    taken = {group.name for group in force.written}
    name = next(name for at in range(1, 100) if (name := f"g{at}") not in taken)
    regulars = force.regulars - sum(group.regulars for group in force.written)
    return Group(name, tuple(reversed(men.items())), max(0, min(regulars, men.total())))


def examples(force: ForceList) -> Iterator[orders.LabelledOrder]:
    if force.side == SNA and (group := _next_group(force)):
        yield group, f"Form {group.name}: {men_text(men_of(group))}"
    for item in _purchases(force):
        yield Buy(item.id), f"Buy: {item.label}"
    if force.side == US:
        if not force.short:
            yield Squads(force.squads - 1), "Leave a squad behind"
        return
    first, support = force.groups[0].name, force.data.forces.sna.support
    yield from ((Buy(item.id, first), f"Buy khat for {first}") for item in support if item.khat)
    for unit in force.units():
        if unit.kind == "leader" and not unit.attached:
            yield Attach(unit.id, first), f"Start {unit.id} with {first}"


def forms(force: ForceList, errata: Errata) -> Iterator[Blank]:
    if force.side == SNA:
        yield from _militia_forms(force, errata)
    else:
        full, gap = force.agreed[settings.SQUADS], force.data.forces.gap
        sizes = {str(full - short): f"{full - short}: a rating gap of {gap(short=short)}" for short in (False, True)}
        yield Blank(Squads, "Squads", _LIST, {"count": sizes}, {"count": str(force.squads)}, {"count": "Squads"})
    if items := {item.id: f"{item.label} ({item.cost})" for item in _purchases(force)}:
        yield Blank(Buy, "Buy support", _LIST, {"item": items}, fixed=frozenset({"group"}))


def _militia_forms(force: ForceList, errata: Errata) -> Iterator[Blank]:
    group = _next_group(force) or force.groups[-1]
    yield Blank(
        Group,
        "Form a group",
        _LIST,
        {"men": {weapon: weapon_name(weapon) for weapon in reversed(WEAPONS)}},
        {"name": group.name, "men": " ".join(f"{weapon}={count}" for weapon, count in group.men)}
        | ({"regulars": str(group.regulars)} if group.regulars else {}),
        {
            "name": "Name, g1 to g99. Skip numbers to hide how many you have",
            "regulars": "Of them, Regular",
            "title": "Title, if you like",
        },
        frozenset(["regulars"] * (not force.regulars) + ["title"] * (not errata.group_titles)),
    )
    units = force.units()
    for item in force.data.forces.sna.support:
        if item.khat and force.affords(item):
            if groups := as_written(unit.id for unit in units if unit.kind == "irregulars" and not unit.khat):
                label, values = f"Buy khat ({item.cost})", {"item": item.id, "group": next(iter(groups))}
                yield Blank(Buy, label, _LIST, {"group": groups}, values, fixed=frozenset({"item"}))
    leaders = {unit.id: f"{unit.id}: {unit.name}" for unit in units if unit.kind == "leader"}
    led = {unit.id: f"{unit.id}: {unit.name}" for unit in units if takes_leaders(unit)}
    yield Blank(Attach, "Start a leader with a unit", _LIST, {"leader": leaders, "unit": led})


def blocks(force: ForceList, *, writing: bool) -> Iterator[Block]:
    name, ends = NAMES[force.side], tuple(force.unfinished())
    mark = force.agreed.mark(settings.SUPPORT[force.side])
    bought = Counter(item.label for item in force.items)
    support = Card(
        "Support",
        f"{force.budget - force.cost} of {force.budget} points left{mark}",
        lines=tuple(label if count == 1 else f"{label} × {count}" for label, count in bought.items()),
        gauges=(Gauge("Spent", force.cost, force.budget),) if force.budget else (),
        actions=tuple(
            Action(write(Buy(item.id)), f"{item.label} ({item.cost})") for item in _purchases(force) if writing
        ),
    )
    problems = (Card("Before you seal", "Not ready", "warn", ends),) if ends else ()
    yield Cards(f"The {name} list", (*problems, _troops(force), support), urgent=True)
    rows = tuple(
        (f"{item.label} [{item.id}]", str(item.cost), str(item.limit or "any"))
        for item in force.data.forces.of(force.side).support
    )
    yield Grid(f"{name} support", ("Item", "Cost", "Most"), rows, reference=True)


def _troops(force: ForceList) -> Card:
    units = force.units()
    if force.side == US:
        men, mark = sum(unit.figures for unit in units if not unit.item), force.agreed.mark(settings.SQUADS)
        lines = [
            f"{force.squads} of {force.agreed[settings.SQUADS]} squads{mark}.",
            f"The rating gap is {force.data.forces.gap(short=force.short)}.",
        ]
        return Card("Ranger platoon", f"{men} men", lines=tuple(lines))
    lines = [f"You have {men_text(force.pool)}. Any RPG or LMG may be an AK instead."]
    if not force.written:
        lines.append("Unless you form groups of your own, they are dealt like this:")
    for unit in units:
        if unit.kind == "irregulars":
            extras = [f"{unit.regulars} Regular"] * bool(unit.regulars) + ["khat"] * unit.khat
            extras += [f"with {leader.id}" for leader in units if leader.attached == unit.id]
            lines.append(f"{unit.id}: {', '.join([men_text(Counter(unit.men)), *extras])}")
    return Card("Militia", f"{force.pool.total()} men", lines=tuple(lines))
