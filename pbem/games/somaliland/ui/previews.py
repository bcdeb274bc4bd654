"""Previews: the game as a side knows it in a form that can be played, its next decision, and what an order risks."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from pbem.engine.blocks import Block
from pbem.engine.contract import Forecast, Supposition
from pbem.engine.errors import Refusal
from pbem.engine.orders import Order, Question
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.counters import BRITISH, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import find, find_hq
from pbem.games.somaliland.model.state import THIRDS, Activation, PendingStep, Piece, Stage, State
from pbem.games.somaliland.model.wording import op
from pbem.games.somaliland.rules import activation, admin, attackers, command, fog, movement, odds, paths, setup
from pbem.games.somaliland.ui import candidates, questions
from pbem.games.somaliland.ui.pointing import targets
from pbem.games.somaliland.ui.pointing.context import PointingContext
from pbem.games.somaliland.ui.pointing.moving import Walk

_MOST_OP = max(odds.FACES)


class _SilentTable:
    """The table for supposed steps, which nobody is told of."""

    def tell(self, *args: object, **kwargs: object) -> None:
        return

    reveal = tell


def known_state(g: Game, side: Side) -> State:
    """`fog.knowledge`, with the steps that follow the side's own decision. What the enemy is asked stays hidden."""
    known = fog.knowledge(g, side).state
    if known.steps:
        steps = [replace(step, committed=step.committed and step.side is side) for step in g.state.steps]
    else:
        steps = [PendingStep(Stage.CHOOSE_HQ, side.enemy, asked=True)]
    return replace(known, steps=steps, tallies=g.state.tallies)


def suppose_turn(known: Game, side: Side, given: Sequence[Order]) -> Supposition | None:
    """Opens the side's set-up if that is to come, or else the phase A or the activation that the orders are for."""
    g, state = Game(known.components, known.state, _SilentTable()), known.state  # type: ignore[arg-type]
    idle = f"This supposes that {side.enemy.nation} does nothing more"
    if g.tracks.phase == "set-up" and not g.forces[side].pieces():
        if any(line.draw for line in g.components.setups[side]):
            return None
        setup.begin(g, side)
        if g.step.side is side:
            return Supposition(f"{idle}. Its set-up is still hidden.")
    if g.tracks.phase == "set-up":
        admin.income(g)
    at, first = next(((at, each) for at, each in enumerate(given) if not isinstance(each, Question)), (0, None))
    buys = type(first) in (*admin.A3_ORDERS, orders.BuySp) or (type(first) is orders.Done and side is not BRITISH)
    state.activation = state.combat = None
    if g.tracks.phase == "C" or (g.tracks.phase == "B" and (buys or not (side is BRITISH or activation.eligible(g)))):
        _next_turn(g)
        idle += f", and that turn {g.tracks.turn} has begun with supply as it is now"
    if buys:
        g.tracks.phase = "A"
        g.ask(Stage.ADMIN, side)
        return Supposition(f"{idle}. It shows your administrative phase, without any arrivals.")
    g.tracks.phase = "B"
    if isinstance(first, orders.Pass):
        g.ask(Stage.CHOOSE_HQ, side)
        return Supposition(f"{idle}.")
    hq = None
    if side is not BRITISH:
        if (hq := _hq_for(g, side, first, given)) is None or activation.why_not_activate(g, hq, oos=hq.oos):
            g.ask(Stage.CHOOSE_HQ, side)
            return Supposition(f"{idle}, and that you are choosing an HQ.")
        g.tracks.sp -= 1
        idle += f", that you activate {hq.name}"
    state.activation = Activation(side, hq.id if hq else "", _MOST_OP, _MOST_OP * THIRDS)
    g.ask(Stage.ACTIONS, side)
    text = f"{idle}, and that you roll {_MOST_OP} OP, the most that you can."
    return Supposition(text, at if isinstance(first, orders.Activate) else None)


def _next_turn(g: Game) -> None:
    g.state.clear_turn_markers()
    g.tracks.turn = min(g.tracks.turn + 1, g.components.turns)
    g.tracks.raided = g.tracks.reconnoitred = False
    admin.income(g)


def _hq_for(g: Game, side: Side, first: Order | None, given: Sequence[Order]) -> Piece | None:
    """The HQ that the orders activate, or else that of the first unit that they name, or else any that is able."""
    with suppress(Refusal):
        if isinstance(first, orders.Activate):
            return find_hq(g, side, first.hq)
        for piece in find(g, side, [name for order in given for name in getattr(order, "units", ())][:1]):
            return piece if piece.is_hq else command.hq_of(g, piece)
    return None if isinstance(first, orders.Activate) else next(iter(activation.eligible(g)), None)


def forecast(g: Game, side: Side, order: Order) -> Forecast:
    if g.step.side is not side:
        return Forecast()
    ctx, cost = PointingContext(g, side), ""
    chances: Sequence[Block] = ()
    match order:
        case orders.Move() | orders.MoveTo():
            group = movement.movers(g, side, order.units)
            path = _path(g, group, order)
            walk, order = Walk(ctx, group), orders.Move(order.units, path)
            cost = ", ".join(filter(None, (candidates.price(g, group), walk.cost(path)[1])))
        case orders.Attack(place, names):
            units = attackers.choose(g, side, place, names)
            cost = candidates.price(g, units)
            chances = questions.answer(g, side, orders.Odds(place, candidates.short_names(g, units)))
        case orders.Bombard(target, names):
            guns = find(g, side, names, lambda piece: piece.counter.bombard > 0 and command.can_act(g, piece))
            cost, chances = candidates.price(g, guns), targets.chances_at(ctx, targets.Target(ctx, target), [guns], [])
        case orders.Air(n, target):
            cost, chances = op(n * THIRDS), targets.chances_at(ctx, targets.Target(ctx, target), [], [n])
        case orders.Recon(place):
            cost, chances = op(THIRDS), targets.chances_at(ctx, targets.Target(ctx, place), [], [])
        case orders.Ready(names) | orders.Replace(names):
            cost = candidates.price(g, find(g, side, names, lambda piece: command.can_act(g, piece)))
    return Forecast(cost, chances, ctx.warnings.stops_undo(order) or None)


def _path(g: Game, group: Sequence[Piece], order: orders.Move | orders.MoveTo) -> paths.Path:
    if isinstance(order, orders.Move):
        return order.path[order.path[0] == group[0].place :] or order.path
    return (order.place,) if group[0].is_ship else paths.reach(g, group).get(order.place, (order.place,))
