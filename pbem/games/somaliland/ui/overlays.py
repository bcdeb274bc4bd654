"""What the map can shade: zones of control, supply and command range, from what the viewer knows."""

from collections.abc import Iterable, Iterator

from pbem.engine.pointing import Overlay
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Zoc
from pbem.games.somaliland.model.wording import listed
from pbem.games.somaliland.rules import command, disclosure, fog, supply, zoc

_SUPPLY = {
    BRITISH: "Where a British unit could trace supply now.",
    ITALIAN: "Where Italian infantry could trace supply now, to an entry hex or to its own column's HQ.",
}


def overlays(g: Game, side: Side | None) -> tuple[Overlay, ...]:
    if side is None:
        zones = (_zone(g, each, f"{each}-zoc", f"{each.adjective} ZoC") for each in Side)
        lines = (_supply(g, each, f"{each}-supply", f"{each.adjective} supply") for each in Side)
        return (*zones, *lines, _command(g), *_unknown(g, Side))
    hard = (place for place, zone in zoc.field(g, side).items() if zone is Zoc.HARD)
    return (
        _zone(g, side.enemy, "enemy-zoc", "Enemy ZoC"),
        Overlay("hard-zoc", "Hard enemy ZoC", _land(g, hard), "A move ends on entering it."),
        _zone(g, side, "own-zoc", "Your ZoC"),
        _supply(g, side, "supply", "Supply"),
        _command(g),
        *_unknown(g, [side.enemy]),
    )


def _unknown(g: Game, owners: Iterable[Side]) -> Iterator[Overlay]:
    stacks = [place for owner in owners for place, stack in g.forces[owner].stacks.items() if stack.zoc_unknown]
    if places := _land(g, {near for place in stacks for near in g.board.neighbours[place]}):
        note = "Beside a hidden stack far from its enemy. It may be hard, or for a face-down stack there may be none."
        yield Overlay("unknown-zoc", "Unknown ZoC", places, note)


def _land(g: Game, places: Iterable[Place]) -> tuple[Place, ...]:
    return tuple(sorted(filter(g.board.is_land, places)))


def _zone(g: Game, owner: Side, key: str, label: str) -> Overlay:
    note = f"Zones of control: {owner.enemy.adjective} units pay 1 MP more to enter, and their supply lines are cut."
    return Overlay(key, label, _land(g, zoc.field(fog.at_best(g, owner.enemy), owner.enemy)), note)


def _supply(g: Game, side: Side, key: str, label: str) -> Overlay:
    assumed = any(map(disclosure.may_have_none, g.forces[side.enemy].stacks.values()))
    note = _SUPPLY[side] + " An unknown ZoC is taken to cut a line." * assumed
    return Overlay(key, label, _land(g, supply.Lines(g, side).area()), note)


def _command(g: Game) -> Overlay:
    """4.2.3. In an Italian activation, only the active HQ's range matters."""
    hqs, now = command.hqs(g), g.state.activation
    hqs = [hq for hq in hqs if now and hq.id == now.hq] or hqs
    places = (p for p in g.board.ground if any(g.board.distance(hq.place, p) <= hq.counter.range for hq in hqs))
    note = f"Within range of {listed((hq.name for hq in hqs), 'or')}." if hqs else "No Italian HQ is on the map."
    return Overlay("command", "Command range", _land(g, places), note)
