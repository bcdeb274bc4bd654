"""Signing in and out, and taking a seat by its link. A GET changes nothing, since mail scanners open links too."""

import re

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from werkzeug import Response

from pbem.errors import BadRequest, TooOften, WrongToken
from pbem.host import new_token
from pbem.web import visitor
from pbem.web.errors import form_refused
from pbem.web.visitor import current_host

routes = Blueprint("sign_in", __name__)

_OUR_PAGE = re.compile(r"/(?:\w[\w/.-]{0,100}(?:\?[\w=&%+.-]{0,200})?)?", re.ASCII)


@routes.route("/signin", methods=["GET", "POST"])
def ask() -> Response | str:
    onward = _local_path(request.args.get("next"))
    if request.method != "POST":
        return redirect(onward, 303) if visitor.account() else _address_form()
    browser, address = session.setdefault("browser", new_token()), request.form.get("address", "")
    try:
        current_host().sign_ins.ask(address, browser=browser, client=visitor.client(), onward=onward)
    except (BadRequest, TooOften) as error:
        return form_refused(error, _address_form(str(error)))
    session["next"] = onward
    return redirect(url_for(".code"), 303)


@routes.route("/signin/code", methods=["GET", "POST"])
def code() -> Response | str:
    sign_ins, browser = current_host().sign_ins, session.get("browser", "")
    if request.method != "POST":
        if visitor.account() or not (address := sign_ins.awaited(browser)):
            return redirect(url_for(".ask"), 303)
        return render_template("pages/sign_in_code.html", address=address)
    try:
        return _signed_in(sign_ins.by_code(request.form.get("code", ""), browser=browser, client=visitor.client()))
    except (BadRequest, TooOften) as error:
        if address := sign_ins.awaited(browser):
            return form_refused(
                error, render_template("pages/sign_in_code.html", address=address, complaint=str(error))
            )
        return _begin_again(error)


@routes.route("/signin/<token>", methods=["GET", "POST"])
def link(token: str) -> Response | str:
    sign_ins = current_host().sign_ins
    try:
        if request.method == "POST":
            session["next"] = sign_ins.onward_of(token) or session.get("next")
            return _signed_in(sign_ins.by_link(token))
        return render_template("pages/sign_in_link.html", address=sign_ins.address_of(token))
    except WrongToken as error:
        return _begin_again(error)


@routes.route("/play/<token>", methods=["GET", "POST"])
def take_seat(token: str) -> Response | str:
    host = current_host()
    latest = host.latest_link(token)
    seat_ref = host.seat_for(latest.token)
    pages = {"report": "game.report", "chat": "game.chat", "files": "attachments.page"}
    address = url_for(pages.get(request.args.get("page", ""), "game.page"), game=seat_ref.game, seat=seat_ref.seat)
    if file := re.fullmatch("([0-9a-f]{64})/([^/]+)", request.args.get("file", "")):
        address = url_for("attachments.fetch", game=seat_ref.game, sha256=file[1], name=file[2])
    onward = redirect(address, 303)
    if request.method == "POST":
        visitor.hold_seat(onward, seat_ref, latest.token)
    elif seat_ref not in visitor.held_seats(seat_ref.game):
        return render_template("pages/take_seat.html", info=host.game(seat_ref.game), seat=seat_ref.seat)
    return onward


@routes.post("/signout")
def sign_out() -> Response:
    response = redirect(url_for("lobby.home"), 303)
    if everywhere := "everywhere" in request.form:
        current_host().accounts.sign_out_everywhere(visitor.expect_account(back=url_for("account_settings.page")))
    visitor.sign_out(response)
    if everywhere:
        flash("You are signed out everywhere, and the links in your old mails no longer work.")
    return response


def _begin_again(error: Exception) -> Response:
    """After a code or a link that no longer works. Whoever has signed in meanwhile needs no other."""
    if visitor.account():
        return redirect(url_for("lobby.home"), 303)
    return form_refused(error, _address_form(str(error)))


def _address_form(complaint: str = "") -> str:
    return render_template("pages/sign_in_address.html", complaint=complaint)


def _local_path(path: str | None) -> str:
    """Where to go after signing in: that path if it is on this site, or else the front page."""
    return path if path and _OUR_PAGE.fullmatch(path) else url_for("lobby.home")


def _signed_in(token: str) -> Response:
    response = redirect(_local_path(session.pop("next", None)), 303)
    visitor.sign_in(response, token)
    return response
