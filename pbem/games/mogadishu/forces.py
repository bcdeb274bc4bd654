"""The two force builders (L18-80, L135-183). A side's list is its sealed draft."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from pbem.engine.contract import NOBODY
from pbem.engine.errors import Illegal
from pbem.engine.orders import Counts
from pbem.games.mogadishu import settings
from pbem.games.mogadishu.data import GROUP_NAME, Data, SupportItem, UnitTemplate
from pbem.games.mogadishu.errata import Errata
from pbem.games.mogadishu.orders import ITEM, MEN, UnitId
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import Context, Unit
from pbem.games.umpire.orders import Sealed
from pbem.games.umpire.settings import AgreedSettings
from pbem.games.umpire.words import Name, counted

WEAPONS = ("rpg", "lmg", "ak")
"""The militia's weapons, in the order in which a group lists its men. The last are lost first."""


class Group(Sealed, frozen=True):
    """For the SNA list: form a group, numbered as you like from g1 to g99, or form it afresh. It may have a title."""

    syntax = "group {name} {men} [regulars {regulars}] [called {title}]"
    slot_format = "group {name}"
    name: UnitId
    men: Annotated[Counts, MEN]
    regulars: int = 0
    title: Name = ""


class Buy(Sealed, frozen=True):
    """Add support to your list. For khat, name the group."""

    syntax = "buy {item} [{group}]"
    item: Annotated[str, ITEM]
    group: UnitId = ""


class Squads(Sealed, frozen=True):
    """For the US list: take the whole platoon, or one squad fewer."""

    syntax = "squads {count}"
    slot_format = "squads"
    count: int


class Attach(Sealed, frozen=True):
    """For the SNA list: start a leader with a unit."""

    syntax = "attach {leader} {unit}"
    slot_format = "attach {leader}"
    leader: UnitId
    unit: UnitId


def men_of(group: Group) -> Counter[str]:
    return Counter({weapon: sum(count for each, count in group.men if each == weapon) for weapon in WEAPONS})


