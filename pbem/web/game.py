"""A game's routes: its page, the orders posted from it, the whole report and chat, and the log."""

from dataclasses import replace

from flask import Blueprint, abort, flash, make_response, redirect, render_template, request, session
from werkzeug import Response

from pbem.engine.errors import BadField
from pbem.engine.form_input import order_from
from pbem.engine.forms import write
from pbem.engine.language.builtin_orders import Join, Say
from pbem.engine.play.preview import PREVIEW
from pbem.errors import BadRequest, KeyReused, StaleStamp
from pbem.host import LINES_SHOWN, Reply, check_picks
from pbem.web import idempotency, visitor
from pbem.web.api import log_file
from pbem.web.game_page import Feedback, not_played_lines, render_page, render_step, requested_part
from pbem.web.order_forms import PostedForm
from pbem.web.paging import Page, page_of
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.visitor import current_host

routes = Blueprint("game", __name__, url_prefix="/games/<game>")

REPORT_LINES_A_PAGE = 2000

_ONE_FIELD_LABELS = {"phrase": "Your phrase", "text": "Your message"}
_UNSENT_BEFORE_SEAL = "Nothing was sealed, since the order box holds text that was not sent. Send it, or empty the box."
_NO_PREVIEW = "No preview can be made in this game now. Nothing was played."
_ECHO_LENGTH = 160
"""How much of the accepted lines the session cookie carries across the redirect."""


@routes.get("")
def page(game: str) -> Response:
    ctx, picks = seat_context(game), check_picks(request.args.getlist("pick"))
    if ctx.was_upgraded or ctx.info.took_a_notary:
        return redirect(ctx.url("forks.onward"), 303)
    if ctx.seat and "seat" not in request.args:
        # With the seat in its address, a tab stays on its side when the turn passes.
        return redirect(ctx.url(), 303)
    if requested_part() == "step":
        return render_step(ctx, picks)
    address, accepted = session.get("accepted", ("", ()))
    if address == ctx.url():
        del session["accepted"]
    feedback = Feedback(accepted if address == ctx.url() else ())
    return render_page(ctx, current_host().seat_view(ctx.info.id, ctx.seat), feedback, picks)


@routes.post("")
@idempotency.recognises_repeats
def submit(game: str) -> Response:
    """Plays what a form sent. A plain success redirects, unless the page's script sent the form.

    Refusals, answers and drafts are too big for a cookie, so they are shown at once. Reloading such a page sends
    the same idempotency key, which gets the same answer and plays nothing.
    """
    ctx, host, form = seat_context(game), current_host(), request.form
    seat = ctx.seat or abort(403, "Spectators give no orders. To play, open the link in any mail about this game.")
    stamp, picks = form.get("stamp"), check_picks(form.getlist("pick"))
    posted, typed, said = PostedForm.of(form), form.get("text", ""), form.get("say", "")
    if "preview" in form:
        if not host.page_hints(ctx.info.id, seat, ()).has_previews:  # the word might be an order of the game's
            return _not_played(ctx, Feedback(complaint=_NO_PREVIEW, draft=typed), 422)
        typed = typed if typed.lower().split()[:1] == [PREVIEW] else f"{PREVIEW}\n{typed}"
    try:
        text = posted.line(host.grammar(ctx.info.id)) if posted else _message(ctx, typed)
    except BadField as fault:
        if posted:
            return _not_played(ctx, Feedback(form=replace(posted, fault=fault)), 422)
        return _not_played(ctx, Feedback(complaint=f"{_ONE_FIELD_LABELS[fault.field]}: {fault}", chat_draft=said), 422)
    draft = typed if "order" in form else ""
    if draft.strip() and text.split()[:1] == ["seal"] and not requested_part():  # the script asks about this itself
        return _not_played(ctx, Feedback(complaint=_UNSENT_BEFORE_SEAL, draft=draft), 422)
    visitor.adopt_zone(ctx.info.id, seat, ctx.as_of)
    try:
        reply = host.submit(
            ctx.info.id,
            seat,
            text,
            via="web",
            stamp=stamp,
            key=form.get("key"),
            name=form.get("name", ""),
            as_of=ctx.as_of,
        )
    except (StaleStamp, KeyReused, BadRequest) as error:
        stale = not isinstance(error, BadRequest)
        # Once the game has moved on, a form may be gone, so its line goes into the box.
        draft, complaint = text if posted else typed, str(StaleStamp() if stale else error)
        feedback = Feedback(complaint=complaint, draft=draft, chat_draft=said, form=posted)
        return _not_played(ctx, feedback, 409 if stale else 422)
    if reply.view.seat is None:
        idempotency.store_response()  # a repeat would no longer hold the seat
        return make_response(render_template("pages/seat_passed_on.html", info=ctx.info, seat=seat))
    if reply.view.seat != seat:  # a lot or bids have just moved them
        if reply.refused:
            flash(f'"{reply.refused.line[:_ECHO_LENGTH]}" was refused. {reply.refused.reason}')
        return redirect(replace(ctx, seat=reply.view.seat).url(), 303)
    upgraded = reply.view.result and reply.view.result.upgrade
    if upgraded and not reply.refused and (requested_part() or not draft.strip()):
        return redirect(ctx.url("forks.onward"), 303)
    draft = _left_in_the_box(reply, text, typed)
    if requested_part() or reply.preview or reply.refused or reply.skipped or reply.answers or draft.strip():
        said, posted = (said, posted) if reply.refused else ("", None)
        feedback = Feedback(() if "say" in form else reply.accepted, reply, draft=draft, chat_draft=said, form=posted)
        return render_page(ctx, reply.view, feedback, picks if stamp in (None, reply.view.stamp) else ())
    return _redirect_after(ctx, reply)


