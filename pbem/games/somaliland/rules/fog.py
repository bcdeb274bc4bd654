"""Section 7.1: what each side knows. Views, offers, answers and the computer opponent are built on `knowledge`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import ITALIAN, SIDES, Kind, PrintedCounter, Side, Size
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank
from pbem.games.somaliland.model.state import NO_ZOC, Activation, Force, LandStack, Piece, Sighting, State
from pbem.games.somaliland.model.wording import describe_all, listed, named
from pbem.games.somaliland.rules import disclosure, stacks
from pbem.games.somaliland.rules.stacking import strength


@dataclass(frozen=True)
class Facts:
    """The game as one viewer knows it. A view carries it, for questions, pointing and the computer opponent."""

    game: Game
    side: Side | None


def is_shown(g: Game, piece: Piece) -> bool:
    """R45 (!), R46, R48: whether the enemy sees it: HQs, ships, a face-up top unit, and all in a combat's hexes."""
    if not piece.place or piece.face_down:
        return False
    if not piece.is_ground or g.forces[piece.side].stacks[piece.place].top == piece.id:
        return True
    combat = g.state.combat
    return combat is not None and (piece.place == combat.place or piece.place in combat.origins)


def hides_something(g: Game, side: Side, place: Place) -> bool:
    return not all(is_shown(g, piece) for piece in g.at(place, side))


def showing(g: Game, side: Side, place: Place) -> Piece | None:
    """The top unit, if it is face up."""
    stack = g.forces[side].stacks.get(place)
    return next((p for p in stack.pieces if p.id == stack.top and not p.face_down), None) if stack else None


def seen_as(g: Game, group: Sequence[Piece]) -> str:
    """R47: how a moving group looks to the enemy and to spectators. Whoever is told its ZoC has that from the map."""
    top = stacks.top_of(g, stacks.in_order(g, group))
    names = [piece.name for piece in by_rank(group) if not piece.is_ground]
    if top:
        name = "a face-down unit" if top.face_down else top.name
        names.append(f"a stack under {name}" if len(group) - len(names) > 1 else name)
    return listed(names)


def tell_of(g: Game, pieces: Sequence[Piece], what: str) -> None:
    """Reports something done to pieces where they stand. The enemy hears of those that he can see."""
    shown = [piece for piece in pieces if is_shown(g, piece)]
    hidden = [piece for piece in pieces if piece not in shown]
    if shown:
        g.tell(f"{named(shown)}: {what}.", *dict.fromkeys(piece.place for piece in shown))
    if hidden:
        g.tell(f"{named(hidden)}: {what}.", *dict.fromkeys(piece.place for piece in hidden), to=hidden[0].side)


def sight(g: Game, side: Side, place: Place, source: str) -> Sighting:
    """R48: keeps a dated record of a whole enemy stack, and of a fort there. Undo stops."""
    pieces = list(g.at(place, side.enemy))
    if side is ITALIAN and (fort := g.fort(place)):
        seen = "; ".join(filter(None, (describe_all(pieces), f"a fort of {fort.counter.fort}")))
    else:
        seen = describe_all(pieces)
    sighting = Sighting(g.tracks.turn, source, seen, strength(pieces))
    g.forces[side].sightings[place] = sighting
    disclosure.inspect(g, side, [place])
    g.table.reveal()
    return sighting


def turn_up_fort(g: Game, place: Place) -> None:
    """R134: shows a face-down fort's value. Undo stops."""
    fort = g.fort(place)
    if fort and fort.face_down:
        fort.face_down = False
        g.table.reveal()
        g.tell(f"The fort in {place} is turned up: its value is {fort.counter.fort}.", place)


def knowledge(g: Game, side: Side | None, *, every_zoc: bool = False) -> Game:
    """A game that holds only what the side knows (a spectator's, for None), to be read and not played.

    It shares the side's own pieces with the real game, and is built afresh from all else.
    """
    state = g.state
    forces = {each: g.forces[each] if each is side else _seen_force(g, each) for each in SIDES}
    for each in () if every_zoc else SIDES:
        if each is not side:
            disclosure.conceal(g, side, each, forces[each].stacks)
    # Which question the enemy is asked can tell what he has: an unsupplied piece, say, or a trio for the coast.
    steps = [step for step in state.steps[-1:] if step.side is side]
    activation, combat = state.activation, state.combat
    if activation and activation.side is not side and activation.free:
        activation = None
    elif activation and activation.side is not side:
        activation = Activation(
            activation.side,
            activation.hq,
            activation.op,
            attacked=activation.attacked,
            fugitives=activation.fugitives,
            entrants={origin: origin for origin in sorted(activation.entrants.values())},  # where from, but not who
        )
    if combat and combat.side.enemy is not side:
        # They are listed as they came to the hex, which decides who shows on top next.
        combat = replace(combat, defenders=sorted(combat.defenders))
    return Game(g.components, State(g.tracks, forces, steps, activation, combat))


def at_best(known: Game, side: Side) -> Game:
    """What the side knows, but with no ZoC for the enemy stacks that may have none. For tracing supply."""
    enemy = known.forces[side.enemy]
    harmless = {at: replace(stack, zoc=NO_ZOC) for at, stack in enemy.stacks.items() if disclosure.may_have_none(stack)}
    return known.with_force(side.enemy, stacks=enemy.stacks | harmless) if harmless else known


def _seen_force(g: Game, side: Side) -> Force:
    force = g.forces[side]
    seen = Force(force.arp, force.arp_used, force.air_losses, force.vp)
    if g.tracks.phase == "set-up" and any(step.side is side for step in g.state.steps[-1:]):
        return seen  # A set-up shows nothing until it is done.
    seen.stacks = seen_stacks(g, side, force.stacks)
    seen.ships = [_face(ship) for ship in force.ships]
    seen.forts = [_seen_fort(fort) for fort in sorted(force.forts, key=lambda fort: fort.place)]
    return seen


def seen_stacks(g: Game, side: Side, places: Iterable[Place]) -> dict[Place, LandStack]:
    """The side's stacks in these places as the enemy sees them, but with every kind of ZoC still told."""
    return {place: _seen_stack(g, g.forces[side].stacks[place]) for place in sorted(places)}


def _seen_stack(g: Game, stack: LandStack) -> LandStack:
    shown, blank = [], bool(stack.top)
    for piece in stack.pieces:
        if is_shown(g, piece):
            shown.append(_face(piece))
            blank = blank and piece.id != stack.top
    unseen = len(stack.pieces) > len(shown) + blank
    # A preview plays on what a side knows, so the stack may be one that is only seen already.
    top, unseen, blank = "" if blank else stack.top, unseen or stack.unseen, blank or stack.blank
    return LandStack(by_rank(shown), top, stack.zoc, unseen, blank, stack.zoc_unknown)


def _face(piece: Piece) -> Piece:
    return Piece(piece.counter, piece.side, piece.place, ch=piece.ch, bh=piece.bh, spent=piece.spent, oos=piece.oos)


def _seen_fort(fort: Piece) -> Piece:
    # Forts have no names, since an id would tell which counters are still in the cup.
    counter = PrintedCounter(
        "", "Fort", fort.side, Kind.FORT, Size.NONE, fort=0 if fort.face_down else fort.counter.fort
    )
    return Piece(counter, fort.side, fort.place, face_down=fort.face_down)
