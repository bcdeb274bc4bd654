"""What a miniatures game tells its tables."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from pbem.engine.grids import MeasuredGrid
from pbem.games.umpire.base import D, Decision
from pbem.games.umpire.board_state import Feature
from pbem.games.umpire.miniatures.models import Model
from pbem.games.umpire.rules import UmpireRules
from pbem.games.umpire.state import S


class TableHooks(UmpireRules[S, D]):
    table_size: ClassVar[str]
    """The default of the setting `table`."""

    def table_names(self, state: S) -> tuple[str, ...]:
        """They may depend only on settings that cannot be amended."""
        return ("Table",)

    def adjective(self, side: str) -> str:
        """As in `The British side moves`."""
        return self.named(side)

    @abstractmethod
    def battle(self, state: S) -> str:
        """A key for the battle on the tables, or nothing. A new one clears away the pieces and starts a set-up."""

    @abstractmethod
    def models(self, state: S) -> Iterable[Model]:
        """Asked after every order. Between battles, the pieces of those that are left out stay as they are."""

    def templates(self, state: S, grid: MeasuredGrid) -> Iterable[Feature]:
        """The templates that the game's own rules place, for everybody to see."""
        return ()

    @abstractmethod
    def turn(self, state: S) -> tuple[str, str] | None:
        """While the sides move on the table: a key, and the side that has the move whenever that key changes."""

    def is_table_play(self, decision: Decision) -> bool:
        """Whether the decision is to play on the table, so that it waits for its side's move."""
        return not decision.timed
