"""`Game`, which every rule is given as `g`: the components, the state, and the engine's table for dice and reports."""

from collections.abc import Callable, Iterable, Sequence
from itertools import starmap
from operator import attrgetter
from typing import NoReturn, cast

from msgspec.structs import replace

from pbem.engine.contract import ALL, Table
from pbem.engine.errors import Illegal, Refusal
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.components import Components
from pbem.games.somaliland.model.counters import BRITISH, Side
from pbem.games.somaliland.model.state import Activation, Combat, PendingStep, Piece, Stage, State


class _Accepted(Exception):
    """Ends the trial of an order that has passed all its checks."""


class _NoTable:
    """Takes the table's place while a position is only being read, and fails if it is used."""

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise AssertionError("an order used the table before it was accepted")

    roll = tell = reveal = bar_undo = open = _refuse
    order = property(_refuse)


_NO_TABLE = _NoTable()


class Game:
    # Only for rules that run during one. They are read hundreds of times for an order, so no Python code gets them.
    activation = cast(Activation, property(attrgetter("state.activation")))
    combat = cast(Combat, property(attrgetter("state.combat")))

    def __init__(self, components: Components, state: State, table: Table | None = None) -> None:
        """Without a table the game can be read, and orders tried on it, but nothing played."""
        self.components = components
        self.errata = components.errata
        self.board = components.board
        self.charts = components.charts
        self.state = state
        self.tracks = state.tracks
        self.forces = state.forces
        self.table: Table = table or _NO_TABLE
        self._trial = table is None
        self._found: dict[str, Piece] = {}

    def with_state(self, **changes: object) -> "Game":
        """A supposed game, only to be read, in which these fields of the state differ."""
        return Game(self.components, replace(self.state, **changes))

    def with_force(self, side: Side, **changes: object) -> "Game":
        """A supposed game in which these fields of one side's force differ."""
        return self.with_state(forces=self.forces | {side: replace(self.forces[side], **changes)})

    def without(self, side: Side, *places: Place) -> "Game":
        """A supposed game in which the side's stacks in these places are gone."""
        stacks = self.forces[side].stacks
        return self.with_force(side, stacks={at: stack for at, stack in stacks.items() if at not in places})

    def refuse_if(self, reason: str | None) -> None:
        """Refuses the order if a `why_not` function has given a reason to."""
        if reason:
            raise Illegal(reason)

    def accept(self) -> None:
        """Every order calls this after its last refusal and before its first change. A trial ends here."""
        if self._trial:
            raise _Accepted

    def accept_and_close(self) -> None:
        """`accept`, for an order that ends the open decision."""
        self.accept()
        self.close()

    def allows(self, play: Callable[[], object]) -> bool:
        """Tries an order without playing it, so that offers and orders share one source of legality."""
        trial, self._trial = self._trial, True
        try:
            play()
        except Refusal:
            return False
        except _Accepted:
            return True
        finally:
            self._trial = trial
        raise AssertionError("an order ran without being accepted")

    @property
    def step(self) -> PendingStep:
        """The step that is open now, or that comes next."""
        return self.state.steps[-1]

    def at(self, place: Place, side: Side) -> Sequence[Piece]:
        stack = self.forces[side].stacks.get(place)
        return stack.pieces if stack else ()

    def holds(self, side: Side, place: Place) -> bool:
        """Whether the side has a land piece there."""
        return place in self.forces[side].stacks

    def garrisons(self, side: Side, place: Place) -> bool:
        """Whether the side has a ground unit there."""
        stack = self.forces[side].stacks.get(place)
        return stack is not None and (stack.blank or bool(stack.top))

    def on_map(self, side: Side, ids: Iterable[str]) -> list[Piece]:
        """Those of the land pieces that are still in play, in the order given."""
        return [piece for unit in ids if (piece := self.located(side, unit))]

    def located(self, side: Side, unit: str) -> Piece | None:
        """One land piece, if it is on the map. Finding the same again costs no search."""
        found = self._found
        known = found.get(unit)
        if known is not None and known.place and known.side is side and known.id == unit:
            return known
        for stack in self.forces[side].stacks.values():
            for piece in stack.pieces:
                if piece.id == unit:
                    found[unit] = piece
                    return piece
        return None

    def fort(self, place: Place) -> Piece | None:
        return next((fort for fort in self.forces[BRITISH].forts if fort.place == place), None)

    def fort_value(self, place: Place) -> int:
        """0 where there is no fort, or none whose value is known."""
        return fort.counter.fort if (fort := self.fort(place)) else 0

    def new_piece(self, unit: str) -> Piece:
        counter = self.components.counters[unit]
        return Piece(counter, counter.side, column=counter.column)

    def die(self, purpose: str, owner: Side) -> int:
        return self.table.roll(purpose, owner=owner)[0]

    def tell(self, text: str, *places: Place, to: str = ALL, others: str = "", mover: str = "") -> None:
        """Adds a line to the report: `text` for the audience `to`, and `others` for everyone else."""
        self.table.tell(text, to, others=others, places=places, mover=mover)

    def headline(self, text: str) -> None:
        self.table.tell(text, heading=True)

    def then(self, *steps: tuple[Stage, Side]) -> None:
        """Puts steps ahead of all that are pending, to run in the order given."""
        self.state.steps += starmap(PendingStep, reversed(steps))

    def ask(self, stage: Stage, side: Side) -> None:
        """Stops the game at this stage for the side's decision."""
        self.state.steps.append(PendingStep(stage, side, asked=True))

    def close(self) -> None:
        """Ends the open decision, so that the game runs on."""
        self.state.steps.pop()

    def score(self, side: Side, points: int, cause: str) -> None:
        """15, R125: adds VP at once. A score may go below zero."""
        if points:
            force = self.forces[side]
            force.vp[cause] = force.vp.get(cause, 0) + points
            self.tell(f"{side.nation} {points:+} VP for {cause}: now {force.score}.")
