"""Decides which seat of a game a request acts as. Every page of a game starts here."""

from dataclasses import dataclass
from urllib.parse import urlencode

from flask import abort, after_this_request, redirect, request, url_for
from werkzeug import Response

from pbem.engine.contract import SIDES_BY
from pbem.errors import NoSuchGame
from pbem.host import GameInfo, SeatRef
from pbem.web import visitor
from pbem.web.visitor import current_host

_NO_SEAT = "If it is a private game of yours, sign in, or open the link in any mail about it."
_NOT_HELD = "This browser does not hold that seat. Sign in, or open the link in any mail about this game."


@dataclass(frozen=True)
class SeatContext:
    """The game that a request is about, the seat that it acts as, and all the seats that the visitor holds there."""

    info: GameInfo
    seat: str | None
    """None for a spectator."""
    held: set[str]
    as_of: int | None = None
    """Pass it to whatever writes for the seat, so that the write follows its player if a lot or bids move them."""

    @property
    def was_upgraded(self) -> bool:
        """Whether play goes on in another game, from this one's very position."""
        info = self.info
        return bool(info.result and info.result.upgrade and info.replaced_by and not info.open)

    def game_going_on(self) -> str:
        """Where the seat's notes and sketches are kept. A tab may still be open on a game that an upgrade replaced."""
        if not (self.seat and self.was_upgraded):
            return self.info.id
        return list(current_host().links_onward(SeatRef(self.info.id, self.seat)))[-1]

    def url(self, endpoint: str = "game.page") -> str:
        return url_for(endpoint, game=self.info.id, seat=self.seat)


def seat_context(game: str) -> SeatContext:
    """Takes the seat that the address names, or else a held one that is due. Strangers see no private game."""
    host, game = current_host(), game.lower()
    try:
        held = visitor.seats_in(game)
        if not held and not visitor.is_host():
            host.admit(game, None)
    except NoSuchGame as error:
        abort(404, visitor.why_locked_out(game) or f"{error} {_NO_SEAT}")
    info = host.game(game)
    seat, as_of = request.args.get("seat"), None
    if held and SIDES_BY in info.options:
        held, as_of = _held_while_seats_may_move(info.id)
        if seat and seat not in held and request.method == "POST":  # from a page that was drawn before they moved
            seat = host.seat_invited_as(info.id, seat) or seat
    if seat is None:
        wanted = [due.seat for due in info.due] + [each.seat for each in info.seats]
        seat = next((each for each in wanted if each in held), None)
    elif seat not in held:
        if request.method == "POST":
            abort(403, visitor.why_locked_out(game) or _NOT_HELD)
        # A player's address, passed to a friend or to the opponent, leads to what that reader may see.
        query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] not in ("seat", "pick")])
        abort(redirect(f"{url_for(request.endpoint or '', game=game)}?{query}".removesuffix("?"), 303))
    return SeatContext(info, seat, held, as_of)


def _held_while_seats_may_move(game: str) -> tuple[set[str], int]:
    """If the players move during this request, its answer may be about the opponent's seat, and is never sent."""
    host = current_host()
    moved_at, held = host.moved_at(game), visitor.seats_in(game)
    if moved_at:
        return held, moved_at
    if host.moved_at(game):
        return _held_while_seats_may_move(game)

    @after_this_request
    def unless_moved(response: Response) -> Response:
        return redirect(url_for("game.page", game=game), 303) if host.moved_at(game) else response

    return held, 0
