"""The engine's `Rules` for Somaliland 1940. Each method hands its work to `rules` or `ui`."""

from collections.abc import Sequence

from msgspec.structs import replace

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block, Notes
from pbem.engine.contract import UMPIRE, Forecast, Json, Luck, Offer, Prompt, Result, Rules, Supposition, Table, View
from pbem.engine.errors import OutOfTurn
from pbem.engine.orders import Order, Question
from pbem.engine.planning import DecisionKind, Situation, SketchedMove
from pbem.engine.pointing import Overlay, Step
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.components import components_for
from pbem.games.somaliland.model.counters import Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Stage, State
from pbem.games.somaliland.rules import battles, combat, fog, movement, queued, sequence, setup, timeouts, victory
from pbem.games.somaliland.rules.fog import Facts
from pbem.games.somaliland.ui import (
    battle_view,
    blanks,
    map_view,
    offers,
    overlays,
    planning,
    pointing,
    previews,
    questions,
    reach,
    reference,
    roster,
    sketches,
    view,
)
from pbem.games.somaliland.ui.guide import guide
from pbem.games.somaliland.ui.offers import for_mail

_STANDING_ORDERS = Notes(
    "Standing orders answer for you",
    (
        "By mail every question costs a day, so the standing orders below answer the routine ones for you from the "
        'start. They are private, and you can change them at any time with "set".',
        'To be asked everything instead, send "set all ask" once the game has begun.',
    ),
)
_SIDES = {side.value: side for side in Side}


