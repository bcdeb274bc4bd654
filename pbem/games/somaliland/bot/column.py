"""One Italian column's plan for the turn: whom to attack, where to march, and where its HQ should stand."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import msgspec

from pbem.games.somaliland.bot import guard, tactics
from pbem.games.somaliland.bot.fronts import FAR, walk_cost
from pbem.games.somaliland.model.board import MP, GameMap, Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Kind, Mode
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import THIRDS, Leg, Piece, Zoc
from pbem.games.somaliland.rules import admin, attackers, command, paths, stacking, supply
from pbem.games.somaliland.rules.paths import Path
from pbem.games.somaliland.rules.stacking import strength
from pbem.games.somaliland.ui import candidates

_LOOKS = 7
_SMALL = 3
"""The strength that a column can spare for guarding its line."""
_HUNT = 150
"""The worth of driving off natives that threaten a line: as much as a brigade's whole march."""


@dataclass
class Assault:
    """A planned attack."""

    target: Place
    worth: int
    units: list[Piece]
    approaches: list[tuple[list[Piece], Path]] = field(default_factory=list)
    """The groups that must first move up."""


@dataclass
class PlannedMove:
    group: list[Piece]
    path: Path
    worth: int


@lru_cache(maxsize=256)
def _area(board: GameMap, hq_place: Place, mode: Mode, blocked: frozenset[Place]) -> Mapping[Place, int]:
    return board.leading_to([hq_place], mode, supply.REACH * MP, blocked)


