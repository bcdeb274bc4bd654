"""The open challenges: their list, the form that posts one, and the page on which one is taken."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from werkzeug import Response

from pbem.engine.errors import SetupError
from pbem.errors import BadRequest, TooOften, Unavailable
from pbem.host import CHALLENGES_ON_A_PAGE, LONGEST_CHALLENGE_NOTE, RATED, Challenge
from pbem.web import game_setup, visitor
from pbem.web.club.membership import expect_member
from pbem.web.errors import form_refused
from pbem.web.paging import page_of
from pbem.web.visitor import current_host

_ON_THE_CLUBS_PAGE = 3

routes = Blueprint("challenges", __name__, url_prefix="/challenges")


@routes.app_template_global()
def newest_challenges() -> list[Challenge]:
    return current_host().challenge_list.newest(0, _ON_THE_CLUBS_PAGE)


@routes.route("", methods=["GET", "POST"])
def page() -> Response | str:
    expect_member()
    if request.method != "POST":
        return _list()
    try:
        wanted = request.form.get("announce") == "on"
        flash(current_host().challenge_mail.subscribe(visitor.expect_account(), wanted=wanted))
    except BadRequest as error:
        return form_refused(error, _list(str(error)))
    return redirect(url_for(".page"), 303)


@routes.route("/new/<name>", methods=["GET", "POST"])
def new(name: str) -> Response | str:
    expect_member()
    host, form = current_host(), request.form
    module = host.modules.get(name) or abort(404)
    box = game_setup.box_from_form(module)
    options, seats = game_setup.options_from_form(module, box), module.seats_for({})

    def shown(complaint: str = "") -> str:
        given = {"seats": seats, "complaint": complaint, "longest_note": LONGEST_CHALLENGE_NOTE}
        return render_template("pages/club/new_challenge.html", **given, **game_setup.terms_context(module, box))

    try:
        seats = module.seats_for(options)
        if request.method != "POST":
            return shown()
        terms, account = game_setup.terms_from_form(module, options), visitor.expect_account()
        posted = host.challenges.post(account, terms, form.get("seat", ""), form.getlist("fill"), form.get("note", ""))
    except (BadRequest, SetupError, TooOften, Unavailable) as error:
        return form_refused(error, shown(str(error)))
    return _to(posted)


@routes.route("/<id>", methods=["GET", "POST"])
def show(id: str) -> Response | str:
    expect_member()
    challenges, account = current_host().challenges, visitor.expect_account()
    if request.method != "POST":
        return _challenge(id)
    try:
        match request.form.get("do"):
            case "take":
                return _taken(challenges.take(account, id, request.form.get("seat", "")))
            case "repost":
                return _to(challenges.repost(account, id))
            case "withdraw":
                flash(challenges.withdraw(account, id))
                return redirect(url_for(".page"), 303)
        raise BadRequest("The form did not say what to do with the challenge.")
    except (BadRequest, TooOften, Unavailable) as error:
        return form_refused(error, _challenge(id, str(error)))


def _list(complaint: str = "") -> str:
    host, member = current_host(), expect_member()
    listed = host.challenge_list
    numbered = page_of(range(listed.count()), CHALLENGES_ON_A_PAGE)
    return render_template(
        "pages/club/challenges.html",
        page=numbered,
        challenges=listed.newest(numbered.start),
        own=listed.of(member) if numbered.number == 1 else [],
        subscribed=host.challenge_mail.is_subscribed(member),
        modules=host.modules.values(),
        complaint=complaint,
    )


def _challenge(id: str, complaint: str = "") -> str:
    host = current_host()
    zone = host.accounts.preferences(visitor.expect_account()).hours.zone
    shown = {"challenge": host.challenge_list.one(id), "zone": zone, "agreement": RATED, "complaint": complaint}
    return render_template("pages/club/challenge.html", **shown)


def _to(challenge: Challenge) -> Response:
    return redirect(url_for(".show", id=challenge.id), 303)


def _taken(challenge: Challenge) -> Response:
    """The page's script then joins the game, as it does one that the member has started."""
    if challenge.game:
        account = visitor.expect_account()
        held = current_host().seating.held(account, challenge.game)
        return game_setup.created_response(challenge.game, {each.seat: account.holder for each in held})
    return game_setup.go_on_to(url_for(".show", id=challenge.id), join=[])
