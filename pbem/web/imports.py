"""Importing a game from another server, changing who sees it, and removing it."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.audit.reader import MAX_LOG
from pbem.errors import BadRequest, LogRefused, TooOften
from pbem.host import GameInfo
from pbem.web import game_setup, visitor
from pbem.web.errors import form_refused
from pbem.web.seat_context import seat_context
from pbem.web.upload_limit import UploadLimit, takes_uploads
from pbem.web.visitor import current_host

routes = Blueprint("imports", __name__)


def _a_log() -> UploadLimit:
    visitor.expect_account()
    return UploadLimit(MAX_LOG, f"The file is larger than {MAX_LOG // 2**20} MB, the most that a log can be.")


@routes.route("/import", methods=["GET", "POST"])
@takes_uploads(routes, _a_log)
def upload() -> Response | str:
    account, host = visitor.expect_account(), current_host()
    if request.method != "POST":
        return render_template("pages/import.html")
    public = request.form.get("access") == "public"
    try:
        if not (file := request.files.get("log")):
            raise BadRequest("Choose the file of a game's log.")
        with game_setup.creation_limits({}):
            # Caught in here, so that it counts towards the limit: a forged log takes as long to check as a true one.
            try:
                arrival = host.import_log(file.read(), owner=account.holder, public=public)
            except LogRefused as error:
                return _refuse_upload(error)
        if not visitor.may_know(arrival.game):
            raise BadRequest("That is the log of a private game played on this site, so it is not imported.")
    except (BadRequest, TooOften) as error:
        return _refuse_upload(error)
    flash(f"{arrival.outcome}.")
    return redirect(url_for("replay.page", game=arrival.game), 303)


@routes.route("/games/<game>/import", methods=["GET", "POST"])
def manage(game: str) -> Response | str:
    visitor.expect_account()
    ctx, imports = seat_context(game), current_host().imports
    if not may_manage(ctx.info):
        abort(403, "Only an imported game can be changed here, by whoever imported it or by the host.")
    if request.method != "POST":
        return render_template("pages/manage_import.html", ctx=ctx, info=ctx.info)
    action = request.form.get("do")
    if action == "remove":
        imports.remove(ctx.info.id)
        flash(f"The import of {ctx.info.title}, game {ctx.info.id}, is removed.")
        return redirect(url_for("lobby.home"), 303)
    if action not in ("public", "private"):
        abort(400, "Choose to make the import public, to make it private, or to remove it.")
    if action == "public" and not ctx.held:
        abort(403, "Only whoever imported a game can make it public.")
    imports.set_public(ctx.info.id, action == "public")
    flash(f"The game is {action} now.")
    return redirect(url_for(".manage", game=ctx.info.id), 303)


@routes.app_template_global()
def may_manage(info: GameInfo) -> bool:
    return bool(info.imported and visitor.account() and (visitor.is_host() or visitor.seats_in(info.id)))


def _refuse_upload(error: Exception) -> Response:
    return form_refused(error, render_template("pages/import.html", complaint=str(error)))
