"""The facts that an `if` can test, and the decisions that a plan's steps can be for."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

from pbem.engine.contract import View
from pbem.engine.errors import Illegal, Malformed, OutOfTurn
from pbem.engine.forms import form_of
from pbem.engine.orders import Term
from pbem.engine.planning import ConditionFact, DecisionKind, Situation
from pbem.games.somaliland import orders
from pbem.games.somaliland.model import names
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import THIRDS, Piece, Stage
from pbem.games.somaliland.model.vocabulary import key
from pbem.games.somaliland.rules import air, sequence

_PHASES = {"set-up": 0, "A": 1, "B": 2, "C": 3}
_DECISIONS = {
    Stage.SETUP: ("setup", "your set-up", "set-up"),
    Stage.ADMIN: ("admin", "your administration", "A"),
    Stage.CHOOSE_HQ: ("activation", "your activation", "B"),
    Stage.ACTIONS: ("rest", "the rest of an activation", "B"),
    Stage.CONTACT: ("contact", "a move that natives have interrupted", "B"),
    Stage.FIRE: ("fire", "defensive fire", "B"),
    Stage.DEFEND: ("defence", "holding or retreating", "B"),
    Stage.LOSSES: ("losses", "taking hits", "B"),
    Stage.ADVANCE: ("advance", "an advance after combat", "B"),
    Stage.OOS_MOVES: ("unsupplied", "the moves of unsupplied pieces", "C"),
    Stage.COASTAL: ("coastal", "the coastal column", "C"),
    Stage.EVACUATION: ("evacuation", "declaring the evacuation", "C"),
    Stage.EMBARK: ("embarkation", "embarking", "C"),
}
_NO_ENEMY = 99
_ENEMIES = "An enemy piece needs its whole name, and can be tested only while it shows, so never for being eliminated."
_ONLY_ITALIAN, _ONLY_BRITISH = (Stage.COASTAL,), (Stage.EVACUATION, Stage.EMBARK)


@cache
def decision_kinds(side: Side) -> tuple[DecisionKind, ...]:
    """Italy's activation begins with the choice of an HQ, and Britain's with its first action."""
    kinds = []
    for stage, (name, text, phase) in _DECISIONS.items():
        if stage not in (_ONLY_BRITISH if side is ITALIAN else _ONLY_ITALIAN):
            usual = stage is Stage.CHOOSE_HQ
            answers = sequence.ANSWERS[Stage.ACTIONS if usual and side is not ITALIAN else stage]
            verbs = frozenset(form_of(order).verb for order in answers)
            kinds.append(DecisionKind(name, text, verbs, _PHASES[phase], may_not_come=not usual))
    return tuple(kinds)


def situation(g: Game, side: Side) -> Situation:
    """It reads only the side's own pieces and question, the public tracks, and the count of combats."""
    tracks, asked = g.tracks, {}
    if g.state.steps and (step := g.step).side is side:
        begins = step.stage is Stage.ACTIONS and side is not ITALIAN and g.activation.is_unused
        name = "activation" if begins else _DECISIONS[step.stage][0]
        asked[f"{name} {tracks.turn} {tracks.activations} {_combats(g)} {_target(g)}"] = name
    pieces, counters = g.forces[side].pieces(), g.components.counters
    losses = {f"{piece.id} (CH)": piece.ch for piece in pieces if piece.ch}
    losses |= {f"{piece.id} (BH)": piece.bh for piece in pieces if piece.bh}
    losses |= {f"{piece.id} (hit)": 1 for piece in pieces if piece.is_ship and not piece.counter.damaged}
    losses |= {unit: 1 for unit in tracks.eliminated if unit in counters and counters[unit].side is side}
    losses["aircraft"] = g.forces[side].air_losses
    not_again = ("activation",) if side is ITALIAN and tracks.phase == "B" and not tracks.sp else ()
    return Situation(asked, max(tracks.turn, 1), _PHASES[tracks.phase], _combats(g), losses, not_again)


def _combats(g: Game) -> int:
    return sum(tally.rolls for tally in g.state.tallies.values())


def _target(g: Game) -> Place:
    return g.state.combat.place if g.state.combat else ""


