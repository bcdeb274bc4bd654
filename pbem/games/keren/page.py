"""The page. A side's secrets are read only for the sides in `insiders`."""

from collections.abc import Iterator, Sequence

from pbem.engine.blocks import Action, Area, Arrow, Block, Card, Cards, Gauge, Grid, Plan, Tone, Track, Tracks
from pbem.engine.contract import UMPIRE
from pbem.games.keren import air, bombardment, deadline, forms, logistics, reinforcements, reminders, roster, victory
from pbem.games.keren.battle import Battle
from pbem.games.keren.flight_plans import described
from pbem.games.keren.settings import END, LAYOUT, OBJECTIVES, SUPPLY
from pbem.games.keren.state import IN_THE_AIR, ON_THE_TABLES, Flight, SupplyMarker, TurnStep
from pbem.games.keren.words import BRITISH, CINC, ENEMY, HALF_HOUR, ITALIAN
from pbem.games.umpire.words import counted, listed, time_text

_STEPS = {
    TurnStep.DEPLOYMENT: "Deployment",
    TurnStep.ORDERS: "Sealed orders",
    TurnStep.OUTWARD: "Flights outward",
    TurnStep.ATTACK: "Air attacks",
    TurnStep.HOMEWARD: "Flights homeward",
    TurnStep.TABLES: "On the tables",
    TurnStep.HALT: "Halt: replacements",
    TurnStep.REORGANISING: "Halt: reorganising",
}
_HALF_HOURS_SHOWN = 4
_OVERTAKEN: dict[str, tuple[str, Tone]] = {
    "": ("", "plain"),
    deadline.LAPSES: (", lapsed", "out"),
    deadline.CUT_SHORT: (", cut short", "warn"),
}


def blocks(b: Battle, viewer: str | None) -> Iterator[Block]:
    sides = sorted((BRITISH, ITALIAN), key=lambda side: side != viewer)
    insiders = [side for side in sides if viewer in (side, UMPIRE)]
    playing = not b.state.kit.over
    yield _tracks(b)
    if cards := (*(_flight(b, each, viewer) for each in b.state.flights), *_shoots(b)):
        yield Cards(f"Flights and bombardments, {b.now}", cards, urgent=b.state.step in IN_THE_AIR)
    yield _tables(b, insiders)
    if playing and b.state.step is not TurnStep.DEPLOYMENT:
        for side in insiders:
            yield _timetable(b, side, buttons=side == viewer)
    for side in insiders:
        yield from _supply(b, side, buttons=side == viewer)
        yield from roster.own(b, side, buttons=side == viewer)
    yield from roster.reserves(b, secrets=ITALIAN in insiders, buttons=viewer == ITALIAN)
    for side in sides:
        if side not in insiders:
            yield from roster.known_losses(b, side)
    yield from _aircraft(b)
    yield from (roster.known(b, side) for side in reversed(sides))
    yield reminders.at_the_table(b.data.figures)
    yield from map(reminders.briefing, insiders)


def _tracks(b: Battle) -> Tracks:
    state, points, mark = b.state, victory.scores(b), b.settings.mark
    ends = [mark(END).strip(" ()"), *[f"after {state.minutes_lost} minutes of halts"] * bool(state.minutes_lost)]
    penalty = f"after {counted(state.penalty, 'point')} paid for reserves" if state.penalty else "points"
    price = f"is free ({counted(state.credits, 'credit')})" if state.credits else reinforcements.price(b)
    return Tracks(
        "The battle",
        (
            Track("Time", b.now, "The battle is over" if state.kit.over else _STEPS[state.step]),
            Track("Ends", time_text(b.end), ", ".join(filter(None, ends))),
            Track("British", points[BRITISH], "points"),
            Track("Italians", points[ITALIAN], penalty),
            Track("Reserves called", state.reserves_called, f"the next {price}"),
        ),
    )


