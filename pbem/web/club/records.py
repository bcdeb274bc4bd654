"""The list of members, a member's page, and each game's ratings and statistics."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.engine.contract import Module
from pbem.web import visitor
from pbem.web.club.membership import expect_member, member
from pbem.web.paging import Page, page_number, page_of
from pbem.web.visitor import current_host

routes = Blueprint("records", __name__)

MEMBERS_ON_A_PAGE, RESULTS_ON_A_PAGE = 50, 20


@routes.get("/members")
def members() -> str:
    expect_member()
    host = current_host()
    page = page_of(range(host.members.count()), MEMBERS_ON_A_PAGE)
    listed = host.members.by_name(page.start, MEMBERS_ON_A_PAGE)
    return render_template("pages/club/members.html", page=page, members=listed)


@routes.get("/members/<id>")
def profile(id: str) -> str:
    profiles, skip = current_host().profiles, _skip(RESULTS_ON_A_PAGE)
    if not (id.isalnum() and (found := profiles.of(id, member(), skip, RESULTS_ON_A_PAGE))):
        expect_member()  # so a stranger cannot tell a page that is closed from none
        abort(404, "There is no such member.")
    return render_template("pages/club/member.html", profile=found, page=_page(found.games, RESULTS_ON_A_PAGE))


@routes.post("/my-page")
def show_page() -> Response:
    own, public = expect_member(), request.form.get("public") == "yes"
    current_host().members.show_page(visitor.expect_account(), to_anybody=public)
    flash("Anybody can now see your page." if public else "Only members can now see your page.")
    return redirect(url_for(".profile", id=own.id), 303)


@routes.get("/ratings/<name>")
def ratings(name: str) -> str:
    expect_member()
    module, box, boxes = _game(name)
    standings, count = current_host().ratings.standings(module.id, box, _skip(MEMBERS_ON_A_PAGE), MEMBERS_ON_A_PAGE)
    shown = {"standings": standings, "page": _page(count, MEMBERS_ON_A_PAGE)}
    return render_template("pages/club/ratings.html", module=module, box=box, boxes=boxes, **shown)


@routes.get("/statistics/<name>")
def statistics(name: str) -> str:
    module, box, boxes = _game(name)
    tallies = current_host().statistics.of(module, box, for_member=member() is not None)
    return render_template("pages/club/statistics.html", module=module, box=box, boxes=boxes, tallies=tallies)


@routes.app_template_global()
def installed_modules() -> list[Module]:
    return list(current_host().modules.values())


def _game(name: str) -> tuple[Module, str, list[str]]:
    """The module, the title of the box that was asked for, and those of the others."""
    module = current_host().modules.get(name) or abort(404)
    box = request.args.get("box", "")
    if len(box) > 200 or not box.isprintable():
        abort(404, "There is no such box.")
    return module, box, list(current_host().statistics.boxes(module, for_member=member() is not None))


def _page(count: int, size: int) -> Page[int]:
    if _skip(size) >= max(count, 1):
        abort(404, "The list does not have so many pages.")
    return page_of(range(count), size)


def _skip(size: int) -> int:
    return (page_number() - 1) * size
