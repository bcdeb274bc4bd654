"""The page that sets a seat's mail: where it goes, how often and at what hours."""

from flask import Blueprint, abort, redirect, render_template, request
from werkzeug import Response

from pbem.errors import BadRequest
from pbem.host import (
    CADENCE_TOLD,
    Cadence,
    Hours,
    SeatRef,
    hours_text,
    read_quiet,
    read_reminders,
    read_zone,
)
from pbem.web import visitor
from pbem.web.seat_context import seat_context
from pbem.web.visitor import current_host

routes = Blueprint("seat_mail", __name__, url_prefix="/games/<game>")


@routes.route("/mail", methods=["GET", "POST"])
def mail(game: str) -> Response | tuple[str, int]:
    ctx, host, form = seat_context(game), current_host(), request.form
    seat = ctx.seat or abort(403, "Spectators get no mail. If you play, open the link in any mail about this game.")
    complaint = saved = None
    account = visitor.account()
    in_account = account is not None and SeatRef(ctx.info.id, seat) in host.seating.held(account, ctx.info.id)
    try:
        if request.method == "POST" and "dismiss" in form:
            host.contacts.dismiss_bounce(ctx.info.id, seat, as_of=ctx.as_of)
            return redirect(ctx.url(), 303)
        if request.method == "POST" and "address" in form:
            host.contacts.move(ctx.info.id, seat, form["address"], keep_account=in_account, as_of=ctx.as_of)
            return redirect(ctx.url("seat_mail.mail"), 303)
        if request.method == "POST" and "zone" in form:
            hours = read_hours()
            host.contacts.choose_hours(ctx.info.id, seat, hours, as_of=ctx.as_of)
            saved = hours_text(hours)
        elif request.method == "POST":
            cadence = read_cadence()
            host.contacts.choose(ctx.info.id, seat, cadence, as_of=ctx.as_of)
            saved = CADENCE_TOLD[cadence]
    except BadRequest as error:
        complaint = str(error)
    shown = {"contact": host.contacts.of(ctx.info.id, seat), "in_account": in_account, "saved": saved}
    return render_template("pages/seat_mail.html", ctx=ctx, complaint=complaint, **shown), 422 if complaint else 200


def read_cadence() -> Cadence:
    """From the form. Like the hours, it is offered by an account's settings too."""
    return next((each for each in CADENCE_TOLD if each == request.form.get("cadence")), None) or abort(400)


def read_hours() -> Hours:
    form = request.form
    start, end = form.get("start", "").strip(), form.get("end", "").strip()
    quiet = read_quiet(start, end) if start or end else None
    return Hours(read_zone(form["zone"]), quiet, read_reminders(form.get("reminders", "")))
