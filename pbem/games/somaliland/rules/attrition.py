"""Section 8.4: what happens to unsupplied pieces at the end of the turn."""

from collections.abc import Sequence

from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, SIDES, Mode, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, spelled
from pbem.games.somaliland.model.state import Activation, Piece, Stage
from pbem.games.somaliland.model.wording import named, rolled
from pbem.games.somaliland.rules import (
    battles,
    disclosure,
    fog,
    losses,
    movement,
    paths,
    queued,
    stacking,
    standing,
    supply,
    zoc,
)
from pbem.games.somaliland.rules.pace import carrier, pace_of

_MOST_DICE = 100


def modifiers(unit: Piece) -> list[tuple[int, str]]:
    return [(int(unit.counter.european), "European"), (-(unit.counter.move is Mode.CAMEL), "camels")]


def suffers(g: Game, unit: Piece, die: int) -> bool:
    """8.4, R60 (!): a modified roll at or under the terrain's number costs one CH. An option turns it round."""
    roll, number = die + sum(value for value, _ in modifiers(unit)), g.board.ground[unit.place].attrition
    return roll >= number if g.components.attrition_over else roll <= number


def is_surrounded(g: Game, side: Side, place: Place) -> bool:
    """R61 (!): whether every neighbour is closed, so that a unit tests twice. So are the sea and the map's edge."""
    return not g.board.is_box(place) and all(
        g.holds(side.enemy, neighbour) or zoc.uncancelled(g, side, neighbour)
        for neighbour in g.board.neighbours[place]
        if g.board.is_land(neighbour)
    )


def roll(g: Game, side: Side) -> None:
    """8.4, C1: tests both sides' unsupplied units. Who is surrounded, and who is seen, is judged before any die."""
    g.tracks.phase = "C"
    disclosure.record_reach(g)
    g.headline(f"End of turn {g.tracks.turn}")
    tests = [
        (unit, 1 + is_surrounded(g, each, unit.place), fog.is_shown(g, unit))
        for each in SIDES
        for unit in by_rank(g.forces[each].land())
        if unit.oos and unit.fights and unit.counter.move in (Mode.FOOT, Mode.CAMEL)
    ]
    secretive = [each for each in SIDES if not all(fog.is_shown(g, piece) for piece in g.forces[each].land())]
    for each in SIDES:
        before = sum(unit.ch for unit, _, _ in tests)
        for unit, count, shown in tests:
            if unit.side is each and shown:
                _test(g, unit, g.table.roll("attrition", count, owner=each), "all")
        # Everybody can count a log's secret rolls, so a side with hidden pieces makes just one, needed or not.
        hidden = [(unit, count) for unit, count, shown in tests if unit.side is each and not shown]
        needed = sum(count for _, count in hidden)
        if not needed and each in secretive:
            g.table.roll("cover", audience=each, owner=each, cover=True)
        dice: list[int] = []
        while len(dice) < needed:
            dice += g.table.roll("attrition", min(needed - len(dice), _MOST_DICE), audience=each, owner=each)
        for unit, count in hidden:
            _test(g, unit, [dice.pop(0) for _ in range(count)], each)
        battles.score_hits(g, each, sum(unit.ch for unit, _, _ in tests) - before, "attrition")


def _test(g: Game, unit: Piece, dice: Sequence[int], audience: str) -> None:
    hits = min(sum(suffers(g, unit, die) for die in dice), unit.strength)
    number = f"{g.board.ground[unit.place].attrition} or {'more' if g.components.attrition_over else 'less'}"
    g.tell(
        f"Attrition of {unit.name} in {unit.place}{', surrounded' if len(dice) > 1 else ''} (a hit on {number}): "
        f"{'; '.join(rolled([die], modifiers(unit)) for die in dice)}. {hits or 'No'} CH.",
        unit.place,
        to=audience,
    )
    losses.wound(g, unit, hits)
    if not unit.strength:
        losses.eliminate(g, [unit])


def mobile(g: Game, side: Side) -> list[Piece]:
    """8.4.1, R62: the unsupplied pieces that can still make their free move."""
    return by_rank(
        piece
        for piece in g.forces[side].land()
        if piece.oos and not piece.moved and pace_of(g, piece, g.at(piece.place, side), unsupplied=True)
    )


def begin_moves(g: Game, side: Side) -> None:
    """8.4.1: opens the free moves, plays queued and standing orders, and asks if any are left to decide."""
    g.state.activation = Activation(side, free=True)
    queued.play(g, side, {orders.Move: movement.move, orders.MoveTo: movement.move})
    asked = False
    staying: dict[standing.StandingOrder, list[Piece]] = {}
    for piece in mobile(g, side):
        order = standing.applicable(g, side, "oos", piece.place, [piece])
        asked |= order.value in (standing.ASK, "ifany")
        if order.value == "supply" and not piece.moved:
            _seek_supply(g, piece, order)
        elif order.value == "stay":
            staying.setdefault(order, []).append(piece)
    for order, pieces in staying.items():
        standing.obeyed(g, side, order, f"no free move for {named(pieces)}")
    # Asking the British only when they have such a piece would tell Italy what their stacks hide.
    if side is BRITISH and any(
        order.asks for order in standing.in_force(g.errata, g.forces[side].standing, side, "oos")
    ):
        asked |= any(not fog.is_shown(g, piece) for piece in g.forces[side].land())
    if asked:
        g.ask(Stage.OOS_MOVES, side)
    else:
        g.state.activation = None


def prompt(g: Game, side: Side) -> str:
    pieces = mobile(g, side)
    if not pieces:
        return 'End of turn: you have no unsupplied piece left to move. Send "done".'
    return f'End of turn: your unsupplied pieces can move without OP ({named(pieces)}). Then send "done".'


def end_moves(g: Game, side: Side, order: orders.Done) -> None:
    g.accept_and_close()
    g.state.activation = None


def way_to_supply(g: Game, group: Sequence[Piece], lines: supply.Lines) -> tuple[Place, ...]:
    """A path clear of ZoC that ends in supply, or else nearer to it. Empty if none does better than staying."""
    side, piece, board = group[0].side, group[0], g.board
    zones = zoc.field(g, side)
    if lines.why_cut(piece) is None:
        return ()
    options = {
        place: path
        for place, path in paths.reach(g, group).items()
        if not any(step in zones or g.holds(side.enemy, step) or paths.is_bypass(g, group, step) for step in path)
        and not (side is BRITISH and place == board.special.entry_box)
        and stacking.has_room(g, place, group)
    }
    by_distance = sorted(board.ground, key=board.distances(piece.place).__getitem__)
    supplied = (
        place
        for place in [*options, *by_distance]
        if board.is_land(place) and place not in lines.blocked and lines.why_cut(piece, place) is None
    )
    goal = next(supplied, None)
    if goal is None:
        return ()
    best = min([piece.place, *options], key=lambda place: board.distance(goal, place))
    return options.get(best, ())


def _seek_supply(g: Game, piece: Piece, order: standing.StandingOrder) -> None:
    side = piece.side
    if piece.counter.move is Mode.CARRIED:
        return
    here = [other for other in mobile(g, side) if other.place == piece.place]
    group = [piece, *(other for other in here if other is not piece and carrier(other, here) is piece)]
    known = fog.knowledge(g, side, every_zoc=not g.errata.oos_moves_use_known_zoc)
    if path := way_to_supply(g, group, supply.Lines(known, side)):
        standing.obeyed(g, side, order, f"{named(group)} to {path[-1]}")
        movement.move(g, side, orders.Move(spelled(group), path))
