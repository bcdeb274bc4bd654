"""Sections 5.1 and 6: which paths a group may take. All of it follows from what the mover can see."""

import heapq
from collections.abc import Sequence
from operator import add, le

from pbem.engine.errors import Illegal
from pbem.games.somaliland import stacking, zoc
from pbem.games.somaliland.board import Place, points
from pbem.games.somaliland.counters import BRITISH, ITALIAN, Mode, Side
from pbem.games.somaliland.game import Game
from pbem.games.somaliland.pace import Pace, pace_of
from pbem.games.somaliland.state import Leg, Piece, Zoc
from pbem.games.somaliland.wording import listed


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
    friends = any(piece.is_ground and piece not in group for piece in g.at(place, side))
    return Leg(origin, place, zoc.against(g, side, place), friends)


def is_bypass(g: Game, group: Sequence[Piece], place: Place) -> bool:
    return place == g.board.special.bypass_hex and group[0].side is ITALIAN


def check(g: Game, group: Sequence[Piece], path: Sequence[Place], walked: Sequence[Leg] = ()) -> None:
    """Refuses a path that any member cannot take, after the steps that it has already `walked` in this move."""
    board, side, here = g.board, group[0].side, group[0].place
    speeds = paces(g, group)
    legs = list(walked)
    whole_move = len(path) == 1 and not walked
    for place in path:
        if legs and legs[-1].zoc is Zoc.HARD:
            raise Illegal(f"The move must stop in {here}, which is in a hard ZoC (rule 5.1).")
        if legs and is_bypass(g, group, here):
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
        if step.zoc is Zoc.HARD and zoc.against(g, side, here) is Zoc.HARD:
            raise Illegal(f"No unit can step from one hard ZoC ({here}) straight into another ({place}) (rule 5.1).")
        if place in board.neighbours[here]:
            for piece, pace in zip(group, speeds, strict=True):
                _check_cost(g, piece, pace, legs, step, whole_move)
        legs.append(step)
        here = place
    stacking.expect_room(g, here, group)


def _check_cost(g: Game, piece: Piece, pace: Pace, legs: Sequence[Leg], step: Leg, whole_move: bool) -> None:
    cost = pace.cost(step)
    if cost is None:
        terrain = g.board.ground[step.place].terrain
        raise Illegal(f"{piece.name} cannot enter {step.place}: {terrain} is closed to it (rule 6, terrain chart).")
    left = max(pace.allowance - pace.spent(legs), 0)
    if cost > left and not whole_move:  # 6.1: one hex is always within reach.
        instead = [
            place
            for place in pace.steps[step.origin]
            if not g.holds(piece.side.enemy, place) and (pace.cost(leg(g, [piece], step.origin, place)) or 0) <= left
        ]
        advice = (
            f"From {step.origin} it can reach {listed(instead, 'or')}." if instead else f"It can get to {step.origin}."
        )
        raise Illegal(
            f"{piece.name} cannot enter {step.place}: it needs {points(cost)} MP and has {points(left)} left (rule 6). "
            + (advice if legs else "As its whole move it could (rule 6.1).")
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


Path = tuple[Place, ...]


class Survey:
    """Where one side's groups can go, as the map stands. It answers many searches for the price of one look."""

    def __init__(self, g: Game, side: Side) -> None:
        self._g = g
        self._enemy = g.forces[side.enemy].stacks
        self._zones = zoc.field(g, side)
        self._bypass = g.board.special.bypass_hex if side is ITALIAN else ""
        self._found: dict[object, dict[Place, Path]] = {}

    def reach(self, group: Sequence[Piece], walked: Sequence[Leg] = ()) -> dict[Place, Path]:
        """The cheapest path to each place that the group can get to, stacking apart. None leads through the bypass."""
        start = group[0].place
        # Of the members that pay the same prices, only the slowest matters.
        slowest: dict[tuple[int, bool], Pace] = {}
        for pace in sorted(paces(self._g, group), key=lambda pace: pace.allowance - pace.spent(walked)):
            slowest.setdefault((id(pace.steps), pace.gun), pace._replace(allowance=pace.allowance - pace.spent(walked)))
        key = (start, bool(walked), *sorted((*kind, pace.allowance) for kind, pace in slowest.items()))
        if key not in self._found:
            self._found[key] = self._search(group, list(slowest.values()), fresh=not walked)
        return self._found[key]

    def _search(self, group: Sequence[Piece], speeds: list[Pace], *, fresh: bool) -> dict[Place, Path]:
        g, enemy, zones = self._g, self._enemy, self._zones
        side, start = group[0].side, group[0].place
        first, *others = speeds
        found: dict[Place, Path] = {}
        whole_moves: dict[Place, Path] = {}
        # Members pay different prices, so a dearer path may be the only one that all can afford further on.
        known: dict[Place, list[list[int]]] = {}
        frontier: list[tuple[int, Path, list[int]]] = [(0, (), [0] * len(others))]
        while frontier:
            spent, path, spent_by_others = heapq.heappop(frontier)
            here = path[-1] if path else start
            if here in known and (not others or any(all(map(le, old, spent_by_others)) for old in known[here])):
                continue
            known.setdefault(here, []).append(spent_by_others)
            found.setdefault(here, path)
            pinned = zones.get(here) is Zoc.HARD
            if (path or not fresh) and (pinned or here == self._bypass):
                continue
            for place, cost in first.steps[here].items():
                if place in enemy or (place in known and not others):
                    continue
                entering = zones.get(place)
                if pinned and entering is Zoc.HARD:
                    continue
                after, affordable = spent_by_others, True
                if entering or others:
                    step = Leg(here, place, entering or Zoc.NONE, place != start and g.garrisons(side, place))
                    costs = [price for pace in speeds if (price := pace.cost(step))]
                    if len(costs) < len(speeds):
                        continue
                    cost, after = costs[0], list(map(add, spent_by_others, costs[1:]))
                    affordable = all(used <= pace.allowance for used, pace in zip(after, others, strict=True))
                if affordable and spent + cost <= first.allowance:
                    heapq.heappush(frontier, (spent + cost, (*path, place), after))
                elif fresh and not path:
                    whole_moves[place] = (place,)  # 6.1
        for place in g.board.links.get(start, ()) if fresh else ():
            if place not in enemy or g.board.is_box(place):
                whole_moves[place] = (place,)
        del found[start]
        return found | {place: path for place, path in whole_moves.items() if place not in found}


def reach(g: Game, group: Sequence[Piece], walked: Sequence[Leg] = ()) -> dict[Place, Path]:
    return Survey(g, group[0].side).reach(group, walked)
