"""Turns a typed board order into the orders that are logged, which name exact pieces and points."""

import re
from collections.abc import Iterator, Sequence
from math import cos, radians, sin
from typing import TypeVar

from msgspec.structs import replace

from pbem.engine.box_fields import LONGEST_BOX_NAME, box_name
from pbem.engine.errors import Illegal, Malformed
from pbem.engine.forms import write
from pbem.engine.line import MAX_LINE
from pbem.engine.made_up import visible
from pbem.engine.maps import MapPoint
from pbem.engine.orders import Order
from pbem.games.umpire.board import logged, orders
from pbem.games.umpire.board.equipment import Equipment
from pbem.games.umpire.board.logged import quoted, unquoted
from pbem.games.umpire.board.position import Position
from pbem.games.umpire.board.reading import DECIMAL, PieceReader, PlaceReader, in_doubt, matching, one_of, straight
from pbem.games.umpire.board_state import BoardState, Piece
from pbem.games.umpire.words import hundredths

_O = TypeVar("_O", orders.Take, orders.Make)
_POINTS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_COMPASS = {name: 45 * (at % 8) for at, name in enumerate((*_POINTS, "n", "ne", "e", "se", "s", "sw", "w", "nw"))}
_RELATIVE = {"forward": 0, "forwards": 0, "ahead": 0, "right": 90, "back": 180, "backwards": 180, "left": 270}
_STEP = re.compile(rf'(?i)({DECIMAL})\s*("|″|inches|inch|in|cm)?\s+(?:(?:at|to|towards?)\s+)?(.+)')
_MODIFIER = re.compile(r"(?i)(.+?),? (?:\+|plus |([-−]|minus ))([0-9]{1,4})")
_ROOM_FOR_PREFIXES = 60


def expand(equipment: Equipment, state: BoardState, side: str, order: Order) -> Sequence[Order]:
    """Several orders if the pieces need different ones, or are too many for one line."""
    places = PlaceReader(equipment, side)
    if isinstance(order, orders.OnPieces):
        reader = PieceReader(Position.of(equipment, state), side, isinstance(order, orders.Restore))
        groups: dict[orders.OnPieces, list[Piece]] = {}
        pieces = reader.pieces(straight(order.pieces))
        shared = _destination(places, order, pieces[0].map)
        for piece in pieces:
            groups.setdefault(_for_piece(equipment, shared, piece), []).append(piece)
        return [part for each, its in groups.items() for part in _in_lines(each, its)]
    match order:
        case orders.Take():
            return (_placed(places, replace(order, kind=_kind(equipment, straight(order.kind)))),)
        case orders.Make():
            if '"' not in straight(order.name) and re.search(r"(?i)\b(?:face.?down|hidden)\b", order.name):
                raise Malformed('Put "face-down" or "hidden" after the place. If it is part of the name, quote that.')
            made = _placed(places, replace(order, name=new_name(order.name), size=""))
            map = logged.place(equipment, side, made.place).map
            return (replace(made, size=order.size and _size(equipment, max(map, 0), order.size)),)
        case orders.SetTrack():
            return (_track(equipment, state, order),)
        case orders.MakeCounter():
            return (orders.MakeCounter(new_name(order.name)),)
        case orders.RollOn():
            return (_roll(equipment, order),)
    return (order,)


def new_name(typed: str) -> str:
    if len(name := visible(unquoted(straight(typed)))) > LONGEST_BOX_NAME or not box_name(name, ""):
        raise Malformed(f"A name needs a letter or a digit, and has at most {LONGEST_BOX_NAME} characters.")
    return quoted(box_name(name))


def _in_lines(order: orders.OnPieces, pieces: list[Piece]) -> Iterator[Order]:
    room, line = MAX_LINE - _ROOM_FOR_PREFIXES - len(write(replace(order, pieces="-"))), ""
    if room < 2 * LONGEST_BOX_NAME:
        raise Malformed("The order is too long. Make it into two.")
    for piece in pieces:
        if len(line) + len(piece.id) + 4 > room:
            yield replace(order, pieces=line)
            line = ""
        line += ", " * bool(line) + quoted(piece.id)
    yield replace(order, pieces=line)


