"""Sections 4.2 and 4.4: which units can be activated, and what they cost."""

from collections.abc import Sequence

from pbem.engine.errors import Illegal
from pbem.games.somaliland.model.components import CENTRE, COASTAL
from pbem.games.somaliland.model.counters import ITALIAN, Kind
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank
from pbem.games.somaliland.model.state import THIRDS, Coastal, Piece
from pbem.games.somaliland.model.wording import named, op

_CHEAP = frozenset((Kind.ARTILLERY, Kind.NATIVE, Kind.DUBAT, Kind.SHIP, Kind.SCC, Kind.ARMOUR))


def hqs(g: Game) -> list[Piece]:
    """The HQs that are on the map."""
    return by_rank([piece for piece in g.forces[ITALIAN].land() if piece.is_hq])


def hq_of(g: Game, piece: Piece) -> Piece | None:
    """R18 (!): the HQ of the unit's own column, which alone commands it."""
    leader = g.tracks.leaders.get(piece.column)
    return g.located(ITALIAN, leader) if leader else None


def is_heavy_gun(g: Game, piece: Piece) -> bool:
    return piece.column == CENTRE and piece.id in g.components.heavy_guns.units


def awaits_launch(g: Game, piece: Piece) -> bool:
    """R114: until it is launched, the coastal column can only defend."""
    return piece.column == COASTAL and g.tracks.coastal is Coastal.FORMED


def out_of_range(g: Game, piece: Piece, hq: Piece) -> str | None:
    """4.2.3, R17, R108: why the piece is beyond the HQ's range, or None."""
    distance = g.board.distance(hq.place, piece.place)
    if distance <= hq.counter.range or is_heavy_gun(g, piece):
        return None
    return f"{piece.name} is {distance} hexes from {hq.name}, whose range is {hq.counter.range} (rule 4.2.3)."


def why_not_command(g: Game, piece: Piece, *, even_if_spent: bool = False) -> str | None:
    """Why a piece that is not yet paid for cannot be given an order in this activation, if so."""
    activation = g.activation
    if piece.is_fort:
        return "A fort takes no orders (rule 9.6)."
    if not piece.place:
        return f"{piece.name} is not on the map (rule 13.2)."
    if piece.id in activation.finished:
        return f"{piece.name} can do nothing more in this activation (rules 4.2, 11.1.1 and 12)."
    if piece.oos:
        return f"{piece.name} is out of supply, and cannot be activated (rule 4.2.2)."
    if piece.is_hq and piece.id != activation.hq:
        return f"{piece.name} acts only in its own activation (rule 4.2.1)."
    if piece.spent and not even_if_spent:
        return f"{piece.name} has already {'moved' if piece.is_hq else 'been activated'} this turn (rule 3.1)."
    if piece.side is not ITALIAN or piece.is_hq:
        return None
    if awaits_launch(g, piece):
        return f"{piece.name} is waiting to march with the coastal column (rule 6.4.2)."
    hq = hq_of(g, piece)
    if hq is None:
        return f"{piece.name} has lost its HQ, and gets another in the next administrative phase (rule 4.2.3)."
    if hq.id != activation.hq:
        return f"{piece.name} belongs to the column of {hq.name}, which is not the active one (rule 4.1.1)."
    return out_of_range(g, piece, hq)


def why_not_act(g: Game, piece: Piece) -> str | None:
    """Like `why_not_command`, but a unit that is already paid for stays usable (R23)."""
    activation = g.activation
    if piece.id in activation.paid and piece.id not in activation.finished:
        return None
    return why_not_command(g, piece)


def can_act(g: Game, piece: Piece) -> bool:
    return why_not_act(g, piece) is None


def cost(g: Game, pieces: Sequence[Piece]) -> int:
    """4.4.1, R21, R22: what the pieces not yet paid for cost, in thirds of an OP."""
    thirds, paid = 0, g.activation.paid
    brigades = set()
    for piece in pieces:
        if piece.is_hq or piece.id in paid:
            continue
        if piece.counter.brigade:
            brigades.add((piece.counter.brigade, piece.place))
        else:
            thirds += 1 if piece.counter.kind in _CHEAP else THIRDS
    return thirds + THIRDS * len(brigades)


def expect_op(g: Game, thirds: int, what: str) -> None:
    if thirds > g.activation.thirds:
        raise Illegal(f"{what} costs {op(thirds)}, and you have {op(g.activation.thirds)} left (rule 4.4.1).")


def expect_payable(g: Game, pieces: Sequence[Piece]) -> None:
    for piece in pieces:
        g.refuse_if(why_not_act(g, piece))
    if (thirds := cost(g, pieces)) > g.activation.thirds:
        expect_op(g, thirds, f"Activating {named(p for p in pieces if p.id not in g.activation.paid and not p.is_hq)}")


def expect_before_combat(g: Game) -> None:
    if g.activation.fighting:
        raise Illegal("Combat comes last: after the first attack, only attacks can follow (rule 12).")


def spend(g: Game, thirds: int) -> None:
    """Pays for an action, which also ends any move that natives had interrupted (R23)."""
    g.activation.thirds -= thirds
    g.activation.march = None


def pay(g: Game, pieces: Sequence[Piece]) -> None:
    activation = g.activation
    spend(g, cost(g, pieces))
    activation.busy = True
    for piece in pieces:
        piece.spent = True
        if not piece.is_hq and piece.id not in activation.paid:
            activation.paid.append(piece.id)
