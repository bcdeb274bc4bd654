"""Which member is visiting, and the club's front page, where an account becomes one by giving a name."""

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.errors import BadRequest
from pbem.host import Member
from pbem.web import visitor
from pbem.web.errors import form_refused
from pbem.web.visitor import current_host

routes = Blueprint("front", __name__)


@routes.app_template_global()
def member() -> Member | None:
    if "member" not in g:
        g.member = current_host().members.of(account) if (account := visitor.account()) else None
    found: Member | None = g.member
    return found


def expect_member() -> Member:
    """Redirects a stranger to sign in, and an account with no name to the club's front page, which asks for one."""
    visitor.expect_account()
    return member() or abort(redirect(url_for("club.front.page"), 303))


@routes.route("", methods=["GET", "POST"])
def page() -> Response | str:
    account, host = visitor.expect_account(), current_host()
    if request.method != "POST":
        return render_template("pages/club/front.html" if member() else "pages/club/join.html")
    try:
        if not (name := request.form.get("name", "").strip()):
            raise BadRequest("Type the name that the other members should see.")
        host.accounts.rename(account, name)
    except BadRequest as error:
        return form_refused(error, render_template("pages/club/join.html", complaint=str(error)))
    return redirect(url_for(".page"), 303)
