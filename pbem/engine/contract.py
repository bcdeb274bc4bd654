"""The interface between a game module and the platform: what a module provides, and what it may call.

Rules have no clock, I/O, global state, randomness, floats or dependence on hash order.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import msgspec

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block, Cards
from pbem.engine.box import BoxData
from pbem.engine.errata import Errata
from pbem.engine.errors import Malformed, SetupError
from pbem.engine.grammar import Grammar
from pbem.engine.orders import Order, Question
from pbem.engine.planning import ConditionFact, DecisionKind, Situation, SketchedMove
from pbem.engine.pointing import Offer as Offer
from pbem.engine.pointing import Overlay, Step

Json = dict[str, Any]
_S = TypeVar("_S", bound=msgspec.Struct)

OrderRef = tuple[int, int]
"""Identifies an order across forks: the number of forks before its game, and its seq in that game."""

ALL = "all"
NOBODY = "none"
UMPIRE = "umpire"
"""The side from which nothing is hidden."""

SIDES_BY, BY_CHOICE, BY_LOT, BY_BID = "sides-by", "choice", "lot", "bid"
"""The option that every game has, and its values. The engine settles the sides, and no module is given it."""


def display_name(key: str, names: Mapping[str, str]) -> str:
    """A seat or a side as people read it: its entry in `names`, whole or word by word, or else with capitals."""
    return names.get(key) or " ".join(names.get(word) or word.capitalize() for word in key.split("-"))


class Prompt(msgspec.Struct, frozen=True):
    """A decision that the game is waiting for from one seat."""

    seat: str
    text: str
    """What is asked, for that seat's side."""
    public: str
    """What everybody else is told."""
    timeout: str | None = None
    """The order that a clock may give for a seat that stays silent."""
    timed: bool = True
    """False if no deadline or reminder applies, as during a battle on the players' own table."""
    matters: tuple[str, ...] = ()
    """A key for each thing asked. A new key notifies the seat again, by mail too, even if it was already due."""


class Result(msgspec.Struct, frozen=True):
    winner: str | None


class Luck(msgspec.Struct, frozen=True):
    """How one kind of roll has gone for one side. A higher `actual` is better for that side."""

    side: str
    measure: str
    """What is counted: `hits dealt less hits taken when attacking`."""
    rolls: int
    actual: int
    expected: Fraction
    variance: Fraction


class View(msgspec.Struct, frozen=True):
    """All that one side knows."""

    blocks: tuple[Block, ...]
    facts: Any = None
    """The same knowledge in the module's own types, for its questions and its bot. It is never sent."""

    def for_seat(self, seat: str | None) -> "View":
        return View(tuple(each.for_seat(seat) if isinstance(each, Cards) else each for each in self.blocks), self.facts)


class Supposition(NamedTuple):
    """What a preview out of turn takes for granted."""

    text: str
    """For the player, in whole sentences."""
    includes: int | None = None
    """The index of one of the orders, if it takes that as played already."""


class Forecast(NamedTuple):
    """What a side can tell of a legal order before giving it."""

    cost: str = ""
    odds: Sequence[Block] = ()
    turns_on_secret: bool | None = None
    """True stops a preview before the order, although the side's copy shows no reveal. False lets it go on past a
    reveal or a hand-off that teaches this side nothing. None leaves it to what the order does on the copy."""


