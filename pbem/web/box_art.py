"""Draws a module's picture for the front page: a made-up corner of a map, always the same for one name."""

import math
import random
from functools import cache
from itertools import pairwise

from markupsafe import Markup

from pbem.engine import hexes

_WIDTH, _HEIGHT = 360, 120
_ACROSS, _DOWN = 7.5, 13
"""A hex's half radius and its apothem."""
_PALETTES = (  # from the lowest ground to the highest
    ("#9dbfc6", "#e9dab0", "#dfc78f", "#c9a66a", "#a37f4c"),
    ("#86a9b4", "#f2e8cf", "#e6d6b2", "#d2bd92", "#b59d74"),
    ("#7fa9bd", "#f0e3bd", "#ead39c", "#dfbb7c", "#c99a5b"),
    ("#d9c9a3", "#cdb48a", "#b8956c", "#9a7454", "#7a5942"),
    ("#8fb4b8", "#e6ded0", "#d3c7b4", "#b5a795", "#8f8375"),
    ("#a4c2cf", "#cfdcb0", "#b0c78f", "#86a670", "#5d8358"),
)
_SYMBOLS = ("M-7-5L7 5M-7 5L7-5", "M-7 5L7-5", "M-2.5-2.5h5a2.5 2.5 0 0 1 0 5h-5a2.5 2.5 0 0 1 0-5")


@cache
def box_art_svg(name: str, number: int) -> Markup:
    """`number` picks the colours, so that neighbours differ."""
    dice, colours = random.Random(name), _PALETTES[number % len(_PALETTES)]
    waves = [(dice.uniform(0.012, 0.035), dice.uniform(-0.04, 0.04), dice.uniform(0, math.tau)) for _ in range(3)]
    spots = [hexes.middle(column, row, "even") for column in range(18) for row in range(6)]
    centres = [(x * _ACROSS, y * _DOWN) for x, y in spots]
    steps = ((x1 - x0, y1 - y0) for (x0, y0), (x1, y1) in pairwise(((0, 0), *hexes.CORNERS)))
    outline = "m" + " ".join(f"{x * _ACROSS:g} {y * _DOWN}" for x, y in steps) + "z"
    by_height = sorted(centres, key=lambda at: sum(math.sin(at[0] * a + at[1] * b + c) for a, b, c in waves))
    shares = (0, 0.12, 0.45, 0.72, 0.9, 1)
    parts = []
    for colour, low, high in zip(colours, shares, shares[1:], strict=False):
        band = by_height[int(low * len(centres)) : int(high * len(centres))]
        path = "".join(f"M{x:g} {y}{outline}" for x, y in band)
        parts.append(f'<path d="{path}" fill="{colour}" stroke="#4a3f2a" stroke-opacity=".22"/>')
    land = sorted((x, y) for x, y in by_height[len(centres) // 8 :] if 110 < x < _WIDTH - 40 and 25 < y < 95)
    for at, (x, y) in enumerate(sorted(dice.sample(land, 4))):
        parts.append(
            f'<g transform="translate({x:.0f} {y:.0f}) rotate({dice.randint(-6, 6)})">'
            '<rect x="-10" y="-9" width="22" height="22" rx="2.5" opacity=".3"/>'
            f'<rect x="-11" y="-11" width="22" height="22" rx="2.5" fill="{"#46613f" if at < 2 else "#a2402f"}"/>'
            f'<path d="M-7-5H7V5H-7z{dice.choice(_SYMBOLS)}" fill="none" stroke="#fffdf7" stroke-width="1.2"/></g>'
        )
    frame = f'class="cover" viewBox="0 0 {_WIDTH} {_HEIGHT}" preserveAspectRatio="xMidYMid slice" aria-hidden="true"'
    return Markup(f"<svg {frame}>{''.join(parts)}</svg>")
