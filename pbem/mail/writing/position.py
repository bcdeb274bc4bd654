"""A view's blocks and report as parts of a mail."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pbem.engine.blocks import Block, Grid, HexMap, Notes, Stack, Tracks
from pbem.engine.outlook import Outlook
from pbem.engine.spelling import spelled
from pbem.engine.table import ReportLine
from pbem.mail.writing.parts import Heading, Items, Part, Picture, Table, Words
from pbem.render.png import map_png
from pbem.render.text import counter_text, in_words, track_rows

_LEGEND = "Purple arrows are the enemy's moves, and orange hexes the other places in the report."


def report(title: str, lines: Sequence[ReportLine]) -> Iterator[Part]:
    if lines:
        yield Heading(title)
    for heading, run in groupby(lines, lambda line: line.heading):
        texts = tuple(line.text for line in run)
        yield from (Heading(text, minor=True) for text in texts) if heading else [Items(texts)]


def pictures(blocks: Iterable[Block], view: Outlook) -> Iterator[Part]:
    for block in blocks:
        if isinstance(block, HexMap):
            caption = _LEGEND if any(line.places and line.mover != view.side for line in view.report) else ""
            yield Picture(
                map_png(block, view.report, view.side), f"{block.title}: its counters are listed below.", caption
            )


def listed(blocks: Iterable[Block], side: str | None) -> Iterator[Part]:
    for block in blocks:
        match block := in_words(block):
            case HexMap():
                yield from _forces(block, side)
            case Tracks():
                yield from (Heading(block.title), Table(tuple(track_rows(block))))
            case Grid():
                yield from (Heading(block.title), Table(block.rows, block.columns) if block.rows else Words("None."))
            case Notes():
                yield from (Heading(block.title), Items(block.lines) if block.lines else Words("None."))


def _forces(hexmap: HexMap, viewer: str | None) -> Iterator[Part]:
    """The viewer's own first, with a row for each counter."""
    names = {cell.id: f"{cell.id} {cell.name}".strip() for cell in hexmap.board.cells}
    for side in sorted({stack.side for stack in hexmap.stacks}, key=lambda side: (side != viewer, side)):
        rows: list[tuple[str, ...]] = []
        for stack in sorted((stack for stack in hexmap.stacks if stack.side == side), key=lambda stack: stack.place):
            rows += [("" if at else names.get(stack.place, stack.place), *row) for at, row in enumerate(_rows(stack))]
        yield Heading("Your units" if side == viewer else f"{spelled(side, hexmap.board.names)} units that you can see")
        yield Table(tuple(rows))
    if hexmap.markers:
        markers = sorted(hexmap.markers, key=lambda marker: marker.place)
        yield Heading("Markers")
        yield Table(tuple((names.get(marker.place, marker.place), marker.description) for marker in markers))


def _rows(stack: Stack) -> list[tuple[str, str]]:
    """What holds for the whole stack gets a row of its own, unless the stack shows one counter."""
    rows = [(counter.id, counter.description or counter_text(counter)) for counter in stack.counters]
    about = ", ".join(filter(None, ("more beneath" * stack.more, stack.note)))
    if about and len(rows) == 1:
        return [(rows[0][0], f"{rows[0][1]} ({about})")]
    return [*rows, ("", f"(the stack: {about})")] if about else rows
