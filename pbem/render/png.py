"""A hex map as a PNG, for mail programs, which show no SVG.

resvg holds Python's global lock while it draws, which stops every order in the process. So it is given only small
things: a tile of the printed sheet, a stack, a name. They are cached as PNGs, and Pillow pastes them together.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from io import BytesIO
from itertools import product
from math import ceil, sqrt

import resvg_py
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from pbem.engine.blocks import Board, HexMap
from pbem.engine.play.report import ReportLine
from pbem.render.counters import hq_labels
from pbem.render.hex_crops import INSETS_IN_A_ROW, action_window, hq_insets, hq_stacks
from pbem.render.hex_sheet import name_figures, sheet, sheet_height
from pbem.render.hexmap import document, layers
from pbem.render.jpeg import OUR_PICTURE
from pbem.render.layout import FIGURE_REACH, RADIUS, Figure, Layout, Window, bounds
from pbem.render.svg import INK, PAPER
from pbem.resources import font_file

_FAMILY = "Source Sans Pro"
MOST_PIXELS = 3_000_000
"""A larger map is scaled down to this. Players can bring maps of their own."""
_TILE = 1400
"""The side of the largest square of a sheet that is drawn at once. The memory needed grows with its hexes."""
_TILE_PIXELS = 400
"""The same limit in pixels, since the memory and time needed grow with those too."""
_TOO_SMALL_TO_READ = 0.5
"""At this zoom the hexes' numbers are left out."""
_CLOSE_UP = 1.5
"""The zoom of a cropped picture. A phone has two or three pixels for each point."""
_AROUND = 4 * RADIUS
"""How much of the map a close-up shows beyond its places."""


def map_png(hexmap: HexMap, news: Sequence[ReportLine] = (), viewer: str | None = None) -> bytes:
    """The whole map."""
    drawing = _Drawing(hexmap, news, viewer)
    zoom = min(1, sqrt(MOST_PIXELS / (drawing.whole.width * drawing.whole.height)))
    return png_bytes(drawing.of(drawing.whole, zoom))


def action_png(hexmap: HexMap, news: Sequence[ReportLine], viewer: str | None, asked: Iterable[str] = ()) -> bytes:
    """The part of the map where things happen, and below it an inset for each of the viewer's HQs elsewhere."""
    drawing = _Drawing(hexmap, news, viewer)
    window = action_window(hexmap, drawing.whole, drawing.layout, news, viewer, asked)
    insets = [drawing.of(each, _CLOSE_UP) for each in hq_insets(hexmap, drawing.whole, drawing.layout, viewer, window)]
    below = sum(inset.height for inset in insets[::INSETS_IN_A_ROW])
    picture = drawing.of(window, _CLOSE_UP, below)
    for at, inset in enumerate(insets):
        row, column = divmod(at, INSETS_IN_A_ROW)
        framed = ImageOps.expand(ImageOps.expand(ImageOps.crop(inset, 8), 2, INK), 6, "white")
        picture.paste(framed, (column * inset.width, picture.height - below + row * inset.height))
    return png_bytes(picture)


def shaded_png(hexmap: HexMap, viewer: str | None) -> bytes:
    return png_bytes(close_up(hexmap, (), viewer, [each.place for each in hexmap.shaded]))


def close_up(hexmap: HexMap, news: Sequence[ReportLine], viewer: str | None, places: Iterable[str]) -> Image.Image:
    """As much of the map as holds all these places, or with none that are on it, all the viewer's stacks."""
    drawing = _Drawing(hexmap, news, viewer)
    whole, at = drawing.whole, drawing.layout.places
    own = [at[stack.place] for stack in hexmap.stacks if stack.side == viewer and stack.place in at]
    left, top, right, bottom = bounds([at[place] for place in places if place in at] or own or [*at.values()], _AROUND)
    edge = drawing.layout.frame[0] - 4  # the legend and the boxes are left out, unless a box is wanted
    left, top = round(max(left, edge) if left + _AROUND >= edge else 0), round(max(top, 0))
    window = Window(left, top, round(min(right, whole.width)) - left, round(min(bottom, whole.height)) - top)
    return drawing.of(window, min(_CLOSE_UP, sqrt(MOST_PIXELS / (window.width * window.height))))


