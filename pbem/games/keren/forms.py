"""The forms for each step. Each lists only what its seat could choose."""

from collections.abc import Iterable, Iterator, Sequence

from pbem.engine.blanks import Blank
from pbem.engine.made_up import in_order
from pbem.games.keren import (
    air,
    bombardment,
    deadline,
    flight_plans,
    forces,
    logistics,
    mountains,
    reinforcements,
    victory,
)
from pbem.games.keren.battle import Battle
from pbem.games.keren.data import Formation
from pbem.games.keren.settings import HALT_COST, OBJECTIVES
from pbem.games.keren.state import IN_THE_AIR, ON_THE_TABLES, Flight, TurnStep
from pbem.games.keren.words import BRITISH, CINC, ENEMY, HALF_HOUR, ITALIAN
from pbem.games.umpire.offers import fillable
from pbem.games.umpire.words import as_written, time_text

_ORDERS, _AIR, _REPORTS, _TROOPS = "Sealed orders", "The air", "Reports", "Troops and supply"
_LOSSES, _MOUNTAINS = "Losses", "Mountain calculator"
_LONGEST_ROUTE, _ROUTES_TO_A_TABLE = 6, 4
_ROUTE_LABELS = {"route": "Route out", "back": "Route back (if not the same way)", "escort": "Escort"}
_ROUTES = frozenset({"route", "back"})


def blanks(b: Battle, seat: str) -> list[Blank]:
    return fillable(_blanks(b, seat), "escort", "back")


def _blanks(b: Battle, seat: str) -> Iterator[Blank]:
    side, step = b.seats[seat], b.state.step
    drafting = seat == CINC[side] and side not in b.state.kit.sealed
    if step is TurnStep.DEPLOYMENT:
        yield from _deployment(b, side) if drafting else ()
    else:
        if step is TurnStep.ORDERS and drafting:
            yield from _plans(b, side)
            yield from _flights(b, side)
        for flight in b.state.flights:
            yield from _air_reports(b, flight) if flight.awaited else ()
        yield from _reports(b, seat)
        yield from _troops(b, seat)
        yield from _losses(b, seat) if step in ON_THE_TABLES else ()
        yield from _disputed_losses(b, side)
    yield from _calculator(b)


def _named(b: Battle, formations: Iterable[Formation]) -> dict[str, str]:
    return {each.id: _label(b, each) for each in formations}


def _label(b: Battle, formation: Formation) -> str:
    """A formation's label, short enough for two to a row. A gun is named, since its id does not give its calibre."""
    gun = formation.name if formation.role == "support" and bombardment.has_guns(b, formation) else ""
    notes = ", ".join(filter(None, (gun, b.placement(formation).table)))
    return f"{formation.id} ({notes})" if notes else formation.id


def _attaching(b: Battle, side: str, order: type[forces.Attach | forces.DeployWith], group: str) -> Iterator[Blank]:
    support = [each for each in b.commandable(side) if each.role == "support"]
    regiments = [each for each in b.commandable(side) if each.role != "support"]
    choices = {"formations": _named(b, support), "parent": _named(b, regiments)}
    yield Blank(order, "Attach support", group, choices, labels={"formations": "Support", "parent": "To"})
    if len(seats := b.rules.seats_of(side)) > 1:
        choices = {"formations": _named(b, b.commandable(side)), "parent": as_written(seats)}
        yield Blank(order, "Hand over command", group, choices, labels={"parent": "To"})


def _deployment(b: Battle, side: str) -> Iterator[Blank]:
    loose = [each for each in b.commandable(side) if not b.placement(each).parent]
    choices = {"formations": _named(b, loose), "table": as_written(b.layout.entries(side))}
    yield Blank(forces.Deploy, "Deploy", _ORDERS, choices)
    yield from _attaching(b, side, forces.DeployWith, _ORDERS)


def _times(first: int, end: int) -> dict[str, str]:
    return as_written(map(time_text, range(first, end, HALF_HOUR)))


def _plans(b: Battle, side: str) -> Iterator[Blank]:
    yield Blank(
        bombardment.Bombard,
        "Plan a bombardment",
        _ORDERS,
        {
            "guns": _named(b, (each for each in b.fielded(side) if bombardment.has_guns(b, each))),
            "table": as_written(b.layout.places),
            "time": _times(bombardment.earliest(b.state.clock), b.end),
            "boost": {"ai": "+1 against infantry (AI)", "at": "+1 against tanks (AT)"},
        },
        {"span": "1"},
        {"target": "Target: an objective, or your own words", "span": "Half hours", "boost": "Boost, for supply"},
    )
    markers = sorted(b.state.staffs[side].markers, key=lambda marker: bool(marker.to))
    sendable = {
        each.id: f"{each.id}, {f'{each.status} to {each.to}' if each.to else 'in reserve'}"
        for each in markers
        if each.status != "returning"
    }
    choices = {"marker": sendable, "formation": _named(b, b.fielded(side))}
    yield Blank(logistics.Send, "Send supply", _ORDERS, choices, labels={"formation": "To"})


