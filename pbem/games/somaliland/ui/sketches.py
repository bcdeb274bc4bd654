"""The orders for a sketch: placements during the set-up, and otherwise one message for each activation."""

from collections.abc import Sequence

from pbem.engine.forms import write
from pbem.engine.planning import SketchedMove
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.counters import ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Piece, Stage
from pbem.games.somaliland.rules import attackers, command
from pbem.games.somaliland.ui.candidates import short_names


def messages(
    g: Game, side: Side, moves: Sequence[SketchedMove], attacks: Sequence[SketchedMove], *, for_plan: bool
) -> list[list[str]]:
    """Moves come before attacks. Only a plan gets `done`, since a player who is there may have more to do."""
    pieces = {piece.id: piece for piece in g.forces[side].pieces()}
    stage = g.step.stage if g.state.steps and g.step.side is side and not for_plan else None
    activation = g.state.activation
    active = activation.hq if stage and activation and activation.side is side else None
    by_hq: dict[str, list[str]] = {} if active is None else {active: []}
    activates = stage not in (Stage.SETUP, Stage.OOS_MOVES)
    attacks = [each for each in attacks if activates and each.to in g.board.neighbours.get(each.start, ())]
    advances = {(id, each.to): each.start for each in attacks for id in each.pieces}

    def hq_for(piece: Piece) -> str:
        return _hq_for(g, piece, active) if side is ITALIAN and activates else ""

    entered: set[str] = set()
    for move in moves:
        groups: dict[tuple[str, str, bool], list[Piece]] = {}
        for piece in (pieces[id] for id in move.pieces):
            if (to := advances.get((piece.id, move.to), move.to)) != move.start:
                groups.setdefault((hq_for(piece), to, piece.is_ship), []).append(piece)
        for (hq, to, _), group in groups.items():
            order = orders.PlaceUnits if stage is Stage.SETUP else orders.MoveTo
            by_hq.setdefault(hq, []).append(write(order(_names(g, group, shifted=move.start in entered), to)))
            entered.add(to)
    parties: dict[tuple[str, str], list[Piece]] = {}
    for attack in attacks:
        for piece in filter(attackers.can_ever_attack, (pieces[id] for id in attack.pieces)):
            parties.setdefault((hq_for(piece), attack.to), []).append(piece)
    for (hq, target), party in parties.items():
        by_hq.setdefault(hq, []).append(write(orders.Attack(target, _names(g, party, shifted=bool(entered)))))
    found = []
    for hq, lines in by_hq.items():
        opening = [write(orders.Activate(pieces[hq].counter.spelling))] if hq and hq != active else []
        if lines:
            found.append([*opening, *lines, *[write(orders.Done())] * for_plan])
    return found


def _hq_for(g: Game, piece: Piece, active: str | None) -> str:
    hq = piece if piece.is_hq else command.hq_of(g, piece)
    return hq.id if hq else active or ""


def _names(g: Game, group: Sequence[Piece], *, shifted: bool) -> tuple[str, ...]:
    """After `shifted` pieces, a name such as `XIV@0908` may no longer mean the battalions that are there now."""
    names = short_names(g, group)
    return tuple(piece.counter.spelling for piece in group) if shifted and "@" in "".join(names) else names
