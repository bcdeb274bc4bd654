"""What the free board's scripts (`board*.js`) are given: the box's components once, and then each position."""

import gzip
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, pairwise
from operator import attrgetter

import msgspec
from flask import Blueprint, Response, abort, jsonify, request, url_for
from markupsafe import Markup

from pbem.engine.blocks import Block, tracks_in
from pbem.engine.box import OFF_MAP, BoxData
from pbem.engine.free_board import TURN_ENDINGS, FreeBoard, ShownPiece
from pbem.engine.maps import MapGeometry, MapPoint
from pbem.engine.play.report import ReportLine
from pbem.engine.play.seat_view import SeatView
from pbem.engine.terrain import Terrain
from pbem.web.fragments import svg_fragment
from pbem.web.pictures import visible_pictures
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.visitor import current_host, seats_in

routes = Blueprint("board", __name__, url_prefix="/games/<game>/board")

MOST_POINTS_NAMED = 400
"""In one request."""
_MOST_BANDS = 32
_PIECES_TO_A_BAND = 64
_TRAILS = 40

_geometry = lru_cache(maxsize=8)(MapGeometry)


@routes.get("/components")
def components(game: str) -> Response:
    """All of this is in the log's public first event, apart from what concerns the pictures."""
    ctx = seat_context(game)
    data, pictures = _box_data(ctx), visible_pictures(ctx)
    body = {
        "components": msgspec.structs.replace(data.components, decks=()),
        "maps": data.setup.maps,
        "pictures": url_for("pictures.of_game", game=ctx.info.id, picture="") if pictures else "",
        "files": f"{request.script_root}/games/{ctx.info.id}/files/" if seats_in(ctx.info.id) else "",
        "pictured": [at for at in range(len(data.components.boards)) if pictures and pictures.has_board(at)],
        "colours": pictures.contents.art.colours if pictures else {},
    }
    response = Response(msgspec.json.encode(body), mimetype="application/json")
    if request.accept_encodings["gzip"]:
        response.data, response.content_encoding = gzip.compress(response.data, 4), "gzip"
    return response


@routes.get("/names")
def names(game: str) -> Response:
    """The name of the place at each point in `at`, so that no script need know how a grid is numbered."""
    data, keys = _box_data(seat_context(game)), request.args.get("at", "").split()
    if len(keys) > MOST_POINTS_NAMED:
        abort(400, f"Ask for the names of at most {MOST_POINTS_NAMED} points at once.")
    points = [point for key in keys if len(key) < 20 and (point := MapPoint.from_key(key))]
    if len(points) < len(keys) or any(point.map >= len(data.setup.maps) for point in points):
        abort(400, "Give each point as the number of one of the game's maps and two coordinates, such as 0:120,340.")
    layouts = {point.map: data.setup.maps[point.map] for point in points}
    boards = data.components.boards
    maps = {at: _geometry(each, tuple(boards[laid.board] for laid in each.boards)) for at, each in layouts.items()}
    return jsonify([maps[point.map].name_at(point[1:]) for point in points])


@routes.app_template_global()
def board_position(blocks: Sequence[Block], lines: Sequence[ReportLine], view: SeatView | None = None) -> Markup:
    """A hidden element with the pieces, and with the trails of `lines`. The present position also needs its `view`.

    The pieces come in bands across each map. Each band is a fragment, so an update holds only those that changed.
    """
    boards = [block for block in blocks if isinstance(block, FreeBoard)]
    if not boards:
        return Markup()
    from pbem.render.plain_counter import side_colour  # it loads Pillow

    side, sides = view and view.side, boards[0].sides
    from_the_boards_on = dropwhile(lambda block: block is not boards[0], blocks)
    others = [line for line in lines if not view or line.mover not in ("", side)]
    offers = {offer.line: offer.label for offer in view.offers} if view else {}
    summary = {
        "maps": [board.map for board in boards],
        "colours": {each: side_colour(each, sides) for each in ("", *sides)},
        "tracks": [(track.label, track.value) for track in tracks_in(from_the_boards_on)],
        "trails": [line.places for line in _latest_turn(others, lines) if line.places][-_TRAILS:],
        "news": others[-1].seq if others else 0,
        "prefixed": boards[0].prefixed,
        "backdrops": {board.map: board.backdrop for board in boards if board.backdrop},
        "side": side if view and side in sides and view.status != "ended" else "",
        "ending": next(((line, offers[line]) for line in TURN_ENDINGS if line in offers), None),
    }
    bands = [_band(OFF_MAP, boards[0].off_map), *(_band(board.map, each) for board in boards for each in _cut(board))]
    bands += [_band(board.map, board.terrain, "data-terrain ") for board in boards]
    element = Markup('<section data-position="{}" hidden>{}</section>')
    return element.format(msgspec.json.encode(summary).decode(), Markup().join(bands))


def _box_data(ctx: SeatContext) -> BoxData:
    return current_host().box_data(ctx.info.id) or abort(404, "This game has no board.")


def _latest_turn(some: Sequence[ReportLine], report: Sequence[ReportLine]) -> list[ReportLine]:
    """Those of these lines that come under the same heading as the last of them."""
    start = max((line.seq for line in report if line.heading and some and line.seq < some[-1].seq), default=0)
    return [line for line in some if line.seq >= start]


def _cut(board: FreeBoard) -> Iterator[Sequence[ShownPiece]]:
    """Into a power of two, so that the cuts seldom change as pieces come and go."""
    count = min(_MOST_BANDS, 1 << (len(board.pieces) // _PIECES_TO_A_BAND).bit_length())
    cuts = (bisect_left(board.pieces, board.size[1] * at // count, key=attrgetter("y")) for at in range(1, count))
    return (board.pieces[start:end] for start, end in pairwise((0, *cuts, None)))


def _band(map: int, pieces: Sequence[ShownPiece | Terrain], attribute: str = "") -> Markup:
    text = msgspec.json.encode(pieces).decode().replace("&", r"\u0026").replace("<", r"\u003c")
    return svg_fragment(f'<div {attribute}data-map="{map}">{text}</div>') if pieces else Markup()
