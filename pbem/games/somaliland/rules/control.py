"""Sections 3.3, 9.6, 13.2.1, 14 and 15: what entering a place does to control, forts, Churchill's will and Berbera."""

from collections.abc import Sequence

from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, SIDES, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Coastal, Piece
from pbem.games.somaliland.rules import battles, fog, stacks, standing


def occupy(g: Game, pieces: Sequence[Piece], place: Place) -> None:
    stacks.shift(g, pieces, place)
    enter(g, pieces, place)


def enter(g: Game, pieces: Sequence[Piece], place: Place) -> None:
    """R11: applies the effects of entering a place by move, retreat, advance or placement, even in passing."""
    side = pieces[0].side
    if not g.holds(side.enemy, place):
        _take(g, side, place, pieces[0].column)
    if side is ITALIAN:
        if not g.forces[BRITISH].stacks.keys().isdisjoint((place, *g.board.neighbours[place])):
            standing.alert_british(g)
        approach_forts(g, pieces, place)
        if any(piece.fights for piece in pieces):
            battles.score_entry(g, place)
            g.tracks.berbera_entered |= place == g.board.berbera


def approach_forts(g: Game, pieces: Sequence[Piece], place: Place) -> None:
    """R74, R107, R134: what Italian pieces do to the forts in and next to a place that they reach."""
    near = [fort for fort in g.forces[BRITISH].forts if fort.place == place or fort.place in g.board.neighbours[place]]
    for fort in sorted(near, key=lambda fort: fort.place) if near else ():
        if any(piece.is_ground for piece in pieces):
            fog.turn_up_fort(g, fort.place)
            if fort.counter.fort and g.components.heavy_guns.units and not g.tracks.heavy_guns_turn:
                g.tracks.heavy_guns_turn = turn = g.tracks.turn + 1  # R107
                g.tell(f"Italy has reached a fort: the heavy guns can come up from turn {turn}.", fort.place)
        if fort.place == place:
            g.forces[BRITISH].forts.remove(fort)  # R74
            g.tell(f"The fort in {place} is razed.", place)


def settle_box(g: Game, box: Place) -> None:
    """R11: a box changes hands once only one side is in it."""
    for side in SIDES:
        if g.holds(side, box) and not g.holds(side.enemy, box):
            _take(g, side, box, g.at(box, side)[0].column)


def _take(g: Game, side: Side, place: Place, column: str) -> None:
    tracks = g.tracks
    if tracks.control.get(place, side) is side:
        return
    tracks.control[place] = side
    g.tell(f"{side.nation} takes {g.board.name(place)}.", place)
    if side is BRITISH:
        return
    if place in g.board.villages:
        first_time = place not in tracks.taken
        tracks.taken += [place] * first_time
        if tracks.churchill and (first_time or g.errata.every_capture_lowers_will):  # R117
            tracks.churchill -= 1
            g.tell(f"Churchill's will falls to {tracks.churchill}.")
    if place == g.board.special.coastal_column_box and tracks.coastal is Coastal.NOT_YET:
        tracks.coastal = Coastal.DUE
        g.forces[ITALIAN].conqueror = column
