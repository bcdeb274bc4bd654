"""Section 12.3 by standing order: how `defend`, `path` and `losses` answer for a defender."""

from collections.abc import Sequence
from dataclasses import dataclass

from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import HARD, SOFT, Piece, Stage
from pbem.games.somaliland.model.wording import counted
from pbem.games.somaliland.rules import disclosure, losses, retreat, stacking, standing, zoc
from pbem.games.somaliland.rules.paths import Path
from pbem.games.somaliland.rules.standing import StandingOrder

_SAVE, _SAFE = StandingOrder("defend", ("save",)), StandingOrder("path", ("safe",))


@dataclass(frozen=True)
class RetreatPlan:
    """A retreat that the defender could make."""

    path: Path
    picks: Sequence[Piece]
    """Who takes the CH that come first."""
    zoc_hits: int
    """The ZoC hits on the way, counting a hard ZoC's die as 1."""


def begin(g: Game, side: Side) -> None:
    """Holds or retreats by the defender's standing orders, or asks if they do not settle it."""
    if not retreat.is_possible(g):
        retreat.stand(g, side)
        return
    place = g.combat.place
    stack = g.at(place, side)
    farthest = max(retreat.limit(g, piece, stack) for piece in stack)
    disclosure.inspect_around(g, side, place, min(g.combat.defender_hits, farthest))
    order = standing.applicable(g, side, "defend", place, stack)
    way = standing.applicable(g, side, "path", place, stack)
    if order.asks:
        g.ask(Stage.DEFEND, side)
        return
    holds = _holds(g, order)
    plan = None if holds else _retreat_for(g, side, order, way)
    if holds or (plan is None and order.value == "save" and not _is_misdirected(g, side, order, way)):
        standing.obeyed(g, side, order, "hold")
        retreat.stand(g, side)
        return
    units, _ = losses.owed(g, side)
    if plan is None or way.asks or losses.by_standing_order(g, place, units, len(plan.picks)) is None:
        g.ask(Stage.DEFEND, side)
        return
    standing.obeyed(g, side, order, f'retreat after {counted(len(plan.picks), "hit")}, by "{way}"')
    losses.credit_standing_order(g, place, units, plan.picks)
    retreat.withdraw(g, side, plan.path, plan.picks)


def retreat_unless_told(g: Game, side: Side) -> RetreatPlan | None:
    """The retreat for a player out of time: by his standing orders, and by the defaults where those ask or fail."""
    place = g.combat.place
    order, way = (standing.applicable(g, side, topic, place, g.at(place, side)) for topic in ("defend", "path"))
    order = _SAVE if order.asks else order
    if _holds(g, order):
        return None
    return (None if way.asks else _retreat_for(g, side, order, way)) or _retreat_for(g, side, order, _SAFE)


def is_stronghold(g: Game) -> bool:
    """Whether the British are defending Berbera or a fort."""
    combat = g.combat
    return combat.side.enemy is BRITISH and (combat.place == g.board.berbera or g.fort(combat.place) is not None)


def _holds(g: Game, order: StandingOrder) -> bool:
    if order.value == "save":
        return (is_stronghold(g) and not order.scope) or not _loses_a_unit(g, retreat.hits_if_held(g)[1])
    if order.value == "take":
        return int(order.arguments[0]) > g.combat.defender_hits - retreat.choice_points(g)[-1]
    return order.value == "hold"


def _is_misdirected(g: Game, side: Side, order: StandingOrder, way: StandingOrder) -> bool:
    """Whether only the hexes that `via` names stand in the way. That order cannot be obeyed, so the owner is asked."""
    return way.value == "via" and _retreat_for(g, side, order, _SAFE) is not None


def _picks(g: Game, hits: int) -> list[Piece]:
    units, _ = losses.owed(g, g.combat.side.enemy)
    return losses.by_standing_order(g, g.combat.place, units, hits) or losses.spread(units, hits)


def _loses_a_unit(g: Game, hits: int) -> bool:
    picks = _picks(g, hits)
    return any(picks.count(unit) >= unit.strength for unit in picks)


def _retreat_for(g: Game, side: Side, order: StandingOrder, way: StandingOrder) -> RetreatPlan | None:
    hits, choice_points = g.combat.defender_hits, retreat.choice_points(g)
    if order.value == "save":
        choice_points.reverse()
    elif order.value == "take":
        choice_points = [outstanding for outstanding in choice_points if hits - outstanding >= int(order.arguments[0])]
    for outstanding in choice_points:
        plan = best_plan(g, side, outstanding, way)
        if plan and (order.value != "save" or not _loses_a_unit(g, len(plan.picks) + plan.zoc_hits)):
            return plan
    return None


def best_plan(g: Game, side: Side, outstanding: int, way: StandingOrder) -> RetreatPlan | None:
    """The best retreat that abandons nothing: fewest hard ZoC, then soft; nearest the goal; lowest hex numbers."""
    picks = _picks(g, g.combat.defender_hits - outstanding)
    going = retreat.survivors(g, picks)
    if any(retreat.limit(g, piece, going) < outstanding for piece in going):
        return None
    goal = way.arguments[0] if way.value == "toward" else _home(g, going[0])
    via = way.arguments if way.value == "via" else ()
    zones = {place: zone for place, zone in zoc.field(g, side).items() if not zoc.has_friend(g, side, place)}

    to_go = g.board.distances(goal)

    def rank(path: Path) -> tuple[int, int, int, Path]:
        entered = [zones.get(place) for place in path]
        return entered.count(HARD), entered.count(SOFT), to_go[path[-1]], path

    for hard, soft, _, path in sorted(map(rank, retreat.paths_of(g, outstanding))):
        permitted = way.value == "risky" or way.asks or all(zones.get(p) is not HARD for p in path[len(via) :])
        if (
            permitted
            and path[: len(via)] == via[: len(path)]
            and not any(retreat.why_not_follow(g, piece, going, path, outstanding) for piece in going)
            and stacking.has_room(g, path[-1], going)
        ):
            return RetreatPlan(path, picks, hard + soft)
    return None


def _home(g: Game, piece: Piece) -> Place:
    """Berbera, or where the piece's column came onto the map."""
    return g.board.berbera if piece.side is BRITISH else g.tracks.entries.get(piece.column, g.board.special.entry_box)
