"""The flights of one half hour: take-off, flak, the choice of target, and landing (L59-65, L71-88; ruling 5)."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from pbem.engine.errors import Illegal, Malformed
from pbem.engine.orders import Counts, Quoted
from pbem.games.keren import air_combat, forces
from pbem.games.keren.battle import Battle, Context
from pbem.games.keren.data import Formation
from pbem.games.keren.flight_plans import described
from pbem.games.keren.settings import CONTROLLERS, GROUNDING, RECON
from pbem.games.keren.state import Flight, State, TurnStep
from pbem.games.keren.words import ENEMY, FLIGHT, HALF_HOUR, SIGHT, AircraftIds, unique
from pbem.games.umpire.orders import Fact
from pbem.games.umpire.words import listed, time_text


class TargetKind(NamedTuple):
    label: str
    moving: bool = False
    attacked: bool = True


TARGET_KINDS = {
    "supply": TargetKind("supply marker"),
    "vehicle-moving": TargetKind("moving vehicle", moving=True),
    "infantry-moving": TargetKind("moving infantry", moving=True),
    "artillery-firing": TargetKind("firing artillery"),
    "vehicle-halted": TargetKind("halted vehicle"),
    "infantry-halted": TargetKind("halted infantry", attacked=False),
    "artillery-silent": TargetKind("silent artillery", attacked=False),
}
"""What aircraft may see in the open, in the order of priority (L15, L73-79)."""

_SYNONYMS = {"vehicles": "vehicle", "guns": "artillery", "gun": "artillery", "stationary": "halted", "inf": "infantry"}
_ZONES = {
    "bomber": 'up to 6 units in a row, of any type, in a zone 12" by 2"',
    "fighter": 'up to 3 units, of which only the first may be armoured, in a zone 6" by 1"',
}


class _OnFlight(Fact, frozen=True):
    subject_format = "flight {flight}"
    flight: Annotated[str, FLIGHT]


class NoFlak(_OnFlight, frozen=True):
    """Report that no gun fired on a flight, or that all missed."""

    syntax = "report flak {flight} none"


class Flak(_OnFlight, frozen=True):
    """Report which of a flight's aircraft the guns drove off, and which they shot down."""

    syntax = "report flak {flight} [abort {aborted}] [down {downed}]"
    aborted: AircraftIds = ()
    downed: AircraftIds = ()


class NoTargets(_OnFlight, frozen=True):
    """Report that a flight sees nothing in the open."""

    syntax = "report targets {flight} none"


class Targets(_OnFlight, frozen=True):
    """Report what a flight sees in the open, and how far from its edge. After "fac" comes what a controller spots."""

    syntax = "report targets {flight} [{seen}] [fac {spotted}]"
    seen: Annotated[Counts, SIGHT] = ()
    spotted: Quoted = ""


class Grounded(Fact, frozen=True):
    """Report the aircraft whose bases this half hour's raid has hit."""

    syntax = "report grounded {aircraft}"
    aircraft: AircraftIds


def unreported(state: State) -> list[Flight]:
    """The flights that wait for a report which nobody has made yet."""
    return [each for each in state.flights if each.awaited and not state.kit.is_reported(NoFlak(each.id).subject)]


def take_off(ctx: Context) -> None:
    b, state = Battle.of(ctx), ctx.state
    for side in ctx.rules.sides:
        plans, own = state.staffs[side].flight_plans, b.aircraft(side)
        for flight in [each for each in plans if each.at == state.clock]:
            plans.remove(flight)
            for id in (*flight.aircraft, *flight.escort):
                if own[id].status != "ready":
                    air_combat.withdraw(flight, id)
            if not flight.aircraft or not b.may_fly(side, state.clock):
                why = "your side has lost the airfield" if flight.aircraft else "its aircraft cannot fly"
                ctx.tell(f"Plan {flight.id} lapses: {why}.", side)
                continue
            state.flights_flown += 1
            flight.id, flight.story = f"F{state.flights_flown}", [f"{described(flight)}."]
            state.flights.append(flight)
            ctx.table.open(flight.order)
            ctx.tell(f"Flight {flight.id}, {side.capitalize()}: {flight.story[0]}")
    fly(ctx, TurnStep.OUTWARD)


