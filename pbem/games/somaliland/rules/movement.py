"""Section 6: moving, with the interruptions of 6.4.1 and 9.1."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import msgspec

from pbem.engine.errors import Illegal
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, find, together
from pbem.games.somaliland.model.state import InterruptedMove, Leg, Piece, Stage
from pbem.games.somaliland.model.wording import listed, named, verb
from pbem.games.somaliland.rules import attackers, command, control, fog, natives, paths, stacking, stacks, standing
from pbem.games.somaliland.rules.pace import pace_of


def can_move(g: Game, piece: Piece) -> bool:
    if piece.moved or not piece.place or piece.is_fort:
        return False
    return piece.oos if g.activation.free else command.can_act(g, piece)


def movers(g: Game, side: Side, names: Sequence[str]) -> list[Piece]:
    """The pieces that the names in a move mean. A brigade or `all@` means its land pieces that can move."""
    return by_rank(find(g, side, names, lambda piece: can_move(g, piece) and not piece.is_ship))


def move(g: Game, side: Side, order: orders.Move | orders.MoveTo, *, attended: bool = False) -> None:
    """6: checks, pays for and makes a move. Queued and standing orders are not `attended`: nobody can be asked."""
    free = g.activation.free
    command.expect_before_combat(g)
    group = movers(g, side, order.units)
    start = together(group, "6")
    for piece in group:
        if free and not piece.oos:
            raise Illegal(f"{piece.name} is in supply, and only unsupplied pieces move now (rule 8.4.1).")
        if piece.moved and (free or piece.id in g.activation.paid):
            raise Illegal(f"{piece.name} has already moved this turn (rule 6).")
    if not free:
        command.expect_payable(g, group)
    goal = order.place if isinstance(order, orders.MoveTo) else order.path[-1]
    if any(piece.is_ship for piece in group):
        _sail(g, group, goal)
        return
    path = _path_to(g, group, goal) if isinstance(order, orders.MoveTo) else order.path[order.path[0] == start :]
    if not path:
        raise Illegal(f"{named(group)} {verb(group, 'are')} in {start} already (rule 6).")
    paths.check(g, group, path)
    _expect_duties_kept(g, group, goal)
    g.accept()
    if not free:
        command.pay(g, group)
    _walk(g, group, path, [], attended=attended)


def move_and_ask(g: Game, side: Side, order: orders.Move | orders.MoveTo) -> None:
    move(g, side, order, attended=True)
    _ask_whether_to_go_on(g, side)


def go(g: Game, side: Side, order: orders.Go) -> None:
    """9.1: goes on with a move that natives interrupted."""
    march = _interrupted(g)
    group = g.on_map(side, march.pieces)
    path = order.path or march.ahead
    if not path:
        raise Illegal('The path that you gave is finished. Name the hexes to enter next, or send "stop" (rule 9.1).')
    _accept_onward(g, march, path)
    if g.step.stage is Stage.CONTACT:
        g.close()
    _walk(g, group, path, march.legs, attended=True)
    _ask_whether_to_go_on(g, side)


def _accept_onward(g: Game, march: InterruptedMove, path: Sequence[Place]) -> None:
    group = g.on_map(g.activation.side, march.pieces)
    paths.check(g, group, path, march.legs)
    _expect_duties_kept(g, group, path[-1])
    g.accept()


def way_out(g: Game) -> paths.Path:
    """R35: for a move interrupted in a hex without room, a legal way to go on: its own path, or else the shortest.

    Empty if the move may end where it is: there is room, its path is finished, or it has no way to go on.
    """
    march = g.activation.march
    if march is None or not march.ahead:
        return ()
    group = g.on_map(g.activation.side, march.pieces)
    if _may_halt(g, group, group[0].place):
        return ()
    others = sorted(paths.reach(g, group, march.legs).values(), key=lambda path: (len(path), path))
    legal = (path for path in (tuple(march.ahead), *others) if g.allows(partial(_accept_onward, g, march, path)))
    return next(legal, ())


def _may_halt(g: Game, group: Sequence[Piece], place: Place) -> bool:
    return not g.errata.no_halt_in_full_hex or stacking.has_room(g, place, group)


def stop(g: Game, side: Side, order: orders.Stop) -> None:
    _interrupted(g)
    if way_out(g):
        raise Illegal(f"The move cannot end here (rule 7). {prompt(g, side)}")
    g.accept()
    if g.step.stage is Stage.CONTACT:
        g.close()
    g.activation.march = None


def prompt(g: Game, side: Side) -> str:
    march = _interrupted(g)
    group = g.on_map(side, march.pieces)
    if way_out(g):
        return f'The natives are gone. {group[0].place} has no room for {named(group)}, so the move must "go" on.'
    return f"The natives are gone. {named(group)} can go on from {group[0].place}, or stop."


def _expect_duties_kept(g: Game, group: Sequence[Piece], goal: Place) -> None:
    if g.activation.duties:
        moved = [msgspec.structs.replace(piece, place=goal, moved=True) for piece in group]
        attackers.expect_duties_kept(g, without=group, instead=moved)


def _interrupted(g: Game) -> InterruptedMove:
    if g.activation.march is None:
        raise Illegal("No move is waiting to go on (rule 9.1).")
    return g.activation.march


def _ask_whether_to_go_on(g: Game, side: Side) -> None:
    if march := g.activation.march:
        group = g.on_map(side, march.pieces)
        if standing.applicable(g, side, "contact", group[0].place, group).asks:
            g.ask(Stage.CONTACT, side)


def _path_to(g: Game, group: Sequence[Piece], goal: Place) -> Sequence[Place]:
    start = group[0].place
    if goal == start:
        return ()
    reachable = paths.reach(g, group)
    if goal in reachable or goal in g.board.adjoining[start]:
        return reachable.get(goal, (goal,))  # If that one step is illegal, checking it says why.
    nearest = sorted(reachable, key=lambda place: (g.board.distance(goal, place), place))[:3]
    raise Illegal(
        f"{named(group)} cannot reach {goal} in one move (rule 6). "
        + (f"Nearest to it within reach: {listed(nearest)}." if nearest else "No hex is within reach.")
    )


def _sail(g: Game, ships: Sequence[Piece], goal: Place) -> None:
    """9.4, R71: ships move any distance, and land pieces are no obstacle."""
    start = ships[0].place
    if not all(piece.is_ship for piece in ships):
        raise Illegal("Ships and land pieces move by separate orders (rule 9.4).")
    if not g.board.is_water(goal):
        raise Illegal(f"A ship can enter only sea and coast hexes, and {goal} is neither (rule 9.4).")
    if goal == start:
        raise Illegal(f"{named(ships)} {verb(ships, 'are')} in {start} already (rule 9.4).")
    g.accept()
    command.pay(g, ships)
    for ship in ships:
        ship.place, ship.moved = goal, True
    g.tell(
        f"{named(ships)} {verb(ships, 'sail')} from {start} to {g.board.name(goal)}.", start, goal, mover=ships[0].side
    )


def _walk(g: Game, group: Sequence[Piece], path: Sequence[Place], legs: list[Leg], *, attended: bool) -> None:
    """Follows a checked path. R65: natives interrupt it, and it goes on unless one of them stands firm.

    R35: a standing order to halt takes effect in the first hex of the path that has room.
    """
    side = group[0].side
    g.activation.march = None
    for piece in group:
        piece.moved = True
    ahead, halting = list(path), False
    while ahead:
        if paths.is_bypass(g, group, ahead[0]):
            _try_bypass(g, group)
            break
        startled = _walk_to_contact(g, group, ahead, legs, halting)
        if not startled and not (halting and ahead):
            continue
        here = group[0].place
        firm = natives.test(g, startled, group[0])
        if g.board.is_box(here):
            _settle_entry(g, side, here)
        if firm or g.board.is_box(here) or not (ahead or paths.reach(g, group, legs)):
            break
        order = standing.applicable(g, side, "contact", here, group)
        halts, asked = halting or order.value != "continue", order.asks and attended
        must_go_on = bool(ahead) and not asked and not _may_halt(g, group, here)
        if ahead and not order.asks and not halting:
            halt = "the move halts in the next hex that has room" if must_go_on else "the move halts"
            standing.obeyed(g, side, order, halt if halts else "the move goes on")
        halting = halts and must_go_on
        if not ahead or (halts and not must_go_on):
            g.activation.march = InterruptedMove([piece.id for piece in group], legs, ahead)
            break
    natives.scout(g, side, group)


def _walk_to_contact(
    g: Game, group: Sequence[Piece], ahead: list[Place], legs: list[Leg], halting: bool
) -> list[Piece]:
    """Takes steps off `ahead` until it is empty, the bypass is next, or natives must test. Gives those natives.

    A group that is `halting` goes no farther than the first hex with room.
    """
    side, start = group[0].side, group[0].place
    entered = [start]
    startled: list[Piece] = []
    while ahead and not startled and not paths.is_bypass(g, group, ahead[0]):
        startled = natives.startled(g, group, entered[-1], ahead[0])
        entered.append(ahead.pop(0))
        if halting and _may_halt(g, group, entered[-1]):
            break
    if startled or halting:  # Only a move that may go on needs its steps so far.
        legs += (paths.leg(g, group, *step) for step in pairwise(entered))
    if not startled:
        natives.stop_undo_if_suspected(g, group, entered)
    route = " → ".join(entered)
    left = g.forces[side].stacks[start]
    outward, was_on_top = fog.seen_as(g, group), left.top
    stacks.shift(g, group, entered[-1])
    uncovered = fog.showing(g, side, start) if left.top != was_on_top and entered[-1] != start else None
    g.tell(
        f"{named(group)} {verb(group, 'move')} {route}.",
        *entered,
        to=side,
        others=f"Move: {outward}, {route}" + (f", leaving {uncovered.name} on top." if uncovered else "."),
        mover=side,
    )
    if g.holds(side.enemy, entered[-1]):
        g.activation.entrants |= {piece.id: start for piece in group}
    for place in entered[1:]:
        control.enter(g, group, place)
    return startled


def _settle_entry(g: Game, side: Side, box: Place) -> None:
    """R40: if the box held only natives and they have all gone, there is nothing to fight."""
    if not g.holds(side.enemy, box):
        for piece in g.at(box, side):
            g.activation.entrants.pop(piece.id, None)
        control.settle_box(g, box)


def _try_bypass(g: Game, group: Sequence[Piece]) -> None:
    """6.4.1, R34: each piece rolls for itself, and its move ends wherever the die puts it."""
    side, start = group[0].side, group[0].place
    bypass, astray = g.board.special.bypass_hex, g.board.special.bypass_lost_hex
    arrivals: dict[Place, list[Piece]] = {}
    for piece in stacks.in_order(g, group):
        die = g.die("bypass", side)
        if die in (4, 5):
            place, fate = bypass, "finds the way"
        elif die == 6 and _can_stray(g, piece, group, astray):
            place, fate = astray, f"goes astray and ends in {astray}"
        else:
            place, fate = start, f"stays in {start}"
        outcome = f"tries the bypass at {bypass} (die {die}) and {fate}."
        g.tell(
            f"{piece.name} {outcome}",
            start,
            place,
            to=side,
            others=f"An Italian piece {outcome}",
            mover=side if place != start else "",
        )
        if place != start:
            control.occupy(g, [piece], place)
            arrivals.setdefault(place, []).append(piece)
    for place, arrived in sorted(arrivals.items()):
        natives.test(g, natives.startled(g, arrived, start, place), arrived[0])


def _can_stray(g: Game, piece: Piece, group: Sequence[Piece], place: Place) -> bool:
    pace = pace_of(g, piece, group)
    passable = pace is not None and any(place in pace.steps[origin] for origin in g.board.neighbours[place])
    return passable and not g.holds(piece.side.enemy, place) and stacking.has_room(g, place, [piece])
