"""Pictures of what is only supposed. A preview's have a striped frame and a banner, which no real position has."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace
from PIL import Image, ImageDraw

from pbem.engine.blocks import Block, HexMap
from pbem.engine.free_board import FreeBoard
from pbem.engine.play.preview import Preview
from pbem.render.board_crops import MOST_CROPS, crops
from pbem.render.board_ground import Art
from pbem.render.board_picture import board_picture
from pbem.render.jpeg import jpeg_bytes
from pbem.render.plain_counter import font
from pbem.render.png import close_up, png_bytes
from pbem.render.svg import INK

ALT = "A preview, and not the real position."
_BANNER, _YELLOW = "PREVIEW: NOT PLAYED", "#ffd23f"


def preview_pictures(
    shown: Preview | Sequence[Block], side: str | None, art: Art | None, backdrops: Callable[[str], bytes | None]
) -> Iterator[bytes]:
    """Of a preview, close-ups of where the orders were given, with an arrow for each move.

    Of the blocks that answer a question within one, their maps.
    """
    news, places = [], None
    if isinstance(shown, Preview):
        news = [line for line in shown.report if line.places]
        aimed_at = shown.stop.line.split() if shown.stop else []
        places = [*(place for line in news for place in line.places), *aimed_at]
        boards = crops([block for block in shown.blocks if isinstance(block, FreeBoard)], news, side)[:MOST_CROPS]
        shown = [*(block for block in shown.blocks if isinstance(block, HexMap)), *boards]
    moves = [replace(line, mover="preview") for line in news if line.mover]
    for block in shown:
        if isinstance(block, HexMap):
            around = [each.place for each in block.shaded or block.stacks] if places is None else places
            yield png_bytes(_framed(close_up(block, moves, side, around)))
        elif isinstance(block, FreeBoard):
            backdrop = backdrops(block.backdrop) if block.backdrop else None
            yield jpeg_bytes(_framed(board_picture(block, news, art, backdrop)))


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
