"""The whole of a game's chat, a page at a time. The game page shows only its latest lines."""

from flask import Blueprint, abort, render_template

from pbem.host import LINES_SHOWN
from pbem.web.paging import Page, page_of
from pbem.web.seat_context import seat_context
from pbem.web.visitor import current_host

routes = Blueprint("chat", __name__)


@routes.get("/games/<game>/chat")
def page(game: str) -> str:
    ctx, host = seat_context(game), current_host()
    if ctx.seat is None:
        abort(403, "Spectators cannot read the chat. If you play, open the link in any mail about this game.")
    wanted = page_of(range(host.chat_length(ctx.info.id)), LINES_SHOWN, last_by_default=True)
    lines = Page(host.chat(ctx.info.id, wanted.start), wanted.number, wanted.count, wanted.start)
    view, zone = host.seat_view(ctx.info.id, ctx.seat), host.contacts.of(ctx.info.id, ctx.seat).hours.zone
    return render_template("pages/chat.html", ctx=ctx, view=view, zone=zone, lines=lines)
