"""Answers the questions `look`, `units`, `odds` and `standing`, from what the asker knows."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pbem.engine.blocks import Block, Grid, Notes
from pbem.engine.errors import Illegal
from pbem.engine.orders import Question
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place, points
from pbem.games.somaliland.model.counters import ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, expect_on_map, find
from pbem.games.somaliland.model.state import LandStack, Piece, Zoc
from pbem.games.somaliland.model.wording import condition, described, factors, listed, named, op
from pbem.games.somaliland.rules import attackers, command, disclosure, fog, odds, stacking, supply, zoc
from pbem.games.somaliland.ui import battle_view, reference, roster, view

RESULTS = "Results"
"""The title of the table of an attack's chances."""


def answer(g: Game, side: Side, question: Question) -> list[Block]:
    match question:
        case orders.Look(place):
            return [Notes(g.board.name(place), (*_ground(g, side, place), *_occupants(g, side, place)))]
        case orders.Odds():
            return _odds(g, side, question)
        case orders.Standing():
            return [view.standing_orders(g, side), reference.standing_order_meanings(g, side)]
    return [roster.roster(g, side), *_supply_warnings(g, side)]


def _titled(g: Game, pieces: Sequence[Piece]) -> str:
    """Their names, with a brigade's numeral for all its battalions."""
    own = g.forces[pieces[0].side].pieces()
    split_up = {piece.counter.brigade for piece in own if piece not in pieces} | {""}
    return listed(dict.fromkeys(p.name if p.counter.brigade in split_up else p.counter.brigade for p in pieces))


def _ground(g: Game, side: Side, place: Place) -> Iterator[str]:
    board, ground = g.board, g.board.ground[place]
    if not board.is_land(place):
        yield "Sea. Only ships can enter."
        return
    entry = place in (*board.special.entry_hexes, board.special.entry_box)
    if board.is_box(place):
        village = " and a village" if place in board.villages else ""
        yield f"An off-map box{village}, with no stacking limit. Going in or out takes a whole move."
    else:
        costs = ", ".join(f"{mode} {points(cost) if cost else 'closed'}" for mode, cost in ground.costs.items())
        yield f"{listed((ground.terrain, *ground.features)).capitalize()}. MP to enter: {costs}."
    if entry:
        yield "The Italians enter here, and trace supply to it."
    yield from battle_view.about_place(g, place)
    yield f"Combat and bombardment {-ground.drm or 'unmodified'}; attrition number {ground.attrition}."
    for kind, hexsides in (("Road", board.roads), ("Path", board.paths)):
        if onward := [other for other in board.neighbours[place] if (place, other) in hexsides]:
            yield f"{kind} to {listed(onward)}."
    if links := board.links.get(place):
        yield f"Linked to {listed(links)}."
    if place == board.special.bypass_hex:
        yield "Each Italian piece rolls to enter: 1-3 it stays behind, 4-5 it enters, 6 it goes astray (rule 6.4.1)."
    if owner := g.tracks.control.get(place):
        yield f"Controlled by {owner.nation}."
    if fort := g.fort(place):
        known = fort.id or not fort.face_down
        yield f"A {'face-down ' * fort.face_down}fort{f' of {fort.counter.fort}' if known else ''}."
    yield from _enemy_zoc(g, side, place)


def _enemy_zoc(g: Game, side: Side, place: Place) -> Iterator[str]:
    enemy = g.forces[side.enemy].stacks
    near = [enemy[neighbour] for neighbour in g.board.neighbours[place] if neighbour in enemy]
    zone = zoc.against(fog.at_best(g, side), side, place)
    unknown = any(stack.zoc_unknown for stack in near)
    if zone is Zoc.HARD:
        yield "It lies in an enemy hard ZoC."
    elif zone:
        yield f"It lies in an enemy {'ZoC, which may be soft or hard' if unknown else 'soft ZoC'}."
    elif unknown:
        yield "It may lie in an enemy ZoC."


def _stack_zoc(stack: LandStack) -> str:
    if not stack.zoc_unknown:
        return f"The stack has {'a ' * bool(stack.zoc)}{disclosure.name(stack)}."
    what = "Its ZoC is unknown" if stack.blank else "Its ZoC may be soft or hard"
    return f"{what}: you are told once an activation opens with one of your pieces a move away (rule 7.1)."


