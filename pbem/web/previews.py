"""The pictures of a preview and of a shaded map. No address could name either, so they are part of the page."""

from base64 import b64encode
from collections.abc import Sequence
from functools import partial

from pbem.engine.blocks import Block, HexMap
from pbem.engine.play.preview import Preview
from pbem.web.pictures import visible_pictures
from pbem.web.seat_context import SeatContext
from pbem.web.visitor import current_host


def preview_pictures(ctx: SeatContext, shown: Preview | Sequence[Block], side: str | None) -> list[str]:
    """Of a preview's position, or of the blocks that answer a question within it."""
    from pbem.render.preview_pictures import answer_pictures, position_pictures

    art, backdrop = visible_pictures(ctx), partial(current_host().attachments.read, ctx.info.id)
    if isinstance(shown, Preview):
        return list(map(_data_url, position_pictures(shown, side, art, backdrop)))
    return list(map(_data_url, answer_pictures(shown, side, art, backdrop)))


def shaded_picture(hexmap: HexMap, side: str | None) -> str:
    from pbem.render.png import shaded_png

    return _data_url(shaded_png(hexmap, side))


def _data_url(picture: bytes) -> str:
    return f"data:image/{'png' if picture[1:4] == b'PNG' else 'jpeg'};base64,{b64encode(picture).decode()}"