class Table(Protocol):
    """The rules' only access to the outside: it rolls dice, writes the report and marks reveals."""

    def roll(
        self,
        purpose: str,
        count: int = 1,
        sides: int = 6,
        audience: str = ALL,
        *,
        owner: str | None = None,
        cover: bool = False,
    ) -> list[int]:
        """Rolls and logs dice. `purpose` is a stable key such as `combat`.

        `owner` is the side that the dice are for, or `NOBODY` for such as the weather. By default it is the side
        whose order is being played. A `cover` roll is never used: it only hides whether a secret roll was needed.
        Neither is logged, so correcting them needs no new revision. Whoever sees the dice is shown both.
        """

    def tell(
        self,
        text: str,
        audience: str = ALL,
        *,
        others: str = "",
        places: Sequence[str] = (),
        heading: bool = False,
        mover: str = "",
    ) -> None:
        """Adds a line to the audience's report. Everybody else reads `others`, if given, with the same places.

        With `mover`, the places are the path that this side's pieces took.
        """

    def reveal(self) -> None:
        """Marks that the order showed something hidden, so that it cannot be undone."""

    def bar_undo(self) -> None:
        """Players cannot undo this order, but a log in which one did still replays.

        It stands in for a `reveal` that a released revision lacks, and so closes the leak in running games.
        """

    @property
    def order(self) -> OrderRef:
        """The order being played. Keep it in the state to `open` it later."""

    def open(self, order: OrderRef) -> None:
        """Makes an earlier private order public: every export carries it from now on, as proof of when it was given."""