def _occupants(g: Game, side: Side, place: Place) -> Iterator[str]:
    for each in Side:
        force = g.forces[each]
        stack = force.stacks.get(place)
        if stack and stack.blank:
            yield f"{each.adjective}: a face-down unit."
        for name, piece, notes in roster.entries(g, by_rank(g.at(place, each))):
            state = factors(piece) + (roster.own_condition(g, piece) if each is side else condition(piece))
            remarks = notes if each is side else ()
            yield " ".join((f"{each.adjective}: {name or piece.name} ({', '.join(state)}).", *remarks))
        if stack and each is not side:
            yield "More lies beneath. " * stack.unseen + _stack_zoc(stack)
        elif stack and not g.board.is_box(place):
            yield f"Stacking: {len(stacking.slots(stack.pieces))} of {stacking.LIMIT}."
        yield from (f"{each.adjective}: {described(ship)}." for ship in force.ships if ship.place == place)
    yield from _last_seen(g, side, place)


def _last_seen(g: Game, side: Side, place: Place) -> Iterator[str]:
    if sighting := g.forces[side].sightings.get(place):
        yield f"Seen here in turn {sighting.turn}, by {sighting.source}: {sighting.seen}."


def _supply_warnings(g: Game, side: Side) -> Iterator[Block]:
    """Who would fail a check made now, and which enemy stack is to blame."""
    lines, enemies = supply.Lines(g, side), sorted(g.forces[side.enemy].stacks)
    failing = [(piece, fault) for piece in by_rank(g.forces[side].land()) if (fault := lines.why_cut(piece))]
    if not failing:
        return
    unopposed = supply.Lines(g.without(side.enemy, *enemies), side)
    cleared = {place: supply.Lines(g.without(side.enemy, place), side) for place in enemies}
    at_best = supply.Lines(fog.at_best(g, side), side)
    alike: dict[str, list[Piece]] = {}
    for piece, fault in failing:
        if unopposed.why_cut(piece):
            cause = "No enemy stack is to blame."
        elif blockers := [place for place in enemies if cleared[place].why_cut(piece) is None]:
            cause = f"Clearing the enemy from {listed(blockers, 'or')} would open a line."
        else:
            cause = "More than one enemy stack is in the way."
        if not at_best.why_cut(piece):
            cause += " This assumes that face-down stacks whose ZoC is unknown have one."
        alike.setdefault(f"{fault}. {cause}", []).append(piece)
    warnings = tuple(f"{_titled(g, pieces)}: {why}" for why, pieces in alike.items())
    yield Notes("Unable to trace supply as things stand", warnings)


def _odds(g: Game, side: Side, question: orders.Odds) -> list[Block]:
    place, crt = question.place, g.charts.crt
    stack = g.forces[side.enemy].stacks.get(place)
    if stack is None:
        raise Illegal(f"There is no enemy land piece in {place} to attack (rule 12).")
    title = f"Odds against {g.board.name(place)}"
    closed = attackers.why_not_target(g, side, place)
    if closed and place not in g.activation.attacked:
        return [Notes(title, (closed,))]
    asked = by_rank(find(g, side, question.units, attackers.can_ever_attack)) or _at_hand(g, side, place)
    expect_on_map(asked)
    units = [unit for unit in asked if attackers.can_ever_attack(unit)]
    if not any(unit.fights for unit in units):
        trouble = "you named none that can attack" if question.units else f"you have none next to {place}"
        raise Illegal(f'An attack needs a combat unit, and {trouble} (rule 12). Name some: "odds {place} with ...".')
    idle = [unit for unit in asked if unit not in units]
    hexes = attackers.by_hex(units)
    crowded = [p for at, here in hexes.items() for p in here if p not in stacking.within_limit(g, at, here)]
    units = [unit for unit in units if unit not in crowded]
    weighed = odds.weigh(g, units, place)
    # R44: a stack with a combat unit shows one, so only a ZoC can stand for hidden strength.
    uncertain = stack.hides_pieces and stack.zoc is not Zoc.NONE
    defence = f"{weighed.defence}{' or more' * uncertain}" if weighed.defence or not uncertain else "a hidden strength"
    lines = [f"{_titled(g, units)}: {weighed.attack} against {defence}."]
    if idle:
        lines.append(f"Not counted, since HQs, guns and natives never attack (rule 12): {named(idle)}.")
    if crowded:
        lines.append(f"Not counted, since {stacking.LIMIT} units at most attack from a hex (rule 7): {named(crowded)}.")
    lines += _obstacles(g, side, units, place)
    lines += [closed] if closed and not g.state.combat else []
    if not weighed.defence and not uncertain:
        return [Notes(title, (*lines, "No combat unit defends it, so all that is there is destroyed (rule 12.2)."))]
    if weighed.column is None:
        verdict = "called off" if g.board.is_box(place) else "not allowed"
        return [Notes(title, (*lines, f"That is under {crt.odds[0]}, so the attack is {verdict} (rule 12)."))]
    if weighed.defence:
        lines.append(f"Column {crt.odds[weighed.column]}.")
    modifiers = ", ".join(f"{value:+} {cause}" for value, cause in weighed.modifiers) or "none"
    lines.append(f"Modifiers: {modifiers}. Each BH from defensive fire is -1 more.")
    lines += odds.cancelled_support(g, units, place)
    if weighed.fort:
        lines.append(f"The fort takes {weighed.fort} off the defender's hits.")
    elif side is ITALIAN and (fort := g.fort(place)) and fort.face_down:
        lines.append("The face-down fort is not counted: it takes its value off the defender's hits.")
    blocks: list[Block] = [_results(g, weighed)] if weighed.defence else []
    if uncertain:
        lines += ["That counts only what you can see. Hidden units may add strength and support, or cancel yours."]
        lines += _last_seen(g, side, place)
        blocks.append(_columns(g, weighed))
    return [Notes(title, tuple(lines)), *blocks]