def _destination(places: PlaceReader, order: orders.OnPieces, near: int) -> orders.OnPieces:
    """The order with the fields that all its pieces share made exact."""
    equipment = places.equipment
    match order:
        case orders.MovePieces():
            path = places.path(straight(order.path), near, may_be_one=False) if order.path else []
            *steps, end = (
                logged.place_text(equipment, at) for at in (*path, *places.path(straight(order.place), near))
            )
            return orders.MovePieces("", end, ", ".join(steps))
        case orders.Restore() if order.place:
            return orders.Restore("", logged.place_text(equipment, places.place(straight(order.place))))
        case orders.Mark() | orders.Unmark() if order.marker:
            return replace(order, marker=new_name(order.marker))
        case orders.Expose():
            return orders.Expose("")
    return order


def _for_piece(equipment: Equipment, order: orders.OnPieces, piece: Piece) -> orders.OnPieces:
    match order:
        case orders.MoveBy():
            return orders.MovePieces("", logged.place_text(equipment, stepped(equipment, piece, straight(order.step))))
        case orders.Flip():
            return _flip(equipment, order, piece)
        case orders.Rotate():
            return orders.Rotate("", str(_facing(equipment, order, piece) % 360))
    return order


def bearing(typed: str) -> int:
    """Degrees clockwise from the top of the map."""
    text = unquoted(typed).lower().replace("−", "-")
    if (compass := _COMPASS.get(re.sub("[ -]", "", text))) is not None:
        return compass
    if hour := re.fullmatch("(1[0-2]|[1-9]) ?o['’]? ?clock", text):
        return 30 * int(hour[1])
    if degrees := re.fullmatch("([+-]?[0-9]{1,3}) ?(?:°|deg|degrees)?", text):
        return int(degrees[1])
    raise Malformed(f'"{typed[:40]}" is not a direction such as 60, north-east or 2 o\'clock.')


def _facing(equipment: Equipment, order: orders.Rotate, piece: Piece) -> int:
    if order.facing and order.turn:
        raise Malformed('Rotate either "to" a direction or "by" an angle.')
    if order.facing:
        return bearing(order.facing)
    amount, left = re.subn(r"(?i)\bleft\b", "", order.turn)
    amount = re.sub(r"(?i)\bright\b", "", amount).strip()
    turn = bearing(amount) if amount else 360 // (equipment.kind(piece).facings or 4)
    return piece.angle + (-turn if left else turn)


def stepped(equipment: Equipment, piece: Piece, step: str) -> MapPoint:
    if piece.map < 0 or (grid := equipment.maps[piece.map].measured) is None:
        raise Illegal(f'"{piece.id}" is not on a measured table. Move it "to" a place.')
    if (found := _STEP.fullmatch(step)) is None:
        raise Malformed(f'"{step[:40]}" is not a distance and a direction, such as "6 north" or "6 forward".')
    if found[2] and (found[2].lower() == "cm") != (grid.unit == "cm"):
        raise Illegal(f"This table is measured in {'inches' if grid.unit == 'in' else 'centimetres'}.")
    word, length = found[3].lower(), grid.pixels(hundredths(found[1]))
    angle = radians(piece.angle + _RELATIVE[word] if word in _RELATIVE else bearing(word))
    # Floats do no harm here: the log gets the whole pixels that come of them.
    point = MapPoint(piece.map, piece.x + round(length * sin(angle)), piece.y - round(length * cos(angle)))
    if not equipment.maps[piece.map].holds(point[1:]):
        raise Illegal(f'That would take "{piece.id}" off the table.')
    return point


def _flip(equipment: Equipment, order: orders.Flip, piece: Piece) -> orders.Flip:
    layers, typed = dict(equipment.layers(piece)), unquoted(straight(order.level))
    if order.layer:
        layer = one_of(straight(order.layer), layers, f'layer of "{piece.id}" called')
    elif (
        typed and not typed.isdigit() and not matching(typed, layers["face"]) and typed.lower() not in ("front", "back")
    ):
        having = [name for name, levels in layers.items() if matching(typed, filter(None, levels))]
        if having[1:]:
            raise in_doubt(typed, [f'{typed} layer "{name}"' for name in having])
        layer = having[0] if having else "face"
    else:
        layer = "face" if len(layers["face"]) > 1 or len(layers) != 2 else list(layers)[1]
    if len(levels := layers[layer]) < 2:
        others = ", ".join(list(layers)[1:])
        advice = f'Name a "layer": {others}.' if others else 'To turn it face down, send "conceal".'
        raise Illegal(f'"{piece.id}" has only one {"face" if layer == "face" else "level there"}. {advice}')
    if not typed:
        level = (piece.levels[list(layers).index(layer)] + 1) % len(levels)
    elif typed.isdigit() and not (order.level != typed and typed in levels):
        level = logged.number(typed, 1, len(levels)) - 1
    else:
        names = dict(reversed([*((name, at) for at, name in enumerate(levels) if name), ("front", 0), ("back", 1)]))
        level = names[one_of(typed, reversed(names), f'face or level of "{piece.id}" called')]
    return orders.Flip("", str(level + 1), "" if layer == "face" else quoted(layer))


