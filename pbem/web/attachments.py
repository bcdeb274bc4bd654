"""Sending files with a move from the site, and serving them to the game's players."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from werkzeug import Response as AnyResponse

from pbem.engine.play.report import ReportLine
from pbem.errors import BadRequest, KeyReused, StaleStamp
from pbem.host import LARGEST_ATTACHMENT, MB, MOST_ATTACHMENTS_AT_ONCE, attaching, picture_type
from pbem.web import visitor
from pbem.web.errors import form_refused
from pbem.web.game_page import Feedback, not_played_lines, render_page
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.upload_limit import UploadLimit, takes_uploads
from pbem.web.visitor import current_host

routes = Blueprint("attachments", __name__, url_prefix="/games/<game>")

MOST_SENT_AT_ONCE = 3 * LARGEST_ATTACHMENT
"""Bytes in the files of one form."""
_NONE = "There is no such file, or it is not open to you. Only a game's players can fetch its files."


def _allowance(game: str) -> UploadLimit:
    _seat(seat_context(game))
    complaint = f"Over {MOST_SENT_AT_ONCE // MB} MB is too much to send at once, so nothing was played."
    return UploadLimit(MOST_SENT_AT_ONCE, complaint)


def _seat(ctx: SeatContext) -> str:
    return ctx.seat or abort(403, "Only a game's players can send or fetch its files.")


@routes.route("/files", methods=["GET", "POST"])
@takes_uploads(routes, _allowance)
def page(game: str) -> AnyResponse | str:
    ctx, host = seat_context(game), current_host()
    seat = _seat(ctx)
    if request.method != "POST":
        return _page(ctx)
    typed, sent = request.form.get("text", ""), [file for file in request.files.getlist("file") if file.filename]
    try:
        if len(sent) > MOST_ATTACHMENTS_AT_ONCE or not (sent or typed.strip()):
            raise BadRequest(f"Choose from 1 to {MOST_ATTACHMENTS_AT_ONCE} files.")
        orders = [host.attachments.receive(ctx.info.id, seat, file.filename or "", file.read()) for file in sent]
    except BadRequest as error:
        return form_refused(error, _page(ctx, f"{error} Nothing was played.", typed))
    text, stamp = "\n".join((typed, *map(attaching, orders))), request.form.get("stamp") if typed.strip() else None
    try:
        reply = host.submit(
            ctx.info.id, seat, text, via="web", stamp=stamp, key=request.form.get("key"), as_of=ctx.as_of
        )
    except (StaleStamp, KeyReused, BadRequest) as error:
        return form_refused(error, _page(ctx, str(error), text.strip()))
    if not (reply.refused or reply.skipped or reply.answers or reply.preview):
        return redirect(ctx.url(), 303)
    draft = not_played_lines(reply) if reply.accepted else text.strip()
    return render_page(ctx, reply.view, Feedback(reply.accepted, reply, draft=draft))


@routes.get("/files/<sha256>/<name>")
def fetch(game: str, sha256: str, name: str) -> Response:
    is_player = visitor.seats_in(game := game.lower())
    return file_response(current_host().attachments.read(game, f"{sha256}/{name}") if is_player else None, name)


def file_response(data: bytes | None, name: str) -> Response:
    """Only a picture that we have decoded is shown. Anything else can only be saved, so it never runs as our page."""
    if data is None:
        abort(404, _NONE)
    shown = picture_type(name)
    if shown and "preview" in request.args:
        from pbem.render.jpeg import preview

        data, shown = preview(data), "image/jpeg"
    response = Response(data, mimetype=shown or "application/octet-stream")
    response.headers["Content-Disposition"] = "inline" if shown else "attachment"  # the address ends in its name
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "private, max-age=86400"
    return response


@routes.app_template_global()
def attached_file(line: ReportLine) -> dict[str, str] | None:
    """The addresses of a report line's file and of its preview, for a visitor who plays in this request's game."""
    game, (sha256, _, name) = (request.view_args or {})["game"].lower(), line.file.partition("/")
    if not visitor.seats_in(game):
        return None
    url = url_for("attachments.fetch", game=game, sha256=sha256, name=name)
    return {"name": name, "url": url, "preview": f"{url}?preview" if picture_type(name) else ""}


def _page(ctx: SeatContext, complaint: str = "", draft: str = "") -> str:
    host = current_host()
    return render_template(
        "pages/files.html",
        ctx=ctx,
        view=host.seat_view(ctx.info.id, ctx.seat),
        lines=[line for line in host.whole_report(ctx.info.id, ctx.seat) if line.file][::-1],
        complaint=complaint,
        draft=draft,
        largest=LARGEST_ATTACHMENT // MB,
    )
