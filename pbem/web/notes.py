"""Reads and saves a seat's private notes."""

from flask import Blueprint, abort, jsonify, redirect, request
from werkzeug import Response

from pbem.host import LONGEST_NOTES, cleaned_notes, notes_version
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.visitor import current_host

routes = Blueprint("notes", __name__)


@routes.route("/games/<game>/notes", methods=["GET", "POST"])
def keep(game: str) -> Response:
    """Saves or reads the notes. The page's script gets their version, and their text unless that is what it sent."""
    ctx, seating, form = seat_context(game), current_host().seating, request.form
    seat = ctx.seat or abort(403, "Spectators keep no notes here.")
    game = ctx.game_going_on()
    if request.method == "POST":
        # `replaces` holds this tab's earlier saves that got no answer, and may be what is stored.
        known = [form.get("version", ""), *map(notes_version, form.getlist("replaces"))]
        notes = seating.keep_notes(game, seat, form["notes"], known=known, as_of=ctx.as_of)
    else:
        notes = seating.notes(game, seat)
    if request.accept_mimetypes.best != "application/json":
        return redirect(f"{ctx.url()}#notes", 303)
    as_sent = "notes" in form and cleaned_notes(form["notes"]) == notes
    return jsonify(version=notes_version(notes), text=None if as_sent else notes)


@routes.app_template_global()
def notes_of(ctx: SeatContext) -> tuple[str, str, int]:
    """The seat's notes, their version, and the most characters that they may hold."""
    notes = current_host().seating.notes(ctx.info.id, ctx.seat) if ctx.seat else ""
    return notes, notes_version(notes), LONGEST_NOTES