def _kind(equipment: Equipment, typed: str) -> str:
    counted = re.fullmatch(r"(?i)([0-9]{1,4}) ?[x×]? (.+)", typed)
    if not counted or matching(typed, equipment.kinds):
        return quoted(one_of(typed, equipment.kinds, "kind of piece"))
    name = counted[2] if matching(counted[2], equipment.kinds) else counted[2].removesuffix("s")
    return f"{int(counted[1])}x {quoted(one_of(name, equipment.kinds, 'kind of piece'))}"


def place_and_face(places: PlaceReader, typed: str) -> tuple[str, bool]:
    """The place as it is logged, and whether "face down" was typed at its end."""
    place, face_down = re.subn(r"(?i),? face ?down\Z", "", straight(typed))
    return logged.place_text(places.equipment, places.place(place)), bool(face_down)


def _placed(places: PlaceReader, order: _O) -> _O:
    place, face_down = place_and_face(places, order.place)
    return replace(order, place=place, face_down=order.face_down or face_down)


def _size(equipment: Equipment, map: int, typed: str) -> str:
    found = re.fullmatch(rf'(?i)({DECIMAL})"?(?:\s*(?:[x×]|by)\s*({DECIMAL}))?\s*(px|"|in|cm)?', straight(typed))
    if found is None:
        raise Malformed(f'"{typed[:40]}" is not a size such as 4x2.')
    grid = equipment.maps[map].measured if equipment.maps and (found[3] or "").lower() != "px" else None
    if (unit := (found[3] or "px").lower().replace('"', "in")) not in ("px", grid and grid.unit):
        raise Illegal(f"This map is not measured in {unit}.")
    lengths = (hundredths(found[1]), hundredths(found[2] or found[1]))
    return "{}x{} px".format(*(grid.pixels(each) if grid else each // 100 for each in lengths))


def _track(equipment: Equipment, state: BoardState, order: orders.SetTrack) -> orders.SetTrack:
    name, value, amount = straight(order.name), straight(order.value), order.amount
    if not value and not amount and (last := re.fullmatch(r'(.+?) (?:([+-][0-9]+)|(?:= ?)?("[^"]*"|\S+))', name)):
        name, amount, value = last[1], last[2] or "", last[3] or ""
    if bool(value) == bool(amount):
        raise Malformed('Set a track either "to" a value or "by" an amount, as in: track VP by +2')
    if not matching(name, state.tracks):
        raise Illegal(f'There is no track "{unquoted(name)[:80]}". Start one with "counter NAME".')
    steps = equipment.steps(name := one_of(name, state.tracks, "track"))
    if steps and value:
        value = quoted(one_of(value, dict.fromkeys(steps), f'step of "{name}" called'))
    return orders.SetTrack(quoted(name), value, amount)


def _roll(equipment: Equipment, order: orders.RollOn) -> orders.RollOn:
    name, column, modifier = straight(order.table), straight(order.column), order.modifier
    if not modifier and (found := _MODIFIER.fullmatch(column or name)):
        modifier = f"{int(found[3]) * (-1 if found[2] else 1):+}"
        name, column = (name, found[1]) if column else (found[1], "")
    if not column and not matching(name, equipment.tables) and (last := re.fullmatch(r"(.+?),? (?:at )?(\S+)", name)):
        name, column = last[1], last[2]
    table = equipment.box.tables[equipment.tables[name := one_of(name, equipment.tables, "table")]]
    if column:
        column = quoted(one_of(column, dict.fromkeys(table.columns), f'column of "{name}" called', short=False))
    return orders.RollOn(quoted(name), column, modifier, order.purpose)