def _flights(b: Battle, side: str) -> Iterator[Blank]:
    def able(mission: str) -> dict[str, str]:
        ready = (each for each in b.aircraft(side).values() if each.status == "ready")
        return as_written(each.id for each in ready if each.kind in flight_plans.FLOWN_BY[mission])

    def ways(routes: Iterable[Sequence[str]]) -> dict[str, str]:
        return {" ".join(route): " → ".join(route) for route in routes}

    def blank(order: type[flight_plans.Fly], label: str, mission: str, **choices: dict[str, str]) -> Blank:
        usual = {"aircraft": able(mission), "route": ways(routes), "back": ways(route[::-1] for route in routes)}
        values = {"mission": "recon"}
        fixed = frozenset({"mission", "feature", "time"} - {*choices, *["feature"] * ("time" in choices)})
        every = usual | {"escort": able("escort")} | choices
        planned = frozenset({"feature", "time"} - fixed)
        return Blank(order, label, _ORDERS, every, values, _ROUTE_LABELS, fixed, _ROUTES, required=planned)

    ways_in = list(b.layout.routes(side, _LONGEST_ROUTE))
    to_each = ([route for route in ways_in if route[-1] == table] for table in b.layout.places)
    routes = [route for shortest in to_each for route in shortest[:_ROUTES_TO_A_TABLE]]
    if b.may_fly(side, b.state.clock):
        yield blank(flight_plans.FlyBomb, "Bomb what is seen", "bomb")
        yield blank(flight_plans.FlyRecon, "Reconnoitre", "recon")
        yield Blank(
            flight_plans.FlyCap, "Patrol", _ORDERS, {"aircraft": able("cap"), "table": as_written(b.layout.places)}
        )
        through = ways(route for route in routes if route[-1] in b.layout.edge(ENEMY[side]))
        bases = as_written(each.id for each in b.aircraft(ENEMY[side]).values() if each.status != "lost")
        yield blank(flight_plans.FlyAirfield, "Bomb airfields", "airfield", route=through, bases=bases)
    slots = (time for time in range(b.state.clock + HALF_HOUR, b.end, HALF_HOUR) if b.may_fly(side, time))
    yield blank(flight_plans.FlyBomb, "Plan a raid on a feature", "bomb", time=as_written(map(time_text, slots)))


def halt_warning(b: Battle) -> str:
    cost = f"the battle ends {b.settings[HALT_COST]} minutes sooner{b.settings.mark(HALT_COST)}"
    plans = "".join(f" Your plan {id} {fate}." for id, fate in deadline.cost_of_a_halt(b).items())
    return f"The Italians gain a reserve, and {cost}.{plans}"


def flak_label(flight: Flight) -> str:
    return f"Flak hits {flight.id}"


def targets_label(flight: Flight) -> str:
    return f"What {flight.id} sees"


def _air_reports(b: Battle, flight: Flight) -> Iterator[Blank]:
    values, fixed = {"flight": flight.id}, frozenset({"flight"})
    if b.state.step is not TurnStep.ATTACK:
        up = as_written((*flight.aircraft, *flight.escort))
        labels = {"aborted": "Driven off", "downed": "Shot down"}
        yield Blank(air.Flak, flak_label(flight), _AIR, {"aborted": up, "downed": up}, values, labels, fixed)
        return
    sights = {word: sight.label.capitalize() for word, sight in air.TARGET_KINDS.items() if sight.attacked}
    labels = {"seen": "Inches from the edge to the nearest of each, in the open", "spotted": "The controller spots"}
    fixed |= set() if air.has_controller(b, flight.side) else {"spotted"}
    yield Blank(air.Targets, targets_label(flight), _AIR, {"seen": sights}, values, labels, fixed)


def _commanded(b: Battle, seat: str) -> list[Formation]:
    return [each for each in b.commandable(b.seats[seat]) if b.commander(each) == seat]


