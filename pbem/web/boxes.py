"""The pages of an account's boxes: the list, uploads and their progress, each box's own, and saving a set-up."""

from flask import Blueprint, abort, flash, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.engine.box_art import picture_key
from pbem.errors import BadRequest, TooOften
from pbem.host import LARGEST_UPLOAD, MB, SAMPLE, SAMPLE_TITLE, TOO_LARGE_TO_IMPORT, Upload, piece_count
from pbem.web import game_setup, visitor
from pbem.web.errors import form_refused
from pbem.web.paging import page_of
from pbem.web.pictures import owns
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.upload_limit import UploadLimit, takes_uploads
from pbem.web.visitor import current_host

routes = Blueprint("boxes", __name__)

KINDS_A_PAGE = 300


@routes.app_template_filter()
def megabytes(size: int) -> str:
    return f"{size / MB:,.0f} MB" if size >= 10 * MB else f"{size / MB:.1f} MB"


def _allowance() -> UploadLimit:
    host, owner = current_host(), visitor.expect_account(back=url_for("boxes.page")).id
    if (room := host.files.room(owner)) is None or room >= LARGEST_UPLOAD:
        return UploadLimit(LARGEST_UPLOAD, TOO_LARGE_TO_IMPORT)
    advice = "Remove a box, or ask the host for more room."
    return UploadLimit(room, f"The upload is larger than the {megabytes(room)} that you have left. {advice}")


@routes.route("/boxes", methods=["GET", "POST"])
@takes_uploads(routes, _allowance)
def page() -> Response | str:
    host, owner = current_host(), visitor.expect_account().id
    if request.method != "POST":
        return _list()
    module, save, box = request.files.get("module"), request.files.get("save"), request.form.get("box")
    try:
        if box and save:
            host.boxes.expect_owned(owner, box)
            upload = Upload(save.filename or "", box, save.stream)
        elif module:
            upload = Upload(module.filename or "", module.stream, save.stream if save else None)
        else:
            raise BadRequest(f"Choose the file of {'a saved game' if box else 'a VASSAL module'}.")
        host.box_builder.expect_may_start(owner)
        with game_setup.creation_limits({}):
            started = host.box_imports.start(owner, upload)
    except (BadRequest, TooOften) as error:
        return form_refused(error, _list(str(error)))
    return redirect(url_for(".progress", id=started), 303)


@routes.get("/boxes/imports/<id>")
def progress(id: str) -> Response:
    own = current_host().box_builder.imports_of(visitor.expect_account().id)
    found = next((each for each in own if each.id == id), None) or abort(404, "You have no such import.")
    if found.box:
        return redirect(url_for(".show", box=found.box), 303)
    response = make_response(render_template("pages/box_import.html", job=found, complaint=found.error))
    if not found.error:
        response.headers["Refresh"] = "1"
    return response


@routes.route("/boxes/<box>", methods=["GET", "POST"])
def show(box: str) -> Response | str:
    host, owner = current_host(), visitor.expect_account().id
    newest = host.boxes.find(owner, box) if box == SAMPLE else host.boxes.newest(owner, box)
    if newest != box:
        return redirect(url_for(".show", box=newest), 303)
    host.boxes.expect_owned(owner, box)
    contents = host.boxes.contents(box)
    if request.method == "POST":
        kept = "" if host.boxes.remove(owner, box) else " It counts towards your room until its games have ended."
        flash(f"The box {contents.components.title} is removed.{kept}")
        return redirect(url_for(".page"), 303)
    kinds = sorted(enumerate(contents.components.kinds), key=lambda each: each[1].group)
    return render_template(
        "pages/box.html",
        box=box,
        parts=contents.components,
        art=contents.art,
        setups=[each.public for each in contents.setups],
        dropped=contents.dropped,
        has_draft=bool(contents.draft),
        is_own=any(each.box == box for each in host.boxes.owned(owner)),
        pieces=piece_count(contents),
        kinds=page_of(kinds, KINDS_A_PAGE),
        reads_saves=host.box_imports.reads_saves(box),
        allowance=_allowance(),
        picture_key=picture_key,
    )


@routes.app_template_global()
def may_save_setup(ctx: SeatContext) -> bool:
    host = current_host()
    takes_box = (module := host.modules.get(ctx.info.module)) is not None and module.takes_box
    return takes_box and (box := host.boxes.of_game(ctx.info.id)) is not None and owns(box)


@routes.route("/games/<game>/save-setup", methods=["GET", "POST"])
def save_setup(game: str) -> Response | str:
    host, ctx = current_host(), seat_context(game)
    if not may_save_setup(ctx):
        abort(404, "Only a game with one of your own boxes, or with the sample, can be saved as a set-up.")
    if request.method != "POST":
        return render_template("pages/save_setup.html", ctx=ctx)
    view = host.seat_view(ctx.info.id, ctx.seat, as_of=ctx.as_of)
    try:
        with game_setup.creation_limits({}):
            saved, notes = host.box_imports.save_setup(visitor.expect_account().id, view, request.form.get("name", ""))
    except (BadRequest, TooOften) as error:
        return form_refused(error, render_template("pages/save_setup.html", ctx=ctx, complaint=str(error)))
    flash(" ".join((f"The set-up {saved.contents.setups[saved.setup].public.name} is saved.", *notes)))
    return redirect(url_for(".show", box=saved.box), 303)


def _list(complaint: str = "") -> str:
    host, owner = current_host(), visitor.expect_account().id
    return render_template(
        "pages/boxes.html",
        boxes=host.boxes.owned(owner),
        drafts=host.drafts.of(owner),
        sample=(SAMPLE, SAMPLE_TITLE),
        running=[each for each in host.box_builder.imports_of(owner) if not (each.box or each.error)],
        used=host.files.used(owner),
        quota=None if visitor.is_host() else host.files.quota,
        allowance=_allowance(),
        complaint=complaint,
    )
