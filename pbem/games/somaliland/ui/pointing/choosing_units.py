"""Choosing several units by pointing: for the coastal column (6.4.2), Passerone's (16.2.2) and the ships (14.2)."""

from collections.abc import Iterator

from pbem.engine.pointing import Pick, Step
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.components import COASTAL
from pbem.games.somaliland.model.names import by_brigade, spelled
from pbem.games.somaliland.model.state import Piece
from pbem.games.somaliland.model.wording import counted, named
from pbem.games.somaliland.rules import columns, evacuation
from pbem.games.somaliland.ui.candidates import Candidate, short_names
from pbem.games.somaliland.ui.offers import coastal_column
from pbem.games.somaliland.ui.pointing.context import NOBODY, Choice, Keys, PointingContext, expect, key, step


def coastal(ctx: PointingContext, units: str = NOBODY) -> Step:
    g = ctx.g
    able = columns.candidates(g)
    chosen = ctx.pieces(units, able)

    def keys(some: list[Piece]) -> Keys | None:
        return () if not some else ("coastal", key(some)) if ctx.allows(coastal_column(g, some).order) else None

    expect(keys(chosen) is not None)
    choices: list[Choice] = [*(ctx.offers([coastal_column(g, chosen)]) if chosen else ctx.suggestions())]
    choices += ctx.toggles(chosen, ([unit] for unit in able), keys, "Who goes")
    return step(columns.coastal_prompt(g, ctx.side), choices, marked=(unit.place for unit in able))


def embark(ctx: PointingContext, units: str = NOBODY) -> Step:
    g = ctx.g
    able = evacuation.can_embark(g)
    chosen = ctx.pieces(units, able)

    def keys(some: list[Piece]) -> Keys | None:
        return () if not some else ("embark", key(some)) if ctx.allows(orders.Embark(spelled(some))) else None

    expect(keys(chosen) is not None)
    candidate = Candidate(orders.Embark(spelled(chosen)), f"Embark {named(chosen)}", (g.board.berbera,))
    choices: list[Choice] = [*(ctx.offers([candidate]) if chosen else ctx.suggestions())]
    choices += ctx.toggles(chosen, ([unit] for unit in able), keys, "Who embarks")
    prompt = (
        f"Pick up to {counted(evacuation.capacity(g), 'unit')} to embark. Berbera needs a garrison."
        if able
        else "No foot unit is in Berbera: you are asked so that Italy cannot tell."
    )
    return step(prompt, choices, marked=[g.board.berbera])


def declaration(ctx: PointingContext) -> Step:
    g = ctx.g
    prompt = "Make the evacuation final, or stay." if g.step.committed else evacuation.declaration_prompt(g, ctx.side)
    return step(prompt, ctx.suggestions())


def _recruits(ctx: PointingContext, place: Place) -> list[list[Piece]]:
    """The units, and whole brigades, within Passerone's range of a place."""
    g = ctx.g
    reach = g.components.counters[g.components.hqs[COASTAL]].range
    return [
        party
        for party in by_brigade(piece for piece in ctx.own if piece.is_ground)
        if all(piece.place and g.board.distance(place, piece.place) <= reach for piece in party)
    ]


def column_sites(ctx: PointingContext) -> Iterator[Place]:
    g = ctx.g
    for place in sorted(g.forces[ctx.side].stacks) if g.components.free and COASTAL not in g.tracks.leaders else ():
        everybody = [piece for party in _recruits(ctx, place) for piece in party]
        if everybody and ctx.allows(orders.Column(spelled(everybody), place)):
            yield place


def column(ctx: PointingContext, place: str = "", units: str = NOBODY) -> Step:
    g, sites = ctx.g, list(column_sites(ctx))
    expect(place in sites if place else sites)
    if not place:
        picks = (Pick(g.board.name(site), ("column", site), site, group="Passerone appears in") for site in sites)
        return step("Pick the stack where Passerone appears.", picks)
    parties = _recruits(ctx, place)
    chosen = ctx.pieces(units, [piece for party in parties for piece in party])
    candidate = Candidate(
        orders.Column(short_names(g, chosen), place), f"Give {ctx.title(chosen)} to Passerone", (place,)
    )
    choices: list[Choice] = [*ctx.offers([candidate] if chosen else [])]
    choices += ctx.toggles(chosen, parties, lambda some: ("column", place, key(some)), "Who joins")
    prompt = f"Pick at least {columns.SMALLEST_FREE_COLUMN} units, one of them in {g.board.name(place)}."
    return step(prompt, choices, back=("column",), marked=[place])