def _reports(b: Battle, seat: str) -> Iterator[Blank]:
    side = b.seats[seat]
    if b.state.step is TurnStep.HALT:
        damaged = {each.id: f"{each.id}: {b.lost(each)} lost" for each in reinforcements.damaged(b)}
        labels = {"formations": "Out of direct fire", "withdrawn": "Pulling back out of it"}
        choices = {"formations": damaged, "withdrawn": damaged}
        yield Blank(reinforcements.Eligible, "Who gets replacements", _REPORTS, choices, labels=labels)
    for holder, label in ((side, "Objective taken"), (ENEMY[side], "Objective lost")):
        open_to = (each for each in b.settings[OBJECTIVES] if b.holder(each.id) != holder)
        objectives = {in_order(each.id): f"{each.title} ({each.table})" for each in open_to}
        fixed = frozenset({"holder"})
        yield Blank(victory.Holds, label, _REPORTS, {"objective": objectives}, {"holder": holder}, fixed=fixed)
    yield Blank(air.Grounded, "Airfield hit", _REPORTS, {"aircraft": as_written(air.raided(b))})
    fielded = _named(b, (each for each in _commanded(b, seat) if b.placement(each).table))
    yield Blank(forces.Routed, "Formation routed", _REPORTS, {"formation": fielded})


def _troops(b: Battle, seat: str) -> Iterator[Blank]:
    side, step, own = b.seats[seat], b.state.step, _commanded(b, seat)
    if step in ON_THE_TABLES:
        moving = b.commandable(side) if step is TurnStep.REORGANISING and seat == CINC[side] else own
        yield Blank(
            forces.Move, "Move", _TROOPS, {"formations": _named(b, moving), "table": as_written(b.layout.places)}
        )
        markers = [each for each in b.state.staffs[side].markers if each.status == "delivered"]
        markers = [each for each in markers if seat in logistics.responsible_seats(b, each)]
        choices = {
            "marker": {each.id: f"{each.id}, with {each.to}" for each in markers},
            "engineers": _named(b, (each for marker in markers for each in logistics.engineers_near(b, side, marker))),
        }
        yield Blank(logistics.Engineer, "Engineering task", _TROOPS, choices)
    fielded = _named(b, (each for each in own if b.placement(each).table))
    yield Blank(forces.Show, "Show", _TROOPS, {"formations": fielded})
    if seat != CINC[side] or step in IN_THE_AIR:
        return
    yield from _attaching(b, side, forces.Attach, _TROOPS)
    if side == ITALIAN:
        choices = {"formation": _named(b, reinforcements.uncalled(b)), "table": as_written(b.layout.entries(side))}
        yield Blank(reinforcements.Reserve, f"Call a reserve ({reinforcements.price(b)})", _TROOPS, choices)
    if side == BRITISH and reinforcements.may_halt(b):
        yield Blank(reinforcements.Halt, "Call a halt", _TROOPS, warning=halt_warning(b))


def _losses(b: Battle, seat: str) -> Iterator[Blank]:
    """One form for each make-up of formation, so that it asks only for the bases that those have."""
    alike: dict[tuple[str, ...], list[Formation]] = {}
    for each in _commanded(b, seat):
        if b.placement(each).table:
            alike.setdefault(tuple(kind.id for kind, _ in each.bases if each.strength > 1), []).append(each)
    for kinds, formations in alike.items():
        choices, first = {"formation": _named(b, formations)}, formations[0]
        if kinds:
            choices["bases"] = {kind.id: kind.name for kind, _ in first.bases}
            yield Blank(forces.Loss, first.name, _LOSSES, choices, labels={"bases": "Further bases lost"})
        else:
            yield Blank(forces.Loss, "A gun, vehicle or HQ", _LOSSES, choices, fixed=frozenset({"bases"}))


def _disputed_losses(b: Battle, side: str) -> Iterator[Blank]:
    disputed = [item.subject for item in b.state.kit.pending if side in item.objections]
    for each in b.formations(ENEMY[side]) if disputed else ():
        if forces.Loss(each.id).subject in disputed:
            choices, fixed = {"bases": {kind.id: kind.name for kind, _ in b.left(each)}}, frozenset({"formation"})
            labels = {"bases": "Further bases lost"}
            yield Blank(
                forces.Loss, f"The true loss of {each.id}", _LOSSES, choices, {"formation": each.id}, labels, fixed
            )


def _calculator(b: Battle) -> Iterator[Blank]:
    kinds = b.data.forces.kinds
    weapons = {kind.id: kind.name for kind in kinds if not kind.engineer}
    labels = {
        "firer": "Firer's level (0 is the valley)",
        "target": "Target's level",
        "crest": "Highest level between them",
        "direct": "Direct fire",
        "other_mountain": "From one mountain to another",
    }
    yield Blank(mountains.CalcFire, "Fire", _MOUNTAINS, {"weapon": weapons}, {"firer": "0"}, labels)
    labels = {"inches": "Normal move, in inches", "trained": "Mountain-trained"}
    yield Blank(mountains.CalcMove, "Climb", _MOUNTAINS, {"troops": {kind.id: kind.name for kind in kinds}}, {}, labels)
