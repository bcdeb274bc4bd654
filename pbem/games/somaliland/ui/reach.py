"""Answers `reach`: each place where a group could end one move, and its cost, from what the asker knows."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pbem.engine.blocks import Block, Grid, Notes, Shade
from pbem.engine.errors import Illegal, Refusal
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.counters import Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, find, together
from pbem.games.somaliland.model.state import Activation, Leg, PendingStep, Piece, Stage
from pbem.games.somaliland.model.wording import named, op
from pbem.games.somaliland.rules import command, paths
from pbem.games.somaliland.ui import candidates, map_view
from pbem.games.somaliland.ui.pointing.context import PointingContext
from pbem.games.somaliland.ui.pointing.moving import Walk


def answer(known: Game, side: Side, question: orders.Reach) -> list[Block]:
    now = known.state.activation
    active = now is not None and now.side is side
    steps = [PendingStep(Stage.ACTIONS, side, asked=True)]
    g = known.with_state(steps=steps, activation=now if active else Activation(side))
    group = by_rank(find(g, side, question.units, lambda piece: not (piece.is_ship or piece.is_fort)))
    start, title = together(group, "6"), f"Reach of {candidates.title(g, group)}"
    if any(piece.is_fort for piece in group):
        raise Illegal("A fort never moves (rule 9.6).")
    if any(piece.is_ship for piece in group):
        return [Notes(title, ("A ship can sail to any sea or coast hex, however far (rule 9.4).",))]
    march = g.activation.march
    walked = march.legs if march and set(march.pieces) == {piece.id for piece in group} else []
    walk = Walk(PointingContext(g, side), group, walked)
    ways = dict(sorted(_ways(g, group, walked)))
    notes = [f"From {g.board.name(start)}, with the enemy as he stands now."]
    notes += () if walked else _terms(g, group, active)
    if not ways:
        return [Notes(title, (*notes, "No place is within reach."))]
    if any(stack.zoc_unknown for stack in g.forces[side.enemy].stacks.values()) and not active:
        notes.append("A ZoC that you have not been told is taken to be soft.")
    rows = tuple(
        (g.board.name(place), walk.cost(path)[1], " ".join(path[:-1]), walk.remark(path))
        for place, path in ways.items()
    )
    shaded = (Shade(start, ""), *(Shade(place, walk.cost(path)[0]) for place, path in ways.items()))
    return [
        Notes(title, tuple(notes)),
        replace(map_view.hex_map(known), title=title, shaded=shaded),
        Grid("Places within reach", ("Place", "Cost", "By way of", "Note"), rows),
    ]


def _ways(g: Game, group: Sequence[Piece], walked: Sequence[Leg]) -> Iterator[tuple[str, paths.Path]]:
    """Leaves out a full hex, which can only be crossed."""
    for place, path in paths.reach(g, group, walked).items():
        try:
            paths.check(g, group, path, walked)
        except Refusal:
            continue
        yield place, path


def _terms(g: Game, group: Sequence[Piece], active: bool) -> Iterator[str]:
    """What the move would cost in OP, and what bars it now."""
    if not g.activation.free and (thirds := command.cost(g, group)):
        left = f", and you have {op(g.activation.thirds)} left" if active else ""
        yield f"Activating {'them' if group[1:] else 'it'} costs {op(thirds)}{left}."
    if moved := [piece for piece in group if piece.moved or (piece.spent and not active)]:
        yield f"Not in this turn: {named(moved)} cannot move again (rule 6)."
    elif g.activation.fighting:
        yield "Not in this activation: nothing moves after an attack (rule 12)."
    elif g.activation.free:
        yield from ["Not now: only unsupplied pieces move (rule 8.4.1)."] * (not all(piece.oos for piece in group))
    elif barred := [why for piece in group if (active or piece.oos) and (why := command.why_not_act(g, piece))]:
        yield f"Not now: {barred[0]}"
