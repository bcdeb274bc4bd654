"""The rules of Keren 1941, built on the umpire kit."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block
from pbem.engine.contract import UMPIRE, Json, Offer
from pbem.engine.errors import Refusal, SetupError
from pbem.engine.orders import Order
from pbem.engine.planning import DecisionKind
from pbem.engine.shorthand import Shorthand
from pbem.games.keren import (
    air,
    amending,
    bombardment,
    deadline,
    examples,
    flight_plans,
    forces,
    forms,
    logistics,
    mountains,
    page,
    reinforcements,
    reminders,
    sequence,
    victory,
)
from pbem.games.keren.battle import Battle, Context
from pbem.games.keren.data import Data
from pbem.games.keren.errata import Errata
from pbem.games.keren.ground import objectives_as_logged
from pbem.games.keren.settings import DECLARED, LEVEL, OBJECTIVES, check
from pbem.games.keren.state import Placement, SideSecrets, State, SupplyMarker, TurnStep
from pbem.games.keren.words import BRITISH, CINC, ITALIAN, NAMES, SEATS, VOCABULARY
from pbem.games.umpire.base import Decision
from pbem.games.umpire.names import expect_allowed
from pbem.games.umpire.orders import Amend, Fact, Sealed
from pbem.games.umpire.rules import UmpireRules
from pbem.games.umpire.settings import AgreedSettings, Amendable
from pbem.games.umpire.words import SHORTHAND, time_text

_Placing = forces.Deploy | forces.DeployWith | logistics.Send


class KerenRules(UmpireRules[State, Data]):
    state_type = State
    own_decisions = (
        DecisionKind("tables", "the half hour on the tables", ("done",)),
        DecisionKind("halt", "the report of who gets replacements"),
        DecisionKind("reorganise", "reorganising at a halt", ("done",)),
    )
    data_type = Data
    seats = SEATS
    names = NAMES
    vocabulary = VOCABULARY
    shorthand = Shorthand({"mv": "move"}, vocabulary=SHORTHAND.vocabulary, fixed_names=True)
    declared_settings = DECLARED
    naming_settings = {OBJECTIVES.key: objectives_as_logged}
    tie = LEVEL
    declared_tables = reinforcements.OUTCOMES
    sealed_orders = (
        forces.Deploy,
        forces.DeployWith,
        bombardment.Bombard,
        flight_plans.FlyBomb,
        flight_plans.FlyAirfield,
        flight_plans.FlyCap,
        flight_plans.FlyRecon,
        logistics.Send,
    )
    handlers = {
        sequence.Done: sequence.done,
        forces.Move: forces.move,
        forces.Attach: forces.attach,
        forces.Show: forces.show,
        forces.Loss: forces.loss,
        forces.Routed: forces.routed,
        victory.Holds: victory.holds,
        bombardment.Cancel: bombardment.cancel,
        logistics.Arrived: logistics.arrived,
        logistics.Destroyed: logistics.destroyed,
        logistics.Resupply: logistics.resupply,
        logistics.Engineer: logistics.engineer,
        air.NoFlak: air.flak,
        air.Flak: air.flak,
        air.NoTargets: air.targets,
        air.Targets: air.targets,
        air.Grounded: air.grounded,
        reinforcements.Halt: reinforcements.halt,
        reinforcements.NoneEligible: reinforcements.eligible,
        reinforcements.Eligible: reinforcements.eligible,
        reinforcements.Reserve: reinforcements.reserve,
    }
    questions = {mountains.CalcFire: mountains.fire, mountains.CalcMove: mountains.move}
    movement_advice = 'For a move on a mountain, send "calc move", the troops, and their normal move in inches.'
    begin = staticmethod(sequence.begin)
    resolve = staticmethod(sequence.resolve)
    after_order = staticmethod(sequence.advance)

    def __init__(self, revision: int, options: Json, data: Json) -> None:
        super().__init__(revision, options, data)
        try:
            self.check_settings(self.settings(State()))
        except Refusal as refusal:
            raise SetupError(f"The default settings cannot be used. {refusal}") from None

    def name(self, side: str) -> str:
        return {BRITISH: "the British", ITALIAN: "the Italians"}.get(side) or super().name(side)

    def check_settings(self, settings: AgreedSettings) -> None:
        check(self.data, settings)
        expect_allowed((each.id for each in settings[OBJECTIVES]), self.errata)

    def names_in_use(self, state: State, seat: str, order: Order) -> Iterable[str]:
        return (each.id for each in self.settings(state)[OBJECTIVES])

    def game_date(self, state: State) -> str:
        return time_text(state.clock) if state.kit.begun else ""

    def forget_secrets(self, state: State, side: str) -> None:
        for owner, staff in state.staffs.items():
            if owner != side:
                placements = {id: Placement(CINC[owner]) for id in sorted(staff.placements)}
                state.staffs[owner] = SideSecrets(placements, [SupplyMarker(each.id) for each in staff.markers])

    def sealed_round(self, state: State) -> str | None:
        titles = {TurnStep.DEPLOYMENT: "Deployment", TurnStep.ORDERS: f"Orders for {time_text(state.clock)}"}
        return None if state.kit.over else titles.get(state.step)

    def drafters(self, side: str) -> Sequence[str]:
        return (CINC[side],)

    def check_draft(self, ctx: Context, draft: Sequence[Sealed], whole: bool) -> None:
        b = sequence.with_draft(self, ctx.state, ctx.side, draft)
        if whole and ctx.state.step is TurnStep.DEPLOYMENT:
            forces.expect_complete(b, ctx.side)

    def default_draft(self, ctx: Context) -> Sequence[Sealed]:
        deploying = ctx.state.step is TurnStep.DEPLOYMENT
        return list(forces.default_deployment(Battle.of(ctx), ctx.side)) if deploying else ()

    def expand(self, state: State, seat: str, order: Order) -> Sequence[Order]:
        if state.step is TurnStep.DEPLOYMENT and isinstance(order, forces.Move):
            return (forces.Deploy(order.formations, order.table),)
        if state.step is TurnStep.DEPLOYMENT and isinstance(order, forces.Attach):
            return (forces.DeployWith(order.formations, order.parent),)
        return super().expand(state, seat, order)

    def handle(self, ctx: Context, order: Order) -> None:
        sides = self.sides if isinstance(order, reinforcements.Halt | Amend) else ()
        overtaken = {side: deadline.overtaken(Battle.of(ctx), side) for side in sides}
        super().handle(ctx, order)
        for side, before in overtaken.items():
            deadline.tell_changes(ctx, side, before)

    def is_repeatable(self, fact: Fact) -> bool:
        return isinstance(fact, forces.Loss) and Errata.of(self).repeated_loss

    def decisions(self, state: State) -> Iterable[Decision]:
        return sequence.decisions(Battle(self, state))

    def examples(self, state: State, seat: str) -> Iterable[Offer]:
        return examples.examples(self._as_known(state, self.seats[seat]), seat)

    def forms(self, state: State, seat: str) -> Iterable[Blank]:
        return forms.blanks(self._as_known(state, self.seats[seat]), seat)

    def blocks(self, state: State, side: str | None) -> Iterable[Block]:
        return page.blocks(self._as_known(state, side), side)

    def briefing(self, side: str) -> Sequence[Block]:
        return [reminders.briefing(each, reference=False) for each in self.sides if side in (each, UMPIRE)]

    def facts(self, state: State, side: str | None) -> Data:
        return self.data

    def amendables(self, state: State) -> Iterable[Amendable]:
        return amending.amendables(Battle(self, state))

    def amended(self, ctx: Context) -> None:
        forces.release(Battle.of(ctx))
        amending.restore(ctx)
        victory.end_if_overrun(ctx)

    def scores(self, state: State) -> dict[str, int]:
        return victory.scores(Battle(self, state))

    def _as_known(self, state: State, viewer: str | None) -> Battle:
        """The battle as a viewer sees it, with that side's formations and supply where its draft puts them."""
        for side in self.sides if self.sealed_round(state) else ():
            if viewer in (side, UMPIRE):
                placing = [each for each in self.draft(state, side) if isinstance(each, _Placing)]
                with suppress(Refusal):  # a later report may have spoilt the draft
                    state = sequence.with_draft(self, state, side, placing).state
        return Battle(self, state)
