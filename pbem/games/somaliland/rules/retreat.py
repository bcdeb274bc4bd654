"""Section 12.3: holding or retreating. One answer settles the defender's whole combat."""

from collections.abc import Iterator, Sequence

from pbem.engine.errors import Illegal
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import MP, Place
from pbem.games.somaliland.model.counters import BRITISH, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, find, find_repeated
from pbem.games.somaliland.model.state import Piece, Stage, Zoc
from pbem.games.somaliland.model.wording import counted, named
from pbem.games.somaliland.rules import control, losses, stacking, stacks, zoc
from pbem.games.somaliland.rules.pace import pace_of
from pbem.games.somaliland.rules.paths import Path
from pbem.games.somaliland.rules.stacking import strength


def _strengths(g: Game) -> tuple[int, int]:
    """The most CH that the attacker and the defender could take."""
    attackers, _ = losses.owed(g, g.combat.side)
    defenders, _ = losses.owed(g, g.combat.side.enemy)
    return strength(attackers), strength(defenders)


def hits_if_held(g: Game) -> tuple[int, int]:
    """The attacker's and the defender's CH if the defender does not retreat."""
    return losses.exchange(g.combat.attacker_hits, g.combat.defender_hits, *_strengths(g))


def attacker_hits_before(g: Game, outstanding: int) -> int:
    """R99, R101 (!): what the attacker has taken when a CH falls due on a defender with this many outstanding."""
    return max(0, g.combat.attacker_hits - outstanding + 1)


def choice_points(g: Game) -> list[int]:
    """The numbers of outstanding CH at which the defender gets to choose, the earliest first."""
    combat = g.combat
    attack, defence = _strengths(g)
    return [
        outstanding
        for outstanding in range(combat.defender_hits, 0, -1)
        if combat.defender_hits - outstanding < defence and attacker_hits_before(g, outstanding) < attack
    ]


def survivors(g: Game, picks: Sequence[Piece]) -> list[Piece]:
    stack = g.at(g.combat.place, g.combat.side.enemy)
    return [piece for piece in stack if not piece.fights or picks.count(piece) < piece.strength]


def is_link(g: Game, path: Sequence[Place]) -> bool:
    return path[0] in g.board.links.get(g.combat.place, ())


