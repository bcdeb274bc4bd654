"""Britain in a battle: stands on an objective for as long as it pays, and then covers the next one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.bot import tactics
from pbem.games.somaliland.bot.fronts import FAR
from pbem.games.somaliland.model.board import MP, Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Mode
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, spelled
from pbem.games.somaliland.model.searches import outward
from pbem.games.somaliland.model.state import LandStack, Piece, Stage, Zoc
from pbem.games.somaliland.rules import (
    air,
    attackers,
    battles,
    command,
    odds,
    paths,
    recovery,
    stacking,
    standing,
    supply,
    zoc,
)
from pbem.games.somaliland.rules.pace import pace_of
from pbem.games.somaliland.rules.stacking import strength
from pbem.games.somaliland.ui import candidates
from pbem.games.somaliland.ui.candidates import short_names

VP = 60
"""All worths here are in sixtieths of a VP."""
SLIGHT = VP // 4
"""A gain too small to use a unit's turn on."""
_MARCH = 5 * MP
"""What the quickest Italian infantry covers in a move."""
_BERBERA = 30
"""What its fall is taken to cost, in whole VP."""

Posts = Mapping[Place, Sequence[Piece]]


def preferred_orders(g: Game) -> Iterator[Order]:
    if g.step.stage is not Stage.ACTIONS:
        return
    yield from _standing_orders(g)
    pool = candidates.usable(g, BRITISH)
    if not g.activation.fighting and g.activation.thirds:
        yield from _redeploy(g, pool)
        yield from _bomb(g)
        worn = (unit for unit in pool if unit.ch and not recovery.why_not_replace(g, unit))
        yield from (orders.Replace(spelled([unit])) for unit in worn if _is_last_activation(g))
    for place in candidates.targets_near(g, BRITISH, pool):
        units = candidates.best_attack(g, place, pool)
        if strength(units) and _counterattack(g, units, place) > SLIGHT:
            yield orders.Attack(place, short_names(g, units))
    yield from tactics.owed_attacks(g, BRITISH)
    yield orders.Done()


def _standing_orders(g: Game) -> Iterator[Order]:
    """By default a fort is held to the last man. Tied to the hex, `save` leaves it rather than lose a unit."""
    given = g.forces[BRITISH].standing
    for fort in g.forces[BRITISH].forts if given.get("defend") != (standing.ASK,) else ():
        if f"defend at {fort.place}" not in given:
            yield orders.Set("defend", ("save",), place=fort.place)


def _is_last_activation(g: Game) -> bool:
    return not g.tracks.sp


def _hit(g: Game, units: Sequence[Piece]) -> int:
    """What a CH on these British units gives Italy, in whole VP."""
    return battles.hit_value(g, BRITISH) + all(unit.counter.european for unit in units if unit.fights)


def _counterattack(g: Game, units: Sequence[Piece], place: Place) -> int:
    weighed, defence = odds.weigh(g, units, place), tactics.guess(g, ITALIAN, place)
    if not defence:
        return VP
    results, gain = tactics.exchanges(g, weighed, defence), battles.hit_value(g, ITALIAN)
    return sum(dealt * gain - suffered * _hit(g, units) for suffered, dealt in results) * VP // len(odds.FACES)


def _bomb(g: Game) -> Iterator[Order]:
    """Aircraft go for the strongest stack that can still attack this turn."""
    points = air.largest_mission(g, BRITISH, g.activation.thirds)
    stacks = g.forces[ITALIAN].stacks
    poised = [
        place
        for place in candidates.targets_near(g, BRITISH, g.forces[BRITISH].land())
        if any(piece.fights and not piece.spent and not piece.bh for piece in stacks[place].pieces)
    ]
    if poised and points > 1 and not _is_last_activation(g):
        yield orders.Air(points, max(poised, key=lambda place: tactics.guess(g, ITALIAN, place)))


