"""The pictures on a draft's pages."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from itertools import product

from PIL import Image, ImageDraw

from pbem.boxes.box_pictures import LONGEST_EDGE, MOST_SPRITE_PIXELS
from pbem.boxes.making.counter_drawing import Face, drawn
from pbem.boxes.making.draft import Draft
from pbem.boxes.making.grid_fitting import Fit, fit
from pbem.boxes.making.projection import Projection
from pbem.boxes.pictures import open_picture, png_bytes
from pbem.boxes.tiles import TILE, tile_name, webp_bytes
from pbem.engine.box_fields import XY, Size
from pbem.engine.errors import SetupError
from pbem.engine.grids import HexGrid, SquareGrid
from pbem.render.plain_counter import font

_EDGE = 128
_INK = "#d4006a"
_ONE_AT_A_TIME = threading.Lock()
"""Decoding can take a hundred megabytes for a moment."""


def reduced(upload: bytes) -> tuple[bytes, Size]:
    """A counter's or a card's picture as a PNG, with no metadata and no larger than it is ever drawn."""
    with _ONE_AT_A_TIME:
        picture = open_picture(upload, MOST_SPRITE_PIXELS)
        picture.thumbnail((LONGEST_EDGE, LONGEST_EDGE))
    return png_bytes(picture), picture.size


def preview(draft: Draft, address: str, read: Callable[[str], bytes | None]) -> bytes | None:
    """`tiles/FILE/ZOOM/X/Y` of a scan with its grid, or `pictures/FILE`."""
    if found := re.fullmatch("tiles/([0-9a-f]{64})/(0|-[1-9])/([0-9]{1,3})/([0-9]{1,3})", address):
        zoom, x, y = map(int, found.groups()[1:])
        for scan in (each for each in draft.scans if each.file == found[1]):
            if tile := read(tile_name(scan.file, scan.size, zoom, x, y)):
                with suppress(SetupError):  # there is no grid yet
                    return webp_bytes(_overlaid(tile, fit(scan), zoom, x, y))
            return tile
    for file in (each.file for each in draft.pictures if address == f"pictures/{each.file}"):
        if data := read(file):
            (picture := open_picture(data)).thumbnail((_EDGE, _EDGE))
            return webp_bytes(picture)
    return None


def face_preview(face: Face) -> bytes:
    return webp_bytes(drawn(face, _EDGE), quality=90)


def _overlaid(tile: bytes, fit: Fit, zoom: int, x: int, y: int) -> Image.Image:
    """Draws a fitted grid on a tile of its scan, so that its maker can see whether it fits."""
    picture, grid, scale = Image.open(BytesIO(tile), formats=("WEBP",)).convert("RGBA"), fit.grid, 2.0**zoom
    if not isinstance(grid, HexGrid | SquareGrid) or (cell := min(grid.dx, grid.dy) / 1000 * scale) < 8:
        return picture
    to_scan = fit.straightening or Projection(1, 0, 0, 0, 1, 0)

    def spot(point: XY) -> tuple[float, float]:
        across, down = to_scan(point)
        return across * scale - x * TILE, down * scale - y * TILE

    corners = (to_scan.source((i * TILE / scale, j * TILE / scale)) for i, j in product((x, x + 1), (y, y + 1)))
    xs, ys = (
        [min(max(int(v), 0), most) for v in each]
        for each, most in zip(zip(*corners, strict=True), fit.size, strict=True)
    )
    shape, draw = picture.getchannel("A"), ImageDraw.Draw(picture)
    for at in product(*grid.span((min(xs), min(ys), max(xs), max(ys)))):
        outline = [spot(corner) for corner in grid.outline(*at)]
        draw.line([*outline, outline[0]], _INK, 2 if cell > 30 else 1)
        if cell > 30 and grid.numbering:
            across, down = spot(grid.centre(*at))
            name, face = grid.numbering.name(*at), font(min(max(int(cell / 5), 11), 24))
            draw.text((across, down + cell / 4), name, _INK, face, "mm", stroke_width=2, stroke_fill="white")
    picture.putalpha(shape)
    return picture
