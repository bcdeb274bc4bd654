"""Pictures of what is only supposed. A preview's have a striped frame and a banner, which no real position has."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace
from PIL import Image, ImageDraw

from pbem.engine.blocks import Block, HexMap
from pbem.engine.free_board import FreeBoard
from pbem.engine.play.preview import Preview
from pbem.engine.play.report import ReportLine
from pbem.render.board_crops import MOST_CROPS, crops
from pbem.render.board_ground import Art
from pbem.render.board_picture import board_picture
from pbem.render.jpeg import jpeg_bytes
from pbem.render.plain_counter import font
from pbem.render.png import close_up, png_bytes
from pbem.render.svg import INK

ALT = "A preview, and not the real position."
_BANNER, _YELLOW = "PREVIEW: NOT PLAYED", "#ffd23f"

Backdrops = Callable[[str], bytes | None]


def position_pictures(preview: Preview, side: str | None, art: Art | None, backdrops: Backdrops) -> Iterator[bytes]:
    """Close-ups of where the orders were given, with an arrow for each move."""
    moves = [replace(line, mover="preview") for line in preview.report if line.places and line.mover]
    aimed_at = preview.stop.line.split() if preview.stop else []
    for block in preview.blocks:
        if isinstance(block, HexMap):
            places = [*(place for line in preview.report for place in line.places), *aimed_at]
            yield png_bytes(_framed(close_up(block, moves, side, places)))
    news = [line for line in preview.report if line.places]
    for board in crops([block for block in preview.blocks if isinstance(block, FreeBoard)], news, side)[:MOST_CROPS]:
        yield _board_jpeg(board, news, art, backdrops)


def answer_pictures(
    blocks: Sequence[Block], side: str | None, art: Art | None, backdrops: Backdrops
) -> Iterator[bytes]:
    """The maps that answer a question within a preview."""
    for block in blocks:
        if isinstance(block, HexMap):
            places = [each.place for each in block.shaded or block.stacks]
            yield png_bytes(_framed(close_up(block, (), side, places)))
        elif isinstance(block, FreeBoard):
            yield _board_jpeg(block, (), art, backdrops)


def _board_jpeg(board: FreeBoard, news: Sequence[ReportLine], art: Art | None, backdrops: Backdrops) -> bytes:
    return jpeg_bytes(_framed(board_picture(board, news, art, backdrops(board.backdrop) if board.backdrop else None)))


def _framed(picture: Image.Image) -> Image.Image:
    edge, banner = max(picture.width // 50, 6), max(picture.width // 11, 30)
    framed = Image.new("RGB", (picture.width + 2 * edge, picture.height + banner + 2 * edge), _YELLOW)
    draw = ImageDraw.Draw(framed)
    for x in range(-framed.height, framed.width, 4 * edge):
        draw.line((x, framed.height + edge, x + framed.height + 2 * edge, -edge), INK, round(1.4 * edge))
    draw.rectangle((edge, edge, edge + picture.width - 1, edge + banner), _YELLOW)
    draw.text((framed.width / 2, edge + banner / 2), _BANNER, INK, font(banner * 2 // 3), "mm")
    framed.paste(picture, (edge, edge + banner))
    return framed
