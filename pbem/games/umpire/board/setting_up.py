"""Lays out a set-up, takes its secret part, and keeps a game's own units in step with their pieces."""

import dataclasses
from collections.abc import Iterable
from functools import partial

import msgspec
from msgspec.structs import replace

from pbem.engine.box import Placement, Secrecy, SecretPart
from pbem.engine.box_data import check_secret_part
from pbem.engine.box_fields import box_name
from pbem.engine.errors import Illegal, Malformed, SetupError
from pbem.games.umpire.board import orders
from pbem.games.umpire.board.changes import Actor, literal, with_secrecy
from pbem.games.umpire.board.equipment import DEAD, IN_RESERVE, Equipment, numbered
from pbem.games.umpire.board.pieces import ELIMINATES, MOVES, RESTORES, TURNS
from pbem.games.umpire.board_state import SORT_KEY, BoardState, Piece, Unit


def laid_out(equipment: Equipment) -> BoardState:
    data, state = equipment.data, BoardState()
    for placed in data.setup.pieces:
        piece = equipment.piece(placed)
        state.numbers[piece.name] = number = state.numbers.get(piece.name, 0) + 1
        state.pieces.append(replace(piece, id=numbered(piece.name, number)))
    state.pieces.sort(key=SORT_KEY)
    starts = dict(data.setup.tracks)
    state.tracks = {name: starts.get(at, equipment.box.tracks[at].start) for name, at in equipment.tracks.items()}
    state.awaited = dict.fromkeys(equipment.box.sides if data.secret_orders else (), data.secret_orders)
    return state


def prepare(actor: Actor, order: orders.Prepare) -> None:
    """The server uses up these orders before any player can send one, and any other order ends them."""
    equipment, awaited = actor.equipment, actor.state.awaited
    if not awaited.get(actor.side):
        raise Illegal('Only the server gives that order, as a game starts. Use "take KIND to PLACE hidden".')
    try:
        part = replace(msgspec.json.decode(order.part, type=SecretPart), side=actor.side)
        check_secret_part(equipment.box, equipment.data.setup, part)
    except (msgspec.DecodeError, SetupError, RecursionError) as error:
        raise Malformed(f"That is no part of a set-up: {str(error)[:200]}") from None
    awaited[actor.side] -= 1
    groups: dict[Secrecy, tuple[Placement, ...]] = {
        "face-down": part.face_down,
        "hidden": part.hidden,
        "": part.private,
    }
    for secrecy, placements in groups.items():
        for placed in placements:
            actor.add([with_secrecy(equipment.piece(placed), secrecy)])
    actor.ctx.rules.take_secret_cards(actor.ctx, part)
    actor.table.reveal()
    if not awaited[actor.side]:  # only once, so that a replay does not show which backs came together
        actor.table.tell(f"The server sets up what only {actor.name} may know.")


def follow_units(server: Actor, units: Iterable[Unit]) -> None:
    """Adds, changes and removes pieces for whatever has changed in the units since the last order."""
    state = server.state
    before, state.units = state.units, {unit.key: unit for unit in units}
    for key, unit in (before | state.units).items():
        old, new = before.get(key), state.units.get(key)
        if old == new:
            continue
        actor = dataclasses.replace(server, side=unit.side)
        if old is None:
            map, x, y = DEAD if unit.dead else unit.at or IN_RESERVE
            start = () if unit.kind is None else actor.equipment.box.kinds[unit.kind].start
            placed = Placement(unit.kind, x, y, map, start, name=box_name(unit.name), side=unit.side, size=unit.size)
            piece = actor.equipment.piece(placed)
            piece = replace(piece, unit=key, text=unit.text, picture=unit.picture, angle=unit.angle)
            actor.add([with_secrecy(piece, unit.secrecy)], "places")
        elif new is None:
            actor.change(_piece_of(actor, key), lambda piece: None, "puts away {}")
        else:
            _follow(actor, old, new)


def _piece_of(actor: Actor, key: str) -> list[Piece]:
    return [piece for piece in actor.position.pieces if piece.unit == key]


def _follow(actor: Actor, old: Unit, new: Unit) -> None:
    """A piece is made secret first and shown last, so that no step in between gives it away."""
    piece, aloud = partial(_piece_of, actor, new.key), dataclasses.replace(actor, quiet=False)
    if new.secrecy and (new.secrecy, new.at) != (old.secrecy, old.at):  # its player may have shown its back
        seen = [each for each in piece() if each.secrecy != new.secrecy]
        actor.change(seen, lambda each: with_secrecy(each, new.secrecy), TURNS[new.secrecy])
    if new.name != old.name:
        name = box_name(new.name)
        actor.change(piece(), lambda each: replace(each, id="", name=name), "gives a new name to {}")
    if new.size != old.size:  # one that the players have changed keeps their size
        resized = [each for each in piece() if each.size in (old.size, None)]
        dataclasses.replace(actor, quiet=True).change(resized, lambda each: replace(each, size=new.size), "{}")
    if new.text != old.text:
        sentence = f"shows {{}} as {literal(new.text) or 'whole'}"
        actor.change(piece(), lambda each: replace(each, text=new.text), sentence)
    if new.dead and not old.dead:
        aloud.move([each for each in piece() if each.at != DEAD], [DEAD], ELIMINATES)
    elif old.dead and not new.dead:
        for each in (each for each in piece() if each.at == DEAD):
            last = each.came_from if each.came_from and each.came_from.map == (new.at or each.came_from).map else None
            aloud.move([each], [last or new.at or IN_RESERVE], RESTORES)
    if new.at and new.at != old.at and not new.dead:
        moving = [each for each in piece() if each.at != DEAD]  # the players may have removed it, and not yet said so
        actor.move(moving, [new.at], MOVES)
        turning = [each for each in piece() if each.angle != new.angle]
        actor.change(turning, lambda each: replace(each, angle=new.angle), f"turns {{}} to face {new.angle}°")
    if old.secrecy and not new.secrecy:
        actor.change([each for each in piece() if each.secrecy], _shown, TURNS[""])


def _shown(piece: Piece) -> Piece:
    """On the dead pile it loses its facing, which would tell by which edge it came on."""
    return replace(with_secrecy(piece, ""), angle=0 if piece.at == DEAD else piece.angle)