@dataclass(frozen=True)
class ForceList:
    data: Data
    agreed: AgreedSettings
    side: str
    lines: Sequence[Sealed]

    @cached_property
    def items(self) -> list[SupportItem]:
        """The support bought, in the price list's order, so that nothing depends on the order of the lines."""
        wanted = [line.item for line in self.lines if isinstance(line, Buy)]
        return [item for item in self.data.forces.of(self.side).support for _ in range(wanted.count(item.id))]

    @property
    def cost(self) -> int:
        return sum(item.cost for item in self.items)

    @property
    def budget(self) -> int:
        return self.agreed[settings.SUPPORT[self.side]]

    def affords(self, item: SupportItem) -> bool:
        return self.cost + item.cost <= self.budget and self.items.count(item) != item.limit

    @property
    def squads(self) -> int:
        return next((line.count for line in self.lines if isinstance(line, Squads)), self.agreed[settings.SQUADS])

    @property
    def short(self) -> bool:
        return self.squads < self.agreed[settings.SQUADS]

    @cached_property
    def pool(self) -> Counter[str]:
        """The militia's men by weapon, before any free swap down to an AK."""
        militia = self.data.forces.militia
        pool = Counter(rpg=militia.rpg, lmg=militia.lmg, ak=militia.ak + sum(item.men for item in self.items))
        for item in self.items:
            if item.exchange:
                pool.update({item.exchange: 1, "ak": -1})
        return pool

    @property
    def regulars(self) -> int:
        return sum(item.regulars for item in self.items)

    @cached_property
    def written(self) -> list[Group]:
        return sorted((line for line in self.lines if isinstance(line, Group)), key=lambda group: int(group.name[1:]))

    @cached_property
    def groups(self) -> list[Group]:
        """The militia's groups: those written, or if there are none, the men dealt evenly."""
        if self.written or self.side == US:
            return self.written
        men, regulars, groups = list(self.pool.elements()), self.regulars, []
        count = -(-len(men) // self.data.forces.militia.usual)
        for at in range(count):
            hand = men[at::count]
            groups.append(Group(f"g{at + 1}", tuple(Counter(hand).items()), min(regulars, len(hand))))
            regulars -= groups[-1].regulars
        return groups

    @property
    def ungrouped(self) -> Counter[str]:
        """The men in no written group. An extra AK is a free swap (L31), so the count of AKs may be below 0."""
        left = self.pool.copy()
        for group in self.written:
            left.subtract(men_of(group))
        return left

    def units(self) -> list[Unit]:
        platoon = self.data.forces.platoon
        units = [self._unit(template) for template in self.data.forces.of(self.side).hq]
        for squad in range(self.squads if self.side == US else 0):
            units.append(self._unit(platoon.leader, squad + 1))
            units += [self._unit(platoon.team, squad * platoon.teams + team + 1) for team in range(platoon.teams)]
        units += map(self._group, self.groups)
        for at, item in enumerate(self.items):
            if item.unit:
                units.append(self._unit(item.unit, self.items[: at + 1].count(item), item.id))
        attached = {line.leader: line.unit for line in self.lines if isinstance(line, Attach)}
        for unit in units:
            unit.attached = attached.get(unit.id, "")
        return units

    def _unit(self, template: UnitTemplate, number: int = 1, item: str = "") -> Unit:
        return Unit(
            template.numbered(number),
            self.side,
            template.name,
            template.kind,
            template.quality,
            men=list(template.men),
            rank=template.rank,
            leader="fit" if template.rank else "none",
            vehicle=template.vehicle,
            light_aa=template.light_aa,
            item=item,
            rounds=template.men.count("rpg") * self.data.figures.rpg_rounds,
            seen=self.side == US and (not item or template.kind == "helicopter"),
            bound=template.bound,
        )

    def _group(self, group: Group) -> Unit:
        men = tuple(men_of(group).elements())
        needed = {"any": 1, "most": len(men) // 2 + 1, "all": len(men)}[self.agreed[settings.REGULAR_WHEN]]
        regular = group.regulars >= needed
        title = group.title or "Militia"
        unit = self._unit(UnitTemplate(group.name, title, "irregulars", men, quality="regular" if regular else "green"))
        unit.regulars = group.regulars
        unit.khat = any(isinstance(line, Buy) and line.group == group.name for line in self.lines)
        return unit

    def faults(self) -> Iterator[str]:
        """The errors in single lines, which no later line could put right."""
        for line in self.lines:
            if isinstance(line, Buy):
                yield from self._purchase_faults(line)
            elif (self.side == US) != isinstance(line, Squads):
                yield f'"{line.syntax.split()[0]}" is for the other side\'s list.'
            elif isinstance(line, Group):
                yield from self._group_faults(line)
        if (full := self.agreed[settings.SQUADS]) - self.squads not in (0, 1):
            yield f"The platoon has {full} squads{self.agreed.mark(settings.SQUADS)}, or {full - 1}."
        if self.cost > self.budget:
            yield f"That makes {self.cost} points of support, and you have {self.budget}. Drop something first."

    def _purchase_faults(self, line: Buy) -> Iterator[str]:
        force = self.data.forces.of(self.side)
        if (item := force.item(line.item)) is None:
            yield f'Your list has no "{line.item[:40]}". It has: {", ".join(each.id for each in force.support)}.'
        elif item.limit and self.items.count(item) > item.limit:
            yield f'The list allows at most {item.limit} of "{item.label}".'
        elif item.khat and not GROUP_NAME.fullmatch(line.group):
            yield f'Name the group that gets it, as in "buy {item.id} g1".'
        elif item.khat and self.lines.count(line) > 1:
            yield f"{line.group} has khat already."
        elif line.group and not item.khat:
            yield f'Only khat is bought for a group. Send "buy {item.id}" alone; "attach" gives a leader his unit.'

    def _group_faults(self, group: Group) -> Iterator[str]:
        militia, men = self.data.forces.militia, men_of(group).total()
        if not GROUP_NAME.fullmatch(group.name):
            yield f'A group is named g1 to g99, not "{group.name[:40]}". A title of your own follows "called".'
        for weapon, _ in group.men:
            if weapon not in WEAPONS:
                yield f'The militia carry ak, rpg or lmg, not "{weapon[:40]}".'
        if not militia.least <= men <= militia.most:
            yield f"A group has {militia.least} to {militia.most} men, and {group.name} would have {men}."
        if group.regulars > men:
            yield f"{group.name} has only {men} men to make Regular."

    def unfinished(self) -> Iterator[str]:
        """What must be put right before the seal."""
        force = self.data.forces.of(self.side)
        for item in dict.fromkeys(self.items):
            if item.needs and force.item(item.needs) not in self.items:
                yield f'"{item.label}" needs "buy {item.needs}" too.'
        if self.side == SNA:
            yield from self._unfinished_groups()
            yield from self._unfinished_leaders()

    def _unfinished_groups(self) -> Iterator[str]:
        left, names = self.ungrouped, [group.name for group in self.groups]
        for weapon in ("rpg", "lmg"):
            if left[weapon] < 0:
                have = self.pool[weapon]
                yield f"Your groups carry {have - left[weapon]} {weapon.upper()}s, and you have {have}."
        if self.written and left.total():
            yield f"Your groups hold {self.pool.total() - left.total()} men, and must hold all {self.pool.total()}."
        if (placed := sum(group.regulars for group in self.groups)) != self.regulars:
            advice = 'A group takes them as in "group g1 ak=8 regulars 5".'
            yield f"You have bought {counted(self.regulars, 'Regular')}, and your groups hold {placed}. {advice}"
        for line in self.lines:
            if isinstance(line, Buy) and line.group and line.group not in names:
                yield f"There is no group {line.group} to have khat."

    def _unfinished_leaders(self) -> Iterator[str]:
        units = self.units()
        leaders = [unit.id for unit in units if unit.kind == "leader"]
        led = [unit.id for unit in units if takes_leaders(unit)]
        for line in self.lines:
            if isinstance(line, Attach) and line.leader not in leaders:
                yield f'You have no leader "{line.leader[:40]}". Yours are: {", ".join(leaders)}.'
            if isinstance(line, Attach) and line.unit not in led:
                yield f'"{line.unit[:40]}" is no unit for a leader to join. Choose from: {", ".join(led)}.'
        for unit in units:
            if unit.bound and not unit.attached:
                yield f'{unit.id} must start with a unit, as in "attach {unit.id} {led[0]}".'


def takes_leaders(unit: Unit) -> bool:
    return unit.kind in ("irregulars", "team") and bool(unit.men)


def check(ctx: Context, draft: Sequence[Sealed], whole: bool) -> None:
    force = ForceList(ctx.data, ctx.settings, ctx.side, draft)
    if not Errata.of(ctx.rules).group_titles and any(isinstance(line, Group) and line.title for line in draft):
        raise Illegal("Under this game's revision of the rules a group has no title.")
    for fault in force.faults():
        raise Illegal(fault)
    if whole and (ends := list(force.unfinished())):
        raise Illegal(" ".join(ends))


def muster(ctx: Context, drafts: Mapping[str, Sequence[Sealed]]) -> None:
    """Creates both forces from the sealed lists, announces any helicopter (L422), and rolls for the press (L549)."""
    state = ctx.state
    lists = {side: ForceList(ctx.data, ctx.settings, side, drafts[side]) for side in (US, SNA)}
    for side, force in lists.items():
        state.units += force.units()
        state.bought[side], state.used[side] = [item.id for item in force.items], []
    state.stage = "start"
    ctx.heading("Before the battle")
    men = sum(unit.figures for unit in state.units if unit.side == US and not unit.item)
    gap = ctx.data.forces.gap(short=lists[US].short)
    ctx.tell(f"The Ranger platoon has {counted(lists[US].squads, 'squad')}, {men} men. The rating gap is {gap}.")
    if any(unit.kind == "helicopter" for unit in state.units):
        ctx.tell("The US has a sniper in a helicopter.")
    if ctx.consult("press", owner=NOBODY) == "present":
        state.press = "present"
