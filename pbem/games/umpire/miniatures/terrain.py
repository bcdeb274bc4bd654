"""The handlers of the table's own orders. They read only what `expanding.py` logs."""

import re
from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from pbem.engine.box import OFF_MAP
from pbem.engine.contract import NOBODY
from pbem.engine.errors import Illegal, Malformed
from pbem.engine.maps import MapPoint
from pbem.games.umpire.board import logged
from pbem.games.umpire.board.changes import Actor
from pbem.games.umpire.board.logged import unquoted
from pbem.games.umpire.board.pieces import LARGEST_PIECE, MOVES, checked_name
from pbem.games.umpire.board_state import BoardState, Feature
from pbem.games.umpire.miniatures import orders
from pbem.games.umpire.miniatures.scale import grid_of, length_text, towards
from pbem.games.umpire.miniatures.shapes import KINDS, middle
from pbem.games.umpire.words import counted, dice_of, dice_text

MOST_FEATURES = 300
"""That a side can have on the tables."""
MOST_POINTS = 50
"""Of one outline or course."""
MOST_SCATTER_DICE = 20
SEVERAL = ("templates", "everything")
LARGEST_FEATURE = 20_000
_PICTURE = re.compile(r"[0-9a-f]{64}/([\w.()+ -]{1,200}\.(?:jpg|png|gif))")


def known(state: BoardState, side: str) -> dict[str, Feature]:
    return {each.name: each for each in state.terrain if each.is_known_to(side)}


def _feature(actor: Actor, name: str) -> Feature:
    if (feature := known(actor.state, actor.side).get(unquoted(name))) is None:
        raise Illegal(f'There is no terrain "{unquoted(name)[:80]}".')
    return feature


def _point(actor: Actor, text: str) -> MapPoint:
    if (point := logged.place(actor.equipment, actor.side, text)).map == OFF_MAP:
        raise Illegal("Terrain lies on a table, and not in the reserve or on the dead pile.")
    return point


def _size(text: str, most: int) -> tuple[int, ...]:
    size = tuple(logged.number(each, 1, most) for each in text.removesuffix(" px").split("x") if text)
    if size[2:]:
        raise Malformed("A size is one length or two.")
    return size


def _named(actor: Actor, feature: Feature, name: str) -> Feature:
    """A name that is taken gets a number. Hidden terrain is numbered within its side, so it gives nothing away."""
    taken = {each.name.casefold() for each in actor.state.terrain if each.holder == feature.holder}
    names = (
        f"{name} [{feature.holder} {number}]" if feature.holder else f"{name} {number}" if number > 1 else name
        for number in count(1)
    )
    return replace(feature, name=next(each for each in names if each.casefold() not in taken))


def _tell(actor: Actor, features: Sequence[Feature], text: str) -> None:
    places = [MapPoint(each.map, *middle(each)).key for each in features[:1]]
    if all(each.holder for each in features):
        actor.table.tell(f"{actor.name} {text}.", actor.side, places=places, mover=actor.side)
    else:
        actor.touch("[terrain]")
        actor.table.tell(f"{actor.name} {text}.", places=places, mover=actor.side)


def _where(actor: Actor, feature: Feature) -> str:
    return actor.equipment.place_text(MapPoint(feature.map, *middle(feature)))


def _add(actor: Actor, feature: Feature) -> None:
    if sum(each.side == actor.side for each in actor.state.terrain) >= MOST_FEATURES:
        raise Illegal(f'A side can lay {MOST_FEATURES} pieces of terrain. Make room with "erase".')
    actor.state.terrain.append(feature := _named(actor, feature, feature.name))
    _tell(actor, [feature], f"lays {feature.name} at {_where(actor, feature)}")


def _swap(actor: Actor, old: Feature, new: Feature) -> None:
    actor.state.terrain[actor.state.terrain.index(old)] = new


def lay(actor: Actor, order: orders.Lay) -> None:
    if (kind := KINDS.get(order.kind)) is None:
        raise Illegal(f'There is no kind of terrain "{order.kind[:40]}".')
    if not 0 < len(steps := logged.items(order.points)) <= MOST_POINTS:
        raise Malformed(f"Terrain has from 1 to {MOST_POINTS} points.")
    points, size = [_point(actor, step) for step in steps], _size(order.size, LARGEST_FEATURE)
    if len({point.map for point in points}) > 1:
        raise Illegal("Those points are not on one table.")
    if kind.shape == "line" and (len(points) < 2 or len(size) != 1):
        raise Malformed(f"A {order.kind} needs two points or more, and its size is its width alone.")
    if kind.shape != "line" and (len(points) == 2 or bool(size) != (len(points) == 1)):
        raise Malformed("An area has one point and a size, or an outline of three points or more.")
    name, angle = checked_name(order.name or order.kind.capitalize()), logged.number(order.facing or "0", 0, 359)
    course, holder = tuple(point[1:] for point in points), actor.side * order.hidden
    _add(actor, Feature(name, order.kind, points[0].map, course, size, angle, 0, actor.side, holder))