def _tables(b: Battle, insiders: Sequence[str]) -> Plan:
    areas, patrols = [], [each for each in b.state.flights if each.mission == "cap" and each.aircraft]
    for table, (column, row) in b.layout.places.items():
        lines: list[tuple[str, Tone]] = []
        for each in b.settings[OBJECTIVES]:
            if each.table == table:
                holder = b.holder(each.id)
                tone: Tone = "plain" if len(insiders) != 1 else "good" if holder in insiders else "bad"
                lines.append((f"{each.title} ({each.points}): {holder.capitalize()}", tone))
        for side in (BRITISH, ITALIAN):
            if side in insiders:
                lines += _forces_on(b, side, table)
            elif seen := [id for id in _seen_on(b, table) if b.roster[id].side == side]:
                lines.append((f"{side.capitalize()}, last seen: {', '.join(seen)}", "warn"))
        lines += [(f"Shelled: {shoot.target}", "warn") for shoot in b.state.shoots if shoot.table == table]
        lines += [(f"{each.id} on patrol", "warn") for each in patrols if each.route == [table]]
        areas.append(Area(table, column, row, table, tuple(lines)))
    flown = [each for each in b.state.flights if each.mission != "cap" and (each.aircraft or each.arrived)]
    mark = b.settings.mark
    return Plan(
        "The tables",
        tuple(areas),
        tuple(Arrow(f"{each.id}, {each.side.capitalize()}", tuple(each.route)) for each in flown),
        f"North, at the top, is the Italian edge. Layout{mark(LAYOUT)}; objectives and points{mark(OBJECTIVES)}.",
    )


def _forces_on(b: Battle, side: str, table: str) -> list[tuple[str, Tone]]:
    here = b.fielded_on(side, table)
    names = [each.id for each in here if each.role != "support"]
    names += [f"{len(here) - len(names)} support"] * (len(here) > len(names))
    return [(f"{side.capitalize()}: {', '.join(names)}", "plain")] if names else []


def _seen_on(b: Battle, table: str) -> list[str]:
    seen = b.state.seen
    return [id for id, each in b.roster.items() if id in seen and seen[id].table == table and not b.fate(each)]


def _flight(b: Battle, flight: Flight, viewer: str | None) -> Card:
    step, lines, actions = b.state.step, list(flight.story), []
    status, tone = _progress(flight, step)
    if flight in air.unreported(b.state):
        if step is TurnStep.ATTACK and viewer == flight.side:
            actions.append(Action("", "What it sees", form=forms.targets_label(flight)))
            actions.append(Action(f"report targets {flight.id} none", "Nothing in the open"))
        elif step is not TurnStep.ATTACK and viewer == ENEMY[flight.side]:
            guns = air.guns_bearing(b, flight)
            lines.append(f"May fire: {listed(guns) or 'no gun of yours'}.")
            if guns:
                actions.append(Action(f"roll 1d6 for flak at {flight.id}", f"Roll for flak at {flight.id}"))
                actions.append(Action("", "Hits", form=forms.flak_label(flight)))
            actions.append(Action(f"report flak {flight.id} none", "No effect"))
    if flight.strike and viewer == flight.side:
        actions += [Action(f"report grounded {id}", f"{id} is hit") for id in flight.bases if id in air.raided(b)]
    title = f"{flight.id}, {flight.side.capitalize()}"
    return Card(title, status, tone, tuple(lines), actions=tuple(actions))


def _progress(flight: Flight, step: TurnStep) -> tuple[str, Tone]:
    if flight.awaited:
        return "Targets wanted" if step is TurnStep.ATTACK else "Flak wanted", "warn"
    if flight.strike:
        return "Attacks", "bad"
    return "In the air" if flight.aircraft and step in IN_THE_AIR else "Mission over", "plain"


def _shoots(b: Battle) -> Iterator[Card]:
    for shoot in b.state.shoots:
        guns = b.roster[shoot.guns]
        firing = listed([f"{count} × {kind.name}" for kind, count in b.left(guns) if kind.artillery]) or "No gun"
        line = f"{firing} on {shoot.target} ({shoot.table}){bombardment.bonus(shoot.boost)}."
        yield Card(f"{shoot.guns}, {guns.side.capitalize()}", "Bombards", "bad", (line,))