class _Drawing:
    """A position, ready to be drawn one window at a time."""

    def __init__(self, hexmap: HexMap, news: Sequence[ReportLine], viewer: str | None) -> None:
        self.board, self.layout = hexmap.board, Layout(hexmap.board)
        self.whole = Window(0, 0, self.layout.width, sheet_height(self.board, self.layout))
        drawn, places = layers(hexmap, self.layout, news, viewer), self.layout.places
        own = (stack for stack in hq_stacks(hexmap, viewer) if stack.place in places)
        labels = (label for stack in own for label in hq_labels(stack, places[stack.place]))
        self._figures = [*drawn.forts, *drawn.news, *drawn.pieces, *name_figures(self.layout), *labels]

    def of(self, window: Window, zoom: float, below: int = 0) -> Image.Image:
        """Draws the window, with so many rows of white pixels below it."""
        left, top, width, height = (round(each * zoom) for each in window)
        picture, step = Image.new("RGB", (width, height + below)), min(ceil(_TILE * zoom), _TILE_PIXELS)
        across, down = range(left - left % step, left + width, step), range(top - top % step, top + height, step)
        for x, y in product(across, down):
            tile = _sheet_tile(self.board, Window(x, y, step, step), zoom)
            picture.paste(Image.open(BytesIO(tile)), (x - left, y - top))
        for figure in self._figures:
            if box := _visible_bounds(figure, window):
                x, y, right, bottom = (round(each * zoom) for each in box)
                image = Image.open(BytesIO(_figure_png(figure.svg, Window(x, y, right - x, bottom - y), zoom)))
                picture.paste(image, (x - left, y - top), mask=image)
        picture.paste("white", (0, height, width, height + below))
        return picture


def _visible_bounds(figure: Figure, window: Window) -> tuple[float, ...] | None:
    """None if the figure is out of sight. Only a long arrow is cut, so that all else is cached for any window."""
    near = window.grown(FIGURE_REACH)
    left, top, right, bottom = bounds(figure.points, 0)
    first = (max(left, near.left), max(top, near.top))
    last = (min(right, near.left + near.width), min(bottom, near.top + near.height))
    return bounds((first, last), FIGURE_REACH) if first[0] <= last[0] and first[1] <= last[1] else None


@lru_cache(maxsize=64)
def _sheet_tile(board: Board, pixels: Window, zoom: float) -> bytes:
    window = pixels.scaled(1 / zoom).grown(RADIUS)
    drawn = sheet(board, Layout(board).near(window), lambda at: zoom > _TOO_SMALL_TO_READ and window.holds(at))
    return _raster(drawn, pixels, zoom, background=PAPER)


@lru_cache(maxsize=256)
def _figure_png(svg: str, pixels: Window, zoom: float) -> bytes:
    return _raster(svg, pixels, zoom)


def _raster(svg: str, pixels: Window, zoom: float, background: str | None = None) -> bytes:
    # resvg silently drops text for which it has no font, and a server may have none.
    return resvg_py.svg_to_bytes(
        svg_string=document("", pixels.scaled(1 / zoom), svg),
        width=int(pixels.width),
        height=int(pixels.height),
        background=background,
        skip_system_fonts=True,
        font_files=[font_file(style) for style in ("Semibold", "Bold", "SemiboldIt")],
        font_family=_FAMILY,
        sans_serif_family=_FAMILY,
        serif_family=_FAMILY,
    )


def png_bytes(picture: Image.Image) -> bytes:
    """Encodes the picture with a palette, which takes a fraction of the bytes."""
    file, comment = BytesIO(), PngInfo()
    comment.add_text("Comment", OUR_PICTURE)
    # Choosing the colours takes twice the picture's memory, so they are chosen from every fourth pixel.
    sample = picture.resize((ceil(picture.width / 2), ceil(picture.height / 2)), Image.Resampling.NEAREST)
    palette = sample.quantize(method=Image.Quantize.FASTOCTREE)
    picture.quantize(palette=palette, dither=Image.Dither.NONE).save(file, "PNG", compress_level=4, pnginfo=comment)
    return file.getvalue()
