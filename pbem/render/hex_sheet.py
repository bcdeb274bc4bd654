"""Draws the part of a hex map that never changes: ground, routes, places, boxes and the legend."""

import collections
import textwrap
from collections.abc import Callable, Iterator
from itertools import pairwise

from pbem.engine.blocks import Board, Box, Cell, Counter, Marker, Route
from pbem.engine.contract import display_name
from pbem.engine.hexes import neighbours
from pbem.render.counters import SideStyle, counter, marker_sign, side_style
from pbem.render.hex_terrain import ground, sea_colour, texture
from pbem.render.layout import BOX_HEIGHT, BOX_WIDTH, MARGIN, Figure, Layout, Point, hexagon, midway, pair, point
from pbem.render.svg import INK, PAPER, RED, SERIF, Value, paint, placed, tag, text, title

_FEATURES = {
    "village": tag("path", d="M-8-7h7v6h-7zM1-9h6v8h-6zM-6 1h5v6h-5zM1 1h8v5h-8z", fill=INK, stroke=PAPER),
    "pass": "".join(
        tag("path", d="M-10-9q8 9 0 18M10-9q-8 9 0 18", fill="none", stroke=c, stroke_width=w, stroke_linecap="round")
        for c, w in ((PAPER, 5), (INK, 2.6))
    ),
    "entry": tag("path", d="M0-10l9 10h-5v9h-8v-9h-5z", fill="#2f6b3a", stroke=PAPER, stroke_width=1.2),
    "port": tag(
        "path",
        d="M0-5a2 2 0 1 1 .1 0V8M-4-2h8M-7 2q1 6 7 6t7-6",
        fill="none",
        stroke="#1c4468",
        stroke_width=1.7,
        stroke_linecap="round",
    ),
    "hazard": tag("path", d="M0-10l10 17h-20z", fill="#f5d76b", stroke=INK, stroke_linejoin="round")
    + tag("path", d="M0-4v6m0 1.5v2", stroke=INK, stroke_width=2),
}
_HALO: dict[str, Value] = {"stroke": PAPER, "stroke_width": 2.8, "stroke_linejoin": "round", "paint_order": "stroke"}
_LEGEND_ROW = 25
_NAME_WIDTH = 62


def sheet_height(board: Board, layout: Layout) -> float:
    """The height of the hexes or of the legend's column, whichever is taller."""
    return max(layout.height, layout.below_boxes + len(list(_legend(board))) * _LEGEND_ROW + MARGIN)


def sheet(board: Board, layout: Layout, numbered: Callable[[Point], bool] = lambda at: True) -> str:
    """The printed sheet, without its names. `numbered` says which hexes get their numbers."""
    rows, height = list(_legend(board)), sheet_height(board, layout)
    top = height - MARGIN - (len(rows) - 0.5) * _LEGEND_ROW
    legend = (
        placed(MARGIN + 13, top + at * _LEGEND_ROW, sign, text(label, 20, 4.5, 12.5, BOX_WIDTH - 22))
        for at, (sign, label) in enumerate(rows)
    )
    labels = {terrain.key: terrain.label for terrain in board.terrain}
    cells = [(cell, layout.places[cell.id]) for cell in layout.cells.values()]
    return "".join(
        (
            tag("rect", width=layout.width, height=height, fill=PAPER),
            ground(board, layout),
            *(_line(kind, _routes(board, layout, kind)) for kind in ("link", "path", "road")),
            tag("g", *_numbers(layout, numbered), fill="#43381f", fill_opacity=0.8, class_="numbers"),
            *(_hex(cell, labels.get(cell.terrain, cell.terrain), at) for cell, at in cells),
            *(_box(box, layout.boxes[box.id]) for box in board.boxes),
            tag("g", *legend, text_anchor="start"),
        )
    )


def names(layout: Layout) -> str:
    """The names of hexes and boxes, as a layer to draw over everything else."""
    hexes = tag("g", *(_name(cell, point(spot)) for spot, cell in layout.cells.items()), **_HALO)
    return tag("g", hexes, *(_heading(box, at) for box, at in layout.boxes.items()), pointer_events="none")


def name_figures(layout: Layout) -> list[Figure]:
    """The same names one by one."""
    named = ((cell, point(spot)) for spot, cell in layout.cells.items() if cell.name)
    hexes = [Figure((at,), tag("g", _name(cell, at), **_HALO)) for cell, at in named]
    return hexes + [Figure((at,), _heading(box, at)) for box, at in layout.boxes.items()]


def _numbers(layout: Layout, numbered: Callable[[Point], bool]) -> Iterator[str]:
    """The hexes' numbers. Each lies above any counter, unless the name of the next hex up is there."""
    for spot, cell in layout.cells.items():
        (x, y), above = point(spot), layout.cells.get(neighbours(spot)[0])
        if numbered((x, y)):
            yield text(cell.id, x, y - (14 if above and above.name else 23), 8.5)


def _hex(cell: Cell, terrain: str, at: Point) -> str:
    about = ", ".join((terrain.lower(), *cell.features))
    first = 11 * (1 - len(cell.features))
    return placed(
        *at,
        title(f"{cell.id} {cell.name}".strip() + f": {about}"),
        tag("path", d=hexagon(), fill="none", pointer_events="all"),
        *(placed(first + 22 * n, 0, _FEATURES[feature]) for n, feature in enumerate(cell.features)),
        class_="hex",
        data_place=cell.id,
    )


