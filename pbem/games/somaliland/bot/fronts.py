"""Where the British should stand: one post across each Italian column's road to Berbera."""

from collections.abc import Sequence
from dataclasses import dataclass

from pbem.games.somaliland.bot import tactics
from pbem.games.somaliland.model.board import MP, Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Mode
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Piece
from pbem.games.somaliland.rules.stacking import strength

FAR = 999
MARCH = 4 * MP
"""What infantry covers in a turn."""


@dataclass
class Front:
    """One Italian column's advance on Berbera, as Britain sees it."""

    leader: str
    """The HQ, if Italy has any."""
    road: list[Place]
    """From the column's head, which is not included, to Berbera."""
    weight: int
    turns: int
    """Until the column reaches Berbera, if nothing stops it."""
    held_by: int = 0


def walk_cost(g: Game, goal: Place, place: Place) -> int:
    """What it costs to walk from the place to the goal, in half MP."""
    return g.board.marches_to(goal, Mode.FOOT).get(place, FAR)


def fronts(g: Game) -> list[Front]:
    """A stack is taken to belong to the nearest HQ. The most pressing front comes first."""
    board, stacks = g.board, g.forces[ITALIAN].stacks
    hqs = [piece for piece in g.forces[ITALIAN].land() if piece.is_hq]
    columns: dict[str, list[Place]] = {}
    for place, stack in stacks.items():
        if stack.zoc:
            hq = min(hqs, key=lambda hq: board.distance(hq.place, place), default=None)
            columns.setdefault(hq.id if hq else "", []).append(place)
    found = []
    for leader, places in columns.items():
        head = min(places, key=lambda place: (walk_cost(g, board.berbera, place), place))
        wheeled = any(hq.id == leader and hq.counter.move is Mode.MOTORISED for hq in hqs)
        weight = max(sum(tactics.guess(g, ITALIAN, place) for place in places), 30 * wheeled)
        found.append(Front(leader, _road(g, head, wheeled), weight, walk_cost(g, board.berbera, head) // MARCH))
    return sorted(found, key=lambda front: front.turns)


def _road(g: Game, head: Place, wheeled: bool) -> list[Place]:
    board = g.board
    mode = Mode.MOTORISED if wheeled and head in board.marches_to(board.berbera, Mode.MOTORISED) else Mode.FOOT
    to_go, steps = board.marches_to(board.berbera, mode), board.steps(mode)
    road = [head]
    while road[-1] != board.berbera:
        here = road[-1]
        exits = {**steps[here], **dict.fromkeys(board.links.get(here, ()), MARCH)}
        nearer = [place for place in exits if to_go.get(place, FAR) < to_go.get(here, FAR)]
        if not nearer:
            break
        road.append(min(nearer, key=lambda place: (exits[place] + to_go[place], place not in board.routes, place)))
    return [place for place in road[1:] if not g.holds(ITALIAN, place) and not board.is_box(place)] or [board.berbera]


def post(g: Game, front: Front, place: Place) -> Place:
    """The best hex of the road for a unit now at `place`: strong ground, well forward, that it can reach in time."""

    def merit(at: int) -> int:
        where = front.road[at]
        ground = g.board.ground[where]
        late = max(walk_cost(g, where, place) - MARCH - at * MP, 0)
        exposed = max(walk_cost(g, g.board.berbera, where) - 13 * MP, 0)
        cover = 8 * g.fort_value(where) + 3 * ground.drm + 2 * ("pass" in ground.features)
        return cover - at - 2 * late - 2 * exposed

    return front.road[max(range(len(front.road)), key=merit)]


def assign(g: Game, groups: Sequence[list[Piece]], threats: Sequence[Front]) -> list[tuple[list[Piece], Place]]:
    """Each group's post. The strongest choose first, going where the need is greatest and the way is short."""
    posts: list[tuple[list[Piece], Place]] = []
    free = []
    for group in sorted(groups, key=lambda group: -strength(group)):
        here = group[0].place
        front = _front_held(g, group, threats)
        if front and not any(post == here and strength(other) > 1 for other, post in posts if strength(group) > 1):
            front.held_by += strength(group)
            posts.append((group, here))
        else:
            free.append(group)
    for group in free:
        here = group[0].place

        def need(front: Front, here: Place = here) -> int:
            journey = walk_cost(g, post(g, front, here), here) // MP
            return 10_000 * (front.weight + 6) // ((front.turns + 2) * (front.held_by + 1) * (journey + 4))

        front = max(threats, key=need, default=None)
        if front:
            front.held_by += strength(group)
        posts.append((group, post(g, front, here) if front else g.board.berbera))
    return posts


def _front_held(g: Game, group: Sequence[Piece], threats: Sequence[Front]) -> Front | None:
    """The front that a group is blocking from a fort or a pass. Such ground is not given up for a guess."""
    board, here = g.board, group[0].place
    if not g.fort_value(here) and "pass" not in board.ground[here].features:
        return None
    ahead = [front for front in threats if len(front.road) + 1 >= board.distance(board.berbera, here)]
    near = [front for front in ahead if any(board.distance(here, place) <= 2 for place in front.road)]
    return max(near, key=lambda front: (here in front.road, front.weight), default=None)


def is_outflanked(g: Game, place: Place, threats: Sequence[Front]) -> bool:
    """Whether a strong column is so near Berbera that troops here must start back."""
    home = walk_cost(g, g.board.berbera, place) // MARCH
    garrison = strength(g.at(g.board.berbera, BRITISH))
    return any(front.turns < home and front.weight > 3 * (front.held_by + garrison) for front in threats)
