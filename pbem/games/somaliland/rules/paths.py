"""Sections 5.1 and 6: which paths a group may take. All of it follows from what the mover can see."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from heapq import heappop, heappush
from operator import add, le

import msgspec

from pbem.engine.errors import Illegal
from pbem.games.somaliland.model.board import Place, points
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Mode, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.searches import within
from pbem.games.somaliland.model.state import HARD, NO_ZOC, SOFT, Leg, Piece
from pbem.games.somaliland.model.wording import listed
from pbem.games.somaliland.rules import disclosure, stacking, zoc
from pbem.games.somaliland.rules.pace import Pace, pace_of

Path = tuple[Place, ...]


def paces(g: Game, group: Sequence[Piece]) -> list[Pace]:
    unsupplied = g.state.activation is not None and g.activation.free
    found = []
    for piece in group:
        pace = pace_of(g, piece, group, unsupplied=unsupplied)
        if pace is None:
            if piece.counter.move is Mode.CARRIED:
                raise Illegal(f"{piece.name} moves only together with a Camel Corps company (rule 6).")
            raise Illegal(
                f"{piece.name} cannot move" + (" without supply (rule 8.4.1)." if unsupplied else " (rule 6).")
            )
        found.append(pace)
    return found


def leg(g: Game, group: Sequence[Piece], origin: Place, place: Place) -> Leg:
    side = group[0].side
    zone, hqs_count = zoc.against(g, side, place), g.errata.hq_is_a_friendly_unit
    friends = bool(zone) and any((hqs_count or p.is_ground) and p not in group for p in g.at(place, side))
    return Leg(origin, place, zone, friends)


def is_bypass(g: Game, group: Sequence[Piece], place: Place) -> bool:
    return place == g.board.special.bypass_hex and group[0].side is ITALIAN


def check(g: Game, group: Sequence[Piece], path: Sequence[Place], walked: Sequence[Leg] = ()) -> None:
    """Refuses a path that any member cannot take, after the steps that it has already `walked` in this move."""
    board, side, here = g.board, group[0].side, group[0].place
    tested: dict[Pace, Piece] = {}
    for piece, pace in zip(group, paces(g, group), strict=True):
        tested.setdefault(pace, piece)  # Of those that move alike, the first stands for all.
    left = {pace: pace.allowance - pace.spent(walked) for pace in tested}
    last = walked[-1] if walked else None
    whole_move = len(path) == 1 and not walked
    for place in path:
        if last and last.zoc is HARD:
            raise Illegal(f"The move must stop in {here}, which is in a hard ZoC (rule 5.1).")
        if last and is_bypass(g, group, here):
            raise Illegal(f"A move into {here} ends there (rule 6.4.1).")
        if place in board.links.get(here, ()):
            if not whole_move:
                raise Illegal(f"Going from {here} to {place} is a whole move, begun in {here} (rule 6.2).")
        elif place not in board.neighbours[here]:
            raise Illegal(
                f"{place} is not next to {here} (rule 6). Name every place on the way, "
                f'or write "to {path[-1]}" for the cheapest path.'
            )
        if board.is_box(place):
            _check_box(g, group, place)
        elif g.holds(side.enemy, place):
            raise Illegal(f"{place} holds enemy pieces: it can be attacked, but not entered (rule 12).")
        step = leg(g, group, here, place)
        if step.zoc is HARD and zoc.against(g, side, here) is HARD:
            raise Illegal(f"No unit can step from one hard ZoC ({here}) straight into another ({place}) (rule 5.1).")
        if place in board.neighbours[here]:
            for pace, piece in tested.items():
                cost = pace.cost(step)
                if cost is None or (cost > left[pace] and not whole_move):  # 6.1: one hex is always within reach.
                    raise Illegal(_why_not_enter(g, piece, pace, step, max(left[pace], 0), first=not last))
                left[pace] -= cost
        if last and is_bypass(g, group, place) and g.errata.no_halt_in_full_hex:
            _check_bypass(g, group, here, place)
        last, here = step, place
    stacking.expect_room(g, here, group)


def _why_not_enter(g: Game, piece: Piece, pace: Pace, step: Leg, left: int, *, first: bool) -> str:
    """The refusal of a step that is closed to the piece, or costs more than it has left."""
    cost = pace.cost(step)
    if cost is None:
        terrain = g.board.ground[step.place].terrain
        return f"{piece.name} cannot enter {step.place}: {terrain} is closed to it (rule 6, terrain chart)."
    needed = points(cost)
    if not disclosure.is_told_around(g, piece.side, step.place):
        needed = f"at least {points(pace.steps[step.origin][step.place])}"
    instead = [
        place
        for place in pace.steps[step.origin]
        if not g.holds(piece.side.enemy, place) and (pace.cost(leg(g, [piece], step.origin, place)) or 0) <= left
    ]
    advice = f"From {step.origin} it can reach {listed(instead, 'or')}." if instead else f"It can get to {step.origin}."
    return f"{piece.name} cannot enter {step.place}: it needs {needed} MP and has {points(left)} left (rule 6). " + (
        "As its whole move it could (rule 6.1)." if first else advice
    )


def _check_bypass(g: Game, group: Sequence[Piece], origin: Place, bypass: Place) -> None:
    """R34, R35: every piece may fail its roll, and end its move in the hex before."""
    if not stacking.has_room(g, origin, group):
        raise Illegal(
            f"Whoever fails the roll for {bypass} stays in {origin}, which has no room for the group (rules 6.4.1 "
            "and 7). Try the bypass from another hex, or with fewer units."
        )


def _check_box(g: Game, group: Sequence[Piece], box: Place) -> None:
    side = group[0].side
    if side is BRITISH and box == g.board.special.entry_box:
        raise Illegal(f"{box} is Italian territory, closed to the British (rule 6.2).")
    if g.holds(side.enemy, box):
        if g.state.activation and g.activation.free:
            raise Illegal(f"Unsupplied pieces cannot enter {box} while the enemy holds it (rule 8.4.1).")
        if not any(piece.fights and not piece.is_native for piece in (*group, *g.at(box, side))):
            raise Illegal(f"The enemy holds {box}, so a combat unit that can attack must lead the way (rule 6.2.1).")


class PathFinder:
    """Finds where one side's groups can go. It reads the map once, for any number of searches."""

    def __init__(self, g: Game, side: Side) -> None:
        self._g, self._side = g, side
        self.zones = zoc.field(g, side)
        self._enemy = frozenset(g.forces[side.enemy].stacks)
        self._zoc = frozenset(self.zones)
        self._hard = frozenset([place for place, zone in self.zones.items() if zone is HARD])
        self._bypass = g.board.special.bypass_hex if side is ITALIAN else ""

    def reach(self, group: Sequence[Piece], walked: Sequence[Leg] = ()) -> Mapping[Place, Path]:
        """The cheapest path to each place that the group can get to, stacking apart. None leads through the bypass."""
        board, start = self._g.board, group[0].place
        left = paces(self._g, group)
        if walked:
            left = [Pace(pace.steps, pace.allowance - pace.spent(walked), pace.gun) for pace in left]
        speeds = _slowest(tuple(left))
        near = within(start, speeds[0].steps, speeds[0].allowance).union(board.neighbours[start])
        zones = near & self._zoc
        open_to_guns = zones if zones and any(pace.gun for pace in speeds) else ()
        friends = frozenset([place for place in open_to_guns if zoc.has_friend(self._g, self._side, place)])
        obstacles = _Obstacles(near & self._enemy, zones, zones & self._hard, friends, self._bypass)
        found = _cheapest_paths(start, speeds, obstacles, not walked)
        if walked or start not in board.links:
            return found
        links = (place for place in board.links[start] if place not in self._enemy or board.is_box(place))
        return {**found, **{place: (place,) for place in links if place not in found}}