def limit(g: Game, piece: Piece, company: Sequence[Piece]) -> int:
    """R102: the most hexes it can retreat: its allowance after BH, at least 1, supplied or not. 0 if immobile."""
    pace = pace_of(g, piece, company)
    return max(pace.allowance // MP, 1) if pace else 0


def why_not_follow(g: Game, piece: Piece, company: Sequence[Piece], path: Path, outstanding: int) -> str | None:
    pace = pace_of(g, piece, company)
    if pace is None:
        return f"{piece.name} cannot move (rule 12.3)."
    if (most := limit(g, piece, company)) < outstanding:
        return f"{piece.name} can retreat only {counted(most, 'hex')}, so more CH must be taken first (rule 12.3)."
    if not is_link(g, path):
        for origin, place in zip((g.combat.place, *path), path, strict=False):
            if place not in pace.steps[origin]:
                return f"{piece.name} cannot enter {place} (rule 12.3, terrain chart)."
    return None


def why_not_enter(g: Game, origin: Place, place: Place) -> str | None:
    """R42, R103: what is wrong with a step of the path, whoever takes it."""
    board, combat = g.board, g.combat
    start, side = combat.place, combat.side.enemy
    if origin == start and place in board.links.get(start, ()):
        if side is BRITISH and place == board.special.entry_box:
            return f"{place} is closed to the British (rule 6.2)."
    elif place not in board.neighbours[origin] or origin in board.links.get(start, ()):
        return f"A retreat cannot go from {origin} to {place} (rules 12.3 and 12.3.2)."
    elif (away := board.distances(start))[place] <= away[origin]:
        return f"{place} is no farther from {start} than {origin} is (rule 12.3)."
    if g.holds(side.enemy, place):
        return f"{place} holds enemy pieces (rule 12.3)."
    if place in g.activation.entrants.values():
        return f"The attackers of a box came from {place}, so it is closed (rule 12.3.2)."
    return None


def paths_of(g: Game, outstanding: int) -> Iterator[Path]:
    """Every path that pays for this many CH, before asking who can follow it."""
    start = g.combat.place
    away, links = g.board.distances(start), g.board.links.get(start, ())
    yield from ((place,) for place in links if not why_not_enter(g, start, place))
    onward: dict[Place, list[Place]] = {}
    partial: list[Path] = [(start,)]
    while partial:
        path = partial.pop()
        if len(path) > outstanding:
            yield path[1:]
            continue
        here = path[-1]
        if here not in onward:
            farther = [place for place in g.board.neighbours[here] if away[place] > away[here]]
            onward[here] = [place for place in farther if not why_not_enter(g, here, place)]
        partial += [(*path, place) for place in reversed(onward[here])]


def is_possible(g: Game) -> bool:
    """Whether the attacker could think a retreat legal. He cannot see which friendly stacks are full."""
    if not (points := choice_points(g)):
        return False
    units, hits = losses.owed(g, g.combat.side.enemy)
    fighters = [piece for piece in survivors(g, []) if piece.fights]
    limits = {piece.id: limit(g, piece, fighters) for piece in fighters}

    def can_be_spared(stuck: list[Piece], outstanding: int) -> bool:
        """The CH taken first may kill exactly those that could not follow."""
        return all(piece in units for piece in stuck) and strength(stuck) <= hits - outstanding

    for outstanding in points:
        if can_be_spared([piece for piece in fighters if limits[piece.id] < outstanding], outstanding):
            for path in paths_of(g, outstanding):
                stuck = [piece for piece in fighters if why_not_follow(g, piece, fighters, path, outstanding)]
                if can_be_spared(stuck, outstanding):
                    return True
    return False


def prompt(g: Game, side: Side) -> str:
    combat = g.combat
    return (
        f"Combat at {g.board.name(combat.place)}: {combat.defender_hits} CH are due on you and {combat.attacker_hits} "
        "on the attacker. Hold and take them, or retreat one hex for each that you do not take."
    )


def hold(g: Game, side: Side, order: orders.Hold) -> None:
    units, _ = losses.owed(g, side)
    picks = losses.typed_picks(g, side, order.units, units, hits_if_held(g)[1]) if order.units else None
    g.accept_and_close()
    stand(g, side, picks)


def stand(g: Game, side: Side, picks: Sequence[Piece] | None = None) -> None:
    combat = g.combat
    if combat.defender_hits:
        g.tell("The defenders hold.", combat.place)
    combat.attacker_hits, combat.defender_hits = hits_if_held(g)
    if picks is None:
        g.then((Stage.LOSSES, side))
    else:
        losses.inflict(g, picks, g.activation.fugitives)


def retreat(g: Game, side: Side, order: orders.Retreat) -> None:
    combat = g.combat
    path = order.path[order.path[0] == combat.place :] or order.path
    for origin, place in zip((combat.place, *path), path, strict=False):
        g.refuse_if(why_not_enter(g, origin, place))
    units, hits = losses.owed(g, side)
    left = find(g, side, order.leaving)
    outstanding = _paid_by_link(g, side, order, left) if is_link(g, path) else len(path)
    if outstanding not in choice_points(g):
        raise Illegal(
            f"A retreat pays for all the CH still due, one a hex. In this combat it can pay for "
            f"{' or '.join(map(str, choice_points(g)))}, not {outstanding} (rule 12.3)."
        )
    taken = hits - outstanding
    if order.taking:
        picks = losses.typed_picks(g, side, order.taking, units, taken)
    elif (automatic := losses.by_standing_order(g, combat.place, units, taken)) is not None:
        picks = automatic
    else:
        raise Illegal(f'{taken} CH come before that retreat: add "taking" and a unit for each (rule 12.3).')
    alive = survivors(g, picks)
    for piece in left:
        if piece not in alive or piece.fights or not why_not_follow(g, piece, alive, path, outstanding):
            raise Illegal(f"{piece.name} cannot be left: only a non-combat piece that cannot follow can (rule 12.3).")
    going = [piece for piece in alive if piece not in left]
    for piece in going:
        if reason := why_not_follow(g, piece, alive, path, outstanding):
            raise Illegal(reason + ("" if piece.fights else f' Add "leaving {piece.counter.spelling}" to abandon it.'))
    stacking.expect_room(g, path[-1], going)
    g.accept_and_close()
    if not order.taking:
        losses.credit_standing_order(g, combat.place, units, picks)
    withdraw(g, side, path, picks, left)


def _paid_by_link(g: Game, side: Side, order: orders.Retreat, left: Sequence[Piece]) -> int:
    """12.3.2, R42: the one step pays for up to a whole allowance of CH."""
    hits = g.combat.defender_hits
    if order.taking:
        return hits - len(find_repeated(g, side, order.taking))
    stack = survivors(g, [])
    return min(hits, *(max(limit(g, piece, stack), 1) for piece in stack if piece.fights or piece not in left))


def withdraw(g: Game, side: Side, path: Path, picks: Sequence[Piece], left: Sequence[Piece] = ()) -> None:
    """Plays a retreat that has been checked."""
    combat, fugitives = g.combat, g.activation.fugitives
    combat.attacker_hits = attacker_hits_before(g, combat.defender_hits - len(picks))
    losses.inflict(g, picks, fugitives)
    losses.eliminate(g, left, "abandoned")
    going = list(g.at(combat.place, side))
    absorbing = strength(g.on_map(side, combat.defenders))
    route = (combat.place, *path)
    g.tell(f"The defenders ({named(by_rank(going))}) retreat {' → '.join(route)}.", *route, mover=side)
    fugitives += sorted(piece.id for piece in going if piece.id not in fugitives)  # Their order in the stack is secret.
    ordered = stacks.in_order(g, going)
    stacks.lift(g, going)
    combat.defender_hits = 0
    for place in path:
        combat.defender_hits += _zoc_hits(g, side, place)
        if combat.defender_hits >= absorbing:
            _arrive(g, ordered, place)
            units = g.on_map(side, combat.defenders)
            losses.inflict(g, losses.spread(units, absorbing), fugitives)
            if spared := [piece for piece in going if piece.place]:  # R98: those of an earlier combat
                g.tell(f"The retreat of {named(by_rank(spared))} ends in {place}.", place)
                control.enter(g, spared, place)
            return
        control.enter(g, going, place)
    _arrive(g, ordered, path[-1])
    g.then((Stage.LOSSES, side))


def _arrive(g: Game, going: Sequence[Piece], place: Place) -> None:
    """Ends a retreat, and notes an unguarded hex beside the enemy: he could see it, so a refusal leaks nothing."""
    side = going[0].side
    exposed = any(g.holds(side.enemy, near) for near in g.board.adjoining[place])
    if exposed and not any(piece.fights for piece in g.at(place, side)):
        g.activation.refuges.append(place)
    stacks.put(g, going, place)


def _zoc_hits(g: Game, side: Side, place: Place) -> int:
    """12.3.1, R104: the CH that the whole stack takes for retreating into an enemy ZoC."""
    zone = zoc.uncancelled(g, side, place)
    if zone is Zoc.NONE:
        return 0
    hits = 1 if zone is Zoc.SOFT else g.die("retreat", side)
    g.tell(f"{place} is in a {'soft ZoC:' if zone is Zoc.SOFT else f'hard ZoC (die {hits}):'} {hits} more CH.", place)
    return hits
