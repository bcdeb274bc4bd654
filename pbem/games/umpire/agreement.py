"""Set-up, later amendments, and ending the game by agreement."""

from typing import Any

from pbem.engine.contract import UMPIRE
from pbem.engine.errors import Illegal, Malformed, OutOfTurn
from pbem.games.umpire.orders import Accept, Amend, End, Set
from pbem.games.umpire.play import Play
from pbem.games.umpire.settings import read_value
from pbem.games.umpire.words import listed


def set_(p: Play[Any, Any], order: Set) -> None:
    if p.desk.begun:
        raise OutOfTurn(f'The settings are frozen. To change one, send "report amend {order.key[:40]} VALUE".')
    changed = p.settings.changing(order.key, order.value)
    if changed == p.desk.settings:
        raise Illegal(f"{order.key} is that already.")
    p.desk.settings, p.desk.accepted, p.desk.changes = changed, [], p.desk.changes + 1
    p.tell(f"Set by {p.name}: {order.key} {p.settings.text(order.key)}")


def accept(p: Play[Any, Any], order: Accept) -> None:
    desk = p.desk
    if desk.begun or p.side in desk.accepted:
        raise OutOfTurn("The settings are accepted already.")
    if p.side == UMPIRE:
        raise Illegal("The sides accept the settings; the umpire need not.")
    p.rules.check_settings(p.settings)
    desk.accepted.append(p.side)
    p.tell(f"The settings are accepted by {p.name}.")
    if len(desk.accepted) == len(p.rules.sides):
        desk.begun, desk.accepted = True, []
        p.rules.begin(p)


def amend(p: Play[Any, Any], order: Amend) -> None:
    settings, key = p.settings, order.field
    figures = {figure.key: figure for figure in p.rules.amendables(p.state)}
    if key in figures:
        figures[key].put(read_value(key, figures[key].kind, order.value))
    elif key in settings.declared and not settings.declared[key].amendable:
        raise Illegal(f"{key} was only read as play began, so it cannot be amended.")
    elif key in settings.declared or key in settings.tables:
        p.desk.settings = settings.changing(key, order.value)
        p.rules.check_settings(p.settings)
    else:
        known = [*figures, *(each.key for each in settings.declared.values() if each.amendable), *settings.tables]
        raise Malformed(f'There is nothing called "{key[:40]}" to amend. There are: {", ".join(known)}.')
    p.tell(f"Amended: {key} {order.value}")
    p.rules.amended(p)


def end(p: Play[Any, Any], order: End) -> None:
    sides = p.rules.in_play(p.state)
    if order.result not in ("", "draw", *sides):
        raise Malformed(f'The result is {listed((*sides, "draw"), "or")}, not "{order.result[:40]}".')
    winner = order.result or p.rules.leader(p.state)
    p.rules.finish(p, winner if winner in sides else None)