def _redeploy(g: Game, pool: Sequence[Piece]) -> Iterator[Order]:
    """The moves that improve the position, the best first. A whole stack is tried as well as each part of it."""
    free = [piece for piece in pool if not piece.moved]
    parts = candidates.groups_of(free)
    wholes = [[piece for part in parts for piece in part if piece.place == place] for place in attackers.by_hex(free)]
    groups = [*parts, *(by_rank(whole) for whole in wholes if len(candidates.groups_of(whole)) > 1)]
    evaluator, finder = _Evaluator(g), paths.PathFinder(g, BRITISH)
    posts = evaluator.posts
    present, moves = evaluator.worth(posts), []
    for group in groups:
        if command.cost(g, group) > g.activation.thirds or not all(pace_of(g, piece, group) for piece in group):
            continue
        here = group[0].place
        left = [piece for piece in posts[here] if piece not in group]
        for place, path in finder.reach(group).items():
            if place in evaluator.sites and place != here and stacking.has_room(g, place, group):
                gain = evaluator.worth({**posts, here: left, place: [*posts.get(place, ()), *group]}) - present
                moves.append((gain - len(path) - command.cost(g, group), short_names(g, group), path))
    yield from (orders.Move(names, path) for gain, names, path in sorted(moves, reverse=True) if gain > SLIGHT)


class _Attack(NamedTuple):
    """What Italy can expect of its best attack on a stack."""

    cost: int
    falls: int
    """The chance that the stack must give up the hex, in sixtieths."""


