"""A view's blocks and report as parts of a mail."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby

from pbem.engine.blocks import Block, Cards, Grid, HexMap, Notes, Stack, Tracks
from pbem.engine.contract import Offer, display_name
from pbem.engine.free_board import FreeBoard
from pbem.engine.play.report import ReportLine
from pbem.engine.play.seat_view import SeatView
from pbem.host import Notice
from pbem.mail.writing import board
from pbem.mail.writing.parts import Bullets, Heading, Part, Picture, Prose, TextTable, link
from pbem.render.board_crops import MOST_CROPS
from pbem.render.png import action_png, map_png
from pbem.render.text import counter_text, in_words, track_rows
from pbem.words import counted

MOST_REPORT_LINES = 100
_MOST_REPORT_BYTES = 12_000
_MOST_URGENT_ROWS = 16
_LEGEND = "Purple arrows are the enemy's moves, and orange hexes the other places in the report."


def latest(lines: Sequence[ReportLine], most: int = MOST_REPORT_LINES) -> Sequence[ReportLine]:
    """The last lines of a report, as many as a mail has room for."""
    sizes = accumulate(len(line.text.encode()) for line in reversed(lines))
    count = min(most, sum(size <= _MOST_REPORT_BYTES for size in sizes))
    return lines[len(lines) - count :]


def report(title: str, lines: Sequence[ReportLine]) -> Iterator[Part]:
    if lines:
        yield Heading(title)
    for heading, run in groupby(lines, lambda line: line.heading):
        texts = tuple(line.text for line in run)
        yield from (Heading(text, minor=True) for text in texts) if heading else [Bullets(texts)]


def full_report_link(notice: Notice, wanted: Sequence[ReportLine], shown: Sequence[ReportLine]) -> Iterator[Part]:
    """Says how many lines of the report a mail leaves out for lack of room, if any, and how to get them."""
    from_the_start = bool(wanted) and wanted[0] is notice.seat_view.report[0]
    if omitted := len(wanted) - len(shown) + notice.seat_view.report_omitted * from_the_start:
        what = f"whole report, with {counted(omitted, 'earlier line')}"
        yield from link(f"The {what}", notice.url("?page=report"), f'For the {what}, send "mail report".')


def whole_maps(blocks: Sequence[Block], notice: Notice) -> Iterator[Part]:
    view = notice.seat_view
    yield from board.as_asked(notice, blocks)
    for block in blocks:
        if isinstance(block, HexMap):
            yield Picture(map_png(block, view.report, view.side), block.title, _legend(view.report, view.side))


def cropped_maps(
    notice: Notice, news: Sequence[ReportLine], examples: Iterable[Offer], most: int = MOST_CROPS
) -> Iterator[Part]:
    view, asked = notice.seat_view, [place for offer in examples for place in offer.places]
    yield from board.cropped(notice, news, most)
    for block in view.blocks:
        if isinstance(block, HexMap):
            caption = f'{_legend(news, view.side)} Send "map" for the whole map.'.lstrip()
            yield Picture(action_png(block, news, view.side, asked), f"{block.title}: where the action is.", caption)


def _legend(news: Sequence[ReportLine], side: str | None) -> str:
    return _LEGEND if any(line.places and line.mover != side for line in news) else ""


def summary(view: SeatView, news: Sequence[ReportLine]) -> Iterator[Part]:
    """The tracks and the side's own counters, in a paragraph each."""
    in_lead = next(
        (row for each in view.blocks if isinstance(each, Tracks) for row in track_rows(each) if row[0] == "Turn"), None
    )
    for block in view.blocks:
        if isinstance(block, Tracks):
            rows = [": ".join(row) for row in track_rows(block) if row != in_lead]
            yield from [Prose(" · ".join(rows), "small")] if rows else ()
        elif isinstance(block, HexMap) and (own := [stack for stack in block.stacks if stack.side == view.side]):
            spent = any(counter.spent for stack in own for counter in stack.counters)
            yield Prose(f"Your units{' (* is spent)' * spent}: " + " ".join(map(_stack_summary, own)), "small")
    yield from board.summary(view.blocks, news, view.side)


def urgent_blocks(view: SeatView) -> Iterator[Part]:
    """The cards that are urgent or marked for mail. Until a game has tracks, also its tables: the settings to agree."""
    begun = any(isinstance(block, Tracks | FreeBoard) for block in view.blocks)
    for block in view.blocks:
        if isinstance(block, Grid) and not block.reference and not begun:
            yield from block_parts([block], view.side)
        wanted = isinstance(block, Cards) and (block.urgent or block.mailed)
        if wanted and isinstance(grid := in_words(block), Grid) and grid.rows:
            yield from (Heading(grid.title), TextTable(grid.rows[:_MOST_URGENT_ROWS]))
            if len(grid.rows) > _MOST_URGENT_ROWS:
                yield Prose('Send "status" for the rest of these.', "small")


def _stack_summary(stack: Stack) -> str:
    return f"[{stack.place}] " + " ".join(counter.id + "*" * counter.spent for counter in stack.counters)


def block_parts(blocks: Iterable[Block], side: str | None) -> Iterator[Part]:
    yield from board.tables(board.boards_in(blocks := list(blocks)))
    for block in (each for each in blocks if not isinstance(each, FreeBoard)):
        match block := in_words(block):
            case HexMap():
                yield from _unit_tables(block, side)
            case Tracks():
                yield from (Heading(block.title), TextTable(tuple(track_rows(block))))
            case Grid():
                yield from (
                    Heading(block.title),
                    TextTable(block.rows, block.columns) if block.rows else Prose("None."),
                )
            case Notes():
                yield from (Heading(block.title), Bullets(block.lines) if block.lines else Prose("None."))


def _unit_tables(hexmap: HexMap, viewer: str | None) -> Iterator[Part]:
    """A table of each side's units, the viewer's first, with a row for each counter. Then the markers."""
    names = {cell.id: f"{cell.id} {cell.name}".strip() for cell in hexmap.board.cells}
    for side in sorted({stack.side for stack in hexmap.stacks}, key=lambda side: (side != viewer, side)):
        rows: list[tuple[str, ...]] = []
        for stack in sorted((stack for stack in hexmap.stacks if stack.side == side), key=lambda stack: stack.place):
            rows += [("" if at else names.get(stack.place, stack.place), *row) for at, row in enumerate(_rows(stack))]
        yield Heading(
            "Your units" if side == viewer else f"{display_name(side, hexmap.board.names)} units that you can see"
        )
        yield TextTable(tuple(rows))
    if hexmap.markers:
        markers = sorted(hexmap.markers, key=lambda marker: marker.place)
        yield Heading("Markers")
        yield TextTable(tuple((names.get(marker.place, marker.place), marker.description) for marker in markers))


def _rows(stack: Stack) -> list[tuple[str, str]]:
    """A row for each counter, and one for what holds for the whole stack, unless that shows only one counter."""
    rows = [(counter.id, counter.description or counter_text(counter)) for counter in stack.counters]
    about = ", ".join(filter(None, ("more beneath" * stack.more, stack.note)))
    if about and len(rows) == 1:
        return [(rows[0][0], f"{rows[0][1]} ({about})")]
    return [*rows, ("", f"(the stack: {about})")] if about else rows
