"""The two types that the rest of the kit depends on: the context of an order, and the base of a game's rules."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, cast

import msgspec

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block
from pbem.engine.box import BoxData, SecretPart
from pbem.engine.contract import ALL, UMPIRE, Json, Offer, Rules, Table
from pbem.engine.grammar import Reader
from pbem.engine.orders import Order, Question, Term
from pbem.engine.planning import DecisionKind
from pbem.engine.shorthand import Shorthand
from pbem.games.umpire.board_state import Unit
from pbem.games.umpire.dice_tables import DiceTable, modifiers_text
from pbem.games.umpire.dry_run import DiceNeeded, DryRunTable
from pbem.games.umpire.errata import Errata
from pbem.games.umpire.orders import Fact, Sealed
from pbem.games.umpire.settings import MARKS, AgreedSettings, Amendable, Setting
from pbem.games.umpire.state import KitState, NumberedClaim, RecordedRoll, S, trial_copy
from pbem.games.umpire.words import SHORTHAND, dice_of, dice_text, upper_first

D = TypeVar("D", bound=msgspec.Struct)

Handlers = Mapping[type[Order], Callable[[Any, Any], None]]
"""The function that plays each kind of order, called as `handler(ctx, order)`."""

_ROLLS_KEPT = 8


class Decision(NamedTuple):
    """Something that a player must do. Keep its text stable: a change makes an open page or a mail out of date."""

    who: str
    """A side, any of whose seats may answer, or a seat."""
    matter: str
    """A key for this decision, such as `orders 3`. A new one sends a notice."""
    text: str
    public: str
    timeout: str | None = None
    timed: bool = True
    """Whether the clock runs on it. False for play on the table, where nobody gets reminders."""


@dataclass(frozen=True)
class OrderContext(Generic[S, D]):
    """What an order's handler works with: the rules, the state, the acting seat, the dice and the report.

    A handler raises any `Refusal` before its first die, and only for what its own side knows.
    """

    rules: "BaseRules[S, D]"
    state: S
    seat: str
    """Whose order it is: the seat that an umpire acts for, or the author of a report."""
    table: Table
    number: int = 0
    """The number of the declaration that is being played, or 0."""
    rolled_dice: list[RecordedRoll] = field(default_factory=list)
    """The rolls made so far, which the history keeps."""
    given_dice: list[RecordedRoll] = field(default_factory=list)
    """When a history entry is replayed, its recorded rolls. They are used in place of new ones."""

    @property
    def side(self) -> str:
        return self.rules.seats[self.seat]

    @property
    def enemy(self) -> str:
        return self.rules.enemy(self.side)

    @property
    def name(self) -> str:
        return self.rules.name(self.side)

    @property
    def kit(self) -> KitState:
        return self.state.kit

    @property
    def data(self) -> D:
        return self.rules.data

    @property
    def settings(self) -> AgreedSettings:
        return self.rules.settings(self.state)

    def acting_as(self, seat: str) -> "OrderContext[S, D]":
        return replace(self, seat=seat)

    def tell(self, text: str, audience: str = ALL, *, others: str = "") -> None:
        self.table.tell(text, audience, others=others)

    def heading(self, text: str) -> None:
        self.table.tell(text, heading=True)

    def roll(
        self,
        purpose: str,
        count: int = 1,
        sides: int = 6,
        audience: str = ALL,
        *,
        owner: str | None = None,
        cover: bool = False,
        about: str = "",
    ) -> list[int]:
        """Rolls any number of dice, logged in batches of 100. The acting side owns them, unless `owner` differs."""
        subject = about or purpose
        if (given := self.given_dice) and given[0][:2] == (subject, sides) and len(given[0][2]) == count:
            return list(given.pop(0)[2])
        batches = (min(100, count - start) for start in range(0, count, 100))
        owner = owner or self.side
        rolls = (self.table.roll(purpose, batch, sides, audience, owner=owner, cover=cover) for batch in batches)
        self.rolled_dice.append((subject, sides, [die for dice in rolls for die in dice]))
        return list(self.rolled_dice[-1][2])

    def bearing(self, purpose: str, *, owner: str | None = None) -> int:
        """Rolls a direction as an hour of a clock face. The setting `TWELVE` says where 12 points."""
        return self.roll(purpose, sides=12, owner=owner)[0]

    def tell_roll(self, text: str) -> None:
        """Reports an open roll to everybody, and adds it to the page's latest rolls."""
        self.tell(text)
        self.keep_roll(text)

    def keep_roll(self, text: str) -> None:
        self.kit.rolls = [*self.kit.rolls, text][-_ROLLS_KEPT:]

    def consult(
        self,
        key: str,
        about: str = "",
        modifiers: Sequence[str | tuple[str, int]] = (),
        audience: str = ALL,
        *,
        owner: str | None = None,
    ) -> str:
        """Rolls on a dice table, reports the sum and returns the outcome. A string names a modifier of the table's."""
        table = self.settings.table(key)
        (count, sides, _), amounts = dice_of(table.dice), table.amounts(modifiers)
        self.before_consulting(table, amounts)
        dice = self.roll(key, count, sides, audience, owner=owner, about=about)
        added = sum(amount for _, amount in amounts)
        outcome, sum_text = table.outcome(sum(dice), added), modifiers_text(amounts)
        sum_text += f" = {sum(dice) + added}" if sum_text or count > 1 else ""
        title = f"{table.title}{MARKS[table.origin]}{f', {about}' if about else ''}"
        text = f"{title}: {dice_text(dice)}{sum_text}: {table.outcomes[outcome]}."
        if audience == ALL:
            self.tell_roll(text)
        else:
            self.tell(text, audience)
        return outcome

    def before_consulting(self, table: DiceTable, modifiers: Sequence[tuple[str, int]]) -> None:
        """A preview stops here, with the odds."""

    def new_claim(self, seat: str, line: str, subject: str = "") -> NumberedClaim:
        self.kit.last_number += 1
        return NumberedClaim(self.kit.last_number, seat, self.side, line, subject)

    def close_declarations(self) -> None:
        """Makes every declaration so far final, as at the end of a battle."""
        self.kit.declared, self.kit.waiting = [], self.kit.pending
        self.kit.history, self.kit.history_start, self.kit.corrections = [], b"", []

    def end(self, winner: str | None) -> None:
        self.kit.over, self.kit.winner, self.kit.waiting = True, winner, []
        self.kit.corrections = []