class _Evaluator:
    """Values a British deployment, up to the end of Italy's next turn."""

    def __init__(self, g: Game) -> None:
        self.g, board = g, g.board
        self.objectives = battles.objectives(g)
        self.enemies = {place: tactics.guess(g, ITALIAN, place) for place in g.forces[ITALIAN].stacks}
        self.zones = zoc.field(g, BRITISH)
        self.turns_left = g.components.turns - g.tracks.turn
        self.posts = attackers.by_hex(g.forces[BRITISH].land())
        self.untaken = {each.at for each in self.objectives if not battles.is_taken(g, each)}
        self.is_scored_next = _is_last_activation(g)
        self.is_over = not self.turns_left and _is_last_activation(g)
        goals = [each.at for each in self.objectives]
        approaches = (near for goal in goals for near in board.neighbours[goal] if near in board.routes)
        self.sites = {*goals, *approaches, board.berbera}
        self._lines: dict[frozenset[Place], supply.Lines] = {}
        self.road = {place for place, _ in board.roads}
        self._reaches: dict[tuple[frozenset[Place], frozenset[Place]], Collection[Place]] = {}
        self._attacks: dict[tuple[Place, tuple[str, ...]], _Attack] = {}

    def worth(self, posts: Posts) -> int:
        total, turn = 0, self.g.tracks.turn
        held = {place: pieces for place, pieces in posts.items() if pieces}
        lines = self._supply(held)
        supplied = {place for place, pieces in held.items() if not lines.why_cut(pieces[0], place)}
        attacks = {place: self._attack_on(place, pieces) for place, pieces in held.items()}
        for objective in self.objectives:
            if strength(held.get(objective.at, ())) and objective.at in supplied:
                lasting = VP - attacks[objective.at].falls // 2
                total += objective.held_in(turn) * (VP if self.is_scored_next else lasting)
                total += objective.held_in(turn + 1) * lasting * bool(self.turns_left) // 2
        costs = sorted((attack.cost for attack in attacks.values()), reverse=True)
        total -= sum(cost // share for cost, share in zip(costs, (2, 3, 4), strict=False))
        for place, pieces in held.items():
            if place not in supplied and (self.turns_left or pieces[0].oos):
                total -= 2 * VP * strength(pieces)
            total -= sum(self._idleness(piece, place, pieces) for piece in pieces)
        if self.is_over:
            return total
        firm = {place: pieces for place, pieces in held.items() if 2 * attacks[place].falls < VP}
        return total - (self._exposure(held, held) + self._exposure(held, firm)) // 2

    def _exposure(self, held: Posts, blocking: Posts) -> int:
        """What Italy could walk into, or cut off, if only the `blocking` stacks stood in its way."""
        g, open_hexes = self.g, self._open_to_italy(blocking)
        total = sum(VP * each.taken for each in self.objectives if each.at in open_hexes and each.at in self.untaken)
        berbera = g.board.berbera
        if any(near in open_hexes for near in g.board.neighbours[berbera]):
            total += _BERBERA * VP // (1 + strength(held.get(berbera, ())) ** 3)
        to_go = g.board.marches_to(berbera, Mode.FOOT)
        deepest = min((to_go[place] for place in open_hexes if place in self.road), default=FAR)
        beyond = sum(strength(pieces) for place, pieces in held.items() if to_go.get(place, FAR) > deepest)
        return total + VP * beyond * bool(self.turns_left)

    def _supply(self, held: Posts) -> supply.Lines:
        """Only those friends matter that stand in an enemy ZoC."""
        g, contested = self.g, frozenset(place for place in held if place in self.zones)
        if contested not in self._lines:
            stacks = {place: LandStack(list(held[place]), held[place][0].id) for place in contested}
            self._lines[contested] = supply.Lines(g.with_force(BRITISH, stacks=stacks), BRITISH)
        return self._lines[contested]

    def _open_to_italy(self, held: Posts) -> Collection[Place]:
        """The hexes that Italian infantry could walk into, without a fight, in one move."""
        board = self.g.board
        battalions = frozenset(place for place, pieces in held.items() if zoc.projected(pieces) is Zoc.HARD)
        key = (frozenset(held), battalions)
        if key not in self._reaches:
            hard = {near for place in battalions for near in board.neighbours[place]}
            starts, steps = [place for place, size in self.enemies.items() if size], dict(board.steps(Mode.FOOT))
            for place in hard:  # A hard ZoC ends a move. One that begins there cannot go straight into another.
                steps[place] = {to: cost for to, cost in steps[place].items() if place in starts and to not in hard}
            self._reaches[key] = dict(outward(starts, steps, _MARCH, {*held, board.special.bypass_hex}))
        return self._reaches[key]

    def _attack_on(self, place: Place, pieces: Sequence[Piece]) -> _Attack:
        key = (place, tuple(sorted(piece.id for piece in pieces)))
        if key not in self._attacks:
            self._attacks[key] = _Attack(0, 0) if self.is_over else self._weigh(place, pieces)
        return self._attacks[key]

    def _weigh(self, place: Place, pieces: Sequence[Piece]) -> _Attack:
        """By the two strongest stacks beside it, or the strongest that can come up, after a bombardment."""
        g, defence, distances = self.g, strength(pieces), self.g.board.distances(place)
        beside = sorted(size for at, size in self.enemies.items() if distances[at] == 1)
        approach = self._open_to_italy(self.posts)
        coming = any(near in approach for near in g.board.neighbours[place])
        near = (size for at, size in self.enemies.items() if coming and distances[at] <= _MARCH // MP)
        attack = max(sum(beside[-2:]), max(near, default=0))
        if not defence:
            return _Attack(VP * len(pieces), VP) if attack else _Attack(0, 0)
        guns = sum(piece.counter.bombard for piece in pieces)
        modifier = 1 - g.board.ground[place].drm - guns // 2
        weighed = odds.CombatOdds(attack, defence, None, ((modifier, ""),), g.fort_value(place))
        results = tactics.exchanges(g, weighed, defence)
        cost = sum(dealt * _hit(g, pieces) - suffered * battles.hit_value(g, ITALIAN) for suffered, dealt in results)
        falls = sum(dealt >= defence for _, dealt in results)
        return _Attack(max(cost, 0) * VP // len(odds.FACES), falls * VP // len(odds.FACES))

    def _idleness(self, piece: Piece, place: Place, company: Sequence[Piece]) -> int:
        """Draws units toward the objectives, and guns to the infantry."""
        board = self.g.board
        if not piece.fights:
            return SLIGHT * 2 * (not strength(company) and place != board.berbera)
        goals = [each.at for each in self.objectives if not self.g.holds(ITALIAN, each.at)] or [board.berbera]
        return min(board.distance(goal, place) for goal in goals) * piece.strength * MP
