"""Section 11: bombardment by guns and ships, and what bombardment hits (BH) do to each kind of target."""

from collections.abc import Iterable, Sequence

from pbem.engine.errors import Illegal
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, find, together
from pbem.games.somaliland.model.state import Piece
from pbem.games.somaliland.model.wording import named, rolled, verb
from pbem.games.somaliland.rules import command, fog, standing

PORT_STATES = ("intact", "damaged", "destroyed")


def roll_hits(g: Game, firer: Side, value: int, terrain: int = 0, purpose: str = "bombardment") -> tuple[int, str]:
    """R85: adds a die for each point, and takes off the terrain once. Returns the BH, and the sum in words."""
    dice = g.table.roll(purpose, value, owner=firer)
    hits = g.charts.bombardment.hits(sum(dice) - terrain)
    return hits, f"{rolled(dice, [(-terrain, 'terrain')])}: {hits} BH"


def shell_land(g: Game, side: Side, place: Place, value: int, opening: str) -> None:
    """R73, R86: each land piece takes the BH in full, less the fort."""
    fog.turn_up_fort(g, place)
    hits, working = roll_hits(g, side, value, g.board.ground[place].drm)
    if hits and side is ITALIAN and (fort := g.fort_value(place)):
        hits = max(hits - fort, 0)
        working += f", which the fort makes {hits}"
    for piece in g.at(place, side.enemy):
        piece.bh += hits
    g.tell(f"{opening}: {working}.", place)
    standing.alert_british(g)


def shell_port(g: Game, value: int, opening: str) -> None:
    """14.2.1, R121: each full 2 BH of one bombardment does the port a step of damage."""
    berbera = g.board.berbera
    fog.turn_up_fort(g, berbera)
    hits, working = roll_hits(g, ITALIAN, value, g.board.ground[berbera].drm)
    g.tracks.port_damage = min(g.tracks.port_damage + hits // 2, len(PORT_STATES) - 1)
    g.tell(f"{opening}: {working}. The port is {PORT_STATES[g.tracks.port_damage]}.", berbera)
    standing.alert_british(g)


def expect_port(g: Game, side: Side) -> None:
    if side is BRITISH:
        raise Illegal("Only Italy can bombard the port (rule 14.2.1).")
    if g.components.battle:
        raise Illegal("This scenario has no evacuation, so the port is no target (rule 14.2.1 is not used).")
    if g.tracks.port_damage == len(PORT_STATES) - 1:
        raise Illegal("The port is already destroyed (rule 14.2.1).")


def expect_land_target(g: Game, side: Side, place: Place) -> None:
    if not g.holds(side.enemy, place):
        raise Illegal(f"There is no enemy land piece in {place} to bombard (rule 11).")


def expect_pool(firers: Sequence[Piece]) -> Place:
    """11.2, R87: guns in one hex can add their values, and so can ships, but never with each other."""
    for piece in firers:
        if not piece.counter.bombard:
            raise Illegal(f"{piece.name} has no bombardment value (rule 2.14).")
    if len({piece.is_ship for piece in firers}) > 1:
        raise Illegal("Guns and ships bombard separately (rule 11.2).")
    return together(firers, "11.2")


def pools(firers: Iterable[Piece]) -> list[list[Piece]]:
    """11.2: the firers in the largest groups that can add their values."""
    found: dict[tuple[Place, bool], list[Piece]] = {}
    for piece in firers:
        found.setdefault((piece.place, piece.is_ship), []).append(piece)
    return list(found.values())


def value_of(firers: Sequence[Piece]) -> int:
    return sum(piece.counter.bombard for piece in firers)


def bombard(g: Game, side: Side, order: orders.Bombard) -> None:
    """11, R87 (!): guns or ships fire at an adjacent hex. They may move and then fire."""
    board = g.board
    command.expect_before_combat(g)
    place = board.berbera if order.target == orders.PORT else order.target
    if place not in board.ground:
        raise Illegal(f"Only aircraft can attack {order.target} (rules 10.6.1 and 10.7).")
    firers = by_rank(find(g, side, order.units, lambda piece: piece.counter.bombard > 0 and command.can_act(g, piece)))
    origin = expect_pool(firers)
    command.expect_payable(g, firers)
    if order.target == orders.PORT:
        expect_port(g, side)
    else:
        expect_land_target(g, side, place)
    if firers[0].is_ship and (place not in board.neighbours[origin] or not board.is_water(place)):
        raise Illegal(f"A ship bombards only an adjacent coast hex, which {place} is not (rule 9.4).")
    if place not in board.neighbours[origin] and not (origin == place and board.is_box(place)):
        raise Illegal(f"{place} is not next to {origin}, and guns have a range of one hex (rule 11.2).")
    g.accept()
    command.pay(g, firers)
    for piece in firers:
        piece.face_down = False
        g.activation.finished.append(piece.id)
    opening = f"{named(firers)} in {origin} {verb(firers, 'bombard')}"
    if order.target == orders.PORT:
        shell_port(g, value_of(firers), f"{opening} the port")
    else:
        shell_land(g, side, place, value_of(firers), f"{opening} {board.name(place)}")
