"""Keeps each seat's sketches, and turns one into orders. Nothing here plays an order or changes a game."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from pbem.engine.errors import Refusal
from pbem.engine.play.message import order_lines
from pbem.engine.play.preview import Preview, lines_to_preview, preview_message
from pbem.engine.play.sketch import Sketch, merged
from pbem.engine.play.sketch_orders import SketchOrders, orders_from
from pbem.errors import BadRequest
from pbem.host.keyring import Keyring
from pbem.host.model.results import within_limits
from pbem.host.repository.game_repository import GameRepository
from pbem.host.rules_bugs import guarded
from pbem.host.storage import Storage
from pbem.store import games, sketches
from pbem.store.database import Transaction

MOST_SKETCHES = 20
MOST_MARKS = 300
LONGEST_SKETCH_NAME = 60
LARGEST_SKETCH = 200 * 1024
"""Bytes of JSON."""

_TOO_LARGE = f"A sketch holds at most {MOST_MARKS} moves and arrows, in {LARGEST_SKETCH // 1024} KB. Erase some."


def read_sketch(text: str) -> Sketch:
    """From the JSON that a page sends."""
    if len(text) > LARGEST_SKETCH:
        raise BadRequest(_TOO_LARGE)
    try:
        sketch = msgspec.json.decode(text, type=Sketch)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadRequest(f"That is not a sketch: {error}.") from None
    if not (0 <= sketch.renamed < 2**31 and 0 <= sketch.carried < 2**31):
        raise BadRequest("That is not a sketch: its counts of changes are out of range.")
    return _within_limits(replace(sketch, name=" ".join(sketch.name.split()) or "Sketch"))


def _within_limits(sketch: Sketch) -> Sketch:
    if len(sketch.name) > LONGEST_SKETCH_NAME:
        raise BadRequest(f"A sketch's name can be {LONGEST_SKETCH_NAME} characters long.")
    if len(sketch.marks) > MOST_MARKS or len(msgspec.json.encode(sketch)) > LARGEST_SKETCH:
        raise BadRequest(_TOO_LARGE)
    return sketch


@dataclass(frozen=True)
class Sketches:
    storage: Storage
    keys: Keyring
    repository: GameRepository

    def of(self, game: str, seat: str) -> dict[str, Sketch]:
        """By id, in the order of their names."""
        with self.storage.read() as tx:
            return self._stored(tx, game, seat)

    def keep(self, game: str, seat: str, sent: Sketch, *, as_of: int | None = None) -> None:
        """Merges it with what another device has saved. One that was deleted there is kept again, whole."""
        with self.storage.write(game) as tx:
            seat = games.seat_since(tx, game, seat, as_of).seat
            stored = self._stored(tx, game, seat)
            if sent.id not in stored and len(stored) >= MOST_SKETCHES:
                raise BadRequest(f"A seat keeps at most {MOST_SKETCHES} sketches. Delete one, and this will be saved.")
            sketch = _within_limits(merged(stored.get(sent.id, sent), sent))
            sketches.put(tx, game, seat, sketch.id, self.keys.encrypt_struct(sketch))

    def delete(self, game: str, seat: str, id: str, *, as_of: int | None = None) -> None:
        with self.storage.write(game) as tx:
            seat = games.seat_since(tx, game, seat, as_of).seat
            if id in self._stored(tx, game, seat):
                sketches.drop(tx, game, seat, id)

    def orders(self, game: str, seat: str, sketch: Sketch, *, for_plan: bool) -> SketchOrders:
        """For the present position, whichever moment the sketch was drawn on."""
        with self.repository.reading(game) as live, guarded():
            return orders_from(live.match, live.seat(seat), sketch.marks, for_plan=for_plan)

    def lines_in(self, game: str, text: str) -> list[str]:
        """A message's lines, without its comments and any word `preview`."""
        with self.repository.reading(game) as live:
            lines = lines_to_preview(live.match, text)
        return order_lines(text) if lines is None else lines

    def previews(self, game: str, seat: str, steps: Sequence[Sequence[str]], *, ahead: bool) -> list[Preview | str]:
        """Of each step from where the one before ended, or why there is none. The seat's held orders are left alone."""
        found: list[Preview | str] = []
        with self.repository.reading(game) as live, guarded():
            match = live.match
            for lines in steps:
                try:
                    shown, match = preview_message(match, live.seat(seat), lines, via="web", ahead=ahead)
                except Refusal as refusal:
                    found.append(str(refusal))
                else:
                    found.append(replace(shown, answers=within_limits(shown.answers)))
        return found

    def _stored(self, tx: Transaction, game: str, seat: str) -> dict[str, Sketch]:
        rows = sketches.of_seat(tx, game, seat)
        found = (self.keys.decrypt_struct(row, Sketch) for row in rows)
        return {sketch.id: sketch for sketch in sorted(found, key=lambda each: (each.name.casefold(), each.id))}
