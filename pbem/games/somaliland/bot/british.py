"""Britain: hold the passes, fall back before the line is cut, and evacuate."""

from collections.abc import Iterator, Sequence

from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.bot import aircraft, fronts, raids, tactics
from pbem.games.somaliland.model.board import MP, Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, spelled
from pbem.games.somaliland.model.state import Piece, Stage, Zoc
from pbem.games.somaliland.rules import (
    air,
    attackers,
    attrition,
    command,
    evacuation,
    paths,
    recovery,
    reinforcements,
    stacking,
    standing,
    supply,
)
from pbem.games.somaliland.rules.pace import pace_of
from pbem.games.somaliland.rules.stacking import strength
from pbem.games.somaliland.ui import candidates
from pbem.games.somaliland.ui.candidates import short_names

_GOOD_ATTACK = 12
_SAFE_AT_SEA = 0.3
"""The VP that Italy may expect from a raid on the ships, above which they stay in port."""
_STRONG = 12
"""A column of more than this strength can storm Berbera."""


def preferred_orders(g: Game) -> Iterator[Order]:
    match g.step.stage:
        case Stage.SETUP:
            yield from tactics.choose_tops(g, BRITISH)
        case Stage.ACTIONS:
            yield from _standing_orders(g)
            yield from _split_rearguard(g)
            yield from _act(g)
        case Stage.DEFEND:
            yield from tactics.defend(g, BRITISH)
        case Stage.CONTACT:
            yield orders.Stop()
        case Stage.ADVANCE:
            yield orders.Stay()
        case Stage.OOS_MOVES:
            yield from _seek_supply(g)
        case Stage.EMBARK:
            leaving = _to_embark(g)
            yield orders.Embark(spelled(leaving)) if leaving else orders.EmbarkNone()


def _standing_orders(g: Game) -> Iterator[Order]:
    """Answers the end-of-turn questions beforehand, so that the opponent is not kept waiting. `ask` is respected."""
    given = g.forces[BRITISH].standing
    leaving = _to_embark(g) if g.tracks.evacuation_turn else []
    embark = ("order", *(unit.id for unit in leaving)) if leaving else ("none",)
    # Each turn's materiel roll is worth more than that turn's VP for Berbera, once the last battalion has landed.
    answers = {"evacuate": ("turn", "3"), "embark": embark, "oos": ("supply",), "airfields": ("hit",)}
    for topic, value in answers.items():
        if given.get(topic) not in (value, (standing.ASK,)):
            yield orders.Set(topic, value)


def _should_leave(g: Game, unit: Piece, threats: Sequence[fronts.Front]) -> bool:
    """A battalion at sea is a VP saved, and Europeans are dear; but each turn that Berbera holds is worth two."""
    if not g.tracks.evacuation_turn or not evacuation.capacity(g):
        return False
    if not unit.is_battalion:
        return _saves_its_battalion(g, unit)
    nearest = _turns_left(threats)
    if unit.counter.european:
        return nearest <= 2
    return unit.strength <= 1 + (nearest == 0) or g.tracks.turn == g.components.turns


def _turns_left(threats: Sequence[fronts.Front]) -> int:
    """Until a column that could storm Berbera reaches it."""
    return min((front.turns for front in threats if front.weight > _STRONG), default=9)


def _split_rearguard(g: Game) -> Iterator[Order]:
    """A split battalion is lost only with its last company, so one can sail while the others hold Berbera."""
    force, garrison = g.forces[BRITISH], g.at(g.board.berbera, BRITISH)
    able = [unit for unit in garrison if reinforcements.can_split(g, unit) and unit.strength > 1]
    in_time = g.tracks.evacuation_turn and evacuation.capacity(g) and g.tracks.turn + 1 < g.components.turns
    if able and in_time and not force.queued and _turns_left(fronts.fronts(g)) <= 2:
        unit = min(able, key=lambda unit: unit.strength)
        if len(stacking.slots(garrison)) + unit.strength - 1 <= stacking.LIMIT + evacuation.capacity(g):
            yield orders.Next(orders.Split(unit.counter.spelling))


