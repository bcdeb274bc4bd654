"""The part of the state that the kit keeps for every umpired game."""

from collections.abc import Iterable
from typing import TypeVar

import msgspec

from pbem.engine.contract import OrderRef
from pbem.games.umpire.board_state import BoardState

_T = TypeVar("_T", bound=msgspec.Struct)


class NumberedClaim(msgspec.Struct):
    """A report or a declaration, with the number by which it is confirmed or disputed."""

    number: int
    seat: str
    """The seat in whose name it is played."""
    side: str
    line: str
    subject: str = ""
    """A report's `Fact.subject`. Empty for a declaration."""
    agreed: list[str] = []
    objections: dict[str, str] = {}
    """The reason given by each side that disputes it."""
    dice_off_sides: list[str] = []
    """The sides that have asked for a dice-off."""
    repeats: int = 0
    """The number of another player's declaration, of what may be the same event."""

    @property
    def text(self) -> str:
        return self.line.removeprefix("report ")

    def awaited(self, sides: Iterable[str]) -> list[str]:
        """Those of the sides that have yet to agree. A declaration needs only those that objected."""
        if not self.subject:
            return list(self.objections)
        return [side for side in sides if side != self.side and side not in self.agreed]


def numbered(claims: Iterable[NumberedClaim], number: int) -> NumberedClaim | None:
    return next((claim for claim in claims if claim.number == number), None)


RecordedRoll = tuple[str, int, list[int]]
"""One roll: whom or what it was for, the number of sides, and the dice."""


class HistoryEntry(msgspec.Struct, array_like=True):
    """A declaration or an agreed fact, as it was played."""

    number: int
    """The declaration's number, or 0 for a fact."""
    seat: str
    line: str
    revision: int
    dice: list[RecordedRoll] = []


class Correction(msgspec.Struct):
    """An amendment that the players are asked to agree."""

    field: str
    by: int | str
    """What to add to a number, or else the new value."""
    why: str
    number: int
    """The number of the declaration that left the figure wrong, or 0."""
    due: bool
    """Whether the sides are due for it. Under revision 1 it is only shown."""


class DraftLine(msgspec.Struct):
    line: str
    order: OrderRef


class Secret(msgspec.Struct):
    """A note, or a secret roll. Its number is its place in its side's list, from 1."""

    text: str
    order: OrderRef
    when: str
    shown: bool = False


class KitState(msgspec.Struct):
    settings: dict[str, str] = {}
    """The settings that the players changed from their defaults."""
    changes: int = 0
    """How many times a setting has been changed during set-up."""
    accepted: list[str] = []
    begun: bool = False
    last_number: int = 0
    waiting: list[NumberedClaim] = []
    """Reports that wait, and disputed declarations."""
    declared: list[NumberedClaim] = []
    """The declarations that can still be disputed."""
    history: list[HistoryEntry] = []
    """What has been played since the oldest declaration that could still fall."""
    history_start: bytes = b""
    """The encoded state from just before the first entry of `history`."""
    corrections: list[Correction] = []
    drafts: dict[str, list[DraftLine]] = {}
    sealed: list[str] = []
    secrets: dict[str, list[Secret]] = {}
    rolls: list[str] = []
    """The latest open rolls, in words."""
    dropped_out: list[str] = []
    """The sides that have resigned from a game that goes on."""
    over: bool = False
    winner: str | None = None
    board: BoardState | None = None
    known_to: str = ""
    """In a preview's copy, the side whose knowledge it holds. No step that needs another's secrets is taken there."""
    if_it_falls: dict[int, str] = {}
    """In a preview's copy, which has no history: what the page says of each declaration that is at stake."""

    @property
    def pending(self) -> list[NumberedClaim]:
        """The reports that have not taken effect yet."""
        return [claim for claim in self.waiting if claim.subject]

    @property
    def disputed(self) -> list[NumberedClaim]:
        """The declarations that are in dispute."""
        return [claim for claim in self.waiting if not claim.subject]

    def is_reported(self, *subjects: str) -> bool:
        """Whether a report on one of these subjects is waiting."""
        return any(claim.subject in subjects for claim in self.pending)


class BaseState(msgspec.Struct, kw_only=True):
    """The base of a game's state. The subclass gives every field a default."""

    kit: KitState = msgspec.field(default_factory=KitState)


S = TypeVar("S", bound=BaseState)


def trial_copy(state: S) -> S:
    """A copy on which to try a game's own order. It shares the board, which may be large and which those only read."""
    if (board := state.kit.board) is None:
        return copied(state)
    trial = copied(msgspec.structs.replace(state, kit=msgspec.structs.replace(state.kit, board=None)))
    trial.kit.board = board
    return trial


def copied(state: _T) -> _T:
    """A deep copy of a state, or of a part of one."""
    return msgspec.msgpack.decode(msgspec.msgpack.encode(state), type=type(state))
