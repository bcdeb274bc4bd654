"""Starts a game: from the form, from a button on the front page, or as a rematch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.engine.contract import Module, Seating
from pbem.engine.errors import SetupError
from pbem.errors import BadRequest, TooOften, Unavailable
from pbem.host import BoxChoice, can_swap, rematch_holders, rematch_obstacle
from pbem.web import game_setup, visitor
from pbem.web.errors import form_refused
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.visitor import current_host

routes = Blueprint("new_game", __name__)
routes.add_app_template_global(rematch_obstacle)
routes.add_app_template_global(can_swap)


@routes.route("/new/<name>", methods=["GET", "POST"])
def form(name: str) -> Response | str:
    module = current_host().modules.get(name) or abort(404)
    visitor.expect_account()
    box = game_setup.box_from_form(module)
    options = game_setup.options_from_form(module, box) | _own_choices(module)
    seats = module.seats_for({})
    try:
        seats = module.seats_for(options)
        if request.method != "POST":
            return _page(module, seats, box)
        if any(f"holder-{seat}" not in request.form for seat in seats.required):
            raise BadRequest("Your choices have changed the seats. Say who takes each of them.")
        holders = game_setup.read_holders(module, *seats)
        terms = game_setup.terms_from_form(module, options)
        with _uploaded_data(module) as data, game_setup.creation_limits(holders):
            game = current_host().start(terms, holders, data=data, **game_setup.read_inviting(holders))
    except (BadRequest, SetupError, TooOften, Unavailable) as error:
        return form_refused(error, _page(module, seats, box, str(error)))
    return game_setup.created_response(game, holders)


@routes.post("/games/<game>/rematch")
def rematch(game: str) -> Response:
    host, ctx = current_host(), seat_context(game)
    if ctx.seat is None:
        abort(403, "Only a game's players can ask for a rematch.")
    if not host.seating.held(visitor.expect_account(back=ctx.url()), ctx.info.id):
        abort(403, "To ask for a rematch, sign in with the address that this game's mail goes to.")
    with host.rematches.lock(ctx.info.id):
        if not (again := rematch_of(ctx)):
            holders = rematch_holders(ctx.info, swap="swap" in request.form)
            with game_setup.creation_limits(holders):
                again = host.rematches.start(ctx.info, holders, mailed=game_setup.needs_mail(holders))
    return redirect(url_for("game.page", game=again), 303)


@routes.app_template_global()
def rematch_of(ctx: SeatContext) -> str | None:
    """The id of a rematch that a player has already asked for, if the visitor has a seat in it."""
    again = current_host().rematches.of(ctx.info.id)
    return again if again and visitor.seats_in(again) else None


@routes.app_template_global()
def may_propose_notary() -> bool:
    """Whether the form asks. A player who invites the host is always offered one."""
    host = current_host()
    return visitor.is_host() and not host.settings.notary_url and host.public_url is not None


@routes.app_template_global()
def notary_command(ctx: SeatContext) -> str:
    return current_host().dial_outs.command(ctx.info.id, ctx.seat) if ctx.seat else ""


def _own_choices(module: Module) -> dict[str, str]:
    """Typed option values that the uploaded data files add. They take the place of the listed ones."""
    typed = {each.key: request.form.get(f"own-{each.key}", "").strip() for each in module.options if each.from_data}
    return {key: value for key, value in typed.items() if value}


def _page(module: Module, seats: Seating, box: BoxChoice | None, complaint: str = "") -> str:
    shown = {"seats": seats, "complaint": complaint, "own": bool(_own_choices(module))}
    return render_template("pages/new_game.html", **shown, **game_setup.terms_context(module, box))


@contextmanager
def _uploaded_data(module: Module) -> Iterator[Path | None]:
    """A folder with the files that came with the form, saved under the module's names and never the browser's."""
    uploads = [upload for upload in request.files.getlist("data") if upload.filename]
    names = {path.name.lower(): path.name for path in module.data_files}
    with TemporaryDirectory() as folder:
        for upload in uploads:
            name = names.pop(str(upload.filename).lower(), None)
            if name is None:
                wanted = ", ".join(path.name for path in module.data_files)
                raise BadRequest(f'"{str(upload.filename)[:80]}" cannot be used. Upload one each of any of: {wanted}.')
            upload.save(Path(folder, name))
        yield Path(folder) if uploads else None
