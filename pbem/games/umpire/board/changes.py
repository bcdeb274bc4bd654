"""The one way in which pieces change, and what each side is told of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from pbem.engine.box import OFF_MAP, Secrecy
from pbem.engine.contract import ALL, Table
from pbem.engine.maps import MapPoint
from pbem.games.umpire.base import AnyContext
from pbem.games.umpire.board.equipment import Equipment, numbered
from pbem.games.umpire.board.position import Position
from pbem.games.umpire.board_state import BoardState, Piece
from pbem.games.umpire.words import counted, listed

_NAMES_TOLD = 12

Pair = tuple[Piece | None, Piece | None]
"""A piece before a change and after it. None is the supply."""


@dataclass(frozen=True)
class Actor:
    """Whoever is changing the board."""

    equipment: Equipment
    state: BoardState
    ctx: AnyContext
    side: str
    """That of `ctx`, unless the server is changing a unit's piece."""
    name: str
    """How the report's sentences begin."""
    quiet: bool = False
    """Whether its changes to pieces go unreported."""

    @property
    def table(self) -> Table:
        return self.ctx.table

    @property
    def position(self) -> Position:
        return Position.of(self.equipment, self.state)

    def touch(self, key: str) -> None:
        """Stops undo if another seat has just changed the same thing, since its order would be played anew."""
        if self.state.touched.get(key, self.ctx.seat) != self.ctx.seat:
            self.table.reveal()
        self.state.touched[key] = self.ctx.seat

    def say(self, text: str) -> None:
        self.table.tell(text, mover=self.side)

    def say_roll(self, text: str) -> None:
        self.say(text)
        self.ctx.keep_roll(text)

    def add(self, pieces: Sequence[Piece], verb: str = "") -> None:
        """Puts new pieces, which share a point, on top of what is there. With no verb, nobody is told."""
        at, new = pieces[0].at, [self._settled(piece) for piece in pieces]
        self.position.set_stack(at, [*self.position.stack(at), *new])
        if verb:
            self._tell([(None, piece) for piece in new], verb + " {} in {to}", [at])

    def change(self, pieces: Sequence[Piece], changed: Callable[[Piece], Piece | None], sentence: str) -> None:
        """Changes or removes pieces where they stand. In the sentence, `{}` is for their names."""
        for at, group in _by_stack(pieces).items():
            after = {piece.id: new and self._settled(new) for piece in group for new in [changed(piece)]}
            self.position.set_stack(at, list(filter(None, (after.get(p.id, p) for p in self.position.stack(at)))))
            self._tell([(piece, after[piece.id]) for piece in group], sentence + " in {to}", [at])

    def move(self, pieces: Sequence[Piece], path: Sequence[MapPoint], sentence: str, *, under: bool = False) -> None:
        """Moves pieces along a path, onto the stack at its end or under it."""
        position, end = self.position, path[-1]
        place = self.equipment.name_at(end)
        for start, group in _by_stack(pieces).items():
            ids = {piece.id for piece in group}
            position.set_stack(start, [piece for piece in position.stack(start) if piece.id not in ids])
            moved = []
            for piece in group:
                came_from = None if end.map != OFF_MAP else piece.came_from if start.map == OFF_MAP else start
                there = replace(piece, map=end.map, x=end.x, y=end.y, place=place, came_from=came_from)
                moved.append(self._settled(there))
            position.set_stack(end, [*moved, *position.stack(end)] if under else [*position.stack(end), *moved])
            self._tell(list(zip(group, moved, strict=True)), sentence, [start, *path])

    def _settled(self, piece: Piece) -> Piece:
        """With the holder and the id that suit how and where it now lies."""
        state = self.state
        if holder := self.equipment.owner(piece.map) or (piece.secrecy and (piece.holder or self.side)):
            if piece.id:
                return replace(piece, holder=holder)
            # Each seat has its own numbers, so that its undo changes no id in a team-mate's later orders.
            seat = self.ctx.seat if self.ctx.seat.rpartition("-")[0] == holder else holder
            state.unseen[seat] = number = state.unseen.get(seat, 0) + 1
            return replace(piece, id=f"{piece.name} [{seat} {number}]", holder=holder, unseen=True)
        if piece.holder:
            piece = replace(piece, holder="", came_from=None)
        if piece.unseen or not piece.id:
            state.numbers[piece.name] = number = state.numbers.get(piece.name, 0) + 1
            piece = replace(piece, id=numbered(piece.name, number), unseen=False)
        return piece

    def _tell(self, pairs: Sequence[Pair], sentence: str, path: Sequence[MapPoint]) -> None:
        """Tells the acting side all, and the others what they could see happen."""
        back, known, open_, backs = self.equipment.back, [], [], 0
        for before, after in pairs:
            own = after or before
            assert own
            known.append(own.id)
            if shown := next((each for each in (after, before) if each and not each.holder), None):
                self.touch(shown.name)
                open_.append(shown.id)
            elif (before and back(before)) != (after and back(after)) and any(map(back, filter(None, (before, after)))):
                backs += 1
            if before and after and before.holder and (not after.holder or (back(after) and not back(before))):
                self.table.reveal()
        if self.quiet:
            return
        own_line, places = self._line(sentence, known, path, self.side)
        others, public = self._line(sentence, open_, path, None, backs)
        if own_line == others:
            self.table.tell(own_line, ALL, places=places, mover=self.side)
            return
        self.table.tell(own_line, self.side, places=places, mover=self.side)
        if open_ or backs:
            self.table.tell("", self.side, others=others, places=public, mover=self.side)

    def _line(
        self, sentence: str, ids: list[str], path: Sequence[MapPoint], side: str | None, backs: int = 0
    ) -> tuple[str, list[str]]:
        seen = [self.equipment.owner(at.map) in ("", side) for at in path]
        names = [
            self.equipment.place_text(at) if sees else "a private map" for at, sees in zip(path, seen, strict=True)
        ]
        more = len(ids) - _NAMES_TOLD
        what = [*ids[:_NAMES_TOLD], *[f"{more} more"] * (more > 0), *[counted(backs, "face-down piece")] * bool(backs)]
        via = f" by way of {', '.join(names[1:-1])}" if names[2:] else ""
        text = sentence.format(listed(what), start=names[0], to=names[-1], via=via)
        places = [at.key for at, sees in zip(path, seen, strict=True) if sees and at.map != OFF_MAP]
        return f"{self.name} {text}.", places


def literal(text: str) -> str:
    """Players' text, for use in one of `Actor`'s sentences."""
    return text.replace("{", "{{").replace("}", "}}")


def with_secrecy(piece: Piece, secrecy: Secrecy) -> Piece:
    return piece if piece.secrecy == secrecy else replace(piece, secrecy=secrecy, back_markers=())


def _by_stack(pieces: Sequence[Piece]) -> dict[MapPoint, list[Piece]]:
    stacks: dict[MapPoint, list[Piece]] = {}
    for piece in pieces:
        stacks.setdefault(piece.at, []).append(piece)
    return stacks
