"""Forking a game, and its tree of forks."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.engine.forms import write
from pbem.engine.language.builtin_orders import OfferFork
from pbem.engine.play.report import ReportLine
from pbem.errors import BadRequest, NotForkable, TooOften, Unavailable
from pbem.host import TIMEOUTS, GameInfo, SeatRef, clock_from, is_public
from pbem.web import game_setup, visitor
from pbem.web.errors import form_refused
from pbem.web.pictures import visible_box
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.visitor import current_host

routes = Blueprint("forks", __name__)

_LINES_SHOWN = 3


@routes.route("/games/<game>/fork", methods=["GET", "POST"])
def new(game: str) -> Response | str:
    ctx = seat_context(game)
    if ctx.info.open:
        visitor.expect_account()
    if request.method != "POST":
        return _page(ctx)
    try:
        return _fork(ctx) if ctx.info.result else _offer(ctx)
    except (BadRequest, NotForkable, TooOften, Unavailable) as error:
        return form_refused(error, _page(ctx, str(error)))


@routes.get("/games/<game>/onward")
def onward(game: str) -> Response:
    """Redirects to the fork that replaced a game. A browser that holds a seat here is given the same seat there."""
    ctx, host = seat_context(game), current_host()
    latest = host.latest(ctx.info.id)
    response = redirect(url_for("game.page", game=latest), 303)
    for seat in ctx.held - visitor.seats_in(latest):
        here = SeatRef(ctx.info.id, seat)
        if link := host.links_onward(here).get(latest):
            visitor.hold_seat(response, SeatRef(latest, seat), link.token)
        elif seat == ctx.seat and not visitor.may_know(latest) and (why := host.why_not_onward(here)):
            abort(404, why)
    return response


@routes.app_template_global()
def fork_tree(game: str) -> list[dict[str, Any]]:
    """The tree of forks that this visitor may know of, as `info` and `forks`. Empty if the game stands alone in it."""
    roots: list[dict[str, Any]] = []
    known = visitor.known_among(current_host().tree(game))
    by_id: dict[str | None, list[dict[str, Any]]] = {}
    for info in known:
        by_id[info.id] = []
        by_id.get(info.parent.game if info.parent else None, roots).append({"info": info, "forks": by_id[info.id]})
    return roots if len(known) > 1 else []


def _page(ctx: SeatContext, complaint: str = "") -> str:
    host, ancestor, typed = current_host(), _ancestor(ctx.info), request.args.get("at")
    points = host.history.fork_points(ctx.info.id, ancestor) if ancestor else host.fork_points(ctx.info.id)
    asked = _event(typed) if typed else None
    point = _nearest(points, asked) if points else None
    return render_template(
        "pages/fork.html",
        ctx=ctx,
        module=host.modules[ctx.info.module],
        ancestor=ancestor,
        asked=asked,
        point=point,
        lines=() if point is None else _leading_to(ctx, ancestor, point),
        timeouts=TIMEOUTS,
        complaint=complaint,
    )


def _ancestor(info: GameInfo) -> str | None:
    """The earlier game in whose events the moment counts. A game that is still played goes back only within itself."""
    return request.args.get("of", "").strip().lower() or None if info.open else None


def _nearest(points: Sequence[int], asked: int | None) -> int:
    """The fork point at or after `asked`, so an order keeps its dice. By default, before the last order that rolled."""
    if asked is None:
        return max((point for point, following in pairwise(points) if following > point + 1), default=points[-1])
    return points[min(bisect_left(points, asked), len(points) - 1)]


def _leading_to(ctx: SeatContext, ancestor: str | None, point: int) -> list[ReportLine]:
    """The last lines of the visitor's report up to an event, so that they can tell which moment it is."""
    timeline = current_host().history.as_seen_by(ctx.info.id, ctx.seat)
    moments = timeline.moments[: timeline.find(ancestor or timeline.game, point) + 1]
    return [line for moment in moments for line in moment.lines][-_LINES_SHOWN:]


def _event(typed: str) -> int:
    typed = typed.strip()
    if not (typed.isascii() and typed.isdigit() and len(typed) < 10):
        raise BadRequest(f'"{typed[:40]}" is not the number of an event.')
    return int(typed)


def _offer(ctx: SeatContext) -> Response:
    seat = ctx.seat or abort(403, "Until a game has ended, only its players can offer to fork it.")
    line = write(OfferFork(_event(request.form.get("at", ""))))
    reply = current_host().submit(ctx.info.id, seat, line, via="web", as_of=ctx.as_of)
    if reply.refused:
        raise BadRequest(reply.refused.reason)
    return redirect(ctx.url("forks.onward" if reply.view.replaced_by else "game.page"), 303)


def _fork(ctx: SeatContext) -> Response:
    host, form, info = current_host(), request.form, ctx.info
    holders = game_setup.read_holders(host.modules[info.module], [seat.seat for seat in info.seats])
    clock, choices = clock_from(form), game_setup.read_inviting(holders)
    choices |= {"public": is_public(form), "clock": clock, "mailed": choices["mailed"] or clock is not None}
    # Anybody may fork a public game, but its uploads are private.
    choices |= {"with_box": bool(visible_box(info.id)), "with_attachments": bool(ctx.held)}
    seq = _event(form.get("at", ""))
    with game_setup.creation_limits(holders):
        game = host.fork(info.id, seq, holders, ancestor=_ancestor(info), **choices)
    return game_setup.created_response(game, holders)
