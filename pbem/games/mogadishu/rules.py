"""The rules of Mogadishu 1993, built on the umpire kit."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Action, Block
from pbem.engine.contract import UMPIRE, Json, Offer, View
from pbem.engine.errors import Refusal, SetupError
from pbem.engine.forms import write
from pbem.engine.orders import Order
from pbem.engine.planning import DecisionKind
from pbem.games.mogadishu import (
    amending,
    casualties,
    civilians,
    command,
    consequences,
    deployment,
    engagement,
    examples,
    forces,
    forms,
    helicopters,
    irregulars,
    list_builder,
    morale,
    orders,
    page,
    politics,
    settings,
    snipers,
    timing,
)
from pbem.games.mogadishu.data import Data
from pbem.games.mogadishu.errata import Errata
from pbem.games.mogadishu.sides import NAMES, SEATS
from pbem.games.mogadishu.state import Context, Crowd, State
from pbem.games.umpire.base import Decision
from pbem.games.umpire.orders import Amend, Confirm, Declaration, Fact
from pbem.games.umpire.rules import UmpireRules
from pbem.games.umpire.settings import SILENCE, AgreedSettings, Amendable
from pbem.games.umpire.words import read_name

_DECISIVE = ("Start", "EndTurn", "Outcome", "End")
"""The subjects of the reports that hold up the phase until they are answered."""


class MogadishuRules(UmpireRules[State, Data]):
    """There are no scores: political points decide nothing alone, and the scenario's are in the players' book."""

    state_type = State
    own_decisions = (DecisionKind("phase", "your next phase", may_not_come=False),)
    data_type = Data
    seats = SEATS
    names = NAMES
    declared_settings = settings.ALL
    declared_tables = settings.TABLES
    sealed_orders = (forces.Group, forces.Buy, forces.Squads, forces.Attach)
    beyond_amendment = (
        "No amendment gives back an RPG round or used support, or undoes a helicopter's call or a unit's activation."
    )
    handlers = {
        orders.Start: command.start,
        orders.Command: command.command,
        orders.Raise: command.raise_die,
        orders.Pips: command.pips,
        orders.EndPhase: command.end_phase,
        orders.EndTurn: command.end_turn,
        orders.Morale: morale.morale,
        orders.Deploy: deployment.deploy,
        orders.Lead: deployment.lead,
        orders.Detach: deployment.detach,
        orders.Use: deployment.use,
        orders.Melt: deployment.melt,
        orders.Retire: deployment.retire,
        orders.Fire: engagement.fire,
        orders.Rpg: engagement.rpg,
        orders.Arm: engagement.arm,
        orders.Cache: engagement.cache,
        orders.React: engagement.react,
        orders.Secure: engagement.secure,
        orders.Search: engagement.search,
        orders.Hit: casualties.hit,
        orders.LeaderHit: casualties.leader_hit,
        orders.Aid: casualties.aid,
        orders.Lost: casualties.lost,
        orders.Pow: casualties.prisoners,
        orders.MeleeRoll: casualties.melee_roll,
        orders.Melee: irregulars.melee,
        orders.Rally: irregulars.rally,
        orders.Recover: irregulars.recover,
        orders.Snipe: snipers.snipe,
        orders.Specialist: snipers.specialist,
        helicopters.Heli: helicopters.heli,
        helicopters.HeliEdge: helicopters.heli_edge,
        helicopters.CallGunship: helicopters.gunship,
        helicopters.Strafe: helicopters.strafe,
        helicopters.AntiAir: helicopters.anti_air,
        civilians.CiviliansMove: civilians.move,
        civilians.CiviliansKilled: civilians.killed,
        civilians.CiviliansDispersed: civilians.dispersed,
        civilians.Collateral: civilians.collateral,
        orders.Breach: politics.breach,
        orders.Outcome: politics.outcome,
    }
    questions = {orders.DeadGround: snipers.dead_ground}
    vocabulary = dict.fromkeys(
        (orders.UNIT, orders.ITEM, orders.WEAPON, orders.MEN, orders.JOP, orders.CROWD, orders.VICTIM), read_name
    )
    check_draft = staticmethod(forces.check)
    resolve = staticmethod(forces.muster)
    after_order = staticmethod(politics.look_for_win)

    def __init__(self, revision: int, options: Json, data: Json) -> None:
        super().__init__(revision, options, data)
        self.data.check({word for verb in self.grammar.verbs.values() for form in verb for word in form.keywords})
        if fault := settings.table_fault(self._settings):
            raise SetupError(f"The dice tables cannot be used: {fault}")

    def settings(self, state: State) -> AgreedSettings:
        return settings.in_force(super().settings(state))

    def begin(self, ctx: Context) -> None:
        ctx.state.motivation = ctx.settings[settings.MOTIVATION]
        ctx.state.crowds = [Crowd(f"c{at + 1}") for at in range(ctx.settings[settings.CIVILIANS])]
        ctx.heading("Force lists")

    def forget_secrets(self, state: State, side: str) -> None:
        state.bought |= {owner: list(state.used[owner]) for owner in state.bought if owner != side}
        state.units = [unit for unit in state.units if unit.seen or unit.side == side]
        for unit in (unit for unit in state.units if unit.side != side):
            unit.rounds, unit.khat = 0, unit.khat_shown

    def sealed_round(self, state: State) -> str | None:
        return "Force lists" if state.stage == "lists" else None

    def force_list(self, state: State, side: str) -> forces.ForceList:
        return forces.ForceList(self.data, self.settings(state), side, self.draft(state, side))

    def names_in_use(self, state: State, seat: str, order: Order) -> Iterable[str]:
        return (unit.jop for unit in state.units if unit.jop and unit.side == self.seats[seat])

    def expand(self, state: State, seat: str, order: Order) -> Sequence[Order]:
        if isinstance(order, forces.Attach) and state.stage != "lists":
            return (orders.Lead(order.leader, order.unit),)
        return super().expand(state, seat, order)

    def handle(self, ctx: Context, order: Order) -> None:
        if isinstance(order, Declaration) and not isinstance(order, orders.Use):
            timing.expect_battle(ctx)
        if isinstance(order, Amend) and ctx.state.stage == "battle":
            with consequences.around_amendment(ctx, order.field):
                super().handle(ctx, order)
        else:
            super().handle(ctx, order)
        snipers.drop_idle_prompts(ctx.state)

    def adjust_for_replay(self, order: Order, seat: str, actual: State, revised: State) -> Order | None:
        return consequences.adjust_for_replay(order, self.seats[seat], actual, revised)

    def is_repeatable(self, fact: Fact) -> bool:
        return isinstance(fact, orders.Breach) and Errata.of(self).repeated_breach

    def decisions(self, state: State) -> Iterator[Decision]:
        for owed in state.owed:
            yield Decision(owed.side, f"prompt {owed.number}", owed.text, owed.text, timed=False)
        if state.stage == "lists" or state.kit.is_reported(*_DECISIVE):
            return
        if state.stage == "start":
            text = "Set the table and roll for force morale. Then report both figures, and who has the first phase."
            yield from (Decision(side, "start", text, "Setting the table.", timed=False) for side in self.sides)
        elif politics.is_won(state, self.data) and (doubtful := list(politics.unchecked(state))):
            for claim in doubtful:
                text = f'The SNA wins if number {claim.number}, "{claim.line}", stands: confirm or dispute it.'
                timeout = write(Confirm(claim.number)) if self.settings(state)[SILENCE] else None
                yield Decision(self.enemy(claim.side), f"victory {claim.number}", text, "Checking the score.", timeout)
        elif not state.owed:
            phase = state.phase
            text = (
                'Play your phase, then send "endphase".' if phase.rolled or phase.sortie else "Roll your command dice."
            )
            yield Decision(phase.side, f"phase {state.phases}", text, "Playing a phase.", timed=False)

    def examples(self, state: State, seat: str) -> Iterator[Offer]:
        side = self.seats[seat]
        if state.stage == "lists":
            labelled = () if side in state.kit.sealed else list_builder.examples(self.force_list(state, side))
        else:
            labelled = examples.examples(state, self.data, side)
        return (Offer(write(order), label) for order, label in labelled)

    def forms(self, state: State, seat: str) -> Iterable[Blank]:
        side = self.seats[seat]
        if state.stage == "lists":
            return () if side in state.kit.sealed else list_builder.forms(self.force_list(state, side), Errata.of(self))
        return forms.forms(state, self.data, self.settings(state), side)

    def view(self, state: State, side: str | None) -> View:
        view = super().view(state, side)
        return view if state.kit.begun else replace(view, blocks=(list_builder.ratings(self.data), *view.blocks))

    def blocks(self, state: State, side: str | None) -> Iterator[Block]:
        if state.stage == "lists":
            for each in self.sides:
                if side in (each, UMPIRE):
                    writing = side == each and each not in state.kit.sealed
                    yield from list_builder.blocks(self.force_list(state, each), writing=writing)
        else:
            # Each button is tried on a copy, so this leaves out what is long and never decides whether one is legal.
            kit = replace(state.kit, declared=[], history=[], history_start=b"", rolls=[], secrets={})
            buttons = partial(self._buttons, replace(state, kit=kit), side)
            yield from page.blocks(state, self.data, self.settings(state), side, buttons)
        yield from page.reference(self.data, self.settings(state))

    def _buttons(self, state: State, side: str | None, labelled: Iterable[orders.LabelledOrder]) -> tuple[Action, ...]:
        """Buttons for those of the orders that the side could send now."""
        buttons = []
        for order, label in labelled if side in self.sides else ():
            with suppress(Refusal):
                self.dry_run(state, str(side), order)
                buttons.append(Action(write(order), label))
        return tuple(buttons)

    def game_date(self, state: State) -> str:
        return f"turn {state.turn}, phase {state.phases}" if state.stage == "battle" else "before the battle"

    def amendables(self, state: State) -> Iterable[Amendable]:
        return amending.amendables(state) if state.stage == "battle" else ()

    def finish(self, ctx: Context, winner: str | None) -> None:
        politics.finish(ctx, winner, "the scenario")
