"""Sensible orders for an activation. They are only candidates: `offers` keeps those that the rules allow."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, islice

import msgspec

from pbem.engine.errors import Illegal
from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Mode, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank
from pbem.games.somaliland.model.state import Piece
from pbem.games.somaliland.model.wording import listed, op
from pbem.games.somaliland.rules import air, attackers, command, movement, odds, paths, recovery, stacking, supply
from pbem.games.somaliland.rules.attrition import way_to_supply
from pbem.games.somaliland.rules.pace import CARRIED, carrier, pace_of

_EXAMPLES = 3
"""Of each kind of order that could be given in many ways."""
_MOST_RESTRICTED_FIRST = (Mode.MOTORISED, Mode.NAVAL, Mode.NONE, Mode.TRACKED, Mode.CAMEL, Mode.FOOT, CARRIED)


class Candidate(msgspec.Struct, frozen=True):
    """An order that may be offered, with its label and cost. The rules have not tried it yet."""

    order: Order
    label: str
    places: tuple[Place, ...] = ()
    cost: str = ""
    movers: Sequence[Piece] = ()
    """For a move along `places`, to save finding them again by their names."""


def short_names(g: Game, pieces: Sequence[Piece]) -> tuple[str, ...]:
    """The pieces as an order names them, with a brigade's numeral for all its battalions in one place."""
    names: list[str] = []
    for piece in pieces:
        brigade = piece.counter.brigade
        here = _of_brigade(g.at(piece.place, piece.side), brigade) if brigade and len(pieces) > 1 else ()
        if len(here) < 2 or not set(here).issubset(pieces):
            names.append(piece.counter.spelling)
        elif piece is here[0]:
            unbroken = len(here) == g.components.battalions[brigade]
            whole = unbroken or len(here) == len(_of_brigade(g.forces[piece.side].land(), brigade))
            names.append(brigade if whole else f"{brigade}@{piece.place}")
    return tuple(names)


def _of_brigade(pieces: Sequence[Piece], brigade: str) -> Sequence[Piece]:
    return [piece for piece in pieces if piece.counter.brigade == brigade]


def title(g: Game, pieces: Sequence[Piece]) -> str:
    return _title(short_names(g, pieces), pieces)


def _title(names: Sequence[str], pieces: Sequence[Piece]) -> str:
    shown = {piece.counter.spelling: piece.name for piece in pieces}
    return listed([shown.get(name) or name.partition("@")[0] for name in names])


def price(g: Game, pieces: Sequence[Piece]) -> str:
    thirds = 0 if g.activation.free else command.cost(g, pieces)
    return op(thirds) if thirds else "free"