def attack(ctx: Context) -> None:
    ctx.state.step = TurnStep.ATTACK
    for flight in ctx.state.flights:
        flight.arrived = list(flight.aircraft)
        if flight.arrived and flight.mission == "airfield":
            _strike(
                ctx, flight, f"the bases of {listed(flight.bases)}", 'Roll for each, and "report grounded" any hit.'
            )
        elif flight.arrived and flight.feature:
            _strike(ctx, flight, flight.feature)
        else:
            flight.awaited = bool(flight.arrived) and flight.mission == "bomb"


def land(ctx: Context) -> None:
    b = Battle.of(ctx)
    for flight in ctx.state.flights:
        if flight.mission == "recon" and any(b.aircraft(flight.side)[id].status != "lost" for id in flight.arrived):
            _disclose(ctx, b, flight)


def fly(ctx: Context, leg: TurnStep) -> None:
    """Flies out or home, and awaits reports of flak. Those go by the public order of battle, to give no gun away."""
    b, ctx.state.step = Battle.of(ctx), leg
    air_combat.fly(ctx)
    for flight in b.state.flights:
        could_fire = any(_reaches(b, flight, calibre) for _, calibre in _aa(b, ENEMY[flight.side]))
        flight.awaited = bool(flight.aircraft) and (could_fire or _at_airfield(b, flight))


def _aa(b: Battle, side: str) -> Iterator[tuple[Formation, int]]:
    for formation in b.formations(side):
        if formation.id not in b.state.routed:
            yield from ((formation, kind.calibre) for kind, _ in b.left(formation) if kind.fire == "aa")


def _reaches(b: Battle, flight: Flight, calibre: int) -> list[str]:
    """The tables from which a gun of this calibre may fire on this leg of a flight (L61-63)."""
    outward = b.state.step is TurnStep.OUTWARD
    if calibre >= b.data.figures.passing_flak:
        return flight.route if outward else flight.back
    return flight.route[-1:] if outward and flight.mission == "bomb" else []


def _at_airfield(b: Battle, flight: Flight) -> bool:
    return flight.mission == "airfield" and b.state.step is TurnStep.OUTWARD


def guns_bearing(b: Battle, flight: Flight) -> list[str]:
    """The guns that may fire on this leg of a flight. Only the defender may be shown them."""
    guns = []
    for formation, calibre in _aa(b, ENEMY[flight.side]):
        if (table := b.placement(formation).table) in _reaches(b, flight, calibre):
            near = "" if calibre >= b.data.figures.passing_flak else ", if the attack is in its range"
            guns.append(f"{formation.id} ({calibre}mm, on {table}{near})")
    if _at_airfield(b, flight):
        guns += [f"the {b.data.figures.airfield_flak}mm gun at the base of {id}" for id in flight.bases]
    return guns


def flak(ctx: Context, fact: Flak | NoFlak) -> None:
    b, flight = Battle.of(ctx), _awaited(ctx, fact.flight, "flak", TurnStep.OUTWARD, TurnStep.HOMEWARD)
    aborted, downed = (unique(fact.aborted), unique(fact.downed)) if isinstance(fact, Flak) else ([], [])
    up = [*flight.aircraft, *flight.escort]
    if isinstance(fact, Flak):
        if not (aborted or downed) or set(aborted) & set(downed):
            raise Malformed('Say "none", or name each aircraft that was hit once, after "abort" or "down".')
        if ctx.side != flight.side and not guns_bearing(b, flight):
            raise Illegal(f"No gun of yours may fire on {flight.id} here. If one did, the other side can report it.")
    for id in (*aborted, *downed):
        if id not in up:
            raise Illegal(f"{id} is not with {flight.id}, which has {listed(up)}.")
        air_combat.withdraw(flight, id)
        if id in downed:
            b.aircraft(flight.side)[id].status = "lost"
    effects = [f"{verb} {listed(ids)}" for verb, ids in (("drives off", aborted), ("shoots down", downed)) if ids]
    leg = "out" if ctx.state.step is TurnStep.OUTWARD else "home"
    flight.awaited = False
    _tell(ctx, flight, f"On the way {leg}, flak {listed(effects) or 'has no effect'}.")


