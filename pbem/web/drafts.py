"""The pages on which a box is made: the draft's own, and one for each of its boards."""

import re
from collections.abc import Iterator
from typing import cast, get_args

from flask import Blueprint, abort, redirect, render_template, request, url_for
from msgspec.structs import replace
from werkzeug import Response

from pbem.boxes.making.draft import MOST_MARKS, SHEETS, TEXTS, Draft, GridKind, Mark, Scan, digest
from pbem.engine.box_fields import box_name, box_text
from pbem.engine.errors import SetupError
from pbem.engine.made_up import name_key
from pbem.errors import BadRequest, TooOften, Unavailable
from pbem.host import LARGEST_DRAFT_UPLOAD, MB, DraftChanges
from pbem.web import game_setup, visitor
from pbem.web.errors import form_refused
from pbem.web.upload_limit import UploadLimit, takes_uploads
from pbem.web.visitor import current_host

routes = Blueprint("drafts", __name__, url_prefix="/boxes/drafts")

_COUNTERS_SHOWN = 60


def _allowance(id: str) -> UploadLimit:
    """A draft's texts can be saved with no room left, and each file is then told so."""
    visitor.expect_account(back=url_for("drafts.page", id=id))
    return UploadLimit(LARGEST_DRAFT_UPLOAD, f"Upload at most {LARGEST_DRAFT_UPLOAD // MB} MB at once.")


@routes.post("")
def new() -> Response:
    owner = visitor.expect_account(back=url_for("boxes.page")).id
    return redirect(url_for(".page", id=current_host().drafts.start(owner, request.form.get("box", ""))), 303)


@routes.route("/<id>", methods=["GET", "POST"])
@takes_uploads(routes, _allowance)
def page(id: str) -> Response | str:
    from pbem.boxes.making.assembly import Reading

    drafts, owner = current_host().drafts, visitor.expect_account().id
    if request.method != "POST":
        return _page(id)
    if "delete" in request.form:
        drafts.delete(owner, id)
        return redirect(url_for("boxes.page"), 303)
    try:
        draft = drafts.save(owner, id, changes := _changes())
        if draft.refused:
            return redirect(url_for(".page", id=id), 303)
        if changes.scan or request.form.get("board"):
            return redirect(
                url_for(".board", id=id, name=draft.scans[-1].file if changes.scan else request.form["board"]), 303
            )
        if "finish" not in request.form:
            return redirect(url_for(".page", id=id, saved=1), 303)
        if Reading(draft).faults:
            return redirect(url_for(".page", id=id, unfinished=1), 303)
        with game_setup.creation_limits({}):
            return redirect(url_for("boxes.show", box=drafts.finish(owner, id)), 303)
    except (BadRequest, TooOften, Unavailable) as error:
        return form_refused(error, _page(id, str(error)))


@routes.route("/<id>/boards/<name>", methods=["GET", "POST"])
def board(id: str, name: str) -> Response | str:
    """`name` is the hash of its picture."""
    from pbem.boxes.making.grid_fitting import fit
    from pbem.boxes.tiles import TILE, lowest_zoom

    drafts, owner, complaint = current_host().drafts, visitor.expect_account().id, ""
    scan = next((each for each in drafts.get(owner, id).scans if each.file == name), None)
    scan = scan or abort(404, "The draft has no such board.")
    if "delete" in request.form:
        drafts.change(owner, id, lambda draft: replace(draft, scans=tuple(s for s in draft.scans if s.file != name)))
        return redirect(url_for(".page", id=id), 303)
    marks = [(mark.name, str(mark.x), str(mark.y)) for mark in scan.marks]
    if request.method == "POST":
        marks = [row for row in zip(*map(request.form.getlist, ("mark", "x", "y")), strict=False) if any(row)]
        grid = cast(
            GridKind, next((each for each in get_args(GridKind) if each == request.form.get("grid")), scan.grid)
        )
        title, width = box_name(request.form.get("title", ""), scan.name), box_text(request.form.get("width", ""))
        scan = replace(scan, name=title, grid=grid, width=width)
        try:
            typed = replace(scan, marks=tuple(_marks(marks, scan)))
            drafts.change(owner, id, lambda draft: _with_scan(draft, typed))
            done = "done" in request.form and fit(typed)
            return redirect(url_for(".page", id=id) if done else url_for(".board", id=id, name=name), 303)
        except SetupError:
            return redirect(url_for(".board", id=id, name=name), 303)
        except (BadRequest, Unavailable) as error:
            complaint = str(error)
    try:
        fits, said = True, fit(scan).said
    except SetupError as error:
        fits, said = False, str(error)
    shown = render_template(
        "pages/draft_board.html", id=id, scan=scan, marks=marks, fits=fits, said=said, complaint=complaint,
        lowest_zoom=lowest_zoom(scan.size), tile=TILE,
    )  # fmt: skip
    return form_refused(BadRequest(complaint), shown) if complaint else shown


