"""Who may give an order, and when."""

from pbem.engine.errors import Illegal, OutOfTurn
from pbem.games.mogadishu.state import Play


def expect_side(p: Play, side: str, what: str) -> None:
    if p.side != side:
        raise Illegal(f"Only the {p.rules.name(side)} player {what}.")


def expect_lists(p: Play) -> None:
    if p.state.stage == "lists":
        raise OutOfTurn('The lists come first: write yours, and send "seal".')


def expect_battle(p: Play) -> None:
    expect_lists(p)
    if p.state.stage == "start":
        raise OutOfTurn('The battle has not begun. Agree its start, as in "report start us 9 sna 8 first us".')


def expect_phase(p: Play) -> None:
    if p.state.phase.side != p.side:
        raise OutOfTurn(f"That is done in your own phase, and this one is the {p.rules.name(p.enemy)} player's.")


def expect_activation(p: Play) -> None:
    expect_phase(p)
    if p.state.phase.sortie:
        raise Illegal('This phase was given up for the attack helicopter. Send "strafe" or "endphase".')
    if not p.state.phase.rolled:
        raise OutOfTurn('Roll your command dice first: send "command".')
