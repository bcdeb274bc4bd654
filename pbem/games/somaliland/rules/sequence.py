"""Section 3: the sequence of play, and which handler takes each order. The game runs on until a player must decide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from pbem.engine.errors import Illegal, OutOfTurn
from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Ending, Stage
from pbem.games.somaliland.rules import (
    activation,
    admin,
    air,
    attrition,
    battles,
    bombardment,
    columns,
    combat,
    defence,
    defensive_fire,
    disclosure,
    evacuation,
    losses,
    movement,
    queued,
    recovery,
    reinforcements,
    retreat,
    setup,
    stacks,
    standing,
    supply,
    victory,
)
from pbem.games.somaliland.rules.queued import Handler


@dataclass(frozen=True)
class DecisionPoint:
    """A stage at which the game may stop for a player. `ANSWERS` has the orders that it takes."""

    prompt: Callable[[Game, Side], str]
    public: str
    """What the other side is told, which is the same whatever the secrets."""
    rule: str
    interrupts: bool = False
    """Whether it interrupts other business, so that a `try` line must stop at it rather than be skipped."""


def begin_turn(g: Game, side: Side) -> None:
    g.tracks.phase = "A"
    disclosure.record_reach(g)
    battle = g.components.battle
    g.headline(f"Turn {g.tracks.turn} of {g.components.turns}: {battles.date(g)}".removesuffix(": "))
    admin.income(g)
    g.then(
        (Stage.ADMIN, ITALIAN),
        (Stage.ARRIVALS, BRITISH),
        (Stage.ADMIN, BRITISH),
        (Stage.CHURCHILL, BRITISH),
        (Stage.SUPPLY, ITALIAN),
        (Stage.CHOOSE_HQ, ITALIAN),
        (Stage.ATTRITION, ITALIAN),
        (Stage.OOS_MOVES, ITALIAN),
        (Stage.COASTAL, ITALIAN),
        (Stage.OOS_MOVES, BRITISH),
        (Stage.BERBERA, BRITISH),
        *(() if battle else ((Stage.EVACUATION, BRITISH), (Stage.EMBARK, BRITISH), (Stage.BERBERA, BRITISH))),
        (Stage.END_TURN, BRITISH),
    )


def end_turn(g: Game, side: Side) -> None:
    """C3 and C4, R24."""
    tracks = g.tracks
    if g.components.battle:
        battles.score_turn(g)
    else:
        evacuation.berbera_or_materiel(g)
    g.state.clear_turn_markers()
    if g.forces[BRITISH].standing.get("idle") == ("turn",):
        del g.forces[BRITISH].standing["idle"]
    if tracks.turn >= g.components.turns:
        victory.finish(g, Ending.TIME)
        return
    tracks.turn += 1
    tracks.activations = tracks.idle_activations = 0
    tracks.raided = tracks.reconnoitred = False
    g.then((Stage.TURN, ITALIAN))


def _decline(g: Game, side: Side, order: Order) -> None:
    g.accept_and_close()


# What happens when the game reaches a stage. It either settles the stage or asks its question.
_BEGIN: Mapping[Stage, Callable[[Game, Side], None]] = {
    Stage.SETUP: setup.begin,
    Stage.TURN: begin_turn,
    Stage.ADMIN: admin.begin,
    Stage.ARRIVALS: reinforcements.british_arrivals,
    Stage.CHURCHILL: admin.churchill,
    Stage.SUPPLY: supply.check,
    Stage.CHOOSE_HQ: activation.begin_choice,
    Stage.BRITISH_OP: activation.begin_british,
    Stage.FIRE: defensive_fire.begin,
    Stage.RESOLVE: combat.resolve,
    Stage.DEFEND: defence.begin,
    Stage.LOSSES: losses.begin,
    Stage.ADVANCE: combat.begin_advance,
    Stage.END_COMBAT: combat.end,
    Stage.END_ACTIVATION: activation.end,
    Stage.COASTAL: columns.begin_coastal,
    Stage.BERBERA: victory.check_berbera,
    Stage.ATTRITION: attrition.roll,
    Stage.OOS_MOVES: attrition.begin_moves,
    Stage.EVACUATION: evacuation.begin_declaration,
    Stage.EMBARK: evacuation.begin_embarkation,
    Stage.END_TURN: end_turn,
}

_STOPS_UNDO = frozenset((Stage.ARRIVALS, Stage.ATTRITION, Stage.END_TURN))
"""Undo stops here even if no die falls, since British standing orders and secrets play their part."""

DECISIONS: Mapping[Stage, DecisionPoint] = {
    Stage.SETUP: DecisionPoint(setup.prompt, "Setting up.", "16"),
    Stage.ADMIN: DecisionPoint(admin.prompt, "Administration.", "3.1"),
    Stage.CHOOSE_HQ: DecisionPoint(activation.choice_prompt, "Choosing an HQ.", "4.1.1"),
    Stage.ACTIONS: DecisionPoint(activation.prompt, "Activating units.", "4"),
    Stage.CONTACT: DecisionPoint(movement.prompt, "Activating units.", "9.1", interrupts=True),
    Stage.FIRE: DecisionPoint(defensive_fire.prompt, "Deciding on defensive fire.", "11.2.1", interrupts=True),
    Stage.DEFEND: DecisionPoint(retreat.prompt, "Taking the hits of a combat.", "12.3", interrupts=True),
    Stage.LOSSES: DecisionPoint(losses.prompt, "Taking the hits of a combat.", "12.2", interrupts=True),
    Stage.ADVANCE: DecisionPoint(combat.advance_prompt, "Deciding on an advance.", "12.3.3", interrupts=True),
    Stage.COASTAL: DecisionPoint(columns.coastal_prompt, "Activating units.", "6.4.2", interrupts=True),
    Stage.OOS_MOVES: DecisionPoint(attrition.prompt, "Ending the turn.", "8.4.1"),
    Stage.EVACUATION: DecisionPoint(evacuation.declaration_prompt, "Ending the turn.", "14.1", interrupts=True),
    Stage.EMBARK: DecisionPoint(evacuation.embarkation_prompt, "Ending the turn.", "14.2", interrupts=True),
}

_Handlers = Mapping[type[Order], Handler]

_GOING_ON: _Handlers = {orders.Go: movement.go, orders.Stop: movement.stop}
_MOVING: _Handlers = {orders.Move: movement.move_and_ask, orders.MoveTo: movement.move_and_ask, **_GOING_ON}

# The orders that each decision takes, with their handlers.
ANSWERS: Mapping[Stage, _Handlers] = {
    Stage.SETUP: {
        orders.SetupDefault: setup.use_default,
        orders.PlaceUnits: setup.place,
        orders.Assign: setup.assign,
        orders.Done: setup.done,
    },
    Stage.ADMIN: {orders.BuySp: admin.buy_sp, **admin.A3_ORDERS, orders.Done: admin.end},
    Stage.CHOOSE_HQ: {orders.Activate: activation.activate, orders.Pass: activation.pass_turn},
    Stage.ACTIONS: {
        **_MOVING,
        orders.Ready: activation.ready,
        orders.Bombard: bombardment.bombard,
        orders.Air: air.mission,
        orders.Recon: air.reconnoitre,
        orders.Rally: recovery.rally,
        orders.Replace: recovery.replace,
        orders.Transfer: reinforcements.transfer,
        orders.Attack: combat.attack,
        orders.Done: activation.done,
    },
    Stage.CONTACT: _GOING_ON,
    Stage.FIRE: {orders.Fire: defensive_fire.fire, orders.FireAll: defensive_fire.fire_all, orders.NoFire: _decline},
    Stage.DEFEND: {orders.Hold: retreat.hold, orders.Retreat: retreat.retreat},
    Stage.LOSSES: {orders.Lose: losses.lose},
    Stage.ADVANCE: {orders.Advance: combat.advance, orders.Stay: _decline},
    Stage.COASTAL: {orders.FormCoastal: columns.form_coastal, orders.NoCoastal: columns.decline_coastal},
    Stage.OOS_MOVES: {**_MOVING, orders.Done: attrition.end_moves},
    Stage.EVACUATION: {
        orders.Evacuate: evacuation.evacuate,
        orders.NoEvacuation: evacuation.end_declaration,
        orders.Done: evacuation.end_declaration,
    },
    Stage.EMBARK: dict.fromkeys((orders.Embark, orders.EmbarkNone, orders.Done), evacuation.embark),
}

_WHENEVER_DUE: _Handlers = {
    orders.Top: stacks.choose_top,
    orders.AbandonAirfields: air.abandon_airfields,
    orders.LandGun: reinforcements.land_gun,
    orders.Column: columns.form_free,
}
_AT_ANY_TIME: _Handlers = {
    orders.Set: standing.give,
    orders.Unset: standing.withdraw,
    orders.Next: queued.add,
    orders.NextClear: queued.clear,
}


def start(g: Game) -> None:
    g.then(*((Stage.SETUP, side) for side in setup.order_of_sides(g)), (Stage.TURN, ITALIAN))
    run(g)


def expand(g: Game, side: Side, order: Order) -> Sequence[Order]:
    """`activate` and `pass` close Italy's phase A, which is logged as `done`."""
    if (
        isinstance(order, (orders.Activate, orders.Pass))
        and side is ITALIAN is g.step.side
        and g.step.stage is Stage.ADMIN
    ):
        return activation.from_admin(g, order)
    return (order,)