def arc(actor: Actor, order: orders.Arc) -> None:
    reach, degrees = _size(order.reach, LARGEST_FEATURE)[:1], logged.number(str(order.degrees), 1, 360)
    for piece in logged.pieces(actor.position, actor.side, order.pieces):
        if piece.map == OFF_MAP:
            raise Illegal(f'"{piece.id}" is on no table.')
        name, centre = f"Arc of {piece.name}"[:70], ((piece.x, piece.y),)
        _add(actor, Feature(name, "arc", piece.map, centre, reach, piece.angle, degrees, actor.side, piece.holder))


def _shift(actor: Actor, feature: Feature, to: MapPoint) -> None:
    x, y = middle(feature)
    moved = replace(feature, map=to.map, points=tuple((u + to.x - x, v + to.y - y) for u, v in feature.points))
    _swap(actor, feature, moved)
    _tell(actor, [moved], f"shifts {moved.name} to {_where(actor, moved)}")


def shift(actor: Actor, order: orders.Shift) -> None:
    _shift(actor, _feature(actor, order.name), _point(actor, order.place))


def rename(actor: Actor, order: orders.Rename) -> None:
    old, name = _feature(actor, order.name), checked_name(order.new)
    _swap(actor, old, nameless := replace(old, name=""))
    _swap(actor, nameless, new := _named(actor, old, name))
    _tell(actor, [new], f"gives {old.name} the name {new.name}")


def uncover(actor: Actor, order: orders.Uncover) -> None:
    if not (old := _feature(actor, order.name)).holder:
        raise Illegal(f"Everybody can see {old.name} already.")
    _swap(actor, old, new := _named(actor, replace(old, holder=""), old.name.rpartition(" [")[0]))
    actor.table.reveal()
    _tell(actor, [new], f"uncovers {new.name} at {_where(actor, new)}")


def erase(actor: Actor, order: orders.Erase) -> None:
    if order.name in SEVERAL:
        all_known = known(actor.state, actor.side).values()
        gone = [each for each in all_known if order.name == "everything" or KINDS[each.kind].template]
    else:
        gone = [_feature(actor, order.name)]
    if not gone:
        raise Illegal("There is nothing to erase.")
    actor.state.terrain = [each for each in actor.state.terrain if each not in gone]
    for part in filter(None, ([each for each in gone if each.holder], [each for each in gone if not each.holder])):
        what = counted(len(part), "piece of terrain", "pieces of terrain") if part[1:] else part[0].name
        _tell(actor, part, f"erases {what}")


def scatter(actor: Actor, order: orders.Scatter) -> None:
    """What would leave the table stops at its edge."""
    piece = actor.position.by_id.get(name := unquoted(order.name))
    thing = piece if piece and piece.is_known_to(actor.side) else _feature(actor, order.name)
    if thing.holder or thing.map == OFF_MAP:
        raise Illegal(f'Only what lies openly on a table can scatter. For "{name}", roll in secret and move it.')
    number, sides, added = dice_of(order.dice)
    if not (1 <= number <= MOST_SCATTER_DICE and 2 <= sides <= 100):
        raise Illegal(f"Scatter by 1 to {MOST_SCATTER_DICE} dice of 2 to 100 sides.")
    dice = actor.table.roll("scatter", number, sides, owner=NOBODY)
    (hour,) = actor.table.roll("scatter-bearing", 1, 12, owner=NOBODY)
    grid, (width, depth) = grid_of(actor.equipment), actor.equipment.maps[thing.map].size
    reach = grid.pixels(100 * max(0, sum(dice) + added))
    x, y = towards(middle(thing) if isinstance(thing, Feature) else (thing.x, thing.y), hour, reach)
    end = MapPoint(thing.map, min(max(x, 0), width), min(max(y, 0), depth))
    text = f"Scatter of {name} by {order.dice}: {dice_text(dice)}, die {hour}: {length_text(grid, reach)}"
    actor.say_roll(f"{text} towards {hour} o'clock{', which is off the table' * (end[1:] != (x, y))}.")
    if isinstance(thing, Feature):
        _shift(actor, thing, end)
    else:
        actor.move([thing], [end], MOVES)


def resize(actor: Actor, order: orders.Resize) -> None:
    size, pieces = _size(order.size, LARGEST_PIECE), logged.pieces(actor.position, actor.side, order.pieces)
    sentence = f"gives {{}} a base of {length_text(grid_of(actor.equipment), size[0], size[-1])}"
    actor.change(pieces, lambda piece: replace(piece, size=(size[0], size[-1])), sentence)


def backdrop(actor: Actor, order: orders.Backdrop) -> None:
    names, backdrops = [each.layout.name for each in actor.equipment.maps], actor.state.backdrops
    if (table := unquoted(order.table)) not in names:
        raise Illegal(f'Say which table, as in "backdrop on {names[0]}".')
    if order.off:
        backdrops.pop(table, "")
        actor.say(f"{actor.name} leaves no picture under {table}.")
    elif found := _PICTURE.fullmatch(order.picture):
        backdrops[table] = order.picture
        actor.say(f"{actor.name} lays {found[1]} under {table}.")
    else:
        raise Illegal("Attach a picture first, or send one with this order.")