@lru_cache(maxsize=256)
def _slowest(members: tuple[Pace, ...]) -> tuple[Pace, ...]:
    """Keeps only the slowest of the paces that have the same step costs."""
    slowest: dict[object, Pace] = {}
    for pace in sorted(members, key=lambda pace: pace.allowance):
        slowest.setdefault((pace.steps, pace.gun), pace)
    return tuple(slowest.values())


def reach(g: Game, group: Sequence[Piece], walked: Sequence[Leg] = ()) -> Mapping[Place, Path]:
    return PathFinder(g, group[0].side).reach(group, walked)


class _Obstacles(msgspec.Struct, frozen=True):
    """The enemy stacks, ZoC and friends within a group's reach."""

    enemy: frozenset[Place]
    zoc: frozenset[Place]
    hard_zoc: frozenset[Place]
    friends: frozenset[Place]
    """Where a gun would join a friendly unit (R28)."""
    bypass: Place


@lru_cache(maxsize=512)  # Few orders change what lies around a group.
def _cheapest_paths(start: Place, speeds: tuple[Pace, ...], around: _Obstacles, fresh: bool) -> Mapping[Place, Path]:
    """The cheapest path to each hex that all can reach. It takes no `Game`, so that it can be cached."""
    first, *others = speeds
    zoc, hard_zoc, allowances = around.zoc, around.hard_zoc, [pace.allowance for pace in others]
    found: dict[Place, Path] = {}
    whole_moves: dict[Place, Path] = {}
    # Members pay different prices, so a dearer path may be the only one that all can afford further on.
    known: dict[Place, list[list[int]]] = {}
    least: dict[Place, int] = {}
    frontier: list[tuple[int, Path, list[int]]] = [(0, (), [0] * len(others))]
    while frontier:
        spent, path, spent_by_others = heappop(frontier)
        here = path[-1] if path else start
        if here in found and (not others or _is_outdone(spent_by_others, known[here])):
            continue
        found.setdefault(here, path)
        if others:
            known.setdefault(here, []).append(spent_by_others)
        pinned = here in hard_zoc
        if (path or not fresh) and (pinned or here == around.bypass):
            continue
        closed = around.enemy | hard_zoc if pinned else around.enemy
        for place, cost in first.steps[here].items():
            if (place in found and (not others or _is_outdone(spent_by_others, known[place]))) or place in closed:
                continue
            after, affordable = spent_by_others, True
            if others or place in zoc:
                zone = SOFT if place in zoc else NO_ZOC  # Either kind costs the same.
                step = Leg(here, place, zone, place != start and place in around.friends)
                costs = [price for pace in speeds if (price := pace.cost(step))]
                if len(costs) < len(speeds):
                    continue
                cost, after = costs[0], list(map(add, spent_by_others, costs[1:]))
                affordable = all(map(le, after, allowances))
            total = spent + cost
            if not affordable or total > first.allowance:
                if fresh and not path:
                    whole_moves[place] = (place,)  # 6.1
            elif others or total <= least.get(place, total):
                least[place] = total
                heappush(frontier, (total, (*path, place), after))
    del found[start]
    return found | {place: path for place, path in whole_moves.items() if place not in found}


def _is_outdone(spent: list[int], earlier: list[list[int]]) -> bool:
    return any(all(map(le, old, spent)) for old in earlier)