def groups_of(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Groups pieces as they are usually paid for: a brigade in one hex, the machine guns with their company."""
    groups: dict[tuple[Place, str], list[Piece]] = {}
    for piece in by_rank(pieces):
        rides = piece.counter.move is CARRIED
        mount = carrier(piece, [other for other in pieces if other.place == piece.place]) if rides else piece
        if mount:
            groups.setdefault((piece.place, piece.counter.brigade or mount.id), []).append(piece)
    return list(groups.values())


def affordable(g: Game, groups: Sequence[Sequence[Piece]]) -> list[Piece]:
    """As many of the groups as the OP will pay for, in the order given."""
    chosen: list[Piece] = []
    for group in groups:
        if command.cost(g, [*chosen, *group]) <= g.activation.thirds:
            chosen += group
    return chosen


def usable(g: Game, side: Side) -> list[Piece]:
    return by_rank([piece for piece in g.forces[side].land() if command.can_act(g, piece)])


def targets_near(g: Game, side: Side, pieces: Sequence[Piece]) -> list[Place]:
    places = {piece.place for piece in pieces}
    return sorted(places.union(*map(g.board.adjoining.__getitem__, places)).intersection(g.forces[side.enemy].stacks))


def best_attack(g: Game, place: Place, pool: Sequence[Piece]) -> list[Piece]:
    able = groups_of(attackers.able_to_attack(g, place, pool))
    return attackers.strongest(g, place, affordable(g, sorted(able, key=stacking.strength, reverse=True)))


def attacks(g: Game, side: Side, pool: Sequence[Piece]) -> Iterator[Candidate]:
    owed = attackers.duties(g)
    for place in sorted(targets_near(g, side, pool), key=lambda place: place not in owed):
        name = g.board.name(place)
        if g.board.is_box(place):
            yield Candidate(orders.Attack(place), f"Fight for {name}", (place,), "free")
            continue
        choices = [best_attack(g, place, pool)]
        if owed:  # The strongest attack may use up the only units that can reach another such native.
            paid = attackers.unused(g)
            choices += [attackers.strongest(g, place, paid), *([unit] for unit in paid if len(owed) > 1)]
        for units in filter(None, choices):
            weighed = odds.weigh(g, units, place)
            stack = g.forces[side.enemy].stacks[place]
            defence = f"{weighed.defence}{' or more' if stack.hides_pieces else ''}"
            names = short_names(g, units)
            label = f"Attack {name} with {_title(names, units)}: {weighed.attack} against {defence}"
            yield Candidate(orders.Attack(place, names), label, (place,), price(g, units))


def fire(g: Game, side: Side, pool: Sequence[Piece]) -> Iterator[Candidate]:
    force = g.forces[side]
    guns = [piece for piece in pool if piece.counter.bombard]
    ships = [ship for ship in force.ships if command.can_act(g, ship)]
    for battery in (*attackers.by_hex(guns).values(), *attackers.by_hex(ships).values()):
        firers = affordable(g, [[piece] for piece in battery])
        targets = targets_near(g, side, firers)
        if firers and side is ITALIAN and g.board.berbera in g.board.neighbours[firers[0].place]:
            targets.append(orders.PORT)
        for target in targets:
            place = g.board.berbera if target == orders.PORT else target
            label = f"Bombard {'the port' if target == orders.PORT else g.board.name(place)} with {title(g, firers)}"
            yield Candidate(orders.Bombard(target, short_names(g, firers)), label, (place,), price(g, firers))


def nearest_enemies(g: Game, side: Side) -> list[Place]:
    """The enemy's hexes, those closest to the side's own pieces first."""
    board, own = g.board, g.forces[side].stacks
    hexes = [place for place in g.forces[side.enemy].stacks if not board.is_box(place)]
    return sorted(hexes, key=lambda place: (min(map(board.distances(place).__getitem__, own), default=0), place))


def missions(g: Game, side: Side, enemies: Sequence[Place]) -> Iterator[Candidate]:
    strength = air.largest_mission(g, side, g.activation.thirds)
    targets: list[tuple[str, str, tuple[Place, ...]]] = [(at, g.board.name(at), (at,)) for at in enemies[:2]]
    if side is ITALIAN:
        targets.append((orders.AIRFIELDS, "the airfields", ()))
        targets += [(ship.counter.spelling, ship.name, (ship.place,)) for ship in g.forces[BRITISH].ships[:1]]
        if not g.tracks.churchill:
            targets.append((orders.PORT, "the port", (g.board.berbera,)))
    for target, name, places in targets if strength else ():
        yield Candidate(orders.Air(strength, target), f"Bomb {name} with {strength} ArP", places, f"{strength} OP")
    stacks = g.forces[side.enemy].stacks
    for place in sorted(enemies, key=lambda place: not stacks[place].hides_pieces)[:1]:
        yield Candidate(orders.Recon(place), f"Reconnoitre {g.board.name(place)}", (place,), "1 OP")


def toward(g: Game, group: Sequence[Piece], reach: Mapping[Place, tuple[Place, ...]], goal: Place) -> tuple[Place, ...]:
    """The path within reach that gets nearest to the goal. Empty if none gets nearer."""
    marches = g.board.marches_to(goal, min([piece.counter.move for piece in group], key=_MOST_RESTRICTED_FIRST.index))
    here = marches.get(group[0].place, 1 << 20)
    for march, places in groupby(filter(reach.__contains__, marches), key=marches.__getitem__):  # nearest first
        if march >= here:
            break
        for _, path in sorted([(len(reach[place]), reach[place]) for place in places]):
            if stacking.has_room(g, path[-1], group):
                return path
    return ()


def _move(g: Game, group: Sequence[Piece], path: tuple[Place, ...], purpose: str) -> Candidate:
    names = short_names(g, group)
    label = f"{_title(names, group)}: {purpose} {g.board.name(path[-1])}"
    if any(piece.is_hq for piece in group) and not g.activation.free:
        label += " (the HQ's last activation this turn)"
    return Candidate(orders.Move(names, path), label, (group[0].place, *path), price(g, group), group)


def moves(g: Game, side: Side, pool: Sequence[Piece], enemies: Sequence[Place]) -> Iterator[Candidate]:
    pieces = [piece for piece in pool if not piece.moved]
    groups = [group for group in groups_of(pieces) if command.cost(g, group) <= g.activation.thirds]
    joint = []  # The two strongest groups of an Italian stack, with its HQ.
    for here in attackers.by_hex(pieces).values() if side is ITALIAN else ():
        party = affordable(g, sorted((p for p in groups if p[0] in here), key=stacking.strength, reverse=True)[:2])
        party += [piece for piece in here if piece.is_hq and piece not in party]
        if len(party) > 1 and len(groups_of(party)) > 1:
            joint.append(by_rank(party))
    finder = paths.PathFinder(g, side)
    for group in sorted((*joint, *groups), key=lambda group: any(piece.is_hq for piece in group)):
        try:
            reach = finder.reach(group)
        except Illegal:  # One of them cannot move at all.
            continue
        if not stacking.strength(group) and (zones := reach.keys() & finder.zones):  # Alone there, it would be overrun.
            reach = {place: path for place, path in reach.items() if place not in zones or g.garrisons(side, place)}
        if side is ITALIAN:
            goals = {"forward to": g.board.berbera}
        else:
            foe = min(enemies, key=g.board.distances(group[0].place).__getitem__, default=g.board.berbera)
            goals = {"forward to": foe, "back to": g.board.berbera}
        found = [(purpose, path) for purpose, goal in goals.items() if (path := toward(g, group, reach, goal))]
        anywhere = (("to", path) for path in reach.values() if stacking.has_room(g, path[-1], group))
        for purpose, path in found or islice(anywhere, 1):
            yield _move(g, group, path, purpose)
    for ship in g.forces[side].ships:
        stations = next((g.board.neighbours[place] for place in enemies if g.board.is_water(place)), ())
        waters = filter(g.board.is_water, chain(stations, [g.board.berbera], g.board.hexes))
        goal = next((place for place in waters if place != ship.place), ship.place)
        label = f"{ship.name}: sail to {g.board.name(goal)}"
        yield Candidate(orders.Move((ship.counter.spelling,), (goal,)), label, (ship.place, goal), price(g, [ship]))


def unsupplied_groups(g: Game, side: Side) -> list[list[Piece]]:
    """The groups that can still make their free move at the end of the turn."""
    groups = groups_of([piece for piece in g.forces[side].land() if movement.can_move(g, piece)])
    return [group for group in groups if all(pace_of(g, piece, group, unsupplied=True) for piece in group)]


def unsupplied_moves(g: Game, side: Side) -> Iterator[Candidate]:
    lines = supply.Lines(g, side)
    for group in unsupplied_groups(g, side):
        if path := way_to_supply(g, group, lines):
            yield _move(g, group, path, "toward supply, to")
        elif path := toward(g, group, paths.reach(g, group), g.board.berbera):
            yield _move(g, group, path, "to")


def going_on(g: Game, side: Side) -> Iterator[Candidate]:
    if march := g.activation.march:
        group = g.on_map(side, march.pieces)
        if march.ahead:
            yield Candidate(orders.Go(), f"Go on to {march.ahead[-1]}", tuple(march.ahead))
        elif path := toward(g, group, paths.reach(g, group, march.legs), g.board.berbera):
            yield Candidate(orders.Go(path), f"Go on to {g.board.name(path[-1])}", path)
        if path := movement.way_out(g):
            yield Candidate(orders.Go(() if list(path) == march.ahead else path), f"Go on to {path[-1]}", path)
        yield Candidate(orders.Stop(), f"Stop in {group[0].place}", (group[0].place,))


def rally(piece: Piece) -> Candidate:
    return Candidate(orders.Rally((piece.counter.spelling,)), f"Remove a BH from {piece.name}", (piece.place,), "1 OP")


def on_top(piece: Piece) -> Candidate:
    return Candidate(orders.Top(piece.counter.spelling), f"Show {piece.name} on top in {piece.place}", (piece.place,))


def _in_place(g: Game, order: type[orders.Replace | orders.Ready], verb: str, group: Sequence[Piece]) -> Candidate:
    names = short_names(g, group)
    return Candidate(order(names), f"{verb} {_title(names, group)}", (group[0].place,), price(g, group))


def other_actions(g: Game, side: Side, pool: Sequence[Piece]) -> Iterator[Candidate]:
    yield from map(rally, recovery.can_rally(g, side)[:_EXAMPLES])
    hurt = [piece for piece in pool if (piece.ch or piece.bh) and not recovery.why_not_replace(g, piece)]
    for group in groups_of(hurt)[:_EXAMPLES]:
        yield _in_place(g, orders.Replace, "Replacements for", group)
    unpaid = groups_of([piece for piece in pool if not piece.spent and not piece.is_hq])
    if unpaid := [group for group in unpaid if command.cost(g, group) <= g.activation.thirds]:
        group = next((group for group in unpaid if targets_near(g, side, group)), unpaid[0])
        yield _in_place(g, orders.Ready, "Pay now for", group)
    for brigade in dict.fromkeys(piece.counter.brigade for piece in pool if piece.counter.brigade):
        yield Candidate(orders.Transfer(brigade), f"Send brigade {brigade} to the central column", (), "1 OP")


def for_activation(g: Game, side: Side) -> Iterator[Candidate]:
    yield from going_on(g, side)
    if g.activation.free:
        yield from unsupplied_moves(g, side)
        return
    pool = usable(g, side)
    yield from attacks(g, side, pool)
    if not g.activation.fighting:
        yield from fire(g, side, pool)
        enemies = nearest_enemies(g, side)
        yield from moves(g, side, pool, enemies)
        yield from missions(g, side, enemies)
        yield from other_actions(g, side, pool)
