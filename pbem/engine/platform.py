"""The orders that every game has."""

from typing import Annotated

from pbem.engine.orders import Order, Question, Term, Text


class Join(Order, frozen=True):
    """Take your seat. The phrase can be anything; it is mixed into every die, so make it hard to guess."""

    syntax = "join {phrase}"
    phrase: Text


class UndoAll(Order, frozen=True):
    """Take back all your orders since the last die, reveal or hand-off."""

    syntax = "undo all"


class Undo(Order, frozen=True):
    """Take back your last order, unless a die, a reveal or a hand-off came of it."""

    syntax = "undo"


class Resign(Order, frozen=True):
    """Give up the game. It is a loss, whatever the score."""

    syntax = "resign confirm"
    public = True


class OfferDraw(Order, frozen=True):
    """Propose a draw. The offer lapses when the game next comes back to you."""

    syntax = "offer draw"
    public = True


class AcceptDraw(Order, frozen=True):
    """Agree to the draw that was offered."""

    syntax = "accept draw"
    public = True


class Try(Order, frozen=True):
    """Play the order if it is legal, and otherwise go on with the next line."""

    syntax = "try {order}"
    order: Order


class Say(Question, frozen=True):
    """Send a message to the other players. It is not part of the log."""

    syntax = "say {text}"
    text: Text


class Status(Question, frozen=True):
    """Show the tracks and what is asked."""

    syntax = "status"


class ShowMap(Question, frozen=True):
    """Show the map as your side sees it."""

    syntax = "map"


class ShowLog(Question, frozen=True):
    """Show again the report since you last acted."""

    syntax = "log"


class Help(Question, frozen=True):
    """List the orders, or explain one."""

    syntax = "help [{verb}]"
    verb: Annotated[str, Term("ORDER", "an order's first word")] = ""


ORDERS = (Join, UndoAll, Undo, Resign, OfferDraw, AcceptDraw, Try, Say, Status, ShowMap, ShowLog, Help)