def targets(ctx: Context, fact: Targets | NoTargets) -> None:
    flight = _awaited(ctx, fact.flight, "targets", TurnStep.ATTACK)
    seen, spotted = (fact.seen, fact.spotted) if isinstance(fact, Targets) else ((), "")
    if isinstance(fact, Targets) and not (seen or spotted):
        raise Malformed(f'Say what it sees, as in "vehicle-moving@14", or send "report targets {flight.id} none".')
    if spotted and not has_controller(Battle.of(ctx), flight.side):
        raise Illegal(f'The {flight.side.capitalize()} side has no forward air controller: see "controllers".')
    ranked = sorted((list(TARGET_KINDS).index(kind := _sight(word)), inches, kind) for word, inches in seen)
    best = next(((TARGET_KINDS[kind], inches) for _, inches, kind in ranked if TARGET_KINDS[kind].attacked), None)
    flight.awaited = False
    hold = "Moving units that are attacked in the open go to hold orders."
    if best:
        _strike(ctx, flight, f'the {best[0].label} at {best[1]}"', hold if best[0].moving else "")
    elif spotted:
        _strike(ctx, flight, f"{spotted} (guided by the controller)", hold)
    else:
        _tell(ctx, flight, "It finds no target, and turns for home.")


def has_controller(b: Battle, side: str) -> bool:
    return b.settings[CONTROLLERS] in (side, "both")


def raided(b: Battle) -> list[str]:
    """The aircraft whose bases were attacked in this half hour, and that a hit would ground."""
    bases = [id for flight in b.state.flights if flight.strike for id in flight.bases]
    return [each.id for each in b.state.aircraft if each.id in bases and each.status == "ready"]


def grounded(ctx: Context, fact: Grounded) -> None:
    hit, span = raided(Battle.of(ctx)), ctx.settings[GROUNDING]
    for id in fact.aircraft:
        if id not in hit:
            raise Illegal(f"{id} cannot be grounded now. This half hour's raids could ground {listed(hit) or 'none'}.")
    mended_at = ctx.state.clock + (span + 1) * HALF_HOUR if span else 0
    for plane in ctx.state.aircraft:
        if plane.id in fact.aircraft:
            plane.status, plane.mended_at = "grounded", mended_at
    how_long = f"until {time_text(mended_at)}" if span else "for good"
    ctx.tell(
        f"Grounded from the next half hour, {how_long}{ctx.settings.mark(GROUNDING)}: {listed(unique(fact.aircraft))}."
    )


def _sight(word: str) -> str:
    parts = [_SYNONYMS.get(part, part) for part in word.split("-")]
    for kind in ("-".join(parts), "-".join(reversed(parts))):
        if kind in TARGET_KINDS:
            return kind
    raise Malformed(f'"{word}" is no kind of target. The kinds are {listed(list(TARGET_KINDS))}.')


def _awaited(ctx: Context, id: str, what: str, *steps: TurnStep) -> Flight:
    waiting = [each for each in ctx.state.flights if each.awaited and ctx.state.step in steps]
    for flight in waiting:
        if flight.id == id:
            return flight
    ids = listed([each.id for each in waiting]) or "no flight"
    raise Illegal(f"{id} is not waiting for a report of {what}. That is wanted for {ids} now.")


def _strike(ctx: Context, flight: Flight, target: str, reminder: str = "") -> None:
    b, flight.strike = Battle.of(ctx), target
    edge = b.layout.entered_from(flight.side, flight.route)
    where = "" if flight.bases else f" on {flight.route[-1]}, straight in from the {edge} edge"
    _tell(ctx, flight, f"It attacks {target}{where}. {reminder}".strip())
    for kind, zone in _ZONES.items():
        if not flight.bases and (ids := [id for id in flight.aircraft if b.aircraft(flight.side)[id].kind == kind]):
            _tell(ctx, flight, f"For {listed(ids)}: {zone}.")


def _disclose(ctx: Context, b: Battle, flight: Flight) -> None:
    table, enemy = flight.route[-1], ENEMY[flight.side]
    if not ctx.settings[RECON]:
        _tell(ctx, flight, f"It is home from {table}. Settle what it saw on the table.")
        return
    for formation in b.formations(enemy):
        if (sighting := ctx.state.seen.get(formation.id)) and sighting.table == table:
            sighting.table = sighting.parent = ""
    there = b.fielded_on(enemy, table)
    forces.sight(b, there)
    found = listed([each.id for each in there]) or "no enemy"
    _tell(ctx, flight, f"It brings home what it saw on {table}{ctx.settings.mark(RECON)}: {found}.")


def _tell(ctx: Context, flight: Flight, text: str) -> None:
    flight.story.append(text)
    ctx.tell(f"{flight.id}: {text}")