class Somaliland(Rules[State]):
    state_type = State
    condition_facts = planning.CONDITION_FACTS

    def __init__(self, revision: int, options: Json, data: Json) -> None:
        self.components = components_for(revision, options, data)
        self.grammar = self.components.vocabulary.grammar
        self.unused_orders = battles.unused_orders(self.components)
        self.seats = {side.value: side.value for side in Side}

    def start(self, table: Table) -> State:
        state = setup.initial_state(self.components)
        sequence.start(Game(self.components, state, table))
        return state

    def give_points(self, state: State, side: str, points: int, table: Table) -> None:
        Game(self.components, state, table).score(_SIDES[side], points, "the opponent's bid")

    def due(self, state: State) -> Sequence[Prompt]:
        if not state.steps:
            return ()
        g, step = Game(self.components, state), state.steps[-1]
        question = sequence.DECISIONS[step.stage]
        return (
            Prompt(str(step.side), question.prompt(g, step.side), question.public, timeouts.order_for(g, step.side)),
        )

    def offers(self, state: State, seat: str) -> Sequence[Offer]:
        return offers.offers(self._known(state, seat), _SIDES[seat])

    def offers_in(self, view: View, state: State, seat: str) -> Sequence[Offer]:
        return offers.offers(view.facts.game, _SIDES[seat])

    def _known(self, state: State, seat: str) -> Game:
        return fog.knowledge(Game(self.components, state), _SIDES[seat])

    def mail_examples(self, state: State, seat: str, offers: Sequence[Offer]) -> Sequence[Offer]:
        return for_mail(self._known(state, seat), _SIDES[seat], offers)

    def expand(self, state: State, seat: str, order: Order) -> Sequence[Order]:
        g, side = Game(self.components, state), _SIDES[seat]
        if isinstance(order, orders.Next):
            queued.expect_no_clash(g, side, order.order)
        return sequence.expand(g, side, order)

    def wastes_turn(self, state: State, seat: str, order: Order) -> bool:
        activation = state.activation
        if not isinstance(order, orders.Done) or activation is None or activation.side != seat:
            return False
        step = state.steps[-1]
        return activation.is_unused and step.stage is Stage.ACTIONS and step.side == seat

    def apply(self, state: State, seat: str, order: Order, table: Table) -> None:
        sequence.play(Game(self.components, state, table), _SIDES[seat], order)

    def view(self, state: State, side: str | None) -> View:
        viewer = None if side in (None, UMPIRE) else Side(side)
        whole = Game(self.components, state)
        g = whole if side == UMPIRE else fog.knowledge(whole, viewer)
        own: list[Block] = []
        if viewer:
            own = [roster.roster(g, viewer), *view.sightings(g, viewer), view.standing_orders(g, viewer)]
        elif side == UMPIRE:
            own = [roster.roster(g, each) for each in Side]
        shown = (map_view.hex_map(g), view.tracks(g, viewer), *battle_view.objectives(g), *own)
        looked_up = (*view.scoring(g), *view.arrivals_and_losses(g), *reference.charts(g.components))
        return View((*shown, *looked_up), Facts(g, viewer))

    def answer(self, view: View, question: Question) -> Sequence[Block]:
        facts: Facts = view.facts
        if facts.side is None:
            raise OutOfTurn("The game is over, and the map now shows everything.")
        if isinstance(question, orders.Reach):
            return reach.answer(facts.game, facts.side, question)
        return questions.answer(facts.game, facts.side, question)

    def point(self, view: View, seat: str, picks: Sequence[str]) -> Step | None:
        facts: Facts | None = view.facts
        if facts is None or facts.side != seat or not facts.game.state.steps:
            return None
        return pointing.point(facts.game, _SIDES[seat], picks)

    def overlays(self, view: View) -> Sequence[Overlay]:
        facts: Facts | None = view.facts
        return overlays.overlays(facts.game, facts.side) if facts else ()

    def blanks(self, state: State, seat: str) -> Sequence[Blank]:
        return list(blanks.blanks(self._known(state, seat), _SIDES[seat]))

    def known_state(self, state: State, side: str) -> State:
        return previews.known_state(Game(self.components, state), _SIDES[side])

    def suppose_turn(self, state: State, seat: str, orders: Sequence[Order]) -> Supposition | None:
        return previews.suppose_turn(Game(self.components, state), _SIDES[seat], orders)

    def forecast(self, state: State, seat: str, order: Order) -> Forecast:
        return previews.forecast(Game(self.components, state), _SIDES[seat], order)

    def decision_kinds(self, seat: str) -> Sequence[DecisionKind]:
        return planning.decision_kinds(_SIDES[seat])

    def situation(self, state: State, seat: str) -> Situation:
        return planning.situation(Game(self.components, state), _SIDES[seat])

    def sketch_orders(
        self, view: View, seat: str, moves: Sequence[SketchedMove], attacks: Sequence[SketchedMove], *, for_plan: bool
    ) -> list[list[str]]:
        return sketches.messages(view.facts.game, _SIDES[seat], moves, attacks, for_plan=for_plan)

    def luck(self, state: State) -> Sequence[Luck]:
        return combat.luck(state.tallies)

    def briefing(self, side: str) -> Sequence[Block]:
        g = Game(self.components, setup.initial_state(self.components))
        defaults = view.standing_orders(g, Side(side))
        return (*guide(g), *reference.charts(g.components), _STANDING_ORDERS, replace(defaults, reference=False))

    def substitute(self, state: State, seat: str) -> None:
        """A new player starts with the default standing orders, and nothing queued."""
        force = state.forces[_SIDES[seat]]
        force.standing.clear()
        force.queued.clear()

    def upgrade(self, state: State, revision: int) -> None:
        """Adapts a state of revision 1: a move that was halted in a full hex, and can still go on, must now do so."""
        g = Game(self.components, state)
        if state.activation and g.step.stage is not Stage.CONTACT and movement.way_out(g):
            g.ask(Stage.CONTACT, state.activation.side)

    def scores(self, state: State) -> dict[str, int]:
        return {side.value: state.forces[side].score for side in Side}

    def result(self, state: State) -> Result | None:
        if state.tracks.ending is None:
            return None
        winner = victory.winner(Game(self.components, state))
        return Result(winner.value if winner else None)
