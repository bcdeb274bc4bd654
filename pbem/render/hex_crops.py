"""Chooses the parts of a hex map that a phone's screen shows. It reads only what the viewer has been given."""

from collections.abc import Iterable, Sequence

from pbem.engine.blocks import HexMap, Stack
from pbem.engine.play.report import ReportLine
from pbem.render.layout import Layout, Point, Window, bounds

_SMALLEST = (480, 360)
_LARGEST = (660, 780)
"""About eleven hexes across, which is as many as a phone shows with counters that can be read."""
_LARGEST_FOR_AN_HQ = (660, 520)
"""An HQ that is further from the action gets an inset, which takes less of the screen."""
_MARGIN = 66
"""The space around the places of interest: the rest of their own hex, and half of the next."""
_MOST_PLACES = 60
INSETS_IN_A_ROW = 3
_INSET_HEIGHT = 150
_MOST_INSETS = 6


def hq_stacks(hexmap: HexMap, side: str | None) -> list[Stack]:
    """The side's own stacks that hold an HQ."""
    return [s for s in hexmap.stacks if s.side == side and any(counter.symbol == "hq" for counter in s.counters)]


def action_window(
    hexmap: HexMap, sheet: Window, layout: Layout, news: Sequence[ReportLine], side: str | None, asked: Iterable[str]
) -> Window:
    """The crop that shows as much as fits of: a battle, the latest news, the places `asked` about, the side's HQs."""
    places = [
        *(marker.place for marker in hexmap.markers if marker.kind == "battle"),
        *(place for line in reversed(news) if line.mover != side for place in reversed(line.places)),
        *asked,
        *(place for line in reversed(news) for place in reversed(line.places)),
    ] or [stack.place for stack in hexmap.stacks if stack.side == side]
    points = _points(places, layout)[:_MOST_PLACES] or _points(layout.places, layout)[:1] or [(0, 0)]
    # Each place in turn is tried as the first, so that one far-off event does not push out all the others.
    groups = (_fitting([first, *points]) for first in points[: 1 if _has_battle(hexmap) else None])
    chosen = max(groups, key=len)
    for hq in _points((stack.place for stack in hq_stacks(hexmap, side)), layout):
        chosen += [hq] * _fits([*chosen, hq], _LARGEST_FOR_AN_HQ)
    left, top, right, bottom = bounds(chosen, _MARGIN)
    width, height = max(right - left, _SMALLEST[0]), max(bottom - top, _SMALLEST[1])
    return _around(((left + right) / 2, (top + bottom) / 2), width, height, _area(sheet, layout, left + _MARGIN))


def hq_insets(hexmap: HexMap, sheet: Window, layout: Layout, side: str | None, shown: Window) -> list[Window]:
    """A small window on each of the side's HQs that `shown` leaves out or cuts."""
    inner = shown.grown(-_MARGIN / 2)
    missing = [at for at in _points((s.place for s in hq_stacks(hexmap, side)), layout) if not inner.holds(at)]
    width = shown.width // INSETS_IN_A_ROW
    return [_around(at, width, _INSET_HEIGHT, _area(sheet, layout, at[0])) for at in missing[:_MOST_INSETS]]


def _area(sheet: Window, layout: Layout, leftmost: float) -> Window:
    """The sheet, without the column of boxes and legend unless a place of interest lies there."""
    edge = layout.frame[0] - 4
    return sheet if leftmost < edge else Window(edge, 0, sheet.width - edge, sheet.height)


def _has_battle(hexmap: HexMap) -> bool:
    return any(marker.kind == "battle" for marker in hexmap.markers)


def _points(places: Iterable[str], layout: Layout) -> list[Point]:
    return [layout.places[place] for place in dict.fromkeys(places) if place in layout.places]


def _fitting(points: Iterable[Point]) -> list[Point]:
    """The first point, and each later one that still fits into the largest window with those taken so far."""
    taken: list[Point] = []
    for at in dict.fromkeys(points):
        if _fits([*taken, at], _LARGEST):
            taken.append(at)
    return taken


def _fits(points: Sequence[Point], size: tuple[int, int]) -> bool:
    left, top, right, bottom = bounds(points, _MARGIN)
    return right - left <= size[0] and bottom - top <= size[1]


def _around(middle: Point, width: float, height: float, sheet: Window) -> Window:
    """A window around a point, moved or shrunk until it lies on the sheet."""
    width, height = min(width, sheet.width), min(height, sheet.height)
    left = min(max(middle[0] - width / 2, sheet.left), sheet.left + sheet.width - width)
    top = min(max(middle[1] - height / 2, 0), sheet.height - height)
    return Window(round(left), round(top), round(width), round(height))