def answer(g: Game, side: Side, order: Order) -> None:
    """Hands an order to the rule that governs it now."""
    battles.expect_in_use(g, order)
    kind, step = type(order), g.step
    handler = _AT_ANY_TIME.get(kind)
    if handler is None:
        if side is not step.side:
            raise OutOfTurn(
                f"The game is waiting for {step.side.nation} (rule 3.1). "
                "Until your turn you can give standing and queued orders."
            )
        handler = ANSWERS[step.stage].get(kind) or _WHENEVER_DUE.get(kind) or _misplaced
    handler(g, side, order)


def allows(g: Game, side: Side, order: Order) -> bool:
    """Whether the order is legal now. It is tried, and not played."""
    return g.allows(partial(answer, g, side, order))


def _misplaced(g: Game, side: Side, order: Order) -> NoReturn:
    decision = DECISIONS[g.step.stage]
    refusal = OutOfTurn if decision.interrupts else Illegal
    raise refusal(
        f'"{order.syntax.split()[0]}" is not open to you now (rule {decision.rule}). {decision.prompt(g, side)}'
    )


def play(g: Game, side: Side, order: Order) -> None:
    """Plays an order, then runs the game on to the next decision."""
    in_turn = side is g.step.side
    answer(g, side, order)
    if not in_turn:
        return  # A standing order governs only questions that are not yet raised, and nothing shows before then.
    if isinstance(order, (orders.Set, orders.Unset)):
        stacks.choose_tops(g, side)
    run(g)
    if g.state.steps and (due := g.step.side) is not side:
        stacks.choose_tops(g, due)  # R44: a `top` order given out of turn takes effect now.


def run(g: Game) -> None:
    """Plays the pending steps until one stops for a decision."""
    steps = g.state.steps
    while steps and not steps[-1].asked:
        step = steps.pop()
        if step.stage in _STOPS_UNDO:
            g.table.reveal()
        _BEGIN[step.stage](g, step.side)
    if steps and steps[-1].side is BRITISH:
        activation.british_opportunities(g)