def _results(g: Game, weighed: odds.CombatOdds) -> Grid:
    dice: dict[tuple[int, int], list[str]] = {}
    for die in odds.FACES:
        dice.setdefault(weighed.result(g, die), []).append(str(die))
    rows = tuple(
        (", ".join(faces), *map(str, hits), f"{len(faces)} in {len(odds.FACES)}") for hits, faces in dice.items()
    )
    return Grid(RESULTS, ("Die", "Attacker's CH", "Defender's CH", "Chance"), rows)


def _columns(g: Game, weighed: odds.CombatOdds) -> Grid:
    """The column for each strength that the hidden stack might have."""
    crt, rows = g.charts.crt, []
    weakest = max(weighed.defence, 1)
    too_strong = weighed.attack * int(crt.odds[0][2]) // int(crt.odds[0][0]) + 1
    for column, run in groupby(range(weakest, too_strong), lambda defence: crt.column(weighed.attack, defence)):
        low, *higher = run
        rows.append((f"{low} to {higher[-1]}" if higher else str(low), crt.odds[column or 0]))
    rows.append((f"{max(too_strong, weakest)} or more", "called off"))
    return Grid("If the stack hides more", ("Defence", "Column"), tuple(rows))


def _obstacles(g: Game, side: Side, units: Sequence[Piece], place: Place) -> Iterator[str]:
    """What would have to change before these units could make the attack."""
    activation = g.state.activation
    active = activation is not None and activation.side is side and not activation.free
    is_box = g.board.is_box(place)
    near = (place,) if is_box else g.board.adjoining[place]
    if far := [unit for unit in units if unit.place not in near]:
        yield f"Not yet {'in' if is_box else 'next to'} {place}: {_titled(g, far)}."
    barred: dict[str, list[Piece]] = {}
    for unit in units:
        reason = command.why_not_act(g, unit) if active else None
        if not reason and unit.oos:
            reason = f"{unit.name} is out of supply, and cannot be activated (rule 4.2.2)."
        if reason := reason or (None if unit in far else attackers.why_not_attack(g, unit, place)):
            barred.setdefault(reason.replace(unit.name, "{}", 1), []).append(unit)
    for reason, (first, *others) in barred.items():
        yield reason.replace("{}", first.name, 1) + (f" Likewise {named(others)}." if others else "")
    hexes = attackers.by_hex([unit for unit in units if unit not in far])
    if side is ITALIAN and len(hexes) > 1 and (moved := [unit for unit in units if unit.moved]):
        yield f"Italy attacks from several hexes only with units that have not moved, unlike {named(moved)} (rule 12)."
    if active and (thirds := command.cost(g, units)):
        yield f"Activating them costs {op(thirds)}, and you have {op(g.activation.thirds)} left."


def _at_hand(g: Game, side: Side, place: Place) -> list[Piece]:
    """The default attackers: those that could attack now, or failing that, all that stand next to the place."""
    land = by_rank(g.forces[side].land())
    active = g.state.activation is not None and g.activation.side is side
    able = [piece for piece in land if active and command.can_act(g, piece)]
    supplied = [piece for piece in land if not piece.oos]
    if party := attackers.strongest(g, place, able) or attackers.strongest(g, place, supplied):
        return party
    doorways = g.board.links.get(place, ()) if g.board.is_box(place) else ()
    return [piece for piece in supplied if piece.place in doorways and attackers.can_ever_attack(piece)]
