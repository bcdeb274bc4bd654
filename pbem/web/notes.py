"""A seat's private notes."""

from flask import Blueprint, abort, redirect, request
from werkzeug import Response

from pbem.host.people.seating import LONGEST_NOTES
from pbem.web.sitting import Sitting, sit
from pbem.web.visitor import current_host

routes = Blueprint("notes", __name__)


@routes.post("/games/<game>/notes")
def keep(game: str) -> Response:
    at = sit(game)
    if at.seat is None:
        abort(403, "Spectators keep no notes here.")
    current_host().seating.keep_notes(at.info.id, at.seat, request.form["notes"])
    return Response(status=204) if request.accept_mimetypes.best == "text/plain" else redirect(f"{at.url()}#notes", 303)


@routes.app_template_global()
def notes_of(at: Sitting) -> tuple[str, int]:
    """With the most that they may hold."""
    return current_host().seating.notes(at.info.id, at.seat) if at.seat else "", LONGEST_NOTES
