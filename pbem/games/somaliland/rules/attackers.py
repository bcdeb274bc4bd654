"""Section 12: who may attack, and the attacks that boxes (6.2.1) and natives (9.1) make compulsory."""

from collections.abc import Sequence
from itertools import groupby

from pbem.engine.errors import Illegal
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Kind, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, find, place_of
from pbem.games.somaliland.model.state import Piece
from pbem.games.somaliland.model.wording import named
from pbem.games.somaliland.rules import command, fog, stacking
from pbem.games.somaliland.rules.pace import pace_of


def can_ever_attack(piece: Piece) -> bool:
    return piece.is_ground and not piece.is_native and piece.counter.kind is not Kind.ARTILLERY


def why_not_attack(g: Game, piece: Piece, place: Place) -> str | None:
    """R91, R138: why the piece cannot attack the place from where it stands, activation apart."""
    if piece.is_native:
        return f"{piece.name} is a native unit, and never attacks (rule 9.1)."
    if not can_ever_attack(piece):
        return f"{piece.name} is neither a combat nor a support unit, so it cannot attack (rule 12)."
    if g.board.is_box(place):
        outside = piece.place != place
        return f"A box is attacked by moving into it, and {piece.name} has not (rule 6.2.1)." if outside else None
    linked = place in g.board.links.get(piece.place, ())
    if not linked and piece.place not in g.board.neighbours[place]:
        return f"{piece.name} is not next to {place} (rule 12)."
    if g.state.activation and piece.id in g.activation.entrants:
        return f"{piece.name} must fight in {piece.place} (rule 6.2.1)."
    pace = pace_of(g, piece, g.at(piece.place, piece.side))
    if pace is None or not (linked or place in pace.steps[piece.place]):
        return f"{piece.name} could not move into {place}, so it cannot attack it (rule 12)."
    return None


def able_to_attack(g: Game, place: Place, pool: Sequence[Piece]) -> list[Piece]:
    """Those of the pool that could attack the place from where they stand, activation apart."""
    near = (place, *g.board.adjoining[place])
    return [piece for piece in pool if piece.place in near and why_not_attack(g, piece, place) is None]


def unused(g: Game) -> list[Piece]:
    """The units that are paid for and can still attack."""
    activation = g.activation
    return g.on_map(activation.side, (unit for unit in activation.paid if unit not in activation.finished))


def by_hex(pieces: Sequence[Piece]) -> dict[Place, list[Piece]]:
    return {place: list(here) for place, here in groupby(sorted(pieces, key=place_of), key=place_of)}


def visible_defence(g: Game, side: Side, place: Place) -> int:
    top = fog.showing(g, side.enemy, place)
    return top.strength if top and top.id not in g.activation.fugitives else 0


def holds_only_fugitives(g: Game, side: Side, place: Place) -> bool:
    """12, R98: pieces have retreated here in this activation, and no other combat unit is there to be attacked."""
    if not g.errata.fugitives_survive or not g.state.activation:
        return False
    pieces, fugitives = g.at(place, side), g.activation.fugitives
    return any(p.id in fugitives for p in pieces) and all(p.id in fugitives or not p.fights for p in pieces)


def why_not_target(g: Game, side: Side, place: Place) -> str | None:
    """12, R98: why the side cannot attack this enemy stack in the present activation, as far as it can see."""
    if not g.state.activation:
        return None
    if place in g.activation.attacked:
        return f"{place} has already been attacked in this activation (rule 12)."
    if not g.errata.fugitives_survive:
        return None
    stack, top = g.forces[side.enemy].stacks[place], fog.showing(g, side.enemy, place)
    sheltered = place in g.activation.refuges and top and top.fights  # Natives may have fled from it since.
    if sheltered or (
        holds_only_fugitives(g, side.enemy, place)
        and not (stack.hides_pieces or fog.hides_something(g, side.enemy, place))
    ):
        return (
            f"The units that retreated to {place} cannot be attacked again in this activation, "
            "and no other combat unit is there (rule 12)."
        )
    return None