@routes.get("/<id>/<path:picture>")
def picture(id: str, picture: str) -> Response:
    """A drawn counter is described by the query, so that its table need not be read again for each."""
    from pbem.boxes.making.counter_drawing import Face
    from pbem.boxes.making.previews import face_preview

    name, colour, symbol, values = (box_text(request.args.get(each, "")) for each in Face._fields[:4])
    owner = visitor.expect_account().id
    if picture == "counter" and re.fullmatch("#[0-9a-f]{6}", colour):
        file: bytes | None = face_preview(Face(name, colour, symbol, values, request.args.get("is_reverse") == "True"))
    else:
        file = current_host().drafts.webp(owner, id, picture)
    return Response(file or abort(404, "The draft has no such picture."), mimetype="image/webp")


def _changes() -> DraftChanges:
    form = request.form
    files = {name: [(f.filename, f.stream) for f in sent if f.filename] for name, sent in request.files.lists()}
    return DraftChanges(
        texts={name: (form[name], form.get(f"{name}-loaded", "")) for name in TEXTS if name in form},
        sheets={name: sent[0] for name in SHEETS if (sent := files.get(f"{name}-file"))},
        scan=next(iter(files.get("scan", ())), None),
        pictures=files.get("pictures", ()),
        side=form.get("side", ""),
        removed=form.getlist("remove"),
    )


def _marks(rows: list[tuple[str, str, str]], scan: Scan) -> Iterator[Mark]:
    if len(rows) > MOST_MARKS:
        raise BadRequest(f"A board can have {MOST_MARKS} marks.")
    for number, (name, *typed) in enumerate(rows, 1):
        x, y = (int(each) if re.fullmatch("[0-9]{1,5}", each.strip()) else -1 for each in typed)
        if not (0 <= x <= scan.size[0] and 0 <= y <= scan.size[1]):
            raise BadRequest(f"Mark {number} needs an x from 0 to {scan.size[0]} and a y from 0 to {scan.size[1]}.")
        yield Mark(box_text(name), x, y)


def _with_scan(draft: Draft, scan: Scan) -> Draft:
    if any(each.file != scan.file and name_key(each.name) == name_key(scan.name) for each in draft.scans):
        raise BadRequest(f'Another board is called "{scan.name}" already.')
    return replace(draft, scans=tuple(scan if each.file == scan.file else each for each in draft.scans))


def _page(id: str, complaint: str = "") -> str:
    from pbem.boxes.making.assembly import Reading
    from pbem.boxes.making.counter_drawing import SYMBOLS
    from pbem.boxes.tiles import lowest_zoom

    reading = Reading(current_host().drafts.get(visitor.expect_account().id, id))
    stored = {name: getattr(reading.draft, name) for name in TEXTS}
    return render_template(
        "pages/draft.html",
        id=id,
        reading=reading,
        draft=reading.draft,
        texts={name: request.form.get(name, text) for name, text in stored.items()},
        loaded={name: request.form.get(f"{name}-loaded", digest(text)) for name, text in stored.items()},
        shown=reading.counters[:_COUNTERS_SHOWN],
        symbols=SYMBOLS,
        allowance=_allowance(id),
        complaint=complaint,
        lowest_zoom=lowest_zoom,
    )
