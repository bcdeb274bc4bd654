"""The rules of Operation Compass, built on the umpire kit."""

from collections.abc import Iterable, Iterator

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block
from pbem.engine.contract import Offer
from pbem.engine.orders import Order
from pbem.engine.planning import DecisionKind
from pbem.games.compass import amending, hazards, ledger, offers, orders, page, pieces, vehicles
from pbem.games.compass.errata import Errata
from pbem.games.compass.settings import REMOVAL, REPAIR, SEATS, SIDES, START, TIE, Data
from pbem.games.compass.state import State
from pbem.games.umpire.base import Decision
from pbem.games.umpire.orders import Fact
from pbem.games.umpire.rules import UmpireRules
from pbem.games.umpire.settings import TWELVE, Amendable

_DECISIVE = ("StartBattle", "Result", "End")
"""The subjects of the reports that hold up everything else until they are answered."""


class CompassRules(UmpireRules[State, Data]):
    state_type = State
    own_decisions = (
        DecisionKind("before", "agreeing the next battle"),
        DecisionKind("battle", "the next battle"),
    )
    data_type = Data
    seats = SEATS
    declared_settings = (START, REMOVAL, TIE, TWELVE, *REPAIR.values())
    tie = TIE
    beyond_amendment = "No amendment takes a piece off the list, or moves a storm or smoke back."
    declared_tables = {
        "doubles": ("moves", "bogged", "breakdown"),
        "breakdown": ("misfire", "stuck", *REPAIR, "abandoned"),
        "two-pins": ("surrenders", "holds"),
        "three-pins": ("surrenders", "holds"),
    }
    handlers = {
        orders.StartBattle: ledger.start_battle,
        orders.GameResult: ledger.result,
        orders.AddScenario: ledger.add_scenario,
        orders.Add: pieces.add,
        orders.Turn: hazards.turn,
        orders.Going: vehicles.going,
        orders.Breakdown: vehicles.breakdown,
        orders.Repair: vehicles.repair,
        orders.Pins: pieces.pins,
        orders.DumpHit: hazards.hit,
        orders.Under: hazards.under,
    }
    questions = {orders.Dust: hazards.dust}
    begin = staticmethod(ledger.begin)

    def forget_secrets(self, state: State, side: str) -> None:
        """The campaign and the battle are public."""

    def decisions(self, state: State) -> Iterator[Decision]:
        if state.kit.is_reported(*_DECISIVE):
            return
        game, number = state.next_game, state.played + 1
        for side in SIDES:
            if game is None:
                yield Decision(
                    side, f"after {number}", "Add another game, or end the campaign.", "After the last game."
                )
            elif state.battle is None:
                text = f"Agree the next battle, {game.title}, and its special rules."
                yield Decision(side, f"before {number}", text, "Agreeing the next battle.")
            else:
                text = f"Fight {game.title} on the table, then report the result."
                yield Decision(side, f"battle {number}", text, "Fighting on the table.", timed=False)

    def examples(self, state: State, seat: str) -> Iterable[Offer]:
        return offers.examples(state, self.seats[seat])

    def forms(self, state: State, seat: str) -> Iterable[Blank]:
        return offers.forms(state, self.seats[seat])

    def blocks(self, state: State, side: str | None) -> Iterable[Block]:
        return page.blocks(self.data.campaign, self.settings(state), state, side)

    def facts(self, state: State, side: str | None) -> tuple[str, ...]:
        return tuple(state.special_rules)

    def game_date(self, state: State) -> str:
        return f"game {state.played + 1}" + (f", turn {state.battle.turn}" if state.battle else "")

    def names_in_use(self, state: State, seat: str, order: Order) -> Iterable[str]:
        battle = state.battle
        return (*battle.vehicles, *battle.units, *battle.dumps, *battle.storms) if battle else ()

    def amendables(self, state: State) -> Iterable[Amendable]:
        return amending.amendables(state, self.settings(state)[REMOVAL], Errata.of(self))

    def confirms(self, waiting: Fact, fresh: Fact) -> bool:
        return Errata.of(self).remarks and ledger.is_same_result(waiting, fresh)

    def scores(self, state: State) -> dict[str, int]:
        return dict(zip(SIDES, ledger.totals(self.data.campaign, state), strict=True))