class ColumnPlan:
    """Plans one HQ's column. The game's activation, real or supposed, must be that HQ's."""

    def __init__(self, g: Game, hq: Piece, watch: guard.Guard | None = None) -> None:
        self.g, self.hq = g, hq
        self.guard = watch or guard.Guard(g)
        self.members = guard.members(g, hq)
        self.usable = [piece for piece in self.members if command.can_act(g, piece)]
        self.finder = paths.PathFinder(g, ITALIAN)
        self.zones = self.finder.zones
        self.groups = self._without_escorts(candidates.groups_of([piece for piece in self.usable if not piece.moved]))
        """Those that are free to move."""
        self.lines = supply.Lines(g, ITALIAN)
        self._reaches: dict[str, Mapping[Place, Path]] = {}

    def _without_escorts(self, groups: list[list[Piece]]) -> list[list[Piece]]:
        """An HQ next to the enemy keeps a combat unit with it."""
        g, escorts = self.g, []
        for place in {hq.place for hq in command.hqs(g)}.intersection(self.zones):
            here = [group for group in groups if group[0].place == place and strength(group)]
            if here and strength(g.at(place, ITALIAN)) == sum(map(strength, here)):
                escorts.append(min(here, key=strength))
        return [group for group in groups if group not in escorts]

    @cached_property
    def raiders(self) -> list[Place]:
        """The enemy stacks that cut the HQ's line: those nearest the way back to an entry hex."""
        g, board = self.g, self.g.board
        if board.is_box(self.hq.place) or not self.lines.why_cut(self.hq):
            return []
        home = board.marches_to(g.tracks.entries.get(self.hq.column, self.hq.place), Mode.FOOT)
        way = board.marches_to(self.hq.place, Mode.FOOT)
        suspects = self.guard.line(self.hq).culprits() or g.forces[BRITISH].stacks
        return sorted(suspects, key=lambda place: (home.get(place, FAR) + way.get(place, FAR), place))[:1]

    @cached_property
    def goal(self) -> Place:
        g, board = self.g, self.g.board
        if self.raiders:
            return self.raiders[0]
        villages = [
            village
            for village in board.villages
            if g.tracks.control[village] is BRITISH
            and not board.is_box(village)
            and (not g.holds(BRITISH, village) or 2 * tactics.guess(g, BRITISH, village) < strength(self.members))
        ]
        income = sum(g.tracks.control[village] is ITALIAN for village in board.villages)
        if strength(self.members) > guard.LIGHT:
            return board.berbera
        near = [place for place in self.guard.wanted if walk_cost(g, place, self.hq.place) <= 10 * MP]
        if near:
            return min(near, key=lambda place: walk_cost(g, place, self.hq.place))
        if income >= admin.MOST_INCOME or not villages:
            return board.berbera
        return min(
            villages,
            key=lambda village: walk_cost(g, village, self.hq.place) + walk_cost(g, board.berbera, village) // 3,
        )

    def to_go(self, place: Place) -> int:
        """How far the goal is. A column tied to wheels counts their way too."""
        on_foot, by_road = self._ways
        walk = on_foot.get(place, FAR)
        if by_road is None:
            return walk
        return walk + (min(max(by_road[place] - walk // 2, 0) // 2, 3 * MP) if place in by_road else 4 * MP)

    @cached_property
    def _ways(self) -> tuple[Mapping[Place, int], Mapping[Place, int] | None]:
        board, wheeled = self.g.board, self.hq.counter.move is Mode.MOTORISED
        return board.marches_to(self.goal, Mode.FOOT), board.marches_to(self.goal, Mode.MOTORISED) if wheeled else None

    def _reach(self, group: list[Piece]) -> Mapping[Place, Path]:
        if group[0].id not in self._reaches:
            self._reaches[group[0].id] = self.finder.reach(group)
        return self._reaches[group[0].id]

    def area(self, hq_place: Place) -> Mapping[Place, int]:
        """The places that the HQ would supply from there."""
        return _area(self.g.board, hq_place, self.hq.counter.move, self.lines.blocked)

    def _stations(self) -> Iterator[tuple[Place, Path]]:
        """Where the HQ could go and still trace, the most advanced first. Few unguarded hexes are worth a look."""
        reach = {} if self.hq.moved else self.finder.reach([self.hq])
        for rank, place in enumerate(sorted((self.hq.place, *reach), key=lambda place: (self.to_go(place), place))):
            unguarded = not self.g.garrisons(ITALIAN, place)
            if unguarded and place != self.hq.place and (place in self.zones or rank > _LOOKS):
                continue
            if place == self.g.board.special.bypass_hex:
                continue
            if self.g.board.is_box(place) or self.raiders or not self.lines.why_cut(self.hq, place):
                yield place, reach.get(place, ())

    @cached_property
    def _ahead(self) -> Place:
        return next((place for place, _ in self._stations()), self.hq.place)

    @cached_property
    def fed(self) -> set[Place]:
        """Where a unit can end the turn and expect supply."""
        board = self.g.board
        return {*self.area(self._ahead), *self.area(self.hq.place), board.berbera, *board.neighbours[board.berbera]}

    def station(self, wary: bool = True) -> Path:
        """The HQ's move: first keep its units supplied, then in command and the HQ guarded, then get forward.

        Unless it is `wary` it overlooks what the British could do to it, which is slow to work out.
        """
        g, board, hq = self.g, self.g.board, self.hq
        options = []
        stacks = attackers.by_hex(self.members)
        for place, path in self._stations():
            if g.holds(BRITISH, place):
                continue
            score = 2 * min(strength(g.at(place, ITALIAN)), 8) + 6 * (place in board.routes) - self.to_go(place)
            for where, pieces in stacks.items():
                weight = strength(pieces) + len(pieces)
                supplied = where in self.area(place) or (not board.is_box(where) and self._at_entry(where))
                score += weight * (6 * supplied + (board.distance(place, where) <= hq.counter.range))
            options.append((score, place, path))
        at_stake, is_strong = 6 * (strength(self.members) + len(self.members)), strength(self.members) > guard.LIGHT
        best: tuple[int, Path] = (-FAR * FAR, ())
        for score, place, path in sorted(options, key=lambda option: -option[0]):
            if score <= best[0]:
                break
            loss = at_stake * self.guard.risk(hq, place) // 100 if wary and is_strong else 0
            loss += at_stake * (wary and self.guard.could_overrun(place))
            best = max(best, (score - loss, path), key=lambda option: option[0])
        return best[1]

    def _at_entry(self, place: Place) -> bool:
        board = self.g.board
        return any(board.distance(entry, place) <= 2 for entry in board.special.entry_hexes)

    def stranded(self) -> int:
        """The strength that would be out of supply if the turn ended now."""
        return strength(piece for piece in self.members if self.lines.why_cut(piece))

    def assault(self, thirds: int) -> Assault | None:
        """The best attack worth making with this many thirds of OP."""
        options = [option for target in self._targets() for option in self._assaults(target, thirds)]
        best = max(options, key=lambda option: option.worth, default=None)
        return best if best and best.worth > 0 else None

    def _targets(self) -> list[Place]:
        board = self.g.board
        places = {piece.place for piece in self.usable if piece.fights}
        return [
            target
            for target in self.g.forces[BRITISH].stacks
            if not board.is_box(target)
            and any(board.distance(place, target) <= 5 for place in places)
            and not attackers.why_not_target(self.g, ITALIAN, target)
        ]

    def _within(self, thirds: int, groups: Sequence[list[Piece]]) -> list[list[Piece]]:
        """The groups that the OP will pay for: the strongest, and the best armour as soon as there is infantry."""
        ranked = sorted(groups, key=lambda group: (group[0].counter.european, -strength(group)))
        armour = sorted((each for each in ranked if not strength(each)), key=lambda each: -each[0].counter.support)[:1]
        infantry = [group for group in ranked if strength(group)]
        chosen: list[list[Piece]] = []
        for group in (*infantry[:2], *armour, *infantry[2:]) if infantry else ():
            if command.cost(self.g, [piece for taken in (*chosen, group) for piece in taken]) <= thirds:
                chosen.append(group)
        return chosen

    def _assaults(self, target: Place, thirds: int) -> Iterator[Assault]:
        g, board = self.g, self.g.board
        head = min(self.to_go(piece.place) for piece in self.usable)
        in_the_way = self.to_go(target) <= head + MP or target in board.routes
        urgency = 3 if target in (self.goal, board.berbera, *self.guard.wanted) else 2 if in_the_way else 1
        able = attackers.able_to_attack(g, target, self.usable)
        for pool in ([p for p in able if not p.moved], *attackers.by_hex(able).values()):
            paid = [piece for group in self._within(thirds, candidates.groups_of(pool)) for piece in group]
            if strength(units := attackers.strongest(g, target, paid)):
                yield Assault(target, tactics.worth(g, units, target) * urgency // 2, units)
        stack = g.forces[BRITISH].stacks[target]
        if g.activation.fighting or not in_the_way or (not stack.unseen and stack.pieces and stack.pieces[0].is_native):
            return  # Natives run from a mere approach.
        movers = [group for group in self.groups if attackers.can_ever_attack(group[0])]
        for start in board.neighbours[target]:
            if start in self.fed and start != board.special.bypass_hex and not g.holds(BRITISH, start):
                option = self._from(start, target, [p for p in able if p.place == start], movers, thirds)
                if option:
                    option.worth = option.worth * urgency // 2
                    yield option

    def _from(
        self, start: Place, target: Place, present: list[Piece], movers: list[list[Piece]], thirds: int
    ) -> Assault | None:
        """An attack from one hex, by those in it and those that can get there without turning back."""
        g = self.g
        coming = [
            group
            for group in movers
            if group[0].place != start
            and self.to_go(start) <= self.to_go(group[0].place) + MP
            and target in g.board.steps(group[0].counter.move)[start]
            and start in self._reach(group)
        ]
        arriving: list[Piece] = []
        for group in sorted(coming, key=strength, reverse=True):
            if stacking.has_room(g, start, [*arriving, *group]):
                arriving += group
        chosen = self._within(
            thirds, [*candidates.groups_of(present), *(group for group in coming if group[0] in arriving)]
        )
        approaches = [(group, self._reach(group)[start]) for group in chosen if group[0].place != start]
        units = [piece for group in chosen for piece in group]
        if not approaches or not strength(units):
            return None
        supposed = [msgspec.structs.replace(unit, place=start) for unit in units]
        return Assault(target, tactics.worth(g, supposed, target) - 1, units, approaches)

    def hunts(self) -> Iterator[PlannedMove]:
        """Moves next to natives, which mostly flee for good. Cheap units chase any, and all chase a raider."""
        g = self.g
        for prey, stack in g.forces[BRITISH].stacks.items():
            if not any(piece.is_native and piece.id not in g.activation.tested for piece in stack.pieces):
                continue
            wanted = prey in self.guard.wanted
            options = [
                (command.cost(g, group), strength(group), place not in self.fed, len(path), path, group)
                for group in self.groups
                if attackers.can_ever_attack(group[0])
                and g.board.distance(group[0].place, prey) > 1
                and (wanted or command.cost(g, group) < THIRDS)
                for place in g.board.neighbours[prey]
                if (path := self._reach(group).get(place))
                and (place in self.fed or (wanted and strength(group) <= _SMALL))
                and (strength(group) or self.zones.get(place) is not Zoc.HARD)
                and stacking.has_room(g, place, group)
            ]
            if options:
                *_, path, group = min(options, key=lambda option: option[:-1])
                yield PlannedMove(group, path, _HUNT if wanted else _HUNT // 10)

    @cached_property
    def picket(self) -> PlannedMove | None:
        """The small unit that should hold a hex of the HQ's line against raiders. Its path is empty if it is there."""
        g, hq = self.g, self.hq
        if strength(self.members) <= guard.LIGHT:
            return None
        small = [group for group in self.groups if strength(group) <= _SMALL and attackers.can_ever_attack(group[0])]
        for group in small:
            here = group[0].place
            if len(g.at(here, ITALIAN)) == len(group) and here in self.area(self._ahead):
                if self.guard.depends_on(hq, self._ahead, here):
                    return PlannedMove(group, (), 0)
        for group in sorted(small, key=lambda group: (command.cost(g, group), group[0].counter.support)):
            places = self._reach(group).keys() & self.area(self._ahead).keys()
            safe = places if strength(group) else places - self.zones.keys()
            for post in self.guard.posts(hq, self._ahead, group[0], safe):
                return PlannedMove(group, self._reach(group)[post], _HUNT)
        return None

    def marches(self, busy: Sequence[Piece] = ()) -> list[PlannedMove]:
        """Each idle group's best move. The picket goes first, then infantry, which guns and armour move to join."""
        idle = [group for group in self.groups if not any(piece in busy for piece in group)]
        picket = self.picket if self.picket and self.picket.group in idle else None
        found = (self.march(group) for group in idle if picket is None or group != picket.group)
        onward = sorted(filter(None, found), key=lambda march: (not strength(march.group), -march.worth))
        return [picket, *onward] if picket and picket.path else onward

    def march(self, group: list[Piece], walked: Sequence[Leg] = ()) -> PlannedMove | None:
        g, here = self.g, group[0].place
        reach = self.finder.reach(group, walked)
        staying = self._appeal(group, here)
        ranked = sorted(
            (-self._appeal(group, place), len(path), path) for place, path in reach.items() if place in self.fed
        )
        for appeal, _, path in ranked:
            if -appeal <= staying:
                break
            if stacking.has_room(g, path[-1], group):
                weight = strength(group) + 2 * group[0].counter.bombard + group[0].counter.support
                return PlannedMove(
                    group, path, min(-appeal - staying, 6 * MP) * weight // (1 + group[0].counter.european)
                )
        return None

    def _appeal(self, group: list[Piece], place: Place) -> int:
        g, board = self.g, self.g.board
        appeal = -self.to_go(place) - (0 if place in self.fed else 4 * MP)
        if place == board.special.bypass_hex:
            appeal -= 2 * MP
        enemies = [near for near in board.neighbours[place] if g.holds(BRITISH, near)]
        friends = strength(piece for piece in g.at(place, ITALIAN) if piece not in group)
        if not strength(group):
            front = 2 * MP if enemies and group[0].counter.kind is Kind.ARTILLERY else 0
            return appeal + (min(friends, 9) // 3 + front if friends else -3 * MP - 9 * MP * bool(enemies))
        if g.tracks.control.get(place) is BRITISH:
            appeal += 2 * MP
        if board.is_box(place) and g.holds(BRITISH, place) and tactics.guess(g, BRITISH, place) > strength(group):
            appeal -= 9 * MP
        if enemies:
            outmatched = max(tactics.guess(g, BRITISH, near) for near in enemies) > strength(group) + friends
            appeal += -2 * MP if outmatched else MP
        brigade = group[0].counter.brigade
        return appeal + any(p.counter.brigade == brigade and p not in group for p in g.at(place, ITALIAN) if brigade)