class BaseRules(Rules[S], Generic[S, D]):
    """What a game declares and overrides, and all that a handler may use. A game subclasses `UmpireRules`."""

    strict_turns = False

    data_type: type[D]
    """The struct for the game's data, with a field for each file other than `settings` and `tables`."""
    declared_settings: ClassVar[Sequence[Setting[Any]]] = ()
    declared_tables: ClassVar[Mapping[str, Collection[str]]] = {}
    """Each dice table that the data must hold, with the keys of its outcomes."""
    tie: ClassVar[Setting[str] | None] = None
    """The setting that names who wins on level scores, or `draw`."""
    has_setup = True
    own_decisions: ClassVar[Sequence[DecisionKind]] = ()
    """Those of `decisions` that a plan's steps can be for, each named by the first word of its `matter`."""
    beyond_amendment: ClassVar[str] = ""
    """A sentence on the effects that no amendment can undo. Players read it when a declaration cannot be undone."""
    handlers: Handlers = {}
    """The handlers of the game's facts, declarations and other unsealed orders."""
    sealed_orders: ClassVar[Sequence[type[Sealed]]] = ()
    questions: Mapping[type[Question], Callable[[Any, Any], Sequence[Block]]] = {}
    """The function that answers each kind of question, called as `answer(facts, question)`."""
    vocabulary: Mapping[Term, Reader] = {}
    shorthand: ClassVar[Shorthand] = SHORTHAND
    naming_settings: ClassVar[Mapping[str, Callable[[str, Callable[[str], str]], str]]] = {}
    """The settings in which players make up names, each with its `as_logged(typed text, spell a name)`."""
    foreseeable: ClassVar[tuple[type[Order], ...]] = ()
    """Beside declarations, the game's orders that stop undo and yet teach their own side nothing."""
    movement_advice: ClassVar[str] = ""
    """A sentence for the answer to `reach`."""

    errata: Errata
    data: D
    _settings: AgreedSettings
    _handlers: dict[type[Order], Callable[[Any, Any], None]]

    @abstractmethod
    def begin(self, ctx: OrderContext[S, D]) -> None:
        """Starts play, once every side has accepted the settings."""

    @abstractmethod
    def decisions(self, state: S) -> Iterable[Decision]:
        """What the game waits for, beside set-up, answers to reports and sealed orders."""

    @abstractmethod
    def examples(self, state: S, seat: str) -> Iterable[Offer]:
        """Lines to suggest; the kit leaves out those that are not legal. Picked at random, they must end a game."""

    @abstractmethod
    def forms(self, state: S, seat: str) -> Iterable[Blank]:
        """The forms for the orders and questions that a player can send now."""

    @abstractmethod
    def blocks(self, state: S, side: str | None) -> Iterable[Block]:
        """The game's own part of the page, from what the side knows. None is a spectator."""

    def facts(self, state: S, side: str | None) -> Any:
        """The data that `questions` are answered from, during set-up too. It holds only what the side knows."""
        return None

    def board_data(self, options: Json, data: Json) -> BoxData | None:
        """The game's board, if it has one: `box_data(data)`, or one that it builds. `self.data` is set by then."""
        return None

    def units(self, state: S) -> Iterable[Unit]:
        """The game's own units that are to have pieces on the board. The kit asks after every order."""
        return ()

    def take_secret_cards(self, ctx: OrderContext[S, D], part: SecretPart) -> None:
        """Takes the cards in the acting side's secret part of a set-up, whose pieces the board has placed."""

    def forget_secrets(self, state: S, side: str) -> None:
        """Takes all that the side does not know out of the game's own fields of a copy. Without it, no previews."""
        raise NotImplementedError

    def game_date(self, state: S) -> str:
        """The date within the game, such as `turn 3`, with which secret notes are stamped."""
        return ""

    def check_settings(self, settings: AgreedSettings) -> None:
        """Refuses settings that do not fit together."""

    def names_in_use(self, state: S, seat: str, order: Order) -> Iterable[str]:
        """The players' own names that the order may refer to. The seat must be allowed to know them."""
        return ()

    def amendables(self, state: S) -> Iterable[Amendable]:
        return ()

    def amended(self, ctx: OrderContext[S, D]) -> None:
        """Runs after a figure or a setting has been amended."""

    def is_repeatable(self, fact: Fact) -> bool:
        """Whether the fact can happen twice, so that a side's second report of it adds to the first."""
        return False

    def confirms(self, waiting: Fact, fresh: Fact) -> bool:
        """Whether the other side's `fresh` report confirms one on its subject, though they are worded differently.

        The handler of `waiting` must then remove the fresh one from `kit.waiting`.
        """
        return False

    def adjust_for_replay(self, order: Order, seat: str, actual: S, revised: S) -> Order | None:
        """Adapts an order, first played in state `actual`, to the state `revised` that lacks a fallen declaration.

        Returns None if the order only answered that declaration.
        """
        return order

    def after_order(self, ctx: OrderContext[S, D]) -> None:
        """Runs after every order, for the steps of the game that need no player."""

    def scores(self, state: S) -> dict[str, int]:
        return {}

    def leader(self, state: S) -> str | None:
        """Who wins if `report end` names nobody: the side with the highest score, or else as `tie` says."""
        scores = self.scores(state)
        best = [side for side, score in scores.items() if score == max(scores.values())]
        winner = best[0] if len(best) == 1 else self.settings(state)[self.tie] if self.tie else None
        return winner if winner in self.sides else None

    def finish(self, ctx: OrderContext[S, D], winner: str | None) -> None:
        """Ends the game, once `report end` has been confirmed."""
        ctx.end(winner)

    def sealed_round(self, state: S) -> str | None:
        """The title of the sealed orders being written now, different for each round: `Orders for day 3`."""
        return None

    def drafters(self, side: str) -> Sequence[str]:
        """The seats that write the side's sealed orders."""
        return self.seats_of(side)

    def check_draft(self, ctx: OrderContext[S, D], draft: Sequence[Sealed], whole: bool) -> None:
        """Refuses an illegal draft, changing nothing. It runs as each line is added, and with `whole` at the seal."""

    def default_draft(self, ctx: OrderContext[S, D]) -> Sequence[Sealed]:
        """The orders sealed for a side that sends none. They must pass `check_draft`."""
        return ()

    def resolve(self, ctx: OrderContext[S, D], drafts: Mapping[str, Sequence[Sealed]], /) -> None:
        """Plays the drafts once every side has sealed. It must refuse nothing, and end or change `sealed_round`."""

    # What the kit provides

    @cached_property
    def sides(self) -> tuple[str, ...]:
        return tuple(side for side in dict.fromkeys(self.seats.values()) if side != UMPIRE)

    def in_play(self, state: S) -> list[str]:
        return [side for side in self.sides if side not in state.kit.dropped_out]

    @property
    def players(self) -> list[str]:
        """The seats other than the umpire's."""
        return [seat for seat, side in self.seats.items() if side != UMPIRE]

    def seats_of(self, side: str) -> list[str]:
        return [seat for seat, its in self.seats.items() if its == side]

    def rivals(self, state: S, side: str | None) -> list[str]:
        return [other for other in self.in_play(state) if other != side]

    def enemy(self, side: str) -> str:
        return next(other for other in self.sides if other != side)

    def name(self, side: str) -> str:
        """A side's name, as written within a sentence."""
        return "the umpire" if side == UMPIRE else self.named(side)

    def title(self, side: str) -> str:
        """A side's name, as written at the start of a sentence."""
        return upper_first(self.name(side))

    def settings(self, state: S) -> AgreedSettings:
        return self._settings.with_changes(state.kit.settings)

    def draft(self, state: S, side: str) -> list[Sealed]:
        return [cast(Sealed, self.grammar.parse(line.line)) for line in state.kit.drafts.get(side, [])]

    def handle(self, ctx: OrderContext[S, D], order: Order) -> None:
        self._handlers[type(order)](ctx, order)

    def dry_run(self, state: S, seat: str, *facts: Order) -> None:
        """Plays the orders in turn on a copy of the state, as far as the first die, and raises any `Refusal`."""
        ctx = OrderContext(self, trial_copy(state), seat, DryRunTable())
        with suppress(DiceNeeded):
            for fact in facts:
                self.handle(ctx, fact)


AnyRules = BaseRules[Any, Any]
AnyContext = OrderContext[Any, Any]