def _name(cell: Cell, at: Point) -> str:
    """A hex's name, on its lowest side, in the gap that counters leave."""
    style = {"font_weight": "bold"} if cell.features else {"font_style": "italic", "font_family": SERIF}
    return text(cell.name, at[0], at[1] + 35, 11.5, _NAME_WIDTH, **style)


def _heading(box: str, at: Point) -> str:
    left, top = -BOX_WIDTH / 2, -BOX_HEIGHT / 2
    return placed(
        *at,
        tag("path", d=f"M{left} {top + 19}v-15q0-4 4-4h{BOX_WIDTH - 8}q4 0 4 4v15z", fill="#5d5139"),
        text(box.title(), 0, top + 14, 13, BOX_WIDTH - 8, fill=PAPER, font_family=SERIF, font_weight="bold"),
    )


def _box(box: Box, at: Point) -> str:
    left, top = -BOX_WIDTH / 2, -BOX_HEIGHT / 2
    note = textwrap.wrap(box.note, 20, max_lines=4, placeholder="…")
    return placed(
        *at,
        title(f"{box.id}: {box.note}" if box.note else box.id),
        tag("rect", x=left, y=top, width=BOX_WIDTH, height=BOX_HEIGHT, rx=4, fill="#eadfc0", stroke="#5d5139"),
        *(text(line, 0, -top - 6 - 11 * n, 9.5, font_style="italic") for n, line in enumerate(reversed(note))),
        class_="box",
        data_place=box.id,
    )


def _routes(board: Board, layout: Layout, kind: str) -> str:
    routes = [route for route in board.routes if route.kind == kind]
    if kind == "link":
        steps = {tuple(sorted(step)) for route in routes for step in pairwise(_known(route, layout))}
        return "".join(_link(a, b, layout) for a, b in sorted(steps))
    uses = collections.Counter(place for route in board.routes for place in route.places)
    fixed = {cell.id for cell in board.cells if cell.features or uses[cell.id] > 1}
    return "".join(_winding(_known(route, layout), fixed, layout) for route in routes)


def _known(route: Route, layout: Layout) -> list[str]:
    return [place for place in route.places if place in layout.places]


def _winding(places: list[str], fixed: set[str], layout: Layout) -> str:
    """A route's path. It crosses each hexside at its middle, and curves except where it must meet something."""
    if len(places) < 2:
        return ""
    points = [layout.places[place] for place in places]
    data = f"M{pair(points[0])}L{pair(midway(*points[:2]))}"
    for place, here, following in zip(places[1:], points[1:], points[2:], strict=False):
        data += f"{'L' if place in fixed else 'Q'}{pair(here)} {pair(midway(here, following))}"
    return f"{data}L{pair(points[-1])}"


def _link(a: str, b: str, layout: Layout) -> str:
    """A link's path. One from the top box to a hex on the top edge goes round by the margin."""
    start, end = sorted((layout.places[a], layout.places[b]))
    if start[0] != end[0] and max(start[1], end[1]) < MARGIN + BOX_HEIGHT:
        return f"M{pair((start[0], MARGIN + 3))}H{end[0] - 12:g}q12 0 12 12L{pair(end)}"
    return f"M{pair(start)}L{pair(end)}"


def _line(kind: str, data: str) -> str:
    if not data:
        return ""
    if kind == "road":
        strokes = tag("path", d=data, stroke=PAPER, stroke_width=6, stroke_opacity=0.8)
        strokes += tag("path", d=data, stroke=RED, stroke_width=3.2)
    elif kind == "path":
        strokes = tag("path", d=data, stroke=PAPER, stroke_width=3.6, stroke_opacity=0.5)
        strokes += tag("path", d=data, stroke="#4a3317", stroke_width=1.7, stroke_dasharray="6 5")
    else:
        strokes = tag("path", d=data, stroke="#4a3317", stroke_width=3, stroke_dasharray="0.1 6")
    return tag("g", strokes, fill="none", stroke_linecap="round", stroke_linejoin="round")


def _legend(board: Board) -> Iterator[tuple[str, str]]:
    """A sign and a label for each thing that this board shows."""
    for terrain in board.terrain:
        swatch = tag("path", d=hexagon(scale=0.36), fill=paint(terrain.colour), stroke="#5d5139", stroke_width=0.7)
        if terrain.texture == "shore":
            swatch += tag("path", d="M-11-3l4.7-7.8h12.6l4.7 7.8q-11 6-22 0", fill=sea_colour(board.terrain))
        yield swatch + placed(0, 3.5, texture(terrain, [(0, 0)]), scale=0.75), terrain.label.capitalize()
    for kind in sorted({route.kind for route in board.routes}, reverse=True):
        yield _line(kind, "M-11 0h22"), kind.capitalize()
    for feature, sign in _FEATURES.items():
        if any(feature in cell.features for cell in board.cells):
            yield placed(0, 0, sign, scale=0.85), feature.capitalize()
    for marker in (Marker("", "fort", "Fort"), *board.legend):
        sign = marker_sign(marker.kind, marker.text, board.colours.get(marker.side, ""))
        yield placed(0, 0, sign, scale=0.9), marker.description
    for side in board.colours:
        yield (
            placed(0, 0, counter(Counter("", "infantry"), side_style(board, side)), scale=0.45),
            display_name(side, board.names),
        )
    yield placed(0, 0, counter(Counter("", "infantry", spent=True), SideStyle()), scale=0.45), "Spent"
    yield placed(0, 0, counter(Counter("", "infantry", unsupplied=True), SideStyle()), scale=0.45), "Unsupplied"
