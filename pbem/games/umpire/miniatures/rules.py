"""`OnTables`: put it before a game's rules, in a subclass of both, to play that game on the board."""

from collections.abc import Iterator

from pbem.engine.contract import Json
from pbem.engine.errors import SetupError
from pbem.games.umpire.base import D, Decision
from pbem.games.umpire.board.wiring import board_of
from pbem.games.umpire.miniatures.hooks import TableHooks
from pbem.games.umpire.miniatures.scale import TABLE
from pbem.games.umpire.miniatures.wiring import Tables
from pbem.games.umpire.state import S


class OnTables(TableHooks[S, D]):
    def __init_subclass__(cls) -> None:
        cls.declared_settings = (TABLE, *cls.declared_settings)

    def __init__(self, revision: int, options: Json, data: Json) -> None:
        settings = {TABLE.key: self.table_size, **data.get("settings", {})}
        super().__init__(revision, options, {**data, "settings": settings})

    def new_board(self, options: Json, data: Json) -> Tables:
        if "box" in data:
            raise SetupError("This game cannot be played with a box.")
        return Tables(self)

    def decisions(self, state: S) -> Iterator[Decision]:
        """Of the game's decisions to play on the table, only those of the side that has the move are due."""
        board, decisions = board_of(state), list(super().decisions(state))  # type: ignore[safe-super]
        play = list(filter(self.is_table_play, decisions))
        yield from (each for each in decisions if each not in play)
        if not play or board.playing:
            return
        hand_over = 'Send "over" to give the other side the move.'
        own = [each for each in play if self.seats.get(each.who, each.who) == board.mover]
        for at, each in enumerate(own or [Decision(board.mover, "reply", "Answer on the board.", "")]):
            first = all(other.who != each.who for other in own[:at])
            text = f"Your move. {each.text} {hand_over}" if first else each.text
            yield Decision(each.who, f"{each.matter} move {board.moves}", text, "Moving on the table.", "over")
