"""Sections 10 to 12 by pointing: all that can be done to one target, with the chances of each."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from pbem.engine.blocks import Block, Notes
from pbem.engine.pointing import Pick, Step
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.counters import ITALIAN
from pbem.games.somaliland.model.state import Piece
from pbem.games.somaliland.model.wording import capitalised, listed
from pbem.games.somaliland.rules import air, attackers, bombardment, command, odds
from pbem.games.somaliland.ui import candidates, questions
from pbem.games.somaliland.ui.candidates import Candidate
from pbem.games.somaliland.ui.pointing import chances
from pbem.games.somaliland.ui.pointing.context import NOBODY, Choice, Keys, PointingContext, expect, key, step


class Target:
    """A place, a ship, the port or the airfields."""

    def __init__(self, ctx: PointingContext, word: str) -> None:
        g = ctx.g
        self._ctx, self._g, self.word = ctx, g, word
        self.ship = next((ship for ship in g.forces[ctx.side.enemy].ships if ship.counter.spelling == word), None)
        self.is_place = word in g.board.ground
        if self.ship:
            self.place, self.name = self.ship.place, self.ship.name
        elif self.is_place:
            self.place, self.name = word, g.board.name(word)
        else:
            self.place, self.name = g.board.berbera if word == orders.PORT else "", f"the {word}"

    def attack(self, units: Sequence[Piece]) -> orders.Attack:
        return orders.Attack(
            self.place, () if self._g.board.is_box(self.place) else candidates.short_names(self._g, units)
        )

    def can_attack(self, units: Sequence[Piece]) -> bool:
        return self.is_place and bool(units) and self._ctx.allows(self.attack(units))

    def able(self, pool: Sequence[Piece]) -> list[Piece]:
        """Those that stand where they could attack it."""
        if not self.is_place or not self._g.holds(self._ctx.side.enemy, self.place):
            return []
        return attackers.able_to_attack(self._g, self.place, pool)

    def best(self, pool: Sequence[Piece]) -> list[Piece]:
        """The strongest attack that is allowed."""
        able = self.able(pool)
        if not able or self._g.board.is_box(self.place):
            return able if self.can_attack(able) else []
        paid = [piece for piece in able if piece.spent]
        parties = [candidates.best_attack(self._g, self.place, able), attackers.strongest(self._g, self.place, paid)]
        parties += [candidates.best_attack(self._g, self.place, here) for here in attackers.by_hex(able).values()]
        return next((party for party in (*parties, *([unit] for unit in able)) if self.can_attack(party)), [])

    def bombard(self, guns: Sequence[Piece]) -> orders.Bombard:
        return orders.Bombard(self.word, candidates.short_names(self._g, guns))

    def batteries(self, pool: Sequence[Piece]) -> list[list[Piece]]:
        """The guns or ships of each hex that can fire at it, as far as the OP go."""
        g = self._g
        near = (p for p in pool if p.counter.bombard and self.place and g.board.distance(self.place, p.place) <= 1)
        paid_for = (candidates.affordable(g, [[gun] for gun in guns]) for guns in bombardment.pools(near))
        return [guns for guns in paid_for if guns and self._ctx.allows(self.bombard(guns))]

    def missions(self) -> list[int]:
        return [n for n in range(air.MOST_ON_A_MISSION, 0, -1) if self._ctx.allows(orders.Air(n, self.word))]

    def can_be_seen(self) -> bool:
        return self.is_place and self._ctx.allows(orders.Recon(self.place))

    def cover(self) -> tuple[int, int]:
        """What the terrain takes off the dice, and a fort off the hits."""
        g = self._g
        if self.ship or not self.place:
            return 0, 0
        fort = g.fort_value(self.place) if self.is_place and self._ctx.side is ITALIAN else 0
        return g.board.ground[self.place].drm, fort


def _pool(ctx: PointingContext) -> list[Piece]:
    return [piece for piece in ctx.own if command.can_act(ctx.g, piece)]


def _targets(ctx: PointingContext) -> list[Target]:
    enemy = ctx.g.forces[ctx.side.enemy]
    places = sorted({*enemy.stacks, *(fort.place for fort in enemy.forts)})
    words = (*places, *(ship.counter.spelling for ship in enemy.ships), orders.PORT, orders.AIRFIELDS)
    return [Target(ctx, word) for word in words]


def _pick(ctx: PointingContext, target: Target, keys: Keys, group: str, units: Sequence[Piece] = ()) -> Pick:
    g, column = ctx.g, None
    if units and (weighed := odds.weigh(g, units, target.place)).defence:
        column = weighed.column
    return Pick(
        capitalised(target.name),
        keys,
        place=target.place if target.is_place else "",
        counter=target.ship.id if target.ship else "",
        cost="" if column is None else g.charts.crt.odds[column],
        group=group,
    )


def picks(ctx: PointingContext) -> Iterator[Pick]:
    """Everything that can be struck or looked at, those within reach of an attack first."""
    pool, distant = _pool(ctx), []
    for target in _targets(ctx):
        keys = ("target", target.word)
        if (units := target.best(pool)) or target.batteries(pool):
            yield _pick(ctx, target, keys, "Attack or bombard", units)
        elif ctx.allows(orders.Air(1, target.word)) or target.can_be_seen():
            distant.append(_pick(ctx, target, keys, "Send aircraft"))
    yield from distant


def within_reach(ctx: PointingContext, group: Sequence[Piece]) -> Iterator[Pick]:
    """What one group can attack or bombard, alone or with help."""
    if ctx.g.activation.free:
        return
    words = candidates.targets_near(ctx.g, ctx.side, group) + [orders.PORT] * any(p.counter.bombard for p in group)
    for target in (Target(ctx, word) for word in words):
        units = target.best(group)
        if not units and (able := target.able(group)):
            helped = target.best(_pool(ctx))
            units = helped if any(piece in helped for piece in able) else []
        guns = [gun for battery in target.batteries(group) for gun in battery]
        if units or guns:
            yield _pick(ctx, target, ("target", target.word, key(units), key(guns)), "Attack or bombard", units)


def target(ctx: PointingContext, word: str, attacking: str = "", firing: str = NOBODY) -> Step:
    """Unless the selection names them, the strongest attack and every battery."""
    g, pool = ctx.g, _pool(ctx)
    expect(found := [each for each in _targets(ctx) if each.word == word])
    aim = found[0]
    units = ctx.pieces(attacking, aim.able(pool)) if attacking else aim.best(pool)
    expect(not units or aim.can_attack(units))
    if units and g.board.is_box(aim.place):
        units = aim.best(pool)
    batteries, missions = aim.batteries(ctx.pieces(firing, pool) or pool), aim.missions()
    choices: list[Choice] = [*ctx.offers(_candidates(ctx, aim, units, batteries, missions))]
    expect(choices)
    preview: list[Block] = []
    prompt = f"Choose how to strike at {aim.name}."
    if units:
        answer = questions.answer(g, ctx.side, orders.Odds(aim.place, candidates.short_names(g, units)))
        preview += sorted(answer, key=lambda block: block.title != questions.RESULTS)
        changes = [] if g.board.is_box(aim.place) else list(_attackers(ctx, aim, units, firing))
        choices += changes
        prompt = (
            f"Attack on {aim.name}: {_odds(ctx, aim, units)}."
            + " Pick units to add them or leave them out." * bool(changes)
        )
    preview += chances_at(ctx, aim, batteries, missions)
    return step(prompt, choices, preview=preview, marked=(aim.place, *(unit.place for unit in units)))


def _odds(ctx: PointingContext, aim: Target, units: Sequence[Piece]) -> str:
    g, stack = ctx.g, ctx.g.forces[ctx.side.enemy].stacks[aim.place]
    weighed = odds.weigh(g, units, aim.place)
    if stack.hides_pieces and stack.zoc:
        return f"{weighed.attack} against {f'{weighed.defence} or more' if weighed.defence else 'a hidden strength'}"
    if not weighed.defence:
        return "no combat unit defends it"
    column = "too low" if weighed.column is None else g.charts.crt.odds[weighed.column]
    return f"{weighed.attack} against {weighed.defence}, odds {column}"


def _candidates(
    ctx: PointingContext,
    aim: Target,
    units: Sequence[Piece],
    batteries: Sequence[Sequence[Piece]],
    missions: Sequence[int],
) -> Iterator[Candidate]:
    g, there = ctx.g, (aim.place,) if aim.place else ()
    if units:
        yield Candidate(
            aim.attack(units), f"Attack {aim.name} with {ctx.title(units)}", there, candidates.price(g, units)
        )
    for guns in batteries:
        yield Candidate(
            aim.bombard(guns), f"Bombard {aim.name} with {ctx.title(guns)}", there, candidates.price(g, guns)
        )
    for n in missions:
        yield Candidate(orders.Air(n, aim.word), f"Bomb {aim.name} with {n} air point{'s' * (n > 1)}", there, f"{n} OP")
    if aim.is_place:
        yield Candidate(orders.Recon(aim.place), f"Reconnoitre {aim.name}", there, "1 OP")


def _attackers(ctx: PointingContext, aim: Target, units: Sequence[Piece], firing: str) -> Iterator[Pick]:
    def keys(party: Sequence[Piece]) -> Keys | None:
        return ("target", aim.word, key(party), firing) if aim.can_attack(party) else None

    able = aim.able(_pool(ctx))
    yield from ctx.toggles(units, ([piece] for piece in able), keys, "Who attacks")
    hexes = attackers.by_hex(able)
    for place, here in hexes.items() if len(hexes) > 1 else ():
        if (party := aim.best(here)) != units and (alone := keys(party)):
            yield Pick(f"Only from {ctx.g.board.name(place)}", alone, group="Who attacks")


def chances_at(
    ctx: PointingContext, aim: Target, batteries: Sequence[Sequence[Piece]], missions: Sequence[int]
) -> list[Block]:
    g, side = ctx.g, ctx.side
    flak = air.flak(g, side, aim.place)
    modifier = flak + air.escort_modifier(g, side)
    rows = [(ctx.title(guns), chances.of_guns(g, bombardment.value_of(guns), *aim.cover())) for guns in batteries]
    rows += [(f"{n} ArP", chances.of_aircraft(g, n, modifier, *aim.cover())) for n in missions]
    notes = [_effect(aim)] if rows else []
    if missions:
        risk = chances.percent(chances.of_air_loss(g, modifier))
        notes.append(f"Aircraft meet AA of {flak}, and the chance of an air loss is {risk}.")
    if rows and (hidden := _unknowns(ctx, aim, bool(missions))):
        notes.append(f"Not counted: {listed(hidden)}.")
    if aim.can_be_seen():
        sees = sum(die + g.board.recon_modifier(aim.place) <= g.board.ground[aim.place].air_reco for die in odds.FACES)
        notes.append(
            f"The chance that reconnaissance sees it all is {chances.percent(Fraction(sees, len(odds.FACES)))}."
        )
    return [*chances.table(rows), *([Notes("Guns and aircraft", tuple(notes))] if notes else [])]


def _effect(aim: Target) -> str:
    if aim.is_place:
        return "Each bombardment hit (BH) costs the stack 1 MP, and helps an attack on it by 1, until the turn ends."
    if aim.ship:
        return "2 bombardment hits (BH) at once damage a ship or sink a damaged one, and 4 sink any."
    if aim.word == orders.PORT:
        return "2 bombardment hits (BH) at once damage the port or destroy a damaged one, and 4 destroy it outright."
    return "Each bombardment hit (BH) is a British air loss."


def _unknowns(ctx: PointingContext, aim: Target, flying: bool) -> list[str]:
    stack = ctx.g.forces[ctx.side.enemy].stacks.get(aim.place)
    fort = ctx.g.fort(aim.place) if aim.is_place and ctx.side is ITALIAN else None
    hidden = ["any AA that the stack hides"] * bool(flying and stack and stack.hides_pieces)
    return hidden + ["the face-down fort"] * bool(fort and fort.face_down)
