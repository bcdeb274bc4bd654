"""Views as plain text, for terminals and mail."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from pbem.engine.blocks import (
    Block,
    Board,
    Card,
    Cards,
    Chart,
    Counter,
    Gauge,
    Grid,
    HexMap,
    Notes,
    Plan,
    Stack,
    Tracks,
)
from pbem.engine.contract import display_name
from pbem.engine.free_board import FreeBoard, piece_rows
from pbem.engine.play.entries import Ended
from pbem.engine.play.report import ReportLine
from pbem.engine.play.seat_view import SeatView, omitted_text
from pbem.engine.registry import named

WIDTH = 76
"""Mail programs fold longer lines."""

_GAP = "  "
_NARROWEST_LAST_COLUMN = 24
_ENDINGS = {
    "resignation": " by resignation",
    "agreement": " by agreement",
    "clock": " on time",
}


def block_text(block: Block) -> str:
    """A titled section, with no line break at its end."""
    match block := in_words(block):
        case HexMap():
            lines = table_lines(occupied(block))
        case Tracks():
            lines = table_lines(track_rows(block))
        case Grid():
            lines = table_lines(block.rows, block.columns)
        case Notes():
            lines = _bullets(block.lines)
    return _section(block.title, lines or ["(none)"])


def in_words(block: Block) -> HexMap | Tracks | Grid | Notes:
    """Turns a block that is normally drawn into a table. Other blocks are returned as they are."""
    match block:
        case Cards():
            return Grid(block.title, (), tuple(row for card in block.cards for row in _card_rows(card)))
        case Chart():
            steps = zip_longest(block.steps, *(map(str, series.values) for series in block.series))
            rows = tuple(tuple(cell or "" for cell in step) for step in steps if any(step[1:]))
            return Grid(block.title, ("", *(series.label for series in block.series)), rows)
        case FreeBoard():
            terrain = ((each.name, each.text) for each in block.terrain)
            return Grid(block.title, (), (*piece_rows((*block.pieces, *block.off_map)), *terrain))
        case Plan():
            areas = [(area.name, "; ".join(text for text, _ in area.lines)) for area in block.areas]
            arrows = [(arrow.label, " > ".join(arrow.areas)) for arrow in block.arrows]
            return Grid(block.title, (), (*areas, *arrows, *[("", block.note)] * bool(block.note)))
    return block


def gauge_text(gauge: Gauge) -> str:
    return f"{gauge.label} {gauge.value} of {gauge.most}" + (f" ({gauge.note})" if gauge.note else "")


def _card_rows(card: Card) -> list[tuple[str, str]]:
    state = "; ".join(filter(None, (card.status, *map(gauge_text, card.gauges))))
    hands = (f"{hand.label} at {hand.hour} o'clock" for hand in card.hands)
    texts = list(filter(None, (state, *hands, *card.lines))) or [""]
    return [("" if at else card.title, text) for at, text in enumerate(texts)]


def seat_view_text(seat_view: SeatView) -> str:
    """What happened, how things stand and what is asked. Reference blocks and the receipt are left out."""
    viewer = f"as {named(seat_view.seat, seat_view.module)}" if seat_view.seat else "as a spectator"
    sections = [f"Game {seat_view.game} ({seat_view.module}), {viewer}"]
    if seat_view.report:
        earlier = [omitted_text(seat_view.report_omitted)] if seat_view.report_omitted else []
        sections.append(_section("Report", [*earlier, *_report(seat_view.report)]))
    sections += [block_text(block) for block in seat_view.blocks if not is_reference(block)]
    sections.append(_asked(seat_view))
    if seat_view.offers:
        rows = [(f'"{o.line}"', f"{o.label} ({o.cost})" if o.cost else o.label) for o in seat_view.offers]
        sections.append(_section("You could send", table_lines(rows)))
    return "\n\n".join(sections)


def is_reference(block: Block) -> bool:
    return isinstance(block, Grid | Notes | Cards) and block.reference


def result_text(result: Ended, module: str) -> str:
    """One sentence on who won, and how."""
    if result.reason == "abandoned":
        return "The game was abandoned."
    if result.upgrade:
        return f"The game goes on under revision {result.upgrade} of the rules."
    if result.reason == "forked":
        return "The game goes on as a fork."
    how = ", since a player has left the site" if result.player_left else _ENDINGS.get(result.reason, "")
    return f"The {named(result.winner, module)} side wins{how}." if result.winner else f"The game is drawn{how}."


def result_with_scores(result: Ended, module: str) -> str:
    scores = ", ".join(f"{named(side, module)} {score}" for side, score in result.scores.items())
    return result_text(result, module) + (f" Scores: {scores}." if scores else "")


def track_rows(block: Tracks) -> list[tuple[str, str]]:
    return [(t.label, f"{t.value} ({t.note})" if t.note else str(t.value)) for t in block.tracks]


def counter_text(counter: Counter) -> str:
    """Describes a counter, beginning with the name that orders use."""
    words = counter.description or " ".join(filter(None, (counter.symbol, counter.values, *counter.badges)))
    begins = not counter.id or re.match(rf"{re.escape(counter.id)}(?:$|[,:; ])", words)
    return words if begins else f"{counter.id}, {words}"


def stack_text(stack: Stack, board: Board) -> str:
    """Everything that the viewer knows of a stack, on one line."""
    pieces = [*map(counter_text, stack.counters), *["more beneath"] * stack.more]
    note = f" ({stack.note})" if stack.note else ""
    return f"{display_name(stack.side, board.names)}: {'; '.join(pieces)}{note}"


def occupied(hexmap: HexMap) -> list[tuple[str, str]]:
    """A row for each counter and marker. A place is named in its first row only."""
    names = {cell.id: cell.name for cell in hexmap.board.cells}
    found: dict[str, list[str]] = {}
    for stack in hexmap.stacks:
        found.setdefault(stack.place, []).extend(_stack_rows(stack, hexmap.board))
    for marker in hexmap.markers:
        found.setdefault(marker.place, []).append(marker.description)
    return [
        ("" if at else f"{place} {names.get(place, '')}".strip(), text)
        for place in sorted(found)
        for at, text in enumerate(found[place])
    ]


def _stack_rows(stack: Stack, board: Board) -> list[str]:
    if len(stack.counters) < 2:
        return [stack_text(stack, board)]
    about = f"{len(stack.counters)} counters{' and more beneath' * stack.more}{f' ({stack.note})' * bool(stack.note)}"
    side = display_name(stack.side, board.names)
    return [f"{side}: {about}", *(f"- {counter_text(counter)}" for counter in stack.counters)]


def _asked(seat_view: SeatView) -> str:
    module = seat_view.module
    if seat_view.result:
        return _section("Result", wrapped(result_with_scores(seat_view.result, module)))
    lines = [
        f"{'You' if due.seat == seat_view.seat else named(due.seat, module)}: {due.prompt}" for due in seat_view.due
    ]
    lines += [f"The {named(side, module)} side offers a draw." for side in seat_view.draw_offers]
    return _section("Waiting for", _bullets(lines or ["The dice."]))


def _report(report: Iterable[ReportLine]) -> list[str]:
    lines: list[str] = []
    for line in report:
        if line.heading and lines:
            lines.append("")
        lines += wrapped(f"== {line.text} ==") if line.heading else _bullets([line.text])
    return lines


def _section(title: str, lines: Iterable[str]) -> str:
    return "\n".join([title, "-" * min(len(title), WIDTH), *lines])


def wrapped(text: str, first: str = "", rest: str = "") -> list[str]:
    # Names of units hold hyphens, and a name broken over two lines cannot be copied into an order.
    lines = textwrap.wrap(
        text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False, break_long_words=False
    )
    return lines or [first.rstrip()]


def _bullets(texts: Iterable[str]) -> list[str]:
    return [line for text in texts for line in wrapped(text, "- ", "  ")]


def table_lines(rows: Sequence[Sequence[str]], heads: Sequence[str] = ()) -> list[str]:
    """Aligned columns, of which the last wraps; or one paragraph a row, where those would be too wide."""
    if not rows:
        return []
    count = max(map(len, (heads, *rows)))
    table = [[*row, *[""] * (count - len(row))] for row in ([heads, *rows] if heads else rows)]
    widths = [max(len(row[at]) for row in table) for at in range(count)]
    indent = sum(widths[:-1]) + len(_GAP) * (count - 1)
    if indent + min(widths[-1], _NARROWEST_LAST_COLUMN) > WIDTH:
        return _bullets(_paragraph(row, heads if count > 2 else ()) for row in rows)
    lines = []
    for *cells, last in table:
        start = "".join(cell.ljust(width) + _GAP for cell, width in zip(cells, widths, strict=False))
        lines += wrapped(last, start, " " * (indent + 2 * last.startswith("- ")))
    return lines


def _paragraph(row: Sequence[str], heads: Sequence[str]) -> str:
    labelled = [f"{heads[at]} {cell}" if at < len(heads) else cell for at, cell in enumerate(row) if at and cell]
    return ": ".join(filter(None, (row[0], "; ".join(labelled))))
