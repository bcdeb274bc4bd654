"""The links that are printed and mailed. Opening one changes nothing, since mail scanners open them too."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.host.errors import WrongToken
from pbem.web import visitor
from pbem.web.visitor import current_host

routes = Blueprint("links", __name__)


@routes.route("/signin/<token>", methods=["GET", "POST"])
def sign_in(token: str) -> Response | str:
    try:
        if request.method != "POST":
            current_host().check_sign_in(token)
            return render_template("pages/sign_in.html")
        current_host().redeem_sign_in(token)
        visitor.sign_in_as_host()
    except WrongToken:
        if not visitor.is_host():
            raise
    return redirect(url_for("lobby.home"), 303)


@routes.route("/play/<token>", methods=["GET", "POST"])
def take_seat(token: str) -> Response | str:
    ticket = current_host().seat_for(token)
    onward = redirect(url_for("game.page", game=ticket.game, seat=ticket.seat), 303)
    if request.method == "POST":
        visitor.hold_seat(onward, ticket, token)
    elif ticket not in visitor.tickets(ticket.game):
        return render_template("pages/take_seat.html", info=current_host().game(ticket.game), seat=ticket.seat)
    return onward


@routes.post("/signout")
def sign_out() -> Response:
    response = redirect(url_for("lobby.home"), 303)
    visitor.sign_out(response)
    return response