def choose(g: Game, side: Side, place: Place, names: Sequence[str]) -> list[Piece]:
    """The attackers that an order means. A refusal rests only on what the side can see."""
    if not g.holds(side.enemy, place):
        raise Illegal(f"There is no enemy land piece in {place} to attack (rule 12).")
    g.refuse_if(why_not_target(g, side, place))
    pool = unused(g) if not names or g.board.is_box(place) else []
    able = able_to_attack(g, place, pool)
    if names:
        chosen = find(
            g, side, names, lambda piece: command.can_act(g, piece) and why_not_attack(g, piece, place) is None
        )
    else:
        chosen = [piece for origin, here in by_hex(able).items() for piece in stacking.within_limit(g, origin, here)]
    for piece in chosen:
        g.refuse_if(command.why_not_act(g, piece) or why_not_attack(g, piece, place))
    if g.board.is_box(place) and able:
        return by_rank(able)  # R40: everything present fights, whatever the odds.
    if not any(piece.fights for piece in chosen):
        advice = "" if names else f' None that is paid for can: name the attackers, as in "attack {place} with ...".'
        raise Illegal(f"An attack needs a combat unit (rule 12).{advice}")
    command.expect_payable(g, chosen)
    _expect_coordinated(g, side, chosen)
    attack, seen = stacking.strength(chosen), visible_defence(g, side, place)
    if g.charts.crt.column(attack, seen) is None:
        raise Illegal(f"{attack} against at least {seen} is under the lowest odds, {g.charts.crt.odds[0]} (rule 12).")
    expect_duties_kept(g, without=chosen, target=place)
    return by_rank(chosen)


def _expect_coordinated(g: Game, side: Side, chosen: Sequence[Piece]) -> None:
    hexes = by_hex(chosen)
    moved = [piece for piece in chosen if piece.moved]
    if side is ITALIAN and len(hexes) > 1 and moved:
        raise Illegal(
            f"Italy can attack from several hexes only with units that have not moved this turn, and {named(moved)} "
            "moved (rule 12). Name the attackers of one hex."
        )
    earlier = g.on_map(side, g.activation.attackers)
    for origin, here in hexes.items():
        engaged = here + [piece for piece in earlier if piece.place == origin]
        if len(stacking.within_limit(g, origin, engaged)) < len(engaged):
            raise Illegal(f"{origin} is overstacked, and only {stacking.LIMIT} units can attack from it (rule 7).")


def strongest(g: Game, place: Place, pool: Sequence[Piece]) -> list[Piece]:
    """The strongest attack that the pool can make on the place within the limits of stacking and coordination."""
    able = able_to_attack(g, place, pool)
    if not able:
        return []
    earlier = g.on_map(able[0].side, g.activation.attackers) if g.state.activation else []
    parties = []
    for origin, here in by_hex(able).items():
        engaged = [piece for piece in earlier if piece.place == origin]
        party: list[Piece] = []
        first = stacking.within_limit(g, origin, here)
        for piece in (*first, *(piece for piece in here if piece not in first)):
            wanted = [*engaged, *party, piece]
            if len(stacking.within_limit(g, origin, wanted)) == len(wanted):
                party.append(piece)
        parties.append(party)
    joint = [piece for party in parties for piece in party if piece.side is not ITALIAN or not piece.moved]
    return by_rank(max([*parties, joint], key=stacking.strength))


def _can_attack(g: Game, place: Place, pool: Sequence[Piece]) -> bool:
    attack = stacking.strength(strongest(g, place, pool))
    return attack > 0 and g.charts.crt.column(attack, visible_defence(g, g.activation.side, place)) is not None


def duties(g: Game) -> list[Place]:
    """R66 (!): the hexes where a native stood firm, for as long as a unit already paid for can attack them."""
    side, found = g.activation.side, []
    for place in g.activation.duties:
        if g.holds(side.enemy, place) and not why_not_target(g, side, place) and _can_attack(g, place, unused(g)):
            found.append(place)
    return found


def contested_boxes(g: Game) -> list[Place]:
    italian, british = g.forces[ITALIAN].stacks, g.forces[BRITISH].stacks
    return [box for box in g.board.boxes if box in italian and box in british]


def owed(g: Game) -> list[Place]:
    """The places that must be attacked before the activation can end."""
    return contested_boxes(g) + duties(g)


def expect_duties_kept(g: Game, *, without: Sequence[Piece], instead: Sequence[Piece] = (), target: Place = "") -> None:
    """R66: refuses an order that would leave nobody to attack such a native, unless another duty needs them."""
    places = duties(g)
    pool = unused(g) if places else []
    for place in places:
        if place == target or _can_attack(g, place, [*(piece for piece in pool if piece not in without), *instead]):
            continue
        if target not in places or any(
            _can_attack(g, place, [piece]) and _can_attack(g, target, [other for other in pool if other is not piece])
            for piece in pool
        ):
            raise Illegal(f"The natives in {place} stood firm, and this would leave nobody to attack them (rule 9.1).")