def _saves_its_battalion(g: Game, unit: Piece) -> bool:
    """Whether it is the company to embark, of a split battalion that has none at sea yet."""
    companies = g.forces[BRITISH].splits.get(unit.counter.parent, ())
    if not companies or any(company in g.tracks.evacuated for company in companies):
        return False
    return unit is min(g.on_map(BRITISH, companies), key=lambda each: fronts.walk_cost(g, g.board.berbera, each.place))


def _to_embark(g: Game) -> list[Piece]:
    threats = fronts.fronts(g)
    garrison = [piece for piece in g.at(g.board.berbera, BRITISH) if piece.fights]
    leaving = [unit for unit in evacuation.can_embark(g) if _should_leave(g, unit, threats)][: evacuation.capacity(g)]
    if g.tracks.turn == g.components.turns:
        return leaving
    doomed = any(front.turns == 0 and front.weight > _STRONG for front in threats)
    for unit in reversed(list(leaving)):
        staying = strength(garrison) - strength(leaving)
        must_go = (doomed and unit.counter.european) or (staying and not unit.is_battalion)
        if staying < _guard_needed(threats) and not must_go:
            leaving.remove(unit)
    return leaving


def _guard_needed(threats: Sequence[fronts.Front]) -> int:
    """Enough in Berbera that no column can simply walk in."""
    return min(max((front.weight // 2 + 1 for front in threats if front.turns <= 2), default=0), 3)


def _act(g: Game) -> Iterator[Order]:
    pool = candidates.usable(g, BRITISH)
    if not g.activation.fighting and g.activation.thirds:
        yield from raids.preferred_orders(g, pool)
        yield from _deploy(g, pool)
        yield from _bomb(g)
        for unit in by_rank(pool):
            if unit.ch and not recovery.why_not_replace(g, unit):
                yield orders.Replace(spelled([unit]))
    yield from _shell_from_the_sea(g)
    for place in candidates.targets_near(g, BRITISH, pool):
        units = candidates.best_attack(g, place, pool)
        if strength(units) and tactics.worth(g, units, place) >= _GOOD_ATTACK:
            yield orders.Attack(place, short_names(g, units))
    yield from tactics.owed_attacks(g, BRITISH)
    yield from tactics.choose_tops(g, BRITISH)
    yield orders.Done()


def _deploy(g: Game, pool: Sequence[Piece]) -> Iterator[Order]:
    berbera, threats = g.board.berbera, fronts.fronts(g)
    regulars = candidates.groups_of(
        [piece for piece in g.forces[BRITISH].land() if not piece.is_native and not piece.oos]
    )
    fighters = [group for group in regulars if strength(group)]
    # Every hit on a European unit is a VP, so the Black Watch guards the port until somebody else can.
    home = [group for group in fighters if group[0].counter.european or _should_leave(g, group[0], threats)]
    guard = sum(strength(group) for group in home if not _should_leave(g, group[0], threats))
    for group in sorted(
        fighters, key=lambda group: fronts.walk_cost(g, berbera, group[0].place) - 2 * MP * strength(group)
    ):
        if guard < _guard_needed(threats) and group not in home and not g.fort(group[0].place):
            home.append(group)
            guard += strength(group)
    posts = fronts.assign(g, [group for group in fighters if group not in home], threats)
    posts = [(group, berbera if fronts.is_outflanked(g, goal, threats) else goal) for group, goal in posts]
    if _turns_left(threats) <= 1:  # Whoever is still ashore when Berbera falls is lost, so battalions come in.
        posts = [(group, berbera if group[0].is_battalion else goal) for group, goal in posts]
    # Guns go where most of the infantry does. The rest stay in Berbera, where any unit prevents a surrender.
    strongpoint = max(posts, key=lambda post: strength(g.at(post[1], BRITISH)), default=([], berbera))[1]
    others = [
        (group, strongpoint if group[0].counter.bombard else berbera) for group in regulars if not strength(group)
    ]
    finder, lines = paths.PathFinder(g, BRITISH), supply.Lines(g, BRITISH)

    def appeal(group: list[Piece], goal: Place, place: Place) -> int:
        friends = strength(p for p in g.at(place, BRITISH) if p not in group)
        if strength(group):
            exposed = strength(group) < 2 and finder.zones.get(place) is Zoc.HARD
        else:
            exposed = place != berbera and any(
                g.board.distance(place, enemy) <= 5 for enemy in g.forces[ITALIAN].stacks
            )
        distance = fronts.walk_cost(g, goal, place) + 2 * MP * (place != goal)
        return g.board.ground[place].drm - distance - 8 * MP * (exposed and not friends)

    for group, goal in (*((group, berbera) for group in home), *posts, *others):
        here = group[0].place
        if not all(piece in pool and not piece.moved and pace_of(g, piece, group) for piece in group):
            continue
        if command.cost(g, group) > g.activation.thirds or (here == goal and not lines.why_cut(group[0])):
            continue
        staying = appeal(group, goal, here) - 9 * MP * bool(lines.why_cut(group[0]))
        options = sorted((-appeal(group, goal, place), path) for place, path in finder.reach(group).items())
        for worth, path in options:
            if -worth <= staying:
                break
            if (
                not g.holds(ITALIAN, path[-1])
                and stacking.has_room(g, path[-1], group)
                and not lines.why_cut(group[0], path[-1])
            ):
                yield orders.Move(short_names(g, group), path)
                break


def _dangerous(g: Game) -> list[Place]:
    """Strong Italian stacks that have yet to act this turn, where BH will slow or blunt them, the nearest first."""
    stacks = g.forces[ITALIAN].stacks
    return [
        place
        for place in candidates.nearest_enemies(g, BRITISH)
        if tactics.guess(g, ITALIAN, place) >= 6
        and not any(p.fights and (p.spent or p.bh > 2) for p in stacks[place].pieces)
    ]


def _bomb(g: Game) -> Iterator[Order]:
    """Guns wait for defensive fire, which ignores terrain. Aircraft go for a stack about to attack."""
    if g.forces[BRITISH].air_losses % 2:
        return  # The next loss would cost a VP.
    own = attackers.by_hex([piece for piece in g.forces[BRITISH].land() if piece.is_battalion])
    points = air.largest_mission(g, BRITISH, g.activation.thirds)
    for place in _dangerous(g)[:1] if points > 1 else ():
        if any(near in own for near in g.board.neighbours[place]):
            yield orders.Air(points, place)


def _shell_from_the_sea(g: Game) -> Iterator[Order]:
    """The ships keep together, so that their AA adds up, and go only where that is enough."""
    board, fleet = g.board, g.forces[BRITISH].ships
    ships = [ship for ship in fleet if command.can_act(g, ship)]
    if not ships:
        return
    unmoved = [ship for ship in fleet if ship in ships and not ship.moved]

    def can_lie(place: Place) -> bool:
        coming = [ship for ship in fleet if ship.place != place]
        able = all(ship in unmoved for ship in coming) and command.cost(g, coming) <= g.activation.thirds
        return able and (place == board.berbera or aircraft.danger(g, fleet, place) <= _SAFE_AT_SEA)

    def sail(place: Place) -> Iterator[Order]:
        yield from (orders.Move(spelled([ship]), (place,)) for ship in fleet if ship.place != place)

    if _turns_left(fronts.fronts(g)) <= 1:  # Unspent in port, they fire on whoever attacks it.
        yield from sail(board.berbera) if can_lie(board.berbera) else ()
        return
    targets = [place for place in _dangerous(g) if board.is_water(place)]
    for target in sorted(targets, key=lambda place: fronts.walk_cost(g, board.berbera, place)):
        stations = [place for place in board.neighbours[target] if board.is_water(place) and can_lie(place)]
        if stations:
            station = max(stations, key=lambda place: (sum(ship.place == place for ship in fleet), place))
            yield from sail(station)
            yield from (orders.Bombard(target, spelled(firers)) for firers in (ships, ships[:1]))
    for place, here in attackers.by_hex(fleet).items():
        if aircraft.danger(g, here, place) > _SAFE_AT_SEA:
            yield from sail(board.berbera) if can_lie(board.berbera) else ()


def _seek_supply(g: Game) -> Iterator[Order]:
    lines = supply.Lines(g, BRITISH)
    for group in candidates.unsupplied_groups(g, BRITISH):
        if path := attrition.way_to_supply(g, group, lines):
            yield orders.Move(short_names(g, group), path)
    yield orders.Done()
