"""Section 9.1: natives flee, stand firm or change sides when the enemy comes near, and some of them scout."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from pbem.games.somaliland.model.board import ZEILA, Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.searches import within
from pbem.games.somaliland.model.state import LandStack, Piece
from pbem.games.somaliland.model.wording import rolled
from pbem.games.somaliland.rules import control, fog, losses, stacks
from pbem.games.somaliland.rules.pace import pace_of

_SCOUTS = ("illalos", "bande")


def newly_near(g: Game, origin: Place, place: Place) -> list[Place]:
    """The places that are next to the mover after a step, and were not before."""
    near, before = [place] if g.board.is_box(place) else g.board.neighbours[place], g.board.neighbours[origin]
    return [where for where in near if where not in before]


def _newly_met(g: Game, side: Side, origin: Place, place: Place) -> list[Place]:
    """Those of the places `newly_near` that hold an enemy stack. Most steps meet none."""
    enemy = g.forces[side.enemy].stacks.keys()
    if place not in enemy and enemy.isdisjoint(g.board.neighbours[place]):
        return []
    return [where for where in newly_near(g, origin, place) if where in enemy]


def exempt(g: Game) -> set[str]:
    """R64: the natives that need not test again. A test holds good until they have been attacked."""
    activation = g.activation
    return set(activation.tested).difference(activation.defenders if g.errata.natives_test_after_combat else ())


def startled(g: Game, group: Sequence[Piece], origin: Place, place: Place) -> list[Piece]:
    """R64, R65: the natives that must test when the group takes this step, in the order that they roll."""
    side, found = group[0].side, []
    for where in _newly_met(g, side, origin, place):
        natives = [piece for piece in g.at(where, side.enemy) if piece.is_native and piece.id not in exempt(g)]
        found += sorted(natives, key=lambda piece: piece.id)
    return [] if found and all(piece.is_native for piece in group) else found


def suspected(g: Game, side: Side, enemy: Mapping[Place, LandStack]) -> set[Place]:
    """Which of these enemy stacks, given as the side sees them, may hold a native who has yet to test."""
    tracks, tested = g.tracks, exempt(g)
    natives = [piece for force in g.forces.values() for piece in force.pieces() if piece.is_native]
    seen = [piece for piece in natives if piece.side is side or fog.is_shown(g, piece)]
    accounted = {*tested, *tracks.eliminated, *tracks.evacuated, *(piece.id for piece in seen)}
    turncoats = ZEILA in tracks.taken
    places = {piece.place for piece in seen if piece.side is not side and piece.id not in tested} & enemy.keys()
    if any(c.id not in accounted and (c.side is not side or turncoats) for c in g.components.natives):
        for place, stack in enemy.items():
            # R44: a native is a combat unit, and so lies under no other kind.
            if stack.blank or (stack.unseen and any(piece.fights for piece in stack.pieces)):
                places.add(place)
    return places


def stop_undo_if_suspected(g: Game, group: Sequence[Piece], route: Sequence[Place]) -> None:
    """R64: stops undo, since seeing no native test is information, unless the mover knew none was there."""
    side = group[0].side
    met = [where for origin, place in pairwise(route) for where in _newly_met(g, side, origin, place)]
    if not met or all(p.is_native for p in group) or not any(fog.hides_something(g, side.enemy, at) for at in met):
        return
    if not suspected(g, side, fog.seen_stacks(g, side.enemy, met)):
        return
    if g.errata.contact_stops_undo:
        g.table.reveal()
    else:
        g.table.bar_undo()


def test(g: Game, natives: Sequence[Piece], mover: Piece) -> bool:
    """9.1: rolls for each native, which flees, changes sides or stands firm. True if any stands firm."""
    activation = g.activation
    firm = False
    for native in natives:
        place = native.place
        activation.tested.append(native.id)
        native.face_down = False
        die = g.die("natives", native.side)
        zeila_lost = g.tracks.control.get(ZEILA) is ITALIAN
        wavering = zeila_lost and native.counter.native == "illalos" and native.side is BRITISH
        roll = f"{native.name} in {place} tests ({rolled([die], [(-wavering, 'for the fall of Zeila')])})"
        if die - wavering == 6:
            g.tell(f"{roll} and stands firm.", place)
            firm = True
            spared = g.errata.fugitives_survive and native.id in activation.fugitives  # R98
            if not (activation.free or spared or g.board.is_box(place) or place in activation.duties):
                activation.duties.append(place)
        elif die - wavering == 0:
            g.tell(f"{roll} and changes sides.", place)
            _defect(g, native, mover)
        else:
            g.tell(f"{roll} and flees.", place)
            losses.eliminate(g, [native], "out of the game")
    return firm


def _defect(g: Game, native: Piece, mover: Piece) -> None:
    """R67: the native joins the mover's side and column."""
    place = native.place
    stacks.lift(g, [native])
    native.side, native.column, native.spent, native.moved, native.raised = mover.side, mover.column, True, True, False
    control.occupy(g, [native], mover.place if g.holds(mover.side.enemy, place) else place)
    if mover.id in g.activation.entrants:
        g.activation.entrants[native.id] = g.activation.entrants[mover.id]
    scout(g, mover.side, [native])


def is_scout(piece: Piece) -> bool:
    return piece.counter.native in _SCOUTS


def scout(g: Game, side: Side, pieces: Sequence[Piece]) -> None:
    """9.1.1, R50: those of the pieces that are scouts show their owner every stack within their reach."""
    activation = g.activation
    scouts = [piece for piece in pieces if piece.is_native and is_scout(piece)]
    if activation.free or not scouts:
        return
    enemy = g.forces[side.enemy]
    forts = {fort.place for fort in enemy.forts if fort.face_down}
    occupied = forts.union(enemy.stacks)
    for piece in scouts:
        for place in sorted(occupied & in_sight(g, piece)):
            if place not in activation.scouted and (place in forts or fog.hides_something(g, side.enemy, place)):
                activation.scouted.append(place)
                earlier = g.forces[side].sightings.get(place)
                sighting = fog.sight(g, side, place, f"scouts ({piece.name})")
                if earlier is None or earlier.seen != sighting.seen:
                    g.tell(f"{piece.name} reports on {place}: {sighting.seen}.", place, to=side)


def in_sight(g: Game, piece: Piece) -> frozenset[Place]:
    """The places next to it, and those that it could move to with nothing in the way."""
    pace = pace_of(g, piece, [piece])
    reach = within(piece.place, pace.steps, pace.allowance) if pace else frozenset([piece.place])
    return reach.union(g.board.adjoining[piece.place])
