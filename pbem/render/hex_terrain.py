"""A hex map's ground: colours, relief, the coast and the hex grid."""

from collections.abc import Iterable, Iterator, Mapping

from pbem.engine.blocks import Board, Terrain
from pbem.engine.hexes import Spot, neighbours
from pbem.render.layout import Layout, Point, border, hexagons, midway, outlines, pair, point
from pbem.render.svg import PAPER, number, paint, tag

_SEA = "#9cc3dc"
_RELIEF = "#4a3317"
_WET = ("water", "shore")

# Each hex takes one of these scatters, so that a range does not look stamped. All leave the hex number clear.
_SCATTERS: tuple[tuple[Point, ...], ...] = (
    ((-12, -2), (13, 3), (-2, 19)),
    ((9, -5), (-14, 7), (6, 20)),
    ((-2, -5), (-12, 15), (14, 13)),
)


def ground(board: Board, layout: Layout) -> str:
    """Draws the terrain. It goes on, paler, from the last hexes to a ruled frame."""
    kinds = {terrain.key: terrain for terrain in board.terrain}
    known = {spot: kinds.get(cell.terrain, Terrain(cell.terrain, "", "")) for spot, cell in layout.cells.items()}
    regions, country = _regions(known), _regions(_continued(_continued(known)))
    wet = {near for spot, terrain in known.items() if terrain.texture == "water" for near in neighbours(spot)}
    dry = [spot for spot in sorted(wet) if spot in known and known[spot].texture not in _WET]
    left, top, right, bottom = layout.frame
    frame = f"M{pair((left, top))}H{number(right)}V{number(bottom)}H{number(left)}Z"
    edge = border(layout.cells)
    return "".join(
        (
            tag("clipPath", tag("path", d=frame + hexagons(dry), clip_rule="evenodd"), id="coast"),
            *_land(country),
            _coast(country),
            # Paper covers what lies outside the frame. Clipping it instead takes resvg 15 MB for one tile.
            tag("path", d=f"M-999-999H{right + 999:g}V{bottom + 999:g}H-999Z{frame}", fill=PAPER, fill_rule="evenodd"),
            *(texture(terrain, _scattered(spots)) for terrain, spots in regions.items()),
            tag("path", d=frame + edge, fill=PAPER, fill_opacity=0.45, fill_rule="evenodd"),
            tag("path", d=hexagons(layout.cells), fill="none", stroke=_RELIEF, stroke_opacity=0.26, stroke_width=0.8),
            tag("path", d=edge, fill="none", stroke=_RELIEF, stroke_opacity=0.4),
            tag("path", d=frame, fill="none", stroke="#5d5139", stroke_width=1.8),
        )
    )


def _regions(ground: Mapping[Spot, Terrain]) -> dict[Terrain, list[Spot]]:
    regions: dict[Terrain, list[Spot]] = {}
    for spot, terrain in ground.items():
        regions.setdefault(terrain, []).append(spot)
    return regions


def _continued(ground: Mapping[Spot, Terrain]) -> dict[Spot, Terrain]:
    """Adds one more ring of hexes, each like a neighbour. Beyond a shore lies the sea."""
    sea = next((terrain for terrain in ground.values() if terrain.texture == "water"), Terrain("", "", _SEA, "water"))
    dry = {spot: terrain for spot, terrain in ground.items() if terrain.texture not in _WET}
    beyond = {near: sea for spot in ground for near in neighbours(spot)}
    return beyond | {near: terrain for spot, terrain in dry.items() for near in neighbours(spot)} | dict(ground)


def _land(regions: Mapping[Terrain, list[Spot]]) -> Iterator[str]:
    """Draws the land. High ground has a rounded contour, and hills lie under the peaks as well."""
    plains = [terrain for terrain in regions if terrain.texture in ("none", "shore")]
    lowest = max(plains, key=lambda terrain: len(regions[terrain]), default=None)
    if lowest:
        yield tag("path", d=hexagons(spot for spots in regions.values() for spot in spots), fill=paint(lowest.colour))
    for terrain in plains:
        if lowest and terrain.colour != lowest.colour:
            yield tag("path", d=hexagons(regions[terrain]), fill=paint(terrain.colour))
    peaks = [spot for terrain, spots in regions.items() if terrain.texture == "peaks" for spot in spots]
    hills = [terrain for terrain in regions if terrain.texture == "hills"]
    for terrain in (*hills, *(terrain for terrain in regions if terrain.texture == "peaks")):
        spots = regions[terrain] + (peaks if [terrain] == hills[:1] else [])
        contour, colour = "".join(map(_rounded, outlines(spots))), paint(terrain.colour)
        yield tag("path", d=contour, fill="none", stroke=colour, stroke_width=9, stroke_opacity=0.35)
        yield tag("path", d=contour, fill=colour, stroke=_RELIEF, stroke_opacity=0.18)


def texture(terrain: Terrain, points: Iterable[Point]) -> str:
    """Draws the terrain's symbol at each point."""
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


def _coast(regions: Mapping[Terrain, list[Spot]]) -> str:
    """Lets the sea run part of the way into each shore hex."""
    water = [spot for terrain, spots in regions.items() if terrain.texture == "water" for spot in spots]
    if not water:
        return ""
    line = "".join(_rounded(loop) for loop in outlines(water))
    sea = sea_colour(regions)
    return tag(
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