def _timetable(b: Battle, side: str, *, buttons: bool) -> Cards:
    """Shows the side's next chances to fly and to shoot, and each plan that it has filed."""
    staff, clock = b.state.staffs[side], b.state.clock
    first = clock if b.state.step is TurnStep.ORDERS else clock + HALF_HOUR
    if any(plane.status == "ready" for plane in b.aircraft(side).values()):
        slots = [time_text(time) for time in range(first, b.end, HALF_HOUR) if b.may_fly(side, time)]
        flying = f"Air slots: {', '.join(slots[:_HALF_HOURS_SHOWN]) or 'none left'}."
    else:
        flying = "No aircraft."
    soonest = bombardment.earliest(first)
    shooting = f"Shoots can be planned from {time_text(soonest)}." if soonest < b.end else "No more shoots."
    plans = [
        (each.start, each.id, bombardment.period(each), each.until - HALF_HOUR, bombardment.described(each))
        for each in staff.fire_plans
    ] + [(each.at, each.id, time_text(each.at), each.at, described(each)) for each in staff.flight_plans]
    cards = [Card(b.now, "Now", lines=(flying, shooting))]
    overtaken, at_risk = deadline.overtaken(b, side), deadline.cost_of_a_halt(b) if side == BRITISH else {}
    for _, id, when, last, text in sorted(plans):
        actions = (Action(f"cancel {id}", "Cancel", seats=(CINC[side],)),) if buttons and last > clock else ()
        mark, tone = _OVERTAKEN[overtaken.get(id, "")]
        lines = [f"{text}.", *[f"The battle ends at {time_text(b.end)}."] * (id in overtaken)]
        lines += [f"If you call a halt, it {at_risk[id]}."] if id in at_risk else []
        cards.append(Card(when, f"Plan {id}{mark}", tone, tuple(lines), actions=actions))
    return Cards(f"{side.capitalize()} timetable", tuple(cards))


def _supply(b: Battle, side: str, *, buttons: bool) -> Iterator[Cards]:
    markers = b.state.staffs[side].markers
    if not markers:
        return
    free, back = ([each.id for each in markers if each.status == status] for status in ("reserve", "returning"))
    pool = Card(
        f"Pool{b.settings.mark(SUPPLY[side])}",
        lines=(f"Free: {' '.join(free) or 'none'}.", *[f"Free at the next half hour: {' '.join(back)}."] * bool(back)),
        gauges=(Gauge("In reserve", len(free), len(markers)),),
    )
    out = (_marker(b, each, buttons=buttons) for each in markers if each.to)
    yield Cards(f"{side.capitalize()} supply", (pool, *out))


def _marker(b: Battle, marker: SupplyMarker, *, buttons: bool) -> Card:
    id, travelling, seats = marker.id, marker.status == "travelling", logistics.responsible_seats(b, marker)
    first = (f"supply arrived {id}", "Arrived") if travelling else (f"supply use {id} resupply", "Resupply")
    actions = (Action(*first, seats=seats), Action(f"supply destroyed {id}", "Destroyed", seats=seats))
    formation = b.roster[marker.to]
    uses = ["resupply"] + ["a boost"] * bombardment.has_guns(b, formation)
    uses += ["an engineering task"] * bool(logistics.engineers_near(b, formation.side, marker))
    return Card(
        id,
        marker.status.capitalize(),
        "warn" if travelling else "good",
        (f"{'For' if travelling else 'With'} {marker.to} on {b.placement(formation).table}: {listed(uses, 'or')}.",),
        actions=actions if buttons and b.state.step in ON_THE_TABLES else (),
    )


def _aircraft(b: Battle) -> Iterator[Grid]:
    rows = tuple(
        (
            each.id,
            f"{each.side.capitalize()} {each.kind}",
            each.status
            + (f" until {time_text(each.mended_at)}" if each.status == "grounded" and each.mended_at else ""),
        )
        for each in b.state.aircraft
    )
    if rows:
        quiet = all(each.status == "ready" for each in b.state.aircraft)
        yield Grid("Aircraft", ("Id", "What", "State"), rows, reference=quiet)