class Rules(ABC, Generic[_S]):
    """One game's rules, built for a revision, options and data. All that changes lives in the state."""

    state_type: type[_S]
    grammar: Grammar
    seats: Mapping[str, str]
    """Each seat's side. Once the rules are built, the engine drops the optional seats that nobody took."""
    strict_turns: bool = True
    """Whether the rest of a message is dropped once its sender is no longer due."""
    plays_on: bool = False
    """Whether a side that resigns only drops out, for as long as two others are left. It needs `drop_out`."""
    unused_orders: Collection[type[Order]] = ()
    """Orders of the grammar that this scenario always refuses. `help` leaves them out of its list."""
    condition_facts: Sequence[ConditionFact] = ()
    """What an `if` can test, beside the tracks, pieces and cards of any view."""
    names: Mapping[str, str] = {}
    """The module's display names. The engine sets this once the rules are built."""
    revision: int = 1
    """The revision that these rules were built for. The engine sets this too."""
    sides_by: str = BY_CHOICE
    """How the players get their sides. The engine sets this too."""

    def named(self, key: str) -> str:
        """The display name of a seat or a side, as every page and mail writes it."""
        return display_name(key, self.names)

    @abstractmethod
    def start(self, table: Table) -> _S: ...

    @abstractmethod
    def due(self, state: _S) -> Sequence[Prompt]: ...

    @abstractmethod
    def offers(self, state: _S, seat: str) -> Sequence[Offer]:
        """A sensible example of each kind of order open to a seat that is due. Never empty."""

    @abstractmethod
    def apply(self, state: _S, seat: str, order: Order, table: Table) -> None:
        """Plays an order, due or not. A `Refusal` comes before any die; the engine undoes any change before it."""

    @abstractmethod
    def view(self, state: _S, side: str | None) -> View:
        """What the side is shown, built only from what it knows. None is a spectator."""

    @abstractmethod
    def scores(self, state: _S) -> dict[str, int]: ...

    @abstractmethod
    def result(self, state: _S) -> Result | None: ...

    def expand(self, state: _S, seat: str, order: Order) -> Sequence[Order]:
        """The orders to play and log for a typed one. It may add an earlier order that the typed one implies."""
        return (order,)

    def wastes_turn(self, state: _S, seat: str, order: Order) -> bool:
        """Whether the order would end a turn or an activation in which the seat has done nothing.

        By mail and on the page, a message stops at such an order if a `try` above it was skipped.
        """
        return False

    def offers_in(self, view: View, state: _S, seat: str) -> Sequence[Offer]:
        """The same as `offers`, when the seat's view is already built. Its `facts` may save working them out again."""
        return self.offers(state, seat)

    def mail_examples(self, state: _S, seat: str, offers: Sequence[Offer]) -> Sequence[Offer]:
        """The offers that a turn notice picks its examples from. It may add a line that `expand` makes several of."""
        return offers

    def audience(self, seat: str, order: Order) -> str:
        """Who sees the order in the log while the game runs. An umpire's may be the side that it acts for."""
        return ALL if order.public else self.seats[seat]

    def substitute(self, state: _S, seat: str) -> None:
        """Forgets the seat's standing and queued orders, because a new player has taken it."""
        return

    def upgrade(self, state: _S, revision: int) -> None:
        """Adds what these rules need to the state of a game that was played under an earlier `revision`.

        It may come at any decision. It gets no dice, and the same seats must be due afterwards.
        """
        return

    def give_points(self, state: _S, side: str, points: int, table: Table) -> None:
        """Adds the victory points of a winning bid to a side's score, just after `start`. See `Module.takes_bids`."""
        raise NotImplementedError

    def drop_out(self, state: _S, seat: str, table: Table) -> None:
        """Takes a side that has resigned out of a game that goes on. It gives no more orders, so must never be due."""
        raise NotImplementedError

    def answer(self, view: View, question: Question) -> Sequence[Block]:
        """Answers one of the grammar's questions from the asker's view alone."""
        raise Malformed("This game answers no such question.")

    def point(self, view: View, seat: str, picks: Sequence[str]) -> Step | None:
        """What can be picked next on the page, for a seat that is due. Picks that are no longer valid count as none."""
        return None

    def overlays(self, view: View) -> Sequence[Overlay]:
        """What the map can shade on request: six at most."""
        return ()

    def box_in_play(self, state: _S) -> BoxData | None:
        """The components and maps behind the view's `FreeBoard` blocks, which never change once there are any."""
        return None

    def blanks(self, state: _S, seat: str) -> Sequence[Blank]:
        """Forms for the orders and questions open to the seat, due or not. They show only what its side knows."""
        return ()

    def typed_names(self, state: _S, seat: str) -> Collection[str]:
        """What the seat knows to write where a term is `as_typed`. Mail tells orders from talk by these."""
        return ()

    def known_state(self, state: _S, side: str) -> _S | None:
        """A state that holds only what the side knows, for previews. Its view must be the side's present one.

        It may share parts with `state`, which it must not change. With None, the game has no previews.
        """
        return None

    def suppose_turn(self, state: _S, seat: str, orders: Sequence[Order]) -> Supposition | None:
        """Takes a `known_state` on to the seat's next decision, as if the others did nothing. None if it cannot.

        `orders` are those to be previewed, which may show which decision is meant. The seat is due only if they are
        a sketch's: for a plan, or to see past the die that begins an activation.
        """
        return None

    def forecast(self, state: _S, seat: str, order: Order) -> Forecast:
        """The cost and the odds of an order that is legal in a `known_state`. It changes nothing."""
        return Forecast()

    def decision_kinds(self, seat: str) -> Sequence[DecisionKind]:
        """What the steps of the seat's plans can be for. Override `situation` with it."""
        return (DecisionKind("turn", "your next decision", may_not_come=False),)

    def situation(self, state: _S, seat: str) -> Situation | None:
        """What the seat is asked, for its plan. With None, a step is played only if its first verb is on offer."""
        return None

    def sketch_orders(
        self, view: View, seat: str, moves: Sequence[SketchedMove], attacks: Sequence[SketchedMove], *, for_plan: bool
    ) -> Sequence[Sequence[str]] | None:
        """The lines that make a sketch's moves, as one message for each decision. The player checks them.

        `attacks` are a hex map's arrows that end on an enemy, each with the seat's pieces at its tail, and those that
        the sketch moves on from there to its head. With None, each move is `move PIECES to PLACE`, and nobody attacks.
        """
        return None

    def luck(self, state: _S) -> Sequence[Luck]:
        """How the open dice have treated each side, against what could be expected. Everybody may read it."""
        return ()

    def briefing(self, side: str) -> Sequence[Block]:
        """What a player should read before joining."""
        return ()


Bot = Callable[[View, Sequence[Offer]], str]
"""Chooses a line for a seat that is due, from that seat's view and offers alone."""


