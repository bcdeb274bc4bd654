"""The warnings on a legal order: whether undo stops at it, and what it leaves undone.

Both follow from what the side knows. Where a secret decides, undo is taken to stop.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise

import msgspec

from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, find
from pbem.games.somaliland.model.state import THIRDS, Piece, Stage
from pbem.games.somaliland.model.wording import op
from pbem.games.somaliland.rules import (
    activation,
    air,
    command,
    fog,
    movement,
    natives,
    paths,
    recovery,
    stacks,
    standing,
    supply,
)
from pbem.games.somaliland.ui import candidates

_FINAL = frozenset((
    orders.Done, orders.BuySp, orders.Repair, orders.Activate, orders.Pass, orders.Bombard, orders.Air, orders.Recon,
    orders.Transfer, orders.Attack, orders.Fire, orders.FireAll, orders.NoFire, orders.Hold, orders.Retreat,
    orders.FormCoastal, orders.NoCoastal, orders.NoEvacuation, orders.Embark, orders.EmbarkNone,
))  # fmt: skip
"""These roll a die, open a stack or give up the turn."""


class OrderWarnings:
    def __init__(self, g: Game, side: Side) -> None:
        self._g = g
        self._side = side
        self._enemy = g.forces[side.enemy].stacks
        self._hidden_forts = [fort.place for fort in g.forces[side.enemy].forts if fort.face_down]
        self._by_hidden_forts = self._around(self._hidden_forts)

    def stops_undo(self, order: Order) -> bool:
        g, side = self._g, self._side
        if type(order) in _FINAL:
            return True
        match order:
            case orders.Move(units, path):
                return self.may_reveal([p for p in find(g, side, units) if movement.can_move(g, p)], path)
            case orders.Go(path) if march := g.activation.march:
                return self.may_reveal(g.on_map(side, march.pieces), path or march.ahead)
            case orders.Advance(unit):
                return self.may_reveal(find(g, side, [unit]), [g.combat.place])
            case orders.Lose():
                engaged = g.on_map(side, g.combat.attackers)
                return side is not g.combat.side or (
                    standing.applicable(g, side, "advance", g.combat.place, engaged).value == "always"
                    and any(self.may_reveal([unit], [g.combat.place]) for unit in engaged)
                )
            case orders.PlaceUnits(_, place):
                return g.step.stage is Stage.ADMIN and place in self._by_hidden_forts
        return False

    def may_reveal(self, group: Sequence[Piece], path: Sequence[Place]) -> bool:
        """Whether a move may roll a die or show something: at the bypass, by natives or forts, or with scouts."""
        g = self._g
        if group[0].is_ship:
            return False
        if paths.is_bypass(g, group, path[-1]):
            return True
        if not self._by_hidden_forts.isdisjoint(path) and any(piece.is_ground for piece in group):
            return True
        if not self._by_suspects.isdisjoint(path) and not all(piece.is_native for piece in group):
            steps = pairwise((group[0].place, *path))
            if any(not self._suspects.isdisjoint(natives.newly_near(g, *step)) for step in steps):
                return True
        scouts = [msgspec.structs.replace(piece, place=path[-1]) for piece in group if natives.is_scout(piece)]
        return bool(scouts) and any(not natives.in_sight(g, scout).isdisjoint(self._unscouted) for scout in scouts)

    def warning(self, order: Order) -> str:
        finishes = self._g.step.stage if type(order) is orders.Done else None
        if type(order) is orders.Attack:
            return self._before_combat(order)
        if type(order) is orders.Pass or finishes is Stage.OOS_MOVES:
            return self._cut_off("This ends your turn")
        if finishes is Stage.ACTIONS:
            return f"{self._unspent()} {self._after_activation()}".strip()
        return "" if self._g.errata.stacks_keep_order else self._new_tops(order)

    def _new_tops(self, order: Order) -> str:
        """R44: revision 1 sorts a stack that moves or has been set up, which can show a buried unit."""
        g, side = self._g, self._side
        if isinstance(order, orders.Move | orders.MoveTo):
            groups = [movement.movers(g, side, order.units)]
        elif isinstance(order, orders.Done) and g.step.stage is Stage.SETUP:
            groups = [stack.pieces for _, stack in sorted(g.forces[side].stacks.items())]
        else:
            return ""
        return " ".join(
            f'This puts {new.name} on top of its stack, unless you first send "top {old.counter.spelling}".'
            for old, new in filter(None, (stacks.change_if_sorted(g, group) for group in groups))
        )

    def _before_combat(self, order: orders.Attack) -> str:
        g = self._g
        if g.activation.fighting:
            return ""
        units = find(g, self._side, order.units, lambda piece: command.can_act(g, piece))
        left = g.activation.thirds - command.cost(g, units)
        if not self._can_spend(left, units):
            return ""
        return f"This leaves {op(left)} unspent, and after an attack nothing can move, bombard or fly."

    def _unspent(self) -> str:
        g, side = self._g, self._side
        left = g.activation.thirds
        if g.activation.fighting:
            useful = left > 0 and any(candidates.attacks(g, side, candidates.usable(g, side)))
        else:
            useful = self._can_spend(left)
        return f"This leaves {op(left)} unspent, and OP cannot be saved." if useful else ""

    def _can_spend(self, thirds: int, busy: Sequence[Piece] = ()) -> bool:
        g, side = self._g, self._side
        if thirds >= THIRDS and air.available(g, side) and not set(self._enemy) <= set(g.board.boxes):
            return True
        if thirds >= THIRDS and any(piece not in busy for piece in recovery.can_rally(g, side)):
            return True
        return thirds > 0 and any(
            0 < command.cost(g, [piece]) <= thirds and piece not in busy and command.can_act(g, piece)
            for piece in g.forces[side].pieces()
        )

    def _after_activation(self) -> str:
        if not activation.eligible(self._g):
            return self._cut_off("This is your last activation of the turn")
        return self._cut_off("If Italy passes, this is your last activation") if self._side is BRITISH else ""

    def _cut_off(self, occasion: str) -> str:
        g, lines = self._g, supply.Lines(self._g, self._side)
        failing = by_rank(filter(lines.why_cut, g.forces[self._side].land()))
        if not failing:
            return ""
        at_best = supply.Lines(fog.at_best(g, self._side), self._side)
        unable = "cannot" if all(map(at_best.why_cut, failing)) else "may be unable to"
        return f"{occasion}, and {candidates.title(g, failing)} {unable} trace supply."

    def _around(self, places: Collection[Place]) -> set[Place]:
        """The places, and all their neighbours."""
        return set(places).union(*map(self._g.board.neighbours.__getitem__, places))

    @cached_property
    def _unscouted(self) -> list[Place]:
        now, hiding = self._g.activation, [place for place, stack in self._enemy.items() if stack.hides_pieces]
        return [] if now.free else [p for p in (*hiding, *self._hidden_forts) if p not in now.scouted]

    @cached_property
    def _by_suspects(self) -> set[Place]:
        return self._around(self._suspects)

    @cached_property
    def _suspects(self) -> set[Place]:
        return natives.suspected(self._g, self._side, self._enemy)
