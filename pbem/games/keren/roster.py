"""The orders of battle on the page: a side's own by commander, and what is known of the enemy's."""

from collections.abc import Iterable, Iterator

from pbem.engine.blocks import Action, Block, Card, Cards, Gauge, Grid, Tone
from pbem.games.keren import reinforcements
from pbem.games.keren.battle import Battle
from pbem.games.keren.data import BaseKind, Formation
from pbem.games.keren.settings import MOUNTAIN_TROOPS
from pbem.games.keren.state import IN_THE_AIR, ON_THE_TABLES, TurnStep
from pbem.games.keren.words import CINC, ITALIAN, NAMES, SEATS
from pbem.games.umpire.words import counted, listed, time_text


def own(b: Battle, side: str, *, buttons: bool) -> Iterator[Block]:
    """A card for each regiment with what is attached, and one for the rest of the support in each place."""
    uncalled = reinforcements.uncalled(b) if side == ITALIAN else []
    loose = [each for each in b.formations(side) if each not in uncalled and not b.placement(each).parent]
    for seat in SEATS:
        if regiments := [each for each in loose if each.role != "support" and b.placement(each).seat == seat]:
            command = NAMES[seat] + "'s troops" * (seat == CINC[side])
            title = f"{command} ({b.commander(regiments[0])})"
            yield Cards(title, tuple(_card(b, each, buttons=buttons) for each in regiments))
    groups: dict[tuple[str, str], dict[str, list[str]]] = {}
    for each in loose:
        if each.role == "support":
            ids = groups.setdefault((_whereabouts(b, each), b.commander(each)), {}).setdefault(each.name, [])
            ids.append(_depleted(b, each))
    cards = tuple(
        Card(place, seat, lines=tuple(f"{name}: {', '.join(ids)}" for name, ids in kinds.items()))
        for (place, seat), kinds in sorted(groups.items(), key=lambda group: not group[0][0].startswith("On"))
    )
    if cards:
        yield Cards(f"{side.capitalize()} support, not attached", cards)


def _depleted(b: Battle, formation: Formation) -> str:
    left = b.remaining(formation)
    return f"{formation.id} ({left} of {formation.strength})" if 0 < left < formation.strength else formation.id


def _whereabouts(b: Battle, formation: Formation) -> str:
    table = b.placement(formation).table
    return b.fate(formation).capitalize() or (f"On {table}" if table else "Off table")


def _card(b: Battle, formation: Formation, *, buttons: bool) -> Card:
    lines = [f"{formation.name}: {_qualities(b, formation, b.placement(formation).quality)}."]
    lines.append(f"Has {_bases(b.left(formation)) or 'nothing'}.")
    if attached := [f"{_depleted(b, each)} ({each.name})" for each in b.attached(formation)]:
        lines.append(f"With {listed(attached)}.")
    if formation.id in b.state.seen:
        lines.append(f"The enemy knows: {_sighting(b, formation)}.")
    return Card(
        formation.id,
        _whereabouts(b, formation),
        "out" if b.fate(formation) else "warn" if b.lost(formation) else "plain",
        tuple(lines),
        (Gauge("Bases", b.remaining(formation), formation.strength),),
        actions=tuple(_actions(b, formation)) if buttons and not b.fate(formation) else (),
    )


def _qualities(b: Battle, formation: Formation, rolled: str) -> str:
    quality = rolled or formation.quality
    words = ["quality unknown" if quality == "rolled" else quality.capitalize()]
    if formation.role == "garrison":
        words.append("starts entrenched")
    if formation.id in b.settings[MOUNTAIN_TROOPS]:
        words.append(f"mountain-trained{b.settings.mark(MOUNTAIN_TROOPS)}, so +1 in close combat")
    return ", ".join(words)


