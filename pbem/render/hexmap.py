"""A hex map with its counters, as one SVG document."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pbem.engine.blocks import Board, HexMap, Marker, Stack
from pbem.engine.play.report import ReportLine
from pbem.engine.pointing import Overlay
from pbem.render.counters import marker_ring, marker_sign, side_style, stack
from pbem.render.hex_sheet import names, sheet, sheet_height
from pbem.render.layout import Figure, Layout, Window, hexagon
from pbem.render.news import marks
from pbem.render.overlays import shading
from pbem.render.svg import INK, SANS, number, placed, tag, text, title
from pbem.render.text import stack_text

_SHADE = "#14589e"
_MARKER_SLOTS = ((30, 6), (-29, -17), (-27, 24), (0, -30))
"""The offsets of markers around a hex's rim, clear of a counter's figures."""


class Layers(NamedTuple):
    """What lies between the printed sheet and its names, from the bottom up."""

    forts: list[Figure]
    news: list[Figure]
    pieces: list[Figure]


def map_svg(
    hexmap: HexMap,
    news: Sequence[ReportLine] = (),
    viewer: str | None = None,
    overlays: Sequence[Overlay] = (),
    *,
    printed: bool = True,
    wrap: Callable[[str], str] = str,
) -> str:
    """Draws the map. Every hex, box, stack and marker carries its place in `data-place`.

    A page's script draws in the groups `under` and `over`. A page that has the `printed` sheet needs no second one.
    Each stack, marker and overlay, and the layer of names, is passed through `wrap`.
    """
    layout, drawing, lettering, height = _printed(hexmap.board)
    forts, marked, pieces = ([each.svg for each in layer] for layer in layers(hexmap, layout, news, viewer))
    news_layer = tag("g", *marked, class_="news", pointer_events="none") if marked else ""
    shadings = (shading(n, frozenset(each.places), layout) for n, each in enumerate(overlays))
    return document(
        hexmap.title,
        Window(0, 0, layout.width, height),
        tag("g", drawing if printed else "", class_="printed"),
        tag("g", *forts, *map(wrap, shadings), news_layer),
        tag("g", class_="under"),
        tag("g", *map(wrap, pieces), class_="pieces"),
        tag("g", class_="over"),
        wrap(lettering),
    )


def layers(hexmap: HexMap, layout: Layout, news: Sequence[ReportLine] = (), viewer: str | None = None) -> Layers:
    """Draws the parts of the map that change. The news leaves out the viewer's own moves."""
    markers = [marker for marker in hexmap.markers if marker.place in layout.places]
    pieces = [*_rings(markers, "battle", layout), *_stacks(hexmap, layout), *_markers(markers, hexmap.board, layout)]
    shades = [(layout.places[each.place], each.text) for each in hexmap.shaded if each.place in layout.places]
    ground = [*_rings(markers, "fort", layout), *(Figure((at,), placed(*at, _shade(words))) for at, words in shades)]
    occupied = {layout.places.get(stack.place) for stack in hexmap.stacks}
    pieces += [Figure((at,), placed(*at, _cost(words, at in occupied))) for at, words in shades if words]
    return Layers(ground, marks(news, viewer, layout), pieces)


def _shade(words: str) -> str:
    width = 1.5 if words else 6
    return tag("path", d=hexagon(scale=0.95), fill=_SHADE, fill_opacity=0.3, stroke=_SHADE, stroke_width=width)


def _cost(words: str, occupied: bool) -> str:
    """In the middle if there is room: at the foot of a hex, it stands next to the number of the hex below."""
    top = 14 if occupied else -8.5
    plate = tag("rect", x=-15, y=top, width=30, height=17, rx=8, fill=_SHADE, stroke="#fff")
    return plate + text(words, 0, top + 13.5, 14, 26, fill="#fff", font_weight="bold")


def _rings(markers: list[Marker], kind: str, layout: Layout) -> list[Figure]:
    points = (layout.places[each.place] for each in markers if each.kind == kind and each.place not in layout.boxes)
    return [Figure((at,), placed(*at, marker_ring(kind), pointer_events="none")) for at in points]


def document(label: str, window: Window, *drawn: str) -> str:
    return tag(
        "svg",
        *drawn,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=" ".join(map(number, window)),
        role="img",
        aria_label=label,
        font_family=SANS,
        text_anchor="middle",
        fill=INK,
    )


@lru_cache(maxsize=16)
def _printed(board: Board) -> tuple[Layout, str, str, float]:
    """What no order changes: the layout, the sheet, its layer of names, and its height."""
    layout = Layout(board)
    return layout, sheet(board, layout), names(layout), sheet_height(board, layout)


def _stacks(hexmap: HexMap, layout: Layout) -> Iterator[Figure]:
    sharing: dict[str, list[Stack]] = {}
    for each in sorted(hexmap.stacks, key=lambda each: not each.afloat):
        if each.place in layout.places:
            sharing.setdefault(each.place, []).append(each)
    for place, stacks in sharing.items():
        x, y = layout.places[place]
        boxed = place in layout.boxes
        scale = 1 if len(stacks) == 1 else 0.9 if boxed else 0.8
        for at, each in enumerate(stacks):
            # From -1 to 1 across the place: side by side in a box, and on a slant in a hex, with ships behind.
            along = 2 * at / (len(stacks) - 1) - 1 if len(stacks) > 1 else 0
            dx, dy = (along * 26, 3) if boxed else (along * 17, along * 9 - 4 * abs(along))
            svg = placed(
                x + dx,
                y + dy,
                title(f"{place}. {stack_text(each, hexmap.board)}".replace("; ", "\n")),
                stack(each, side_style(hexmap.board, each.side)),
                scale=scale,
                class_="stack",
                data_place=place,
                data_side=each.side,
            )
            yield Figure(((x + dx, y + dy),), svg)


def _markers(markers: list[Marker], board: Board, layout: Layout) -> Iterator[Figure]:
    taken: dict[str, int] = {}
    for marker in markers:
        slot = taken[marker.place] = taken.get(marker.place, -1) + 1
        x, y = layout.places[marker.place]
        dx, dy = (41 - 20 * slot, 35) if marker.place in layout.boxes else _MARKER_SLOTS[slot % len(_MARKER_SLOTS)]
        words = marker.text or (marker.side[:1].upper() if marker.kind == "control" else "")
        sign = marker_sign(marker.kind, words, board.colours.get(marker.side, ""))
        at = (x + dx, y + dy)
        yield Figure((at,), placed(*at, title(marker.description), sign, class_="marker", data_place=marker.place))
