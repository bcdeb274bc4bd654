"""The state read together with the data and the settings, and the checks that many orders share."""

import difflib
from functools import cached_property

from pbem.engine.errors import Illegal, OutOfTurn
from pbem.games.keren.data import BaseKind, Data, Formation
from pbem.games.keren.ground import AIRFIELD, TableLayout
from pbem.games.keren.settings import END, LAYOUT, OBJECTIVES, added_guns
from pbem.games.keren.state import ON_THE_TABLES, Aircraft, Placement, State, TurnStep
from pbem.games.keren.words import BRITISH, CINC, HOUR, ITALIAN
from pbem.games.umpire.base import BaseRules, OrderContext
from pbem.games.umpire.words import time_text

Context = OrderContext[State, Data]


class Battle:
    def __init__(self, rules: BaseRules[State, Data], state: State) -> None:
        self.rules, self.state = rules, state
        self.data, self.seats, self.settings = rules.data, rules.seats, rules.settings(state)

    @classmethod
    def of(cls, ctx: Context) -> "Battle":
        return cls(ctx.rules, ctx.state)

    @cached_property
    def roster(self) -> dict[str, Formation]:
        return self.data.forces.printed | added_guns(self.settings)

    @cached_property
    def layout(self) -> TableLayout:
        return self.settings[LAYOUT]

    @property
    def now(self) -> str:
        return time_text(self.state.clock)

    @property
    def end(self) -> int:
        return self.settings[END] - self.state.minutes_lost

    def holder(self, objective: str) -> str:
        return BRITISH if objective in self.state.taken else ITALIAN

    def holds_airfield(self, side: str) -> bool:
        return self.holder(AIRFIELD) == side and any(each.id == AIRFIELD for each in self.settings[OBJECTIVES])

    def may_fly(self, side: str, time: int) -> bool:
        """Whether the side can fly at this time: on the hour, or every half hour if it holds the airfield (L55)."""
        return time % HOUR == 0 or self.holds_airfield(side)

    def aircraft(self, side: str) -> dict[str, Aircraft]:
        return {each.id: each for each in self.state.aircraft if each.side == side}

    def formations(self, side: str) -> list[Formation]:
        return [each for each in self.roster.values() if each.side == side]

    def placement(self, formation: Formation) -> Placement:
        return self.state.staffs[formation.side].placements[formation.id]

    def commander(self, formation: Formation) -> str:
        seat = self.placement(formation).seat
        return seat if seat in self.seats else CINC[formation.side]

    def attached(self, parent: Formation) -> list[Formation]:
        placements = self.state.staffs[parent.side].placements
        return [
            each for each in self.roster.values() if each.id in placements and placements[each.id].parent == parent.id
        ]

    def lost(self, formation: Formation) -> int:
        return sum(self.state.losses.get(formation.id, {}).values())

    def remaining(self, formation: Formation) -> int:
        return formation.strength - self.lost(formation)

    def left(self, formation: Formation) -> list[tuple[BaseKind, int]]:
        """The bases that the formation still has."""
        lost = self.state.losses.get(formation.id, {})
        return [(kind, left) for kind, count in formation.bases if (left := count - lost.get(kind.id, 0))]

    def fate(self, formation: Formation) -> str:
        """Why a formation is out ("destroyed" or "routed"), or empty while it can fight."""
        if formation.id in self.state.losses and not self.left(formation):
            return "destroyed"
        return "routed" if formation.id in self.state.routed else ""

    def commandable(self, side: str) -> list[Formation]:
        """The formations that the side can give orders to, on a table or not."""
        standing = (each for each in self.formations(side) if not self.fate(each))
        return [each for each in standing if each.role != "reserve" or self.placement(each).table]

    def fielded(self, side: str) -> list[Formation]:
        return [each for each in self.commandable(side) if self.placement(each).table]

    def fielded_on(self, side: str, table: str) -> list[Formation]:
        return [each for each in self.fielded(side) if self.placement(each).table == table]

    def named(self, side: str, id: str) -> Formation:
        formation = self.roster.get(id)
        if formation is None:
            close = difflib.get_close_matches(id, [each.id for each in self.formations(side)], n=1)
            advice = f'Did you mean "{close[0]}"?' if close else "The roster gives each one's id."
            raise Illegal(f'There is no formation "{id}". {advice}')
        if formation.side != side:
            raise Illegal(f"{id} is {formation.side.capitalize()}. Each side speaks for its own formations.")
        return formation

    def standing(self, side: str, id: str) -> Formation:
        formation = self.named(side, id)
        if fate := self.fate(formation):
            raise Illegal(f"{id} is {fate}, and takes no further part.")
        return formation

    def available(self, side: str, id: str) -> Formation:
        formation = self.standing(side, id)
        if formation.role == "reserve" and not self.placement(formation).table:
            raise Illegal(f'{id} is in the strategic reserve. During the battle, call it with "reserve {id} TABLE".')
        return formation

    def on_table(self, side: str, id: str) -> Formation:
        formation = self.available(side, id)
        if not self.placement(formation).table:
            raise Illegal(f'{id} is on no table. Commit it first, with "move" or "attach".')
        return formation

    def expect_commander(self, seat: str, formation: Formation) -> None:
        if (commander := self.commander(formation)) != seat:
            raise Illegal(f"{formation.id} is commanded by {commander}, who gives its orders and reports.")

    def expect_place(self, table: str, name: str) -> None:
        """Checks a target. It may be anything, but one that is named as an objective must be on that one's table."""
        self.layout.expect(table)
        if not name:
            raise Illegal("Name the target: an objective, or a few words in double quotes.")
        for objective in self.settings[OBJECTIVES]:
            if objective.id.lower() == name.lower() and objective.table != table:
                raise Illegal(f"{objective.id} is on {objective.table}, not on {table}.")

    def expect_before_end(self, time: int) -> None:
        if time >= self.end:
            raise Illegal(f"The battle ends at {time_text(self.end)}, so nothing can be planned for {time_text(time)}.")


def expect_cinc(ctx: Context, doing: str) -> None:
    if ctx.seat != CINC[ctx.side]:
        raise Illegal(f"Only the commander-in-chief, {CINC[ctx.side]}, {doing}.")


def expect_deployed(ctx: Context) -> None:
    if ctx.state.step is TurnStep.DEPLOYMENT:
        raise OutOfTurn("The battle has not begun: both sides first seal their deployment.")


def expect_tables(ctx: Context) -> None:
    expect_deployed(ctx)
    if ctx.state.step not in ON_THE_TABLES:
        raise OutOfTurn("That is done on the tables, once this half hour's orders are sealed and its flights are home.")
