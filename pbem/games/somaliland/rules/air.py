"""Section 10: air points, missions, airfields and reconnaissance."""

import msgspec

from pbem.engine.errors import Illegal
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import THIRDS, Piece
from pbem.games.somaliland.model.wording import rolled
from pbem.games.somaliland.rules import bombardment, command, fog, standing

MOST_ON_A_MISSION = 3
MOST_IN_ONE_ORDER = 20


def available(g: Game, side: Side) -> int:
    """R75: the air points that can fly. Used ones come back only by repair."""
    return g.forces[side].arp - g.forces[side].arp_used


def largest_mission(g: Game, side: Side, thirds: int) -> int:
    """The most air points that the side could send on one mission, with this many thirds of OP."""
    return min(available(g, side), MOST_ON_A_MISSION, thirds // THIRDS)


def buy(g: Game, side: Side, order: orders.BuyAir) -> None:
    """10.1.3, R12 (!), R76: buys air points at 1 VP each."""
    if side is BRITISH and not g.tracks.churchill:
        raise Illegal("Churchill's will is 0, so Britain gets no more aircraft (rule 10.1.3).")
    expect_quantity(order.n, "air points", "10.1.3")
    g.accept()
    g.forces[side].arp += order.n
    g.tell(f"{side.nation} buys {order.n} ArP, and has {g.forces[side].arp}.")
    g.score(side, -order.n, "air points")


def expect_quantity(number: int, what: str, rule: str) -> None:
    if not 1 <= number <= MOST_IN_ONE_ORDER:
        raise Illegal(f"One order buys from 1 to {MOST_IN_ONE_ORDER} {what}; send another for more (rule {rule}).")


def roll_repair(g: Game, side: Side) -> None:
    """10.2: makes a die of used air points available."""
    force = g.forces[side]
    die = g.die("air-repair", side)
    force.arp_used = max(force.arp_used - die, 0)
    paid = f" for 1 SP ({g.tracks.sp} left)" if side is ITALIAN else ""
    g.tell(
        f"{side.nation} repairs aircraft{paid}: die {die}, so {available(g, side)} of {force.arp} ArP are available."
    )


def repair(g: Game, side: Side, order: orders.Repair) -> None:
    if side is BRITISH:
        raise Illegal("Britain's one repair die is rolled without asking (rule 10.2).")
    if not g.forces[side].arp_used:
        raise Illegal("No air points are used, so there is nothing to repair (rule 10.2).")
    if not g.tracks.sp:
        raise Illegal("A repair die costs 1 SP, and you have none (rule 10.2).")
    expect_quantity(order.dice, "dice", "10.2")
    g.accept()
    for _ in range(order.dice):
        if g.tracks.sp and g.forces[side].arp_used:
            g.tracks.sp -= 1
            roll_repair(g, side)


def suffer_loss(g: Game, side: Side) -> None:
    """10.5, R79 (!): the count only rises, and every second loss costs an air point and a VP."""
    force = g.forces[side]
    force.air_losses += 1
    if force.air_losses % 2:
        g.tell(f"{side.nation} suffers an air loss ({force.air_losses} in all).")
        return
    force.arp = max(force.arp - 1, 0)
    force.arp_used = min(force.arp_used, force.arp)
    g.tell(f"{side.nation} suffers an air loss ({force.air_losses} in all), and is down to {force.arp} ArP.")
    g.score(side.enemy, 1, "enemy air losses")


def flak(g: Game, side: Side, place: Place) -> int:
    """10.4, R80: the AA that the side's aircraft meet over a target."""
    if not place:
        return 1  # The airfields have no place, and an AA of their own (10.6.1).
    pieces = [*g.at(place, side.enemy), *(ship for ship in g.forces[side.enemy].ships if ship.place == place)]
    battalion = any(piece.is_battalion for piece in pieces)
    return sum(piece.counter.aa for piece in pieces) + battalion + (side is ITALIAN and place == g.board.berbera)


def escort_modifier(g: Game, side: Side) -> int:
    chart = g.charts.air_coordination
    if side is ITALIAN:
        return 0 if g.tracks.airfields_abandoned else chart.italian_drm_while_airfields_held
    return chart.british_drm_once_airfields_abandoned if g.tracks.airfields_abandoned else 0


def mission(g: Game, side: Side, order: orders.Air) -> None:
    """10.3, R77, R78, R81: rolls for coordination, then bombs with the air points that get through."""
    command.expect_before_combat(g)
    if not 1 <= order.n <= MOST_ON_A_MISSION:
        raise Illegal(f"A mission has from 1 to {MOST_ON_A_MISSION} ArP (rule 10.3.1).")
    if order.n > available(g, side):
        raise Illegal(f"You have {available(g, side)} ArP available (rule 10.3).")
    place, ship, title = _target(g, side, order.target)
    command.expect_op(g, order.n * THIRDS, f"A mission of {order.n} ArP")
    g.accept()
    command.spend(g, order.n * THIRDS)
    g.activation.busy = True
    g.forces[side].arp_used += order.n
    g.tracks.raided |= order.target == orders.AIRFIELDS
    standing.alert_british(g)

    chart = g.charts.air_coordination
    modifiers = [
        (flak(g, side, place), "AA"),
        (escort_modifier(g, side), "British fighters" if side is ITALIAN else "no escort"),
    ]
    die = g.die("air-coordination", side)
    limit = chart.limit(die + sum(value for value, _ in modifiers))
    bombing = min(limit, order.n)
    g.tell(
        f"{side.nation} sends {order.n} ArP against {title}: coordination {rolled([die], modifiers)}, "
        f"so {bombing or 'none'} can bomb.",
        *([place] if place else []),
    )
    if bombing:
        opening = f"Bombs on {title}"
        if ship:
            _bomb_ship(g, ship, bombing, opening)
        elif order.target == orders.AIRFIELDS:
            _bomb_airfields(g, bombing, opening)
        elif order.target == orders.PORT:
            bombardment.shell_port(g, bombing, opening)
        else:
            bombardment.shell_land(g, side, place, bombing, opening)
    if limit in chart.lose_one_arp_on_result:
        suffer_loss(g, side)


def _target(g: Game, side: Side, target: str) -> tuple[Place, Piece | None, str]:
    """The target's hex, the ship if it is one, and what to call it."""
    if target == orders.AIRFIELDS:
        if side is BRITISH:
            raise Illegal("Only Italy raids airfields (rule 10.6.1).")
        if g.tracks.airfields_abandoned or not g.forces[BRITISH].arp:
            raise Illegal("The British have no aircraft left on the airfields (rule 10.6.1).")
        if g.tracks.raided:
            raise Illegal("The airfields can be raided only once a turn (rule 10.6.1).")
        return "", None, "the airfields"
    if target == orders.PORT:
        bombardment.expect_port(g, side)
        return g.board.berbera, None, "the port"
    if target in g.board.ground:
        _expect_hex(g, target, "10.3")
        bombardment.expect_land_target(g, side, target)
        return target, None, g.board.name(target)
    for ship in g.forces[side.enemy].ships:
        if ship.counter.spelling == target:
            return ship.place, ship, ship.name
    raise Illegal(f"The enemy has no ship {target} afloat (rule 10.7).")


def _expect_hex(g: Game, place: Place, rule: str) -> None:
    if g.board.is_box(place):
        raise Illegal(f"Aircraft fly only over the map, and {place} is off it (rule {rule}).")


def _bomb_airfields(g: Game, value: int, opening: str) -> None:
    """10.6.1, R82: each BH is a British air loss."""
    hits, working = bombardment.roll_hits(g, ITALIAN, value)
    g.tell(f"{opening}: {working}.")
    if hits and not g.tracks.raid_scored and standing.applicable(g, BRITISH, "airfields").value != "hit":
        g.tell('You may now give up the airfields, for good, with "abandon airfields" when you are due.', to=BRITISH)
    g.tracks.raid_scored |= hits > 0
    for _ in range(hits):
        suffer_loss(g, BRITISH)


def _bomb_ship(g: Game, ship: Piece, value: int, opening: str) -> None:
    """10.7, R84: each full 2 BH is a step; the first damages and the second sinks."""
    hits, working = bombardment.roll_hits(g, ship.side.enemy, value)
    g.tell(f"{opening}: {working}.", ship.place)
    for _ in range(hits // 2):
        back = ship.counter.damaged
        g.tell(f"{ship.name} is {'damaged' if back else 'sunk'}.", ship.place)
        g.score(ITALIAN, 2, "ships")
        if back is None:
            g.forces[BRITISH].ships.remove(ship)
            g.tracks.eliminated.append(ship.id)
            return
        ship.become(msgspec.structs.replace(ship.counter, bombard=back.bombard, aa=back.aa, damaged=None))


def reconnoitre(g: Game, side: Side, order: orders.Recon) -> None:
    """10.8, R51: a roll at or under the terrain's number shows Italy the whole stack."""
    place = order.place
    command.expect_before_combat(g)
    if side is BRITISH:
        raise Illegal("Only Italy has a reconnaissance aircraft (rule 10.8).")
    if g.tracks.reconnoitred:
        raise Illegal("The reconnaissance aircraft has already flown this turn (rule 10.8).")
    _expect_hex(g, place, "10.8")
    if not g.holds(BRITISH, place) and not g.fort(place):
        raise Illegal(f"There is nothing British in {place} to look at (rule 10.8).")
    command.expect_op(g, THIRDS, "Reconnaissance")
    g.accept()
    command.spend(g, THIRDS)
    g.activation.busy = g.tracks.reconnoitred = True
    die, modifier, needed = g.die("reconnaissance", side), g.board.recon_modifier(place), g.board.ground[place].air_reco
    working = (
        f"Reconnaissance over {g.board.name(place)}: {rolled([die], [(modifier, 'route')])}, needing {needed} or less."
    )
    if die + modifier > needed:
        g.tell(f"{working} It sees nothing.", place)
    else:
        g.tell(f"{working} It sees {fog.sight(g, side, place, 'reconnaissance').seen}.", place, to=side,
               others=f"{working} It succeeds.")  # fmt: skip


def abandon_airfields(g: Game, side: Side, order: orders.AbandonAirfields) -> None:
    """10.6.2, R83: Britain gives up the airfields for good."""
    if side is ITALIAN:
        raise Illegal("The airfields are British (rule 10.6).")
    if g.tracks.airfields_abandoned:
        raise Illegal("The airfields are already abandoned (rule 10.6.2).")
    if g.tracks.churchill and not g.tracks.raid_scored:
        raise Illegal(
            "The airfields can be abandoned only once a raid has scored, or Churchill's will is 0 (rule 10.6.2)."
        )
    g.accept()
    g.tracks.airfields_abandoned = True
    g.tell("Britain abandons the airfields.")


def abandon_by_standing_order(g: Game) -> None:
    tracks = g.tracks
    if not tracks.airfields_abandoned and (tracks.raid_scored or not tracks.churchill):
        order = standing.applicable(g, BRITISH, "airfields")
        if (order.value == "hit" and tracks.raid_scored) or (order.value == "will" and not tracks.churchill):
            standing.obeyed(g, BRITISH, order, "abandon them")
            abandon_airfields(g, BRITISH, orders.AbandonAirfields())
