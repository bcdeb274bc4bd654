"""Renders the page on which a game is played, and answers its poll for changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from flask import Blueprint, make_response, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.engine.play.report import ReportLine
from pbem.engine.play.seat_view import SeatView
from pbem.host import (
    BOT,
    RATED,
    UNNAMED,
    ChatLine,
    GameInfo,
    Reply,
    clock_lines,
    own_side_text,
    provisional_text,
    terms_text,
)
from pbem.web import visitor
from pbem.web.order_forms import PostedForm
from pbem.web.picks import element_id
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.visitor import current_host

routes = Blueprint("game_page", __name__, url_prefix="/games/<game>")

_PART = "Page-Part"
"""A header by which the page's script asks for less than a whole page, and by which the answer names its page."""
_LATEST_LINES = 6
_ROW = 45
"""The letters in a row of the report. A shorter line takes as much room."""
_LETTERS_BESIDE_A_MAP = 170
"""Any more would push the prompt off a phone's screen."""


@dataclass(frozen=True)
class Feedback:
    """What came of the last submission."""

    accepted: Sequence[str] = ()
    reply: Reply | None = None
    complaint: str = ""
    draft: str = ""
    """What goes back into the order box."""
    chat_draft: str = ""
    form: PostedForm | None = None
    """An order's form that was refused."""


@routes.get("/changes")
def changes(game: str) -> Response:
    """The poll: 204 if the page is up to date, or else a redirect. It never waits, so an open tab holds no thread."""
    ctx = seat_context(game)
    if request.args.get("since") == _version(
        *current_host().progress(ctx.info.id), _chat(ctx), ctx.info, _rematch(ctx)
    ):
        return Response(status=204)
    return redirect(url_for("game.page", game=ctx.info.id, seat=ctx.seat, pick=request.args.getlist("pick")), 303)


def requested_part() -> str:
    """What the script asked for: `step`, `page`, or nothing if the browser is loading the page itself."""
    return request.headers.get(_PART, "")


def not_played_lines(reply: Reply) -> str:
    """The line that was refused and those after it, for the order box."""
    return "\n".join((reply.refused.line, *reply.unplayed)) if reply.refused else ""


def render_step(ctx: SeatContext, picks: Sequence[str]) -> Response:
    found = current_host().page_hints(ctx.info.id, ctx.seat, picks, step_only=True)
    return _response(ctx, render_template("parts/step.html", ctx=ctx, hints=found, picks=picks))


def render_page(ctx: SeatContext, view: SeatView, feedback: Feedback, picks: Sequence[str] = ()) -> Response:
    host, game = current_host(), ctx.info.id
    if (ctx.info.status, ctx.info.pending.provisional) != (view.status, view.is_provisional):
        ctx = replace(ctx, info=host.game(game))  # the order just played has changed it
    contact = host.contacts.of(game, ctx.seat) if ctx.seat else None
    shared = {
        "ctx": ctx,
        "view": view,
        "feedback": feedback,
        "module": host.modules[view.module],
        "contact": contact,
        "provisional": provisional_text(view),
        "own_side": own_side_text(view),
        "terms": terms_text(ctx.info.clock) if ctx.info.clock else "",
    }
    if ctx.seat is not None and view.status == "joining" and view.players[ctx.seat] is None:
        return make_response(render_template("pages/join.html", **shared, rated_text=RATED))
    chat, bots = _chat(ctx), {seat.seat for seat in ctx.info.seats if seat.holder == BOT}
    zone, rematch = contact.hours.zone if contact and contact.address else visitor.zone(), _rematch(ctx)
    page = render_template(
        "pages/game.html",
        **shared,
        hints=host.page_hints(game, ctx.seat, picks),
        picks=picks,
        requested_part=requested_part(),
        version=_version(view.seq, view.stalled, chat, ctx.info, rematch),
        rematch=rematch,
        unnamed=UNNAMED,
        chat=chat,
        zone=zone,
        clock_lines=list(clock_lines(view, zone)),
        waits_for_mailbox=host.clocks.waits_for_mailbox(view),
        link=host.kept_links(game).get(ctx.seat or "") if visitor.is_host() else None,
        bot_due=any(due.seat in bots for due in view.due),
    )
    return _response(ctx, page)


@routes.app_template_filter()
def just_now(report: Sequence[ReportLine], *, beside_map: bool) -> Sequence[ReportLine]:
    """The last lines of the latest event, which are shown with the prompt."""
    lines = [line for line in report if line.seq == report[-1].seq and not line.heading][-_LATEST_LINES:]
    while beside_map and len(lines) > 1 and sum(max(len(line.text), _ROW) for line in lines) > _LETTERS_BESIDE_A_MAP:
        del lines[0]
    return lines or report[-1:]


def _response(ctx: SeatContext, html: str) -> Response:
    response = make_response(html)
    if requested_part():
        response.headers[_PART] = ctx.url()
    return response


def _chat(ctx: SeatContext) -> Sequence[ChatLine]:
    return current_host().chat(ctx.info.id) if ctx.seat else ()


def _rematch(ctx: SeatContext) -> str | None:
    return current_host().rematches.of(ctx.info.id) if ctx.seat and ctx.info.open else None


def _version(seq: int, stalled: str | None, chat: Sequence[ChatLine], info: GameInfo, rematch: str | None) -> str:
    """A digest of what can change on the page. It omits chat ids, which would tell how much is said in other games."""
    said, empty = [(line.time, line.text) for line in chat], [seat.empty for seat in info.seats]
    return element_id(seq, stalled, said, empty, info.open, rematch)
