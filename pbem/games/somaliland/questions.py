"""Help at the table: `look`, `units`, `odds` and `standing`, answered from what the asker knows."""

from collections import Counter
from collections.abc import Iterator

from pbem.engine.blocks import Block, Grid, Notes
from pbem.engine.errors import Illegal
from pbem.engine.orders import Question
from pbem.games.somaliland import attackers, command, odds, orders, supply, view, zoc
from pbem.games.somaliland.board import Place, points
from pbem.games.somaliland.counters import Side
from pbem.games.somaliland.fog import ZOC_NAMES
from pbem.games.somaliland.game import Game
from pbem.games.somaliland.names import by_rank, find
from pbem.games.somaliland.state import Piece
from pbem.games.somaliland.wording import described, listed, named

_FACES = range(1, 7)


def answer(g: Game, side: Side, question: Question) -> list[Block]:
    match question:
        case orders.Look():
            return [Notes(g.board.name(question.place), tuple(_look(g, side, question.place)))]
        case orders.Odds():
            return _odds(g, side, question)
        case orders.Standing():
            return [view.standing_orders(g, side)]
    return [view.roster(g, side), *_supply_warnings(g, side)]


def _look(g: Game, side: Side, place: Place) -> Iterator[str]:
    board = g.board
    ground = board.ground[place]
    if board.is_box(place):
        yield "An off-map box, with no stacking limit. Going in or out takes a whole move."
    else:
        costs = ", ".join(f"{mode} {points(cost) if cost else 'closed'}" for mode, cost in ground.costs.items())
        yield f"{listed((ground.terrain, *ground.features)).capitalize()}. MP to enter: {costs}."
    if board.is_land(place):
        yield f"Combat and bombardment {-ground.drm or 'unmodified'}; attrition number {ground.attrition}."
    for kind, hexsides in (("Road", board.roads), ("Path", board.paths)):
        if onward := [other for other in board.neighbours[place] if (place, other) in hexsides]:
            yield f"{kind} to {listed(onward)}."
    if links := board.links.get(place):
        yield f"Linked to {listed(links)}."
    if place == board.special.bypass_hex:
        yield "Each Italian piece rolls to enter: 1-3 it stays behind, 4-5 it enters, 6 it goes astray (rule 6.4.1)."
    if owner := g.tracks.control.get(place):
        yield f"Controlled by {owner.nation}."
    if fort := g.fort(place):
        yield "A face-down fort." if fort.face_down and not fort.id else f"A fort of {fort.counter.fort}."
    if zone := zoc.against(g, side, place):
        yield f"It lies in an enemy {ZOC_NAMES[zone]}."
    for each in Side:
        stack = g.forces[each].stacks.get(place)
        if stack and stack.blank:
            yield f"{each.adjective}: a face-down unit."
        for piece in (*by_rank(g.at(place, each)), *(ship for ship in g.forces[each].ships if ship.place == place)):
            yield " ".join(
                (f"{each.adjective}: {described(piece)}.", *(view.remarks(g, piece) if each is side else ()))
            )
        if stack and stack.unseen:
            yield f"More lies beneath. The stack has {'a ' * bool(stack.zoc)}{ZOC_NAMES[stack.zoc]}."
    yield from _last_seen(g, side, place)


def _last_seen(g: Game, side: Side, place: Place) -> Iterator[str]:
    if sighting := g.forces[side].sightings.get(place):
        yield f"Seen here in turn {sighting.turn}, by {sighting.source}: {sighting.seen}."


def _supply_warnings(g: Game, side: Side) -> Iterator[Block]:
    lines = supply.Lines(g, side)
    faults = [f"{piece.name}: {fault}." for piece in by_rank(g.forces[side].land()) if (fault := lines.fault(piece))]
    if faults:
        yield Notes("Unable to trace supply as things stand", tuple(faults))


def _odds(g: Game, side: Side, question: orders.Odds) -> list[Block]:
    place = question.place
    stack = g.forces[side.enemy].stacks.get(place)
    if stack is None:
        raise Illegal(f"There is no enemy land piece in {place} to attack (rule 12).")
    units = find(g, side, question.units, lambda piece: piece.is_ground) or _at_hand(g, side, place)
    if not any(unit.fights for unit in units) or not all(unit.place for unit in units):
        raise Illegal(f'An attack needs combat units on the map (rule 12). Name some: "odds {place} with ...".')
    barred = {unit: reason for unit in units if (reason := attackers.bar(g, unit, place))}
    units = [unit for unit in units if attackers.can_ever_attack(unit)] or units
    weighed = odds.weigh(g, units, place)
    lines = [f"{named(units)}: {weighed.attack} against {weighed.defence}.", *barred.values()]
    if stack.unseen or stack.blank:
        lines += ["That counts only what you can see: the stack hides more.", *_last_seen(g, side, place)]
    title = f"Odds against {g.board.name(place)}"
    if not weighed.defence:
        return [Notes(title, (*lines, "If no combat unit is there, everything in the hex is destroyed (rule 12.2)."))]
    if weighed.column is None:
        return [
            Notes(title, (*lines, f"That is under {g.charts.crt.odds[0]}, so the attack is not allowed (rule 12)."))
        ]
    modifiers = ", ".join(f"{value:+} {cause}" for value, cause in weighed.modifiers) or "none"
    lines.append(f"Column {g.charts.crt.odds[weighed.column]}. Modifiers: {modifiers}. Defensive fire may add more.")
    if weighed.fort:
        lines.append(f"The fort takes {weighed.fort} off the defender's hits.")
    results = Counter(weighed.result(g, die) for die in _FACES)
    rows = tuple(
        (
            ", ".join(str(die) for die in _FACES if weighed.result(g, die) == result),
            *map(str, result),
            f"{count} in {len(_FACES)}",
        )
        for result, count in results.items()
    )
    return [Notes(title, tuple(lines)), Grid("Results", ("Die", "Attacker's CH", "Defender's CH", "Chance"), rows)]


def _at_hand(g: Game, side: Side, place: Place) -> list[Piece]:
    """Those that could attack now, or failing that, all that stand next to it."""
    land = by_rank(g.forces[side].land())
    active = g.state.activation is not None and g.activation.side is side
    able = [piece for piece in land if active and command.can_act(g, piece)]
    return attackers.strongest(g, place, able) or attackers.strongest(g, place, [p for p in land if not p.oos])
