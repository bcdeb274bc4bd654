"""The orders suggested to the side that is due. They are worked out, and tried, on what that side knows."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from operator import attrgetter

from msgspec.structs import replace

from pbem.engine.contract import Offer
from pbem.engine.errors import Refusal
from pbem.engine.forms import write
from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, spelled
from pbem.games.somaliland.model.state import Piece, Stage
from pbem.games.somaliland.model.wording import counted, named, op
from pbem.games.somaliland.rules import (
    activation,
    columns,
    combat,
    command,
    defence,
    defensive_fire,
    evacuation,
    losses,
    reinforcements,
    retreat,
    sequence,
    setup,
    standing,
)
from pbem.games.somaliland.ui import candidates
from pbem.games.somaliland.ui.candidates import Candidate, short_names, title
from pbem.games.somaliland.ui.order_warnings import OrderWarnings


class OfferBuilder:
    """Turns candidates into offers for the side that is due, by trying each against the rules."""

    def __init__(self, g: Game, side: Side) -> None:
        self.g, self.side = g, side
        self.warnings = OrderWarnings(g, side)

    def allows(self, order: Order) -> bool:
        return sequence.allows(self.g, self.side, order)

    def offer(self, candidate: Candidate) -> Offer:
        """The offer of a candidate that is known to be legal."""
        order, warnings = candidate.order, self.warnings
        final = (
            warnings.may_reveal(candidate.movers, candidate.places[1:])
            if candidate.movers
            else warnings.stops_undo(order)
        )
        return Offer(write(order), candidate.label, candidate.places, candidate.cost, final, warnings.warning(order))

    def offers(self, proposed: Iterable[Candidate]) -> list[Offer]:
        """The offers of the candidates that the rules allow, each order once."""
        found: dict[Order, Offer] = {}
        for candidate in proposed:
            if candidate.order not in found and self.allows(candidate.order):
                found[candidate.order] = self.offer(candidate)
        return list(found.values())

    def suggestions(self) -> list[Offer]:
        """The answers to the question now open."""
        return self.offers(_CANDIDATES[self.g.step.stage](self.g, self.side))


def offers(g: Game, side: Side) -> list[Offer]:
    """Every offer. Orders that advance the game come first and last, and those that cost nothing in between."""
    proposed = (*_CANDIDATES[g.step.stage](g, side), *_free(g, side), done(g, side))
    found = OfferBuilder(g, side).offers(proposed)
    if all(offer.line == "done" or offer.line.split()[0] in _FREE_VERBS for offer in found):
        found.sort(key=lambda offer: offer.line != "done")
    return found


_FREE_VERBS = ("set", "unset", "next", "top", "abandon", "land", "column")
_NOT_IN_MAIL = ("set", "unset", "next", "top")


def for_mail(g: Game, side: Side, offered: Sequence[Offer]) -> list[Offer]:
    """The examples for mail: no standing orders or `top`, and an `activate` that ends phase A and saves a mail."""
    examples = []
    for hq in command.hqs(g) if side is ITALIAN and g.step.stage is Stage.ADMIN else ():
        with suppress(Refusal):
            activation.from_admin(g, order := orders.Activate(hq.counter.spelling))
            examples.append(Offer(write(order), f"End the administration, and activate {hq.name}", (hq.place,), "1 SP"))
    examples += [_by_destination(g, side, offer) for offer in offered if offer.line.split()[0] not in _NOT_IN_MAIL]
    verbs = [example.line.split()[0] for example in examples]
    if "move" in verbs and "attack" not in verbs and not g.activation.free:
        first = examples[at := verbs.index("move")]
        examples[at] = replace(first, label=f'{first.label}. Beside an enemy, "attack HEX with UNITS" can follow')
    return examples


def _by_destination(g: Game, side: Side, offer: Offer) -> Offer:
    """A move as it is easiest to vary by hand: `move XIV to 0211`."""
    order = g.components.vocabulary.grammar.parse(offer.line)
    if isinstance(order, orders.Move) and OfferBuilder(g, side).allows(
        short := orders.MoveTo(order.units, order.path[-1])
    ):
        return replace(offer, line=write(short))
    return offer


def done(g: Game, side: Side) -> Candidate:
    stage = g.step.stage
    label = {
        Stage.SETUP: "Finish the set-up",
        Stage.ADMIN: "Finish the administration, and go on to the activations",
        Stage.OOS_MOVES: "Finish moving",
        Stage.EVACUATION: "Make the evacuation final" if g.step.committed else "Do not evacuate this turn",
        Stage.EMBARK: "Embark nobody",
    }.get(stage, "End the activation")
    if stage is Stage.ACTIONS and g.activation.thirds:
        label += f", losing {op(g.activation.thirds)}"
    return Candidate(orders.Done(), label)


def _setting_up(g: Game, side: Side) -> Iterator[Candidate]:
    force = g.forces[side]
    if force.waiting:
        yield Candidate(orders.SetupDefault(), "Use the suggested set-up")
    else:
        yield done(g, side)
    hqs = [piece for piece in by_rank(force.land()) if piece.is_hq]
    movable = [piece for piece in by_rank(force.pieces()) if not setup.line_of(g, piece).at]
    for group in candidates.groups_of(force.waiting or movable)[:3]:
        piece = group[0]
        if side is ITALIAN and not piece.is_hq:
            continue
        if place := next((p for p in setup.places_for(g, piece) if p != piece.place), None):
            yield Candidate(
                orders.PlaceUnits(spelled([piece]), place), f"Put {piece.name} in {g.board.name(place)}", (place,)
            )
    for hq in hqs[:1] if g.components.free else ():
        elsewhere = [group for group in candidates.groups_of(movable) if group[0].place != hq.place]
        for group in [group for group in elsewhere if not group[0].is_hq][:1]:
            yield Candidate(
                orders.Assign(short_names(g, group), hq.counter.spelling), f"Give {title(g, group)} to {hq.name}"
            )


def _administering(g: Game, side: Side) -> Iterator[Candidate]:
    if side is BRITISH:
        yield done(g, side)
        for piece in by_rank(g.forces[side].land()):
            if piece.is_battalion:
                yield Candidate(
                    orders.Split(piece.counter.spelling), f"Split {piece.name} into companies", (piece.place,)
                )
    else:
        for body in (*reinforcements.arrivals_due(g), reinforcements.heavy_guns_waiting(g)):
            places = reinforcements.places_for(g, body) if body else []
            for place in sorted(places, key=lambda place: g.board.distance(g.board.berbera, place))[:2]:
                yield Candidate(
                    orders.PlaceUnits(spelled(body), place), f"Bring in {title(g, body)} at {place}", (place,)
                )
    yield from admin_orders(g, side)


def admin_orders(g: Game, side: Side) -> Iterator[Candidate]:
    """The orders of the administration that need no place."""
    if side is BRITISH:
        yield done(g, side)
    else:
        for lost in columns.leaderless(g):
            for hq in columns.available_hqs(g):
                label = f"Give the troops of {g.components.counters[lost].name} to {hq.name}"
                yield Candidate(orders.AssignColumn(lost.lower(), hq.counter.spelling), label, (hq.place,))
        # `activate` is not offered here: whether it runs on or is returned depends on British standing orders.
        yield done(g, side)
        yield Candidate(orders.BuySp(), "Buy a die of SP", cost="1 VP")
        yield Candidate(orders.Repair(), f"Repair a die of aircraft ({g.forces[side].arp_used} ArP used)", cost="1 SP")
    yield Candidate(orders.BuyAir(), "Buy an air point", cost="1 VP")


def _choosing(g: Game, side: Side) -> Iterator[Candidate]:
    for hq in command.hqs(g):
        yield Candidate(orders.Activate(hq.counter.spelling), f"Activate {hq.name}", (hq.place,), "1 SP")
    yield Candidate(orders.Pass(), "Pass: end the turn")


def _firing(g: Game, side: Side) -> Iterator[Candidate]:
    able = defensive_fire.firers(g, side)
    yield Candidate(orders.FireAll(), f"Fire with {named(able)}")
    for gun in able:
        for origin in g.combat.origins if len(able) > 1 or len(g.combat.origins) > 1 else ():
            salvo = orders.Salvo(spelled([gun]), origin)
            yield Candidate(orders.Fire((salvo,)), f"Fire with {gun.name} alone, at {origin}", (origin,))
    yield Candidate(orders.NoFire(), "Hold your fire")


def _defending(g: Game, side: Side) -> Iterator[Candidate]:
    units, _ = losses.owed(g, side)
    attacker, defender = retreat.hits_if_held(g)
    picks = losses.spread(units, defender)
    label = f"Hold: you take {defender} CH and the attacker {attacker}{losses.outcome(g, side, picks)}"
    yield Candidate(orders.Hold(spelled(picks) if len(units) > 1 else ()), label, (g.combat.place,))
    for outstanding in retreat.choice_points(g):
        if plan := defence.best_plan(g, side, outstanding, standing.StandingOrder("path", ("risky",))):
            label = (
                f"Retreat {counted(len(plan.path), 'hex')} to {g.board.name(plan.path[-1])}: "
                f"you take {len(plan.picks)} CH{' and more for ZoC,' if plan.zoc_hits else ''} "
                f"and the attacker {retreat.attacker_hits_before(g, outstanding)}{losses.outcome(g, side, plan.picks)}"
            )
            yield Candidate(orders.Retreat(plan.path, spelled(plan.picks)), label, plan.path)


def _losing(g: Game, side: Side) -> Iterator[Candidate]:
    units, hits = losses.owed(g, side)
    ways = {"Spread the hits so as to lose least": losses.spread(units, hits)}
    ways |= {f"{unit.name} takes the hits first": losses.spread(units, hits, [unit.id]) for unit in units[:4]}
    for label, picks in ways.items():
        yield Candidate(orders.Lose(spelled(picks)), label + losses.outcome(g, side, picks))


def _advancing(g: Game, side: Side) -> Iterator[Candidate]:
    place = g.combat.place
    for unit in sorted(combat.may_advance(g), key=lambda unit: -unit.strength)[:4]:
        yield Candidate(
            orders.Advance(unit.counter.spelling), f"Advance {unit.name} (strength {unit.strength})", (place,)
        )
    yield Candidate(orders.Stay(), "Do not advance")


def coastal_column(g: Game, chosen: Sequence[Piece] = ()) -> Candidate:
    """The column of the chosen units, filled up with others, Europeans first."""
    others = [unit for unit in columns.candidates(g) if unit not in chosen]
    missing = max(g.components.scenario.coastal_column.units - len(chosen), 0)
    units = by_rank([*chosen, *sorted(others, key=lambda unit: not unit.counter.european)[:missing]])
    return Candidate(orders.FormCoastal(spelled(units)), f"Form the coastal column with {named(units)}")


def _coastal(g: Game, side: Side) -> Iterator[Candidate]:
    yield coastal_column(g)
    yield Candidate(orders.NoCoastal(), "Form no coastal column", cost="1 VP")


def _evacuating(g: Game, side: Side) -> Iterator[Candidate]:
    yield done(g, side) if g.step.committed else Candidate(orders.Evacuate(), "Declare the evacuation")
    yield Candidate(orders.NoEvacuation(), "Do not evacuate this turn")


def _embarking(g: Game, side: Side) -> Iterator[Candidate]:
    for units in (evacuation.best(g), evacuation.can_embark(g)[: evacuation.capacity(g)]):
        if units:
            yield Candidate(orders.Embark(spelled(units)), f"Embark {named(units)}", (g.board.berbera,))
    yield Candidate(orders.EmbarkNone(), "Embark nobody")


def _free(g: Game, side: Side) -> Iterator[Candidate]:
    """The orders that are open at any decision."""
    force = g.forces[side]
    stacks = [force.stacks[place] for place in sorted(force.stacks)]
    buried = [piece for stack in stacks for piece in stack.pieces if piece.fights and piece.id != stack.top]
    if piece := min(buried, key=attrgetter("strength"), default=None):
        yield candidates.on_top(piece)
    if side is BRITISH:
        yield Candidate(orders.AbandonAirfields(), "Abandon the airfields")
        yield Candidate(orders.LandGun(), "Land Hobart's gun", (g.board.berbera,))
    elif g.components.free:
        for group in [group for group in candidates.groups_of(force.land()) if len(group) > 2][:1]:
            label = f"Give {title(g, group)} to Passerone"
            yield Candidate(orders.Column(short_names(g, group), group[0].place), label, (group[0].place,))
    if all(standing.applicable(g, side, topic).asks for topic in standing.topics_in(g, side)):
        yield Candidate(orders.Unset("all"), "Go back to the default standing orders")
    else:
        yield Candidate(orders.Set("all", (standing.ASK,)), "Be asked every question (a slower game)")
    if force.queued:
        yield Candidate(orders.NextClear(), "Drop your queued orders")
    elif side is BRITISH and g.step.stage is Stage.ACTIONS and g.tracks.churchill > 1:
        yield Candidate(orders.Next(orders.BuyAir()), "Buy an air point next turn", cost="1 VP")


_CANDIDATES: Mapping[Stage, Callable[[Game, Side], Iterator[Candidate]]] = {
    Stage.SETUP: _setting_up,
    Stage.ADMIN: _administering,
    Stage.CHOOSE_HQ: _choosing,
    Stage.ACTIONS: candidates.for_activation,
    Stage.CONTACT: candidates.going_on,
    Stage.FIRE: _firing,
    Stage.DEFEND: _defending,
    Stage.LOSSES: _losing,
    Stage.ADVANCE: _advancing,
    Stage.COASTAL: _coastal,
    Stage.OOS_MOVES: candidates.for_activation,
    Stage.EVACUATION: _evacuating,
    Stage.EMBARK: _embarking,
}
