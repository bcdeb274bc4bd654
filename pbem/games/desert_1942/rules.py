"""The rules of North Africa 1942, built on the umpire kit."""

from collections.abc import Iterable, Iterator

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block
from pbem.engine.contract import Offer
from pbem.engine.orders import Order
from pbem.engine.planning import DecisionKind
from pbem.engine.shorthand import Shorthand
from pbem.games.desert_1942 import amending, briefings, days, drafts, forms, offers, orders, page, raids, setup
from pbem.games.desert_1942.errata import Errata
from pbem.games.desert_1942.state import Context, State, Unit
from pbem.games.desert_1942.words import BARRACKS, NAMES, SEATS, SIDES
from pbem.games.umpire.base import Decision
from pbem.games.umpire.names import expect_allowed
from pbem.games.umpire.orders import Amend
from pbem.games.umpire.rules import UmpireRules
from pbem.games.umpire.settings import AgreedSettings, Amendable, DataStruct
from pbem.games.umpire.words import SHORTHAND


class DesertRules(UmpireRules[State, DataStruct]):
    state_type = State
    own_decisions = (DecisionKind("keep", "choosing a card to keep", ("keep",)),)
    data_type = DataStruct
    seats = SEATS
    names = NAMES
    declared_settings = setup.DECLARED
    tie = setup.TIE
    declared_tables = {raids.TABLE: raids.FATES}
    vocabulary = orders.VOCABULARY
    shorthand = Shorthand(vocabulary=SHORTHAND.vocabulary, fixed_names=True)
    sealed_orders = (
        *(orders.Attack, orders.Raid, orders.Rebuild, orders.Pass),
        *(orders.Men, orders.Barrage, orders.Place, orders.TopUp),
    )
    handlers = {orders.AttackResult: days.attack_result, orders.RaidResult: days.raid_result, orders.Keep: days.keep}
    naming_settings = {
        **{setting.key: setup.units_as_logged for setting in setup.UNITS.values()},
        **{setting.key: setup.commandos_as_logged for setting in setup.COMMANDOS.values()},
    }
    begin = staticmethod(days.begin)
    check_draft = staticmethod(drafts.check)
    default_draft = staticmethod(drafts.default)
    resolve = staticmethod(days.open_orders)
    amended = staticmethod(amending.amended)

    def check_settings(self, settings: AgreedSettings) -> None:
        expect_allowed((name for side in SIDES for name in setup.made_up_names(settings, side)), self.errata)

    def names_in_use(self, state: State, seat: str, order: Order) -> Iterable[str]:
        side = self.seats[seat]
        if isinstance(order, orders.BattleResult):
            side = next((battle.side for battle in state.open_battles if battle.id == order.battle), side)
        if (army := state.armies.get(side)) is None:
            return ()
        about_units = isinstance(order, orders.Place | orders.TopUp | orders.AttackResult)
        return army.units if about_units else [*army.commandos, "none"]

    def forget_secrets(self, state: State, side: str) -> None:
        for army in (army for owner, army in state.armies.items() if owner != side):
            army.posts = {}
            army.units = {key: Unit(u.name, u.full, u.full, divisional=u.divisional) for key, u in army.units.items()}
        for day in state.diary:
            day.orders = {owner: lines for owner, lines in day.orders.items() if owner == side}

    def sealed_round(self, state: State) -> str | None:
        return None if state.battles or state.kit.over else f"Orders for day {state.day}"

    def decisions(self, state: State) -> Iterator[Decision]:
        for side in SIDES:
            for battle in state.unreported:
                text = f"{briefings.title(state, battle)}. Fight it, and report the result."
                yield Decision(side, battle.id, text, "Fighting on the table.", timed=False)
            if raids.keepers(state, side):
                text = "Choose the one commando who keeps his Veteran card."
                yield Decision(side, f"keep {state.day}", text, "Choosing a card to keep.", "keep none")

    def examples(self, state: State, seat: str) -> Iterable[Offer]:
        side = self.seats[seat]
        return offers.examples(self.settings(state), state, side, self.draft(state, side))

    def forms(self, state: State, seat: str) -> Iterable[Blank]:
        side = self.seats[seat]
        return forms.forms(self.settings(state), state, side, self.draft(state, side))

    def blocks(self, state: State, side: str | None) -> Iterable[Block]:
        return page.blocks(self.settings(state), state, side, self.draft(state, side) if side else ())

    def game_date(self, state: State) -> str:
        return f"day {state.day}" if state.day else "set-up"

    def amendables(self, state: State) -> Iterable[Amendable]:
        return amending.amendables(self.settings(state), state, Errata.of(self))

    def handle(self, ctx: Context, order: Order) -> None:
        stood = {side: army.has(BARRACKS) for side, army in ctx.state.armies.items()}
        super().handle(ctx, order)
        for side, army in ctx.state.armies.items():
            if isinstance(order, Amend) and order.field == f"{side}-{BARRACKS}" and army.has(BARRACKS) != stood[side]:
                amending.barracks_amended(ctx, side)

    def scores(self, state: State) -> dict[str, int]:
        """The number of squares that each side has taken."""
        return {side: state.armies[side].square if state.armies else 0 for side in SIDES}
