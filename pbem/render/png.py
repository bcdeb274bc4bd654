"""A hex map as a PNG, for mail programs, which show no SVG."""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from io import BytesIO
from math import prod, sqrt

import resvg_py
from PIL import Image

from pbem.engine.blocks import HexMap
from pbem.engine.table import ReportLine
from pbem.render.hexmap import document, layers, size_of

_FAMILY = "Source Sans Pro"
_MOST_PIXELS = 3_000_000
"""A larger map is drawn smaller. Players can bring their own, and each pixel takes some 20 bytes to draw."""


def map_png(hexmap: HexMap, news: Sequence[ReportLine] = (), viewer: str | None = None) -> bytes:
    """With a palette, which takes a fraction of the bytes."""
    drawn, zoom = layers(hexmap, news, viewer), min(1, sqrt(_MOST_PIXELS / prod(size_of(hexmap))))
    board = _kept(document(hexmap, drawn.sheet, drawn.forts), zoom)
    over = document(hexmap, drawn.news, drawn.pieces, drawn.names)
    picture = Image.alpha_composite(board, _raster(over, zoom)).convert("RGB")
    file = BytesIO()
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(file, "PNG", compress_level=4)
    return file.getvalue()


@lru_cache(maxsize=2)
def _kept(svg: str, zoom: float) -> Image.Image:
    """A board takes some megabytes, and most of the time of a first drawing."""
    return _raster(svg, zoom)


def _raster(svg: str, zoom: float) -> Image.Image:
    # resvg silently drops text for which it has no font, and a server may have none.
    png = resvg_py.svg_to_bytes(
        svg_string=svg,
        zoom=zoom,
        skip_system_fonts=True,
        font_files=_fonts(),
        font_family=_FAMILY,
        sans_serif_family=_FAMILY,
        serif_family=_FAMILY,
    )
    return Image.open(BytesIO(png)).convert("RGBA")


@cache
def _fonts() -> list[str]:
    package = distribution("font-source-sans-pro")
    files = (f"font_source_sans_pro/files/SourceSansPro-{face}.ttf" for face in ("Semibold", "Bold", "SemiboldIt"))
    return [str(package.locate_file(file)) for file in files]
