"""The list of games, and the host's forms for a new one and for a substitute."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.engine.contract import Module
from pbem.host.clock_words import TIMEOUTS
from pbem.host.errors import BadRequest
from pbem.host.records import BOT, HOST, GameInfo
from pbem.host.setup import read_clock
from pbem.web import visitor
from pbem.web.visitor import current_host

routes = Blueprint("lobby", __name__)


@routes.get("/")
def home() -> str:
    host, hosting = current_host(), visitor.is_host()
    held: dict[str, set[str]] = {}
    for ticket in visitor.tickets():
        held.setdefault(ticket.game, set()).add(ticket.seat)
    games = host.games() if hosting else [host.game(game) for game in reversed(held)]
    if hosting:
        for info in games:
            held.setdefault(info.id, set()).update(seat.seat for seat in info.seats if seat.holder == HOST)

    def urgency(info: GameInfo) -> tuple[bool, bool]:
        return info.status == "ended", not any(due.seat in held[info.id] for due in info.due)

    return render_template(
        "pages/home.html",
        games=sorted(games, key=urgency),
        held=held,
        modules=host.modules.values(),
        mail=host.mail_queue() if hosting else None,
    )


@routes.route("/new/<name>", methods=["GET", "POST"])
def new_game(name: str) -> Response | tuple[str, int]:
    _expect_host("creates games")
    module = current_host().modules.get(name) or abort(404)
    complaint = None
    if request.method == "POST":
        try:
            return redirect(url_for("game.page", game=_create(module)), 303)
        except BadRequest as error:
            complaint = str(error)
    page = render_template(
        "pages/new_game.html", module=module, form=request.form, complaint=complaint, timeouts=TIMEOUTS
    )
    return page, 422 if complaint else 200


@routes.route("/games/<game>/substitute", methods=["GET", "POST"])
def substitute(game: str) -> tuple[str, int]:
    _expect_host("passes on another player's seat")
    host, form, complaint = current_host(), request.form, None
    info = host.game(game)
    if request.method == "POST":
        try:
            host.substitute(info.id, form.get("seat", ""), form.get("holder", ""))
            return render_template("pages/passed_on.html", info=info, seat=form["seat"]), 200
        except BadRequest as error:
            complaint = str(error)
    return render_template("pages/substitute.html", info=info, complaint=complaint), 422 if complaint else 200


def _expect_host(does: str) -> None:
    if not visitor.is_host():
        abort(403, f'Only the host {does}. To sign in, open the link that "pbem serve" prints when it starts.')


def _create(module: Module) -> str:
    form = request.form
    seats = {}
    for seat in module.seats:
        holder, address = form.get(f"holder-{seat}"), form.get(f"address-{seat}", "").strip()
        if holder not in (BOT, HOST) and not address:
            raise BadRequest(f"Give the e-mail address of the player whom you invite to the {seat} seat.")
        seats[seat] = holder if holder in (BOT, HOST) else address
    options = {option.key: form[name] for option in module.options if (name := f"option-{option.key}") in form}
    clock = read_clock(form.get("time", ""), form.get("timeout", ""), form.get("holidays", ""))
    public = form.get("access") == "public"
    with _uploaded_data(module) as data:
        return current_host().create(module.id, seats, options=options, public=public, clock=clock, data=data)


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
