"""The charts as view blocks, from the data that the game is played with."""

from pbem.engine.blocks import Block, Grid, Notes
from pbem.games.somaliland.charts import Charts, Effects

_MODES = ("foot", "motorised", "tracked", "camel")

_LEGEND = Notes(
    "Reading the counters",
    (
        "3-4 is strength 3 and 4 movement points. A * marks natives, +1 is support and [2] is bombardment.",
        "An HQ has one figure: its command range in hexes, its supply range and its movement points.",
        "CH are combat hits, which lower strength. BH are bombardment hits, which last until the end of the turn.",
        "Of an enemy stack you see the top unit, any HQ, whether more lies beneath, and its kind of zone of control.",
    ),
    reference=True,
)


def _effects(name: str, row: Effects) -> tuple[str, ...]:
    costs = (getattr(row, mode) for mode in _MODES)
    values = (*costs, -row.drm or None, row.attrition, row.air_reco)
    return (name, *("–" if value is None else "no" if value == "forbidden" else str(value) for value in values))


def charts(tables: Charts) -> tuple[Block, ...]:
    crt, flights, path = tables.crt, tables.air_coordination, tables.path
    rows = {**tables.terrain, **tables.features, "road": tables.road}
    terrain = [
        _effects(name.capitalize(), rows[name])
        for name in sorted(rows, key=lambda name: (name not in tables.terrain, name))
    ]
    terrain.append(("Path", *[f"{path.discount} less, at least {path.minimum}"] * len(_MODES), "–", "–", "–"))
    bands = tables.bombardment.rows
    return (
        Grid(
            "Combat results: hits on attacker/defender",
            ("Roll", *crt.odds),
            tuple((str(row.die), *row.results) for row in crt.rows),
            reference=True,
        ),
        Grid(
            "Terrain (a dash leaves the ground's own value)",
            ("Terrain", *(mode.capitalize() for mode in _MODES), "Combat", "Attrition", "Seen from the air"),
            tuple(terrain),
            reference=True,
        ),
        Grid(
            "Bombardment",
            ("Total of the dice", *(f"{band.low}–{band.high}" if band.high else f"{band.low}+" for band in bands)),
            (("BH", *(str(band.hits) for band in bands)),),
            reference=True,
        ),
        Grid(
            "Air coordination (* is an air loss)",
            ("Roll", *map(str, flights.die)),
            (("ArP that bomb", *(f"{n}{'*' * (n in flights.lose_one_arp_on_result)}" for n in flights.max_arp)),),
            reference=True,
        ),
        _LEGEND,
    )