@dataclass(frozen=True)
class Option:
    key: str
    label: str
    choices: Mapping[str, str]
    """Each value with its description. The first is the default. With none, the value is typed."""
    default: str = ""
    """The default of an option that has no choices."""
    from_seats: Callable[[Sequence[str]], str] | None = None
    """Derives its value from the seats that were named, if no value was chosen."""
    first_game: str = ""
    """The choice that suits a new player, if not the default. The site lists it first, and preselects it."""
    from_data: bool = False
    """Whether a host's own data may add choices. `build` must then refuse a value that the data lacks."""
    omit_default: bool = False
    """Whether a game's options leave it out unless another choice was made."""

    @property
    def on_offer(self) -> list[str]:
        """The choices, in the order that a player is shown them."""
        return sorted(self.choices, key=lambda value: value != self.first_game)

    def settle(self, value: object) -> str:
        settled = " ".join(str(value).lower().split())
        if self.choices and settled not in self.choices and not (self.from_data and settled):
            raise SetupError(f'{self.key} cannot be "{value}". Choose from: {", ".join(self.choices)}.')
        return settled or self.default


class Seating(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


@dataclass(frozen=True)
class Module:
    """A game that can be installed: the object that a `pbem.games` entry point names."""

    id: str
    title: str
    about: str
    """Shown wherever the game is: whose design it is, and what is ours."""
    revision: int
    """The newest revision of the rules. `build` must still give every earlier one unchanged."""
    seats: tuple[str, ...]
    options: tuple[Option, ...]
    load_data: Callable[[Path | None], Json]
    """Reads the map, counters and tables from a folder, or with None the module's own."""
    build: Callable[[int, Json, Json], Rules[Any]]
    """Builds the rules for a revision, options and data, or raises `SetupError`."""
    bot: Bot | None = None
    data_files: tuple[Path, ...] = ()
    """The module's own data, which a host may copy, correct and hand back to `load_data`."""

    optional_seats: tuple[str, ...] = ()
    """Further seats, beside `seats`, that may stay empty."""
    name_seats: Callable[[Json], Seating] | None = None
    """For a game whose options name its seats. `seats` and `optional_seats` are then those of the defaults."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Display names for seats and sides, or for single words of them, where capitalising is not enough."""
    errata: type[Errata] = Errata
    """What each revision changed, which the players of an older game are told."""
    earlier_data: tuple[str, ...] = ()
    """The `data_hash` that `pbem verify --json` gives for the module's own data of each earlier release."""
    takes_box: bool = False
    """Whether a game can be started with a box. Its data then also holds what `box_data.game_data` gives."""
    takes_bids: bool = False
    """Whether victory points decide its games, so that players can bid them for a side. It needs `give_points`."""

    @property
    def sides_option(self) -> Option:
        choices = {BY_CHOICE: "By choice", BY_LOT: "By lot"}
        if self.takes_bids:
            choices[BY_BID] = "By sealed bid in victory points"
        return Option(SIDES_BY, "Sides", choices, omit_default=True)

    def settle(self, chosen: Mapping[str, object], seats: Sequence[str] = ()) -> Json:
        """Resolves every option to its chosen value, in upper or lower case, or to its default."""
        known = {option.key: option for option in (*self.options, self.sides_option)}
        defaults = {key: next(iter(option.choices), option.default) for key, option in known.items()}
        settled = dict(defaults)
        for option in self.options:
            if option.from_seats and seats:
                settled[option.key] = option.settle(option.from_seats([seat.strip().lower() for seat in seats]))
        for key, value in chosen.items():
            if (named := known.get(key.strip().lower())) is None:
                own = ", ".join(option.key for option in self.options)
                raise SetupError(f'{self.id} has no option "{key}". It has: {own or "none"}.')
            settled[named.key] = named.settle(value)
        return {key: value for key, value in settled.items() if value != defaults[key] or not known[key].omit_default}

    def seats_for(self, options: Mapping[str, object]) -> Seating:
        """The seats of a game with these options. Raises `SetupError` if they are wrong."""
        if not self.name_seats:
            return Seating(self.seats, self.optional_seats)
        return self.name_seats({key: value for key, value in self.settle(options).items() if key != SIDES_BY})