@routes.get("/report")
def report(game: str) -> str:
    ctx = seat_context(game)
    lines = page_of(current_host().whole_report(ctx.info.id, ctx.seat), REPORT_LINES_A_PAGE, last_by_default=True)
    return render_template("pages/report.html", ctx=ctx, lines=lines)


@routes.get("/chat")
def chat(game: str) -> str:
    """The whole of it, a page at a time. The game page shows only its latest lines."""
    ctx, host = seat_context(game), current_host()
    if ctx.seat is None:
        abort(403, "Spectators cannot read the chat. If you play, open the link in any mail about this game.")
    wanted = page_of(range(host.chat_length(ctx.info.id)), LINES_SHOWN, last_by_default=True)
    lines = Page(host.chat(ctx.info.id, wanted.start), wanted.number, wanted.count, wanted.start)
    view, zone = host.seat_view(ctx.info.id, ctx.seat), host.contacts.of(ctx.info.id, ctx.seat).hours.zone
    return render_template("pages/chat.html", ctx=ctx, view=view, zone=zone, lines=lines)


@routes.get("/log")
def log(game: str) -> Response:
    ctx = seat_context(game)
    return log_file(ctx.info.id, ctx.seat)


def _message(ctx: SeatContext, typed: str) -> str:
    """The orders of the join form, the chat, a button or the order box."""
    form = request.form
    for name, order, field in (("phrase", Join, "phrase"), ("say", Say, "text")):
        if name in form:
            return write(order_from(current_host().grammar(ctx.info.id), order, {field: [form[name]]}))
    return form.get("order", typed)


def _left_in_the_box(reply: Reply, sent: str, typed: str) -> str:
    """What the order box holds after a message, which a button may have sent in place of what was typed."""
    if reply.preview or (reply.refused and reply.refused.line == PREVIEW):
        return typed  # to be changed and previewed again
    if reply.accepted and sent.startswith("yes ") and PREVIEW in typed.lower():
        return not_played_lines(reply)
    if reply.refused and sent == typed:
        # A message that was refused whole, such as for its length, names only one of its lines.
        return not_played_lines(reply) if reply.accepted or reply.skipped else typed
    return typed if "order" in request.form else ""


def _redirect_after(ctx: SeatContext, reply: Reply) -> Response:
    """After a plain success. The session carries the accepted orders to the page that says so."""
    if "say" in request.form:
        return redirect(f"{ctx.url()}#chat", 303)
    if "phrase" not in request.form:
        echo = "; ".join(reply.accepted)
        session["accepted"] = (ctx.url(), [echo if len(echo) <= _ECHO_LENGTH else f"all {len(reply.accepted)} lines"])
    return redirect(ctx.url(), 303)


def _not_played(ctx: SeatContext, feedback: Feedback, status: int) -> Response:
    response = render_page(ctx, current_host().seat_view(ctx.info.id, ctx.seat), feedback)
    # A browser would report the status to the script's console as a fault of the page.
    response.status_code = 200 if requested_part() else status
    return response
