"""The part of an answer that shows a preview, and the shaded map that answers `reach`."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from pbem.engine.blocks import Block, HexMap, Tracks
from pbem.engine.play.preview import Preview
from pbem.host import Notice
from pbem.mail.writing import position
from pbem.mail.writing.parts import Heading, OrderLines, Part, Picture, Prose
from pbem.render.png import shaded_png
from pbem.render.previews import TITLE, effects, is_illustration, stop_text, why_not_sent

_SHADED = "The ringed place is the start. Each shaded one can be reached, and shows its cost."


def preview_lead(preview: Preview, *, waits: bool) -> str:
    outcome = " One line would be refused." if preview.refused else ' To play it, reply "yes".' * waits
    return f"This is only a preview: nothing has been played.{outcome}"


def preview_parts(notice: Notice, preview: Preview, *, pictures: bool) -> Iterator[Part]:
    view = notice.seat_view
    yield Heading(TITLE)
    yield from [Prose(preview.supposed, "warning")] if preview.supposed else ()
    yield from _lines("Would be played", ((each.line, each.cost) for each in preview.played))
    yield from _lines("Would be skipped", ((each.line, each.reason) for each in preview.skipped))
    if preview.stop:
        yield from _lines("It stops before", [(preview.stop.line, "")])
        yield Prose(stop_text(preview))
    if preview.refused:
        yield from _lines("Would be refused", [(preview.refused.line, "")])
        yield Prose(preview.refused.reason, "warning")
    yield from _lines("Not tried", ((line, "") for line in preview.untried))
    if pictures and (preview.played or preview.stop):
        yield from _pictures(notice, preview)
    odds = preview.stop.odds if preview.stop else ()
    yield from position.block_parts((*odds, *effects(preview, view.blocks)), view.side)
    maps = tuple(block for block in preview.blocks if not isinstance(block, Tracks))
    if preview.played and (summary := list(position.summary(replace(view, blocks=maps), preview.report))):
        yield from (Heading("The position in the preview"), *summary)
    for answer in preview.answers:
        yield Heading(f'In the preview, you asked "{answer.line}"')
        yield from _pictures(notice, answer.blocks) if pictures else ()
        yield from position.block_parts((each for each in answer.blocks if not is_illustration(each)), view.side)
    if not preview.can_send:
        yield Prose(why_not_sent(preview), "asked")


def shaded_maps(blocks: Iterable[Block], side: str | None) -> Iterator[Part]:
    for block in blocks:
        if isinstance(block, HexMap) and block.shaded:
            yield Picture(shaded_png(block, side), f"{block.title}, shaded on the map.", _SHADED)


def _lines(title: str, lines: Iterable[tuple[str, str]]) -> Iterator[Part]:
    if found := tuple(lines):
        yield from (Heading(title, minor=True), OrderLines(found))


def _pictures(notice: Notice, shown: Preview | tuple[Block, ...]) -> Iterator[Part]:
    from pbem.render.preview_pictures import ALT, preview_pictures  # it loads the board's fonts

    drawn = preview_pictures(shown, notice.seat_view.side, notice.box_pictures, notice.read_attachment)
    return (Picture(picture, ALT, ALT) for picture in drawn)
