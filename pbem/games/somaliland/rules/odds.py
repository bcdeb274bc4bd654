"""Section 12.1: the column and the modifiers of a combat."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, Kind, Mode, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank
from pbem.games.somaliland.model.state import Piece
from pbem.games.somaliland.model.wording import named
from pbem.games.somaliland.rules import stacking

FACES = range(1, 7)
_OPEN_TO_ARMOUR = ("clear", "coast", "hill")


@dataclass(frozen=True)
class CombatOdds:
    """The strengths, column and modifiers of one attack."""

    attack: int
    defence: int
    column: int | None
    """None when the odds are too low to attack."""
    modifiers: tuple[tuple[int, str], ...]
    fort: int

    @property
    def drm(self) -> int:
        return sum(value for value, _ in self.modifiers)

    def result(self, g: Game, die: int) -> tuple[int, int]:
        """The attacker's and the defender's CH. 9.6, R72: a fort takes its value off the defender's."""
        assert self.column is not None
        attacker, defender = g.charts.crt.result(self.column, die + self.drm)
        return attacker, max(defender - self.fort, 0)


@cache
def dice_totals(dice: int) -> Counter[int]:
    """In how many ways that many dice make each total."""
    if not dice:
        return Counter([0])
    ways: Counter[int] = Counter()
    for total, count in dice_totals(dice - 1).items():
        ways.update({total + face: count for face in FACES})
    return ways


def defenders(g: Game, side: Side, place: Place) -> list[Piece]:
    """R98: the pieces that defend the place. Those that retreated there in this activation take no part."""
    fugitives = g.activation.fugitives if g.state.activation else []
    return [piece for piece in g.at(place, side) if piece.id not in fugitives]


def weigh(g: Game, attackers: Sequence[Piece], place: Place) -> CombatOdds:
    """12.1, R92, R95, R96: works out the odds and modifiers of an attack."""
    side = attackers[0].side
    defending = defenders(g, side.enemy, place)
    attack = stacking.strength(attackers)
    defence = stacking.strength(stacking.within_limit(g, place, defending))
    ground = g.board.ground[place]
    modifiers = (
        *(party.support() for party in _parties(g, attackers, defending, place)),
        (-ground.drm, "terrain"),
        (max((piece.bh for piece in defending if piece.is_ground), default=0), "defender's BH"),
        (-max(piece.bh for piece in attackers), "attacker's BH"),
    )
    return CombatOdds(
        attack,
        defence,
        g.charts.crt.column(attack, defence),
        tuple(modifier for modifier in modifiers if modifier[0]),
        g.fort_value(place) if side.enemy is BRITISH else 0,
    )


def cancelled_support(g: Game, attackers: Sequence[Piece], place: Place) -> Iterator[str]:
    """A sentence for each piece that would give its side better support than it gets, saying why it does not."""
    for party in _parties(g, attackers, defenders(g, attackers[0].side.enemy, place), place):
        given = abs(party.support()[0])
        for piece in by_rank(party.pieces):
            if piece.counter.support > given:
                yield f"{piece.name} gives no support: {party.why_no_support(piece)}."


@dataclass(frozen=True)
class _Party:
    """The attackers or the defenders, with what decides their support."""

    pieces: Sequence[Piece]
    opposed_by: Sequence[Piece]
    """Every enemy piece in the hexes that they fight against."""
    attacked_terrain: str | None
    """None for the defenders."""

    def support(self) -> tuple[int, str]:
        """12, R96: the best single factor that counts, as a modifier."""
        able = (piece for piece in self.pieces if piece.counter.support and not self.why_no_support(piece))
        if best := max(able, key=lambda piece: piece.counter.support, default=None):
            return best.counter.support * (1 if self.attacked_terrain else -1), f"support of {best.name}"
        return 0, ""

    def why_no_support(self, piece: Piece) -> str | None:
        """R63, R69, R70: why it gives no support. A gun cancels a vehicle's even when spent or unsupplied."""
        armoured = piece.counter.kind is Kind.ARMOUR
        if piece.oos:
            return "it is out of supply (rule 8.3)"
        if armoured and not self.attacked_terrain:
            return "armour never supports a defence (rule 9.2)"
        if armoured and self.attacked_terrain not in _OPEN_TO_ARMOUR:
            return f"armour cannot support an attack on {self.attacked_terrain} terrain (rule 9.2)"
        if armoured or piece.counter.move in (Mode.MOTORISED, Mode.TRACKED):
            if guns := [enemy for enemy in self.opposed_by if enemy.counter.at or enemy.counter.bombard]:
                return f"it is a vehicle, and faces the anti-tank fire of {named(by_rank(guns))} (rule 9.3)"
        return None


def _parties(g: Game, attackers: Sequence[Piece], defending: Sequence[Piece], place: Place) -> tuple[_Party, _Party]:
    origins = dict.fromkeys(piece.place for piece in attackers)
    attacking_stacks = [piece for origin in origins for piece in g.at(origin, attackers[0].side)]
    return _Party(attackers, defending, g.board.ground[place].terrain), _Party(defending, attacking_stacks, None)
