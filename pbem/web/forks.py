"""Forking a game, and importing one from another server."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.audit.keys import fingerprint
from pbem.audit.reader import MAX_LOG
from pbem.engine.forms import write
from pbem.engine.platform import OfferFork
from pbem.engine.table import ReportLine
from pbem.host.errors import BadRequest, LogRefused, NotForkable, Unavailable
from pbem.host.origins.origin_words import advice, rewound
from pbem.host.people.limits import TooOften
from pbem.host.records import GameInfo, Ticket
from pbem.host.timekeeping.clock_words import TIMEOUTS
from pbem.web import seating, visitor
from pbem.web.errors import refusing
from pbem.web.sitting import Sitting, sit
from pbem.web.visitor import current_host

routes = Blueprint("forks", __name__)
routes.add_app_template_filter(fingerprint)
routes.add_app_template_filter(rewound)
routes.add_app_template_filter(advice)

_LINES_SHOWN = 3
_LARGEST_UPLOAD = MAX_LOG + 2**16
"""A log, and the form around it."""


@routes.route("/games/<game>/fork", methods=["GET", "POST"])
def new(game: str) -> Response | str:
    at = sit(game)
    if at.info.open:
        visitor.expect_account()
    if request.method != "POST":
        return _page(at)
    try:
        return _fork(at.info) if at.info.result else _offer(at)
    except (BadRequest, NotForkable, TooOften, Unavailable) as error:
        return refusing(error, _page(at, str(error)))


@routes.get("/games/<game>/onward")
def onward(game: str) -> Response:
    """To the fork that a game goes on as. A browser that holds a seat here is given the same seat there."""
    at, host = sit(game), current_host()
    latest = at.info
    while latest.replaced_by:
        latest = host.game(latest.replaced_by)
    response = redirect(url_for("game.page", game=latest.id), 303)
    for seat in at.held - visitor.seats_in(latest.id):
        if link := host.links_onward(Ticket(at.info.id, seat)).get(latest.id):
            visitor.hold_seat(response, Ticket(latest.id, seat), link.token)
    return response


@routes.url_value_preprocessor
def _allow_a_log(endpoint: str | None, values: dict[str, Any] | None) -> None:
    """This runs before the CSRF check reads the form, so that a stranger's upload is not even read."""
    if endpoint == "forks.upload":
        visitor.expect_account()
        if (request.content_length or 0) > _LARGEST_UPLOAD:
            abort(413, f"The file is larger than {MAX_LOG // 2**20} MB, the most that a log can be.")
        request.max_content_length = _LARGEST_UPLOAD


@routes.route("/import", methods=["GET", "POST"])
def upload() -> Response | str:
    account, host = visitor.expect_account(), current_host()
    if request.method != "POST":
        return render_template("pages/import.html")
    public = request.form.get("access") == "public"
    try:
        if not (file := request.files.get("log")):
            raise BadRequest("Choose the file of a game's log.")
        with seating.creating({}):
            # Caught in here, so that it counts towards the limit: a forged log takes as long to check as a true one.
            try:
                game = host.import_log(file.read(), owner=account.holder, public=public).game
            except LogRefused as error:
                return _refuse_upload(error)
        if not may_know(game):
            raise BadRequest("That is the log of a private game played on this site, so it is not imported.")
    except (BadRequest, TooOften) as error:
        return _refuse_upload(error)
    return redirect(url_for("replay.page", game=game), 303)


@routes.app_template_global()
def may_know(game: str) -> bool:
    return _is_known(current_host().game(game))


@routes.app_template_global()
def relatives(game: str) -> list[dict[str, Any]]:
    """The tree of forks that this visitor may know of, as `info` and `forks`. Empty if the game stands alone in it."""
    roots: list[dict[str, Any]] = []
    known = [info for info in current_host().tree(game) if _is_known(info)]
    by_id: dict[str | None, list[dict[str, Any]]] = {}
    for info in known:
        by_id[info.id] = []
        by_id.get(info.parent.game if info.parent else None, roots).append({"info": info, "forks": by_id[info.id]})
    return roots if len(known) > 1 else []


def _refuse_upload(error: Exception) -> Response:
    return refusing(error, render_template("pages/import.html", complaint=str(error)))


def _is_known(info: GameInfo) -> bool:
    return info.public or visitor.is_host() or bool(visitor.seats_in(info.id))


def _page(at: Sitting, complaint: str = "") -> str:
    host = current_host()
    asked = _event(request.args["at"]) if request.args.get("at") else None
    points = host.fork_points(at.info.id)
    point = _nearest(points, asked) if points else None
    return render_template(
        "pages/fork.html",
        at=at,
        module=host.modules[at.info.module],
        asked=asked,
        point=point,
        lines=() if point is None else _leading_to(at, point),
        timeouts=TIMEOUTS,
        complaint=complaint,
    )


def _nearest(points: Sequence[int], asked: int | None) -> int:
    """An order is kept together with its dice. Unasked, it is the point before the latest order that rolled."""
    if asked is None:
        return max((point for point, following in pairwise(points) if following > point + 1), default=points[-1])
    return points[min(bisect_left(points, asked), len(points) - 1)]


def _leading_to(at: Sitting, point: int) -> list[ReportLine]:
    """The last lines of the visitor's report up to an event, so that they can tell which moment it is."""
    timeline = current_host().history.as_seen_by(at.info.id, at.seat)
    moments = timeline.moments[: timeline.find(timeline.game, point) + 1]
    return [line for moment in moments for line in moment.lines][-_LINES_SHOWN:]


def _event(typed: str) -> int:
    typed = typed.strip()
    if not (typed.isascii() and typed.isdigit() and len(typed) < 10):
        raise BadRequest(f'"{typed[:40]}" is not the number of an event.')
    return int(typed)


def _offer(at: Sitting) -> Response:
    if at.seat is None:
        abort(403, "Until a game has ended, only its players can offer to fork it.")
    line = write(OfferFork(_event(request.form.get("at", ""))))
    reply = current_host().submit(at.info.id, at.seat, line, via="web")
    if reply.refused:
        raise BadRequest(reply.refused.reason)
    return redirect(at.url("forks.onward" if reply.view.replaced_by else "game.page"), 303)


def _fork(info: GameInfo) -> Response:
    host, form = current_host(), request.form
    holders = seating.read_holders(host.modules[info.module], [seat.seat for seat in info.seats])
    clock = seating.chosen_clock()
    seq, public = _event(form.get("at", "")), form.get("access") == "public"
    with seating.creating(holders):
        mailed = seating.by_mail(holders) or clock is not None
        game = host.fork(info.id, seq, holders, public=public, clock=clock, mailed=mailed, news=seating.news())
    return seating.begun(game, holders)
