"""A position as a picture that the server draws: for a page without scripts, the answer to `map`, and previews.

No address could name a preview or a shaded map, so their pictures are part of the page.
"""

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from zlib import crc32

import msgspec
from flask import Blueprint, Response, abort, request, url_for

from pbem.engine.blocks import Block, HexMap
from pbem.engine.free_board import FreeBoard
from pbem.engine.play.preview import Preview
from pbem.engine.play.report import ReportLine
from pbem.web.pictures import visible_pictures
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.visitor import current_host, seats_in

routes = Blueprint("board_picture", __name__)


@routes.get("/games/<game>/board.jpg")
def picture(game: str) -> Response:
    ctx = seat_context(game)
    view = current_host().seat_view(ctx.info.id, ctx.seat)
    return board_response(ctx, view.blocks, view.report, view.side)


@routes.app_template_global()
def board_picture_url(board: FreeBoard, *, whole: bool = False) -> str:
    """For the game or the moment that this request shows. A block that is no close-up gives one of the latest moves."""
    kept = {name: request.args[name] for name in ("seat", "as", "at") if name in request.args}
    part = "whole" if whole else ",".join(map(str, board.window)) if board.window else "news"
    # A page shows an address that it has loaded before from memory, so each position needs its own.
    query = {
        "map": board.map,
        "part": part,
        "v": crc32(msgspec.msgpack.encode((board.pieces, board.terrain, board.backdrop))),
        **kept,
    }
    endpoint = "replay.board_picture" if request.blueprint == "replay" else "board_picture.picture"
    return url_for(endpoint, game=(request.view_args or {})["game"], **query)  # type: ignore[arg-type]


def board_response(
    ctx: SeatContext, blocks: Sequence[Block], report: Sequence[ReportLine], side: str | None
) -> Response:
    from pbem.render.board_crops import crops, worth_showing  # a site with no board never loads these
    from pbem.render.board_picture import board_picture
    from pbem.render.jpeg import jpeg_bytes

    wanted, part = request.args.get("map", 0, type=int), request.args.get("part", "whole")
    boards = (block for block in blocks if isinstance(block, FreeBoard) and block.map == wanted)
    board, news = next(boards, None) or abort(404, "You can see no such map."), worth_showing(report, side)
    if part == "news":
        board = crops([board], news, side)[0]
    elif edges := re.fullmatch(",".join(["([0-9]{1,6})"] * 4), part):
        left, top, right, bottom = map(int, edges.groups())
        board = board.around([((left + right) // 2, (top + bottom) // 2)], widest=True)
    art = visible_pictures(ctx)
    backdrop = board.backdrop and seats_in(ctx.info.id) and current_host().attachments.read(ctx.info.id, board.backdrop)
    return Response(jpeg_bytes(board_picture(board, news, art, backdrop or None)), mimetype="image/jpeg")


@routes.app_template_global()
def preview_pictures(ctx: SeatContext, shown: Preview | Sequence[Block], side: str | None) -> list[str]:
    """Of a preview's position, or of the blocks that answer a question within it."""
    from pbem.render.preview_pictures import preview_pictures as drawn

    art, backdrop = visible_pictures(ctx), partial(current_host().attachments.read, ctx.info.id)
    return list(map(_data_url, drawn(shown, side, art, backdrop)))


@routes.app_template_global()
def shaded_picture(hexmap: HexMap, side: str | None) -> str:
    from pbem.render.png import shaded_png

    return _data_url(shaded_png(hexmap, side))


def _data_url(picture: bytes) -> str:
    return f"data:image/{'png' if picture[1:4] == b'PNG' else 'jpeg'};base64,{b64encode(picture).decode()}"