def _actions(b: Battle, formation: Formation) -> Iterator[Action]:
    id, here, step = formation.id, b.placement(formation).table, b.state.step
    entries = [table for table in b.layout.entries(formation.side) if table != here]
    cinc, commander = (CINC[formation.side],), (b.commander(formation),)
    if step is TurnStep.DEPLOYMENT and formation.side not in b.state.kit.sealed:
        yield from (Action(f"deploy {id} {table}", f"On {table}", seats=cinc) for table in entries)
    if step not in ON_THE_TABLES:
        return
    if here:
        kind, _ = max(b.left(formation), key=lambda bases: bases[1])
        yield Action(f"report loss {id} {kind.id}=1", f"−1 {kind.id}", seats=commander)
    movers = commander + cinc * (step is TurnStep.REORGANISING)
    for table in b.layout.beside(here) if here else entries:
        yield Action(f"move {id} {table}", f"To {table}", seats=movers)
    if here and not is_shown(b, formation):
        yield Action(f"show {id}", "Show", seats=commander)


def is_shown(b: Battle, formation: Formation) -> bool:
    """Whether the enemy already knows all that showing the formation would tell."""
    seen, placement = b.state.seen, b.placement(formation)
    sighting = seen.get(formation.id)
    if sighting is None or (sighting.table, sighting.quality) != (placement.table, placement.quality):
        return False
    return all(each.id in seen and seen[each.id].parent == formation.id for each in b.attached(formation))


def known(b: Battle, side: str) -> Grid:
    """A side's order of battle, built from the public state alone."""
    rows = []
    for each in b.formations(side):
        rolled = b.state.seen[each.id].quality if each.id in b.state.seen else ""
        left = f"{b.remaining(each)} of {each.strength}"
        what = f"{each.name}: {_bases(each.bases)}; " if each.strength > 1 else f"{each.name}; "
        status = b.fate(each).capitalize() or ", ".join(filter(None, (left, _sighting(b, each))))
        rows.append((each.id, what + _qualities(b, each, rolled), status))
    title = f"{side.capitalize()} order of battle"
    return Grid(title, ("Id", "What", "Bases left, and last seen"), tuple(rows), reference=True)


def known_losses(b: Battle, side: str) -> Iterator[Grid]:
    rows = []
    for each in b.formations(side):
        lost = b.state.losses.get(each.id, {})
        words = [f"{lost[kind.id]} {kind.name}" for kind, _ in each.bases if kind.id in lost]
        if words or b.fate(each):
            rows.append((each.id, ", ".join(words), b.fate(each) or f"{b.remaining(each)} of {each.strength}"))
    if rows:
        yield Grid(f"{side.capitalize()} losses", ("Formation", "Lost", "Left"), tuple(rows))


def _bases(bases: Iterable[tuple[BaseKind, int]]) -> str:
    return ", ".join(f"{count} × {kind.name}" if count > 1 else kind.name for kind, count in bases)


def _sighting(b: Battle, formation: Formation) -> str:
    sighting = b.state.seen.get(formation.id)
    if sighting is None:
        return ""
    if not sighting.table:
        return "it has moved since it was seen"
    return f"on {sighting.table}{f' with {sighting.parent}' if sighting.parent else ''} at {time_text(sighting.at)}"


def reserves(b: Battle, *, secrets: bool, buttons: bool) -> Iterator[Cards]:
    state, cards = b.state, []
    callable_now = buttons and state.step not in (TurnStep.DEPLOYMENT, *IN_THE_AIR)
    for each in b.formations(ITALIAN):
        if each.role != "reserve":
            continue
        if secrets:
            called, rolled = bool(b.placement(each).table), b.placement(each).quality
        else:
            called = each.id in (*state.seen, *state.losses, *state.routed)
            rolled = state.seen[each.id].quality if each.id in state.seen else ""
        status = "Called" if called else "In reserve" if secrets or not state.reserves_called else "Not seen"
        lines = (
            f"{each.name}: {_qualities(b, each, rolled)}.",
            f"{counted(each.strength, 'base')}: {_bases(each.bases)}.",
        )
        tables = b.layout.entries(ITALIAN) if callable_now and not called else ()
        # A tap must not cost a point, so a reserve that does is called by its form.
        calls = (Action(f"reserve {each.id} {table}", f"Call to {table}", seats=(CINC[ITALIAN],)) for table in tables)
        actions = tuple(calls) if state.credits else ()
        tone: Tone = "good" if called else "plain"
        cards.append(Card(each.id, status, tone, (*lines, *filter(None, [each.note])), actions=actions))
    if cards:
        yield Cards("Italian strategic reserve", tuple(cards), reference=not secrets)
