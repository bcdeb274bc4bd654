"""The ground: colours, relief, the coast and the hex grid."""

from collections.abc import Iterable, Mapping

from pbem.engine.blocks import Board, Terrain
from pbem.render.layout import Layout, Point, Spot, hexagons, midway, neighbours, outlines, pair, point
from pbem.render.svg import paint, tag

_SEA = "#9cc3dc"
_RELIEF = "#4a3317"

# Each hex takes one of these scatters, so that a range does not look stamped. All leave the hex number clear.
_SCATTERS: tuple[tuple[Point, ...], ...] = (
    ((-12, -2), (13, 3), (-2, 19)),
    ((9, -5), (-14, 7), (6, 20)),
    ((-2, -5), (-12, 15), (14, 13)),
)


def ground(board: Board, layout: Layout) -> str:
    kinds = {terrain.key: terrain for terrain in board.terrain}
    regions: dict[Terrain, list[Spot]] = {}
    for spot, cell in layout.cells.items():
        regions.setdefault(kinds.get(cell.terrain, Terrain(cell.terrain, "", "")), []).append(spot)
    edge = "".join("M" + "L".join(map(pair, loop)) + "Z" for loop in outlines(layout.cells))
    return "".join(
        (
            *(tag("path", d=hexagons(spots), fill=paint(terrain.colour)) for terrain, spots in regions.items()),
            _coast(regions, layout),
            *(texture(terrain, _scattered(spots)) for terrain, spots in regions.items()),
            tag("path", d=hexagons(layout.cells), fill="none", stroke=_RELIEF, stroke_opacity=0.3, stroke_width=0.8),
            tag("path", d=edge, fill="none", stroke="#5d5139", stroke_width=1.6, stroke_linejoin="round"),
        )
    )


def texture(terrain: Terrain, points: Iterable[Point]) -> str:
    """The terrain's sign, standing on each point."""
    starts = [f"M{pair(at)}" for at in points]

    def repeated(shape: str) -> str:
        return "".join(start + shape for start in starts)

    match terrain.texture:
        case "hills":
            mounds = repeated("m-10 0q9-13 19 0m-7-3l-1.5 3m4.5-1.5l-.8 1.5")
            return tag("path", d=mounds, fill="none", stroke=_RELIEF, stroke_opacity=0.45, stroke_linecap="round")
        case "peaks":
            return (
                tag("path", d=repeated("m-11 2l11-16l2 7l-3 4l2 5z"), fill="#fff", fill_opacity=0.3)
                + tag("path", d=repeated("m11 2l-11-16l2 7l-3 4l2 5z"), fill=_RELIEF, fill_opacity=0.42)
                + tag("path", d=repeated("m-11 2l11-16l11 16"), fill="none", stroke=_RELIEF, stroke_opacity=0.6)
            )
        case "water":
            waves = repeated("m-7-4q2.3-3 4.6 0t4.6 0t4.6 0")
            return tag("path", d=waves, fill="none", stroke="#fff", stroke_opacity=0.6, stroke_linecap="round")
        case _:
            return ""


def sea_colour(terrains: Iterable[Terrain]) -> str:
    return next((paint(terrain.colour) for terrain in terrains if terrain.texture == "water"), _SEA)


def _scattered(spots: Iterable[Spot]) -> list[Point]:
    points = []
    for spot in spots:
        x, y = point(spot)
        points += [(x + dx, y + dy) for dx, dy in _SCATTERS[(spot[0] ** 2 + spot[1] ** 3) % 7 % len(_SCATTERS)]]
    return points


def _coast(regions: Mapping[Terrain, list[Spot]], layout: Layout) -> str:
    """Lets the sea run part of the way into each shore hex. Beyond the sheet's edge, a shore has sea."""
    water = [spot for terrain, spots in regions.items() if terrain.texture == "water" for spot in spots]
    shore = [spot for terrain, spots in regions.items() if terrain.texture == "shore" for spot in spots]
    if not shore:
        return ""
    beyond = [near for spot in (*water, *shore) for near in neighbours(spot) if near not in layout.cells]
    line = "".join(_rounded(loop) for loop in outlines([*water, *beyond]))
    sea = sea_colour(regions)
    return tag("clipPath", tag("path", d=hexagons([*water, *shore])), id="coast") + tag(
        "g",
        tag("path", d=line, stroke="#fff", stroke_opacity=0.45, stroke_width=39),
        tag("path", d=line, stroke="#47789b", stroke_width=31),
        tag("path", d=line, stroke=sea, stroke_width=28.4),
        tag("path", d=line, stroke="#fff", stroke_opacity=0.35, stroke_width=28.4),
        tag("path", d=line, stroke=sea, stroke_width=13, fill=sea),
        fill="none",
        stroke_linejoin="round",
        clip_path="url(#coast)",
    )


def _rounded(loop: list[Point]) -> str:
    middles = [midway(corner, loop[(at + 1) % len(loop)]) for at, corner in enumerate(loop)]
    curves = (f"Q{pair(corner)} {pair(middle)}" for corner, middle in zip(loop, middles, strict=True))
    return f"M{pair(middles[-1])}{''.join(curves)}Z"
