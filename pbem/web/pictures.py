"""Serves a box's pictures to its owner and to the players of its games. Anybody else is told that there are none."""

from typing import TYPE_CHECKING

from flask import Blueprint, Response, abort, g, request, url_for

from pbem.engine.box_art import BoxArt, card_key
from pbem.web import visitor
from pbem.web.seat_context import SeatContext
from pbem.web.visitor import current_host

if TYPE_CHECKING:
    from pbem.boxes.box_pictures import BoxPictures

routes = Blueprint("pictures", __name__)

_NONE = "There is no such picture, or it is not open to you."


@routes.get("/games/<game>/pictures/<path:picture>")
def of_game(game: str, picture: str) -> Response:
    return picture_response(visible_box(game := game.lower()), picture, f"{game} {sorted(visitor.seats_in(game))}")


@routes.get("/boxes/<box>/pictures/<path:picture>")
def of_box(box: str, picture: str) -> Response:
    account = visitor.account()
    return picture_response(box if owns(box) else None, picture, account.id if account else "")


@routes.app_template_global()
def card_picture_url(picture: str) -> str:
    """The address of a `Card.picture` on one of a game's pages. Empty if it has none, or none for this visitor."""
    if "card_art" not in g:
        game = (request.view_args or {}).get("game", "").lower()
        box = visible_box(game)
        g.card_art = game, current_host().boxes.contents(box).art if box else BoxArt()
    (game, art), (_, deck, card) = g.card_art, picture.split("/")
    return (
        url_for("pictures.of_game", game=game, picture=picture) if art.sprites(card_key(int(deck), int(card))) else ""
    )


def visible_box(game: str) -> str | None:
    """The game's box, if this visitor may see its pictures."""
    box = current_host().boxes.of_game(game)
    return box if box and (visitor.seats_in(game) or owns(box)) else None


def visible_pictures(ctx: SeatContext) -> "BoxPictures | None":
    return current_host().pictures.of(box) if (box := visible_box(ctx.info.id)) else None


def owns(box: str) -> bool:
    return (account := visitor.account()) is not None and current_host().boxes.owns(account.id, box)


def picture_response(box: str | None, picture: str, viewer: str) -> Response:
    """An address always gives the same picture, since neither a box nor a game's choice of one ever changes."""
    file = (box and current_host().pictures.webp(box, picture, viewer)) or abort(404, _NONE)
    return Response(file, mimetype="image/webp", headers={"Cache-Control": "private, max-age=31536000, immutable"})