def _op(view: View) -> Fraction:
    activation = view.facts.game.state.activation
    if activation is None or activation.free or activation.side is not view.facts.side:
        raise OutOfTurn('You have OP only during your own activation, so "op" cannot be tested now.')
    return Fraction(activation.thirds, THIRDS)


def _read(g: Game, typed: str, term: Term) -> str | None:
    return g.components.vocabulary.grammar.shorthand.vocabulary[term](typed.strip('"“”'))


def _place(g: Game, typed: str) -> Place:
    if (place := _read(g, typed, orders.PLACE)) is None:
        raise Malformed(f'There is no place "{typed[:40]}".')
    return place


def _pieces(view: View, typed: str) -> Sequence[Piece]:
    """The enemy piece that shows under that whole name, or else those of the side's own that are in play.

    A hidden piece's name is refused just as an unknown one is.
    """
    g, side = view.facts.game, view.facts.side
    if shown := [piece for piece in g.forces[side.enemy].pieces() if piece.id and key(piece.id) == key(typed)]:
        return shown
    ids = _own_ids(g, side, typed)
    return [piece for piece in g.forces[side].pieces() if piece.id in ids]


def _own_ids(g: Game, side: Side, typed: str) -> list[str]:
    try:
        return names.own_ids(g, side, [_read(g, typed, orders.UNIT) or typed])
    except (Illegal, Malformed):
        raise Malformed(f'"{typed[:40]}" is none of your units. Send "units" for the list. {_ENEMIES}') from None


def _in_play(view: View, typed: str) -> Sequence[Piece]:
    if pieces := _pieces(view, typed):
        return pieces
    raise Illegal(f'"{typed[:40]}" is not in play. Test first whether it "is eliminated".')


def _is_in(view: View, unit: str, typed: str) -> bool:
    place = _place(view.facts.game, typed)
    return {piece.place for piece in _pieces(view, unit)} == {place}


def _hexes_to_enemy(view: View, typed: str) -> int:
    g = view.facts.game
    return hexes_to_enemy(g, view.facts.side, _place(g, typed))


def hexes_to_enemy(g: Game, side: Side, place: Place) -> int:
    """To the nearest enemy stack, whatever the terrain."""
    return min((g.board.distance(place, at) for at in g.forces[side.enemy].stacks), default=_NO_ENEMY)


def _is_eliminated(view: View, typed: str) -> bool:
    g = view.facts.game
    return set(_own_ids(g, view.facts.side, typed)) <= set(g.tracks.eliminated)


def _any(test: Callable[[Piece], bool]) -> Callable[[View, str], bool]:
    return lambda view, typed: any(map(test, _in_play(view, typed)))


def _total(figure: Callable[[Piece], int]) -> Callable[[View, str], int]:
    return lambda view, typed: sum(map(figure, _in_play(view, typed)))


CONDITION_FACTS = (
    ConditionFact("op", "The OP that you have left in this activation", _op),
    ConditionFact("op left", "The same", _op),
    ConditionFact("sp", "Italy's stock of SP", lambda view: view.facts.game.tracks.sp),
    ConditionFact("arp", "Your air points that can fly", lambda view: air.available(view.facts.game, view.facts.side)),
    ConditionFact("vp", "Your VP", lambda view: view.facts.game.forces[view.facts.side].score),
    ConditionFact("UNIT is in PLACE", "A piece that you see is there, or all that is left of your brigade", _is_in),
    ConditionFact("hexes from PLACE to enemy", "How far it is to the nearest enemy stack", _hexes_to_enemy),
    ConditionFact("UNIT is eliminated", "Your unit is, or all of your brigade", _is_eliminated),
    ConditionFact("UNIT is spent", "A piece that you see is, or any of your brigade", _any(lambda piece: piece.spent)),
    ConditionFact("UNIT is unsupplied", "The same, for being out of supply", _any(lambda piece: piece.oos)),
    ConditionFact(
        "hits of UNIT", "The CH and BH on a piece or your brigade", _total(lambda piece: piece.ch + piece.bh)
    ),
    ConditionFact("strength of UNIT", "Its combat factors, less its CH", _total(lambda piece: piece.strength)),
)
